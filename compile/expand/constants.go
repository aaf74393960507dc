package expand

import (
	"maps"
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// defineConstants fills e.constants from the policy's constants blocks, then from variantBlocks, then from e.ConstantOverrides.
// The last two may change a constant but not declare one, so that a typo is an error. It reports and skips a constant with an
// invalid name.
func (e *Expander) defineConstants(blocks, variantBlocks []*lang.Item) {
	e.constants = map[string]*lang.Item{}
	e.constantsByRange = map[diag.Range]*lang.Item{}
	for _, constant := range e.readAssignments(blocks) {
		if err := lang.CheckConstantName(constant.Key.Text); err != nil {
			e.errors.ReportError(errorlist.RuleBadName, constant.Key.Range, "", "%v", err)
			continue
		}
		e.defineConstant(constant)
	}
	for _, constant := range slices.Concat(e.readAssignments(variantBlocks), e.readAssignments(e.ConstantOverrides)) {
		if e.resolveConstant(constant.Key.Text, constant.Key.Range) != nil {
			e.defineConstant(constant)
		}
	}
}

// defineConstant adds or replaces a constant. If it refers to another, that is reported, and its value becomes invalid.
func (e *Expander) defineConstant(constant *lang.Item) {
	e.constants[constant.Key.Text] = constant
	if i := slices.IndexFunc(constant.Value.Terms, hasReference); i >= 0 {
		e.errors.ReportError(errorlist.RuleWrongType, constant.Value.Terms[i].FullRange(), "join lists where they are used, as in [$staff, $students]", "a constant cannot refer to another constant")
		constant.Value = &lang.Value{Range: constant.Value.Range}
	}
}

func hasReference(term lang.Term) bool {
	return term.IsReference() || term.To != nil && term.To.IsReference()
}

// resolveConstant returns the named constant, or reports an error at location and returns nil.
func (e *Expander) resolveConstant(name string, location diag.Range) *lang.Item {
	constant := e.constants[name]
	if constant == nil && !e.errors.IsAborted {
		help := diag.FormatSuggestion(name, slices.Sorted(maps.Keys(e.constants)))
		if help == "" {
			help = "declare it in a top-level constants block"
		}
		e.errors.ReportError(errorlist.RuleUndefined, location, help, "there is no constant %.70q", name)
	}
	return constant
}

// substituteConstants replaces each reference in items, and repeats each block that has a list of names. It modifies items.
func (e *Expander) substituteConstants(items []*lang.Item) []*lang.Item {
	expanded := make([]*lang.Item, 0, len(items))
	for _, item := range items {
		if item.Value != nil {
			item.Value = e.resolveValue(item.Value)
			expanded = append(expanded, item)
			continue
		}
		item.Items = e.substituteConstants(item.Items)
		if item.Parent != nil {
			item.Parent = e.resolveAtom(*item.Parent)
		}
		if item.Name != nil && item.Name.IsReference() {
			item.Names = &lang.Value{Range: item.Name.Range, Terms: []lang.Term{{Atom: *item.Name}}}
		}
		if item.Names == nil {
			expanded = append(expanded, item)
		} else {
			expanded = append(expanded, e.repeatForNames(item)...)
		}
	}
	return expanded
}

// repeatForNames returns one copy of block for each of its Names. It returns nil if the copies would exceed maxCopyCount. It
// reports and skips a name that is a range.
func (e *Expander) repeatForNames(block *lang.Item) []*lang.Item {
	names := e.resolveValue(block.Names).Terms
	if !e.tryCountCopies(len(names)*countItems(block), block.Range) {
		return nil
	}
	var copies []*lang.Item
	for _, name := range names {
		if name.To != nil {
			e.errors.ReportError(errorlist.RuleWrongType, name.FullRange(), "", "a list of names cannot contain a range")
			continue
		}
		clone := cloneItem(block)
		clone.Name = &name.Atom
		clone.Names = nil
		copies = append(copies, clone)
	}
	return copies
}

// resolveValue returns value without references to constants, or value itself if it has none. A list constant inside a list
// adds its items to it. Every new term has the range of the reference. The result is an invalid value after an error.
func (e *Expander) resolveValue(value *lang.Value) *lang.Value {
	if !slices.ContainsFunc(value.Terms, hasReference) {
		return value
	}
	resolved := &lang.Value{Range: value.Range, IsList: value.IsList}
	for _, term := range value.Terms {
		replacement := e.resolveTerm(term)
		if replacement.IsInvalid() {
			return &lang.Value{Range: value.Range}
		}
		resolved.IsList = resolved.IsList || replacement.IsList
		resolved.Terms = append(resolved.Terms, replacement.Terms...)
	}
	return resolved
}

// resolveTerm returns the value of one term, with a reference at either end of a range resolved. The result is an invalid value after an
// error.
func (e *Expander) resolveTerm(term lang.Term) *lang.Value {
	if term.To == nil {
		return e.resolveReference(term.Atom)
	}
	from, to := e.resolveAtom(term.Atom), e.resolveAtom(*term.To)
	if from == nil || to == nil {
		return &lang.Value{}
	}
	return &lang.Value{Terms: []lang.Term{{Atom: *from, To: to}}}
}

// resolveAtom resolves an atom where a list or a range is not valid. It returns nil after an error.
func (e *Expander) resolveAtom(atom lang.Atom) *lang.Atom {
	value := e.resolveReference(atom)
	if value.IsInvalid() {
		return nil
	}
	if value.IsList || value.Terms[0].To != nil {
		e.errors.ReportError(errorlist.RuleWrongType, atom.Range, "", "expected one value, and %s is a list or a range", atom.Text)
		return nil
	}
	return &value.Terms[0].Atom
}

// resolveReference returns a copy of the value of the constant that atom refers to, or else atom itself. The result is an
// invalid value after an error. It counts the copied terms towards maxCopyCount, and records the reference in
// e.constantsByRange.
func (e *Expander) resolveReference(atom lang.Atom) *lang.Value {
	if !atom.IsReference() {
		return &lang.Value{Terms: []lang.Term{{Atom: atom}}}
	}
	constant := e.resolveConstant(atom.Text[1:], atom.Range)
	if constant == nil || !e.tryCountCopies(len(constant.Value.Terms), atom.Range) {
		return &lang.Value{}
	}
	e.constantsByRange[atom.Range] = constant
	value := &lang.Value{IsList: constant.Value.IsList, Terms: slices.Clone(constant.Value.Terms)}
	for i := range value.Terms {
		term := &value.Terms[i]
		term.Range = atom.Range
		if term.To != nil {
			term.To = &lang.Atom{Text: term.To.Text, Quoted: term.To.Quoted, Range: atom.Range}
		}
	}
	return value
}

// tryCountCopies counts copied items or terms, and returns whether the total is within maxCopyCount. If it is not, it aborts the check with an
// error at location.
func (e *Expander) tryCountCopies(count int, location diag.Range) bool {
	e.copyCount += count
	if e.copyCount > maxCopyCount {
		e.errors.Abort(location, "constants and lists of names may add at most %d items to a policy", maxCopyCount)
	}
	return e.copyCount <= maxCopyCount
}
