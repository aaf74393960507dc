package maui

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// NodeTable holds a cluster's nodes as Maui sees them, indexed by name, feature, partition and size. A node set
// is a bit set of indexes into Nodes. The sets that its methods return are shared unless stated otherwise: clone
// one to modify it.
type NodeTable struct {
	Nodes       []Node   // in the order of the nodes file
	Partitions  []string // DEFAULT, then the named ones in order of first mention
	TotalCores  int
	TotalMemory int64 // megabytes, of the nodes whose memory is known

	cluster          *policy.Cluster
	nodeIndexByName  map[string]int
	allNodes         *bitset.BitSet
	nodesByFeature   map[string]*bitset.BitSet
	nodesByPartition []*bitset.BitSet
	featureNames     []string
	nodeSizes        []NodeSize
	hostMatcher      *hostlist.Matcher // created for the first HOSTLIST

	featureDescriptions map[string]string // the cache of DescribeFeature
}

// newNodeTable applies the NODECFG statements of cluster to its nodes, and indexes them.
func newNodeTable(cluster *policy.Cluster) NodeTable {
	t := NodeTable{
		Nodes:               make([]Node, 0, cluster.Nodes.Len()),
		Partitions:          append([]string{policy.Default}, cluster.ListPartitions()...),
		cluster:             cluster,
		nodeIndexByName:     make(map[string]int, cluster.Nodes.Len()),
		nodesByFeature:      map[string]*bitset.BitSet{},
		featureDescriptions: map[string]string{},
	}
	t.allNodes = t.NewNodeSet()
	for range t.Partitions {
		t.nodesByPartition = append(t.nodesByPartition, t.NewNodeSet())
	}
	nodeDefaults := listNodeDefaults(cluster)
	for _, node := range cluster.Nodes.All() {
		t.addNode(t.resolveNode(node, nodeDefaults))
	}
	t.nodeSizes = t.groupNodesBySize()
	t.featureNames = slices.Clip(slices.Sorted(maps.Keys(t.nodesByFeature)))
	return t
}

// resolveNode combines a Torque node with its NODECFG attributes and the inherited defaults.
func (t *NodeTable) resolveNode(source *policy.Node, defaults policy.Settings) Node {
	node := Node{Name: source.Name, Cores: source.Cores(), Memory: source.Memory.MB(), Features: source.Features(), Settings: defaults, NodeStatus: readNodeStatus(source)}
	if attributes := t.cluster.Maui.GetSettings(schema.NodeCfg, source.Name); attributes != nil {
		node.Settings = slices.Concat(attributes, defaults)
		node.Features = slices.Concat(node.Features, setting.NodeCfg.Features.Get(attributes))
		node.Partition = max(slices.Index(t.Partitions, string(setting.NodeCfg.Partition.Get(attributes))), 0)
	}
	return node
}

// addNode appends node to Nodes, and updates the indexes and totals.
func (t *NodeTable) addNode(node Node) {
	index := uint(len(t.Nodes))
	for _, feature := range node.Features {
		if t.nodesByFeature[feature] == nil {
			t.nodesByFeature[feature] = t.NewNodeSet()
		}
		t.nodesByFeature[feature].Set(index)
	}
	t.allNodes.Set(index)
	t.nodesByPartition[node.Partition].Set(index)
	t.nodeIndexByName[node.Name] = int(index)
	t.TotalCores += node.Cores
	t.TotalMemory += node.Memory
	t.Nodes = append(t.Nodes, node)
}

// groupNodesBySize returns the nodes grouped by processor count and memory, in order of first occurrence.
func (t *NodeTable) groupNodesBySize() []NodeSize {
	var sizes []NodeSize
	nodesBySize := map[NodeSize]*bitset.BitSet{}
	for i := range t.Nodes {
		size := NodeSize{Cores: t.Nodes[i].Cores, Memory: t.Nodes[i].Memory}
		nodes := nodesBySize[size]
		if nodes == nil {
			nodes = t.NewNodeSet()
			nodesBySize[size] = nodes
			size.Nodes = nodes
			sizes = append(sizes, size)
		}
		nodes.Set(uint(i))
	}
	return sizes
}

// NewNodeSet returns a new, empty node set.
func (t *NodeTable) NewNodeSet() *bitset.BitSet { return bitset.New(uint(t.cluster.Nodes.Len())) }

// AllNodes returns the set of all nodes.
func (t *NodeTable) AllNodes() *bitset.BitSet { return t.allNodes }

// NodesWithFeature returns the set of the nodes that have feature. To Maui a request for "gpus=N" is a
// feature that no node has. In a cluster whose only target is Slurm it selects the nodes with N GPUs.
func (t *NodeTable) NodesWithFeature(feature string) *bitset.BitSet {
	if nodes := t.nodesByFeature[feature]; nodes != nil {
		return nodes
	}
	nodes := t.NewNodeSet()
	countText, isGPURequest := strings.CutPrefix(feature, "gpus=")
	if gpuCount, err := strconv.Atoi(countText); isGPURequest && err == nil && t.cluster.Extensions.SchedulesGPUs {
		for i, node := range t.cluster.Nodes.All() {
			nodes.SetTo(uint(i), int(setting.Node.Gpus.Get(node.Settings)) >= gpuCount)
		}
	}
	return nodes
}

// Features returns the sorted names of all node features. The slice is shared.
func (t *NodeTable) Features() []string { return t.featureNames }

// NodesInPartition returns the set of the nodes of a partition, given by its index in Partitions.
func (t *NodeTable) NodesInPartition(partition int) *bitset.BitSet {
	return t.nodesByPartition[partition]
}

// NodeSizes returns the nodes grouped by processor count and memory, in order of first occurrence.
func (t *NodeTable) NodeSizes() []NodeSize { return t.nodeSizes }

// FindNodeIndex returns the index in Nodes of the named node, and whether it exists.
func (t *NodeTable) FindNodeIndex(name string) (int, bool) {
	index, exists := t.nodeIndexByName[name]
	return index, exists
}

// FindNodes returns a new set of the named nodes. It ignores the names that are not nodes.
func (t *NodeTable) FindNodes(names []string) *bitset.BitSet {
	nodes := t.NewNodeSet()
	for _, name := range names {
		if index, exists := t.FindNodeIndex(name); exists {
			nodes.Set(uint(index))
		}
	}
	return nodes
}

// MatchHostPattern returns the nodes that a HOSTLIST entry selects. The result is shared, and must not be modified.
func (t *NodeTable) MatchHostPattern(entry string) *bitset.BitSet {
	if entry == "ALL" {
		return t.allNodes
	}
	if t.hostMatcher == nil {
		t.hostMatcher = hostlist.NewMatcher(t.ListNodeNames(t.allNodes))
	}
	return t.hostMatcher.Match(entry)
}

// ListNodeNames returns the names of the nodes in a set, in node order.
func (t *NodeTable) ListNodeNames(nodes *bitset.BitSet) []string {
	names := make([]string, 0, nodes.Count())
	for i := range nodes.EachSet() {
		names = append(names, t.Nodes[i].Name)
	}
	return names
}

// maxListLength is the length at which a list of hosts or features in a message is truncated.
const maxListLength = 120

// FormatHostList returns the names of the nodes in a set, compressed and truncated for a message.
func (t *NodeTable) FormatHostList(nodes *bitset.BitSet) string {
	return diag.TruncateList(hostlist.Compress(t.ListNodeNames(nodes)), maxListLength)
}

// ListFeatureSets returns the nodes of each of features or, if there are none, of every feature.
func (t *NodeTable) ListFeatureSets(features []string) []*bitset.BitSet {
	if len(features) == 0 {
		features = t.Features()
	}
	var sets []*bitset.BitSet
	for _, feature := range features {
		sets = append(sets, t.NodesWithFeature(feature))
	}
	return sets
}

// DescribeFeature returns a help text that lists the nodes that have feature.
func (t *NodeTable) DescribeFeature(feature string) string {
	if description, isCached := t.featureDescriptions[feature]; isCached {
		return description
	}
	nodes := t.NodesWithFeature(feature)
	verb := "have"
	if nodes.Count() == 1 {
		verb = "has"
	}
	t.featureDescriptions[feature] = fmt.Sprintf("%s %s %q: %s", diag.FormatCount(int(nodes.Count()), "node"), verb, feature, t.FormatHostList(nodes))
	return t.featureDescriptions[feature]
}
