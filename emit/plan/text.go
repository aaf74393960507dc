package plan

import (
	"fmt"
	"io"
	"strings"

	"github.com/fatih/color"

	"github.com/qpolicy/qpolicy/emit/format"
)

// WriteText writes the plan for a terminal.
func (r *Report) WriteText(w io.Writer) error {
	var text strings.Builder
	markerColors := map[byte]*color.Color{'+': color.New(color.FgGreen), '-': color.New(color.FgRed), '~': color.New(color.FgYellow)}
	text.WriteString(format.Bold.Sprint(r.formatSummary()) + "\n")
	for _, current := range r.listSections() {
		text.WriteString("\n" + format.Bold.Sprint(current.title+":") + "\n")
		for _, line := range current.lines {
			line = format.SanitizeText(line)
			if lineColor := markerColors[line[0]]; lineColor != nil && current.language == "diff" {
				line = lineColor.Sprint(line)
			}
			text.WriteString(strings.TrimRight("  "+line, " ") + "\n")
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// WriteMarkdown writes the plan for a pull request. All text from the site is inside code blocks, whose
// fences are longer than any run of backticks in them.
func (r *Report) WriteMarkdown(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "**%s**\n", r.formatSummary())
	for _, current := range r.listSections() {
		var body strings.Builder
		for _, line := range current.lines {
			body.WriteString(format.SanitizeText(line) + "\n")
		}
		fenceLength := len("```")
		for backticks := range strings.FieldsFuncSeq(body.String(), func(character rune) bool { return character != '`' }) {
			fenceLength = max(fenceLength, len(backticks)+1)
		}
		fmt.Fprintf(&text, "\n### %s\n\n%s%s\n%s%[2]s\n", current.title, strings.Repeat("`", fenceLength), current.language, body.String())
	}
	_, err := io.WriteString(w, text.String())
	return err
}
