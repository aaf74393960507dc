package qp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
)

const (
	maxLineWidth         = 100 // exceeded only where a line cannot be broken
	maxInlineAssignments = 4   // in a block that is written on one line
)

// formatItems returns the text of a policy: the comment lines of heading, items, and those of footer. It chooses line breaks
// and blank lines, and lang.Format does the indentation and alignment. Text with a syntax error is returned unformatted.
func formatItems(heading []string, items []*item, footer []string) string {
	var out strings.Builder
	for _, line := range heading {
		out.WriteString(line + "\n")
	}
	var previous *item
	for _, node := range items {
		if previous == nil || previous.key != node.key || len(node.leadingComments) > 0 || !node.fitsOnOneLine(0) || !previous.fitsOnOneLine(0) {
			out.WriteString("\n")
		}
		node.writeText(&out, 0)
		previous = node
	}
	out.WriteString(strings.Join(footer, "\n") + "\n")
	formatted, _ := lang.Format(&diag.File{Text: out.String()})
	return cmp.Or(formatted, out.String()) // the caller reports any syntax error when it compiles the text
}

// formatHeading returns a block's text before its brace.
func (node *item) formatHeading() string {
	if node.parent != "" {
		return node.getLabel() + " extends " + node.parent
	}
	return node.getLabel()
}

// formatInline returns the item on one line, without comments.
func (node *item) formatInline() string {
	switch {
	case node.isList:
		return node.key + " = [" + strings.Join(node.terms, ", ") + "]"
	case !node.isBlock():
		return node.key + " = " + node.terms[0]
	case len(node.items) == 0:
		return node.formatHeading() + " {}"
	}
	children := make([]string, len(node.items))
	for i, child := range node.items {
		children[i] = child.formatInline()
	}
	return node.formatHeading() + " { " + strings.Join(children, ", ") + " }"
}

// fitsOnOneLine reports whether the item can be written on one line at the nesting level depth: it has no inner comment, at
// most one nested block and maxInlineAssignments assignments, and is within maxLineWidth.
func (node *item) fitsOnOneLine(depth int) bool {
	assignmentCount := 0
	hasComment := false
	node.walk(func(child *item) {
		hasComment = hasComment || child != node && (len(child.leadingComments) > 0 || child.trailingComment != "")
		if !child.isBlock() {
			assignmentCount++
		}
	})
	blockCount := len(slices.DeleteFunc(slices.Clone(node.items), func(child *item) bool { return !child.isBlock() }))
	return !hasComment && assignmentCount <= maxInlineAssignments && blockCount <= 1 && 2*depth+len(node.formatInline()) <= maxLineWidth
}

// writeText writes the item with its comments, on one line if it fits or is an assignment that must not or cannot be wrapped.
// depth is its nesting level; the lines are not indented.
func (node *item) writeText(out *strings.Builder, depth int) {
	for _, line := range node.leadingComments {
		out.WriteString(line + "\n")
	}
	end := " " + node.trailingComment + "\n"
	switch {
	case node.fitsOnOneLine(depth) || !node.isBlock() && (!node.isList || node.keepOnOneLine || len(node.terms) == 1):
		out.WriteString(node.formatInline() + end)
	case node.isList:
		out.WriteString(node.key + " = [" + end + strings.Join(wrapWords(node.terms, ", ", maxLineWidth-2*depth-3), ",\n") + "\n]\n")
	default:
		out.WriteString(node.formatHeading() + " {" + end)
		for _, child := range node.items {
			if len(child.leadingComments) > 1 {
				out.WriteString("\n")
			}
			child.writeText(out, depth+1)
		}
		out.WriteString("}\n")
	}
}

// wrapWords joins words with separator into lines of at most maxLength bytes. A longer word gets a line of its own.
func wrapWords(words []string, separator string, maxLength int) []string {
	var lines []string
	for _, word := range words {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(separator)+len(word) <= maxLength {
			lines[last] += separator + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
