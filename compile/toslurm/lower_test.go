package toslurm

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/schema"
)

const twoClasses = `cluster c { server = head }
nodes cpu { hosts = "n[1-4]", cores = 8, memory = 16GiB, partition = east }
nodes big { hosts = "b1", cores = 16, memory = 64GiB, dedicated = true, partition = west }
`

// lowerText type-checks the policy text, which must have no error, and returns its migration and migration.Findings. An error
// among those findings does not fail the test.
func lowerText(t testing.TB, text string) (*Migration, diag.Findings) {
	t.Helper()
	in, found := typecheck.Check([]*diag.File{diag.NewFile("site.qp", []byte(text))})
	if found.Count(diag.Error) > 0 {
		t.Fatal(found[0].Range, found[0].Message)
	}
	migration := Lower(in)
	return migration, migration.Findings
}

// summarizeSite returns the parameters, nodes, partitions, QOS, submit rules and log entries of a migration as strings
// that a test can search for, such as "batch:MaxTime=0-01:00:00".
func summarizeSite(site *Migration) (words []string) {
	for _, s := range site.Parameters {
		words = append(words, s.Name+"="+s.Value.String())
	}
	for _, n := range site.Nodes {
		for _, s := range n.Settings {
			words = append(words, n.Hosts[0]+":"+s.Name+"="+s.Value.String())
		}
	}
	for _, partition := range site.Partitions.All() {
		words = append(words, partition.Name+":Nodes="+strings.Join(partition.Hosts, ","), partition.Name+":JobQOS="+partition.JobQOS)
		for _, s := range partition.Settings {
			words = append(words, partition.Name+":"+s.Name+"="+s.Value.String())
		}
	}
	for _, queue := range site.Accounting.QOS {
		words = append(words, fmt.Sprintf("qos %s %d %v", queue.Name, queue.Priority.Value, queue.Preempt.Value))
	}
	for _, g := range site.Submit.Queues {
		words = append(words, fmt.Sprintf("submit %s %v", g.Name, g.Destinations))
	}
	for _, entry := range site.Log {
		words = append(words, fmt.Sprintf("%s %s: %s", entry.Subject, entry.Key, entry.Status))
	}
	return words
}

func TestLower_Settings(t *testing.T) {
	for text, expected := range map[string][]string{
		`queue a {}`: {
			"a:Nodes=n1,n2,n3,n4", "n1:RealMemory=15637", "a:DefMemPerCPU=1954", "EnforcePartLimits=ALL", "!AccountingStorageEnforce=associations,limits,qos",
		},
		`queue a { runs_on = [big], state = draining, max { walltime = 90s } }`: {
			"a:Nodes=b1", "a:State=DRAIN", "a:MaxTime=0-00:02:00", "queue a max.walltime: approximated",
		},
		`queue a { max { memory = 8GiB, cores = 16 } }`:                     {"a:DefMemPerCPU=512", "a:QOS=queue-a", "AccountingStorageEnforce=associations,limits,qos"},
		`queue a { torque override { resources_default.neednodes = big } }`: {"a:Nodes="},
		`queue a { runs_on = [cpu, big], partitions = [west] }`:             {"a:Nodes=b1"},
		`queue a { allow { groups = [g] } }`:                                {"a:AllowGroups=g"},
		`queue a { allow { groups = [all] } }`:                              {"!a:AllowGroups=all", "submit a []"},
		`queue a { allow { users = [u], groups = [g] } }`:                   {"!a:AllowGroups=g", "submit a []"},
		`queue a { torque { acl_group_enable = true } }`:                    {"submit a []"},
		"queue a {}\ntorque { acl_host_enable = true, acl_hosts = [in.x] }": {"a:AllocNodes=in,head,n1,n2,n3,n4,b1"},
		"queue a { priority = -10 }\nqueue b { priority = 1000000 }\nqueue c {}": {
			"PriorityWeightPartition=16", "a:PriorityJobFactor=1", "b:PriorityJobFactor=62501",
		},
		"queue \"default\" { allow { users = [u] } }\nroute r { to = [\"default\"] }": {
			"default_queue:Nodes=n1,n2,n3,n4", `queue "default" : approximated`, "submit default_queue []", "submit r [default_queue]",
		},
		"qos High { priority = 9 }\nqos high { priority = 1 }\nqos normal { priority = 2 }": {"qos high 1 []", "qos high_2 9 []", "qos c-normal 2 []", "qos c-default 0 []"},
		"qos x { priority = 1 }\nqueue a { qos = x }\nqueue b {}":                           {"a:AllowQos=x", "a:JobQOS=x", "b:DenyQos=x"},
		"qos x { priority = 1 }\nqueue a { qos = x }\nqueue b {}\nuser u { qos = x }":       {"a:JobQOS=x-a", "b:DenyQos=x-a"},
		"qos x { priority = 1, preempts = true }\nqueue a { preemptible = true }":           {"qos x 1 [c-default-a]", "a:AllowQos=c-default-a", "PreemptMode=REQUEUE"},
		"queue a { limit { cores = 8 } }\nuser default { limit { cores = 4, jobs = 2 } }": {
			"user default limit.cores: approximated", "user default limit.jobs: carried over",
		},
		`nodes old { hosts = "o1", cores = 2 }`:                               {"o1:RealMemory=3908", "SlurmdParameters=config_overrides"},
		`slurm { SlurmUser = root }`:                                          {"SlurmUser=root", "!SlurmUser=slurm"},
		`queue a { exclusive = true, slurm override { OverSubscribe = NO } }`: {"a:OverSubscribe=NO", "queue a exclusive: approximated"},
		`maui { LOGLEVEL = 3 }`:                                               {" maui.LOGLEVEL: lost"},
	} {
		site, found := lowerText(t, twoClasses+text)
		if found.Count(diag.Error) > 0 {
			t.Errorf("%s: %v", text, found)
		}
		words := summarizeSite(site)
		for _, keyword := range expected {
			if keyword, absent := strings.CutPrefix(keyword, "!"); slices.Contains(words, keyword) == absent {
				t.Errorf("%s: %q is there: %v\n%q", text, keyword, absent, words)
			}
		}
	}
}

func TestLower_Errors(t *testing.T) {
	for text, rule := range map[string]string{
		`user u { partitions = [east] }`:                                                        migrationlog.RuleLostRestriction,
		"qos x {}\ngroup g { maui { QLIST = \"x&\" } }":                                         migrationlog.RuleLostRestriction,
		`queue a { torque { disallowed_types = [interactive] } }`:                               migrationlog.RuleLostRestriction,
		`queue a { torque { acl_user_enable = true, acl_users = ["u@in"] } }`:                   migrationlog.RuleLostRestriction,
		`torque { acl_host_enable = true, acl_hosts = ["*.example.org"] }`:                      migrationlog.RuleLostRestriction,
		"queue a {}\nroute r { to = [a], torque { acl_host_enable = true, acl_hosts = [in] } }": migrationlog.RuleLostRestriction,
		`slurm { EnforcePartLimits = NO }`:                                                      translation.RuleConflict,
		`queue a { max { walltime = 1h }, slurm { MaxTime = 2h } }`:                             translation.RuleConflict,
		`nodes odd { hosts = "Default", cores = 1, memory = 1GiB }`:                             ruleNodes,
	} {
		if _, found := lowerText(t, twoClasses+text); !slices.ContainsFunc(found, func(f diag.Finding) bool { return f.Rule == rule && f.Severity == diag.Error }) {
			t.Errorf("%s: no %s in %v", text, rule, found)
		}
	}
}

func TestLower_LocalhostIsNotFirstNode(t *testing.T) {
	site, _ := lowerText(t, "nodes own { hosts = \"localhost\", cores = 1 }\n"+twoClasses)
	if first := site.Nodes[0].Hosts[0]; first == "localhost" || len(site.Nodes) != 3 {
		t.Errorf("%d kinds of node, starting with %s", len(site.Nodes), first)
	}
}

// TestLower_LogsEveryLine checks that each line of an example with an assignment has a log entry, and that each entry
// has a status and, unless it is carried over, a note.
func TestLower_LogsEveryLine(t *testing.T) {
	for _, name := range []string{"campus/campus.qp", "condo/condo.qp", "lab/lab.qp"} {
		text, err := os.ReadFile(filepath.Join("../../examples", name))
		if err != nil {
			t.Fatal(err)
		}
		settings, _, _ := strings.Cut(string(text), "\ntest ")
		site, _ := lowerText(t, settings)
		listed := map[int]bool{}
		for _, entry := range site.Log {
			line, _ := entry.Range.Position()
			listed[line] = true
			if entry.Status == 0 || entry.Status != migrationlog.Carried && len(entry.Notes) == 0 {
				t.Errorf("%s: %s %s has no status, or no note", name, entry.Subject, entry.Key)
			}
		}
		for i, line := range strings.Split(settings, "\n") {
			if code, _, _ := strings.Cut(line, "#"); strings.Contains(code, "=") && !listed[i+1] {
				t.Errorf("%s:%d is not in the log", name, i+1)
			}
		}
	}
}

// TestLower_LogsEveryRawNumber checks that each maui.cfg parameter that a raw block can set to 1 gets a status.
func TestLower_LogsEveryRawNumber(t *testing.T) {
	for _, s := range schema.ListSettings(schema.Parameter) {
		in, found := typecheck.Check([]*diag.File{diag.NewFile("site.qp", []byte(twoClasses+"maui override { "+s.Name+" = 1 }"))})
		if found.Count(diag.Error) > 0 || len(in.Raw.Maui) == 0 {
			continue
		}
		site := Lower(in)
		if !slices.ContainsFunc(site.Log, func(entry *migrationlog.Entry) bool {
			return entry.Key == "maui."+in.Raw.Maui[0].Name && entry.Status != 0
		}) {
			t.Errorf("%s is dropped", s.Name)
		}
	}
}

func BenchmarkLower(b *testing.B) {
	for _, n := range []int{500, 5000} {
		var text strings.Builder
		fmt.Fprintf(&text, "cluster c { server = head, targets = [slurm] }\nnodes cpu { hosts = \"n[1-%d]\", cores = 8, memory = 16GiB }\n", n)
		for i := range n {
			fmt.Fprintf(&text, "user u%d { priority = %[1]d, limit { jobs = 4 } }\naccount a%[1]d { share = 1%% }\n", i)
		}
		for i := range 20 {
			fmt.Fprintf(&text, "queue q%d { limit { jobs = 9 } }\n", i)
		}
		in, _ := typecheck.Check([]*diag.File{diag.NewFile("site.qp", []byte(text.String()))})
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				Lower(in)
			}
		})
	}
}
