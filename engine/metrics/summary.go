// Package metrics computes statistics of simulated schedules: utilization, wait times and slowdown, overall
// and by queue, user, group and node group.
package metrics

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Summary holds the statistics of one simulation.
type Summary struct {
	StartTime int64 // the first submission
	EndTime   int64 // the last completion or submission
	Overall   Statistics

	// Each list is sorted by core-seconds, descending.
	Queues, Users, Groups, NodeGroups []Statistics

	Unstarted []UnstartedGroup // the largest group first
}

// Statistics describes one set of jobs. A job counts in each node group that it used.
type Statistics struct {
	Name        string
	JobCount    int
	RanCount    int
	CoreSeconds int64
	Utilization float64 // a fraction of the cluster's cores; for a node group, of its own
	Wait        Percentiles
	MeanWait    policy.Duration
	LoggedWait  *Percentiles // of the same jobs in a replayed accounting log; otherwise nil
	Slowdown    float64      // the mean bounded slowdown
}

// Percentiles summarizes wait times by the nearest-rank method.
type Percentiles struct{ Median, P95, Max policy.Duration }

// UnstartedGroup holds the jobs that never started for one reason.
type UnstartedGroup struct {
	Reason     reason.Reason // of the first job
	JobIndexes []int
}

// CountJobs returns the total number of jobs in groups.
func CountJobs(groups []UnstartedGroup) int {
	count := 0
	for _, group := range groups {
		count += len(group.JobIndexes)
	}
	return count
}

// minSlowdownRuntime is the lower bound, in seconds, on the run time in the denominator of bounded slowdown.
const minSlowdownRuntime = 10

// Summarize computes the statistics of run. loggedStartTimes is nil, or holds each job's real start time.
func Summarize(run *engine.SimulationResult, loggedStartTimes []int64) *Summary {
	var nodeGroups []*accumulator
	byNodeIndex := make([]*accumulator, len(run.Config.Nodes))
	for _, group := range run.Config.Cluster.GroupNodes() {
		current := &accumulator{name: group.Name, coreCount: group.Cores}
		nodeGroups = append(nodeGroups, current)
		for _, node := range group.Nodes {
			byNodeIndex[node] = current
		}
	}
	overall := &accumulator{coreCount: run.Config.TotalCores}
	queues := accumulatorMap{}
	users := accumulatorMap{}
	groups := accumulatorMap{}

	summary := &Summary{StartTime: math.MaxInt64}
	for i := range run.Jobs {
		job := &run.Jobs[i]
		outcome := &run.Outcomes[i]
		summary.StartTime = min(summary.StartTime, job.Submit)
		summary.EndTime = max(summary.EndTime, job.Submit, outcome.End)
		var coreSeconds int64
		for _, allocation := range outcome.Nodes {
			nodeCoreSeconds := int64(allocation.Cores) * (outcome.End - outcome.Start)
			byNodeIndex[allocation.Node].addJob(i, nodeCoreSeconds)
			coreSeconds += nodeCoreSeconds
		}
		overall.addJob(i, coreSeconds)
		queues.getOrCreate(job.Queue, overall.coreCount).addJob(i, coreSeconds)
		users.getOrCreate(job.User, overall.coreCount).addJob(i, coreSeconds)
		groups.getOrCreate(job.Group, overall.coreCount).addJob(i, coreSeconds)
	}
	summary.StartTime = min(summary.StartTime, summary.EndTime) // for an empty workload

	elapsedSeconds := summary.EndTime - summary.StartTime
	computeSorted := func(accumulators iter.Seq[*accumulator]) []Statistics {
		var list []Statistics
		for current := range accumulators {
			list = append(list, current.computeStatistics(run, loggedStartTimes, elapsedSeconds))
		}
		slices.SortFunc(list, func(a, b Statistics) int {
			return cmp.Or(cmp.Compare(b.CoreSeconds, a.CoreSeconds), cmp.Compare(a.Name, b.Name))
		})
		return list
	}
	summary.Overall = overall.computeStatistics(run, loggedStartTimes, elapsedSeconds)
	summary.Queues = computeSorted(maps.Values(queues))
	summary.Users = computeSorted(maps.Values(users))
	summary.Groups = computeSorted(maps.Values(groups))
	summary.NodeGroups = computeSorted(slices.Values(nodeGroups))
	summary.Unstarted = groupUnstartedJobs(run, func(int) bool { return true })
	return summary
}

// SummarizeJobs computes the statistics of the jobs of run at jobIndexes. Their utilization is over the time from
// their first submission to their last completion.
func SummarizeJobs(run *engine.SimulationResult, jobIndexes []int) Statistics {
	jobs := &accumulator{coreCount: run.Config.TotalCores}
	var startTime, endTime int64 = math.MaxInt64, 0
	for _, i := range jobIndexes {
		outcome := &run.Outcomes[i]
		startTime = min(startTime, run.Jobs[i].Submit)
		endTime = max(endTime, run.Jobs[i].Submit, outcome.End)
		var coreCount int64
		for _, allocation := range outcome.Nodes {
			coreCount += int64(allocation.Cores)
		}
		jobs.addJob(i, coreCount*(outcome.End-outcome.Start))
	}
	return jobs.computeStatistics(run, nil, max(endTime-startTime, 0))
}

// accumulator collects the jobs and core-seconds of one queue, user, group or node group, or of a whole run.
type accumulator struct {
	name        string
	coreCount   int // the denominator of utilization
	coreSeconds int64
	jobIndexes  []int32
}

// addJob adds the job at jobIndex, and the core-seconds that it used. Consecutive calls for one job count it once.
func (a *accumulator) addJob(jobIndex int, coreSeconds int64) {
	if len(a.jobIndexes) == 0 || a.jobIndexes[len(a.jobIndexes)-1] != int32(jobIndex) {
		a.jobIndexes = append(a.jobIndexes, int32(jobIndex))
	}
	a.coreSeconds += coreSeconds
}

// computeStatistics returns the statistics of the accumulated jobs, with utilization over elapsedSeconds. Waits and slowdown cover only the
// jobs that ran. loggedStartTimes may be nil.
func (a *accumulator) computeStatistics(run *engine.SimulationResult, loggedStartTimes []int64, elapsedSeconds int64) Statistics {
	waits := make([]policy.Duration, 0, len(a.jobIndexes))
	var loggedWaits []policy.Duration
	var totalWait policy.Duration
	var totalSlowdown float64
	for _, i := range a.jobIndexes {
		submitTime := run.Jobs[i].Submit
		outcome := &run.Outcomes[i]
		if outcome.Result != schedule.Ran {
			continue
		}
		wait := policy.Duration(outcome.Start - submitTime)
		waits = append(waits, wait)
		totalWait += wait
		totalSlowdown += max(float64(outcome.End-submitTime)/float64(max(outcome.End-outcome.Start, minSlowdownRuntime)), 1)
		if loggedStartTimes != nil && loggedStartTimes[i] >= submitTime {
			loggedWaits = append(loggedWaits, policy.Duration(loggedStartTimes[i]-submitTime))
		}
	}
	statistics := Statistics{
		Name:        a.name,
		JobCount:    len(a.jobIndexes),
		RanCount:    len(waits),
		CoreSeconds: a.coreSeconds,
		Utilization: float64(a.coreSeconds) / max(float64(a.coreCount)*float64(elapsedSeconds), 1),
		Wait:        ComputePercentiles(waits),
		MeanWait:    totalWait / policy.Duration(max(len(waits), 1)),
		Slowdown:    totalSlowdown / float64(max(len(waits), 1)),
	}
	if loggedWaits != nil {
		statistics.LoggedWait = new(ComputePercentiles(loggedWaits))
	}
	return statistics
}

// ComputePercentiles sorts waits in place and returns their percentiles, which are zero if there are none.
func ComputePercentiles(waits []policy.Duration) Percentiles {
	if len(waits) == 0 {
		return Percentiles{}
	}
	slices.Sort(waits)
	getPercentile := func(percent int) policy.Duration { return waits[(len(waits)*percent+99)/100-1] }
	return Percentiles{Median: getPercentile(50), P95: getPercentile(95), Max: getPercentile(100)}
}

// accumulatorMap holds accumulators by queue, user or group name.
type accumulatorMap map[string]*accumulator

// getOrCreate returns the named accumulator. If there is none, it adds one whose utilization is relative to coreCount.
func (m accumulatorMap) getOrCreate(name string, coreCount int) *accumulator {
	current := m[name]
	if current == nil {
		current = &accumulator{name: name, coreCount: coreCount}
		m[name] = current
	}
	return current
}

// groupUnstartedJobs groups the jobs that never ran, and that isIncluded accepts, by reason code and
// configuration line. The largest group comes first.
func groupUnstartedJobs(run *engine.SimulationResult, isIncluded func(jobIndex int) bool) []UnstartedGroup {
	type groupKey struct {
		code        string
		sourceRange diag.Range
	}
	var groups []UnstartedGroup
	groupIndexes := map[groupKey]int{}
	for jobIndex, jobReason := range run.Reasons {
		if jobReason == nil || !isIncluded(jobIndex) {
			continue
		}
		key := groupKey{code: cmp.Or(string(jobReason.Code), jobReason.Message), sourceRange: jobReason.Range}
		index, exists := groupIndexes[key]
		if !exists {
			index = len(groups)
			groupIndexes[key] = index
			groups = append(groups, UnstartedGroup{Reason: *jobReason})
		}
		groups[index].JobIndexes = append(groups[index].JobIndexes, jobIndex)
	}
	slices.SortStableFunc(groups, func(a, b UnstartedGroup) int { return len(b.JobIndexes) - len(a.JobIndexes) })
	return groups
}
