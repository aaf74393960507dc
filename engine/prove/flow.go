package prove

import (
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Flow is the graph of where jobs go on an empty cluster: from routing queues to execution queues to node groups.
type Flow struct {
	Queues  []QueueFlow
	Classes []ClassFlow
}

// Reachability says whether runnable jobs pass through an element of a Flow.
type Reachability string

// The values of Reachability.
const (
	Reachable    Reachability = "open"     // some job does
	Unused       Reachability = "unused"   // no job arrives, which may be intended
	DeadEnd      Reachability = "dead-end" // no job that arrives ever runs
	Undetermined Reachability = "unsure"   // none was found, but the proof is not exhaustive
)

// ReachabilityResult is a Reachability with its explanation, which is empty for Reachable.
type ReachabilityResult struct {
	Reachability Reachability
	Message      string
}

// QueueFlow says where the jobs of one queue go.
type QueueFlow struct {
	*policy.Queue
	ReachabilityResult
	Hops       []Hop // for a routing queue, in the order of route_destinations
	NodeCounts []int // for an execution queue: on how many nodes of each of Flow.Classes its jobs can run
}

// Hop is one destination of a routing queue.
type Hop struct {
	Name  string
	Queue *policy.Queue // nil if this server has no such queue
	ReachabilityResult
}

// ClassFlow says whether jobs reach a group of nodes.
type ClassFlow struct {
	policy.NodeGroup
	ReachabilityResult
	UnreachedCount int // of its nodes
}

// ComputeFlow returns the graph of which queues and nodes the runnable jobs of site reach. hasUnsupportedInput says that the
// site has a statement that may affect jobs and is not modelled, which makes every negative result Undetermined.
func ComputeFlow(site *engine.Engine, hasUnsupportedInput bool) Flow {
	analysis := newFlowAnalysis(site, hasUnsupportedInput)
	nodeGroups := site.Maui.Cluster.GroupNodes()
	unreached := site.Maui.AllNodes().Clone()
	areNodesExhaustive := analysis.isExhaustive
	var flow Flow
	for _, queue := range site.Maui.Cluster.Queues.All() {
		queueFlow := QueueFlow{Queue: queue, ReachabilityResult: analysis.classifyQueue(queue), Hops: analysis.listHops(queue)}
		if queue.IsExecution() {
			unreachedByQueue := site.Maui.AllNodes().Clone()
			for _, region := range analysis.proof.RegionsQueuedIn(0, queue) {
				areNodesExhaustive = region.RemoveReachableNodes(0, unreachedByQueue) && areNodesExhaustive
			}
			for _, group := range nodeGroups {
				queueFlow.NodeCounts = append(queueFlow.NodeCounts, len(group.Nodes)-countMembers(group, unreachedByQueue))
			}
			unreached.InPlaceIntersection(unreachedByQueue)
		}
		flow.Queues = append(flow.Queues, queueFlow)
	}
	for _, group := range nodeGroups {
		classFlow := ClassFlow{NodeGroup: group, Reachability: Reachable, UnreachedCount: countMembers(group, unreached)}
		if classFlow.UnreachedCount == len(group.Nodes) {
			classFlow.ReachabilityResult = analysis.classifyUnreachedGroup(group, areNodesExhaustive)
		}
		flow.Classes = append(flow.Classes, classFlow)
	}
	return flow
}

// countMembers returns how many nodes of group are in nodes.
func countMembers(group policy.NodeGroup, nodes *bitset.BitSet) int {
	count := 0
	for _, nodeIndex := range group.Nodes {
		if nodes.Test(uint(nodeIndex)) {
			count++
		}
	}
	return count
}

// newNegativeResult returns reachability with message, for a search that found no job. If the search was not exhaustive, it
// returns Undetermined with a qualified message instead.
func newNegativeResult(isExhaustive bool, reachability Reachability, message string) ReachabilityResult {
	if !isExhaustive {
		return ReachabilityResult{Reachability: Undetermined, Message: "as far as the files are known and modelled, " + message}
	}
	return ReachabilityResult{Reachability: reachability, Message: message}
}

// flowAnalysis indexes a proof over all entries by the queues and hops that its regions pass.
type flowAnalysis struct {
	proof          *Proof
	site           *engine.Engine
	isExhaustive   bool
	regionsByQueue map[*policy.Queue][]*Region // those that enter the queue
	isHopUsed      map[hopKey]bool
}

type hopKey struct{ source, destination *policy.Queue }

// newFlowAnalysis partitions all requests of site, and indexes the regions. hasUnsupportedInput is as for ComputeFlow.
func newFlowAnalysis(site *engine.Engine, hasUnsupportedInput bool) *flowAnalysis {
	cluster := site.Maui.Cluster
	a := &flowAnalysis{
		proof:          PartitionRequests(Query{}, site),
		site:           site,
		isExhaustive:   !hasUnsupportedInput && !cluster.Maui.Moab && cluster.LoadedComponents.Has(policy.CompleteServerComponent),
		regionsByQueue: map[*policy.Queue][]*Region{},
		isHopUsed:      map[hopKey]bool{},
	}
	for _, limitation := range a.proof.Limitations {
		a.isExhaustive = a.isExhaustive && limitation == nil
	}
	for _, region := range a.proof.Regions {
		var previous *policy.Queue
		for _, step := range region.Outcomes[0].Steps {
			if step.Kind == torque.Entered {
				a.regionsByQueue[step.Queue] = append(a.regionsByQueue[step.Queue], region)
				a.isHopUsed[hopKey{source: previous, destination: step.Queue}] = true
				previous = step.Queue
			}
		}
	}
	return a
}

// classifyQueue returns Reachable if some job that enters queue can run, or is sent to another server. Otherwise it returns
// Unused if no job enters it and DeadEnd if some do, or Undetermined if that is not proved.
func (a *flowAnalysis) classifyQueue(queue *policy.Queue) ReachabilityResult {
	regions := a.regionsByQueue[queue]
	switch {
	case len(regions) == 0 && !bool(setting.Queue.Enabled.Get(queue.Settings)):
		return newNegativeResult(!queue.Partial, Unused, "it is not enabled, and accepts no jobs")
	case len(regions) == 0:
		return newNegativeResult(a.isExhaustive, Unused, "no job enters it on an empty cluster")
	}
	isExhaustive := a.isExhaustive
	for _, region := range regions {
		if isForwarded(region) {
			return ReachabilityResult{Reachability: Reachable}
		}
		if !region.Outcomes[0].IsSchedulable() {
			continue
		}
		runnable, isRegionExhaustive := region.FindRunnableJob(0)
		if runnable != nil {
			return ReachabilityResult{Reachability: Reachable}
		}
		isExhaustive = isExhaustive && isRegionExhaustive
	}
	if cluster := a.site.Maui.Cluster; queue.IsExecution() && cluster.LoadedComponents.Has(policy.NodesComponent) {
		if cause := a.site.Maui.CheckQueue(queue.Name); cause != nil {
			return newNegativeResult(!queue.Partial && !cluster.Maui.Moab, DeadEnd, cause.Message)
		}
	}
	return newNegativeResult(isExhaustive, DeadEnd, regions[0].evaluateMinRequest(0).Reason().Message)
}

// classifyUnreachedGroup returns the result for a group on whose nodes RemoveReachableNodes found no job. It is DeadEnd, or
// Undetermined if isExhaustive is false or ENABLEMULTIREQJOBS may let the later parts of a "+" request reach the nodes.
func (a *flowAnalysis) classifyUnreachedGroup(group policy.NodeGroup, isExhaustive bool) ReachabilityResult {
	nodes := a.site.Maui.NewNodeSet()
	for _, nodeIndex := range group.Nodes {
		nodes.Set(uint(nodeIndex))
	}
	mayReachNodes := func(region *Region) bool {
		evaluation, isRegionExhaustive := region.FindJobRunnableOn(0, nodes)
		return evaluation != nil || !isRegionExhaustive
	}
	allowsMultipleParts := bool(setting.Maui.EnableMultiReqJobs.Get(a.site.Maui.Cluster.Maui.Parameters))
	if isExhaustive && allowsMultipleParts && slices.ContainsFunc(a.proof.Regions, mayReachNodes) {
		return ReachabilityResult{Reachability: Undetermined, Message: `only the later parts of a "+" request may be able to run on these nodes`}
	}
	return newNegativeResult(isExhaustive, DeadEnd, "no queue's jobs can run on these nodes")
}

// listHops classifies the destinations of a routing queue. It returns nil for any other queue.
func (a *flowAnalysis) listHops(source *policy.Queue) []Hop {
	if !source.IsRoute() {
		return nil
	}
	cluster := a.site.Maui.Cluster
	var hops []Hop
	for _, name := range setting.Queue.RouteDestinations.Get(source.Settings) {
		queueName, _, hasServer := strings.Cut(name, "@")
		hop := Hop{Name: name, Queue: cluster.Queues.Get(queueName)}
		switch {
		case a.isHopUsed[hopKey{source: source, destination: hop.Queue}]:
			hop.Reachability = Reachable
		case hasServer && (hop.Queue == nil || slices.ContainsFunc(a.regionsByQueue[source], isForwarded)):
			hop.Queue = nil
			hop.ReachabilityResult = ReachabilityResult{Reachability: Undetermined, Message: "it is on another server"}
		case hop.Queue == nil:
			hop.ReachabilityResult = newNegativeResult(cluster.LoadedComponents.Has(policy.CompleteServerComponent), DeadEnd, "there is no such queue")
		default:
			hop.ReachabilityResult = newNegativeResult(a.isExhaustive && !cluster.HidesProcct, Unused, "no job is routed to it on an empty cluster")
		}
		hops = append(hops, hop)
	}
	return hops
}

// isForwarded reports whether the first site routes the region's jobs to another server.
func isForwarded(region *Region) bool { return region.Outcomes[0].Status == torque.Forwarded }
