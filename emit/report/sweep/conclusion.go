package sweep

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/sweep"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/lang/diag"
)

const maxNamedUserCount = 3

// RenderHeadline returns the first sentence of the conclusion, with no full stop. It is not sanitized.
func RenderHeadline(result *sweep.Result) string {
	switch result.Conclusion.Outcome {
	case sweep.Improvement:
		return "Best: " + renderAssignments(result, result.Conclusion.Best)
	case sweep.KeepBaseline:
		return "Best: the site as written"
	default:
		return "No setting matters at this load"
	}
}

// ListConclusionDetails returns the sentences that follow the headline. They are not sanitized.
func ListConclusionDetails(result *sweep.Result) []string {
	conclusion := &result.Conclusion
	var lines []string
	switch {
	case conclusion.Outcome == sweep.Improvement:
		lines = listImprovementDetails(result)
	case conclusion.Outcome == sweep.KeepBaseline:
		lines = []string{fmt.Sprintf("No variant improves the %s by more than %s, and some are worse.", result.Ranking.Label, renderMinGain(result.Ranking))}
	case len(result.Ties) == 1:
		lines = []string{"Every variant gives the same statistics as the site as written."}
	default:
		lines = []string{fmt.Sprintf("No variant changes the %s by more than %s.", result.Ranking.Label, renderMinGain(result.Ranking))}
	}
	if len(conclusion.IrrelevantKeys) > 0 && len(result.Ties) > 1 {
		lines = append(lines, "The choice among the values of "+strings.Join(conclusion.IrrelevantKeys, " and ")+" makes no difference.")
	}
	if conclusion.SuggestedLoad > 0 {
		lines = append(lines, fmt.Sprintf("Utilisation is %s. To see whether they matter on a busier cluster, try --load %g.",
			format.RenderPercent(conclusion.Baseline.Statistics.Utilization), conclusion.SuggestedLoad))
	}
	if result.LogMatch.IsPoor() {
		lines = append(lines, "The replay does not match the logged waits, so this may not hold on the real cluster.")
	}
	return lines
}

// listImprovementDetails returns the sentences for a sweep in which a variant beats the unmodified site: its gain, its
// ties, the users who wait longer, and whether each half of the jobs confirms it.
func listImprovementDetails(result *sweep.Result) []string {
	conclusion := &result.Conclusion
	lines := []string{"Compared with the site as written, " + renderChange(result.Ranking, conclusion.Baseline.Statistics, conclusion.Best.Statistics) + "."}
	if tiedCount := result.Ties[0].Count - 1; tiedCount > 0 {
		lines = append(lines, "It ties with "+diag.FormatCount(tiedCount, "other variant")+".")
	}
	lines = append(lines, "Who loses: "+renderRegressions(conclusion)+".")
	for _, holdout := range conclusion.Holdouts {
		lines = append(lines, renderHoldout(result, holdout))
	}
	if conclusion.IsConfirmed {
		return append(lines, "So the gain holds on jobs that did not choose it.")
	}
	return append(lines, "So the gain is not confirmed: it may depend on these particular jobs.")
}

// renderRegressions lists who is worse off under the best variant: the owners of jobs that can no longer run, and the
// users whose mean wait rises. It starts with "nobody" if there are none.
func renderRegressions(conclusion *sweep.Conclusion) string {
	var parts []string
	if conclusion.LostJobCount > 0 {
		parts = append(parts, "the owners of "+diag.FormatCount(conclusion.LostJobCount, "job")+" that can no longer run")
	}
	for _, delta := range conclusion.Losers[:min(len(conclusion.Losers), maxNamedUserCount)] {
		parts = append(parts, fmt.Sprintf("%s (mean wait %s to %s, %s)", cmp.Or(delta.User, "(none)"),
			format.RenderRoundedDuration(delta.Old), format.RenderRoundedDuration(delta.New), diag.FormatCount(delta.JobCount, "job")))
	}
	if otherCount := len(conclusion.Losers) - maxNamedUserCount; otherCount > 0 {
		parts = append(parts, "and "+diag.FormatCount(otherCount, "more user"))
	}
	if len(parts) == 0 {
		return fmt.Sprintf("nobody; no user's mean wait rises by more than %d%% and a minute", metrics.MinGainPercent)
	}
	return strings.Join(parts, ", ")
}

var halfNames = [2]string{"first", "second"}

// renderHoldout returns the sentence that says which variant one half of the jobs selects, and whether it also wins on the other half.
func renderHoldout(result *sweep.Result, holdout sweep.Holdout) string {
	subject := "The " + halfNames[holdout.ChoosingHalf] + " half of the jobs alone"
	if holdout.Choice == nil {
		return subject + " finds nothing better than the site as written."
	}
	choice := "the best variant"
	if !slices.Equal(holdout.Choice.Values, result.Conclusion.Best.Values) {
		choice = renderAssignments(result, *holdout.Choice)
	}
	verdict := "does not win"
	if holdout.IsWin {
		verdict = "also wins"
	}
	return fmt.Sprintf("%s chooses %s, which %s on the %s half: %s.",
		subject, choice, verdict, halfNames[1-holdout.ChoosingHalf], renderChange(result.Ranking, holdout.Old, holdout.New))
}

// renderAssignments returns the variant's values as "KEY=VALUE KEY=VALUE", without the keys that make no difference, unless those are all.
func renderAssignments(result *sweep.Result, variant sweep.Variant) string {
	irrelevantKeys := result.Conclusion.IrrelevantKeys
	var assignments []string
	for i, key := range result.Keys {
		if !slices.Contains(irrelevantKeys, key) || len(irrelevantKeys) == len(result.Keys) {
			assignments = append(assignments, key+"="+variant.Values[i])
		}
	}
	return strings.Join(assignments, " ")
}

// renderChange describes how the ranking's metric changes from before to after, and the number of jobs that run if that
// changes too.
func renderChange(ranking metrics.Ranking, before, after metrics.Statistics) string {
	change := fmt.Sprintf("the %s goes from %s to %s", ranking.Label, renderMetric(ranking, before), renderMetric(ranking, after))
	if before.RanCount != after.RanCount {
		change = fmt.Sprintf("the number of jobs that run goes from %d to %d, and %s", before.RanCount, after.RanCount, change)
	}
	return change
}

// renderMetric formats the value in statistics that ranking sorts by: a wait, the utilization or the slowdown.
func renderMetric(ranking metrics.Ranking, statistics metrics.Statistics) string {
	switch {
	case ranking.GetWait != nil:
		return format.RenderRoundedDuration(ranking.GetWait(statistics))
	case ranking.IsUtilization:
		return format.RenderPercent(statistics.Utilization)
	}
	return fmt.Sprintf("%.2f", statistics.Slowdown)
}

// renderMinGain formats the smallest improvement that counts under ranking, as in "5% and a minute".
func renderMinGain(ranking metrics.Ranking) string {
	text := strconv.Itoa(ranking.MinGainPercent) + "%"
	if ranking.GetWait != nil {
		text += " and a minute"
	}
	return text
}

// RenderConclusion returns the sanitized paragraph that ends a report.
func RenderConclusion(result *sweep.Result) string {
	return format.RenderParagraph(RenderHeadline(result)+".", ListConclusionDetails(result))
}
