package validity_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/validity"
)

func TestTracker_KeepsEarliestExpiryUntilReset(t *testing.T) {
	var tracker validity.Tracker
	for i, step := range []struct {
		apply    func()
		expected int64
	}{
		{func() { tracker.Reset(100) }, 100},
		{func() { tracker.InvalidateAt(200) }, 100},
		{func() { tracker.InvalidateAt(50) }, 50},
		{tracker.IncrementVersion, 50},
		{tracker.Invalidate, -simtime.Never},
		{func() { tracker.Reset(300) }, 300},
	} {
		step.apply()
		if actual := tracker.ValidUntil(); actual != step.expected {
			t.Errorf("step %d: actual %d, expected %d", i, actual, step.expected)
		}
	}
}
