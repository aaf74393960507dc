package lift_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/lift"
	"github.com/qpolicy/qpolicy/compile/lower"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/emit/qp"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/policytest"
)

// assertEqualClusters fails the test for each error among findings, each difference in the clusters' settings and MOM
// configurations, and a difference in their loaded components other than expected's node status.
func assertEqualClusters(t rapid.TB, expected, actual *policy.Cluster, findings diag.Findings) {
	t.Helper()
	for _, finding := range findings {
		if finding.Severity == diag.Error {
			t.Errorf("%s: %s: %s", finding.Range, finding.Rule, finding.Message)
		}
	}
	for _, d := range slices.Concat(clusterdiff.Compare(expected, actual), clusterdiff.CompareMOMs(expected, actual)) {
		t.Errorf("%s", d)
	}
	if known := expected.LoadedComponents &^ policy.NodeStatusComponent; actual.LoadedComponents != known {
		t.Errorf("the policy manages the parts %b, not %b", actual.LoadedComponents, known)
	}
}

// drawCluster draws a Torque configuration, a Maui configuration, or both.
func drawCluster(t *rapid.T) *policy.Cluster {
	c := &policy.Cluster{}
	componentMask := rapid.IntRange(1, 3).Draw(t, "componentMask")
	if componentMask&1 != 0 {
		c = policytest.NewTorqueGenerator().Draw(t, "torque")
	}
	if componentMask&2 != 0 {
		c.Maui = policytest.NewMauiGenerator().Draw(t, "maui").Maui
		c.LoadedComponents |= policy.MauiComponent
	}
	return c
}

// loadSite loads files, which alternate between a name and its text. Each type is detected from the name and the text. It
// leaves the findings for the caller to check.
func loadSite(t rapid.TB, files ...string) *compile.Site {
	t.Helper()
	var inputs []source.Input
	for pair := range slices.Chunk(files, 2) {
		file := diag.NewFile(pair[0], []byte(pair[1]))
		inputs = append(inputs, source.Input{Type: source.DetectType(file), File: file})
	}
	site, err := compile.LoadInputs(inputs)
	if err != nil {
		t.Fatal(err)
	}
	return site
}

// assertRoundTrip checks that lowering inverts lifting, also through the policy's text, which it returns.
func assertRoundTrip(t rapid.TB, c *policy.Cluster) string {
	t.Helper()
	in := lift.ToIntent(c)
	actual, findings := lower.ToCluster(in)
	assertEqualClusters(t, c, actual, findings)
	text := qp.FormatPolicy(in)
	site := loadSite(t, "site.qp", text)
	if site.Findings.Count(diag.Error) > 0 {
		t.Fatalf("%s: %s in\n%s", site.Findings[0].Range, site.Findings[0].Message, text)
	}
	assertEqualClusters(t, c, site.Cluster, nil)
	if t.Failed() {
		t.Log(text)
	}
	return text
}

func TestToIntent_RandomClustersRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { assertRoundTrip(t, drawCluster(t)) })
}

// readManualPolicy returns the examples of the language manual, which use nearly every key, followed by two node classes and a
// group that use partitions.
func readManualPolicy(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/language.md")
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, block := range strings.Split(string(page), "```qp\n")[1:] {
		code, _, _ := strings.Cut(block, "```")
		text.WriteString(code)
	}
	return text.String() + `nodes east { hosts = "e[1-2]", cores = 4, partition = east, speed = 2 }
nodes west { hosts = "w[1-2]", cores = 4, partition = west }
group near { partition = west, partitions = [east, west] }`
}

// Random settings seldom match a key of the language, so this test mutates a cluster in which all do.
func TestToIntent_MutatedClustersRoundTrip(t *testing.T) {
	text := readManualPolicy(t)
	rapid.Check(t, func(t *rapid.T) {
		c := loadSite(t, "site.qp", text).Cluster
		dropSome := func(settings *policy.Settings) {
			*settings = slices.DeleteFunc(*settings, func(policy.Setting) bool { return rapid.IntRange(0, 9).Draw(t, "drop") == 5 })
		}
		dropSome(&c.Server)
		dropSome(&c.Maui.Parameters)
		for _, q := range c.Queues.All() {
			dropSome(&q.Settings)
		}
		nodes := c.Nodes.All()
		sections := c.Maui.Sections.All()
		c.Nodes = policy.OrderedMap[policy.Node]{}
		c.Maui.Sections = policy.OrderedMap[policy.Section]{}
		for _, node := range rapid.Permutation(nodes).Draw(t, "nodes") {
			dropSome(&node.Settings)
			c.Nodes.Put(node.Name, node)
		}
		for _, section := range rapid.Permutation(sections).Draw(t, "sections") {
			dropSome(&section.Settings)
			c.Maui.Sections.Put(section.Label(), section)
		}
		assertRoundTrip(t, c)
	})
}

func TestToIntent_ChoosesKeys(t *testing.T) {
	const head = "SERVERHOST head\nADMIN1 root\nRMCFG[base] TYPE=PBS\n"
	const routeAttributes = "queue_type = Route, route_destinations = b, route_retry_time = 5, route_lifetime = 9, Priority = 3, max_queuable = 7"
	formatNode := func(name string, megabytes int) string {
		return fmt.Sprintf("%s\n     state = free\n     np = 8\n     status = physmem=%dkb\n\n", name, megabytes*1024)
	}
	var manyInstances, longLists strings.Builder
	for i := range 40 {
		fmt.Fprintf(&manyInstances, "SRCFG[r%d] HOSTLIST=n1 STARTTIME=8:00:00 ENDTIME=9:00:00 DEPTH=30 USERLIST=a\n", i)
		fmt.Fprintf(&longLists, "SRCFG[r] USERLIST=user%d\nNODECFG[n1] FEATURES=feature%[1]d\n", i)
	}
	for _, test := range []struct {
		name                 string
		files                []string
		expected, unexpected string // substrings, separated by "|"
	}{
		{"classes", []string{"nodes", "n1 np=8 ib\nn2 np=8 ib\nn3 np=8 ib\nn4 np=4 ib\ng1 np=8 gpus=2 gpu\ng2 np=8 gpus=2 gpu\n"}, `hosts = "n[1-3]"|nodes gpu {|hosts = "n4"|unmanaged = [server, maui]`, `host "n4"`},
		{"memory sizes", []string{"pbsnodes.txt", formatNode("n1", 32000) + formatNode("n2", 32000) + formatNode("n3", 31990) + formatNode("n4", 256000)}, `hosts = "n[1-3]"|hosts = "n4"|host "n3"`, `host "n4"`},
		{"MOM", []string{"nodes", "n1 np=2\n", "mom.config", "$usecp a:/b /c\n$usecp d:/e /f\n$max_load 8.5\nsize[fs=/tmp]\n"}, `usecp = ["a:/b /c", "d:/e /f"]|max_load = 8.5|pbsserver = none|size = "[fs=/tmp]"`, "$"},
		{"template for quoted names", []string{"a.qmgr", "create queue b\ncreate queue c queue_type = Route\ncreate queue q.. " + routeAttributes + "\ncreate queue r " + routeAttributes + "\n"}, "template common_route", "_and_"},
		{"racks", []string{"nodes", "r1n1 np=2\nr1n2 np=2\nr2n1 np=2\nr2n2 np=2\n"}, `"r[1-2]n[1-2]"|class_feature = false`, "torque"},
		{"interleaved", []string{"nodes", "n1 np=2 a\nn2 np=4 b\nn3 np=2 a\n"}, `node_order = "n[1-3]"`, "torque"},
		{"fragment", []string{"a.qmgr", "set queue q resources_max.cput = 60\n"}, "partial = true|cpu_time = 1m|unlisted", "state|none"},
		{"fragment of nodes", []string{"a.qmgr", "set node n1 np = 4\n"}, `hosts = "n1"|nodes, maui]`, "torque"},
		{"unsafe defaults", []string{"maui.cfg", head}, "node_match = tasks|multi_part = false|RMCFG base", "none"},
		{"no SERVERHOST", []string{"maui.cfg", "DEFERCOUNT 2\n"}, "SERVERHOST = none", "server ="},
		{"misread", []string{"maui.cfg", head + "USERCFG[a] MAXJOB=4,0\nQOSCFG[q] QFLAGS=BOGUS\nSRCFG[r] DAYS=weekdays HOSTLIST=n1\n"}, "maui override", "limit"},
		{"odd user", []string{"maui.cfg", head + "USERCFG[host$] MAXJOB=4\n"}, `USERCFG "host$"`, "limit"},
		{"too many occurrences", []string{"maui.cfg", head + manyInstances.String()}, "DEPTH = 30", "depth"},
		{"long lists", []string{"maui.cfg", head + longLists.String()}, "user31|feature39|maui override", "features"},
		{"secret", []string{"maui.cfg", head + "AMCFG[bank] HOST=x CSKEY=sesame\nCLIENTCFG[AM:bank] CSKEY=sesame\n"}, "AMCFG bank", "sesame|CSKEY"},
	} {
		t.Run(test.name, func(t *testing.T) {
			text := strings.Join(strings.Fields(assertRoundTrip(t, loadSite(t, test.files...).Cluster)), " ")
			for substring := range strings.SplitSeq(test.expected, "|") {
				if !strings.Contains(text, substring) {
					t.Errorf("no %q in %s", substring, text)
				}
			}
			for substring := range strings.SplitSeq(test.unexpected, "|") {
				if strings.Contains(text, substring) {
					t.Errorf("%q in %s", substring, text)
				}
			}
		})
	}
}

func TestToIntent_DatedReservationsAndNodeStateRoundTrip(t *testing.T) {
	const dates = `from = "2035-04-02 00:00", until = "2035-04-21 00:00:30"`
	text := assertRoundTrip(t, loadSite(t, "site.qp", `cluster c { server = head }
nodes n { hosts = "n[1-4]", cores = 8, features = ib }
host n3 { state = online }
host n4 { state = offline, note = "bad DIMM, ticket 4711" }
reservation outage { classes = n, allow { nobody = true }, `+dates+` }
reservation course { nodes = 2, features = ib, days = tue, allow { groups = g }, `+dates+` }`).Cluster)
	if strings.Contains(text, "torque") || !strings.Contains(text, "reservation course-20350417") {
		t.Error(text)
	}
}

func TestToIntent_LoweredPolicyNeedsNoRawSettings(t *testing.T) {
	text := assertRoundTrip(t, loadSite(t, "site.qp", policytest.GenerateLargePolicy(2)).Cluster)
	if strings.Contains(text, "torque") || strings.Contains(text, "maui") {
		t.Error(text)
	}
}

func TestToCluster_UnmanagedComponentRejectsSettings(t *testing.T) {
	for part, text := range map[string]string{
		"server": "queue q { max { walltime = 1h } }",
		"nodes":  "nodes n { hosts = n1, cores = 1 }",
		"maui":   "user a { priority = 1 }",
	} {
		site := loadSite(t, "site.qp", "cluster c { server = head, unmanaged = ["+part+"] }\n"+text)
		if len(site.Findings) != 1 || !strings.HasSuffix(site.Findings[0].Message, "does not manage "+part) {
			t.Errorf("%s: %v", part, site.Findings)
		}
	}
}

func BenchmarkLift(b *testing.B) {
	for _, percent := range []int{25, 100} {
		b.Run(fmt.Sprint(50*percent, "nodes"), func(b *testing.B) {
			c := loadSite(b, "site.qp", policytest.GenerateLargePolicy(percent)).Cluster
			for b.Loop() {
				lift.ToIntent(c)
			}
		})
	}
}
