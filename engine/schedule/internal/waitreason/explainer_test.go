package waitreason_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule/arrival"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/equivalence"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/fixture"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/waitreason"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
	"github.com/qpolicy/qpolicy/policy"
)

// newExplainer returns an explainer of a workload whose first job has the ID "first". cache may be nil.
func newExplainer(site *fixture.Site, cache *equivalence.Cache) waitreason.Explainer {
	_, eligible := site.NewQueues()
	return waitreason.NewExplainer(waitreason.Units{
		Clock:     &site.Clock,
		Timeline:  site.Timeline,
		Arrivals:  arrival.NewFeed([]policy.Job{{ID: "first"}}, arrival.Config{}),
		Eligible:  eligible,
		Limits:    &site.Limits,
		Fairshare: &site.Ledger,
		Allocator: &site.Allocator,
		Requests:  &site.Requests,
		Settings:  &site.Settings,
	}, cache)
}

// ana runs a job on 2 of the node's 8 cores, and 4 are reserved for another job in an hour.
func TestExplainWait_ByCause(t *testing.T) {
	const evening = "SRCFG[evening] STARTTIME=18:00:00 ENDTIME=20:00:00 HOSTLIST=n1 USERLIST=ben"
	for _, test := range []struct {
		config, spec    string
		hours           int64
		isFirst         bool
		expectedCode    reason.Code
		expectedSubject string
	}{
		{config: "USERCFG[ana] MAXJOB=1", spec: "7", hours: 1, expectedCode: reason.HardLimit, expectedSubject: "MAXJOB"},
		{config: "USERCFG[ana] MAXJOB=1,2", spec: "7", hours: 1, expectedCode: reason.NodesBusy},
		{config: "USERCFG[ana] MAXJOB=1,2", spec: "1", hours: 1, expectedCode: reason.SoftLimit, expectedSubject: "MAXJOB"},
		{config: evening, spec: "6", hours: 11, expectedCode: reason.StandingReservation, expectedSubject: "evening"},
		{config: evening, spec: "6", hours: 2, expectedCode: reason.JobReservation, expectedSubject: "first"},
		{spec: "6", hours: 1, expectedCode: reason.HigherPriorityJobs},
		{spec: "6", hours: 1, isFirst: true, expectedCode: reason.AllocationPolicy},
	} {
		site := fixture.New(scheduletest.ReadSite("n1 np=8", test.config))
		site.ReserveJob(0, 4, fixture.Hour, fixture.Hour)
		site.RunJob("ana", 0, 2, fixture.Hour)
		explainer := newExplainer(site, nil)
		actual := explainer.ExplainWait(site.NewJob("ana", test.spec, test.hours*fixture.Hour), waitreason.QueueStatus{IsFirst: test.isFirst})
		if actual.Code != test.expectedCode || actual.Subject != test.expectedSubject {
			t.Errorf("%+v: actual %+v", test, actual)
		}
	}
}

// Of the node's 8 cores, a known job has 4 and an unknown one 2.
func TestExplainMissingNodes_ByRequest(t *testing.T) {
	for spec, expected := range map[string]reason.Code{"6": "", "7": reason.NodesBusy, "9": reason.NodesDown} {
		site := fixture.New(scheduletest.ReadSite("n1 np=8", ""))
		site.RunJob("ben", 0, 4, fixture.Hour)
		site.Timeline.AddUntrackedCores(0, 2)
		explainer := newExplainer(site, nil)
		var actual reason.Code
		if j := site.NewJob("ana", spec, fixture.Hour); !explainer.CanEverFit(j) {
			actual = explainer.ExplainMissingNodes(j).Code
		}
		if actual != expected {
			t.Errorf("nodes=%s: actual %q, expected %q", spec, actual, expected)
		}
	}
}

// An unknown job has 2 of the node's 8 cores, and a permanent reservation admits only jobs of up to an hour.
func TestExplainMissingNodes_CachesByWalltime(t *testing.T) {
	site := fixture.New(scheduletest.ReadSite("n1 np=8", "SRCFG[short] PERIOD=INFINITY HOSTLIST=n1 MAXTIME=1:00:00"))
	site.Timeline.AddUntrackedCores(0, 2)
	explainer := newExplainer(site, equivalence.NewCache(site.Timeline))
	for hours, expected := range map[int64]reason.Code{1: reason.NodesBusy, 2: reason.NodesDown} {
		if actual := explainer.ExplainMissingNodes(site.NewJob("ana", "8", hours*fixture.Hour)).Code; actual != expected {
			t.Errorf("walltime of %d hours: actual %q, expected %q", hours, actual, expected)
		}
	}
}
