package feasibility

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
)

// candidateNodes holds the nodes that match the queue, host names and features of a request, whatever
// its size. It groups them into equivalence classes, so that the cost of a check does not depend on the
// number of nodes. Its bit sets hold indexes into classes.
type candidateNodes struct {
	config  *maui.Config
	classes []nodeClass // ordered by size index, then by first node

	// classesByPart holds the classes that match each part, up to the first part that matches no node.
	classesByPart []*bitset.BitSet
	mismatch      *reason.Reason // why that part matches none; nil if there is no such part
	// preferredClasses holds the classes of Request.PreferredHosts; nil if the request has none.
	preferredClasses *bitset.BitSet

	classesByNodeSet   []*bitset.BitSet // of the job's own NODESET
	classesByPartition []*bitset.BitSet
	reservations       []reservedClasses      // those that reserve some class
	getLongestGap      func() policy.Duration // of reservations; see findLongestGap
	blockedClasses     map[blockedClassesKey][]*bitset.BitSet
	selections         map[string]*nodeSelection // by the bytes of a set of classes
}

// nodeClass is a set of nodes that no check of one candidateNodes distinguishes.
type nodeClass struct {
	sizeIndex   int // in Checker.capacities
	nodeIndexes []uint32
}

// reservedClasses is a standing reservation, and the classes that it reserves.
type reservedClasses struct {
	*maui.Reservation
	index   int // in Config.Reservations
	classes *bitset.BitSet
}

// nodeSelection holds the nodes of a set of classes.
type nodeSelection struct {
	nodes    *bitset.BitSet
	hostList string // formatted on first use
}

// nodeSignature is equal for the nodes of one size that are in the same partition and reservations.
type nodeSignature struct{ sizeIndex, membershipID int }

// computeNodeSignatures returns a signature for each node, which is equal for nodes of one capacity that are in the same
// partition, and are wholly or partly in the same standing reservations.
func (c *Checker) computeNodeSignatures() []nodeSignature {
	signatures := make([]nodeSignature, len(c.Nodes))
	for sizeIndex, size := range c.capacities {
		for _, i := range size.nodeIndexes {
			signatures[i].sizeIndex = sizeIndex
		}
	}
	lastID := 0
	refine := func(members *bitset.BitSet) {
		newIDs := map[int]int{}
		for i := range members.EachSet() {
			oldID := signatures[i].membershipID
			if newIDs[oldID] == 0 {
				lastID++
				newIDs[oldID] = lastID
			}
			signatures[i].membershipID = newIDs[oldID]
		}
	}
	for partition := range c.Partitions {
		refine(c.NodesInPartition(partition))
	}
	for _, reservation := range c.Reservations {
		refine(reservation.Nodes)
		partialNodes := c.NewNodeSet()
		for nodeIndex := range reservation.PartialCores {
			partialNodes.Set(uint(nodeIndex))
		}
		refine(partialNodes)
	}
	return signatures
}

type candidatesKey struct{ queue, features string }

// getCandidates returns the nodes that match the job's queue, features and host names. It caches them by queue and features,
// except for a request with host names or node sets, of which there are too many.
func (c *jobCheck) getCandidates() *candidateNodes {
	key := candidatesKey{queue: c.job.Queue}
	for _, chunk := range c.spec {
		if chunk.Host != "" || c.job.GetOptions().NodeSet.Policy != "" {
			return c.computeCandidates()
		}
		key.features += "+" + strings.Join(chunk.Features, ":")
	}
	if c.candidatesByKey[key] == nil {
		c.candidatesByKey[key] = c.computeCandidates()
	}
	return c.candidatesByKey[key]
}

// computeCandidates finds the nodes that match each part of the job's request, whatever its size, and groups the equivalent
// ones into classes. It stops at the first part that matches no node, and stores the reason in the result's mismatch.
func (c *jobCheck) computeCandidates() *candidateNodes {
	candidates := &candidateNodes{config: c.Config, selections: map[string]*nodeSelection{}, blockedClasses: map[blockedClassesKey][]*bitset.BitSet{}}
	var nodesByPart []*bitset.BitSet
	for _, part := range c.request.Parts {
		nodes := c.MatchNodes(c.profile.Queue, part)
		if nodes.None() {
			candidates.mismatch = c.explainMismatch(part)
			break
		}
		nodesByPart = append(nodesByPart, nodes)
	}
	if len(c.request.PreferredHosts) == 0 || candidates.mismatch != nil {
		nodeSets := c.ListJobNodeSets(c.job)
		candidates.classes = c.classifyNodes(slices.Concat(nodesByPart, nodeSets))
		for _, nodes := range nodeSets {
			candidates.classesByNodeSet = append(candidates.classesByNodeSet, candidates.findClasses(nodes))
		}
	} else {
		preferredNodes := c.NewNodeSet()
		for _, index := range c.request.PreferredHosts {
			preferredNodes.SetTo(uint(index), nodesByPart[0].Test(uint(index)))
		}
		if preferredNodes.None() {
			part := c.request.Parts[0]
			part.Host = c.Nodes[c.request.PreferredHosts[0]].Name
			candidates.mismatch = c.explainMismatch(part)
		}
		candidates.classes = c.classifyNodes(append(slices.Clip(nodesByPart), preferredNodes))
		candidates.preferredClasses = candidates.findClasses(preferredNodes)
	}
	for _, nodes := range nodesByPart {
		candidates.classesByPart = append(candidates.classesByPart, candidates.findClasses(nodes))
	}
	for partition := range c.Partitions {
		candidates.classesByPartition = append(candidates.classesByPartition, candidates.findClasses(c.NodesInPartition(partition)))
	}
	for index, reservation := range c.Reservations {
		if classes := candidates.findClasses(reservation.Nodes); classes.Any() {
			candidates.reservations = append(candidates.reservations, reservedClasses{Reservation: reservation, index: index, classes: classes})
		}
	}
	candidates.getLongestGap = sync.OnceValue(func() policy.Duration { return findLongestGap(listRecurring(candidates.reservations)) })
	return candidates
}

// classifyNodes groups the nodes of nodeSets into classes. Those of one class have the same capacity, partition and
// reservations, and are in the same nodeSets.
func (c *Checker) classifyNodes(nodeSets []*bitset.BitSet) []nodeClass {
	type classKey struct {
		signature  nodeSignature
		membership string
	}
	union := c.NewNodeSet()
	for _, nodes := range nodeSets {
		union.InPlaceUnion(nodes)
	}
	var classes []nodeClass
	signatures := c.getNodeSignatures()
	classIndexByKey := map[classKey]int{}
	membership := make([]byte, len(nodeSets))
	for nodeIndex := range union.EachSet() {
		clear(membership)
		for i, nodes := range nodeSets {
			if nodes.Test(nodeIndex) {
				membership[i] = 1
			}
		}
		key := classKey{signature: signatures[nodeIndex], membership: string(membership)}
		classIndex, exists := classIndexByKey[key]
		if !exists {
			classIndex = len(classes)
			classIndexByKey[key] = classIndex
			classes = append(classes, nodeClass{sizeIndex: key.signature.sizeIndex})
		}
		classes[classIndex].nodeIndexes = append(classes[classIndex].nodeIndexes, uint32(nodeIndex))
	}
	slices.SortStableFunc(classes, func(a, b nodeClass) int { return a.sizeIndex - b.sizeIndex })
	return classes
}

// newClassSet returns an empty set of indexes into c.classes.
func (c *candidateNodes) newClassSet() *bitset.BitSet { return bitset.New(uint(len(c.classes))) }

// findClasses returns the classes within nodes, which must contain each class entirely or not at all.
func (c *candidateNodes) findClasses(nodes *bitset.BitSet) *bitset.BitSet {
	classes := c.newClassSet()
	for i, class := range c.classes {
		classes.SetTo(uint(i), nodes.Test(uint(class.nodeIndexes[0])))
	}
	return classes
}

// countNodes returns the number of nodes in a set of node classes.
func (c *candidateNodes) countNodes(classes *bitset.BitSet) int {
	nodeCount := 0
	for i := range classes.EachSet() {
		nodeCount += len(c.classes[i].nodeIndexes)
	}
	return nodeCount
}

// getSelection returns the nodes of a set of node classes. It caches the result, so equal sets share one selection.
func (c *candidateNodes) getSelection(classes *bitset.BitSet) *nodeSelection {
	key := make([]byte, 0, 64)
	for _, word := range classes.Words() {
		key = binary.LittleEndian.AppendUint64(key, word)
	}
	selection := c.selections[string(key)]
	if selection == nil {
		selection = &nodeSelection{nodes: c.config.NewNodeSet()}
		for i := range classes.EachSet() {
			for _, nodeIndex := range c.classes[i].nodeIndexes {
				selection.nodes.Set(uint(nodeIndex))
			}
		}
		c.selections[string(key)] = selection
	}
	return selection
}

// formatHostList returns the names of the nodes of a set of classes, for a message.
func (c *candidateNodes) formatHostList(classes *bitset.BitSet) string {
	selection := c.getSelection(classes)
	if selection.hostList == "" {
		selection.hostList = c.config.FormatHostList(selection.nodes)
	}
	return selection.hostList
}
