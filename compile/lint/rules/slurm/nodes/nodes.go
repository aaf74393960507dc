// Package nodes holds the rules about Slurm's node lines: their sizes, features, weights and partitions.
package nodes

import (
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// keys are the keys of a NodeName line.
var keys = &setting.SlurmNode

var rules = conf.DeclareRules(
	memoryImplausible, cpusTooFew, nodeInNoPartition, nodeOutOfService, scarceNodesFirst, featureSpelling, nodeSetEmpty,
	memoryNotScheduled, noDefaultMemory, defaultMemoryStrandsCPUs, memoryInGibibytes,
)

// Rules returns the rules of this package, in the order of the manual.
func Rules() []*lint.Rule { return slices.Clone(rules) }

const exampleAllNodes = "PartitionName=all Nodes=ALL DefaultTime=60 MaxTime=600\n"

var memoryImplausible = &lint.Rule{
	Name:     "slurm-node-memory-implausible",
	Severity: diag.Warning,
	Summary:  "RealMemory is unset, is in the wrong unit, or is the nominal size of the memory.",
	Effect: "RealMemory is in MiB and defaults to 1. If it is too small, jobs that ask for memory are rejected. " +
		"If it is above what the kernel reports, slurmctld drains the node.",
	Fix:  "Take RealMemory from slurmd -C, and round it down.",
	Bad:  lint.Example{Slurm: "NodeName=big CPUs=64 RealMemory=512\n" + exampleAllNodes},
	Good: lint.Example{Slurm: "NodeName=big CPUs=64 RealMemory=510000\n" + exampleAllNodes},
	Run:  checkRealMemory,
}

// The plausible range of a node's memory for each CPU, in MiB.
const (
	minMemoryPerCPU = 100
	maxMemoryPerCPU = 512 << 10
)

// isMemoryTooSmall reports whether the node line's RealMemory is below minMemoryPerCPU MiB for each CPU.
func isMemoryTooSmall(record *slurm.NodeRecord) bool {
	return record.RealMemory < minMemoryPerCPU*int64(record.Layout.CPUs)
}

// isNominalSize reports whether a size in MiB is that of installed modules: 4 GiB or more, and 1 or 3 times a power of two.
func isNominalSize(size int64) bool {
	oddFactor := size >> bits.TrailingZeros64(uint64(size))
	return size >= 4096 && (oddFactor == 1 || oddFactor == 3)
}

// scheduledRecords has the node lines that have a node in a partition.
var scheduledRecords = &lint.Analysis[[]*slurm.NodeRecord]{Compute: func(p *lint.Pass) []*slurm.NodeRecord {
	scheduled := conf.ScheduledNodes.Get(p)
	if scheduled.Count() == p.Slurm.NodeIndex.CountNodes() {
		return p.Slurm.Nodes
	}
	var records []*slurm.NodeRecord
	for _, subset := range p.Slurm.NodeIndex.SelectOrdinals(scheduled) {
		records = append(records, subset.Record)
	}
	return records
}}

// checkRealMemory reports a RealMemory that is unset, implausible for the CPU count, or a nominal size. It skips the
// nodes that are in no partition.
func checkRealMemory(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	isCompared := !conf.HasOption(setting.Slurm.SlurmdParameters.Get(parameters), "config_overrides") && !p.Slurm.HasDerivedSettings()
	var unset, small, large, nominal conf.Group
	for _, record := range scheduledRecords.Get(p) {
		newFinding := func(format string) func() diag.Finding {
			return func() diag.Finding {
				return diag.Finding{
					Range:   keys.RealMemory.GetRange(record.Settings).Or(record.Range),
					Message: fmt.Sprintf(format, conf.FormatNodes(record.Names), record.RealMemory),
					Help:    "take RealMemory from slurmd -C, and round it down",
				}
			}
		}
		switch {
		case !keys.RealMemory.IsSet(record.Settings):
			if !p.Slurm.HasDerivedSettings() {
				unset.Add(newFinding("%s: RealMemory is unset and defaults to %d MiB, so no job that asks for memory runs there"))
			}
		case isMemoryTooSmall(record):
			small.Add(newFinding("%s: RealMemory is in MiB, so a job can have at most %d MiB there"))
		case record.RealMemory > maxMemoryPerCPU*int64(record.Layout.CPUs) && record.Layout.CPUs > 1:
			large.Add(newFinding("%s: RealMemory=%d is in MiB, not KiB; slurmctld drains a node that has less"))
		case isCompared && isNominalSize(record.RealMemory):
			nominal.Add(newFinding("%s: RealMemory=%d is a nominal size; the kernel reports less than is installed, and slurmctld then drains the node"))
		}
	}
	unset.Report(p)
	small.Report(p)
	large.Report(p)
	nominal.ReportAs(p, diag.Note)
}

var cpusTooFew = &lint.Rule{
	Name:     "slurm-node-cpus-too-few",
	Severity: diag.Note,
	Summary:  "A node line states neither CPUs nor a socket layout, or its CPUs is the number of sockets.",
	Effect:   "Slurm schedules one CPU on the node, or on each socket, whatever the hardware has.",
	Fix:      "Copy the line that slurmd -C prints.",
	Bad:      lint.Example{Slurm: "NodeName=extra RealMemory=30000\n" + exampleAllNodes},
	Good:     lint.Example{Slurm: "NodeName=extra CPUs=8 RealMemory=30000\n" + exampleAllNodes},
	Run:      checkCPUCounts,
}

// checkCPUCounts reports the node lines whose CPUs is unset or counts sockets. It skips the nodes that are in no
// partition.
func checkCPUCounts(p *lint.Pass) {
	const help = "copy the line that slurmd -C prints"
	var unset, sockets conf.Group
	for _, record := range scheduledRecords.Get(p) {
		switch layout := record.Layout; {
		case layout.CPUs == 1 && !keys.CPUs.IsSet(record.Settings) && !keys.CoresPerSocket.IsSet(record.Settings):
			unset.Add(func() diag.Finding {
				return diag.Finding{Range: record.Range, Message: conf.FormatNodes(record.Names) + ": CPUs is unset, so each node offers 1 CPU", Help: help}
			})
		case layout.CPUs == layout.Sockets && layout.CoresPerSocket > 1:
			sockets.Add(func() diag.Finding {
				return conf.NewFinding(fmt.Sprintf("%s: CPUs=%d counts sockets, so Slurm schedules each socket of %d cores as one CPU",
					conf.FormatNodes(record.Names), layout.CPUs, layout.CoresPerSocket), help, keys.CPUs.Find(record.Settings))
			})
		}
	}
	unset.Report(p)
	sockets.ReportAs(p, diag.Warning)
}

var nodeInNoPartition = &lint.Rule{
	Name:     "slurm-node-in-no-partition",
	Severity: diag.Warning,
	Summary:  "A node is in no partition.",
	Effect:   "It runs no job, and sinfo does not list it. For a login or service node, the finding is a note.",
	Fix:      "Add it to the Nodes of a partition.",
	Bad:      lint.Example{Slurm: "NodeName=extra CPUs=8 RealMemory=30000"},
	Good:     lint.Example{Slurm: "NodeName=extra CPUs=8 RealMemory=30000\n" + exampleAllNodes},
	Run:      checkPartitionMembership,
}

var serviceNodePattern = regexp.MustCompile(`(?i)login|head|master|submit|front|admin|mgmt|ctl|control|service`)

// checkPartitionMembership reports the nodes that are in no partition; as a note if they appear to be service nodes, or are out
// of service. It reports nothing if some input was not read, there is no partition, or build derived the settings to emulate
// Torque and Maui.
func checkPartitionMembership(p *lint.Pass) {
	if !conf.IsComplete(p.Slurm) || len(p.Slurm.Partitions) == 0 || p.Slurm.HasDerivedSettings() {
		return
	}
	controllers := conf.ListControllers(p.Slurm)
	var compute, service conf.Group
	for _, subset := range p.Slurm.NodeIndex.SelectOrdinals(conf.ScheduledNodes.Get(p).Complement()) {
		record, names := subset.Record, subset.Names
		group := &compute
		if slices.Contains(controllers, names[0]) || serviceNodePattern.MatchString(names[0]) || record.Layout.CPUs == 1 || isOutOfService(record) {
			group = &service
		}
		group.Add(func() diag.Finding {
			finding := diag.Finding{
				Range:   record.Range,
				Message: "no partition has " + conf.FormatNodes(names) + ", so no job runs there",
				Help:    "add the nodes to a partition",
			}
			return conf.AddSettings(finding, setting.SlurmPartition.Nodes.Find(findNearestPartition(p.Slurm, record).Settings))
		})
	}
	compute.Report(p)
	service.ReportAs(p, diag.Note)
}

// findNearestPartition returns the first partition that has some node of the node line record, or else the first partition. The
// cluster must have one.
func findNearestPartition(cluster *slurm.Cluster, record *slurm.NodeRecord) *slurm.PartitionRecord {
	return cluster.Partitions[max(0, slices.IndexFunc(cluster.Partitions, func(partition *slurm.PartitionRecord) bool {
		return slices.ContainsFunc(partition.Members, func(member slurm.NodeSubset) bool { return member.Record == record })
	}))]
}

// isOutOfService reports whether the node line's State is DOWN, DRAIN, FAIL, FAILING or FUTURE.
func isOutOfService(record *slurm.NodeRecord) bool {
	return slices.Contains([]string{"DOWN", "DRAIN", "FAIL", "FAILING", "FUTURE"}, string(keys.State.Get(record.Settings)))
}

var nodeOutOfService = &lint.Rule{
	Name:     "slurm-node-out-of-service",
	Severity: diag.Note,
	Summary:  "A node line has State=DOWN, DRAIN, FAIL or FUTURE.",
	Effect:   "The nodes run no job, and they return to that state when slurmctld starts without its saved state.",
	Fix:      "Remove State from the line, and drain nodes with scontrol.",
	Bad:      lint.Example{Slurm: "NodeName=extra CPUs=8 RealMemory=30000 State=DRAIN\n" + exampleAllNodes},
	Good:     lint.Example{Slurm: "NodeName=extra CPUs=8 RealMemory=30000\n" + exampleAllNodes},
	Run: func(p *lint.Pass) {
		var group conf.Group
		for _, record := range scheduledRecords.Get(p) {
			if isOutOfService(record) && !p.Slurm.HasDerivedSettings() {
				group.Add(func() diag.Finding {
					return conf.NewFinding(fmt.Sprintf("%s: no job runs there, because of State=%s", conf.FormatNodes(record.Names), keys.State.Get(record.Settings)),
						"remove State when the nodes are in service", keys.State.Find(record.Settings))
				})
			}
		}
		group.Report(p)
	},
}

var scarceNodesFirst = &lint.Rule{
	Name:     "slurm-scarce-nodes-first",
	Severity: diag.Note,
	Summary: "In one partition, nodes with GPUs or with much more memory do not have a greater Weight than the ordinary nodes; " +
		"or the default partition can take every CPU of another partition's GPU nodes.",
	Effect: "Slurm allocates the lowest Weight first, so ordinary jobs occupy the nodes that other jobs depend on.",
	Fix:    "Give the scarce nodes the greater Weight, and keep CPUs for GPU jobs with MaxCPUsPerNode.",
	Bad:    lint.Example{Slurm: "NodeName=big CPUs=8 RealMemory=500000\n" + exampleAllNodes},
	Good:   lint.Example{Slurm: "NodeName=big CPUs=8 RealMemory=500000 Weight=10\n" + exampleAllNodes},
	Run: func(p *lint.Pass) {
		checkNodeWeights(p)
		checkGPUNodeCPUs(p)
	},
}

// scarceMemoryFactor is the multiple of the ordinary nodes' memory from which a node counts as scarce.
const scarceMemoryFactor = 3

// checkNodeWeights reports the nodes with GPUs or with much more memory whose Weight is not above that of their partition's
// ordinary nodes.
func checkNodeWeights(p *lint.Pass) {
	var group conf.Group
	isReported := map[*config.Shape]bool{}
	for _, partition := range p.SlurmConfig().Partitions {
		var ordinary *config.NodeGroup // the largest group without GPUs, and of those the one with the least memory
		for index := range partition.Groups {
			candidate := &partition.Groups[index]
			if candidate.CountGres("gpu", "") == 0 && !isMemoryTooSmall(candidate.Records[0]) && (ordinary == nil || candidate.NodeCount > ordinary.NodeCount ||
				candidate.NodeCount == ordinary.NodeCount && candidate.UsableMemory < ordinary.UsableMemory) {
				ordinary = candidate
			}
		}
		for _, scarce := range partition.Groups {
			if ordinary == nil || scarce.Weight > ordinary.Weight || isReported[scarce.Shape] {
				continue
			}
			resource := "GPUs"
			if scarce.CountGres("gpu", "") == 0 {
				if scarce.UsableMemory < scarceMemoryFactor*ordinary.UsableMemory {
					continue
				}
				resource = "more memory"
			}
			isReported[scarce.Shape] = true
			group.Add(func() diag.Finding {
				member, other := scarce.Members[0], ordinary.Members[0]
				finding := diag.Finding{
					Range: keys.Weight.GetRange(member.Record.Settings).Or(member.Record.Range),
					Message: fmt.Sprintf("ordinary jobs of partition %q can fill %s, which has %s, while other nodes are idle",
						partition.Name, conf.FormatNodes(member.Names), resource),
					Help: fmt.Sprintf("set a Weight above %d", ordinary.Weight),
				}
				return lint.AddRelated(finding, other.Record.Range, fmt.Sprintf("these nodes have Weight=%d", ordinary.Weight))
			})
		}
	}
	group.Report(p)
}

// checkGPUNodeCPUs reports the first partition of GPU nodes that overlaps the default partition, if neither bounds its jobs'
// CPUs on a node. Exactly one of the two must have "gpu" in its name. It reports nothing for a policy.
func checkGPUNodeCPUs(p *lint.Pass) {
	general := p.SlurmConfig().DefaultPartition
	if general == nil || p.Slurm.Generated != nil || min(general.MaxCPUsPerNode.Value, general.MaxCPUsPerSocket.Value) != slurm.Unlimited {
		return
	}
	lacksGPUs := func(group config.NodeGroup) bool { return group.CountGres("gpu", "") == 0 }
	sets := conf.PartitionNodes.Get(p)
	for _, partition := range p.SlurmConfig().Partitions {
		if partition == general || partition.MaxCPUsPerNode.Value != slurm.Unlimited || slices.ContainsFunc(partition.Groups, lacksGPUs) {
			continue
		}
		differInPurpose := strings.Contains(strings.ToLower(partition.Name), "gpu") != strings.Contains(strings.ToLower(general.Name), "gpu")
		if differInPurpose && sets[partition.PartitionRecord].IntersectionCardinality(sets[general.PartitionRecord]) > 0 {
			finding := diag.Finding{
				Range:   general.Range,
				Message: fmt.Sprintf("partitions %q and %q share GPU nodes, and jobs without GPUs can take all their CPUs", general.Name, partition.Name),
				Help:    "set MaxCPUsPerNode on the partition for CPU jobs",
			}
			conf.Report(p, lint.AddRelated(finding, partition.Range, "the other partition"))
			return
		}
	}
}
