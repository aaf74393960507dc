// Package sweep implements "qpolicy simulate --vary": it simulates one workload on a site and on a grid of its
// variants, ranks the results, and draws a conclusion.
package sweep

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/replay"
	"github.com/qpolicy/qpolicy/compile/replay/logmatch"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/engine/reason"
)

// maxConcurrentJobs bounds the total number of jobs in concurrent simulations, to about 2 GiB of memory.
const maxConcurrentJobs = 4_000_000

// Options configures a sweep.
type Options struct {
	Inputs   []source.Input
	Grid     Grid
	Workload replay.Source
	Ranking  metrics.Ranking
	// Compile builds a site with overrides applied, and returns an error if it has errors. It must be safe
	// for concurrent use.
	Compile func([]source.Input, ...compile.Override) (*compile.Site, error)
}

// Result holds the ranked variants.
type Result struct {
	Keys       []string
	Variants   []Variant  // the best first
	Ties       []TieGroup // the same variants
	Ranking    metrics.Ranking
	IsPolicy   bool // Keys are policy keys, not native settings
	Conclusion Conclusion
	LogMatch   *logmatch.Report // of the unmodified site; nil if the workload has no logged waits

	BaselineRun *replay.Result
	// These are nil unless the conclusion is an Improvement.
	BestRun    *replay.Result
	Comparison *metrics.RunComparison // of BaselineRun with BestRun
}

// Variant is the site with one value for each key. It keeps only statistics, so that the memory of a sweep does
// not grow with the product of grid and workload.
type Variant struct {
	Values      []string // nil for the unmodified site
	Rank        int      // from 1; equal results share a rank
	Statistics  metrics.Statistics
	Unstarted   *reason.Reason // the most common reason why a job never started; nil if all ran
	Limitations replay.Limitations

	overrides []compile.Override
	halves    [2]metrics.Statistics // of the earlier and the later half of the jobs
}

// IsSuccessful reports whether the best-ranked variant runs every job.
func (r *Result) IsSuccessful() bool {
	best := r.Variants[0].Statistics
	return best.RanCount == best.JobCount
}

// Run simulates the unmodified site and every combination of the grid, concurrently. It returns them ranked, with a conclusion.
// It fails before any simulation if a combination does not compile.
func Run(options Options) (*Result, error) {
	baseline, err := options.Compile(options.Inputs)
	if err != nil {
		return nil, err
	}
	// Compile every variant first, so that an invalid value is reported before any simulation.
	for _, overrides := range options.Grid.combinations {
		if _, err := options.Compile(options.Inputs, overrides...); err != nil {
			return nil, fmt.Errorf("--vary %s: %w", options.Grid.formatCombination(overrides), err)
		}
	}
	combinations := slices.Concat([][]compile.Override{nil}, options.Grid.combinations)
	batch, err := options.Workload.StartBatch(baseline.Cluster, len(combinations))
	if err != nil {
		return nil, err
	}
	defer batch.Close()

	result := &Result{Keys: options.Grid.Keys, Variants: make([]Variant, len(combinations)), Ranking: options.Ranking, IsPolicy: baseline.Intent != nil}
	errs := make([]error, len(combinations))
	semaphore := make(chan struct{}, max(min(runtime.GOMAXPROCS(0), maxConcurrentJobs/batch.CountJobs()), 1))
	var simulations sync.WaitGroup
	for i, overrides := range combinations {
		semaphore <- struct{}{}
		simulations.Go(func() {
			defer func() { <-semaphore }()
			var simulation *replay.Result
			if simulation, errs[i] = simulateVariant(options, batch, overrides); errs[i] != nil {
				return
			}
			result.Variants[i] = summarizeVariant(simulation, overrides)
			if overrides == nil {
				result.BaselineRun = simulation
				result.LogMatch = simulation.MatchLog()
			}
		})
	}
	simulations.Wait()
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return result, result.conclude(options, batch)
}

// conclude ranks the variants and draws the conclusion. It repeats the simulation of a variant that it recommends. That run is
// compared with the baseline's, in r.Comparison. It sorts r.Variants in place, and sets Ties, Conclusion and, for an
// Improvement, BestRun.
func (r *Result) conclude(options Options, batch *replay.Batch) (err error) {
	rankVariants(r.Variants, r.Ranking)
	r.Ties = options.Grid.groupTies(r.Variants)
	r.Conclusion = drawConclusion(r.Variants, r.Ranking, r.BaselineRun.GetLoad())
	r.Conclusion.IrrelevantKeys = options.Grid.listIrrelevantKeys(r.Ties)
	if r.Conclusion.Outcome != Improvement {
		return nil
	}
	if r.BestRun, err = simulateVariant(options, batch, r.Conclusion.Best.overrides); err != nil {
		return err
	}
	r.Comparison = metrics.CompareRuns(r.BaselineRun.Run, r.BestRun.Run, r.BaselineRun.Summarize(), r.BestRun.Summarize())
	r.Conclusion.addLosses(r.Comparison)
	return nil
}

// simulateVariant compiles the site with overrides, and runs the batch's workload on it.
func simulateVariant(options Options, batch *replay.Batch, overrides []compile.Override) (*replay.Result, error) {
	site, err := options.Compile(options.Inputs, overrides...)
	if err != nil {
		return nil, err
	}
	return batch.Simulate(site.Cluster), nil
}

// summarizeVariant reduces the simulation of the site with overrides to its statistics. Rank is left unset.
func summarizeVariant(simulation *replay.Result, overrides []compile.Override) Variant {
	summary := metrics.Summarize(simulation.Run, nil)
	variant := Variant{Statistics: summary.Overall, Limitations: simulation.Limitations, overrides: overrides, halves: summarizeHalves(simulation.Run)}
	for _, override := range overrides {
		variant.Values = append(variant.Values, override.Value)
	}
	if len(summary.Unstarted) > 0 {
		variant.Unstarted = new(summary.Unstarted[0].Reason)
	}
	return variant
}

// rankVariants sorts variants, the best first, and sets each Rank.
func rankVariants(variants []Variant, ranking metrics.Ranking) {
	slices.SortStableFunc(variants, func(a, b Variant) int { return ranking.Compare(a.Statistics, b.Statistics) })
	for i := range variants {
		variants[i].Rank = i + 1
		if i > 0 && ranking.Compare(variants[i-1].Statistics, variants[i].Statistics) == 0 {
			variants[i].Rank = variants[i-1].Rank
		}
	}
}
