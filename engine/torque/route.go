package torque

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// route moves the job from its current queue along route_destinations until it reaches an execution queue or stops, and returns the
// outcome.
func (j *job) route() Outcome {
	for {
		q := j.currentQueue
		switch {
		case !q.isExecution && !q.isRoute:
			return j.buildOutcome(Waiting, q.newFailure(reason.NoQueueType, setting.Queue.QueueType.Name))
		case !q.isStarted && q.isExecution:
			return j.buildOutcome(Queued, q.newFailure(reason.QueueNotStarted, setting.Queue.Started.Name))
		case !q.isStarted:
			return j.buildOutcome(Waiting, q.newFailure(reason.QueueNotStarted, setting.Queue.Started.Name))
		case q.isExecution:
			return j.buildOutcome(Queued, nil)
		}
		if failure := j.checkRoutable(); failure != nil {
			return j.buildOutcome(Waiting, failure)
		}
		next, crash, isRetryable := j.selectDestination()
		switch {
		case crash != nil:
			return j.buildOutcome(Waiting, crash)
		case next == nil && isRetryable:
			return j.buildOutcome(Waiting, q.newRetryFailure())
		case next == nil && j.hasQsubReturned:
			return j.buildOutcome(Dropped, q.newFailure(reason.NoDestination, setting.Queue.RouteDestinations.Name))
		case next == nil:
			return j.buildOutcome(Rejected, q.newFailure(reason.NoDestination, setting.Queue.RouteDestinations.Name))
		case next.isRemote:
			return j.buildOutcome(Forwarded, &failedCheck{code: reason.OtherServer, queue: q.Queue, source: next.source, subject: next.name})
		case j.countVisits(next.queue) > 1: // one return is no loop yet: defaults may have changed the job
			j.truncateStepsAtLastVisit(next.queue)
			return j.buildOutcome(Cycling, &failedCheck{code: reason.RouteLoop, queue: q.Queue, source: next.source, subject: next.name})
		}
		j.enterQueue(*next)
		j.hasQsubReturned = true
	}
}

// selectDestination tries the current queue's route_destinations in order, records each refusal as a step, and returns the
// first that accepts the job or is on another server. If there is none, crash is set if an attempt crashes pbs_server, and
// isRetryable says whether a destination may accept the job later. A queue that refuses the job permanently is added to
// j.refusingQueues. A route to the current queue itself may set j.hasQsubReturned, and a ghost queue that accepts the job loses
// it.
func (j *job) selectDestination() (next *destination, crash *failedCheck, isRetryable bool) {
	for i := range j.currentQueue.destinations {
		candidate := &j.currentQueue.destinations[i]
		switch {
		case candidate.isRemote:
			return candidate, nil, false
		case candidate.queue == nil:
			failure := &failedCheck{code: reason.UnknownQueue, source: candidate.source, subject: candidate.name}
			j.steps = append(j.steps, Step{Kind: Refused, Range: candidate.source, failure: failure})
		case candidate.queue == j.currentQueue && !j.server.release.behavior.LoopsOnRouteToSelf:
			// A move to the same queue succeeds without effect. The next pass resumes after it.
			isRetryable = false
			j.hasQsubReturned = true
		case !slices.Contains(j.refusingQueues, candidate.queue):
			remainingCount := len(j.currentQueue.destinations) - i
			failure := j.checkQueue(candidate.queue)
			switch failure.getCode() {
			case "":
				if ghost := candidate.queue.checkGhostQueue(); ghost != nil { // the job has left this queue, and is lost
					j.steps = append(j.steps, Step{Kind: Refused, Queue: candidate.queue.Queue, Range: candidate.source, failure: ghost})
					return nil, nil, false
				}
				return candidate, nil, false
			case reason.CrashesServer:
				return nil, failure, false
			case reason.QueueDisabled, reason.QueueFull, reason.UserFull:
				isRetryable = true
			default:
				j.refusingQueues = append(slices.Grow(j.refusingQueues, remainingCount), candidate.queue)
			}
			if len(j.steps) == cap(j.steps) { // grow once for all the refusals that may follow
				j.steps = slices.Grow(j.steps, remainingCount+typicalRoutingStepCount)
			}
			j.steps = append(j.steps, Step{Kind: Refused, Queue: candidate.queue.Queue, Range: candidate.source, failure: failure})
		}
	}
	return nil, nil, isRetryable
}

// checkRoutable returns a failure for a job that is held (-h) or has a later start time (-a), unless route_held_jobs
// or route_waiting_jobs lets its current queue route it.
func (j *job) checkRoutable() *failedCheck {
	var failure *failedCheck
	switch q := j.currentQueue; {
	case j.Held && !j.server.release.behavior.RoutesHeldJobs && !bool(setting.Queue.RouteHeldJobs.Get(q.Settings)):
		failure = q.newFailure(reason.HeldInRoute, setting.Queue.RouteHeldJobs.Name)
		failure.requestSource = j.Options.GetRange("-h")
	case j.Deferred && !j.Held && !bool(setting.Queue.RouteWaitingJobs.Get(q.Settings)):
		failure = q.newFailure(reason.DeferredInRoute, setting.Queue.RouteWaitingJobs.Name)
		failure.requestSource = j.Options.GetRange("-a")
	}
	return failure
}

// newRetryFailure returns the failure of a job that waits in this routing queue for a destination. Its code is reason.RouteExpired if
// route_lifetime is set, and otherwise reason.DestinationsBusy.
func (q *queue) newRetryFailure() *failedCheck {
	lifetime, isSet := setting.Queue.RouteLifetime.Lookup(q.Settings)
	if !isSet {
		return q.newFailure(reason.DestinationsBusy, setting.Queue.RouteDestinations.Name)
	}
	failure := q.newFailure(reason.RouteExpired, setting.Queue.RouteLifetime.Name)
	failure.limit = lifetime
	return failure
}

// countVisits returns how many times the job has entered q.
func (j *job) countVisits(q *queue) int {
	visitCount := 0
	for _, step := range j.steps {
		if step.Kind == Entered && step.Queue == q.Queue {
			visitCount++
		}
	}
	return visitCount
}

// truncateStepsAtLastVisit removes the steps from the last entry into q on, so that they show a loop once.
func (j *job) truncateStepsAtLastVisit(q *queue) {
	for i, step := range slices.Backward(j.steps) {
		if step.Kind == Entered && step.Queue == q.Queue {
			j.steps = j.steps[:i]
			return
		}
	}
}
