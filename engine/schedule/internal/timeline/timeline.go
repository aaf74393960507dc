// Package timeline records what is booked on each node over time: running jobs, job reservations and
// standing reservations. A Scanner derives from these when a node is available to a job.
package timeline

import (
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/validity"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Timeline is the nodes of a cluster with their bookings. Other packages read its exported fields, and
// change them only through its methods.
type Timeline struct {
	Config  *maui.Config
	Clock   *simtime.Clock
	Tracker *validity.Tracker

	// Reservations are the standing reservations of Config, then the administrative ones. The rest of this
	// package calls both kinds standing, because they differ only in when their instances exist.
	Reservations []*maui.Reservation

	Nodes      []Node // by index in Config
	UpNodes    nodemask.Mask
	Partitions []Partition // those with a core that is up, in Maui's order
	TotalCores int         // of UpNodes

	FreeNodes       nodemask.Mask // the nodes with a free core
	ReservedNodes   nodemask.Mask // the nodes for which HasReservations is true
	OverloadedNodes nodemask.Mask // see MarkOverloadedNodes
	Running         RunningJobs
	ReservedJobs    []*job.Job

	isUserDependent bool      // some node's capacity depends on the job's user
	maxLoads        []float64 // by node; nil if no node has a MAXLOAD
	unchangedNodes  nodemask.Mask
	free            freeCores
	standing        standingReservations
	untrackedLoads  map[int32]Load // by node: the load that no job's end will free
}

// Partition is the nodes of one Maui partition that are up.
type Partition struct {
	Index int // in maui.Config.Partitions
	Nodes nodemask.Mask
	Cores int
}

// Accepts reports whether a job may use the partition and requests no more cores than it has.
func (p *Partition) Accepts(j *job.Job) bool {
	return j.RequestedCores() <= p.Cores && j.Owner.CanUsePartition(p.Index)
}

// New returns a timeline of upNodes with no jobs. It has the standing reservations of config and the given
// administrative ones, which RenewStandingReservations books.
func New(config *maui.Config, upNodes *bitset.BitSet, clock *simtime.Clock, tracker *validity.Tracker, administrative ...*maui.Reservation) *Timeline {
	reservations := slices.Concat(config.Reservations, administrative)
	nodeCount := len(config.Nodes)
	t := &Timeline{
		Config:          config,
		Clock:           clock,
		Tracker:         tracker,
		Reservations:    reservations,
		Nodes:           make([]Node, nodeCount),
		UpNodes:         nodemask.FromBitSet(upNodes, nodeCount),
		FreeNodes:       nodemask.New(nodeCount),
		ReservedNodes:   nodemask.New(nodeCount),
		OverloadedNodes: nodemask.New(nodeCount),
		maxLoads:        listMaxLoads(config),
		unchangedNodes:  nodemask.New(nodeCount),
		standing:        standingReservations{allocations: listStandingAllocations(reservations)},
		untrackedLoads:  map[int32]Load{},
	}
	isSingleUser := setting.Maui.NodeAccessPolicy.Get(config.Cluster.Maui.Parameters) == "SINGLEUSER"
	maxNodeCores := int32(0)
	for i := range t.Nodes {
		t.Nodes[i] = newNode(&config.Nodes[i], isSingleUser)
		maxNodeCores = max(maxNodeCores, t.Nodes[i].Cores)
		if isSingleUser || t.Nodes[i].maxJobsPerUser < math.MaxInt32 {
			t.isUserDependent = true
		}
	}
	t.standing.hasMultiTaskNodes = slices.ContainsFunc(reservations, func(r *maui.Reservation) bool { return r.HasMultiTaskNode })
	t.standing.nodes = t.NewMask()
	t.standing.nodes.AddAll(t.CollectStandingNodes(func(*maui.Reservation) bool { return true }))
	t.free.histogram = newHistogram(maxNodeCores)
	for index := range config.Partitions {
		partition := Partition{Index: index, Nodes: t.ToUpMask(config.NodesInPartition(index))}
		for node := range partition.Nodes.All() {
			partition.Cores += int(t.Nodes[node].Cores)
			t.updateFreeCores(node)
		}
		if partition.Cores > 0 {
			t.TotalCores += partition.Cores
			t.Partitions = append(t.Partitions, partition)
		}
	}
	t.Reset()
	return t
}

// Reset prepares a timeline that has no running or reserved job for another simulation: it forgets the overloaded
// nodes and the calendars of the standing reservations.
func (t *Timeline) Reset() {
	t.Running.nextFinishTime = simtime.Never
	clear(t.OverloadedNodes)
	t.standing.multiTask = nil
	t.standing.calendars = nil
	t.standing.nextRenewal = 0
}

// NewMask returns an empty mask for the timeline's nodes.
func (t *Timeline) NewMask() nodemask.Mask { return nodemask.New(len(t.Nodes)) }

// ToUpMask returns a new mask of those of nodes that are up.
func (t *Timeline) ToUpMask(nodes *bitset.BitSet) nodemask.Mask {
	mask := nodemask.FromBitSet(nodes, len(t.Nodes))
	return mask.Intersect(mask, t.UpNodes)
}

// FindPartition returns the element of Partitions with the given Index, which must exist.
func (t *Timeline) FindPartition(index int) *Partition {
	return &t.Partitions[slices.IndexFunc(t.Partitions, func(p Partition) bool { return p.Index == index })]
}

// AddRun books j.Allocations from j.StartTime for the job's walltime, adds j to Running, and sets j.HeldCores. A reservation
// with several tasks on one of those nodes shrinks there to one. finishTime is the iteration at which the job actually ends.
func (t *Timeline) AddRun(j *job.Job, finishTime int64) {
	j.HeldCores = 0
	for _, allocation := range j.Allocations {
		node := &t.Nodes[allocation.Node]
		node.addJobEvent(j, runEnd, j.StartTime+j.Walltime, allocation.Cores)
		heldCores := node.CountHeldCores(j, allocation.Cores)
		node.Used.add(heldCores, int64(allocation.Cores)*j.TaskMemory, 1, false)
		t.updateFreeCores(allocation.Node)
		j.HeldCores += int(heldCores)
	}
	t.markStandingAccess(j)
	t.shrinkInstancesOn(j.Allocations)
	t.Running.add(j, finishTime)
	t.Tracker.IncrementVersion()
}

// RemoveRun frees the nodes of a running job before its finish time.
func (t *Timeline) RemoveRun(j *job.Job) {
	t.Running.remove(j)
	t.freeNodes(j)
}

// RemoveFinishedRuns frees the nodes of each job whose finish time has come, and passes the job to onFinish.
func (t *Timeline) RemoveFinishedRuns(onFinish func(*job.Job)) {
	t.Running.removeFinished(t.Clock.Now, func(j *job.Job) {
		t.freeNodes(j)
		onFinish(j)
	})
}

// freeNodes removes a job's run from each of its nodes, which also stop being overloaded. It leaves the job in Running. Each
// multi-task instance that was created in this iteration shrinks to one task on each node.
func (t *Timeline) freeNodes(j *job.Job) {
	for _, allocation := range j.Allocations {
		node := &t.Nodes[allocation.Node]
		node.removeJobEvents(j)
		node.Used.add(-node.CountHeldCores(j, allocation.Cores), -int64(allocation.Cores)*j.TaskMemory, -1, false)
		t.updateFreeCores(allocation.Node)
		t.OverloadedNodes.Set(allocation.Node, false)
	}
	t.shrinkNewInstances()
	t.Tracker.IncrementVersion()
}

// AddReservation reserves a copy of allocations from startTime for a waiting job that has no reservation, and sets the job's
// Allocations, StartTime and Partition. A reservation with several tasks on one of those nodes shrinks there to one. It forces
// the evaluation of the iteration at startTime.
func (t *Timeline) AddReservation(j *job.Job, partition *Partition, startTime int64, allocations []job.NodeAllocation) {
	j.LastReservation = append(j.LastReservation[:0], allocations...)
	j.Allocations = j.LastReservation
	j.StartTime = startTime
	j.Partition = partition.Index
	for _, allocation := range allocations {
		node := &t.Nodes[allocation.Node]
		node.addJobEvent(j, reservationStart, startTime, allocation.Cores)
		node.addJobEvent(j, reservationEnd, startTime+j.Walltime, allocation.Cores)
		t.addReservationCount(allocation.Node, 1)
	}
	t.markStandingAccess(j)
	t.shrinkInstancesOn(j.Allocations)
	t.ReservedJobs = append(t.ReservedJobs, j)
	t.Tracker.InvalidateAt(startTime)
	t.Tracker.IncrementVersion()
}

// RemoveReservation releases a waiting job's reservation, if it has one, and clears its Allocations. Each instance of a
// standing reservation with several tasks on a node that was created in this iteration then shrinks to one task on each node.
func (t *Timeline) RemoveReservation(j *job.Job) {
	if !j.IsReserved() {
		return
	}
	for _, allocation := range j.Allocations {
		t.Nodes[allocation.Node].removeJobEvents(j)
		t.addReservationCount(allocation.Node, -1)
	}
	j.Allocations = nil
	t.shrinkNewInstances()
	i := slices.Index(t.ReservedJobs, j)
	t.ReservedJobs = slices.Delete(t.ReservedJobs, i, i+1)
	t.Tracker.IncrementVersion()
}

// addReservationCount changes the number of reservations on a node by delta, and updates ReservedNodes.
func (t *Timeline) addReservationCount(node, delta int32) {
	t.Nodes[node].reservationCount += delta
	t.ReservedNodes.Set(node, t.Nodes[node].HasReservations())
	t.unchangedNodes.Set(node, false)
}

// AddUntrackedCores marks cores of a live node as used for an unknown time.
func (t *Timeline) AddUntrackedCores(node, cores int32) {
	load := t.untrackedLoads[node]
	load.add(cores, 0, 1, false)
	t.untrackedLoads[node] = load
	t.Nodes[node].Used.add(cores, 0, 1, false)
	t.updateFreeCores(node)
}

// HasUntrackedCores reports whether AddUntrackedCores has been called.
func (t *Timeline) HasUntrackedCores() bool { return len(t.untrackedLoads) > 0 }

// TakeChangedNodes overwrites result with those of nodes whose availability may have changed since
// they were last taken, and returns it. A node always counts as changed if its availability depends on
// the time: if it has a standing reservation, or a job reservation that has begun.
func (t *Timeline) TakeChangedNodes(result, nodes nodemask.Mask) nodemask.Mask {
	for _, j := range t.ReservedJobs {
		for i := 0; j.StartTime <= t.Clock.Now && i < len(j.Allocations); i++ {
			t.unchangedNodes.Set(j.Allocations[i].Node, false)
		}
	}
	for i, word := range nodes {
		result[i] = word & (t.standing.nodes[i] | ^t.unchangedNodes[i])
		t.unchangedNodes[i] |= word
	}
	return result
}

// IsUserDependent reports whether some node's capacity depends on the job's user, by NODEACCESSPOLICY
// SINGLEUSER or a node's MAXJOBPERUSER.
func (t *Timeline) IsUserDependent() bool { return t.isUserDependent }

// ComputeCurrentLoad returns the load of a node's running jobs, from the viewpoint of j.
func (t *Timeline) ComputeCurrentLoad(node *Node, j *job.Job) Load {
	if !t.isUserDependent {
		return node.Used
	}
	load := node.Used
	for i := range node.events {
		if e := &node.events[i]; e.kind == runEnd && e.userID == j.UserID {
			load.sameUserJobs++
		}
	}
	return load
}

// ComputeRunningLoadAt returns the load of a node's running jobs whose walltime ends after time, from the viewpoint
// of j.
func (t *Timeline) ComputeRunningLoadAt(node *Node, j *job.Job, time int64) Load {
	load := t.ComputeCurrentLoad(node, j)
	for i := 0; i < len(node.events) && node.events[i].time <= time; i++ {
		if e := &node.events[i]; e.kind == runEnd {
			load.addEvent(e, j, -1)
		}
	}
	return load
}

// EquivalenceKey holds everything but the walltime that determines the nodes' capacity for a
// single-request job. Jobs with equal keys can share results.
type EquivalenceKey struct {
	pool         *job.NodePool
	count        job.ResourceCount
	partitionKey string
	accessKey    string // empty if no standing reservation on the pool's nodes admits the job
	userID       int32
	reservedJob  *job.Job
}

// MakeEquivalenceKey returns a key that is equal for jobs to which the nodes offer the same capacity at the same
// walltime.
func (t *Timeline) MakeEquivalenceKey(j *job.Job) EquivalenceKey {
	key := EquivalenceKey{pool: j.Pool, count: j.ResourceCount, partitionKey: j.Owner.PartitionKey}
	if j.Owner.AccessibleReservedNodes.Overlaps(j.Pool.Nodes) {
		key.accessKey = j.Owner.AccessKey
	}
	if t.isUserDependent {
		key.userID = j.UserID
	}
	if j.IsReserved() {
		key.reservedJob = j
	}
	return key
}
