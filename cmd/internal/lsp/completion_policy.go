package lsp

import (
	"cmp"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// completePolicy returns the word at offset in a policy, and the keys, keywords or values that are valid there.
func completePolicy(file *diag.File, offset int) completionContext {
	token, ok := lang.FindTokenAt(file, offset)
	if !ok {
		return completionContext{}
	}
	block := newBlockSchemaCache().getSchema(token.Block)
	current := completionContext{wordRange: token.InnerRange()}
	if token.IsReference() {
		return completionContext{wordRange: token.Range.From(1), symbolKind: constantSymbol}
	}
	if before := token.Range.Start; token.Text == "" && strings.HasSuffix(file.Text[:before], "$") {
		return completionContext{wordRange: token.Range, symbolKind: constantSymbol}
	}
	switch token.Role {
	case lang.KeyRole:
		for _, scope := range block.scopes {
			scoped := completeSettingName(scope, token.InnerRange(), offset)
			current.wordRange = scoped.wordRange
			current.items = append(current.items, scoped.items...)
		}
		current.items = append(current.items, listKeyItems(block.keys, token)...)
	case lang.NameRole:
		if slices.Contains(block.scopes, schema.Parameter) {
			current.symbolKind = getIndexSymbolKind(token.Key)
		} else if len(block.getChild(token.Key).scopes) > 0 {
			current.items = []completionItem{{word: "override", documentation: "these settings may replace derived ones", itemKind: protocol.CompletionItemKindKeyword}}
		}
	case lang.ExtendsRole:
		current.items = []completionItem{{word: "extends", documentation: "inherits the keys of a template", itemKind: protocol.CompletionItemKindKeyword}}
	case lang.ParentRole:
		current.symbolKind = templateSymbol
	case lang.ValueRole:
		current = completePolicyValue(block, token)
	}
	return current
}

// listKeyItems returns the keys of a block, those that match the token's form (assignment or block) first:
// in a cluster block, torque is both.
func listKeyItems(keys []typecheck.Key, token lang.TokenContext) []completionItem {
	isAssignment := strings.HasPrefix(strings.TrimLeft(token.Range.File.Text[token.Range.End:], " \t"), "=")
	var first, rest []completionItem
	for _, key := range keys {
		item := completionItem{word: key.Name, detail: cmp.Or(key.ValueDescription, "a block"), documentation: key.Doc, itemKind: protocol.CompletionItemKindProperty}
		if key.ValueDescription == "" {
			item.itemKind = protocol.CompletionItemKindStruct
		}
		if isAssignment == (key.ValueDescription != "") {
			first = append(first, item)
		} else {
			rest = append(rest, item)
		}
	}
	return append(first, rest...)
}

// completePolicyValue returns the values that are valid for the assignment at token, in a block with the given schema.
func completePolicyValue(block *blockSchema, token lang.TokenContext) completionContext {
	current := completionContext{wordRange: token.InnerRange(), symbolKind: block.getReferencedKind(token.Key)}
	if token.Key == "features" {
		current.symbolKind = featureSymbol
	}
	for _, scope := range block.scopes {
		scoped := completeSettingValue(scope, token.Key, current.wordRange, "true", "false")
		current.items = append(current.items, scoped.items...)
		current.symbolKind = cmp.Or(current.symbolKind, scoped.symbolKind)
	}
	for _, key := range block.keys {
		if key.Name != token.Key {
			continue
		}
		for _, word := range key.EnumValues {
			current.items = append(current.items, completionItem{word: word, detail: "a value of " + key.Name, documentation: key.Doc, itemKind: protocol.CompletionItemKindEnumMember})
		}
	}
	current.items = append(current.items, completionItem{word: "none", documentation: "clears an inherited value", itemKind: protocol.CompletionItemKindKeyword})
	return current
}
