// Package qsub parses the syntax of qsub's arguments and of the #PBS directives of a job script, and
// quotes text for a shell.
package qsub

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
)

// Word is one argument.
type Word struct {
	Text  string     // without quotes and escapes
	Range diag.Range // with them
}

// Slice returns Text[start:end] as a Word. If Text does not occur verbatim in the source, because of
// quotes or escapes, the result keeps the whole Range.
func (w Word) Slice(start, end int) Word {
	result := Word{Text: w.Text[start:end], Range: w.Range}
	if offset := strings.Index(w.Range.Text(), w.Text); offset >= 0 {
		result.Range = w.Range.Slice(offset+start, offset+end)
	}
	return result
}

// From returns Text[start:] as a Word.
func (w Word) From(start int) Word { return w.Slice(start, len(w.Text)) }

func (w Word) trimLeft() Word {
	return w.From(len(w.Text) - len(strings.TrimLeft(w.Text, diag.Whitespace)))
}

// Trim returns the word without leading and trailing whitespace.
func (w Word) Trim() Word {
	w = w.trimLeft()
	return w.Slice(0, len(strings.TrimRight(w.Text, diag.Whitespace)))
}

// Split splits line at unquoted whitespace, and returns an error for an unterminated quote. As in a
// #PBS directive, nothing is expanded and "#" starts no comment.
func Split(line diag.Range) ([]Word, error) {
	var words []Word
	var unquoted []byte
	text := line.Text()
	wordStart := -1 // -1 between words
	endWord := func(end int) {
		if wordStart >= 0 {
			words = append(words, Word{Text: string(unquoted), Range: line.Slice(wordStart, end)})
		}
		unquoted = unquoted[:0]
		wordStart = -1
	}
	for i := 0; i < len(text); i++ {
		c := text[i]
		isLineContinuation := strings.HasPrefix(text[i:], "\\\n") || strings.HasPrefix(text[i:], "\\\r\n")
		if isLineContinuation {
			i += strings.IndexByte(text[i:], '\n')
			continue
		}
		if strings.IndexByte(diag.Whitespace, c) >= 0 {
			endWord(i)
			continue
		}
		if wordStart < 0 {
			wordStart = i
		}
		switch {
		case c == '"' || c == '\'':
			length := strings.IndexByte(text[i+1:], c)
			if length < 0 {
				return nil, fmt.Errorf("the quote %c is not closed", c)
			}
			unquoted = append(unquoted, text[i+1:i+1+length]...)
			i += length + 1
		case c == '\\' && i+1 < len(text):
			i++
			unquoted = append(unquoted, text[i])
		default:
			unquoted = append(unquoted, c)
		}
	}
	endWord(len(text))
	return words, nil
}

// NewCommandLine returns the shell-quoted qsub command for args, as an in-memory file that findings can refer to.
func NewCommandLine(args []string) diag.Range {
	file := &diag.File{Name: "qsub", Text: Join(append([]string{"qsub"}, args...)...)}
	return file.FullRange()
}

// Join quotes each word for a POSIX shell and joins them with spaces.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

// Quote returns arg as a single POSIX shell word. It adds quotes only if they are needed.
func Quote(arg string) string {
	const safeCharacters = scan.Alphanumerics + "-_=+:,./@%"
	if scan.ConsistsOf(arg, safeCharacters) {
		return arg
	}
	return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
}

// StartsWithTypographicDash reports whether text starts with a Unicode dash, as word processors write "-".
func StartsWithTypographicDash(text string) bool {
	return strings.IndexAny(text, "‐‑‒–—―−") == 0
}
