package feasibility

import (
	"fmt"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// explainMismatch returns why no node matches part, which must be so. It adds the queue, the host name and each feature in
// turn, and reports the first that leaves no node.
func (c *jobCheck) explainMismatch(part maui.RequestPart) *reason.Reason {
	queue := c.profile.Queue
	partial := maui.RequestPart{IsLater: part.IsLater}
	if c.MatchNodes(queue, partial).None() {
		return c.CheckQueue(c.job.Queue)
	}
	partial.Host = part.Host
	if c.MatchNodes(queue, partial).None() {
		return &reason.Reason{
			Code:     reason.HostOutsideQueue,
			Range:    queue.FindRestrictionRange(),
			Resource: "nodes",
			Message:  fmt.Sprintf("%s is not a node of queue %q", part.Host, c.job.Queue),
		}
	}
	for c.MatchNodes(queue, partial).Any() {
		partial.Features = part.Features[:len(partial.Features)+1]
	}
	return c.explainFeature(partial.Features[len(partial.Features)-1])
}

// explainFeature returns the reason for the requested feature that excludes the last matching nodes.
func (c *jobCheck) explainFeature(feature string) *reason.Reason {
	cause := &reason.Reason{Code: reason.NoFeature, Resource: "nodes"}
	switch {
	case strings.Contains(feature, "="):
		cause.Message = fmt.Sprintf("Maui reads %q as a node feature, which no node can have", feature)
		cause.Help = fmt.Sprintf("omit %s, and select such nodes by their queue or by a feature", feature)
	case c.NodesWithFeature(feature).None():
		cause.Message = fmt.Sprintf("no node has the feature %q", feature)
		cause.Help = diag.FormatSuggestion(feature, c.Features())
	default:
		cause.Range = c.profile.Queue.FindRestrictionRange()
		cause.Message = fmt.Sprintf("no node of queue %q has the feature %q and matches the rest of the request", c.job.Queue, feature)
		cause.Help = c.DescribeFeature(feature)
	}
	return cause
}

// explainNodeSize returns why no node of the matching classes can hold the ppn of part: too few processors, too little memory,
// or MAXJOBPERUSER=1.
func (c *jobCheck) explainNodeSize(part maui.RequestPart, matching *bitset.BitSet) *reason.Reason {
	maxCores := -1
	var maxMemory int64
	var maxCoresNode, maxMemoryNode uint32
	for i := range matching.EachSet() {
		size := c.getClassCapacity(i)
		firstNode := c.candidates.classes[i].nodeIndexes[0]
		if size.UsableCores > maxCores {
			maxCores = size.UsableCores
			maxCoresNode = firstNode
		}
		if size.UsableCores >= part.PPN && size.Memory > maxMemory {
			maxMemory = size.Memory
			maxMemoryNode = firstNode
		}
	}
	processors := diag.FormatCount(part.PPN, "processor")
	if maxCores >= part.PPN {
		return &reason.Reason{
			Code:     reason.TooLittleMemory,
			Range:    c.Cluster.Nodes.All()[maxMemoryNode].MemoryRange,
			Resource: "memory",
			Message: fmt.Sprintf("job requests %d MB per node (%s with %d MB each), and the largest eligible node has %d MB",
				c.job.TaskMemory*int64(part.PPN), processors, c.job.TaskMemory, maxMemory),
		}
	}
	node := c.Cluster.Nodes.All()[maxCoresNode]
	cause := &reason.Reason{Code: reason.NodesTooSmall, Resource: "nodes"}
	if maxCores < node.Cores() {
		cause.Range = setting.NodeCfg.MaxJobPerUser.GetRange(c.Nodes[maxCoresNode].Settings)
		cause.Message = "every eligible node has NODECFG MAXJOBPERUSER=1, under which Maui starts no job on it"
	} else {
		cause.Range = setting.Node.NP.GetRange(node.Settings).Or(node.Range)
		cause.Message = fmt.Sprintf("job requests %s per node, and the largest eligible node has np=%d", processors, maxCores)
	}
	return cause
}

// explainShortage returns the reason, with the given code and source, for a job that needs more nodes or processors than
// classes have. qualifier follows "eligible nodes" in the message.
func (c *jobCheck) explainShortage(code reason.Code, classes *bitset.BitSet, source diag.Range, qualifier string) *reason.Reason {
	cause := &reason.Reason{Code: code, Range: source, Resource: "nodes", Help: "the eligible nodes are " + c.candidates.formatHostList(classes)}
	nodeCount := c.candidates.countNodes(classes)
	taskCount := c.countTotalTasks(classes)
	switch {
	case c.spec.Nodes() > nodeCount && !c.request.Parts[0].IsPacked:
		cause.Message = fmt.Sprintf("job requests %s, and the number of eligible nodes%s is %d", diag.FormatCount(c.spec.Nodes(), "node"), qualifier, nodeCount)
	case c.spec.Cores() > taskCount:
		cause.Message = fmt.Sprintf("job requests %s, and the eligible nodes%s provide %d", diag.FormatCount(c.spec.Cores(), "processor"), qualifier, taskCount)
	default:
		cause.Message = fmt.Sprintf("the eligible nodes%s cannot satisfy all parts of nodes=%s together", qualifier, c.spec)
	}
	return cause
}

// explainPartitions returns the reason for a job that fits on the cluster but in no single partition
// that it may use. largest holds the suitable classes of the partition that has the most such nodes.
func (c *jobCheck) explainPartitions(largest *bitset.BitSet) *reason.Reason {
	source := c.FindPartitionListRange(c.profile)
	if largest.None() {
		return &reason.Reason{Code: reason.NoPartition, Range: source, Message: "no eligible node is in a partition that the job may use (PLIST)"}
	}
	firstNode, _ := c.candidates.getSelection(largest).nodes.NextSet(0)
	source = source.Or(setting.NodeCfg.Partition.GetRange(c.Nodes[firstNode].Settings))
	return c.explainShortage(reason.SpansPartitions, largest, source, " in the largest partition that it may use")
}

// explainLoadBands returns the reason for a job that needs nodes of different sizes, which NODEALLOCATIONPOLICY CPULOAD never
// selects together.
func (c *jobCheck) explainLoadBands() *reason.Reason {
	return &reason.Reason{
		Code:     reason.LoadBands,
		Range:    setting.Maui.NodeAllocationPolicy.GetRange(c.Cluster.Maui.Parameters),
		Resource: "nodes",
		Message:  fmt.Sprintf("nodes=%s needs nodes of different sizes, and NODEALLOCATIONPOLICY CPULOAD selects only nodes with equal free processors", c.spec),
		Help:     "use NODEALLOCATIONPOLICY PRIORITY with NODECFG[DEFAULT] PRIORITYF='-LOAD'",
	}
}
