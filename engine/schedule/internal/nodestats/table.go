// Package nodestats holds the per-node values that Maui keeps apart from its reservations: the load
// average, the list of jobs, and the counters of used and available cores. Node allocation and
// preemption read these, so the package reproduces the ways in which they become wrong.
package nodestats

import (
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// Table holds the statistics of all nodes for one simulation.
type Table struct {
	timeline            *timeline.Timeline
	loadAverages        []float64   // by node; negative if unknown; nil in a simulation
	nodes               []nodeStats // by node; nil if nothing reads them
	nodesWithHiddenJobs []int32     // those whose job list has hidden jobs
	snapshot            availableCoreSnapshot

	lastStartTime      int64
	lastStartPartition int
}

type nodeStats struct {
	jobs         jobList
	counterError counterError
	appearsIdle  bool // a preemption has made it look empty, until a job starts or ends on it
}

// counterError is the error in Maui's counters for a node. Its simulator subtracts a preempted job's
// cores twice, and corrects that only in the next iteration.
type counterError struct {
	time           int64 // the iteration for which the errors hold
	uncountedCores int32 // in use, but not counted as such
	excessCores    int32 // counted as available, but not
}

// availableCoreSnapshot is Maui's count of the available cores. Maui recounts in each iteration and
// after each job start, so the count misses the cores of jobs that were preempted without a start.
type availableCoreSnapshot struct {
	time        int64 // the iteration in which the count became stale, or 0
	byPartition []int
	total       int
}

// NewTable returns the statistics of nodes with no jobs. tracksJobs must be true if jobs can be
// preempted or CountJobs is called.
func NewTable(t *timeline.Timeline, tracksJobs bool) Table {
	table := Table{timeline: t}
	if tracksJobs {
		table.nodes = make([]nodeStats, len(t.Nodes))
	}
	return table
}

// SetLoadAverages sets each node's reported load average. A negative value means unknown.
func (t *Table) SetLoadAverages(loadAverages []float64) { t.loadAverages = loadAverages }

// ClearBusyLoadAverages marks the load of each node with a job as unknown, for a forecast: only an
// idle node's load outlasts its jobs.
func (t *Table) ClearBusyLoadAverages() {
	for node := range t.loadAverages {
		if t.timeline.Nodes[node].Used.Jobs > 0 {
			t.loadAverages[node] = -1
		}
	}
}

// GetLoadAverage returns a node's load average, or its used cores if that is unknown.
func (t *Table) GetLoadAverage(node int32) float64 {
	if t.loadAverages != nil && t.loadAverages[node] >= 0 {
		return t.loadAverages[node]
	}
	return float64(t.timeline.Nodes[node].Used.Cores)
}

// RecordStart adds a job that has started to the job lists of its nodes, which stop appearing idle, and makes Maui's count of
// available cores current again. It does nothing in a table that tracks no jobs.
func (t *Table) RecordStart(j *job.Job) {
	if t.nodes == nil {
		return
	}
	t.snapshot.time = 0
	t.lastStartTime = j.StartTime
	t.lastStartPartition = j.Partition
	for _, allocation := range j.Allocations {
		if stats := &t.nodes[allocation.Node]; !stats.jobs.isVisible(j) {
			stats.appearsIdle = false
			t.addToJobList(allocation.Node, j)
		}
	}
}

// RecordEnd removes a job from the job lists of its nodes, which stop appearing idle. It does nothing in a table that tracks no
// jobs.
func (t *Table) RecordEnd(j *job.Job) {
	if t.nodes == nil {
		return
	}
	for _, allocation := range j.Allocations {
		stats := &t.nodes[allocation.Node]
		stats.jobs.remove(j)
		stats.appearsIdle = false
	}
}

// BeginEviction records the errors that preempting j causes in Maui's core counters, which last for this iteration.
// Call it before the job's nodes are freed.
func (t *Table) BeginEviction(j *job.Job) {
	t.freezeSnapshot()
	for _, allocation := range j.Allocations {
		node := &t.timeline.Nodes[allocation.Node]
		heldCores := node.CountHeldCores(j, allocation.Cores)
		previous := t.getCounterError(allocation.Node)
		t.nodes[allocation.Node].counterError = counterError{
			time:           t.timeline.Clock.Now,
			uncountedCores: min(previous.uncountedCores+heldCores, node.Used.Cores-heldCores),
			excessCores:    min(previous.excessCores+heldCores, node.Used.Cores),
		}
	}
}

// EndEviction sets AppearsIdle for each node of allocations, those of a job that has just been preempted, to whether Maui's
// counters show all its cores as available.
func (t *Table) EndEviction(allocations []job.NodeAllocation) {
	for _, allocation := range allocations {
		node := allocation.Node
		t.nodes[node].appearsIdle = t.CountAvailableCores(node) == t.timeline.Nodes[node].Cores
	}
}

// getCounterError returns the errors that this iteration's preemptions have left in Maui's core counters for a node.
func (t *Table) getCounterError(node int32) counterError {
	if t.nodes != nil && t.nodes[node].counterError.time == t.timeline.Clock.Now {
		return t.nodes[node].counterError
	}
	return counterError{}
}

// AppearsIdle reports whether Maui takes a node for empty after a preemption, and seeks no victim there.
func (t *Table) AppearsIdle(node int32) bool { return t.nodes[node].appearsIdle }

// CountFreeCores returns the cores of a node that Maui believes to be unused.
func (t *Table) CountFreeCores(node int32) int32 {
	return t.timeline.Nodes[node].FreeCores + t.getCounterError(node).uncountedCores
}

// CountAvailableCores returns a node's APROCS: its cores without a job, plus Maui's error after a preemption in this
// iteration.
func (t *Table) CountAvailableCores(node int32) int32 {
	n := &t.timeline.Nodes[node]
	return n.Cores - n.Used.Cores + t.getCounterError(node).excessCores
}

// freezeSnapshot records the available cores of each partition before a preemption, which Maui does not add to that
// count. It keeps a snapshot from earlier in the iteration, unless a job has started since.
func (t *Table) freezeSnapshot() {
	now := t.timeline.Clock.Now
	if t.snapshot.time == now {
		return
	}
	t.snapshot = availableCoreSnapshot{time: now, byPartition: make([]int, len(t.timeline.Config.Partitions))}
	for _, partition := range t.timeline.Partitions {
		for node := range partition.Nodes.All() {
			cores := int(min(t.CountAvailableCores(node), t.timeline.Nodes[node].Cores))
			t.snapshot.byPartition[partition.Index] += cores
			t.snapshot.total += cores
		}
	}
}

// SnapshotHasCores returns false if a preemption in this iteration has left Maui's count of available cores stale, and that
// count is below coreCount for the cluster or for partition. A job start in another partition inflates a partition's count, and
// then only the cluster's count applies.
func (t *Table) SnapshotHasCores(coreCount, partition int) bool {
	now := t.timeline.Clock.Now
	if t.snapshot.time != now {
		return true
	}
	isInflated := t.lastStartTime == now && t.lastStartPartition != partition
	return coreCount <= t.snapshot.total && (isInflated || coreCount <= t.snapshot.byPartition[partition])
}
