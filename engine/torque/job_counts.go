package torque

import (
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// jobCounts counts the queued and running jobs of a server, for max_queuable and max_user_queuable.
// A nil map is an empty server.
type jobCounts map[jobCountKey]int

// jobCountKey selects the jobs to count.
type jobCountKey struct {
	queue      *policy.Queue // nil for the whole server
	user       string
	isAllUsers bool
}

// add changes by delta the three counts that a job of user in q belongs to: that of q, of user in q, and of user on the server.
func (c jobCounts) add(q *policy.Queue, user string, delta int) {
	c[jobCountKey{queue: q, isAllUsers: true}] += delta
	c[jobCountKey{queue: q, user: user}] += delta
	c[jobCountKey{user: user}] += delta
}

// wouldExceed reports whether addedCount more jobs of key would exceed limit, which may be nil.
func (c jobCounts) wouldExceed(key jobCountKey, addedCount int, limit *policy.Setting) bool {
	return key.isLimitedBy(limit) && int64(c[key]+addedCount) > toMagnitude(limit.Value)
}

// countAddedJobs returns what a request of jobCount jobs adds to the count of key in the check of its limit. On a
// release without CountsArrayPerUser, an array counts as one job against a per-user limit.
func (r *Release) countAddedJobs(key jobCountKey, jobCount int) int {
	if !key.isAllUsers && !r.behavior.CountsArrayPerUser {
		return 1
	}
	return jobCount
}

// isLimitedBy reports whether limit is in force. A negative value disables only the server's limit.
func (k jobCountKey) isLimitedBy(limit *policy.Setting) bool {
	return limit != nil && (k.queue != nil || toMagnitude(limit.Value) >= 0)
}

// checkQueuableLimits applies the queue's max_queuable and max_user_queuable.
func (j *job) checkQueuableLimits(q *queue) *failedCheck {
	if failure := j.checkQueuableLimit(reason.QueueFull, q.maxQueuable, jobCountKey{queue: q.Queue, isAllUsers: true}); failure != nil {
		return failure
	}
	return j.checkQueuableLimit(reason.UserFull, q.maxUserQueuable, jobCountKey{queue: q.Queue, user: j.User})
}

// checkServerQueuableLimit applies the server's max_user_queuable.
func (j *job) checkServerQueuableLimit() *failedCheck {
	return j.checkQueuableLimit(reason.UserFull, j.server.maxUserQueuable, jobCountKey{user: j.User})
}

// checkQueuableLimit fails with code if the count of key plus the request's jobs exceeds limit, which may be nil.
func (j *job) checkQueuableLimit(code reason.Code, limit *policy.Setting, key jobCountKey) *failedCheck {
	if !key.isLimitedBy(limit) {
		return nil
	}
	addedCount := j.server.release.countAddedJobs(key, j.JobCount())
	return j.checkJobCount(code, key.queue, j.counts[key]+addedCount, limit)
}

// checkArray returns a failure if the -t range is invalid, or the array exceeds idle_slot_limit, max_slot_limit or
// max_job_array_size. Otherwise it returns nil.
func (j *job) checkArray() *failedCheck {
	if j.Array == 0 {
		return j.findRequestError(policy.InvalidArrayRange)
	}
	if failure := j.checkIdleSlotLimit(); failure != nil {
		return failure
	}
	attributes := j.server.cluster.Server
	if failure := j.checkJobCount(reason.SlotLimitTooHigh, nil, j.Slots, setting.Server.MaxSlotLimit.Find(attributes)); failure != nil {
		return failure
	}
	return j.checkJobCount(reason.ArrayTooLarge, nil, j.Array, setting.Server.MaxJobArraySize.Find(attributes))
}

// checkJobCount fails with code if limit is set and jobCount exceeds it. q is the queue that has the limit, or nil for the server.
func (j *job) checkJobCount(code reason.Code, q *policy.Queue, jobCount int, limit *policy.Setting) *failedCheck {
	if limit == nil || !j.comparer.isAbove(string(code), int64(jobCount), toMagnitude(limit.Value)) {
		return nil
	}
	return &failedCheck{code: code, queue: q, source: limit.Range, requestSource: j.Options.GetRange("-t"), requested: policy.Int(jobCount), limit: limit.Value}
}
