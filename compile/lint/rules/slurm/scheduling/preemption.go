package scheduling

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// The values of PreemptType.
const (
	noPreemption        policy.Text = "preempt/none"
	partitionPreemption policy.Text = "preempt/partition_prio"
	qosPreemption       policy.Text = "preempt/qos"
)

// getPreemptAction returns what a PreemptMode does to a preempted job: CANCEL, REQUEUE, SUSPEND or "".
func getPreemptAction(mode []string) string {
	for _, action := range []string{"CANCEL", "REQUEUE", "SUSPEND"} {
		if conf.HasOption(mode, action) {
			return action
		}
	}
	return ""
}

var preemptionConflict = &lint.Rule{
	Name:        "slurm-preemption-conflict",
	Severity:    diag.Error,
	Summary:     "The cluster's PreemptMode and PreemptType do not fit together, or SUSPEND lacks GANG.",
	Effect:      "slurmctld exits at startup.",
	Fix:         "Set both PreemptType and one of PreemptMode=CANCEL, REQUEUE and SUSPEND,GANG, or neither.",
	Bad:         lint.Example{Slurm: "PreemptMode=REQUEUE"},
	Good:        lint.Example{Slurm: exampleTiers + "PreemptMode=REQUEUE"},
	StopsDaemon: true,
	Run: func(p *lint.Pass) {
		parameters := p.Slurm.Parameters
		if cause, help := findModeConflict(parameters); cause != "" {
			finding := conf.NewFinding("slurmctld does not start: "+cause, help, keys.PreemptMode.Find(parameters), keys.PreemptType.Find(parameters))
			finding.Fix = p.MakeReplacementEdit(finding.Range, "SUSPEND", "SUSPEND,GANG")
			conf.Report(p, finding)
		}
	},
}

// findModeConflict returns why PreemptMode and PreemptType stop slurmctld and how to correct them, or two empty
// strings.
func findModeConflict(parameters policy.Settings) (cause, help string) {
	mode, plugin := keys.PreemptMode.Get(parameters), keys.PreemptType.Get(parameters)
	action, isGang := getPreemptAction(mode), conf.HasOption(mode, "GANG")
	switch {
	case action == "SUSPEND" && len(mode) == 1:
		return "PreemptMode=SUSPEND requires GANG", "write PreemptMode=SUSPEND,GANG"
	case isGang && conf.HasOption(mode, "WITHIN", "PRIORITY"):
		return "GANG cannot be combined with WITHIN or PRIORITY", "remove one of them"
	case plugin == noPreemption && (action != "" || conf.HasOption(mode, "WITHIN", "PRIORITY")):
		return fmt.Sprintf("PreemptMode=%s requires a PreemptType", mode), "set PreemptType=preempt/partition_prio or preempt/qos"
	case action == "" && (plugin == partitionPreemption || plugin == qosPreemption):
		return fmt.Sprintf("%s requires a PreemptMode for the whole cluster", plugin), "set PreemptMode=REQUEUE, CANCEL or SUSPEND,GANG"
	}
	return "", ""
}

// preemptee is a partition or a QOS whose jobs can be preempted.
type preemptee struct {
	subject    string // such as `partition "low"`
	action     string
	source     diag.Range // the PreemptMode that applies
	partitions []*config.Partition
}

// listPreemptees returns the partitions or the QOS whose jobs the site's PreemptType can preempt. It includes those whose
// PreemptMode is OFF, with an empty action.
func listPreemptees(p *lint.Pass) (preemptees []preemptee) {
	parameters := p.Slurm.Parameters
	clusterMode := policy.NewOptional([]string(keys.PreemptMode.Get(parameters)), keys.PreemptMode.GetRange(parameters))
	switch keys.PreemptType.Get(parameters) {
	case partitionPreemption:
		for _, pair := range conf.TierPairs.Get(p) {
			mode := clusterMode
			if own, isSet := partitionKeys.PreemptMode.Lookup(pair.Low.Settings); isSet {
				mode = policy.NewOptional([]string(own), partitionKeys.PreemptMode.GetRange(pair.Low.Settings))
			}
			preemptees = append(preemptees, preemptee{subject: fmt.Sprintf("partition %q", pair.Low.Name),
				action: getPreemptAction(mode.Value), source: mode.Range, partitions: []*config.Partition{pair.Low}})
		}
	case qosPreemption:
		isListed := map[*slurm.QOSRecord]bool{nil: true}
		for _, preemptor := range p.Slurm.Database.QOS {
			for _, name := range preemptor.Preempt.Value {
				qos := p.SlurmConfig().FindQOS(name)
				if isListed[qos] {
					continue
				}
				isListed[qos] = true
				mode := clusterMode
				if getPreemptAction(qos.PreemptMode.Value) != "" {
					mode = qos.PreemptMode
				}
				preemptees = append(preemptees, preemptee{subject: fmt.Sprintf("QOS %q", qos.Name), action: getPreemptAction(mode.Value),
					source: mode.Range, partitions: p.SlurmConfig().Partitions})
			}
		}
	default:
	}
	return preemptees
}

var preemptionWithoutEffect = &lint.Rule{
	Name:     "slurm-preemption-without-effect",
	Severity: diag.Warning,
	Summary:  "Preemption or gang scheduling is configured in part, so it never happens.",
	Effect:   "Urgent jobs wait for running jobs to end. A PreemptMode says what happens to the jobs of its own partition or QOS, and only under the matching PreemptType.",
	Fix:      "For preempt/partition_prio, give overlapping partitions different PriorityTier values. For preempt/qos, give a QOS a Preempt list.",
	Bad:      lint.Example{Slurm: "PreemptType=preempt/partition_prio\nPreemptMode=REQUEUE\n" + exampleUrgent + "PriorityJobFactor=10"},
	Good:     lint.Example{Slurm: exampleTiers + "PreemptMode=REQUEUE"},
	Run: func(p *lint.Pass) {
		if cause, _ := findModeConflict(p.Slurm.Parameters); cause != "" {
			return
		}
		checkUnreadSettings(p)
		checkPreemptees(p)
		checkPreempteeSettings(p)
		checkGangScheduling(p)
	},
}

// checkUnreadSettings reports the PreemptMode, GraceTime and Preempt settings of partitions and QOS that only another
// PreemptType reads.
func checkUnreadSettings(p *lint.Pass) {
	plugin, source := keys.PreemptType.Get(p.Slurm.Parameters), keys.PreemptType.Find(p.Slurm.Parameters)
	var partitions, allQOS conf.Group
	addSetting := func(group *conf.Group, location diag.Range, subject string, needed policy.Text) {
		if plugin != needed {
			group.Add(func() diag.Finding {
				return conf.AddSettings(diag.Finding{
					Range:   location,
					Message: fmt.Sprintf("%s has no effect under %s", subject, plugin),
					Help:    fmt.Sprintf("set PreemptType=%s", needed),
				}, source)
			})
		}
	}
	for _, partition := range p.Slurm.Partitions {
		if getPreemptAction(partitionKeys.PreemptMode.Get(partition.Settings)) != "" {
			addSetting(&partitions, partitionKeys.PreemptMode.GetRange(partition.Settings),
				fmt.Sprintf("the PreemptMode of partition %q", partition.Name), partitionPreemption)
		} else if partitionKeys.GraceTime.Get(partition.Settings) > 0 && plugin == qosPreemption {
			addSetting(&partitions, partitionKeys.GraceTime.GetRange(partition.Settings),
				fmt.Sprintf("the GraceTime of partition %q", partition.Name), partitionPreemption)
		}
	}
	for _, qos := range p.Slurm.Database.QOS {
		if len(qos.Preempt.Value) > 0 {
			addSetting(&allQOS, qos.Preempt.Range, fmt.Sprintf("the Preempt list of QOS %q", qos.Name), qosPreemption)
		} else if getPreemptAction(qos.PreemptMode.Value) != "" {
			addSetting(&allQOS, qos.PreemptMode.Range, fmt.Sprintf("the PreemptMode of QOS %q", qos.Name), qosPreemption)
		}
	}
	partitions.Report(p)
	allQOS.Report(p)
}

// checkPreemptees reports a PreemptType under which no job can be preempted.
func checkPreemptees(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	plugin, source := keys.PreemptType.Get(parameters), keys.PreemptType.Find(parameters)
	preemptees := listPreemptees(p)
	isWithin := conf.HasOption(keys.PreemptMode.Get(parameters), "WITHIN") ||
		slices.ContainsFunc(p.Slurm.Database.QOS, func(qos *slurm.QOSRecord) bool { return conf.HasOption(qos.PreemptMode.Value, "WITHIN") })
	switch {
	case plugin == qosPreemption && !p.SlurmConfig().Enforcement.HasDatabase:
		conf.ReportSettings(p, "no job is preempted, as there is no QOS without slurmdbd", "set AccountingStorageType=accounting_storage/slurmdbd", source)
	case plugin == qosPreemption && len(preemptees) == 0 && len(p.Slurm.Database.QOS) > 0 && !isWithin:
		finding := conf.NewFinding("no job is preempted, as no QOS has a Preempt list", "set Preempt on the urgent QOS", source)
		if pairs := conf.TierPairs.Get(p); len(pairs) > 0 {
			finding = lint.AddRelated(finding, pairs[0].High.Range, "preempt/qos does not use this partition's PriorityTier")
		}
		conf.Report(p, finding)
	case plugin == partitionPreemption && len(preemptees) == 0 && len(p.Slurm.Partitions) > 0 && conf.IsComplete(p.Slurm):
		finding := conf.NewFinding("no job is preempted, as no partitions that share nodes differ in PriorityTier",
			"give the urgent partition a greater PriorityTier", source)
		if count := len(p.Slurm.Partitions); count > 1 {
			finding = lint.AddRelated(finding, p.Slurm.Partitions[count-1].Range, "the last partition")
		}
		conf.Report(p, finding)
	case len(preemptees) > 0 && !slices.ContainsFunc(preemptees, func(v preemptee) bool { return v.action != "" }):
		conf.Report(p, diag.Finding{
			Range:   preemptees[0].source,
			Message: fmt.Sprintf("no job is preempted, as PreemptMode=OFF protects the jobs of %s, which has the lower PriorityTier", preemptees[0].subject),
			Help:    "set PreemptMode on the partition whose jobs are to be preempted",
		})
	}
}

// checkPreempteeSettings reports the settings that keep the jobs of a preemptible partition or QOS from being preempted: a
// PreemptExemptTime of at least their MaxTime, and SUSPEND without GANG.
func checkPreempteeSettings(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	exemptMinutes := int64(keys.PreemptExemptTime.Get(parameters) / policy.Minute)
	var group conf.Group
	for _, v := range listPreemptees(p) {
		if (v.action == "CANCEL" || v.action == "REQUEUE") && exemptMinutes > 0 && len(v.partitions) == 1 && v.partitions[0].MaxTime.Value <= exemptMinutes {
			group.Add(func() diag.Finding {
				return conf.NewFinding(fmt.Sprintf("jobs of %s are never preempted, as PreemptExemptTime is not below their MaxTime", v.subject),
					"lower PreemptExemptTime",
					keys.PreemptExemptTime.Find(parameters), partitionKeys.MaxTime.Find(v.partitions[0].Settings))
			})
		}
		if v.action == "SUSPEND" && !conf.HasOption(keys.PreemptMode.Get(parameters), "GANG") {
			group.Add(func() diag.Finding {
				finding := diag.Finding{
					Range:   v.source,
					Message: fmt.Sprintf("jobs of %s are never suspended, as the cluster's PreemptMode lacks GANG", v.subject),
					Help:    "add GANG to the cluster's PreemptMode",
				}
				return conf.AddSettings(finding, keys.PreemptMode.Find(parameters))
			})
		}
	}
	group.Report(p)
}

// isOversubscribed reports whether the partition's OverSubscribe lets more than one job use a core.
func isOversubscribed(partition *config.Partition) bool {
	value := string(partitionKeys.OverSubscribe.Get(partition.Settings))
	return (strings.HasPrefix(value, "FORCE") || strings.HasPrefix(value, "YES")) && !strings.HasSuffix(value, ":1")
}

// checkGangScheduling reports GANG on a site that has neither preemption nor an oversubscribed partition.
func checkGangScheduling(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	if conf.HasOption(keys.PreemptMode.Get(parameters), "GANG") && keys.PreemptType.Get(parameters) == noPreemption &&
		!slices.ContainsFunc(p.SlurmConfig().Partitions, isOversubscribed) && conf.IsComplete(p.Slurm) {
		conf.ReportSettings(p, "GANG time-slices no jobs, as no partition lets jobs share cores",
			"set OverSubscribe=FORCE:2 on a partition", keys.PreemptMode.Find(parameters))
	}
}

var suspendKeepsResources = &lint.Rule{
	Name:     "slurm-suspended-job-keeps-memory",
	Severity: diag.Warning,
	Summary:  "Jobs are suspended or time-sliced, but two jobs that fill a node's CPUs do not fit in its memory with the default amount.",
	Effect:   "A suspended job keeps its memory and its GPUs, so the job that should replace it stays pending.",
	Fix:      "Use PreemptMode=REQUEUE, or halve the default memory.",
	Bad:      lint.Example{Slurm: exampleTiers + "PreemptMode=SUSPEND,GANG"},
	Good:     lint.Example{Slurm: exampleTiers + "PreemptMode=SUSPEND,GANG\nDefMemPerCPU=1800"},
	Run:      checkSuspendedResources,
}

// fitsTwoJobs reports whether a node of the partition has the default memory for two jobs that each use all its CPUs. It is
// false if the partition has no default memory.
func fitsTwoJobs(partition *config.Partition) bool {
	memory := partition.DefaultMemory
	return memory.Basis != slurm.NoMemory && slices.ContainsFunc(partition.Groups, func(group config.NodeGroup) bool {
		share := group.UsableMemory / 2
		if memory.Basis == slurm.PerCPU {
			share /= max(group.UsableCPUs, 1)
		}
		return memory.MiB <= share
	})
}

// checkSuspendedResources reports the partitions whose suspended jobs keep memory or GPUs that the next job needs. It reports
// nothing unless the cluster's PreemptMode has GANG.
func checkSuspendedResources(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	if !conf.HasOption(keys.PreemptMode.Get(parameters), "GANG") {
		return
	}
	var memory, gpus conf.Group
	isChecked := map[*config.Partition]bool{}
	checkPartition := func(partition *config.Partition, source diag.Range) {
		if isChecked[partition] || partition.NodeCount == 0 {
			return
		}
		isChecked[partition] = true
		if selection, isCertain := conf.GetSelection(p.Slurm, partition); isCertain && selection.TracksMemory && !fitsTwoJobs(partition) {
			memory.Add(func() diag.Finding {
				finding := diag.Finding{
					Range:   source,
					Message: fmt.Sprintf("a suspended job of partition %q keeps its memory, and no node has the default memory for two full-node jobs", partition.Name),
					Help:    "use PreemptMode=REQUEUE, or lower DefMemPerCPU",
				}
				return lint.AddRelated(finding, partition.DefaultMemory.Range, "the default memory")
			})
		}
		if slices.ContainsFunc(partition.Groups, func(group config.NodeGroup) bool { return group.CountGres("gpu", "") > 0 }) {
			gpus.Add(func() diag.Finding {
				return diag.Finding{
					Range:   source,
					Message: fmt.Sprintf("a suspended job of partition %q keeps its GPUs, so no job can preempt it for them", partition.Name),
					Help:    "use PreemptMode=REQUEUE",
				}
			})
		}
	}
	for _, v := range listPreemptees(p) {
		for _, partition := range v.partitions {
			if v.action == "SUSPEND" {
				checkPartition(partition, v.source)
			}
		}
	}
	for _, partition := range p.SlurmConfig().Partitions {
		if isOversubscribed(partition) {
			checkPartition(partition, keys.PreemptMode.GetRange(parameters))
		}
	}
	memory.Report(p)
	gpus.Report(p)
}

var requeueCancels = &lint.Rule{
	Name:     "slurm-requeue-disabled",
	Severity: diag.Warning,
	Summary:  "Preempted jobs are to be requeued, but JobRequeue is 0.",
	Effect:   "A preempted job is cancelled, unless it was submitted with --requeue.",
	Fix:      "Remove JobRequeue=0, or state PreemptMode=CANCEL.",
	Bad:      lint.Example{Slurm: exampleTiers + "PreemptMode=REQUEUE\nJobRequeue=0"},
	Good:     lint.Example{Slurm: exampleTiers + "PreemptMode=REQUEUE"},
	Run: func(p *lint.Pass) {
		parameters := p.Slurm.Parameters
		if keys.JobRequeue.Get(parameters) != 0 {
			return
		}
		preemptees := listPreemptees(p)
		if len(preemptees) == 0 && keys.PreemptType.Get(parameters) == qosPreemption { // the QOS are not known
			preemptees = []preemptee{{action: getPreemptAction(keys.PreemptMode.Get(parameters)), source: keys.PreemptMode.GetRange(parameters)}}
		}
		if index := slices.IndexFunc(preemptees, func(v preemptee) bool { return v.action == "REQUEUE" }); index >= 0 {
			finding := conf.NewFinding("with JobRequeue=0, a preempted job is cancelled instead of requeued, unless it has --requeue",
				"remove JobRequeue=0", keys.JobRequeue.Find(parameters))
			conf.Report(p, lint.AddRelated(finding, preemptees[index].source, "PreemptMode is set here"))
		}
	},
}
