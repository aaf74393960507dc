package allocation

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
)

// filterByFeatureSets removes from feasibleNodes each node that is in no node set whose feasible nodes could hold the job when
// empty. Like Maui, it removes none if no set has room for the job's tasks.
func (a *Allocator) filterByFeatureSets(j *job.Job, feasibleNodes nodemask.Mask) {
	clear(a.keptNodes)
	onEmptyNodes := *j
	onEmptyNodes.ReservationSearchAt = 0 // so that later bookings do not count
	hasEnoughTasks := false
	for _, set := range j.Pool.NodeSets.Filtering {
		var total job.ResourceCount
		for node := range a.memberNodes.Intersect(set, feasibleNodes).All() {
			total.Add(job.CountSingleNode(a.timeline.Nodes[node].ComputeEmptyCapacity(&onEmptyNodes)))
			if total.Covers(j.ResourceCount) {
				a.keptNodes.AddAll(a.memberNodes)
				break
			}
		}
		if total.Tasks >= j.Tasks {
			hasEnoughTasks = true
		}
	}
	if hasEnoughTasks {
		copy(feasibleNodes, a.keptNodes)
	}
}

// keepBestNodeSet returns the candidates in the node set that NODESETPRIORITYTYPE chooses among those that cover the job. It
// filters candidates in place and, unless sets are mandatory, appends the others to a.rejected. If no set covers the job, it
// returns all candidates, or none if sets are mandatory. Under ANYOF it chooses no set, and returns all candidates if the
// listed sets together have room for the job, or else none.
func (a *Allocator) keepBestNodeSet(j *job.Job, candidates []candidate) []candidate {
	sets := j.Pool.NodeSets
	listedSets := sets.Listed
	if sets.IsAnyOf {
		return keepIfSetsCover(j, candidates)
	}
	bestIndex := a.nodeSetPriority.SelectSet(len(listedSets), func(index int) (int, bool) {
		var total job.ResourceCount
		for _, c := range candidates {
			if listedSets[index].Contains(c.node) {
				total.Add(job.CountSingleNode(c.taskCount))
			}
		}
		return total.Tasks, total.Covers(j.ResourceCount)
	})
	switch {
	case bestIndex < 0 && sets.IsMandatory:
		return nil
	case bestIndex < 0:
		return candidates
	}
	kept := candidates[:0]
	for _, c := range candidates {
		if listedSets[bestIndex].Contains(c.node) {
			kept = append(kept, c)
		} else if !sets.IsMandatory {
			a.rejected = append(a.rejected, c)
		}
	}
	return kept
}

// keepIfSetsCover implements a mandatory NODESETPOLICY ANYOF: it returns all candidates if those in the listed sets
// together have room for the job's tasks, and otherwise none.
func keepIfSetsCover(j *job.Job, candidates []candidate) []candidate {
	taskCount := 0
	for _, c := range candidates {
		if slices.ContainsFunc(j.Pool.NodeSets.Listed, func(set nodemask.Mask) bool { return set.Contains(c.node) }) {
			taskCount += int(c.taskCount)
		}
	}
	if taskCount < j.Tasks {
		return nil
	}
	return candidates
}
