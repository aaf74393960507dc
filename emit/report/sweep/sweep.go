// Package sweep writes the output of "qpolicy simulate --vary": the ranked variants and the conclusion, as text, CSV or JSON.
package sweep

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/sweep"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/emit/report/simulation"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// baselineLabel takes the place of each value of the unmodified site.
const baselineLabel = "(as written)"

// WriteText writes how well the replay matches its log, a table of the variants, the notes and the conclusion.
func WriteText(w io.Writer, result *sweep.Result) error {
	var out strings.Builder
	out.WriteString(simulation.RenderMatch(result.LogMatch))
	out.WriteString(RenderCaption(result) + "\n\n")
	out.WriteString(format.RenderTable(ListTableRows(result), 1+len(result.Keys)))
	if notes := ListNotes(result); len(notes) > 0 {
		out.WriteString("\n" + strings.Join(notes, "\n") + "\n")
	}
	out.WriteString("\n" + RenderConclusion(result))
	_, err := io.WriteString(w, out.String())
	return err
}

// RenderCaption returns the sentence above the table of variants.
func RenderCaption(result *sweep.Result) string {
	return fmt.Sprintf("%s on the same %s%s, ranked by the jobs that ran, then by %s.",
		diag.FormatCount(len(result.Variants)-1, "variant"), diag.FormatCount(result.Variants[0].Statistics.JobCount, "job"),
		simulation.RenderLoadClause(result.BaselineRun), result.Ranking.Label)
}

// ListTableRows returns a header, and the rows of each group of variants with equal statistics: a rank, a cell for each
// key, and the statistics. Only a group's first row has statistics, and its others have "=" as their rank.
func ListTableRows(result *sweep.Result) [][]string {
	rows := [][]string{slices.Concat([]string{"rank"}, result.Keys, []string{"ran", "utilisation", "mean wait", "median", "95%", "worst", "slowdown"})}
	for _, group := range result.Ties {
		firstIndex := len(rows)
		if group.HasBaseline {
			rows = append(rows, append([]string{"="}, slices.Repeat([]string{baselineLabel}, len(result.Keys))...))
		}
		for _, sets := range group.Combinations {
			rows = append(rows, append([]string{"="}, format.MapSlice(sets, renderValueSet)...))
		}
		statistics := group.Variant.Statistics
		rows[firstIndex][0] = strconv.Itoa(group.Variant.Rank)
		rows[firstIndex] = slices.Concat(
			rows[firstIndex],
			[]string{strconv.Itoa(statistics.RanCount), format.RenderPercent(statistics.Utilization), format.RenderRoundedDuration(statistics.MeanWait)},
			simulation.RenderPercentiles(statistics.Wait),
			[]string{fmt.Sprintf("%.1f", statistics.Slowdown)},
		)
	}
	return rows
}

// renderValueSet joins the values of one key, or returns "(any)" for nil, which stands for all of them.
func renderValueSet(values []string) string {
	if values == nil {
		return "(any)"
	}
	return strings.Join(values, ", ")
}

// WriteCSV writes one row for each variant. Waits are in seconds.
func WriteCSV(w io.Writer, result *sweep.Result) error {
	rows := [][]string{slices.Concat([]string{"rank"}, format.MapSlice(result.Keys, format.EscapeCSVCell),
		[]string{"jobs", "ran", "utilisation", "mean_wait", "median_wait", "p95_wait", "worst_wait", "bounded_slowdown"})}
	for _, variant := range result.Variants {
		statistics := variant.Statistics
		numbers := fmt.Sprintf("%d %d %.4f %d %d %d %d %.2f", statistics.JobCount, statistics.RanCount, statistics.Utilization,
			statistics.MeanWait, statistics.Wait.Median, statistics.Wait.P95, statistics.Wait.Max, statistics.Slowdown)
		rows = append(rows, append(format.MapSlice(renderRankAndValueCells(result, variant), escapeValueCell), strings.Fields(numbers)...))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// escapeValueCell is format.EscapeCSVCell, except that an integer with a sign stays a number.
func escapeValueCell(cell string) string {
	if _, err := strconv.Atoi(cell); err == nil {
		return cell
	}
	return format.EscapeCSVCell(cell)
}

// renderRankAndValueCells returns a variant's rank and its value for each key.
func renderRankAndValueCells(result *sweep.Result, variant sweep.Variant) []string {
	values := variant.Values
	if values == nil {
		values = slices.Repeat([]string{baselineLabel}, len(result.Keys))
	}
	return append([]string{strconv.Itoa(variant.Rank)}, values...)
}

// ListNotes returns the distinct, sanitized remarks and warnings of all variants.
func ListNotes(result *sweep.Result) []string {
	var notes []string
	hasNoneValue := func(variant sweep.Variant) bool { return slices.Contains(variant.Values, "none") }
	if result.IsPolicy && slices.ContainsFunc(result.Variants, hasNoneValue) {
		notes = append(notes, "In a policy, none leaves a key unset, so its default applies.")
	}
	for _, variant := range result.Variants {
		if variant.Unstarted != nil {
			note := fmt.Sprintf("Where %d ran, the rest never started, most often because %s", variant.Statistics.RanCount, variant.Unstarted.Message)
			notes = append(notes, format.SanitizeText(note))
		}
	}
	for _, variant := range result.Variants {
		notes = append(notes, simulation.ListWarnings(variant.Limitations)...)
	}
	return policy.Deduplicate(notes)
}
