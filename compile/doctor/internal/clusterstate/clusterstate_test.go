package clusterstate

import (
	"fmt"
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/linttest"
	"github.com/qpolicy/qpolicy/compile/snapshot"
)

// loadState returns the State of example, added to the base site.
func loadState(t *testing.T, example lint.Example) *State {
	t.Helper()
	bundle, err := snapshot.Load(linttest.NewFS(example.Files()), ".")
	if err != nil {
		t.Fatal(err)
	}
	return New(bundle)
}

// formatJob returns the qstat -f entry of a job in queue batch, with one further attribute line.
func formatJob(id, state, attribute string) string {
	return fmt.Sprintf("Job Id: %s.head\n    job_state = %s\n    queue = batch\n    %s\n\n", id, state, attribute)
}

func TestNew_AppliesRunningParameters(t *testing.T) {
	state := loadState(t, lint.Example{Maui: "RMPOLLINTERVAL 00:00:30", Showconfig: "# Maui version 3.3.1 (PID: 1)\nRMPOLLINTERVAL[0] 00:02:00"})
	if actual := state.GetPollInterval(); actual != 120 {
		t.Errorf("the poll interval is %d seconds, expected the 120 of showconfig", actual)
	}
}

func TestListJobsRequiringNodes_ByRequest(t *testing.T) {
	state := loadState(t, lint.Example{Qstat: formatJob("1", "Q", "Resource_List.nodes = 4:ib") + formatJob("2", "Q", "Resource_List.nodes = 3:ib") +
		formatJob("3", "Q", "Resource_List.nodes = node2") + formatJob("4", "Q", "Resource_List.nodes = 99")})
	for _, test := range []struct{ hosts, expected []string }{
		{hosts: []string{"node1"}, expected: []string{"1"}},
		{hosts: []string{"node1", "node2"}, expected: []string{"1", "2", "3"}},
		{hosts: []string{"node9"}},
	} {
		if actual := ListJobIDs(state.ListJobsRequiringNodes(test.hosts)); !slices.Equal(actual, test.expected) {
			t.Errorf("without %v: actual %v, expected %v", test.hosts, actual, test.expected)
		}
	}
}

func TestMayStillWait_ByTorqueState(t *testing.T) {
	state := loadState(t, lint.Example{Qstat: formatJob("1", "Q", "Resource_List.nodes = 1") + formatJob("2", "R", "exec_host = node1/0")})
	for id, expected := range map[string]bool{"1": true, "2": false, "3": false} {
		if actual := state.MayStillWait(id); actual != expected {
			t.Errorf("job %s: actual %v, expected %v", id, actual, expected)
		}
	}
	if !loadState(t, lint.Example{}).MayStillWait("3") {
		t.Error("without a job list, job 3 may still wait")
	}
}

func TestCountTableJobs_CountsArrayMembers(t *testing.T) {
	state := loadState(t, lint.Example{Qstat: formatJob("1", "H", "Hold_Types = u") + formatJob("2", "C", "exit_status = 0") +
		formatJob("3[]", "Q", "job_array_request = 1-10")})
	if counts := state.CountTableJobs(); counts.Total != 11 || counts.LargestQueue != "batch" || counts.LargestEntry.ID != "3[]" {
		t.Errorf("actual %+v, expected 11 jobs in batch, most of them in array 3[]", counts)
	}
}

func TestIndexMOMJobs_OldestReportFirst(t *testing.T) {
	index := loadState(t, lint.Example{Pbsnodes: "node1\n  state = free\n  status = rectime=1700000020,jobs=7.head 8.head\n\n" +
		"node2\n  state = free\n  status = rectime=1700000010,jobs=7.head\n\nnode3\n  state = down\n  status = rectime=1700000000,jobs=7.head\n"}).IndexMOMJobs()
	if !index.IsListed("8", "node1") || index.IsListed("8", "node2") || index.IsListed("7", "node3") {
		t.Errorf("expected job 8 only on node1, and no job on node3, which is down; actual %v", index.isListed)
	}
	if actual := index.GetFirstReporter("7").Name; actual != "node2" {
		t.Errorf("the first reporter of job 7 is %s, expected node2", actual)
	}
}
