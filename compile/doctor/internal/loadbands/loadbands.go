// Package loadbands predicts which queued jobs NODEALLOCATIONPOLICY CPULOAD stalls at the current load. Maui groups the
// nodes into bands of nearly equal free capacity, tries only the best two, and never combines them.
package loadbands

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Bands describes the two best load bands of the nodes that could take a job now. A load band is a group of nodes with nearly
// equal free capacity.
type Bands struct {
	StallsJob     bool       // the nodes together fit the job, but neither band does
	NodeCounts    [2]int     // of the best band, and of the second best
	BoundaryRange diag.Range // the load of the best node outside the first band
}

// nodeCandidate is a node with a free processor, as CPULOAD scores it.
type nodeCandidate struct {
	index     uint
	score     float64 // its processors, minus the greater of its busy processors and its load
	freeCores int
	loadRange diag.Range
}

// Calculator computes load bands, once for each distinct request and set of feasible nodes.
type Calculator struct {
	state      *clusterstate.State
	candidates []nodeCandidate // in descending order of score
	cache      map[bandsKey]Bands
}

type bandsKey struct {
	nodeCount, ppn int
	feasibleNodes  *bitset.BitSet // jobs of one queue with equal feasible nodes share the set
}

// NewCalculator scores the nodes that are in service and have a free processor. It takes a node's load from pbsnodes, or else from
// diagnose -n, and skips a node whose load is unknown.
func NewCalculator(s *clusterstate.State) *Calculator {
	calculator := &Calculator{state: s, cache: map[bandsKey]Bands{}}
	for index, node := range s.Cluster.Nodes.All() {
		load, hasLoad := node.Load()
		busyCores := node.BusyCores()
		loadRange := setting.NodeReport.Load.GetRange(node.State)
		if !hasLoad {
			mauiNode := s.MauiNodes.Get(node.Name)
			if mauiNode == nil || mauiNode.Load < 0 || mauiNode.State.IsOutOfService() {
				continue
			}
			load = mauiNode.Load
			busyCores = mauiNode.Cores - mauiNode.FreeCores
			loadRange = mauiNode.Range
		}
		if freeCores := node.Cores() - max(busyCores, int(load)); freeCores > 0 && !node.IsOutOfService() {
			score := float64(node.Cores()) - max(float64(busyCores), load)
			calculator.candidates = append(calculator.candidates, nodeCandidate{index: uint(index), score: score, freeCores: freeCores, loadRange: loadRange})
		}
	}
	slices.SortStableFunc(calculator.candidates, func(a, b nodeCandidate) int { return cmp.Compare(b.score, a.score) })
	return calculator
}

// ComputeBands returns the load bands that stall job. It returns the zero value if they do not, or unless the job is
// feasible and has a single request for several nodes.
func (c *Calculator) ComputeBands(job *clusterstate.QueuedJob) Bands {
	if !job.IsFeasible || len(c.candidates) == 0 || len(job.Nodes) != 1 || job.Nodes.Nodes() == 1 {
		return Bands{}
	}
	key := bandsKey{nodeCount: job.Nodes[0].Count, ppn: job.Nodes[0].PPN, feasibleNodes: c.state.GetFeasibleNodes(job)}
	bands, found := c.cache[key]
	if !found {
		bands = c.splitCandidates(job.Nodes[0], key.feasibleNodes)
		c.cache[key] = bands
	}
	return bands
}

// splitCandidates groups the feasible nodes that have chunk.PPN free processors into load bands. It returns the zero value
// unless those nodes fit chunk together, and neither of the two best bands does alone.
func (c *Calculator) splitCandidates(chunk policy.Chunk, feasibleNodes *bitset.BitSet) Bands {
	fitsJob := func(candidates []*nodeCandidate) bool {
		taskCount := 0
		for _, candidate := range candidates {
			taskCount += c.state.CountTasks(chunk, candidate.freeCores)
		}
		return taskCount >= chunk.Count
	}
	usable := make([]*nodeCandidate, 0, len(c.candidates))
	for i := range c.candidates {
		if candidate := &c.candidates[i]; candidate.freeCores >= chunk.PPN && feasibleNodes.Test(candidate.index) {
			usable = append(usable, candidate)
		}
	}
	if !fitsJob(usable) {
		return Bands{}
	}
	bands := maui.SplitLoadBands(usable, func(candidate *nodeCandidate) float64 { return candidate.score })
	if fitsJob(bands[0]) || fitsJob(bands[1]) {
		return Bands{}
	}
	return Bands{StallsJob: true, NodeCounts: [2]int{len(bands[0]), len(bands[1])}, BoundaryRange: usable[len(bands[0])].loadRange}
}
