package verify

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	slurmengine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

const slurmPolicy = `
cluster c { server = head, default_queue = in, targets = [TARGETS] }
nodes x { hosts = "x[1-2]", cores = 2, memory = 4GiB }
nodes y { hosts = "y1", cores = 2, memory = 4GiB }
route in { to = [short, long] }
queue short { runs_on = [x], max { walltime = 1h }, default { walltime = 1h } }
queue long { runs_on = [x], max { walltime = 1d }, slurm { MaxNodes = 1 } }
queue ours { runs_on = [y], allow { groups = [lab] }, max { walltime = 1h } }
qos normal { priority = 1 }
user ana { qos_list = [normal] }
`

func TestRun_SlurmCases(t *testing.T) {
	for _, c := range []struct {
		body             string
		slurmOnly, both  Status
		substring, notes string // of the first failure or limitation for Slurm alone, and of the notes with both targets
	}{
		{body: `submit = "-l walltime=2:00:00", expect { queue = long, runs_on = [x], never_on = [y] }`, slurmOnly: Passed, both: Passed},
		{body: `submit = "-q long -l nodes=2", expect { runnable = true }`, slurmOnly: Failed, both: Failed, substring: "it is rejected"},
		{body: `submit = "-q ours -l nodes=2", group = lab, expect { rejected = true }`, slurmOnly: Passed, both: Failed},
		{body: `sbatch = "-p ours -N2", group = lab, expect { rejected = true }`, slurmOnly: Passed, both: Passed},
		{body: `submit = "-W x=QOS:normal", user = ana, expect { runnable = true }`, slurmOnly: Passed, both: Passed},
		{body: `sbatch = "-p our", expect { never_on = [y] }`, slurmOnly: Failed, both: Failed, substring: "tests nothing"},
		{body: `submit = "-l cput=1:00:00", expect { runnable = true }`, slurmOnly: Unknown, both: Passed, substring: "no option for cput", notes: "Maui only"},
		{body: `submit = "", expect { starts_within = 5m }`, slurmOnly: Unknown, both: Passed, substring: "not simulated", notes: "Maui only"},
		{body: `sbatch = "", expect { starts_within = 5m }`, slurmOnly: Unknown, both: Unknown, substring: "not simulated"},
		{body: `submit = "-q long -l nodes=2", expect { starts_within = 5m }`, slurmOnly: Failed, both: Failed, substring: "it is rejected", notes: "Maui only"},
		{body: `job a { submit = "" }, job b { submit = "-q long -l nodes=2" }, expect { order = [a, b] }`, slurmOnly: Failed, both: Failed, substring: "takes no part"},
		{body: `all_jobs { except_groups = [lab] }, expect { never_on = [y] }`, slurmOnly: Passed, both: Passed},
		{body: `all_jobs { queues = [short], users = [root] }, expect { runnable = true }`, slurmOnly: Passed, both: Failed},
		{body: `all_jobs {}, expect { never_on = [y] }`, slurmOnly: Failed, both: Failed, substring: "can run on y1"},
		{body: `all_jobs { queues = [in] }, expect { queue = short }`, slurmOnly: Failed, both: Failed, substring: `ends up in queue "long"`},
		{body: `all_jobs { queues = [ours], except_groups = [lab] }, expect { runs_on = [y] }`, slurmOnly: Failed, both: Failed, substring: "tests nothing"},
		{body: `all_jobs { queues = [short] }, expect { runnable = true }`, slurmOnly: Passed, both: Failed},
	} {
		runTest := func(targets string) *Result {
			runner, tests := loadRunner(t, strings.Replace(slurmPolicy, "TARGETS", targets, 1)+`test "t" { `+c.body+" }")
			return runner.Run(tests[0])
		}
		result, message := runTest("slurm"), ""
		if result.Failures != nil {
			message = result.Failures[0].Message
		} else if result.Limitations != nil {
			message = result.Limitations[0].Message
		}
		if result.Status() != c.slurmOnly || !strings.Contains(message, c.substring) {
			t.Errorf("%s\nfor Slurm alone: %s %q, expected %s %q", c.body, result.Status(), message, c.slurmOnly, c.substring)
		}
		if result = runTest("torque, slurm"); result.Status() != c.both || !strings.Contains(fmt.Sprint(result.Notes), c.notes) {
			t.Errorf("%s\nwith both targets: %s %v, expected %s %q", c.body, result.Status(), result.Notes, c.both, c.notes)
		}
	}
}

// Slurm reserves the partition name "default", so that queue is renamed.
func TestComputeCoverage_RejectedJobCoversRenamedQueue(t *testing.T) {
	for _, arguments := range []string{"-q default -l walltime=2:00:00", "-l walltime=2:00:00"} {
		runner, tests := loadRunner(t, `cluster c { server = head, default_queue = "default", targets = [slurm] }
			nodes x { hosts = "x1", cores = 2 }
			queue "default" { max { walltime = 1h } }
			test "t" { submit = "`+arguments+`", expect { rejected = true } }`)
		status := runner.Run(tests[0]).Status()
		if items := runner.ComputeCoverage(); status != Passed || len(items) != 1 || !items[0].IsCovered {
			t.Errorf("qsub %s: %s with coverage %+v, expected a pass that covers the queue", arguments, status, items)
		}
	}
}

// slurmStatements maps the text of an expect block to a predicate with the same meaning, which is independent of the prover.
var slurmStatements = map[string]func(verdict *slurmengine.Verdict) bool{
	"rejected = true":  func(v *slurmengine.Verdict) bool { return !v.IsAccepted() },
	"runnable = true":  func(v *slurmengine.Verdict) bool { return v.Outcome != slurmengine.Pends },
	"runnable = false": func(v *slurmengine.Verdict) bool { return v.Outcome != slurmengine.Runs },
	"queue = a":        func(v *slurmengine.Verdict) bool { return !v.IsAccepted() || v.Partition.Name == "a" },
}

func TestRun_AllJobsOnSlurmAgreesWithBruteForce(t *testing.T) {
	statusCounts := map[Status]int{}
	for seed := range 30 {
		text := strings.Replace(rapid.Custom(drawPolicy).Example(seed), "server = head", "server = head, targets = [slurm]", 1)
		queue := []string{"a", "in"}[seed%2]
		selection := slices.Sorted(maps.Keys(selections))[seed%len(selections)]
		for _, statement := range slices.Sorted(maps.Keys(slurmStatements)) {
			text += fmt.Sprintf("test %q { all_jobs { queues = [%s]\n%s }, expect { %[1]s } }\n", statement, queue, selection)
		}
		runner, tests := loadRunner(t, text)
		for _, test := range tests {
			result := runner.Run(test)
			statusCounts[result.Status()]++
			isViolation := func(request *slurm.Request) bool {
				return !slurmStatements[test.Name](new(runner.Slurm.Evaluate(request)))
			}
			if result.Status() == Failed && !strings.Contains(result.Failures[0].Message, "tests nothing") {
				if witness := result.Failures[0].SlurmJob.Request; !isViolation(witness) {
					t.Errorf("%s: false witness %s by %v in\n%s", test.Name, witness, witness.Identity, text)
				}
			}
			isCounterexample := func(qsub *policy.Request) bool {
				request, err := slurm.TranslateQsub(qsub)
				return err != nil || selections[selection](qsub) && isViolation(request)
			}
			if result.Status() == Passed && slices.ContainsFunc(listSampleRequests(queue), isCounterexample) {
				t.Errorf("%s passes, but a sample violates it in\n%s", test.Name, text)
			}
		}
	}
	if statusCounts[Passed] < 15 || statusCounts[Failed] < 15 {
		t.Errorf("too few results of some status: %v", statusCounts)
	}
}
