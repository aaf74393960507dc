package lsp

import (
	"strings"

	"go.lsp.dev/protocol"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// completeSettingName returns the names of the native settings of scope, as replacements for the word in the range at.
// If offset is after the dot of a Torque attribute, it returns the names of resources.
func completeSettingName(scope schema.Scope, at diag.Range, offset int) completionContext {
	if name, resource, hasResource := at.Cut("."); hasResource && scope.IsTorque() {
		at = name
		if offset > name.End {
			at, scope = resource, schema.Resource
		}
	}
	current := completionContext{wordRange: at}
	for _, entry := range schema.ListSettings(scope) {
		current.items = append(current.items, newSettingItem(&entry))
	}
	return current
}

// newSettingItem returns the item that documents a catalogue entry. A setting that is obsolete, read-only, without effect, an
// alias, or refused by qmgr is hidden from completion.
func newSettingItem(entry *schema.Setting) completionItem {
	var lines []string
	for _, remark := range []struct {
		applies bool
		text    string
	}{
		{entry.Note != "", entry.Note},
		{len(entry.Values) > 0, "Values: " + strings.Join(entry.Values, ", ")},
		{entry.Syntax != "", "Syntax: " + entry.Syntax},
		{entry.Default+entry.DefaultNote != "", "Default: " + strings.Trim(entry.Default+"; "+entry.DefaultNote, "; ")},
		{entry.Scope.IsSlurm() && len(entry.DefaultSince) > 0, "The default differs in newer releases."},
		{entry.HasNoEffect(), "It has no effect on a Torque and Maui cluster."},
		{entry.Effect == schema.Partly, "It works only in part."},
		{entry.AliasOf != "", "An old name for " + entry.AliasOf + "."},
		{entry.QueueType != "", "For " + entry.QueueType + " queues."},
		{entry.ReadOnly, "It is read-only."},
		{entry.Refused != "", "qmgr refuses it: " + entry.Refused},
		{entry.IgnoredSince != "", "Ignored since Slurm " + entry.IgnoredSince + "."},
	} {
		if remark.applies {
			lines = append(lines, remark.text)
		}
	}
	product := "Torque"
	if entry.Scope.IsSlurm() {
		product = "Slurm"
	}
	lines = append(lines, describeReleases(product, entry.Since, entry.Until)...)
	isObsolete := entry.Scope.IsSlurm() && entry.Until+entry.IgnoredSince != ""
	return completionItem{
		word: entry.Name, detail: string(entry.Type) + " (" + string(entry.Scope) + ")", documentation: strings.Join(lines, "\n"),
		itemKind: protocol.CompletionItemKindProperty, isHidden: isObsolete || entry.HasNoEffect() || entry.AliasOf != "" || entry.ReadOnly || entry.Refused != "",
	}
}

// describeReleases returns a sentence for each bound of a range of releases. "" is no bound.
func describeReleases(product, since, until string) (sentences []string) {
	if since != "" {
		sentences = append(sentences, "Since "+product+" "+since+".")
	}
	if until != "" {
		sentences = append(sentences, "Removed after "+product+" "+until+".")
	}
	return sentences
}

// completeSettingValue returns the enumerated values of the named native setting, and the kind of symbol that its value refers
// to, as replacements for the word in the range at. booleans are the words for true and false in the file's syntax.
func completeSettingValue(scope schema.Scope, name string, at diag.Range, booleans ...string) completionContext {
	name, _, _ = strings.Cut(name, "[")
	current := completionContext{wordRange: at, symbolKind: getValueSymbolKind(name)}
	entry := schema.Lookup(scope, name)
	if entry == nil {
		return current
	}
	words := entry.Values
	settingItem := newSettingItem(entry)
	if entry.Type == schema.Boolean {
		words = booleans
	}
	for _, word := range words {
		current.items = append(current.items, completionItem{word: word, detail: "a value of " + entry.Name, documentation: settingItem.documentation, itemKind: protocol.CompletionItemKindEnumMember})
	}
	return current
}
