// Package listing parses Torque's lists of objects and their attributes: the text output of
// pbsnodes -a, qstat -f, -Qf and -Bf and qmgr's list command, and the XML of pbsnodes -x, qstat -x,
// serverdb and the queue files.
package listing

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/paste"
	"github.com/qpolicy/qpolicy/lang/scan"
)

// Record is one object.
type Record struct {
	Kind   string // "server", "queue", "node" or "job"
	Name   diag.Range
	Fields []Field

	// Malformed is valid if the record's XML is not well formed. Fields then has only the attributes before it.
	Malformed diag.Range
}

// Field is one attribute. A resource has a dotted name, such as "resources_max.mem".
type Field struct {
	Name, Value      string
	NameRange, Range diag.Range // Range is that of the value
}

// Parse parses the text listings of servers, queues and nodes. It joins wrapped values, and ignores text outside the records.
// It also removes mail quoting.
func Parse(file *diag.File) []Record {
	lines := listUnquotedLines(file)
	var records []Record
	inRecord := false
	for i := 0; i < len(lines); i++ {
		if field, ok := parseField(lines[i]); ok && inRecord {
			i += field.joinContinuationLines(lines[i:])
			records = appendField(records, field)
		} else if record, ok := parseHeading(lines[i:]); ok {
			records = append(records, record)
			inRecord = true
		} else if lines[i].Trim().Len() > 0 {
			inRecord = false
		}
	}
	return records
}

// listUnquotedLines returns the file's lines without mail quote marks. To bound memory, it shortens each
// run of blank and comment lines to maxGapLength, which is more than parseHeading looks ahead.
func listUnquotedLines(file *diag.File) []diag.Range {
	const maxGapLength = 3
	var lines []diag.Range
	gapLength := 0
	for line := range file.Lines() {
		gapLength++
		if !line.IsBlankOrComment() {
			gapLength = 0
		} else if gapLength > maxGapLength {
			lines = lines[:len(lines)-1]
		}
		lines = append(lines, paste.TrimReplyPrefix(line))
	}
	return lines
}

// appendField adds field to the last record. A second state attribute starts a new node instead. Two concatenated outputs give
// "gpus = 0node07", so it moves any name after the digits of the previous value from that value to the new node.
func appendField(records []Record, field Field) []Record {
	last := &records[len(records)-1]
	if field.Name != "state" || !slices.ContainsFunc(last.Fields, func(other Field) bool { return other.Name == "state" }) {
		last.Fields = append(last.Fields, field)
		return records
	}
	next := Record{Kind: last.Kind, Name: field.NameRange.Slice(0, 0), Fields: []Field{field}}
	previous := &last.Fields[len(last.Fields)-1]
	digits, name := scan.CutDigits(previous.Value)
	if digits != "" && previous.Range.Text() == previous.Value && !strings.ContainsAny(name, " ,/") {
		next.Name = previous.Range.From(len(digits))
		previous.Range = previous.Range.Slice(0, len(digits))
		previous.Value = digits
	}
	return append(records, next)
}

// parseField parses "name = value". It returns false if no space precedes the "=", or if the name has white space or one of
// "=,:#".
func parseField(line diag.Range) (Field, bool) {
	name, value, found := line.Cut(" =")
	name = name.Trim()
	if !found || name.Len() == 0 || strings.ContainsAny(name.Text(), " \t=,:#") {
		return Field{}, false
	}
	value = value.Trim()
	return Field{Name: name.Text(), Value: value.Text(), NameRange: name, Range: value}, true
}

// parseHeading returns the empty record that lines[0] starts: "Queue: batch", "Server head", or a bare node name whose first
// field is state, Mom or np. It returns false for any other line, or if no field follows.
func parseHeading(lines []diag.Range) (Record, bool) {
	heading := lines[0].Trim()
	if heading.Len() == 0 || len(lines) < 2 || paste.IsFenceOrPrompt(heading) {
		return Record{}, false
	}
	next := lines[1]
	if next.Trim().Len() == 0 && len(lines) > 2 { // some mail clients double each newline
		next = lines[2]
	}
	firstField, ok := parseField(next)
	if !ok {
		return Record{}, false
	}
	words := heading.Fields()
	kind := strings.ToLower(strings.TrimSuffix(words[0].Text(), ":"))
	if len(words) == 2 && (kind == "server" || kind == "queue" || kind == "node") {
		return Record{Kind: kind, Name: words[1]}, true
	}
	// In an excerpt, an ellipsis for the omitted nodes may precede the name.
	name := heading.From(heading.Len() - len(strings.TrimLeft(heading.Text(), ".")))
	isNodeField := firstField.Name == "state" || firstField.Name == "Mom" || firstField.Name == "np"
	isNodeName := name.Len() > 0 && len(words) == 1 && !strings.ContainsAny(name.Text(), "=,")
	return Record{Kind: "node", Name: name}, isNodeField && isNodeName
}

// joinContinuationLines extends the value and range of f, the field on lines[0], with the lines that continue it, and
// returns their count. Torque wraps a value at any character and indents the rest; a mail client wraps it at a space.
func (f *Field) joinContinuationLines(lines []diag.Range) int {
	var continuation strings.Builder
	index := 1
	for ; index < len(lines) && !endsValue(lines[index:]); index++ {
		line := lines[index].Trim()
		if isIndented := line.Start > lines[index].Start; !isIndented {
			if !f.continuesUnindented(lines, index) {
				break
			}
			if !f.isSplitInsideItem(lines[index-1], line) {
				continuation.WriteByte(' ')
			}
		}
		continuation.WriteString(line.Text())
		f.Range = f.Range.Through(line)
	}
	f.Value = strings.TrimSpace(f.Value + continuation.String())
	f.Range = f.Range.Trim()
	return index - 1
}

// endsValue reports whether lines[0] is blank, a field, a prompt or a heading, and so continues no value.
func endsValue(lines []diag.Range) bool {
	line := lines[0].Trim()
	if _, isField := parseField(line); isField || line.Len() == 0 || paste.IsFenceOrPrompt(line) || strings.HasPrefix(line.Text(), "Qmgr:") {
		return true
	}
	_, isHeading := parseHeading(lines)
	return isHeading
}

// isSplitInsideItem reports whether f is a status field, and the break between previousLine and line lies inside an item
// such as physmem=4096kb, as when a terminal wraps it.
func (f *Field) isSplitInsideItem(previousLine, line diag.Range) bool {
	itemStart := previousLine.Text()[strings.LastIndexByte(previousLine.Text(), ',')+1:]
	itemEnd, _, _ := strings.Cut(line.Text(), ",")
	return strings.HasSuffix(f.Name, "status") && !strings.Contains(itemStart+itemEnd, " ")
}

// continuesUnindented reports whether the unindented lines[index] is the rest of the value, and not
// prose after the listing.
func (f *Field) continuesUnindented(lines []diag.Range, index int) bool {
	if f.Value == "" || strings.HasSuffix(f.Name, "status") || strings.HasSuffix(lines[index-1].Trim().Text(), ",") {
		return true
	}
	if index+1 == len(lines) {
		return false
	}
	_, fieldFollows := parseField(lines[index+1])
	return (fieldFollows || startsWithTab(lines[index+1])) && !strings.HasPrefix(lines[index].Text(), jobHeading)
}

func startsWithTab(line diag.Range) bool { return strings.HasPrefix(line.Text(), "\t") }
