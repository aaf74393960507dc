package timeline

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
)

// Histogram counts nodes by their number of free cores.
type Histogram struct {
	nodeCounts []int32 // by free cores; the last element also counts all larger values
	totalCores int
}

// maxHistogramCores bounds the size of a Histogram.
const maxHistogramCores = 256

func newHistogram(maxNodeCores int32) Histogram {
	return Histogram{nodeCounts: make([]int32, min(max(maxNodeCores, 1), maxHistogramCores)+1)}
}

// MoveNode records that the free cores of one node have changed.
func (h *Histogram) MoveNode(oldCores, newCores int32) {
	lastBin := int32(len(h.nodeCounts) - 1)
	h.nodeCounts[min(oldCores, lastBin)]--
	h.nodeCounts[min(newCores, lastBin)]++
	h.totalCores += int(newCores - oldCores)
}

// CopyFrom overwrites h with other.
func (h *Histogram) CopyFrom(other *Histogram) {
	h.nodeCounts = append(h.nodeCounts[:0], other.nodeCounts...)
	h.totalCores = other.totalCores
}

// Capacity is a cumulative Histogram. It ignores features, memory and users, so it can prove only that
// a job does not fit.
type Capacity struct {
	nodesWithAtLeast []int32 // by free cores
	totalCores       int
}

// SetFrom overwrites c with the cumulative form of h.
func (c *Capacity) SetFrom(h *Histogram) {
	if len(c.nodesWithAtLeast) != len(h.nodeCounts) {
		c.nodesWithAtLeast = make([]int32, len(h.nodeCounts))
	}
	c.totalCores = h.totalCores
	sums := c.nodesWithAtLeast
	sum := int32(0)
	for i, count := range slices.Backward(h.nodeCounts) {
		sum += count
		sums[i] = sum
	}
}

// MayFit returns false if the free cores cannot hold a job with these attributes.
func (c *Capacity) MayFit(a *job.Attributes) bool {
	return a.Tasks <= c.totalCores && a.Nodes <= int(c.nodesWithAtLeast[min(int(a.TasksPerNode), len(c.nodesWithAtLeast)-1)])
}

// freeCores summarizes the FreeCores of all nodes.
type freeCores struct {
	histogram       Histogram
	capacity        Capacity
	isCapacityValid bool
	thresholds      []freeThreshold // one for each TasksPerNode above 1 that has been queried
}

// freeThreshold is the nodes with at least minCores free cores.
type freeThreshold struct {
	minCores int32
	nodes    nodemask.Mask
}

// updateFreeCores recomputes a node's FreeCores and the summaries after its running jobs have changed.
func (t *Timeline) updateFreeCores(index int32) {
	node := &t.Nodes[index]
	cores := max(node.Cores-node.Used.Cores, 0) // a live node may be oversubscribed
	if node.Used.Jobs >= node.maxJobs {
		cores = 0
	}
	t.free.histogram.MoveNode(node.FreeCores, cores)
	t.free.isCapacityValid = false
	for _, threshold := range t.free.thresholds {
		if isMember := cores >= threshold.minCores; isMember != (node.FreeCores >= threshold.minCores) {
			threshold.nodes.Set(index, isMember)
		}
	}
	node.FreeCores = cores
	t.FreeNodes.Set(index, cores > 0)
	t.unchangedNodes.Set(index, false)
}

// FreeCoreCount returns the sum of all nodes' FreeCores.
func (t *Timeline) FreeCoreCount() int { return t.free.histogram.totalCores }

// FreeHistogram returns the histogram of all nodes, which the caller must not modify.
func (t *Timeline) FreeHistogram() *Histogram { return &t.free.histogram }

// FreeCapacity returns the capacity of all nodes. It is valid until a job starts or ends.
func (t *Timeline) FreeCapacity() *Capacity {
	if !t.free.isCapacityValid {
		t.free.capacity.SetFrom(&t.free.histogram)
		t.free.isCapacityValid = true
	}
	return &t.free.capacity
}

// CountFreeCores overwrites result with the histogram of nodes.
func (t *Timeline) CountFreeCores(result *Histogram, nodes nodemask.Mask) {
	result.CopyFrom(&t.free.histogram) // for its size
	clear(result.nodeCounts)
	result.totalCores = 0
	lastBin := int32(len(result.nodeCounts) - 1)
	for node := range nodes.All() {
		cores := t.Nodes[node].FreeCores
		result.nodeCounts[min(cores, lastBin)]++
		result.totalCores += int(cores)
	}
}

// GetNodesWithFreeCores returns the nodes that have at least minCores free cores, and at least one. The timeline keeps the mask
// up to date from the first call on, so the caller must not modify it.
func (t *Timeline) GetNodesWithFreeCores(minCores int32) nodemask.Mask {
	if minCores <= 1 {
		return t.FreeNodes
	}
	for _, threshold := range t.free.thresholds {
		if threshold.minCores == minCores {
			return threshold.nodes
		}
	}
	nodes := t.NewMask()
	for node := range t.FreeNodes.All() {
		nodes.Set(node, t.Nodes[node].FreeCores >= minCores)
	}
	t.free.thresholds = append(t.free.thresholds, freeThreshold{minCores: minCores, nodes: nodes})
	return nodes
}
