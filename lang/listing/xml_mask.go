package listing

import (
	"bytes"
	"unicode/utf8"
)

// maskInvalidXML replaces with "?" each byte that Torque prints and that encoding/xml rejects: invalid
// UTF-8, control characters, numeric character references, and the "<" that older releases leave
// unescaped in a node's note or status. Offsets are preserved, so the caller can read the original bytes.
func maskInvalidXML(text string) string {
	masked := []byte(text)
	for offset := 0; offset < len(text); {
		r, size := utf8.DecodeRuneInString(text[offset:])
		isInvalid := r == utf8.RuneError && size == 1 || r == 0xFFFE || r == 0xFFFF
		isControl := r < ' ' && r != '\t' && r != '\n' && r != '\r'
		isReference := r == '&' && offset+1 < len(text) && text[offset+1] == '#'
		if isInvalid || isControl || isReference {
			copy(masked[offset:offset+size], "???")
		}
		offset += size
	}
	for _, name := range []string{"note", "status"} {
		maskOpeningBrackets(masked, name)
	}
	return string(masked)
}

// maskOpeningBrackets replaces with "?", in place, each "<" in the content of the elements with the given name.
func maskOpeningBrackets(text []byte, name string) {
	opening := []byte("<" + name + ">")
	closing := []byte("</" + name + ">")
	for {
		_, text, _ = bytes.Cut(text, opening)
		value, rest, found := bytes.Cut(text, closing)
		if !found {
			return
		}
		for i := range value {
			if value[i] == '<' {
				value[i] = '?'
			}
		}
		text = rest
	}
}
