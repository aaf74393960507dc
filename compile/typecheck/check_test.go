package typecheck

import (
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

const basePolicy = "cluster c { server = head }\nnodes n { hosts = \"n[1-4]\", cores = 8 }\n"

// checkText type-checks text, appended to basePolicy, which declares the cluster c and the node class n: n1 to n4, of 8 cores
// each.
func checkText(text string) (*policy.Intent, diag.Findings) {
	return Check([]*diag.File{diag.NewFile("site.qp", []byte(basePolicy+text))})
}

func TestCheck_ReportsOneError(t *testing.T) {
	// Each expected value is "rule|source text|substring of the message and help".
	for text, expected := range map[string]string{
		`queue q { max { walltime = 24 } }`:                                                "wrong-type|24|did you mean 24h",
		`queue q { max { memory = 4gb } }`:                                                 "wrong-type|4gb|did you mean 4GiB",
		`queue q { runs_on = [q] }`:                                                        "undefined|q|is a queue, not a node class",
		`queue q { walltime = 1h }`:                                                        "unknown-key|walltime|belongs in a block",
		`queue a_very_long_queue {}`:                                                       "bad-name|a_very_long_queue|longer than 15",
		`queue q { allow { users = "a; delete queue q" } }`:                                `bad-name|"a; delete queue q"|may contain only`,
		`queue q { max { nodes = 1 }, default { nodes = 2 } }`:                             "conflict|nodes = 2|the default nodes (2) exceeds the max (1)",
		`queue q {}, route r { to = q, default { walltime = 1h } }`:                        "unknown-key|default|ignores resources_default on a routing queue",
		`queue q {}, route q { to = q }`:                                                   "duplicate|route q|queue q is defined twice",
		`template t extends t {}`:                                                          "conflict|t|extends itself",
		`template t { max { waltime = 1h } }`:                                              `unknown-key|waltime|did you mean "walltime"`,
		`user u { limit { soft_jobs = 2 } }`:                                               "missing-key|soft_jobs = 2|needs a hard limit",
		`user u { limit { jobs = 1, soft_jobs = 2 } }`:                                     "conflict|soft_jobs = 2|the soft limit 2 exceeds the hard limit 1",
		`host n9 { cores = 1 }`:                                                            "undefined|host n9|no node class has n9",
		`maui { RMPOLINTERVAL = 1s }`:                                                      `unknown-key|RMPOLINTERVAL|did you mean "RMPOLLINTERVAL"`,
		`priority { queue_time = -1 }`:                                                     "wrong-type|queue_time = -1|exactly -1",
		`reservation r { hosts = n1 }`:                                                     "missing-key|reservation r|needs an allow block",
		`reservation r { hosts = n1, from = "2035-03-05 08:00", allow { nobody = true } }`: "missing-key|reservation r|both from and until",
		`reservation r { from = "2035-02-30 08:00" }`:                                      `wrong-type|"2035-02-30 08:00"|a calendar date`,
		`reservation r { from = "2038-01-01 08:00" }`:                                      `wrong-type|"2038-01-01 08:00"|infinite`,
		`reservation r { hosts = n1, from = "2035-03-05 08:00", until = "2035-03-05 08:00", allow { nobody = true } }`: `conflict|until = "2035-03-05 08:00"|is not after from`,
		`user u { limit { nodes = 2 } }`:                                      "unknown-key|nodes|counts 0 nodes for every Torque job",
		`queue q { limit_per_group { jobs = 2 } }`:                            "unknown-key|limit_per_group|group default { limit",
		`queue q { runs_on { features = ib } }`:                               `undefined|ib|no node has the feature "ib"`,
		`host n1 { state = down }`:                                            "wrong-type|down|offline, online",
		`test "t" { submit = "" }`:                                            `missing-key|test "t"|needs a non-empty expect block`,
		`queue {}`:                                                            "bad-name|queue|queue needs a name",
		`queue q { max = 1 }`:                                                 "wrong-type|max = 1|max is a block",
		`queue q { priority { } }`:                                            "wrong-type|priority|not a block",
		`queue q { priority = [1, 2] }`:                                       "wrong-type|[1, 2]|not a list or a range",
		`queue q { max big { nodes = 1 } }`:                                   "bad-name|big|max takes no name",
		`queue q { priority = 1, priority = 2 }`:                              "duplicate|priority|priority is defined twice",
		`queue q { allow { users = [a, a] } }`:                                "duplicate|a|listed twice",
		`queue q { kill_delay = 1 }`:                                          "unknown-key|kill_delay|as in torque { kill_delay",
		`queue q { deny { qos = a } }`:                                        "unknown-key|deny|targets = [slurm]",
		`queue q extends t {}`:                                                `undefined|t|no template "t"`,
		`nodes m { hosts = N1, cores = 1 }`:                                   "duplicate|hosts = N1|cannot be in two classes",
		`nodes m { hosts = m1, cores = 1 }, host "n1,m1" { gpus = 1 }`:        `conflict|"n1,m1"|more than one node class`,
		`maui { DEFERCOUNT = 1 }, maui { DEFERCOUNT = 2 }`:                    "duplicate|DEFERCOUNT = 2|defined twice",
		`maui { USERCGF a { MAXJOB = 1 } }`:                                   `unknown-key|USERCGF|did you mean "USERCFG"`,
		`slurm { Partition p {} }`:                                            "unknown-key|Partition|choose from DownNodes",
		`mom { health_check { interval = 5m } }, template t { priority = 1 }`: "missing-key|interval = 5m|health_check needs script",
		`mom { resources { ideal_load = "1" } }`:                              "bad-name|ideal_load|is a directive of pbs_mom",
	} {
		_, findings := checkText(text)
		fields := strings.Split(expected, "|")
		if len(findings) != 1 || findings[0].Rule != fields[0] || findings[0].Range.Text() != fields[1] ||
			!strings.Contains(findings[0].Message+" "+findings[0].Help, fields[2]) {
			t.Errorf("%s: %v, expected %s", text, findings, expected)
		}
	}
}

func TestCheck_TemplateValuesAreOverriddenAndCleared(t *testing.T) {
	intent, findings := checkText("template t { max { walltime = 1h, nodes = 2 }, priority = 5 }\nqueue q extends t { max { nodes = 3 }, priority = none }")
	queue := intent.Queues.Get("q")
	if len(findings) > 0 || queue.Max.Walltime.Value != policy.Hour || queue.Max.Nodes.Value != 3 || queue.Priority.IsSet {
		t.Errorf("%v: %+v", findings, queue)
	}
}

func TestCheck_ClusterInheritsNamingOptions(t *testing.T) {
	for _, option := range []string{"targets = slurm", "odd_names = a_very_long_queue"} {
		text := "queue a_very_long_queue {}, template t { " + option + " }, cluster c extends t { server = head }"
		if _, findings := Check([]*diag.File{diag.NewFile("site.qp", []byte(text))}); len(findings) > 0 {
			t.Errorf("%s: %v", option, findings)
		}
	}
}

func TestTryUpdate_RestoresObjectAfterRejectedValue(t *testing.T) {
	for soft, expected := range map[string]bool{"2": true, "9": false, "many": false} {
		builder := NewBuilder()
		var limits policy.Limits
		builder.TryUpdate(&limits, func() {
			builder.BindBlock(&limits).TrySetWord("jobs", diag.Range{}, "4")
			builder.BindBlock(&limits).TrySetWord("soft_jobs", diag.Range{}, soft)
			builder.CheckLimits(&limits)
		})
		if limits.Jobs.Hard.IsSet != expected {
			t.Errorf("soft_jobs = %s: the hard limit is set: %v, expected %v", soft, limits.Jobs.Hard.IsSet, expected)
		}
	}
}

func TestCheckName_AppliesPolicyOptions(t *testing.T) {
	for _, test := range []struct {
		kind, name, clusterKeys string
		isValid                 bool
	}{
		{kind: "queue", name: "batch", isValid: true},
		{kind: "queue", name: "extends"},
		{kind: "queue", name: "a_very_long_queue"},
		{kind: "queue", name: "a_very_long_queue", clusterKeys: "odd_names = a_very_long_queue", isValid: true},
		{kind: "queue", name: "a_very_long_queue", clusterKeys: "targets = slurm", isValid: true},
		{kind: "template", name: "a_very_long_template", isValid: true},
	} {
		files := []*diag.File{diag.NewFile("site.qp", []byte("cluster c { "+test.clusterKeys+" }"))}
		if err := CheckName(test.kind, test.name, files); (err == nil) != test.isValid {
			t.Errorf("%+v: %v", test, err)
		}
	}
}
