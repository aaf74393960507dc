package nodestats_test

import (
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/fixture"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
)

func TestCountJobs_VacatedSlotHidesLaterJobs(t *testing.T) {
	site := fixture.New(scheduletest.ReadSite("n1 np=8", ""))
	startJob := func() *job.Job { return site.RunJob("ana", 0, 1, fixture.Hour) }
	first := startJob()
	var actual []int
	for _, step := range []func(){
		func() { startJob() },
		func() { startJob() },
		func() { site.Stats.RecordEnd(first) },
		func() { startJob() },
		site.Stats.RestoreHiddenJobs,
	} {
		step()
		actual = append(actual, site.Stats.CountJobs(0))
	}
	if expected := []int{2, 3, 2, 1, 3}; !slices.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

func TestEviction_CountsCoresTwiceForOneIteration(t *testing.T) {
	site := fixture.New(scheduletest.ReadSite("n1 np=8", ""))
	site.RunJob("ana", 0, 3, fixture.Hour)
	victim := site.RunJob("ben", 0, 2, fixture.Hour)
	site.Stats.BeginEviction(victim)
	site.Timeline.RemoveRun(victim)
	site.Stats.EndEviction(victim.Allocations)
	for _, test := range []struct {
		elapsed           int64
		expectedAvailable int32
		expectedHasFour   bool
	}{{0, 7, false}, {60, 5, true}} {
		site.Clock.Now = fixture.Now + test.elapsed
		available := site.Stats.CountAvailableCores(0)
		if hasFour := site.Stats.SnapshotHasCores(4, 0); available != test.expectedAvailable || hasFour != test.expectedHasFour {
			t.Errorf("%+v: actual %d and %v", test, available, hasFour)
		}
	}
}
