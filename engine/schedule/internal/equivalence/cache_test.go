package equivalence_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/equivalence"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/fixture"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
)

func TestGetShortage_ReusesResultBetweenAgreeingWalltimes(t *testing.T) {
	site := fixture.New(scheduletest.ReadCluster(map[string]string{"nodes": "n1 np=4\n"}))
	cache := equivalence.NewCache(site.Timeline)
	for _, test := range []struct {
		nodeSpec         string
		walltime         int64
		expectedComputed bool
	}{{"1", 100, true}, {"1", 300, true}, {"1", 200, false}, {"1", 400, true}, {"1:ppn=2", 200, true}} {
		isComputed := false
		cache.GetShortage(site.NewJob("ana", test.nodeSpec, test.walltime), func(*job.Job) reason.Reason {
			isComputed = true
			return reason.Reason{Code: reason.NodesBusy}
		})
		if isComputed != test.expectedComputed {
			t.Errorf("%+v: computed is %t", test, isComputed)
		}
	}
}
