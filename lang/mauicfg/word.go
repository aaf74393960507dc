package mauicfg

import (
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// Word is a range of a file as Maui sees it. Text has the length of Range, with spaces in place of comments,
// backslashes, tabs, line endings and non-ASCII bytes.
type Word struct {
	Range diag.Range
	Text  string
}

// Slice returns Text[from:to] with its source range.
func (w Word) Slice(from, to int) Word {
	return Word{Range: w.Range.Slice(from, to), Text: w.Text[from:to]}
}

// From returns Text[from:] with its source range.
func (w Word) From(from int) Word { return w.Slice(from, len(w.Text)) }

// Trim removes leading and trailing spaces.
func (w Word) Trim() Word {
	w = w.Slice(0, len(strings.TrimRight(w.Text, " ")))
	return w.From(len(w.Text) - len(strings.TrimLeft(w.Text, " ")))
}

// CutWord splits off the first word. The rest has no leading space.
func (w Word) CutWord() (first, rest Word) {
	first, rest = w.Trim().cutAtAny(" ")
	return first, rest.Trim()
}

// cutAtAny splits the word before the first of the given characters. If there is none, rest is empty.
func (w Word) cutAtAny(chars string) (before, rest Word) {
	i := strings.IndexAny(w.Text, chars)
	if i < 0 {
		i = len(w.Text)
	}
	return w.Slice(0, i), w.From(i)
}

// Attribute is one space-separated word of an XCFG statement: NAME[subscript]=value, if it is well formed.
type Attribute struct {
	Word
	Name, Subscript Word
	Assigns         bool
	Comparison      Word // such as <=, which only SRCFG accepts in place of =
	Value           Word // with its quotes
}

// ParseAttributes splits rest, the text after NAME[index], into attributes. statement is that NAME. On NODECFG, single quotes
// preserve the spaces in the first attribute. On SRCFG, a comparison such as <= may replace "=".
func ParseAttributes(statement string, rest Word) []Attribute {
	var attributes []Attribute
	rest = rest.Trim()
	for rest.Text != "" {
		word, after := rest.CutWord()
		if statement == "NODECFG" && len(attributes) == 0 && strings.Count(word.Text, "'") == 1 {
			if end := strings.IndexByte(rest.Text[len(word.Text):], '\''); end >= 0 {
				end += len(word.Text) + 1
				word = rest.Slice(0, end)
				after = rest.From(end).Trim()
			}
		}
		attributes = append(attributes, parseAttribute(word, statement == "SRCFG"))
		rest = after
	}
	return attributes
}

// parseAttribute splits NAME[subscript]=value. With allowsComparison, as on SRCFG, <, >, <= or >= may replace "=";
// without it, += and -= assign as "=" does.
func parseAttribute(word Word, allowsComparison bool) Attribute {
	attribute := Attribute{Word: word}
	var rest Word
	attribute.Name, rest = word.cutAtAny("[=<>")
	if allowsComparison && strings.IndexAny(rest.Text, "<>") == 0 {
		length := len(rest.Text) - len(strings.TrimPrefix(rest.Text[1:], "="))
		attribute.Assigns = true
		attribute.Comparison = rest.Slice(0, length)
		attribute.Value = rest.From(length)
		return attribute
	}
	attribute.Name, rest = word.cutAtAny("[=")
	if strings.HasPrefix(rest.Text, "[") {
		attribute.Subscript, rest = rest.From(1).cutAtAny("]")
		rest = rest.From(min(1, len(rest.Text)))
	}
	attribute.Assigns = strings.HasPrefix(rest.Text, "=")
	if attribute.Assigns {
		if !allowsComparison {
			attribute.Name = attribute.Name.Slice(0, len(strings.TrimRight(attribute.Name.Text, "+-"))) // += and -= assign, like =
		}
		attribute.Value = rest.From(len(rest.Text) - len(strings.TrimPrefix(rest.Text[1:], "=")))
	}
	return attribute
}
