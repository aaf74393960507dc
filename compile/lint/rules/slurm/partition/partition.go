// Package partition holds the rules about Slurm's partition lines: defaults, time limits and sharing.
package partition

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// keys are the keys of a PartitionName line.
var keys = &setting.SlurmPartition

var rules = conf.DeclareRules(
	severalDefaults, settingOverridden, restrictionInherited, hiddenIsOpen, defaultAboveMaximum, noTimeLimit, timeAmbiguous, backfillWindowShort, wholeNodes, oversubscription,
)

// Rules returns the rules of this package, in the order of the manual.
func Rules() []*lint.Rule { return slices.Clone(rules) }

// Fragments of examples. The first replaces the base site's partition.
const (
	exampleBatch = "PartitionName=batch Nodes=node[1-4] Default=YES "
	exampleDebug = "PartitionName=debug Nodes=node1 DefaultTime=10 MaxTime=30"
)

var severalDefaults = &lint.Rule{
	Name:     "slurm-several-default-partitions",
	Severity: diag.Warning,
	Summary:  "More than one partition has Default=YES.",
	Effect:   "A job that names no partition goes to the last of them.",
	Fix:      "Keep Default=YES on one partition.",
	Bad:      lint.Example{Slurm: exampleDebug + " Default=YES"},
	Good:     lint.Example{Slurm: exampleDebug},
	Run: func(p *lint.Pass) {
		effective := p.SlurmConfig().DefaultPartition
		for _, partition := range p.SlurmConfig().Partitions {
			if partition != effective && bool(keys.Default.Get(partition.Settings)) {
				finding := conf.NewFinding(fmt.Sprintf("jobs that name no partition go to %q, not %q: the last Default=YES wins", effective.Name, partition.Name),
					"keep Default=YES on one partition", keys.Default.Find(effective.Settings))
				finding = lint.AddRelated(finding, partition.Range, "this partition has Default=YES too")
				if conf.IsInherited(p.Slurm, effective.PartitionRecord, keys.Default.Find(effective.Settings)) {
					finding = lint.AddRelated(finding, effective.Range, "this partition inherits it")
				}
				conf.Report(p, finding)
				return
			}
		}
	},
}

var settingOverridden = &lint.Rule{
	Name:     "slurm-setting-overridden",
	Severity: diag.Warning,
	Summary:  "Both of two mutually exclusive settings are set, on one line or through PartitionName=DEFAULT.",
	Effect:   "Whatever their order, AllowAccounts and AllowQos make Slurm ignore DenyAccounts and DenyQos, and DefMemPerNode and MaxMemPerNode their PerCPU forms.",
	Fix:      "Keep one of the two.",
	Bad:      lint.Example{Slurm: "DefMemPerCPU=3500\nDefMemPerNode=2000"},
	Good:     lint.Example{Slurm: "DefMemPerCPU=3500"},
	Run:      checkExclusiveSettings,
}

// exclusiveKeys are the pairs of keys of a partition of which slurmctld reads only the first. The pairs for memory
// are global parameters too.
var exclusiveKeys = [][2]string{
	{keys.DefMemPerNode.Name, keys.DefMemPerCPU.Name}, {keys.MaxMemPerNode.Name, keys.MaxMemPerCPU.Name},
	{keys.AllowAccounts.Name, keys.DenyAccounts.Name}, {keys.AllowQos.Name, keys.DenyQos.Name},
}

// checkExclusiveSettings reports each setting that slurmctld ignores because the first key of its pair in exclusiveKeys is set
// too. It skips a pair whose first value is ALL, or whose second is 0.
func checkExclusiveSettings(p *lint.Pass) {
	for _, pair := range exclusiveKeys {
		var group conf.Group
		checkSettings := func(settings policy.Settings, owner string) {
			effective, ignored := settings.Find(pair[0]), settings.Find(pair[1])
			if effective != nil && ignored != nil && !strings.EqualFold(effective.Value.String(), "ALL") && ignored.Value.String() != "0" {
				group.Add(func() diag.Finding {
					return conf.NewFinding(fmt.Sprintf("%s%s is ignored, as %s is set", ignored.Name, owner, effective.Name), "keep one of the two", ignored, effective)
				})
			}
		}
		checkSettings(p.Slurm.Parameters, "")
		for _, partition := range p.Slurm.Partitions {
			checkSettings(partition.Settings, fmt.Sprintf(" of partition %q", partition.Name))
		}
		group.Report(p)
	}
}

var restrictionInherited = &lint.Rule{
	Name:     "slurm-restriction-inherited",
	Severity: diag.Note,
	Summary:  "A partition inherits an access list or a QOS from a PartitionName=DEFAULT line.",
	Effect:   "Its own line looks open to everyone, but the restriction applies to it and to every later partition.",
	Fix:      "Set the restriction on the partitions that it is meant for.",
	Bad:      lint.Example{Slurm: "PartitionName=DEFAULT AllowGroups=staff\n" + exampleDebug},
	Good:     lint.Example{Slurm: exampleDebug + " AllowGroups=staff"},
	Run:      checkInheritedRestrictions,
}

// checkInheritedRestrictions reports each access restriction or QOS that partitions inherit from PartitionName=DEFAULT.
func checkInheritedRestrictions(p *lint.Pass) {
	var sources []*policy.Setting
	inheritors := map[diag.Range][]*slurm.PartitionRecord{}
	for _, partition := range p.Slurm.Partitions {
		for _, name := range []string{keys.AllowGroups.Name, keys.AllowAccounts.Name, keys.AllowQos.Name,
			keys.AllocNodes.Name, keys.QOS.Name, keys.RootOnly.Name, keys.ReqResv.Name} {
			s := partition.Settings.Find(name)
			if !conf.IsInherited(p.Slurm, partition, s) || strings.EqualFold(s.Value.String(), "ALL") ||
				!bool(partition.Settings.GetOrDefault(name, policy.Bool(true))) {
				continue
			}
			if inheritors[s.Range] == nil {
				sources = append(sources, s)
			}
			inheritors[s.Range] = append(inheritors[s.Range], partition)
		}
	}
	for _, source := range sources {
		var names []string
		for _, partition := range inheritors[source.Range] {
			names = append(names, partition.Name)
		}
		finding := conf.NewFinding(fmt.Sprintf("%s of PartitionName=DEFAULT restricts %s", source.Name, conf.FormatPartitions(names)),
			"set it on the partitions that it is meant for", source)
		conf.Report(p, lint.AddRelated(finding, inheritors[source.Range][0].Range, "the first partition that inherits it"))
	}
}

var hiddenIsOpen = &lint.Rule{
	Name:     "slurm-hidden-partition-open",
	Severity: diag.Note,
	Summary:  "A partition has Hidden=YES and no access list.",
	Effect:   "sinfo and squeue omit it by default, but every user can submit to it.",
	Fix:      "Add AllowGroups or AllowAccounts.",
	Bad:      lint.Example{Slurm: exampleDebug + " Hidden=YES"},
	Good:     lint.Example{Slurm: exampleDebug + " Hidden=YES AllowGroups=staff"},
	Run: func(p *lint.Pass) {
		var group conf.Group
		for _, partition := range p.SlurmConfig().Partitions {
			settings := partition.Settings
			isRestricted := len(partition.AllowGroups)+len(partition.AllowAccounts)+len(partition.AllowQOS)+len(partition.AllocNodes) > 0 ||
				bool(keys.RootOnly.Get(settings) || keys.ReqResv.Get(settings))
			if bool(keys.Hidden.Get(settings)) && !isRestricted && partition.State == slurm.Up {
				group.Add(func() diag.Finding {
					return conf.NewFinding(fmt.Sprintf("every user can submit to the hidden partition %q", partition.Name), "add AllowGroups", keys.Hidden.Find(settings))
				})
			}
		}
		group.Report(p)
	},
}

var defaultAboveMaximum = &lint.Rule{
	Name:     "slurm-default-above-maximum",
	Severity: diag.Warning,
	Summary:  "A partition's default memory or DefaultTime is above its maximum.",
	Effect:   "Slurm adds CPUs to each job to cover memory above MaxMemPerCPU. It discards a DefaultTime above MaxTime, and jobs get MaxTime.",
	Fix:      "Lower the default, or raise the maximum.",
	Bad:      lint.Example{Slurm: exampleDebug + " MaxMemPerCPU=2000"},
	Good:     lint.Example{Slurm: exampleDebug + " MaxMemPerCPU=3750"},
	Run:      checkDefaultsAgainstMaxima,
}

// checkDefaultsAgainstMaxima reports each partition whose default memory or DefaultTime is above its maximum.
func checkDefaultsAgainstMaxima(p *lint.Pass) {
	var memory, ownTime, inheritedTime conf.Group
	for _, partition := range p.SlurmConfig().Partitions {
		if value, limit := partition.DefaultMemory, partition.MaxMemory; limit.Basis != slurm.NoMemory && value.MiB > limit.MiB {
			memory.Add(func() diag.Finding {
				effect := "is allocated more CPUs than it asks for"
				if limit.Basis == slurm.PerNode {
					effect = "exceeds it"
				}
				finding := diag.Finding{
					Range: limit.Range,
					Message: fmt.Sprintf("in partition %q, the default of %d MiB is above the maximum of %d MiB, so a job without --mem %s",
						partition.Name, value.MiB, limit.MiB, effect),
					Help: "lower the default, or raise the maximum",
				}
				return lint.AddRelated(finding, value.Range, "the default")
			})
		}
		defaultTime := keys.DefaultTime.Find(partition.Settings)
		if defaultTime == nil || partition.HasDefaultTime {
			continue
		}
		group := &ownTime
		if conf.IsInherited(p.Slurm, partition.PartitionRecord, defaultTime) {
			group = &inheritedTime
		}
		group.Add(func() diag.Finding {
			return conf.NewFinding(fmt.Sprintf("in partition %q, DefaultTime is above MaxTime, so a job without --time gets %s",
				partition.Name, slurm.FormatMinutes(partition.MaxTime.Value)),
				"set a DefaultTime of at most MaxTime", keys.MaxTime.Find(partition.Settings), defaultTime)
		})
	}
	memory.Report(p)
	ownTime.Report(p)
	inheritedTime.ReportAs(p, diag.Note)
}

var wholeNodes = &lint.Rule{
	Name:     "slurm-allocation-coarse",
	Severity: diag.Note,
	Summary:  "Every job is allocated whole nodes, sockets or multi-threaded cores, or the select plugin lacks the --gpus options.",
	Effect:   "A single-CPU job keeps the other CPUs idle. Only select/cons_tres accepts --gpus, --gpus-per-task and --mem-per-gpu.",
	Fix:      "Use select/cons_tres with CR_Core_Memory, unless the site runs only large jobs.",
	Bad:      lint.Example{Slurm: "SelectType=select/linear\nSelectTypeParameters=CR_Memory"},
	Good:     lint.Example{Slurm: "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory"},
	Run:      checkAllocationUnit,
}

// checkAllocationUnit reports that the default partition allocates a whole node, socket or multi-threaded core to a single-CPU
// job, and GPUs under a SelectType that rejects --gpus. It reports nothing without a default partition, if the allocation
// differs among the site's releases, or if build derived the settings to emulate Torque and Maui.
func checkAllocationUnit(p *lint.Pass) {
	partition := p.SlurmConfig().DefaultPartition
	if partition == nil || p.Slurm.HasDerivedSettings() {
		return
	}
	selectType, options := setting.Slurm.SelectType.Find(p.Slurm.Parameters), setting.Slurm.SelectTypeParameters.Find(p.Slurm.Parameters)
	selection, isCertain := conf.GetSelection(p.Slurm, partition)
	if !isCertain {
		return
	}
	if !selection.HasGPUOptions && p.SlurmConfig().HasGresType("gpu") {
		conf.ReportSettings(p, "sbatch --gpus is rejected, as only select/cons_tres supports it", "set SelectType=select/cons_tres",
			selectType, setting.Slurm.GresTypes.Find(p.Slurm.Parameters))
	}
	switch {
	case partition.CPUCount <= partition.NodeCount:
	case selection.Unit == config.Node:
		finding := conf.NewFinding("select/linear allocates whole nodes, even to a single-CPU job", "set SelectType=select/cons_tres", selectType, options)
		finding.Range = finding.Range.Or(partition.Range)
		conf.Report(p, finding)
	case partition.IsExclusive:
		conf.ReportSettings(p, fmt.Sprintf("the default partition %q allocates whole nodes, even to a single-CPU job", partition.Name),
			"let jobs share its nodes",
			keys.Exclusive.Find(partition.Settings), keys.OverSubscribe.Find(partition.Settings))
	case selection.Unit == config.Socket:
		conf.ReportSettings(p, "CR_Socket allocates whole sockets, even to a single-CPU job", "use CR_Core_Memory",
			keys.SelectTypeParameters.Find(partition.Settings), options)
	case selection.Unit == config.Core:
		reportHardwareThreads(p, partition, "a single-CPU job is allocated, and limited and billed for, every hardware thread of its core",
			"to count cores, set CPUs to their number")
	}
}

// reportHardwareThreads reports a finding with message and help, at SelectTypeParameters or else ThreadsPerCore, if a node of
// the partition counts hardware threads as CPUs.
func reportHardwareThreads(p *lint.Pass, partition *config.Partition, message, help string) {
	if index := slices.IndexFunc(partition.Groups, func(group config.NodeGroup) bool { return group.GetCPUsPerCore() > 1 }); index >= 0 {
		conf.ReportSettings(p, message, help, setting.Slurm.SelectTypeParameters.Find(p.Slurm.Parameters),
			setting.SlurmNode.ThreadsPerCore.Find(partition.Groups[index].Records[0].Settings))
	}
}

var oversubscription = &lint.Rule{
	Name:     "slurm-cpus-oversubscribed",
	Severity: diag.Note,
	Summary:  "OverSubscribe=FORCE is set without gang scheduling, or CR_CPU allocates single hardware threads.",
	Effect:   "Several jobs run on the same cores at once. Jobs share a node without OverSubscribe.",
	Fix:      "Remove OverSubscribe, or add GANG to PreemptMode so that the jobs take turns.",
	Bad:      lint.Example{Slurm: exampleDebug + " OverSubscribe=FORCE"},
	Good:     lint.Example{Slurm: exampleDebug},
	Run: func(p *lint.Pass) {
		if partition := p.SlurmConfig().DefaultPartition; partition != nil && !partition.IsExclusive && !p.Slurm.HasDerivedSettings() {
			if selection, _ := conf.GetSelection(p.Slurm, partition); selection.Unit == config.CPU {
				reportHardwareThreads(p, partition, "with CR_CPU, different jobs run on the hardware threads of one core", "use CR_Core_Memory")
			}
		}
		if conf.HasOption(setting.Slurm.PreemptMode.Get(p.Slurm.Parameters), "GANG") {
			return
		}
		var group conf.Group
		for _, partition := range p.Slurm.Partitions {
			if value := string(keys.OverSubscribe.Get(partition.Settings)); strings.HasPrefix(value, "FORCE") && value != "FORCE:1" {
				group.Add(func() diag.Finding {
					return conf.NewFinding(fmt.Sprintf("jobs of partition %q run on the same cores at once", partition.Name),
						"remove OverSubscribe", keys.OverSubscribe.Find(partition.Settings))
				})
			}
		}
		group.Report(p)
	},
}
