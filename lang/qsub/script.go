package qsub

import (
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// Prefix starts a directive.
const Prefix = "#PBS"

// Script locates the directives of a job script.
type Script struct {
	Directives          []diag.Range // each from Prefix to the end of its last continuation line
	FirstCommand        diag.Range   // qsub reads no directive after it
	LateDirectives      []diag.Range // the directives after FirstCommand
	WrongCaseDirectives []diag.Range // comments such as "#pbs -l" before FirstCommand
}

// ParseScript finds the directives of a job script. It also finds those that qsub ignores: in the wrong case, or after the
// first command.
func ParseScript(file *diag.File) Script {
	var script Script
	isContinuation := false
	// Directives after a here-document or an unterminated quote belong to a script that this one generates.
	inGeneratedScript := false
	for line := range file.Lines() {
		text := line.Trim().Text()
		isHeader := !script.FirstCommand.IsValid()
		switch {
		case isContinuation:
			last := &script.Directives[len(script.Directives)-1]
			*last = last.Through(line)
			isContinuation = strings.HasSuffix(line.Text(), `\`)
		case strings.HasPrefix(text, Prefix) && isHeader:
			script.Directives = append(script.Directives, line.Trim())
			isContinuation = strings.HasSuffix(line.Text(), `\`)
		case strings.HasPrefix(text, Prefix):
			if !inGeneratedScript && resemblesDirective(text) {
				script.LateDirectives = append(script.LateDirectives, line.Trim())
			}
		case text == "" || text[0] == '#' || strings.HasPrefix(line.Text(), ":"):
			if isHeader && resemblesDirective(text) {
				script.WrongCaseDirectives = append(script.WrongCaseDirectives, line.Trim())
			}
		default:
			script.FirstCommand = script.FirstCommand.Or(line.Trim())
			inGeneratedScript = inGeneratedScript || opensMultilineText(text)
		}
	}
	return script
}

// opensMultilineText reports whether a shell command starts a here-document or leaves a quote unterminated.
func opensMultilineText(command string) bool {
	return strings.Contains(command, "<<") || strings.Count(command, `"`)%2 == 1 || strings.Count(command, "'")%2 == 1
}

// resemblesDirective reports whether text is Prefix, in any case, followed by an option. "##PBS" and
// "# PBS", the usual ways to disable a directive, do not match.
func resemblesDirective(text string) bool {
	if len(text) <= len(Prefix) || !strings.EqualFold(text[:len(Prefix)], Prefix) {
		return false
	}
	return strings.HasPrefix(strings.TrimLeft(text[len(Prefix):], diag.Whitespace), "-")
}
