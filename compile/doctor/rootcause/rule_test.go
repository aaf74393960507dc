package rootcause

import (
	"fmt"
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// newRule returns a rule of error severity that reports cause, unless a direct or transitive requirement has explained job 7.
func newRule(name string, cause Cause, requirements ...*Rule) *Rule {
	return &Rule{Name: name, Severity: diag.Error, Requires: requirements, Run: func(p *Pass) {
		if !p.IsExplained("7") {
			p.ReportCause(cause)
		}
	}}
}

func TestRunRules_OrderAndExplainedJobs(t *testing.T) {
	fault := newRule("fault", Cause{Jobs: []string{"7", "7"}})
	jobless := newRule("z-jobless", Cause{})
	for name, test := range map[string]struct {
		rules    []*Rule
		expected []string // each cause as "SEVERITY RULE JOBS"
	}{
		"a requirement explains the job": {
			rules:    []*Rule{newRule("symptom", Cause{}, newRule("between", Cause{}, fault))},
			expected: []string{"error fault [7]"},
		},
		"an unrelated rule does not": {
			rules:    []*Rule{fault, newRule("other", Cause{})},
			expected: []string{"error fault [7]", "error other []"},
		},
		"a note explains nothing": {
			rules:    []*Rule{newRule("symptom", Cause{}, newRule("hint", Cause{Severity: diag.Note, Jobs: []string{"7"}}))},
			expected: []string{"error symptom []", "note hint [7]"},
		},
		"a shared requirement runs once, and is first": {
			rules:    []*Rule{newRule("b", Cause{}, jobless), newRule("a", Cause{}, jobless)},
			expected: []string{"error z-jobless []", "error a []", "error b []"},
		},
		"an uncertain cause is a warning": {
			rules:    []*Rule{newRule("uncertain", Cause{RequiredEvidence: "showq"})},
			expected: []string{"warning uncertain []"},
		},
	} {
		causes, _ := RunRules(&clusterstate.State{}, &Rule{Requires: test.rules, Run: func(*Pass) {}})
		var actual []string
		for _, cause := range causes {
			actual = append(actual, fmt.Sprintf("%s %s %v", cause.Severity, cause.Rule, cause.Jobs))
		}
		if !slices.Equal(actual, test.expected) {
			t.Errorf("%s: actual %q, expected %q", name, actual, test.expected)
		}
	}
}

func TestSupersedeFindings_OnlyDeclaredRules(t *testing.T) {
	state := &clusterstate.State{CheckFindings: diag.Findings{{Rule: "declared"}, {Rule: "undeclared"}, {Rule: "adopted"}}}
	causes, otherFindings := RunRules(state, &Rule{Supersedes: []string{"declared"}, Run: func(p *Pass) {
		p.SupersedeFindings("declared")
		p.SupersedeFindings("undeclared")
		p.ReportCause(p.AdoptFinding(2))
	}})
	if len(causes) != 1 || causes[0].Rule != "adopted" || len(otherFindings) != 1 || otherFindings[0].Rule != "undeclared" {
		t.Errorf("actual causes %+v and other findings %+v; expected only adopted, and only undeclared", causes, otherFindings)
	}
}
