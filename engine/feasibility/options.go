package feasibility

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// filterClasses returns a new set of those of classes whose capacity satisfies isKept.
func (c *jobCheck) filterClasses(classes *bitset.BitSet, isKept func(*maui.NodeCapacity) bool) *bitset.BitSet {
	kept := c.candidates.newClassSet()
	for i := range classes.EachSet() {
		kept.SetTo(i, isKept(c.getClassCapacity(i)))
	}
	return kept
}

// explainRequirement returns which of EXACTPROC, arch, opsys, swap and disk excludes the last nodes of
// classes that have the processors and memory for part. It returns nil if no node has those.
func (c *jobCheck) explainRequirement(part maui.RequestPart, classes *bitset.BitSet) *reason.Reason {
	withoutOptions := policy.Job{TaskMemory: c.job.TaskMemory}
	classes = c.filterClasses(classes, func(node *maui.NodeCapacity) bool { return node.CountTasks(&withoutOptions) >= part.PPN })
	if classes.None() {
		return nil
	}
	help := "the eligible nodes are " + c.candidates.formatHostList(classes)
	exactCores := c.FindExactCores(c.job, c.spec, part)
	classes = c.filterClasses(classes, func(node *maui.NodeCapacity) bool { return exactCores == 0 || node.Cores == exactCores })
	if classes.None() {
		return &reason.Reason{
			Code:     reason.NoExactCores,
			Range:    setting.Maui.JobNodeMatchPolicy.GetRange(c.Cluster.Maui.Parameters),
			Resource: "nodes",
			Message:  fmt.Sprintf("under JOBNODEMATCHPOLICY EXACTPROC, ppn=%d needs a node with np=%[1]d, and no eligible node has that", exactCores),
			Help:     help,
		}
	}
	classes = c.filterClasses(classes, func(node *maui.NodeCapacity) bool { return node.MatchesPlatform(c.job, part) })
	if classes.None() {
		requested := listPlatformRequests(c.job.Options)
		resource, _, _ := strings.Cut(requested[0], "=")
		return &reason.Reason{
			Code:     reason.NoPlatform,
			Resource: resource,
			Message:  fmt.Sprintf("job requests %s, which the MOM of no eligible node reports", strings.Join(requested, " and ")),
			Help:     "pbsnodes shows each node's arch and opsys in its status",
		}
	}
	return c.explainSwapOrDisk(part, classes)
}

// listPlatformRequests returns the job's arch and opsys, each as "NAME=VALUE", if it requests them.
func listPlatformRequests(options *policy.JobOptions) []string {
	var requests []string
	if options.Arch != "" {
		requests = append(requests, "arch="+options.Arch)
	}
	if options.Opsys != "" {
		requests = append(requests, "opsys="+options.Opsys)
	}
	return requests
}

// explainSwapOrDisk returns the reason for a part that fits on classes except for its swap or disk.
func (c *jobCheck) explainSwapOrDisk(part maui.RequestPart, classes *bitset.BitSet) *reason.Reason {
	var maxSwap, maxDisk int64
	for i := range classes.EachSet() {
		maxSwap = max(maxSwap, c.getClassCapacity(i).Swap)
		maxDisk = max(maxDisk, c.getClassCapacity(i).Disk)
	}
	options := c.job.GetOptions()
	if swap := options.TaskSwap * int64(part.PPN); swap > maxSwap || options.TaskDisk == 0 {
		return &reason.Reason{
			Code:     reason.TooLittleSwap,
			Resource: "vmem",
			Message:  fmt.Sprintf("job requests %d MB of virtual memory per node, and no eligible node has more than %d MB of memory and swap", swap, maxSwap),
			Help:     "lower vmem or pvmem; pbsnodes shows each node's size as totmem",
		}
	}
	return &reason.Reason{
		Code:     reason.TooLittleDisk,
		Resource: "file",
		Message:  fmt.Sprintf("job requests %d MB of disk per node, and no eligible node has more than %d MB", options.TaskDisk*int64(part.PPN), maxDisk),
		Help:     "Maui reads file as local disk for each task, and counts 1 MB unless the MOM's config has size[fs=DIRECTORY]",
	}
}

// describeRequirements returns a phrase that follows "eligible nodes", and names the options that select them.
func (c *jobCheck) describeRequirements() string {
	options := c.job.GetOptions()
	requirements := listPlatformRequests(&options)
	if options.TaskSwap > 0 {
		requirements = append(requirements, fmt.Sprintf("%d MB of virtual memory per processor", options.TaskSwap))
	}
	if options.TaskDisk > 0 {
		requirements = append(requirements, fmt.Sprintf("%d MB of disk per processor", options.TaskDisk))
	}
	if c.FindExactCores(c.job, c.spec, c.request.Parts[0]) > 0 {
		requirements = append(requirements, "np equal to ppn (JOBNODEMATCHPOLICY EXACTPROC)")
	}
	if len(requirements) == 0 {
		return ""
	}
	return " with " + strings.Join(requirements, " and ")
}

// filterByJobNodeSets applies the job's own NODESET to classes, which lie in one partition. It returns the classes of the sets
// that have enough processors and nodes for the first part, or a reason if some set has the processors but none of those has
// the nodes. It returns classes unchanged if the job has no NODESET or names a host, if no set has the processors, or if a "+"
// request passes the check.
func (c *jobCheck) filterByJobNodeSets(classes *bitset.BitSet) (*bitset.BitSet, *reason.Reason) {
	if c.candidates.classesByNodeSet == nil || namesHost(c.spec) {
		return classes, nil
	}
	part := c.request.Parts[0]
	firstPartClasses := c.classesByPart[0].Intersection(classes)
	kept := c.candidates.newClassSet()
	hasEnoughTasks := false
	for _, set := range c.candidates.classesByNodeSet {
		members := firstPartClasses.Intersection(set)
		if c.countTotalTasks(members) < part.Count*part.PPN {
			continue
		}
		hasEnoughTasks = true
		if part.IsPacked || c.candidates.countNodes(members) >= part.Count {
			kept.InPlaceUnion(members)
		}
	}
	switch {
	case hasEnoughTasks && kept.None():
		return nil, &reason.Reason{
			Code:     reason.NoNodeSet,
			Resource: "nodes",
			Message:  fmt.Sprintf("one of the job's node sets (NODESET) has %d processors, but none has %d eligible nodes", part.Count*part.PPN, part.Count),
		}
	case hasEnoughTasks && len(c.request.Parts) == 1:
		return kept, nil
	}
	return classes, nil
}

// namesHost reports whether some part of spec requests a node by name.
func namesHost(spec policy.NodeSpec) bool {
	return slices.ContainsFunc(spec, func(chunk policy.Chunk) bool { return chunk.Host != "" })
}

// checkPartitionCores returns a reason if Maui charges a SINGLETASK job more processors than partition has, and otherwise nil.
func (c *jobCheck) checkPartitionCores(partition int) *reason.Reason {
	if !c.IsSingleTask(c.job, c.profile) {
		return nil
	}
	partitionCores := 0
	for i := range c.NodesInPartition(partition).EachSet() {
		partitionCores += c.capacities[c.getNodeSignatures()[i].sizeIndex].CountConfiguredCores()
	}
	chargedCores := c.countChargedCores()
	if chargedCores <= partitionCores {
		return nil
	}
	return &reason.Reason{
		Code:     reason.TooWide,
		Range:    setting.Maui.NodeAccessPolicy.GetRange(c.Cluster.Maui.Parameters),
		Resource: "nodes",
		Message: fmt.Sprintf("under SINGLETASK, Maui counts each task as the %d processors of node %s, so the job needs %d processors, and its partition has %d",
			c.Nodes[0].Cores, c.Nodes[0].Name, chargedCores, partitionCores),
		Help: "use SINGLEJOB to give each job its own nodes",
	}
}

// checkContiguity returns why NODEALLOCATIONPOLICY CONTIGUOUS cannot allocate the job on classes, or nil. It is nil under
// another policy, if some node has a SLOT, and for a request by host name. Nodes without a SLOT all share one slot, so Maui
// sees only the last eligible node. If Maui prefers some nodes (see selectAffinityClasses), a single-part job passes unless
// maui.StrictContiguity is assumed.
func (c *jobCheck) checkContiguity(classes *bitset.BitSet) *reason.Reason {
	part := c.request.Parts[0]
	if !c.isContiguous || c.request.IsHostList || part.Host != "" {
		return nil
	}
	var lastNode uint32
	lastTaskCount := 0
	minTaskCount := c.spec.Cores()
	for i := range classes.EachSet() {
		taskCount := c.countTasks(c.getClassCapacity(i))
		minTaskCount = min(minTaskCount, taskCount)
		if nodeIndex := slices.Max(c.candidates.classes[i].nodeIndexes); nodeIndex >= lastNode {
			lastNode = nodeIndex
			lastTaskCount = taskCount
		}
	}
	needsOneNode := len(c.request.Parts) == 1 && (part.IsPacked || part.Count == 1)
	isAllocated := needsOneNode && lastTaskCount >= c.spec.Cores()
	if len(c.request.Parts) == 1 && c.selectAffinityClasses(classes).Any() {
		isAllocated = c.assumptions&maui.StrictContiguity == 0 || needsOneNode && minTaskCount >= c.spec.Cores()
	}
	if isAllocated {
		return nil
	}
	return &reason.Reason{
		Code:     reason.NotContiguous,
		Range:    setting.Maui.NodeAllocationPolicy.GetRange(c.Cluster.Maui.Parameters),
		Resource: "nodes",
		Message:  fmt.Sprintf("under NODEALLOCATIONPOLICY CONTIGUOUS, Maui considers only node %s, because no node has a NODECFG SLOT", c.Nodes[lastNode].Name),
		Help:     "use another NODEALLOCATIONPOLICY",
	}
}

// filterByRequiredReservation returns those of classes that lie in a standing reservation that admits an ADVRES job, or why
// they are too few. It returns classes unchanged for any other job. Under the assumption maui.NoUsableInstance, only a
// reservation that is certain to hold the job counts; without it, any dated reservation of the cluster leaves classes
// unchanged.
func (c *jobCheck) filterByRequiredReservation(classes *bitset.BitSet) (*bitset.BitSet, *reason.Reason) {
	options := c.job.GetOptions()
	if !options.RequiresReservation {
		return classes, nil
	}
	isOptimistic := c.assumptions&maui.NoUsableInstance == 0
	if isOptimistic && c.Cluster.DatedReservations.Len() > 0 {
		return classes, nil
	}
	reserved := c.candidates.newClassSet()
	for _, reservation := range c.candidates.reservations {
		_, start, end := reservation.Window()
		isCertain := reservation.IsPermanent() || options.Reservation == "" && c.walltime <= end-start && len(c.candidates.reservations) == 1
		if c.hasAccess(reservation.Reservation, c.walltime) && (isCertain || isOptimistic) {
			reserved.InPlaceUnion(reservation.classes)
		}
	}
	for i := range classes.EachSet() {
		if c.mayUsePartialReservation(int(c.candidates.classes[i].nodeIndexes[0]), isOptimistic) {
			reserved.Set(i)
		}
	}
	reserved.InPlaceIntersection(classes)
	if c.canHoldJob(reserved) {
		return reserved, nil
	}
	cause := &reason.Reason{
		Code:    reason.NoReservation,
		Message: "job runs only within a reservation (ADVRES), and no configured reservation admits it on enough eligible nodes",
		Help:    "it waits until an administrator creates one with setres",
	}
	if options.Reservation != "" {
		cause.Message = fmt.Sprintf("job runs only within the reservation %q (ADVRES), and no configured reservation of that name admits it on enough eligible nodes", options.Reservation)
		cause.Help += "; the instance of a permanent SRCFG[NAME] is called NAME.0.0"
	}
	return nil, cause
}

// mayUsePartialReservation reports whether a reservation of part of a node admits the job there. Unless
// isOptimistic, it must also be permanent, and hold all of the job's processors on that node.
func (c *jobCheck) mayUsePartialReservation(nodeIndex int, isOptimistic bool) bool {
	return slices.ContainsFunc(c.Reservations, func(reservation *maui.Reservation) bool {
		cores := reservation.PartialCores[nodeIndex]
		return cores > 0 && c.hasAccess(reservation, c.walltime) && (isOptimistic || reservation.IsPermanent() && cores >= c.spec.Cores())
	})
}
