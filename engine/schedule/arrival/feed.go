// Package arrival is the Torque side of a simulation. It submits a workload's jobs in order, takes them through
// admission and the holds for dependencies and array slots, and passes them to Maui. It identifies a job by its index
// in the workload.
package arrival

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/dependency"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Hold is what keeps a submitted job from Maui.
type Hold uint8

// The holds. A job that Torque has deleted keeps its last one.
const (
	NoHold         Hold = iota
	NotAdmitted         // it is not in a started execution queue
	DependencyHold      // a dependency is not met
	SlotHold            // its array is at its slot limit
)

// progressInterval is the number of submissions between calls of Config.Progress.
const progressInterval = 4096

// Config connects a Feed to Torque and to the scheduler.
type Config struct {
	Server    policy.Settings          // the attributes of pbs_server
	Admission Admission                // if nil, each job is in the queue that it names
	Progress  func(submittedCount int) // optional

	// Enqueue passes a job to Maui. eligibleTime is when the job was submitted, routed or released.
	Enqueue func(index int32, eligibleTime int64)
	// Discard reports a job that qsub has rejected or Torque has deleted.
	Discard func(index int32)
}

// Feed holds Torque's state for one workload.
type Feed struct {
	Jobs  []policy.Job
	Order []int32 // the indexes of Jobs in submission order

	config         Config
	dependencies   dependency.Tracker
	positions      []int32 // by job: its position in Order
	holds          []Hold  // by job
	submittedCount int
	now            int64 // of the last ReceiveJobs

	onRouted func(index int, status AdmissionStatus) // bound once, because creating a closure allocates
}

// NewFeed returns a feed that has submitted none of jobs.
func NewFeed(jobs []policy.Job, config Config) *Feed {
	f := &Feed{
		Jobs:         jobs,
		Order:        make([]int32, len(jobs)),
		config:       config,
		dependencies: dependency.NewTracker(jobs, int(setting.Server.MaxSlotLimit.Get(config.Server))),
		positions:    make([]int32, len(jobs)),
		holds:        make([]Hold, len(jobs)),
	}
	for i := range f.Order {
		f.Order[i] = int32(i)
	}
	slices.SortFunc(f.Order, func(x, y int32) int { return cmp.Or(cmp.Compare(jobs[x].Submit, jobs[y].Submit), cmp.Compare(x, y)) })
	for position, index := range f.Order {
		f.positions[index] = int32(position)
	}
	f.onRouted = func(index int, status AdmissionStatus) { f.applyAdmission(int32(index), status, f.now) }
	return f
}

// GetPosition returns a job's position in submission order.
func (f *Feed) GetPosition(index int32) int32 { return f.positions[index] }

// IsSubmitted reports whether the job has been passed to qsub.
func (f *Feed) IsSubmitted(index int32) bool { return int(f.positions[index]) < f.submittedCount }

// GetHold returns what keeps a job from Maui. It is NoHold before the job's submission, and once Maui has it.
func (f *Feed) GetHold(index int32) Hold { return f.holds[index] }

// getNextSubmitTime returns the submit time of the first job that is not submitted, or simtime.Never.
func (f *Feed) getNextSubmitTime() int64 {
	if f.submittedCount == len(f.Order) {
		return simtime.Never
	}
	return f.Jobs[f.Order[f.submittedCount]].Submit
}

// FindNextArrivalTime returns the first time at which Maui may receive a job, unless a job finishes earlier. That
// is at most now if a hold has ended, and simtime.Never if no job is expected.
func (f *Feed) FindNextArrivalTime(now int64) int64 {
	next := f.getNextSubmitTime()
	if f.dependencies.HasReleases() {
		next = min(next, now)
	}
	if f.config.Admission != nil {
		next = min(next, f.config.Admission.NextRouteTime())
	}
	return next
}

// ReceiveJobs submits the jobs that are due at now, and enqueues those that Torque does not hold. Before and after
// each, it enqueues the earlier jobs that Torque has since routed or released.
func (f *Feed) ReceiveJobs(now int64) {
	f.now = now
	f.releaseHeldJobs()
	for f.getNextSubmitTime() <= now {
		index := f.Order[f.submittedCount]
		f.submittedCount++
		if f.config.Progress != nil && (f.submittedCount%progressInterval == 0 || f.submittedCount == len(f.Order)) {
			f.config.Progress(f.submittedCount)
		}
		status := Queued
		if f.config.Admission != nil {
			status = f.config.Admission.SubmitJob(int(index))
		}
		f.applyAdmission(index, status, f.Jobs[index].Submit)
		f.releaseHeldJobs()
	}
}

// releaseHeldJobs routes pending jobs and ends holds until neither has an effect, since each can cause the other.
func (f *Feed) releaseHeldJobs() {
	for {
		if f.config.Admission != nil {
			f.config.Admission.RouteJobs(f.now, f.onRouted)
		}
		if !f.dependencies.HasReleases() {
			return
		}
		f.dependencies.ReleaseJobs(f.applyHoldStatus)
	}
}

// applyAdmission enqueues or holds a job that is Queued at eligibleTime. It marks any other job NotAdmitted, and
// discards it unless it is Pending.
func (f *Feed) applyAdmission(index int32, status AdmissionStatus, eligibleTime int64) {
	if status == Queued {
		f.applyHoldStatus(index, f.dependencies.ApplyHolds(index), eligibleTime)
		return
	}
	f.holds[index] = NotAdmitted
	if status == Deleted {
		f.dependencies.RecordEvent(index, dependency.Deleted, f.now)
	}
	if status != Pending {
		f.config.Discard(index)
	}
}

// applyHoldStatus enqueues a job of an execution queue if it is Ready, deletes it if a dependency is Unsatisfiable,
// and otherwise records its hold.
func (f *Feed) applyHoldStatus(index int32, status dependency.Status, eligibleTime int64) {
	switch status {
	case dependency.Ready:
		f.holds[index] = NoHold
		f.config.Enqueue(index, eligibleTime)
	case dependency.DependencyHold:
		f.holds[index] = DependencyHold
	case dependency.SlotHold:
		f.holds[index] = SlotHold
	case dependency.Unsatisfiable:
		f.config.Discard(index)
		f.removeJob(index, dependency.Deleted, f.now)
	}
}

// RecordFirstStart resolves the dependencies on a job's start. Call it once, even if the job is later requeued.
func (f *Feed) RecordFirstStart(index int32, now int64) {
	f.dependencies.RecordEvent(index, dependency.Started, now)
}

// RecordEnd removes a finished job from its queue, resolves the dependencies on it, and frees its array slot.
func (f *Feed) RecordEnd(index int32, hasFailed bool, now int64) {
	event := dependency.Succeeded
	if hasFailed {
		event = dependency.Failed
	}
	f.removeJob(index, event, now)
	f.dependencies.FreeSlot(index, now)
}

// removeJob removes a job from its execution queue, and resolves the dependencies that event decides.
func (f *Feed) removeJob(index int32, event dependency.Event, now int64) {
	if f.config.Admission != nil {
		f.config.Admission.RemoveJob(int(index))
	}
	f.dependencies.RecordEvent(index, event, now)
}

// ExplainHold says why a submitted job has not reached Maui. It returns the zero Reason if the job's last
// dependency has just been met, and the job only waits for the next ReceiveJobs.
func (f *Feed) ExplainHold(index int32) reason.Reason {
	switch f.holds[index] {
	case NotAdmitted:
		return f.config.Admission.ExplainWait(int(index))
	case SlotHold:
		array := f.Jobs[index].Array
		result := reason.Reason{
			Code:    reason.ArraySlotLimit,
			Subject: array.ID,
			Message: fmt.Sprintf("array %s is at its slot limit of %d", array.ID, f.dependencies.GetSlotLimit(index)),
		}
		if array.Slots == 0 {
			result.Message += " (max_slot_limit)"
			result.Range = setting.Server.MaxSlotLimit.GetRange(f.config.Server)
		}
		return result
	}
	unmet := f.dependencies.FindUnmetDependency(index)
	if unmet == nil {
		return reason.Reason{}
	}
	return reason.Reason{
		Code:    reason.Dependency,
		Subject: unmet.TargetID,
		Message: fmt.Sprintf("job has the unmet dependency %s:%s", unmet.Type, unmet.TargetID),
	}
}
