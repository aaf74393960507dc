// Package csvrow reads and writes the rows of job tables, in the syntax of encoding/csv. It is faster than
// that package, because it neither copies the cells that it reads nor needs a string for each that it writes.
package csvrow

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Reader reads rows of any length, and skips empty lines.
type Reader struct {
	input     *bufio.Reader
	separator byte

	cells     []string
	lineCount int
	startLine int
}

// NewReader returns a reader for an ASCII separator.
func NewReader(input *bufio.Reader, separator byte) *Reader {
	return &Reader{input: input, separator: separator}
}

// Line returns the number of the line on which the last row read starts, counted from 1.
func (r *Reader) Line() int { return r.startLine }

// IsMultiline reports whether a quoted cell of the last row spans several lines.
func (r *Reader) IsMultiline() bool { return r.lineCount > r.startLine }

// ReadRow returns the cells of the next row, without the white space around each. The slice is valid until
// the next call. The error is io.EOF, csv.ErrBareQuote, csv.ErrQuote, or that of the input.
func (r *Reader) ReadRow() ([]string, error) {
	line, err := r.readLine()
	for err == nil && line == "" {
		line, err = r.readLine()
	}
	if err != nil {
		return nil, err
	}
	r.startLine = r.lineCount
	r.cells = r.cells[:0]
	for {
		end := 0
		for end < len(line) && line[end] != r.separator && line[end] != '"' {
			end++
		}
		cell, rest := line[:end], line[end:]
		if strings.HasPrefix(rest, `"`) {
			if cell, rest, err = r.readQuotedCell(cell, rest[1:]); err != nil {
				return nil, err
			}
		}
		if cell != "" && (mayBeSpace(cell[0]) || mayBeSpace(cell[len(cell)-1])) {
			cell = strings.TrimSpace(cell)
		}
		r.cells = append(r.cells, cell)
		if rest == "" {
			return r.cells, nil
		}
		line = rest[1:]
	}
}

// mayBeSpace returns false for a byte that is not part of any white space character.
func mayBeSpace(b byte) bool { return b <= ' ' || b >= utf8.RuneSelf }

// readQuotedCell reads a quoted cell, with any further lines that it spans. prefix is the cell's text before the opening
// quote, and line is the text after it. rest is what follows the closing quote on its line.
func (r *Reader) readQuotedCell(prefix, line string) (cell, rest string, err error) {
	if prefix != "" && (r.separator == '\t' || strings.TrimLeftFunc(prefix, unicode.IsSpace) != "") {
		return "", "", csv.ErrBareQuote
	}
	var text strings.Builder
	for {
		before, after, hasQuote := strings.Cut(line, `"`)
		text.WriteString(before)
		switch {
		case !hasQuote:
			text.WriteByte('\n')
			if line, err = r.readLine(); errors.Is(err, io.EOF) {
				return "", "", csv.ErrQuote
			} else if err != nil {
				return "", "", err
			}
		case after == "" || after[0] == r.separator:
			return text.String(), after, nil
		case after[0] == '"':
			text.WriteByte('"')
			line = after[1:]
		default:
			return "", "", csv.ErrQuote
		}
	}
}

// readLine returns the next line without its LF or CRLF.
func (r *Reader) readLine() (string, error) {
	line, err := r.input.ReadString('\n')
	if err != nil && (line == "" || !errors.Is(err, io.EOF)) {
		return "", err
	}
	r.lineCount++
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), nil
}
