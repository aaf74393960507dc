package replay

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/policy"
)

// newWorkload returns five logged jobs. At time 100, the first has ended, the second runs and the third waits.
func newWorkload() *workload.Workload {
	return &workload.Workload{
		Jobs: []policy.Job{
			{ID: "ended", Submit: 10, Runtime: 20},
			{ID: "running", Submit: 20, Runtime: 200},
			{ID: "waiting", Submit: 30, Runtime: 10},
			{ID: "first", Submit: 100, Runtime: 10, After: []policy.Dependency{{TargetID: "ended"}, {TargetID: "running"}}},
			{ID: "last", Submit: 300, Runtime: 10},
		},
		StartTimes: []int64{10, 50, 150, 250, 300},
	}
}

// formatSelection returns the number of carried jobs, then "ID@SUBMIT" for each job, with "<TARGET" for each dependency.
func formatSelection(selected selection) string {
	words := []string{fmt.Sprint(selected.carriedCount)}
	for _, job := range selected.Jobs {
		word := fmt.Sprintf("%s@%d", job.ID, job.Submit)
		for _, dependency := range job.After {
			word += "<" + dependency.TargetID
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestApplyScenario_PeriodAndLoad(t *testing.T) {
	for _, test := range []struct {
		name     string
		scenario Scenario
		expected string
	}{
		{name: "no scenario", expected: "0 ended@10 running@20 waiting@30 first@100<ended<running last@300"},
		{name: "until is exclusive", scenario: Scenario{Until: new(int64(30))}, expected: "0 ended@10 running@20"},
		{name: "from", scenario: Scenario{From: new(int64(100))}, expected: "2 running@50 waiting@100 first@100<running last@300"},
		{name: "from and load", scenario: Scenario{From: new(int64(100)), Load: 4}, expected: "2 running@50 waiting@100 first@100<running last@150"},
	} {
		jobs := newWorkload()
		applied, err := Source{Scenario: test.scenario}.applyScenario(jobs)
		if err != nil {
			t.Fatalf("%s: %v", test.name, err)
		}
		if actual := formatSelection(applied.scaled); actual != test.expected {
			t.Errorf("%s: actual %q, expected %q", test.name, actual, test.expected)
		}
		if (applied.scaled.StartTimes == nil) != (test.scenario.Load != 0) {
			t.Errorf("%s: StartTimes is %v, expected nil only under another load", test.name, applied.scaled.StartTimes)
		}
		if !reflect.DeepEqual(jobs, newWorkload()) {
			t.Errorf("%s: the workload was modified", test.name)
		}
	}
}

func TestApplyScenario_EmptyPeriod(t *testing.T) {
	_, err := Source{Scenario: Scenario{From: new(int64(301))}}.applyScenario(newWorkload())
	if expected := "no job was submitted from 1970-01-01 00:05:01 on"; err == nil || !strings.HasPrefix(err.Error(), expected) {
		t.Errorf("error %v, expected %q", err, expected)
	}
}
