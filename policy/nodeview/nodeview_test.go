package nodeview

import (
	"testing"

	"github.com/qpolicy/qpolicy/policy"
)

// newTorqueNode returns a node of 4 cores and 1024 MB, with the given state and jobs attributes.
func newTorqueNode(name, state, jobs string) *policy.Node {
	return &policy.Node{
		Name:     name,
		Settings: policy.Settings{{Name: "np", Value: policy.Int(4)}},
		Memory:   policy.Size{Count: 1, Unit: policy.GiB},
		State:    policy.Settings{{Name: "state", Value: policy.Text(state)}, {Name: "jobs", Value: policy.Text(jobs)}},
	}
}

func TestCompareNodeReports_Mismatches(t *testing.T) {
	for _, test := range []struct {
		name, state, jobs string
		mauiState         policy.MauiNodeState
		freeCores         int
		memory            int64
		expected          Mismatch
	}{
		{name: "partly in use", state: "free", jobs: "0/7.head", mauiState: policy.MauiNodeRunning, freeCores: 3, memory: 1023},
		{name: "out of service in both", state: "offline", mauiState: policy.MauiNodeDrained},
		{name: "overloaded", state: "busy", mauiState: policy.MauiNodeBusy, memory: 1024},
		{name: "numbers not reported", state: "free", mauiState: policy.MauiNodeIdle, freeCores: -1, memory: -1},
		{name: "down in Maui only", state: "free", mauiState: policy.MauiNodeDown, expected: Mismatch{State: true}},
		{name: "other memory", state: "free", mauiState: policy.MauiNodeIdle, freeCores: 4, memory: 512, expected: Mismatch{Memory: true}},
		{
			name: "job unknown to Maui", state: "free", jobs: "0/7.head", mauiState: policy.MauiNodeIdle, freeCores: 4, memory: 1024,
			expected: Mismatch{State: true, Cores: true},
		},
	} {
		maui := &policy.MauiNode{State: test.mauiState, Cores: 4, FreeCores: test.freeCores, Memory: test.memory}
		if actual := compareNodeReports(newTorqueNode("n1", test.state, test.jobs), maui); actual != test.expected {
			t.Errorf("%s: actual %+v, expected %+v", test.name, actual, test.expected)
		}
	}
}

func TestListViews_NodesOfOneDaemon(t *testing.T) {
	var cluster policy.Cluster
	cluster.Nodes.Put("unreported", &policy.Node{Name: "unreported"})
	torqueNode := newTorqueNode("n1", "free", "")
	cluster.Nodes.Put("n1", torqueNode)
	var snapshot policy.Snapshot
	mauiNode := &policy.MauiNode{Name: "n0"}
	snapshot.MauiNodes.Put("n0", mauiNode)
	expected := [2]View{{Name: "n1", Torque: torqueNode}, {Name: "n0", Maui: mauiNode}}
	if actual := ListViews(&snapshot, &cluster); len(actual) != 2 || [2]View(actual) != expected {
		t.Errorf("actual %+v, expected %+v", actual, expected)
	}
}
