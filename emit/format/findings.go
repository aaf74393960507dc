package format

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
)

// RenderFindings renders each finding with its source excerpt and footnotes, followed by a blank line. It withholds secrets.
func RenderFindings(findings diag.Findings) string {
	var out strings.Builder
	for _, finding := range secret.RedactFindings(findings) {
		out.WriteString(SeverityColors[finding.Severity].Sprintf("%s[%s]", finding.Severity, finding.Rule))
		out.WriteString(Bold.Sprint(": "+SanitizeText(finding.Message)) + "\n")
		out.WriteString(RenderFindingBody(finding) + "\n")
	}
	return out.String()
}

// RenderFindingBody renders what follows a finding's first line: its source excerpt and its footnotes.
func RenderFindingBody(finding diag.Finding) string {
	var out strings.Builder
	out.WriteString(RenderExcerpt(finding.Range, finding.Label, finding.Severity))
	gutter := RenderGutter(finding.Range)
	footnotes := ListFootnotes(finding)
	if len(footnotes) > 0 && finding.Range.IsValid() {
		fmt.Fprintf(&out, "%s %s\n", gutter, Margin.Sprint("|"))
	}
	for _, footnote := range footnotes {
		fmt.Fprintf(&out, "%s %s %s\n", gutter, Margin.Sprint("="), SanitizeText(footnote))
	}
	return out.String()
}

// RenderFullMessage renders a finding's message and footnotes as uncoloured lines, without an excerpt.
func RenderFullMessage(finding diag.Finding) string {
	lines := append([]string{finding.Message}, ListFootnotes(finding)...)
	return strings.Join(MapSlice(lines, SanitizeText), "\n")
}

// RenderSeverityCounts renders the number of findings of each severity, as in "2 errors, 1 note". If there are only notes, or
// no findings, it starts with "No errors or warnings".
func RenderSeverityCounts(findings diag.Findings) string {
	var counts []string
	if findings.Count(diag.Error)+findings.Count(diag.Warning) == 0 {
		counts = append(counts, Success.Sprint("No errors or warnings"))
	}
	for severity := diag.Error; severity >= diag.Note; severity-- {
		if count := findings.Count(severity); count > 0 {
			counts = append(counts, SeverityColors[severity].Sprint(diag.FormatCount(count, severity.String())))
		}
	}
	return strings.Join(counts, ", ")
}

// ListFootnotes returns one unsanitized line for each related location of a finding, its witness and its help.
func ListFootnotes(finding diag.Finding) []string {
	var footnotes []string
	for _, related := range finding.Related {
		footnotes = append(footnotes, "see "+PrependLocation(related.Range, related.Message))
	}
	if finding.Witness != "" && finding.Outcome != "" {
		footnotes = append(footnotes, "witness: "+finding.Witness+"    ("+finding.Outcome+")")
	} else if finding.Witness != "" {
		footnotes = append(footnotes, "witness: "+finding.Witness)
	}
	if finding.Help != "" {
		footnotes = append(footnotes, "help: "+finding.Help)
	}
	return footnotes
}

// PrependLocation returns "FILE:LINE: message", or only message if sourceRange is invalid.
func PrependLocation(sourceRange diag.Range, message string) string {
	if !sourceRange.IsValid() {
		return message
	}
	return sourceRange.String() + ": " + message
}

// AppendLocation returns "message (FILE:LINE)", or only message if sourceRange is invalid.
func AppendLocation(message string, sourceRange diag.Range) string {
	if !sourceRange.IsValid() {
		return message
	}
	return message + " (" + sourceRange.String() + ")"
}

// RenderGutter returns the indentation of an excerpt: one space for each digit of the line number, and at
// least two.
func RenderGutter(sourceRange diag.Range) string {
	lineNumber, _ := sourceRange.Position()
	return strings.Repeat(" ", max(len(strconv.Itoa(lineNumber)), 2))
}

const (
	// maxExcerptRunes is the number of runes shown on each side of the start of a range.
	maxExcerptRunes = 80
	// maxExcerptBytes always holds more than maxExcerptRunes. It bounds the cost on a very long line.
	maxExcerptBytes = (maxExcerptRunes + 2) * utf8.UTFMax
)

// RenderExcerpt renders the location and the first source line of sourceRange, with carets and label below it in the colour of
// severity. It withholds secrets, and truncates a long line around the range. It returns "" for an invalid range.
func RenderExcerpt(sourceRange diag.Range, label string, severity diag.Severity) string {
	if !sourceRange.IsValid() {
		return ""
	}
	redacted := secret.RedactFindings(diag.Findings{{Range: sourceRange, Label: label}})[0]
	sourceRange = redacted.Range
	label = redacted.Label
	line := sourceRange.Line()
	source := sourceRange.File.Text
	start := min(sourceRange.Start, line.End)
	prefix := []rune(SanitizeText(source[max(line.Start, start-maxExcerptBytes):start]))
	if len(prefix) > maxExcerptRunes {
		prefix = append([]rune("..."), prefix[len(prefix)-maxExcerptRunes/2:]...)
	}
	suffix := TruncateText(SanitizeText(source[start:min(line.End, start+maxExcerptBytes)]), maxExcerptRunes)
	rangeLength := utf8.RuneCountInString(sourceRange.Text()[:min(sourceRange.Len(), maxExcerptBytes)])
	carets := strings.Repeat("^", max(min(rangeLength, utf8.RuneCountInString(suffix)), 1))
	marker := SeverityColors[severity].Sprint(strings.TrimSpace(carets + " " + SanitizeText(label)))

	lineNumber, column := sourceRange.Position()
	gutter := RenderGutter(sourceRange)
	bar := Margin.Sprint("|")
	var out strings.Builder
	fmt.Fprintf(&out, "%s%s %s:%d:%d\n", gutter, Margin.Sprint("-->"), SanitizeText(sourceRange.File.Name), lineNumber, column)
	fmt.Fprintf(&out, "%s %s\n", gutter, bar)
	fmt.Fprintf(&out, "%s %s %s%s\n", Margin.Sprintf("%*d", len(gutter), lineNumber), bar, string(prefix), suffix)
	fmt.Fprintf(&out, "%s %s %*s%s\n", gutter, bar, len(prefix), "", marker)
	return out.String()
}
