package daemon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/policy"
)

// maxStateAge is the time after a read of Torque's state for which jobs are started on its basis.
const maxStateAge = 30 * time.Second

type startResult struct {
	startedCount int
	needsRetry   bool // a start was skipped, so its resources can be assigned again
}

// startJobs runs qrun for each of starts, which were decided on snapshot at readTime, and fails if another scheduler is active.
// It reads each job again first, and skips one that is unreadable, has changed (which clears the job cache), or has a node that
// is excluded after failed starts. It stops early if a changed job is running, or when readTime is older than maxStateAge. A
// rejected start does not stop the others. It also fails, and skips the remaining starts, if pbs_server does not answer or the
// outcome of a qrun is unknown.
func (s *scheduler) startJobs(ctx context.Context, snapshot *policy.Snapshot, starts []engine.Start, readTime time.Time) (startResult, error) {
	var result startResult
	if err := s.checkNoOtherScheduler(ctx); err != nil {
		return result, err
	}
	for _, start := range starts {
		isInBackoff := func(slots policy.Slots) bool { return s.backoff.isNodeInBackoff(slots.Host, time.Now()) }
		if slices.ContainsFunc(start.Slots, isInBackoff) {
			continue
		}
		// qrun would start even a job that has been held or altered since the read.
		job := snapshot.Jobs.Get(start.ID)
		current, err := s.Cluster.ReadJob(ctx, job)
		if err != nil {
			// If the server still answers, the fault is this job's, and must not block the others.
			if _, serverErr := s.Cluster.RunQuery(ctx, "qstat", "-Bf"); serverErr != nil {
				return result, err
			}
			s.backoff.delayJob(job, start.Slots, err.Error(), time.Now())
			result.needsRetry = true
			continue
		}
		if age := time.Since(readTime); age > maxStateAge {
			s.Log.Warn("the state is too old to start more jobs on", "age", age.Round(time.Second))
			result.needsRetry = true
			return result, nil
		}
		if current == nil || current.State != policy.JobQueued || !isSameRequest(job, current) {
			s.Log.Info("not started", "job", job.ID, "why", "the job has changed since it was read")
			s.jobCache.Clear()
			result.needsRetry = true
			if current != nil && len(current.Slots) > 0 {
				return result, nil // it runs on slots that the remaining starts may need
			}
			continue
		}
		isStarted, err := s.startJob(ctx, job, start)
		if err != nil {
			return startResult{startedCount: result.startedCount}, err
		}
		if isStarted {
			result.startedCount++
		} else {
			result.needsRetry = true
		}
	}
	return result, nil
}

// startJob runs qrun and records the outcome. A start that the server rejects is not an error. An unreachable server is one,
// and so is an unknown outcome, after which the job counts as running.
func (s *scheduler) startJob(ctx context.Context, job *policy.LiveJob, start engine.Start) (isStarted bool, err error) {
	// Cancelling qrun at shutdown would leave its outcome unknown.
	err = s.Cluster.StartJob(context.WithoutCancel(ctx), job.FullID, start.Slots)
	_, isRejected := errors.AsType[client.StartRejectedError](err)
	switch {
	case err == nil:
		s.backoff.recordStart(job, start.Slots)
		logStart(s.Log, job, start.Slots, start.Why)
		return true, nil
	case isRejected:
		s.backoff.recordFailure(job, start.Slots, err.Error(), time.Now())
		return false, nil
	case errors.Is(err, client.ErrUnreachable):
		return false, err
	}
	s.backoff.recordUnconfirmedStart(job, start.Slots, time.Now())
	return false, fmt.Errorf("job %s may or may not have started, and counts as running until that is known: %w", job.ID, err)
}

// isSameRequest reports whether two reads of a job agree in submission time, queue, credentials, holds, options and resources.
// It does not compare their states.
func isSameRequest(a, b *policy.LiveJob) bool {
	isSameSetting := func(x, y policy.Setting) bool { return x.Name == y.Name && x.Value.String() == y.Value.String() }
	return a.Submit == b.Submit && a.Queue == b.Queue && a.User == b.User && a.Group == b.Group && a.Account == b.Account &&
		a.QOS == b.QOS && a.Partition == b.Partition && a.Holds == b.Holds && a.GetOptions() == b.GetOptions() &&
		a.ParseErrorRange.IsValid() == b.ParseErrorRange.IsValid() &&
		slices.EqualFunc(a.Resources, b.Resources, isSameSetting) &&
		slices.EqualFunc(a.UnsupportedAttributes, b.UnsupportedAttributes, isSameSetting)
}
