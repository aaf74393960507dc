package logmatch

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/qpolicy/qpolicy/policy"
)

// minChanceFactor is how many times more delays than by chance a pattern must fit.
const minChanceFactor = 3

// buildDowntimeHypothesis returns the hypothesis that the cluster was down: it covers the jobs that waited in the log while no job ran.
func (a *analysis) buildDowntimeHypothesis() hypothesis {
	return hypothesis{
		code:   "downtime",
		delays: filterDelays(a.log.idleDelays, func(_ *policy.Job, time int64) bool { return a.log.total.getLevel(time).jobCount == 0 }),
		describe: func(delays []delay) string {
			return fmt.Sprintf("%s, %s, while it shows no job running at all: downtime, a stopped scheduler, or holds", describeDelays(a.log, delays), describeDates(delays))
		},
	}
}

// buildExcessCoresHypothesis returns the hypothesis that the logged cluster was larger than the site: it covers the jobs that waited
// longer in the replay, and started in the log with more cores in use than the site has.
func (a *analysis) buildExcessCoresHypothesis() hypothesis {
	return hypothesis{
		code:   "more-cores",
		delays: slices.DeleteFunc(slices.Clone(a.replay.delays), func(d delay) bool { return a.countIdleCores(a.log, d.start+a.minTolerance/2) >= 0 }),
		describe: func(delays []delay) string {
			return fmt.Sprintf("%s, and started in the log with more cores in use than the site's %d (up to %d): the cluster had more nodes, or shared cores",
				describeDelays(a.replay, delays), a.Run.Config.TotalCores, a.log.total.findPeak(a.period).coreCount)
		},
	}
}

// buildWarmUpHypothesis returns the hypothesis that jobs from before the log still held cores. It covers the jobs that waited despite
// idle cores near the log's start: within the longest runtime, and within the log's first tenth. It is empty unless such
// waits are minChanceFactor times as frequent there as overall.
func (a *analysis) buildWarmUpHypothesis() hypothesis {
	const maxLogFraction = 10
	var start, end, maxRuntime int64 = math.MaxInt64, 0, 0
	for i := range a.Log.Jobs {
		job := &a.Log.Jobs[i]
		start = min(start, job.Submit)
		end = max(end, job.Submit)
		maxRuntime = max(maxRuntime, int64(job.Runtime))
	}
	warmUpEnd := start + min(maxRuntime, (end-start)/maxLogFraction)
	delays := filterDelays(a.log.idleDelays, func(_ *policy.Job, time int64) bool { return time < warmUpEnd })
	if maxLogFraction*a.computeShare(delays) < minChanceFactor*a.computeShare(a.log.idleDelays) {
		return hypothesis{}
	}
	return hypothesis{
		code:   "warm-up",
		delays: delays,
		describe: func(delays []delay) string {
			return fmt.Sprintf("%s, at its start, while it shows enough idle cores: jobs from before the log may have held them; choose a later --from",
				describeDelays(a.log, delays))
		},
	}
}

// buildDailyStartsHypothesis returns the hypothesis that a daily reservation or limit delayed jobs. It covers the jobs that waited in
// the log despite idle cores, and started in a quarter of an hour in which such starts cluster on at least five days.
func (a *analysis) buildDailyStartsHypothesis() hypothesis {
	const (
		binLength     = 15 * 60
		binCount      = int(policy.Day) / binLength
		minDayCount   = 5
		minBinPercent = 5 // of the delays; an even spread gives 1
	)
	getBin := func(d delay) int { return int(d.end%int64(policy.Day)) / binLength }
	var counts [binCount]int
	var days [binCount]map[int64]bool
	for bin := range days {
		days[bin] = map[int64]bool{}
	}
	for _, d := range a.log.idleDelays {
		counts[getBin(d)]++
		days[getBin(d)][d.end/int64(policy.Day)] = true
	}
	var isPeak [binCount]bool
	var peakTimes []string
	for bin := range days {
		// Only the earlier bins show the usual rate, since a backlog may take several bins to start.
		earlierCount := counts[(bin+binCount-1)%binCount] + counts[(bin+binCount-2)%binCount]
		isPeak[bin] = len(days[bin]) >= minDayCount && 2*counts[bin] >= minChanceFactor*(earlierCount+1) && 100*counts[bin] >= minBinPercent*len(a.log.idleDelays)
		if isPeak[bin] {
			peakTimes = append(peakTimes, time.Unix(int64(bin*binLength), 0).UTC().Format("15:04"))
		}
	}
	delays := slices.DeleteFunc(slices.Clone(a.log.idleDelays), func(d delay) bool { return !isPeak[getBin(d)] })
	return hypothesis{code: "time-of-day", delays: delays, describe: func(delays []delay) string {
		return fmt.Sprintf("%s, with enough idle cores, and started within 15 minutes of %s, as such jobs did on many days: a standing reservation, or limits by time of day",
			describeDelays(a.log, delays), strings.Join(peakTimes, " or "))
	}}
}

// buildChainedStartsHypothesis returns the hypothesis that jobs waited for their user's other jobs. It covers the jobs that waited in
// the log despite idle cores, and started just after a job of the same user ended. It is empty if chance could explain their
// number.
func (a *analysis) buildChainedStartsHypothesis() hypothesis {
	endTimes := map[string][]int64{}
	for _, next := range a.log.timeline {
		if next.change.jobCount < 0 && next.job.Runtime > 0 {
			endTimes[next.job.User] = append(endTimes[next.job.User], next.time)
		}
	}
	followsOwnJob := func(job *policy.Job, time int64) bool {
		times := endTimes[job.User]
		index, _ := slices.BinarySearch(times, time-a.minTolerance)
		return job.User != "" && index < len(times) && times[index] <= time
	}
	var delays []delay
	chanceCount := 0
	for _, d := range a.log.idleDelays {
		if followsOwnJob(d.job, d.end) && a.countIdleCores(a.log, d.end-a.minTolerance-1) >= countCores(d.job) {
			delays = append(delays, d)
		}
		if followsOwnJob(d.job, d.end-a.minTolerance-1) {
			chanceCount++
		}
	}
	if len(delays) < minChanceFactor*chanceCount {
		return hypothesis{}
	}
	return hypothesis{code: "chained-starts", delays: delays, describe: func(delays []delay) string {
		return describeDelays(a.log, delays) + ", with enough idle cores, until another job of the same user ended: dependencies, array slot limits or a limit on users"
	}}
}

// findIdleCores returns the least specific hypothesis: it covers all jobs that waited longer in the schedule s although that
// had enough idle cores for them.
func (a *analysis) findIdleCores(s *side) hypothesis {
	suggestion := "nodes that were down, or reservations, limits or holds that the site's files do not show"
	if s == a.replay {
		suggestion = "a limit, reservation or backfill setting of the site that was not in force; --why shows what a job waits for"
	}
	return hypothesis{code: "idle-cores-in-" + s.name, delays: slices.Clone(s.idleDelays), describe: func(delays []delay) string {
		idleCounts := make([]int, len(delays))
		for i, d := range delays {
			idleCounts[i] = a.countIdleCores(s, d.getSampleTime(sampleCount/2))
		}
		slices.Sort(idleCounts)
		return fmt.Sprintf("%s while it shows enough idle cores for them (a median of %d of %d): %s",
			describeDelays(s, delays), idleCounts[len(idleCounts)/2], a.Run.Config.TotalCores, suggestion)
	}}
}
