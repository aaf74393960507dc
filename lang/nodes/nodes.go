// Package nodes parses pbs_server's nodes file, server_priv/nodes.
package nodes

import (
	"iter"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/paste"
	"github.com/qpolicy/qpolicy/lang/scan"
)

// MaxLineLength is the length in bytes of the longest line that pbs_server reads completely.
const MaxLineLength = 16_381

// Line is a line that pbs_server treats as a node definition.
type Line struct {
	Range      diag.Range
	Name       diag.Range // empty if the line has only an indented comment
	Attributes []Attribute
	Properties []diag.Range
	Comment    diag.Range // starts at a "#" after the first column, which pbs_server does not treat as a comment
}

// Attribute is "name=value".
type Attribute struct {
	Range, Name, Value   diag.Range
	HasSpaceBeforeEquals bool
}

// IsWord reports whether text is valid as a node name, attribute name or property.
func IsWord(text string) bool {
	return scan.ConsistsOf(text, scan.Alphanumerics+"-._[]")
}

// IsValue reports whether text is valid after "=": a word that may also contain commas.
func IsValue(text string) bool { return IsWord(strings.ReplaceAll(text, ",", ".")) }

// Parse yields the lines of a nodes file, without mail quoting. It skips blank lines, comments that start in the first column,
// code fences and shell prompts.
func Parse(file *diag.File) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for text := range file.Lines() {
			text = paste.TrimReplyPrefix(text)
			if text.Trim().Len() == 0 || text.Text()[0] == '#' || paste.IsFenceOrPrompt(text) {
				continue
			}
			if !yield(parseLine(text)) {
				return
			}
		}
	}
}

// parseLine splits a line of the nodes file into the node's name, its name=value attributes, its properties and a comment.
func parseLine(text diag.Range) Line {
	line := Line{Range: text}
	body, _, hasComment := text.Cut("#")
	if hasComment {
		line.Comment = text.From(body.Len())
	}
	words := body.Fields()
	if len(words) == 0 {
		return line
	}
	line.Name = words[0]
	for i := 1; i < len(words); i++ {
		// "np = 4" and "np= 4" are each joined into one attribute.
		word := words[i]
		hasSpace := i+1 < len(words) && words[i+1].Text()[0] == '=' && !strings.Contains(word.Text(), "=")
		if hasSpace {
			i++
			word = word.Through(words[i])
		}
		if i+1 < len(words) && strings.HasSuffix(word.Text(), "=") {
			i++
			word = word.Through(words[i])
		}
		if name, value, isAttribute := word.Cut("="); isAttribute {
			line.Attributes = append(line.Attributes, Attribute{Range: word, Name: name.Trim(), Value: value.Trim(), HasSpaceBeforeEquals: hasSpace})
		} else {
			line.Properties = append(line.Properties, word)
		}
	}
	return line
}

// IsContinuationOf reports whether a mail client or an editor probably wrapped l off the line previous: l directly follows it
// and has no attributes, previous has some, and l's first word would have extended previous to column 72 or beyond. It is false
// if previous is longer than 80 bytes, or l has no name.
func (l Line) IsContinuationOf(previous Line) bool {
	const minWrapColumn, maxWrapColumn = 72, 80 // the range of line widths at which text is commonly wrapped
	if len(previous.Attributes) == 0 || len(l.Attributes) > 0 || l.Name.Len() == 0 {
		return false
	}
	isAdjacent := l.Range.Line().Start-previous.Range.End <= len("\r\n")
	return isAdjacent && previous.Range.Len() <= maxWrapColumn && previous.Range.Len()+l.Name.Len() >= minWrapColumn
}
