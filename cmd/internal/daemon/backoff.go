package daemon

import (
	"log/slog"
	"maps"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
)

const (
	minJobDelay = 30 * time.Second // before the first retry of a failed start
	maxJobDelay = time.Hour
	nodeDelay   = 2 * time.Minute
	// confirmationTimeout is how long a job counts as running after a qrun that gave no answer.
	confirmationTimeout = time.Minute
)

// startBackoff keeps failing starts from blocking the queue, and unconfirmed ones from exceeding a limit.
type startBackoff struct {
	log      *slog.Logger
	jobs     map[string]jobBackoff
	nodes    map[string]nodeBackoff
	attempts map[string]startAttempt // the starts whose outcome no read has shown yet, by job ID
}

type jobBackoff struct {
	message   string
	delay     time.Duration
	retryTime time.Time
}

type nodeBackoff struct {
	lastFailedUser string // cleared when a job is seen to run on the node
	retryTime      time.Time
}

type startAttempt struct {
	slots           []policy.Slots
	unconfirmedTime time.Time // when qrun ended without an answer; zero if it succeeded
}

func newStartBackoff(log *slog.Logger) *startBackoff {
	return &startBackoff{
		log:      log,
		jobs:     map[string]jobBackoff{},
		nodes:    map[string]nodeBackoff{},
		attempts: map[string]startAttempt{},
	}
}

// recordStart records a successful qrun, so that resolveAttempts can check at the next read that the job still runs.
func (b *startBackoff) recordStart(job *policy.LiveJob, slots []policy.Slots) {
	b.attempts[job.ID] = startAttempt{slots: slots}
}

// recordUnconfirmedStart records a qrun that gave no answer. resolveAttempts treats the job as running until
// confirmationTimeout.
func (b *startBackoff) recordUnconfirmedStart(job *policy.LiveJob, slots []policy.Slots, now time.Time) {
	b.attempts[job.ID] = startAttempt{slots: slots, unconfirmedTime: now}
}

// delayJob logs a failed start, and excludes the job for twice as long after each failure, from minJobDelay up to
// maxJobDelay.
func (b *startBackoff) delayJob(job *policy.LiveJob, slots []policy.Slots, message string, now time.Time) {
	delay := min(max(2*b.jobs[job.ID].delay, minJobDelay), maxJobDelay)
	b.jobs[job.ID] = jobBackoff{message: message, delay: delay, retryTime: now.Add(delay)}
	b.log.Warn("start failed", "job", job.ID, "nodes", client.FormatHostList(slots), "why", message, "retry_in", delay)
}

// recordFailure logs a failed start, and excludes the job for a time. If the job has one node, and the previous failure
// there was another user's, it excludes the node too, for nodeDelay. Torque's message does not say which is at fault,
// and no single user may take a node out of service.
func (b *startBackoff) recordFailure(job *policy.LiveJob, slots []policy.Slots, message string, now time.Time) {
	b.delayJob(job, slots, message, now)
	if len(slots) > 1 {
		return
	}
	host := slots[0].Host
	node := b.nodes[host]
	if node.lastFailedUser != "" && node.lastFailedUser != job.User {
		node.retryTime = now.Add(nodeDelay)
		b.log.Warn("node set aside", "node", host, "why", "consecutive jobs of two users failed to start on the node", "retry_in", nodeDelay)
	}
	node.lastFailedUser = job.User
	b.nodes[host] = node
}

// isNodeInBackoff reports whether host is still excluded at now because starts on it failed.
func (b *startBackoff) isNodeInBackoff(host string, now time.Time) bool {
	return now.Before(b.nodes[host].retryTime)
}

// findJobBackoff returns the failed start because of which the job with the given ID is still excluded at now, or nil.
func (b *startBackoff) findJobBackoff(id string, now time.Time) *reason.Reason {
	backoff := b.jobs[id]
	if !now.Before(backoff.retryTime) {
		return nil
	}
	return &reason.Reason{Code: reason.StartFailed, Message: backoff.message}
}

// resolveAttempts determines from a new snapshot what became of the earlier starts, and records a failure for each job that is
// still queued. If its qrun gave no answer, the job is instead marked as running in snapshot, until confirmationTimeout. It
// also deletes the backoff of each job that snapshot lacks.
func (b *startBackoff) resolveAttempts(snapshot *policy.Snapshot, now time.Time) {
	for id, attempt := range b.attempts {
		job := snapshot.Jobs.Get(id)
		switch {
		case job == nil:
		case job.State != policy.JobQueued:
			b.confirmStart(job, attempt)
		case attempt.unconfirmedTime.IsZero():
			b.recordFailure(job, attempt.slots, "Torque requeued the job after its start", now)
		case now.Sub(attempt.unconfirmedTime) < confirmationTimeout:
			job.State = policy.JobRunning
			job.Start = policy.Timestamp(attempt.unconfirmedTime.Unix())
			job.Slots = attempt.slots
			continue
		default:
			b.recordFailure(job, attempt.slots, "qrun gave no answer, and the job did not start", now)
		}
		delete(b.attempts, id)
	}
	maps.DeleteFunc(b.jobs, func(id string, _ jobBackoff) bool { return snapshot.Jobs.Get(id) == nil })
}

// confirmStart clears the failures of the nodes that job runs on, and logs its start if qrun gave no answer. It does
// nothing for a job without slots.
func (b *startBackoff) confirmStart(job *policy.LiveJob, attempt startAttempt) {
	if len(job.Slots) > 0 && !attempt.unconfirmedTime.IsZero() {
		logStart(b.log, job, job.Slots, "an unconfirmed start succeeded")
	}
	for _, slots := range job.Slots {
		delete(b.nodes, slots.Host)
	}
}
