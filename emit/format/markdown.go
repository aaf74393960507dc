package format

import "strings"

// RenderCodeSpan sanitizes untrusted text, and wraps it in a Markdown code span, so that it is not parsed as markup, a link or
// an @mention. In a table, the result also needs EscapeTableCell.
func RenderCodeSpan(untrusted string) string {
	fence := "`"
	for strings.Contains(untrusted, fence) {
		fence += "`"
	}
	content := SanitizeText(untrusted)
	if len(fence) > 1 {
		content = " " + content + " "
	}
	return fence + content + fence
}

var tableCellEscaper = strings.NewReplacer(`\|`, `\\\|`, "|", `\|`)

// EscapeTableCell escapes a code span for a Markdown table. A "|" ends a cell even inside a code span, and
// a backslash before it would cancel the escape.
func EscapeTableCell(codeSpan string) string {
	return tableCellEscaper.Replace(codeSpan)
}
