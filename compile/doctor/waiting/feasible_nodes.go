package waiting

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/feasibility"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy"
)

// GetFeasibleNodes returns the nodes on which job may run, or nil if it is infeasible or they are unknown. The
// result is shared, and must not be modified.
func GetFeasibleNodes(cache *feasibility.Cache, job *policy.Job) *bitset.BitSet {
	if len(job.Nodes) == 0 {
		return nil
	}
	return cache.GetResult(job).Nodes
}

// newNodeSet returns the set of those hosts of slots that the cluster has.
func newNodeSet(config *maui.Config, slots []policy.Slots) *bitset.BitSet {
	nodes := config.NewNodeSet()
	for _, hostSlots := range slots {
		if index, found := config.FindNodeIndex(hostSlots.Host); found {
			nodes.Set(uint(index))
		}
	}
	return nodes
}

// mayUseAnyNode reports whether nodes may include a feasible node of job. It is true if nodes is nil, which means unknown, or
// if job has no known feasible nodes.
func mayUseAnyNode(cache *feasibility.Cache, job *policy.Job, nodes *bitset.BitSet) bool {
	if nodes == nil {
		return true
	}
	feasible := GetFeasibleNodes(cache, job)
	return feasible == nil || feasible.IntersectionCardinality(nodes) > 0
}
