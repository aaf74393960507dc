package slurm

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/engine/slurm/limits"
	"github.com/qpolicy/qpolicy/engine/slurm/selection"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// resolvePartitions sets e.partitions to the job's partitions by decreasing PriorityTier. One that accepts no job is
// replaced by its Alternate, or omitted. It refuses an unknown name, and a job that has no partition left. An
// unsupported setting of a partition makes the verdict unknown.
func (e *evaluation) resolvePartitions() (refused *refusal) {
	var requested []*config.Partition
	for _, name := range e.request.Partitions {
		partition := e.Config.FindPartition(name)
		if partition == nil {
			return newRefusal(errorPartitionName, reason.UnknownQueue, diag.Range{}, "there is no partition %q", name).forOption("partition")
		}
		if !slices.Contains(requested, partition) {
			requested = append(requested, partition)
		}
	}
	if requested == nil {
		if e.Config.DefaultPartition == nil {
			return newRefusal(errorNoPartition, reason.NoDefaultQueue, diag.Range{}, "the job names no partition, and none has Default=YES")
		}
		requested = append(requested, e.Config.DefaultPartition)
	}
	slices.SortStableFunc(requested, func(a, b *config.Partition) int { return cmp.Compare(b.PriorityTier, a.PriorityTier) })
	e.partitions = requested[:0]
	for _, partition := range requested {
		if open := e.findOpenPartition(partition); open != nil {
			e.partitions = append(e.partitions, open)
			e.noteUncertainty(open.Unsupported)
			continue
		}
		refused = newRefusal(errorPartitionClosed, reason.QueueDisabled, setting.SlurmPartition.State.GetRange(partition.Settings),
			"partition %q has State=%s", partition.Name, partition.State).forOption("partition")
		refused.partition = partition
	}
	if len(e.partitions) == 0 {
		return refused
	}
	e.verdict.Partition = e.partitions[0]
	return nil
}

// findOpenPartition returns partition if it accepts jobs, or else the first that does along its chain of Alternate
// settings, or nil.
func (e *evaluation) findOpenPartition(partition *config.Partition) *config.Partition {
	for range e.Config.Partitions {
		if partition == nil || partition.State == slurm.Up || partition.State == slurm.Down {
			return partition
		}
		partition = e.Config.FindPartition(string(setting.SlurmPartition.Alternate.Get(partition.Settings)))
	}
	return nil
}

// bounds is the counts of a job that a partition limits. 0 means unset.
type bounds struct{ minNodes, maxNodes, minutes int64 }

// checkSize returns the refusal by a partition's limits on CPUs, nodes or time, or nil. They apply only while its State is UP,
// and the QOS flags PartitionMinNodes, PartitionMaxNodes and PartitionTimeLimit each lift one.
func (e *evaluation) checkSize(p *config.Partition, job bounds) (refused *refusal) {
	if p.State != slurm.Up {
		return nil
	}
	refuse := func(slurmError, slurmReason, option string, code reason.Code, source diag.Range, format string, args ...any) {
		refused = newRefusal(slurmError, code, source.Or(p.Range), format+" of partition %q", append(args, p.Name)...).forOption(option)
		refused.slurmReason = slurmReason
	}
	nodesRange := setting.SlurmPartition.Nodes.GetRange(p.Settings)
	switch cpuCount := e.size.cpus; {
	case cpuCount > p.CPUCount:
		refuse(errorCPUCount, e.getCPULimitReason(), "cpus", reason.TooFewCores, nodesRange, "the job needs %d CPUs, more than the %d", cpuCount, p.CPUCount)
	case selection.DivideUp(cpuCount, max(p.NodeCount, 1)) > p.MaxCPUsPerNode.Value:
		refuse(errorCPUCount, e.getCPULimitReason(), "cpus", reason.AboveMax, p.MaxCPUsPerNode.Range,
			"the job needs %d CPUs, more than MaxCPUsPerNode=%d allows on the %s", cpuCount, p.MaxCPUsPerNode.Value, diag.FormatCount(int(p.NodeCount), "node"))
	case job.minNodes > p.NodeCount:
		refuse(errorNodeCount, "PartitionNodeLimit", "nodes", reason.TooFewNodes, nodesRange, "the job needs %d nodes, more than the %d", job.minNodes, p.NodeCount)
	case job.minNodes > 0 && job.minNodes < p.MinNodes.Value && !e.credentials.hasQOSFlag("PartitionMinNodes"):
		refuse(errorNodeCount, "PartitionNodeLimit", "nodes", reason.BelowMin, p.MinNodes.Range,
			"the job requests %s, below MinNodes=%d", diag.FormatCount(int(job.minNodes), "node"), p.MinNodes.Value)
	case job.maxNodes > p.MaxNodes.Value && !e.credentials.hasQOSFlag("PartitionMaxNodes"):
		refuse(errorNodeCount, "PartitionNodeLimit", "nodes", reason.AboveMax, p.MaxNodes.Range,
			"the job requests %s, above MaxNodes=%d", diag.FormatCount(int(job.maxNodes), "node"), p.MaxNodes.Value)
	case job.minutes > p.MaxTime.Value && !e.credentials.hasQOSFlag("PartitionTimeLimit"):
		refuse(errorTime, "PartitionTimeLimit", "time", reason.AboveMax, p.MaxTime.Range,
			"the job's time limit is %s, above MaxTime=%s", slurm.FormatMinutes(job.minutes), slurm.FormatMinutes(p.MaxTime.Value))
	}
	return refused
}

// getCPULimitReason returns the Reason that squeue shows, in the assumed release, for a job above a partition's CPU
// count.
func (e *evaluation) getCPULimitReason() string {
	if !e.behavior.Assumes(config.NamesPartitionCPULimit) {
		return "PartitionConfig"
	}
	return "PartitionCpuLimit"
}

// checkAccess returns why one partition refuses the job for its submitter, its size or requiredNodes (those of
// --nodelist), or nil. The lists of QOS, groups and accounts count only under EnforcePartLimits.
func (e *evaluation) checkAccess(p *config.Partition, job bounds, requiredNodes []string) (refused *refusal) {
	refused = cmp.Or(e.credentials.checkSubmitter(p), e.checkSize(p, job))
	if index := slices.IndexFunc(requiredNodes, func(name string) bool { return p.FindGroup(name) == nil }); index >= 0 &&
		(refused == nil || refused.slurmError == errorTime || refused.Code != reason.TooFewNodes && refused.slurmError == errorNodeCount) {
		refused = newRefusal(errorNodesOutside, reason.HostOutsideQueue, setting.SlurmPartition.Nodes.GetRange(p.Settings),
			"node %s of --nodelist is not in partition %q", requiredNodes[index], p.Name).forOption("nodelist")
	}
	if refused == nil && e.Config.Enforcement.PartitionLimits != config.EnforceNone {
		refused = e.credentials.checkAccessLists(p)
	}
	if refused != nil {
		refused.partition = p
	}
	return refused
}

// checkPartitionAccess rejects a request under EnforcePartLimits: with ALL if one partition refuses it, with ANY if all
// do. Some denials of the submitter reject it in any mode. It also sets e.examinedCount and e.listDenial, and may set
// the default node count.
func (e *evaluation) checkPartitionAccess() (refused *refusal) {
	s, mode := &e.size, e.Config.Enforcement.PartitionLimits
	job := bounds{minNodes: s.minNodes, maxNodes: s.maxNodes, minutes: e.request.Minutes}
	if s.minNodes == 0 && slices.ContainsFunc(e.partitions, func(p *config.Partition) bool { return p.MinNodes.Value > 1 }) && e.behavior.Consult(config.DefaultsToOneNode) {
		s.minNodes, job.minNodes = 1, 1
	}
	isAccepted := mode == config.EnforceNone
	e.examinedCount = len(e.partitions)
	for index, partition := range e.partitions {
		denial := e.credentials.checkSubmitter(partition)
		if groupDenial := e.credentials.checkGroupList(partition); denial == nil && groupDenial != nil && !e.behavior.Consult(config.QueuesDeniedGroups) {
			denial = groupDenial
		}
		cause := cmp.Or(denial, e.checkAccess(partition, job, s.requiredNodes))
		switch {
		case cause == nil:
			isAccepted = true
		case mode == config.EnforceAll || denial != nil && (mode == config.EnforceAny || len(e.partitions) == 1):
			return cause
		case denial != nil:
			e.examinedCount, e.listDenial = index, denial
			return nil
		}
		refused = cause
	}
	if isAccepted {
		return nil
	}
	return refused
}

// noPartitionMinNodes is the node count that slurmctld gives a job without a maximum if the first partition of its
// list denies access: it stops there, and so has seen no MinNodes.
const noPartitionMinNodes = 1<<32 - 1

// applyPartitionDefaults raises e.size.minNodes to the lowest MinNodes of the examined partitions, unless the job's maximum is
// lower, and sets e.time from --time or the first partition's DefaultTime. It refuses DefaultTime=0 without --time, and a
// --time-min above the time limit or MaxTime. Under EnforcePartLimits, it also refuses counts and times (--time-min, if given)
// that even the most permissive partition does not allow. A QOS flag Partition* exempts the job from the limit that it names.
func (e *evaluation) applyPartitionDefaults() *refusal {
	r, s, first := &e.request, &e.size, e.partitions[0]
	minNodes, maxNodes, maxTime := config.Limit{Value: noPartitionMinNodes}, config.Limit{Value: 1}, config.Limit{}
	for _, p := range e.partitions[:e.examinedCount] {
		compare := func(a, b config.Limit) int { return cmp.Compare(a.Value, b.Value) }
		minNodes = slices.MinFunc([]config.Limit{minNodes, p.MinNodes}, compare)
		maxNodes = slices.MaxFunc([]config.Limit{p.MaxNodes, maxNodes}, compare)
		maxTime = slices.MaxFunc([]config.Limit{maxTime, p.MaxTime}, compare)
	}
	if minNodes.Value > 1 && e.credentials.hasQOSFlag("PartitionMinNodes") {
		minNodes.Value = 0
	}
	if s.maxNodes == 0 || s.maxNodes >= minNodes.Value {
		s.minNodes = max(s.minNodes, minNodes.Value, 1)
	}
	e.time.Minutes = r.Minutes
	if r.Minutes == 0 && first.HasDefaultTime {
		e.time.Minutes = first.DefaultTime.Value
		if e.time.Minutes == 0 {
			return newRefusal(errorTime, reason.BelowMin, first.DefaultTime.Range, "partition %q has DefaultTime=0, so a job needs --time", first.Name)
		}
	}
	isEnforced, isTimeLimited := e.Config.Enforcement.PartitionLimits != config.EnforceNone, !e.credentials.hasQOSFlag("PartitionTimeLimit")
	switch {
	case isEnforced && s.minNodes > maxNodes.Value && !e.credentials.hasQOSFlag("PartitionMaxNodes"):
		return newRefusal(errorNodeCount, reason.AboveMax, maxNodes.Range, "the job needs %d nodes, above MaxNodes=%d", s.minNodes, maxNodes.Value).forOption("nodes")
	case isEnforced && s.maxNodes > 0 && s.maxNodes < minNodes.Value:
		return newRefusal(errorNodeCount, reason.BelowMin, minNodes.Range, "the job has fewer nodes than MinNodes=%d", minNodes.Value).forOption("nodes")
	case isEnforced && e.hasTooFewTasks(minNodes.Value):
		return newRefusal(errorTaskCount, reason.BelowMin, minNodes.Range, "the job has fewer tasks than MinNodes=%d", minNodes.Value).forOption("ntasks")
	case isTimeLimited && r.MinMinutes > maxTime.Value:
		return newRefusal(errorMinTime, reason.AboveMax, maxTime.Range, "--time-min is above MaxTime=%s", slurm.FormatMinutes(maxTime.Value)).forOption("time-min")
	case isTimeLimited && isEnforced && r.MinMinutes == 0 && e.time.Minutes > maxTime.Value:
		return newRefusal(errorTime, reason.AboveMax, maxTime.Range, "the job's time limit is above MaxTime=%s", slurm.FormatMinutes(maxTime.Value)).forOption("time")
	case isTimeLimited && e.time.Minutes > 0 && r.MinMinutes > e.time.Minutes:
		return newRefusal(errorMinTime, reason.AboveMax, diag.Range{}, "--time-min is above the time limit %s", slurm.FormatMinutes(e.time.Minutes)).forOption("time-min")
	}
	return nil
}

// applyPartitionLimits returns why the schedulers skip job, with a time limit of minutes, in its partition: an access
// setting, a limit or State=DOWN. If it returns nil, it has adjusted job to MaxMemPerCPU.
func (e *evaluation) applyPartitionLimits(job *selection.Job, minutes int64) *refusal {
	p, s := job.Partition, &e.size
	counts := bounds{minNodes: s.minNodes, maxNodes: s.maxNodes, minutes: minutes}
	if s.tasksPerNode > 0 && s.getMaxNodes() > p.MaxNodes.Value && (s.maxNodes > 0 || e.behavior.Consult(config.DerivesCountsFromTasksPerNode)) {
		counts.maxNodes = s.getMaxNodes()
	}
	if refused := e.checkAccess(p, counts, nil); refused != nil {
		if refused.slurmError != errorTime && refused.slurmError != errorNodeCount && refused.slurmError != errorCPUCount {
			refused.slurmReason = "PartitionConfig"
		}
		return refused
	}
	if p.State == slurm.Down {
		refused := newRefusal("", reason.QueueNotStarted, setting.SlurmPartition.State.GetRange(p.Settings), "partition %q has State=DOWN", p.Name)
		refused.slurmReason, refused.partition = "PartitionDown", p
		return refused.forOption("partition")
	}
	return e.applyMemoryMaximum(job)
}

// maxJobNodes is the most nodes that slurmctld gives any job.
const maxJobNodes = 500_000

// applyNodeLimits narrows the node range of job to the limits of its partition, unless a QOS flag lifts them, and to those of
// holders: its QOS and its association. It returns a refusal if the range becomes empty.
func (e *evaluation) applyNodeLimits(job *selection.Job, holders *limits.Holders) *refusal {
	p := job.Partition
	if !e.credentials.hasQOSFlag("PartitionMinNodes") {
		job.MinNodes = max(job.MinNodes, p.MinNodes.Value)
	}
	if job.MaxNodes == slurm.Unlimited || !e.credentials.hasQOSFlag("PartitionMaxNodes") {
		job.MaxNodes = min(job.MaxNodes, p.MaxNodes.Value)
	}
	job.MaxNodes = min(job.MaxNodes, holders.GetMaxNodes(), maxJobNodes)
	if job.MaxNodes >= job.MinNodes {
		return nil
	}
	usage := limits.Usage{TRES: slurm.TRES{{Name: "node", Count: job.MinNodes}}}
	if violation := holders.Check(limits.NodeCount, &usage); violation != nil {
		return newLimitRefusal(violation, p)
	}
	refused := newRefusal(errorPartitionConfig, reason.AboveMax, p.MaxNodes.Range.Or(p.MinNodes.Range),
		"the job needs at least %d nodes in partition %q, and may have %d", job.MinNodes, p.Name, job.MaxNodes)
	refused.slurmReason, refused.partition = "PartitionNodeLimit", p
	return refused.forOption("nodes")
}
