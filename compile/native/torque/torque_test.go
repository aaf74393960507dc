package torque

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

type readFunc func(*policy.Cluster, *policy.StatementLog, *diag.File) error

// formatRules returns "LINE:RULE" for each entry of log that has a rule, separated by spaces.
func formatRules(log policy.StatementLog) string {
	var rules []string
	for _, entry := range log {
		if line, _ := entry.Range.Position(); entry.Rule != "" {
			rules = append(rules, fmt.Sprintf("%d:%s", line, entry.Rule))
		}
	}
	return strings.Join(rules, " ")
}

// mustRead reads text into cluster with reader, and returns the statement log. It fails the test if reader returns an error.
func mustRead(t testing.TB, cluster *policy.Cluster, reader readFunc, text string) policy.StatementLog {
	t.Helper()
	var log policy.StatementLog
	if err := reader(cluster, &log, diag.NewFile("file", []byte(text))); err != nil {
		t.Fatal(err)
	}
	return log
}

const queueScript = "create queue q\nset queue q max_running = 4\n"

var readerTests = []struct {
	read                                  readFunc
	input, expectedCluster, expectedRules string
}{
	{ReadScript, "[root@head ~]# qmgr\nMax open servers: 4\nQmgr: c q q\nQmgr: s q q max_running=4\nQmgr:", queueScript, ""},
	{ReadScript, "#!/bin/sh\nset -e\nsudo /usr/bin/qmgr -c 'create queue q' && qmgr -c \"set queue q \\\n max_running = 4\" # x", queueScript, ""},
	{ReadScript, "qmgr <<-'END'\n\tcreate queue q\n\tEND\nls\necho 's q q max_running=4' | qmgr", queueScript, ""},
	{ReadScript, "set queue limits = as below\n```\n" + queueScript + "```\n", queueScript, ""},
	{ReadScript, "Hi,\n> create queue q\r\n> set queue q\r\n> max_running = 4\r\nThanks", queueScript, "3:" + RuleMangled},
	{ReadScript, "\ufeff" + queueScript, queueScript, "1:" + RuleMangled},
	{ReadScript, `qmgr -c "set server comment=\"a b\""`, "set server comment = a b\n", ""},
	{ReadScript, `qmgr -c "set server managers=root@$HOST"`, "", "1:" + RuleUnmodelled},
	{ReadScript, "# Set server attributes.\nset server comment = a b\nset server pbs_version = 2.3.6", "set server comment = a b\n", "2:" + RuleSyntax},
	{ReadScript, strings.Repeat("Qmgr: p s\n# Create and define queue q\n"+queueScript, 2), queueScript, ""},
	{ReadScript, "s q q max_running=4\nc q q", "create queue q\n", "1:" + RuleRefused},
	{ReadScript, "s s acl_users=alice\ns s acl_users=bob", "set server acl_users = bob\n", "2:" + RuleOverridden},
	{ReadScript, "s s resources_max.cput=48\ns s resources_max.mem=4096\ns s resources_max.vmem=1.5gb\ns s resources_max.wallclock=1",
		"set server resources_max.cput = 00:00:48\nset server resources_max.mem = 4096b\n",
		"1:" + RuleUnit + " 2:" + RuleUnit + " 3:" + RuleValue + " 4:" + RuleUnknown},
	{ReadScript, "c r ngpus type=long\nc q q\ns q q max_run=[u:PBS_GENERIC=1]\ns q q max_running=4", queueScript, "1:" + RulePBSPro},
	{ReadScript, "# Set server attributes.\nset server mail_subject_fmt = Job #%i\nset server mail_subject_fmt +=  %m; x\nset server mail_from = a\nset server mail_from += b",
		"set server mail_subject_fmt = Job #%i, %m; x\nset server mail_from = a,b\n", "2:" + RuleSyntax},
	{ReadScript, "s s mail_from=a\ns s mail_from+=b", "set server mail_from = a\n", "2:" + RuleRefused},
	{ReadServerReport, "set server comment = 'a' \nset server comment += \nset server acl_users = a\\\nset server acl_users += b\nset server acl_users += o\\'x\n",
		"set server comment = 'a' ,\nset server acl_users = a\\,b\nset server acl_users = o'x\n", ""},
	{ReadServerReport, "create queue q\nset queue q queue_type = Route\nset queue q enabled = True\nset server novel = 1\n",
		"create queue q\nset queue q queue_type = Route\nset queue q enabled = True\n", "4:" + RuleUnmodelled},
	{ReadNodeReport, "n1\n     state = free\n     np = 2\n\nn2\n     state = down\n", "create node n1\nset node n1 np = 2\ncreate node n2\n", ""},
	{ReadNodes, "n1 64gb\r\n", "create node n1\nset node n1 properties = 64gb\n", ""},
	{ReadNodes, "n[09-10]", "create node n09\ncreate node n10\n", ""},
	{ReadNodes, "n1 np = 4\nn2 np=4", "create node n2\nset node n2 np = 4\n", "1:" + RuleNodeDropped},
	{ReadNodes, "n1 big,ib", "create node n1\nset node n1 properties = big\nset node n1 properties = ib\n", "1:" + RuleNodesFatal},
	{ReadNodes, "n1\nn1 np=8", "create node n1\n", "2:" + RuleNodesFatal},
	{ReadNodes, "n1 # spare", "create node n1\n", "1:" + RuleNodesFatal},
	{ReadListing, "$ qstat -Qf\nQueue: q\n    total_jobs = 3\n    max_running = 4\n", queueScript, ""},
	{ReadListing, "Server head\n\tacl_hosts = a,lo\n\t\tgin\n", "set server acl_hosts = a\nset server acl_hosts = login\n", ""},
	{ReadServerDB, "<queue><name>q</name><attributes><mtime>1</mtime><resources_max><cput>60</cput></resources_max></attributes></queue>\x00",
		"create queue q\nset queue q resources_max.cput = 00:01:00\n", ""},
	{ReadListing, "<Data><Node><name>n1</name><state>free</state><np>2</np></Node></Data>", "create node n1\nset node n1 np = 2\n", ""},
	{ReadMOM, "$PBSSERVER head # x\nsize[fs=/tmp]\n$max_lod 2\nusecp a b\n$loglevel=3", "", "3:" + RuleMOMIgnored + " 4:" + RuleMOMIgnored + " 5:" + RuleMOMIgnored},
}

func TestReaders_ClusterAndFindings(t *testing.T) {
	for _, test := range readerTests {
		var cluster policy.Cluster
		if rules := formatRules(mustRead(t, &cluster, test.read, test.input)); rules != test.expectedRules || formatCluster(&cluster) != test.expectedCluster {
			t.Errorf("%q gave %q and %q", test.input, formatCluster(&cluster), rules)
		}
	}
}

func TestReaders_MutatedInputHasValidRanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, test := range readerTests {
			start := rapid.IntRange(0, len(test.input)).Draw(t, "start")
			text := test.input[:start] + rapid.StringMatching(`[ \n"'\\=,.<#]?`).Draw(t, "insertion") + test.input[rapid.IntRange(start, len(test.input)).Draw(t, "end"):]
			var log policy.StatementLog
			_ = test.read(&policy.Cluster{}, &log, diag.NewFile("file", []byte(text))) // an error is acceptable
			for _, entry := range log {
				if !entry.Range.IsValid() || entry.Range.Len() < 0 || entry.Range.End > len(entry.Range.File.Text) {
					t.Fatalf("%q: %+v", text, entry)
				}
			}
		}
	})
}

func TestReadScript_FragmentIsIncomplete(t *testing.T) {
	var cluster policy.Cluster
	rules := formatRules(mustRead(t, &cluster, ReadScript, "set queue q enabled = True\nset server scheduling = True"))
	if rules != "" || !cluster.Queues.Get("q").Partial || cluster.LoadedComponents != policy.ServerComponent {
		t.Errorf("findings %q, components %b", rules, cluster.LoadedComponents)
	}
	mustRead(t, &cluster, ReadScript, queueScript)
	if !cluster.LoadedComponents.Has(policy.CompleteServerComponent) {
		t.Error("the server is still a fragment")
	}
}

func TestReadListing_KeepsDefinedNodes(t *testing.T) {
	var cluster policy.Cluster
	mustRead(t, &cluster, ReadNodes, "n1 np=8")
	mustRead(t, &cluster, ReadListing, "n1\n  state = free\n  np = 4\n  status = message=a,b c,physmem=2048kb,version=6.1.2\n")
	node := cluster.Nodes.Get("n1")
	if node.Cores() != 8 || node.State.Int("np") != 4 || node.Memory.MB() != 2 || node.State.Text("status.message") != "a,b c" || cluster.Version.Number != "6.1.2" {
		t.Errorf("%+v", node)
	}
}

func TestReadListing_WrappedByTerminal(t *testing.T) {
	var cluster policy.Cluster
	rules := formatRules(mustRead(t, &cluster, ReadListing, "n1\nstate = free\nstatus =\nncpus=2,physmem=20\n48kb\ngpus = 2n2\nstate = down\n"))
	if node := cluster.Nodes.Get("n1"); rules != "" || cluster.Nodes.Len() != 2 || node.Memory.MB() != 2 || node.Int("gpus") != 2 || node.State.Text("state") != "free" {
		t.Errorf("%s %v %+v", rules, cluster.Nodes.Names(), node)
	}
}

func TestReadNodeReport_KeepsEveryByteOfNote(t *testing.T) {
	const expected = " a = b,\u00a0\xe9 \r"
	var cluster policy.Cluster
	mustRead(t, &cluster, ReadNodeReport, "n1\n     state = free\n     note = "+expected+"\n")
	if actual := cluster.Nodes.Get("n1").State.Text("note"); actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestParseValue_AcceptsOnlyStorableText(t *testing.T) {
	for _, test := range []struct {
		scope      schema.Scope
		name, text string
		isValid    bool
	}{
		{scope: schema.Server, name: "comment", text: "a\nb\t\xe9", isValid: true},
		{scope: schema.Server, name: "comment", text: `"a" 'b'`, isValid: true},
		{scope: schema.Server, name: "comment", text: "a\x00"},
		{scope: schema.Server, name: "comment", text: strings.Repeat("a", 40_000)},
		{scope: schema.Server, name: "acl_users", text: `a\,b,c\\d`, isValid: true},
		{scope: schema.Server, name: "acl_users", text: `c\d`},
		{scope: schema.Server, name: "acl_users", text: "a,,b"},
		{scope: schema.Resource, name: "neednodes", text: "a\nb"},
		{scope: schema.Node, name: "note", text: "a\nb"},
		{scope: schema.Node, name: "properties", text: "a b"},
	} {
		value, err := ParseValue(schema.Lookup(test.scope, test.name), test.text)
		if (err == nil) != test.isValid || test.isValid && value.String() != test.text {
			t.Errorf("%s = %.20q: value %.20q, error %v", test.name, test.text, value, err)
		}
	}
}

func BenchmarkReadScript_HostList(b *testing.B) {
	for _, hostCount := range []int{500, 5000} {
		var script strings.Builder
		for i := range hostCount {
			fmt.Fprintf(&script, "set queue q acl_hosts += node%d\n", i)
		}
		b.Run(fmt.Sprint(hostCount), func(b *testing.B) {
			for b.Loop() {
				mustRead(b, &policy.Cluster{}, ReadScript, script.String())
			}
		})
	}
}
