package timeline

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
)

// storage is the swap and local disk of a node. Few jobs request them, so they are not part of a Load.
type storage struct {
	capacity job.Storage
	uses     []storageUse // of the running and reserved jobs
}

type storageUse struct {
	jobID int32
	job.Storage
}

// EnableStorage makes the nodes track swap and disk. Call it before a job with a TaskStorage is resolved.
func (t *Timeline) EnableStorage() {
	if len(t.Nodes) == 0 || t.Nodes[0].storage != nil {
		return
	}
	for i := range t.Nodes {
		capacity := t.Config.EstimateCapacity(i, 0)
		t.Nodes[i].storage = &storage{capacity: job.Storage{Swap: capacity.Swap, Disk: capacity.Disk}}
	}
}

// addStorageUse books the swap and disk of a job's taskCount tasks on the node, if it requests any.
func (n *Node) addStorageUse(j *job.Job, taskCount int32) {
	if perTask := j.TaskStorage; perTask != (job.Storage{}) {
		use := storageUse{jobID: j.ID, Swap: perTask.Swap * int64(taskCount), Disk: perTask.Disk * int64(taskCount)}
		n.storage.uses = append(n.storage.uses, use)
	}
}

func (n *Node) removeStorageUse(j *job.Job) {
	if n.storage != nil {
		n.storage.uses = slices.DeleteFunc(n.storage.uses, func(use storageUse) bool { return use.jobID == j.ID })
	}
}

// limitByStorage returns how many of taskCount tasks of j the node's swap and disk hold beside the bookings that are
// active before laterEvents, or 0 if that is below j.TasksPerNode.
func (n *Node) limitByStorage(taskCount int32, j *job.Job, laterEvents []event) int32 {
	if !j.NeedsScan || j.TaskStorage == (job.Storage{}) {
		return taskCount
	}
	free := n.storage.capacity
	for _, use := range n.storage.uses {
		// The next event of an active booking is its end.
		i := slices.IndexFunc(laterEvents, func(e event) bool { return e.ownerID == use.jobID && !e.isStanding() })
		if i >= 0 && laterEvents[i].kind != reservationStart && use.jobID != j.ID {
			free.Swap -= use.Swap
			free.Disk -= use.Disk
		}
	}
	taskCount = maui.FitTasks(taskCount, free.Swap, j.TaskStorage.Swap)
	taskCount = maui.FitTasks(taskCount, free.Disk, j.TaskStorage.Disk)
	if taskCount < j.TasksPerNode {
		return 0
	}
	return taskCount
}
