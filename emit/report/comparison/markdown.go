package comparison

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/comparison"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/compare/gate"
	"github.com/qpolicy/qpolicy/lang/diag"
)

const markdownHeading = "### qpolicy compare: "

// GitHub limits a comment to 65,536 characters. Each part has its own budget, so that a long part cannot
// displace another.
const (
	maxProofBytes     = 24_000
	maxListBytes      = 5_000 // for each of five lists
	maxTableBytes     = 6_000 // for each of two tables
	maxCodeSpanLength = 400
)

// WriteMarkdown writes a pull request comment: the verdict, the proof and the replay, if there is one. It truncates each part
// to stay within GitHub's size limit.
func WriteMarkdown(w io.Writer, result *comparison.Result) error {
	blocks := buildVerdictBlocks(result)
	blocks = append(blocks, "#### All possible jobs\n", truncateLines(renderProofMarkdown(result.Proof), maxProofBytes))
	if result.Replay != nil {
		blocks = append(blocks, buildReplayBlocks(result)...)
	}
	blocks = slices.DeleteFunc(blocks, func(block string) bool { return block == "" })
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

// WriteNewSiteMarkdown writes the result for a site that has no earlier version.
func WriteNewSiteMarkdown(w io.Writer, message string) error {
	_, err := fmt.Fprintf(w, "%spasses\n\n%s\n", markdownHeading, format.RenderCodeSpan(message))
	return err
}

// buildVerdictBlocks returns the Markdown blocks that begin the comment: whether the comparison passes, its violations,
// and the notes on acknowledgements. A block may be empty.
func buildVerdictBlocks(result *comparison.Result) []string {
	status := "passes"
	instruction := ""
	if !result.Verdict.IsPassing() {
		status = "fails on " + diag.FormatCount(len(result.Verdict.Failing), "violation")
		instruction = fmt.Sprintf("If this is intended, add a line to %s with the key and then the reason.\n", renderTruncatedCodeSpan(result.New.AcknowledgementPath))
	}
	return []string{
		fmt.Sprintf("%s%s\n\nFrom %s to %s.\n", markdownHeading, status, renderTruncatedCodeSpan(result.Old.Name), renderTruncatedCodeSpan(result.New.Name)),
		renderList(result.Verdict.Failing, func(violation gate.Violation) string {
			return fmt.Sprintf("**fails on %s**: %s\n  - key: %s", violation.Condition, renderTruncatedCodeSpan(violation.Message), renderTruncatedCodeSpan(violation.Key))
		}),
		instruction,
		renderList(result.Verdict.Acknowledged, func(violation gate.Violation) string {
			return fmt.Sprintf("**acknowledged**: %s\n  - reason: %s", renderTruncatedCodeSpan(violation.Message), renderTruncatedCodeSpan(violation.Reason))
		}),
		renderList(ListAcknowledgementNotes(result), renderTruncatedCodeSpan),
	}
}

// buildReplayBlocks returns the Markdown blocks on the workload: the summary, the jobs that do not run, the tables and
// the notes. A block may be empty.
func buildReplayBlocks(result *comparison.Result) []string {
	const nameColumn, jobIDColumn = 0, 4
	blocks := []string{
		"#### The workload\n",
		strings.Join(listReplayHeadlines(result), " ") + "\n",
		renderList(listUnstartedJobs(result), renderTruncatedCodeSpan),
		renderMarkdownTable(buildStatisticsRows(result.Replay), nameColumn),
	}
	if rows := buildWaitDeltaRows(result.Replay); len(rows) > 1 {
		blocks = append(blocks, renderMarkdownTable(rows, nameColumn, jobIDColumn))
	}
	if notes := listReplayNotes(result); len(notes) > 0 {
		blocks = append(blocks, "<details><summary>Notes</summary>\n", renderList(notes, renderTruncatedCodeSpan), "</details>\n")
	}
	return blocks
}

// renderProofMarkdown renders the summary of proof, each change in behaviour with its witness, and the edits that
// belong to no change.
func renderProofMarkdown(proof *behavior.Result) string {
	var out strings.Builder
	fmt.Fprintf(&out, "**%s**\n", RenderProofSummary(proof))
	if len(proof.Changes) > 0 {
		out.WriteString("\n")
	}
	for _, change := range proof.ListCauses() {
		fmt.Fprintf(&out, "- **%s**: %s\n", change.Kind, format.RenderCodeSpan(change.Message))
		details := []detail{{label: "witness", text: change.Witness}}
		if submitter := RenderSubmitter(change.Submitter); submitter != "" {
			details = append(details, detail{label: "submitted", text: submitter})
		}
		for _, line := range append(details, listOutcomeDetails(change)...) {
			fmt.Fprintf(&out, "  - %s: %s\n", line.label, format.RenderCodeSpan(line.text))
		}
	}
	for _, section := range listEditSections(proof) {
		fmt.Fprintf(&out, "\n%s%s:\n\n", strings.ToUpper(section.heading[:1]), section.heading[1:])
		for _, edit := range section.edits {
			fmt.Fprintf(&out, "- %s\n", format.RenderCodeSpan(renderEdit(edit)))
		}
	}
	return out.String()
}

// renderTruncatedCodeSpan returns untrusted text as a Markdown code span, truncated to maxCodeSpanLength runes.
func renderTruncatedCodeSpan(text string) string {
	return format.RenderCodeSpan(format.TruncateText(text, maxCodeSpanLength))
}

// renderList renders a bullet list within maxListBytes, or "" if there are no items.
func renderList[T any](items []T, renderItem func(T) string) string {
	var out strings.Builder
	for _, item := range items {
		out.WriteString("- " + renderItem(item) + "\n")
	}
	return truncateLines(out.String(), maxListBytes)
}

// renderMarkdownTable renders rows under the header rows[0], within maxTableBytes. It skips separator rows,
// and escapes the cells of untrustedColumns.
func renderMarkdownTable(rows [][]string, untrustedColumns ...int) string {
	header := rows[0]
	var out strings.Builder
	fmt.Fprintf(&out, "| %s |\n| --- |%s\n", strings.Join(header, " | "), strings.Repeat(" ---: |", len(header)-1))
	for _, row := range rows[1:] {
		if len(row) < len(header) {
			continue
		}
		for column, cell := range row {
			if slices.Contains(untrustedColumns, column) {
				cell = format.EscapeTableCell(renderTruncatedCodeSpan(cell))
			} else {
				cell = strings.ReplaceAll(cell, "->", "→")
			}
			out.WriteString("| " + cell + " ")
		}
		out.WriteString("|\n")
	}
	return truncateLines(out.String(), maxTableBytes)
}

// truncateLines keeps the whole lines that fit in maxBytes, and appends the number of lines omitted.
func truncateLines(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	end := strings.LastIndexByte(text[:maxBytes], '\n') + 1
	omittedCount := strings.Count(text[end:], "\n")
	return fmt.Sprintf("%s\n_%s omitted: `--format text` shows all._\n", text[:end], diag.FormatCount(omittedCount, "line"))
}
