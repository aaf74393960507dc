package feasibility

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// findNodes returns the nodes on which the job can run, as a shared set, or why there are too few. It filters the nodes by
// queue and features, size, partition, reservation and allocation policy, in that order; the first filter that leaves too few
// gives the reason. It sets c.request, c.candidates, c.classesByPart and c.spansLoadBands. Maui's allocation may still fail on
// the result: see mayAllocationFail.
func (c *jobCheck) findNodes() (*bitset.BitSet, *reason.Reason) {
	suitable, cause := c.findSuitableClasses()
	if cause != nil {
		return nil, cause
	}
	usable, cause := c.filterByPartition(suitable)
	if cause != nil {
		return nil, cause
	}
	return c.candidates.getSelection(usable).nodes, nil
}

// FitsQueueNodes reports whether the nodes of the job's queue can hold it, disregarding all that depends on the submitter. It
// is true if the nodes are unknown.
func (c *Checker) FitsQueueNodes(job *policy.Job) bool {
	if !c.Cluster.LoadedComponents.Has(policy.NodesComponent) {
		return true
	}
	check := c.newJobCheck(job)
	_, cause := check.findSuitableClasses()
	return cause == nil
}

// findSuitableClasses returns the node classes that match the job's queue, features and size, or why they cannot hold it. These
// filters do not depend on the submitter. It sets c.request, c.candidates and c.classesByPart.
func (c *jobCheck) findSuitableClasses() (*bitset.BitSet, *reason.Reason) {
	c.request = c.SplitRequest(c.spec)
	c.candidates = c.getCandidates()
	suitable := c.candidates.newClassSet()
	c.classesByPart = make([]*bitset.BitSet, len(c.candidates.classesByPart))
	for i, matching := range c.candidates.classesByPart {
		part := c.request.Parts[i]
		c.classesByPart[i] = c.filterBySize(part, matching)
		if c.classesByPart[i].None() {
			if cause := c.explainRequirement(part, matching); cause != nil {
				return nil, cause
			}
			return nil, c.explainNodeSize(part, matching)
		}
		suitable.InPlaceUnion(c.classesByPart[i])
	}
	if c.candidates.mismatch != nil {
		return nil, c.candidates.mismatch
	}
	if !c.canHoldJob(suitable) {
		return nil, c.explainShortage(reason.TooFewNodes, suitable, c.profile.Queue.FindRestrictionRange(), c.describeRequirements())
	}
	return suitable, nil
}

// filterBySize returns those of classes whose nodes have the platform and the capacity for part's ppn. Under JOBNODEMATCHPOLICY
// EXACTPROC, their np may also have to equal that ppn.
func (c *jobCheck) filterBySize(part maui.RequestPart, classes *bitset.BitSet) *bitset.BitSet {
	exactCores := c.FindExactCores(c.job, c.spec, part)
	return c.filterClasses(classes, func(node *maui.NodeCapacity) bool {
		return c.countTasks(node) >= part.PPN && (exactCores == 0 || node.Cores == exactCores) && node.MatchesPlatform(c.job, part)
	})
}

// filterByPartition returns the union, over the partitions that the job may use, of those of the suitable node classes on which
// it can start within that partition, or why there are none.
func (c *jobCheck) filterByPartition(suitable *bitset.BitSet) (*bitset.BitSet, *reason.Reason) {
	usable := c.candidates.newClassSet()
	largest := c.candidates.newClassSet()
	var firstCause *reason.Reason
	for _, partition := range c.profile.Partitions {
		members := suitable.Intersection(c.candidates.classesByPartition[partition])
		if c.candidates.countNodes(members) > c.candidates.countNodes(largest) {
			largest = members
		}
		if !c.canHoldJob(members) {
			continue
		}
		allocatable, cause := c.filterWithinPartition(partition, members)
		if cause == nil {
			usable.InPlaceUnion(allocatable)
		}
		firstCause = cmp.Or(firstCause, cause)
	}
	switch {
	case usable.Any():
		return usable, nil
	case firstCause != nil:
		return nil, firstCause
	}
	return nil, c.explainPartitions(largest)
}

// filterWithinPartition returns those of classes that the job's node sets, the reservations and the allocation policy leave to
// it, or why too few remain. classes must lie in partition, and be able to hold the job.
func (c *jobCheck) filterWithinPartition(partition int, classes *bitset.BitSet) (*bitset.BitSet, *reason.Reason) {
	cause := c.checkPartitionCores(partition)
	if cause == nil {
		classes, cause = c.filterByJobNodeSets(classes)
	}
	if cause == nil {
		classes, cause = c.filterByRequiredReservation(classes)
	}
	if cause == nil {
		classes, cause = c.filterByReservations(classes)
	}
	if cause == nil {
		cause = cmp.Or(c.checkLoadBands(partition, classes), c.checkContiguity(classes))
	}
	return classes, cause
}

// canHoldJob reports whether the nodes of classes can hold the whole job. Each part must fit on the nodes that suit it,
// together with every other part whose nodes are a subset of those. If the request has preferred hosts, one of them must be
// among the nodes. Under the assumption maui.SharedNodes, different parts may use the same node.
func (c *jobCheck) canHoldJob(classes *bitset.BitSet) bool {
	parts := c.request.Parts
	for i := range parts {
		available := c.classesByPart[i].Intersection(classes)
		if preferred := c.candidates.preferredClasses; i == 0 && preferred != nil && preferred.IntersectionCardinality(available) == 0 {
			return false
		}
		taskCount := 0
		nodeCount := 0
		for k, other := range parts {
			if k != i && !available.IsSuperSet(c.classesByPart[k].Intersection(classes)) {
				continue
			}
			mayShare := k != i && c.assumptions&maui.SharedNodes != 0
			if !mayShare || !c.requestsMemoryOrDisk() {
				taskCount += other.Count * other.PPN
			}
			if !mayShare && !other.IsPacked && other.Host == "" {
				nodeCount += other.Count
			}
		}
		if taskCount > c.countTotalTasks(available) || nodeCount > c.candidates.countNodes(available) {
			return false
		}
	}
	return true
}

// countTotalTasks returns how many of the job's tasks fit on all the nodes of classes.
func (c *jobCheck) countTotalTasks(classes *bitset.BitSet) int {
	taskCount := 0
	for i := range classes.EachSet() {
		taskCount += c.countTasks(c.getClassCapacity(i)) * len(c.candidates.classes[i].nodeIndexes)
	}
	return taskCount
}

// getClassCapacity returns the capacity that each node of a candidate class has.
func (c *jobCheck) getClassCapacity(classIndex uint) *maui.NodeCapacity {
	return &c.capacities[c.candidates.classes[classIndex].sizeIndex].NodeCapacity
}

// usesCPULoad reports whether NODEALLOCATIONPOLICY is CPULOAD.
func (c *Checker) usesCPULoad() bool {
	return setting.Maui.NodeAllocationPolicy.Get(c.Cluster.Maui.Parameters) == "CPULOAD"
}

// checkLoadBands returns why NODEALLOCATIONPOLICY CPULOAD cannot allocate the job on classes, which lie in partition, or nil.
// It is nil under another policy, and for a "+" request. CPULOAD takes all nodes from one of two bands of equal free
// processors. If the result depends on node sets, on the nodes that Maui prefers (see selectAffinityClasses), on a reservation
// or on backfill in a named partition, it returns nil. It sets c.spansLoadBands unless the job certainly fits.
func (c *jobCheck) checkLoadBands(partition int, classes *bitset.BitSet) *reason.Reason {
	if len(c.request.Parts) > 1 || !c.usesCPULoad() {
		return nil
	}
	fits, sizeCount := c.fitsLoadBand(classes)
	isPartlyReserved := c.candidates.getSelection(classes).nodes.IntersectionCardinality(c.partlyReserved) > 0
	if fits && (c.request.Parts[0].Count == 1 || sizeCount == 1 && !isPartlyReserved) {
		return nil
	}
	// CPULOAD forms separate bands for the nodes of each affinity, and a reservation of part of a node changes what is free.
	separate := c.selectAffinityClasses(classes)
	for i := range classes.EachSet() {
		if c.partlyReserved.Test(uint(c.candidates.classes[i].nodeIndexes[0])) {
			separate.Set(i)
		}
	}
	isReservedAtTimes := slices.ContainsFunc(c.candidates.reservations, func(reservation reservedClasses) bool {
		return reservation.classes.IntersectionCardinality(classes) > 0
	})
	switch {
	case c.hasNodeSets || c.job.GetOptions().NodeSet.Policy != "": // the bands are formed within the set that Maui selects
		fits = false
	case separate.None() && !fits:
		c.spansLoadBands = true // a job that reserves nodes here may never try another partition
		c.loadBandsCause = c.explainLoadBands()
		if !isReservedAtTimes && partition == 0 { // backfill in a named partition does not use CPULOAD
			return c.loadBandsCause
		}
	case separate.Any() && fits:
		fits, _ = c.fitsLoadBand(classes.Difference(separate))
	}
	c.spansLoadBands = c.spansLoadBands || !fits
	return nil
}

// fitsLoadBand reports whether one of the two bands that CPULOAD forms from the idle nodes of classes can hold the job. It also
// returns the number of distinct processor counts among those nodes.
func (c *jobCheck) fitsLoadBand(classes *bitset.BitSet) (fits bool, sizeCount int) {
	classesByCores := map[int]*bitset.BitSet{}
	for i := range classes.EachSet() {
		cores := c.getClassCapacity(i).UsableCores
		if classesByCores[cores] == nil {
			classesByCores[cores] = c.candidates.newClassSet()
		}
		classesByCores[cores].Set(i)
	}
	coreCounts := slices.SortedFunc(maps.Keys(classesByCores), func(a, b int) int { return b - a })
	for _, band := range maui.SplitLoadBands(coreCounts, func(cores int) float64 { return float64(cores) }) {
		// Different processor counts are never in one band, so a band has at most one element.
		if len(band) > 0 && c.canHoldJob(classesByCores[band[0]]) {
			return true, len(coreCounts)
		}
	}
	return false, len(coreCounts)
}

// selectAffinityClasses returns a new set of those of classes that Maui allocates before the others: named hosts, and the nodes
// of which a reservation that admits the job holds all or part.
func (c *jobCheck) selectAffinityClasses(classes *bitset.BitSet) *bitset.BitSet {
	selected := c.candidates.newClassSet()
	for i := range classes.EachSet() {
		nodeIndex := c.candidates.classes[i].nodeIndexes[0]
		selected.SetTo(i, c.partlyReserved.Test(uint(nodeIndex)) && c.mayUsePartialReservation(int(nodeIndex), true))
	}
	if preferred := c.candidates.preferredClasses; preferred != nil {
		selected.InPlaceUnion(preferred)
	}
	for _, reservation := range c.candidates.reservations {
		if reservation.classes.IntersectionCardinality(classes) > 0 && reservation.MayAdmit(c.profile) {
			selected.InPlaceUnion(reservation.classes)
		}
	}
	selected.InPlaceIntersection(classes)
	return selected
}

// mayAllocationFail reports whether the job depends on a behaviour of Maui that findNodes does not
// model: the distribution of nodes among the parts of a "+" request, CPULOAD's bands by affinity,
// reservations of part of a node, or the restriction to node sets. nodes is findNodes's result.
func (c *jobCheck) mayAllocationFail(nodes *bitset.BitSet) bool {
	if len(c.spec) > 1 || c.spansLoadBands {
		return true
	}
	hasJobNodeSets := c.job.GetOptions().NodeSet.Policy != ""
	if !c.hasNodeSets && !hasJobNodeSets && nodes.IntersectionCardinality(c.partlyReserved) == 0 {
		return false
	}
	if hasJobNodeSets || len(c.Partitions) > 1 {
		return true
	}
	wholeNodes := nodes.Difference(c.partlyReserved)
	requiredCount := uint(c.request.Parts[0].Count)
	// Maui keeps only the features whose nodes could hold the job when empty, whatever is reserved there.
	return wholeNodes.Count() < requiredCount || c.hasNodeSets && !slices.ContainsFunc(c.Features(), func(feature string) bool {
		return wholeNodes.IntersectionCardinality(c.NodesWithFeature(feature)) >= requiredCount
	})
}
