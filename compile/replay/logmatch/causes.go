package logmatch

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// A share is the part of all delayed jobs, or of their total delay, that a cause accounts for.
const (
	minShare = 0.1
	// minResidualShare applies to idle cores with no more specific cause. Any backlog leaves some cores idle.
	minResidualShare = 0.25
	// specificPreference is the part of a hypothesis's share with which a more specific one is preferred to it.
	specificPreference = 0.75
)

// side is one of the two schedules, that of the log or that of the replay, with the jobs that waited longer in it.
type side struct {
	name     string // "log" or "replay"
	timeline timeline
	total    *usage
	delays   []delay
	// idleDelays are the delays during which the site had enough idle cores for the job.
	idleDelays []delay
}

// hypothesis is a possible cause of the mismatch between log and replay, with the delays that it accounts for. The zero
// value accounts for none.
type hypothesis struct {
	code     string
	delays   []delay
	describe func(delays []delay) string // takes those that no better hypothesis accounts for
}

// analysis holds what the hypotheses examine.
type analysis struct {
	*comparison

	log, replay *side
	period      workload.Interval // from the first submission to the last start
}

// findCauses returns the likely causes of the mismatch between log and replay: first those that account for the delays of
// single jobs, then those whose evidence is in the site or in the log as a whole.
func (c *comparison) findCauses() []Cause {
	a := newAnalysis(c)
	hypotheses := slices.Concat( // the most specific first
		a.listPlateaus(a.log, a.replay), a.listPlateaus(a.replay, a.log),
		[]hypothesis{
			a.buildDailyStartsHypothesis(), a.buildDowntimeHypothesis(), a.buildIdleNodesHypothesis(),
			a.buildClusterPlateauHypothesis(), a.buildExcessCoresHypothesis(), a.buildWarmUpHypothesis(), a.buildChainedStartsHypothesis(),
		})
	isExplained := map[*policy.Job]bool{}
	causes := a.selectCauses(hypotheses, minShare, isExplained)
	causes = append(causes, a.selectCauses([]hypothesis{a.findIdleCores(a.log), a.findIdleCores(a.replay)}, minResidualShare, isExplained)...)
	return append(causes, a.listSiteCauses()...)
}

// newAnalysis builds the core usage over time of the log and of the replay, and selects the delays of each during which enough
// cores were idle. It also computes the period of the compared jobs.
func newAnalysis(c *comparison) *analysis {
	a := &analysis{
		comparison: c,
		log:        &side{name: "log", delays: c.logDelays},
		replay:     &side{name: "replay", delays: c.replayDelays},
		period:     workload.Interval{Start: math.MaxInt64},
	}
	addLoggedRun := func(job *policy.Job, start int64) {
		if start >= job.Submit {
			a.log.timeline.addInterval(job, countCores(job), workload.Interval{Start: start, End: start + int64(job.Runtime)})
		}
	}
	var lastSubmit int64
	for i := range c.Run.Jobs {
		job := &c.Run.Jobs[i]
		outcome := &c.Run.Outcomes[i]
		addLoggedRun(job, c.StartTimes[i])
		if outcome.Result == schedule.Ran {
			a.replay.timeline.addInterval(job, countCores(job), workload.Interval{Start: outcome.Start, End: outcome.End})
		}
		if i >= c.CarriedCount {
			lastSubmit = max(lastSubmit, job.Submit)
			a.period.Start = min(a.period.Start, job.Submit)
			a.period.End = max(a.period.End, c.StartTimes[i], outcome.Start)
		}
	}
	for i, start := range c.Log.StartTimes { // the jobs after the period also used cores while its jobs waited
		if job := &c.Log.Jobs[i]; job.Submit > lastSubmit {
			addLoggedRun(job, start)
		}
	}
	for _, s := range []*side{a.log, a.replay} {
		s.timeline.sortByTime()
		s.total = s.timeline.sumUsage()
		s.idleDelays = filterDelays(s.delays, func(job *policy.Job, time int64) bool { return a.countIdleCores(s, time) >= countCores(job) })
	}
	return a
}

// countIdleCores returns the site's cores minus those that s uses at time. It is negative if the log used more cores than the site has.
func (a *analysis) countIdleCores(s *side, time int64) int {
	return a.Run.Config.TotalCores - int(s.total.getLevel(time).coreCount)
}

// filterDelays returns a copy of delays with only those for which holdsAt is true at more than half of the sampled instants.
func filterDelays(delays []delay, holdsAt func(job *policy.Job, time int64) bool) []delay {
	return slices.DeleteFunc(slices.Clone(delays), func(d delay) bool {
		return !d.isTrueForMostSamples(func(time int64) bool { return holdsAt(d.job, time) })
	})
}

// computeShare returns the fraction of the mismatch that delays make up: by number of delayed jobs or by total delay,
// whichever is larger.
func (c *comparison) computeShare(delays []delay) float64 {
	var total int64
	for _, d := range delays {
		total += d.end - d.start
	}
	timeShare := float64(total) / float64(max(c.totalDelay, 1))
	jobShare := float64(len(delays)) / float64(max(len(c.logDelays)+len(c.replayDelays), 1))
	return max(timeShare, jobShare)
}

// isSignificant reports whether delays make up at least minShare of all delayed jobs, or of their total delay.
func (c *comparison) isSignificant(delays []delay) bool {
	return c.computeShare(delays) >= minShare
}

// selectCauses converts hypotheses to causes, one at a time, until none accounts for the fraction threshold of the mismatch.
// Each time it takes the first whose share reaches specificPreference times the largest. It adds that one's jobs to
// isExplained, and removes their delays from every hypothesis.
func (a *analysis) selectCauses(hypotheses []hypothesis, threshold float64, isExplained map[*policy.Job]bool) []Cause {
	var causes []Cause
	shares := make([]float64, len(hypotheses))
	for {
		for i := range hypotheses {
			hypotheses[i].delays = slices.DeleteFunc(hypotheses[i].delays, func(d delay) bool { return isExplained[d.job] })
			shares[i] = a.computeShare(hypotheses[i].delays)
		}
		requiredShare := max(threshold, specificPreference*slices.Max(shares))
		index := slices.IndexFunc(shares, func(share float64) bool { return share >= requiredShare })
		if index < 0 {
			return causes
		}
		best := hypotheses[index]
		causes = append(causes, Cause{Code: best.code, Message: best.describe(best.delays), JobCount: len(best.delays)})
		for _, d := range best.delays {
			isExplained[d.job] = true
		}
	}
}

// describeDelays returns the start of a message about delays in the schedule s, such as "3 jobs, such as 12, waited longer
// in the log". delays must not be empty.
func describeDelays(s *side, delays []delay) string {
	longest := slices.MaxFunc(delays, func(a, b delay) int { return cmp.Compare(a.end-a.start, b.end-b.start) })
	if len(delays) == 1 {
		return fmt.Sprintf("job %s waited longer in the %s", longest.job.ID, s.name)
	}
	return fmt.Sprintf("%s, such as %s, waited longer in the %s", diag.FormatCount(len(delays), "job"), longest.job.ID, s.name)
}

// describeDates returns the range of days on which delays lie, as "on DAY" or "between DAY and DAY". delays must not be empty.
func describeDates(delays []delay) string {
	formatDate := func(unixTime int64) string { return time.Unix(unixTime, 0).UTC().Format(time.DateOnly) }
	first := formatDate(slices.MinFunc(delays, func(a, b delay) int { return cmp.Compare(a.start, b.start) }).start)
	last := formatDate(slices.MaxFunc(delays, func(a, b delay) int { return cmp.Compare(a.end, b.end) }).end)
	if first == last {
		return "on " + first
	}
	return "between " + first + " and " + last
}
