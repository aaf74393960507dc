package maui

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/policy/setting"
)

// ListNodeSets returns the node sets of NODESETLIST, or of every feature if that is unset. Maui keeps
// a job within one set if it can. The result is nil unless NODESETPOLICY is ONEOF or FIRSTOF and
// NODESETATTRIBUTE is FEATURE.
func (c *Config) ListNodeSets() []*bitset.BitSet {
	parameters := c.Cluster.Maui.Parameters
	setPolicy := setting.Maui.NodeSetPolicy.Get(parameters)
	if setPolicy != "ONEOF" && setPolicy != "FIRSTOF" || setting.Maui.NodeSetAttribute.Get(parameters) != "FEATURE" {
		return nil
	}
	return c.ListFeatureSets(setting.Maui.NodeSetList.Get(parameters))
}

// NodeSetPriority is a value of NODESETPRIORITYTYPE.
type NodeSetPriority string

// NodeSetPriority returns the configured NODESETPRIORITYTYPE.
func (c *Config) NodeSetPriority() NodeSetPriority {
	return NodeSetPriority(setting.Maui.NodeSetPriorityType.Get(c.Cluster.Maui.Parameters))
}

// SelectSet returns the index of the node set that Maui chooses among setCount sets, or -1 if none is sufficient.
// countTasks returns how many of the job's tasks a set can take, and whether that is enough for the job.
func (p NodeSetPriority) SelectSet(setCount int, countTasks func(index int) (taskCount int, isSufficient bool)) int {
	bestIndex := -1
	bestTaskCount := 0
	for index := range setCount {
		taskCount, isSufficient := countTasks(index)
		if isSufficient && (bestIndex < 0 || p.isBetter(taskCount, bestTaskCount)) {
			bestIndex = index
			bestTaskCount = taskCount
		}
	}
	return bestIndex
}

// isBetter reports whether a set with taskCount tasks replaces an earlier one with earlierTaskCount.
func (p NodeSetPriority) isBetter(taskCount, earlierTaskCount int) bool {
	switch p {
	case "BESTFIT":
		return taskCount < earlierTaskCount
	case "WORSTFIT":
		return taskCount > earlierTaskCount
	}
	return p != "BESTRESOURCE"
}

// restrictToBestSet returns those of nodes that are in the node set that Maui chooses for
// requiredTasks tasks, or all of them if no set is sufficient.
func (c *Config) restrictToBestSet(nodes *bitset.BitSet, requiredTasks int, countNodeTasks func(nodeIndex int) int) *bitset.BitSet {
	sets := c.ListNodeSets()
	best := c.NodeSetPriority().SelectSet(len(sets), func(index int) (int, bool) {
		taskCount := 0
		for nodeIndex := range nodes.Intersection(sets[index]).EachSet() {
			taskCount += countNodeTasks(int(nodeIndex))
		}
		return taskCount, taskCount >= requiredTasks
	})
	if best < 0 {
		return nodes
	}
	return nodes.Intersection(sets[best])
}
