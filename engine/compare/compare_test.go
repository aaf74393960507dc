package compare

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/policytest"
)

// loadSite loads a site from alternating file names and contents, and fails the test if it has findings.
func loadSite(t testing.TB, files ...string) *compile.Site {
	t.Helper()
	texts := map[string]string{}
	for pair := range slices.Chunk(files, 2) {
		texts[pair[0]] = pair[1]
	}
	site := sitetest.Load(t, texts)
	if len(site.Findings) > 0 {
		t.Fatal(site.Findings)
	}
	return site
}

// compilePolicy returns the cluster of the policy text, and fails the test if it has findings.
func compilePolicy(t testing.TB, text string) *policy.Cluster {
	return loadSite(t, "site.qp", text).Cluster
}

func readCampusPolicy(t *testing.T) string {
	text, err := os.ReadFile("../../examples/campus/campus.qp")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// formatResult lists each change's key without its hash, its witness and its edits, and then the other edits.
func formatResult(result *behavior.Result) string {
	var list []string
	for _, change := range result.Changes {
		key := change.Key
		if i := strings.LastIndex(key, ":"); len(key)-i == 7 && strings.Trim(key[i+1:], "0123456789abcdef") == "" {
			key = key[:i]
		}
		list = append(list, key+" | "+change.Witness)
		for _, line := range change.Edits {
			list = append(list, "  "+line.Message)
		}
	}
	for i, edits := range [][]behavior.Edit{result.Reorders, result.Unknown, result.Harmless} {
		for _, e := range edits {
			list = append(list, []string{"reorders ", "unknown ", "harmless "}[i]+e.Message)
		}
	}
	return strings.Join(list, "\n")
}

func TestClusters_CampusEdits(t *testing.T) {
	for _, test := range []struct{ name, from, to, expected string }{
		{"a lower limit", "walltime = 7d, nodes = 8", "walltime = 3d, nodes = 8", `
rejected:optlong:walltime>3d | qsub -q optlong -l walltime=72:00:01
  queue optlong resources_max.walltime: 7d -> 3d`},
		{"a limit on a route destination", "walltime = 24h, nodes = 8", "walltime = 12h, nodes = 8", `
rejected:optshort:walltime>12h:via=optshort | qsub -q optshort -l walltime=12:00:01
  queue optshort resources_max.walltime: 1d -> 12h
rerouted:optshort:walltime>12h:via=batch:to=optlong | qsub -q batch -l walltime=12:00:01
  queue optshort resources_max.walltime: 1d -> 12h`},
		{"a limit above the nodes", "walltime = 24h, nodes = 8", "walltime = 24h, nodes = 20", `
stuck:optshort:nodes>14 | qsub -q optshort -l nodes=15
  queue optshort resources_max.nodect: 8 -> 20
accepted:optshort:nodes>8 | qsub -q optshort -l nodes=9
  queue optshort resources_max.nodect: 8 -> 20`},
		{"access", "groups = [vision]", "groups = [physics]", `
rejected:gpulong:group=vision | qsub -q gpulong
  queue gpulong acl_groups: vision -> physics
accepted:gpulong:group=physics | qsub -q gpulong
  queue gpulong acl_groups: vision -> physics`},
		{"a default", "default { walltime = 1h }", "default { walltime = 2h }", `
defaults:optshort:no-walltime:walltime=2h | qsub -q optshort
  queue optshort resources_default.walltime: 1h -> 2h`},
		{"memory", "15GiB", "8GiB", `
stuck:gpulong:node-memory>8GiB | qsub -q gpulong -l mem=8193mb
  node gpu[01-07] memory: 15GiB -> 8GiB
stuck:gpushort:node-memory>8GiB | qsub -q gpushort -l mem=8193mb
  node gpu[01-07] memory: 15GiB -> 8GiB`},
		{"a reservation", "hex[13-14]", "hex[06-14]", `
stuck:optlong:nodes>5:walltime>2d14h/unstated | qsub -q optlong -l nodes=6
  SRCFG[daytime_debug] HOSTLIST: ^hex1[34]$ -> ^hex(0[6-9]|1[0-4])$
moved:optlong:walltime>2d14h/unstated | qsub -q optlong
  SRCFG[daytime_debug] HOSTLIST: ^hex1[34]$ -> ^hex(0[6-9]|1[0-4])$`},
		{"one user's limit", "group vision {", "user ana { limit { cores = 20 } }\ngroup vision {", `
stuck:debug:cores>21:user=ana | qsub -q debug -l nodes=2:ppn=11
  USERCFG[ana] MAXPROC: unset -> 20
stuck:gpulong:cores>20:user=ana | qsub -q gpulong -l nodes=7:ppn=3
  USERCFG[ana] MAXPROC: unset -> 20
stuck:gpushort:cores>20:user=ana | qsub -q gpushort -l nodes=7:ppn=3
  USERCFG[ana] MAXPROC: unset -> 20
stuck:optlong:cores>20:user=ana | qsub -q optlong -l nodes=7:ppn=3
  USERCFG[ana] MAXPROC: unset -> 20
stuck:optshort:cores>20:user=ana | qsub -q optshort -l nodes=7:ppn=3
  USERCFG[ana] MAXPROC: unset -> 20`},
		{"a priority", "priority = -500", "priority = -100", "\nreorders QOSCFG[low] PRIORITY: -500 -> -100"},
		{"backfill", "first_fit", "best_fit", "\nreorders BACKFILLPOLICY: FIRSTFIT -> BESTFIT"},
		{"an array size limit", "keep_completed = 300", "keep_completed = 300, max_job_array_size = 5",
			"\nunknown server max_job_array_size: unset -> 5 (not covered by the proof)"},
		{"a setting that is not modelled", "RMPOLLINTERVAL = 10s", "RMPOLLINTERVAL = 10s, NODEMAXLOAD = 4",
			"\nunknown NODEMAXLOAD: unset -> 4 (not covered by the proof)"},
		{"a setting without effect on jobs", "keep_completed = 300", "keep_completed = 60", "\nharmless server keep_completed: 300 -> 60"},
		{"equivalent notation", "walltime = 24h", "walltime = 1d", "\n"},
		{"a limit that no job reaches", "walltime = 30m, nodes = 2", "walltime = 30m, nodes = 2, cores = 28", "\n"},
	} {
		t.Run(test.name, func(t *testing.T) {
			text := readCampusPolicy(t)
			if !strings.Contains(text, test.from) {
				t.Fatalf("the campus has no %q", test.from)
			}
			if actual := "\n" + formatResult(Clusters(compilePolicy(t, text), compilePolicy(t, strings.ReplaceAll(text, test.from, test.to)))); actual != test.expected {
				t.Errorf("actual:%s\nexpected:%s", actual, test.expected)
			}
		})
	}
}

func TestClusters_IgnoresDeclarationOrder(t *testing.T) {
	blocks := strings.Split(readCampusPolicy(t), "\n\n")
	slices.Reverse(blocks)
	if result := Clusters(compilePolicy(t, readCampusPolicy(t)), compilePolicy(t, strings.Join(blocks, "\n\n"))); !result.IsEquivalent() {
		t.Error(formatResult(result))
	}
}

func TestClusters_WiderChangeHasDifferentKey(t *testing.T) {
	for _, edits := range [][3]string{{"7d, nodes = 8", "4d, nodes = 8", "3d, nodes = 8"}, {"hex[13-14]", "hex[12-14]", "hex[11-14]"}, {"31GiB", "30GiB", "29GiB"}} {
		computeKey := func(to string) string {
			return Clusters(compilePolicy(t, readCampusPolicy(t)), compilePolicy(t, strings.Replace(readCampusPolicy(t), edits[0], to, 1))).Changes[0].Key
		}
		if computeKey(edits[1]) == computeKey(edits[2]) {
			t.Errorf("%v: both are %s", edits, computeKey(edits[1]))
		}
	}
}

func TestClusters_ReportsUncoveredDifferencesAsUnknown(t *testing.T) {
	const queue = "create queue a queue_type = Execution, enabled = True, started = True\n"
	for name, sides := range map[string][2][]string{
		"a missing file": {{"server.qmgr", queue, "nodes", "n1 np=2\n"}, {"server.qmgr", queue}},
		"no queues":      {{"nodes", "n1 np=2\n"}, {"nodes", "n1 np=1\n"}},
		"submit hosts": {{"server.qmgr", queue + "set queue a acl_users = ana@one, acl_user_enable = True\n"},
			{"server.qmgr", queue + "set queue a acl_users = ana@two, acl_user_enable = True\n"}},
		"types of job": {{"server.qmgr", queue}, {"server.qmgr", queue + "set queue a disallowed_types = interactive\n"}},
	} {
		if result := Clusters(loadSite(t, sides[0]...).Cluster, loadSite(t, sides[1]...).Cluster); len(result.Unknown) == 0 || len(result.Changes) > 0 {
			t.Errorf("%s: %s", name, formatResult(result))
		}
	}
}

// loadRoutedCluster returns a site with the nodes n1 and n2, whose features are x and y, and a routing queue "in" that leads to
// the execution queue a. The lines of qmgr and mauiConfig are added.
func loadRoutedCluster(t *testing.T, qmgr, mauiConfig string) *policy.Cluster {
	const queues = "create queue a queue_type = Execution, enabled = True, started = True\n" +
		"create queue in queue_type = Route, route_destinations = a, enabled = True, started = True\n"
	return sitetest.Load(t, map[string]string{
		"server.qmgr": queues + qmgr + "\n", "nodes": "n1 np=4 x\nn2 np=4 y\n", "maui.cfg": "SERVERHOST head\n" + mauiConfig + "\n",
	}).Cluster
}

func TestClusters_FollowsNeednodesOfJobWithoutNodes(t *testing.T) {
	const routeDefault, serverDefault = "set queue in resources_default.", "set server resources_default."
	for _, test := range []struct{ oldLine, newLine, expected string }{
		{oldLine: routeDefault + "nodes = 1:x", newLine: routeDefault + "nodes = 1:y", expected: "moved:a"},
		{oldLine: routeDefault + "nodes = 1:x", newLine: routeDefault + "nodes = 1:z", expected: "stuck:a"},
		{oldLine: routeDefault + "nodes = 1", newLine: routeDefault + "nodes = 1:ppn=2", expected: "defaults:a"},
		{oldLine: routeDefault + "nodes = n1", newLine: routeDefault + "nodes = n2", expected: "unknown "},
		{newLine: serverDefault + "neednodes = 1:z", expected: "stuck:a"},
		{newLine: routeDefault + "neednodes = 1:z"}, // the job loses it
	} {
		actual := formatResult(Clusters(loadRoutedCluster(t, test.oldLine, ""), loadRoutedCluster(t, test.newLine, "")))
		if !strings.HasPrefix(actual, test.expected) || test.expected == "" && actual != "" {
			t.Errorf("%q -> %q: %q, expected %q", test.oldLine, test.newLine, actual, test.expected)
		}
	}
}

func TestClusters_ReportsVerdictThatBecomesUnknown(t *testing.T) {
	for _, test := range []struct{ common, added, expected string }{
		{common: "QOSCFG[vip] QFLAGS=USERESERVED\nUSERCFG[ana] QLIST=vip", added: "USERCFG[ana] QDEF=vip", expected: "QFLAGS=USERESERVED"},
		{common: "NODECFG[n1] PARTITION=west\nBACKFILLPOLICY[1] NONE", added: "USERCFG[ana] MAXPROC=2,8", expected: "BACKFILLPOLICY"},
		{common: "REJECTNEGPRIOJOBS TRUE\nUSERWEIGHT 1", added: "USERCFG[DEFAULT] PRIORITY=-5", expected: "REJECTNEGPRIOJOBS"},
		{common: "REJECTNEGPRIOJOBS TRUE", added: "USERWEIGHT -2", expected: "REJECTNEGPRIOJOBS"},
		{common: "ENABLEMULTIREQJOBS TRUE", added: "NODEALLOCATIONPOLICY PRIORITY", expected: "NODEALLOCATIONPOLICY"},
		{common: "USERCFG[ben] JOBFLAGS=BESTEFFORT", added: "USERCFG[ana] MAXPROC=8"},
		{common: "REJECTNEGPRIOJOBS TRUE", added: "USERWEIGHT 2"},
		{added: "NODEALLOCATIONPOLICY PRIORITY"},
	} {
		base := loadRoutedCluster(t, "", test.common)
		edited := loadRoutedCluster(t, "", test.common+"\n"+test.added)
		for _, result := range []*behavior.Result{Clusters(base, edited), Clusters(edited, base)} {
			isReported := slices.ContainsFunc(result.Unknown, func(edit behavior.Edit) bool { return strings.Contains(edit.Message, test.expected) })
			if isReported != (test.expected != "") {
				t.Errorf("%q with %q: %q, expected unknown %q", test.common, test.added, formatResult(result), test.expected)
			}
		}
	}
}

func BenchmarkClusters_LargeSite(b *testing.B) {
	text := policytest.GenerateLargePolicy(100)
	old := compilePolicy(b, text)
	for _, edit := range [][3]string{
		{"same", "", ""},
		{"walltime", "walltime = 7d", "walltime = 3d"},
		{"user", "cores = 1024", "cores = 100"},
		{"reservation", `"r0n[0001-0004]"`, `"r0n[0001-0990]"`},
		{"memory", "memory = 1024GiB", "memory = 512GiB"},
	} {
		edited := compilePolicy(b, strings.Replace(text, edit[1], edit[2], 1))
		b.Run(edit[0], func(b *testing.B) {
			for b.Loop() {
				if result := Clusters(old, edited); len(result.Unknown) > 0 || result.IsEquivalent() != (edit[1] == "") {
					b.Fatal(formatResult(result))
				}
			}
		})
	}
}
