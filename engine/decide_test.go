package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/golden/scenariotest"
	"github.com/qpolicy/qpolicy/policy"
)

// fakeServer is the Torque server for a scheduler that keeps no state between iterations.
type fakeServer struct {
	site          *maui.Config
	jobs          []policy.Job
	outcomes      []schedule.Outcome // by job: Starved until it starts
	eligibleTimes []int64            // by job: when it was last requeued, or 0
}

// takeSnapshot returns the queued and running jobs at time now, and the jobs that have finished by then.
func (s *fakeServer) takeSnapshot(now int64) (snapshot *policy.Snapshot, history []schedule.FinishedJob) {
	snapshot = &policy.Snapshot{Now: policy.Timestamp(now), HasAllJobs: true}
	for i, job := range s.jobs {
		live := &policy.LiveJob{Job: job, State: "Q", Eligible: policy.Timestamp(s.eligibleTimes[i])}
		outcome := s.outcomes[i]
		live.Runtime = 0
		switch {
		case job.Submit > now:
			continue
		case scenariotest.IsRunningAt(outcome, now):
			live.State = "R"
			live.Start = policy.Timestamp(outcome.Start)
			for _, allocation := range outcome.Nodes {
				live.Slots = append(live.Slots, policy.Slots{Host: s.site.Nodes[allocation.Node].Name, Cores: int(allocation.Cores)})
			}
		case outcome.Result == schedule.Ran:
			history = append(history, schedule.FinishedJob{Job: job, Start: outcome.Start})
			continue
		}
		snapshot.Jobs.Put(job.ID, live)
	}
	return snapshot, history
}

// applyDecision requeues the victims of d and starts its jobs. It fails the test if a job starts twice. A job's run time is
// rounded up to a multiple of pollInterval.
func (s *fakeServer) applyDecision(t *rapid.T, d *engine.Decision) {
	findIndex := func(id string) int {
		return slices.IndexFunc(s.jobs, func(job policy.Job) bool { return job.ID == id })
	}
	for _, victim := range d.Preemptions {
		s.outcomes[findIndex(victim.ID)] = schedule.Outcome{Result: schedule.Starved}
		s.eligibleTimes[findIndex(victim.ID)] = d.Now
	}
	for _, start := range d.Starts {
		i := findIndex(start.ID)
		if s.outcomes[i].Result == schedule.Ran {
			t.Fatalf("job %s starts twice", start.ID)
		}
		outcome := schedule.Outcome{Start: d.Now, End: d.Now + (int64(s.jobs[i].Runtime)+pollInterval-1)/pollInterval*pollInterval}
		for _, slots := range start.Slots {
			node, _ := s.site.FindNodeIndex(slots.Host)
			outcome.Nodes = append(outcome.Nodes, schedule.NodeAllocation{Node: int32(node), Cores: int32(slots.Cores)})
		}
		s.outcomes[i] = outcome
	}
}

const pollInterval = 120

// runIterations calls Decide every pollInterval, applies each decision to a fakeServer, and then passes both to check. It
// returns the server once all jobs have finished, none has run or arrived for five hours, or a week has passed. jobs must be
// sorted by submit time, and not empty.
func runIterations(t *rapid.T, cluster *policy.Cluster, jobs []policy.Job, check func(*fakeServer, *engine.Decision)) *fakeServer {
	s := &fakeServer{
		site:          maui.New(cluster),
		jobs:          jobs,
		outcomes:      slices.Repeat([]schedule.Outcome{{Result: schedule.Starved}}, len(jobs)),
		eligibleTimes: make([]int64, len(jobs)),
	}
	for now, last := int64(mondayMorning), jobs[len(jobs)-1].Submit; now < last+int64(5*policy.Hour); now += pollInterval {
		snapshot, history := s.takeSnapshot(now)
		if len(history) == len(jobs) || now > mondayMorning+int64(policy.Week) {
			break
		}
		d := engine.Decide(cluster, snapshot, history, livestate.Exclusions{})
		s.applyDecision(t, d)
		check(s, d)
		if len(d.Waiting) < snapshot.Jobs.Len() {
			last = max(last, now)
		}
	}
	return s
}

// excludeOptions returns scenariotest.ConfigOptions without the items that contain one of words.
func excludeOptions(words ...string) (kept [][]string) {
	for _, group := range scenariotest.ConfigOptions {
		group = slices.DeleteFunc(slices.Clone(group), func(line string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(line, word) })
		})
		if len(group) > 0 {
			kept = append(kept, group)
		}
	}
	return kept
}

// drawRunnableScenario draws a scenario with at most 16 jobs, each of which Simulate runs when it is alone. It skips the test
// case if there is no such job.
func drawRunnableScenario(t *rapid.T, optionGroups [][]string) (*policy.Cluster, []policy.Job) {
	cluster, all := scenariotest.DrawScenario(t, optionGroups)
	simulator := schedule.New(maui.New(cluster))
	var jobs []policy.Job
	for _, job := range all {
		if len(jobs) < 16 && simulator.Simulate([]policy.Job{job}, schedule.Options{})[0].Result == schedule.Ran {
			jobs = append(jobs, job)
		}
	}
	if len(jobs) == 0 {
		t.Skip("no job can run")
	}
	return cluster, jobs
}

func TestDecide_SatisfiesInvariants(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster, jobs := drawRunnableScenario(t, append(slices.Clone(scenariotest.ConfigOptions), []string{scenariotest.PreemptionConfig}))
		runIterations(t, cluster, jobs, func(s *fakeServer, d *engine.Decision) {
			scenariotest.CheckNodes(t, s.site, jobs, s.outcomes, d.Now)
			unstarted := 0
			for i, outcome := range s.outcomes {
				if outcome.Result != schedule.Ran && jobs[i].Submit <= d.Now {
					unstarted++
				} else if outcome.Start == d.Now {
					scenariotest.CheckRequest(t, s.site, &jobs[i], outcome)
					scenariotest.CheckLimits(t, s.site, jobs, s.outcomes, i)
					scenariotest.CheckReservations(t, s.site, &jobs[i], outcome)
				}
			}
			if unstarted != len(d.Waiting)+len(d.Preemptions) {
				t.Fatalf("%d jobs wait, and the decision is %+v", unstarted, d)
			}
		})
	})
}

// The workload includes jobs that can never run, which must not block the others. As in Maui, they can under BACKFILLDEPTH,
// where they take the turns of a job above a soft limit.
func TestDecide_StartsEveryRunnableJob(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster, jobs := scenariotest.DrawScenario(t, excludeOptions("CPULOAD", "DEFERTIME", "MAXIJOB", "BACKFILLDEPTH"))
		jobs = jobs[:12]
		s := runIterations(t, cluster, jobs, func(*fakeServer, *engine.Decision) {})
		for i, outcome := range s.outcomes {
			if outcome.Result != schedule.Ran && schedule.New(s.site).Simulate(jobs[i:i+1], schedule.Options{})[0].Result == schedule.Ran {
				t.Fatalf("job %+v never starts", jobs[i])
			}
		}
	})
}

// Between iterations Maui keeps cached waits, persistent reservations, deferrals and each node's job list.
// Decide does not, so the settings that read them are excluded.
func TestDecide_AgreesWithSimulate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster, jobs := drawRunnableScenario(t, excludeOptions("HIGHEST", "WEIGHT", "USERCFG", "CPULOAD", "JOBCOUNT", "PERIOD=DAY", "PARTITION"))
		for i := range jobs {
			jobs[i].Submit |= 1 // a cached wait of 0 would change the order
		}
		s := runIterations(t, cluster, jobs, func(*fakeServer, *engine.Decision) {})
		for i, expected := range schedule.New(s.site).Simulate(jobs, schedule.Options{}) {
			if actual := s.outcomes[i]; fmt.Sprint(actual) != fmt.Sprint(expected) {
				t.Fatalf("job %s: by Decide %v, simulated %v", jobs[i].ID, actual, expected)
			}
		}
	})
}
