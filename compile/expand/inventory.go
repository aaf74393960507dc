package expand

import (
	"path"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// declarationKinds maps each key of the inventory block to the declaration that a row of its file stands for.
var declarationKinds = map[string]string{"nodes": "host", "users": "user", "groups": "group", "accounts": "account"}

// applyInventory replaces the inventory block with the declarations of its files, and adds those files to e.Files. A
// declaration among items is merged over the row of the same name. If there is an inventory, host blocks are split by host, and
// the node classes among items get their hosts from it.
func (e *Expander) applyInventory(items []*lang.Item) []*lang.Item {
	index := slices.IndexFunc(items, func(item *lang.Item) bool { return item.Key.Text == "inventory" })
	if index < 0 {
		return items
	}
	items, blocks := extractBlocks(items, "inventory")
	var rows []inventoryRow
	for _, assignment := range e.readAssignments(blocks) {
		if file := e.readInventoryFile(assignment); file != nil {
			e.Files = append(e.Files, file)
			rows = append(rows, e.parseRows(file, declarationKinds[assignment.Key.Text])...)
		}
	}
	declarations := e.declareRows(rows)
	items = slices.Insert(items, index, e.fillClasses(items, rows)...)
	return mergeOverRows(declarations, splitHostBlocks(items))
}

// readInventoryFile returns the file that an assignment of the inventory block names. It returns nil for none, and
// after it reports an unknown key, a name that is not .csv or .tsv, or a read error.
func (e *Expander) readInventoryFile(assignment *lang.Item) *diag.File {
	value := assignment.Value
	switch {
	case declarationKinds[assignment.Key.Text] == "":
		e.errors.ReportError(errorlist.RuleUnknownKey, assignment.Key.Range, "valid keys: accounts, groups, nodes, users", "inventory has no key %.70q", assignment.Key.Text)
	case value.IsInvalid() || value.Is("none"):
	case value.IsList || value.Terms[0].To != nil || !slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(path.Ext(value.Terms[0].Text))):
		// The extension keeps a finding from quoting another file of the directory, such as maui-private.cfg.
		e.errors.ReportError(errorlist.RuleWrongType, value.Range, "", "%s takes the name of one .csv or .tsv file", assignment.Key.Text)
	default:
		file, err := e.ReadFile(assignment.Range.File, value.Terms[0].Text)
		if err == nil {
			return file
		}
		e.errors.ReportError(errorlist.RuleUndefined, value.Range, "", "cannot read the inventory: %v", err)
	}
	return nil
}

// declareRows returns the declaration of each row, or one for each host if the row has a host list. It reports each name that
// two rows declare. The duplicates stay in the result.
func (e *Expander) declareRows(rows []inventoryRow) []*lang.Item {
	declarations := make([]*lang.Item, len(rows))
	for i, row := range rows {
		declarations[i] = row.declaration
	}
	declarations = splitHostBlocks(declarations)
	definitions := map[string]diag.Range{}
	for _, item := range declarations {
		e.errors.AddUniqueName(definitions, item.Key.Text+" "+item.Name.Text, item.Range)
	}
	return declarations
}

// fillClasses sets the hosts of each node class that rows name, and reports a class among items that lists hosts
// itself. It modifies the classes among items, and returns new declarations for the others.
func (e *Expander) fillClasses(items []*lang.Item, rows []inventoryRow) []*lang.Item {
	var classes policy.OrderedMap[lang.Item]
	classByKey := map[string]*lang.Atom{}
	for _, row := range rows {
		if row.class == nil {
			continue
		}
		e.registerClassName(classByKey, row.class)
		host := row.declaration.Name
		if classes.Get(row.class.Text) == nil {
			hosts := &lang.Item{Key: lang.Atom{Text: "hosts", Range: host.Range}, Range: host.Range, Value: &lang.Value{IsList: true, Range: host.Range}}
			classes.Put(row.class.Text, &lang.Item{Key: lang.Atom{Text: "nodes", Range: row.class.Range}, Name: row.class, Range: row.class.Range, Items: []*lang.Item{hosts}})
		}
		hosts := classes.Get(row.class.Text).Items[0].Value
		hosts.Terms = append(hosts.Terms, lang.Term{Atom: *host})
	}
	isDeclared := map[*lang.Item]bool{}
	for _, item := range items {
		class := classes.Get(getItemKey(item).name)
		if item.Key.Text != "nodes" || class == nil {
			continue
		}
		isDeclared[class] = true
		if _, explicitHosts := extractBlocks(item.Items, "hosts"); len(explicitHosts) > 0 {
			e.errors.ReportConflict(errorlist.RuleConflict, explicitHosts[0].Range, diag.Related{Range: class.Range, Message: "the first row of the class"},
				"add these hosts to the inventory", "node class %q takes its hosts from the inventory", class.Name.Text)
		}
		item.Items = append(item.Items, class.Items...)
	}
	return slices.DeleteFunc(slices.Clone(classes.All()), func(class *lang.Item) bool { return isDeclared[class] })
}

// registerClassName adds class to classByKey. It reports a name that differs from an earlier one only in letter case or
// a final ".", which a spreadsheet's autocorrection produces, and which would silently be a class of its own.
func (e *Expander) registerClassName(classByKey map[string]*lang.Atom, class *lang.Atom) {
	key := strings.ToLower(strings.TrimRight(class.Text, "."))
	if first := classByKey[key]; first == nil {
		classByKey[key] = class
	} else if first.Text != class.Text {
		e.errors.ReportConflict(errorlist.RuleConflict, class.Range, diag.Related{Range: first.Range, Message: "the other name"},
			"use one name in both rows", "the node class %.70q is written as %.70q in another row", class.Text, first.Text)
	}
}

// mergeOverRows merges each of items into the row of the same name, which it modifies. It returns the other items, followed by
// all the rows.
func mergeOverRows(rows, items []*lang.Item) []*lang.Item {
	merged := Merge(slices.Clone(rows), items)
	return slices.Concat(merged[len(rows):], merged[:len(rows)])
}
