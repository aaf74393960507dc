package torque

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
)

// Router holds the state of a running server: the job counts for max_queuable and max_user_queuable,
// and the jobs that wait in routing queues. Torque retries those every ten seconds, oldest first. A
// Router retries them as soon as a job leaves a queue, and only those that could then move. The caller
// identifies jobs by integers. A Router is not safe for concurrent use.
type Router struct {
	server *Server
	counts jobCounts // nil if no limit reads them

	waitingByID   map[int]*waitingJob
	listByKey     map[waitListKey]*waitList
	listsByUser   map[string][]*waitList // those that wait under a user's max_user_queuable
	activeLists   []*waitList            // those that the removal of any job might unblock
	expiringLists []*waitList            // those with a route_lifetime

	isCapacityFreed bool  // a job has left a queue since the last retry
	nextExpiry      int64 // no route_lifetime expires before this time
}

// NewRouter returns the state of an empty server.
func (s *Server) NewRouter() *Router {
	r := &Router{
		server:      s,
		waitingByID: map[int]*waitingJob{},
		listByKey:   map[waitListKey]*waitList{},
		listsByUser: map[string][]*waitList{},
		nextExpiry:  noExpiry,
	}
	hasLimits := s.maxUserQueuable != nil
	for _, q := range s.queues {
		hasLimits = hasLimits || q.maxQueuable != nil || q.maxUserQueuable != nil
	}
	if hasLimits {
		r.counts = jobCounts{}
	}
	return r
}

// HasQueuableLimits reports whether the server or any queue sets max_queuable or max_user_queuable.
func (r *Router) HasQueuableLimits() bool { return r.counts != nil }

// Submit admits and routes request, given the jobs that the server now has. It does not add the job: see AddJob.
func (r *Router) Submit(request *policy.Request) Outcome {
	return r.server.newJob(request, r.counts).submit()
}

// IsAffectedByLimits reports whether Submit may differ from outcome, which is Server.Submit's result
// for a single job of user: whether the server, or a queue that the job meets, is at a limit.
func (r *Router) IsAffectedByLimits(user string, outcome *Outcome) bool {
	if r.counts == nil {
		return false
	}
	isFull := func(q *policy.Queue) bool {
		if q == nil {
			return false
		}
		isFullForAll, isFullForUser := r.checkCapacity(q, user, 1)
		return isFullForAll || isFullForUser
	}
	return r.counts.wouldExceed(jobCountKey{user: user}, 1, r.server.maxUserQueuable) ||
		outcome.failure != nil && isFull(outcome.failure.queue) ||
		slices.ContainsFunc(outcome.Steps, func(step Step) bool { return step.Kind != Defaulted && isFull(step.Queue) })
}

// checkCapacity reports whether a request of user for jobCount jobs would exceed the max_queuable of q, and whether
// it would exceed its max_user_queuable.
func (r *Router) checkCapacity(q *policy.Queue, user string, jobCount int) (isFullForAll, isFullForUser bool) {
	wouldExceed := func(key jobCountKey, limit *policy.Setting) bool {
		return r.counts.wouldExceed(key, r.server.release.countAddedJobs(key, jobCount), limit)
	}
	limits := r.server.queues[q.Name]
	isFullForAll = wouldExceed(jobCountKey{queue: q, isAllUsers: true}, limits.maxQueuable)
	isFullForUser = wouldExceed(jobCountKey{queue: q, user: user}, limits.maxUserQueuable)
	return isFullForAll, isFullForUser
}

// AddJob records that a job, or all members of an array, entered the last queue of outcome at enterTime. It ignores a
// job that does not stay on this server. request may be nil if the job is schedulable and HasQueuableLimits is false.
// id is the caller's key for the job, which the callbacks of RetryJobs and ExpireJobs receive.
func (r *Router) AddJob(id int, request *policy.Request, outcome *Outcome, enterTime int64) {
	switch outcome.Status {
	case Rejected, Dropped, Forwarded:
		return
	case Waiting:
		r.addWaitingJob(newWaitingJob(id, request, outcome, enterTime))
	default:
	}
	if r.counts != nil {
		r.counts.add(outcome.Queue, request.User, request.JobCount())
	}
}

// RemoveJob records that one job of user, or one member of an array, has left the named queue, so that the next
// RetryJobs reconsiders the waiting jobs.
func (r *Router) RemoveJob(queueName, user string) { r.removeJobs(queueName, user, 1) }

// removeJobs subtracts jobCount jobs of user from the named queue's counts, and makes the next RetryJobs reconsider
// the waiting jobs.
func (r *Router) removeJobs(queueName, user string, jobCount int) {
	if r.counts != nil {
		r.counts.add(r.server.cluster.Queues.Get(queueName), user, -jobCount)
	}
	r.isCapacityFreed = true
	for _, list := range r.listsByUser[user] {
		r.activateList(list)
	}
}

// NextExpiryTime returns a time before which ExpireJobs deletes no job.
func (r *Router) NextExpiryTime() int64 { return r.nextExpiry }

// ExpireJobs deletes the jobs whose route_lifetime has expired at time now, and calls onDeleted for each.
func (r *Router) ExpireJobs(now int64, onDeleted func(id int)) {
	if r.nextExpiry > now {
		return
	}
	r.nextExpiry = noExpiry
	for _, list := range r.expiringLists {
		for list.computeExpiry() <= now {
			onDeleted(r.removeOldestJob(list).id)
		}
		r.nextExpiry = min(r.nextExpiry, list.computeExpiry())
	}
}

// RetryJobs routes the waiting jobs for which a destination has capacity, oldest first, and calls
// onRetried with each new outcome. It does nothing unless a job has left a queue since the last call.
func (r *Router) RetryJobs(now int64, onRetried func(id int, request *policy.Request, outcome *Outcome)) {
	newestFirst := func(a, b *waitList) int { return b.jobs[0].compareAge(a.jobs[0]) }
	for r.isCapacityFreed {
		r.isCapacityFreed = false
		lists := r.collectMovableLists()
		slices.SortFunc(lists, newestFirst)
		for len(lists) > 0 {
			list := lists[len(lists)-1]
			lists = lists[:len(lists)-1]
			if canMove, _ := r.checkDestinations(list); !canMove {
				continue
			}
			retried := r.removeOldestJob(list)
			onRetried(retried.id, retried.request, r.retryJob(retried, now))
			if len(list.jobs) > 0 {
				index, _ := slices.BinarySearchFunc(lists, list, newestFirst)
				lists = slices.Insert(lists, index, list)
			}
		}
	}
}

// retryJob routes a job that has been removed from its wait list, and adds it with its new outcome.
func (r *Router) retryJob(waiting *waitingJob, now int64) *Outcome {
	outcome := r.server.newJob(waiting.request, r.counts).retryRouting(waiting.outcome)
	enterTime := waiting.enterTime
	if outcome.Queue != waiting.outcome.Queue {
		enterTime = now
	}
	r.AddJob(waiting.id, waiting.request, &outcome, enterTime)
	return &outcome
}

// FindFullDestination returns the limit for which a job waits in a routing queue, or nil if it waits for none. If several
// destinations are full, it names the first.
func (r *Router) FindFullDestination(id int) *reason.Reason {
	waiting := r.waitingByID[id]
	if waiting == nil || len(waiting.fullDestinations) == 0 {
		return nil
	}
	full := waiting.fullDestinations[0]
	attribute := "max_queuable"
	if full.code == reason.UserFull {
		attribute = "max_user_queuable"
	}
	return &reason.Reason{
		Code:    reason.InRoute,
		Range:   full.source,
		Queue:   full.queue,
		Message: fmt.Sprintf("job waits in routing queue %q, because queue %q is at %s = %s", waiting.outcome.Queue.Name, full.queue.Name, attribute, full.limit),
	}
}
