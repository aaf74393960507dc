package doctor

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/doctor/rootcause"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/lang/diag"
)

var update = flag.Bool("update", false, "rewrite the expected causes in testdata")

// formatCause returns a cause's severity, message, evidence positions, jobs and commands.
func formatCause(cause rootcause.Cause) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s[%s]: %s\n", cause.Severity, cause.Rule, cause.Message)
	for _, evidence := range append([]diag.Related{{Range: cause.Range, Message: cause.Label}}, cause.Related...) {
		_, column := evidence.Range.Position()
		fmt.Fprintf(&out, "  %s:%d %q\n", evidence.Range, column, evidence.Message)
	}
	fmt.Fprintf(&out, "  jobs: %v\n  required evidence: %q\n", cause.Jobs, cause.RequiredEvidence)
	for _, command := range cause.RemediationCommands {
		fmt.Fprintf(&out, "  $ %s\n", command)
	}
	return out.String()
}

func TestRules_Examples(t *testing.T) {
	for _, tested := range allRules {
		t.Run(tested.Name, func(t *testing.T) {
			bad, good := tested.Bad, tested.Good
			if tested == cpuloadStallRule {
				const log = "01/02 15:55:25 ALERT:    inadequate tasks to allocate to job 7:0 (1 < 2)"
				bad = lint.Example{Maui: "NODEALLOCATIONPOLICY CPULOAD", Log: log}
				good = lint.Example{Maui: "NODEALLOCATIONPOLICY PRIORITY", Log: log}
			}
			var actual strings.Builder
			for _, cause := range Diagnose(loadExample(t, bad)).Causes {
				actual.WriteString(formatCause(cause))
			}
			if !strings.Contains(actual.String(), "["+tested.Name+"]") {
				t.Errorf("the bad example has no cause of this rule:\n%s", &actual)
			}
			path := "testdata/" + tested.Name + ".txt"
			if *update {
				if err := os.WriteFile(path, []byte(actual.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if expected, err := os.ReadFile(path); err != nil || string(expected) != actual.String() {
				t.Errorf("actual:\n%sexpected (%v):\n%s", &actual, err, expected)
			}
			for _, cause := range Diagnose(loadExample(t, good)).Causes {
				if cause.Severity == diag.Error || cause.Rule == tested.Name {
					t.Errorf("the good example has the cause %s", formatCause(cause))
				}
			}
		})
	}
}

func TestNodesOutOfService_NamesOnlyUsableNodes(t *testing.T) {
	const nodes = "node1\n  state = offline\n  note = bad DIMM\n\nnode2\n  state = offline\n\nnode9\n  state = down\n  note = no power\n\n" +
		"node10\n  state = offline\n  status = opsys=linux,totmem=1048576kb\n"
	for name, test := range map[string]struct{ job, expected string }{
		"by feature": {
			job:      formatQueuedJob(7, "3:ib"),
			expected: "# note on node1: \"bad DIMM\"|# when the offline nodes are ready for jobs:|pbsnodes -c node2|# only when the problem in the note is resolved:|# pbsnodes -c node1",
		},
		"by host name": {job: formatQueuedJob(7, "node2"), expected: "# when the offline nodes are ready for jobs:|pbsnodes -c node2"},
		"by vmem": {
			job:      formatJob(7, "Q", "Resource_List.nodes = 3:bigmem", "Resource_List.vmem = 12gb"),
			expected: "# note on node9: \"no power\"|# start pbs_mom on \"node9\"; momctl -d 1 there shows whether it reaches pbs_server",
		},
		"no job needs them": {job: formatQueuedJob(7, "1:plain"), expected: ""},
	} {
		var commands []string
		for _, cause := range Diagnose(loadExample(t, lint.Example{Pbsnodes: nodes, Qstat: test.job})).Causes {
			commands = append(commands, cause.RemediationCommands...)
		}
		if actual := strings.Join(commands, "|"); actual != test.expected {
			t.Errorf("%s: actual %q, expected %q", name, actual, test.expected)
		}
	}
}

// Node sets keep only the four nodes with the feature ib, and one of them is partly reserved.
func TestDiagnose_DeferredJobThatMauiCannotAllocate(t *testing.T) {
	example := lint.Example{
		Maui: "NODESETPOLICY ONEOF\nNODESETATTRIBUTE FEATURE\nNODESETLIST ib plain\n" +
			"SRCFG[part] PERIOD=INFINITY TASKCOUNT=1 RESOURCES=PROCS:2 HOSTLIST=^node1$ USERLIST=bob",
		Qmgr:     `set queue batch acl_hosts = "node1,node2,node3,node4,node5"`,
		Qstat:    formatQueuedJob(7, "4:ppn=8"),
		Checkjob: "checking job 7\n\nState: Idle  EState: Deferred\njob is deferred.  Reason:  NoResources  (cannot create reservation)",
	}
	var rules []string
	for _, cause := range Diagnose(loadExample(t, example)).Causes {
		rules = append(rules, cause.Rule)
	}
	if actual := strings.Join(rules, " "); actual != jobCannotRunRule.Name {
		t.Errorf("actual rules %q, expected %q", actual, jobCannotRunRule.Name)
	}
}

// A job whose system hold is about to be released takes part in the forecast, but is not among the queued jobs.
func TestDiagnose_DeadlockedJobWithSystemHold(t *testing.T) {
	example := deadlockedJobsRule.Bad
	example.Qstat += "    Hold_Types = s\n"
	causes := Diagnose(loadExample(t, example)).Causes
	if len(causes) != 1 || causes[0].Rule != deadlockedJobsRule.Name || causes[0].Jobs[0] != "9" {
		t.Errorf("actual causes %+v, expected %s for job 9", causes, deadlockedJobsRule.Name)
	}
}

func TestMiscountedCores_RecordedMauiRestart(t *testing.T) {
	files := map[string]string{}
	paths, _ := filepath.Glob("testdata/6.1.3/after-maui-restart/*")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(path)] = string(content)
	}
	for name, test := range map[string]struct {
		paths    []string
		expected string
	}{
		"every output":  {paths: []string{"."}, expected: "error[maui-miscounts-cores]: Maui does not count 13 cores of 2 jobs"},
		"without qstat": {paths: []string{"pbsnodes-a.txt", "showq.txt"}, expected: "error[maui-miscounts-cores]: Maui does not count 13 cores of 2 jobs"},
		"only nodes":    {paths: []string{"pbsnodes-a.txt", "diagnose-n.txt"}, expected: "warning[maui-miscounts-cores]: Maui counts one core for each job on node01"},
	} {
		bundle, err := snapshot.Load(sitetest.NewFS(files), test.paths...)
		if err != nil {
			t.Fatal(err)
		}
		var actual strings.Builder
		for _, cause := range Diagnose(bundle).Causes {
			actual.WriteString(formatCause(cause))
		}
		if text := actual.String(); !strings.Contains(text, test.expected) || !strings.Contains(text, "$ pbsnodes -o node01\n") || strings.Contains(text, "warning["+deferredJobRule.Name) {
			t.Errorf("%s:\n%s", name, text)
		}
	}
}
