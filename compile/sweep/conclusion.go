package sweep

import (
	"cmp"
	"math"
	"slices"

	"github.com/qpolicy/qpolicy/compile/replay"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/policy"
)

// Outcome is the kind of a Conclusion.
type Outcome string

// The outcomes. A difference counts only if metrics.Ranking.IsClearlyBetter holds.
const (
	NoEffect     Outcome = "no-effect" // no variant differs from the baseline
	KeepBaseline Outcome = "keep"      // some variant is worse than the baseline, and none is better
	Improvement  Outcome = "improvement"
)

// Conclusion is what a sweep recommends.
type Conclusion struct {
	Outcome        Outcome
	Baseline       Variant
	IrrelevantKeys []string // the values of each of these give equal statistics
	SuggestedLoad  float64  // for NoEffect, a higher load to try; 0 if there is none

	// These are set for an Improvement.
	Best         Variant
	Losers       []metrics.WaitDelta // the users whose mean wait is clearly longer with Best, the largest change first
	LostJobCount int                 // of the jobs that run in the baseline, and not with Best
	Holdouts     []Holdout           // one for each half; none if the workload has a single job
	IsConfirmed  bool                // each half's choice wins on the other half, and Best wins on both
}

// Holdout is the variant that one half of the jobs chooses, judged on the other half.
type Holdout struct {
	ChoosingHalf int                // 0 for the jobs that were submitted first, or 1
	Choice       *Variant           // nil if no variant is clearly better than the baseline on ChoosingHalf
	Old, New     metrics.Statistics // of the baseline and of Choice, on the other half
	IsWin        bool
}

// summarizeHalves returns the statistics of the earlier and of the later half of a run's jobs, by submit time.
func summarizeHalves(run *engine.SimulationResult) [2]metrics.Statistics {
	indexes := make([]int, len(run.Jobs))
	for i := range indexes {
		indexes[i] = i
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(run.Jobs[a].Submit, run.Jobs[b].Submit) })
	middle := len(indexes) / 2
	return [2]metrics.Statistics{metrics.SummarizeJobs(run, indexes[:middle]), metrics.SummarizeJobs(run, indexes[middle:])}
}

// drawConclusion decides whether the best variant is clearly better than the baseline, some variant is clearly worse, or
// neither. variants must be ranked and include the baseline, and load is the load at which they ran. It does not set the losses
// of Best. An Improvement is cross-validated if there are several jobs, and NoEffect gets a suggested load.
func drawConclusion(variants []Variant, ranking metrics.Ranking, load float64) Conclusion {
	baseline := variants[slices.IndexFunc(variants, func(variant Variant) bool { return variant.Values == nil })]
	best := variants[0]
	switch {
	case ranking.IsClearlyBetter(best.Statistics, baseline.Statistics):
		conclusion := Conclusion{Outcome: Improvement, Baseline: baseline, Best: best}
		if baseline.Statistics.JobCount > 1 {
			conclusion.addHoldouts(variants, ranking)
		}
		return conclusion
	case ranking.IsClearlyBetter(baseline.Statistics, variants[len(variants)-1].Statistics):
		return Conclusion{Outcome: KeepBaseline, Baseline: baseline}
	}
	return Conclusion{Outcome: NoEffect, Baseline: baseline, SuggestedLoad: suggestLoad(load, baseline.Statistics.Utilization)}
}

// addHoldouts cross-validates the conclusion: it picks the best variant on each half of the jobs, tests it on the other
// half, and appends the result to Holdouts. It sets IsConfirmed if both picks, and Best, clearly beat the baseline on both
// halves.
func (c *Conclusion) addHoldouts(variants []Variant, ranking metrics.Ranking) {
	winsOnHalf := func(variant Variant, half int) bool {
		return ranking.IsClearlyBetter(variant.halves[half], c.Baseline.halves[half])
	}
	c.IsConfirmed = true
	for half := range 2 {
		holdout := Holdout{ChoosingHalf: half}
		choice := slices.MinFunc(variants, func(a, b Variant) int { return ranking.Compare(a.halves[half], b.halves[half]) })
		if winsOnHalf(choice, half) {
			holdout.Choice = &choice
			holdout.Old = c.Baseline.halves[1-half]
			holdout.New = choice.halves[1-half]
			holdout.IsWin = winsOnHalf(choice, 1-half)
		}
		c.Holdouts = append(c.Holdouts, holdout)
		c.IsConfirmed = c.IsConfirmed && holdout.IsWin && winsOnHalf(c.Best, half)
	}
}

// addLosses sets LostJobCount, and Losers to the users whose mean wait rises by more than both a minute and MinGainPercent. comparison is
// that of the baseline's run with the run of Best.
func (c *Conclusion) addLosses(comparison *metrics.RunComparison) {
	c.LostJobCount = metrics.CountJobs(comparison.Lost)
	for _, delta := range comparison.Regressed {
		if delta.Magnitude() > max(policy.Minute, delta.Old*metrics.MinGainPercent/100) {
			c.Losers = append(c.Losers, delta)
		}
	}
}

// suggestLoad returns a factor on the arrival rate, above load, at which jobs would compete for the cores, given the
// utilization at load. It returns 0 if utilization is 0 or load is already the maximum.
func suggestLoad(load, utilization float64) float64 {
	const (
		targetUtilization = 0.85
		minFactor         = 1.25
	)
	suggested := min(load*max(targetUtilization/utilization, minFactor), replay.MaxLoad)
	suggested = math.Ceil(10*suggested) / 10
	if suggested <= load || utilization == 0 {
		return 0
	}
	return suggested
}
