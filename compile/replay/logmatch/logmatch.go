// Package logmatch compares the waits of a replay with those that its log recorded. Where they differ, it names the
// likely causes, each from evidence in the two schedules or in the site.
package logmatch

import (
	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// TolerancePercent is the part of the longer of two waits by which they may differ and still agree.
const TolerancePercent = 25

// Input is a replay of a period of a log, at the log's own load.
type Input struct {
	Log          *workload.Workload // all of it, with StartTimes
	Run          *engine.SimulationResult
	StartTimes   []int64        // the logged start of each job of Run
	CarriedCount int            // the first jobs of Run, which precede the period and are not compared
	IsExtraRun   bool           // Run is not the simulation that the command reports
	Unsupported  []diag.Related // the settings that the simulator ignores
}

// Grade says how well a replay matches its log.
type Grade string

// The grades.
const (
	Good    Grade = "good"    // the statistics agree, at least half of the jobs do, and every job runs
	Partial Grade = "partial" // only the statistics agree
	Poor    Grade = "poor"
)

// Report is the result of Compare.
type Report struct {
	Grade             Grade
	IsExtraRun        bool
	Simulated, Logged Waits           // of the jobs that have a logged wait and run in the replay
	JobCount          int             // with a logged wait
	AgreeingCount     int             // whose two waits agree
	MinTolerance      policy.Duration // waits that differ by no more always agree
	Causes            []Cause         // the most important first; none if Grade is Good
}

// IsPoor reports whether there is a report, and its grade is Poor.
func (r *Report) IsPoor() bool { return r != nil && r.Grade == Poor }

// Waits holds the statistics that decide a Grade.
type Waits struct{ Median, Mean, P95 policy.Duration }

// Cause is a likely reason for a mismatch.
type Cause struct {
	Code     string
	Message  string     // the evidence, then what it suggests
	JobCount int        // of the jobs whose waits it accounts for; 0 if the evidence is about the site
	Range    diag.Range // a line of the site, if any
}

// delay is the time in which a job had started in one schedule, and still waited in the other.
type delay struct {
	job        *policy.Job
	start, end int64
}

// comparison holds the jobs whose waits disagree.
type comparison struct {
	Input

	minTolerance               int64
	logDelays, replayDelays    []delay // of the jobs that waited longer in the log, and in the replay
	unstartedCount, totalDelay int64
}

// Compare grades how well the waits of a replay match the logged ones and, unless the grade is Good, finds the likely causes. It returns
// nil if no job has a logged wait.
func Compare(input Input) *Report {
	// Maui starts a job at its next poll, or sooner if Torque notifies it.
	minTolerance := max(2*schedule.PollInterval(input.Run.Config.Cluster), policy.Minute)
	areClose := func(a, b policy.Duration) bool {
		return max(a-b, b-a) <= max(minTolerance, max(a, b)*TolerancePercent/100)
	}
	report := &Report{Grade: Poor, IsExtraRun: input.IsExtraRun, MinTolerance: minTolerance}
	c := &comparison{Input: input, minTolerance: int64(minTolerance)}
	var simulatedWaits, loggedWaits []policy.Duration
	for i := input.CarriedCount; i < len(input.Run.Jobs); i++ {
		job := &input.Run.Jobs[i]
		outcome := &input.Run.Outcomes[i]
		if input.StartTimes[i] < job.Submit {
			continue
		}
		report.JobCount++
		if outcome.Result != schedule.Ran {
			c.unstartedCount++
			continue
		}
		simulatedWait := policy.Duration(outcome.Start - job.Submit)
		loggedWait := policy.Duration(input.StartTimes[i] - job.Submit)
		simulatedWaits = append(simulatedWaits, simulatedWait)
		loggedWaits = append(loggedWaits, loggedWait)
		if areClose(simulatedWait, loggedWait) {
			report.AgreeingCount++
		} else {
			c.addDelay(job, outcome.Start, input.StartTimes[i])
		}
	}
	if report.JobCount == 0 {
		return nil
	}
	report.Simulated = summarizeWaits(simulatedWaits)
	report.Logged = summarizeWaits(loggedWaits)
	if len(simulatedWaits) > report.JobCount/2 && areClose(report.Simulated.Median, report.Logged.Median) &&
		areClose(report.Simulated.Mean, report.Logged.Mean) && areClose(report.Simulated.P95, report.Logged.P95) {
		report.Grade = Partial
	}
	if report.Grade == Partial && 2*report.AgreeingCount >= report.JobCount && c.unstartedCount == 0 {
		report.Grade = Good
	} else {
		report.Causes = c.findCauses()
	}
	return report
}

// addDelay records the interval between a job's simulated and logged starts as a delay of the schedule in which it started later.
func (c *comparison) addDelay(job *policy.Job, simulatedStart, loggedStart int64) {
	difference := delay{job: job, start: min(simulatedStart, loggedStart), end: max(simulatedStart, loggedStart)}
	c.totalDelay += difference.end - difference.start
	if loggedStart > simulatedStart {
		c.logDelays = append(c.logDelays, difference)
	} else {
		c.replayDelays = append(c.replayDelays, difference)
	}
}

// summarizeWaits returns the median, mean and 95th percentile of waits, which it sorts in place.
func summarizeWaits(waits []policy.Duration) Waits {
	var total policy.Duration
	for _, wait := range waits {
		total += wait
	}
	percentiles := metrics.ComputePercentiles(waits)
	return Waits{Median: percentiles.Median, Mean: total / policy.Duration(max(len(waits), 1)), P95: percentiles.P95}
}
