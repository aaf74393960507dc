package allocation

import (
	"math"
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// AddPreemptedCandidates appends the cores that preemption has freed for j to the collected candidates,
// so one node may appear several times. Such nodes rank last, except under FIRSTAVAILABLE.
func (a *Allocator) AddPreemptedCandidates(j *job.Job, freed []job.NodeAllocation, policy Policy) {
	if policy.prefersLastNode() {
		slices.Reverse(a.candidates)
	}
	idleCount := len(a.candidates)
	isPreempted := map[int32]bool{}
	for _, allocation := range freed {
		if j.Pool.Nodes.Contains(allocation.Node) {
			a.candidates = append(a.candidates, candidate{node: allocation.Node, taskCount: allocation.Cores})
			isPreempted[allocation.Node] = true
		}
	}
	if policy == FirstAvailable && !j.IsPacked {
		// Maui traverses the list once for each affinity class, and takes the same nodes each time.
		a.candidates = slices.Repeat(a.candidates, int(timeline.PreemptedNode-timeline.RequiredHost)+1)
	}
	claimedTasks := map[int32]int32{}
	for i := range a.candidates {
		c := &a.candidates[i]
		a.clampToFreeResources(j, c, claimedTasks)
		switch {
		case policy == FirstAvailable:
			c.affinity = timeline.NoAffinity
		case !isPreempted[c.node]:
		case policy != LastAvailable:
			c.affinity = timeline.PreemptedNode
			c.score = a.computeScore(c.node, policy, 0)
		default:
			c.affinity = timeline.PreemptedNode
			if i >= idleCount {
				c.score = math.Inf(1)
			}
		}
		c.tieBreakIndex = int32(i)
		if policy.prefersLastNode() {
			c.tieBreakIndex = -c.tieBreakIndex
		}
	}
	a.isUnsorted = true
}

// clampToFreeResources limits a candidate to the cores and memory that its node has left after the earlier candidates
// in claimedTasks, and adds the candidate's claim there. Maui omits this check, and oversubscribes the node.
func (a *Allocator) clampToFreeResources(j *job.Job, c *candidate, claimedTasks map[int32]int32) {
	node := &a.timeline.Nodes[c.node]
	freeTasks := node.ComputeCapacity(&timeline.Load{Cores: node.Used.Cores, Memory: node.Used.Memory}, j) - claimedTasks[c.node]
	if j.IsExclusive && node.Used.Jobs > 0 {
		freeTasks = 0
	}
	if c.taskCount >= j.TasksPerNode {
		c.taskCount = max(min(c.taskCount, freeTasks), 0)
	}
	if j.IsPacked {
		claimedTasks[c.node] += c.taskCount
	} else if c.taskCount >= j.TasksPerNode {
		claimedTasks[c.node] += j.TasksPerNode
	}
}

// isNodeExhausted reports whether Maui skips a further candidate of a preempted node, because it has already selected one
// there. It never does under PRIORITY, nor under LASTAVAILABLE and ReverseOrder if the selected one has room for more than the
// whole job.
func (a *Allocator) isNodeExhausted(node int32, j *job.Job, policy Policy) bool {
	return policy != Priority && slices.ContainsFunc(a.selected, func(c candidate) bool {
		return c.node == node && (policy != LastAvailable && policy != ReverseOrder || int(c.taskCount) <= j.Tasks)
	})
}
