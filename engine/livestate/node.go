package livestate

import (
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Node is the availability of a node.
type Node struct {
	IsReported bool    // the snapshot has the node's state, from Torque or from Maui
	IsDown     bool    // Maui starts no job on the node until its state changes
	IsBusy     bool    // Torque accepts no further job on the node for now
	Load       float64 // the load average; negative if unknown
}

// ClassifyNode returns a node's availability according to pbsnodes, or without that output according to Maui.
func ClassifyNode(node *policy.Node, snapshot *policy.Snapshot) Node {
	isReportedByTorque := setting.NodeReport.State.IsSet(node.State)
	if mauiNode := snapshot.MauiNodes.Get(node.Name); mauiNode != nil && !isReportedByTorque {
		return Node{IsReported: true, IsDown: mauiNode.State.IsOutOfService(), Load: mauiNode.Load}
	}
	result := Node{
		IsReported: isReportedByTorque,
		IsDown:     node.IsUnavailable(),
		IsBusy:     node.HasState(policy.NodeBusy, policy.NodeJobExclusive),
		Load:       -1,
	}
	if load, isKnown := node.Load(); isKnown && load >= 0 {
		result.Load = load
	}
	return result
}
