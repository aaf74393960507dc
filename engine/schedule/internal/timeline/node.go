package timeline

import (
	"cmp"
	"math"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// MaxCores caps the cores of a node, so that sums over one node fit in 32 bits.
const MaxCores = 1 << 20

// Node is a node's resources and bookings. Only this package modifies it.
type Node struct {
	events           []event  // in time order
	storage          *storage // nil until a job requests swap or disk
	Used             Load     // by the running jobs
	memory           int64
	Cores            int32
	FreeCores        int32 // the cores that another job could use now
	reservationCount int32 // the job reservations and standing reservation instances on it
	maxJobs          int32 // NODECFG MAXJOB
	maxJobsPerUser   int32 // NODECFG MAXJOBPERUSER
	isSingleUser     bool  // NODEACCESSPOLICY SINGLEUSER
}

// Load is the sum of a node's bookings at one time, from the viewpoint of one job. It has four fields,
// the most that the compiler keeps in registers, which is why jobCounts is a separate struct.
type Load struct {
	Memory      int64
	Cores       int32
	deniedCount int32 // the standing reservations of the whole node that deny the job access
	jobCounts
}

type jobCounts struct {
	Jobs         int32
	sameUserJobs int32
}

// add adds cores, megabytes of memory and jobs, all of which may be negative. isSameUser says whether the jobs are of
// the user from whose viewpoint the load is counted.
func (l *Load) add(cores int32, memory int64, jobs int32, isSameUser bool) {
	l.Cores += cores
	l.Memory += memory
	l.Jobs += jobs
	if isSameUser {
		l.sameUserJobs += jobs
	}
}

// addEvent adds sign times another job's booking to the load that j sees.
func (l *Load) addEvent(e *event, j *job.Job, sign int32) {
	l.add(sign*e.cores, int64(sign)*e.memory, sign, e.userID == j.UserID)
}

type eventKind uint8

const (
	runEnd eventKind = iota // at the job's walltime
	reservationStart
	reservationEnd
	standingStart
	standingEnd
)

// event is a change in a node's bookings. It contains no pointer, so the garbage collector skips it.
type event struct {
	time    int64
	memory  int64
	cores   int32 // 0 for a standing reservation of the whole node
	ownerID int32 // a job's ID, or an index into standingReservations.instances
	userID  int32
	kind    eventKind

	isExclusive            bool
	endsInReservation      bool // the job ends within a whole-node standing reservation that admits it
	usesPartialReservation bool // a standing reservation of part of the node admits the job
}

// isStanding reports whether the event is the start or end of a standing or administrative reservation.
func (e *event) isStanding() bool { return e.kind >= standingStart }

// belongsTo reports whether the event is part of the run or the reservation of j.
func (e *event) belongsTo(j *job.Job) bool { return e.ownerID == j.ID && !e.isStanding() }

// newNode returns an empty node, whose memory is unlimited if it is unknown. isSingleUser is NODEACCESSPOLICY
// SINGLEUSER.
func newNode(source *maui.Node, isSingleUser bool) Node {
	maxJobs := int32(math.MaxInt32)
	if limit := setting.NodeCfg.MaxJob.Get(source.Settings); limit > 0 {
		maxJobs = int32(min(limit, math.MaxInt32))
	}
	return Node{
		Cores:          int32(min(max(source.Cores, 0), MaxCores)),
		memory:         cmp.Or(source.Memory, simtime.Never), // unknown memory is unlimited
		maxJobs:        maxJobs,
		maxJobsPerUser: source.JobsPerUserLimit(),
		isSingleUser:   isSingleUser,
	}
}

// CountHeldCores returns the cores that a job with taskCount tasks on the node withholds from other jobs.
func (n *Node) CountHeldCores(j *job.Job, taskCount int32) int32 {
	if j.IsExclusive {
		return n.Cores
	}
	return taskCount
}

// ComputeCapacity returns how many tasks of j fit in the node's cores and memory beside load. It returns 0 if that is below
// j.TasksPerNode, or if a reservation, a node limit or the node access policy excludes the job. In a reservation search, a
// dedicated job gets only its ppn on a node with a later booking.
func (n *Node) ComputeCapacity(load *Load, j *job.Job) int32 {
	if load.deniedCount > 0 || load.Jobs >= n.maxJobs || load.sameUserJobs >= n.maxJobsPerUser {
		return 0
	}
	if j.IsExclusive && load.Jobs > 0 || n.isSingleUser && load.Jobs > load.sameUserJobs && !j.IsProbe() {
		return 0
	}
	taskCount := maui.FitTasks(n.Cores-load.Cores, n.memory-load.Memory, j.TaskMemory)
	if taskCount < j.TasksPerNode {
		return 0
	}
	// To reserve a dedicated job, Maui counts only its ppn on a node that has any later booking.
	if j.ReservationSearchAt != 0 && n.HasBookingAfter(j.ReservationSearchAt) {
		return j.TasksPerNode
	}
	return taskCount
}

// ComputeEmptyCapacity returns how many tasks of j fit on the node when nothing runs there.
func (n *Node) ComputeEmptyCapacity(j *job.Job) int32 {
	return n.limitByStorage(n.ComputeCapacity(&Load{}, j), j, nil)
}

// AddToLoad adds a running job's taskCount tasks on the node to the load that j sees.
func (n *Node) AddToLoad(load *Load, running *job.Job, taskCount int32, j *job.Job) {
	load.add(n.CountHeldCores(running, taskCount), int64(taskCount)*running.TaskMemory, 1, running.UserID == j.UserID)
}

// RemoveFromLoad subtracts a running job's taskCount tasks on the node from the load that j sees.
func (n *Node) RemoveFromLoad(load *Load, running *job.Job, taskCount int32, j *job.Job) {
	load.add(-n.CountHeldCores(running, taskCount), -int64(taskCount)*running.TaskMemory, -1, running.UserID == j.UserID)
}

// HasReservations reports whether the node has a job reservation or a standing reservation. Without
// one, its capacity never decreases.
func (n *Node) HasReservations() bool { return n.reservationCount > 0 }

// HasBookingAfter reports whether a run or a reservation on the node ends after t.
func (n *Node) HasBookingAfter(t int64) bool {
	return len(n.events) > 0 && n.events[len(n.events)-1].time > t
}

// FindLastRunEnd returns the latest walltime end of the node's running jobs, or simtime.Never if it has none.
func (n *Node) FindLastRunEnd() int64 {
	endTime := int64(simtime.Never)
	for i := range n.events {
		if n.events[i].kind == runEnd {
			endTime = n.events[i].time
		}
	}
	return endTime
}

// ComputeFreeCoresAt returns the cores that running and reserved jobs leave free at t, or 0 if their number then reaches the
// node's MAXJOB. It ignores standing reservations.
func (n *Node) ComputeFreeCoresAt(t int64) int32 {
	freeCores := n.Cores - n.Used.Cores
	jobCount := n.Used.Jobs
	for i := 0; i < len(n.events) && n.events[i].time <= t; i++ {
		switch e := &n.events[i]; e.kind {
		case reservationStart:
			freeCores -= e.cores
			jobCount++
		case runEnd, reservationEnd:
			freeCores += e.cores
			jobCount--
		}
	}
	if jobCount >= n.maxJobs {
		return 0
	}
	return max(freeCores, 0)
}

// addJobEvent records the start or end of a job's taskCount tasks on the node.
func (n *Node) addJobEvent(j *job.Job, kind eventKind, t int64, taskCount int32) {
	if j.NeedsScan && kind != reservationStart {
		n.addStorageUse(j, taskCount)
	}
	e := n.insertEvent(t) // assigning each field is measurably faster than copying a literal
	e.time = t
	e.memory = int64(taskCount) * j.TaskMemory
	e.cores = n.CountHeldCores(j, taskCount)
	e.ownerID = j.ID
	e.userID = j.UserID
	e.kind = kind
	e.isExclusive = j.IsExclusive
	e.endsInReservation = false
	e.usesPartialReservation = false
}

// insertEvent opens a slot after the events at or before t. The caller must set all of its fields.
func (n *Node) insertEvent(t int64) *event {
	n.events = append(n.events, event{})
	i := len(n.events) - 1
	for ; i > 0 && n.events[i-1].time > t; i-- {
		n.events[i] = n.events[i-1]
	}
	return &n.events[i]
}

// removeJobEvents removes a job's run or reservation from the node's events and storage. It does not change Used.
func (n *Node) removeJobEvents(j *job.Job) {
	if j.NeedsScan {
		n.removeStorageUse(j)
	}
	keptCount := 0
	for i := range n.events {
		if e := &n.events[i]; !e.belongsTo(j) {
			if keptCount != i {
				n.events[keptCount] = *e
			}
			keptCount++
		}
	}
	n.events = n.events[:keptCount]
}
