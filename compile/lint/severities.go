package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// Severities overrides the severity of findings, by rule id. The zero severity turns a rule off.
type Severities map[string]diag.Severity

// ParseSeverity parses "error", "warning", "note" or "off". It returns zero for "off".
func ParseSeverity(name string) (diag.Severity, error) {
	severity, isKnown := Severities{"error": diag.Error, "warning": diag.Warning, "note": diag.Note, "off": 0}[name]
	if !isKnown {
		return 0, fmt.Errorf("unknown severity %q: expected error, warning, note or off", name)
	}
	return severity, nil
}

// ParseSeverities parses assignments of the form RULE=LEVEL. The last assignment to a rule wins.
func (l Linter) ParseSeverities(assignments []string) (Severities, error) {
	severities := Severities{}
	for _, assignment := range assignments {
		ruleName, level, hasLevel := strings.Cut(assignment, "=")
		if !hasLevel {
			return nil, fmt.Errorf("%q is not RULE=LEVEL", assignment)
		}
		ruleName = strings.TrimSpace(ruleName)
		if err := l.validateRuleName(ruleName); err != nil {
			return nil, err
		}
		severity, err := ParseSeverity(strings.TrimSpace(level))
		if err != nil {
			return nil, err
		}
		severities[ruleName] = severity
	}
	return severities, nil
}

// applyTo overrides the severities in findings, in place, and returns them without the findings of rules that are off.
func (s Severities) applyTo(findings diag.Findings) diag.Findings {
	for i, finding := range findings {
		if severity, isOverridden := s[finding.Rule]; isOverridden {
			findings[i].Severity = severity
		}
	}
	return slices.DeleteFunc(findings, func(finding diag.Finding) bool { return finding.Severity == 0 })
}

// validateRuleName returns an error unless name is the id of one of l.Rules, or is in l.OtherRuleNames.
func (l Linter) validateRuleName(name string) error {
	if slices.Contains(l.OtherRuleNames, name) {
		return nil
	}
	_, err := FindRule(l.Rules, name)
	return err
}

// FindRule returns the rule whose id is name. The error suggests the closest id.
func FindRule(rules []*Rule, name string) (*Rule, error) {
	if index := slices.IndexFunc(rules, func(rule *Rule) bool { return rule.Name == name }); index >= 0 {
		return rules[index], nil
	}
	help := cmp.Or(diag.FormatSuggestion(name, ListRuleNames(rules)), "qpolicy rules lists them")
	return nil, fmt.Errorf("there is no rule %q: %s", name, help)
}

// ListRuleNames returns the ids of rules, in order.
func ListRuleNames(rules []*Rule) []string {
	names := make([]string, len(rules))
	for i, rule := range rules {
		names[i] = rule.Name
	}
	return names
}
