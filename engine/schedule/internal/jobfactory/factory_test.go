package jobfactory_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/fixture"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
	"github.com/qpolicy/qpolicy/policy"
)

func TestNewJob_ByConfiguration(t *testing.T) {
	type result struct {
		walltime, runtime                                 int64
		requestedCores                                    int
		isExclusive, exceedsClassSize, isAlwaysReservable bool
	}
	for config, expected := range map[string]result{
		"": {walltime: int64(maui.DefaultWalltime), runtime: 7200, requestedCores: 2, isAlwaysReservable: true},
		"CLASSCFG[batch] DEFAULT.WCLIMIT=1:00:00 MAXPROCPERJOB=1":    {walltime: 3600, runtime: 3600, requestedCores: 2, exceedsClassSize: true, isAlwaysReservable: true},
		"SYSTEMMAXJOBWALLTIME 10:00:00\nNODEACCESSPOLICY SINGLETASK": {walltime: 36000, runtime: 7200, requestedCores: 8, isExclusive: true},
	} {
		site := fixture.New(scheduletest.ReadSite("n1 np=4", config))
		j := site.Factory.NewJob(&policy.Job{Queue: "batch", Nodes: policy.NodeSpec{{Count: 2, PPN: 1}}, Runtime: 2 * policy.Hour}, false)
		actual := result{
			walltime: j.Walltime, runtime: j.Runtime, requestedCores: j.RequestedCores(),
			isExclusive: j.IsExclusive, exceedsClassSize: j.ExceedsClassSize, isAlwaysReservable: j.IsAlwaysReservable,
		}
		if actual != expected {
			t.Errorf("%q: actual %+v, expected %+v", config, actual, expected)
		}
	}
}

// The jobs are created in order, and owners are numbered from 1.
func TestNewJob_SharesOwnerOfEqualCredentials(t *testing.T) {
	site := fixture.New(scheduletest.ReadCluster(map[string]string{"nodes": "n1 np=4\n", "server.qmgr": "create queue batch\nset server default_queue = batch\n"}))
	for _, test := range []struct {
		name          string
		source        policy.Job
		expectedIndex int
	}{
		{"first job", policy.Job{User: "ana", Queue: "batch"}, 1},
		{"default queue", policy.Job{User: "ana"}, 1},
		{"other user", policy.Job{User: "ben", Queue: "batch"}, 2},
		{"other group", policy.Job{User: "ana", Group: "lab", Queue: "batch"}, 3},
		{"option of the job", policy.Job{User: "ana", Options: &policy.JobOptions{NotRerunnable: true}}, 1},
		{"option of the owner", policy.Job{User: "ana", Options: &policy.JobOptions{NodeAccess: policy.SingleJobAccess}}, 4},
	} {
		if actual := site.Factory.NewJob(&test.source, false).Owner.Index; actual != test.expectedIndex {
			t.Errorf("%s: actual owner %d, expected %d", test.name, actual, test.expectedIndex)
		}
	}
}
