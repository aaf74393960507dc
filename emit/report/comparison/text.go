// Package comparison writes the output of "qpolicy compare" as text, Markdown or JSON.
package comparison

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/comparison"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// WriteText writes the proof, the replay and the verdict.
func WriteText(w io.Writer, result *comparison.Result) error {
	sections := []string{renderProofText(result.Proof)}
	if result.Replay != nil {
		sections = append(sections, renderSanitizedLines(listReplayHeadlines(result)), format.RenderTable(buildStatisticsRows(result.Replay), 1))
		if rows := buildWaitDeltaRows(result.Replay); len(rows) > 1 {
			sections = append(sections, format.RenderTable(rows, 1))
		}
		sections = append(sections, renderSanitizedLines(listUnstartedJobs(result)), renderSanitizedLines(listReplayNotes(result)))
	}
	sections = append(sections, renderSanitizedLines(ListAcknowledgementNotes(result)), renderVerdictText(result))
	sections = slices.DeleteFunc(sections, func(section string) bool { return section == "" })
	_, err := io.WriteString(w, strings.Join(sections, "\n"))
	return err
}

// WriteNewSiteText writes the result for a site that has no earlier version.
func WriteNewSiteText(w io.Writer, message string) error {
	_, err := fmt.Fprintln(w, format.SanitizeText(message))
	return err
}

// renderSanitizedLines sanitizes lines and terminates each with a newline.
func renderSanitizedLines(lines []string) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(format.SanitizeText(line) + "\n")
	}
	return out.String()
}

// renderProofText renders each change in behaviour with its witness, the edits that belong to no change, and the
// summary of proof.
func renderProofText(proof *behavior.Result) string {
	var out strings.Builder
	for _, change := range proof.ListCauses() {
		out.WriteString(format.SeverityColors[change.Kind.Severity()].Sprint(change.Kind))
		out.WriteString(format.Bold.Sprint(": "+format.SanitizeText(change.Message)) + "\n")
		witness := detail{label: "witness", text: change.Witness}
		if submitter := RenderSubmitter(change.Submitter); submitter != "" {
			witness.text += " (" + submitter + ")"
		}
		for _, line := range append([]detail{witness}, listOutcomeDetails(change)...) {
			fmt.Fprintf(&out, "  %s %s\n", format.Margin.Sprintf("%-8s", line.label+":"), format.SanitizeText(line.text))
		}
		out.WriteString("\n")
	}
	for _, section := range listEditSections(proof) {
		fmt.Fprintln(&out, format.Bold.Sprint(section.heading+":"))
		for _, edit := range section.edits {
			fmt.Fprintf(&out, "  %s\n", format.SanitizeText(renderEdit(edit)))
		}
		out.WriteString("\n")
	}
	fmt.Fprintln(&out, format.Bold.Sprint(RenderProofSummary(proof)))
	return out.String()
}

// renderVerdictText renders the acknowledged violations, then the failing ones, and how to acknowledge those. It
// returns "" if there are none.
func renderVerdictText(result *comparison.Result) string {
	var out strings.Builder
	for _, violation := range result.Verdict.Acknowledged {
		label := format.Success.Sprint("acknowledged:")
		fmt.Fprintf(&out, "%s %s\n  reason: %s\n", label, format.SanitizeText(violation.Message), format.SanitizeText(violation.Reason))
	}
	for _, violation := range result.Verdict.Failing {
		label := format.SeverityColors[diag.Error].Sprintf("fails on %s:", violation.Condition)
		fmt.Fprintf(&out, "%s %s\n  key: %s\n", label, format.SanitizeText(violation.Message), format.SanitizeText(violation.Key))
	}
	if !result.Verdict.IsPassing() {
		fmt.Fprintf(&out, "If this is intended, add --acknowledge REASON and commit %s.\n", format.SanitizeText(result.New.AcknowledgementPath))
	}
	return out.String()
}

// ListAcknowledgementNotes describes the acknowledgements that are unused or stale.
func ListAcknowledgementNotes(result *comparison.Result) []string {
	var notes []string
	for _, entry := range result.Verdict.Unused {
		notes = append(notes, fmt.Sprintf("Unused: %s: %s matches nothing in this change", entry.Range, entry.Key))
	}
	for _, entry := range result.Verdict.Recurring {
		notes = append(notes, fmt.Sprintf("Stale: %s: %s was written for an earlier change, and does not cover this one", entry.Range, entry.Key))
	}
	if count := len(result.Verdict.Stale); count > 0 {
		notes = append(notes, fmt.Sprintf("%s has %s from earlier changes, which can be deleted.",
			result.New.AcknowledgementPath, diag.FormatCount(count, "stale acknowledgement")))
	}
	return notes
}
