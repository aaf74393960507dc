package placement

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/policy"
)

// resizedNode holds a node's capacity on each of two sites.
type resizedNode [2]maui.NodeCapacity

// listResizedNodes returns the distinct pairs of unequal capacities of the nodes that both sites have.
func listResizedNodes(oldConfig, newConfig *maui.Config) []resizedNode {
	var resized []resizedNode
	isListed := map[resizedNode]bool{}
	for oldIndex := range oldConfig.Nodes {
		if newIndex, exists := newConfig.FindNodeIndex(oldConfig.Nodes[oldIndex].Name); exists {
			pair := resizedNode{oldConfig.EstimateCapacity(oldIndex, 0), newConfig.EstimateCapacity(newIndex, 0)}
			if pair[0] != pair[1] && !isListed[pair] {
				isListed[pair] = true
				resized = append(resized, pair)
			}
		}
	}
	return resized
}

// dependsOnResizedNodes reports whether some job between two corners of a cell may fit a node differently on
// the two sites. If not, the cell has no differing placement, however many placements it has.
func (s *diffSweep) dependsOnResizedNodes(low, high space.Point) bool {
	isExactNode := s.sites[0].Maui.ExactNode
	// countTasks returns 0 for a node that is too small, and 1 for any other unless Maui packs the job's tasks.
	countTasks := func(node *resizedNode, job *policy.Job) (counts [2]int) {
		ppn := job.Nodes[0].PPN
		for site := range counts {
			counts[site] = node[site].CountTasks(job)
			if counts[site] < ppn {
				counts[site] = 0
			} else if !maui.CanPackTasks(ppn, isExactNode) {
				counts[site] = 1
			}
		}
		return counts
	}
	return slices.ContainsFunc(s.resizedNodes, func(node resizedNode) bool {
		maxCounts := countTasks(&node, s.makeJob(0, low, high))
		return maxCounts[0] != maxCounts[1] || maxCounts != countTasks(&node, s.makeJob(0, high, low))
	})
}
