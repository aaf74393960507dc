package schedule

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/allocation"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/priority"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// iterationResult says how much of an iteration was skipped, and so which later ones can be.
type iterationResult int

const (
	evaluated iterationResult = iota
	unchanged                 // it would only have recreated the previous iteration's reservations
	blocked                   // nothing can change before the next event
)

// runIteration runs one Maui iteration at the clock's time: it releases deferred jobs, ends finished ones, receives new ones,
// renews the standing reservations, schedules, holds the jobs above MAXPROCPERJOB, and rotates the fairshare window if that is
// due. The result says how much of the scheduling was skipped.
func (s *scheduler) runIteration() iterationResult {
	s.clock.Iteration++
	s.factory.Recycler.ReleaseFinished()
	s.releaseDeferredJobs()
	s.updateRunningJobs()
	s.arrivals.ReceiveJobs(s.clock.Now)
	s.observer.beginIteration()
	s.timeline.RenewStandingReservations(s.utcOffset)
	s.timeline.RefreshMultiTaskInstances()

	result := blocked
	if s.skipper.IsBlockedUntilNextEvent() {
		s.queue.Compact()
	} else {
		result = s.scheduleJobs()
	}
	s.holdOversizedJobs()
	s.observer.endIteration()

	if s.clock.Now >= s.fairshare.NextRotation() {
		s.fairshare.RotateWindow(s.clock.Now)
		if result == unchanged {
			result = evaluated // the next iteration has other priorities
		}
	}
	return result
}

// scheduleJobs ranks the jobs, selects the eligible ones, and starts or reserves them. If that would only recreate the last
// iteration's reservations, it just refreshes the jobs' wait times, and returns unchanged. In both cases it then moves the jobs
// that no pass has reached into the queue index, if the list is long enough.
func (s *scheduler) scheduleJobs() iterationResult {
	s.queue.RankJobs()
	s.eligible.Build()

	result := evaluated
	if s.skipper.RepeatsLastIteration() {
		result = unchanged
		s.eligible.FilterHardQueue(limits.Hard)
		s.eligible.FilterSoftQueue()
	} else {
		s.skipper.BeginEvaluation()
		s.scheduleQueues()
	}

	s.observer.endScheduling()
	s.skipper.FinishIteration()
	return result
}

// scheduleQueues releases or renews the last iteration's reservations, and then starts and reserves jobs: first those within
// their soft limits, in priority order, then by backfill those within their hard limits. It also counts bypasses, and releases
// the reservations of the jobs that end up above a soft limit.
func (s *scheduler) scheduleQueues() {
	hardJobs := s.eligible.FilterHardQueue(limits.Hard)
	countsBypasses := s.countsBypasses()
	if countsBypasses {
		s.bypassQueue = append(s.bypassQueue[:0], hardJobs...)
	}
	if s.quota.IsPersistent() || s.hasAlwaysReservedJobs || s.settings.HasFairshareCaps {
		s.rescheduleReservedJobs(hardJobs)
	} else {
		s.retainer.ReleaseAll(s.skipper.IsEnabled()) // RESERVATIONPOLICY CURRENTHIGHEST
	}

	if isFutile := s.runPriorityPasses(s.eligible.FilterSoftQueue()); isFutile {
		return
	}

	backfillJobs := s.eligible.FilterHardQueue(limits.Hard)
	if countsBypasses {
		backfillJobs = s.eligible.KeepWaitingJobs(backfillJobs)
	}
	backfillJobs = s.runBackfillPasses(backfillJobs)
	priority.CountBypasses(s.bypassQueue, backfillJobs)

	s.eligible.RunLastFilter(s.skipper.IsEnabled())
}

// countsBypasses reports whether some setting reads the jobs' BypassCount.
func (s *scheduler) countsBypasses() bool {
	return s.settings.Weights.HasBypassWeight() || s.quota.HasBypassThreshold()
}

// rescheduleReservedJobs renews or releases the reservation of each of jobs, in order. It renews those of an owner with
// ReservesAlways, and all under RESERVATIONPOLICY HIGHEST, at their earliest time; if that is now, it starts the job. It defers
// a job that then finds no reservation or no capacity. The reservation of a job above a fairshare cap, which is not in jobs,
// stays until it ends.
func (s *scheduler) rescheduleReservedJobs(jobs []*job.Job) {
	for _, j := range slices.Backward(s.timeline.ReservedJobs) {
		if j.StartTime+j.Walltime < s.clock.Now && s.eligible.ExceedsFairshareCap(j) {
			s.timeline.RemoveReservation(j)
		}
	}
	for _, j := range jobs {
		isRenewed := j.Owner.ReservesAlways && j.State == job.Waiting || j.IsReserved() && s.quota.IsPersistent()
		if !isRenewed {
			s.timeline.RemoveReservation(j)
			continue
		}
		if isReserved := s.reserveJob(j); !isReserved || j.StartTime > s.clock.Now {
			continue
		}
		if result := s.tryStartReservedJob(j); result == allocation.NoCapacity {
			s.deferJob(j)
		}
	}
}

// tryStartReservedJob starts a job whose reservation is due in the partition of that reservation, if it can. The result is
// NoCapacity too if the job is above a soft limit.
func (s *scheduler) tryStartReservedJob(j *job.Job) allocation.Result {
	partition := s.timeline.FindPartition(j.Partition)
	s.tracker.IncrementVersion() // cached failures may be for another partition
	if !s.limits.CanStart(j, limits.Soft) {
		return allocation.NoCapacity
	}
	return starter{scheduler: s, phase: reservationPhase}.TryStart(j, partition, partition.Nodes, s.allocator.ResolvePolicy(j))
}

// runPriorityPasses makes a priority pass in each partition for the jobs whose default partition it is, and then another for
// all jobs. A pass first releases the reservations that have no host, and the jobs that it takes from the index join the hard
// queue. It returns true as soon as the rest of the iteration can have no effect; otherwise it ends by resolving the retained
// reservations.
func (s *scheduler) runPriorityPasses(jobs []*job.Job) (isFutile bool) {
	usageVersion := s.limits.UsageVersion()
	for _, isDefaultOnly := range [...]bool{true, false} {
		for i := range s.timeline.Partitions {
			partition := &s.timeline.Partitions[i]
			s.releaseHostlessReservations(partition, isDefaultOnly)
			partitionJobs := s.eligible.FilterForPartition(jobs, usageVersion, limits.Soft, partition, isDefaultOnly)
			isFutile = s.priorityPass.scheduleJobs(partitionJobs, partition, isDefaultOnly)
			jobs = s.eligible.MergeUnindexedJobs(jobs, s.queue.TakeUnindexedJobs())
			if isFutile {
				return true
			}
		}
	}
	s.retainer.ResolveRetained(nil)
	return false
}

// runBackfillPasses filters jobs for each partition, which may release reservations, and makes a backfill pass there if
// BACKFILLPOLICY allows. It returns jobs, to which with preemptors it adds those that backfill has started from the queue
// index, since they may be requeued.
func (s *scheduler) runBackfillPasses(jobs []*job.Job) []*job.Job {
	usageVersion := s.limits.UsageVersion()
	for i := range s.timeline.Partitions {
		partition := &s.timeline.Partitions[i]
		s.releaseHostlessReservations(partition, false)
		partitionJobs := s.eligible.FilterForPartition(jobs, usageVersion, limits.Hard, partition, false)
		if !s.backfiller.IsEnabled() {
			continue
		}
		s.backfiller.RunPass(partitionJobs, partition, &s.backfillStarter)
		startedJobs := s.queue.TakeUnindexedJobs()
		if s.config.HasPreemptors { // a job that has started may be requeued and start again
			jobs = s.eligible.MergeUnindexedJobs(jobs, startedJobs)
		}
	}
	return jobs
}

// releaseHostlessReservations reproduces a side effect of Maui's partition filter: a job that may use partition and is no
// wider, but whose queue has no host there, loses its reservation in any partition. With isDefaultOnly, that applies only to
// the jobs whose default partition this is.
func (s *scheduler) releaseHostlessReservations(partition *timeline.Partition, isDefaultOnly bool) {
	for _, j := range slices.Backward(s.timeline.ReservedJobs) { // a removal moves only the later elements
		owner := j.Owner
		isHostless := !owner.CanUsePartition(partition.Index) && slices.Contains(owner.Profile.Partitions, partition.Index)
		if isHostless && j.RequestedCores() <= partition.Cores && (!isDefaultOnly || owner.HasDefaultPartition(partition.Index)) {
			s.timeline.RemoveReservation(j)
			s.tracker.Invalidate()
		}
	}
}
