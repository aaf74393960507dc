package skip_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/fixture"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/skip"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
)

// newSkipper returns a skipper of jobs, and a function that ranks them and builds the queues as an iteration does.
func newSkipper(site *fixture.Site, jobs ...*job.Job) (skipper *skip.Skipper, buildQueues func()) {
	q, eligible := site.NewQueues(jobs...)
	skipper = skip.New(skip.Units{
		Clock:      &site.Clock,
		Timeline:   site.Timeline,
		Queue:      q,
		Eligible:   eligible,
		Priorities: &site.Priorities,
		Limits:     &site.Limits,
		Quota:      &site.Quota,
		Stats:      &site.Stats,
		Allocator:  &site.Allocator,
		Backfiller: site.NewBackfiller(q),
		Settings:   &site.Settings,
	}, false)
	return skipper, func() {
		q.RankJobs()
		eligible.Build()
	}
}

// Two of the node's 8 cores are free.
func TestIsBlockedUntilNextEvent_ByWaitingJob(t *testing.T) {
	for _, test := range []struct {
		config, spec string
		expected     bool
	}{
		{"", "3", true},
		{"", "2", false},
		{"", "3:gpu", false}, // Maui defers it
		{"USERCFG[ana] MAXJOB=1", "3", false},
		{"RESERVATIONPOLICY HIGHEST", "3", false},
		{"JOBPRIOACCRUALPOLICY FULLPOLICY", "3", false},
		{"QOSCFG[high] QFLAGS=PREEMPTOR\nUSERCFG[ana] QDEF=high", "3", false},
	} {
		site := fixture.New(scheduletest.ReadSite("n1 np=8", test.config))
		site.RunJob("ben", 0, 6, fixture.Hour)
		skipper, _ := newSkipper(site, site.NewJob("ana", test.spec, fixture.Hour))
		if actual := skipper.IsBlockedUntilNextEvent(); actual != test.expected {
			t.Errorf("%+v: actual %v", test, actual)
		}
	}
}

func TestRepeatsLastIteration_UntilResultExpires(t *testing.T) {
	site := fixture.New(scheduletest.ReadSite("n1 np=8", ""))
	skipper, buildQueues := newSkipper(site, site.NewJob("ana", "1", fixture.Hour))
	buildQueues()
	skipper.BeginEvaluation()
	site.Tracker.InvalidateAt(fixture.Now + 120)
	for elapsed, expected := range map[int64]bool{60: true, 120: false} {
		site.Clock.Now = fixture.Now + elapsed
		buildQueues()
		if actual := skipper.RepeatsLastIteration(); actual != expected {
			t.Errorf("after %d s: actual %v, expected %v", elapsed, actual, expected)
		}
	}
}

// The long job is an hour older. Under XFACTORWEIGHT 10, the short job overtakes it when it has waited about an hour.
func TestFastForward_StopsBeforeOrderChanges(t *testing.T) {
	const nextEventDelay = 10 * fixture.Hour
	for _, test := range []struct {
		config                 string
		minSkipped, maxSkipped int64
	}{
		{"", nextEventDelay - 60, nextEventDelay - 60},
		{"XFACTORWEIGHT 10", fixture.Hour / 4, fixture.Hour},
		{"QUEUETIMEWEIGHT -2", 0, 0},
	} {
		site := fixture.New(scheduletest.ReadSite("n1 np=8", test.config))
		long := site.NewJob("ana", "1", 1000*fixture.Hour)
		site.Clock.Now += fixture.Hour
		short := site.NewJob("ana", "1", 600)
		skipper, buildQueues := newSkipper(site, long, short)
		site.Clock.Now += 120
		buildQueues()
		skipper.BeginEvaluation()
		skipper.RecordVisit(long)
		startTime := site.Clock.Now
		skipper.FastForward(startTime + nextEventDelay)
		skipped := site.Clock.Now - startTime
		if skipped < test.minSkipped || skipped > test.maxSkipped || short.CachedWait != 120+skipped {
			t.Errorf("%+v: skipped %d s, and CachedWait is %d", test, skipped, short.CachedWait)
		}
	}
}
