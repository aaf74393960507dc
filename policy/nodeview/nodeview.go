// Package nodeview pairs what Torque and Maui report of each node, and finds where they disagree.
package nodeview

import "github.com/qpolicy/qpolicy/policy"

// View pairs Torque's and Maui's reports of one node. A report is nil if that daemon's output lacks the node.
type View struct {
	Name     string
	Torque   *policy.Node
	Maui     *policy.MauiNode
	Mismatch Mismatch
}

// Mismatch marks the properties of a node on which Torque and Maui disagree.
type Mismatch struct {
	State  bool `json:"state"`
	Cores  bool `json:"cores"`
	Memory bool `json:"memory"`
}

// ListViews returns a view of each node that pbsnodes or Maui reports: the cluster's nodes in
// order, then those that only Maui has.
func ListViews(snapshot *policy.Snapshot, cluster *policy.Cluster) []View {
	var views []View
	for _, node := range cluster.Nodes.All() {
		view := View{Name: node.Name, Maui: snapshot.MauiNodes.Get(node.Name)}
		if node.State.Has("state") {
			view.Torque = node
		}
		if view.Torque != nil && view.Maui != nil {
			view.Mismatch = compareNodeReports(node, view.Maui)
		}
		if view.Torque != nil || view.Maui != nil {
			views = append(views, view)
		}
	}
	for _, node := range snapshot.MauiNodes.All() {
		if cluster.Nodes.Get(node.Name) == nil {
			views = append(views, View{Name: node.Name, Maui: node})
		}
	}
	return views
}

// compareNodeReports returns where pbsnodes and Maui disagree about a node. If either has it out of service, only the states
// are compared. It ignores differences of convention, such as Torque's state "free" while one slot is free, numbers that
// Maui's output lacks, and 1 MB of memory.
func compareNodeReports(torque *policy.Node, maui *policy.MauiNode) Mismatch {
	if torque.IsOutOfService() || maui.State.IsOutOfService() {
		return Mismatch{State: torque.IsOutOfService() != maui.State.IsOutOfService()}
	}
	busyCores := torque.BusyCores()
	isOverloaded := torque.HasState(policy.NodeBusy)
	totalDiffers := maui.Cores >= 0 && maui.Cores != torque.Cores()
	freeDiffers := maui.FreeCores >= 0 && maui.FreeCores != max(0, torque.Cores()-busyCores) && !isOverloaded
	memoryDifference := maui.Memory - torque.Memory.MB()
	return Mismatch{
		State:  maui.State == policy.MauiNodeIdle && busyCores > 0 || maui.State.IsInUse() && busyCores == 0 && !isOverloaded,
		Cores:  totalDiffers || freeDiffers,
		Memory: maui.Memory >= 0 && torque.Memory.Count > 0 && max(memoryDifference, -memoryDifference) > 1,
	}
}
