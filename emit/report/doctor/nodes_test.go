package doctor

import (
	"testing"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/nodeview"
)

func TestRenderNodeTable_MarksMismatches(t *testing.T) {
	cluster, state := &policy.Cluster{}, &policy.Snapshot{}
	for _, node := range []struct {
		name, state, jobs, maui string
		free                    int
	}{
		{"n1", "job-exclusive", "0-1/7.head", "Running", 1},
		{"n2", "free", "", "Idle", 2},
		{"n3", "free", "", "Idle", 2},
		{"n4", "free", "", "Running", 2},
		{"n5", "down,offline", "", "Down", 0},
		{"n6", "free", "0/8.head", "Running", 1},
	} {
		cluster.Nodes.Put(node.name, &policy.Node{
			Name:     node.name,
			Settings: policy.Settings{{Name: "np", Value: policy.Int(2)}},
			State:    policy.Settings{{Name: "state", Value: policy.Text(node.state)}, {Name: "jobs", Value: policy.Text(node.jobs)}},
		})
		state.MauiNodes.Put(node.name, &policy.MauiNode{Name: node.name, State: policy.MauiNodeState(node.maui), Cores: 2, FreeCores: node.free, Memory: 2048, Load: -1, ReservationCount: -1})
	}
	state.MauiNodes.Put("gone", &policy.MauiNode{Name: "gone", State: "Down", Cores: -1, FreeCores: -1, Memory: -1, Load: 0, ReservationCount: 0})

	const expected = `node    Torque         in use  load  memory  jobs  Maui       in use  load  memory  reservations
n1      job-exclusive  2/2                   7     Running    1/2 !         2.0gb
n[2-3]  free           0/2                         Idle       0/2           2.0gb
n4      free           0/2                         Running !  0/2           2.0gb
n5      down,offline   0/2                         Down       2/2           2.0gb
n6      free           1/2                   8     Running    1/2           2.0gb
gone    not listed                                 Down               0.0           0
! Maui disagrees with Torque
`
	if actual := renderNodeTable(nodeview.ListViews(state, cluster)); actual != expected {
		t.Errorf("actual:\n%s\nexpected:\n%s", actual, expected)
	}
}
