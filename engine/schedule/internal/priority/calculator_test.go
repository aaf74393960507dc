package priority_test

import (
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/fixture"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/priority"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
)

// The job requests 8 cores on 2 nodes for an hour, and has waited two hours.
func TestUpdatePriority_AppliesWeightsAndCaps(t *testing.T) {
	for config, expected := range map[string]int64{
		"":                                   120,
		"QUEUETIMEWEIGHT 3\nQUEUETIMECAP 10": 30,
		"XFACTORWEIGHT 100":                  120 + 300,
		"XFACTORWEIGHT 100\nXFMINWCLIMIT 03:00:00":  120 + 100,
		"PROCWEIGHT 2\nNODEWEIGHT 10\nRESWEIGHT 2":  120 + 72,
		"USERWEIGHT 2\nUSERCFG[ana] PRIORITY=50":    120 + 100,
		"PROCWEIGHT -20":                            1,
		"PROCWEIGHT -20\nENABLENEGJOBPRIORITY TRUE": -40,
		"QUEUETIMEWEIGHT 100000000":                 job.MaxPriority,
	} {
		site := fixture.New(scheduletest.ReadSite("n1 np=8", config))
		j := site.NewJob("ana", "2:ppn=4", fixture.Hour)
		site.Clock.Now += 2 * fixture.Hour
		site.Priorities.UpdatePriority(j)
		if j.Priority != expected {
			t.Errorf("%q: actual %d, expected %d", config, j.Priority, expected)
		}
	}
}

func TestBounds_EncloseSortKeysOfBothJobs(t *testing.T) {
	site := fixture.New(scheduletest.ReadSite("n1 np=8", "XFACTORWEIGHT 100\nPROCWEIGHT 5"))
	older := site.NewJob("ana", "8", 10*fixture.Hour)
	site.Clock.Now += fixture.Hour
	newer := site.NewJob("ana", "1", 600)
	var bounds priority.Bounds
	site.Priorities.SetToUnion(&bounds, new(site.Priorities.NewBounds(older, site.Clock.Now)), new(site.Priorities.NewBounds(newer, site.Clock.Now)))
	for range 5 {
		site.Clock.Now += 600
		site.Priorities.IncrementGeneration()
		best := site.Priorities.GetBestSortKey(&bounds)
		worst := site.Priorities.ComputeWorstSortKey(&bounds)
		for _, j := range []*job.Job{older, newer} {
			site.Priorities.UpdatePriority(j)
			if j.SortKey() < best || j.SortKey() > worst {
				t.Errorf("priority %d is outside %d to %d", j.Priority, worst.Priority(), best.Priority())
			}
		}
	}
}

// The bounds are made while ana has all the usage. Her priority then rises as ben's usage dilutes it, and when its window expires.
func TestBounds_MixedOwnersCoverRisingFairshare(t *testing.T) {
	site := fixture.New(scheduletest.ReadSite("n1 np=8", "FSPOLICY DEDICATEDPS\nFSDEPTH 1\nFSUSERWEIGHT 10\nUSERCFG[ana] FSTARGET=90\nUSERCFG[ben] FSTARGET=1"))
	site.Ledger.RotateWindow(site.Clock.Now)
	waiting, other := site.NewJob("ana", "1", 600), site.NewJob("ben", "1", 600)
	running := site.RunJob("ana", 0, 1, 600)
	site.Clock.Now += 600
	site.Ledger.StopCharge(running, site.Clock.Now)
	site.RunJob("ben", 0, 1, fixture.Hour)
	var bounds priority.Bounds
	site.Priorities.SetToUnion(&bounds, new(site.Priorities.NewBounds(waiting, site.Clock.Now)), new(site.Priorities.NewBounds(other, site.Clock.Now)))
	for step := range 4 {
		if step == 3 {
			site.Ledger.RotateWindow(site.Clock.Now)
		}
		site.Clock.Now += 600
		site.Priorities.IncrementGeneration()
		site.Priorities.UpdatePriority(waiting)
		if bound := site.Priorities.GetBestSortKey(&bounds).Priority(); bound < waiting.Priority || bound > waiting.Priority+60 {
			t.Errorf("step %d: priority %d has the bound %d", step, waiting.Priority, bound)
		}
	}
}

// The short job's expansion factor overtakes the long job's lead of 60 points after about 6 minutes.
func TestStaysAhead_UntilPrioritiesCross(t *testing.T) {
	site := fixture.New(scheduletest.ReadSite("n1 np=8", "XFACTORWEIGHT 100"))
	long := site.NewJob("ana", "1", 1000*fixture.Hour)
	site.Clock.Now += fixture.Hour
	short := site.NewJob("ana", "1", 600)
	site.Clock.Now += 60
	for duration, expected := range map[int64]bool{240: true, 360: false} {
		if actual := site.Priorities.StaysAhead(long, short, site.Clock.Now+duration); actual != expected {
			t.Errorf("for %d s: actual %v, expected %v", duration, actual, expected)
		}
	}
}

func TestCountBypasses_CountsOnlyBackfilledJobs(t *testing.T) {
	queue := []*job.Job{{}, {State: job.Running}, {}, {State: job.Running}, {}, {State: job.Running}}
	priority.CountBypasses(queue, queue[:5])
	var actual []int32
	for _, j := range queue {
		actual = append(actual, j.BypassCount)
	}
	if expected := []int32{2, 0, 1, 0, 0, 0}; !slices.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}
