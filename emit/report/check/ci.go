package check

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// computeFingerprints returns a unique ID for each finding, independent of line numbers and message text. Findings with equal
// identities are numbered by their order. CI services store the IDs, so the hashed encoding must not change.
func computeFingerprints(findings diag.Findings) []string {
	occurrences := map[lint.Identity]int{}
	fingerprints := make([]string, len(findings))
	for i, finding := range findings {
		id := lint.Identify(finding)
		occurrences[id]++
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %d", id.File, id.Rule, id.In, id.Text, occurrences[id]))
		fingerprints[i] = fmt.Sprintf("%x", sum[:16])
	}
	return fingerprints
}

// WriteGitHub writes each finding as a workflow command, which GitHub Actions shows as an annotation. Notes are omitted unless verbose is
// true, and the finding counts follow.
func WriteGitHub(w io.Writer, result lint.Result, verbose bool) error {
	escapeData := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	escapeProperty := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C").Replace
	commands := [...]string{diag.Note: "notice", diag.Warning: "warning", diag.Error: "error"}
	var out strings.Builder
	for _, finding := range selectVisibleFindings(result.Findings, verbose) {
		fmt.Fprintf(&out, "::%s ", commands[finding.Severity])
		if finding.Range.IsValid() {
			location := format.NewLocation(finding.Range)
			fmt.Fprintf(&out, "file=%s,line=%d,col=%d,", escapeProperty(format.SanitizeLines(location.File)), location.Line, location.Column)
		}
		fmt.Fprintf(&out, "title=%s::%s\n", escapeProperty(finding.Rule), escapeData(format.RenderFullMessage(finding)))
	}
	_, err := fmt.Fprintln(w, out.String()+strings.Join(renderCountLines(result), "\n"))
	return err
}

type gitLabIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// WriteGitLab writes a GitLab code quality report. GitLab requires paths relative to the repository's root, which
// toProjectPath returns for a file name. Notes are omitted unless verbose is true.
func WriteGitLab(w io.Writer, result lint.Result, verbose bool, toProjectPath func(string) string) error {
	severities := [...]string{diag.Note: "info", diag.Warning: "minor", diag.Error: "critical"}
	findings := selectVisibleFindings(result.Findings, verbose)
	fingerprints := computeFingerprints(findings)
	issues := make([]gitLabIssue, len(findings))
	for i, finding := range findings {
		issues[i] = gitLabIssue{
			Description: format.RenderFullMessage(finding),
			CheckName:   finding.Rule,
			Fingerprint: fingerprints[i],
			Severity:    severities[finding.Severity],
		}
		// GitLab requires a path and a line, even for a finding that has no source range.
		location := format.NewLocation(finding.Range)
		issues[i].Location.Path = toProjectPath(cmp.Or(location.File, "."))
		issues[i].Location.Lines.Begin = max(location.Line, 1)
	}
	return format.WriteJSON(w, issues)
}
