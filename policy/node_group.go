package policy

import (
	"fmt"
	"slices"
	"strings"
)

// NodeGroup is a set of nodes of one class, or with equal np and features.
type NodeGroup struct {
	Name  string
	Nodes []int // indexes into Cluster.Nodes
	Cores int   // the sum of np
}

// GroupNodes groups the nodes, in order of first appearance: by their class in a policy, or else by
// cores and features, which then name the group.
func (c *Cluster) GroupNodes() []NodeGroup {
	var groups []NodeGroup
	index := map[string]int{}
	for i, n := range c.Nodes.All() {
		name := n.Class
		if name == "" {
			name = strings.Join(append(slices.Sorted(slices.Values(n.Features())), fmt.Sprintf("np=%d", n.Cores())), " ")
		}
		if _, exists := index[name]; !exists {
			index[name] = len(groups)
			groups = append(groups, NodeGroup{Name: name})
		}
		group := &groups[index[name]]
		group.Nodes = append(group.Nodes, i)
		group.Cores += n.Cores()
	}
	return groups
}
