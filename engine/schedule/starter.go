package schedule

import (
	"github.com/qpolicy/qpolicy/engine/schedule/internal/allocation"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/preemption"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// startPhase is the phase of an iteration that starts a job. It determines where a preemptor seeks victims.
type startPhase uint8

const (
	reservationPhase startPhase = iota // nowhere: a job whose reservation is due does not preempt
	priorityPhase                      // on the job's feasible nodes
	backfillPhase                      // on all nodes of the window, even those that the job cannot use
)

// starter makes one phase's attempts to start a job. It implements backfill.Starter.
type starter struct {
	scheduler *scheduler
	phase     startPhase
}

// TryStart starts a job on some of nodes if it can, and says why not otherwise. A preemptor may requeue other jobs,
// even if it then does not start. Failures are cached, so the caller must increment the tracker's version before it
// passes nodes that were not in its previous call.
func (st starter) TryStart(j *job.Job, partition *timeline.Partition, nodes nodemask.Mask, policy allocation.Policy) allocation.Result {
	s := st.scheduler
	if !j.Owner.IsPreemptor && s.allocator.IsKnownToFail(j) {
		return allocation.NoCapacity
	}
	if j.MultiRequest != nil {
		return st.tryStartMultiRequest(j, partition, nodes, policy)
	}
	if hasCapacity := st.AcquireCapacity(j, partition, nodes, policy); !hasCapacity {
		return allocation.NoCapacity
	}
	allocations := s.allocator.SelectNodes(j, policy)
	if allocations == nil {
		s.tracker.Invalidate()
		j.PolicyOverride.SetFromNextIteration(partition.Index != 0, s.clock.Now)
		return allocation.NotSelected
	}
	s.startJob(j, partition, allocations, st.phase)
	return allocation.Allocated
}

// tryStartMultiRequest starts a job whose node specification has "+" on some of nodes if it can. If Maui selects cores that are
// not free, it defers the job and returns NoCapacity. Such a job never preempts.
func (st starter) tryStartMultiRequest(j *job.Job, partition *timeline.Partition, nodes nodemask.Mask, policy allocation.Policy) allocation.Result {
	s := st.scheduler
	allocations, result := s.allocator.AllocateMultiRequest(j, nodes, policy)
	switch result {
	case allocation.Allocated:
		s.startJob(j, partition, allocations, st.phase)
	case allocation.Overcommitted:
		s.deferJob(j)
		return allocation.NoCapacity
	}
	return result
}

// AcquireCapacity collects in the allocator the candidates among nodes for an immediate start, and reports whether they cover
// the job. If the free cores are not enough, a preemptor requeues other jobs, except in reservationPhase, and any other job has
// its failure cached.
func (st starter) AcquireCapacity(j *job.Job, partition *timeline.Partition, nodes nodemask.Mask, policy allocation.Policy) bool {
	s := st.scheduler
	feasibleNodes := nodes // CollectCandidates applies the job's pool itself
	if j.Pool.NodeSets != nil || j.Owner.IsPreemptor {
		feasibleNodes = s.allocator.FindFeasibleNodes(j, nodes)
	}
	freeNodes := s.timeline.GetNodesWithFreeCores(j.TasksPerNode)
	idleCapacity := s.allocator.CollectCandidates(j, feasibleNodes, freeNodes, policy, allocation.Immediately)
	switch {
	case idleCapacity.Covers(j.ResourceCount):
		return true
	case !j.Owner.IsPreemptor:
		s.allocator.RecordFailure(j)
		return false
	case st.phase == reservationPhase:
		return false
	}
	search := preemption.Search{
		Preemptor:     j,
		Partition:     partition.Index,
		FeasibleNodes: feasibleNodes,
		SearchedNodes: feasibleNodes,
		IdleCapacity:  idleCapacity,
	}
	if st.phase == backfillPhase {
		search.SearchedNodes = nodes
	}
	return st.tryPreemptJobs(search, policy)
}

// tryPreemptJobs requeues the victims that Maui selects, even if they free too little. If they free enough, it adds their cores
// to the allocator's candidates and returns true. If a victim is removed for thrashing, it removes the preemptor as
// unschedulable too, and returns false.
func (st starter) tryPreemptJobs(search preemption.Search, policy allocation.Policy) (isSufficient bool) {
	s := st.scheduler
	victims, isSufficient := s.preemption.SelectVictims(search)
	var freed []NodeAllocation
	for _, victim := range victims {
		s.requeueJob(victim.Job, search.Preemptor)
		if victim.Job.State == job.Removed {
			// In Maui the cycle would never end, so the preemptor must not benefit from the victim's removal.
			s.markUnschedulable(search.Preemptor)
			return false
		}
		freed = append(freed, victim.Allocations...)
	}
	if isSufficient {
		s.allocator.AddPreemptedCandidates(search.Preemptor, freed, policy)
	}
	return isSufficient
}

// RequeueCount returns the number of preemptions so far.
func (st starter) RequeueCount() int { return st.scheduler.requeueCount }
