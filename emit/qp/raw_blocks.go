package qp

import (
	"strconv"
	"strings"

	readmaui "github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/emit/maui"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

const overrideName = "override"

// convertRawBlock converts an object's torque, maui or slurm settings to a plain block and an override block,
// omitting an empty one.
func convertRawBlock(node *typecheck.OutputNode) []*item {
	var blocks []*item
	names := []string{"", overrideName}
	if node.Scope == schema.Parameter { // the plain block comes last, to merge with the raw statements that follow
		names = []string{overrideName, ""}
	}
	for _, name := range names {
		block := &item{key: node.Key, name: name}
		for _, s := range node.Settings {
			if s.Override == (name == overrideName) {
				block.items = append(block.items, convertRawSetting(node.Scope, s.Setting))
			}
		}
		if len(block.items) > 0 {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// convertRawStatement returns a block with key, "maui" or "slurm", that contains the one statement node, such as RMCFG head {
// ... }. It is an override block if any of the statement's settings is an override.
func convertRawStatement(key string, node *typecheck.OutputNode) *item {
	section := &item{key: node.Key, name: node.Name, ranges: node.Ranges}
	block := &item{key: key, items: []*item{section}}
	for _, s := range node.Settings {
		section.items = append(section.items, convertRawSetting(node.Scope, s.Setting))
		if s.Override {
			block.name = overrideName
		}
	}
	return block
}

// mergeAdjacentRawBlocks merges consecutive maui blocks with the same name, and slurm blocks for the same file, by appending to
// the first block in place. It reorders nothing, because the order of statements determines that of reservations and
// partitions.
func mergeAdjacentRawBlocks(items []*item) []*item {
	var joined []*item
	for _, node := range items {
		if last := len(joined) - 1; last >= 0 && joined[last].getLabel() == node.getLabel() &&
			(node.key == "maui" || node.key == "slurm" && joined[last].items[0].key == node.items[0].key) {
			joined[last].items = append(joined[last].items, node.items...)
		} else {
			joined = append(joined, node)
		}
	}
	return joined
}

// convertRawSetting returns the assignment of one native setting, in policy syntax where the language has its type.
func convertRawSetting(scope schema.Scope, s policy.Setting) *item {
	node := &item{key: lang.FormatAtom(s.Name), ranges: append([]diag.Range{s.Range}, s.ItemRanges...)}
	if s.Value != nil && (scope.IsSlurm() || scope.IsSlurmDatabase()) {
		node.terms, node.isList = formatSlurmValue(scope, s)
		return node
	}
	name, _, _ := strings.Cut(s.Name, "[")
	entry := schema.Lookup(scope, name)
	if attribute, resource, ok := strings.Cut(name, "."); ok && scope.IsTorque() {
		entry = schema.Lookup(scope, attribute)
		if entry != nil {
			entry = entry.LookupMember(resource)
		}
	}
	if entry == nil {
		entry = &schema.Setting{Scope: scope, Name: name}
	}
	if list, ok := s.Value.(policy.List); ok && len(list) > 0 && strings.HasSuffix(string(entry.Type), "-list") {
		node.isList = true
		for _, text := range list {
			node.terms = append(node.terms, lang.FormatAtom(text))
		}
		return node
	}
	node.terms = []string{formatRawValue(entry, s)}
	return node
}

// formatRawValue returns the value of s, whose catalogue entry is entry, in policy syntax if the language has its type, and
// otherwise in the daemon's syntax. It returns "none" if s has no value.
func formatRawValue(entry *schema.Setting, s policy.Setting) string {
	switch v := s.Value.(type) {
	case nil:
		return "none"
	case policy.Bool:
		if entry.Type == schema.Boolean {
			return strconv.FormatBool(bool(v))
		}
	case policy.Duration:
		if entry.Type == schema.Time && 0 <= v && v < policy.Forever && (entry.Scope.IsTorque() || isParsedByMauiAs(entry, v.String(), v)) {
			return v.FormatPolicySyntax()
		}
	case policy.Size:
		if entry.Type == schema.Size && (entry.Scope.IsTorque() || isParsedByMauiAs(entry, v.String(), v)) {
			return v.FormatPolicySyntax()
		}
	}
	text := s.Value.String()
	if _, isTime := s.Value.(policy.Duration); !entry.Scope.IsTorque() && (isTime || !isParsedByMauiAs(entry, text, s.Value)) {
		text = maui.FormatSetting(entry.Scope, s)
	}
	if entry.Type == schema.Time || entry.Type == schema.Size || entry.Type == schema.Boolean {
		return lang.Quote(text)
	}
	return lang.FormatAtom(text)
}

// isParsedByMauiAs reports whether Maui reads text, as the value of the setting entry, as expected.
func isParsedByMauiAs(entry *schema.Setting, text string, expected policy.Value) bool {
	actual, err := readmaui.ParseEffectiveValue(entry, text)
	return err == nil && policy.AreEqual(actual, expected)
}
