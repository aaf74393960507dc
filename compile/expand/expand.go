// Package expand rewrites the syntax tree of a policy to plain declarations, before type checking. It merges
// a variant, substitutes constants, repeats a declaration for a list of names, and reads the inventory.
package expand

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// maxCopyCount bounds the items and terms that constants and lists of names may add to a policy.
const maxCopyCount = 2_000_000

// Expander expands one policy, once.
type Expander struct {
	// Variant is the variant to merge. "" and BaseVariant select none.
	Variant string
	// ReadFile reads the inventory file that policyFile names. It must confine name to the policy's directory.
	ReadFile func(policyFile *diag.File, name string) (*diag.File, error)
	// ConstantOverrides are constants blocks that take precedence over those of the policy and of the variant.
	ConstantOverrides []*lang.Item

	// Variants receives the names of the declared variants.
	Variants []string
	// Files receives the inventory files that were read.
	Files []*diag.File

	errors           errorlist.List
	constants        map[string]*lang.Item
	constantsByRange map[diag.Range]*lang.Item // by the range of each reference
	copyCount        int
}

// Rewrite is a typecheck.Rewriter: it applies the selected variant, substitutes constants and expands the inventory files. It modifies
// items, and fills e.Variants and e.Files.
func (e *Expander) Rewrite(items []*lang.Item) ([]*lang.Item, diag.Findings) {
	items, variant := e.selectVariant(items)
	items, constantBlocks := extractBlocks(items, "constants")
	variant, variantConstantBlocks := extractBlocks(variant, "constants")
	e.defineConstants(constantBlocks, variantConstantBlocks)
	items = e.substituteConstants(items)
	variant, removals := extractBlocks(e.substituteConstants(variant), "remove")
	items = e.removeDeclarations(items, removals)
	items = e.applyInventory(mergeVariant(items, variant))
	return items, e.errors.Findings
}

// AnnotateFindings adds the definition of the constant to each finding that points at a reference to one.
func (e *Expander) AnnotateFindings(findings diag.Findings) {
	for i, finding := range findings {
		if constant := e.constantsByRange[finding.Range]; constant != nil {
			findings[i].Related = append(findings[i].Related, diag.Related{Range: constant.Range, Message: "the value of the constant"})
		}
	}
}

// extractBlocks separates the items with the given key from the others.
func extractBlocks(items []*lang.Item, key string) (others, blocks []*lang.Item) {
	for _, item := range items {
		if item.Key.Text == key {
			blocks = append(blocks, item)
		} else {
			others = append(others, item)
		}
	}
	return others, blocks
}

// readAssignments returns the assignments of unnamed blocks, and reports every other item and each repeated key.
func (e *Expander) readAssignments(blocks []*lang.Item) []*lang.Item {
	var assignments []*lang.Item
	definitions := map[string]diag.Range{}
	for _, block := range blocks {
		kind := block.Key.Text
		hasSyntaxError := block.Value != nil && block.Value.IsInvalid()
		isPlainBlock := block.Value == nil && block.Name == nil && block.Names == nil && block.Parent == nil
		if !hasSyntaxError && !isPlainBlock {
			e.errors.ReportError(errorlist.RuleWrongType, block.Range, "write "+kind+" { ... }", "%s is a block with no name and no template", kind)
		}
		for _, item := range block.Items {
			if item.Value == nil {
				e.errors.ReportError(errorlist.RuleWrongType, item.Range, "write NAME = value", "%s cannot contain a block", kind)
			} else if e.errors.AddUniqueName(definitions, item.Key.Text, item.Key.Range) {
				assignments = append(assignments, item)
			}
		}
	}
	return assignments
}

// cloneItem returns a copy of item and of all its nested items. Their Value, Name, Names and Parent are shared with the
// original.
func cloneItem(item *lang.Item) *lang.Item {
	clone := *item
	clone.Items = slices.Clone(item.Items)
	for i, child := range clone.Items {
		clone.Items[i] = cloneItem(child)
	}
	return &clone
}

// countItems returns the number of items in the tree of item, including item itself.
func countItems(item *lang.Item) int {
	count := 1
	for _, child := range item.Items {
		count += countItems(child)
	}
	return count
}
