package timeline_test

import (
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/fixture"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
)

const (
	now  = fixture.Now
	hour = fixture.Hour
)

// Each case scans an 8-core node for a job of ana with 2 cores and a walltime of 2 hours.
func TestComputeAvailability_ByBooking(t *testing.T) {
	const morning = "SRCFG[r] PERIOD=DAY DEPTH=1 STARTTIME=09:00:00 ENDTIME=11:00:00 HOSTLIST=n1 USERLIST="
	for _, test := range []struct {
		name, config string
		book         func(*fixture.Site)
		expected     []timeline.Interval
		expectedNow  int32
	}{
		{"running job", "", func(s *fixture.Site) { s.RunJob("ben", 0, 5, hour) }, []timeline.Interval{{Start: now, Capacity: 3}, {Start: now + hour, Capacity: 8}}, 3},
		{"below ppn", "", func(s *fixture.Site) { s.RunJob("ben", 0, 7, hour) }, []timeline.Interval{{Start: now, Capacity: 0}, {Start: now + hour, Capacity: 8}}, 0},
		{"other user", "NODEACCESSPOLICY SINGLEUSER", func(s *fixture.Site) { s.RunJob("ben", 0, 1, hour) }, []timeline.Interval{{Start: now, Capacity: 0}, {Start: now + hour, Capacity: 8}}, 0},
		{"node MAXJOB", "NODECFG[n1] MAXJOB=1", func(s *fixture.Site) { s.RunJob("ana", 0, 1, hour) }, []timeline.Interval{{Start: now, Capacity: 0}, {Start: now + hour, Capacity: 8}}, 0},
		{"job reservation", "", func(s *fixture.Site) { s.ReserveJob(0, 6, hour, hour) }, []timeline.Interval{{Start: now, Capacity: 8}, {Start: now + hour, Capacity: 2}, {Start: now + 2*hour, Capacity: 8}}, 2},
		{"removed reservation", "", func(s *fixture.Site) { s.Timeline.RemoveReservation(s.ReserveJob(0, 6, hour, hour)) }, []timeline.Interval{{Start: now, Capacity: 8}}, 8},
		{"access denied", morning + "ben", func(*fixture.Site) {}, []timeline.Interval{{Start: now, Capacity: 8}, {Start: now + hour, Capacity: 0}, {Start: now + 3*hour, Capacity: 8}}, 0},
		{"access granted", morning + "ana", func(*fixture.Site) {}, []timeline.Interval{{Start: now, Capacity: 8}}, 8},
	} {
		site := fixture.New(scheduletest.ReadSite("n1 np=8", test.config))
		test.book(site)
		scanner := timeline.NewScanner(site.Timeline)
		node := &site.Timeline.Nodes[0]
		j := site.NewJob("ana", "1:ppn=2", 2*hour)
		if actual := scanner.ComputeAvailability(node, j, now, simtime.Never); !slices.Equal(actual[:len(actual)-1], test.expected) {
			t.Errorf("%s: actual %v, expected %v", test.name, actual, test.expected)
		}
		if actual, _ := scanner.ComputeCapacityNow(node, j); actual != test.expectedNow {
			t.Errorf("%s: actual capacity now %d, expected %d", test.name, actual, test.expectedNow)
		}
	}
}

// Under SINGLEJOB both jobs are exclusive, but only ana's dedicated one cannot share the node with the reservation.
func TestMakeEquivalenceKey_DistinguishesDedicatedJob(t *testing.T) {
	site := fixture.New(scheduletest.ReadSite("n1 np=8", "NODEACCESSPOLICY SINGLEJOB\nQOSCFG[own] QFLAGS=DEDICATED\nUSERCFG[ana] QDEF=own\n"+
		"SRCFG[r] PERIOD=INFINITY HOSTLIST=n1 TASKCOUNT=1 RESOURCES=PROCS:2 USERLIST=cho"))
	scanner := timeline.NewScanner(site.Timeline)
	var capacities [2]int32
	var keys [2]timeline.EquivalenceKey
	for i, user := range []string{"ana", "ben"} {
		j := site.NewJob(user, "1", hour)
		capacities[i], _ = scanner.ComputeCapacityNow(&site.Timeline.Nodes[0], j)
		keys[i] = site.Timeline.MakeEquivalenceKey(j)
	}
	if capacities != [2]int32{0, 6} || keys[0] == keys[1] {
		t.Errorf("actual capacities %v, equal keys %v; expected [0 6] and different keys", capacities, keys[0] == keys[1])
	}
}

func TestFindStartRange_ByWalltime(t *testing.T) {
	intervals := []timeline.Interval{{Start: 0, Capacity: 8}, {Start: 100, Capacity: 4}, {Start: 200}, {Start: simtime.Never}}
	for walltime, expected := range map[int64][2]int64{50: {100, 4}, 150: {50, 4}, 200: {0, 4}, 201: {0, 0}} {
		if latestStart, taskCount := timeline.FindLatestStart(intervals, walltime); [2]int64{latestStart, int64(taskCount)} != expected {
			t.Errorf("walltime %d: actual %d and %d, expected %v", walltime, latestStart, taskCount, expected)
		}
	}
}

func TestFreeCapacity_FollowsStartsAndEnds(t *testing.T) {
	site := fixture.New(scheduletest.ReadSite("n1 np=8\nn2 np=8", ""))
	site.RunJob("ana", 0, 5, hour)
	for spec, expected := range map[string]bool{"11": true, "12": false, "2:ppn=3": true, "2:ppn=4": false} {
		if actual := site.Timeline.FreeCapacity().MayFit(&site.NewJob("ana", spec, hour).Attributes); actual != expected {
			t.Errorf("%s: actual %v, expected %v", spec, actual, expected)
		}
	}
	nodes := site.Timeline.GetNodesWithFreeCores(4)
	countBefore := nodes.Len()
	site.Clock.Now += hour
	site.Timeline.RemoveFinishedRuns(func(*job.Job) {})
	if countBefore != 1 || nodes.Len() != 2 || site.Timeline.FreeCoreCount() != 16 {
		t.Errorf("nodes with 4 free cores: %d, then %d; free cores: %d", countBefore, nodes.Len(), site.Timeline.FreeCoreCount())
	}
}

func TestSortByWalltimeEnd_MergesNewRuns(t *testing.T) {
	site := fixture.New(scheduletest.ReadSite("n1 np=8", ""))
	var actual []int64
	for _, walltimes := range [][]int64{{50, 20}, {60, 10, 30}} {
		for _, walltime := range walltimes {
			site.RunJob("ana", 0, 1, walltime)
		}
		actual = nil
		for _, run := range site.Timeline.Running.SortByWalltimeEnd() {
			actual = append(actual, run.WalltimeEnd-now)
		}
	}
	if expected := []int64{10, 20, 30, 50, 60}; !slices.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}
