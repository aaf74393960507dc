package arrival_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule/arrival"
	"github.com/qpolicy/qpolicy/policy"
)

// newRecordingFeed returns a feed of jobs, without an Admission, that appends to events "ID at TIME" for each job that it
// enqueues, and "ID discarded" for each that it discards.
func newRecordingFeed(events *[]string, jobs ...policy.Job) *arrival.Feed {
	return arrival.NewFeed(jobs, arrival.Config{
		Enqueue: func(index int32, eligibleTime int64) {
			*events = append(*events, fmt.Sprint(jobs[index].ID, " at ", eligibleTime))
		},
		Discard: func(index int32) { *events = append(*events, jobs[index].ID+" discarded") },
	})
}

func TestReceiveJobs_InSubmissionOrder(t *testing.T) {
	var events []string
	feed := newRecordingFeed(&events, policy.Job{ID: "a", Submit: 90}, policy.Job{ID: "b", Submit: 30}, policy.Job{ID: "c", Submit: 10})
	feed.ReceiveJobs(60)
	if actual, expected := strings.Join(events, ", "), "c at 10, b at 30"; actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
	if next := feed.FindNextArrivalTime(60); next != 90 || feed.IsSubmitted(0) {
		t.Errorf("job a: submitted %v, next arrival at %d", feed.IsSubmitted(0), next)
	}
}

// Job a ends at time 100, while b is held.
func TestRecordEnd_EndsHold(t *testing.T) {
	array := &policy.Array{ID: "x[]", Slots: 1}
	afterOK := policy.Job{ID: "b", After: []policy.Dependency{{TargetID: "a", Type: policy.AfterOK}}}
	for _, test := range []struct {
		held           policy.Job
		hasFailed      bool
		expectedCode   reason.Code
		expectedEvents string
		expectedHold   arrival.Hold
	}{
		{held: afterOK, expectedCode: reason.Dependency, expectedEvents: "a at 0, b at 100"},
		{held: afterOK, hasFailed: true, expectedCode: reason.Dependency, expectedEvents: "a at 0, b discarded", expectedHold: arrival.DependencyHold},
		{held: policy.Job{ID: "b", Array: array}, hasFailed: true, expectedCode: reason.ArraySlotLimit, expectedEvents: "a at 0, b at 100"},
	} {
		var events []string
		feed := newRecordingFeed(&events, policy.Job{ID: "a", Array: array}, test.held)
		feed.ReceiveJobs(0)
		code := feed.ExplainHold(1).Code
		feed.RecordEnd(0, test.hasFailed, 100)
		feed.ReceiveJobs(120)
		if actual := strings.Join(events, ", "); code != test.expectedCode || actual != test.expectedEvents || feed.GetHold(1) != test.expectedHold {
			t.Errorf("%+v: actual %q, %q, hold %d", test, code, actual, feed.GetHold(1))
		}
	}
}

// Job a is running, and Torque holds b. Both are members of an array.
func TestRestoreHeldJob_NeverEnqueues(t *testing.T) {
	for slotLimit, expected := range map[int]arrival.Hold{1: arrival.SlotHold, 2: arrival.NotAdmitted} {
		var events []string
		array := &policy.Array{ID: "x[]", Slots: slotLimit}
		feed := newRecordingFeed(&events, policy.Job{ID: "a", Array: array}, policy.Job{ID: "b", Array: array})
		feed.MarkAllSubmitted()
		feed.RestoreRunningJob(0, 0)
		feed.RestoreHeldJob(1, 0)
		feed.ReceiveJobs(60)
		if actual := feed.GetHold(1); actual != expected || len(events) > 0 {
			t.Errorf("slot limit %d: actual hold %d, expected %d; events %q", slotLimit, actual, expected, events)
		}
	}
}
