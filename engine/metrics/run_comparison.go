package metrics

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/policy"
)

// RunComparison holds the differences between two simulations of one workload.
type RunComparison struct {
	Overall StatisticsPair
	// Each list is sorted by core-seconds, descending.
	Queues, Users, Groups, NodeGroups []StatisticsPair

	// The users whose mean wait decreased and increased, the largest change first.
	Improved, Regressed []WaitDelta

	Lost         []UnstartedGroup // ran only in the old run; with the new run's reasons
	Gained       []UnstartedGroup // ran only in the new run; with the old run's reasons
	NeverStarted []UnstartedGroup // ran in neither; with the new run's reasons

	// Counts of the jobs that ran in both runs.
	EarlierCount   int
	LaterCount     int
	ReroutedCount  int // ran in a different queue
	TruncatedCount int // ended sooner because of a shorter walltime
}

// StatisticsPair describes one set of jobs in both runs. A side is zero if that run has no such set.
type StatisticsPair struct {
	Name     string
	Old, New Statistics
}

// WaitDelta is the change of one user's mean wait. It counts only the jobs that ran in both runs, so that
// rejecting a job cannot appear as an improvement.
type WaitDelta struct {
	User     string
	JobCount int
	Old, New policy.Duration

	// The job whose wait changed most in the direction of the mean.
	JobID                  string
	OldJobWait, NewJobWait policy.Duration
}

// Magnitude returns the absolute change of the mean wait.
func (d WaitDelta) Magnitude() policy.Duration { return max(d.New-d.Old, d.Old-d.New) }

// CompareRuns compares two runs that have the same jobs in the same order. The waits of both runs are measured from the submit
// times of oldRun.
func CompareRuns(oldRun, newRun *engine.SimulationResult, oldSummary, newSummary *Summary) *RunComparison {
	ranInOld := func(jobIndex int) bool { return oldRun.Outcomes[jobIndex].Result == schedule.Ran }
	ranInNew := func(jobIndex int) bool { return newRun.Outcomes[jobIndex].Result == schedule.Ran }
	result := &RunComparison{
		Overall:      StatisticsPair{Old: oldSummary.Overall, New: newSummary.Overall},
		Queues:       pairByName(oldSummary.Queues, newSummary.Queues),
		Users:        pairByName(oldSummary.Users, newSummary.Users),
		Groups:       pairByName(oldSummary.Groups, newSummary.Groups),
		NodeGroups:   pairByName(oldSummary.NodeGroups, newSummary.NodeGroups),
		Lost:         groupUnstartedJobs(newRun, ranInOld),
		Gained:       groupUnstartedJobs(oldRun, ranInNew),
		NeverStarted: groupUnstartedJobs(newRun, func(jobIndex int) bool { return !ranInOld(jobIndex) }),
	}
	users := map[string]*waitAccumulator{}
	for i := range oldRun.Jobs {
		if !ranInOld(i) || !ranInNew(i) {
			continue
		}
		job := &oldRun.Jobs[i]
		result.countJob(job, &newRun.Jobs[i], &oldRun.Outcomes[i], &newRun.Outcomes[i])
		if users[job.User] == nil {
			users[job.User] = &waitAccumulator{}
		}
		users[job.User].addJob(jobWaits{
			id:      job.ID,
			oldWait: policy.Duration(oldRun.Outcomes[i].Start - job.Submit),
			newWait: policy.Duration(newRun.Outcomes[i].Start - job.Submit),
		})
	}
	result.rankUsers(users)
	return result
}

// countJob updates the counts for a job that ran in both runs.
func (c *RunComparison) countJob(oldJob, newJob *policy.Job, oldOutcome, newOutcome *schedule.Outcome) {
	if newOutcome.Start < oldOutcome.Start {
		c.EarlierCount++
	} else if newOutcome.Start > oldOutcome.Start {
		c.LaterCount++
	}
	if oldJob.Queue != newJob.Queue {
		c.ReroutedCount++
	}
	exceedsNewWalltime := newJob.Walltime > 0 && newJob.Walltime < oldJob.Runtime && newJob.Walltime != oldJob.Walltime
	if exceedsNewWalltime && newOutcome.End-newOutcome.Start < oldOutcome.End-oldOutcome.Start {
		c.TruncatedCount++
	}
}

// rankUsers sets Improved and Regressed to the users whose mean wait fell and rose, the largest change first.
func (c *RunComparison) rankUsers(users map[string]*waitAccumulator) {
	for user, waits := range users {
		delta := waits.computeDelta(user)
		if delta.New < delta.Old {
			c.Improved = append(c.Improved, delta)
		} else if delta.New > delta.Old {
			c.Regressed = append(c.Regressed, delta)
		}
	}
	compareMagnitude := func(a, b WaitDelta) int {
		return cmp.Or(cmp.Compare(b.Magnitude(), a.Magnitude()), cmp.Compare(a.User, b.User))
	}
	slices.SortFunc(c.Improved, compareMagnitude)
	slices.SortFunc(c.Regressed, compareMagnitude)
}

// jobWaits holds one job's wait in both runs.
type jobWaits struct {
	id               string
	oldWait, newWait policy.Duration
}

// computeDelay returns how much longer the job waited in the new run. It is negative if the job started sooner.
func (j jobWaits) computeDelay() policy.Duration { return j.newWait - j.oldWait }

// waitAccumulator sums the waits of one user's jobs.
type waitAccumulator struct {
	jobCount                  int
	oldTotal, newTotal        policy.Duration
	mostAdvanced, mostDelayed jobWaits
}

// addJob adds a job's waits to the totals, and tracks the jobs whose waits fell and rose the most.
func (a *waitAccumulator) addJob(job jobWaits) {
	a.jobCount++
	a.oldTotal += job.oldWait
	a.newTotal += job.newWait
	if job.computeDelay() < a.mostAdvanced.computeDelay() {
		a.mostAdvanced = job
	} else if job.computeDelay() > a.mostDelayed.computeDelay() {
		a.mostDelayed = job
	}
}

// computeDelta returns the user's mean waits in both runs. Its example job is the one that gained most if the mean fell, and otherwise the
// one that lost most.
func (a *waitAccumulator) computeDelta(user string) WaitDelta {
	example := a.mostDelayed
	if a.newTotal < a.oldTotal {
		example = a.mostAdvanced
	}
	return WaitDelta{
		User:       user,
		JobCount:   a.jobCount,
		Old:        a.oldTotal / policy.Duration(a.jobCount),
		New:        a.newTotal / policy.Duration(a.jobCount),
		JobID:      example.id,
		OldJobWait: example.oldWait,
		NewJobWait: example.newWait,
	}
}

// pairByName joins two lists of statistics by name, and sorts the pairs by their larger CoreSeconds, descending.
func pairByName(oldList, newList []Statistics) []StatisticsPair {
	pairs := make([]StatisticsPair, len(oldList))
	indexByName := make(map[string]int, len(oldList))
	for i, statistics := range oldList {
		pairs[i] = StatisticsPair{Name: statistics.Name, Old: statistics}
		indexByName[statistics.Name] = i
	}
	for _, statistics := range newList {
		if i, exists := indexByName[statistics.Name]; exists {
			pairs[i].New = statistics
		} else {
			pairs = append(pairs, StatisticsPair{Name: statistics.Name, New: statistics})
		}
	}
	getUsage := func(pair StatisticsPair) int64 { return max(pair.Old.CoreSeconds, pair.New.CoreSeconds) }
	slices.SortStableFunc(pairs, func(a, b StatisticsPair) int { return cmp.Compare(getUsage(b), getUsage(a)) })
	return pairs
}
