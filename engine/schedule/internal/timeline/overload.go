package timeline

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
)

// listMaxLoads returns each node's MAXLOAD or else NODEMAXLOAD, or nil if no node has either.
func listMaxLoads(config *maui.Config) []float64 {
	maxLoads := make([]float64, len(config.Nodes))
	for i := range config.Nodes {
		maxLoads[i] = config.ResolveMaxLoad(&config.Nodes[i])
	}
	if !slices.ContainsFunc(maxLoads, func(maxLoad float64) bool { return maxLoad > 0 }) {
		return nil
	}
	return maxLoads
}

// MarkOverloadedNodes adds the nodes with a free core whose load has reached MAXLOAD to OverloadedNodes. Maui marks them busy
// at the start of an iteration, and until a job ends there. It starts no job on them, but still reserves them.
func (t *Timeline) MarkOverloadedNodes(getLoad func(node int32) float64) {
	if t.maxLoads == nil {
		return
	}
	for node := range t.FreeNodes.All() {
		if maxLoad := t.maxLoads[node]; maxLoad > 0 && !t.OverloadedNodes.Contains(node) && getLoad(node) >= maxLoad {
			t.OverloadedNodes.Set(node, true)
			t.Tracker.Invalidate()
		}
	}
}
