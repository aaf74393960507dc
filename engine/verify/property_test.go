package verify

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
)

// loadRunner compiles the policy text, and returns a Runner for it and its tests. It fails the test if a request has findings;
// no script file is available.
func loadRunner(t sitetest.T, text string) (*Runner, []*policy.Test) {
	site := sitetest.LoadPolicy(t, text)
	requests, findings := compile.ReadTestRequests(sitetest.NewFS(nil), site, site.Intent.Tests)
	if findings != nil {
		t.Fatalf("%v", findings)
	}
	return New(site.Intent, site.Cluster, site.Slurm, requests), site.Intent.Tests
}

// drawPolicy returns a policy with few and small limits, so that the sample requests cover both sides of each.
func drawPolicy(t *rapid.T) string {
	var text strings.Builder
	drawLine := func(choices ...string) { text.WriteString(rapid.SampledFrom(choices).Draw(t, "line") + "\n") }
	drawLine("cluster c { server = head, default_queue = in }\nroute in { to = [a, b] }")
	for _, class := range []string{"x", "y"} {
		fmt.Fprintf(&text, "nodes %s { hosts = \"%[1]s[1-%d]\", cores = %d, memory = %dGiB }\n", class,
			rapid.IntRange(1, 2).Draw(t, "nodes"), rapid.IntRange(1, 3).Draw(t, "cores"), rapid.IntRange(2, 4).Draw(t, "memory"))
	}
	for _, queue := range []string{"a", "b"} {
		drawLine("queue " + queue + " {")
		drawLine("runs_on = [x]", "runs_on = [y]", "runs_on = [x, y]")
		drawLine("", "max { walltime = 1h }", "max { nodes = 1 }", "min { walltime = 2h }", "min { nodes = 2 }",
			"max { cores = 1, memory = 2GiB, memory_per_core = 1GiB }", "max { walltime = 1h, cores = 2, memory = 2GiB, memory_per_core = 1GiB }")
		drawLine("", "", "allow { groups = [lab] }", "allow { groups = [arts] }", "allow { users = [ana] }", "allow { users = [ben], groups = [lab] }")
		drawLine("}")
	}
	drawLine("", "user ben { limit { cores = 1 } }", "group lab { limit { cores = 1 } }", "user default { limit { cores = 2 } }")
	drawLine("", `reservation r { hosts = "y1", allow { groups = [arts] } }`, `reservation r { hosts = "x1", allow { users = [ben] } }`,
		`reservation r { hosts = "y1", hours = 01:00..23:00, allow { groups = [lab] } }`)
	return text.String()
}

// selections and statements map the text of an all_jobs block and of an expect block to a predicate with the same meaning,
// which is independent of the prover.
var selections = map[string]func(*policy.Request) bool{
	"":                               func(*policy.Request) bool { return true },
	"users = [ana]":                  func(r *policy.Request) bool { return r.User == "ana" },
	"except_users = [ana, ben]":      func(r *policy.Request) bool { return r.User == "zoe" },
	"groups = [lab]":                 func(r *policy.Request) bool { return slices.Contains(r.Groups, "lab") },
	"except_groups = [lab]":          func(r *policy.Request) bool { return !slices.Contains(r.Groups, "lab") },
	"users = [zoe], groups = [misc]": func(r *policy.Request) bool { return r.User == "zoe" && slices.Contains(r.Groups, "misc") },
	"groups = [arts], except_groups = [lab]": func(r *policy.Request) bool {
		return slices.Contains(r.Groups, "arts") && !slices.Contains(r.Groups, "lab")
	},
}

var statements = map[string]func(evaluation *engine.JobEvaluation, hosts string) bool{
	"rejected = true":  func(evaluation *engine.JobEvaluation, _ string) bool { return !evaluation.IsAccepted() },
	"rejected = false": func(evaluation *engine.JobEvaluation, _ string) bool { return evaluation.IsAccepted() },
	"runnable = true": func(evaluation *engine.JobEvaluation, _ string) bool {
		return !evaluation.IsAccepted() || evaluation.IsRunnable()
	},
	"runnable = false": func(evaluation *engine.JobEvaluation, _ string) bool { return !evaluation.IsRunnable() },
	"queue = a": func(evaluation *engine.JobEvaluation, _ string) bool {
		return !evaluation.IsAccepted() || evaluation.Status == torque.Queued && evaluation.Queue.Name == "a"
	},
	"never_on = [y]": func(_ *engine.JobEvaluation, hosts string) bool { return !strings.Contains(hosts, "y") },
	"runs_on = [y]":  func(_ *engine.JobEvaluation, hosts string) bool { return !strings.Contains(hosts, "x") },
	`hosts = "x1"`:   func(_ *engine.JobEvaluation, hosts string) bool { return hosts == "" || hosts == "x1" },
}

// listSampleRequests returns a fixed set of requests to queue, of several sizes, by three users who are in up to three
// groups.
func listSampleRequests(queue string) []*policy.Request {
	var requests []*policy.Request
	for _, shape := range []string{"", "nodes=1:ppn=2,", "nodes=1:ppn=3,", "nodes=2,", "nodes=2:ppn=2,", "nodes=4,"} {
		for _, more := range []string{"pmem=1mb", "walltime=1:00:00", "walltime=30:00:00", "walltime=2:00:00,mem=2gb", "mem=5gb"} {
			plain, _ := job.ParseArgs([]string{"-l", shape + more})
			for _, user := range []string{"ana", "ben", "zoe"} {
				for _, groups := range []string{"lab", "arts", "misc", "misc lab", "arts lab", "lab arts", "lab misc", "misc arts lab"} {
					r := *plain
					r.Queue = queue
					r.Identity = policy.Identity{User: user, Groups: strings.Fields(groups)}
					requests = append(requests, &r)
				}
			}
		}
	}
	return requests
}

func TestRun_AllJobsAgreesWithBruteForce(t *testing.T) {
	verdicts := map[string]map[Status]int{}
	rapid.Check(t, func(t *rapid.T) {
		text, queue := drawPolicy(t), rapid.SampledFrom([]string{"a", "in"}).Draw(t, "queue")
		selection := rapid.SampledFrom(slices.Sorted(maps.Keys(selections))).Draw(t, "selection")
		for _, statement := range slices.Sorted(maps.Keys(statements)) {
			text += fmt.Sprintf("test %q { all_jobs { queues = [%s]\n%s }, expect { %[1]s } }\n", statement, queue, selection)
		}
		runner, tests := loadRunner(t, text)
		var evaluations []engine.JobEvaluation
		for _, request := range listSampleRequests(queue) {
			if selections[selection](request) {
				evaluations = append(evaluations, runner.Engine.Explain(request))
			}
		}
		for _, test := range tests {
			result := runner.Run(test)
			checkResult(t, runner, result, evaluations, selections[selection])
			if verdicts[test.Name] == nil {
				verdicts[test.Name] = map[Status]int{}
			}
			verdicts[test.Name][result.Status()]++
		}
	})
	t.Log(verdicts)
}

// checkResult compares the result of an all_jobs test with brute force. A failure's witness must satisfy selected and violate
// the entry of statements that has the test's name. Without a witness, none of evaluations may violate it. A test that fails as
// vacuous must also have no runnable job among evaluations.
func checkResult(t *rapid.T, runner *Runner, result *Result, evaluations []engine.JobEvaluation, selected func(*policy.Request) bool) {
	isViolation := func(evaluation engine.JobEvaluation) bool {
		hosts := ""
		if evaluation.Nodes != nil {
			hosts = strings.Join(runner.Engine.Maui.ListNodeNames(evaluation.Nodes), " ")
		}
		return !statements[result.Test.Name](&evaluation, hosts)
	}
	if result.Status() == Failed && !strings.Contains(result.Failures[0].Message, "tests nothing") {
		witness := result.Failures[0].Evaluation.Request
		reparsed, err := job.ParseArgs(witness.Args())
		if err != nil {
			t.Fatal(err)
		}
		reparsed.Identity = witness.Identity
		if reparsed.User == "(other)" { // any name that neither the test nor the site lists
			reparsed.User = "zoe"
		}
		if !selected(reparsed) || !isViolation(runner.Engine.Explain(reparsed)) {
			t.Fatalf("%s: false witness %s by %v", result.Test.Name, witness, witness.Identity)
		}
		return
	}
	if i := slices.IndexFunc(evaluations, isViolation); i >= 0 {
		t.Fatalf("%s is %s, but not by %s of %v", result.Test.Name, result.Status(), evaluations[i].Request, evaluations[i].Request.Identity)
	}
	if result.Status() == Failed && slices.ContainsFunc(evaluations, func(evaluation engine.JobEvaluation) bool { return evaluation.IsRunnable() }) {
		t.Fatalf("%s: %s, but a job runs", result.Test.Name, result.Failures[0].Message)
	}
}
