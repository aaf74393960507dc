package loader

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/qpolicy/qpolicy/lang/paste"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/lang/swf"
)

// minWrapWidth is the smallest line width at which a mail client wraps text.
const minWrapWidth = 60

// traceLine is a logical line of an SWF trace.
type traceLine struct {
	text         string
	number       int  // of its first physical line; 0 for no line
	isJoined     bool // it consists of several physical lines
	mayBeWrapped bool // it, or the line before it, is long enough to have been wrapped
}

// joinWrappedTraceLines joins the fragments of each wrapped job record, and drops the wrapped ends of comments. Fragments that
// do not form a complete record are yielded unchanged. Mail quoting is removed from every line, and a prompt or a Markdown
// fence becomes an empty line.
func joinWrappedTraceLines(lines iter.Seq[string]) iter.Seq[traceLine] {
	return func(yield func(traceLine) bool) {
		var pending traceLine // an incomplete record
		lineNumber := 0
		previousWidth := 0
		inComment := false
		for text := range lines {
			lineNumber++
			width := len(text)
			if strings.ContainsAny(text, ">$#%`~") {
				text = paste.StripDecorations(text)
			}
			trimmed := strings.TrimSpace(text)
			firstWord, _, _ := strings.Cut(trimmed, " ")
			mayContinue := trimmed != "" && previousWidth+len(firstWord) >= minWrapWidth
			previousWidth = width

			startsComment := strings.HasPrefix(trimmed, ";")
			inComment = startsComment || inComment && mayContinue && !startsJobRecord(trimmed, width)
			if inComment && !startsComment {
				continue
			}
			line := traceLine{text: text, number: lineNumber, mayBeWrapped: mayContinue || width >= minWrapWidth}
			if pending.number > 0 {
				if joined := pending.text + " " + text; mayContinue && swf.CountMissingFields(joined) >= 0 {
					line = traceLine{text: joined, number: pending.number, isJoined: true, mayBeWrapped: true}
				} else if !yield(pending) {
					return
				}
				pending = traceLine{}
			}
			if trimmed != "" && swf.CountMissingFields(line.text) > 0 {
				pending = line
			} else if !yield(line) {
				return
			}
		}
		if pending.number > 0 {
			yield(pending)
		}
	}
}

// startsJobRecord reports whether line, which follows a comment, starts a job record. Otherwise it is the wrapped end
// of that comment, which may be a number such as a year. width is the length of the line before trimming.
func startsJobRecord(line string, width int) bool {
	missingCount := swf.CountMissingFields(line)
	return missingCount == 0 || missingCount > 0 && len(strings.Fields(line)) > 3 || scan.StartsWithDigit(line) && width >= minWrapWidth
}

// errWrapped ends each message about wrapped lines. Wrapped CSV rows are not joined automatically, because
// a mail client may or may not have dropped a space at the line break.
var errWrapped = errors.New("join the lines, or get the file as an attachment")

// newWrappingError returns an error which says that subject was probably wrapped.
func newWrappingError(subject string) error {
	return fmt.Errorf("a mail client has probably wrapped %s: %w", subject, errWrapped)
}

// addWrappedHeaderHint extends err, an error in the header or the first row, if the header appears to be
// wrapped. prefix is the start of the file.
func addWrappedHeaderHint(err error, prefix string, header csvHeader) error {
	if errors.Is(err, errWrapped) {
		return err
	}
	countColumns := func(line string) int { return parseHeader(line).knownColumnCount }
	lines := strings.SplitN(strings.ReplaceAll(prefix, "\r", ""), "\n", maxHeaderLineNumber+2)
	for i := 1; i < len(lines)-1; i++ {
		previous, line := lines[i-1], lines[i]
		separateCount := max(countColumns(previous), countColumns(line), 1)
		joinedCount := max(countColumns(previous+line), countColumns(previous+" "+line))
		firstRowHasOnlyNames := i == header.lineNumber && paste.StripDecorations(line) != "" && !strings.ContainsAny(line, scan.Digits)
		if len(previous)+len(line) >= minWrapWidth && (joinedCount > separateCount || firstRowHasOnlyNames) {
			return fmt.Errorf("%w; %w", err, newWrappingError(fmt.Sprint("line ", i)))
		}
	}
	return err
}

// lacksCells reports whether row is shorter than the header, as both fragments of a wrapped row usually are.
func (r *csvReader) lacksCells(row []string) bool {
	return len(row) < len(r.header.cells) && !areAllBlank(r.header.cells[len(row):]) && !r.isIgnorableRow(row)
}

// diagnoseRowError returns rowErr with its position, and with a hint if the row appears to be wrapped. It may consume
// the next row, so reading cannot continue.
func (r *csvReader) diagnoseRowError() error {
	err := fmt.Errorf("%s: %w", r.getPosition(), r.rowErr)
	if r.rows.IsMultiline() {
		return fmt.Errorf("%w; a cell contains a newline, so %w", err, newWrappingError("the row"))
	}
	if r.lacksCells(r.row) {
		return fmt.Errorf("%w; if none is left out, %w", err, newWrappingError("it"))
	}
	if next, _ := r.rows.ReadRow(); len(next) > 0 && r.lacksCells(next) && !isTotalsRow(next) {
		return fmt.Errorf("%w; the next row lacks cells, so %w", err, newWrappingError("this one"))
	}
	return err
}

// reportMultilineCell adds a note for the first cell that contains a newline. Wrapping inside quotes leaves
// a row well-formed, and a name may contain a newline, so this is not an error.
func (r *csvReader) reportMultilineCell() {
	if r.hasMultilineNote || !r.rows.IsMultiline() {
		return
	}
	for c := range columnCount {
		if strings.Contains(r.getCell(c), "\n") {
			r.hasMultilineNote = true
			note := fmt.Sprintf("%s: %s contains a newline; unless that is intended, %v", r.getPosition(), columnNames[c], newWrappingError("the rows"))
			r.notes = append(r.notes, note)
			return
		}
	}
}
