package nodes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// listSharedPartitions returns the partitions in which several jobs can share a node on every release of the site,
// and in which memory is a consumable resource if tracksMemory is true, or is not one if it is false.
func listSharedPartitions(p *lint.Pass, tracksMemory bool) []*config.Partition {
	return slices.DeleteFunc(slices.Clone(p.SlurmConfig().Partitions), func(partition *config.Partition) bool {
		selection, isCertain := conf.GetSelection(p.Slurm, partition)
		return !isCertain || selection.Unit == config.Node || selection.TracksMemory != tracksMemory ||
			partition.IsExclusive || partition.CPUCount <= partition.NodeCount
	})
}

var memoryNotScheduled = &lint.Rule{
	Name:     "slurm-memory-not-scheduled",
	Severity: diag.Warning,
	Summary:  "Jobs share nodes, but SelectTypeParameters does not make memory a consumable resource.",
	Effect: "Slurm starts jobs whose requests add up to more than the node's memory, and MemSpecLimit reserves none of it. " +
		"The finding is a note unless another setting manages memory.",
	Fix:  "Use CR_Core_Memory or CR_CPU_Memory, and set DefMemPerCPU.",
	Bad:  lint.Example{Slurm: "SelectTypeParameters=CR_Core"},
	Good: lint.Example{Slurm: "SelectTypeParameters=CR_Core_Memory"},
	Run:  checkMemoryScheduling,
}

// checkMemoryScheduling reports that jobs share nodes although memory is not a consumable resource. The finding is a note
// unless another setting is meant to limit memory. It reports nothing if build derived the settings to emulate Torque and Maui.
func checkMemoryScheduling(p *lint.Pass) {
	partitions := listSharedPartitions(p, false)
	if len(partitions) == 0 || p.Slurm.HasDerivedSettings() {
		return
	}
	finding := conf.NewFinding("memory is not a consumable resource, so jobs that share a node can together be granted more memory than it has",
		"use CR_Core_Memory or CR_CPU_Memory", setting.SlurmPartition.SelectTypeParameters.Find(partitions[0].Settings), setting.Slurm.SelectTypeParameters.Find(p.Slurm.Parameters))
	var memorySettings []diag.Related
	addSource := func(source diag.Range, name string) {
		if source.IsValid() {
			memorySettings = append(memorySettings, diag.Related{Range: source, Message: name + " does not keep jobs within the node's memory"})
		}
	}
	if index := slices.IndexFunc(p.Slurm.Nodes, func(record *slurm.NodeRecord) bool { return keys.MemSpecLimit.Get(record.Settings) > 0 }); index >= 0 {
		addSource(keys.MemSpecLimit.GetRange(p.Slurm.Nodes[index].Settings), keys.MemSpecLimit.Name)
	}
	if index := slices.IndexFunc(partitions, func(partition *config.Partition) bool { return partition.DefaultMemory.Range.IsValid() }); index >= 0 {
		addSource(partitions[index].DefaultMemory.Range, "the default memory")
	}
	if key := setting.Cgroup.ConstrainRAMSpace; key.Get(p.Slurm.CgroupParameters) {
		addSource(key.GetRange(p.Slurm.CgroupParameters), key.Name)
	}
	finding.Related = append(finding.Related, memorySettings...)
	conf.Report(p, conf.AsNote(finding, len(memorySettings) == 0))
}

var noDefaultMemory = &lint.Rule{
	Name:     "slurm-no-default-memory",
	Severity: diag.Warning,
	Summary:  "Memory is a consumable resource, and a partition has no default amount of it.",
	Effect:   "A job without --mem is allocated all the memory of its node, so the node runs one job and its other CPUs stay idle.",
	Fix:      "Set DefMemPerCPU to at most RealMemory divided by CPUs.",
	Bad:      lint.Example{Slurm: "DefMemPerCPU=0"},
	Good:     lint.Example{Slurm: "DefMemPerCPU=3500"},
	Run:      checkDefaultMemory,
}

// checkDefaultMemory reports the shared partitions without a default memory, in which a job without --mem is allocated all the
// memory of its node. It skips a partition whose first nodes have GPUs and a DefMemPerGPU.
func checkDefaultMemory(p *lint.Pass) {
	partitions := slices.DeleteFunc(listSharedPartitions(p, true), func(partition *config.Partition) bool {
		// DefMemPerGPU serves as the default of a partition for GPU jobs.
		hasGPUDefault := partition.DefaultMemoryPerGPU.Value > 0 && partition.Groups[0].CountGres("gpu", "") > 0
		return partition.DefaultMemory.Basis != slurm.NoMemory || hasGPUDefault
	})
	if len(partitions) == 0 {
		return
	}
	parameters := p.Slurm.Parameters
	var names []string
	for _, partition := range partitions {
		names = append(names, partition.Name)
	}
	finding := conf.NewFinding(fmt.Sprintf("a job without --mem is allocated all the memory of its node in %s, so it shares the node with no other job",
		conf.FormatPartitions(names)),
		"set DefMemPerCPU", setting.Slurm.DefMemPerNode.Find(parameters), setting.Slurm.DefMemPerCPU.Find(parameters), setting.Slurm.SelectTypeParameters.Find(parameters))
	if share := findMinMemoryPerCPU(partitions); share >= minMemoryPerCPU {
		finding.Help = fmt.Sprintf("set DefMemPerCPU=%d or less", share)
	}
	finding = lint.AddRelated(finding, partitions[0].Range, "this partition has no default memory")
	conf.Report(p, conf.AsNote(finding, conf.HasSubmitPlugin(p.Slurm) && !p.Slurm.HasDerivedSettings()))
}

// findMinMemoryPerCPU returns the least memory for each CPU among the nodes of partitions, in MiB.
func findMinMemoryPerCPU(partitions []*config.Partition) int64 {
	share := slurm.Unlimited
	for _, partition := range partitions {
		for _, group := range partition.Groups {
			share = min(share, group.UsableMemory/max(group.UsableCPUs, 1))
		}
	}
	return share
}

var defaultMemoryStrandsCPUs = &lint.Rule{
	Name:     "slurm-default-memory-strands-cpus",
	Severity: diag.Warning,
	Summary:  "With the default memory, a node's memory is exhausted before its CPUs are.",
	Effect: "A job that asks for all the CPUs of a node and no memory is rejected, and smaller jobs leave CPUs idle. " +
		"The finding is a note if other nodes of the partition have enough memory.",
	Fix:  "Set DefMemPerCPU to at most RealMemory divided by CPUs. CPUs counts hardware threads.",
	Bad:  lint.Example{Slurm: "DefMemPerCPU=7000"},
	Good: lint.Example{Slurm: "DefMemPerCPU=3750"},
	Run:  checkDefaultMemoryShare,
}

// countUsableCPUs returns how many single-CPU jobs with the default memory fit on one node of shape. memory.MiB must
// not be 0.
func countUsableCPUs(shape *config.Shape, memory config.MemoryLimit) int64 {
	return min(shape.UsableMemory/memory.MiB, shape.UsableCPUs)
}

// checkDefaultMemoryShare reports each default memory with which single-CPU jobs exhaust a node's memory before its
// CPUs. The finding is a note unless that holds for every node of the partition.
func checkDefaultMemoryShare(p *lint.Pass) {
	var everyNode, someNodes conf.Group
	for _, partition := range listSharedPartitions(p, true) {
		memory := partition.DefaultMemory
		if memory.Basis == slurm.NoMemory {
			continue
		}
		var short []config.NodeGroup
		for _, group := range partition.Groups {
			count := countUsableCPUs(group.Shape, memory)
			// The proofs report a default that fits no job. A default for each node is expected to limit the job count.
			if count > 0 && count < group.UsableCPUs && (memory.Basis == slurm.PerCPU || count == 1) {
				short = append(short, group)
			}
		}
		if len(short) == 0 {
			continue
		}
		target := &someNodes
		if len(short) == len(partition.Groups) {
			target = &everyNode
		}
		target.Add(func() diag.Finding {
			group := short[0]
			member := group.Members[0]
			finding := diag.Finding{
				Range: memory.Range,
				Message: fmt.Sprintf("in partition %q, the default of %d MiB lets single-CPU jobs use only %d of the %d CPUs of %s",
					partition.Name, memory.MiB, countUsableCPUs(group.Shape, memory), group.UsableCPUs, conf.FormatNodes(member.Names)),
				Help: fmt.Sprintf("set DefMemPerCPU=%d or less", findMinMemoryPerCPU([]*config.Partition{partition})),
			}
			return lint.AddRelated(finding, cmp.Or(keys.RealMemory.GetRange(member.Record.Settings), member.Record.Range),
				fmt.Sprintf("jobs can use %d MiB", group.UsableMemory))
		})
	}
	everyNode.Report(p)
	someNodes.ReportAs(p, diag.Note)
}

var memoryInGibibytes = &lint.Rule{
	Name:     "slurm-memory-limit-too-small",
	Severity: diag.Warning,
	Summary:  "A default or a maximum amount of memory is so small that it was probably meant as GiB.",
	Effect:   "The value is in MiB. Jobs are killed as soon as they start, are rejected, or are allocated extra CPUs.",
	Fix:      "Multiply the value by 1024.",
	Bad:      lint.Example{Slurm: "DefMemPerCPU=3"},
	Good:     lint.Example{Slurm: "DefMemPerCPU=3072"},
	Run:      checkMemoryUnits,
}

// maxImplausibleMemory is the greatest default or maximum, in MiB, with which no real job runs.
const maxImplausibleMemory = 64

// checkMemoryUnits reports each default or maximum memory of at most maxImplausibleMemory MiB, which was probably meant in GiB.
// It reports nothing if build derived the settings to emulate Torque and Maui.
func checkMemoryUnits(p *lint.Pass) {
	var group conf.Group
	isChecked := map[diag.Range]bool{}
	for _, partition := range p.SlurmConfig().Partitions {
		for _, amount := range []config.Limit{
			{Value: partition.DefaultMemory.MiB, Range: partition.DefaultMemory.Range},
			{Value: partition.MaxMemory.MiB, Range: partition.MaxMemory.Range},
			partition.DefaultMemoryPerGPU,
		} {
			if amount.Value > 0 && amount.Value <= maxImplausibleMemory && !isChecked[amount.Range] && !p.Slurm.HasDerivedSettings() {
				isChecked[amount.Range] = true
				group.Add(func() diag.Finding {
					return diag.Finding{
						Range:   amount.Range,
						Message: fmt.Sprintf("this amount of memory is %d MiB", amount.Value),
						Help:    fmt.Sprintf("write %d for %d GiB", amount.Value<<10, amount.Value),
					}
				})
			}
		}
	}
	group.Report(p)
}
