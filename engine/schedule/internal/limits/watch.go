package limits

import (
	"math"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
)

// Watch detects when running usage leaves no room for a job of some size under a soft limit. It costs
// nothing while the usage stays below that point.
type Watch struct {
	Owner *job.Owner // whose running limits apply

	size         job.Attributes
	isActive     bool
	isRegistered bool
}

// watchList is the watches on one usageCounter.
type watchList struct {
	watches  []*Watch
	maxUsage maui.Usage // up to which no active watch is exceeded
	isRaised bool       // the counter is in Enforcer.raisedCounters
}

// ExtendWatch activates w, and enlarges its size to cover a job with attributes a. From then on, CancelExceededWatches reports
// w once a job of that size would exceed a soft running limit of w.Owner.
func (e *Enforcer) ExtendWatch(w *Watch, a *job.Attributes) {
	w.isActive = true
	w.size.Tasks = max(w.size.Tasks, a.Tasks)
	w.size.ExtraCores = max(w.size.ExtraCores, a.ExtraCores)
	w.size.TaskMemory = max(w.size.TaskMemory, a.TaskMemory)
	w.size.Walltime = max(w.size.Walltime, a.Walltime)
	for _, limit := range e.RunningLimits(w.Owner) {
		if !w.isRegistered {
			limit.counter.watches = append(limit.counter.watches, w)
		}
		e.lowerMaxUsage(&limit, w)
		e.markRaised(limit.counter)
	}
	w.isRegistered = true
}

// Cancel deactivates the watch, and resets its size.
func (w *Watch) Cancel() {
	w.isActive = false
	w.size = job.Attributes{}
}

// lowerMaxUsage lowers the maxUsage of a limit's counter to the highest usage at which a job of the watch's size is
// within the soft limit.
func (e *Enforcer) lowerMaxUsage(limit *Limit, w *Watch) {
	maxUsage := &limit.counter.maxUsage[limit.metric]
	*maxUsage = min(*maxUsage, limit.Maximum[Soft]-e.measureUsage(limit.metric, getRequestedSize(&w.size)))
}

// markRaised makes the next CancelExceededWatches test the watches of a counter whose usage has risen.
func (e *Enforcer) markRaised(counter *usageCounter) {
	if len(counter.watches) > 0 && !counter.isRaised {
		counter.isRaised = true
		e.raisedCounters = append(e.raisedCounters, counter)
	}
}

// CancelExceededWatches cancels each active watch whose job size would now exceed a soft running limit of its owner, and passes
// it to report, which must not call ExtendWatch.
func (e *Enforcer) CancelExceededWatches(report func(*Watch)) {
	for _, counter := range e.raisedCounters {
		counter.isRaised = false
		if counter.isWithinMaxUsage() {
			continue
		}
		for metric := range counter.maxUsage {
			counter.maxUsage[metric] = math.MaxInt64
		}
		for _, w := range counter.watches {
			set := e.RunningLimits(w.Owner)
			if w.isActive && !e.IsWithin(&w.size, set, Soft) {
				w.Cancel()
				report(w)
			}
			for i := 0; w.isActive && i < len(set); i++ {
				e.lowerMaxUsage(&set[i], w)
			}
		}
	}
	e.raisedCounters = e.raisedCounters[:0]
}

// isWithinMaxUsage reports whether the running usage is too low to exceed any of the counter's watches.
func (c *usageCounter) isWithinMaxUsage() bool {
	for metric, usage := range c.running {
		if usage > c.maxUsage[metric] {
			return false
		}
	}
	return true
}
