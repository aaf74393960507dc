package schedule

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule/arrival"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/waitreason"
	"github.com/qpolicy/qpolicy/policy"
)

// RunLiveIteration returns the decisions of one iteration on a live cluster, without the preemptions that no start needs.
// Without backfill, it schedules a second time if the first deferred a job and preempted none. With withForecast, it then
// simulates later iterations, up to maxForecastWork, to fill in EstimatedStart and IsStarved. It does not modify state.
func RunLiveIteration(config *maui.Config, state *State, withForecast bool) Decision {
	l := restoreState(config, state)
	s := l.s
	waitingCount := s.queue.WaitingCount()
	s.scheduleJobs()
	if !s.backfiller.IsEnabled() && len(l.victims) == 0 && s.queue.WaitingCount()+len(l.starts) < waitingCount {
		// A job that was just deferred has blocked the priority pass, and would do so again in every call.
		s.scheduleJobs()
	}
	if state.PreventsDeadlock && len(s.timeline.Partitions) > 1 {
		for _, j := range slices.Clone(s.timeline.ReservedJobs) {
			if j.StartTime <= state.Now {
				s.tryStartReservedJob(j)
			}
		}
	}
	decision := Decision{Starts: l.starts, Victims: l.victims, Waits: l.listWaits()}
	decision.removeUnneededVictims()
	if !withForecast {
		return decision
	}
	isComplete := l.runForecast()
	for i, outcome := range s.outcomes {
		wait := &decision.Waits[i]
		j := l.jobs[i]
		wait.IsStarved = isComplete && j != nil && j.State == job.Waiting && wait.Code != ""
		if outcome.Result == Ran && outcome.Start > state.Now && wait.Code != "" {
			wait.EstimatedStart = outcome.Start
		}
	}
	return decision
}

// liveIteration is a scheduler restored from a State, and the observer that records its decisions.
type liveIteration struct {
	noObserver
	s         *scheduler
	state     *State
	jobs      []*job.Job // by index in state; nil for a job that Maui does not have
	explainer waitreason.Explainer

	starts     []Start
	victims    []Victim
	idleLimits []*limits.Limit // by index in state: the idle limit that blocked the job
}

// recordEnqueue keeps each job that Maui receives, and marks it as observed.
func (l *liveIteration) recordEnqueue(j *job.Job) {
	l.jobs[j.Index] = j
	j.IsObserved = true
}

// recordBlock keeps the idle limit that has excluded a job from the hard queue.
func (l *liveIteration) recordBlock(j *job.Job, idleLimit *limits.Limit) {
	l.idleLimits[j.Index] = idleLimit
}

// recordStart adds a job to the starts of the decision.
func (l *liveIteration) recordStart(j *job.Job, isBackfilled bool) {
	l.starts = append(l.starts, Start{Job: int(j.Index), Nodes: j.Allocations, Backfilled: isBackfilled})
}

// recordPreemption adds a job to the victims of the decision or, if this iteration has started the job, removes that start.
func (l *liveIteration) recordPreemption(victim, preemptor *job.Job) {
	index := int(victim.Index)
	if !l.state.Statuses[index].Phase.isRunning() {
		l.starts = slices.DeleteFunc(l.starts, func(start Start) bool { return start.Job == index })
		return
	}
	l.victims = append(l.victims, Victim{Job: index, Preemptor: int(preemptor.Index), nodes: victim.Allocations})
}

// listWaits returns each job's queue position, reservation and wait reason after the iteration, by index in the state. The
// reason is zero for a job that runs or starts, and for one that only its Phase holds.
func (l *liveIteration) listWaits() []Wait {
	s := l.s
	waits := make([]Wait, len(l.jobs))
	position := 0
	for _, j := range s.eligible.Hard {
		if j.State == job.Waiting && s.limits.CanStart(j, limits.Hard) {
			position++
			waits[j.Index].QueuePosition = position
		}
	}
	isInSoftQueue := make([]bool, len(l.jobs))
	for _, j := range s.eligible.Soft {
		isInSoftQueue[j.Index] = true
	}
	explainer := &l.explainer
	for i, j := range l.jobs {
		wait := &waits[i]
		phase := l.state.Statuses[i].Phase
		switch hold := s.arrivals.GetHold(int32(i)); {
		case phase.isRunning() || phase == ExternalHold || hold == arrival.NotAdmitted || j != nil && j.State == job.Running:
		case hold != arrival.NoHold:
			wait.Reason = explainer.ExplainTorqueHold(int32(i))
		case j == nil:
			wait.Reason = reason.Reason{Code: reason.CanNeverRun, Message: "job " + s.outcomes[i].Result.String()}
		case !explainer.CanEverFit(j):
			wait.Reason = explainer.ExplainMissingNodes(j)
		case phase == SchedulerHold:
		case j.State != job.Waiting:
			wait.Reason = cmp.Or(explainer.ExplainShortage(j), explainer.ExplainDeferral())
		default:
			status := waitreason.QueueStatus{IdleLimit: l.idleLimits[i], IsInSoftQueue: isInSoftQueue[i], IsFirst: wait.QueuePosition == 1}
			wait.Reason = explainer.ExplainWait(j, status)
			if j.IsReserved() {
				wait.ReservedStart = j.StartTime
			}
		}
	}
	return waits
}

// maxForecastWork bounds a forecast, in jobs and nodes examined.
const maxForecastWork = 4 << 20

// runForecast continues the simulation, which records later starts in the scheduler's outcomes, until no job can start, or else
// until maxForecastWork is reached, in which case it returns false. It runs only the iterations at which something happens, and
// no longer records decisions.
func (l *liveIteration) runForecast() (isComplete bool) {
	const fixedIterationWork = 100
	s := l.s
	s.observer = noObserver{}
	s.skipper.IsSuspended = false
	s.nodeStats.ClearBusyLoadAverages()
	nodeCount := len(s.timeline.Nodes)
	iterationWork := 0
	for iterationWork+s.searchWork+s.backfiller.VisitCount()+s.allocator.CallCount()*(nodeCount/4) < maxForecastWork {
		next := l.findNextForecastTime()
		if next == simtime.Never {
			return true
		}
		s.clock.Now = next
		s.runIteration()
		iterationWork += len(s.queue.Listed()) + s.timeline.Running.Len() + nodeCount + fixedIterationWork
	}
	return false
}

// findNextForecastTime returns the first iteration after the next job end, arrival, reservation start or
// fairshare rotation. It is at most an hour ahead if standing reservations may free nodes or no event is
// expected, and simtime.Never if no job can still start.
func (l *liveIteration) findNextForecastTime() int64 {
	s := l.s
	now := s.clock.Now
	next := min(s.timeline.Running.NextFinishTime(), s.arrivals.FindNextArrivalTime(s.clock.Now))
	if next == simtime.Never && (s.queue.WaitingCount() == 0 || s.isStarvationTimeoutOver()) {
		return simtime.Never
	}
	for _, j := range s.timeline.ReservedJobs {
		if j.StartTime > now+1 {
			next = min(next, j.StartTime)
		}
	}
	if len(s.timeline.Reservations) > 0 || next == simtime.Never {
		next = min(next, now+int64(policy.Hour))
	}
	return s.clock.RoundUp(max(min(next, s.fairshare.NextRotation()), now+1))
}
