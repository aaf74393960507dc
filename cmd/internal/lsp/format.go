package lsp

import (
	"context"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang"
)

// handleFormatting returns one edit that formats a policy. It returns none for a native file, or for a policy that
// is already formatted or has a syntax error.
func (s *server) handleFormatting(_ context.Context, p *protocol.DocumentFormattingParams) (any, error) {
	edits := []protocol.TextEdit{}
	d := s.documents[p.TextDocument.URI]
	if d == nil || d.detectType() != source.Policy {
		return edits, nil
	}
	formatted, syntaxErrors := lang.Format(d.File)
	formatted = d.convertLineEndings(formatted)
	if len(syntaxErrors) > 0 || formatted == d.Text {
		return edits, nil
	}
	// Exclude the common leading and trailing lines, so that the editor keeps its cursor and marks there.
	editRange := d.FullRange()
	oldLines := slices.Collect(strings.Lines(d.Text))
	newLines := slices.Collect(strings.Lines(formatted))
	for len(oldLines) > 0 && len(newLines) > 0 && oldLines[0] == newLines[0] {
		editRange.Start += len(oldLines[0])
		oldLines = oldLines[1:]
		newLines = newLines[1:]
	}
	for len(oldLines) > 0 && len(newLines) > 0 && oldLines[len(oldLines)-1] == newLines[len(newLines)-1] {
		editRange.End -= len(oldLines[len(oldLines)-1])
		oldLines = oldLines[:len(oldLines)-1]
		newLines = newLines[:len(newLines)-1]
	}
	return append(edits, protocol.TextEdit{Range: d.toRange(editRange), NewText: strings.Join(newLines, "")}), nil
}
