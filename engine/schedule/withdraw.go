package schedule

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/reason"
)

// WithdrawStarts turns into a wait each start for which findObstacle returns a reason. The victims of a withdrawn start
// keep running, so it also withdraws the other starts on their nodes. It then removes the victims that no start needs.
func (d *Decision) WithdrawStarts(findObstacle func(Start) *reason.Reason) {
	isWithdrawn := map[int]bool{}
	occupiedNodes := map[int32]bool{} // by the victims that keep running
	for {
		d.Starts = slices.DeleteFunc(d.Starts, func(start Start) bool {
			obstacle := findObstacle(start)
			if obstacle == nil && usesAnyNode(start.Nodes, occupiedNodes) {
				obstacle = &reason.Reason{Code: reason.NodesBusy, Message: "the job's nodes run a preemptee whose preemptor cannot start"}
			}
			if obstacle != nil {
				d.Waits[start.Job].Reason = *obstacle
				isWithdrawn[start.Job] = true
			}
			return obstacle != nil
		})
		victimCount := len(d.Victims)
		d.Victims = slices.DeleteFunc(d.Victims, func(victim Victim) bool {
			if isWithdrawn[victim.Preemptor] {
				addNodes(occupiedNodes, victim.nodes)
			}
			return isWithdrawn[victim.Preemptor]
		})
		if len(d.Victims) == victimCount {
			break
		}
	}
	d.removeUnneededVictims()
}

// removeUnneededVictims removes the victims on whose nodes no job starts. Maui would also requeue those, which only
// loses their work.
func (d *Decision) removeUnneededVictims() {
	usedNodes := map[int32]bool{}
	for _, start := range d.Starts {
		addNodes(usedNodes, start.Nodes)
	}
	d.Victims = slices.DeleteFunc(d.Victims, func(victim Victim) bool { return !usesAnyNode(victim.nodes, usedNodes) })
}

// addNodes adds the node index of each of allocations to the set nodes.
func addNodes(nodes map[int32]bool, allocations []NodeAllocation) {
	for _, allocation := range allocations {
		nodes[allocation.Node] = true
	}
}

// usesAnyNode reports whether the node index of some of allocations is in the set nodes.
func usesAnyNode(allocations []NodeAllocation, nodes map[int32]bool) bool {
	return slices.ContainsFunc(allocations, func(allocation NodeAllocation) bool { return nodes[allocation.Node] })
}
