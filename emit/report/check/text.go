// Package check writes the output of "qpolicy check": text, JSON, SARIF, and the annotation formats of
// GitHub and GitLab.
package check

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/autofix"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
)

// WriteText writes the findings and a summary. Unless verbose is set, notes are only counted, and at most maxLimitationLines
// limitations are listed.
func WriteText(w io.Writer, result lint.Result, verbose bool) error {
	visible := selectVisibleFindings(result.Findings, verbose)
	summary := RenderSummaryLines(result, verbose)
	if len(visible) < len(result.Findings) {
		summary[0] += " (-v shows notes)"
	}
	_, err := fmt.Fprintln(w, format.RenderFindings(visible)+strings.Join(summary, "\n"))
	return err
}

// WriteJSON writes all findings, including notes.
func WriteJSON(w io.Writer, result lint.Result) error {
	missingFiles := listMissingFiles(result)
	return format.WriteJSON(w, struct {
		Findings       []format.FindingJSON `json:"findings"`
		MissingFiles   []string             `json:"missing"`
		IsComplete     bool                 `json:"complete"`
		Limitations    []format.Annotation  `json:"incomplete"`
		Skipped        []source.Skip        `json:"skipped,omitempty"`
		IgnoredCount   int                  `json:"ignored,omitempty"`
		BaselinedCount int                  `json:"baselined,omitempty"`
	}{
		Findings:       format.NewFindingsJSON(result.Findings),
		MissingFiles:   missingFiles,
		IsComplete:     len(result.Limitations) == 0 && len(missingFiles) == 0 && result.Site.Findings.Count(diag.Error) == 0,
		Limitations:    format.NewAnnotations(redactLimitations(result)),
		Skipped:        result.Site.Skipped,
		IgnoredCount:   result.IgnoredCount,
		BaselinedCount: result.BaselinedCount,
	})
}

// RenderAppliedFixes renders one line for each finding that --fix corrected.
func RenderAppliedFixes(applied diag.Findings) string {
	var out strings.Builder
	for _, finding := range applied {
		line := fmt.Sprintf("fixed %s: %s: %s", finding.Range, finding.Rule, finding.Message)
		out.WriteString(format.SanitizeText(line) + "\n")
	}
	return out.String()
}

// RenderWithheldFixes renders the first edit of each fix that --fix withholds, with the reason, and then the number of edits in
// files that it cannot change.
func RenderWithheldFixes(outcome autofix.Outcome) string {
	var out strings.Builder
	for _, withheld := range outcome.Withheld {
		edit := withheld.Finding.Fix[0]
		line := fmt.Sprintf("withheld %s: %s: replacing %q with %q: %s",
			withheld.Finding.Range, withheld.Finding.Rule, edit.Range.Text(), edit.Text, withheld.Reason)
		out.WriteString(format.SanitizeText(line) + "\n")
	}
	if outcome.ReadOnlyCount > 0 {
		fmt.Fprintf(&out, "skipped %s: --fix changes no generated, compressed, piped or wrongly encoded file\n",
			diag.FormatCount(outcome.ReadOnlyCount, "edit"))
	}
	return out.String()
}

// maxLimitationLines bounds the limitations that a summary lists, unless it is verbose.
const maxLimitationLines = 3

// RenderSummaryLines renders the finding counts, the inputs that make the proofs incomplete (at most maxLimitationLines unless
// verbose is set), and the input files that would enable more rules.
func RenderSummaryLines(result lint.Result, verbose bool) []string {
	lines := renderCountLines(result)
	limitations := redactLimitations(result)
	for index, limitation := range limitations {
		if index == maxLimitationLines && !verbose {
			lines = append(lines, fmt.Sprintf("Proof incomplete: %d more (-v lists them)", len(limitations)-index))
			break
		}
		lines = append(lines, "Proof incomplete: "+format.SanitizeText(format.PrependLocation(limitation.Range, limitation.Message)))
	}
	if files := listMissingFiles(result); len(files) > 0 {
		lines = append(lines, "More rules would run with: "+strings.Join(files, "; "))
	}
	return lines
}

// redactLimitations returns the limitations of result with secrets withheld.
func redactLimitations(result lint.Result) []diag.Related {
	return secret.RedactFindings(diag.Findings{{Related: result.Limitations}})[0].Related
}

// renderCountLines renders the counts by severity, then those of suppressed, resolved and fixable findings.
func renderCountLines(result lint.Result) []string {
	lines := []string{format.RenderSeverityCounts(result.Findings)}
	addCount := func(count int, description string) {
		if count > 0 {
			lines = append(lines, diag.FormatCount(count, "finding")+" "+description)
		}
	}
	fixableCount := 0
	for _, finding := range result.Findings {
		if len(finding.Fix) > 0 {
			fixableCount++
		}
	}
	addCount(result.IgnoredCount, "hidden by ignore comments")
	addCount(result.BaselinedCount, "hidden by the baseline")
	addCount(result.ResolvedCount, "gone since the baseline was written (--update-baseline drops them)")
	addCount(fixableCount, "with a suggested edit (--fix applies those that are safe)")
	return lines
}

// listMissingFiles names the input file that provides each missing component, and each missing Slurm file. The
// result is never nil.
func listMissingFiles(result lint.Result) []string {
	missing := result.MissingComponents
	names := []string{}
	if missing&(policy.ServerComponent|policy.CompleteServerComponent) != 0 {
		names = append(names, `the output of qmgr -c "print server"`)
	}
	if missing&policy.NodesComponent != 0 {
		names = append(names, "the nodes file")
	}
	if missing&policy.MauiComponent != 0 {
		names = append(names, "maui.cfg")
	}
	return append(names, result.MissingSlurmFiles.ListNames()...)
}

// selectVisibleFindings withholds secrets, and omits the notes unless verbose is set.
func selectVisibleFindings(findings diag.Findings, verbose bool) diag.Findings {
	findings = secret.RedactFindings(findings)
	return slices.DeleteFunc(slices.Clone(findings), func(finding diag.Finding) bool {
		return finding.Severity == diag.Note && !verbose
	})
}
