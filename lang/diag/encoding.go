package diag

import (
	"errors"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// Encode returns text in the encoding of f, with its byte order mark. It is the inverse of NewFile.
func (f *File) Encode(text string) string {
	if f.ByteOrderMark == UTF16LE || f.ByteOrderMark == UTF16BE {
		text, _ = unicode.UTF16(f.ByteOrderMark == UTF16LE, unicode.IgnoreBOM).NewEncoder().String(text) // UTF-16 encodes every rune
	}
	return string(f.ByteOrderMark) + text
}

// WithLineEnds converts the line endings of text to CRLF if the first line of f ends in CRLF.
func (f *File) WithLineEnds(text string) string {
	if first, _, _ := strings.Cut(f.Text, "\n"); !strings.HasSuffix(first, "\r") {
		return text
	}
	return strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(text)
}

// CheckLineOriented returns an error if the first 4 KiB of text show that it is not a text file with LF or CRLF line
// endings.
func CheckLineOriented(text string) error {
	const prefixLength = 4096
	text = strings.TrimLeft(text[:min(len(text), prefixLength)], "\x00\r\n") // a log that was truncated while open starts with NUL bytes
	first, _, _ := strings.Cut(text, "\n")
	carriageReturnCount := strings.Count(strings.TrimSpace(first), "\r")
	switch {
	case strings.HasPrefix(text, "\x1f\x8b"):
		return errors.New("the file is compressed: end its name in .gz, or pipe it through zcat")
	case strings.HasPrefix(text, "PK\x03\x04"):
		return errors.New("the file is a spreadsheet, a document or a zip archive: save it as CSV or plain text")
	case strings.Contains(first, "\x00"):
		return errors.New("the file is binary, or UTF-16 with no byte order mark: save it as UTF-8")
	case carriageReturnCount > 0 && carriageReturnCount >= strings.Count(text, "\n"): // a terminal capture can have a few CRs within a line
		return errors.New("its lines end in CR alone, so it reads as one line: save it with LF")
	}
	return nil
}
