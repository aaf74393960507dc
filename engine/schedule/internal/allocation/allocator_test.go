package allocation_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/allocation"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/fixture"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
)

const threeNodes = "n1 np=4 red\nn2 np=8 red\nn3 np=4 blue"

// In each case, n2 runs a job on 2 of its 8 cores.
func TestSelectNodes_ByPolicy(t *testing.T) {
	for _, test := range []struct{ config, spec, expected string }{
		{"FIRSTAVAILABLE", "2:ppn=2", "n1:2 n2:2"},
		{"FIRSTAVAILABLE", "7", "n1:4 n2:3"},
		{"MINRESOURCE", "2:ppn=2", "n3:2 n2:2"},
		{"CPULOAD", "1:ppn=2", "n2:2"},
		{"CPULOAD", "2:ppn=2", "n3:2 n1:2"}, // n2 is alone in its band, so the second round succeeds
		{"CPULOAD", "3:ppn=2", ""},
		{"PRIORITY\nNODECFG[DEFAULT] PRIORITYF='APROCS'", "2:ppn=2", "n2:2 n1:2"},
		{"PRIORITY\nNODECFG[DEFAULT] PRIORITYF='-JOBCOUNT'", "2:ppn=2", "n1:2 n3:2"},
		{"MINRESOURCE\nSRCFG[r] PERIOD=INFINITY HOSTLIST=n1 USERLIST=ana", "1:ppn=2", "n1:2"},
		{"MINRESOURCE\nSRCFG[r] PERIOD=INFINITY HOSTLIST=n3 USERLIST=ana-", "1:ppn=2", "n2:2"},
		{"MINRESOURCE\nNODESETPOLICY ONEOF\nNODESETATTRIBUTE FEATURE\nNODESETLIST red blue", "2:ppn=2", "n2:2 n1:2"},
	} {
		site := fixture.New(scheduletest.ReadSite(threeNodes, "NODEALLOCATIONPOLICY "+test.config))
		site.RunJob("ben", 1, 2, fixture.Hour)
		allocator := &site.Allocator
		j := site.NewJob("ana", test.spec, fixture.Hour)
		total := allocator.CollectCandidates(j, site.Timeline.UpNodes, site.Timeline.FreeNodes, allocator.Policy(), allocation.Immediately)
		if actual := site.FormatAllocations(allocator.SelectNodes(j, allocator.Policy())); !total.Covers(j.ResourceCount) || actual != test.expected {
			t.Errorf("%+v: actual %q from candidates %+v", test, actual, total)
		}
	}
}

func TestIsKnownToFail_OnlyForLargerJobsAtSameVersion(t *testing.T) {
	site := fixture.New(scheduletest.ReadSite(threeNodes, ""))
	allocator := &site.Allocator
	allocator.RecordFailure(site.NewJob("ana", "2:ppn=2", 100))
	for _, test := range []struct {
		spec     string
		walltime int64
		expected bool
	}{{"3:ppn=2", 100, true}, {"2:ppn=2", 99, false}, {"1:ppn=2", 100, false}, {"2:ppn=2:red", 100, false}, {"2:ppn=8", 1, true}} {
		if actual := allocator.IsKnownToFail(site.NewJob("ben", test.spec, test.walltime)); actual != test.expected {
			t.Errorf("%+v: actual %v", test, actual)
		}
	}
	site.Tracker.IncrementVersion()
	if allocator.IsKnownToFail(site.NewJob("ana", "2:ppn=2", 100)) {
		t.Error("the failure outlived its version")
	}
}
