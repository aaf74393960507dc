package comparison

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/comparison"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/emit/report/simulation"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Row limits of the text and Markdown output. JSON has no limit.
const (
	maxQueueRows      = 16
	maxCredentialRows = 5 // for users, and for groups
	maxWaitDeltaRows  = 5 // in each direction
	maxReasonLines    = 8
)

// listReplayHeadlines returns the sentences that summarize both simulations: how many jobs and users are affected, and
// any change of the total time. They contain no user-supplied text.
func listReplayHeadlines(result *comparison.Result) []string {
	runs := result.Replay
	var counts []string
	addCount := func(count int, description string) {
		if count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, description))
		}
	}
	addCount(metrics.CountJobs(runs.Lost), "no longer ran")
	addCount(metrics.CountJobs(runs.Gained), "newly ran")
	addCount(runs.EarlierCount, "started earlier")
	addCount(runs.LaterCount, "started later")
	addCount(runs.ReroutedCount, "ran in another queue")
	addCount(runs.TruncatedCount, "ended early at a shorter walltime")
	lines := []string{fmt.Sprintf("Replayed %s on both sites: %s.",
		diag.FormatCount(runs.Overall.Old.JobCount, "job"), cmp.Or(strings.Join(counts, ", "), "no start time changed"))}
	if len(runs.Improved)+len(runs.Regressed) > 0 {
		lines = append(lines, fmt.Sprintf("The mean wait decreases for %s and increases for %d.",
			diag.FormatCount(len(runs.Improved), "user"), len(runs.Regressed)))
	}
	oldMakespan := format.RenderElapsedTime(result.Old.Summary.StartTime, result.Old.Summary.EndTime)
	newMakespan := format.RenderElapsedTime(result.New.Summary.StartTime, result.New.Summary.EndTime)
	if oldMakespan != newMakespan {
		lines = append(lines, fmt.Sprintf("The workload took %s and now takes %s; utilisation is over that time.", oldMakespan, newMakespan))
	}
	return lines
}

// renderTransition returns "2h -> 3h", or "2h" if the value is unchanged.
func renderTransition(oldValue, newValue string) string {
	if oldValue == newValue {
		return oldValue
	}
	return oldValue + " -> " + newValue
}

// renderDurationTransition returns two rounded durations as "2h -> 3h", or one if they round to the same text.
func renderDurationTransition(oldValue, newValue policy.Duration) string {
	return renderTransition(format.RenderRoundedDuration(oldValue), format.RenderRoundedDuration(newValue))
}

// tableSection is the statistics of all queues, groups or users.
type tableSection struct {
	kind    string
	pairs   []metrics.StatisticsPair
	maxRows int
}

// listTableSections returns the queue, group and user sections of the statistics table. It omits the queues in which no job ran on either
// site.
func listTableSections(runs *metrics.RunComparison) []tableSection {
	// A rejected job counts under the queue that it was submitted to, which may be a routing queue.
	activeQueues := slices.DeleteFunc(slices.Clone(runs.Queues), func(pair metrics.StatisticsPair) bool {
		return pair.Old.RanCount+pair.New.RanCount == 0
	})
	return []tableSection{
		{kind: "queue", pairs: activeQueues, maxRows: maxQueueRows},
		{kind: "group", pairs: runs.Groups, maxRows: maxCredentialRows},
		{kind: "user", pairs: runs.Users, maxRows: maxCredentialRows},
	}
}

// buildStatisticsRows returns a header and the rows of statistics. A row with one cell separates sections. A section is limited to its
// maxRows, and is omitted unless it has at least two entries.
func buildStatisticsRows(runs *metrics.RunComparison) [][]string {
	rows := [][]string{{"", "ran", "utilisation", "mean wait", "median", "95%"}, buildStatisticsRow("all", runs.Overall)}
	for _, section := range listTableSections(runs) {
		if len(section.pairs) <= 1 {
			continue // it would repeat the first row
		}
		rows = append(rows, []string{""})
		for _, pair := range section.pairs[:min(len(section.pairs), section.maxRows)] {
			rows = append(rows, buildStatisticsRow(section.kind+" "+cmp.Or(pair.Name, "(none)"), pair))
		}
	}
	return rows
}

// buildStatisticsRow returns label, followed by a cell such as "2h -> 3h" for each statistic of pair.
func buildStatisticsRow(label string, pair metrics.StatisticsPair) []string {
	row := []string{label}
	newCells := renderStatisticsCells(pair.New)
	for i, oldCell := range renderStatisticsCells(pair.Old) {
		row = append(row, renderTransition(oldCell, newCells[i]))
	}
	return row
}

// renderStatisticsCells returns the cells for the jobs that ran, utilization, and the mean, median and 95th percentile
// wait. The waits are "-" if no job ran.
func renderStatisticsCells(statistics metrics.Statistics) []string {
	if statistics.RanCount == 0 {
		return []string{"0", format.RenderPercent(0), "-", "-", "-"}
	}
	return []string{
		strconv.Itoa(statistics.RanCount),
		format.RenderPercent(statistics.Utilization),
		format.RenderRoundedDuration(statistics.MeanWait),
		format.RenderRoundedDuration(statistics.Wait.Median),
		format.RenderRoundedDuration(statistics.Wait.P95),
	}
}

// buildWaitDeltaRows returns a header and a row for each of the users whose mean wait changed most.
func buildWaitDeltaRows(runs *metrics.RunComparison) [][]string {
	rows := [][]string{{"", "jobs", "mean wait", "change", "most affected job", "its wait"}}
	addRows := func(label, sign string, deltas []metrics.WaitDelta) {
		for _, delta := range deltas[:min(len(deltas), maxWaitDeltaRows)] {
			rows = append(rows, []string{
				label + " " + cmp.Or(delta.User, "(none)"),
				strconv.Itoa(delta.JobCount),
				renderDurationTransition(delta.Old, delta.New),
				sign + format.RenderRoundedDuration(delta.Magnitude()),
				delta.JobID,
				renderDurationTransition(delta.OldJobWait, delta.NewJobWait),
			})
		}
	}
	addRows("better for", "-", runs.Improved)
	addRows("worse for", "+", runs.Regressed)
	return rows
}

// listUnstartedJobs describes the jobs that do not run on one site or on both: one line for each reason, up to maxReasonLines
// of each kind, and one that counts the others.
func listUnstartedJobs(result *comparison.Result) []string {
	jobs := result.Old.Simulation.Run.Jobs
	var lines []string
	addGroups := func(label, separator string, groups []metrics.UnstartedGroup) {
		for _, group := range groups[:min(len(groups), maxReasonLines)] {
			lines = append(lines, fmt.Sprintf("%s: %s of %s, such as %s%s %s",
				label, diag.FormatCount(len(group.JobIndexes), "job"), describeOwners(jobs, group.JobIndexes),
				jobs[group.JobIndexes[0]].ID, separator, format.AppendLocation(group.Reason.Message, group.Reason.Range)))
		}
		if len(groups) > maxReasonLines {
			lines = append(lines, fmt.Sprintf("%s: %s for other reasons", label, diag.FormatCount(metrics.CountJobs(groups[maxReasonLines:]), "more job")))
		}
	}
	addGroups("No longer run", ":", result.Replay.Lost)
	addGroups("Newly run", "; before,", result.Replay.Gained)
	addGroups("Run on neither site", ":", result.Replay.NeverStarted)
	return lines
}

// describeOwners returns the name of the only user who owns the indexed jobs, or else the number of users.
func describeOwners(jobs []policy.Job, jobIndexes []int) string {
	users := map[string]bool{}
	for _, index := range jobIndexes {
		users[jobs[index].User] = true
	}
	if len(users) > 1 {
		return diag.FormatCount(len(users), "user")
	}
	return cmp.Or(jobs[jobIndexes[0]].User, "no user")
}

// listReplayNotes states what the tables omit and, if jobs are lost, that waits count only the jobs that ran. The warnings of
// both simulations follow.
func listReplayNotes(result *comparison.Result) []string {
	var notes, omitted []string
	for _, section := range listTableSections(result.Replay) {
		if count := len(section.pairs) - section.maxRows; count > 0 {
			omitted = append(omitted, diag.FormatCount(count, section.kind))
		}
	}
	if len(omitted) > 0 {
		notes = append(notes, "Not shown: "+strings.Join(omitted, " and ")+" with less usage; --format json lists all.")
	}
	if len(result.Replay.Lost) > 0 {
		notes = append(notes, "Waits count only the jobs that ran, so losing a job can lower them.")
	}
	return append(notes, ListReplayWarnings(result)...)
}

// ListReplayWarnings returns the warnings of both simulations without duplicates, or nil without a workload. It names the site
// of a warning that only the old site has, and of an overflow that only the new site has. It adds a warning if the old site's
// replay matches the logged waits poorly.
func ListReplayWarnings(result *comparison.Result) []string {
	if result.Replay == nil {
		return nil
	}
	oldLimitations := result.Old.Simulation.Limitations
	newLimitations := result.New.Simulation.Limitations
	// The same setting has different locations in the two sites, so compare only the messages.
	oldLimitations.Unsupported = slices.DeleteFunc(slices.Clone(oldLimitations.Unsupported), func(oldSetting diag.Related) bool {
		return slices.ContainsFunc(newLimitations.Unsupported, func(newSetting diag.Related) bool { return oldSetting.Message == newSetting.Message })
	})
	oldWarnings := simulation.ListWarnings(oldLimitations)
	warnings := simulation.ListWarnings(newLimitations)
	for i := len(warnings) - len(newLimitations.Overflows); i < len(warnings); i++ {
		if !slices.Contains(oldWarnings, warnings[i]) {
			warnings[i] = "On the new site: " + warnings[i]
		}
	}
	for _, warning := range oldWarnings {
		if !slices.Contains(warnings, warning) {
			warnings = append(warnings, "On the old site: "+warning)
		}
	}
	if result.LogMatch.IsPoor() {
		warnings = append(warnings, "The replay on the old site does not match the logged waits; qpolicy simulate names the likely causes.")
	}
	return warnings
}
