// Package qp formats a policy.Intent as a maintainable policy: in the canonical layout, with templates for shared
// keys, and with the comments of the files that it was imported from.
package qp

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// FormatPolicy returns the text of intent as a .qp file, with templates for the keys that declarations share.
func FormatPolicy(intent *policy.Intent) string {
	return formatItems(nil, extractTemplates(listDeclarations(intent)), nil)
}

// item is an assignment or a block.
type item struct {
	key, name, parent string
	terms             []string // nil for a block
	isList            bool
	items             []*item
	ranges            []diag.Range
	leadingComments   []string // comment lines
	trailingComment   string   // a comment at the end of its line
	keepOnOneLine     bool     // an ignore directive covers only one line
}

func (node *item) isBlock() bool { return node.terms == nil }

// getLabel returns the key and name, which identify the item within its block.
func (node *item) getLabel() string { return strings.TrimSpace(node.key + " " + node.name) }

// findChild returns the direct child with the given label, or nil.
func (node *item) findChild(label string) *item {
	if i := slices.IndexFunc(node.items, func(child *item) bool { return child.getLabel() == label }); i >= 0 {
		return node.items[i]
	}
	return nil
}

// walk visits an item and then all that it holds.
func (node *item) walk(visit func(*item)) {
	visit(node)
	for _, child := range node.items {
		child.walk(visit)
	}
}

// listDeclarations returns the top-level items of intent, sorted by kind. A host block, and the mom block of a class, has only
// the keys that differ from what it inherits.
func listDeclarations(intent *policy.Intent) []*item {
	items := mergeAdjacentRawBlocks(convertNodes(typecheck.UnparseIntent(intent)))
	removeInheritedHostKeys(intent, items)
	removeInheritedMOMKeys(items)
	order := []string{"cluster", "nodes", "host", "mom", "queue", "route", "reservation", "qos", "account", "group", "user"}
	getOrder := func(node *item) int {
		if index := slices.Index(order, node.key); index >= 0 {
			return index
		}
		return len(order)
	}
	slices.SortStableFunc(items, func(a, b *item) int { return getOrder(a) - getOrder(b) })
	return items
}

// convertNodes converts the type checker's output to items, in this order: assignments, blocks, and blocks of native
// settings.
func convertNodes(nodes []*typecheck.OutputNode) []*item {
	var values, blocks, native []*item
	for _, output := range nodes {
		node := &item{key: output.Key, name: output.Name, terms: output.Terms, isList: output.IsList, ranges: output.Ranges, items: convertNodes(output.Items)}
		switch {
		case output.Scope != "" && slices.Contains([]string{"torque", "maui", "slurm"}, output.Key):
			native = append(native, convertRawBlock(output)...)
		case (output.Key == "maui" || output.Key == "slurm") && node.isBlock():
			native = append(native, convertRawStatement(output.Key, output.Items[0]))
		case node.isBlock():
			blocks = append(blocks, node)
		default:
			values = append(values, node)
		}
	}
	return slices.Concat(values, blocks, native)
}

// filterByKind returns the items whose key is kind, such as "queue".
func filterByKind(items []*item, kind string) []*item {
	return slices.DeleteFunc(slices.Clone(items), func(node *item) bool { return node.key != kind })
}

// removeInheritedHostKeys leaves in each host block of items only what differs from its class, and adds "= none" for a key
// that only the class sets. The keys hosts, dedicated and class_feature are not inherited. The nodes and host blocks must be in the
// order of intent.Classes and intent.Hosts, and the hosts of a block must have one class, as the type checker requires.
func removeInheritedHostKeys(intent *policy.Intent, items []*item) {
	classByHost := map[string]*item{}
	for i, class := range filterByKind(items, "nodes") {
		for _, host := range intent.Classes.All()[i].Hosts.Value {
			classByHost[host] = class
		}
	}
	for i, host := range filterByKind(items, "host") {
		if hosts := intent.Hosts[i].Hosts.Value; len(hosts) > 0 && classByHost[hosts[0]] != nil {
			inherited := slices.DeleteFunc(slices.Clone(classByHost[hosts[0]].items), func(node *item) bool {
				return node.key == "hosts" || node.key == "dedicated" || node.key == "class_feature"
			})
			subtractInherited(host, &item{items: inherited})
		}
	}
}

// removeInheritedMOMKeys leaves in the mom block of each class only what differs from the top-level one, and adds "= none" for
// a key that only the top-level one sets. It removes a mom block that becomes empty, and skips a class that has none.
func removeInheritedMOMKeys(items []*item) {
	for _, class := range filterByKind(items, "nodes") {
		subtractInherited(class, &item{items: filterByKind(items, "mom")})
	}
}

// subtractInherited removes from block the assignments that equal those of base, and adds "= none" for those that only base
// has. It recurses into nested blocks, creates those that only base has, except mom, and removes any that ends up empty.
func subtractInherited(block, base *item) {
	isSetInBlock := map[string]bool{} // a raw setting may be in the plain or the override block
	for _, node := range block.items {
		for _, child := range node.items {
			isSetInBlock[node.key+" "+child.key] = true
		}
	}
	for _, inherited := range base.items {
		node := block.findChild(inherited.getLabel())
		switch {
		case inherited.isBlock() && (node != nil || inherited.key != "mom"):
			if node == nil {
				node = &item{key: inherited.key, name: inherited.name}
				block.items = append(block.items, node)
			}
			subtractInherited(node, &item{items: slices.DeleteFunc(slices.Clone(inherited.items), func(child *item) bool {
				return isSetInBlock[node.key+" "+child.key] && node.findChild(child.key) == nil
			})})
			block.items = slices.DeleteFunc(block.items, func(other *item) bool { return other == node && len(node.items) == 0 })
		case node == nil:
			block.items = append(block.items, &item{key: inherited.key, terms: []string{"none"}})
		case slices.Equal(node.terms, inherited.terms):
			block.items = slices.DeleteFunc(block.items, func(other *item) bool { return other == node })
		}
	}
}
