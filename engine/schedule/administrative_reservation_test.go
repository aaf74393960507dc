package schedule_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
	"github.com/qpolicy/qpolicy/policy"
)

// newMaintenanceSite returns a site of one node, and a reservation of it for the user root from one hour after monday until
// endTime.
func newMaintenanceSite(endTime int64) (*maui.Config, []*maui.Reservation) {
	site := maui.New(scheduletest.ReadCluster(map[string]string{"nodes": "n1 np=8\n"}))
	source := scheduletest.ReadCluster(map[string]string{"nodes": "n1 np=8\n", "maui.cfg": "SRCFG[repair] HOSTLIST=n1 USERLIST=root\n"})
	section := maui.New(source).Reservations[0].Section
	return site, []*maui.Reservation{site.ResolveAdministrativeReservation(section, recurrence.Interval{Start: monday + 3600, End: endTime})}
}

func TestSimulate_AdministrativeReservation(t *testing.T) {
	const monthLater = monday + 30*int64(policy.Day)
	for _, test := range []struct {
		name, user             string
		walltime               policy.Duration
		endTime, expectedStart int64
	}{
		{name: "job ends before it", user: "ana", walltime: policy.Hour, endTime: monthLater, expectedStart: monday},
		{name: "job overlaps it", user: "ana", walltime: 2 * policy.Hour, endTime: monthLater, expectedStart: monthLater},
		{name: "ACL admits the job", user: "root", walltime: 2 * policy.Hour, endTime: monthLater, expectedStart: monday},
		{name: "it never ends", user: "ana", walltime: 2 * policy.Hour, endTime: int64(policy.Forever)},
	} {
		t.Run(test.name, func(t *testing.T) {
			site, reservations := newMaintenanceSite(test.endTime)
			jobs := []policy.Job{{Submit: monday, User: test.user, Walltime: test.walltime}}
			for _, isUnoptimized := range []bool{false, true} {
				outcome := simulate(site, jobs, schedule.Options{AdministrativeReservations: reservations, DisableOptimizations: isUnoptimized})[0]
				if outcome.Start != test.expectedStart {
					t.Errorf("DisableOptimizations %v: actual %+v; expected start %d", isUnoptimized, outcome, test.expectedStart)
				}
			}
		})
	}
}

func TestRunLiveIteration_AdministrativeReservation(t *testing.T) {
	const endTime = monday + 7200
	site, reservations := newMaintenanceSite(endTime)
	state := &schedule.State{
		Now:                        monday,
		Jobs:                       []policy.Job{{Submit: monday, User: "ana", Walltime: 2 * policy.Hour}},
		Statuses:                   []schedule.JobStatus{{Since: monday}},
		Nodes:                      make([]schedule.NodeState, 1),
		AdministrativeReservations: reservations,
	}
	wait := schedule.RunLiveIteration(site, state, true).Waits[0]
	if wait.Code != reason.AdministrativeReservation || wait.Subject != "repair" || wait.EstimatedStart != endTime {
		t.Errorf("actual %+v; expected a wait for reservation repair until %d", wait, endTime)
	}
}
