package slurmconf

import (
	"strings"

	"github.com/qpolicy/qpolicy/lang/scan"
)

// Pair is one Key=Value.
type Pair struct {
	Key, Value Span // Value has no quotes
	Operator   Span // "=", or one of "+=", "-=", "*=" and "/="
}

// CutKey splits text after the key that it starts with. The key is empty if there is none.
func CutKey(text Span) (key, rest Span) {
	start := skipSpace(text.Text, 0)
	end := start
	for end < len(text.Text) && (scan.IsAlphanumeric(text.Text[end]) || text.Text[end] == '_' || text.Text[end] == '.') {
		end++
	}
	return text.Slice(start, end), text.From(end)
}

// CutPair splits text after the pair that it starts with. White space may surround the operator, so
// the value of "A= B=1" is "B=1". A value ends at white space, unless it is between double quotes. ok is false if
// there is no key, no operator or no value.
func CutPair(text Span) (pair Pair, rest Span, ok bool) {
	pair.Key, rest = CutKey(text)
	start := skipSpace(rest.Text, 0)
	end := start
	if end < len(rest.Text) && strings.IndexByte("+-*/", rest.Text[end]) >= 0 {
		end++
	}
	if pair.Key.Text == "" || end == len(rest.Text) || rest.Text[end] != '=' {
		return Pair{}, text, false
	}
	pair.Operator = rest.Slice(start, end+1)
	start = skipSpace(rest.Text, end+1)
	if start == len(rest.Text) {
		return Pair{}, text, false
	}
	if rest.Text[start] == '"' {
		closing := start + 1 + strings.IndexByte(rest.Text[start+1:], '"')
		if closing > start && skipWord(rest.Text, closing) == closing+1 {
			pair.Value = rest.Slice(start+1, closing)
			return pair, rest.From(closing + 1), true
		}
	}
	end = skipWord(rest.Text, start)
	pair.Value = rest.Slice(start, end)
	return pair, rest.From(end), true
}

// CutInclude returns the path of an Include line, and the text after it. The word Include must be in the first column.
func CutInclude(line Span) (path, rest Span, ok bool) {
	const keyword = "include"
	if len(line.Text) <= len(keyword) || !isSpace(line.Text[len(keyword)]) || !strings.EqualFold(line.Text[:len(keyword)], keyword) {
		return Span{}, line, false
	}
	path, rest = line.From(len(keyword)).CutWord()
	return path, rest, true
}
