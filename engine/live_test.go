package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/feasibility"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/policy"
)

// runForecast calls Forecast with an empty cache and no job history.
func runForecast(cluster *policy.Cluster, snapshot *policy.Snapshot) *engine.Decision {
	return engine.Forecast(feasibility.NewCache(feasibility.New(maui.New(cluster))), snapshot, nil)
}

func newTextSetting(name, value string) policy.Setting {
	return policy.Setting{Name: name, Value: policy.Text(value)}
}

// newSnapshot returns the state ten minutes after the jobs were submitted. A job is written as for parseWorkload, with the
// further options "state:LETTER", "on:HOST", "hold:TYPES", "maui:STATE", "overdue" and "pinned" (not rerunnable). A job is
// queued in batch by default. "overdue" moves its start two hours back, and must follow "on:HOST".
func newSnapshot(lines ...string) *policy.Snapshot {
	snapshot := &policy.Snapshot{Now: mondayMorning + 600, HasAllJobs: true}
	for i, job := range parseWorkload(lines...) {
		live := &policy.LiveJob{Job: job, State: "Q"}
		if live.Queue == "" {
			live.Queue = "batch"
		}
		for option := range strings.FieldsSeq(lines[i]) {
			switch name, value, _ := strings.Cut(option, ":"); name {
			case "state":
				live.State = policy.JobState(value)
			case "on":
				live.State = policy.JobRunning
				live.Start = mondayMorning
				live.Slots = []policy.Slots{{Host: value, Cores: job.Nodes.Cores()}}
			case "hold":
				live.State = policy.JobHeld
				live.Holds = value
			case "maui":
				snapshot.MauiJobs.Put(job.ID, &policy.MauiJob{Job: live.Job, State: policy.MauiJobState(value)})
			case "overdue":
				live.Start -= 7200
			case "pinned":
				live.NotRerunnable = true
			}
		}
		snapshot.Jobs.Put(job.ID, live)
	}
	return snapshot
}

// summarizeDecision formats a decision: "requeue 1, 2 on a, 3 nodes-busy +50" for a likely start in 50 minutes.
func summarizeDecision(decision *engine.Decision) string {
	var parts []string
	for _, p := range decision.Preemptions {
		parts = append(parts, "requeue "+p.ID)
	}
	for _, start := range decision.Starts {
		parts = append(parts, start.ID+map[string]string{"priority": " on ", "backfill": " backfills "}[start.Why]+start.Slots[0].Host)
	}
	for _, waiting := range decision.Waiting {
		part := waiting.ID + " " + waiting.Cause
		if waiting.EstimatedStart != 0 {
			part += fmt.Sprintf(" +%d", (waiting.EstimatedStart-decision.Now)/60)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

func TestForecast_Scenarios(t *testing.T) {
	const preempts = "QOSWEIGHT 1\nQOSCFG[hi] PRIORITY=1000 QFLAGS=PREEMPTOR\nQOSCFG[lo] QFLAGS=PREEMPTEE\nUSERCFG[ana] QDEF=hi\nUSERCFG[ben] QDEF=lo"
	const morning = "SRCFG[r] PERIOD=DAY STARTTIME=08:00:00 ENDTIME=09:00:00 HOSTLIST=a,b USERLIST=cho"
	for name, test := range map[string]struct {
		qmgr, maui, a  string // a is a pbsnodes attribute of node a
		zone           int64
		jobs, expected string
	}{
		"backfill beside a reservation": {jobs: "ana 4 on:a long, ana 2:ppn=4, ben 1 long, ben 1",
			expected: "4 backfills b, 2 nodes-busy +170, 3 job-reservation +230"},
		"past its walltime":   {jobs: "ana 4 on:a overdue, ana 2:ppn=4, ben 1", expected: "2 nodes-busy +1, 3 job-reservation +61"},
		"exiting":             {jobs: "ana 4 on:a state:E, ana 4 on:b state:S, ben 1", expected: "3 nodes-busy +1"},
		"completed":           {jobs: "ana 4 on:b state:C, ben 4", expected: "2 on b"},
		"limit":               {maui: "USERCFG[ana] MAXPROC=4", jobs: "ana 4 on:a, ana 1, ben 1", expected: "3 on b, 2 hard-limit +50"},
		"on an unknown node":  {maui: "USERCFG[ana] MAXPROC=4", jobs: "ana 4 on:gone, ana 1", expected: "2 hard-limit +50"},
		"on a down node":      {maui: "USERCFG[ana] MAXJOB=1", a: "state=down", jobs: "ana 1 on:a, ana 1, ben 4, ben 1", expected: "3 on b, 4 nodes-busy +60, 2 hard-limit +60"},
		"idle limit":          {maui: "USERCFG[ana] MAXIJOB=1", jobs: "ana 1, ana 1", expected: "1 on b, 2 idle-limit +60"},
		"offline":             {a: "state=offline", jobs: "ana 2:ppn=4, ben 1", expected: "2 on b, 1 nodes-down"},
		"with no backfill":    {maui: "BACKFILLPOLICY NONE", a: "state=down", jobs: "ana 2:ppn=4, ben 1", expected: "2 on b, 1 nodes-down"},
		"failed health check": {a: "status.message=ERROR:disk", jobs: "ana 2:ppn=4", expected: "1 nodes-down"},
		"stale slots":         {a: "jobs=0-2/99.head", jobs: "ana 2:ppn=4, ben 2:ppn=1, ben 4", expected: "2 on b, 3 nodes-busy +60, 1 nodes-busy"},
		"slots being freed":   {a: "jobs=0/1.head", jobs: "ana 1 state:C, ana 2:ppn=4, ben 1", expected: "2 nodes-busy +1, 3 job-reservation +61"},
		"slots of pbsnodes":   {a: "jobs=0-3/1.head", jobs: "ana 4 state:R, ben 4, ben 1", expected: "2 on b, 3 nodes-busy"},
		"oversubscribed":      {jobs: "ana 4 on:a, ana 4 on:a, ben 4", expected: "3 on b"},
		"load is ignored":     {a: "status.loadave=9", jobs: "ana 2:ppn=4", expected: "1 on b"},
		"MAXLOAD":             {maui: "NODECFG[DEFAULT] MAXLOAD=5", a: "status.loadave=9", jobs: "ana 1 on:a, ana 4 on:b long, ben 1", expected: "3 nodes-busy +50"},
		"load counts":         {maui: "NODEAVAILABILITYPOLICY COMBINED:PROC", a: "status.loadave=2", jobs: "ana 4 on:b, ben 3, ben 2", expected: "3 on a, 2 nodes-busy +50"},
		"holds":               {jobs: "ana 1 hold:u, ana 1 state:W, ana 1 queue:feed, ana 1 hold:s, ana 1 maui:Deferred", expected: "1 held, 2 start-time, 3 route-queue, 4 held, 5 deferred"},
		"stopped queue":       {qmgr: "set queue batch started = False", jobs: "ana 1", expected: "1 stopped-queue"},
		"dependency":          {jobs: "ana 1 on:a, ana 1 afterok:1 hold:s, ana 1 afterok:1, ana 1 after:1", expected: "4 on b, 2 dependency +50, 3 dependency +50"},
		"target is gone":      {jobs: "ana 1 afterok:77 hold:s", expected: "1 unsatisfiable-dependency"},
		"array slots":         {jobs: "ana 1 array:xx on:a, ana 1 array:xx, ana 1 array:xx", expected: "2 on b, 3 array-slot-limit +50"},
		"never":               {jobs: "ana 1:ppn=5, ana 1:gpu, ben 1", expected: "3 on b, 1 nodes-too-small, 2 no-feature"},
		"standing":            {maui: morning, jobs: "ana 1", expected: "1 standing-reservation +50"},
		"in another zone":     {maui: morning, zone: 3600, jobs: "ana 1", expected: "1 on b"},
		"preemption":          {maui: preempts, jobs: "ben 4 on:a, ben 4 on:b pinned, ana 4", expected: "requeue 1, 3 on a"},
		"nothing to requeue":  {maui: preempts, jobs: "ben 4 on:a pinned, cho 4 on:b, ana 4", expected: "3 preemption-fails +50"},
	} {
		cluster := loadCluster("a np=4\nb np=4\n", test.qmgr, test.maui)
		snapshot := newSnapshot(strings.Split(test.jobs, ", ")...)
		if name, value, given := strings.Cut(test.a, "="); given {
			cluster.Nodes.Get("a").State.Set(newTextSetting(name, value))
		}
		snapshot.ZoneOffset = test.zone
		if actual := summarizeDecision(runForecast(cluster, snapshot)); actual != test.expected {
			t.Errorf("%s:\n actual %s\nexpected %s", name, actual, test.expected)
		}
	}
}

// Job 3 reserves node b while Maui schedules the partition of node a, and jobs 1 and 2 then end the pass over b's.
func TestDecide_StartsJobThatMauiDeadlocks(t *testing.T) {
	cluster := loadCluster("a np=4\nb np=4 big\n", "", "NODECFG[b] PARTITION=west\nUSERCFG[ana] PLIST=west&")
	snapshot := newSnapshot("ana 4", "ana 4", "ben 1:big")
	forecast := runForecast(cluster, snapshot)
	if actual, expected := summarizeDecision(forecast), "1 job-reservation, 2 job-reservation, 3 unreached-reservation"; actual != expected {
		t.Errorf("Forecast: actual %s, expected %s", actual, expected)
	}
	for _, waiting := range forecast.Waiting {
		if !waiting.IsStarved {
			t.Errorf("job %s: IsStarved is false", waiting.ID)
		}
	}
	decision := engine.Decide(cluster, snapshot, nil, livestate.Exclusions{})
	if actual, expected := summarizeDecision(decision), "3 on b, 1 nodes-busy, 2 nodes-busy"; actual != expected {
		t.Errorf("Decide: actual %s, expected %s", actual, expected)
	}
}

func TestForecast_OnlyMauiOutput(t *testing.T) {
	snapshot := &policy.Snapshot{Now: mondayMorning}
	for i, job := range parseWorkload("ana 6 long", "ana 7", "ben 2", "ben 9", "ben 1") {
		snapshot.MauiJobs.Put(job.ID, &policy.MauiJob{Job: job, State: []policy.MauiJobState{"Running", "Idle", "Idle", "Idle", "BatchHold"}[i]})
	}
	decision := runForecast(loadCluster("a np=4\nb np=4\n", "", "JOBNODEMATCHPOLICY EXACTNODE"), snapshot)
	if actual, expected := summarizeDecision(decision), "3 on b, 2 nodes-busy, 4 can-never-run, 5 held"; actual != expected || !decision.IsPartial {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}

func TestDecide_FairshareFromHistory(t *testing.T) {
	cluster := loadCluster("a np=4\n", "", "FSPOLICY DEDICATEDPS\nFSINTERVAL 24:00:00\nFSDEPTH 3\nFSDECAY 0.5\nFSUSERWEIGHT 100\nUSERCFG[DEFAULT] FSTARGET=50")
	newFinishedJob := func(user string, daysAgo int64, hours policy.Duration) schedule.FinishedJob {
		return schedule.FinishedJob{Start: mondayMorning - daysAgo*86400, User: user, Nodes: policy.NodeSpec{{Count: 1, PPN: 4}}, Runtime: hours * policy.Hour}
	}
	for name, test := range map[string]struct {
		history []schedule.FinishedJob
		first   string
	}{
		"none":           {nil, "1"},
		"yesterday":      {[]schedule.FinishedJob{newFinishedJob("ana", 1, 1)}, "2"},
		"beyond FSDEPTH": {[]schedule.FinishedJob{newFinishedJob("ana", 3, 1)}, "1"},
		"decayed":        {[]schedule.FinishedJob{newFinishedJob("ana", 1, 2), newFinishedJob("ben", 2, 3)}, "2"},
		"outweighed":     {[]schedule.FinishedJob{newFinishedJob("ana", 1, 2), newFinishedJob("ben", 2, 5)}, "1"},
	} {
		if decision := engine.Decide(cluster, newSnapshot("ana 4", "ben 4"), test.history, livestate.Exclusions{}); decision.Starts[0].ID != test.first {
			t.Errorf("%s: %s", name, summarizeDecision(decision))
		}
	}
}

// A stream of short jobs always has one running, so only the reservation can let the wide job in.
func TestDecide_WideJobDoesNotStarve(t *testing.T) {
	cluster := loadCluster("a np=4\nb np=4\n", "", "")
	snapshot := newSnapshot("ben 1 on:a", "ana 2:ppn=4")
	for ; snapshot.Jobs.Get("2").State == "Q"; snapshot.Now += 60 {
		if snapshot.Now > mondayMorning+3600 {
			t.Fatal("the wide job has missed its reservation")
		}
		for _, job := range snapshot.Jobs.All() {
			if job.State == "R" && job.Start.Add(job.Walltime) <= snapshot.Now {
				job.State = "C"
			}
		}
		short := policy.Job{ID: fmt.Sprint(snapshot.Now), Submit: snapshot.Now.Unix(), User: "ben", Queue: "batch", Walltime: 7 * policy.Minute}
		snapshot.Jobs.Put(short.ID, &policy.LiveJob{Job: short, State: "Q"})
		for _, start := range engine.Decide(cluster, snapshot, nil, livestate.Exclusions{}).Starts {
			job := snapshot.Jobs.Get(start.ID)
			job.State = policy.JobRunning
			job.Start = snapshot.Now
			job.Slots = start.Slots
		}
	}
}

// newBusyCluster returns 500 nodes, nine in ten of them full or nearly so, and a snapshot with queued waiting jobs of varied
// walltimes. The cluster has EXACTNODE, a MAXPROC for each user, and fairshare.
func newBusyCluster(queued int) (*policy.Cluster, *policy.Snapshot) {
	var nodes strings.Builder
	var lines []string
	for i := range 500 {
		fmt.Fprintf(&nodes, "n%d np=16\n", i)
		if i%10 > 0 {
			lines = append(lines, fmt.Sprintf("u%d 8 on:n%d", i%97, i), fmt.Sprintf("u%d %d on:n%d", i%89, 8-i%3, i))
		}
	}
	for i := range queued {
		lines = append(lines, fmt.Sprintf("u%d %d:ppn=%d", i%101, []int{100, 1, 1, 2, 1, 4, 8}[i%7], []int{16, 1, 4, 8, 2}[i%5]))
	}
	snapshot := newSnapshot(lines...)
	for i, job := range snapshot.Jobs.All() {
		job.Walltime += policy.Duration(i * 7919 % 86400)
	}
	return loadCluster(nodes.String(), "", "JOBNODEMATCHPOLICY EXACTNODE\nUSERCFG[DEFAULT] MAXPROC=2000\nFSPOLICY DEDICATEDPS\nFSUSERWEIGHT 10\nUSERCFG[DEFAULT] FSTARGET=1"), snapshot
}

func BenchmarkDecide(b *testing.B) {
	for _, queued := range []int{3000, 30000} {
		cluster, snapshot := newBusyCluster(queued)
		b.Run(fmt.Sprint(queued), func(b *testing.B) {
			for b.Loop() {
				engine.Decide(cluster, snapshot, nil, livestate.Exclusions{})
			}
		})
		b.Run(fmt.Sprint(queued, "/forecast"), func(b *testing.B) {
			for b.Loop() {
				runForecast(cluster, snapshot)
			}
		})
	}
}
