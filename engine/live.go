package engine

import (
	"cmp"
	"math"
	"slices"

	"github.com/qpolicy/qpolicy/engine/feasibility"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Decision is the result of one scheduling iteration on a live cluster. Job IDs are the keys of Snapshot.Jobs.
type Decision struct {
	Now         int64
	IsPartial   bool         // the snapshot may lack jobs or node states, so Maui may not make these starts
	Preemptions []Preemption // to be requeued before any of the starts
	Starts      []Start      // in scheduling order
	Waiting     []Waiting    // the eligible jobs first, by queue position
}

// Start is a job to run now.
type Start struct {
	ID, User, Queue string

	Slots []policy.Slots
	Why   string // the scheduling phase that started the job: "priority" or "backfill"
}

// Preemption is a running job that must be requeued so that another can start.
type Preemption struct{ ID, PreemptorID string }

// Waiting is a job that does not start, with the reason.
type Waiting struct {
	ID, User, Queue string

	Cause        string // a reason.Code
	Subject      string // the job, array, limit or reservation that it waits for, if any
	Message      string
	Help         string
	Range        diag.Range // the configuration line that stops the job, if any
	IsInfeasible bool       // the job cannot run even on an empty cluster with every node up

	QueuePosition  int   // among the eligible jobs, from 1; 0 if the job is not eligible
	ReservedStart  int64 // the start time of its priority reservation, or 0
	EstimatedStart int64 // from Forecast: its start time if every job uses all its walltime; 0 if unknown
	IsStarved      bool  // from Forecast: it still waits when every other job that can start has ended
}

// Decide runs one scheduling iteration at snapshot.Now. Fairshare usage comes from history and the
// running jobs. Unlike Maui, it lets no jobs deadlock across partitions. It keeps no state between calls, and does not modify
// its arguments.
func Decide(cluster *policy.Cluster, snapshot *policy.Snapshot, history []schedule.FinishedJob, exclusions livestate.Exclusions) *Decision {
	iteration := newLiveIteration(feasibility.NewCache(feasibility.New(maui.New(cluster))), snapshot, history, exclusions)
	iteration.state.Input.PreventsDeadlock = true
	return iteration.makeDecision(false)
}

// Forecast runs one scheduling iteration at snapshot.Now like Decide, but with no exclusions, and with Maui's deadlocks. A
// simulation of bounded cost then sets Waiting.EstimatedStart and IsStarved. It takes the cluster as a cache of its
// feasibility, which the caller may already have filled.
func Forecast(cache *feasibility.Cache, snapshot *policy.Snapshot, history []schedule.FinishedJob) *Decision {
	return newLiveIteration(cache, snapshot, history, livestate.Exclusions{}).makeDecision(true)
}

// liveIteration runs the scheduler on a snapshot, and translates the result from indexes to names.
type liveIteration struct {
	config        *maui.Config
	state         *livestate.State
	hasAllJobs    bool
	feasibility   *feasibility.Cache
	downNodesHelp string // lists the nodes that are out of service; "" if there are none
}

// newLiveIteration classifies the jobs and nodes of snapshot under the Maui configuration of cache.
func newLiveIteration(cache *feasibility.Cache, snapshot *policy.Snapshot, history []schedule.FinishedJob, exclusions livestate.Exclusions) *liveIteration {
	config := cache.Config
	iteration := &liveIteration{
		config:      config,
		state:       livestate.Build(config, snapshot, history, exclusions),
		hasAllJobs:  snapshot.HasAllJobs,
		feasibility: cache,
	}
	if downNodes := iteration.state.Input.DownNodes; downNodes.Any() {
		iteration.downNodesHelp = "out of service: " + config.FormatHostList(downNodes)
	}
	return iteration
}

// makeDecision runs the iteration and returns its result by job ID. estimateStarts also simulates each waiting job's start
// time, unless the end time of a running job is unknown.
func (l *liveIteration) makeDecision(estimateStarts bool) *Decision {
	result := schedule.RunLiveIteration(l.config, &l.state.Input, estimateStarts && !l.state.HasUnknownEndTime)
	l.state.RefineDecision(l.config, &result)
	decision := &Decision{Now: l.state.Input.Now, IsPartial: !l.hasAllJobs || l.state.HasUnreportedNode}
	for _, victim := range result.Victims {
		preemption := Preemption{ID: l.state.Jobs[victim.Job].ID, PreemptorID: l.state.Jobs[victim.Preemptor].ID}
		decision.Preemptions = append(decision.Preemptions, preemption)
	}
	for _, start := range result.Starts {
		decision.Starts = append(decision.Starts, l.convertStart(start))
	}
	jobIndexes := l.sortWaitingJobs(result.Waits)
	decision.Waiting = make([]Waiting, len(jobIndexes))
	for i, jobIndex := range jobIndexes {
		decision.Waiting[i] = l.convertWait(jobIndex, &result.Waits[jobIndex])
	}
	return decision
}

// convertStart replaces the job and node indexes of a start with the job's ID and host names.
func (l *liveIteration) convertStart(start schedule.Start) Start {
	job := &l.state.Jobs[start.Job]
	converted := Start{ID: job.ID, User: job.User, Queue: job.Queue, Why: "priority"}
	if start.Backfilled {
		converted.Why = "backfill"
	}
	for _, allocation := range start.Nodes {
		converted.Slots = append(converted.Slots, policy.Slots{Host: l.config.Nodes[allocation.Node].Name, Cores: int(allocation.Cores)})
	}
	return converted
}

// sortWaitingJobs returns the indexes of the jobs that wait: the eligible ones by queue position, then the others.
func (l *liveIteration) sortWaitingJobs(waits []schedule.Wait) []int {
	var indexes []int
	for i := range waits {
		if waits[i].Code != "" || l.state.Jobs[i].Hold != nil {
			indexes = append(indexes, i)
		}
	}
	getSortKey := func(i int) int { return cmp.Or(waits[i].QueuePosition, math.MaxInt) }
	slices.SortFunc(indexes, func(a, b int) int { return cmp.Or(cmp.Compare(getSortKey(a), getSortKey(b)), cmp.Compare(a, b)) })
	return indexes
}

// convertWait describes a job that does not start. If the job could not run even on an empty cluster, that reason replaces the
// one in wait. That check is skipped if the job's request is unknown, or it has an estimated start. ReservedStart is 0 if the
// end time of a running job is unknown.
func (l *liveIteration) convertWait(jobIndex int, wait *schedule.Wait) Waiting {
	job := &l.state.Jobs[jobIndex]
	// Infeasibility outlasts every other reason, so it takes precedence.
	var why *reason.Reason
	if job.IsRequestKnown && wait.EstimatedStart == 0 {
		why = l.feasibility.FindInfeasibility(applySchedulerDefaults(l.config.Cluster, &l.state.Input.Jobs[jobIndex]))
	}
	isInfeasible := why != nil
	if !isInfeasible {
		why = new(l.selectWaitReason(wait, job.Hold))
	}
	waiting := Waiting{
		ID:             job.ID,
		User:           job.User,
		Queue:          job.Queue,
		Cause:          string(why.Code),
		Subject:        why.Subject,
		Message:        why.Message,
		Help:           why.Help,
		Range:          why.Range,
		IsInfeasible:   isInfeasible,
		QueuePosition:  wait.QueuePosition,
		EstimatedStart: wait.EstimatedStart,
		IsStarved:      wait.IsStarved,
	}
	if !l.state.HasUnknownEndTime {
		waiting.ReservedStart = wait.ReservedStart
	}
	return waiting
}

// selectWaitReason returns the scheduler's reason in wait, with help where there is some, or else hold, which must then be
// non-nil. If the scheduler blames down nodes although none is down, it returns hold if that is set, and otherwise says that no
// nodes match the request or that they are unknown.
func (l *liveIteration) selectWaitReason(wait *schedule.Wait, hold *reason.Reason) reason.Reason {
	why := wait.Reason
	cluster := l.config.Cluster
	switch {
	case why.Code == reason.NodesDown && l.downNodesHelp != "":
		why.Help = l.downNodesHelp
	case why.Code == "" || why.Code == reason.NodesDown && hold != nil:
		return *hold
	case why.Code == reason.NodesDown && cluster.LoadedComponents.Has(policy.NodesComponent):
		return reason.Reason{Code: reason.CanNeverRun, Message: "no set of nodes satisfies the job's request"}
	case why.Code == reason.NodesDown:
		return reason.Reason{Code: reason.Unknown, Message: "the node list is unknown", Help: "add the output of pbsnodes -a"}
	case why.Code == reason.AllocationPolicy && setting.Maui.NodeAllocationPolicy.Get(cluster.Maui.Parameters) == "CPULOAD":
		why.Help = "CPULOAD selects only nodes of nearly equal load; use PRIORITY, with NODECFG[DEFAULT] PRIORITYF='-LOAD'"
	}
	return why
}
