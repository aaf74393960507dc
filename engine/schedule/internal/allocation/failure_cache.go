package allocation

import "github.com/qpolicy/qpolicy/engine/schedule/internal/job"

// capacityFailure is the last request for which a node pool had no capacity.
type capacityFailure struct {
	version  uint64 // of the validity.Tracker
	owner    *job.Owner
	count    job.ResourceCount
	walltime int64
}

// RecordFailure caches that the candidates for an immediate start did not cover j, unless node sets apply to j. The entry holds
// until the tracker's version changes, so the caller must increment it before it offers other nodes.
func (a *Allocator) RecordFailure(j *job.Job) {
	if j.Pool.NodeSets != nil { // a larger job may pass the node set filter with more nodes
		return
	}
	for len(a.failures) <= j.Pool.Index {
		a.failures = append(a.failures, capacityFailure{})
	}
	a.failures[j.Pool.Index] = capacityFailure{
		version:  a.timeline.Tracker.Version(),
		owner:    j.Owner,
		count:    j.ResourceCount,
		walltime: j.Walltime,
	}
}

// IsKnownToFail reports whether the free cores, or the recorded failure of a job that is no larger and
// no longer, prove that j cannot start now without preemption.
func (a *Allocator) IsKnownToFail(j *job.Job) bool {
	t := a.timeline
	if !t.FreeCapacity().MayFit(&j.Attributes) {
		return true
	}
	if j.Pool.Index >= len(a.failures) || j.Allocations != nil {
		return false
	}
	failure := &a.failures[j.Pool.Index]
	return failure.version == t.Tracker.Version() && j.Covers(failure.count) && j.Walltime >= failure.walltime &&
		(failure.owner == j.Owner || !t.IsUserDependent() && !j.Pool.HasStandingReservation)
}
