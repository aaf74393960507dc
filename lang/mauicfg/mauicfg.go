// Package mauicfg splits maui.cfg into statements as Maui 3.3.1 does, and records the backslashes and non-ASCII
// bytes that Maui replaces with spaces. It knows no parameter names.
package mauicfg

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// File is the syntax of one file.
type File struct {
	Statements []Statement
	Includes   []Include
}

// Statement is one line, with the lines that backslashes join to it: NAME[index] rest.
type Statement struct {
	Word
	Name, Index, Rest Word
	Indexed           bool
	Unclosed          bool         // the index lacks its closing bracket
	Indented          bool         // by white space, or by bytes that Maui replaces with spaces
	Backslashes       []Backslash  // outside comments
	NonASCII          []diag.Range // each run of such bytes outside comments
	Secret            bool         // it holds a key, so its ranges lie in a copy of the file with the keys masked
}

// Backslash is a backslash. Maui replaces it, and all the white space after it, with spaces.
type Backslash struct {
	Range      diag.Range
	JoinsLines bool // a line end was among the white space
	NextWord   Word // the word after it
}

// Include is an #INCLUDE directive.
type Include struct {
	Range      diag.Range
	Name       string
	Terminated bool // by a newline, without which Maui does not follow it
}

// Parse returns the statements and includes of f, with the values of keys masked. It never fails: any text is some
// statement.
func Parse(f *diag.File) File { return CountLines(f).Parse() }

// CountedFile is a file whose approximate statement count is known before parsing.
type CountedFile struct {
	File      *diag.File
	LineCount int // lines that are neither blank nor comments
}

// Parse returns the statements and includes of the file, with the values of KEY= and CSKEY= masked.
func (c CountedFile) Parse() File {
	s := scanner{source: c.File, masked: MaskKeys(c.File)}
	s.text = s.masked.Text
	s.file.Statements = slices.Grow(s.file.Statements, c.LineCount)
	for s.offset < len(s.text) {
		s.scanStatement()
	}
	return s.file
}

// CountLines returns f with the number of its lines that are neither blank nor comments, so that a caller can apply a size
// limit before parsing.
func CountLines(f *diag.File) CountedFile {
	c := CountedFile{File: f}
	for line := range f.Lines() {
		if !line.IsBlankOrComment() {
			c.LineCount++
		}
	}
	return c
}

// MaskKeys returns a copy of f with asterisks in place of each value after "KEY=" in any letter case, as in CSKEY=, so that no
// message or quoted line shows one. Offsets are preserved, and so are backslashes and "#", which join lines and start comments.
func MaskKeys(f *diag.File) *diag.File {
	text := f.Text
	copied := 0
	var masked strings.Builder
	for i := 0; i+len("KEY") < len(text); i++ {
		if text[i]|' ' != 'k' || !strings.EqualFold(text[i:i+len("KEY")], "KEY") {
			continue
		}
		value, assigns := strings.CutPrefix(strings.TrimLeft(text[i+len("KEY"):], " \t"), "=")
		if !assigns {
			continue
		}
		i = findValueStart(text, len(text)-len(value))
		masked.Grow(len(text) - copied)
		masked.WriteString(text[copied:i])
		for ; i < len(text) && !isSpace(text[i]); i++ {
			if text[i] == '\\' || text[i] == '#' {
				masked.WriteByte(text[i])
			} else {
				masked.WriteByte('*')
			}
		}
		copied = i
	}
	if copied > 0 {
		masked.WriteString(text[copied:])
		text = masked.String()
	}
	return &diag.File{Name: f.Name, Text: text, ByteOrderMark: f.ByteOrderMark}
}

// findValueStart returns the index at which a value starts in text, given the offset after its "=". It skips blanks and,
// outside a comment, a backslash that joins the next line.
func findValueStart(text string, offset int) int {
	value := strings.TrimLeft(text[offset:], " \t")
	rest, hasBackslash := strings.CutPrefix(value, `\`)
	joinsLines := hasBackslash && strings.HasPrefix(strings.TrimLeft(rest, " \t\r"), "\n")
	if joinsLines && !strings.Contains(text[strings.LastIndexByte(text[:offset], '\n')+1:offset], "#") {
		value = strings.TrimLeft(rest, diag.Whitespace)
	}
	return len(text) - len(value)
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

type scanner struct {
	source, masked *diag.File
	text           string // of masked
	normalized     []byte // the current statement up to offset, as Maui sees it
	offset         int
	file           File
}

// The scanner's states within a statement. Before the value, "=" is a space.
const (
	beforeName = iota
	inName
	beforeValue
	inValue
)

// blankedSpans holds the backslashes and the non-ASCII runs that were replaced with spaces.
type blankedSpans struct{ backslashes, nonASCII []byteSpan }

type byteSpan struct{ start, end int }

// scanStatement consumes one logical line, and appends its statement unless it is blank or a comment. It also records an
// #INCLUDE in the line's comment.
func (s *scanner) scanStatement() {
	start := s.offset
	s.normalized = s.normalized[:0]
	spans := s.normalizeStatement()
	end := s.offset
	s.offset++
	if len(bytes.TrimSpace(s.normalized)) == 0 {
		return
	}
	line := Word{Range: diag.Range{File: s.source, Start: start, End: end}, Text: string(s.normalized)}
	secret := s.masked.Text[start:end] != line.Range.Text()
	if secret {
		line.Range.File = s.masked
	}
	statement := splitStatement(line.Trim())
	statement.Secret = secret
	statement.Indented = statement.Range.Start > start || start == 0 && s.source.ByteOrderMark == diag.UTF8
	for _, backslash := range spans.backslashes {
		next, _ := line.From(backslash.end - start).cutAtAny(" ")
		statement.Backslashes = append(statement.Backslashes, Backslash{
			Range:      line.Range.Slice(backslash.start-start, backslash.start-start+1),
			JoinsLines: strings.Contains(s.source.Text[backslash.start:backslash.end], "\n"),
			NextWord:   next,
		})
	}
	for _, run := range spans.nonASCII {
		statement.NonASCII = append(statement.NonASCII, line.Range.Slice(run.start-start, run.end-start))
	}
	s.file.Statements = append(s.file.Statements, statement)
}

// consumeAs consumes one byte of the input, and appends c, the byte that Maui parses in its place, to s.normalized.
func (s *scanner) consumeAs(c byte) {
	s.normalized = append(s.normalized, c)
	s.offset++
}

// normalizeStatement consumes one statement, and writes to normalized the text that Maui parses. It returns the
// backslashes and non-ASCII bytes that it replaced with spaces.
func (s *scanner) normalizeStatement() (spans blankedSpans) {
	for state := beforeName; s.offset < len(s.text) && s.text[s.offset] != '\n'; {
		switch c := s.text[s.offset]; {
		case c == '#':
			s.skipComment()
			return spans
		case c == '\\':
			spans.backslashes = append(spans.backslashes, s.skipBackslash())
		case c == '=' && state == inValue:
			s.consumeAs(c)
		case c == '=' || isSpace(c):
			s.consumeAs(' ')
			if state == inName && c != '=' {
				state = beforeValue
			}
		case c > unicode.MaxASCII:
			if last := len(spans.nonASCII) - 1; last >= 0 && spans.nonASCII[last].end == s.offset {
				spans.nonASCII[last].end++
			} else {
				spans.nonASCII = append(spans.nonASCII, byteSpan{start: s.offset, end: s.offset + 1})
			}
			s.consumeAs(' ')
		case unicode.IsControl(rune(c)):
			s.consumeAs(' ')
		default:
			s.consumeAs(c)
			if state == beforeName || state == beforeValue {
				state++
			}
		}
	}
	return spans
}

// skipBackslash consumes a backslash and the white space after it, and returns their span. Maui copies the next
// byte without examining it, so a "#" there starts no comment.
func (s *scanner) skipBackslash() byteSpan {
	from := s.offset
	s.consumeAs(' ')
	for s.offset < len(s.text) && isSpace(s.text[s.offset]) {
		s.consumeAs(' ')
	}
	to := s.offset
	if to < len(s.text) {
		s.consumeAs(s.text[to])
	}
	return byteSpan{start: from, end: to}
}

// skipComment consumes a comment, and records the last #INCLUDE in it if a file name follows that.
func (s *scanner) skipComment() {
	text, _, terminated := strings.Cut(s.source.Text[s.offset:], "\n")
	if i := strings.LastIndex(text, "#INCLUDE"); i >= 0 { // even in the middle of a comment
		directive := s.source.FullRange().Slice(s.offset+i, s.offset+len(text))
		if names := directive.From(len("#INCLUDE")).Fields(); len(names) > 0 {
			s.file.Includes = append(s.file.Includes, Include{Range: directive.Through(names[0]), Name: names[0].Text(), Terminated: terminated})
		}
	}
	for range len(text) {
		s.consumeAs(' ')
	}
}

// splitStatement splits a line of maui.cfg into its name, its optional [index] and the rest.
func splitStatement(line Word) Statement {
	statement := Statement{Word: line}
	statement.Name, statement.Rest = line.cutAtAny("[ ")
	statement.Indexed = strings.HasPrefix(statement.Rest.Text, "[")
	if statement.Indexed {
		statement.Index, statement.Rest = statement.Rest.From(1).Trim().cutAtAny("] ")
		statement.Rest = statement.Rest.Trim()
		statement.Unclosed = !strings.HasPrefix(statement.Rest.Text, "]")
		if !statement.Unclosed {
			statement.Rest = statement.Rest.From(1)
		}
	}
	statement.Rest = statement.Rest.Trim()
	return statement
}
