package eligibility_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/fixture"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
)

// formatIDs returns the IDs of jobs as a list such as "[1 2]".
func formatIDs(jobs []*job.Job) string {
	var ids []int32
	for _, j := range jobs {
		ids = append(ids, j.ID)
	}
	return fmt.Sprint(ids)
}

// ana runs job 0. Jobs 1 and 2 are hers too, job 3 is ben's, and job 4 is wider than the cluster. All arrived ten minutes ago.
func TestBuild_ByLimit(t *testing.T) {
	for _, test := range []struct{ config, expectedHard, expectedSoft, expectedReset string }{
		{"", "[1 2 3]", "[1 2 3]", "[]"},
		{"USERCFG[ana] MAXJOB=1,2", "[1 2 3]", "[3]", "[]"},
		{"USERCFG[ana] MAXJOB=1", "[3]", "[3]", "[1 2]"},
		{"USERCFG[ana] MAXJOB=1\nJOBPRIOACCRUALPOLICY ALWAYS", "[3]", "[3]", "[]"},
		{"USERCFG[ana] MAXIJOB=1", "[1 3]", "[1 3]", "[2]"},
		{"REJECTNEGPRIOJOBS TRUE\nUSERWEIGHT 1\nUSERCFG[ben] PRIORITY=-20", "[1 2]", "[1 2]", "[]"},
	} {
		site := fixture.New(scheduletest.ReadSite("n1 np=8", test.config))
		site.RunJob("ana", 0, 1, fixture.Hour)
		jobs := []*job.Job{site.NewJob("ana", "1", 600), site.NewJob("ana", "1", 600), site.NewJob("ben", "1", 600), site.NewJob("cho", "9", 600)}
		q, eligible := site.NewQueues(jobs...)
		site.Clock.Now += 600
		q.RankJobs()
		eligible.Build()
		if hard, soft := formatIDs(eligible.Hard), formatIDs(eligible.Soft); hard != test.expectedHard || soft != test.expectedSoft {
			t.Errorf("%+v: actual hard queue %s, soft queue %s", test, hard, soft)
		}
		if jobs[3].State != job.Deferred {
			t.Errorf("%q: the job that is too wide is not deferred", test.config)
		}
		if reset := formatIDs(slices.DeleteFunc(jobs, func(j *job.Job) bool { return j.EligibleTime != site.Clock.Now })); reset != test.expectedReset {
			t.Errorf("%+v: EligibleTime is reset for %s", test, reset)
		}
	}
}

// The job has a reservation when another job of its user starts.
func TestFilterHardQueue_ReleasesReservationAboveLimit(t *testing.T) {
	for level, expectedKept := range map[limits.Level]bool{limits.Soft: false, limits.Hard: true} {
		site := fixture.New(scheduletest.ReadSite("n1 np=8", "USERCFG[reserver] MAXJOB=1,2"))
		j := site.ReserveJob(0, 4, fixture.Hour, fixture.Hour)
		q, eligible := site.NewQueues(j)
		site.Clock.Now += 600
		q.RankJobs()
		eligible.Build()
		site.RunJob("reserver", 0, 1, fixture.Hour)
		isKept := slices.Contains(eligible.FilterHardQueue(level), j)
		if isKept != expectedKept || j.IsReserved() != expectedKept || (j.CachedWait == 600) != expectedKept {
			t.Errorf("%s limit: kept %v, reserved %v, CachedWait %d", level, isKept, j.IsReserved(), j.CachedWait)
		}
	}
}

// The wide job uses up the hard MAXIPROC and exceeds the soft one, so the narrow job is only in the soft queue.
func TestRunLastFilter_KeepsReservationOutsideHardQueue(t *testing.T) {
	for _, maySkipJobs := range []bool{false, true} {
		site := fixture.New(scheduletest.ReadSite("n1 np=8", "USERCFG[ana] MAXIPROC=2,4 MAXJOB=1,2"))
		wide := site.NewJob("ana", "4", fixture.Hour)
		narrow := site.NewJob("ana", "1", fixture.Hour)
		q, eligible := site.NewQueues(wide, narrow)
		q.RankJobs()
		eligible.Build()
		site.Timeline.AddReservation(narrow, &site.Timeline.Partitions[0], fixture.Now+fixture.Hour, []job.NodeAllocation{{Cores: 1}})
		site.RunJob("ana", 0, 1, fixture.Hour)
		eligible.RunLastFilter(maySkipJobs)
		if hard, soft := formatIDs(eligible.Hard), formatIDs(eligible.Soft); hard != "[0]" || soft != "[1]" || !narrow.IsReserved() {
			t.Errorf("maySkipJobs %v: hard queue %s, soft queue %s, reserved %v", maySkipJobs, hard, soft, narrow.IsReserved())
		}
	}
}
