package logmatch

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// listSiteCauses returns the causes of a mismatch that do not rest on the delays of single jobs: jobs that never start, unknown
// hosts, incomplete records, another start order, a missing maui.cfg, and unsupported settings. Unknown hosts and incomplete
// records count only if a significant share of the delays fits them, or for unknown hosts if a job never starts.
func (a *analysis) listSiteCauses() []Cause {
	const maxHostListLength = 80
	var causes []Cause
	if a.unstartedCount > 0 {
		message := fmt.Sprintf("the site never starts %s that ran in the log", diag.FormatCount(int(a.unstartedCount), "job"))
		causes = append(causes, Cause{Code: "never-started", Message: message, JobCount: int(a.unstartedCount)})
	}
	if hosts := a.listUnknownHosts(); len(hosts) > 0 && (a.isSignificant(a.replay.delays) || a.unstartedCount > 0) {
		message := fmt.Sprintf("the log ran jobs on %s that the site lacks: %s",
			diag.FormatCount(len(hosts), "host"), diag.TruncateList(hostlist.Compress(hosts), maxHostListLength))
		causes = append(causes, Cause{Code: "unknown-hosts", Message: message})
	}
	if count := a.countMissingRuns(); 100*count >= len(a.Log.Jobs) && a.isSignificant(a.log.idleDelays) {
		message := fmt.Sprintf("the logged use of the cores is incomplete: %s gave no job, or no start time", diag.FormatCount(count, "record"))
		causes = append(causes, Cause{Code: "skipped-records", Message: message})
	}
	if cause, isFound := a.compareStartOrder(); isFound {
		causes = append(causes, cause)
	}
	if !a.Run.Config.Cluster.LoadedComponents.Has(policy.MauiComponent) {
		causes = append(causes, Cause{Code: "no-maui-config", Message: "the site has no maui.cfg, so the replay uses Maui's defaults for priority, limits and backfill"})
	}
	if len(a.Unsupported) > 0 {
		message := fmt.Sprintf("the simulator ignores %s of the site, such as %s", diag.FormatCount(len(a.Unsupported), "setting"), a.Unsupported[0].Message)
		causes = append(causes, Cause{Code: "not-modelled", Message: message, Range: a.Unsupported[0].Range})
	}
	return causes
}

// countMissingRuns returns the number of log records that may have used cores, but were skipped or have no start time.
func (a *analysis) countMissingRuns() int {
	count := 0
	for i, start := range a.Log.StartTimes {
		if job := &a.Log.Jobs[i]; start < job.Submit && job.Runtime > 0 {
			count++
		}
	}
	for _, skipped := range a.Log.Skipped {
		if skipped.MayHaveRun {
			count += skipped.Count
		}
	}
	return count
}

// compareStartOrder reports whether jobs often start before earlier ones in one of log and replay, and hardly ever in the
// other. cause gives both percentages. It reports false unless in each schedule at least 20 jobs found an earlier job waiting.
func (a *analysis) compareStartOrder() (cause Cause, isFound bool) {
	const (
		minContestedCount = 20
		rarePercent       = 2
		commonPercent     = 15
	)
	var indexes []int
	for i := a.CarriedCount; i < len(a.Run.Jobs); i++ {
		if a.Run.Outcomes[i].Result == schedule.Ran && a.StartTimes[i] >= a.Run.Jobs[i].Submit {
			indexes = append(indexes, i)
		}
	}
	slices.SortStableFunc(indexes, func(x, y int) int { return cmp.Compare(a.Run.Jobs[x].Submit, a.Run.Jobs[y].Submit) })
	// computePercent returns the share of the jobs that found an earlier job waiting, and started before it.
	computePercent := func(getStart func(index int) int64) (percent int, isReliable bool) {
		var contestedCount, overtakingCount int
		var latestStart int64
		for _, i := range indexes {
			if latestStart > a.Run.Jobs[i].Submit+a.minTolerance {
				contestedCount++
			}
			if latestStart > getStart(i)+a.minTolerance {
				overtakingCount++
			}
			latestStart = max(latestStart, getStart(i))
		}
		return 100 * overtakingCount / max(contestedCount, 1), contestedCount >= minContestedCount
	}
	logPercent, isLogReliable := computePercent(func(i int) int64 { return a.StartTimes[i] })
	replayPercent, isReplayReliable := computePercent(func(i int) int64 { return a.Run.Outcomes[i].Start })
	message := fmt.Sprintf("of the jobs that found an earlier job waiting, %d%% start before it in the log and %d%% in the replay: another BACKFILLPOLICY, or other priorities",
		logPercent, replayPercent)
	isFound = isLogReliable && isReplayReliable && min(logPercent, replayPercent) <= rarePercent && max(logPercent, replayPercent) >= commonPercent
	return Cause{Code: "start-order", Message: message}, isFound
}
