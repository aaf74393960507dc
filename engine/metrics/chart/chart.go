// Package chart reduces simulated schedules to the data that reports plot: time series, wait histograms and
// node usage. The size of the data is bounded, whatever the size of the cluster or the workload.
package chart

import (
	"fmt"
	"math"
	"slices"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/policy"
)

const (
	stepCount         = 300
	maxCoreRangeCount = 4000 // with more, individual jobs are too small to see
	maxDetailedNodes  = 64
	maxRowCount       = 100 // approximate, since each node group starts a new row
	maxNodeGroupCount = 16
)

// Run is one simulation to plot.
type Run struct {
	Result           *engine.SimulationResult
	Summary          *metrics.Summary
	LoggedStartTimes []int64 // each job's real start time, or nil
}

// Data holds the plots of one Run.
type Data struct {
	Run
	Period      Period
	Utilization []float64 // the fraction of cores in use in each step
	Backlog     []float64 // the mean number of queued jobs in each step
	MeanBacklog float64
	Waits       Histogram

	NodesPerRow int
	NodeGroups  []NodeGroup
	// IsDetailed means that each row is one node, and that CoreRanges holds every job that ran.
	IsDetailed bool
	CoreRanges []CoreRange
}

// NodeGroup is a set of similar nodes, divided into rows.
type NodeGroup struct {
	Name      string
	NodeCount int
	Rows      []NodeRow
}

// NodeRow is the usage of a few nodes.
type NodeRow struct {
	NodeIndexes []int
	Utilization []float64 // for each step
}

// Compute returns the plots of each run. They share one Period and level of detail, so they are comparable.
func Compute(runs ...Run) []*Data {
	period := Period{StartTime: math.MaxInt64, EndTime: math.MinInt64, StepCount: stepCount}
	for _, run := range runs {
		period.StartTime = min(period.StartTime, run.Summary.StartTime)
		period.EndTime = max(period.EndTime, run.Summary.EndTime, run.Summary.StartTime+1)
	}
	var plots []*Data
	isDetailed := true
	for _, run := range runs {
		data := &Data{
			Run:         run,
			Period:      period,
			Backlog:     period.computeBacklog(run.Result),
			MeanBacklog: computeMeanBacklog(run.Summary),
			Waits:       computeHistogram(run.Result, run.LoggedStartTimes, waitBounds),
		}
		data.computeNodeUsage()
		isDetailed = isDetailed && len(run.Result.Config.Nodes) <= maxDetailedNodes
		if isDetailed {
			data.CoreRanges, isDetailed = assignCoreRanges(run.Result, maxCoreRangeCount)
		}
		plots = append(plots, data)
	}
	for _, data := range plots {
		data.IsDetailed = isDetailed
	}
	return plots
}

// computeMeanBacklog derives the mean number of queued jobs from the mean wait, by Little's law.
func computeMeanBacklog(summary *metrics.Summary) float64 {
	totalWait := float64(summary.Overall.MeanWait) * float64(summary.Overall.RanCount)
	return totalWait / float64(max(summary.EndTime-summary.StartTime, 1))
}

// computeNodeUsage divides the nodes into the rows of a heat map, and computes the utilization over time of each row and of
// the cluster. It sets NodesPerRow, NodeGroups and Utilization.
func (d *Data) computeNodeUsage() {
	groups := mergeSmallGroups(d.Result.Config.Cluster.GroupNodes())
	d.NodesPerRow = (max(len(d.Result.Config.Nodes), 1) + maxRowCount - 1) / maxRowCount
	var nodeSets [][]int
	for _, group := range groups {
		nodeSets = slices.AppendSeq(nodeSets, slices.Chunk(group.Nodes, d.NodesPerRow))
	}
	var bySet [][]float64
	d.Utilization, bySet = d.Period.computeUtilization(d.Result, nodeSets)
	for _, group := range groups {
		plotted := NodeGroup{Name: group.Name, NodeCount: len(group.Nodes)}
		for nodes := range slices.Chunk(group.Nodes, d.NodesPerRow) {
			plotted.Rows = append(plotted.Rows, NodeRow{NodeIndexes: nodes, Utilization: bySet[0]})
			bySet = bySet[1:]
		}
		d.NodeGroups = append(d.NodeGroups, plotted)
	}
}

// mergeSmallGroups returns groups with those that have the fewest cores replaced by one group, so that at most
// maxNodeGroupCount remain. It may reorder and overwrite the elements of groups.
func mergeSmallGroups(groups []policy.NodeGroup) []policy.NodeGroup {
	if len(groups) <= maxNodeGroupCount {
		return groups
	}
	slices.SortStableFunc(groups, func(a, b policy.NodeGroup) int { return b.Cores - a.Cores })
	const keptCount = maxNodeGroupCount - 1
	merged := policy.NodeGroup{Name: fmt.Sprintf("%d other node groups", len(groups)-keptCount)}
	for _, group := range groups[keptCount:] {
		merged.Nodes = append(merged.Nodes, group.Nodes...)
		merged.Cores += group.Cores
	}
	slices.Sort(merged.Nodes)
	return append(groups[:keptCount], merged)
}
