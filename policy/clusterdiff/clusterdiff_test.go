package clusterdiff

import (
	"fmt"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// newCluster returns a cluster with three server attributes, the nodes n1 and n2, and one USERCFG.
func newCluster() *policy.Cluster {
	cluster := &policy.Cluster{Server: policy.Settings{
		{Name: "resources_max.mem", Value: policy.Size{Count: 1, Unit: policy.GiB}},
		{Name: "managers", Value: policy.List{"a@head", "b@head"}},
		{Name: "submit_hosts", Value: policy.List{"a", "b"}},
	}}
	for _, name := range []string{"n1", "n2"} {
		cluster.Nodes.Put(name, &policy.Node{Name: name})
	}
	cluster.Maui.GetOrCreateSection(schema.UserCfg, "a", diag.Range{})
	return cluster
}

func TestCompare_ClassifiesEdits(t *testing.T) {
	setServerAttribute := func(name string, value policy.Value) func(*policy.Cluster) {
		return func(c *policy.Cluster) { c.Server.Set(policy.Setting{Name: name, Value: value}) }
	}
	for _, test := range []struct {
		name     string
		edit     func(*policy.Cluster)
		expected string
	}{
		{name: "other unit", edit: setServerAttribute("resources_max.mem", policy.Size{Count: 1024, Unit: policy.MiB}), expected: "[]"},
		{name: "list that pbs_server sorts", edit: setServerAttribute("managers", policy.List{"b@head", "a@head"}), expected: "[]"},
		{
			name: "other list", edit: setServerAttribute("submit_hosts", policy.List{"b", "a"}),
			expected: `[server: submit_hosts = "a,b" -> submit_hosts = "b,a"]`,
		},
		{
			name: "unset attribute", edit: func(c *policy.Cluster) { c.Server.Unset("resources_max.mem") },
			expected: `[server: resources_max.mem = "1gb" -> unset]`,
		},
		{name: "removed node", edit: func(c *policy.Cluster) { c.Nodes.Delete("n1") }, expected: "[node n1: removed]"},
		{
			name: "node order", expected: "[node: reordered]",
			edit: func(c *policy.Cluster) {
				c.Nodes.Delete("n1")
				c.Nodes.Put("n1", &policy.Node{Name: "n1"})
			},
		},
		{
			name: "added section", expected: `[USERCFG b: added USERCFG b: unset -> PRIORITY = "1"]`,
			edit: func(c *policy.Cluster) {
				c.Maui.GetOrCreateSection(schema.UserCfg, "b", diag.Range{}).Set(policy.Setting{Name: "PRIORITY", Value: policy.Int(1)})
			},
		},
	} {
		after := newCluster()
		test.edit(after)
		if actual := fmt.Sprint(Compare(newCluster(), after)); actual != test.expected {
			t.Errorf("%s: actual %s, expected %s", test.name, actual, test.expected)
		}
	}
}

func TestCompareMOMs_CommonAndNodeConfigurations(t *testing.T) {
	after := newCluster()
	after.MOM = policy.Settings{{Name: "$loglevel", Value: policy.Int(1)}}
	after.Nodes.Get("n2").MOM = policy.NewOptional(policy.Settings{{Name: "$loglevel", Value: policy.Int(2)}}, diag.Range{})
	const expected = `[mom: unset -> $loglevel = "1" mom n2: unset -> $loglevel = "2"]`
	if actual := fmt.Sprint(CompareMOMs(newCluster(), after)); actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}
