package lang

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/paste"
	"github.com/qpolicy/qpolicy/lang/scan"
)

const (
	word lexer.TokenType = iota + 1
	stringLiteral
	punctuation
	newline
	comment
	unclosedString   // a string without a closing quote on its line
	invalidCharacter // a character that the language has no use for
)

type token struct {
	kind     lexer.TokenType
	location diag.Range
}

// is reports whether the token is the punctuation symbol, such as "{".
func (t token) is(symbol string) bool { return t.kind == punctuation && t.location.Text() == symbol }

// tokenize returns the tokens of file, including comments, and a final newline. It stops early once more than maxOpenBraces
// braces are open.
func tokenize(file *diag.File) []token {
	return tokenizeWith(file, func(tokens []token, t token) []token { return append(tokens, t) })
}

// tokenizeWithoutComments is tokenize without comments, and with runs of newlines collapsed.
func tokenizeWithoutComments(file *diag.File) []token {
	return tokenizeWith(file, func(tokens []token, t token) []token {
		if t.kind == comment {
			return tokens
		}
		return appendCollapsingNewlines(tokens, t)
	})
}

// appendCollapsingNewlines adds a token, but keeps only the first and last of a run of newlines.
func appendCollapsingNewlines(tokens []token, t token) []token {
	if n := len(tokens); t.kind == newline && n > 1 && tokens[n-1].kind == newline && tokens[n-2].kind == newline {
		tokens = tokens[:n-1]
	}
	return append(tokens, t)
}

// tokenizeWith returns the tokens of file, and a final newline. It adds each with appendToken, which may drop tokens. It
// stops early once more than maxOpenBraces braces are open.
func tokenizeWith(file *diag.File, appendToken func([]token, token) []token) []token {
	tokens := make([]token, 0, min(len(file.Text)/5, 1<<16))
	rest := file.FullRange()
	depth := 0
	for {
		rest = rest.From(rest.Len() - len(strings.TrimLeftFunc(rest.Text(), isHorizontalSpace)))
		if rest.Len() == 0 || depth > maxOpenBraces {
			return append(tokens, token{kind: newline, location: rest.Slice(0, 0)})
		}
		if len(tokens) == cap(tokens) { // doubling copies each token less often than append's growth does
			tokens = slices.Grow(tokens, len(tokens))
		}
		kind, size := scanToken(rest.Text())
		tokens = appendToken(tokens, token{kind: kind, location: rest.Slice(0, size)})
		switch rest.Text()[0] {
		case '{':
			depth++
		case '}':
			depth = max(depth-1, 0)
		}
		rest = rest.From(size)
	}
}

func isHorizontalSpace(r rune) bool { return r != '\n' && unicode.IsSpace(r) }

// isWordByte reports whether c may occur in an unquoted word of a policy.
func isWordByte(c byte) bool {
	return scan.IsAlphanumeric(c) || strings.IndexByte("_.:%+-@/", c) >= 0
}

// scanToken returns the type and the length in bytes of the token that starts text, which must not be empty or start
// with horizontal space.
func scanToken(text string) (kind lexer.TokenType, size int) {
	switch c := text[0]; {
	case c == '\n':
		return newline, 1
	case c == '#':
		line, _, _ := strings.Cut(text, "\n")
		return comment, len(strings.TrimRightFunc(line, isHorizontalSpace))
	case c == '"':
		return scanString(text)
	case strings.HasPrefix(text, ".."):
		return punctuation, 2
	case strings.IndexByte("{}[]=,", c) >= 0:
		return punctuation, 1
	case isWordByte(c), c == '$' && len(text) > 1 && scan.IsLetter(text[1]):
		size = 1
		for size < len(text) && isWordByte(text[size]) && !strings.HasPrefix(text[size:], "..") {
			size++
		}
		return word, size
	}
	_, size = utf8.DecodeRuneInString(text)
	return invalidCharacter, size
}

// scanString returns the length of the string literal that starts text. Without a closing quote on its line, it is
// an unclosedString.
func scanString(text string) (kind lexer.TokenType, size int) {
	for size = 1; size < len(text) && text[size] != '\n'; size++ {
		if text[size] == '"' {
			return stringLiteral, size + 1
		}
		if strings.HasPrefix(text[size:], `\"`) || strings.HasPrefix(text[size:], `\\`) {
			size++
		}
	}
	return unclosedString, size
}

// describeError returns the message and the help for a malformed token, or empty strings for a valid one.
func (t token) describeError() (message, help string) {
	text := t.location.Text()
	switch {
	case t.kind == unclosedString:
		return "this string is not closed", `end it with " on the same line`
	case t.kind == invalidCharacter && paste.DescribeArtifact(t.location.Line()) != "":
		return "this line has " + paste.DescribeArtifact(t.location.Line()), "remove the pasted decorations"
	case t.kind == invalidCharacter && !utf8.ValidString(text):
		return "this character is not UTF-8", "save the file as UTF-8"
	case t.kind == invalidCharacter && strings.ContainsAny(text, "'‘’“”"):
		return "unexpected " + text, `strings take plain double quotes: "text"`
	case t.kind == invalidCharacter && text == ";":
		return "unexpected ;", "an item ends with a new line or a comma"
	case t.kind == invalidCharacter:
		return "unexpected character " + describeToken(t), "put text that contains it in double quotes"
	case t.kind == stringLiteral && (strings.ContainsFunc(text, unicode.IsControl) || !utf8.ValidString(text)):
		return "this string contains a control character, or bytes that are not UTF-8", `write each such byte as \xHH`
	case t.kind == stringLiteral:
		if _, ok := unquote(text); !ok {
			return "this string contains an unknown escape", `the escapes are \", \\ and \xHH`
		}
	}
	return "", ""
}
