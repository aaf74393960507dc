// Package rules writes the output of "qpolicy rules", and the rule reference of the manual.
package rules

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/emit/format"
)

// RenderList renders a table with one row for each rule.
func RenderList(rules []*lint.Rule) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0) // no cell is a user's text, so none needs format.RenderTable
	fmt.Fprintln(table, "rule\tseverity\tfinds")
	for _, rule := range rules {
		fmt.Fprintf(table, "%s\t%s\t%s\n", rule.Name, rule.Severity, rule.Summary)
	}
	_ = table.Flush() // a Builder cannot fail
	header, body, _ := strings.Cut(out.String(), "\n")
	return format.Bold.Sprint(header) + "\n" + body
}

// WriteJSON writes the name, severity and description of each rule.
func WriteJSON(w io.Writer, rules []*lint.Rule) error {
	type entry struct {
		Name     string `json:"name"`
		Severity string `json:"severity"`
		Summary  string `json:"summary"`
		Effect   string `json:"effect"`
		Fix      string `json:"fix"`
	}
	entries := format.MapSlice(rules, func(rule *lint.Rule) entry {
		return entry{Name: rule.Name, Severity: rule.Severity.String(), Summary: rule.Summary, Effect: rule.Effect, Fix: rule.Fix}
	})
	return format.WriteJSON(w, map[string][]entry{"rules": entries})
}

// RenderDetails renders what one rule detects, the effect on jobs, the fix and an example.
func RenderDetails(rule *lint.Rule) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n\n", format.SeverityColors[rule.Severity].Sprintf("%s[%s]", rule.Severity, rule.Name))
	for _, paragraph := range []string{rule.Summary + " " + rule.Effect, "Fix: " + rule.Fix} {
		for line := range strings.Lines(text.WrapSoft(paragraph, 80)) {
			fmt.Fprintln(&out, strings.TrimSpace(line))
		}
		out.WriteString("\n")
	}
	fmt.Fprintf(&out, "From the bad example (-) to the good one (+):\n\n    %s\n", strings.Join(renderExampleDiff(rule), "\n    "))
	return out.String()
}

// RenderManual renders docs/rules.md.
func RenderManual(rules []*lint.Rule) string {
	var out strings.Builder
	out.WriteString(`# Rules

<!-- Written by "go test ./emit/report/rules -update" from the rules in compile/lint. -->

` + "`qpolicy rules` lists these, and `qpolicy rules NAME` prints one. [Linting](linting.md) says how to ignore a finding or\n" +
		"change its severity. Each example goes from bad (`-`) to good (`+`), and the tests run both. Unless it is a whole file, it is\n" +
		"added to a healthy site: queue `batch`, and `node1` to `node12` with 8 cores and one of the features `ib`, `plain`, `bigmem`.\n" +
		"For Slurm it is partition `batch` with `node[1-4]`, each with 8 CPUs and 30000 MiB; with `sacctmgr.dump`, also enforced accounting\n" +
		"with user `alice` in account `physics`. A line there replaces the site's line for the same parameter or name.\n")
	escaper := strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`, "[", `\[`, "$", `\$`, "`", "\\`")
	for _, rule := range rules {
		fmt.Fprintf(&out, "\n## %s\n\n**%s.** %s\n\nFix: %s\n\n```diff\n%s\n```\n", rule.Name, rule.Severity,
			escaper.Replace(rule.Summary+" "+rule.Effect), escaper.Replace(rule.Fix), strings.Join(renderExampleDiff(rule), "\n"))
	}
	return out.String()
}

// Examples are truncated to these sizes.
const (
	maxExampleLines = 12  // for each file
	maxExampleWidth = 110 // runes for each line
)

// renderExampleDiff returns the lines of the diff from a rule's Bad example to its Good example, file by file. It keeps only
// the end of a long diff, and truncates long lines.
func renderExampleDiff(rule *lint.Rule) []string {
	var lines []string
	bad := rule.Bad.Texts()
	good := rule.Good.Texts()
	for i := range bad {
		if bad[i].Text == "" && good[i].Text == "" {
			continue
		}
		changes := emit.ListDiffLines(bad[i].Text, good[i].Text)
		if omittedCount := len(changes) - maxExampleLines; omittedCount > 1 {
			changes = append([]string{fmt.Sprintf(" (%d lines more)", omittedCount)}, changes[omittedCount:]...)
		}
		lines = append(lines, "@@ "+bad[i].Name)
		for _, change := range changes {
			lines = append(lines, strings.TrimRight(text.Snip(format.SanitizeText(change), maxExampleWidth, "..."), " "))
		}
	}
	return lines
}
