package schedule

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/equivalence"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// restoreState returns a live iteration that has not yet run, whose scheduler has the reservations, fairshare usage, jobs and
// node states of state, as if it had been running all along.
func restoreState(config *maui.Config, state *State) *liveIteration {
	s := newScheduler(config, findUpNodes(config, state.DownNodes), state.AdministrativeReservations)
	s.beginSimulation(state.Jobs, Options{DelaysSizeHold: true})
	l := &liveIteration{
		s:          s,
		state:      state,
		jobs:       make([]*job.Job, len(state.Jobs)),
		explainer:  s.newExplainer(equivalence.NewCache(s.timeline)),
		idleLimits: make([]*limits.Limit, len(state.Jobs)),
	}
	s.observer = l
	s.clock.Now = state.Now
	s.utcOffset = state.UTCOffset
	s.arrivals.MarkAllSubmitted()
	s.liveStatuses = state.Statuses
	s.limits.MarkStale()
	s.skipper.IsSuspended = true // every job needs a wait reason
	s.skipper.DisableIndex()
	s.backfiller.EnableFailureCache()

	s.timeline.RenewStandingReservations(s.utcOffset)
	l.restoreFairshareHistory()
	l.restoreRunningJobs()
	l.restoreNodes()
	l.restoreQueue()
	return l
}

// restoreFairshareHistory opens the current fairshare window, and charges the finished jobs.
func (l *liveIteration) restoreFairshareHistory() {
	s := l.s
	if s.fairshare.NextRotation() == simtime.Never {
		return
	}
	s.fairshare.RotateWindow(s.clock.Now)
	oldestTime := s.fairshare.NextRotation() - s.settings.Fairshare.ComputeSpan()
	for i := range l.state.History {
		finished := &l.state.History[i]
		run := recurrence.Interval{Start: finished.Start, End: finished.Start + int64(finished.Runtime)}
		if run.End <= oldestTime {
			continue
		}
		cores := finished.Nodes.Cores()
		j := job.Job{Owner: s.factory.ResolveOwner(&finished.Job), Tasks: cores, HeldCores: cores, TaskMemory: finished.TaskMemory}
		s.fairshare.AddHistoricalUsage(&j, run, s.clock.Now)
	}
}

// restoreRunningJobs books the running jobs: first those whose nodes are known, then the others on guessed nodes. A
// job that is exiting or past its walltime is expected to end by the next iteration.
func (l *liveIteration) restoreRunningJobs() {
	s := l.s
	now := s.clock.Now
	var jobsWithoutNodes []*job.Job
	for _, index := range s.arrivals.Order {
		status := &l.state.Statuses[index]
		if !status.Phase.isRunning() {
			continue
		}
		j := s.newJob(index)
		l.jobs[index] = j
		j.State = job.Running
		j.IsObserved = true
		j.IsNotRerunnable = j.IsNotRerunnable || status.NotRerunnable || status.Phase == Exiting
		j.StartTime = min(status.Since, now-1)
		j.EligibleTime = l.state.Jobs[index].Submit
		j.CachedWait = j.StartTime - j.EligibleTime
		if status.Phase == Exiting || j.StartTime+j.Walltime <= now {
			j.Walltime = now + s.clock.PollInterval - j.StartTime // it is expected to end by the next iteration
		}
		j.Runtime = j.Walltime
		if status.Allocations == nil {
			jobsWithoutNodes = append(jobsWithoutNodes, j)
		} else {
			l.restoreRun(j, status.Allocations)
		}
	}
	for _, j := range jobsWithoutNodes {
		l.restoreRun(j, l.guessAllocations(j))
	}
	s.updateStartedJobSizes()
}

// restoreRun books a running job on those of allocations that are up, charges fairshare from its start, and gives it its array
// slot and outcome. Its other cores still count toward limits and fairshare.
func (l *liveIteration) restoreRun(j *job.Job, allocations []NodeAllocation) {
	s := l.s
	now := s.clock.Now
	unbookedCores := j.Tasks
	for _, allocation := range allocations {
		if s.timeline.UpNodes.Contains(allocation.Node) {
			j.Allocations = append(j.Allocations, allocation)
			j.Partition = s.config.Nodes[allocation.Node].Partition
			unbookedCores -= int(allocation.Cores)
		}
	}
	s.occupyNodes(j)
	j.HeldCores += max(unbookedCores, 0)
	s.fairshare.AddHistoricalUsage(j, recurrence.Interval{Start: j.StartTime, End: now}, now)
	s.fairshare.StartCharge(j, now)
	s.arrivals.RestoreRunningJob(j.Index, now)
	s.outcomes[j.Index] = Outcome{Start: j.StartTime, Nodes: allocations}
}

// guessAllocations returns the first free cores of a job's feasible nodes, up to its task count, for a running job whose nodes
// are unknown. It books nothing.
func (l *liveIteration) guessAllocations(j *job.Job) []NodeAllocation {
	t := l.s.timeline
	var allocations []NodeAllocation
	remainingTasks := j.Tasks
	for node := range t.NewMask().Intersect(j.Pool.Nodes, t.FreeNodes).All() {
		if remainingTasks == 0 {
			break
		}
		cores := min(remainingTasks, int(t.Nodes[node].FreeCores))
		allocations = append(allocations, NodeAllocation{Node: node, Cores: int32(cores)})
		remainingTasks -= cores
	}
	return allocations
}

// restoreNodes sets the load averages, and withholds the cores that are unavailable although no known
// job holds them.
func (l *liveIteration) restoreNodes() {
	s := l.s
	loadAverages := make([]float64, len(s.timeline.Nodes))
	for index := range s.timeline.UpNodes.All() {
		state := l.state.Nodes[index]
		node := &s.timeline.Nodes[index]
		loadAverages[index] = state.Load
		l.withholdCores(index, state.UntrackedCores, simtime.Never)
		l.withholdCores(index, state.ExitingCores, s.clock.Now+s.clock.PollInterval)
		usableCores := int32(0)
		if !state.Busy {
			usableCores = l.countCoresUnderLoad(index, state.Load)
		}
		// Whatever makes a node busy is assumed to end with its last job, and never if it has none.
		l.withholdCores(index, node.FreeCores-usableCores, node.FindLastRunEnd())
	}
	s.nodeStats.SetLoadAverages(loadAverages)
}

// countCoresUnderLoad returns how many more cores Maui allocates on the node at index with the given load average, which is
// negative if unknown. A known load counts only with MAXLOAD or NODEMAXLOAD, or if NODEAVAILABILITYPOLICY has COMBINED:PROC or
// UTILIZED:PROC.
func (l *liveIteration) countCoresUnderLoad(index int32, load float64) int32 {
	node := &l.s.timeline.Nodes[index]
	if load < 0 {
		return node.FreeCores
	}
	parameters := l.s.config.Cluster.Maui.Parameters
	cores := float64(node.FreeCores)
	availabilityPolicy := setting.Maui.NodeAvailabilityPolicy.Get(parameters)
	if slices.Contains(availabilityPolicy, "COMBINED:PROC") || slices.Contains(availabilityPolicy, "UTILIZED:PROC") {
		untrackedLoad := max(load-float64(node.Used.Cores), 0)
		cores -= float64(int64(float64(setting.Maui.NodeUntrackedLoadFactor.Get(parameters)) * untrackedLoad))
	}
	maxLoad := l.s.config.ResolveMaxLoad(&l.s.config.Nodes[index])
	switch {
	case maxLoad == 0:
	case setting.Maui.NodeLoadPolicy.Get(parameters) == "ADJUSTPROCS":
		cores = min(cores, maxLoad+0.5-load)
	case load >= maxLoad:
		cores = 0
	}
	return int32(max(cores, 0))
}

// withholdCores makes cores of a node unavailable until endTime, which may be simtime.Never. For a finite time it runs a
// placeholder job on them. It does nothing unless cores is positive.
func (l *liveIteration) withholdCores(node, cores int32, endTime int64) {
	s := l.s
	if cores <= 0 {
		return
	}
	if endTime == simtime.Never {
		s.timeline.AddUntrackedCores(node, cores)
		return
	}
	startTime := s.clock.Now - 1
	placeholder := &job.Job{
		State:       job.Running,
		ID:          int32(len(l.jobs) + s.timeline.Running.Len()),
		Index:       job.NoIndex,
		UserID:      job.NoIndex,
		Owner:       &job.Owner{},
		Allocations: []NodeAllocation{{Node: node, Cores: cores}},
		StartTime:   startTime,
		Walltime:    endTime - startTime,
		Runtime:     endTime - startTime,
	}
	s.occupyNodes(placeholder)
	placeholder.HeldCores = 0 // fairshare has not been charged for them
}

// restoreQueue adds the running and the eligible jobs to the queue, and records the holds of the others. It defers
// for ever each job that Maui holds or that the nodes in service can never fit.
func (l *liveIteration) restoreQueue() {
	s := l.s
	for _, index := range s.arrivals.Order {
		switch status := &l.state.Statuses[index]; status.Phase {
		case Idle, SchedulerHold:
			s.arrivals.RestoreQueuedJob(index, min(status.Since, s.clock.Now))
		case Active, Exiting:
			s.queue.AddJob(l.jobs[index])
		}
	}
	for _, index := range s.arrivals.Order {
		if l.state.Statuses[index].Phase == DependencyHold {
			s.arrivals.RestoreHeldJob(index, s.clock.Now)
		}
	}
	for _, j := range s.queue.Listed() {
		j.Runtime = j.Walltime
		// Maui would have deferred a job that cannot fit in an earlier iteration.
		if j.State == job.Waiting && (l.state.Statuses[j.Index].Phase == SchedulerHold || !l.explainer.CanEverFit(j)) {
			s.deferJobUntil(j, simtime.Never)
		}
	}
}
