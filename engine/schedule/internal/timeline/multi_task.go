package timeline

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// A standing reservation with RESOURCES=PROCS:N may have several tasks on a node, but Maui counts each node
// as one task. That has two effects. When Maui recomputes a node's bookings, the reservation shrinks there
// to one task. And if it has fewer nodes than its TASKCOUNT, Maui creates it again in every iteration, at
// its full size.

// multiTaskInstance is the state of an instance of such a reservation.
type multiTaskInstance struct {
	id           int32   // an index into standingReservations.instances
	heldCores    []int32 // by index in maui.Reservation.Shares; 0 for a node that it has left
	taskCount    int     // TASKCOUNT if Maui creates it again in every iteration, otherwise 0
	creationTime int64
	reservation  *maui.Reservation
	endTime      int64
}

// HasMultiTaskReservations reports whether some reservation has several tasks on a node.
func (t *Timeline) HasMultiTaskReservations() bool { return t.standing.hasMultiTaskNodes }

// HasMovedInstance reports whether the last RefreshMultiTaskInstances changed the nodes of an instance, so
// that the next may too.
func (t *Timeline) HasMovedInstance() bool { return t.standing.hasMoved }

// addMultiTaskInstance books the instance with the given index, of a reservation that has several tasks on some node.
// It keeps the tasks that the instance had before the last renewal; a new instance gets all its nodes.
func (t *Timeline) addMultiTaskInstance(id int32) {
	reservation := t.standing.instances[id].reservation
	m := multiTaskInstance{id: id, heldCores: make([]int32, len(reservation.Shares)), reservation: reservation, endTime: t.standing.instances[id].End}
	if taskCount := int(setting.SRCfg.TaskCount.Get(reservation.Settings)); taskCount > len(reservation.Shares) && !reservation.IsAdministrative {
		m.taskCount = taskCount
	}
	previous := t.standing.previousMultiTask
	if i := slices.IndexFunc(previous, func(p multiTaskInstance) bool { return p.reservation == reservation && p.endTime == m.endTime }); i >= 0 {
		for shareIndex, share := range reservation.Shares {
			t.resizeShare(&m, shareIndex, int(previous[i].heldCores[shareIndex])/share.TaskCores)
		}
	} else {
		t.createInstance(&m, slices.Repeat([]bool{true}, len(reservation.Shares)))
	}
	t.standing.multiTask = append(t.standing.multiTask, m)
}

// RefreshMultiTaskInstances chooses nodes again for each instance of a standing reservation that has several tasks on a node
// and so fewer nodes than its TASKCOUNT. As Maui does in every iteration, it restores the instance's tasks on the idle nodes,
// and moves a start in the past to now.
func (t *Timeline) RefreshMultiTaskInstances() {
	s := &t.standing
	s.hasMoved = false
	for i := range s.multiTask {
		m := &s.multiTask[i]
		if m.taskCount == 0 {
			continue
		}
		isSelected := t.selectShares(m)
		if !slices.EqualFunc(isSelected, m.heldCores, func(isHeld bool, cores int32) bool { return isHeld == (cores > 0) }) {
			s.hasMoved = true
		}
		in := &s.instances[m.id]
		in.Start = min(max(in.Start, t.Clock.Now), in.End) // which shortens the overlap of each running job
		t.createInstance(m, isSelected)
	}
	if len(s.multiTask) > 0 {
		t.markAllStandingAccess()
	}
}

// selectShares returns, for each node of the reservation's Shares, whether the instance is to have it. It takes nodes
// until they hold TASKCOUNT tasks: first those that the instance has and that run a job. A reservation with a
// HOSTLIST keeps all.
func (t *Timeline) selectShares(m *multiTaskInstance) (isSelected []bool) {
	shares := m.reservation.Shares
	hasHostList := setting.SRCfg.HostList.IsSet(m.reservation.Settings)
	isSelected = make([]bool, len(shares))
	missingTasks := m.taskCount
	for _, isFirstRound := range [...]bool{true, false} {
		for i, share := range shares {
			isPreferred := m.heldCores[i] > 0 && t.Nodes[share.Node].Used.Jobs > 0
			if isPreferred == isFirstRound && (missingTasks > 0 || hasHostList) {
				isSelected[i] = true
				missingTasks -= share.TaskCount
			}
		}
	}
	return isSelected
}

// createInstance books an instance on the selected nodes of its reservation's Shares, and releases the others. It
// takes one task on a node with a running or reserved job, and otherwise all.
func (t *Timeline) createInstance(m *multiTaskInstance, isSelected []bool) {
	m.creationTime = t.Clock.Now
	for i, share := range m.reservation.Shares {
		taskCount := share.TaskCount
		switch {
		case !isSelected[i]:
			taskCount = 0
		case slices.ContainsFunc(t.Nodes[share.Node].events, func(e event) bool { return !e.isStanding() }):
			taskCount = 1
		}
		t.resizeShare(m, i, taskCount)
	}
}

// shrinkInstancesOn reduces each multi-task instance to one task on the nodes of allocations. Maui does so when it
// books a job there.
func (t *Timeline) shrinkInstancesOn(allocations []job.NodeAllocation) {
	for i := range t.standing.multiTask {
		m := &t.standing.multiTask[i]
		for shareIndex, share := range m.reservation.Shares {
			if m.heldCores[shareIndex] > 0 && slices.ContainsFunc(allocations, func(a job.NodeAllocation) bool { return int(a.Node) == share.Node }) {
				t.resizeShare(m, shareIndex, 1)
			}
		}
	}
}

// shrinkNewInstances reduces each multi-task instance that was created in this iteration to one task on each node.
// Maui does so when it removes any job's booking.
func (t *Timeline) shrinkNewInstances() {
	for i := range t.standing.multiTask {
		m := &t.standing.multiTask[i]
		for shareIndex, cores := range m.heldCores {
			if cores > 0 && m.creationTime == t.Clock.Now {
				t.resizeShare(m, shareIndex, 1)
			}
		}
	}
}

// resizeShare sets the number of tasks that an instance has on the node of one share.
func (t *Timeline) resizeShare(m *multiTaskInstance, shareIndex, taskCount int) {
	share := m.reservation.Shares[shareIndex]
	allocation := job.NodeAllocation{Node: int32(share.Node), Cores: int32(taskCount * share.TaskCores)}
	if allocation.Cores == m.heldCores[shareIndex] {
		return
	}
	if m.heldCores[shareIndex] > 0 {
		node := &t.Nodes[share.Node]
		node.events = slices.DeleteFunc(node.events, func(e event) bool { return e.isStanding() && e.ownerID == m.id })
		t.addReservationCount(allocation.Node, -1)
	}
	if taskCount > 0 {
		t.addInstanceEvents(m.id, allocation)
	}
	m.heldCores[shareIndex] = allocation.Cores
	t.Tracker.IncrementVersion()
}
