package schedule

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/arrival"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/policy"
)

// runSimulation runs iterations until no remaining job can start, and records why each of the remaining jobs never
// ran.
func (s *scheduler) runSimulation() {
	s.clock.Now = s.clock.RoundUp(s.arrivals.FindNextArrivalTime(s.clock.Now))
	for s.clock.Now < simtime.Never {
		s.advanceClock(s.runIteration())
	}
	s.queue.UnindexAllJobs()
	for _, j := range s.queue.Listed() {
		if j.State != job.Removed {
			s.markUnschedulable(j)
		}
	}
	for i := range s.outcomes {
		if hold := s.arrivals.GetHold(int32(i)); hold != arrival.NoHold {
			s.outcomes[i].Result = resultByHold[hold]
		}
	}
}

// resultByHold holds the result of a job that Torque never passes to Maui.
var resultByHold = [...]JobResult{arrival.NotAdmitted: NotAdmitted, arrival.DependencyHold: UnmetDependency, arrival.SlotHold: NoArraySlot}

// advanceClock moves to the next iteration that can change the schedule, or to simtime.Never if no job can still start. It
// updates the jobs' wait times as the skipped iterations would. Under Options.CoarsensIdleTime it may skip more while no job
// runs. lastResult is that of the iteration that has just run.
func (s *scheduler) advanceClock(lastResult iterationResult) {
	if lastResult == unchanged {
		nextEventTime := s.findNextEventTime()
		if s.timeline.Running.Len() == 0 {
			nextEventTime = min(nextEventTime, s.computeStarvationDeadline())
		}
		s.skipper.FastForward(nextEventTime)
	}
	isBlocked := lastResult == blocked
	if s.timeline.Running.Len() == 0 && (!s.queue.HasPendingJobs() || s.isStarvationTimeoutOver()) {
		// No pending job will ever start, so only a new job can change anything.
		if s.arrivals.FindNextArrivalTime(s.clock.Now) == simtime.Never {
			s.clock.Now = simtime.Never
			return
		}
		if s.queue.HasPendingJobs() {
			isBlocked = true
		}
	}
	next := s.clock.Now + s.clock.PollInterval
	if s.options.CoarsensIdleTime && s.timeline.Running.Len() == 0 {
		idleTime := s.clock.Now - s.lastActivityTime
		next = max(next, s.clock.RoundUp(min(s.clock.Now+idleTime/8, s.findNextEventTime(), s.timeline.FindNextStandingChange())))
	}
	if isBlocked {
		next = max(next, s.clock.RoundUp(s.findNextEventTime()))
		s.queue.RefreshAllWaits(next - s.clock.PollInterval) // as the last skipped iteration would
	}
	s.clock.Now = next
}

// isStarvationTimeoutOver reports whether the waiting jobs are to be given up, because no job has arrived, started or
// stopped for StarvationTimeout, and no priority is still rising towards 0.
func (s *scheduler) isStarvationTimeoutOver() bool {
	return s.clock.Now > s.computeStarvationDeadline() && !s.mayNegativePriorityRecover()
}

// maxRejectionWait is the longest wait for which a simulation expects a negative priority to reach 0.
const maxRejectionWait = 100 * int64(policy.Day)

// mayNegativePriorityRecover reports whether a job that REJECTNEGPRIOJOBS excludes would reach priority 0 by waiting for at
// most maxRejectionWait.
func (s *scheduler) mayNegativePriorityRecover() bool {
	return s.settings.RejectsNegativePriority && slices.ContainsFunc(s.queue.Listed(), func(j *job.Job) bool {
		isAccruing := j.State == job.Waiting && j.CachedWait <= 0 && s.clock.Now-j.SubmitTime < maxRejectionWait &&
			(j.EligibleTime < s.clock.Now || s.settings.Weights.RanksBySubmitTime())
		return isAccruing && j.Priority < 0 && s.priorities.ComputePriorityAfter(j, maxRejectionWait) >= 0
	})
}

// computeStarvationDeadline returns the time after which the jobs that wait on an idle cluster are unschedulable.
func (s *scheduler) computeStarvationDeadline() int64 {
	return max(s.lastActivityTime, s.lastAdministrativeEnd) + s.settings.StarvationTimeout
}

// findNextEventTime returns the time of the next arrival, job end, end of a deferral or fairshare rotation.
func (s *scheduler) findNextEventTime() int64 {
	return min(s.arrivals.FindNextArrivalTime(s.clock.Now), s.timeline.Running.NextFinishTime(), s.nextReleaseTime+1, s.fairshare.NextRotation())
}
