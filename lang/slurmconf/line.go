package slurmconf

import (
	"iter"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// Span is text as a daemon sees it, without comments, escapes and continuations, and its range in the file.
type Span struct {
	Text    string
	Range   diag.Range
	offsets []int // in the file, of each byte of Text and of its end; nil if Text is the text of Range
}

// NewSpan returns the span of text that is not in a file of Slurm. Each part of it has the whole range source.
func NewSpan(text string, source diag.Range) Span {
	return Span{Text: text, Range: source, offsets: []int{}}
}

// Slice returns the span of Text[from:to].
func (s Span) Slice(from, to int) Span {
	part := Span{Text: s.Text[from:to], Range: s.Range, offsets: s.offsets}
	switch {
	case s.offsets == nil:
		part.Range = s.Range.Slice(from, to)
	case len(s.offsets) > 0:
		part.offsets = s.offsets[from : to+1]
		part.Range.Start = s.offsets[from]
		part.Range.End = part.Range.Start
		if to > from {
			part.Range.End = s.offsets[to-1] + 1
		}
	}
	return part
}

// IsVerbatim reports whether Text is the text of Range.
func (s Span) IsVerbatim() bool { return s.offsets == nil }

// IsBlank reports whether the span has only white space.
func (s Span) IsBlank() bool { return skipSpace(s.Text, 0) == len(s.Text) }

// From returns the span of Text[from:].
func (s Span) From(from int) Span { return s.Slice(from, len(s.Text)) }

// Trim removes leading and trailing white space.
func (s Span) Trim() Span {
	start := skipSpace(s.Text, 0)
	end := len(s.Text)
	for end > start && isSpace(s.Text[end-1]) {
		end--
	}
	return s.Slice(start, end)
}

// CutWord splits the span after its first word. The word has no leading white space.
func (s Span) CutWord() (word, rest Span) {
	start := skipSpace(s.Text, 0)
	end := skipWord(s.Text, start)
	return s.Slice(start, end), s.From(end)
}

// Items yields the items of a comma-separated list, except empty ones. A comma within brackets or parentheses does not separate.
func (s Span) Items() iter.Seq[Span] {
	return func(yield func(Span) bool) {
		start := 0
		depth := 0
		for i := 0; i <= len(s.Text); i++ {
			switch {
			case i == len(s.Text), s.Text[i] == ',' && depth <= 0:
				if i > start && !yield(s.Slice(start, i)) {
					return
				}
				start = i + 1
			case s.Text[i] == '[', s.Text[i] == '(':
				depth++
			case s.Text[i] == ']', s.Text[i] == ')':
				depth--
			}
		}
	}
}

// Lines yields the logical lines of file that are not blank. "#" starts a comment, even between quotes.
// A backslash escapes the next character, and at the end of a line joins the next line.
func Lines(file *diag.File) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		var joined lineBuilder
		for physical := range file.Lines() {
			var line Span
			if text := physical.Text(); joined.offsets == nil && !strings.Contains(text, `\`) {
				text, _, _ = strings.Cut(text, "#")
				line = Span{Text: text, Range: physical.Slice(0, len(text))}
			} else if joined.addLine(physical) {
				continue
			} else {
				line = joined.takeSpan(file)
			}
			if !line.IsBlank() && !yield(line) {
				return
			}
		}
		if line := joined.takeSpan(file); !line.IsBlank() {
			yield(line)
		}
	}
}

// lineBuilder assembles a logical line that has escapes or continuations.
type lineBuilder struct {
	text    []byte
	offsets []int
}

// addLine appends a physical line, and returns whether the next one continues it.
func (b *lineBuilder) addLine(line diag.Range) (isContinued bool) {
	text := line.Text()
	for i := 0; i < len(text) && text[i] != '#'; i++ {
		if text[i] == '\\' {
			i++
			if next := skipSpace(text, i); next == len(text) || next > i && text[next] == '#' {
				return true
			}
		}
		b.text = append(b.text, text[i])
		b.offsets = append(b.offsets, line.Start+i)
	}
	return false
}

// takeSpan returns the assembled line, and resets the builder.
func (b *lineBuilder) takeSpan(file *diag.File) Span {
	if b.offsets == nil {
		return Span{}
	}
	end := b.offsets[len(b.offsets)-1] + 1
	line := Span{Text: string(b.text), Range: diag.Range{File: file, Start: b.offsets[0], End: end}, offsets: append(b.offsets, end)}
	*b = lineBuilder{}
	return line
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// skipSpace returns the offset of the first byte from index on that is not white space, or len(text).
func skipSpace(text string, index int) int {
	for index < len(text) && isSpace(text[index]) {
		index++
	}
	return index
}

// skipWord returns the offset of the first white space from index on, or len(text).
func skipWord(text string, index int) int {
	for index < len(text) && !isSpace(text[index]) {
		index++
	}
	return index
}
