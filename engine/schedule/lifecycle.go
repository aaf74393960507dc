package schedule

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
	"github.com/qpolicy/qpolicy/policy"
)

// This file makes each change of a job's state, and updates all units that depend on it.

// newJob returns a Waiting job for the workload's job at index. It does not add the job to the queue.
func (s *scheduler) newJob(index int32) *job.Job {
	ignoresExactNode := s.liveStatuses != nil && s.liveStatuses[index].IgnoresExactNode
	j := s.factory.NewJob(&s.arrivals.Jobs[index], s.config.ExactNode && !ignoresExactNode)
	j.Index = index
	j.ID = s.arrivals.GetPosition(index)
	return j
}

// registerOwner adds a new owner to the priority calculator, the fairshare ledger and the limits. It turns off skipping if the
// owner has ADVRES or RESERVEALWAYS, and empties the queue index if the owner brings an idle limit that counts earlier owners'
// jobs.
func (s *scheduler) registerOwner(owner *job.Owner) {
	if owner.RequiresReservation || owner.ReservesAlways {
		s.skipper.Disable()
	}
	s.hasAlwaysReservedJobs = s.hasAlwaysReservedJobs || owner.ReservesAlways
	s.priorities.AddOwner(owner)
	s.fairshare.TrackCaps(owner)
	if affectsEarlierOwners := s.limits.AddOwner(owner); affectsEarlierOwners {
		s.queue.UnindexAllJobs() // only listed jobs are counted against idle limits
	}
}

// enqueueJob passes the workload's job at index from Torque to Maui's queue. If Maui holds it on arrival, or it
// exceeds a SYSTEMMAX limit, it gets its final result instead. The time before eligibleTime does not count as
// waiting.
func (s *scheduler) enqueueJob(index int32, eligibleTime int64) {
	s.recordActivity()
	s.lastProgressTime = s.clock.Now
	j := s.newJob(index)
	j.EligibleTime = eligibleTime
	switch {
	case (j.Owner.MayBeHeld || j.MultiRequest != nil) && s.config.FindHoldReason(&s.arrivals.Jobs[index]) != nil,
		j.ExceedsClassSize && s.isHeldForSizeOnArrival(j):
		s.outcomes[index].Result = Held
		s.observer.recordDiscard(index)
	case len(j.Owner.Profile.Limits) > 0 && j.Owner.Profile.FindExceededSystemLimit(s.computeUsage(j)) != nil:
		s.outcomes[index].Result = OverLimit
		s.observer.recordDiscard(index)
	default:
		if j.ExceedsClassSize {
			s.oversizedJobs = append(s.oversizedJobs, j)
		}
		s.queue.AddJob(j)
		s.observer.recordEnqueue(j)
	}
}

// computeUsage returns what a job's request adds to each metric of the limits.
func (s *scheduler) computeUsage(j *job.Job) maui.Usage {
	return s.config.ComputeUsage(j.RequestedCores(), j.TaskMemory, policy.Duration(j.Walltime))
}

// recordActivity records that a job has arrived, started or stopped, which restarts the starvation timeout and forces
// the evaluation of the next iteration.
func (s *scheduler) recordActivity() {
	s.lastActivityTime = s.clock.Now
	s.tracker.Invalidate()
}

// reserveJob replaces a job's reservation with the earliest one that Maui finds, regardless of RESERVATIONDEPTH. If there is
// none, it leaves the job without a reservation, passes it to deferJob, and returns false.
func (s *scheduler) reserveJob(j *job.Job) (isReserved bool) {
	s.timeline.RemoveReservation(j)
	s.searchWork += len(s.timeline.Nodes) + s.timeline.Running.Len()
	placement, isFound := s.planner.FindEarliestStart(j)
	if !isFound {
		s.deferJob(j)
		return false
	}
	if s.quota.IsPersistent() && (placement.StartTime != j.StartTime || !slices.Equal(placement.Allocations, j.LastReservation)) {
		s.tracker.Invalidate() // the next iteration starts with the moved reservation
	}
	s.retainer.AddReservation(j, placement)
	return true
}

// startJob runs a job from now on a copy of allocations. It releases the job's reservation, charges limits and
// fairshare, and records the job's outcome.
func (s *scheduler) startJob(j *job.Job, partition *timeline.Partition, allocations []NodeAllocation, phase startPhase) {
	now := s.clock.Now
	s.timeline.RemoveReservation(j)
	s.queue.SetState(j, job.Running)
	j.Allocations = s.copyAllocations(allocations)
	j.LastReservation = nil
	j.StartTime = now
	j.Partition = partition.Index
	finishTime := s.occupyNodes(j)
	s.limits.AddUsage(j)
	s.fairshare.StartCharge(j, now)
	outcome := &s.outcomes[j.Index]
	if !outcome.Preempted {
		s.arrivals.RecordFirstStart(j.Index, now)
	}
	*outcome = Outcome{Start: now, End: finishTime, Nodes: j.Allocations, Preempted: outcome.Preempted}
	s.observer.recordStart(j, phase == backfillPhase)
}

// copyAllocations copies allocations into a shared block, which avoids a heap allocation for each job.
func (s *scheduler) copyAllocations(allocations []NodeAllocation) []NodeAllocation {
	const blockLength = 8192
	if len(allocations) > cap(s.allocationBlock)-len(s.allocationBlock) {
		s.allocationBlock = make([]NodeAllocation, 0, max(blockLength, len(allocations)))
	}
	offset := len(s.allocationBlock)
	s.allocationBlock = append(s.allocationBlock, allocations...)
	return slices.Clip(s.allocationBlock[offset:])
}

// occupyNodes books the Allocations of a running job, sets its HeldCores, and returns the time of the iteration at which it
// finishes. It updates the node statistics and the retained reservation, but neither limits nor fairshare.
func (s *scheduler) occupyNodes(j *job.Job) (finishTime int64) {
	finishTime = s.clock.RoundUp(j.StartTime + j.Runtime)
	s.timeline.AddRun(j, finishTime)
	s.nodeStats.RecordStart(j)
	s.retainer.RecordRunChange(j, true)
	if j.IsPacked || j.HeldCores != j.RequestedCores() {
		s.unsizedJobs = append(s.unsizedJobs, j)
	}
	s.recordActivity()
	return finishTime
}

// updateRunningJobs does what Maui's query of Torque does at the start of an iteration: it restores the nodes' job lists, marks
// the nodes at MAXLOAD, corrects the sizes of the jobs that have just started, and ends the jobs that have finished.
func (s *scheduler) updateRunningJobs() {
	if s.nodeStats.HasHiddenJobs() {
		s.nodeStats.RestoreHiddenJobs()
		s.tracker.Invalidate()
	}
	s.timeline.MarkOverloadedNodes(s.nodeStats.GetLoadAverage)
	s.updateStartedJobSizes()
	s.timeline.RemoveFinishedRuns(s.finishJob)
}

// updateStartedJobSizes replaces, in the usage of the limits, the requested size of each job that started in the previous
// iteration with its allocated size. A packed job also gets the node count of its allocation, and the priority for it, which it
// keeps even if it is preempted.
func (s *scheduler) updateStartedJobSizes() {
	for _, j := range s.unsizedJobs {
		if j.State != job.Running {
			continue
		}
		s.limits.UpdateUsageToHeldCores(j)
		if j.IsPacked {
			j.Nodes = len(j.Allocations)
			j.ResourcePriority = s.priorities.ComputeResourcePriority(j)
		}
	}
	s.unsizedJobs = s.unsizedJobs[:0]
}

// finishJob ends a job whose nodes the timeline has freed: it stops counting the job against limits and fairshare, and resolves
// the dependencies on it. Maui does not charge the poll interval in which a job ends. A job that needs more than its walltime
// has failed. Unless j is observed, a later iteration may reuse its memory.
func (s *scheduler) finishJob(j *job.Job) {
	now := s.clock.Now
	s.limits.RemoveUsage(j)
	s.stopRun(j, now-s.clock.PollInterval)
	s.queue.SetState(j, job.Removed)
	s.lastProgressTime = now
	s.backfiller.RecordJobEnd()
	if j.Index == job.NoIndex {
		return
	}
	source := &s.arrivals.Jobs[j.Index]
	hasFailed := source.Failed || int64(source.Runtime) > j.Walltime
	s.arrivals.RecordEnd(j.Index, hasFailed, now)
	if !j.IsObserved && !s.options.DisableOptimizations {
		s.factory.Recycler.RecordFinish(j)
	}
}

// stopRun updates the node statistics and the retained reservation for a job whose nodes the timeline has freed. It
// ends the job's fairshare charge at chargedUntil, and clears its Allocations.
func (s *scheduler) stopRun(j *job.Job, chargedUntil int64) {
	s.nodeStats.RecordEnd(j)
	s.retainer.RecordRunChange(j, false)
	s.fairshare.StopCharge(j, chargedUntil)
	j.Allocations = nil
	s.recordActivity()
}

// requeueJob preempts a running job, which waits again from now and later restarts from the beginning. As in Maui, limits count
// it as running until the iteration ends. If the job is thrashing, it is removed with the result Thrashed.
func (s *scheduler) requeueJob(j, preemptor *job.Job) {
	now := s.clock.Now
	allocations := j.Allocations
	s.observer.recordPreemption(j, preemptor)
	s.nodeStats.BeginEviction(j)
	s.timeline.RemoveRun(j)
	s.stopRun(j, now)
	s.nodeStats.EndEviction(allocations)
	s.limits.MarkStale()
	s.queue.SetState(j, job.Waiting)
	j.EligibleTime = now
	j.PolicyOverride.SetImmediately(j.Partition != 0)
	if j.FirstRecentRequeueAt <= s.lastProgressTime {
		j.FirstRecentRequeueAt = now
	}
	s.outcomes[j.Index].Preempted = true
	s.requeueCount++
	if s.isThrashing(j) {
		s.removeUnstartedJob(j, Thrashed)
	}
}

// isThrashing reports whether a requeued job has been preempted repeatedly for the starvation timeout,
// with no job arriving, finishing or running undisturbed. A preemptor that requeues its victims and
// still cannot start would otherwise keep a simulation running forever.
func (s *scheduler) isThrashing(j *job.Job) bool {
	if s.clock.Now-j.FirstRecentRequeueAt <= s.settings.StarvationTimeout {
		return false
	}
	for other := range s.timeline.Running.All() {
		if other.FirstRecentRequeueAt <= s.lastProgressTime {
			return false
		}
	}
	return true
}

// deferJob defers a waiting job for DEFERTIME or, after more deferrals than a positive DEFERCOUNT, removes it as unschedulable.
// It does nothing if DEFERTIME is 0, if the job is not Waiting, or if it names a reservation with ADVRES.
func (s *scheduler) deferJob(j *job.Job) {
	if s.settings.DeferTime <= 0 || j.State != job.Waiting || j.Owner.RequiredReservation != "" {
		return
	}
	s.tracker.Invalidate()
	j.DeferCount++
	if s.settings.DeferCount > 0 && int(j.DeferCount) > s.settings.DeferCount {
		s.markUnschedulable(j)
		return
	}
	s.deferJobUntil(j, s.clock.Now+s.settings.DeferTime)
}

// deferJobUntil releases a job's reservation, and makes the job ineligible until after releaseTime.
func (s *scheduler) deferJobUntil(j *job.Job, releaseTime int64) {
	s.timeline.RemoveReservation(j)
	s.queue.SetState(j, job.Deferred)
	j.NotBefore = releaseTime
	s.nextReleaseTime = min(s.nextReleaseTime, releaseTime)
}

// releaseDeferredJobs makes the jobs whose deferral ended before now eligible again, and resets their EligibleTime to now.
func (s *scheduler) releaseDeferredJobs() {
	now := s.clock.Now
	if s.nextReleaseTime >= now {
		return
	}
	s.nextReleaseTime = simtime.Never
	for _, j := range s.queue.Listed() {
		switch {
		case j.State != job.Deferred:
		case j.NotBefore < now:
			s.queue.SetState(j, job.Waiting)
			j.EligibleTime = now
		default:
			s.nextReleaseTime = min(s.nextReleaseTime, j.NotBefore)
		}
	}
}

// markUnschedulable removes a job that will never start, with the most specific result that applies.
func (s *scheduler) markUnschedulable(j *job.Job) {
	result := Starved
	switch {
	case j.RequestedCores() > s.timeline.TotalCores:
		result = TooWide
	case j.Owner.Profile.ExceedsHardLimit(s.computeUsage(j)):
		result = OverLimit
	case !s.timeline.CanEverFit(j, true):
		result = NoFeasibleNodes
	}
	s.removeUnstartedJob(j, result)
}

// removeUnstartedJob takes a job that is not running out of the queue for good, releases its reservation, and records
// result as its outcome.
func (s *scheduler) removeUnstartedJob(j *job.Job, result JobResult) {
	s.timeline.RemoveReservation(j)
	s.queue.SetState(j, job.Removed)
	s.outcomes[j.Index] = Outcome{Result: result}
}
