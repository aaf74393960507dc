package reservation

import (
	"slices"
	"sort"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// Maui computes the start ranges of every node and sums them. A node without reservations only gains
// capacity, as its jobs end, so for those nodes one sweep over the running jobs gives the same sums and can stop early.

// rangeBoundary is a time at which start ranges begin or end.
type rangeBoundary struct {
	time             int64
	beginning        job.ResourceCount
	ending           job.ResourceCount
	hasInstant       bool  // some range both begins and ends here
	firstInstantNode int32 // the first node with such a range
}

// sweptNode is the state of a node without reservations during a sweep.
type sweptNode struct {
	sweepID    uint64 // the sweep for which the other fields are valid
	changeTime int64  // when capacity last changed
	load       timeline.Load
	capacity   int32
}

// listStartTimes returns the times later than after at which Maui would try to reserve a job, ending with the first
// at which the nodes of partition cover it. It returns nil if they never do. It computes each node's start ranges
// from earliest on, and adds the nodes that may have capacity to readyNodes.
func (p *Planner) listStartTimes(j *job.Job, partition *timeline.Partition, earliest, after int64) []int64 {
	t := p.timeline
	setSearchTime(j, earliest)
	nodes := p.allocator.FindFeasibleNodes(j, partition.Nodes)
	reservedNodes := p.scratchNodes.Intersect(nodes, t.ReservedNodes)
	if j.NeedsScan {
		copy(reservedNodes, nodes)
	}
	boundaries := p.collectBoundaries(j, reservedNodes, earliest)
	if slices.ContainsFunc(boundaries, func(b rangeBoundary) bool {
		return b.hasInstant && (p.AlwaysMergesInstants || b.time > earliest && p.mayOverwriteRange(j, nodes, b))
	}) {
		return p.listStartTimesByMerging(j, partition, earliest, after)
	}
	maxNodeCount := reservedNodes.Len() // plus the swept nodes that have capacity so far
	p.readyNodes.AddAll(reservedNodes)
	nodes.RemoveAll(reservedNodes)

	p.sweepID++
	p.startTimes = p.startTimes[:0]
	runs := t.Running.SortByWalltimeEnd()
	var total job.ResourceCount
	isFirstCandidate := true
	triesEveryCandidate := false
	current := rangeBoundary{time: earliest, beginning: p.sumCurrentCapacity(j, nodes)}
	for current.time < simtime.Never {
		for ; len(runs) > 0 && runs[0].WalltimeEnd <= current.time; runs = runs[1:] {
			p.sweepJobEnd(j, runs[0].Job, nodes, &current, earliest)
		}
		maxNodeCount += current.beginning.Nodes - current.ending.Nodes
		if len(boundaries) > 0 && boundaries[0].time == current.time {
			current.beginning.Add(boundaries[0].beginning)
			current.ending.Add(boundaries[0].ending)
			current.hasInstant = boundaries[0].hasInstant
			boundaries = boundaries[1:]
		}
		total.Add(current.beginning)
		upperBound := total
		total.Subtract(current.ending) // a range excludes its end
		isSufficient := current.time > after && total.Covers(j.ResourceCount)
		if current.hasInstant && !isSufficient && (isFirstCandidate || triesEveryCandidate || upperBound.Covers(j.ResourceCount)) {
			return p.listStartTimesByMerging(j, partition, earliest, after)
		}
		if current.beginning.Nodes+current.ending.Nodes > 0 && total.Tasks > 0 {
			// If the first candidate covers the job's tasks, Maui also tries those with too few nodes.
			if isFirstCandidate {
				triesEveryCandidate = total.Tasks >= j.Tasks
				isFirstCandidate = false
			}
			if isSufficient || current.time > after && triesEveryCandidate && maxNodeCount >= j.Nodes {
				p.startTimes = append(p.startTimes, current.time)
			}
			if isSufficient {
				return p.startTimes
			}
		}
		current = rangeBoundary{time: simtime.Never}
		if len(runs) > 0 {
			current.time = runs[0].WalltimeEnd
		}
		if len(boundaries) > 0 {
			current.time = min(current.time, boundaries[0].time)
		}
	}
	return nil
}

// sumCurrentCapacity returns the capacity of nodes for j beside their running jobs, and adds those with any to readyNodes.
func (p *Planner) sumCurrentCapacity(j *job.Job, nodes nodemask.Mask) job.ResourceCount {
	t := p.timeline
	var total job.ResourceCount
	for index := range p.scratchNodes.Intersect(nodes, t.GetNodesWithFreeCores(j.TasksPerNode)).All() {
		node := &t.Nodes[index]
		load := t.ComputeCurrentLoad(node, j)
		if capacity := node.ComputeCapacity(&load, j); capacity > 0 {
			total.Add(job.CountSingleNode(capacity))
			p.readyNodes.Set(index, true)
		}
	}
	return total
}

// sweepJobEnd removes endingJob from the swept load of those of its nodes that are in nodes. Where that changes the capacity
// for j, it adds the start ranges that end and begin to boundary, and marks the node in readyNodes. earliest is the time at
// which the sweep began.
func (p *Planner) sweepJobEnd(j, endingJob *job.Job, nodes nodemask.Mask, boundary *rangeBoundary, earliest int64) {
	t := p.timeline
	for _, allocation := range endingJob.Allocations {
		if !nodes.Contains(allocation.Node) {
			continue
		}
		node := &t.Nodes[allocation.Node]
		swept := &p.sweptNodes[allocation.Node]
		if swept.sweepID != p.sweepID {
			swept.sweepID = p.sweepID
			swept.changeTime = earliest
			swept.load = t.ComputeCurrentLoad(node, j)
			swept.capacity = node.ComputeCapacity(&swept.load, j)
		}
		node.RemoveFromLoad(&swept.load, endingJob, allocation.Cores, j)
		capacity := node.ComputeCapacity(&swept.load, j)
		if capacity == swept.capacity {
			continue
		}
		if swept.changeTime == boundary.time {
			boundary.beginning.Subtract(job.CountSingleNode(swept.capacity))
		} else {
			boundary.ending.Add(job.CountSingleNode(swept.capacity))
		}
		boundary.beginning.Add(job.CountSingleNode(capacity))
		p.readyNodes.Set(allocation.Node, true)
		swept.changeTime = boundary.time
		swept.capacity = capacity
	}
}

// collectBoundaries computes the start ranges of each of nodes, and returns their boundaries in time order. It forces
// the evaluation of the iteration at which the first range ends.
func (p *Planner) collectBoundaries(j *job.Job, nodes nodemask.Mask, earliest int64) []rangeBoundary {
	p.boundaries = p.boundaries[:0]
	for node := range nodes.All() {
		intervals := p.scanner.ComputeAvailability(&p.timeline.Nodes[node], j, earliest, simtime.Never)
		for ; len(intervals) > 1; intervals = intervals[1:] {
			latestStart, taskCount := timeline.FindLatestStart(intervals, j.Walltime)
			if taskCount == 0 {
				continue
			}
			first := p.getOrInsertBoundary(intervals[0].Start)
			first.beginning.Add(job.CountSingleNode(taskCount))
			if latestStart == first.time && !first.hasInstant {
				first.hasInstant = true
				first.firstInstantNode = node
			}
			if latestStart < simtime.Never {
				p.timeline.Tracker.InvalidateAt(latestStart)
				p.getOrInsertBoundary(latestStart).ending.Add(job.CountSingleNode(taskCount))
			}
		}
	}
	return p.boundaries
}

// getOrInsertBoundary finds or inserts the boundary at t. The list is short, because a job's nodes share its times.
func (p *Planner) getOrInsertBoundary(t int64) *rangeBoundary {
	boundaries := p.boundaries
	i := sort.Search(len(boundaries), func(i int) bool { return boundaries[i].time >= t })
	if i == len(boundaries) || boundaries[i].time != t {
		p.boundaries = slices.Insert(boundaries, i, rangeBoundary{time: t})
	}
	return &p.boundaries[i]
}
