// Package format holds the primitives that all reports share: escaping, colours, tables, numbers, JSON
// and source excerpts.
package format

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/fatih/color"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
)

// Terminal styles. They apply only when standard output is a terminal and NO_COLOR is unset.
var (
	Bold    = color.New(color.Bold)
	Margin  = color.New(color.FgBlue, color.Bold) // gutters and labels
	Success = color.New(color.FgGreen, color.Bold)

	// SeverityColors is indexed by diag.Severity.
	SeverityColors = [...]*color.Color{
		diag.Note:    color.New(color.FgCyan, color.Bold),
		diag.Warning: color.New(color.FgYellow, color.Bold),
		diag.Error:   color.New(color.FgRed, color.Bold),
	}
)

// StripColors removes the terminal styles from rendered text, for embedding it in HTML or XML.
func StripColors(rendered string) string { return text.StripEscape(rendered) }

// SanitizeText makes untrusted text safe to print on one line. It replaces a tab with a space, and every
// other control or format character with U+FFFD, so the text cannot inject terminal escape sequences. It also withholds secrets.
func SanitizeText(untrusted string) string {
	return strings.Map(func(r rune) rune {
		if r == '\t' {
			return ' '
		}
		if isUnprintable(r) {
			return unicode.ReplacementChar
		}
		return r
	}, secret.Redact(untrusted))
}

// isUnprintable reports whether r is a control character or a Unicode format character.
func isUnprintable(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
}

// SanitizeLines is like SanitizeText, but preserves line feeds.
func SanitizeLines(untrusted string) string {
	return strings.Join(MapSlice(strings.Split(untrusted, "\n"), SanitizeText), "\n")
}

// RenderParagraph returns heading and its indented details, each sanitized and on a line of its own.
func RenderParagraph(heading string, details []string) string {
	var paragraph strings.Builder
	paragraph.WriteString(SanitizeText(heading) + "\n")
	for _, detail := range details {
		paragraph.WriteString("  " + SanitizeText(detail) + "\n")
	}
	return paragraph.String()
}

// TruncateText returns the first maxLength runes of value, followed by "..." if any were removed. It withholds secrets first,
// because a truncated one might no longer be recognised.
func TruncateText(value string, maxLength int) string {
	value = secret.Redact(value)
	if runes := []rune(value); len(runes) > maxLength {
		return string(runes[:maxLength]) + "..."
	}
	return value
}

// JoinTruncated joins the first five items with commas, followed by the number of the others, as in "and 3 more".
func JoinTruncated(items []string) string {
	const maxItemCount = 5
	if len(items) > maxItemCount {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxItemCount], ", "), len(items)-maxItemCount)
	}
	return strings.Join(items, ", ")
}

// EscapeCSVCell prefixes an apostrophe to a cell that a spreadsheet would evaluate as a formula. It replaces control and format
// characters, except tab, CR and LF, with U+FFFD. It neither quotes the cell nor withholds secrets.
func EscapeCSVCell(cell string) string {
	cell = strings.Map(func(r rune) rune {
		if isUnprintable(r) && r != '\t' && r != '\r' && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}, cell)
	if cell != "" && strings.IndexByte("=+-@\t\r", cell[0]) >= 0 {
		return "'" + cell
	}
	return cell
}
