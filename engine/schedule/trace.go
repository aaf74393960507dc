package schedule

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/queue"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/waitreason"
)

// Trace requests the wait reasons of one job.
type Trace struct {
	JobIndex  int            // in the workload
	Intervals []WaitInterval // the result: consecutive, from the job's submission to its last start
}

// WaitInterval is a period in which a job does not run for one reason.
type WaitInterval struct {
	From, Until int64 // Unix times; Until is 0 if the period never ends
	reason.Reason
}

// tracer is the observer that fills in a Trace.
type tracer struct {
	noObserver
	s         *scheduler
	trace     *Trace
	explainer waitreason.Explainer
	iterator  queue.Iterator

	job         *job.Job // nil until Maui receives it
	isDiscarded bool
	isRunning   bool
	startTime   int64                  // if isRunning
	status      waitreason.QueueStatus // in this iteration
}

func newTracer(s *scheduler, trace *Trace) *tracer {
	return &tracer{s: s, trace: trace, explainer: s.newExplainer(nil), iterator: queue.NewIterator(&s.queue)}
}

// recordEnqueue keeps j and marks it as observed if it is the traced job.
func (t *tracer) recordEnqueue(j *job.Job) {
	if int(j.Index) == t.trace.JobIndex {
		t.job = j
		j.IsObserved = true
	}
}

// recordDiscard notes whether the job that will never be scheduled is the traced one.
func (t *tracer) recordDiscard(index int32) {
	if int(index) == t.trace.JobIndex {
		t.isDiscarded = true
	}
}

// recordBlock keeps the idle limit that excludes the traced job from the hard queue in this iteration.
func (t *tracer) recordBlock(_ *job.Job, idleLimit *limits.Limit) { t.status.IdleLimit = idleLimit }

// beginIteration clears the last iteration's idle limit, and suspends skipping if the traced job may be waiting at
// the end of this iteration.
func (t *tracer) beginIteration() {
	j := t.job
	t.status.IdleLimit = nil
	t.s.skipper.IsSuspended = j != nil && j.State != job.Removed &&
		(j.State != job.Running || t.s.config.HasPreemptors && j.Owner.IsPreemptee)
}

// endScheduling sets status.IsFirst to whether no waiting job sorts before the traced one. It does nothing unless the traced
// job may be waiting.
func (t *tracer) endScheduling() {
	s := t.s
	if !s.skipper.IsSuspended {
		return
	}
	outranksJob := func(other *job.Job) bool { return other.State == job.Waiting && other.SortKey() < t.job.SortKey() }
	acceptAll := func(*queue.Group, *queue.Subtree) bool { return true }
	t.status.IsFirst = !slices.ContainsFunc(s.queue.Listed(), outranksJob) &&
		!t.iterator.HasIndexedJobBefore(t.job, s.queue.ListAllGroups(), acceptAll)
}

// endIteration extends the trace to the end of this iteration: it opens an interval if the traced job has a new wait reason or
// was preempted, and closes the open one if the job runs or is removed.
func (t *tracer) endIteration() {
	s := t.s
	j := t.job
	index := int32(t.trace.JobIndex)
	now := s.clock.Now
	if !s.arrivals.IsSubmitted(index) {
		return
	}
	if len(t.trace.Intervals) == 0 && !t.isRunning {
		firstReason := t.explainer.ExplainPollDelay()
		if j == nil && !t.isDiscarded {
			firstReason = t.explainer.ExplainTorqueHold(index)
		}
		t.openInterval(s.arrivals.Jobs[index].Submit, firstReason)
	}
	if t.isRunning && j.State != job.Removed && (j.State != job.Running || j.StartTime != t.startTime) {
		t.isRunning = false
		t.openInterval(t.startTime, reason.Reason{Code: reason.Preempted, Message: "job ran, and was then preempted and requeued"})
	}
	switch {
	case t.isDiscarded || j != nil && j.State == job.Removed:
		t.closeInterval(now)
	case j == nil:
		t.openInterval(now, t.explainer.ExplainTorqueHold(index))
	case j.State == job.Running:
		t.closeInterval(now)
		t.isRunning = true
		t.startTime = j.StartTime
	case j.State == job.Deferred:
		t.openInterval(now, t.explainer.ExplainDeferral())
	default:
		t.status.IsInSoftQueue = slices.Contains(s.eligible.Soft, j)
		t.openInterval(now, t.explainer.ExplainWait(j, t.status))
	}
}

// findOpenInterval returns the last interval if it has no end, or nil.
func (t *tracer) findOpenInterval() *WaitInterval {
	intervals := t.trace.Intervals
	if len(intervals) == 0 || intervals[len(intervals)-1].Until != 0 {
		return nil
	}
	return &intervals[len(intervals)-1]
}

// openInterval ends the open interval and starts another at startTime, unless the open one has the same reason.
func (t *tracer) openInterval(startTime int64, waitReason reason.Reason) {
	if open := t.findOpenInterval(); open != nil && open.Reason == waitReason {
		return
	}
	t.closeInterval(startTime)
	t.trace.Intervals = append(t.trace.Intervals, WaitInterval{From: startTime, Reason: waitReason})
}

// closeInterval ends the open interval at endTime, or removes it if it would be empty.
func (t *tracer) closeInterval(endTime int64) {
	switch open := t.findOpenInterval(); {
	case open == nil:
	case open.From == endTime:
		t.trace.Intervals = t.trace.Intervals[:len(t.trace.Intervals)-1]
	default:
		open.Until = endTime
	}
}
