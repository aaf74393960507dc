package allocation

import (
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// SelectNodes chooses a job's nodes among the candidates of the last CollectCandidates, which it consumes, or returns
// nil. If the first round does not cover the job, Maui makes a second from scratch among the candidates that the
// first rejected. The result is valid until the next call.
func (a *Allocator) SelectNodes(j *job.Job, policy Policy) []job.NodeAllocation {
	a.rejected = a.rejected[:0]
	candidates := a.candidates
	if j.Pool.NodeSets != nil {
		candidates = a.keepBestNodeSet(j, candidates)
	}
	if !a.runSelectionRound(j, candidates, policy) {
		a.candidates, a.rejected = a.rejected, a.candidates[:0]
		a.isUnsorted = true
		if !a.runSelectionRound(j, a.candidates, policy) {
			return nil
		}
	}
	return a.distributeTasks(j)
}

// runSelectionRound takes candidates in order of preference until a.selected covers the job, and reports whether it does. It
// appends to a.rejected those with room for less than the job's ppn, and under CPULOAD those outside the best load band. It
// overwrites candidates.
func (a *Allocator) runSelectionRound(j *job.Job, candidates []candidate, policy Policy) bool {
	switch policy {
	case Priority:
		a.scoreByPriority(j, candidates)
	case CPULoad:
		candidates = a.keepBestLoadBands(candidates)
	}
	a.selected = a.selected[:0]
	if a.isUnsorted {
		for i := len(candidates)/2 - 1; i >= 0; i-- {
			siftDown(candidates, i)
		}
	}
	var total job.ResourceCount
	for len(candidates) > 0 && !total.Covers(j.ResourceCount) {
		c := candidates[0]
		if a.isUnsorted {
			last := len(candidates) - 1
			candidates[0] = candidates[last]
			candidates = candidates[:last]
			siftDown(candidates, 0)
		} else {
			candidates = candidates[1:]
		}
		switch {
		case c.taskCount < j.TasksPerNode:
			a.rejected = append(a.rejected, c)
		case c.affinity != timeline.PreemptedNode || !a.isNodeExhausted(c.node, j, policy):
			a.selected = append(a.selected, c)
			total.Add(job.CountSingleNode(c.taskCount))
		}
	}
	return total.Covers(j.ResourceCount)
}

// keepBestLoadBands returns the candidates that are in the load band of the best one of their affinity, and appends the others
// to a.rejected. Of the hosts that the job names, it keeps each with a positive score. It overwrites candidates.
func (a *Allocator) keepBestLoadBands(candidates []candidate) []candidate {
	var bestScores [timeline.PreemptedNode - timeline.RequiredHost + 1]float64 // by affinity
	for i := range candidates {
		if c := &candidates[i]; c.affinity != timeline.RequiredHost && c.score > bestScores[c.affinity-timeline.RequiredHost] {
			bestScores[c.affinity-timeline.RequiredHost] = c.score
		}
	}
	kept := candidates[:0]
	for _, c := range candidates {
		if maui.IsInLoadBand(c.score, bestScores[c.affinity-timeline.RequiredHost]) {
			kept = append(kept, c)
		} else {
			a.rejected = append(a.rejected, c)
		}
	}
	return kept
}

// outranks reports whether c is allocated before other: by affinity, then by score, then by tieBreakIndex.
func (c *candidate) outranks(other *candidate) bool {
	if c.affinity != other.affinity {
		return c.affinity < other.affinity
	}
	return c.score > other.score || c.score == other.score && c.tieBreakIndex < other.tieBreakIndex
}

// siftDown restores the heap property below index i. A heap is faster than a sort here, because most
// jobs need only the first few candidates.
func siftDown(heap []candidate, i int) {
	for child := 2*i + 1; child < len(heap); child = 2*i + 1 {
		if child+1 < len(heap) && heap[child+1].outranks(&heap[child]) {
			child++
		}
		if !heap[child].outranks(&heap[i]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
		i = child
	}
}

// distributeTasks returns the allocations that divide a job's tasks among the selected nodes, in a buffer that the next call
// reuses. A job that is not packed takes its ppn on each. A packed job fills them in order. If it has a node count from a
// preempted run, each node takes an even share where that is possible, and otherwise as many tasks as leave one for each
// remaining node.
func (a *Allocator) distributeTasks(j *job.Job) []job.NodeAllocation {
	a.allocations = a.allocations[:0]
	evenShare, remainder, isEven := a.findEvenShare(j)
	remainingTasks := j.Tasks
	for i, c := range a.selected {
		capacity := int(c.taskCount)
		var taskCount int
		switch {
		case !j.IsPacked:
			taskCount = int(j.TasksPerNode)
		case isEven:
			extraTasks := min(max(capacity-evenShare, 0), remainder)
			remainder -= extraTasks
			taskCount = min(capacity, evenShare+extraTasks, remainingTasks)
		default:
			taskCount = min(capacity, remainingTasks-max(j.Nodes-i-1, 0))
		}
		a.allocations = append(a.allocations, job.NodeAllocation{Node: c.node, Cores: int32(taskCount)})
		remainingTasks -= taskCount
		if remainingTasks == 0 {
			break
		}
	}
	return a.allocations
}

// findEvenShare divides the tasks of a packed job by its node count, and reports whether the selected nodes can hold that
// distribution. It returns false for a job that is not packed or has no node count.
func (a *Allocator) findEvenShare(j *job.Job) (share, remainder int, isPossible bool) {
	if !j.IsPacked || j.Nodes == 0 {
		return 0, 0, false
	}
	share = j.Tasks / j.Nodes
	remainder = j.Tasks % j.Nodes
	var usable job.ResourceCount
	for _, c := range a.selected {
		if int(c.taskCount) >= share {
			usable.Add(job.CountSingleNode(c.taskCount))
		}
	}
	return share, remainder, usable.Nodes*share >= j.Tasks && usable.Tasks-usable.Nodes*share >= remainder
}
