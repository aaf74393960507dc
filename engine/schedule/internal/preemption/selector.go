// Package preemption selects the running jobs that Maui requeues to make room for a preemptor. It
// requeues nothing itself.
package preemption

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodestats"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// Selector selects victims among the running jobs of a timeline.
type Selector struct {
	timeline *timeline.Timeline
	stats    *nodestats.Table
	scanner  timeline.Scanner

	// The buffers of findCandidates.
	victims       []Victim
	victimNumbers []int32 // by job ID: the index in victims plus 1, or 0
	listedIndexes []int32 // into victims
	candidates    []Victim
	jobsOnNode    []*job.Job
}

// Search describes a preemptor for which the idle nodes are not enough.
type Search struct {
	Preemptor     *job.Job
	Partition     int
	FeasibleNodes nodemask.Mask     // where the preemptor could run
	SearchedNodes nodemask.Mask     // where to look for victims
	IdleCapacity  job.ResourceCount // what FeasibleNodes offer it without preemption
}

// Victim is a job to requeue.
type Victim struct {
	Job         *job.Job
	Allocations []job.NodeAllocation // on the searched nodes
	resources   job.ResourceCount    // the sum of Allocations
	isListed    bool                 // it was found on a node that does not appear idle
}

// NewSelector returns a selector that finds the jobs on each node in stats.
func NewSelector(t *timeline.Timeline, stats *nodestats.Table) Selector {
	return Selector{timeline: t, stats: stats, scanner: timeline.NewScanner(t)}
}

// SelectVictims returns the jobs that Maui requeues, lowest priority per task first, and whether they free enough for the
// preemptor. It returns none if the idle and the preemptible cores together cannot cover the preemptor. Maui then counts only
// the victims' cores, and requeues all candidates even if those are too few. The result is valid until the next call.
func (s *Selector) SelectVictims(search Search) (victims []Victim, isSufficient bool) {
	j := search.Preemptor
	var emptyCapacity, reachable job.ResourceCount
	for node := range search.FeasibleNodes.All() {
		emptyCapacity.Add(job.CountSingleNode(s.timeline.Nodes[node].ComputeEmptyCapacity(j) / j.TasksPerNode * j.TasksPerNode))
		if !s.timeline.OverloadedNodes.Contains(node) {
			reachable.Add(job.CountSingleNode(s.stats.CountFreeCores(node)))
		}
	}
	if !emptyCapacity.Covers(j.ResourceCount) {
		return nil, false
	}
	candidates, usable := s.findCandidates(j, search.SearchedNodes)
	reachable.Add(usable)
	missing := j.ResourceCount
	missing.Subtract(search.IdleCapacity)
	var preemptible job.ResourceCount
	for _, candidate := range candidates {
		preemptible.Add(candidate.resources)
	}
	if !reachable.Covers(j.ResourceCount) || !preemptible.Covers(missing) || !s.stats.SnapshotHasCores(j.Tasks-usable.Tasks, search.Partition) {
		return nil, false
	}

	slices.SortStableFunc(candidates, func(a, b Victim) int { return cmp.Compare(a.computeCost(), b.computeCost()) })
	missing.Tasks = j.Tasks // Maui does not credit idle cores here
	var freed job.ResourceCount
	for i, candidate := range candidates {
		freed.Add(candidate.resources)
		if freed.Covers(missing) {
			return candidates[:i+1], true
		}
	}
	return candidates, false
}

// computeCost returns the victim's priority per task. Maui preempts the lowest first.
func (v *Victim) computeCost() int64 { return v.Job.Priority / int64(v.resources.Tasks) }

// findCandidates returns the rerunnable preemptees on nodes whose priority is below that of j, in node order, and the sum of
// their cores on the nodes that j could use without them. It omits a job that is only on nodes that appear idle. If it meets a
// preemptee of at least that priority, it forces the evaluation of the next iteration.
func (s *Selector) findCandidates(j *job.Job, nodes nodemask.Mask) (candidates []Victim, usable job.ResourceCount) {
	s.victims = s.victims[:0]
	s.listedIndexes = s.listedIndexes[:0]
	for node := range nodes.All() {
		appearsIdle := s.stats.AppearsIdle(node)
		preemptibleCores := int32(0)
		s.jobsOnNode = s.jobsOnNode[:0]
		for _, other := range s.stats.GetJobSlots(node) {
			if other == nil || !other.Owner.IsPreemptee || other.IsNotRerunnable {
				continue
			}
			if other.Priority >= j.Priority {
				s.timeline.Tracker.Invalidate() // the preemptor's priority may overtake it
				continue
			}
			index := s.getOrAddVictim(other)
			victim := &s.victims[index]
			if !appearsIdle && !victim.isListed {
				victim.isListed = true
				s.listedIndexes = append(s.listedIndexes, index)
			}
			cores := other.FindCoresOn(node)
			victim.Allocations = append(victim.Allocations, job.NodeAllocation{Node: node, Cores: cores})
			victim.resources.Add(job.CountSingleNode(cores))
			s.jobsOnNode = append(s.jobsOnNode, other)
			preemptibleCores += cores
		}
		if preemptibleCores > 0 && !appearsIdle && s.scanner.FitsWithout(&s.timeline.Nodes[node], j, s.jobsOnNode) {
			usable.Add(job.CountSingleNode(preemptibleCores))
		}
	}
	for i := range s.victims {
		s.victimNumbers[s.victims[i].Job.ID] = 0
	}
	s.candidates = s.candidates[:0]
	for _, index := range s.listedIndexes {
		s.candidates = append(s.candidates, s.victims[index])
	}
	return s.candidates, usable
}

// getOrAddVictim returns the index of a job in s.victims, to which it adds the job at the first call.
func (s *Selector) getOrAddVictim(j *job.Job) int32 {
	if missingCount := int(j.ID) + 1 - len(s.victimNumbers); missingCount > 0 {
		s.victimNumbers = append(s.victimNumbers, make([]int32, missingCount)...)
	}
	if s.victimNumbers[j.ID] == 0 {
		index := len(s.victims)
		s.victims = slices.Grow(s.victims, 1)[:index+1]
		s.victims[index] = Victim{Job: j, Allocations: s.victims[index].Allocations[:0]}
		s.victimNumbers[j.ID] = int32(index + 1)
	}
	return s.victimNumbers[j.ID] - 1
}
