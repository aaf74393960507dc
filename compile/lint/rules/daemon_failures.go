package rules

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// FindDaemonFailures returns the errors and warnings of the lint rules with StopsDaemon, except those that the
// site's comments suppress. It does not run the rules named in skippedRules.
func FindDaemonFailures(site *compile.Site, skippedRules ...string) diag.Findings {
	linter := lint.Linter{OtherRuleNames: slices.Clone(otherRuleNames)}
	stopsDaemon := map[string]bool{}
	for _, rule := range All() {
		stopsDaemon[rule.Name] = rule.StopsDaemon
		if rule.StopsDaemon && !slices.Contains(skippedRules, rule.Name) {
			linter.Rules = append(linter.Rules, rule)
		} else {
			linter.OtherRuleNames = append(linter.OtherRuleNames, rule.Name)
		}
	}
	return slices.DeleteFunc(linter.Check(site).Findings, func(finding diag.Finding) bool {
		return !stopsDaemon[finding.Rule] || finding.Severity == diag.Note
	})
}
