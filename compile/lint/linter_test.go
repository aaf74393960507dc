package lint_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/linttest"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// newReportingRule returns a rule that always reports one warning, whose message is name.
func newReportingRule(name string, schedulers lint.SchedulerSet, needs policy.ComponentSet) *lint.Rule {
	run := func(p *lint.Pass) { p.Report(diag.Finding{Range: p.Files[0].FullRange().Line(), Message: name}) }
	return &lint.Rule{Name: name, Severity: diag.Warning, Schedulers: schedulers, Needs: needs, Run: run}
}

func TestCheck_SelectsRulesBySchedulerAndComponents(t *testing.T) {
	linter := lint.Linter{Rules: []*lint.Rule{
		newReportingRule("maui", lint.Maui, 0),
		newReportingRule("moab", lint.Moab, 0),
		newReportingRule("nodes", lint.Torque, policy.NodesComponent),
		newReportingRule("slurm", lint.SlurmPolicy, 0),
	}}
	for _, test := range []struct {
		files           map[string]string
		expected        []string
		expectedMissing policy.ComponentSet
	}{
		{files: lint.Example{}.Files(), expected: []string{"maui", "nodes"}},
		{files: map[string]string{"maui.cfg": "SERVERHOST head\n"}, expected: []string{"maui"}, expectedMissing: policy.NodesComponent},
		{files: lint.Example{Maui: "SCHEDCFG[Moab] SERVER=head:42559\nADMINCFG[1] USERS=root", Whole: true}.Files(), expected: []string{"moab", "nodes"}},
		{files: map[string]string{"a.qp": "cluster a {\n  server = head\n  targets = [slurm]\n}\n"}, expected: []string{"slurm"}},
	} {
		result := linter.Check(linttest.LoadSite(t, test.files))
		var actual []string
		for _, finding := range result.Findings {
			actual = append(actual, finding.Message)
		}
		if !slices.Equal(actual, test.expected) || result.MissingComponents != test.expectedMissing {
			t.Errorf("expected %q and missing components %v, got %q and %v", test.expected, test.expectedMissing, actual, result.MissingComponents)
		}
	}
}

func TestCheck_SelectsRulesForSlurm(t *testing.T) {
	newSlurmRule := func(name string, needs slurm.FileSet) *lint.Rule {
		rule := newReportingRule(name, lint.Slurm, 0)
		rule.NeedsSlurm = needs
		return rule
	}
	linter := lint.Linter{Rules: []*lint.Rule{
		newSlurmRule("conf", slurm.SlurmConf),
		newSlurmRule("dump", slurm.DatabaseDump),
		newReportingRule("maui", lint.Maui, 0),
		newReportingRule("queues", lint.SlurmPolicy, 0),
	}}
	newPolicy := func(targets string) lint.Example {
		return lint.Example{Policy: "cluster a { server = head, targets = [" + targets + "] }\nnodes c { hosts = n1, cores = 8, memory = 8GiB }\nqueue q {}"}
	}
	for name, test := range map[string]struct {
		site            lint.Example
		expected        string
		expectedMissing slurm.FileSet
	}{
		"no accounting":    {site: lint.Example{Slurm: "MaxArraySize=100"}, expected: "conf"},
		"dump not given":   {site: lint.Example{Slurm: "AccountingStorageType=accounting_storage/slurmdbd"}, expected: "conf", expectedMissing: slurm.DatabaseDump},
		"dump given":       {site: lint.Example{Dump: "User - 'bob'"}, expected: "conf dump"},
		"policy for Slurm": {site: newPolicy("slurm"), expected: "conf queues"},
		"policy for both":  {site: newPolicy("torque, slurm"), expected: "conf maui"},
	} {
		result := linter.Check(linttest.LoadSite(t, test.site.Files()))
		var messages []string
		for _, finding := range result.Findings {
			messages = append(messages, finding.Message)
		}
		slices.Sort(messages)
		if actual := strings.Join(messages, " "); actual != test.expected || result.MissingSlurmFiles != test.expectedMissing {
			t.Errorf("%s: expected %q and missing files %v, got %q and %v", name, test.expected, test.expectedMissing, actual, result.MissingSlurmFiles)
		}
	}
}

func TestAnalysis_ComputedOncePerSite(t *testing.T) {
	callCount := 0
	analysis := &lint.Analysis[*int]{Compute: func(*lint.Pass) *int {
		callCount++
		return nil
	}}
	rule := &lint.Rule{Schedulers: lint.AllSchedulers, Run: func(p *lint.Pass) { analysis.Get(p) }}
	linter := lint.Linter{Rules: []*lint.Rule{rule, rule}}
	for range 2 {
		linter.Check(linttest.LoadSite(t, lint.Example{}.Files()))
	}
	if callCount != 2 {
		t.Errorf("expected 2 computations for 2 sites, got %d", callCount)
	}
}

func TestIdentify_UsesSourceTextOnly(t *testing.T) {
	for _, test := range []struct {
		fileName, text string
		expected       lint.Identity
	}{
		{fileName: "maui.cfg", text: "A 1\nB \t X\n", expected: lint.Identity{File: "maui.cfg", Text: "B X"}},
		{fileName: "a.qp", text: "queue q {\n# note\n\n  b = X\n}\n", expected: lint.Identity{File: "a.qp", In: "queue q {", Text: "b = X"}},
		{fileName: "a.qp", text: "queue q { # password: hunter1\n  b = X\n}\n", expected: lint.Identity{File: "a.qp", In: "queue q { # password: [withheld]", Text: "b = X"}},
		{fileName: "serverdb", text: strings.Repeat("a", 500) + "X", expected: lint.Identity{File: "serverdb", Text: "X"}},
	} {
		offset := strings.Index(test.text, "X")
		finding := diag.Finding{Range: diag.Decode(test.fileName, test.text).FullRange().Slice(offset, offset+1), Message: "any text"}
		if actual := lint.Identify(finding); actual != test.expected {
			t.Errorf("expected %+v, got %+v", test.expected, actual)
		}
	}
}

func TestCheckVariants_MergesLimitations(t *testing.T) {
	var sites []*compile.Site
	for _, variant := range []string{"default", "dev"} {
		site := linttest.LoadSite(t, lint.Example{}.Files())
		site.Variant = variant
		sites = append(sites, site)
	}
	linter := lint.Linter{ListTorqueLimitations: func(p *lint.Pass) []diag.Related {
		return []diag.Related{{Message: "common"}, {Message: p.Variant}}
	}}
	expected := []diag.Related{{Message: "common"}, {Message: "default"}, {Message: "dev"}}
	if actual := linter.CheckVariants(sites).Limitations; !slices.Equal(actual, expected) {
		t.Errorf("expected %v, got %v", expected, actual)
	}
}

func TestBaseline_RedactsSecrets(t *testing.T) {
	line := diag.Decode("slurmdbd.conf", "StoragePass=hunter2\n").FullRange().Line()
	result := lint.Result{Findings: diag.Findings{{Rule: "r", Range: line}}}
	keepPath := func(name string) string { return name }
	const unredacted = `{"qpolicy_baseline": 1, "findings": [{"file": "slurmdbd.conf", "rule": "r", "text": "StoragePass=hunter2"}]}`
	stored, err := lint.ReadBaseline(diag.Decode("baseline.json", unredacted))
	if err != nil {
		t.Fatal(err)
	}
	if count := stored.FilterResult(result, keepPath).BaselinedCount; count != 1 {
		t.Errorf("expected an entry with the password to hide 1 finding, got %d", count)
	}
	for _, baseline := range []lint.Baseline{{}, stored} {
		merged, err := baseline.MergeResult(result, keepPath)
		if err != nil || len(merged.Findings) != 1 || merged.Findings[0].Text != "StoragePass=[withheld]" {
			t.Errorf("expected one entry without the password, got %+v (%v)", merged.Findings, err)
		}
	}
}
