package verify

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const basePolicy = `
cluster c { server = head, default_queue = in }
nodes x { hosts = "x[1-2]", cores = 2, memory = 4GiB }
nodes y { hosts = "y1", cores = 2, memory = 4GiB }
route in { to = [capped, spill] }
queue capped { runs_on = [x], max_queued = 1, max { walltime = 1h }, default { walltime = 1h } }
queue spill { runs_on = [x], max { memory = 1GiB }, default { walltime = 1h } }
queue tight { runs_on = [x], max { cores = 2, memory = 4GiB, memory_per_core = 2GiB } }
queue ours { runs_on = [y], allow { groups = [lab] }, default { walltime = 1h } }
reservation kept { hosts = "y1", allow { users = [ana], groups = [arts] } }
reservation class { hosts = "x2", days = mon..fri, hours = 08:00..12:00, allow { users = [ana] } }
reservation outage { classes = [x], from = "2035-03-10 08:00", until = "2035-03-10 18:00", allow { users = [ana] } }
user ben { priority = 1000 }
priority { user = 1, queue_time = 1 }
`

const fillingJob = `job fill { submit = "-q spill -l nodes=2:ppn=2" }, `

// Each case has the expected status, and a substring of its first failure or limitation.
var cases = []struct {
	body      string
	status    Status
	substring string
}{
	{`submit = "", expect { queue = capped, runs_on = [x], never_on = [y], hosts = "x[1-2]", rejected = false, runnable = true }`, Passed, ""},
	{`submit = "", expect { queue = in }`, Failed, `ends up in queue "capped"`},
	{`submit = "", expect { hosts = "x1" }`, Failed, "can run on x2"},
	{`submit = "", expect { never_on = [x] }`, Failed, "can run on x[1-2]"},
	{`submit = "", expect { runnable = false }`, Failed, "can run"},
	{`submit = "-q ours", expect { rejected = false }`, Failed, "rejected by qsub"},
	{`submit = "-q ours", group = lab, expect { runs_on = [y] }`, Failed, "waits for ever"},
	{`submit = "-q ours", group = arts, groups = [lab], expect { runs_on = [y] }`, Passed, ""},
	{`submit = "-q our", expect { never_on = [y] }`, Failed, "tests nothing"},
	{`submit = "-l nodes=2", down = "x1", expect { runnable = true }`, Failed, "never starts with x1 down"},
	{`submit = "", down = "x1", expect { hosts = "x2" }`, Passed, ""},
	{`submit = "-l nodes=2", time = "mon 09:00", expect { starts_within = 3h }`, Passed, ""},
	{`submit = "-l nodes=2", time = "mon 09:00", expect { starts_within = 2h }`, Failed, "waits 3h"},
	{`submit = "", time = "mon 09:00", expect { hosts = "x1" }`, Passed, ""},

	// Dated reservations.
	{`submit = "", time = "2035-03-10 07:30", expect { starts_after = 10h30m, starts_within = 10h32m }`, Passed, ""},
	{`submit = "", time = "2035-03-10 07:00", expect { starts_after = 1m }`, Failed, "starts after 0s"},
	{`submit = "", time = "2035-03-10 07:30", user = ana, expect { starts_within = 1m }`, Passed, ""},
	{`submit = "", time = "sat 07:30", expect { starts_within = 1m }`, Passed, ""},

	// Among other jobs.
	{`submit = "", job a { expect { queue = capped } }, job b { expect { queue = spill } }`, Passed, ""},
	{`submit = "-q capped", job a {}, job b { expect { rejected = true } }`, Passed, ""},
	{`submit = "-q spill -l nodes=1:ppn=2,mem=1gb", job a {}, job b { submit = "-q spill -l mem=1025mb", expect { rejected = true } }, expect { never_on = [y] }`, Passed, ""},
	{fillingJob + `submit = "-q spill -l nodes=2:ppn=2", job a { after = 1m }, job b { after = 2m, user = ben }, expect { order = [fill, b, a] }`, Passed, ""},
	{fillingJob + `submit = "-q spill -l nodes=2:ppn=2", job a { after = 1m }, job b { after = 2m }, expect { order = [b, a] }`, Failed, "starts 1h later"},
	{fillingJob + `runtime = 5m, job a { submit = "", after = 1m, expect { starts_within = 4m } }`, Passed, ""},
	{`submit = "-q spill", job a {}, job b {}, expect { order = [a, b] }`, Failed, "start together"},
	{`submit = "-q spill", job a {}, expect { order = [a] }`, Failed, "at least two jobs"},
	{`job a { submit = "-q ours" }, job b { submit = "", expect { starts_within = 1m } }`, Failed, "takes no part"},
	{`submit = "-q spill -t 1-4", expect { starts_within = 0s }`, Passed, ""},
	{`submit = "-q spill -t 1-4%3", expect { starts_within = 0s }`, Failed, "member 4"},
	{`job a { submit = "-q spill -t 1-2" }, job b { submit = "-W depend=afterokarray:a[]", expect { starts_within = 59m } }`, Failed, "waits 1h"},
	{`job a { submit = "" }, job b { submit = "-W depend=afterok:a" }, expect { order = [a, b] }`, Passed, ""},
	{`submit = "-W depend=afterok:12", expect { starts_within = 1m }`, Unknown, "depend=afterok:12"},
	{`submit = "-h", expect { starts_within = 1m }`, Unknown, "not simulated"},

	// All jobs.
	{`all_jobs { except_groups = [lab] }, expect { never_on = [y] }`, Passed, ""},
	{`all_jobs { except_users = [ana] }, expect { never_on = [y] }`, Failed, "can run on y1"}, // by arts and lab together
	{`all_jobs { except_users = [ana], except_groups = [arts] }, expect { never_on = [y] }`, Passed, ""},
	{`all_jobs { queues = [tight], users = [ana] }, expect { runnable = true, queue = tight, runs_on = [x] }`, Passed, ""},
	{`all_jobs { queues = [capped] }, expect { runnable = true }`, Failed, "waits for ever"},
	{`all_jobs { users = [ana], except_users = [ana] }, expect { never_on = [y] }`, Failed, "selects no job"},
	{`all_jobs { queues = [ours], except_groups = [lab] }, expect { queue = ours }`, Failed, "is accepted, so"},
	{`all_jobs { queues = [ours], users = [zoe], except_groups = [arts] }, expect { runs_on = [y] }`, Failed, "can run, so"},
	{`all_jobs { users = [root] }, expect { rejected = true }`, Passed, ""}, // acl_roots is unset
	{`all_jobs { queues = [tight], users = [root, zoe] }, expect { rejected = true }`, Failed, "can run"},
	{`all_jobs {}, down = "y1", expect { never_on = [y] }`, Unknown, "healthy cluster"},
}

func TestRun_Cases(t *testing.T) {
	text := basePolicy
	for i, c := range cases {
		text += fmt.Sprintf("test \"%d\" { %s }\n", i, c.body)
	}
	runner, tests := loadRunner(t, text)
	for range 2 { // no test may change the state of the shared engine
		for i, c := range cases {
			result, message := runner.Run(tests[i]), ""
			if result.Failures != nil {
				message = result.Failures[0].Message
			} else if result.Limitations != nil {
				message = result.Limitations[0].Message
			}
			if result.Status() != c.status || !strings.Contains(message, c.substring) {
				t.Errorf("%s\n%s %q, expected %s %q", c.body, result.Status(), message, c.status, c.substring)
			}
		}
	}
}

func TestRun_UncoveredSettingIsUnknown(t *testing.T) {
	runner, tests := loadRunner(t, basePolicy+`queue odd { runs_on = [x], torque { disallowed_types = [interactive] } }
		test "t" { all_jobs { queues = [odd] }, expect { never_on = [y] } }`)
	if result := runner.Run(tests[0]); result.Status() != Unknown {
		t.Errorf("actual %s", result.Status())
	}
}

func TestRun_UncertainCounterexampleIsUnknown(t *testing.T) {
	const site = `cluster c { server = head, default_queue = open }
		nodes x { hosts = "x1", cores = 2, memory = 4GiB }
		queue open {}
		queue other {}
		queue licensed { torque { resources_default.software = ansys } }
		user ana { maui { JOBFLAGS = [BESTEFFORT] } }
		nodes y { hosts = "y1", cores = 2, memory = 4GiB, maui { GRES = "ansys:2" } }
		`
	for body, expected := range map[string]Status{
		`all_jobs { queues = [open], users = [ana] }, expect { never_on = [x] }`:                Unknown,
		`all_jobs { queues = [open], users = [ana] }, expect { runnable = false }`:              Unknown,
		`all_jobs { queues = [open], users = [zoe] }, expect { never_on = [x] }`:                Failed,
		`all_jobs { queues = [open], users = [ana, zoe] }, expect { never_on = [x] }`:           Failed,
		`all_jobs { queues = [open], users = [ana] }, expect { queue = other, never_on = [x] }`: Failed,
		`all_jobs { queues = [licensed], users = [zoe] }, expect { runs_on = [y] }`:             Unknown, // and not vacuous
	} {
		runner, tests := loadRunner(t, site+`test "t" { `+body+" }")
		if actual := runner.Run(tests[0]).Status(); actual != expected {
			t.Errorf("%s: %s, expected %s", body, actual, expected)
		}
	}
}

func TestRun_AllJobsCoversGroupRoot(t *testing.T) {
	runner, tests := loadRunner(t, `cluster c { server = head, default_queue = open }
		nodes x { hosts = "x1", cores = 2, memory = 4GiB }
		nodes y { hosts = "y1", cores = 2, memory = 4GiB }
		queue open { runs_on = [x] }
		queue admin { runs_on = [y], allow { groups = [root] } }
		test "every group" { all_jobs {}, expect { never_on = [y] } }
		test "other groups" { all_jobs { except_groups = [root] }, expect { never_on = [y] } }`)
	for index, expected := range []Status{Failed, Passed} {
		if actual := runner.Run(tests[index]).Status(); actual != expected {
			t.Errorf("test %d: actual %s, expected %s", index, actual, expected)
		}
	}
}

func TestRun_AllJobsIsUnknownIfOneVerdictIs(t *testing.T) {
	const site = `cluster c { server = head, default_queue = a }
		nodes x { hosts = "x1", cores = 4, memory = 8GiB }
		nodes y { hosts = "y1", cores = 4, memory = 8GiB }
		queue a { runs_on = [x], max { nodes = 1, cores = 4, walltime = 1h, memory = 4GiB, memory_per_core = 1GiB } }
	`
	const (
		userFlags = "user ana { maui { JOBFLAGS = BESTEFFORT } }"
		nodeLimit = "host x1 { maui { MAXPROCPERUSER = 2 } }"
	)
	for _, c := range []struct {
		blocks, selection, expectation string
		expected                       Status
	}{
		{expectation: "runnable = true", expected: Passed},
		{blocks: userFlags, expectation: "runnable = true", expected: Unknown},
		{blocks: userFlags, expectation: "never_on = [y]", expected: Unknown},
		{blocks: userFlags, expectation: "queue = a", expected: Passed},
		{blocks: userFlags, selection: "except_users = [ana]", expectation: "runnable = true", expected: Passed},
		{blocks: `user ana { maui { FSTARGET = "20%" } }`, expectation: "runnable = true", expected: Unknown},
		{blocks: nodeLimit, expectation: "runnable = true", expected: Unknown},
		{blocks: nodeLimit, expectation: "never_on = [y]", expected: Passed},
		{blocks: "torque { np_default = 8 }\nqueue b { allow { users = [ana] } }", selection: "queues = [b], users = [ben]", expectation: "rejected = true", expected: Unknown},
	} {
		runner, tests := loadRunner(t, fmt.Sprintf("%s%s\ntest \"t\" { all_jobs { %s }, expect { %s } }", site, c.blocks, c.selection, c.expectation))
		if result := runner.Run(tests[0]); result.Status() != c.expected {
			t.Errorf("%+v: actual %s, with failures %v and limitations %v", c, result.Status(), result.Failures, result.Limitations)
		}
	}
}

func TestRun_UnconfirmedCandidateIsUnknown(t *testing.T) {
	// The prover's candidate, nodes=1+1, is routed to the stopped queue. nodes=2+1 enters wide, and can run on y1.
	runner, tests := loadRunner(t, `cluster c { server = head, default_queue = in }
		nodes x { hosts = "x[1-3]", cores = 1 }
		nodes y { hosts = "y1", cores = 1 }
		allocation { multi_part = true }
		route in { to = [wide, stopped] }
		queue wide { min { nodes = 3 }, torque { resources_default.neednodes = x } }
		queue stopped { torque override { started = false } }
		test "one" { submit = "-l nodes=2+1", expect { never_on = [y] } }
		test "all" { all_jobs { queues = [in] }, expect { never_on = [y] } }`)
	for i, expected := range []Status{Failed, Unknown} {
		if result := runner.Run(tests[i]); result.Status() != expected {
			t.Errorf("test %d: actual %s, expected %s", i, result.Status(), expected)
		}
	}
}

func TestRun_PartialSite(t *testing.T) {
	const nodes, queue = `nodes x { hosts = "x1", cores = 2 }` + "\n", "queue a { max { walltime = 1h } }\n"
	for _, c := range []struct {
		unmanaged, blocks, body string
		expected                Status
	}{
		{"maui", nodes + queue, `submit = "-q a", expect { queue = a }`, Passed},
		{"maui", nodes + queue, `submit = "-q a", expect { runnable = true }`, Unknown},
		{"nodes", queue, `all_jobs { queues = [a] }, expect { runnable = true }`, Unknown},
		{"server", nodes, `submit = "-q a", expect { rejected = true }`, Unknown},
		{"unlisted", nodes + queue, `all_jobs {}, expect { queue = a }`, Unknown},
		{"unlisted", nodes + queue, `all_jobs { queues = [a] }, expect { queue = a }`, Passed},
		{"unlisted", nodes + "queue a { partial = true }\n", `submit = "-q a", expect { rejected = false }`, Unknown},
	} {
		runner, tests := loadRunner(t, fmt.Sprintf("cluster c { server = head, unmanaged = [%s] }\n%stest \"t\" { %s }", c.unmanaged, c.blocks, c.body))
		if result := runner.Run(tests[0]); result.Status() != c.expected {
			t.Errorf("without %s, %s: actual %s, expected %s", c.unmanaged, c.body, result.Status(), c.expected)
		}
	}
}

func TestEvaluateSingleJob_OnlyWithoutSchedule(t *testing.T) {
	runner, tests := loadRunner(t, basePolicy+`test "one" { submit = "-l walltime=2:00:00", user = ana, expect { queue = capped } }
		test "timed" { submit = "", expect { starts_within = 1m } }`)
	if evaluation, ok := runner.EvaluateSingleJob(tests[0]); !ok || evaluation.Queue.Name != "spill" || evaluation.Request.User != "ana" {
		t.Errorf("actual %+v, %v", evaluation, ok)
	}
	if _, ok := runner.EvaluateSingleJob(tests[1]); ok {
		t.Error("starts_within needs a simulation")
	}
}

func TestComputeCoverage_QueuesAndReservations(t *testing.T) {
	for body, expected := range map[string]string{
		`submit = "-l walltime=2:00:00", expect { runnable = true }`:           "in spill",
		`submit = "-q spill", user = ana, expect { runnable = true }`:          "spill class",
		`submit = "-q spill", time = "mon 09:00", expect { runnable = true }`:  "spill class",
		`submit = "-q ours", group = lab, expect { runnable = false }`:         "ours kept",
		`all_jobs { queues = [in], users = [zoe] }, expect { never_on = [y] }`: "in capped spill",
		`all_jobs { except_groups = [lab] }, expect { never_on = [y] }`:        "",
	} {
		runner, tests := loadRunner(t, basePolicy+`test "t" { `+body+" }")
		runner.Run(tests[0])
		var covered []string
		for _, item := range runner.ComputeCoverage() {
			if item.IsCovered {
				covered = append(covered, item.Name)
			}
		}
		if !slices.Equal(covered, strings.Fields(expected)) {
			t.Errorf("%s covers %v, expected %s", body, covered, expected)
		}
	}
}
