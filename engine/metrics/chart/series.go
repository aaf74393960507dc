package chart

import (
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/schedule"
)

// Period is a time interval divided into equal steps.
type Period struct {
	StartTime, EndTime int64 // Unix times; EndTime is the later
	StepCount          int
}

// Normalize maps a Unix time to the range from 0 at StartTime to 1 at EndTime, and clamps it.
func (p Period) Normalize(unixTime int64) float64 {
	return min(max(float64(unixTime-p.StartTime)/float64(p.EndTime-p.StartTime), 0), 1)
}

// toSteps converts a Unix time to a fractional number of steps since StartTime, clamped to the period.
func (p Period) toSteps(unixTime int64) float64 { return p.Normalize(unixTime) * float64(p.StepCount) }

// computeBacklog returns the mean number of queued jobs in each step. It omits jobs that never start.
func (p Period) computeBacklog(run *engine.SimulationResult) []float64 {
	queued := p.newDifferenceArray()
	for i := range run.Outcomes {
		if outcome := &run.Outcomes[i]; outcome.Result == schedule.Ran {
			queued.addInterval(p.toSteps(run.Jobs[i].Submit), p.toSteps(outcome.Start), 1)
		}
	}
	return queued.computeMeans(1)
}

// computeUtilization returns the fraction of cores in use in each step, for the whole cluster and for each of
// the disjoint nodeSets.
func (p Period) computeUtilization(run *engine.SimulationResult, nodeSets [][]int) (overall []float64, bySet [][]float64) {
	clusterUsage := p.newDifferenceArray()
	setUsage := make([]differenceArray, len(nodeSets))
	setCoreCounts := make([]int, len(nodeSets))
	usageByNode := make([]differenceArray, len(run.Config.Nodes))
	for i, nodes := range nodeSets {
		setUsage[i] = p.newDifferenceArray()
		for _, node := range nodes {
			usageByNode[node] = setUsage[i]
			setCoreCounts[i] += run.Config.Nodes[node].Cores
		}
	}
	for i := range run.Outcomes {
		outcome := &run.Outcomes[i]
		start := p.toSteps(outcome.Start)
		end := p.toSteps(outcome.End)
		for _, allocation := range outcome.Nodes {
			clusterUsage.addInterval(start, end, float64(allocation.Cores))
			if usage := usageByNode[allocation.Node]; usage != nil {
				usage.addInterval(start, end, float64(allocation.Cores))
			}
		}
	}
	for i, usage := range setUsage {
		bySet = append(bySet, usage.computeMeans(setCoreCounts[i]))
	}
	return clusterUsage.computeMeans(run.Config.TotalCores), bySet
}

// differenceArray holds the change of a step's mean value from the previous step's, so that adding an
// interval takes constant time. It has two extra elements for intervals that reach the end of the period.
type differenceArray []float64

func (p Period) newDifferenceArray() differenceArray { return make(differenceArray, p.StepCount+2) }

// addInterval raises the plotted value by amount between start and end, which are fractional step numbers.
func (d differenceArray) addInterval(start, end, amount float64) {
	d.addFrom(start, amount)
	d.addFrom(end, -amount)
}

// addFrom raises the plotted value by amount from position, a fractional step number, on. The mean of the step that contains
// position rises in proportion.
func (d differenceArray) addFrom(position, amount float64) {
	step := int(position)
	carry := amount * (position - float64(step))
	d[step] += amount - carry
	d[step+1] += carry
}

// computeMeans returns each step's mean value divided by divisor.
func (d differenceArray) computeMeans(divisor int) []float64 {
	const epsilon = 1e-7 // the rounding error that remains where additions cancel
	means := make([]float64, len(d)-2)
	sum := 0.0
	for i := range means {
		sum += d[i]
		if sum > epsilon {
			means[i] = sum / float64(max(divisor, 1))
		}
	}
	return means
}
