package qp

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/lang"
)

// movableAssignment is one assignment of a declaration, at any depth.
type movableAssignment struct {
	*item
	text string // the assignment, after the labels of its enclosing blocks
}

// listMovableAssignments returns the assignments in block, at any depth, that may move to a template: those without
// comments, except hosts and member blocks. path is the text of the enclosing blocks' labels.
func listMovableAssignments(block *item, path string) []movableAssignment {
	var items []movableAssignment
	for _, node := range block.items {
		switch {
		case len(node.leadingComments) > 0 || node.trailingComment != "" || node.key == "hosts" || node.key == "member":
		case node.isBlock():
			items = append(items, listMovableAssignments(node, path+node.getLabel()+" { ")...)
		default:
			items = append(items, movableAssignment{item: node, text: path + node.formatInline()})
		}
	}
	return items
}

// candidate is a declaration that has no template yet.
type candidate struct {
	*item
	assignments   []movableAssignment
	hasAssignment map[string]bool
}

// extractTemplates returns items with new templates, each before the declarations of its kind. It modifies the declarations:
// the assignments that they share move to the templates. Tests, host blocks and raw blocks get no template.
func extractTemplates(items []*item) []*item {
	var out []*item
	usedNames := map[string]bool{}
	for len(items) > 0 {
		n := 1
		for n < len(items) && items[n].key == items[0].key {
			n++
		}
		if kind := items[0].key; kind != "test" && kind != "maui" && kind != "torque" && kind != "slurm" && kind != "host" {
			out = append(out, createTemplates(items[:n], usedNames)...)
		}
		out = append(out, items[:n]...)
		items = items[n:]
	}
	return out
}

// maxTemplatesPerKind keeps the policy readable.
const maxTemplatesPerKind = 8

// createTemplates returns at most maxTemplatesPerKind templates for declarations of one kind. It moves the shared
// assignments out of the declarations, makes those extend the templates, and adds the names to usedNames.
func createTemplates(declarations []*item, usedNames map[string]bool) []*item {
	var candidates []candidate
	for _, node := range declarations {
		member := candidate{item: node, assignments: listMovableAssignments(node, ""), hasAssignment: map[string]bool{}}
		for _, assignment := range member.assignments {
			member.hasAssignment[assignment.text] = true
		}
		candidates = append(candidates, member)
	}
	var templates []*item
	for len(templates) < maxTemplatesPerKind {
		group, shared := findBestTemplateGroup(candidates)
		if group == nil {
			break
		}
		template := &item{key: "template", name: chooseTemplateName(group, shared, len(group) == len(declarations), usedNames)}
		for _, member := range group {
			isShared := map[*item]bool{}
			for _, assignment := range member.assignments {
				isShared[assignment.item] = slices.Contains(shared, assignment.text)
			}
			member.parent = template.name
			moveToTemplate(member.item, template, isShared)
		}
		templates = append(templates, template)
		candidates = slices.DeleteFunc(candidates, func(member candidate) bool { return member.parent != "" })
	}
	return templates
}

// findBestTemplateGroup returns the declarations for which one template saves the most characters, and their shared
// assignments. It tries the declarations that have each of the most frequent assignments, and rejects a template of one short
// assignment. It returns nil if no template saves any.
func findBestTemplateGroup(candidates []candidate) (best []candidate, bestShared []string) {
	candidatesByText := map[string][]candidate{}
	var texts []string
	for _, member := range candidates {
		for _, assignment := range member.assignments {
			candidatesByText[assignment.text] = append(candidatesByText[assignment.text], member)
			if len(candidatesByText[assignment.text]) == 2 {
				texts = append(texts, assignment.text)
			}
		}
	}
	slices.SortStableFunc(texts, func(a, b string) int { return len(candidatesByText[b]) - len(candidatesByText[a]) })
	const maxProposals, extendsCost, templateCost = 64, 24, 40 // the costs are in characters
	bestSaving := 0
	for _, text := range texts[:min(len(texts), maxProposals)] {
		group := candidatesByText[text]
		size := 0
		var shared []string
		for _, assignment := range group[0].assignments {
			if !slices.ContainsFunc(group, func(member candidate) bool { return !member.hasAssignment[assignment.text] }) {
				shared = append(shared, assignment.text)
				size += len(assignment.text)
			}
		}
		saving := len(group)*(size-extendsCost) - size - templateCost
		if saving > bestSaving && (len(shared) > 1 || size > maxLineWidth/2) {
			best = group
			bestShared = shared
			bestSaving = saving
		}
	}
	return best, bestShared
}

// moveToTemplate removes the assignments in isShared from block, at any depth, with any nested block that this empties. It adds
// each to template unless it is there already, and appends its source ranges to the template's item.
func moveToTemplate(block, template *item, isShared map[*item]bool) {
	var remaining []*item
	for _, node := range block.items {
		hasShared := false
		node.walk(func(child *item) { hasShared = hasShared || isShared[child] })
		if hasShared {
			templateItem := template.findChild(node.getLabel())
			if templateItem == nil {
				templateItem = &item{key: node.key, name: node.name, terms: node.terms, isList: node.isList}
				template.items = append(template.items, templateItem)
			}
			templateItem.ranges = append(templateItem.ranges, node.ranges...)
			moveToTemplate(node, templateItem, isShared)
		}
		if !hasShared || len(node.items) > 0 {
			remaining = append(remaining, node)
		}
	}
	block.items = remaining
}

// chooseTemplateName returns an unused name from what group has in common: a prefix or suffix of its names, or a
// value such as a node class or QOS. It adds the name to usedNames. isEveryDeclaration says that group has all the
// declarations of its kind.
func chooseTemplateName(group []candidate, shared []string, isEveryDeclaration bool, usedNames map[string]bool) string {
	kind := group[0].key
	first := group[0].name
	prefix := first
	suffix := first
	for _, member := range group {
		for !strings.HasPrefix(member.name, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
		for !strings.HasSuffix(member.name, suffix) {
			suffix = suffix[1:]
		}
	}
	stems := []string{prefix, suffix}
	for _, text := range shared {
		if key, value, _ := strings.Cut(text, " = "); slices.Contains([]string{"runs_on", "qos", "partition", "account", "torque { resources_default.neednodes"}, key) {
			stems = append(stems, value)
		} else if key == "cores" {
			stems = slices.Insert(stems, 0, "with_"+value+"_cores")
		}
	}
	var names []string
	if isEveryDeclaration {
		names = append(names, "every_"+kind)
	}
	for _, stem := range stems {
		stem = strings.Trim(stem, `[]"_-.0123456789`)
		if len(stem) >= 3 && !strings.ContainsAny(stem, `, "\`) {
			names = append(names, strings.TrimSuffix(stem+"_"+kind, "_nodes"))
		}
	}
	if len(group) == 2 {
		names = append(names, strings.Trim(first, `"`)+"_and_"+strings.Trim(group[1].name, `"`))
	}
	name := cmp.Or(append(names, "like_"+strings.Trim(first, `"`))...)
	if lang.FormatAtom(name) != name { // it would need quotes, as a name with ".." does
		name = "common_" + kind
	}
	unique := name
	for n := 2; usedNames[unique]; n++ {
		unique = name + strconv.Itoa(n)
	}
	usedNames[unique] = true
	return unique
}
