package qmgr

import (
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// source is text as qmgr receives it, after shell quoting and line continuations are removed, with
// a mapping from each byte back to the file.
type source struct {
	text        string
	fileRange   diag.Range
	offsets     []int // the file offset of each byte; nil if text equals fileRange.Text()
	hasVariable bool  // the shell expands a variable or a command in the text
}

// newSource returns the source for text that qmgr receives exactly as the file has it.
func newSource(text diag.Range) source { return source{text: text.Text(), fileRange: text} }

// getWord returns text[start:end] with its range in the file.
func (s source) getWord(start, end int) Word {
	word := Word{Text: s.text[start:end]}
	switch {
	case s.offsets == nil:
		word.Range = s.fileRange.Slice(start, end)
	case start == end:
		word.Range = s.fileRange.From(s.fileRange.Len())
	default:
		word.Range = diag.Range{File: s.fileRange.File, Start: s.offsets[start], End: s.offsets[end-1] + 1}
	}
	return word
}

var lineBreakReplacer = strings.NewReplacer("\r", " ", "\n", " ")

// concatenate joins ranges of one file, and replaces each line break with a space.
func concatenate(pieces []diag.Range) source {
	result := source{fileRange: pieces[0].Through(pieces[len(pieces)-1]), offsets: []int{}}
	var text strings.Builder
	for _, piece := range pieces {
		text.WriteString(piece.Text())
		for offset := piece.Start; offset < piece.End; offset++ {
			result.offsets = append(result.offsets, offset)
		}
	}
	result.text = lineBreakReplacer.Replace(text.String())
	return result
}

// joinContinuations returns a logical line with each backslash and line break replaced by a space.
func joinContinuations(logicalLine diag.Range) source {
	if !strings.Contains(logicalLine.Text(), "\n") {
		return newSource(logicalLine)
	}
	var pieces []diag.Range
	for line := range logicalLine.Lines() {
		if line.End == logicalLine.End {
			pieces = append(pieces, line)
		} else {
			pieces = append(pieces, line.Slice(0, line.Len()-1), line.Slice(line.Len(), line.Len()+1))
		}
	}
	return concatenate(pieces)
}

// cutUnquoted splits the text at the first byte of separators that is outside quotes. The returned
// separator is 0 if there is none.
func (s source) cutUnquoted(separators string) (before, after source, separator byte) {
	var openQuote byte
	for i := range len(s.text) {
		switch character := s.text[i]; {
		case openQuote != 0:
			if character == openQuote {
				openQuote = 0
			}
		case character == '"' || character == '\'':
			openQuote = character
		case strings.IndexByte(separators, character) >= 0:
			return s.slice(0, i), s.slice(i+1, len(s.text)), character
		}
	}
	return s, source{}, 0
}

// slice returns the source for text[start:end], which keeps its mapping to the file.
func (s source) slice(start, end int) source {
	word := s.getWord(start, end)
	s.text = word.Text
	s.fileRange = word.Range
	if s.offsets != nil {
		s.offsets = s.offsets[start:end]
	}
	return s
}

// hasTemplatePlaceholder reports whether the text has a Jinja "{{" or an ERB "<%" outside quotes.
func (s source) hasTemplatePlaceholder() bool {
	_, after, opener := s.cutUnquoted("{<")
	return opener == '{' && strings.HasPrefix(after.text, "{") || opener == '<' && strings.HasPrefix(after.text, "%")
}
