// Package reservation finds the earliest time and the nodes that Maui would reserve for a job, and
// counts reservations against RESERVATIONDEPTH. A Retainer books the result, and keeps it while it is unchanged.
//
// A start range is a period in which a job could start on a node. An instant is a start range of zero length.
package reservation

import (
	"github.com/qpolicy/qpolicy/engine/schedule/internal/allocation"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// Planner searches a timeline for reservations, and holds the buffers of the search.
type Planner struct {
	// AlwaysMergesInstants makes every start range of a single instant take the slow path, even where
	// the order of the nodes cannot matter. It does not change the result.
	AlwaysMergesInstants bool

	timeline  *timeline.Timeline
	allocator *allocation.Allocator
	scanner   timeline.Scanner

	readyNodes     nodemask.Mask // the nodes that may have capacity by the last candidate start time
	scratchNodes   nodemask.Mask
	startTimes     []int64
	bestStartTimes []int64

	hasFailedSelection bool // in the current search

	boundaries []rangeBoundary // of the nodes with reservations, in time order
	sweptNodes []sweptNode     // by node
	sweepID    uint64

	totalSteps, nodeSteps, mergedSteps []rangeStep
}

// Placement is the time and the nodes of a reservation.
type Placement struct {
	Partition   *timeline.Partition
	StartTime   int64
	Allocations []job.NodeAllocation // valid until the allocator's next call
	isDelayed   bool                 // NODEALLOCATIONPOLICY selected too few nodes at an earlier time with enough capacity
}

// NewPlanner returns a planner that chooses nodes with allocator.
func NewPlanner(t *timeline.Timeline, allocator *allocation.Allocator) Planner {
	return Planner{
		timeline:     t,
		allocator:    allocator,
		scanner:      timeline.NewScanner(t),
		readyNodes:   t.NewMask(),
		scratchNodes: t.NewMask(),
		sweptNodes:   make([]sweptNode, len(t.Nodes)),
	}
}

// FindEarliestStart returns the first placement, from now or j.NotBefore on, that Maui finds for a job that has no reservation.
// It books nothing, and limits do not affect the result. It may end the job's PolicyOverride, and force the evaluation of a
// later iteration.
func (p *Planner) FindEarliestStart(j *job.Job) (placement Placement, isFound bool) {
	defer setSearchTime(j, 0)
	clear(p.readyNodes)
	p.hasFailedSelection = false
	earliest := max(p.timeline.Clock.Now, j.NotBefore)
	partition, startTimes := p.selectPartition(j, earliest)
	for len(startTimes) > 0 {
		for _, startTime := range startTimes {
			if allocations := p.allocateAt(j, partition, startTime); allocations != nil {
				return Placement{Partition: partition, StartTime: startTime, Allocations: allocations, isDelayed: p.hasFailedSelection}, true
			}
		}
		startTimes = p.listStartTimes(j, partition, earliest, startTimes[len(startTimes)-1])
	}
	return Placement{}, false
}

// setSearchTime sets the ReservationSearchAt of a dedicated job to the start time under test, on which a node's capacity for it
// depends. It does not change any other job.
func setSearchTime(j *job.Job, startTime int64) {
	if j.Owner.IsDedicated {
		j.ReservationSearchAt = startTime
	}
}

// selectPartition returns the partition that first has enough capacity for the job from earliest on, or nil, and the
// times at which Maui would try to reserve the job there.
func (p *Planner) selectPartition(j *job.Job, earliest int64) (best *timeline.Partition, bestTimes []int64) {
	for i := range p.timeline.Partitions {
		partition := &p.timeline.Partitions[i]
		if j.Tasks > partition.Cores || !j.Owner.CanUsePartition(partition.Index) {
			continue
		}
		times := p.listStartTimes(j, partition, earliest, -simtime.Never)
		if len(times) > 0 && (best == nil || times[len(times)-1] < bestTimes[len(bestTimes)-1]) {
			p.bestStartTimes = append(p.bestStartTimes[:0], times...)
			best = partition
			bestTimes = p.bestStartTimes
		}
	}
	return best, bestTimes
}

// allocateAt chooses the nodes for a reservation at startTime, or returns nil. If a single-request job has enough
// capacity then, its PolicyOverride ends with this iteration.
func (p *Planner) allocateAt(j *job.Job, partition *timeline.Partition, startTime int64) []job.NodeAllocation {
	now := p.timeline.Clock.Now
	setSearchTime(j, startTime)
	policy := p.allocator.ResolvePolicy(j).ForReservation(startTime > now)
	if j.MultiRequest != nil {
		return p.allocator.AllocateMultiRequestAt(j, p.scratchNodes.Intersect(partition.Nodes, p.readyNodes), policy, startTime)
	}
	if !p.allocator.CollectCandidates(j, partition.Nodes, p.readyNodes, policy, startTime).Covers(j.ResourceCount) {
		return nil
	}
	j.PolicyOverride.SetFromNextIteration(false, now)
	allocations := p.allocator.SelectNodes(j, policy)
	p.hasFailedSelection = p.hasFailedSelection || allocations == nil
	return allocations
}
