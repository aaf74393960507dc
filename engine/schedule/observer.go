package schedule

import (
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
)

// observer is notified of the scheduler's decisions. It does not affect the schedule.
type observer interface {
	// beginIteration is called after jobs have arrived and finished, before any is scheduled.
	beginIteration()
	// endScheduling is called after an iteration has ranked and scheduled the jobs, while the priorities
	// of indexed jobs are still those that it used.
	endScheduling()
	endIteration()

	// recordEnqueue is called when Maui receives a job. It sets IsObserved to receive recordBlock.
	recordEnqueue(j *job.Job)
	// recordDiscard is called for a job that Maui will never receive or schedule.
	recordDiscard(index int32)
	// recordBlock is called when a limit excludes a job from the hard queue. idleLimit is nil if that is a running limit.
	recordBlock(j *job.Job, idleLimit *limits.Limit)
	recordStart(j *job.Job, isBackfilled bool)
	// recordPreemption is called while the victim still has its Allocations.
	recordPreemption(victim, preemptor *job.Job)
}

// noObserver ignores every notification. Other observers embed it.
type noObserver struct{}

func (noObserver) beginIteration()                     {}
func (noObserver) endScheduling()                      {}
func (noObserver) endIteration()                       {}
func (noObserver) recordEnqueue(*job.Job)              {}
func (noObserver) recordDiscard(int32)                 {}
func (noObserver) recordBlock(*job.Job, *limits.Limit) {}
func (noObserver) recordStart(*job.Job, bool)          {}
func (noObserver) recordPreemption(_, _ *job.Job)      {}
