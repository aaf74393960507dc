package livestate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
	"github.com/qpolicy/qpolicy/policy"
)

func TestClassifyJobs_States(t *testing.T) {
	type result struct {
		phase    schedule.Phase
		hold     reason.Code
		isQueued bool
	}
	for name, test := range map[string]struct {
		torque   policy.LiveJob // no State: Torque's output lacks the job
		maui     policy.MauiJobState
		expected result
	}{
		"eligible":       {policy.LiveJob{State: policy.JobQueued}, "", result{schedule.Idle, "", true}},
		"running":        {policy.LiveJob{State: policy.JobRunning}, "", result{schedule.Active, "", false}},
		"exiting":        {policy.LiveJob{State: policy.JobExiting}, "", result{schedule.Exiting, "", false}},
		"user hold":      {policy.LiveJob{State: policy.JobHeld, Holds: "u"}, "", result{schedule.ExternalHold, reason.Held, false}},
		"routing queue":  {policy.LiveJob{State: policy.JobQueued, InRoute: true}, "", result{schedule.ExternalHold, reason.InRoute, false}},
		"execution time": {policy.LiveJob{State: policy.JobWaiting}, "", result{schedule.ExternalHold, reason.StartTime, false}},
		"deferred":       {policy.LiveJob{State: policy.JobQueued}, policy.MauiJobDeferred, result{schedule.SchedulerHold, reason.Deferred, true}},
		"released":       {policy.LiveJob{State: policy.JobQueued}, policy.MauiJobHold, result{schedule.Idle, "", true}},
		"only in Maui":   {policy.LiveJob{}, policy.MauiJobBatchHold, result{schedule.SchedulerHold, reason.Held, true}},
	} {
		snapshot := &policy.Snapshot{}
		if test.torque.State != "" {
			test.torque.ID = "1"
			snapshot.Jobs.Put("1", &test.torque)
		}
		if test.maui != "" {
			snapshot.MauiJobs.Put("1", &policy.MauiJob{ID: "1", State: test.maui})
		}
		jobs := ClassifyJobs(&policy.Cluster{}, snapshot)
		if len(jobs) != 1 {
			t.Errorf("%s: %d jobs, expected 1", name, len(jobs))
			continue
		}
		actual := result{phase: jobs[0].Phase, isQueued: jobs[0].IsQueued}
		if jobs[0].Hold != nil {
			actual.hold = jobs[0].Hold.Code
		}
		if actual != test.expected {
			t.Errorf("%s: actual %+v, expected %+v", name, actual, test.expected)
		}
	}
}

func TestClassifyJobs_OmitsFinishedJobs(t *testing.T) {
	snapshot := &policy.Snapshot{HasAllJobs: true}
	snapshot.Jobs.Put("1", &policy.LiveJob{ID: "1", State: policy.JobCompleted})
	snapshot.MauiJobs.Put("2", &policy.MauiJob{ID: "2", State: policy.MauiJobRunning})
	if jobs := ClassifyJobs(&policy.Cluster{}, snapshot); len(jobs) != 0 {
		t.Errorf("actual %+v, expected no job", jobs)
	}
}

func TestClassifyNode_States(t *testing.T) {
	for _, test := range []struct {
		state, message string
		maui           policy.MauiNodeState
		expected       Node
	}{
		{"free", "", "", Node{IsReported: true, Load: -1}},
		{"job-exclusive", "", "", Node{IsReported: true, IsBusy: true, Load: -1}},
		{"down,offline", "", policy.MauiNodeRunning, Node{IsReported: true, IsDown: true, Load: -1}},
		{"free", "ERROR: disk full", "", Node{IsReported: true, IsDown: true, Load: -1}},
		{"", "", policy.MauiNodeDrained, Node{IsReported: true, IsDown: true}},
		{"", "", "", Node{Load: -1}},
	} {
		node := &policy.Node{Name: "n1"}
		if test.state != "" {
			node.State = policy.Settings{{Name: "state", Value: policy.Text(test.state)}, {Name: "status.message", Value: policy.Text(test.message)}}
		}
		snapshot := &policy.Snapshot{}
		if test.maui != "" {
			snapshot.MauiNodes.Put("n1", &policy.MauiNode{Name: "n1", State: test.maui})
		}
		if actual := ClassifyNode(node, snapshot); actual != test.expected {
			t.Errorf("%+v: actual %+v", test, actual)
		}
	}
}

// Job 0 is a preemptee on all 4 cores of the only node. Job 1 is a preemptor that requests 2 cores and 2048 MB of swap,
// and job 2 fits the other 2 cores.
func TestRefineDecision_WithdrawsPreemptionWithItsStart(t *testing.T) {
	const mauiConfig = "QOSWEIGHT 1\nQOSCFG[hi] PRIORITY=1000 QFLAGS=PREEMPTOR\nQOSCFG[lo] QFLAGS=PREEMPTEE\n" +
		"USERCFG[ana] QDEF=hi\nUSERCFG[ben] QDEF=lo"
	const now = 1709539200
	for availableSwap, expected := range map[int64]string{
		2048: "requeue 0, start 1, start 2",
		2047: fmt.Sprintf("1 %s, 2 %s", reason.TooLittleSwap, reason.NodesBusy),
	} {
		config := maui.New(scheduletest.ReadSite("n1 np=4", mauiConfig))
		config.Nodes[0].NodeStatus = maui.NodeStatus{Swap: 8192, AvailableSwap: availableSwap, IsComplete: true}
		snapshot := &policy.Snapshot{Now: now, HasAllJobs: true}
		for i, job := range []*policy.LiveJob{
			{User: "ben", State: policy.JobRunning, Start: now - 60, Slots: []policy.Slots{{Host: "n1", Cores: 4}}},
			{User: "ana", State: policy.JobQueued, Options: &policy.JobOptions{TaskSwap: 1024}},
			{User: "cho", State: policy.JobQueued},
		} {
			job.ID = fmt.Sprint(i)
			job.Nodes = policy.NodeSpec{{Count: 1, PPN: []int{4, 2, 2}[i]}}
			job.Walltime = policy.Hour
			snapshot.Jobs.Put(job.ID, job)
		}
		state := Build(config, snapshot, nil, Exclusions{})
		decision := schedule.RunLiveIteration(config, &state.Input, false)
		state.RefineDecision(config, &decision)
		var items []string
		for _, victim := range decision.Victims {
			items = append(items, fmt.Sprint("requeue ", victim.Job))
		}
		for _, start := range decision.Starts {
			items = append(items, fmt.Sprint("start ", start.Job))
		}
		for i, wait := range decision.Waits {
			if wait.Code != "" {
				items = append(items, fmt.Sprint(i, " ", wait.Code))
			}
		}
		if actual := strings.Join(items, ", "); actual != expected {
			t.Errorf("availmem %d MB: actual %q, expected %q", availableSwap, actual, expected)
		}
	}
}
