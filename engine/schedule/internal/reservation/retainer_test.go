package reservation_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/fixture"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/reservation"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
)

// The job is reserved on n1 in two hours, when the second of the runs ends.
func TestRetainer_KeepsOnlyUnchangedPlacement(t *testing.T) {
	for name, test := range map[string]struct {
		endedRun        int   // an index into runs, or -1
		startedWalltime int64 // of a job that starts on n1, or 0
		isFirst         bool
		expected        bool
	}{
		"no change":                   {endedRun: -1, isFirst: true, expected: true},
		"another job is first":        {endedRun: -1},
		"an earlier run ends":         {endedRun: 0, isFirst: true, expected: true},
		"the awaited run ends":        {endedRun: 1, isFirst: true},
		"a run frees another node":    {endedRun: 2, isFirst: true},
		"a short job starts":          {endedRun: -1, startedWalltime: 2 * fixture.Hour, isFirst: true, expected: true},
		"a job takes a reserved core": {endedRun: -1, startedWalltime: 3 * fixture.Hour, isFirst: true},
	} {
		site := fixture.New(scheduletest.ReadSite("n1 np=8\nn2 np=8", ""))
		runs := []*job.Job{site.RunJob("ben", 0, 2, fixture.Hour), site.RunJob("ben", 0, 2, 2*fixture.Hour), site.RunJob("ben", 1, 2, 3*fixture.Hour)}
		planner := reservation.NewPlanner(site.Timeline, &site.Allocator)
		retainer := reservation.NewRetainer(site.Timeline)
		j := site.NewJob("ana", "1:ppn=8", fixture.Hour)
		placement, _ := planner.FindEarliestStart(j)
		retainer.AddReservation(j, placement)
		if test.endedRun >= 0 {
			site.Timeline.RemoveRun(runs[test.endedRun])
			retainer.RecordRunChange(runs[test.endedRun], false)
		}
		if test.startedWalltime > 0 {
			retainer.RecordRunChange(site.RunJob("cho", 0, 1, test.startedWalltime), true)
		}
		retainer.ReleaseAll(true)
		if test.isFirst {
			retainer.ResolveRetained(j)
		}
		retainer.ResolveRetained(nil)
		if j.IsReserved() != test.expected {
			t.Errorf("%s: reserved is %v, expected %v", name, j.IsReserved(), test.expected)
		}
	}
}
