package sbatch

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
)

// Prefix starts a directive, in the first column.
const Prefix = "#SBATCH"

// Script locates the directives of a job script.
type Script struct {
	Directives   []diag.Range
	FirstCommand diag.Range // sbatch reads no directive after it
	// LateDirectives follow FirstCommand. Those after a here-document has begun are omitted: they are usually its text.
	LateDirectives []diag.Range
	// MisspeltDirectives precede FirstCommand, but are indented or in the wrong case, and so are comments.
	MisspeltDirectives []diag.Range
	// ForeignDirective is the first #PBS or #BSUB line, which sbatch translates.
	ForeignDirective diag.Range
}

// HasDirective reports whether a line of text starts with Prefix.
func HasDirective(text string) bool {
	return strings.HasPrefix(text, Prefix) || strings.Contains(text, "\n"+Prefix)
}

// ParseScript finds the directives of a job script. It stops at the first command that contains "<<".
func ParseScript(file *diag.File) (script Script) {
	for line := range file.Lines() {
		text, trimmed := line.Text(), line.Trim().Text()
		switch isDirective := strings.HasPrefix(text, Prefix); {
		case !line.IsBlankOrComment():
			script.FirstCommand = script.FirstCommand.Or(line)
			if strings.Contains(text, "<<") {
				return script
			}
		case script.FirstCommand.IsValid():
			if isDirective {
				script.LateDirectives = append(script.LateDirectives, line)
			}
		case isDirective:
			script.Directives = append(script.Directives, line)
		case strings.HasPrefix(text, qsub.Prefix) || strings.HasPrefix(text, "#BSUB"):
			script.ForeignDirective = script.ForeignDirective.Or(line)
		case len(trimmed) > len(Prefix) && strings.EqualFold(trimmed[:len(Prefix)+1], Prefix+" "):
			script.MisspeltDirectives = append(script.MisspeltDirectives, line.Trim())
		}
	}
	return script
}

// SplitDirective returns the words that follow Prefix. Quotes and backslashes protect blanks, nothing is
// expanded, and an unquoted "#" starts a comment, even within a word.
func SplitDirective(directive diag.Range) (words []qsub.Word, err error) {
	for rest := directive.From(len(Prefix)).Trim(); rest.Len() > 0 && rest.Text()[0] != '#'; {
		var word strings.Builder
		var quote byte
		text, end := rest.Text(), 0
		for ; end < len(text) && (quote != 0 || !strings.ContainsRune(diag.Whitespace+"#", rune(text[end]))); end++ {
			switch character := text[end]; {
			case character == '\\':
				if end+1 < len(text) {
					end++
					word.WriteByte(text[end])
				}
			case quote != 0 && character == quote:
				quote = 0
			case quote == 0 && (character == '"' || character == '\''):
				quote = character
			default:
				word.WriteByte(character)
			}
		}
		if quote != 0 {
			return nil, fmt.Errorf("the quote %c is not closed", quote)
		}
		words = append(words, qsub.Word{Text: word.String(), Range: rest.Slice(0, end)})
		rest = rest.From(end).Trim()
	}
	return words, nil
}
