package policytest

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// NewTorqueGenerator generates a cluster without maui.cfg: any server, queues and nodes that Torque 4.2.10
// loads without an error.
func NewTorqueGenerator() *rapid.Generator[*policy.Cluster] {
	return rapid.Custom(func(t *rapid.T) *policy.Cluster {
		c := &policy.Cluster{LoadedComponents: policy.ServerComponent | policy.CompleteServerComponent | policy.NodesComponent}
		c.Server = drawTorqueSettings(t, schema.Server, "")
		for _, name := range newNamesGenerator(`q[a-zA-Z0-9_.-]{0,14}`, 0).Draw(t, "queues") {
			c.Queues.Put(name, drawQueue(t, name))
		}
		for _, name := range newNamesGenerator(`n[a-z0-9-]{0,6}(\.lan)?`, 0).Draw(t, "nodes") {
			c.Nodes.Put(name, drawNode(t, name))
		}
		return c
	})
}

// newNamesGenerator generates between minimum and 4 distinct strings that match the regular expression pattern.
func newNamesGenerator(pattern string, minimum int) *rapid.Generator[[]string] {
	return rapid.SliceOfNDistinct(rapid.StringMatching(pattern), minimum, 4, rapid.ID)
}

// drawQueue returns an execution or routing queue with random attributes. It always sets queue_type and enabled, and gives a
// routing queue route_destinations, which need not exist.
func drawQueue(t *rapid.T, name string) *policy.Queue {
	kind := rapid.SampledFrom([]policy.Text{policy.Execution, policy.Route}).Draw(t, "type")
	q := &policy.Queue{Name: name, Settings: drawTorqueSettings(t, schema.Queue, strings.ToLower(string(kind)))}
	q.Set(policy.Setting{Name: "enabled", Value: policy.Bool(rapid.Bool().Draw(t, "enabled"))})
	q.Set(policy.Setting{Name: "queue_type", Value: kind})
	if kind == policy.Route {
		q.Set(policy.Setting{Name: "route_destinations", Value: policy.List(newNamesGenerator(`q[a-z]{0,3}`, 1).Draw(t, "destinations"))})
	}
	return q
}

// drawNode returns a node with random properties, np and gpus, each of which may be unset.
func drawNode(t *rapid.T, name string) *policy.Node {
	node := &policy.Node{Name: name}
	if features := newNamesGenerator(`[a-zA-Z0-9_.-]{1,6}`, 0).Draw(t, "features"); len(features) > 0 {
		node.Set(policy.Setting{Name: "properties", Value: policy.List(features)})
	}
	for _, count := range []string{"np", "gpus"} {
		if n := rapid.IntRange(0, 64).Draw(t, count); n > 0 {
			node.Set(policy.Setting{Name: count, Value: policy.Int(n)})
		}
	}
	return node
}

// newSettableEntryGenerator generates the catalogue entries of scope that qmgr can set in Torque 4.2.10. Of those for one type
// of queue, it includes only those for queueType: "execution" or "route". It omits next_job_number.
func newSettableEntryGenerator(scope schema.Scope, queueType string) *rapid.Generator[*schema.Setting] {
	var entries []*schema.Setting
	for i, e := range schema.ListSettings(scope) {
		if !e.ReadOnly && e.Refused == "" && (policy.Version{}).HasSetting(&e) && e.Name != "next_job_number" && (e.QueueType == "" || e.QueueType == queueType) {
			entries = append(entries, &schema.ListSettings(scope)[i])
		}
	}
	return rapid.SampledFrom(entries)
}

// drawTorqueSettings returns up to 12 random attributes of scope. queueType is "execution", "route", or "" for the server. Each
// has a random Explanation.
func drawTorqueSettings(t *rapid.T, scope schema.Scope, queueType string) policy.Settings {
	var settings policy.Settings
	for _, entry := range rapid.SliceOfN(newSettableEntryGenerator(scope, queueType), 0, 12).Draw(t, "attributes") {
		name := entry.Name
		if entry.Type == schema.ResourceList {
			entry = newSettableEntryGenerator(schema.Resource, "").Draw(t, "resource")
			name += "." + entry.Name
		}
		settings.Set(policy.Setting{Name: name, Value: drawTorqueValue(t, entry), Explanation: rapid.StringN(0, 8, -1).Draw(t, "why")})
	}
	return settings
}

// drawTorqueValue returns a random value that pbs_server accepts for entry.
func drawTorqueValue(t *rapid.T, entry *schema.Setting) policy.Value {
	switch entry.Name {
	case "nodes":
		return policy.Text(fmt.Sprint(rapid.IntRange(1, 99).Draw(t, "nodes")))
	case "disallowed_types":
		return policy.List(newNamesGenerator(`batch|interactive|job_array`, 1).Draw(t, "types"))
	case "managers", "operators":
		return policy.List(newNamesGenerator(`[a-z]{1,4}@\*`, 1).Draw(t, "admins"))
	}
	switch entry.Type {
	case schema.Integer:
		return policy.Int(rapid.Int32().Draw(t, "number"))
	case schema.Boolean:
		return policy.Bool(rapid.Bool().Draw(t, "switch"))
	case schema.Time:
		return policy.Duration(rapid.Int32Min(0).Draw(t, "seconds"))
	case schema.Size:
		return policy.Size{Count: rapid.Uint64Max(4096).Draw(t, "count"), Unit: policy.KiB * policy.Unit(rapid.IntRange(1, 5).Draw(t, "unit"))}
	case schema.StringList:
		return policy.List(newNamesGenerator(`[+-]?[a-z*@.=#;]{1,6}`, 1).Draw(t, "items"))
	}
	return policy.Text(rapid.StringMatching(`[a-z ,;#=+$é\\{<%"-]{1,10}|[a-z ,;#']{1,10}|x qmgr -c y`).Draw(t, "text"))
}
