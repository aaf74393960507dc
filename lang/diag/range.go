package diag

import (
	"fmt"
	"iter"
	"strings"
)

// Range is a byte range of a file. Its methods mirror package strings, so that a parser can split a
// line and keep the position of each substring. The zero Range is invalid: it has no file.
type Range struct {
	File       *File
	Start, End int // byte offsets into File.Text
}

// Whitespace contains the characters that Trim and Fields remove.
const Whitespace = " \t\r\n"

// IsValid reports whether the range refers to a file.
func (r Range) IsValid() bool { return r.File != nil }

// Or returns r, or other if r is invalid.
func (r Range) Or(other Range) Range {
	if r.IsValid() {
		return r
	}
	return other
}

// Text returns the text in the range, or "" if the range is invalid.
func (r Range) Text() string {
	if !r.IsValid() {
		return ""
	}
	return r.File.Text[r.Start:r.End]
}

// Len returns the range's length in bytes.
func (r Range) Len() int { return r.End - r.Start }

// Position returns the 1-based line and column of the start, or zeros if the range is invalid. Columns count runes.
func (r Range) Position() (line, column int) {
	if !r.IsValid() {
		return 0, 0
	}
	return r.File.findPosition(r.Start)
}

// String returns "file:line", or "" if the range is invalid.
func (r Range) String() string {
	if !r.IsValid() {
		return ""
	}
	line, _ := r.Position()
	return fmt.Sprintf("%s:%d", r.File.Name, line)
}

// Slice returns the range of Text()[from:to].
func (r Range) Slice(from, to int) Range { return Range{r.File, r.Start + from, r.Start + to} }

// From returns the range of Text()[from:].
func (r Range) From(from int) Range { return r.Slice(from, r.Len()) }

// Through returns the range from the start of r to the end of last.
func (r Range) Through(last Range) Range { return Range{r.File, r.Start, last.End} }

// Line returns the whole line on which the range starts, without its line ending.
func (r Range) Line() Range {
	if !r.IsValid() {
		return r
	}
	start, end := r.File.findLineBounds(r.Start)
	return Range{r.File, start, start + len(trimLineEnding(r.File.Text[start:end]))}
}

func trimLineEnding(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}

// Lines yields each line of the range, without its LF or CRLF.
func (r Range) Lines() iter.Seq[Range] {
	return func(yield func(Range) bool) {
		offset := 0
		for text := range strings.Lines(r.Text()) {
			if !yield(r.Slice(offset, offset+len(trimLineEnding(text)))) {
				return
			}
			offset += len(text)
		}
	}
}

// IsBlankOrComment reports whether a line is blank, or starts with "#" after any white space.
func (r Range) IsBlankOrComment() bool {
	text := strings.TrimSpace(r.Text())
	return text == "" || text[0] == '#'
}

// Trim removes leading and trailing Whitespace.
func (r Range) Trim() Range {
	text := r.Text()
	start := 0
	for start < len(text) && isWhitespace[text[start]] {
		start++
	}
	end := len(text)
	for end > start && isWhitespace[text[end-1]] {
		end--
	}
	return r.Slice(start, end)
}

// isWhitespace marks the bytes of Whitespace. strings.Trim would rebuild this set for every line of a log.
var isWhitespace = func() (set [256]bool) {
	for _, b := range []byte(Whitespace) {
		set[b] = true
	}
	return set
}()

// Cut splits the range around the first sep. If there is none, after is the empty range at the end.
func (r Range) Cut(sep string) (before, after Range, found bool) {
	i := strings.Index(r.Text(), sep)
	if i < 0 {
		return r, r.From(r.Len()), false
	}
	return r.Slice(0, i), r.From(i + len(sep)), true
}

// Fields splits the range at Whitespace.
func (r Range) Fields() []Range { return r.FieldsAny(Whitespace) }

// FieldsAny splits the range at each run of the given ASCII separators.
func (r Range) FieldsAny(separators string) []Range {
	var fields []Range
	for r.Len() > 0 {
		end := strings.IndexAny(r.Text(), separators)
		if end < 0 {
			return append(fields, r)
		}
		if end > 0 {
			fields = append(fields, r.Slice(0, end))
		}
		r = r.From(end + 1)
	}
	return fields
}
