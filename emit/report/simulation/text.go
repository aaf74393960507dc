// Package simulation writes the output of "qpolicy simulate": a summary, one job's timeline, JSON and CSV.
package simulation

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/replay"
	"github.com/qpolicy/qpolicy/compile/replay/logmatch"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// maxUserRows is the number of users in the text summary. JSON lists all.
const maxUserRows = 8

// WriteText writes how well a simulation matches its log, its statistics, the jobs that never started, and the
// warnings. match may be nil.
func WriteText(w io.Writer, result *replay.Result, summary *metrics.Summary, match *logmatch.Report) error {
	var out strings.Builder
	out.WriteString(RenderMatch(match))
	config := result.Run.Config
	fmt.Fprintf(&out, "%d of %s ran on %s (%s), from %s to %s%s.\n\n",
		summary.Overall.RanCount, diag.FormatCount(summary.Overall.JobCount, "job"),
		diag.FormatCount(len(config.Nodes), "node"), diag.FormatCount(config.TotalCores, "core"),
		format.RenderTimestamp(summary.StartTime), format.RenderTimestamp(summary.EndTime), RenderLoadClause(result))
	out.WriteString(renderStatisticsTable(summary))

	var notes []string
	if hiddenCount := len(summary.Users) - maxUserRows; hiddenCount > 0 {
		notes = append(notes, fmt.Sprintf("Not shown: %s with less usage; --format json lists all.", diag.FormatCount(hiddenCount, "user")))
	}
	for _, group := range summary.NodeGroups {
		if group.RanCount == 0 {
			notes = append(notes, format.SanitizeText("Idle throughout: node class "+group.Name))
		}
	}
	for _, group := range summary.Unstarted {
		note := fmt.Sprintf("Never started: %s, such as %s: %s", diag.FormatCount(len(group.JobIndexes), "job"),
			result.Run.Jobs[group.JobIndexes[0]].ID, format.AppendLocation(group.Reason.Message, group.Reason.Range))
		notes = append(notes, format.SeverityColors[diag.Error].Sprint(format.SanitizeText(note)))
	}
	notes = append(notes, ListWarnings(result.Limitations)...)
	if len(notes) > 0 {
		out.WriteString("\n" + strings.Join(notes, "\n") + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// RenderLoadClause returns a clause such as ", at --load 1.5", or "" for the workload's own load.
func RenderLoadClause(result *replay.Result) string {
	if result.GetLoad() == 1 {
		return ""
	}
	return fmt.Sprintf(", at --load %g", result.GetLoad())
}

// renderStatisticsTable renders the statistics of all jobs, of each queue and node class, and of the first maxUserRows
// users.
func renderStatisticsTable(summary *metrics.Summary) string {
	header := []string{"", "jobs", "ran", "utilisation", "median wait", "95%", "worst", "slowdown"}
	if summary.Overall.LoggedWait != nil {
		header = append(header, "logged median", "95%", "worst")
	}
	rows := [][]string{header, renderStatisticsRow("all", summary.Overall)}
	addSection := func(kind string, list []metrics.Statistics) {
		rows = append(rows, []string{""})
		for _, statistics := range list {
			rows = append(rows, renderStatisticsRow(kind+" "+cmp.Or(statistics.Name, "(none)"), statistics))
		}
	}
	addSection("queue", summary.Queues)
	addSection("nodes", summary.NodeGroups)
	addSection("user", summary.Users[:min(len(summary.Users), maxUserRows)])
	return format.RenderTable(rows, 1)
}

// renderStatisticsRow returns label and the cells of statistics. It has no wait cells if no job ran, and has those of
// the logged waits if there are any.
func renderStatisticsRow(label string, statistics metrics.Statistics) []string {
	row := []string{label, strconv.Itoa(statistics.JobCount), strconv.Itoa(statistics.RanCount), format.RenderPercent(statistics.Utilization)}
	if statistics.RanCount > 0 {
		row = append(row, RenderPercentiles(statistics.Wait)...)
		row = append(row, fmt.Sprintf("%.1f", statistics.Slowdown))
	}
	if statistics.LoggedWait != nil {
		row = append(row, RenderPercentiles(*statistics.LoggedWait)...)
	}
	return row
}

// RenderPercentiles returns table cells for the median, the 95th percentile and the maximum.
func RenderPercentiles(waits metrics.Percentiles) []string {
	return format.MapSlice([]policy.Duration{waits.Median, waits.P95, waits.Max}, format.RenderRoundedDuration)
}

// ListWarnings returns one sanitized line for each limitation of a simulation. Table overflows come last.
func ListWarnings(limitations replay.Limitations) []string {
	var lines []string
	if limitations.IsSlurmOnly {
		lines = append(lines, "The simulator models Maui, but the policy is for Slurm, which orders and places jobs differently. GPUs in use are not counted.")
	}
	if limitations.IsSynthetic {
		lines = append(lines, fmt.Sprintf("The workload is synthetic (seed %d), generated from the site's queue limits. Give --jobs to use your own.", limitations.Seed))
	}
	for _, skipped := range limitations.Skipped {
		lines = append(lines, fmt.Sprintf("Skipped %s: %s (first at %s)", diag.FormatCount(skipped.Count, "record"), skipped.Reason, skipped.First))
	}
	for _, note := range limitations.Notes {
		lines = append(lines, "Note: "+note)
	}
	for _, unsupported := range limitations.Unsupported {
		lines = append(lines, "Not modelled: "+format.AppendLocation(unsupported.Message, unsupported.Range))
	}
	for _, overflow := range limitations.Overflows {
		lines = append(lines, describeOverflow(overflow))
	}
	return format.MapSlice(lines, format.SanitizeText)
}

// describeOverflow returns the warning that a simulation exceeded one of Maui's fixed table sizes, with its effect.
func describeOverflow(overflow engine.TableOverflow) string {
	message := fmt.Sprintf("A peak of %d %s exceeds Maui's compile-time limit of %d, first at %s: %s",
		overflow.Peak, overflow.Table, overflow.Size, format.RenderTimestamp(overflow.FirstTime), overflow.Effect)
	if overflow.Help != "" {
		message += "; " + overflow.Help
	}
	return message
}
