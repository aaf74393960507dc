package job_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
)

func TestMakeSortKey_OrdersByPriorityThenID(t *testing.T) {
	var previous job.SortKey
	for _, test := range []struct {
		priority int64
		id       int32
	}{{job.MaxPriority, 1}, {5, 0}, {5, 7}, {0, 2}, {-job.MaxPriority, 0}} {
		key := job.MakeSortKey(test.priority, test.id)
		if key <= previous || key.Priority() != test.priority || key.ID() != test.id {
			t.Errorf("%+v: key %x after %x decodes to priority %d, ID %d", test, key, previous, key.Priority(), key.ID())
		}
		previous = key
	}
}

func TestPolicyOverride_TakesEffectInNextIteration(t *testing.T) {
	var override job.PolicyOverride
	for _, step := range []struct {
		now      int64
		isActive bool
	}{{60, true}, {120, false}} {
		override.SetFromNextIteration(step.isActive, step.now)
		if override.IsActive(step.now) == step.isActive || override.IsActive(step.now+60) != step.isActive {
			t.Errorf("%+v: actual %+v", step, override)
		}
	}
}
