package qmgr

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/policytest"
)

func TestFormatScript_RoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster := policytest.NewTorqueGenerator().Draw(t, "cluster")
		var parsed policy.Cluster
		var log policy.StatementLog
		if err := errors.Join(
			torque.ReadNodes(&parsed, &log, diag.NewFile("nodes", []byte(FormatNodesFile(cluster)))),
			torque.ReadScript(&parsed, &log, diag.NewFile("server.qmgr", []byte(FormatScript(cluster)))),
		); err != nil {
			t.Fatal(err)
		}
		for _, entry := range log {
			if entry.Status != policy.Applied || entry.Rule != "" {
				t.Fatalf("%s: %s: %s", entry.Range.Line().Text(), entry.Status, entry.Message)
			}
		}
		if differences := clusterdiff.Compare(cluster, &parsed); len(differences) > 0 {
			t.Fatalf("%v\n%s%s", differences, FormatScript(cluster), FormatNodesFile(cluster))
		}
	})
}

func TestFormatScript_AttributeOrder(t *testing.T) {
	cluster := &policy.Cluster{Server: policy.Settings{{Name: "default_queue", Value: policy.Text("in")}, {Name: "comment", Value: policy.Text("a; b")}}}
	cluster.Queues.Put("in", &policy.Queue{Name: "in", Settings: policy.Settings{
		{Name: "enabled", Value: policy.Bool(true)},
		{Name: "route_destinations", Value: policy.List{"a", "b"}, Explanation: "short; then long"},
		{Name: "queue_type", Value: policy.Route},
	}})
	expected := emit.Header + `
create queue in
set queue in queue_type = Route
# short, then long
set queue in route_destinations = a
set queue in route_destinations += b
set queue in enabled = True

set server comment = "a; b"
set server default_queue = in
`
	if actual := FormatScript(cluster); actual != expected {
		t.Error(actual)
	}
}

func TestFormatScript_InexpressibleTextBecomesComment(t *testing.T) {
	cluster := &policy.Cluster{Server: policy.Settings{{Name: "comment", Value: policy.Text("one\ntwo")}}}
	cluster.Queues.Put("a;b", &policy.Queue{Name: "a;b"})
	cluster.Nodes.Put("n1", &policy.Node{Name: "n1", Settings: policy.Settings{{Name: "properties", Value: policy.List{"a b"}}}})
	text := FormatScript(cluster) + FormatNodesFile(cluster)
	for line := range strings.Lines(text) {
		if line != "\n" && line[0] != '#' {
			t.Errorf("wrote %q", line)
		}
	}
	if strings.Count(text, "# Left out") != 3 {
		t.Error(text)
	}
	if err := CheckScript(cluster); err == nil || !strings.Contains(err.Error(), `"one\ntwo" of comment`) {
		t.Errorf("CheckScript returned %v", err)
	}
}

func TestFormatNodesFile_NoteWithSpacesMovesToScript(t *testing.T) {
	cluster := &policy.Cluster{}
	cluster.Nodes.Put("n1", &policy.Node{Name: "n1", Settings: policy.Settings{{Name: "note", Value: policy.Text("bad fan")}}})
	if actual := FormatNodesFile(cluster) + FormatScript(cluster); actual != emit.Header+"n1\n"+emit.Header+"set node n1 note = \"bad fan\"\n" {
		t.Error(actual)
	}
}
