package daemon

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

const examplePowerSaving = "SuspendTime=600\nSuspendProgram=/usr/local/sbin/suspend\nResumeProgram=/usr/local/sbin/resume\n"

var powerSavingDisabled = &lint.Rule{
	Name:     "slurm-power-saving-disabled",
	Severity: diag.Warning,
	Summary:  "Power saving lacks one of SuspendTime, SuspendProgram and ResumeProgram.",
	Effect:   "No idle node is powered down, and a node with State=CLOUD is never powered up.",
	Fix:      "Set all three.",
	Bad:      lint.Example{Slurm: "SuspendTime=600\nSuspendProgram=/usr/local/sbin/suspend"},
	Good:     lint.Example{Slurm: examplePowerSaving},
	Run:      checkPowerSaving,
}

// findSuspendTime returns the first finite SuspendTime of the cluster, a partition or a node, or nil.
func findSuspendTime(cluster *slurm.Cluster) *policy.Setting {
	findFinite := func(key setting.Key[policy.Duration], settings policy.Settings) *policy.Setting {
		if value, isSet := key.Lookup(settings); !isSet || value < 0 || value >= setting.Unlimited {
			return nil
		}
		return key.Find(settings)
	}
	found := findFinite(keys.SuspendTime, cluster.Parameters)
	for _, partition := range cluster.Partitions {
		found = cmp.Or(found, findFinite(setting.SlurmPartition.SuspendTime, partition.Settings))
	}
	for _, record := range cluster.Nodes {
		found = cmp.Or(found, findFinite(setting.SlurmNode.SuspendTime, record.Settings))
	}
	return found
}

// From powerActionAdded on, SuspendProgram and ResumeProgram can be the name of a PowerAction.
const powerActionAdded slurm.Release = 2605

// checkPowerSaving reports a SuspendProgram or ResumeProgram that has a relative path, or that is missing although a
// SuspendTime or a CLOUD node needs it. As a note, it reports both programs without a finite SuspendTime.
func checkPowerSaving(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	suspendTime := findSuspendTime(p.Slurm)
	suspend, resume := keys.SuspendProgram.Find(parameters), keys.ResumeProgram.Find(parameters)
	if suspend != nil && resume != nil {
		for _, program := range []*policy.Setting{suspend, resume} {
			if name := program.Value.String(); !path.IsAbs(name) && (p.Slurm.Releases.Newest < powerActionAdded || strings.ContainsAny(name, "./")) {
				conf.ReportSettings(p, fmt.Sprintf("power saving is disabled, as %s is not an absolute path", program.Name), "write the full path", program)
			}
		}
		if suspendTime == nil {
			conf.ReportNote(p, "no idle node is powered down, as no SuspendTime is finite", "set SuspendTime, in seconds",
				keys.SuspendTime.Find(parameters), suspend)
		}
		return
	}
	var missing []string
	if suspend == nil {
		missing = append(missing, keys.SuspendProgram.Name)
	}
	if resume == nil {
		missing = append(missing, keys.ResumeProgram.Name)
	}
	names := strings.Join(missing, " and ")
	cloudIndex := slices.IndexFunc(p.Slurm.Nodes, func(record *slurm.NodeRecord) bool { return setting.SlurmNode.State.Get(record.Settings) == "CLOUD" })
	switch {
	case cloudIndex >= 0:
		conf.ReportSettings(p, "slurmctld cannot power up the nodes with State=CLOUD without "+names, "set "+names,
			setting.SlurmNode.State.Find(p.Slurm.Nodes[cloudIndex].Settings), suspendTime, suspend, resume)
	case suspendTime != nil:
		conf.ReportSettings(p, "no idle node is powered down, as SuspendTime has no effect without "+names, "set "+names, suspendTime, suspend, resume)
	}
}

var controllerPoweredDown = &lint.Rule{
	Name:     "slurm-controller-powered-down",
	Severity: diag.Warning,
	Summary:  "Power saving is on for the whole cluster, the controller is also a node, and nothing is excluded.",
	Effect:   "slurmctld runs SuspendProgram for its own host when that is idle.",
	Fix:      "List the controller in SuspendExcNodes.",
	Bad:      lint.Example{Slurm: examplePowerSaving + "SlurmctldHost=node1"},
	Good:     lint.Example{Slurm: examplePowerSaving + "SlurmctldHost=node1\nSuspendExcNodes=node1"},
	Run: func(p *lint.Pass) {
		parameters := p.Slurm.Parameters
		suspendTime := keys.SuspendTime.Find(parameters)
		if suspendTime == nil || findSuspendTime(p.Slurm) != suspendTime || !keys.SuspendProgram.IsSet(parameters) || !keys.ResumeProgram.IsSet(parameters) ||
			keys.SuspendExcNodes.IsSet(parameters) || keys.SuspendExcParts.IsSet(parameters) {
			return
		}
		for _, name := range conf.ListControllers(p.Slurm) {
			if record := p.Slurm.NodeIndex.FindRecord(name); record != nil && !setting.SlurmNode.SuspendTime.IsSet(record.Settings) {
				finding := conf.NewFinding(fmt.Sprintf("the controller %s is powered down when it is idle", name), "set SuspendExcNodes="+name, suspendTime)
				conf.Report(p, lint.AddRelated(finding, record.Range, "the controller is a node"))
			}
		}
	},
}

var unknownReference = &lint.Rule{
	Name:     "slurm-unknown-reference",
	Severity: diag.Warning,
	Summary:  "SuspendExcNodes, SuspendExcParts or Alternate names a node or a partition that is not defined.",
	Effect:   "The nodes that were meant to stay up are powered down, or jobs for a drained partition are rejected instead of redirected.",
	Fix:      "Correct the name.",
	Bad:      lint.Example{Slurm: examplePowerSaving + "SuspendExcParts=bach"},
	Good:     lint.Example{Slurm: examplePowerSaving + "SuspendExcParts=batch"},
	Run: func(p *lint.Pass) {
		if !conf.IsComplete(p.Slurm) {
			return
		}
		checkExcludedNodes(p)
		excluded := keys.SuspendExcParts.Find(p.Slurm.Parameters)
		for index, name := range keys.SuspendExcParts.Get(p.Slurm.Parameters) {
			checkPartitionName(p, name, excluded.Name, excluded.GetItemRange(index))
		}
		alternate := setting.SlurmPartition.Alternate
		for _, partition := range p.Slurm.Partitions {
			if name := alternate.Get(partition.Settings); name != "" {
				checkPartitionName(p, string(name), alternate.Name, alternate.GetRange(partition.Settings))
			}
		}
	},
}

// checkPartitionName reports a finding at source if no partition has name. keyName is the setting that names it.
func checkPartitionName(p *lint.Pass, name, keyName string, source diag.Range) {
	if p.SlurmConfig().FindPartition(name) == nil {
		conf.Report(p, diag.Finding{
			Range:   source,
			Message: fmt.Sprintf("%s names partition %q, which is not defined", keyName, name),
			Help:    diag.FormatSuggestion(name, conf.ListPartitionNames(p.Slurm)),
		})
	}
}

// checkExcludedNodes reports the names in SuspendExcNodes that are neither nodes nor node sets. An item may end in ":COUNT". It
// skips a value that is not a valid host list.
func checkExcludedNodes(p *lint.Pass) {
	names, err := hostlist.Expand(nodeCountSuffix.ReplaceAllString(keys.SuspendExcNodes.Get(p.Slurm.Parameters).String(), ""))
	if err != nil || !keys.SuspendExcNodes.IsSet(p.Slurm.Parameters) {
		return
	}
	unknown := slices.DeleteFunc(conf.ListUnknownNodes(p, names), func(name string) bool {
		return name == "ALL" || slices.ContainsFunc(p.Slurm.NodeSets, func(set *slurm.NodeSet) bool { return set.Name == name })
	})
	if len(unknown) > 0 {
		conf.ReportSettings(p, "SuspendExcNodes names nodes that are not defined: "+conf.FormatNodes(unknown), "use the names of the NodeName lines",
			keys.SuspendExcNodes.Find(p.Slurm.Parameters))
	}
}

var nodeCountSuffix = regexp.MustCompile(`:\d+`)
