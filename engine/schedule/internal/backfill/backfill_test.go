package backfill_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/allocation"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/fixture"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/queue"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
)

// recordingStarter starts each job that fits the cluster's free cores, and records its ID. It books every job on node 0,
// whichever nodes it is offered, and preempts none. A preemptor finds capacity only after another job has started.
type recordingStarter struct {
	site       *fixture.Site
	queue      *queue.Queue
	startedIDs []int32
}

// AcquireCapacity reports whether the cluster has enough free cores for j and, if j is a preemptor, whether some job has
// started.
func (r *recordingStarter) AcquireCapacity(j *job.Job, _ *timeline.Partition, _ nodemask.Mask, _ allocation.Policy) bool {
	return j.Tasks <= r.site.Timeline.FreeCoreCount() && (!j.Owner.IsPreemptor || len(r.startedIDs) > 0)
}

// TryStart starts j on node 0 and records its ID if AcquireCapacity is true, and otherwise returns NoCapacity.
func (r *recordingStarter) TryStart(j *job.Job, partition *timeline.Partition, nodes nodemask.Mask, policy allocation.Policy) allocation.Result {
	if !r.AcquireCapacity(j, partition, nodes, policy) {
		return allocation.NoCapacity
	}
	r.queue.SetState(j, job.Running)
	r.site.StartJob(j, job.NodeAllocation{Cores: int32(j.Tasks)})
	r.startedIDs = append(r.startedIDs, j.ID)
	return allocation.Allocated
}

func (*recordingStarter) RequeueCount() int { return 0 }

// The only node has 8 cores, all free for an hour and then reserved. Job 0 is too long for that window.
func TestRunPass_ByPolicy(t *testing.T) {
	for config, expected := range map[string][]int32{
		"BACKFILLPOLICY FIRSTFIT":                        {1, 2},
		"BACKFILLDEPTH 1":                                {1},
		"USERCFG[ana] MAXPROC=4":                         {1},
		"BACKFILLPOLICY BESTFIT":                         {3, 1},
		"BACKFILLPOLICY BESTFIT\nBACKFILLMETRIC SECONDS": {2, 1},
	} {
		for _, mode := range []string{"listed", "indexed", "unpruned"} {
			site := fixture.New(scheduletest.ReadSite("n1 np=8", config))
			q := new(queue.New(site.Timeline, &site.Priorities, &site.Limits, 1))
			q.AddJob(site.NewJob("ana", "1", fixture.Hour+1))
			q.AddJob(site.NewJob("ana", "2", 600))
			q.AddJob(site.NewJob("ana", "3", fixture.Hour))
			q.AddJob(site.NewJob("ana", "6", 1200))
			q.IndexJobs(func(*job.Job) bool { return mode == "indexed" })
			q.RankJobs()
			site.ReserveJob(0, 8, fixture.Hour, fixture.Hour)
			backfiller := site.NewBackfiller(q)
			backfiller.DisablePruning = mode == "unpruned"
			starter := &recordingStarter{site: site, queue: q}
			backfiller.RunPass(q.Ranked(), &site.Timeline.Partitions[0], starter)
			if !slices.Equal(starter.startedIDs, expected) {
				t.Errorf("%q, %s: actual %v, expected %v", config, mode, starter.startedIDs, expected)
			}
		}
	}
}

// A start can give a victim to a preemptor that has failed. The jobs are equal but for their user, and in priority
// order. ana's are preemptors. With two windows, n1 is reserved from the second hour on.
func TestRunPass_RetriesPreemptorsAfterStart(t *testing.T) {
	for _, test := range []struct {
		name, users   string
		hasTwoWindows bool
		expected      []int32
	}{
		{name: "not twice in one window", users: "ana ben", expected: []int32{1}},
		{name: "in the next window", users: "ana ben", hasTwoWindows: true, expected: []int32{1, 0}},
		// The failure of job 0 rules out the subtree of jobs 4 and 6 before job 5 starts.
		{name: "equivalent job in the same window", users: "ana ana ana ana ana ben ana", expected: []int32{5, 6}},
	} {
		for _, mode := range []string{"listed", "listed with failure cache", "indexed"} {
			site := fixture.New(scheduletest.ReadSite("n1 np=8\nn2 np=8", "QOSCFG[high] QFLAGS=PREEMPTOR\nUSERCFG[ana] QDEF=high"))
			var jobs []*job.Job
			for user := range strings.FieldsSeq(test.users) {
				jobs = append(jobs, site.NewJob(user, "2", 600))
			}
			q, _ := site.NewQueues(jobs...)
			q.IndexJobs(func(*job.Job) bool { return mode == "indexed" })
			q.RankJobs()
			if isIndexed := len(q.Listed()) == 0; isIndexed != (mode == "indexed") {
				t.Fatalf("%s, %s: %d jobs are listed", test.name, mode, len(q.Listed()))
			}
			if test.hasTwoWindows {
				site.ReserveJob(0, 8, fixture.Hour, fixture.Hour)
			}
			backfiller := site.NewBackfiller(q)
			if mode == "listed with failure cache" {
				backfiller.EnableFailureCache()
			}
			starter := &recordingStarter{site: site, queue: q}
			backfiller.RunPass(q.Ranked(), &site.Timeline.Partitions[0], starter)
			if !slices.Equal(starter.startedIDs, test.expected) {
				t.Errorf("%s, %s: actual %v, expected %v", test.name, mode, starter.startedIDs, test.expected)
			}
		}
	}
}
