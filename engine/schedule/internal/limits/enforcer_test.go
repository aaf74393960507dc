package limits_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/fixture"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
)

// ana has a job on 4 cores for an hour, and submits another of the same size.
func TestCanStart_ByLimitAndLevel(t *testing.T) {
	for _, test := range []struct {
		config                     string
		expectedSoft, expectedHard bool
	}{
		{"USERCFG[ana] MAXJOB=2", true, true},
		{"USERCFG[ana] MAXJOB=1,2", false, true},
		{"USERCFG[ben] MAXJOB=1", true, true},
		{"GROUPCFG[staff] MAXPROC=7", false, false},
		{"USERCFG[ana] MAXPS=28799,28800", false, true},
		{"CLASSCFG[batch] MAXJOBPERUSER=1", false, false},
	} {
		site := fixture.New(scheduletest.ReadSite("n1 np=8", test.config))
		running := site.RunJob("ana", 0, 4, fixture.Hour)
		j := site.NewJob("ana", "4", fixture.Hour)
		if soft, hard := site.Limits.CanStart(j, limits.Soft), site.Limits.CanStart(j, limits.Hard); soft != test.expectedSoft || hard != test.expectedHard {
			t.Errorf("%+v: actual soft %v, hard %v", test, soft, hard)
		}
		site.Limits.RemoveUsage(running)
		if !site.Limits.CanStart(j, limits.Soft) {
			t.Errorf("%s: the job is still blocked after RemoveUsage", test.config)
		}
	}
}

func TestIsWithinHardLimitsAt_CountsOnlyHigherPriorityJobs(t *testing.T) {
	site := fixture.New(scheduletest.ReadSite("n1 np=8", "USERCFG[ana] MAXJOB=1"))
	site.RunJob("ana", 0, 1, fixture.Hour)
	site.Clock.Now += 600 // the running job now has priority 10
	site.Priorities.IncrementGeneration()
	j := site.NewJob("ana", "1", fixture.Hour)
	for jobPriority, expected := range map[int64]bool{9: false, 10: false, 11: true} {
		if actual := site.Limits.IsWithinHardLimitsAt(job.MakeSortKey(jobPriority, j.ID), &j.Attributes, j.Owner); actual != expected {
			t.Errorf("priority %d: actual %v, expected %v", jobPriority, actual, expected)
		}
	}
}

func TestRecountUsage_UsesRemainingWalltime(t *testing.T) {
	site := fixture.New(scheduletest.ReadSite("n1 np=8", "USERCFG[ana] MAXWC=5400"))
	site.RunJob("ana", 0, 1, fixture.Hour)
	j := site.NewJob("ana", "1", fixture.Hour)
	for elapsed, expected := range map[int64]bool{1799: true, 1800: false} {
		site.Clock.Now = fixture.Now + elapsed
		site.Limits.RecountUsage(site.Timeline.Running.All())
		if actual := site.Limits.HasTimeDependentViolation(&j.Attributes, site.Limits.RunningLimits(j.Owner)); actual != expected {
			t.Errorf("after %d s: actual %v, expected %v", elapsed, actual, expected)
		}
	}
}

func TestSnapshotInto_IgnoresLaterUsage(t *testing.T) {
	site := fixture.New(scheduletest.ReadSite("n1 np=8", "USERCFG[ana] MAXIJOB=1"))
	j := site.NewJob("ana", "1", fixture.Hour)
	current := site.Limits.IdleLimits(j.Owner)
	snapshot := current.SnapshotInto(nil)
	site.Limits.AddIdleUsage(j)
	if site.Limits.IsWithin(&j.Attributes, current, limits.Hard) || !site.Limits.IsWithin(&j.Attributes, snapshot, limits.Hard) {
		t.Error("expected the idle job to count against the limit, but not against its snapshot")
	}
}
