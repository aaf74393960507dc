package torque

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// inventory groups the nodes, so that the cost of a check does not depend on their number.
type inventory struct {
	groupsByHardware []*nodeGroup // all nodes, grouped regardless of features
	groupByNodeName  map[string]*nodeGroup
	groupsByFeature  map[string][]*nodeGroup
	totalCores       int64
	availableNodect  int64 // resources_available.nodect, or 0
}

// nodeHardware holds what admission checks of a node, apart from its name and features.
type nodeHardware struct {
	cores, gpus, mics int64
	isDown            bool
}

// nodeGroup is a set of nodes that admission distinguishes only by name.
type nodeGroup struct {
	nodeHardware
	features  policy.List
	nodeCount int64
}

// newInventory groups the cluster's nodes by hardware, service state and features, for the checks of the cluster's size.
func newInventory(cluster *policy.Cluster) *inventory {
	inv := &inventory{
		groupByNodeName: make(map[string]*nodeGroup, cluster.Nodes.Len()),
		groupsByFeature: map[string][]*nodeGroup{},
		availableNodect: int64(setting.ResourcesAvailable.Nodect.Get(cluster.Server)),
	}
	groupByKey := map[string]*nodeGroup{}
	groupByHardware := map[nodeHardware]*nodeGroup{}
	var group *nodeGroup
	for _, node := range cluster.Nodes.All() {
		features := node.Features()
		hardware := nodeHardware{
			cores:  int64(node.Cores()),
			gpus:   int64(setting.Node.Gpus.Get(node.Settings)),
			mics:   int64(setting.Node.Mics.Get(node.Settings)),
			isDown: node.IsOutOfService(),
		}
		// Consecutive nodes are usually equal, which saves formatting a key.
		if group == nil || group.nodeHardware != hardware || !slices.Equal(group.features, features) {
			key := fmt.Sprint(hardware, features)
			if groupByKey[key] == nil {
				groupByKey[key] = inv.addGroup(hardware, features)
			}
			group = groupByKey[key]
		}
		if groupByHardware[hardware] == nil {
			groupByHardware[hardware] = &nodeGroup{nodeHardware: hardware}
			inv.groupsByHardware = append(inv.groupsByHardware, groupByHardware[hardware])
		}
		groupByHardware[hardware].nodeCount++
		group.nodeCount++
		inv.groupByNodeName[node.Name] = group
		inv.totalCores += hardware.cores
	}
	return inv
}

// addGroup creates an empty group, and indexes it by each of its features.
func (inv *inventory) addGroup(hardware nodeHardware, features policy.List) *nodeGroup {
	group := &nodeGroup{nodeHardware: hardware, features: features}
	for _, feature := range policy.Deduplicate(features) {
		inv.groupsByFeature[feature] = append(inv.groupsByFeature[feature], group)
	}
	return group
}

// checkClusterSize rejects a job whose nodes is invalid, or that requests more nodes or processors than the cluster has. It
// ignores defaults and the queue's node restrictions. If q has is_transit or the nodes are unknown, it only checks the syntax.
// A plain node count within resources_available.nodect is exempt.
func (j *job) checkClusterSize(q *queue) *failedCheck {
	inv := j.server.inventory
	checksSize := inv != nil && !q.isTransit
	var cores int64
	var requestSource diag.Range
	if procs := setting.Resource.Procs.Find(j.ownResources); procs != nil && j.countsProcs(q) {
		cores = toMagnitude(procs.Value)
		requestSource = procs.Range
	}
	nodes := setting.Resource.Nodes.Find(j.ownResources)
	if nodes != nil && (inv == nil || !inv.isWithinAvailableNodect(nodes.Value.String(), j.comparer)) {
		var failure *failedCheck
		if spec, err := policy.ParseNodeSpec(nodes.Value.String()); err != nil {
			failure = &failedCheck{code: reason.BadNodeSpec, requested: nodes.Value, subject: err.Error()}
		} else if checksSize {
			failure = cmp.Or(j.checkGPUMode(nodes.Value.String()), inv.checkNodeCounts(spec, j.comparer))
		}
		if failure != nil {
			failure.queue = q.Queue
			failure.resource = "nodes"
			failure.requestSource = nodes.Range
			return failure
		}
		cores += j.measureNodes(nodes.Value).slotCount
		requestSource = nodes.Range
	}
	if !checksSize || !j.comparer.isAbove("procct", cores, inv.totalCores) {
		return nil
	}
	return &failedCheck{code: reason.TooFewCores, queue: q.Queue, requestSource: requestSource, requested: policy.Int(cores), limit: policy.Int(inv.totalCores)}
}

// isWithinAvailableNodect reports whether spec is a plain node count of at most
// resources_available.nodect, which exempts it from all checks of the cluster's size.
func (inv *inventory) isWithinAvailableNodect(spec string, c comparer) bool {
	isPlainCount := scan.StartsWithDigit(spec) && !strings.ContainsAny(spec, ":+")
	return inv.availableNodect > 0 && isPlainCount && !c.isAbove("nodect", parseLeadingNumber(spec), inv.availableNodect)
}

// checkNodeCounts returns a failure if too few nodes match spec, or nil. It counts the matching nodes of each part
// separately, so one node may serve several parts. Nodes that are down count too, and a surplus of those offsets a
// shortage in another part. A node count within resources_available.nodect need not be met in full.
func (inv *inventory) checkNodeCounts(spec policy.NodeSpec, c comparer) *failedCheck {
	requestedCount := int64(spec.Nodes())
	reusesNodes := c.behavior.MatchesNodesBelowNodect
	if !reusesNodes && !c.isAbove("nodect", requestedCount, inv.availableNodect) {
		return nil
	}
	var foundCount, shortPartMatchCount int64
	var shortPart *policy.Chunk // the first part with too few nodes
	for i, chunk := range spec {
		upCount, downCount := inv.countMatchingNodes(chunk, c)
		isReused := reusesNodes && upCount+downCount > 0 && !c.isAbove("nodect", int64(chunk.Count), inv.availableNodect)
		if isReused || !c.isAbove("nodect", int64(chunk.Count), upCount) {
			foundCount += int64(chunk.Count)
			continue
		}
		foundCount += upCount + downCount
		if shortPart == nil && c.isAbove("nodect", int64(chunk.Count), upCount+downCount) {
			shortPart = &spec[i]
			shortPartMatchCount = upCount + downCount
		}
	}
	if shortPart == nil || !c.isAbove("nodect", requestedCount, foundCount) {
		return nil
	}
	for _, property := range listProperties(*shortPart) {
		if inv.groupsByFeature[property] == nil && inv.groupByNodeName[property] == nil {
			return &failedCheck{code: reason.UnknownFeature, subject: property, help: diag.FormatSuggestion(property, slices.Sorted(maps.Keys(inv.groupsByFeature)))}
		}
	}
	return &failedCheck{code: reason.TooFewNodes, subject: policy.NodeSpec{*shortPart}.String(), requested: policy.Int(shortPart.Count), limit: policy.Int(shortPartMatchCount)}
}

// listProperties returns the node properties that chunk requires. To Torque a node's name is one of them.
func listProperties(chunk policy.Chunk) []string {
	if chunk.Host == "" {
		return chunk.Features
	}
	return append([]string{chunk.Host}, chunk.Features...)
}

// countMatchingNodes counts the nodes that have chunk's properties and are large enough for it.
func (inv *inventory) countMatchingNodes(chunk policy.Chunk, c comparer) (upCount, downCount int64) {
	properties := listProperties(chunk)
	for _, group := range inv.listCandidateGroups(properties) {
		count := inv.countNodesWithProperties(group, properties)
		switch {
		case count == 0 || !group.canHold(chunk, c):
		case group.isDown:
			downCount += count
		default:
			upCount += count
		}
	}
	return upCount, downCount
}

// listCandidateGroups returns the groups in which some node has the first of properties or, without properties,
// groups of all nodes.
func (inv *inventory) listCandidateGroups(properties []string) []*nodeGroup {
	if len(properties) == 0 {
		return inv.groupsByHardware
	}
	groups := inv.groupsByFeature[properties[0]]
	if named := inv.groupByNodeName[properties[0]]; named != nil && !slices.Contains(named.features, properties[0]) {
		return append(slices.Clip(groups), named)
	}
	return groups
}

// countNodesWithProperties counts the nodes of group that have each of properties as a feature or as their name.
func (inv *inventory) countNodesWithProperties(group *nodeGroup, properties []string) int64 {
	count := group.nodeCount
	nodeName := ""
	for _, property := range properties {
		if slices.Contains(group.features, property) {
			continue
		}
		if inv.groupByNodeName[property] != group || nodeName != "" && nodeName != property {
			return 0
		}
		count = 1
		nodeName = property
	}
	return count
}

// canHold reports whether the node has the ppn, gpus and mics of chunk. The processors of a node that is down
// count, but not its GPUs.
func (h nodeHardware) canHold(chunk policy.Chunk, c comparer) bool {
	if h.isDown {
		h.gpus = 0
	}
	return !c.isAbove("ppn", int64(chunk.PPN), h.cores) &&
		!c.isAbove("gpus", int64(chunk.GPUs), h.gpus) &&
		!c.isAbove("mics", int64(chunk.MICs), h.mics)
}
