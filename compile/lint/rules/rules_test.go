package rules_test

import (
	"flag"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/doctor"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/linttest"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/lang/diag"
)

var update = flag.Bool("update", false, "rewrite the expected findings in testdata")

// checkExample returns the findings of all rules for example, added to the base site unless example.Whole is set.
func checkExample(t *testing.T, example lint.Example) diag.Findings {
	t.Helper()
	return rules.Check(linttest.LoadSite(t, example.Files())).Findings
}

func TestAll_EveryRuleMatchesItsCaseFile(t *testing.T) {
	for _, rule := range rules.All() {
		t.Run(rule.Name, func(t *testing.T) {
			linttest.RunCase(t, rules.NewLinter(), rule.Name, filepath.Join("testdata", rule.Name+".txtar"), *update)
		})
	}
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) != len(rules.All()) {
		t.Errorf("expected one case file for each of %d rules, got %d (%v)", len(rules.All()), len(paths), err)
	}
}

func TestAll_EveryRuleIsDocumented(t *testing.T) {
	namePattern := regexp.MustCompile(`^[a-z]+(-[a-z]+)*$`)
	isTaken := map[string]bool{}
	for _, rule := range rules.All() {
		if isTaken[rule.Name] || !namePattern.MatchString(rule.Name) {
			t.Errorf("rule id %q is a duplicate, or is not lower-case words joined by hyphens", rule.Name)
		}
		isTaken[rule.Name] = true
		if slices.Contains([]string{rule.Summary, rule.Effect, rule.Fix}, "") || rule.Schedulers == 0 {
			t.Errorf("%s: Summary, Effect, Fix and Schedulers must all be set", rule.Name)
		}
	}
}

func TestAll_ExamplesShowTheirRule(t *testing.T) {
	for _, rule := range rules.All() {
		findings := checkExample(t, rule.Bad)
		if !slices.ContainsFunc(findings, func(f diag.Finding) bool { return f.Rule == rule.Name && f.Range.IsValid() }) {
			t.Errorf("%s: the Bad example gives only %+v", rule.Name, findings)
		}
		for _, finding := range checkExample(t, rule.Good) {
			if finding.Rule == rule.Name || finding.Severity == diag.Error {
				t.Errorf("%s: the Good example gives %s: %s", rule.Name, finding.Rule, finding.Message)
			}
		}
	}
}

func TestAll_GoodMauiStatementsLogNothing(t *testing.T) {
	for _, rule := range rules.All() {
		if rule.Run != nil || !strings.HasPrefix(rule.Name, "maui-") {
			continue
		}
		for _, entry := range linttest.LoadSite(t, rule.Good.Files()).StatementLog {
			if entry.Rule != "" {
				t.Errorf("%s: the Good example logs %s: %s", rule.Name, entry.Rule, entry.Message)
			}
		}
	}
}

func TestCheck_BaseSiteHasOnlyNotes(t *testing.T) {
	for _, finding := range checkExample(t, lint.Example{}) {
		if finding.Severity > diag.Note {
			t.Errorf("unexpected %s: %s", finding.Rule, finding.Message)
		}
	}
}

func TestCheck_RuleOrderDoesNotMatter(t *testing.T) {
	reversed := rules.NewLinter()
	slices.Reverse(reversed.Rules)
	for _, rule := range rules.All() {
		site := linttest.LoadSite(t, rule.Bad.Files())
		if expected, actual := rules.Check(site).Findings, reversed.Check(site).Findings; !reflect.DeepEqual(expected, actual) {
			t.Errorf("Bad example of %s:\nexpected %+v\nactual   %+v", rule.Name, expected, actual)
		}
	}
}

func TestNewLinter_AcceptsDoctorRuleNames(t *testing.T) {
	for _, rule := range doctor.ListRules() {
		if _, err := rules.NewLinter().ParseSeverities([]string{rule.Name + "=off"}); err != nil {
			t.Errorf("add %s to otherRuleNames: %v", rule.Name, err)
		}
	}
}

func TestCheck_Directives(t *testing.T) {
	const (
		cpuload = "NODEALLOCATIONPOLICY CPULOAD\n"
		ignore  = "# qpolicy: ignore cpuload-stall -- serial jobs\n"
		invalid = "bad-qpolicy-comment"
	)
	for _, test := range []struct {
		name     string
		site     lint.Example
		expected string // the rule ids of the errors and warnings
	}{
		{name: "next statement", site: lint.Example{Maui: ignore + "\n# more words\n" + cpuload}},
		{name: "CRLF", site: lint.Example{Maui: strings.ReplaceAll(ignore+cpuload, "\n", "\r\n")}},
		{name: "continuation line", site: lint.Example{Maui: ignore + "NODEALLOCATIONPOLICY \\\n CPULOAD"}},
		{name: "whole file", site: lint.Example{Maui: cpuload + "# qpolicy: ignore-file cpuload-stall -- serial jobs"}},
		{name: "other file", site: lint.Example{Nodes: "# qpolicy: ignore-file cpuload-stall -- x", Maui: cpuload}, expected: "cpuload-stall unused-ignore"},
		{name: "later statement", site: lint.Example{Maui: ignore + "LOGLEVEL 3\n" + cpuload}, expected: "unused-ignore cpuload-stall"},
		{name: "no reason", site: lint.Example{Maui: "# qpolicy: ignore cpuload-stall --\n" + cpuload}, expected: invalid + " cpuload-stall"},
		{name: "unknown rule", site: lint.Example{Maui: "# qpolicy: ignore cpuload-stal -- x\n" + cpuload}, expected: invalid + " cpuload-stall"},
		{name: "trailing comment", site: lint.Example{Maui: "NODEALLOCATIONPOLICY CPULOAD " + ignore}, expected: "cpuload-stall " + invalid},
		{name: "commented out", site: lint.Example{Maui: "#" + ignore + cpuload}, expected: "cpuload-stall"},
		{name: "severity off", site: lint.Example{Nodes: "# qpolicy: severity cpuload-stall=off", Maui: cpuload}},
		{name: "conflicting severities", site: lint.Example{Maui: "# qpolicy: severity cpuload-stall=off\n# qpolicy: severity cpuload-stall=error"}, expected: invalid},
		{name: "severity in a script", site: lint.Example{Job: "# qpolicy: severity cpuload-stall=off\n#PBS -l nodes=1", Maui: cpuload}, expected: invalid + " cpuload-stall"},
		{name: "MOM line too long", site: lint.Example{MOM: "$pbsserver head\n# qpolicy: ignore cpuload-stall -- " + strings.Repeat("x", 90)}, expected: invalid},
		{name: "MOM", site: lint.Example{MOM: ignore + "$pbsserver head"}, expected: "unused-ignore"},
	} {
		var ruleNames []string
		for _, finding := range checkExample(t, test.site) {
			if finding.Severity > diag.Note {
				ruleNames = append(ruleNames, finding.Rule)
			}
		}
		if actual := strings.Join(ruleNames, " "); actual != test.expected {
			t.Errorf("%s: expected %q, got %q", test.name, test.expected, actual)
		}
	}
}

func TestFindDaemonFailures_IgnoreCommentAlsoNamesRuleOfDoctor(t *testing.T) {
	rule, err := lint.FindRule(rules.All(), "route-crashes-server")
	if err != nil {
		t.Fatal(err)
	}
	for comment, expectedCount := range map[string]int{
		"": 1,
		"# qpolicy: ignore-file route-crashes-server ghost-slots -- known\n": 0,
	} {
		example := rule.Bad
		example.Qmgr = comment + example.Qmgr
		if failures := rules.FindDaemonFailures(linttest.LoadSite(t, example.Files())); len(failures) != expectedCount {
			t.Errorf("%q: actual %v, expected %d failures", comment, failures, expectedCount)
		}
	}
}
