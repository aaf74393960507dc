package metrics

import (
	"cmp"
	"math"

	"github.com/qpolicy/qpolicy/policy"
)

// WaitMetric is one statistic of wait times.
type WaitMetric struct {
	Name  string // in flags and acknowledgement keys
	Label string // in messages
	Get   func(Statistics) policy.Duration
}

// ListWaitMetrics returns all wait metrics, the mean first.
func ListWaitMetrics() []WaitMetric {
	return []WaitMetric{
		{Name: "mean-wait", Label: "mean wait", Get: func(s Statistics) policy.Duration { return s.MeanWait }},
		{Name: "median-wait", Label: "median wait", Get: func(s Statistics) policy.Duration { return s.Wait.Median }},
		{Name: "p95-wait", Label: "95th percentile wait", Get: func(s Statistics) policy.Duration { return s.Wait.P95 }},
		{Name: "worst-wait", Label: "worst wait", Get: func(s Statistics) policy.Duration { return s.Wait.Max }},
	}
}

// MinGainPercent is the smallest relative change of a wait or a slowdown that counts as a gain or a loss.
const MinGainPercent = 5

// Ranking orders runs of one workload by a metric.
type Ranking struct {
	Name           string // in flags
	Label          string // in messages
	MinGainPercent int

	// The metric is a wait if GetWait is set, and otherwise the utilization or the slowdown.
	GetWait       func(Statistics) policy.Duration
	IsUtilization bool
}

// ListRankings returns all rankings, the default first.
func ListRankings() []Ranking {
	var rankings []Ranking
	for _, metric := range ListWaitMetrics() {
		rankings = append(rankings, Ranking{Name: metric.Name, Label: metric.Label, MinGainPercent: MinGainPercent, GetWait: metric.Get})
	}
	return append(rankings,
		Ranking{Name: "slowdown", Label: "slowdown", MinGainPercent: MinGainPercent},
		Ranking{Name: "utilisation", Label: "utilisation", MinGainPercent: 1, IsUtilization: true})
}

// getCost returns the ranking's metric of s such that lower is better: utilization is negated.
func (r Ranking) getCost(s Statistics) float64 {
	switch {
	case r.GetWait != nil:
		return float64(r.GetWait(s))
	case r.IsUtilization:
		return -s.Utilization
	}
	return s.Slowdown
}

// IsClearlyBetter reports whether more jobs ran in a than in b, or as many ran and the metric is better by more than
// r.MinGainPercent. A wait must also be shorter by more than a minute.
func (r Ranking) IsClearlyBetter(a, b Statistics) bool {
	if a.RanCount != b.RanCount {
		return a.RanCount > b.RanCount
	}
	minGain := min(math.Abs(r.getCost(a)), math.Abs(r.getCost(b))) * float64(r.MinGainPercent) / 100
	if r.GetWait != nil {
		minGain = max(minGain, float64(policy.Minute))
	}
	return r.getCost(b)-r.getCost(a) > minGain
}

// Compare returns a negative number if a is better than b. The number of jobs that ran takes precedence over
// the metric, so that a run cannot rank higher by rejecting the jobs that would wait.
func (r Ranking) Compare(a, b Statistics) int {
	return cmp.Or(cmp.Compare(b.RanCount, a.RanCount), cmp.Compare(r.getCost(a), r.getCost(b)))
}
