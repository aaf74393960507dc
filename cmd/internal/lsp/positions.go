package lsp

import (
	"sort"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// positionMapper converts between a file's byte offsets and the protocol's lines and UTF-16 columns.
type positionMapper struct {
	*diag.File
	uri        uri.URI
	lineStarts []int // the offset of each line
	markWidth  int   // 1 if the buffer starts with a byte order mark; most editors hide it
}

// newPositionMapper indexes the lines of file. buffer is the editor's text, and is used only to detect a byte order
// mark.
func newPositionMapper(file *diag.File, buffer string) *positionMapper {
	m := &positionMapper{File: file, uri: uri.File(file.Name), lineStarts: []int{0}}
	if strings.HasPrefix(buffer, string(diag.UTF8)) {
		m.markWidth = 1
	}
	for line := range strings.Lines(file.Text) {
		if strings.HasSuffix(line, "\n") {
			m.lineStarts = append(m.lineStarts, m.lineStarts[len(m.lineStarts)-1]+len(line))
		}
	}
	return m
}

// toPosition converts a byte offset to a line and a UTF-16 column.
func (m *positionMapper) toPosition(offset int) protocol.Position {
	line := sort.SearchInts(m.lineStarts, offset+1) - 1
	column := 0
	if line == 0 {
		column = m.markWidth
	}
	for _, r := range m.Text[m.lineStarts[line]:offset] {
		column += utf16.RuneLen(r)
	}
	return protocol.Position{Line: uint32(line), Character: uint32(column)}
}

// toOffset converts a position to a byte offset, clamped to the end of the line or of the file.
func (m *positionMapper) toOffset(p protocol.Position) int {
	if int(p.Line) >= len(m.lineStarts) {
		return len(m.Text)
	}
	line := m.FullRange().From(m.lineStarts[p.Line]).Line()
	column := int(p.Character)
	if p.Line == 0 {
		column -= m.markWidth
	}
	for i, r := range line.Text() {
		column -= utf16.RuneLen(r)
		if column < 0 {
			return line.Start + i
		}
	}
	return line.End
}

func (m *positionMapper) toRange(at diag.Range) protocol.Range {
	return protocol.Range{Start: m.toPosition(at.Start), End: m.toPosition(at.End)}
}

// convertLineEndings converts s to CRLF if the file's first line ends in CRLF.
func (m *positionMapper) convertLineEndings(s string) string {
	if len(m.lineStarts) > 1 && strings.HasSuffix(m.Text[:m.lineStarts[1]], "\r\n") {
		return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\n", "\r\n")
	}
	return s
}

// locator converts source ranges in any file of a site to protocol locations.
type locator struct {
	buffers map[string]string
	mappers map[string]*positionMapper
}

// newLocator returns a locator for a site. buffers has the editor's text of each open file, by name.
func newLocator(buffers map[string]string) locator {
	return locator{buffers: buffers, mappers: map[string]*positionMapper{}}
}

// getMapper returns the positionMapper of file, and caches it by the file's name.
func (l locator) getMapper(file *diag.File) *positionMapper {
	if l.mappers[file.Name] == nil {
		l.mappers[file.Name] = newPositionMapper(file, l.buffers[file.Name])
	}
	return l.mappers[file.Name]
}

func (l locator) toLocation(at diag.Range) protocol.Location {
	m := l.getMapper(at.File)
	return protocol.Location{URI: m.uri, Range: m.toRange(at)}
}

// toTextEdits converts edits to the protocol's form, by file, with each file's line endings.
func (l locator) toTextEdits(edits []diag.Edit) map[uri.URI][]protocol.TextEdit {
	changes := map[uri.URI][]protocol.TextEdit{}
	for _, e := range edits {
		m := l.getMapper(e.Range.File)
		changes[m.uri] = append(changes[m.uri], protocol.TextEdit{Range: m.toRange(e.Range), NewText: m.convertLineEndings(e.Text)})
	}
	return changes
}
