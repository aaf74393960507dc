package preemption_test

import (
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/fixture"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/preemption"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
)

// Jobs 0 and 1 are preemptees with 4 cores on n1 and n2, and job 2 has n3. Job 3 has 2 of the 4 cores of n4.
func TestSelectVictims_ByRequestAndPriority(t *testing.T) {
	for _, test := range []struct {
		name, spec         string
		priority           int64
		idle               job.ResourceCount
		expectedIDs        []int32
		expectedSufficient bool
	}{
		{"lowest priority per task first", "1:ppn=4", 100, job.ResourceCount{}, []int32{1}, true},
		{"several victims", "2:ppn=4", 100, job.ResourceCount{}, []int32{1, 0}, true},
		{"equal priority is safe", "2:ppn=4", 40, job.ResourceCount{}, nil, false},
		{"too few preemptees", "3:ppn=4", 100, job.ResourceCount{}, nil, false},
		{"idle cores are not credited", "10", 100, job.ResourceCount{Tasks: 2, Nodes: 1}, []int32{1, 0}, false},
	} {
		site := fixture.New(scheduletest.ReadSite("n1 np=4\nn2 np=4\nn3 np=4\nn4 np=4", "QOSCFG[low] QFLAGS=PREEMPTEE\nUSERCFG[ben] QDEF=low"))
		site.RunJob("ben", 0, 4, fixture.Hour).Priority = 40
		site.RunJob("ben", 1, 4, fixture.Hour).Priority = 20
		site.RunJob("cho", 2, 4, fixture.Hour)
		site.RunJob("cho", 3, 2, fixture.Hour)
		j := site.NewJob("ana", test.spec, fixture.Hour)
		j.Priority = test.priority
		selector := preemption.NewSelector(site.Timeline, &site.Stats)
		victims, isSufficient := selector.SelectVictims(preemption.Search{
			Preemptor: j, FeasibleNodes: j.Pool.Nodes, SearchedNodes: j.Pool.Nodes, IdleCapacity: test.idle,
		})
		var ids []int32
		for _, victim := range victims {
			ids = append(ids, victim.Job.ID)
		}
		if !slices.Equal(ids, test.expectedIDs) || isSufficient != test.expectedSufficient {
			t.Errorf("%s: actual %v, %v; expected %v, %v", test.name, ids, isSufficient, test.expectedIDs, test.expectedSufficient)
		}
	}
}
