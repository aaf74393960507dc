package torque

import (
	"cmp"
	"math"
	"slices"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

const noExpiry = math.MaxInt64

// waitingJob is a job in a routing queue.
type waitingJob struct {
	id               int
	request          *policy.Request
	outcome          *Outcome
	enterTime        int64          // when it entered its current queue
	fullDestinations []*failedCheck // the refusals by max_queuable or max_user_queuable from that queue
}

// newWaitingJob returns the record of a job that waits in a routing queue. Its fullDestinations are those destinations of the last queue of
// outcome that refused it for max_queuable or max_user_queuable.
func newWaitingJob(id int, request *policy.Request, outcome *Outcome, enterTime int64) *waitingJob {
	waiting := &waitingJob{id: id, request: request, outcome: outcome, enterTime: enterTime}
	for _, step := range outcome.Steps {
		if step.Kind == Entered {
			waiting.fullDestinations = nil
		} else if code := step.StopCode(); code == reason.QueueFull || code == reason.UserFull {
			waiting.fullDestinations = append(waiting.fullDestinations, step.failure)
		}
	}
	return waiting
}

// compareAge orders jobs oldest first.
func (w *waitingJob) compareAge(other *waitingJob) int {
	return cmp.Or(cmp.Compare(w.enterTime, other.enterTime), cmp.Compare(w.id, other.id))
}

// waitList holds the jobs of one routing queue that have the same array size and wait for the same
// destinations, oldest first. If the first cannot move, none can.
type waitList struct {
	waitListKey
	jobs     []*waitingJob
	lifetime int64 // route_lifetime in seconds; 0 for none
	isActive bool  // it is in Router.activeLists
}

type waitListKey struct {
	queue            string
	fullDestinations string
	jobCount         int    // of each request: an array is routed whole
	isPerUser        bool   // some destination is at max_user_queuable
	user             string // set if isPerUser
}

// computeExpiry returns when the route_lifetime of the list's oldest job expires, or noExpiry if the list is empty or has no lifetime.
func (l *waitList) computeExpiry() int64 {
	if l.lifetime <= 0 || len(l.jobs) == 0 {
		return noExpiry
	}
	return l.jobs[0].enterTime + min(l.lifetime, int64(policy.Forever)) + 1
}

// addWaitingJob inserts a job in its wait list in order of age, activates the list, and updates nextExpiry. It does not change the job
// counts.
func (r *Router) addWaitingJob(waiting *waitingJob) {
	list := r.getOrCreateList(waiting)
	index, _ := slices.BinarySearchFunc(list.jobs, waiting, (*waitingJob).compareAge)
	list.jobs = slices.Insert(list.jobs, index, waiting)
	r.waitingByID[waiting.id] = waiting
	r.nextExpiry = min(r.nextExpiry, list.computeExpiry())
	r.activateList(list)
}

// getOrCreateList returns the wait list of the jobs that have the same routing queue, array size and full destinations as
// waiting, and the same user if one of those is at max_user_queuable. It registers a new list in the router's indexes.
func (r *Router) getOrCreateList(waiting *waitingJob) *waitList {
	key := waitListKey{queue: waiting.outcome.Queue.Name, jobCount: waiting.request.JobCount()}
	for _, full := range waiting.fullDestinations {
		key.fullDestinations += " " + full.queue.Name
		if full.code == reason.UserFull {
			key.isPerUser = true
			key.user = waiting.request.User
		}
	}
	if list := r.listByKey[key]; list != nil {
		return list
	}
	list := &waitList{waitListKey: key}
	r.listByKey[key] = list
	if key.isPerUser {
		r.listsByUser[key.user] = append(r.listsByUser[key.user], list)
	}
	if waiting.outcome.StopCode() == reason.RouteExpired {
		list.lifetime = int64(setting.Queue.RouteLifetime.Get(waiting.outcome.Queue.Settings))
		r.expiringLists = append(r.expiringLists, list)
	}
	return list
}

// activateList adds list to those that RetryJobs examines, unless it is among them.
func (r *Router) activateList(list *waitList) {
	if !list.isActive {
		list.isActive = true
		r.activeLists = append(r.activeLists, list)
	}
}

// removeOldestJob removes the first job of list from the router and from its queue's job count, and returns it. That makes the
// next RetryJobs reconsider the waiting jobs. list must not be empty.
func (r *Router) removeOldestJob(list *waitList) *waitingJob {
	oldest := list.jobs[0]
	list.jobs[0] = nil
	list.jobs = list.jobs[1:]
	delete(r.waitingByID, oldest.id)
	r.removeJobs(list.queue, oldest.request.User, list.jobCount)
	return oldest
}

// checkDestinations reports whether some destination has capacity for the jobs of list now, and whether one could
// have it without any job of the list's own user leaving. Both are false for an empty list.
func (r *Router) checkDestinations(list *waitList) (canMove, mayMoveLater bool) {
	if len(list.jobs) == 0 {
		return false, false
	}
	for _, full := range list.jobs[0].fullDestinations {
		if isFullForAll, isFullForUser := r.checkCapacity(full.queue, list.user, list.jobCount); !list.isPerUser || !isFullForUser {
			canMove = canMove || !isFullForAll
			mayMoveLater = true
		}
	}
	return canMove, mayMoveLater
}

// collectMovableLists returns the active lists that can move now. It deactivates those that only the
// removal of their own user's jobs can unblock.
func (r *Router) collectMovableLists() []*waitList {
	var movable []*waitList
	stillActive := r.activeLists[:0]
	for _, list := range r.activeLists {
		canMove, mayMoveLater := r.checkDestinations(list)
		if canMove {
			movable = append(movable, list)
		}
		if mayMoveLater {
			stillActive = append(stillActive, list)
		}
		list.isActive = mayMoveLater
	}
	r.activeLists = stillActive
	return movable
}
