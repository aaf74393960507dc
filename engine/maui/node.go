package maui

import (
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Node is a compute node, with its NODECFG attributes applied.
type Node struct {
	Name      string
	Cores     int
	Memory    int64 // megabytes; 0 if unknown
	Features  []string
	Partition int             // an index into Config.Partitions
	Settings  policy.Settings // its own NODECFG attributes, then those inherited from NODECFG[DEFAULT]
	NodeStatus
}

// NodeSize is the set of the nodes that have one processor count and memory size.
type NodeSize struct {
	Cores  int
	Memory int64 // megabytes; 0 if unknown
	Nodes  *bitset.BitSet
}

// JobsPerUserLimit returns how many jobs of one user the node runs at once, or math.MaxInt32 if there is
// no limit. Maui allows only N-1 under NODECFG MAXJOBPERUSER=N, so 1 closes the node.
func (n *Node) JobsPerUserLimit() int32 {
	if limit := setting.NodeCfg.MaxJobPerUser.Get(n.Settings); limit > 0 {
		return int32(min(limit, math.MaxInt32)) - 1
	}
	return math.MaxInt32
}

// UsableCores returns how many processors the node's own limits leave to a single job: none under NODECFG MAXJOBPERUSER=1, and
// otherwise all. NODECFG MAXPROC does not restrict a first job.
func (n *Node) UsableCores() int {
	if n.JobsPerUserLimit() == 0 {
		return 0
	}
	return n.Cores
}

// MemoryBand returns the node's rank under NODEALLOCATIONPOLICY MINRESOURCE. The bands double from
// 64 MB to 4096 MB; larger and unknown sizes share the last band.
func (n *Node) MemoryBand() int {
	band := 0
	for limit := int64(64); limit <= 4096 && (n.Memory == 0 || n.Memory > limit); limit *= 2 {
		band++
	}
	return band
}

// listNodeDefaults returns the attributes of NODECFG[DEFAULT] that nodes inherit.
func listNodeDefaults(cluster *policy.Cluster) policy.Settings {
	notInherited := []string{setting.NodeCfg.Partition.Name, setting.NodeCfg.Features.Name, setting.NodeCfg.Speed.Name}
	defaults := slices.Clone(cluster.Maui.GetSettings(schema.NodeCfg, policy.Default))
	return slices.DeleteFunc(defaults, func(s policy.Setting) bool { return slices.Contains(notInherited, s.Name) })
}

// ResolveMaxLoad returns a node's MAXLOAD, else NODEMAXLOAD, or 0 if neither is set. A value of at most 0.01 counts as unset.
func (t *NodeTable) ResolveMaxLoad(node *Node) float64 {
	const maxUnsetLoad = 0.01
	for _, maxLoad := range [...]policy.Float{setting.NodeCfg.MaxLoad.Get(node.Settings), setting.Maui.NodeMaxLoad.Get(t.cluster.Maui.Parameters)} {
		if maxLoad > maxUnsetLoad {
			return float64(maxLoad)
		}
	}
	return 0
}
