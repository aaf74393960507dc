package expand

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/compile/internal/valuetype"
	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/table"
)

// classColumn is the column of the nodes file that names a host's node class.
const classColumn = "class"

// inventoryRow is one row of an inventory file.
type inventoryRow struct {
	declaration *lang.Item
	class       *lang.Atom // of a host
}

// column is the key that the cells of one column set.
type column struct {
	path   []string // "limit", "cores"; nil if the column is not read
	form   valuetype.Form
	header table.Cell
}

// parseRows converts each row of file to a declaration of the given kind, which is also the name of its key column. It reports and omits
// invalid rows, and returns nil if the file or its header is invalid.
func (e *Expander) parseRows(file *diag.File, kind string) []inventoryRow {
	parsed, findings := table.Parse(file, kind)
	for _, finding := range findings {
		e.errors.AddFinding(finding)
	}
	if len(findings) > 0 {
		return nil
	}
	reportCount := e.errors.ReportCount
	columns := e.resolveColumns(parsed.Header, kind)
	if e.errors.ReportCount > reportCount {
		return nil
	}
	var rows []inventoryRow
	for _, cells := range parsed.Rows {
		if row, ok := e.parseRow(cells, columns, kind); ok {
			rows = append(rows, row)
		}
	}
	if len(parsed.Rows) == 0 && kind == "host" {
		e.errors.ReportError(errorlist.RuleMissingKey, parsed.Header[0].Range.Line(), "", "the inventory has no host below this header")
	}
	return rows
}

// resolveColumns returns the key of kind that each cell of header names. A name that starts with "#" marks a column
// that is not read. It reports unknown and repeated columns, and a nodes file without the class column.
func (e *Expander) resolveColumns(header []table.Cell, kind string) []column {
	columns := make([]column, len(header))
	definitions := map[string]diag.Range{}
	keys := typecheck.FindKey(typecheck.ListTopLevelKeys(), kind, true).ListKeys()
	for i, cell := range header {
		name := table.NormalizeName(cell.Text)
		switch {
		case name == "" || name[0] == '#' || !e.errors.AddUniqueName(definitions, "column "+name, cell.Range):
		case name == kind || kind == "host" && name == classColumn:
			columns[i].path = []string{name}
		default:
			columns[i] = e.resolveColumn(keys, cell, kind)
		}
		columns[i].header = cell
	}
	if kind == "host" && !definitions["column "+classColumn].IsValid() {
		e.errors.ReportError(errorlist.RuleMissingKey, header[0].Range.Line(), "", "the header needs the column %q", classColumn)
	}
	return columns
}

// resolveColumn follows a column name such as limit.cores through keys. The rest of a name in a raw block is a native setting. For an
// unknown key it reports an error, and returns a column without a path.
func (e *Expander) resolveColumn(keys []typecheck.Key, header table.Cell, kind string) column {
	var path []string
	blockName := kind
	for rest := header.Text; ; {
		element, remainder, isBlock := strings.Cut(rest, ".")
		name := table.NormalizeName(element)
		path = append(path, name)
		key := typecheck.FindKey(keys, name, isBlock)
		switch {
		case key == nil || isBlock == (key.ValueDescription != ""):
			e.reportUnknownColumn(keys, header, blockName, name)
			return column{}
		case !isBlock:
			return column{path: path, form: key.Form}
		case key.ListKeys == nil:
			return column{path: append(path, remainder), form: valuetype.TextForm}
		}
		keys, blockName, rest = key.ListKeys(), name, remainder
	}
}

// reportUnknownColumn reports that name, an element of the column header, is not among the keys of the block blockName.
func (e *Expander) reportUnknownColumn(keys []typecheck.Key, header table.Cell, blockName, name string) {
	if message, help := keyword.ExplainUnenforceableKey(blockName, name); message != "" {
		e.errors.ReportError(errorlist.RuleUnknownKey, header.Range, help, "%s", message)
		return
	}
	var names []string
	for _, key := range keys {
		if key.ValueDescription == "" {
			key.Name += ".KEY"
		}
		names = append(names, key.Name)
	}
	help := cmp.Or(diag.FormatSuggestion(name, names), "valid keys: "+strings.Join(names, ", ")+`; a column whose name starts with "#" is not read`)
	e.errors.ReportError(errorlist.RuleUnknownKey, header.Range, help, "the column %.70q is not a key of %s", header.Text, blockName)
}

// parseRow converts the cells of one row to a declaration of kind. An empty cell sets nothing. It returns false if it reported
// an error, as for a missing name or class, or a spreadsheet's row of totals.
func (e *Expander) parseRow(cells []table.Cell, columns []column, kind string) (inventoryRow, bool) {
	location := cells[0].Range.Line().Trim()
	row := inventoryRow{declaration: &lang.Item{Key: lang.Atom{Text: kind, Range: location}, Range: location}}
	reportCount := e.errors.ReportCount
	for i, cell := range cells {
		switch {
		case cell.Text == "":
		case i >= len(columns) || columns[i].header.Text == "":
			e.errors.ReportError(errorlist.RuleUnknownKey, cell.Range, "name the column, or quote a cell that contains the separator", "the cell %.70q is in a column that has no name", cell.Text)
		case columns[i].path == nil:
		case !utf8.ValidString(cell.Text):
			e.errors.ReportError(errorlist.RuleWrongType, cell.Range, `save the file as "CSV UTF-8"`, "this cell is not UTF-8")
		case columns[i].path[0] == kind:
			row.declaration.Name = &lang.Atom{Text: cell.Text, Quoted: cell.Text != "default", Range: cell.Range}
		case columns[i].path[0] == classColumn:
			row.class = &lang.Atom{Text: cell.Text, Quoted: true, Range: cell.Range}
		default:
			row.declaration.Items = Merge(row.declaration.Items, []*lang.Item{convertCell(cell, columns[i])})
		}
	}
	switch name := row.declaration.Name; {
	case e.errors.ReportCount > reportCount:
	case name == nil:
		e.errors.ReportError(errorlist.RuleMissingKey, location, "", "the column %q is empty in this row", kind)
	case strings.EqualFold(name.Text, "total"):
		e.errors.ReportError(errorlist.RuleBadName, name.Range, `remove the row, or start it with "#"`, "this is a row of totals, not a %s", kind)
	case kind == "host" && strings.ContainsFunc(name.Text, unicode.IsSpace):
		e.errors.ReportError(errorlist.RuleBadName, name.Range, `write several hosts as a host list, such as node[01-16]`, "the host name %.70q contains white space", name.Text)
	case kind == "host" && row.class == nil:
		e.errors.ReportError(errorlist.RuleMissingKey, location, "", "the column %q is empty in this row", classColumn)
	}
	return row, e.errors.ReportCount == reportCount
}

// convertCell returns the assignment that a cell stands for, inside the blocks that its column names. The cell "none" unsets
// the key, and a list is split at white space, commas and semicolons.
func convertCell(cell table.Cell, target column) *lang.Item {
	newTerm := func(text string, isQuoted bool) lang.Term {
		return lang.Term{Text: text, Quoted: isQuoted, Range: cell.Range}
	}
	value := &lang.Value{Range: cell.Range}
	switch {
	case cell.Text == "none":
		value.Terms = []lang.Term{newTerm(cell.Text, false)}
	case target.form == valuetype.LiteralForm:
		value.Terms = []lang.Term{newTerm(normalizeLiteral(cell.Text), false)}
	case target.form == valuetype.ListForm:
		value.IsList = true
		for name := range strings.FieldsFuncSeq(cell.Text, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' }) {
			value.Terms = append(value.Terms, newTerm(name, true))
		}
	default:
		value.Terms = []lang.Term{newTerm(cell.Text, true)}
	}
	var item *lang.Item
	for _, name := range slices.Backward(target.path) {
		parent := &lang.Item{Key: lang.Atom{Text: name, Range: target.header.Range}, Range: cell.Range}
		if item == nil {
			parent.Value = value
		} else {
			parent.Items = []*lang.Item{item}
		}
		item = parent
	}
	return item
}

// numberPattern matches a number with at most two decimals, and its unit. Three digits after a separator may be thousands.
var numberPattern = regexp.MustCompile(`^([+-]?\d+)(?:[.,](\d{1,2}))?[\s\pZ]*([A-Za-z%]*)$`)

// normalizeLiteral converts a spreadsheet's notation, such as TRUE, "8.0", "1,5" or "31 GiB", to that of the language. It
// returns any other text with a digit unchanged, and text without one in lower case.
func normalizeLiteral(text string) string {
	match := numberPattern.FindStringSubmatch(text)
	if match != nil {
		return strings.TrimSuffix(match[1]+"."+strings.TrimRight(match[2], "0"), ".") + match[3]
	}
	if strings.ContainsFunc(text, unicode.IsDigit) {
		return text
	}
	return strings.ToLower(text)
}
