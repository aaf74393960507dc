package chart

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/policy"
)

// Histogram counts jobs by wait time. Bin i holds the waits below Bounds[i], and the last bin all others.
type Histogram struct {
	Bounds       []policy.Duration // ascending
	Counts       []int
	LoggedCounts []int // of the same jobs in a replayed accounting log; otherwise nil
}

// waitBounds are the bin bounds of a wait histogram.
var waitBounds = []policy.Duration{
	policy.Minute, 10 * policy.Minute, policy.Hour, 4 * policy.Hour, 12 * policy.Hour,
	policy.Day, 3 * policy.Day, 7 * policy.Day, 30 * policy.Day,
}

// computeHistogram bins the jobs that ran by wait time, with the ascending bin limits in bounds. loggedStartTimes is nil, or
// holds each job's real start time. The logged counts omit a job whose logged start precedes its submission.
func computeHistogram(run *engine.SimulationResult, loggedStartTimes []int64, bounds []policy.Duration) Histogram {
	findBin := func(waitSeconds int64) int {
		bin, _ := slices.BinarySearch(bounds, policy.Duration(waitSeconds+1))
		return bin
	}
	histogram := Histogram{Bounds: bounds, Counts: make([]int, len(bounds)+1)}
	for i := range run.Outcomes {
		if run.Outcomes[i].Result != schedule.Ran {
			continue
		}
		submitTime := run.Jobs[i].Submit
		histogram.Counts[findBin(run.Outcomes[i].Start-submitTime)]++
		if loggedStartTimes == nil || loggedStartTimes[i] < submitTime {
			continue
		}
		if histogram.LoggedCounts == nil {
			histogram.LoggedCounts = make([]int, len(histogram.Counts))
		}
		histogram.LoggedCounts[findBin(loggedStartTimes[i]-submitTime)]++
	}
	return histogram
}
