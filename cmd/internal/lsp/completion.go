package lsp

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// completionItem is a word that is valid at some position. Completion lists the items, and hover
// documents the one that matches the word at the cursor.
type completionItem struct {
	word, detail  string
	documentation string // plain text
	itemKind      protocol.CompletionItemKind
	isHidden      bool // shown by hover, but not by completion
}

// completionContext is the word at the cursor, possibly empty, and the items that can replace it.
type completionContext struct {
	wordRange  diag.Range
	items      []completionItem
	symbolKind symbolKind // the site's symbols of this kind are valid too
}

// newCompletionItems returns an item of the given kind, without documentation, for each word.
func newCompletionItems(kind protocol.CompletionItemKind, words ...string) []completionItem {
	items := make([]completionItem, len(words))
	for i, word := range words {
		items[i] = completionItem{word: word, itemKind: kind}
	}
	return items
}

// findCompletionContext returns the word at a byte offset, and the items that are valid there in the document's
// language.
func (d *document) findCompletionContext(offset int) completionContext {
	switch fileType := d.detectType(); fileType {
	case source.Policy:
		return completePolicy(d.File, offset)
	case source.Maui:
		return completeMaui(d.File, offset)
	case source.Qmgr:
		return completeQmgr(d.File, offset)
	case source.Nodes:
		return completeNodes(d.File, offset)
	case source.SlurmConf, source.SlurmGres, source.SlurmCgroup, source.SlurmTopology, source.SlurmDBD:
		return completeSlurm(schema.Scope(fileType.FileName()), d.File, offset)
	}
	return completionContext{}
}

// handleCompletion returns the distinct items that are valid at the position, starting with the site's own symbols. It omits
// hidden items, and does not filter by the typed prefix.
func (s *server) handleCompletion(_ context.Context, p *protocol.CompletionParams) (any, error) {
	list := &protocol.CompletionList{Items: []protocol.CompletionItem{}}
	d := s.documents[p.TextDocument.URI]
	if d == nil {
		return list, nil
	}
	current := d.findCompletionContext(d.toOffset(p.Position))
	if current.symbolKind != "" {
		current.items = append(s.buildSymbolIndex(d).listSymbolItems(current), current.items...)
	}
	seen := map[string]bool{}
	for _, candidate := range current.items {
		if candidate.isHidden || seen[candidate.word] {
			continue
		}
		seen[candidate.word] = true
		item := protocol.CompletionItem{Label: candidate.word, Kind: candidate.itemKind, TextEdit: &protocol.TextEdit{Range: d.toRange(current.wordRange), NewText: candidate.word}}
		if candidate.detail != "" {
			item.Detail = protocol.NewOptional(candidate.detail)
		}
		if candidate.documentation != "" {
			item.Documentation = protocol.String(candidate.documentation)
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}

// listSymbolItems returns an item for each symbol of the context's kind that the site declares, except one whose
// declaration is at the cursor. For features, it includes the node classes.
func (index symbolIndex) listSymbolItems(current completionContext) (items []completionItem) {
	declared := index.listDeclarations(current.symbolKind)
	if current.symbolKind == featureSymbol {
		maps.Copy(declared, index.listDeclarations(nodeClassSymbol))
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		if at := declared[name]; at.Start != current.wordRange.Start || at.File.Name != current.wordRange.File.Name {
			items = append(items, newDeclarationItem(at))
		}
	}
	return items
}

// newDeclarationItem returns the item for the name that is declared in the range at, with its location and its source
// line.
func newDeclarationItem(at diag.Range) completionItem {
	line, _ := at.Position()
	return completionItem{
		word: strings.ToValidUTF8(at.Text(), "?"), itemKind: protocol.CompletionItemKindReference,
		detail:        fmt.Sprintf("%s:%d", path.Base(at.File.Name), line),
		documentation: strings.ToValidUTF8(fmt.Sprintf("%.200s", at.Line().Trim().Text()), "?"),
	}
}

// handleHover returns the documentation of the key or value at the position, or else the declaration of the symbol
// there, or nil.
func (s *server) handleHover(_ context.Context, p *protocol.HoverParams) (any, error) {
	d := s.documents[p.TextDocument.URI]
	if d == nil {
		return nil, nil
	}
	newHover := func(at diag.Range, candidate completionItem) (any, error) {
		text := strings.TrimSpace(strings.TrimSuffix(candidate.word+": "+candidate.detail, ": ") + "\n\n" + candidate.documentation)
		return &protocol.Hover{Range: new(d.toRange(at)), Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: text}}, nil
	}
	current := d.findCompletionContext(d.toOffset(p.Position))
	for _, isEqual := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		if i := slices.IndexFunc(current.items, func(candidate completionItem) bool {
			return isEqual(candidate.word, current.wordRange.Text()) && candidate.detail+candidate.documentation != ""
		}); i >= 0 {
			return newHover(current.wordRange, current.items[i])
		}
	}
	index, name, _ := s.findSymbolAt(p.TextDocumentPositionParams)
	if at := index.listDeclarations(name.kind)[name.nameRange.Text()]; at.IsValid() {
		return newHover(name.nameRange, newDeclarationItem(at))
	}
	return nil, nil
}
