// Package job defines the data that the scheduler's units share: jobs, their requests and their owners.
// It contains no scheduling policy.
package job

import (
	"cmp"
	"slices"
)

// State is the scheduling state of a job.
type State uint8

// The states.
const (
	Waiting State = iota // eligible, with or without a reservation
	Deferred
	Running
	Removed // finished, or found to be unschedulable
)

// NoIndex is the Index and UserID of a job that is not in the workload: the backfill probe, or a
// placeholder that occupies unavailable cores of a live node.
const NoIndex = -1

// NodeAllocation is the cores that a job has on one node.
type NodeAllocation struct {
	Node  int32 // an index into maui.Config.Nodes
	Cores int32
}

// Job is a job that Maui has received. The fields that every iteration reads come first, so that they
// share cache lines.
type Job struct {
	State              State
	IsAlwaysReservable bool  // a reservation search cannot fail, so it cannot defer the job
	IsIndexed          bool  // the job is in the queue index, which holds its EligibleTime and CachedWait
	NeedsScan          bool  // it has a TaskStorage or needs a reservation, which only a timeline.Scanner checks
	LastRank           int32 // its position from 1 in the queue's last ranking, or 0; only a hint for the next sort
	Attributes
	Priority    int64
	Owner       *Owner           // nil for the backfill probe
	Allocations []NodeAllocation // where the job runs or is reserved; nil otherwise
	StartTime   int64            // of the run or the reservation

	Pool         *NodePool
	MultiRequest *MultiRequest // nil unless the node specification contains "+"
	Runtime      int64
	SubmitTime   int64
	NotBefore    int64 // the earliest start of a reservation; for a deferred job, the end of the deferral
	HeldCores    int   // while running; exceeds Tasks on exclusive nodes
	Partition    int   // of Allocations

	LastReservation      []NodeAllocation // the buffer behind Allocations while the job is reserved
	BackfillFailedAt     uint64           // the validity.Tracker version when backfill last found no capacity
	ReservationSearchAt  int64            // for a dedicated job, the start time that a reservation search is testing; otherwise 0
	FirstRecentRequeueAt int64            // the first preemption since any job last arrived or finished

	Index       int32 // in the workload
	UserID      int32 // maui.Credential.Index of the user
	DeferCount  int32
	BypassCount int32 // lower-priority jobs that backfill has started; counted only if some setting reads it

	IsPacked         bool // its tasks may share a node
	IsExclusive      bool // it shares no node with another job
	IsIdleLimited    bool // an idle limit excluded it from the hard queue
	IsNotRerunnable  bool
	ExceedsClassSize bool // it has more tasks than the MAXPROCPERJOB of its class
	WasTied          bool // it has left the queue index because of a tie with the jobs that a priority pass reached
	IsObserved       bool // its wait reason is recorded, so every iteration must visit it

	PolicyOverride PolicyOverride
	TaskStorage    Storage
}

// Storage is megabytes of virtual memory and of local disk.
type Storage struct{ Swap, Disk int64 }

// Attributes are the values that determine a job's priority and whether it passes limits and fits
// the free cores.
type Attributes struct {
	ResourceCount          // requested; Nodes is 0 for a packed job that has not run
	TasksPerNode     int32 // the minimum on each node
	ID               int32 // the position in submission order
	Walltime         int64
	EligibleTime     int64
	CachedWait       int64   // the time since EligibleTime when the job last passed a queue filter
	ResourcePriority float64 // the RESWEIGHT component of its priority
	TaskMemory       int64   // megabytes
	ExtraCores       int     // see RequestedCores
}

// RequestedCores returns the processors that Maui's limits and filters see before the job runs. They exceed Tasks
// under NODEACCESSPOLICY SINGLETASK.
func (a *Attributes) RequestedCores() int { return a.Tasks + a.ExtraCores }

// AttributeRange holds the minimum and maximum of each attribute over a set of jobs.
type AttributeRange struct{ Min, Max Attributes }

// IsReserved reports whether the job is waiting and has a reservation.
func (j *Job) IsReserved() bool { return j.State == Waiting && j.Allocations != nil }

// IsProbe reports whether the job is the backfill probe, which has no credentials.
func (j *Job) IsProbe() bool { return j.Owner == nil }

// FindCoresOn returns the cores of the job's first allocation on node, or 0 if it has none.
func (j *Job) FindCoresOn(node int32) int32 {
	i := slices.IndexFunc(j.Allocations, func(a NodeAllocation) bool { return a.Node == node })
	if i < 0 {
		return 0
	}
	return j.Allocations[i].Cores
}

// MaxPriority is Maui's upper bound on a job's priority.
const MaxPriority = 1e9

// SortKey orders jobs by descending priority, then by submission.
type SortKey uint64

// MakeSortKey combines a priority with a tie-breaker that increases in submission order.
func MakeSortKey(priority int64, id int32) SortKey {
	return SortKey(MaxPriority-priority)<<32 | SortKey(id)
}

// Priority returns the priority that was passed to MakeSortKey.
func (k SortKey) Priority() int64 { return MaxPriority - int64(k>>32) }

// ID returns the tie-breaker that was passed to MakeSortKey.
func (k SortKey) ID() int32 { return int32(k) }

// SortKey returns the key for the job's current Priority.
func (j *Job) SortKey() SortKey { return MakeSortKey(j.Priority, j.ID) }

// CompareByPriority orders jobs by SortKey.
func CompareByPriority(a, b *Job) int { return cmp.Compare(a.SortKey(), b.SortKey()) }

// CompareByID orders jobs by submission.
func CompareByID(a, b *Job) int { return cmp.Compare(a.ID, b.ID) }

// PolicyOverride records whether a job's last allocation was a failed or preempted start in a named
// partition. From the next iteration on, Maui assigns such a job to that partition, and uses the
// partition's allocation policy instead of NODEALLOCATIONPOLICY.
type PolicyOverride struct {
	changeTime     int64
	isActiveBefore bool // up to and including changeTime
	isActiveAfter  bool
}

// SetFromNextIteration turns the override on or off for the iterations after now.
func (p *PolicyOverride) SetFromNextIteration(isActive bool, now int64) {
	*p = PolicyOverride{changeTime: now, isActiveBefore: p.IsActive(now), isActiveAfter: isActive}
}

// SetImmediately turns the override on or off, for the current iteration too.
func (p *PolicyOverride) SetImmediately(isActive bool) {
	*p = PolicyOverride{isActiveBefore: isActive, isActiveAfter: isActive}
}

// IsActive reports whether the override applies to the iteration at now.
func (p *PolicyOverride) IsActive(now int64) bool {
	if now > p.changeTime {
		return p.isActiveAfter
	}
	return p.isActiveBefore
}

// WillBeActive reports whether the override applies to later iterations.
func (p *PolicyOverride) WillBeActive() bool { return p.isActiveAfter }
