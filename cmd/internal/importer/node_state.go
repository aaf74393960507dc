package importer

import (
	"strings"

	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// adoptBuiltNodeState copies each node's offline state and note from its run-time state to its settings, if they were
// read from a file that build wrote, since they then come from a policy. In any other input they are the operator's,
// and are not imported.
func adoptBuiltNodeState(cluster *policy.Cluster) {
	for _, node := range cluster.Nodes.All() {
		for _, name := range []string{setting.Node.State.Name, setting.Node.Note.Name} {
			if found := node.State.Find(name); found != nil && found.Range.IsValid() && strings.HasPrefix(found.Range.File.Text, strings.TrimSpace(emit.Header)) {
				node.Set(*found)
			}
		}
	}
}
