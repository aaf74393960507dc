package expand

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// BaseVariant is the name of a policy without any of its variants.
const BaseVariant = "default"

// maxVariantCount bounds the cost of check, which compiles the policy once for each variant.
const maxVariantCount = 32

// selectVariant removes the variant blocks from items, and returns the contents of the one named e.Variant. It lists the names of all valid
// variants in e.Variants, and reports the invalid ones.
func (e *Expander) selectVariant(items []*lang.Item) (base, selected []*lang.Item) {
	base, variants := extractBlocks(items, "variant")
	definitions := map[string]diag.Range{}
	for _, variant := range variants {
		if !e.checkVariantHeading(variant) || !e.errors.AddUniqueName(definitions, "variant "+variant.Name.Text, variant.Range) {
			continue
		}
		e.Variants = append(e.Variants, variant.Name.Text)
		contents, nestedVariants := extractBlocks(variant.Items, "variant")
		for _, nested := range nestedVariants {
			e.errors.ReportError(errorlist.RuleUnknownKey, nested.Range, "", "a variant cannot contain a variant")
		}
		if variant.Name.Text == e.Variant {
			selected = contents
		}
	}
	return base, selected
}

// checkVariantHeading reports an invalid heading, and returns whether it is valid. A variant after the first maxVariantCount is
// invalid too.
func (e *Expander) checkVariantHeading(variant *lang.Item) bool {
	switch {
	case variant.Value != nil && variant.Value.IsInvalid():
	case variant.Name == nil || variant.Parent != nil:
		e.errors.ReportError(errorlist.RuleBadName, variant.Range, "write variant NAME { ... }", "a variant has one name and no template")
	case variant.Name.Text == BaseVariant:
		e.errors.ReportError(errorlist.RuleBadName, variant.Name.Range, "", "%s is the name of the policy without a variant", BaseVariant)
	case !naming.Block.IsValid(variant.Name.Text):
		e.errors.ReportError(errorlist.RuleBadName, variant.Name.Range, "", "the variant name %.70q %s", variant.Name.Text, naming.Block.DescribeViolation(variant.Name.Text))
	case len(e.Variants) == maxVariantCount:
		e.errors.ReportError(errorlist.RulePastLimit, variant.Range, "", "a policy may have at most %d variants", maxVariantCount)
	default:
		return true
	}
	return false
}

// removeDeclarations returns items without the declarations that a variant's remove blocks list, as KIND = NAMES. If there is
// such a block, it also splits host blocks by host. It reports each name that items does not declare.
func (e *Expander) removeDeclarations(items, removeBlocks []*lang.Item) []*lang.Item {
	if len(removeBlocks) == 0 {
		return items
	}
	items = splitHostBlocks(items)
	isDeclared := map[itemKey]bool{}
	for _, item := range items {
		isDeclared[getItemKey(item)] = true
	}
	isRemoved := map[itemKey]bool{}
	for _, assignment := range e.readAssignments(removeBlocks) {
		var removed []*lang.Item
		for _, term := range assignment.Value.Terms {
			removed = append(removed, &lang.Item{Key: assignment.Key, Name: &term.Atom})
		}
		for _, item := range splitHostBlocks(removed) {
			isRemoved[getItemKey(item)] = true
			if !isDeclared[getItemKey(item)] {
				e.errors.ReportError(errorlist.RuleUndefined, item.Name.Range, "", "the policy declares no %.70s %.70q to remove", item.Key.Text, item.Name.Text)
			}
		}
	}
	return slices.DeleteFunc(items, func(item *lang.Item) bool { return isRemoved[getItemKey(item)] })
}

// mergeVariant merges the declarations of a variant over items, and modifies both. "KIND = none" removes the unnamed blocks of
// that kind. If the variant has a host block, those of both are split by host.
func mergeVariant(items, variant []*lang.Item) []*lang.Item {
	if len(variant) == 0 {
		return items
	}
	var overlay []*lang.Item
	topLevelKeys := typecheck.ListTopLevelKeys()
	for _, item := range variant {
		key := typecheck.FindKey(topLevelKeys, item.Key.Text, true)
		if key != nil && !key.IsNamed && item.Value != nil && item.Value.Is("none") {
			items, _ = extractBlocks(items, key.Name)
		} else {
			overlay = append(overlay, item)
		}
	}
	if slices.ContainsFunc(overlay, isHostBlock) {
		items, overlay = splitHostBlocks(items), splitHostBlocks(overlay)
	}
	return Merge(items, overlay)
}
