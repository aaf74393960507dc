package autofix

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/linttest"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// collectInputs returns files, which maps names to contents, as the inputs of a site.
func collectInputs(t *testing.T, files map[string]string) []source.Input {
	t.Helper()
	inputs, err := source.CollectInputs(linttest.NewFS(files), []string{"."})
	if err != nil {
		t.Fatal(err)
	}
	return inputs
}

// runFixer returns the outcome of check --fix, with every rule, on the site that consists of files.
func runFixer(t *testing.T, files map[string]string) Outcome {
	t.Helper()
	outcome, err := Fixer{Linter: rules.NewLinter(), Files: linttest.NewFS(files)}.Fix(collectInputs(t, files))
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

// listFixHazards returns, for each finding of the site in files that has a fix, why that fix is unsafe, or "" if it is safe.
func listFixHazards(t *testing.T, files map[string]string) []string {
	t.Helper()
	findings := rules.Check(linttest.LoadSite(t, files)).Findings
	hazards, err := ListHazards(rules.NewLinter(), collectInputs(t, files), findings)
	if err != nil {
		t.Fatal(err)
	}
	var fixHazards []string
	for i, finding := range findings {
		if finding.Fix != nil {
			fixHazards = append(fixHazards, hazards[i])
		}
	}
	return fixHazards
}

func TestFix_WithholdsUnsafeEdit(t *testing.T) {
	for _, test := range []struct {
		site           lint.Example
		expectedReason string
	}{
		{site: lint.Example{Maui: "servermode TEST"}, expectedReason: "scheduler-mode-starts-nothing"},
		{site: lint.Example{Maui: "USERCFG[DEFAULT] maxproc=1"}, expectedReason: "USERCFG[DEFAULT] MAXPROC=1 into effect"},
		{site: lint.Example{Maui: "USERCFG[DEFAULT] maxjob=1"}, expectedReason: "MAXJOB=1 into effect"},
		{site: lint.Example{Maui: "maxsleepiteration 0"}, expectedReason: "maui-daemon-stops"},
		{site: lint.Example{Maui: "nodeallocationpolicy CPULOAD"}, expectedReason: "cpuload-stall"},
		{site: lint.Example{Maui: "fspolicy DEDICATEDPS\nUSERCFG[DEFAULT] FSTARGET=5000^"}, expectedReason: "restricts jobs"},
		{site: lint.Example{Maui: "jobmaxoverrun 00:00:01"}, expectedReason: "unknown effect"},
		{site: lint.Example{Maui: "SRCFG[a] PERIOD=INFINITY USERLIST=alice HOSTLIST=^node[9-12]$"}, expectedReason: "restricts jobs"},
		{site: lint.Example{Qmgr: "SET queue batch from_route_only = True"}, expectedReason: "route-only-queue-unrouted"},
		{site: lint.Example{Qmgr: "SET queue batch max_running = 1"}, expectedReason: "queue batch max_running=1 into effect"},
		{site: lint.Example{Qmgr: "set queue batch max_running =\n1"}, expectedReason: "cannot be compared"},
		{site: lint.Example{Job: "#PBS -N x\n#pbs -l nodes=5:ppn=8:ib"}, expectedReason: "job-cannot-run"},
	} {
		outcome := runFixer(t, test.site.Files())
		if len(outcome.Changes) > 0 || len(outcome.Withheld) != 1 || !strings.Contains(outcome.Withheld[0].Reason, test.expectedReason) {
			t.Errorf("%q: expected one edit withheld with %q, got %d changes and %+v", test.site.Maui+test.site.Qmgr+test.site.Job, test.expectedReason, len(outcome.Changes), outcome.Withheld)
		}
		if hazards := listFixHazards(t, test.site.Files()); len(hazards) != 1 || !strings.Contains(hazards[0], test.expectedReason) {
			t.Errorf("ListHazards: expected %q, got %q", test.expectedReason, hazards)
		}
	}
}

func TestFix_AppliesSafeEdit(t *testing.T) {
	for _, site := range []lint.Example{
		{Maui: "backfillpolicy BESTFIT"},
		{Maui: "SRCFG[a] PERIOD=INFINITY USERLIST=alice HOSTLIST=node1"},
		{Qmgr: "SET server keep_completed = 60"},
		{Maui: "USERCFG[alice] MAXJOB=010"},
		{Job: "#PBS -N x\n#pbs -l nodes=1"},
	} {
		hazards := listFixHazards(t, site.Files())
		outcome := runFixer(t, site.Files())
		if len(outcome.Applied) != 1 || len(outcome.Withheld) > 0 || !slices.Equal(hazards, []string{""}) {
			t.Errorf("%q: expected one safe edit, got %d applied, withheld %+v, hazards %q", site.Maui+site.Qmgr+site.Job, len(outcome.Applied), outcome.Withheld, hazards)
		}
	}
}

func TestFix_SeparatesSafeFromManyUnsafeEdits(t *testing.T) {
	const unsafeCount = 4 * maxTrialCount
	var text strings.Builder
	for i := range unsafeCount {
		fmt.Fprintf(&text, "USERCFG[u%d] maxjob=1\n", i)
	}
	outcome := runFixer(t, lint.Example{Maui: text.String() + "servermode TEST\nbackfillpolicy BESTFIT"}.Files())
	if len(outcome.Applied) != 1 || !strings.HasSuffix(outcome.Changes[0].Content, "servermode TEST\nBACKFILLPOLICY BESTFIT\n") || len(outcome.Withheld) != unsafeCount+1 {
		t.Fatalf("expected only the BACKFILLPOLICY edit, got %d applied and %d withheld", len(outcome.Applied), len(outcome.Withheld))
	}
	for _, withheld := range outcome.Withheld {
		if withheld.Reason == unverifiedHazard {
			t.Fatalf("%s: the search exhausted its trial budget", withheld.Finding.Range)
		}
	}
}

func TestListHazards_EditThatIsSafeOnlyWithAnother(t *testing.T) {
	files := lint.Example{Qmgr: "create queue q\nset queue q queue_type = Execution\nset queue q resources_max.nodect = 1\n" +
		"set queue q resources_default.walltime = 01:00:00\nSET queue q enabled = True\nSET queue q started = True"}.Files()
	if hazards := listFixHazards(t, files); len(hazards) != 2 || hazards[0] == "" || hazards[1] != "" {
		t.Errorf("expected a hazard only for enabling the stopped queue, got %q", hazards)
	}
}

func TestFix_SuppressedFindingIsStillAHazard(t *testing.T) {
	outcome := runFixer(t, lint.Example{Maui: "# qpolicy: severity maui-daemon-stops=off\nmaxsleepiteration 0"}.Files())
	if len(outcome.Changes) > 0 {
		t.Errorf("expected no change, got %q", outcome.Changes[0].Content)
	}
}

// The edits of each Bad example must remove its finding, whether or not they are safe. Fix must apply
// them only if compare then passes.
func TestFix_BadExamples(t *testing.T) {
	fixableCount := 0
	for _, rule := range rules.All() {
		original, err := loadRevision(collectInputs(t, rule.Bad.Files()), nil)
		if err != nil {
			t.Fatal(err)
		}
		findings := rules.Check(original.site).Findings
		candidates, _ := splitOverlapping(listCandidates(findings))
		if !slices.ContainsFunc(candidates, func(c *candidate) bool { return c.finding.Rule == rule.Name }) {
			continue
		}
		fixableCount++
		edited, _, err := original.applyEdits(candidates)
		if err != nil {
			t.Fatal(err)
		}
		known := slices.Concat(findings, rules.Check(linttest.LoadSite(t, rule.Good.Files())).Findings)
		for _, finding := range rules.Check(edited.site).Findings {
			remains := finding.Rule == rule.Name && (finding.Fix != nil || finding.Severity >= min(rule.Severity, diag.Warning))
			if remains || !slices.ContainsFunc(known, func(old diag.Finding) bool { return old.Rule == finding.Rule }) {
				t.Errorf("%s: its fix leaves %s: %s", rule.Name, finding.Rule, finding.Message)
			}
		}
		if hazards := findBehaviorChanges(original.site.Cluster, runFixer(t, rule.Bad.Files()).Result.Site.Cluster); len(hazards) > 0 {
			t.Errorf("%s: compare fails after Fix: %s", rule.Name, hazards[0].reason)
		}
	}
	if fixableCount == 0 {
		t.Error("no Bad example has a fix")
	}
}

func TestFix_PreservesOtherBytes(t *testing.T) {
	const text = "# cafe\r\ncreate queue batch\r\nSET queue batch\tkeep_completed = 60  \r\nSET server keep_completed = 60"
	interleaveNUL := func(s string) string { return strings.Join(strings.Split(s, ""), "\x00") }
	for name, encode := range map[string]func(string) string{
		"Latin-1 and CRLF": func(s string) string { return strings.Replace(s, "cafe", "caf\xe9", 1) },
		"UTF-8 with BOM":   func(s string) string { return string(diag.UTF8) + s },
		"UTF-16LE":         func(s string) string { return string(diag.UTF16LE) + interleaveNUL(s) + "\x00" },
		"UTF-16BE":         func(s string) string { return string(diag.UTF16BE) + "\x00" + interleaveNUL(s) },
	} {
		outcome := runFixer(t, map[string]string{"server.qmgr": encode(text)})
		if expected := encode(strings.ReplaceAll(text, "SET", "set")); len(outcome.Changes) != 1 || outcome.Changes[0].Content != expected {
			t.Errorf("%s: expected %q, got %+v and withheld %+v", name, expected, outcome.Changes, outcome.Withheld)
		}
	}
	loneSurrogate := string(diag.UTF16LE) + strings.Replace(interleaveNUL(text), "f\x00", "\x00\xd8", 1) + "\x00"
	if outcome := runFixer(t, map[string]string{"server.qmgr": loneSurrogate}); outcome.Changes != nil || outcome.ReadOnlyCount == 0 {
		t.Errorf("a file that does not decode losslessly must be skipped, got %+v", outcome)
	}
}

func TestFindSlurmChanges_EarlierProlog(t *testing.T) {
	loadCluster := func(firstProlog string) *slurm.Cluster {
		return linttest.LoadSite(t, lint.Example{Slurm: "# qpolicy: slurm 26.11\nProlog=" + firstProlog + "\nProlog=/etc/last"}.Files()).Slurm
	}
	original := loadCluster("/etc/a")
	if hazards := findSlurmChanges(original, loadCluster("/etc/a")); len(hazards) > 0 {
		t.Errorf("expected no hazard for equal sites, got %+v", hazards)
	}
	if hazards := findSlurmChanges(original, loadCluster("/etc/b")); len(hazards) != 1 || hazards[0].reason != "it puts Prolog=/etc/b into effect" {
		t.Errorf("expected one hazard for Prolog=/etc/b, got %+v", hazards)
	}
}
