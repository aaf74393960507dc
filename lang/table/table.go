// Package table parses CSV files as spreadsheets save them, and keeps the source range of each cell.
package table

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// Cell is one field, without its quotes and surrounding white space.
type Cell struct {
	Text  string
	Range diag.Range
}

// Table is a header and the rows below it. A row may have fewer or more cells than the header.
type Table struct {
	Header []Cell
	Rows   [][]Cell
}

// separators are the field separators, in order of preference.
const separators = ",;\t|"

// maxTitleLines bounds the search for the header.
const maxTitleLines = 50

// NormalizeName returns the canonical form of a column name: in lower case, with "_" for each space and "-".
func NormalizeName(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.Join(strings.Fields(name), "_")), "-", "_")
}

// Parse reads a CSV file with any of separators. Its header is the first line that has the column keyColumn; the lines above it
// are a title. Blank rows, comment rows and repetitions of the header are omitted. keyColumn must be a result of NormalizeName.
// After a CSV syntax error, it returns the rows before it, with a finding.
func Parse(file *diag.File, keyColumn string) (Table, diag.Findings) {
	body, separator, found := findHeader(file, keyColumn)
	if !found {
		finding := diag.Errorf("syntax", file.FullRange().Line(), "the file has no header row with the column %q", keyColumn)
		finding.Help = "name the columns in the first row, separated by commas, semicolons or tabs"
		return Table{}, diag.Findings{finding}
	}
	rows, findings := readRows(body, separator)
	if len(rows) == 0 {
		return Table{}, findings
	}
	header := rows[0]
	return Table{Header: header, Rows: slices.DeleteFunc(rows[1:], func(row []Cell) bool { return isIgnorable(row, header) })}, findings
}

// findHeader returns the text from the header line to the end of file, and the separator of that line. A line with keyColumn as
// its only cell is the header only if no other line qualifies, because it may be a title. It examines only the first
// maxTitleLines lines.
func findHeader(file *diag.File, keyColumn string) (body diag.Range, separator rune, found bool) {
	lineCount := 0
	for line := range file.Lines() {
		lineCount++
		if lineCount > maxTitleLines {
			break
		}
		for _, candidate := range separators {
			rows, _ := readRows(line, candidate)
			if len(rows) == 0 || !slices.ContainsFunc(rows[0], func(cell Cell) bool { return NormalizeName(cell.Text) == keyColumn }) {
				continue
			}
			if countFilledCells(rows[0]) > 1 {
				return file.FullRange().From(line.Start), candidate, true
			}
			if !found {
				body = file.FullRange().From(line.Start)
				separator = candidate
				found = true
			}
		}
	}
	return body, separator, found
}

// readRows returns the CSV rows of text up to its first syntax error, and the finding for that error. It skips lines that
// start with "#".
func readRows(text diag.Range, separator rune) ([][]Cell, diag.Findings) {
	lines := slices.Collect(text.Lines())
	reader := csv.NewReader(strings.NewReader(text.Text()))
	reader.Comma = separator
	reader.Comment = '#'
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t' // trimming tabs would drop empty cells
	var rows [][]Cell
	for {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if parseError, ok := errors.AsType[*csv.ParseError](err); ok {
			return rows, diag.Findings{diag.Errorf("syntax", lines[parseError.StartLine-1], "invalid CSV: %v", parseError.Err)}
		}
		row := make([]Cell, len(fields))
		for i, field := range fields {
			lineNumber, column := reader.FieldPos(i)
			line := lines[lineNumber-1]
			row[i] = newCell(field, line.From(min(column-1, line.Len())))
		}
		rows = append(rows, row)
	}
}

// newCell returns the trimmed cell for field, a value that encoding/csv returned. rest is the field's first line from its
// start on, and gives the source range.
func newCell(field string, rest diag.Range) Cell {
	length := len(field)
	if strings.HasPrefix(rest.Text(), `"`) {
		length += strings.Count(field, `"`) + len(`""`)
	}
	isPadding := func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }
	return Cell{Text: strings.TrimFunc(field, isPadding), Range: rest.Slice(0, min(length, rest.Len())).Trim()}
}

func countFilledCells(row []Cell) int {
	count := 0
	for _, cell := range row {
		if cell.Text != "" {
			count++
		}
	}
	return count
}

// isIgnorable reports whether row is blank, a comment that a spreadsheet has quoted, or equal to header.
func isIgnorable(row, header []Cell) bool {
	return countFilledCells(row) == 0 || strings.HasPrefix(row[0].Text, "#") ||
		slices.EqualFunc(row, header, func(a, b Cell) bool { return a.Text == b.Text })
}
