package allocation

import (
	"math"
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// AllocateMultiRequest chooses among nodes for the immediate start of a job with a MultiRequest. The allocations are nil unless
// the result is Allocated. If each part alone has enough candidates, it invalidates the cached failures and forces the
// evaluation of the next iteration.
func (a *Allocator) AllocateMultiRequest(j *job.Job, nodes nodemask.Mask, policy Policy) ([]job.NodeAllocation, Result) {
	byPart := a.collectPartCandidates(j, nodes, policy, Immediately)
	if byPart == nil {
		return nil, NoCapacity
	}
	// Fewer candidates might be distributed better, so no failure from here on may be cached.
	a.timeline.Tracker.Invalidate()
	a.timeline.Tracker.IncrementVersion()
	if len(byPart) > 1 && !j.MultiRequest.IsHostList {
		byPart = distributeNodes(j.MultiRequest.Parts, byPart)
		if byPart == nil {
			return nil, NoCapacity
		}
	}
	// FIRSTAVAILABLE does not notice that another part has taken a node.
	mayOverlap := policy == FirstAvailable
	allocations := a.selectPartNodes(j, byPart, policy, mayOverlap)
	if allocations == nil {
		return nil, NotSelected
	}
	for _, allocation := range allocations {
		capacity, _ := a.scanner.ComputeCapacityNow(&a.timeline.Nodes[allocation.Node], j)
		if (mayOverlap || policy == LastAvailable) && allocation.Cores > capacity {
			return nil, Overcommitted
		}
	}
	return allocations, Allocated
}

// AllocateMultiRequestAt chooses nodes for a reservation at startTime, or returns nil. Maui retains only
// the candidates of the last part, so it never reserves a job whose other parts can use none of those.
func (a *Allocator) AllocateMultiRequestAt(j *job.Job, nodes nodemask.Mask, policy Policy, startTime int64) []job.NodeAllocation {
	byPart := a.collectPartCandidates(j, nodes, policy, startTime)
	if byPart == nil {
		return nil
	}
	if !j.MultiRequest.IsHostList && policy != FirstAvailable {
		retainedNodes := a.timeline.NewMask()
		for _, c := range byPart[len(byPart)-1] {
			retainedNodes.Set(c.node, true)
		}
		for i := range byPart {
			byPart[i] = slices.DeleteFunc(byPart[i], func(c candidate) bool { return !retainedNodes.Contains(c.node) })
		}
	}
	return a.selectPartNodes(j, byPart, policy, false)
}

// collectPartCandidates returns each part's candidates at startTime in node order, or nil if some part is not covered or the
// first part can use none of the PreferredHosts. It overwrites the allocator's candidates.
func (a *Allocator) collectPartCandidates(j *job.Job, nodes nodemask.Mask, policy Policy, startTime int64) [][]candidate {
	var byPart [][]candidate
	for i, part := range j.MultiRequest.Parts {
		partJob := j.CloneWithRequest(part)
		feasibleNodes := a.FindFeasibleNodes(partJob, nodes)
		partJob.Nodes = math.MaxInt // prevents CollectCandidates from stopping early
		readyNodes := feasibleNodes
		if startTime == Immediately {
			readyNodes = a.timeline.GetNodesWithFreeCores(partJob.TasksPerNode)
		}
		if !a.CollectCandidates(partJob, feasibleNodes, readyNodes, policy, startTime).Covers(part.ResourceCount) {
			return nil
		}
		candidates := slices.Clone(a.candidates)
		if policy.prefersLastNode() {
			slices.Reverse(candidates)
		}
		if hosts := j.MultiRequest.PreferredHosts; i == 0 && len(hosts) > 0 {
			if markedCount := markPreferredHosts(candidates, hosts, policy); markedCount == 0 {
				return nil
			}
		}
		byPart = append(byPart, candidates)
	}
	return byPart
}

// markPreferredHosts gives the candidates that are among hosts the best affinity, or under FIRSTAVAILABLE a negative one, since
// that policy ranks them last. It returns their number.
func markPreferredHosts(candidates []candidate, hosts []int32, policy Policy) (markedCount int) {
	affinity := timeline.RequiredHost
	if policy == FirstAvailable {
		affinity = timeline.NegativeAffinity
	}
	for i := range candidates {
		if slices.Contains(hosts, candidates[i].node) {
			candidates[i].affinity = affinity
			markedCount++
		}
	}
	return markedCount
}

// partDemand is the state of one part in distributeNodes.
type partDemand struct {
	missingTasks   float64
	remainingTasks float64 // its share of the tasks on the candidates that are not yet assigned
	candidates     map[int32]candidate
}

// distributeNodes assigns the candidates to the parts, or returns nil if some part is left short. It
// traverses each part's list in turn, and assigns each node to the part with the highest ratio of missing
// to remaining tasks. A node that is in two lists is therefore assigned twice.
func distributeNodes(parts []job.Request, byPart [][]candidate) [][]candidate {
	remainingVisits := map[int32]float64{}
	for _, c := range slices.Concat(byPart...) {
		remainingVisits[c.node]++
	}
	demands := make([]partDemand, len(parts))
	for i := range demands {
		demands[i] = partDemand{missingTasks: float64(parts[i].Tasks), candidates: make(map[int32]candidate, len(byPart[i]))}
		for _, c := range byPart[i] {
			demands[i].candidates[c.node] = c
			demands[i].remainingTasks += float64(c.taskCount) / remainingVisits[c.node]
		}
	}
	assigned := make([][]candidate, len(parts))
	for partIndex, candidates := range byPart {
		for _, c := range candidates {
			taskCount := float64(min(int(c.taskCount), parts[partIndex].Tasks))
			recipient := 0
			maxRatio := math.Inf(-1)
			for i := range demands {
				demand := &demands[i]
				if _, isCandidate := demand.candidates[c.node]; !isCandidate {
					continue
				}
				if ratio := demand.missingTasks / max(demand.remainingTasks, 1); ratio > maxRatio {
					recipient = i
					maxRatio = ratio
				}
				demand.remainingTasks -= taskCount / remainingVisits[c.node]
			}
			demands[recipient].missingTasks -= taskCount
			assigned[recipient] = append(assigned[recipient], demands[recipient].candidates[c.node])
			remainingVisits[c.node]--
		}
	}
	if slices.ContainsFunc(demands, func(demand partDemand) bool { return demand.missingTasks > 0 }) {
		return nil
	}
	return assigned
}

// selectPartNodes selects the nodes of each part in turn from its candidates in byPart, which it may reverse, or returns nil.
// Unless mayOverlap is true, no node serves two parts, except that LASTAVAILABLE reuses a node that has room for more than a
// whole part.
func (a *Allocator) selectPartNodes(j *job.Job, byPart [][]candidate, policy Policy, mayOverlap bool) []job.NodeAllocation {
	var result []job.NodeAllocation
	reusableNodes := a.timeline.NewMask()
	for i, part := range j.MultiRequest.Parts {
		excludedNodes := a.timeline.NewMask()
		for _, allocation := range result {
			excludedNodes.Set(allocation.Node, !mayOverlap && !reusableNodes.Contains(allocation.Node))
		}
		if policy.prefersLastNode() {
			slices.Reverse(byPart[i])
		}
		a.candidates = a.candidates[:0]
		a.isUnsorted = true
		for index, c := range byPart[i] {
			if !excludedNodes.Contains(c.node) {
				c.tieBreakIndex = int32(index)
				a.candidates = append(a.candidates, c)
				excludedNodes.Set(c.node, true)
			}
		}
		allocations := a.SelectNodes(j.CloneWithRequest(part), policy)
		if allocations == nil {
			return nil
		}
		for _, c := range byPart[i] {
			reusableNodes.Set(c.node, policy == LastAvailable && int(c.taskCount) > part.Tasks)
		}
		result = mergeAllocations(result, allocations)
	}
	return result
}

// mergeAllocations appends added to result, summing the cores of a node that is in both.
func mergeAllocations(result, added []job.NodeAllocation) []job.NodeAllocation {
	earlierCount := len(result)
	for _, allocation := range added {
		i := slices.IndexFunc(result[:earlierCount], func(earlier job.NodeAllocation) bool { return earlier.Node == allocation.Node })
		if i >= 0 {
			result[i].Cores += allocation.Cores
		} else {
			result = append(result, allocation)
		}
	}
	return result
}
