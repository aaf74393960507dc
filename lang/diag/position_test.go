package diag

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// TestPosition_AgreesInLongAndShortLines compares Position and Line with a count from the start of the file, in lines
// with and without column checkpoints.
func TestPosition_AgreesInLongAndShortLines(t *testing.T) {
	long := strings.Repeat("aé€\xff", 700)
	for _, text := range []string{"", "a", "a\n", "a\r\nb", long, "a\n" + long + "\r\n\nb\n" + long + "\n", long + "\nb"} {
		f := &File{Text: text}
		for offset := range text + " " {
			start := strings.LastIndexByte(text[:offset], '\n') + 1
			whole, _, _ := strings.Cut(text[start:], "\n")
			source := Range{f, offset, offset}
			line, column := source.Position()
			if line != strings.Count(text[:offset], "\n")+1 || column != utf8.RuneCountInString(text[start:offset])+1 ||
				source.Line() != (Range{f, start, start + len(strings.TrimSuffix(whole, "\r"))}) {
				t.Fatalf("offset %d of %d is at %d:%d, in %d to %d", offset, len(text), line, column, source.Line().Start, source.Line().End)
			}
		}
	}
}
