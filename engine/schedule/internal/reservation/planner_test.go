package reservation_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/fixture"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/reservation"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
)

const hour = fixture.Hour

// n1 is busy for one hour and n2 for two. n1 is reserved again from the third hour to the fifth.
func TestFindEarliestStart_ByRequest(t *testing.T) {
	for _, test := range []struct {
		spec                    string
		walltime, expectedDelay int64
		expectedNodes           string
	}{
		{"1:ppn=4", hour, hour, "n1:4"},
		{"1:ppn=4", 2 * hour, hour, "n1:4"}, // a start range of one instant
		{"1:ppn=4", 2*hour + 1, 2 * hour, "n2:4"},
		{"2:ppn=4", hour / 2, 2 * hour, "n2:4 n1:4"},
		{"2:ppn=4", 2 * hour, 5 * hour, "n2:4 n1:4"},
		{"3:ppn=2", hour, 0, ""},
	} {
		for _, alwaysMerges := range []bool{false, true} {
			site := fixture.New(scheduletest.ReadSite("n1 np=4\nn2 np=4", ""))
			site.RunJob("ben", 0, 4, hour)
			site.RunJob("ben", 1, 4, 2*hour)
			site.ReserveJob(0, 4, 3*hour, 2*hour)
			planner := reservation.NewPlanner(site.Timeline, &site.Allocator)
			planner.AlwaysMergesInstants = alwaysMerges
			placement, isFound := planner.FindEarliestStart(site.NewJob("ana", test.spec, test.walltime))
			nodes := site.FormatAllocations(placement.Allocations)
			if nodes != test.expectedNodes || isFound && placement.StartTime != fixture.Now+test.expectedDelay {
				t.Errorf("%+v, alwaysMerges %v: actual %q after %d s", test, alwaysMerges, nodes, placement.StartTime-fixture.Now)
			}
		}
	}
}

func TestQuota_DepthByQOS(t *testing.T) {
	const twoBuckets = "RESERVATIONQOSLIST[0] low\nRESERVATIONQOSLIST[1] high\nRESERVATIONDEPTH[1] 3"
	for _, test := range []struct {
		config, qos string
		expected    int
	}{
		{"", "low", 1},
		{"RESERVATIONDEPTH 2", "low", 2},
		{"RESERVATIONPOLICY NEVER", "low", 0},
		{"BACKFILLPOLICY NONE", "low", 0},
		{twoBuckets, "low", 1},
		{twoBuckets, "high", 3},
		{twoBuckets, "other", 0},
	} {
		quota := reservation.ReadQuota(scheduletest.ReadSite("", test.config).Maui.Parameters)
		owner := &job.Owner{ReservationBucket: quota.FindBucket(test.qos)}
		actual := 0
		for ; quota.HasRoomFor(owner); actual++ {
			quota.CountReservation(owner)
		}
		if actual != test.expected {
			t.Errorf("%+v: actual %d", test, actual)
		}
	}
}
