package feasibility

import (
	"fmt"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// FindSharingUncertainty returns why a "+" request may start despite infeasibility, the reason that CheckJob or a simulation
// gave. It returns nil for any other job. Maui can allocate one node to several parts, and under NODEALLOCATIONPOLICY PRIORITY
// several times to one part. It is also nil if the job is infeasible even with shared nodes.
func (c *Checker) FindSharingUncertainty(job *policy.Job, infeasibility *reason.Reason) *reason.Reason {
	if !c.hasCountedParts(job) || infeasibility.Code == reason.Starved && !c.usesNodePriority() {
		return nil
	}
	if c.WithAssumptions(c.assumptions|maui.SharedNodes).CheckJob(job).Infeasibility != nil {
		return nil
	}
	return explainSharedNode(job, "starts only if Maui allocates a node more than once, which is not modelled")
}

// IncludeSharedNodes returns the union of nodes, which the feasible job can use, and those that a "+" request can use only if
// several of its parts share a node: in a partition with fewer nodes than it has parts, for example. It does not modify nodes.
func (c *Checker) IncludeSharedNodes(job *policy.Job, nodes *bitset.BitSet) *bitset.BitSet {
	if !c.hasCountedParts(job) {
		return nodes
	}
	if shared := c.WithAssumptions(c.assumptions | maui.SharedNodes).CheckJob(job); shared.Infeasibility == nil {
		return nodes.Union(shared.Nodes)
	}
	return nodes
}

// findOvercommitUncertainty returns why a feasible "+" request may never start, or nil. A node that is
// eligible for several parts can occur once for each of them in one part's candidates, and
// NODEALLOCATIONPOLICY PRIORITY selects every occurrence, whatever the node's capacity.
func (c *Checker) findOvercommitUncertainty(job *policy.Job) *reason.Reason {
	if !c.usesNodePriority() || !c.hasCountedParts(job) || !c.Cluster.LoadedComponents.Has(policy.NodesComponent) {
		return nil
	}
	check := c.newJobCheck(job)
	if _, infeasibility := check.findNodes(); infeasibility != nil || !check.mayOvercommitNode() {
		return nil
	}
	return explainSharedNode(job, "may never start, because NODEALLOCATIONPOLICY PRIORITY can allocate a node twice, beyond its capacity")
}

// mayOvercommitNode reports whether Maui may select a node more often than it has capacity for. A node that suits several parts
// of a "+" request occurs that many times among the candidates of each. findNodes must have run.
func (c *jobCheck) mayOvercommitNode() bool {
	for partIndex, part := range c.request.Parts {
		for classIndex := range c.classesByPart[partIndex].EachSet() {
			occurrenceCount := 0
			for _, classes := range c.classesByPart {
				if classes.Test(classIndex) {
					occurrenceCount++
				}
			}
			taskCount := min(occurrenceCount, part.Count) * part.PPN
			if part.IsPacked {
				taskCount = part.Count
			}
			if occurrenceCount > 1 && taskCount > c.countTasks(c.getClassCapacity(classIndex)) {
				return true
			}
		}
	}
	return false
}

// hasCountedParts reports whether job has several "+" parts that are not just a list of hosts, so that Maui distributes nodes
// among them.
func (c *Checker) hasCountedParts(job *policy.Job) bool {
	if len(job.Nodes) < 2 {
		return false
	}
	request := c.SplitRequest(c.ResolveNodeSpec(job))
	return len(request.Parts) > 1 && !request.IsHostList
}

// usesNodePriority reports whether NODEALLOCATIONPOLICY is PRIORITY.
func (c *Checker) usesNodePriority() bool {
	return setting.Maui.NodeAllocationPolicy.Get(c.Cluster.Maui.Parameters) == "PRIORITY"
}

// requestsMemoryOrDisk reports whether the job requests memory, swap or disk. Parts that share a node can
// overcommit these, because pbs_server counts only processors.
func (c *jobCheck) requestsMemoryOrDisk() bool {
	options := c.job.GetOptions()
	return c.job.TaskMemory > 0 || options.TaskSwap > 0 || options.TaskDisk > 0
}

// explainSharedNode returns the reason for an unknown verdict on a "+" request. effect completes the sentence that begins with
// its node specification.
func explainSharedNode(job *policy.Job, effect string) *reason.Reason {
	return &reason.Reason{
		Code:     reason.UnsupportedRequest,
		Resource: "nodes",
		Message:  fmt.Sprintf("nodes=%s %s", job.Nodes, effect),
		Help:     `request one part without "+", or give the parts features that no node has together`,
	}
}
