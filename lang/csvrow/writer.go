package csvrow

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// AppendCell appends one cell of a comma-separated row to buffer, in quotes if it needs them.
func AppendCell(buffer []byte, cell string) []byte {
	if !needsQuotes(cell) {
		return append(buffer, cell...)
	}
	buffer = append(buffer, '"')
	buffer = append(buffer, strings.ReplaceAll(cell, `"`, `""`)...)
	return append(buffer, '"')
}

// needsQuotes reports whether cell has a comma, a quote, a line break or leading white space, or is the end-of-data
// marker of PostgreSQL's COPY.
func needsQuotes(cell string) bool {
	for _, b := range []byte(cell) {
		if b == ',' || b == '"' || b == '\r' || b == '\n' {
			return true
		}
	}
	first, _ := utf8.DecodeRuneInString(cell)
	return unicode.IsSpace(first) || cell == `\.`
}
