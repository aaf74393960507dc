package html

import (
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/engine/metrics/chart"
	"github.com/qpolicy/qpolicy/policy"
)

const minBinCount = 3

// histogram shows job counts by wait time.
type histogram struct {
	Bins           []histogramBin
	HasLoggedWaits bool
}

type histogramBin struct {
	Label, JobCount, Percentage, LoggedJobCount string
	Width, LoggedWidth                          float64 // relative to the largest bin
	IsUnstarted                                 bool
}

// buildHistograms returns the histogram of waits of each plot. They share bins and scale, and omit trailing empty bins.
// If some job never started, each has a last bin for such jobs.
func buildHistograms(plots []*chart.Data) []*histogram {
	maxJobCount := 1
	binCount := minBinCount
	hasUnstarted := false
	for _, plot := range plots {
		for _, counts := range [][]int{plot.Waits.Counts, plot.Waits.LoggedCounts} {
			for bin, count := range counts {
				if count > 0 {
					maxJobCount = max(maxJobCount, count)
					binCount = max(binCount, bin+1)
				}
			}
		}
		unstartedCount := metrics.CountJobs(plot.Summary.Unstarted)
		maxJobCount = max(maxJobCount, unstartedCount)
		hasUnstarted = hasUnstarted || unstartedCount > 0
	}

	return format.MapSlice(plots, func(plot *chart.Data) *histogram {
		newBin := func(label string, count int) histogramBin {
			return histogramBin{
				Label:      label,
				JobCount:   formatInteger(count),
				Percentage: format.RenderPercent(float64(count) / float64(max(plot.Summary.Overall.JobCount, 1))),
				Width:      float64(count) / float64(maxJobCount),
			}
		}
		result := &histogram{HasLoggedWaits: plot.Waits.LoggedCounts != nil}
		for index, count := range plot.Waits.Counts[:binCount] {
			bin := newBin(formatBinLabel(plot.Waits.Bounds, index), count)
			if result.HasLoggedWaits {
				bin.LoggedJobCount = formatInteger(plot.Waits.LoggedCounts[index])
				bin.LoggedWidth = float64(plot.Waits.LoggedCounts[index]) / float64(maxJobCount)
			}
			result.Bins = append(result.Bins, bin)
		}
		if hasUnstarted {
			bin := newBin("never start", metrics.CountJobs(plot.Summary.Unstarted))
			bin.IsUnstarted = true
			result.Bins = append(result.Bins, bin)
		}
		return result
	})
}

// formatBinLabel returns the range of waits of the bin at index, as in "1m to 5m". bounds are the limits between the
// bins.
func formatBinLabel(bounds []policy.Duration, index int) string {
	switch index {
	case 0:
		return "under " + bounds[0].FormatPolicySyntax()
	case len(bounds):
		return bounds[index-1].FormatPolicySyntax() + " or more"
	default:
		return bounds[index-1].FormatPolicySyntax() + " to " + bounds[index].FormatPolicySyntax()
	}
}
