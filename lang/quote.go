package lang

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Quote formats arbitrary bytes as a string literal. Control characters and bytes that are not UTF-8
// are written as \xHH, one escape for each byte.
func Quote(text string) string {
	var literal strings.Builder
	literal.WriteByte('"')
	for text != "" {
		character, size := utf8.DecodeRuneInString(text)
		switch {
		case character == '"' || character == '\\':
			literal.WriteString(`\` + text[:size])
		case unicode.IsControl(character) || character == utf8.RuneError && size == 1:
			for i := range size {
				fmt.Fprintf(&literal, `\x%02x`, text[i])
			}
		default:
			literal.WriteString(text[:size])
		}
		text = text[size:]
	}
	return literal.String() + `"`
}

// unquote returns the value of a string literal. It returns false if the literal has an escape other
// than \", \\ and \xHH.
func unquote(literal string) (string, bool) {
	var value strings.Builder
	rest := literal[1 : len(literal)-1]
	for {
		plain, escape, found := strings.Cut(rest, `\`)
		value.WriteString(plain)
		if !found {
			return value.String(), true
		}
		if strings.IndexAny(escape, `"\x`) != 0 {
			return "", false
		}
		character, _, tail, err := strconv.UnquoteChar(rest[len(plain):], '"')
		if err != nil {
			return "", false
		}
		value.WriteByte(byte(character))
		rest = tail
	}
}

// FormatAtom returns text as a name or value of a policy: unquoted if it is one word, and neither a keyword nor a reference
// to a constant; otherwise as a string literal.
func FormatAtom(text string) string {
	switch text {
	case "", "default", "none", "extends":
		return Quote(text)
	}
	if kind, size := scanToken(text); kind != word || size < len(text) || text[0] == '$' {
		return Quote(text)
	}
	return text
}
