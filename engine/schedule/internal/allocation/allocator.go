// Package allocation chooses the nodes of a job under NODEALLOCATIONPOLICY and NODESETPOLICY. It books
// nothing: CollectCandidates finds the nodes with capacity, and SelectNodes chooses among them.
package allocation

import (
	"math"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodestats"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// Immediately is the start time of a job that starts without a reservation.
const Immediately = -simtime.Never

// Result is the outcome of an attempt to allocate nodes for an immediate start.
type Result int

// The results.
const (
	Allocated     Result = iota
	NoCapacity           // the candidate nodes do not cover the job
	NotSelected          // they do, but the allocation policy does not select enough of them
	Overcommitted        // Maui selects more cores than a node has free, and Torque rejects the start
)

// Allocator holds the allocation settings and the candidates of the job that is being allocated.
type Allocator struct {
	timeline *timeline.Timeline
	stats    *nodestats.Table
	scanner  timeline.Scanner

	policy          Policy
	nodeSetPriority maui.NodeSetPriority
	scoreWeights    []nodeScoreWeights // by node
	minMemoryBand   int8
	maxNodeCores    int32
	readsJobCount   bool
	callCount       int
	failures        []capacityFailure // by job.NodePool.Index

	candidates     []candidate
	isUnsorted     bool // candidates is not in order of preference
	startsInFuture bool
	selected       []candidate
	rejected       []candidate
	allocations    []job.NodeAllocation
	feasibleNodes  nodemask.Mask

	keptNodes, memberNodes nodemask.Mask // buffers of filterByFeatureSets
}

// candidate is the capacity of one node for the job.
type candidate struct {
	score         float64 // under the policy; higher is better
	node          int32
	taskCount     int32
	tieBreakIndex int32
	affinity      timeline.Affinity
}

// New returns an allocator for the nodes of t. It reads stats only once it allocates.
func New(t *timeline.Timeline, stats *nodestats.Table) Allocator {
	a := Allocator{
		timeline:        t,
		stats:           stats,
		scanner:         timeline.NewScanner(t),
		policy:          readPolicy(t.Config.Cluster.Maui.Parameters),
		nodeSetPriority: t.Config.NodeSetPriority(),
		keptNodes:       t.NewMask(),
		memberNodes:     t.NewMask(),
		scoreWeights:    make([]nodeScoreWeights, len(t.Nodes)),
		minMemoryBand:   math.MaxInt8,
		feasibleNodes:   t.NewMask(),
	}
	for i := range t.Nodes {
		weights := readScoreWeights(&t.Config.Nodes[i])
		a.scoreWeights[i] = weights
		a.minMemoryBand = min(a.minMemoryBand, weights.memoryBand)
		a.maxNodeCores = max(a.maxNodeCores, t.Nodes[i].Cores)
		if a.policy == Priority && weights.jobCount != 0 {
			a.readsJobCount = true
		}
	}
	return a
}

// Policy returns the configured NODEALLOCATIONPOLICY.
func (a *Allocator) Policy() Policy { return a.policy }

// ReadsJobCount reports whether the policy is PRIORITY and the PRIORITYF of some node contains JOBCOUNT.
func (a *Allocator) ReadsJobCount() bool { return a.readsJobCount }

// CallCount returns the number of calls of CollectCandidates, as a measure of the work done.
func (a *Allocator) CallCount() int { return a.callCount }

// ResolvePolicy returns the allocation policy for a job outside backfill. If the job's PolicyOverride is active, it
// also forces the evaluation of the next iteration, because the attempt may clear the override.
func (a *Allocator) ResolvePolicy(j *job.Job) Policy {
	if !j.PolicyOverride.IsActive(a.timeline.Clock.Now) {
		return a.policy
	}
	a.timeline.Tracker.Invalidate()
	return a.policy.ForNamedPartition()
}

// FindFeasibleNodes returns those of nodes that are in the job's pool and pass the node set filter. The
// caller may modify the mask, which is valid until the next call.
func (a *Allocator) FindFeasibleNodes(j *job.Job, nodes nodemask.Mask) nodemask.Mask {
	a.feasibleNodes.Intersect(j.Pool.Nodes, nodes)
	if sets := j.Pool.NodeSets; sets != nil && !sets.IsMandatory {
		a.filterByFeatureSets(j, a.feasibleNodes)
	}
	return a.feasibleNodes
}

// CollectCandidates replaces the allocator's candidates, among which SelectNodes chooses, and returns their total
// capacity. They are the nodes of the job's pool that are in both nodes and readyNodes and have capacity at
// startTime, which may be Immediately. It stops early once candidates that no other node could outrank cover the job.
func (a *Allocator) CollectCandidates(j *job.Job, nodes, readyNodes nodemask.Mask, policy Policy, startTime int64) job.ResourceCount {
	t := a.timeline
	a.callCount++
	a.candidates = a.candidates[:0]
	a.isUnsorted = false
	a.startsInFuture = startTime > t.Clock.Now
	bestAffinity := findBestAffinity(j)
	maxScore := a.getMaxScore(j, policy)
	// For a reservation, Maui ranks node sets by all tasks that fit, not by multiples of ppn.
	roundsToPPN := j.TasksPerNode > 1 && (startTime == Immediately || j.Pool.NodeSets == nil)
	var total, bestTotal job.ResourceCount
	for index := range nodemask.IterateIntersection(j.Pool.Nodes, nodes, readyNodes, policy.prefersLastNode()) {
		node := &t.Nodes[index]
		affinity := timeline.NoAffinity
		var taskCount int32
		var availableUntil int64
		switch {
		case startTime != Immediately:
			taskCount, affinity = a.scanner.ComputeCapacityAt(node, j, startTime)
		case node.FreeCores < j.TasksPerNode || t.OverloadedNodes.Contains(index):
		case !node.HasReservations() && policy != LastAvailable && !j.NeedsScan:
			load := t.ComputeCurrentLoad(node, j)
			taskCount = node.ComputeCapacity(&load, j)
		default:
			taskCount, availableUntil = a.scanner.ComputeCapacityNow(node, j)
			if taskCount > 0 && a.scanner.HasAffinity() {
				affinity = a.scanner.FindAffinity(j, a.countUsableCores(index, j), taskCount)
			}
			// A node with a later booking offers a dedicated job only its ppn, which affects the ranking of node sets.
			if j.Owner.IsDedicated && j.TasksPerNode > 1 && node.HasBookingAfter(t.Clock.Now) {
				taskCount = min(taskCount, j.TasksPerNode)
			}
		}
		if taskCount == 0 {
			continue
		}
		if roundsToPPN {
			taskCount -= taskCount % j.TasksPerNode
		}
		if policy == FirstAvailable {
			affinity = bestAffinity // FIRSTAVAILABLE ignores affinity
		}
		a.candidates = append(a.candidates, candidate{})
		c := &a.candidates[len(a.candidates)-1] // assigning each field is measurably faster than copying a literal
		c.score = a.computeScore(index, policy, availableUntil)
		c.node = index
		c.taskCount = taskCount
		c.tieBreakIndex = int32(len(a.candidates) - 1)
		c.affinity = affinity
		total.Add(job.CountSingleNode(taskCount))
		if affinity != bestAffinity || c.score < maxScore {
			a.isUnsorted = true
			continue
		}
		bestTotal.Add(job.CountSingleNode(taskCount))
		if bestTotal.Covers(j.ResourceCount) {
			break
		}
	}
	return total
}

// findBestAffinity returns the best affinity that any node can have for a job.
func findBestAffinity(j *job.Job) timeline.Affinity {
	if j.Allocations != nil || j.Owner.AccessibleReservedNodes.Overlaps(j.Pool.Nodes) {
		return timeline.PositiveAffinity
	}
	return timeline.NoAffinity
}

// countUsableCores returns the cores of a node that Maui considers for a job: all of them for a preemptor.
func (a *Allocator) countUsableCores(node int32, j *job.Job) int32 {
	if j.Owner.IsPreemptor {
		return a.timeline.Nodes[node].Cores
	}
	return a.stats.CountFreeCores(node)
}
