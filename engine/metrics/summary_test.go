package metrics

import (
	"reflect"
	"testing"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/policy"
)

func TestSummarize_GroupsJobs(t *testing.T) {
	cluster := &policy.Cluster{}
	for _, node := range [][2]string{{"a1", "a"}, {"a2", "a"}, {"b1", "b"}} {
		cluster.Nodes.Put(node[0], &policy.Node{Name: node[0], Class: node[1], Settings: policy.Settings{{Name: "np", Value: policy.Int(2)}}})
	}
	reservedReason := &reason.Reason{Code: "reserved"}
	summary := Summarize(&engine.SimulationResult{
		Config: maui.New(cluster),
		Jobs:   []policy.Job{{Submit: 100, User: "ana"}, {Submit: 100, User: "ben"}, {Submit: 150, User: "ben"}},
		Outcomes: []schedule.Outcome{
			{Start: 100, End: 200, Nodes: []schedule.NodeAllocation{{Node: 0, Cores: 2}, {Node: 1, Cores: 2}}},
			{Start: 200, End: 300, Nodes: []schedule.NodeAllocation{{Node: 0, Cores: 2}}},
			{Result: schedule.NoFeasibleNodes},
		},
		Reasons: []*reason.Reason{nil, nil, reservedReason},
	}, []int64{130, 110, 0})

	expected := Statistics{JobCount: 3, RanCount: 2, CoreSeconds: 600, Utilization: 0.5, Wait: Percentiles{Median: 0, P95: 100, Max: 100}, MeanWait: 50, LoggedWait: &Percentiles{Median: 10, P95: 30, Max: 30}, Slowdown: 1.5}
	if !reflect.DeepEqual(summary.Overall, expected) || summary.StartTime != 100 || summary.EndTime != 300 {
		t.Errorf("from %d to %d: %+v", summary.StartTime, summary.EndTime, summary.Overall)
	}
	if a, b := summary.NodeGroups[0], summary.NodeGroups[1]; a.Name != "a" || a.JobCount != 2 || a.Utilization != 0.75 || b.JobCount != 0 {
		t.Errorf("node groups: %+v", summary.NodeGroups)
	}
	if ben := summary.Users[1]; ben.Name != "ben" || ben.JobCount != 2 || ben.RanCount != 1 || ben.Wait.Median != 100 {
		t.Errorf("users: %+v", summary.Users)
	}
	if !reflect.DeepEqual(summary.Unstarted, []UnstartedGroup{{Reason: *reservedReason, JobIndexes: []int{2}}}) {
		t.Errorf("unstarted: %+v", summary.Unstarted)
	}
}
