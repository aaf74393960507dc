package lsp

import (
	"context"
	"fmt"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// symbolIndex holds every symbol reference in the site of a document.
type symbolIndex struct {
	locator
	symbolReferences
	policies  []*diag.File
	inputs    []source.Input
	readError error // set if the other files of the site could not be read
}

// fileReferences caches the references of a file until its text changes.
type fileReferences struct {
	text string
	symbolReferences
}

// buildSymbolIndex indexes the site that contains d, or d alone if it belongs to none. It reuses the references of unchanged
// files from s.referenceCache, and replaces that cache. A failure to read the site is in the result's readError.
func (s *server) buildSymbolIndex(d *document) symbolIndex {
	snapshot := s.snapshotDirectory(d.directory)
	index := symbolIndex{locator: newLocator(snapshot.Buffers)}
	index.mappers[d.Name] = d.positionMapper
	var inputs []source.Input
	if d.directory != "" {
		inputs, index.readError = snapshot.collectInputs(s.Files, d.directory)
	}
	inputs = appendIncludedFiles(inputs)
	if !containsFile(inputs, d.Name) {
		inputs = []source.Input{{Type: d.detectType(), File: d.File}}
	}
	index.inputs = inputs
	cache := map[string]fileReferences{}
	for _, input := range inputs {
		cached := s.referenceCache[input.File.Name]
		if cached.text != input.File.Text {
			cached = fileReferences{text: input.File.Text, symbolReferences: findSymbolReferences(input)}
		}
		cache[input.File.Name] = cached
		index.symbolReferences = append(index.symbolReferences, cached.symbolReferences...)
		if input.Type == source.Policy {
			index.policies = append(index.policies, input.File)
		}
	}
	s.referenceCache = cache
	index.resolveClassFeatures()
	return index
}

// resolveClassFeatures changes, in place, each reference to a feature into one to the node class of the same name,
// unless a node declares that feature.
func (references symbolReferences) resolveClassFeatures() {
	classes, listed := references.listDeclarations(nodeClassSymbol), references.listDeclarations(featureSymbol)
	for i, used := range references {
		if name := used.nameRange.Text(); used.kind == featureSymbol && classes[name].IsValid() && !listed[name].IsValid() {
			references[i].kind = nodeClassSymbol
		}
	}
}

// listDeclarations returns the first declaration of each symbol of a kind, by name.
func (references symbolReferences) listDeclarations(kind symbolKind) map[string]diag.Range {
	first := map[string]diag.Range{}
	for _, reference := range references {
		if reference.isDeclaration && reference.kind == kind && !first[reference.nameRange.Text()].IsValid() {
			first[reference.nameRange.Text()] = reference.nameRange
		}
	}
	return first
}

// filterByName returns the references to the symbol with the given kind and name, including its declarations.
func (references symbolReferences) filterByName(kind symbolKind, name string) symbolReferences {
	return slices.DeleteFunc(slices.Clone(references), func(other symbolReference) bool { return other.kind != kind || other.nameRange.Text() != name })
}

// findAtOffset returns the reference at a byte offset of d, and whether there is one.
func (references symbolReferences) findAtOffset(d *document, offset int) (symbolReference, bool) {
	for _, found := range references {
		if found.nameRange.Start <= offset && offset <= found.nameRange.End && found.nameRange.File.Name == d.Name {
			return found, true
		}
	}
	return symbolReference{}, false
}

// findSymbolAt returns the symbol reference at a position, and the index of its site. ok is false if there is none,
// or if the document is not open.
func (s *server) findSymbolAt(p protocol.TextDocumentPositionParams) (index symbolIndex, current symbolReference, ok bool) {
	if d := s.documents[p.TextDocument.URI]; d != nil {
		index = s.buildSymbolIndex(d)
		current, ok = index.findAtOffset(d, d.toOffset(p.Position))
	}
	return index, current, ok
}

// handleDefinition returns the first declaration of the symbol at the position, or nil.
func (s *server) handleDefinition(_ context.Context, p *protocol.DefinitionParams) (any, error) {
	index, current, _ := s.findSymbolAt(p.TextDocumentPositionParams)
	if at := index.listDeclarations(current.kind)[current.nameRange.Text()]; at.IsValid() {
		return []protocol.Location{index.toLocation(at)}, nil
	}
	return nil, nil
}

// handleReferences returns every use in the site of the symbol at the position, and its declarations if the client asks
// for them.
func (s *server) handleReferences(_ context.Context, p *protocol.ReferenceParams) (any, error) {
	index, current, _ := s.findSymbolAt(p.TextDocumentPositionParams)
	locations := []protocol.Location{}
	for _, reference := range index.filterByName(current.kind, current.nameRange.Text()) {
		if !reference.isDeclaration || p.Context.IncludeDeclaration {
			locations = append(locations, index.toLocation(reference.nameRange))
		}
	}
	return locations, nil
}

// newRequestError returns an error with the protocol's code RequestFailed, whose message the editor shows.
func newRequestError(format string, args ...any) error {
	return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), fmt.Sprintf(format, args...))
}

// findRenameTarget returns the symbol at a position, with the index of its site. It fails for a feature, for a name that also
// occurs in a constant or an inventory, and if the site cannot be read. It also fails if the position has no symbol.
func (s *server) findRenameTarget(p protocol.TextDocumentPositionParams) (symbolIndex, symbolReference, error) {
	index, current, ok := s.findSymbolAt(p)
	switch {
	case !ok || current.kind == featureSymbol:
		return index, current, newRequestError("only a queue, route, node class, template, QOS, reservation or constant can be renamed")
	case index.isIndirectlyNamed(current):
		return index, current, newRequestError("%s also occurs in a constant or in the inventory, so rename it by hand", current.nameRange.Text())
	case index.readError != nil:
		return index, current, newRequestError("the rest of the site cannot be read: %v", index.readError)
	}
	return index, current, nil
}

// isIndirectlyNamed reports whether the value of a constant, or a word of an inventory file, is the name of symbol. The index
// cannot tell which kind of symbol such a word refers to. It is false if symbol is itself a constant.
func (index symbolIndex) isIndirectlyNamed(symbol symbolReference) bool {
	if symbol.kind == constantSymbol {
		return false
	}
	name := symbol.nameRange.Text()
	for _, input := range index.inputs {
		if input.Type != source.Policy {
			continue
		}
		for token := range lang.IterateTokens(input.File) {
			switch {
			case token.Role != lang.ValueRole || token.Block == nil:
			case token.Block.Key == "constants" && token.Text == name:
				return true
			case token.Block.Key == "inventory" && input.Include != nil:
				file, err := input.Include(token.Text)
				if err == nil && slices.ContainsFunc(file.FullRange().FieldsAny(diag.Whitespace+`,;|"`), func(word diag.Range) bool { return word.Text() == name }) {
					return true
				}
			}
		}
	}
	return false
}

// handlePrepareRename returns the range of the symbol at the position, or an error if it cannot be renamed.
func (s *server) handlePrepareRename(_ context.Context, p *protocol.PrepareRenameParams) (any, error) {
	index, current, err := s.findRenameTarget(p.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	return new(index.toLocation(current.nameRange).Range), nil
}

// handleRename returns the edits that rename the symbol at the position throughout its site. It fails if the new name
// is invalid or taken, or if a compressed file has the old one.
func (s *server) handleRename(_ context.Context, p *protocol.RenameParams) (any, error) {
	index, current, err := s.findRenameTarget(p.TextDocumentPositionParams)
	if err != nil {
		return nil, err
	}
	if err := typecheck.CheckName(string(current.kind), p.NewName, index.policies); err != nil {
		return nil, newRequestError("%v", err)
	}
	existing := index.listDeclarations(current.kind)[p.NewName]
	if current.kind == nodeClassSymbol {
		existing = existing.Or(index.listDeclarations(featureSymbol)[p.NewName])
	}
	if existing.IsValid() && p.NewName != current.nameRange.Text() {
		return nil, newRequestError("the name %q is taken, at %s", p.NewName, existing)
	}
	var edits []diag.Edit
	for _, reference := range index.filterByName(current.kind, current.nameRange.Text()) {
		if isCompressed(reference.nameRange.File) {
			return nil, newRequestError("the name occurs in %s, which is compressed", reference.nameRange.File.Name)
		}
		edits = append(edits, diag.Edit{Range: reference.nameRange, Text: p.NewName})
	}
	return &protocol.WorkspaceEdit{Changes: index.toTextEdits(edits)}, nil
}
