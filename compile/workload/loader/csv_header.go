package loader

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// column identifies a known CSV column, whatever its position in the file.
type column int

const (
	idColumn column = iota
	submitColumn
	runtimeColumn
	userColumn
	groupColumn
	accountColumn
	queueColumn
	qosColumn
	partitionColumn
	nodesColumn
	ppnColumn
	featuresColumn
	memoryColumn
	walltimeColumn
	dependColumn
	arrayColumn
	slotsColumn
	exitColumn
	startColumn
	waitColumn
	columnCount

	requiredColumnCount = runtimeColumn + 1
)

var columnNames = [columnCount]string{
	"id", "submit", "runtime", "user", "group", "account", "queue", "qos", "partition",
	"nodes", "ppn", "features", "pmem_mb", "walltime", "depend", "array", "slots", "exit_status", "start", "wait",
}

// maxHeaderLineNumber bounds the search for the header, which may follow title lines.
const maxHeaderLineNumber = 20

// csvHeader is a line parsed as column names.
type csvHeader struct {
	separator        rune
	lineNumber       int
	cells            []string
	cellIndexes      [columnCount]int // the index of each column in a row, or -1
	knownColumnCount int
}

// parseHeader parses line with the separator that yields the most known columns.
func parseHeader(line string) csvHeader {
	var best csvHeader
	for _, separator := range ",;\t|" {
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma = separator
		reader.LazyQuotes = true
		header := csvHeader{separator: separator}
		header.cells, _ = reader.Read() // a malformed line has no cells
		for i, cell := range header.cells {
			header.cells[i] = strings.TrimSpace(cell) // as in a row
		}
		for c := range columnCount {
			header.cellIndexes[c] = slices.IndexFunc(header.cells, c.matchesName)
			if header.cellIndexes[c] >= 0 {
				header.knownColumnCount++
			}
		}
		if best.separator == 0 || header.knownColumnCount > best.knownColumnCount {
			best = header
		}
	}
	return best
}

// matchesName reports whether cell names the column, ignoring case, blanks and punctuation: "Run Time" and "# id" match.
func (c column) matchesName(cell string) bool {
	name := normalizeColumnName(cell)
	return name == normalizeColumnName(columnNames[c]) || c == idColumn && name == "jobid"
}

// normalizeColumnName returns name in lower case, without blanks, quotes, byte order marks and the characters #_-()>.
func normalizeColumnName(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\u00a0\ufeff\"'#_-()>", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

func (h csvHeader) hasRequiredColumns() bool {
	return !slices.Contains(h.cellIndexes[:requiredColumnCount], -1)
}

// readHeader consumes text through the header line. With an error, it returns the line that is closest to a header.
func readHeader(fileName string, text *bufio.Reader) (csvHeader, error) {
	var best csvHeader
	for lineNumber := 1; lineNumber <= maxHeaderLineNumber; lineNumber++ {
		line, err := text.ReadSlice('\n')
		header := parseHeader(string(line))
		header.lineNumber = lineNumber
		if header.hasRequiredColumns() || header.knownColumnCount > best.knownColumnCount {
			best = header
		}
		if header.hasRequiredColumns() || errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull) {
			break
		}
		if err != nil {
			return best, wrapFileError(fileName, err)
		}
	}
	if best.knownColumnCount < 2 {
		return best, fmt.Errorf("%s: not an accounting log or an SWF trace, and no header names the columns id, submit and runtime", fileName)
	}
	if err := best.validateColumns(); err != nil {
		return best, fmt.Errorf("%s:%d: %w", fileName, best.lineNumber, err)
	}
	return best, nil
}

// validateColumns returns an error for a duplicate column, a probable misspelling, or a missing required column. It does not
// check start and wait.
func (h csvHeader) validateColumns() error {
	var absentNames []string
	for c := range startColumn { // the later columns only annotate a job, and "state" is no misspelling of "start"
		if h.cellIndexes[c] < 0 {
			absentNames = append(absentNames, columnNames[c])
		} else if slices.ContainsFunc(h.cells[h.cellIndexes[c]+1:], c.matchesName) {
			return fmt.Errorf("two columns are named %s", columnNames[c])
		}
	}
	for _, cell := range h.listUnknownColumns() {
		name := strings.ToLower(cell)
		// "notes" is a common extra column, not a misspelling of "nodes".
		if suggestion := diag.FindClosestMatch(name, absentNames); suggestion != "" && !strings.HasPrefix(name, "note") {
			return fmt.Errorf("unknown column %q: did you mean %q? If not, rename or remove it", cell, suggestion)
		}
	}
	if !h.hasRequiredColumns() {
		return fmt.Errorf("the header has no column %s", absentNames[0])
	}
	return nil
}

// listUnknownColumns returns the non-empty header cells that are not read as a known column.
func (h csvHeader) listUnknownColumns() []string {
	var names []string
	for index, name := range h.cells {
		if name != "" && !slices.Contains(h.cellIndexes[:], index) {
			names = append(names, name)
		}
	}
	return names
}
