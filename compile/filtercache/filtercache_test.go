package filtercache

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/policytest"
	"github.com/qpolicy/qpolicy/policy/schema"
)

func TestWrite_RoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expected := policytest.NewTorqueGenerator().Draw(t, "torque")
		expected.Maui = policytest.NewMauiGenerator().Draw(t, "maui").Maui
		expected.LoadedComponents |= policy.MauiComponent
		for _, node := range expected.Nodes.All() {
			node.Memory = policy.Size{Count: rapid.Uint64Max(2).Draw(t, "memory"), Unit: policy.GiB}
		}
		text, err := Write(expected)
		if err != nil {
			t.Fatal(err)
		}
		actual, err := Read([]byte("# a comment\n" + text))
		if err != nil {
			t.Fatal(err)
		}
		for _, difference := range clusterdiff.Compare(expected, actual) {
			if difference.New == nil || difference.New.Value.String() != secret.Placeholder {
				t.Fatal(difference)
			}
		}
		if actual.LoadedComponents != expected.LoadedComponents {
			t.Fatalf("components are %b, expected %b", actual.LoadedComponents, expected.LoadedComponents)
		}
		for i, node := range actual.Nodes.All() {
			original := expected.Nodes.All()[i]
			if node.Name != original.Name || node.Memory != original.Memory {
				t.Fatalf("node is %s with %v, expected %s with %v", node.Name, node.Memory, original.Name, original.Memory)
			}
		}
	})
}

// readVersion1Digest returns the cluster of a digest that version 1 wrote, and checks that Write reproduces the bytes after its
// comment lines.
func readVersion1Digest(t *testing.T, path string) *policy.Cluster {
	t.Helper()
	raw, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	cluster, err := Read(raw)
	if err != nil {
		t.Fatal(err)
	}
	rewritten, err := Write(cluster)
	if err != nil || !strings.HasSuffix(string(raw), "\n"+rewritten) {
		t.Errorf("Write does not reproduce %s (error: %v):\n%s", path, err, rewritten)
	}
	return cluster
}

func TestRead_Version1NodeGroups(t *testing.T) {
	cluster := readVersion1Digest(t, "testdata/format1.digest")
	node := cluster.Nodes.Get("gpu03")
	if cluster.Nodes.Len() != 21 || node.Cores() != 8 || node.Memory.MB() != 15<<10 {
		t.Errorf("%d nodes, and gpu03 is %+v; expected 21 nodes, and 8 cores with 15 GiB", cluster.Nodes.Len(), node)
	}
}

// The source files of the fixture are in testdata/all_types.
func TestRead_Version1ValueTypes(t *testing.T) {
	cluster := readVersion1Digest(t, "testdata/all_types.digest")
	components := policy.ServerComponent | policy.CompleteServerComponent | policy.NodesComponent | policy.MauiComponent
	if cluster.LoadedComponents != components {
		t.Errorf("components are %b, expected %b", cluster.LoadedComponents, components)
	}
	queue := cluster.Queues.Get("batch").Settings
	node := cluster.Nodes.Get("n2").Settings
	user := cluster.Maui.GetSettings(schema.UserCfg, "ana")
	reservation := cluster.Maui.GetSettings(schema.SRCfg, "course")
	defaultNode := cluster.Maui.GetSettings(schema.NodeCfg, policy.Default)
	for _, test := range []struct {
		settings policy.Settings
		name     string
		expected policy.Value
	}{
		{node, "np", policy.Int(4)},
		{node, "properties", policy.List{"fast"}},
		{cluster.Maui.Parameters, "FSDECAY", policy.Float(0.75)},
		{cluster.Server, "default_queue", policy.Text("batch")},
		{queue, "started", policy.Bool(true)},
		{queue, "resources_default.walltime", 90 * policy.Minute},
		{queue, "resources_max.mem", policy.Size{Count: 15, Unit: policy.GiB}},
		{user, "MAXPROC", policy.Limit{Soft: 4, Hard: 8}},
		{user, "FSTARGET", policy.FairshareTarget{Amount: 12.5, Kind: policy.Floor}},
		{user, "QLIST", policy.AllowList{Names: policy.List{"high"}, Mode: policy.Restricts}},
		{reservation, "USERLIST", policy.ACL{{Name: "ana", Affinity: policy.Negative}, {Name: "bob", Deny: true}, {Name: "cho", Required: true}}},
		{reservation, "MAXTIME", policy.ACL{{Bound: 3600}}},
		{defaultNode, "PRIORITYF", policy.Formula{{Weight: 2.5, Variable: "APROCS"}, {Weight: -1, Variable: "LOAD"}}},
	} {
		actual := test.settings.Find(test.name)
		if actual == nil || fmt.Sprintf("%T", actual.Value) != fmt.Sprintf("%T", test.expected) || !policy.AreEqual(actual.Value, test.expected) {
			t.Errorf("%s is %+v, expected %#v", test.name, actual, test.expected)
		}
	}
}

func TestWrite_StoresBuildLimitsAndWithholdsSecrets(t *testing.T) {
	cluster := &policy.Cluster{BuildLimits: policy.BuildLimits{Queues: 61, StandingReservations: 256}}
	cluster.Maui.GetOrCreateSection(schema.AMCfg, "bank", diag.Range{}).Set(policy.Setting{Name: "CSKEY", Value: policy.Text("sesame")})
	text, err := Write(cluster)
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(text, "sesame") || !strings.Contains(text, `"standing_reservations": 256`) {
		t.Errorf("expected the build limits and no key in:\n%s", text)
	}
	if actual, err := Read([]byte(text)); err != nil || actual.BuildLimits != cluster.BuildLimits {
		t.Errorf("Read returns %+v and error %v, expected the limits %+v", actual, err, cluster.BuildLimits)
	}
}

func TestRead_InvalidDigest(t *testing.T) {
	for text, expected := range map[string]string{
		"":                          "invalid or truncated digest",
		`{"format":1,"server":[`:    "invalid or truncated digest",
		`{"format":2}`:              "format 2",
		`{"format":1,"server":[3]}`: "index 3 is out of range",
		`{"format":1,"nodes":[{"memory":{"Count":1,"Unit":70}}]}`:          "invalid size unit 70",
		`{"format":1,"settings":[{"name":"np","type":"Complex"}]}`:         `np: unknown type "Complex"`,
		`{"format":1,"settings":[{"name":"np","type":"Int","value":"x"}]}`: "np: ",
	} {
		if _, err := Read([]byte(text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: error is %v, expected %q", text, err, expected)
		}
	}
}
