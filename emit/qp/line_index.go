package qp

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// lineLocation is a line of a native file.
type lineLocation struct {
	file string
	line int
}

// getLineLocation returns the file name and line number at which location starts, or the zero value if it is invalid.
func getLineLocation(location diag.Range) lineLocation {
	if !location.IsValid() {
		return lineLocation{}
	}
	line, _ := location.Position()
	return lineLocation{file: location.File.Name, line: line}
}

func (s lineLocation) String() string { return fmt.Sprintf("%s:%d", path.Base(s.file), s.line) }

// lineIndex maps the lines of native files to the items of a policy.
type lineIndex struct {
	paths          map[lineLocation][]*item // from a declaration to the innermost item that contains everything lifted from the line
	importedRanges map[lineLocation][]diag.Range
	itemsByLabel   map[string]*item // declarations and Maui's lines by label, and each host's block by "host NAME"
}

// newLineIndex indexes items, the declarations of intent, by the native lines that they come from and by label. cluster
// is what intent was lifted from.
func newLineIndex(cluster *policy.Cluster, intent *policy.Intent, items []*item) lineIndex {
	index := lineIndex{paths: map[lineLocation][]*item{}, importedRanges: map[lineLocation][]diag.Range{}, itemsByLabel: map[string]*item{}}
	for _, node := range items {
		index.addItem([]*item{node})
		index.itemsByLabel[strings.ReplaceAll(node.getLabel(), `"`, "")] = node
		for _, child := range node.items {
			if node.key == "maui" {
				index.itemsByLabel[strings.ReplaceAll(child.getLabel(), `"`, "")] = child
			}
		}
	}
	for _, s := range cluster.Maui.Parameters {
		if path := index.paths[getLineLocation(s.Range)]; path != nil {
			index.itemsByLabel[s.Name] = path[len(path)-1]
		}
	}
	for _, class := range intent.Classes.All() {
		for _, host := range class.Hosts.Value {
			index.itemsByLabel["host "+host] = index.itemsByLabel["nodes "+class.Name]
		}
	}
	for i, block := range filterByKind(items, "host") {
		for _, host := range intent.Hosts[i].Hosts.Value {
			index.itemsByLabel["host "+host] = block
		}
	}
	return index
}

// addItem records the native lines that the last item of path, and its descendants, come from. path leads from a
// declaration to that item.
func (index lineIndex) addItem(path []*item) {
	node := path[len(path)-1]
	for _, location := range node.ranges {
		line := getLineLocation(location)
		if !node.isBlock() {
			index.importedRanges[line] = append(index.importedRanges[line], location)
		}
		if existing := index.paths[line]; existing == nil {
			index.paths[line] = path
		} else if existing[0] == path[0] {
			commonLength := 1
			for commonLength < min(len(existing), len(path)) && existing[commonLength] == path[commonLength] {
				commonLength++
			}
			index.paths[line] = existing[:commonLength]
		}
	}
	for _, child := range node.items {
		index.addItem(append(slices.Clip(path), child))
	}
}

// isImported reports whether an assignment of the policy was lifted from text that overlaps location and starts on its line.
func (index lineIndex) isImported(location diag.Range) bool {
	return slices.ContainsFunc(index.importedRanges[getLineLocation(location)], func(imported diag.Range) bool { return imported.Start < location.End && location.Start < imported.End })
}

// findItem returns the item that line became, or else the declaration that it names, or nil. The declaration takes precedence
// for a line of a nodes file, and for one that became an empty block.
func (index lineIndex) findItem(line sourceLine, kind source.FileType) *item {
	object := index.findDeclaration(line.statement, kind)
	path := index.paths[line.lineLocation]
	if path == nil {
		return object
	}
	node := path[len(path)-1]
	if isEmpty := node.isBlock() && len(node.items) == 0; isEmpty || kind == source.Nodes {
		return cmp.Or(object, node)
	}
	return node
}

// findDeclaration returns the item that a statement of a file of type kind names, even if the daemon rejects the statement, or
// nil. For a node, that is its host block or else its class; for maui.cfg, it may be an item inside a block.
func (index lineIndex) findDeclaration(statement string, kind source.FileType) *item {
	words := strings.FieldsFunc(statement, func(r rune) bool { return strings.ContainsRune(" \t[]\"'", r) })
	if len(words) < 2 || kind == source.Nodes {
		return index.itemsByLabel["host "+cmp.Or(words...)]
	}
	if kind == source.Maui {
		kinds := map[string]string{
			"USERCFG": "user", "GROUPCFG": "group", "ACCOUNTCFG": "account", "QOSCFG": "qos",
			"CLASSCFG": "queue", "NODECFG": "host", "SRCFG": "reservation",
		}
		name := strings.Replace(words[1], policy.Default, "default", 1)
		return cmp.Or(index.itemsByLabel[kinds[words[0]]+" "+name], index.itemsByLabel[words[0]+" "+words[1]], index.itemsByLabel[strings.ToUpper(words[0])])
	}
	for i, word := range words[:len(words)-1] {
		switch name := words[i+1]; word {
		case "queue", "q":
			return cmp.Or(index.itemsByLabel["queue "+name], index.itemsByLabel["route "+name])
		case "node", "n":
			return index.itemsByLabel["host "+name]
		case "server":
			return index.itemsByLabel["torque"]
		}
	}
	return nil
}
