package dependency_test

import (
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/dependency"
	"github.com/qpolicy/qpolicy/policy"
)

// collectReleases calls ReleaseJobs, which consumes the ended holds, and returns the statuses that it reports, in order.
func collectReleases(tracker *dependency.Tracker) (statuses []dependency.Status) {
	tracker.ReleaseJobs(func(_ int32, status dependency.Status, _ int64) { statuses = append(statuses, status) })
	return statuses
}

func TestRecordEvent_ResolvesDependencyByType(t *testing.T) {
	ready := []dependency.Status{dependency.Ready}
	unsatisfiable := []dependency.Status{dependency.Unsatisfiable}
	for _, test := range []struct {
		dependencyType policy.DependencyType
		event          dependency.Event
		expected       []dependency.Status
	}{
		{policy.AfterStart, dependency.Started, ready},
		{policy.AfterStart, dependency.Deleted, unsatisfiable},
		{policy.AfterOK, dependency.Started, nil},
		{policy.AfterOK, dependency.Succeeded, ready},
		{policy.AfterOK, dependency.Failed, unsatisfiable},
		{policy.AfterNotOK, dependency.Failed, ready},
		{policy.AfterNotOK, dependency.Succeeded, unsatisfiable},
		{policy.AfterAny, dependency.Deleted, ready},
	} {
		after := []policy.Dependency{{TargetID: "a", Type: test.dependencyType}, {TargetID: "not in the workload", Type: policy.AfterOK}}
		tracker := dependency.NewTracker([]policy.Job{{ID: "a"}, {ID: "b", After: after}}, 0)
		initial := tracker.ApplyHolds(1)
		tracker.RecordEvent(0, test.event, 0)
		if actual := collectReleases(&tracker); initial != dependency.DependencyHold || !slices.Equal(actual, test.expected) {
			t.Errorf("%+v: initial status %v, then %v", test, initial, actual)
		}
	}
}

func TestFreeSlot_ReleasesOneArrayMember(t *testing.T) {
	array := &policy.Array{ID: "a[]"}
	tracker := dependency.NewTracker(slices.Repeat([]policy.Job{{Array: array}}, 3), 1)
	actual := []dependency.Status{tracker.ApplyHolds(0), tracker.ApplyHolds(1), tracker.ApplyHolds(2)}
	tracker.FreeSlot(0, 0)
	actual = append(actual, collectReleases(&tracker)...)
	if expected := []dependency.Status{dependency.Ready, dependency.SlotHold, dependency.SlotHold, dependency.Ready}; !slices.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}
