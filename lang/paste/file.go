package paste

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// DescribeArtifact returns a phrase that names what pasting has left on line: the ">" of a mail reply, a Markdown fence or a
// shell prompt. It returns "" for any other line.
func DescribeArtifact(line diag.Range) string {
	switch {
	case TrimReplyPrefix(line) != line:
		return `the ">" of a mail reply`
	case IsFence(line):
		return "a Markdown fence"
	case IsFenceOrPrompt(line):
		return "a shell prompt"
	}
	return ""
}

// StripDecorations returns a line without the leading ">" marks of a mail reply, or "" if it is a Markdown fence or a shell
// prompt.
func StripDecorations(text string) string {
	line := TrimReplyPrefix((&diag.File{Text: text}).FullRange())
	if IsFenceOrPrompt(line) {
		return ""
	}
	return line.Text()
}

// Strip removes mail quoting, if every line has it, and the fences and prompts at the start and the end of file. It preserves
// line numbers. firstArtifact is the first line that it changed, or the zero range. It returns file unchanged if the first line
// that is not blank has no artifact, or is quoted while another line is not.
func Strip(file *diag.File) (stripped *diag.File, firstArtifact diag.Range) {
	firstArtifact = file.FullRange().Trim().Line()
	if DescribeArtifact(firstArtifact) == "" {
		return file, diag.Range{}
	}
	lines := strings.SplitAfter(file.Text, "\n")
	if !slices.ContainsFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" && line[0] != '>' }) {
		for i, line := range lines {
			lines[i] = TrimReplyPrefix((&diag.File{Text: line}).FullRange()).Text()
		}
	} else if !IsFenceOrPrompt(firstArtifact) {
		return file, diag.Range{}
	}
	for i := 0; i < len(lines) && !hasContent(lines[i]); i++ {
		lines[i] = getLineEnding(lines[i])
	}
	for i := len(lines) - 1; i >= 0 && !hasContent(lines[i]); i-- {
		lines[i] = getLineEnding(lines[i])
	}
	return &diag.File{Name: file.Name, Text: strings.Join(lines, ""), ByteOrderMark: file.ByteOrderMark}, firstArtifact
}

// hasContent reports whether line, without mail quoting, is neither blank, a Markdown fence nor a shell prompt.
func hasContent(line string) bool { return strings.TrimSpace(StripDecorations(line)) != "" }

func getLineEnding(line string) string { return line[len(strings.TrimRight(line, "\r\n")):] }

// NormalizeSpaces replaces the no-break spaces that a web page or a mail client inserted with spaces.
func NormalizeSpaces(f *diag.File) *diag.File {
	if !strings.Contains(f.Text, "\u00a0") {
		return f
	}
	return &diag.File{Name: f.Name, Text: strings.ReplaceAll(f.Text, "\u00a0", " "), ByteOrderMark: f.ByteOrderMark}
}
