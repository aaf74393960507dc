package lang

import (
	"strings"
	"unicode/utf8"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// Format returns file in the canonical layout, or its syntax errors. It preserves comments and line endings. A
// block or list written on one line stays on one line; any other block gets one line for each item.
func Format(file *diag.File) (string, diag.Findings) {
	if _, findings := Parse(file); len(findings) > 0 {
		return "", findings
	}
	f := formatter{tokens: tokenizeWith(file, appendCollapsingNewlines)}
	f.findMultilineBrackets()
	for i := range f.tokens {
		f.formatToken(i)
	}
	return file.WithLineEnds(f.render()), nil
}

// outputLine is one line of formatted text. The zero value is a blank line.
type outputLine struct {
	depth     int
	key       string // of an assignment that has the line to itself
	fragments []string
	comment   string
}

type formatter struct {
	tokens       []token
	isMultiline  map[int]bool // by token index: the opening brackets whose contents span lines
	openBrackets []int        // token indexes
	depth        int
	lines        []outputLine

	needsLineBreak bool // the next token starts a line
	newlineCount   int  // line ends since the last token
	last           token
}

// findMultilineBrackets sets isMultiline for each opening bracket. The brackets must be balanced.
func (f *formatter) findMultilineBrackets() {
	f.isMultiline = map[int]bool{}
	var openBrackets []int
	lineEnd := -1
	for i, t := range f.tokens {
		switch {
		case t.kind == newline:
			lineEnd = i
		case t.is("{"), t.is("["):
			openBrackets = append(openBrackets, i)
		case t.is("}"), t.is("]"):
			start := openBrackets[len(openBrackets)-1]
			f.isMultiline[start] = lineEnd > start
			openBrackets = openBrackets[:len(openBrackets)-1]
		}
	}
}

// getEnclosingBracket reports whether the innermost open bracket starts a list, not a block, and whether its contents span
// lines. The file itself counts as a multiline block.
func (f *formatter) getEnclosingBracket() (isList, isMultiline bool) {
	if len(f.openBrackets) == 0 {
		return false, true
	}
	i := f.openBrackets[len(f.openBrackets)-1]
	return f.tokens[i].is("["), f.isMultiline[i]
}

// formatToken adds token i to the output lines. A newline or a comma only affects the layout of what follows.
func (f *formatter) formatToken(i int) {
	t := f.tokens[i]
	isList, isMultiline := f.getEnclosingBracket()
	switch {
	case t.kind == newline:
		f.newlineCount++
		f.needsLineBreak = true
		return
	case t.is(","): // writeToken inserts commas where they are needed
		f.needsLineBreak = f.needsLineBreak || isMultiline && !isList
		return
	case t.kind == comment && f.newlineCount == 0 && len(f.lines) > 0:
		f.getCurrentLine().comment = t.location.Text()
		return
	case t.kind == comment:
		f.startLine(true).comment = t.location.Text()
	case t.is("}"), t.is("]"):
		f.closeBracket(t, isMultiline)
	default:
		f.writeToken(i, isList, isMultiline)
	}
	f.last = t
	f.newlineCount = 0
}

func (f *formatter) getCurrentLine() *outputLine { return &f.lines[len(f.lines)-1] }

// appendText appends fragments to the current output line.
func (f *formatter) appendText(fragments ...string) {
	f.getCurrentLine().fragments = append(f.getCurrentLine().fragments, fragments...)
}

// startLine appends an empty line at the current depth to the output, and returns it. If keepBlankLine is true, a blank line
// before it in the input is kept, except after an opening bracket.
func (f *formatter) startLine(keepBlankLine bool) *outputLine {
	if keepBlankLine && f.newlineCount > 1 && len(f.lines) > 0 && !f.last.is("{") && !f.last.is("[") {
		f.lines = append(f.lines, outputLine{})
	}
	f.lines = append(f.lines, outputLine{depth: f.depth})
	f.needsLineBreak = false
	return f.getCurrentLine()
}

// closeBracket ends the innermost open bracket, and appends its closing token t: on a new line, one level further out, if
// isMultiline is true.
func (f *formatter) closeBracket(t token, isMultiline bool) {
	f.openBrackets = f.openBrackets[:len(f.openBrackets)-1]
	if isMultiline {
		f.depth--
		f.startLine(false)
	} else if t.is("}") && !f.last.is("{") {
		f.appendText(" ")
	}
	f.appendText(t.location.Text())
}

// writeToken appends token i, after a line break, a comma or a space as needed, and adds a comma after an item of a multiline
// list. The key of an assignment that starts a line becomes that line's key, for alignment. An opening bracket becomes the
// innermost one. isList and isMultiline describe the bracket that encloses the token.
func (f *formatter) writeToken(i int, isList, isMultiline bool) {
	t := f.tokens[i]
	switch {
	case f.needsLineBreak || len(f.lines) == 0:
		f.startLine(true)
		if f.tokens[i+1].is("=") {
			f.getCurrentLine().key = t.location.Text()
			return
		}
	case t.is(".."), f.last.is(".."), f.last.is("["):
	case f.tokens[i-1].is(",") && !isMultiline && !f.last.is("{"):
		f.appendText(", ")
	default:
		f.appendText(" ")
	}
	f.appendText(t.location.Text())
	switch {
	case t.is("{"), t.is("["):
		f.openBrackets = append(f.openBrackets, i)
		if f.isMultiline[i] {
			f.depth++
			f.needsLineBreak = true
		}
	case isList && isMultiline && !t.is("..") && !f.tokens[i+1].is(".."):
		f.appendText(",")
	}
}

// render joins the lines, and aligns the "=" of consecutive assignments.
func (f *formatter) render() string {
	var out strings.Builder
	width := 0
	for i, line := range f.lines {
		out.WriteString(strings.Repeat("  ", line.depth))
		if line.key != "" {
			if i == 0 || f.lines[i-1].key == "" || f.lines[i-1].depth != line.depth {
				width = getKeyWidth(f.lines[i:])
			}
			out.WriteString(line.key + strings.Repeat(" ", width-utf8.RuneCountInString(line.key)))
		}
		out.WriteString(strings.Join(line.fragments, ""))
		if line.comment != "" && len(line.fragments) > 0 {
			out.WriteString(" ")
		}
		out.WriteString(line.comment + "\n")
	}
	return out.String()
}

// getKeyWidth returns the length in runes of the longest key in the run of assignments, all at one depth, with which lines
// starts.
func getKeyWidth(lines []outputLine) int {
	width := 0
	for _, line := range lines {
		if line.key == "" || line.depth != lines[0].depth {
			break
		}
		width = max(width, utf8.RuneCountInString(line.key))
	}
	return width
}
