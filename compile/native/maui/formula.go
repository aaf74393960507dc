package maui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
)

// formulaVariables lists the variables of PRIORITYF.
var formulaVariables = []string{
	"ADISK", "AMEM", "APROCS", "ASWAP", "CDISK", "CMEM", "CPROCS", "CSWAP",
	"JOBCOUNT", "LOAD", "PREF", "PRIORITY", "RESAFFINITY", "SPEED", "USAGE",
}

// parseFormula parses a PRIORITYF. It omits unknown terms and those of weight 0, and keeps the last weight of a
// repeated variable. The value is nil if Maui would loop forever on text.
func parseFormula(text string) (policy.Value, *parseIssue) {
	formula := policy.Formula{}
	var firstIssue *parseIssue
	for text != "" {
		term, rest := cutTerm(text)
		if rest == text {
			return nil, newIssue(RuleDaemonStops, "%q in PRIORITYF sends Maui into an infinite loop before it opens its port", text[:1]).
				withHelp("write a sum of number*NAME terms")
		}
		text = rest
		earlier := slices.IndexFunc(formula, func(t policy.Term) bool { return t.Variable == term.Variable })
		switch {
		case term.Weight == 0 || term.Variable == "":
		case !slices.Contains(formulaVariables, term.Variable):
			firstIssue = cmp.Or(firstIssue, newIssue(RuleFormula, "Maui does not know %s in PRIORITYF, and ignores the term", term.Variable).
				withHelp(cmp.Or(diag.FormatSuggestion(term.Variable, formulaVariables), "the terms are "+strings.Join(formulaVariables, ", "))))
		case earlier >= 0:
			formula[earlier] = term
			firstIssue = cmp.Or(firstIssue, newIssue(RuleFormula, "PRIORITYF names %s twice, and only the last weight counts", term.Variable))
		default:
			formula = append(formula, term)
		}
	}
	return formula, firstIssue
}

// cutTerm parses the first "coefficient * VARIABLE" of a PRIORITYF. rest equals text if there is none.
func cutTerm(text string) (term policy.Term, rest string) {
	rest = strings.TrimLeft(text, " +-")
	term.Weight = 1
	negative := strings.Count(strings.TrimSuffix(text, rest), "-")%2 == 1
	if rest != "" && (scan.IsDigit(rest[0]) || !scan.IsAlphanumeric(rest[0])) {
		term.Weight, rest = cutFloat(rest)
	}
	if negative {
		term.Weight = -term.Weight
	}
	rest = strings.TrimLeft(rest, " *")
	term.Variable = strings.TrimSuffix(rest, strings.TrimLeft(rest, scan.Alphanumerics))
	if i := slices.IndexFunc(formulaVariables, func(name string) bool { return strings.HasPrefix(rest, name) }); i >= 0 {
		term.Variable = formulaVariables[i]
	}
	return term, rest[len(term.Variable):]
}
