package engine

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// TableOverflow is a fixed-size table of Maui that the workload would overflow. The simulation has no
// such tables, so from FirstTime on the real Maui would behave differently.
type TableOverflow struct {
	Table      string // what the table holds; the values appear in JSON output
	Size, Peak int
	FirstTime  int64  // the Unix time of the first overflow
	Effect     string // what Maui does then
	Help       string
}

// recordUsage records that the table needs entryCount entries at the given time. It updates Peak and FirstTime only if
// entryCount exceeds Size.
func (o *TableOverflow) recordUsage(entryCount int, time int64) {
	if entryCount <= o.Size {
		return
	}
	if o.Peak == 0 || time < o.FirstTime {
		o.FirstTime = time
	}
	o.Peak = max(o.Peak, entryCount)
}

// findOverflows returns the tables that the outcomes overflow, given the cluster's BuildLimits and RESDEPTH. The peaks
// are lower bounds: they omit the reservations of idle jobs, and the jobs that Torque deleted or never released.
func (r *SimulationResult) findOverflows() []TableOverflow {
	const (
		rebuild    = "rebuild Maui with a larger "
		unreserved = "further jobs run without a reservation, so backfill and other reservations ignore them"
	)
	cluster := r.Config.Cluster
	limits := cluster.BuildLimits.WithDefaults()
	nodes := TableOverflow{Table: "nodes", Size: limits.Nodes, Effect: "Maui ignores the excess nodes", Help: rebuild + "MAX_MNODE"}
	jobs := TableOverflow{
		Table:  "jobs known at once",
		Size:   limits.Jobs,
		Effect: "Maui ignores later jobs, whatever their priority, until a slot is free",
		Help:   "set max_queuable on the execution queues, or " + rebuild + "MMAX_JOB",
	}
	jobTasks := TableOverflow{Table: "tasks in a job", Size: limits.TasksPerJob, Effect: "the job never starts", Help: rebuild + "MAX_MTASK"}
	jobNodes := TableOverflow{Table: "nodes in a job", Size: limits.NodesPerJob, Effect: "the job starts on only that many nodes", Help: rebuild + "MAX_MNODE_PER_JOB"}
	reservations := TableOverflow{Table: "bookings in all", Size: limits.Reservations, Effect: unreserved, Help: rebuild + "MAX_MRES"}
	nodeReservations := TableOverflow{Table: "bookings on a node", Size: int(setting.Maui.ResDepth.Get(cluster.Maui.Parameters)), Effect: unreserved}

	for i := range r.Jobs {
		job := &r.Jobs[i]
		nodes.recordUsage(len(r.Config.Nodes), job.Submit)
		if outcome := &r.Outcomes[i]; outcome.Result == schedule.Ran {
			jobTasks.recordUsage(job.Nodes.Cores(), job.Submit)
			jobNodes.recordUsage(len(outcome.Nodes), outcome.Start)
		}
	}
	byEndTime := r.sortStartedJobs(func(outcome *schedule.Outcome) int64 { return outcome.End })
	r.countKnownJobs(byEndTime, &jobs)
	r.countReservations(byEndTime, &reservations, &nodeReservations)
	nodeReservations.Help = fmt.Sprintf("set RESDEPTH above %d; Maui allows 512 at most", nodeReservations.Peak)

	tables := []TableOverflow{nodes, jobs, jobTasks, jobNodes, reservations, nodeReservations}
	return slices.DeleteFunc(tables, func(table TableOverflow) bool { return table.Peak == 0 })
}

// countKnownJobs records in table the number of idle and running jobs at each submission. byEndTime has the outcomes of
// the jobs that ran, sorted by End.
func (r *SimulationResult) countKnownJobs(byEndTime []*schedule.Outcome, table *TableOverflow) {
	if len(r.Jobs) <= table.Size {
		return
	}
	submitTimes := make([]int64, 0, len(r.Jobs))
	for i, outcome := range r.Outcomes {
		if outcome.Result != schedule.NotAdmitted && outcome.Result != schedule.UnmetDependency {
			submitTimes = append(submitTimes, r.Jobs[i].Submit)
		}
	}
	slices.Sort(submitTimes)
	endedCount := 0
	for i, submitTime := range submitTimes {
		for endedCount < len(byEndTime) && byEndTime[endedCount].End <= submitTime {
			endedCount++
		}
		table.recordUsage(i+1-endedCount, submitTime)
	}
}

// countReservations records the number of reservations, in total and on each node, at each start and
// end of a job. Each running job has one, and so has each instance of a standing reservation. byEndTime has the
// outcomes of the jobs that ran, sorted by End.
func (r *SimulationResult) countReservations(byEndTime []*schedule.Outcome, totalTable, nodeTable *TableOverflow) {
	if len(byEndTime) == 0 {
		return
	}
	totalCount := 0
	countByNode := make([]int32, len(r.Config.Nodes))
	for _, reservation := range r.Config.Reservations {
		instanceCount := len(reservation.ListInstances(r.Jobs[0].Submit))
		totalCount += instanceCount
		for nodeIndex := range reservation.Nodes.EachSet() {
			countByNode[nodeIndex] += int32(instanceCount)
		}
	}
	updateCounts := func(outcome *schedule.Outcome, time int64, delta int32) {
		totalCount += int(delta)
		totalTable.recordUsage(totalCount, time)
		for _, allocation := range outcome.Nodes {
			countByNode[allocation.Node] += delta
			nodeTable.recordUsage(int(countByNode[allocation.Node]), time)
		}
	}
	for _, starting := range r.sortStartedJobs(func(outcome *schedule.Outcome) int64 { return outcome.Start }) {
		for len(byEndTime) > 0 && byEndTime[0].End <= starting.Start {
			updateCounts(byEndTime[0], byEndTime[0].End, -1)
			byEndTime = byEndTime[1:]
		}
		updateCounts(starting, starting.Start, 1)
	}
}

// sortStartedJobs returns the outcomes of the jobs that ran, ordered by getTime, and leaves Outcomes unchanged. It
// sorts integers that pack the time above the job's index, which is several times faster than comparing outcomes.
func (r *SimulationResult) sortStartedJobs(getTime func(*schedule.Outcome) int64) []*schedule.Outcome {
	indexBits := bits.Len(uint(len(r.Outcomes)))
	keys := make([]int64, 0, len(r.Outcomes))
	for i := range r.Outcomes {
		if outcome := &r.Outcomes[i]; outcome.Result == schedule.Ran {
			keys = append(keys, min(getTime(outcome), math.MaxInt64>>indexBits)<<indexBits|int64(i))
		}
	}
	slices.Sort(keys)
	sorted := make([]*schedule.Outcome, len(keys))
	for i, key := range keys {
		sorted[i] = &r.Outcomes[key&(1<<indexBits-1)]
	}
	return sorted
}
