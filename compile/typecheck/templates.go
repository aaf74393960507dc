package typecheck

import (
	"math"
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// readWithTemplates reads a declaration's templates, the most distant first, and then the declaration
// itself, all through the same keys. Later values overwrite earlier ones, which implements extends. It marks the
// declaration in c.hasErrors if it or one of its templates has an error.
func (c *checker) readWithTemplates(blockName string, keys []Key, item *lang.Item) {
	reportCount := c.ReportCount
	for _, layer := range slices.Backward(c.resolveTemplateChain(item)) {
		c.readItems(blockName, keys, layer.Items)
		if slices.ContainsFunc(layer.Items, hasSyntaxError) {
			c.hasErrors[item.Range] = true
		}
	}
	if c.ReportCount > reportCount {
		c.hasErrors[item.Range] = true
	}
}

// hasInvalidValue reports whether item is an assignment whose value the parser has reported.
func hasInvalidValue(item *lang.Item) bool { return item.Value != nil && item.Value.IsInvalid() }

// hasSyntaxError reports whether item, or an item inside it, has an invalid value.
func hasSyntaxError(item *lang.Item) bool {
	return hasInvalidValue(item) || slices.ContainsFunc(item.Items, hasSyntaxError)
}

// resolveTemplateChain returns item followed by its templates, the nearest first, and marks them as used. It reports an
// undefined template, a cycle or an overlong chain, and ends the list there.
func (c *checker) resolveTemplateChain(item *lang.Item) []*lang.Item {
	chain := []*lang.Item{item}
	for item.Parent != nil {
		parent := c.ResolveReference(*item.Parent, "template")
		switch {
		case parent == nil:
			return chain
		case slices.Contains(chain, parent):
			c.ReportError(errorlist.RuleConflict, item.Parent.Range, "", "template %q extends itself", item.Parent.Text)
			return chain
		case len(chain) > lang.MaxNesting:
			c.Abort(item.Parent.Range, "templates extend each other more than %d deep", lang.MaxNesting)
			return chain
		}
		c.isTemplateUsed[parent] = true
		chain = append(chain, parent)
		item = parent
	}
	return chain
}

// checkTemplateChains reports undefined parents, cycles and overlong chains among the templates, before any is applied. It
// marks each template that another extends as used.
func (c *checker) checkTemplateChains() {
	for _, template := range c.Declarations["template"].All() {
		if !c.isTemplateUsed[template] && !c.IsAborted {
			c.resolveTemplateChain(template)
		}
	}
}

// checkUnusedTemplates checks each template that nothing extends as every kind of declaration, and
// reports the findings of the kind that has the fewest. An unknown key counts twice.
func (c *checker) checkUnusedTemplates() {
	for _, template := range c.Declarations["template"].All() {
		if c.isTemplateUsed[template] || c.IsAborted {
			continue
		}
		var bestFindings diag.Findings
		bestScore := math.MaxInt
		for _, kind := range listDeclarationKinds() {
			findings := c.checkTemplateAs(kind, template)
			score := len(findings)
			for _, finding := range findings {
				if finding.Rule == errorlist.RuleUnknownKey {
					score++
				}
			}
			if score < bestScore {
				bestScore = score
				bestFindings = findings
			}
			if score == 0 {
				break
			}
		}
		for _, finding := range bestFindings {
			c.AddFinding(finding)
		}
	}
}

// checkTemplateAs returns the findings for template as a declaration of kind. It changes neither the intent nor c's findings,
// but its host lists count towards ExpandedHostCount.
func (c *checker) checkTemplateAs(kind declarationKind, template *lang.Item) diag.Findings {
	trial := *c
	trial.Context = new(*c.Context)
	trial.List = errorlist.List{}
	trial.intent = &policy.Intent{}
	trial.hasErrors = map[diag.Range]bool{}
	trial.rawSections = map[string]*policy.RawSection{}
	trial.readWithTemplates(kind.name, kind.listKeys(), template)
	c.ExpandedHostCount = trial.ExpandedHostCount
	return trial.Findings
}
