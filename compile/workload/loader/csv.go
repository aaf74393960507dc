package loader

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/lang/csvrow"
	"github.com/qpolicy/qpolicy/lang/paste"
	"github.com/qpolicy/qpolicy/policy"
)

// csvReader converts the rows of a CSV file to jobs.
type csvReader struct {
	builder
	fileName string
	header   csvHeader
	rows     *csvrow.Reader
	row      []string // the current row
	rowErr   error    // the first error in the current row

	hasMultilineNote bool             // a cell with a newline has been reported
	nodeSpecIndexes  map[string]int32 // by the key of the nodes, ppn and features cells
	arrays           map[string]*policy.Array
	dependentRows    []dependentRow
	firstRowLine     int    // of the first job
	hasSubmitDate    bool   // some submit cell is a date, not a number
	dateLayout       string // of the last date, which the next date probably shares
}

// readCSV reads a CSV workload. Unlike in the other formats, an invalid row is an error. Unknown columns only add a note.
func readCSV(fileName string, text *bufio.Reader) (*workload.Workload, error) {
	peeked, _ := text.Peek(text.Size()) // a read error recurs in readHeader
	prefix := string(peeked)
	header, err := readHeader(fileName, text)
	if err != nil {
		return nil, addWrappedHeaderHint(err, prefix, header)
	}
	r := &csvReader{
		fileName: fileName, header: header, rows: csvrow.NewReader(text, byte(header.separator)),
		nodeSpecIndexes: map[string]int32{}, arrays: map[string]*policy.Array{},
	}
	if names := header.listUnknownColumns(); len(names) > 0 {
		r.notes = append(r.notes, fmt.Sprintf("%s:%d: these columns are not read: %q", fileName, header.lineNumber, names))
	}
	if err := r.readRows(); err != nil {
		if r.countJobs() == 0 {
			err = addWrappedHeaderHint(err, prefix, header)
		}
		return nil, err
	}
	if err := r.resolveDayNumbers(); err != nil {
		return nil, err
	}
	if err := r.validateDependencies(); err != nil {
		return nil, err
	}
	hasWaitTimes := r.finishWaits()
	return r.buildWorkload(workload.CSV, hasWaitTimes), nil
}

// readRows adds a job for each row up to the end of the input. It skips totals, comments, blank rows and repeated headers, and
// stops at the first invalid row. A row of totals is counted as skipped.
func (r *csvReader) readRows() error {
	for {
		row, err := r.rows.ReadRow()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if errors.Is(err, csv.ErrQuote) || errors.Is(err, csv.ErrBareQuote) {
			return fmt.Errorf("%s: %w", r.getPosition(), err)
		}
		if err != nil {
			return wrapFileError(r.fileName, err)
		}
		if strings.HasPrefix(r.header.cells[0], ">") { // the whole table is quoted in a mail
			row[0] = strings.TrimSpace(strings.TrimLeft(row[0], "> "))
		}
		r.row = row
		r.rowErr = nil
		job := r.parseJob()
		switch {
		case isTotalsRow(row):
			r.skipRecord("a row of totals", r.getPosition())
		case r.rowErr == nil:
			r.firstRowLine = cmp.Or(r.firstRowLine, r.getPosition().line)
			r.addJob(job)
		case !r.isIgnorableRow(row):
			return r.diagnoseRowError()
		}
	}
}

// getPosition returns the first line of the current row.
func (r *csvReader) getPosition() position {
	return position{file: r.fileName, line: r.header.lineNumber + r.rows.Line()}
}

// isTotalsRow reports whether the first cell is "total", in any letter case.
func isTotalsRow(row []string) bool { return strings.EqualFold(row[0], "total") }

// isIgnorableRow reports whether row is empty, a repeated header, a comment, or the fence that ends a pasted block.
func (r *csvReader) isIgnorableRow(row []string) bool {
	isComment := strings.HasPrefix(row[0], "#") || paste.StripDecorations(row[0]) == ""
	return areAllBlank(row) || slices.Equal(row, r.header.cells) || isComment && areAllBlank(row[1:])
}

func areAllBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

// parseJob converts the current row to a job, and stores its credentials, node request, array and dependencies. The
// result is valid only if rowErr remains nil.
func (r *csvReader) parseJob() compactJob {
	width := min(len(r.row), len(r.header.cells))
	if !areAllBlank(r.row[width:]) || !areAllBlank(r.header.cells[width:]) {
		r.rowErr = fmt.Errorf("the row has %d cells and the header %d", len(r.row), len(r.header.cells))
		return compactJob{}
	}
	r.reportMultilineCell()
	for c := range requiredColumnCount {
		if r.getCell(c) == "" {
			r.rowErr = fmt.Errorf("%s is empty", columnNames[c])
			return compactJob{}
		}
	}
	names := credentials{
		user: r.getCell(userColumn), group: r.getCell(groupColumn), account: r.getCell(accountColumn),
		queue: r.getCell(queueColumn), qos: r.getCell(qosColumn), partition: r.getCell(partitionColumn),
	}
	submitTime := r.parseTimestamp(submitColumn)
	return compactJob{
		id:               r.getCell(idColumn),
		submitTime:       submitTime,
		waitTime:         r.parseWait(submitTime),
		credentialsIndex: r.internCredentials(names),
		nodeSpecIndex:    r.internNodeSpec(),
		taskMemory:       int32(r.parseInteger(memoryColumn, 0, maxCompactValue)),
		walltime:         r.parseDuration(walltimeColumn),
		runtime:          r.parseDuration(runtimeColumn),
		failed:           r.parseInteger(exitColumn, -maxCompactValue, maxCompactValue) != 0,
		relationsNumber:  r.storeRelations(),
	}
}

// getCell returns the trimmed cell of the current row, or "" if the file lacks the column.
func (r *csvReader) getCell(c column) string {
	index := r.header.cellIndexes[c]
	if index < 0 {
		return ""
	}
	return r.row[index]
}

// rejectCell records an error in a cell, unless the row already has one.
func (r *csvReader) rejectCell(c column, problem string) {
	if r.rowErr == nil {
		r.rowErr = fmt.Errorf("%s is %.60q: %s", columnNames[c], r.getCell(c), problem)
	}
}

// internNodeSpec parses the row's node request, stores it on first use, and returns its index. The nodes cell is a
// count or any value of qsub's nodes=, and the ppn and features cells apply to each of its chunks. An invalid cell sets
// rowErr.
func (r *csvReader) internNodeSpec() int32 {
	key := r.makeKey(r.getCell(nodesColumn), r.getCell(ppnColumn), r.getCell(featuresColumn))
	if index, found := r.nodeSpecIndexes[string(key)]; found {
		return index
	}
	text := strings.Clone(r.getCell(nodesColumn))
	if strings.Trim(text, "0123456789.,-") == "" {
		text = strconv.FormatInt(r.parseInteger(nodesColumn, 1, maxNodeCount), 10)
	}
	spec, err := policy.ParseNodeSpec(text)
	if err != nil {
		r.rejectCell(nodesColumn, err.Error())
	}
	ppn := int(r.parseInteger(ppnColumn, 1, maxNodeCount))
	features := strings.FieldsFunc(strings.Clone(r.getCell(featuresColumn)), func(c rune) bool { return strings.ContainsRune(":, ", c) })
	for i := range spec {
		chunk := &spec[i]
		if chunk.PPN == 1 {
			chunk.PPN = ppn
			chunk.HasUnitPPN = ppn == 1 && (chunk.HasUnitPPN || r.getCell(ppnColumn) != "")
		} else if ppn > 1 && ppn != chunk.PPN {
			r.rejectCell(ppnColumn, "nodes gives another ppn; leave one of them out")
		}
		chunk.Features = append(chunk.Features, features...)
	}
	if r.rowErr == nil {
		r.nodeSpecIndexes[string(key)] = r.addNodeSpec(spec)
	}
	return r.nodeSpecIndexes[string(key)]
}
