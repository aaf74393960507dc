package maui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/policy/setting"
)

// ReservedShare is the tasks that a reservation has on one node.
type ReservedShare struct{ Node, TaskCount, TaskCores int }

// HasTask reports whether RESOURCES gives a task any processor. Otherwise Maui reserves nothing.
func (r *Reservation) HasTask() bool {
	_, hasProcessors := r.parseTaskCores()
	return hasProcessors
}

// parseTaskCores returns the PROCS value of RESOURCES, or 0 if a task is a whole node. hasProcessors is false if RESOURCES is
// set, and its PROCS is absent, 0 or not a number.
func (r *Reservation) parseTaskCores() (taskCores int, hasProcessors bool) {
	resources := setting.SRCfg.Resources.Find(r.Settings)
	if resources == nil {
		return 0, true
	}
	for item := range strings.FieldsFuncSeq(resources.Value.String(), func(r rune) bool { return r == ',' || r == '+' || r == ';' }) {
		if countText, isProcs := strings.CutPrefix(item, "PROCS"); isProcs {
			count, _ := strconv.Atoi(strings.TrimLeft(countText, ":="))
			return max(count, 0), count != 0
		}
	}
	return 0, false
}

// allocateNodes sets Nodes, PartialCores, Shares and HasMultiTaskNode. Among the nodes that NODEFEATURES and PARTITION allow,
// Maui takes every host of a HOSTLIST, or else nodes in MINRESOURCE order until they hold TASKCOUNT tasks. Each node
// contributes all the tasks that fit, up to TASKCOUNT, in multiples of TPN. A task is a whole node unless RESOURCES gives its
// processors; RESOURCES without PROCS reserves nothing.
func (r *Reservation) allocateNodes(c *Config) {
	r.Nodes = c.NewNodeSet()
	r.PartialCores = map[int]int{}
	taskCores, hasProcessors := r.parseTaskCores()
	if !hasProcessors {
		return
	}
	getTaskSize := func(nodeIndex int) int { return max(cmp.Or(taskCores, c.Nodes[nodeIndex].Cores), 1) }
	countTasks := func(nodeIndex int) int { return c.Nodes[nodeIndex].Cores / getTaskSize(nodeIndex) }
	requiredTasks := cmp.Or(int(setting.SRCfg.TaskCount.Get(r.Settings)), c.TotalCores)
	taskMultiple := max(int(setting.SRCfg.TPN.Get(r.Settings)), 1)

	listedHosts := c.NewNodeSet()
	for _, entry := range setting.SRCfg.HostList.Get(r.Settings) {
		listedHosts.InPlaceUnion(c.MatchHostPattern(entry))
	}
	takesAllCandidates := listedHosts.Any()
	candidates := r.findReservableNodes(&c.NodeTable, listedHosts, countTasks)
	if !setting.SRCfg.HostList.IsSet(r.Settings) {
		candidates = c.restrictToBestSet(candidates, requiredTasks, countTasks)
	}

	allocatedTasks := 0
	for _, nodeIndex := range c.sortByMinResource(candidates) {
		if allocatedTasks >= requiredTasks && !takesAllCandidates {
			break
		}
		taskCount := min(countTasks(nodeIndex), requiredTasks) / taskMultiple * taskMultiple
		if !c.Cluster.Extensions.ReservesExactCores {
			r.HasMultiTaskNode = r.HasMultiTaskNode || taskCount > 1
		} else if !takesAllCandidates {
			taskCount = min(taskCount, requiredTasks-allocatedTasks)
		}
		if cores := taskCount * getTaskSize(nodeIndex); cores == c.Nodes[nodeIndex].Cores {
			r.Nodes.Set(uint(nodeIndex))
		} else if cores > 0 {
			r.PartialCores[nodeIndex] = cores
		}
		if taskCount > 0 {
			r.Shares = append(r.Shares, ReservedShare{Node: nodeIndex, TaskCount: taskCount, TaskCores: getTaskSize(nodeIndex)})
		}
		allocatedTasks += taskCount
	}
}

// findReservableNodes returns those of listedHosts that have the reservation's NODEFEATURES and are in its PARTITION, which may
// be ALL, or without one in the partition where they hold the most tasks. countTasks gives the tasks that a node holds. With a
// TASKCOUNT, an empty listedHosts means all nodes.
func (r *Reservation) findReservableNodes(table *NodeTable, listedHosts *bitset.BitSet, countTasks func(nodeIndex int) int) *bitset.BitSet {
	nodes := listedHosts.Clone()
	if nodes.None() && setting.SRCfg.TaskCount.Get(r.Settings) > 0 {
		nodes.InPlaceUnion(table.allNodes)
	}
	for _, feature := range setting.SRCfg.NodeFeatures.Get(r.Settings) {
		nodes.InPlaceIntersection(table.NodesWithFeature(feature))
	}
	partition := string(setting.SRCfg.Partition.Get(r.Settings))
	if partition == "ALL" {
		return nodes
	}
	largest := table.NewNodeSet()
	maxTaskCount := 0
	for i, name := range table.Partitions {
		members := nodes.Intersection(table.nodesByPartition[i])
		taskCount := 0
		for nodeIndex := range members.EachSet() {
			taskCount += countTasks(int(nodeIndex))
		}
		if (partition == "" || partition == name) && taskCount > maxTaskCount {
			largest = members
			maxTaskCount = taskCount
		}
	}
	return largest
}

// sortByMinResource returns the indexes of nodes in the order of NODEALLOCATIONPOLICY MINRESOURCE: by
// memory band, and within a band the last node first.
func (t *NodeTable) sortByMinResource(nodes *bitset.BitSet) []int {
	indexes := make([]int, 0, nodes.Count())
	for i := range nodes.EachSet() {
		indexes = append(indexes, int(i))
	}
	slices.Reverse(indexes)
	slices.SortStableFunc(indexes, func(a, b int) int { return t.Nodes[a].MemoryBand() - t.Nodes[b].MemoryBand() })
	return indexes
}
