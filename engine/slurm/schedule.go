package slurm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/engine/slurm/limits"
	"github.com/qpolicy/qpolicy/engine/slurm/selection"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// scheduleJob decides whether an accepted job starts, and stores the outcome, with its allocation or its reason, in
// e.verdict.
func (e *evaluation) scheduleJob() {
	e.isQueued = true
	if e.request.Held {
		refused := newRefusal("", reason.Held, diag.Range{}, "the job is held until scontrol releases it").forOption("hold")
		refused.slurmReason = "JobHeldUser"
		e.recordRefusal(Pends, refused)
		return
	}
	if refused := e.startJob(); refused != nil {
		e.verdict.Minutes = cmp.Or(e.time.Minutes, e.partitions[0].DefaultTime.Value)
		e.recordRefusal(Pends, refused)
		return
	}
	e.verdict.Outcome = Runs
	if e.Extension != nil {
		e.verdict.Outcome, e.verdict.Reason = e.Extension.CheckReservations(&e.request, &e.verdict, e.canRunWithout)
	}
}

// canRunWithout reports whether the job starts if the named nodes are excluded.
func (e *evaluation) canRunWithout(nodeNames []string) bool {
	trial := *e
	trial.requestContext = new(*e.requestContext) // keeps the trial's uncertainty out of the verdict
	trial.size.excludedNodes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(e.size.excludedNodes, nodeNames))))
	isExcluded := func(name string) bool {
		_, isFound := slices.BinarySearch(trial.size.excludedNodes, name)
		return isFound
	}
	return !slices.ContainsFunc(e.size.requiredNodes, isExcluded) && trial.startJob() == nil
}

// startJob tries each partition, first with --prefer and then with --constraint, and again with --time-min as the backfill
// scheduler does. If the job starts, it records the allocation in e.verdict and returns nil. Otherwise it returns the first
// refusal. Its attempts can make the verdict unknown.
func (e *evaluation) startJob() (first *refusal) {
	times := []int64{e.time.Minutes}
	if e.request.MinMinutes > 0 && setting.Slurm.SchedulerType.Get(e.Config.Cluster.Parameters) != "sched/builtin" {
		times = append(times, e.request.MinMinutes)
	}
	constraints := []*selection.Constraint{&e.prefer, &e.constraint}
	if e.prefer.Text == "" {
		constraints = constraints[1:]
	}
	// An attempt that fails makes the verdict unknown only if no other succeeds, or if it fails after nodes are
	// selected: the schedulers then hold those nodes for the job, and it has no Reason of its own.
	earlierUncertainty, anyUncertainty := e.uncertainty, e.uncertainty
	for _, minutes := range times {
		for _, constraint := range constraints {
			for _, partition := range e.partitions {
				e.uncertainty = earlierUncertainty
				refused := e.startInPartition(partition, constraint, minutes)
				if refused == nil {
					return nil
				}
				first, anyUncertainty = cmp.Or(first, refused), cmp.Or(anyUncertainty, e.uncertainty)
				if refused.slurmReason == "" && earlierUncertainty == nil && len(e.partitions)*len(constraints) > 1 {
					earlierUncertainty = &reason.Reason{
						Code: reason.AllocationPolicy, Range: refused.Range,
						Message: fmt.Sprintf("slurmctld may keep the job waiting for partition %q, where %s", partition.Name, refused.Message),
					}
				}
			}
		}
	}
	e.uncertainty = anyUncertainty
	return first
}

// startInPartition tries to start the job in partition with a time limit of minutes (0 for none). It returns nil, or why the
// job does not start there. It records the allocation in e.verdict, and makes the verdict unknown if the choice of nodes
// decides it or the placement of the tasks is not modelled.
func (e *evaluation) startInPartition(partition *config.Partition, constraint *selection.Constraint, minutes int64) *refusal {
	job, holders := e.size.newJob(partition), e.credentials.newHolders(partition)
	limit := e.applyPartitionLimits(&job, minutes)
	if limit == nil || limit.Code == reason.QueueNotStarted {
		limit = cmp.Or(e.credentials.checkAccessLists(partition), limit)
	}
	if limit != nil {
		return limit
	}
	if violation := holders.Check(limits.BeforeSelection, new(e.time)); violation != nil {
		return newLimitRefusal(violation, partition)
	}
	if refused := e.applyNodeLimits(&job, &holders); refused != nil {
		return refused
	}
	result := e.selectNodes(&job, constraint, selection.AtStart)
	if result.Failure != nil {
		return explainNodeFailure(&job, constraint, result.Failure)
	}
	if 0 < job.Tasks && job.Tasks < job.TasksPerNode && job.TasksPerNode*job.CPUsPerTask > max(job.CPUs, job.CPUsPerNode) && !job.WholeNodes && !e.request.Overcommit && e.behavior.Consult(config.EnforcesTasksPerNode) {
		return newRefusal("", reason.TooFewCores, diag.Range{}, "slurmctld allocates CPUs for --ntasks=%d, and then fails to place %d tasks on them", job.Tasks, job.TasksPerNode).forOption("ntasks-per-node")
	}
	if constraint.HasCounts() && job.Tasks > 1 && job.TasksPerNode == 0 && !job.WholeNodes {
		e.noteUnsupportedOption("constraint", "a count in --constraint beside --ntasks is not modelled: slurmctld often fails to place the tasks")
	}
	if job.HasRaisedCPUs && job.TasksPerNode == 0 && job.Tasks%job.MinNodes != 0 && !job.WholeNodes {
		e.noteUnsupportedOption("ntasks", "how slurmctld places tasks unevenly on nodes whose CPUs MaxMemPerCPU has raised is not modelled")
	}
	if result.HasUnequalWholeMemory() {
		e.noteUnsupportedOption("mem", "how select/linear gives a job all the memory of unequal nodes is not modelled")
	}
	// slurmctld counts TRES minutes of a job without a time limit by DefaultTime, and never by MaxTime.
	usage := limits.Usage{Minutes: cmp.Or(minutes, slurm.Unlimited)}
	if minutes == 0 && partition.HasDefaultTime {
		usage.Minutes = partition.DefaultTime.Value
	}
	checkAllocation := func(allocation selection.Allocation) *refusal {
		usage.TRES = e.listTRES(allocation)
		if violation := holders.Check(limits.AfterSelection, &usage); violation != nil {
			return newLimitRefusal(violation, partition)
		}
		return explainOvercommit(&job, allocation)
	}
	allocation := result.Allocate()
	if mayLackRaisedCPUs(&job, allocation.Nodes) {
		e.noteUnsupportedOption("ntasks-per-node", "slurmctld often fails to place --ntasks-per-node on several nodes when MaxMemPerCPU raises the CPUs of each task")
	}
	refused := checkAllocation(allocation)
	v := &e.verdict
	if refused == nil || v.Allocation == nil {
		v.Allocation, v.Candidates = usage.TRES, result.ListCandidates()
	}
	// slurmctld tries no other nodes if those that it selects lack the memory for whole cores or sockets.
	if refused != nil || holders.HasLimits(limits.AfterSelection) || job.Memory.Basis == slurm.PerCPU && result.CanOvercommit() {
		for alternative, isEquallyPreferred := range result.IterateAlternatives() {
			if other := checkAllocation(alternative); other == nil && refused != nil || other != nil && refused == nil && isEquallyPreferred {
				cause := cmp.Or(refused, other)
				e.noteUncertainty(&reason.Reason{
					Code: reason.AllocationPolicy, Range: cause.Range,
					Message: fmt.Sprintf("the verdict depends on which nodes of partition %q are selected: on some, %s", partition.Name, cause.Message),
				})
				break
			}
		}
	}
	if refused == nil {
		e.recordStart(partition, allocation, minutes)
	}
	return refused
}

// recordStart sets the verdict's Partition and time limit for a job that starts; testedMinutes is the limit with which
// it was selected, which may be --time-min. A limit below --time-min is kept, as the main scheduler does.
// It makes the verdict unknown if the nodes or the topology have a setting that is not modelled.
func (e *evaluation) recordStart(partition *config.Partition, allocation selection.Allocation, testedMinutes int64) {
	v := &e.verdict
	v.Partition, v.Minutes = partition, e.time.Minutes
	if !e.behavior.Assumes(config.ExtendsMinTime) {
		v.Minutes = testedMinutes
	}
	if v.Minutes == 0 {
		v.Minutes = partition.DefaultTime.Value
	} else if !e.credentials.hasQOSFlag("PartitionTimeLimit") {
		v.Minutes = min(v.Minutes, partition.MaxTime.Value)
	}
	if allocation.Nodes > 1 {
		e.noteUncertainty(e.Config.Unsupported.MultiNodeJobs)
	}
	for _, group := range v.Candidates {
		e.noteUncertainty(group.Unsupported)
	}
}

// explainNodeFailure returns the refusal for failure, a failed node selection. It repeats the selection with the nodes that are
// out of service: if the job then fits, it names those, and otherwise it gives the reason of that second failure.
func explainNodeFailure(job *selection.Job, constraint *selection.Constraint, failure *reason.Reason) *refusal {
	refused := &refusal{Reason: *failure, slurmReason: "BadConstraints", partition: job.Partition}
	result := selection.Select(job, constraint, selection.AtSubmission)
	if result.Failure != nil {
		refused.Reason = *result.Failure
		return refused
	}
	refused.slurmReason = "Resources"
	for _, group := range result.ListCandidates() {
		if group.Outage != nil {
			refused.Reason, refused.slurmReason = *group.Outage, "ReqNodeNotAvail"
			refused.Message = fmt.Sprintf("the job needs nodes such as %s, and %s", group.Members[0].Names[0], group.Outage.Message)
			break
		}
	}
	return refused
}

// explainOvercommit returns the refusal for an allocation whose CPUs need more memory than a node has, or nil.
func explainOvercommit(job *selection.Job, allocation selection.Allocation) *refusal {
	group := allocation.Overcommitted
	if group == nil {
		return nil
	}
	refused := newRefusal("", reason.TooLittleMemory, job.Memory.Range.Or(group.Members[0].Record.Range),
		"node %s has %d MiB of memory, less than %d MiB for each of the CPUs that the job is allocated there", group.Members[0].Names[0], group.UsableMemory, job.Memory.MiB)
	refused.partition = job.Partition
	return refused.forOption("memory")
}
