// Package statements queries the statement log for lines that already have a finding. A rule uses it to
// avoid reporting the consequence of a line that a daemon skips or misreads as a second mistake.
package statements

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// reportedLines is the source lines that have an entry in the statement log, by kind of entry.
type reportedLines struct {
	withFinding    string              // upper-case text of the lines with any finding
	withParseIssue string              // upper-case text of the ignored, misread and unsupported lines
	isMisread      map[diag.Range]bool // by whole line
}

var reportedLinesAnalysis = &lint.Analysis[reportedLines]{Compute: collectReportedLines}

// collectReportedLines returns, from the statement log, the upper-cased text of the lines with a finding and of those with a parse issue,
// and the set of misread lines.
func collectReportedLines(p *lint.Pass) reportedLines {
	var withFinding, withParseIssue lineCollector
	isMisread := map[diag.Range]bool{}
	for _, entry := range p.StatementLog {
		if !entry.Range.IsValid() {
			continue
		}
		if entry.Rule != "" {
			withFinding.addLine(entry.Range)
		}
		if entry.Status == policy.Ignored || entry.Status == policy.Misread || entry.Status == policy.Unsupported {
			withParseIssue.addLine(entry.Range)
		}
		if entry.Status == policy.Misread {
			isMisread[entry.Range.Line()] = true
		}
	}
	return reportedLines{withFinding: withFinding.text.String(), withParseIssue: withParseIssue.text.String(), isMisread: isMisread}
}

// lineCollector concatenates source lines in upper case.
type lineCollector struct {
	text     strings.Builder
	lastLine diag.Range
}

// addLine appends the line that holds source, in upper case, unless it was the last one appended.
func (c *lineCollector) addLine(source diag.Range) {
	if source.File == c.lastLine.File && source.Start >= c.lastLine.Start && source.Start < c.lastLine.End {
		return
	}
	c.lastLine = source.Line()
	c.text.WriteString(strings.ToUpper(c.lastLine.Text()) + "\n")
}

// HasFinding reports whether a line that contains name, in any letter case, has a logged finding. name must be in upper case.
func HasFinding(p *lint.Pass, name string) bool {
	return strings.Contains(reportedLinesAnalysis.Get(p).withFinding, name)
}

// HasParseIssue reports whether a line that contains one of names, in any letter case and even inside a longer word, is
// ignored, misread or unsupported. names must be in upper case.
func HasParseIssue(p *lint.Pass, names ...string) bool {
	text := reportedLinesAnalysis.Get(p).withParseIssue
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(text, name) })
}

// IsMisread reports whether a daemon misreads the line of any of settings.
func IsMisread(p *lint.Pass, settings ...*policy.Setting) bool {
	isMisread := reportedLinesAnalysis.Get(p).isMisread
	return slices.ContainsFunc(settings, func(s *policy.Setting) bool { return isMisread[s.Range.Line()] })
}
