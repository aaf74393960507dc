package chart

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/engine"
)

// CoreRange is a run of adjacent cores of one node, which a job holds while it runs.
type CoreRange struct{ JobIndex, NodeIndex, FirstCore, CoreCount int }

// assignCoreRanges gives each job the lowest free cores of its nodes, so that jobs can be drawn without overlap. Maui itself
// only counts cores. It returns false if there would be more than maxRangeCount ranges. It omits the jobs that ran for no time.
func assignCoreRanges(run *engine.SimulationResult, maxRangeCount int) ([]CoreRange, bool) {
	var jobIndexes []int
	for i := range run.Outcomes {
		if outcome := &run.Outcomes[i]; len(outcome.Nodes) > 0 && outcome.End > outcome.Start {
			jobIndexes = append(jobIndexes, i)
		}
		if len(jobIndexes) > maxRangeCount {
			return nil, false
		}
	}
	slices.SortStableFunc(jobIndexes, func(a, b int) int { return cmp.Compare(run.Outcomes[a].Start, run.Outcomes[b].Start) })

	var ranges []CoreRange
	releaseTimes := make([][]int64, len(run.Config.Nodes)) // by node and core; grows as cores are first used
	for _, jobIndex := range jobIndexes {
		outcome := &run.Outcomes[jobIndex]
		for _, allocation := range outcome.Nodes {
			node := int(allocation.Node)
			assignedCount := 0
			for core := 0; assignedCount < int(allocation.Cores); core++ {
				if core == len(releaseTimes[node]) {
					releaseTimes[node] = append(releaseTimes[node], outcome.Start)
				}
				if releaseTimes[node][core] > outcome.Start {
					continue
				}
				releaseTimes[node][core] = outcome.End
				if last := len(ranges) - 1; assignedCount > 0 && ranges[last].FirstCore+ranges[last].CoreCount == core {
					ranges[last].CoreCount++
				} else {
					ranges = append(ranges, CoreRange{JobIndex: jobIndex, NodeIndex: node, FirstCore: core, CoreCount: 1})
				}
				assignedCount++
			}
		}
		if len(ranges) > maxRangeCount {
			return nil, false
		}
	}
	return ranges, true
}
