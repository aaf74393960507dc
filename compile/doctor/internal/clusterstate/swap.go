package clusterstate

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
	"github.com/qpolicy/qpolicy/engine/feasibility"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// ListJobsBlockedBySwap returns the queued jobs that cannot run because the hosts in swapByHost report too small a totmem,
// which the map gives in megabytes. Such a job is infeasible with those sizes and feasible with the largest plausible ones,
// either on all nodes or on those in service. A job whose request is unknown counts if Maui has deferred it for NoResources.
// Without Torque's node list, a job counts if it requests more virtual memory per node than Maui shows for any node.
func (s *State) ListJobsBlockedBySwap(swapByHost map[string]int64) []*QueuedJob {
	reported := s.newCheckerWithSwap(swapByHost)
	unknownSwapByHost := map[string]int64{}
	for host := range swapByHost {
		unknownSwapByHost[host] = 0
	}
	corrected := s.newCheckerWithSwap(unknownSwapByHost)
	makePredicate := func(assumptions maui.Assumptions) func(*policy.Job) bool {
		reportedCache := feasibility.NewCache(reported.WithAssumptions(assumptions))
		correctedCache := feasibility.NewCache(corrected.WithAssumptions(assumptions))
		return func(job *policy.Job) bool {
			return reportedCache.FindInfeasibility(job) != nil && correctedCache.FindInfeasibility(job) == nil
		}
	}
	isBlockedOnAllNodes := makePredicate(0)
	isBlockedOnNodesInService := makePredicate(maui.ExcludeOutOfService)
	var maxMauiSwap int64
	for _, node := range s.MauiNodes.All() {
		maxMauiSwap = max(maxMauiSwap, node.Swap)
	}
	return s.FilterQueuedJobs(func(job *QueuedJob) bool {
		switch {
		case !job.IsRequestKnown:
			return waiting.FindMessage(job.Maui, "NoResources").IsValid()
		case job.GetOptions().TaskSwap == 0:
			return false
		case !s.HasComponent(policy.NodesComponent):
			return job.GetOptions().TaskSwap*int64(job.Nodes[0].PPN) > maxMauiSwap
		}
		return isBlockedOnAllNodes(job.Job.Job) || isBlockedOnNodesInService(job.Job.Job)
	})
}

// newCheckerWithSwap returns a checker for a copy of Cluster in which each host in swapByHost has that totmem, in megabytes.
// A size of 0 means unknown.
func (s *State) newCheckerWithSwap(swapByHost map[string]int64) *feasibility.Checker {
	cluster := *s.Cluster
	cluster.Nodes = policy.OrderedMap[policy.Node]{}
	for _, node := range s.Cluster.Nodes.All() {
		if swap, isListed := swapByHost[node.Name]; isListed {
			node = new(*node)
			node.State = slices.Clone(node.State)
			node.State.Set(setting.NodeReport.TotalMemory.NewSetting(policy.Text(fmt.Sprintf("%dkb", swap<<10)), diag.Range{}))
		}
		cluster.Nodes.Put(node.Name, node)
	}
	return feasibility.New(maui.New(&cluster))
}
