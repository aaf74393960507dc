// Package diag holds source files, ranges within them, and the findings that point at those ranges.
package diag

import (
	"iter"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ByteOrderMark is the byte order mark at the start of a file. The readers need it because the daemons
// misparse a file that has one.
type ByteOrderMark string

// The byte order marks.
const (
	NoByteOrderMark ByteOrderMark = ""
	UTF8            ByteOrderMark = "\xef\xbb\xbf"
	UTF16LE         ByteOrderMark = "\xff\xfe"
	UTF16BE         ByteOrderMark = "\xfe\xff"
)

// File is a decoded input file.
type File struct {
	Name          string // as the user would type it
	Text          string // without the byte order mark; line endings are unchanged
	ByteOrderMark ByteOrderMark

	indexOnce         sync.Once
	lineStarts        []int    // the offset of each line
	columnCheckpoints [][2]int // (offset, column) pairs within long lines
}

// checkpointInterval is the distance in bytes between column checkpoints. It bounds the text scanned to compute a column.
const checkpointInterval = 1024

// NewFile returns a file with the content raw. It removes a byte order mark, and converts UTF-16 that has one to UTF-8.
func NewFile(name string, raw []byte) *File { return Decode(name, string(raw)) }

// Decode returns a file with the content raw, which it does not copy. It removes a byte order mark, and converts UTF-16 that
// has one to UTF-8.
func Decode(name, raw string) *File {
	file := &File{Name: name, Text: raw}
	for _, mark := range []ByteOrderMark{UTF8, UTF16LE, UTF16BE} {
		if strings.HasPrefix(file.Text, string(mark)) {
			file.ByteOrderMark = mark
		}
	}
	if file.ByteOrderMark != NoByteOrderMark {
		file.Text, _, _ = transform.String(unicode.BOMOverride(transform.Nop), file.Text) // bad sequences become U+FFFD
	}
	return file
}

// FullRange returns the range of the whole file.
func (f *File) FullRange() Range { return Range{f, 0, len(f.Text)} }

// Lines yields each line, without its LF or CRLF.
func (f *File) Lines() iter.Seq[Range] { return f.FullRange().Lines() }

// findLineNumber returns the 1-based number of the line that contains offset. The first call builds the line index.
func (f *File) findLineNumber(offset int) int {
	f.indexOnce.Do(func() {
		f.lineStarts = make([]int, 1, strings.Count(f.Text, "\n")+1)
		for text := range strings.Lines(f.Text) {
			start := f.lineStarts[len(f.lineStarts)-1]
			if len(text) > checkpointInterval {
				f.addColumnCheckpoints(start, text)
			}
			if strings.HasSuffix(text, "\n") {
				f.lineStarts = append(f.lineStarts, start+len(text))
			}
		}
	})
	return sort.SearchInts(f.lineStarts, offset+1)
}

// addColumnCheckpoints records the column of every checkpointInterval-th byte of the line that begins at offset start.
func (f *File) addColumnCheckpoints(start int, line string) {
	nextOffset := checkpointInterval
	column := 0
	for offset := range line {
		column++
		if offset >= nextOffset {
			f.columnCheckpoints = append(f.columnCheckpoints, [2]int{start + offset, column})
			nextOffset = offset + checkpointInterval
		}
	}
}

// findPosition returns the 1-based line and column of offset, counting runes from the closest column checkpoint.
func (f *File) findPosition(offset int) (line, column int) {
	line = f.findLineNumber(offset)
	scanStart := f.lineStarts[line-1]
	column = 1
	index := sort.Search(len(f.columnCheckpoints), func(i int) bool { return f.columnCheckpoints[i][0] > offset }) - 1
	if index >= 0 && f.columnCheckpoints[index][0] > scanStart {
		scanStart = f.columnCheckpoints[index][0]
		column = f.columnCheckpoints[index][1]
	}
	return line, column + utf8.RuneCountInString(f.Text[scanStart:offset])
}

// findLineBounds returns the offsets of the line that contains offset, including its line ending.
// It builds the line index only if a line ending is more than checkpointInterval bytes away.
func (f *File) findLineBounds(offset int) (start, end int) {
	windowStart := max(offset-checkpointInterval, 0)
	windowEnd := min(offset+checkpointInterval, len(f.Text))
	previousNewline := strings.LastIndexByte(f.Text[windowStart:offset], '\n')
	nextNewline := strings.IndexByte(f.Text[offset:windowEnd], '\n')
	if (previousNewline >= 0 || windowStart == 0) && nextNewline >= 0 {
		return windowStart + previousNewline + 1, offset + nextNewline + 1
	}
	if len(f.Text) <= checkpointInterval {
		return previousNewline + 1, len(f.Text)
	}
	line := f.findLineNumber(offset)
	if line == len(f.lineStarts) {
		return f.lineStarts[line-1], len(f.Text)
	}
	return f.lineStarts[line-1], f.lineStarts[line]
}
