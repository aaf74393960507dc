package arrival

import "github.com/qpolicy/qpolicy/engine/schedule/internal/dependency"

// MarkAllSubmitted begins the restoration of a live server, which already has every job. Restore the running jobs
// next, then the queued ones, then the held ones, so that they take their array slots in that order.
func (f *Feed) MarkAllSubmitted() { f.submittedCount = len(f.Jobs) }

// RestoreRunningJob counts a job as started and gives it an array slot, even above the slot limit.
func (f *Feed) RestoreRunningJob(index int32, now int64) {
	f.RecordFirstStart(index, now)
	f.dependencies.OccupySlot(index)
}

// RestoreQueuedJob enqueues a job that Torque does not hold, unless a dependency or its array's slot limit should.
func (f *Feed) RestoreQueuedJob(index int32, eligibleTime int64) {
	f.applyAdmission(index, Queued, eligibleTime)
}

// RestoreHeldJob records the dependency or the slot limit for which Torque holds a job. If neither applies, the job is
// NotAdmitted, because only Torque can release it, and it still takes a slot of its array.
func (f *Feed) RestoreHeldJob(index int32, now int64) {
	if status := f.dependencies.ApplyHolds(index); status == dependency.Ready {
		f.holds[index] = NotAdmitted
	} else {
		f.applyHoldStatus(index, status, now)
	}
}
