package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/qpolicy/qpolicy/lang/secret"
)

// contextLineCount is the number of unchanged lines before and after a change.
const contextLineCount = 3

// diffLine is one line of a diff.
type diffLine struct {
	marker             byte // '-', ' ' or '+'
	text               string
	oldIndex, newIndex int // the number of preceding lines in each version
}

// RenderUnifiedDiff returns the unified diff between two versions of the named file, or "" if they are equal. Secrets are
// withheld; a line on which only a secret changed still appears as changed. ESC, BEL, backspace, CSI, OSC, DCS and a CR that
// does not end a line become U+FFFD; other control characters stay.
func RenderUnifiedDiff(name, oldText, newText string) string {
	if oldText == newText {
		return ""
	}
	lines := computeDiffLines(oldText, newText)
	redactLines(lines, oldText, newText)
	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", name, name)
	for i := 0; i < len(lines); i++ {
		if lines[i].marker == ' ' {
			continue
		}
		lastChange := findLastChangeOfHunk(lines, i)
		writeHunk(&out, lines[max(i-contextLineCount, 0):min(lastChange+contextLineCount+1, len(lines))])
		i = lastChange
	}
	// Replace only the characters that control a terminal, so that the diff of an ordinary file still applies.
	const replacement = "\ufffd"
	return strings.NewReplacer(
		"\r\n", "\r\n", "\r", replacement,
		"\x1b", replacement, "\u009b", replacement, "\u009d", replacement, "\u0090", replacement, "\a", replacement, "\b", replacement,
	).Replace(out.String())
}

// ListDiffLines returns every line of both texts in diff order, prefixed with "-", "+" or a space. It does not withhold
// secrets.
func ListDiffLines(oldText, newText string) []string {
	var prefixed []string
	for _, line := range computeDiffLines(oldText, newText) {
		prefixed = append(prefixed, string(line.marker)+strings.TrimSuffix(line.text, "\n"))
	}
	return prefixed
}

// findLastChangeOfHunk returns the index of the last changed line in the hunk that starts at firstChange.
// Changes whose context lines would overlap or touch share a hunk.
func findLastChangeOfHunk(lines []diffLine, firstChange int) int {
	lastChange := firstChange
	for i := firstChange; i < len(lines) && i <= lastChange+2*contextLineCount+1; i++ {
		if lines[i].marker != ' ' {
			lastChange = i
		}
	}
	return lastChange
}

// writeHunk writes lines as one hunk of a unified diff, with its "@@" header.
func writeHunk(out *strings.Builder, lines []diffLine) {
	formatRange := func(startIndex int, excludedMarker byte) string {
		count := 0
		for _, line := range lines {
			if line.marker != excludedMarker {
				count++
			}
		}
		// An empty range is identified by the line before it.
		return fmt.Sprintf("%d,%d", startIndex+min(count, 1), count)
	}
	fmt.Fprintf(out, "@@ -%s +%s @@\n", formatRange(lines[0].oldIndex, '+'), formatRange(lines[0].newIndex, '-'))
	for _, line := range lines {
		out.WriteString(string(line.marker) + line.text)
		if !strings.HasSuffix(line.text, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

// computeDiffLines returns every line of both texts in diff order, each with its marker and its line index in each text.
func computeDiffLines(oldText, newText string) []diffLine {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // a timeout would make the output nondeterministic
	// go-diff compares runes, so it encodes each distinct line as one rune.
	oldLines, newLines, lineTable := differ.DiffLinesToRunes(oldText, newText)
	markers := map[diffmatchpatch.Operation]byte{diffmatchpatch.DiffDelete: '-', diffmatchpatch.DiffEqual: ' ', diffmatchpatch.DiffInsert: '+'}
	var lines []diffLine
	var oldIndex, newIndex int
	for _, diff := range differ.DiffCharsToLines(computeEditScript(differ, oldLines, newLines), lineTable) {
		for text := range strings.Lines(diff.Text) {
			lines = append(lines, diffLine{marker: markers[diff.Type], text: text, oldIndex: oldIndex, newIndex: newIndex})
			if diff.Type != diffmatchpatch.DiffInsert {
				oldIndex++
			}
			if diff.Type != diffmatchpatch.DiffDelete {
				newIndex++
			}
		}
	}
	return lines
}

// computeEditScript returns a shortest edit script between two texts in which each rune stands for a line. The search
// is quadratic in the number of differing lines, so it runs only on the lines that occur in both versions; no other
// line can be in a common subsequence.
func computeEditScript(differ *diffmatchpatch.DiffMatchPatch, oldLines, newLines []rune) []diffmatchpatch.Diff {
	var script []diffmatchpatch.Diff
	addOperation := func(operation diffmatchpatch.Operation, lines ...rune) {
		if len(lines) > 0 {
			script = append(script, diffmatchpatch.Diff{Type: operation, Text: string(lines)})
		}
	}
	for _, diff := range differ.DiffMainRunes(keepCommonLines(oldLines, newLines), keepCommonLines(newLines, oldLines), false) {
		if diff.Type != diffmatchpatch.DiffEqual {
			continue
		}
		for _, line := range diff.Text {
			oldIndex := slices.Index(oldLines, line)
			newIndex := slices.Index(newLines, line)
			addOperation(diffmatchpatch.DiffDelete, oldLines[:oldIndex]...)
			addOperation(diffmatchpatch.DiffInsert, newLines[:newIndex]...)
			addOperation(diffmatchpatch.DiffEqual, line)
			oldLines = oldLines[oldIndex+1:]
			newLines = newLines[newIndex+1:]
		}
	}
	addOperation(diffmatchpatch.DiffDelete, oldLines...)
	addOperation(diffmatchpatch.DiffInsert, newLines...)
	return script
}

// keepCommonLines returns the elements of lines that also occur in otherLines.
func keepCommonLines(lines, otherLines []rune) []rune {
	isInOther := make(map[rune]bool, len(otherLines))
	for _, line := range otherLines {
		isInOther[line] = true
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line rune) bool { return !isInOther[line] })
}

// redactLines withholds the secrets in lines, in place. oldText and newText, the texts that they come from, are
// redacted as a whole, because a secret can be on a continuation line.
func redactLines(lines []diffLine, oldText, newText string) {
	oldLines := strings.SplitAfter(secret.Redact(oldText), "\n")
	newLines := strings.SplitAfter(secret.Redact(newText), "\n")
	for i, line := range lines {
		switch line.marker {
		case '-', ' ':
			lines[i].text = oldLines[line.oldIndex]
		case '+':
			lines[i].text = newLines[line.newIndex]
		}
	}
}
