package metrics

import (
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/policy"
)

func TestCompareRuns_CountsOnlyJobsThatRanInBoth(t *testing.T) {
	jobs := []policy.Job{{ID: "1", User: "ana"}, {ID: "2", User: "ana"}, {ID: "3", User: "ben"}, {ID: "4", User: "ben"}}
	oldRun := &engine.SimulationResult{
		Jobs:     jobs,
		Outcomes: []schedule.Outcome{{Start: 100}, {Start: 0}, {Start: 10}, {Start: 9000}},
		Reasons:  make([]*reason.Reason, len(jobs)),
	}
	newRun := &engine.SimulationResult{
		Jobs:     jobs,
		Outcomes: []schedule.Outcome{{Start: 0}, {Start: 20}, {Start: 40}, {Result: schedule.NotAdmitted}},
		Reasons:  []*reason.Reason{3: {Code: reason.QueueFull}},
	}
	actual := CompareRuns(oldRun, newRun, &Summary{}, &Summary{})
	if expected := []WaitDelta{{User: "ana", JobCount: 2, Old: 50, New: 10, JobID: "1", OldJobWait: 100}}; !slices.Equal(actual.Improved, expected) {
		t.Errorf("Improved: actual %+v, expected %+v", actual.Improved, expected)
	}
	if expected := []WaitDelta{{User: "ben", JobCount: 1, Old: 10, New: 40, JobID: "3", OldJobWait: 10, NewJobWait: 40}}; !slices.Equal(actual.Regressed, expected) {
		t.Errorf("Regressed: actual %+v, expected %+v", actual.Regressed, expected)
	}
	if actual.EarlierCount != 1 || actual.LaterCount != 2 || CountJobs(actual.Lost) != 1 {
		t.Errorf("expected 1 earlier, 2 later and 1 lost job: %+v", actual)
	}
}
