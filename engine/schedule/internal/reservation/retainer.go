package reservation

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// Retainer keeps the first reservation of an iteration booked while a new search would find it again.
//
// Under RESERVATIONPOLICY CURRENTHIGHEST, Maui releases that reservation in the next iteration, and usually
// recreates it unchanged. No other reservation is on the job's nodes at that point, so their capacity only
// rises with time. The placement therefore depends only on the capacities at its start time and one second
// earlier, which few job starts and ends change.
type Retainer struct {
	timeline  *timeline.Timeline
	job       *job.Job // whose reservation a search would find again; nil if there is none
	isPending bool     // Maui has released that reservation, and it is still booked
}

// NewRetainer returns a retainer with no reservation.
func NewRetainer(t *timeline.Timeline) Retainer { return Retainer{timeline: t} }

// AddReservation books the result of a search on the timeline, and notes whether the next iteration may keep it. All
// job reservations must be made this way.
func (r *Retainer) AddReservation(j *job.Job, placement Placement) {
	t := r.timeline
	isMonotonic := len(t.ReservedJobs) == 0 && !j.Pool.HasStandingReservation && !j.NeedsScan && !j.Owner.IsDedicated
	isEarliestFit := !placement.isDelayed && j.MultiRequest == nil && j.Pool.NodeSets == nil && j.NotBefore <= t.Clock.Now
	if isMonotonic && isEarliestFit && !t.Config.HasPreemptors && !j.PolicyOverride.IsActive(t.Clock.Now) {
		r.job = j
	} else if r.job == j {
		r.job = nil
	}
	t.AddReservation(j, placement.Partition, placement.StartTime, placement.Allocations)
}

// RecordRunChange gives up the retained reservation if the start (isAdded) or the end of run may change where a
// search would put it. Call it after the run has been added to the timeline or removed from it, while the job has its
// Allocations.
func (r *Retainer) RecordRunChange(run *job.Job, isAdded bool) {
	if r.job == nil || run.StartTime+run.Walltime < r.job.StartTime {
		return
	}
	if !r.job.IsReserved() || run.MultiRequest != nil { // the parts of a request may share a node
		r.job = nil
		return
	}
	for _, allocation := range run.Allocations {
		if r.job.Pool.Nodes.Contains(allocation.Node) && r.affectsPlacement(run, allocation, isAdded) {
			r.job = nil
			return
		}
	}
}

// affectsPlacement reports whether the start (isAdded) or the end of one allocation of run may change where a search would put
// the retained reservation. A start can do so only on a reserved node, and cannot make the reservation earlier.
func (r *Retainer) affectsPlacement(run *job.Job, allocation job.NodeAllocation, isAdded bool) bool {
	j := r.job
	node := &r.timeline.Nodes[allocation.Node]
	changesCapacityAt := func(t int64) bool {
		if run.StartTime+run.Walltime <= t {
			return false
		}
		load := r.timeline.ComputeRunningLoadAt(node, j, t)
		after := node.ComputeCapacity(&load, j)
		if isAdded {
			node.RemoveFromLoad(&load, run, allocation.Cores, j)
		} else {
			node.AddToLoad(&load, run, allocation.Cores, j)
		}
		before := node.ComputeCapacity(&load, j)
		return before != after && (j.IsPacked || before == 0 || after == 0) // any other job takes its ppn or nothing
	}
	if isAdded {
		return node.HasReservations() && changesCapacityAt(j.StartTime)
	}
	return changesCapacityAt(j.StartTime) || changesCapacityAt(j.StartTime-1)
}

// ReleaseAll releases all job reservations. If mayRetain is true, one may stay booked until the next call
// of ResolveRetained, which must precede any use of the nodes.
func (r *Retainer) ReleaseAll(mayRetain bool) {
	t := r.timeline
	r.isPending = mayRetain && r.job != nil && r.job.IsReserved() && r.job.StartTime > t.Clock.Now
	for _, j := range slices.Backward(t.ReservedJobs) {
		if !r.isPending || j != r.job {
			t.RemoveReservation(j)
		}
	}
}

// ResolveRetained decides on the reservation that ReleaseAll has left booked, if there is one: it keeps it if it belongs to
// firstJob, the first job that a priority pass visits, and otherwise releases it. firstJob is nil if the passes have visited no
// job.
func (r *Retainer) ResolveRetained(firstJob *job.Job) {
	if !r.isPending {
		return
	}
	r.isPending = false
	if firstJob == r.job {
		r.timeline.Tracker.InvalidateAt(firstJob.StartTime)
	} else {
		r.timeline.RemoveReservation(r.job)
	}
}
