package slurmprove

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// maxThresholds bounds each list of Prover.thresholds.
const maxThresholds = 256

// splitKey identifies the cells that probably have the same threshold on an axis, whatever their region.
type splitKey struct {
	axis        int
	low         [axisCount]int64 // the low corner; MinutesAxis is Unset unless it is axis
	memory      slurm.MemoryBasis
	isExclusive bool
}

// newSplitKey returns the key under which Prover.thresholdsBySplit caches where to split cell on axis.
func newSplitKey(cell *Cell, axis int) splitKey {
	key := splitKey{axis: axis, memory: cell.Memory, isExclusive: cell.IsExclusive}
	for other, values := range cell.Box {
		key.low[other] = values.Low
	}
	if axis != MinutesAxis {
		key.low[MinutesAxis] = space.Unset
	}
	return key
}

// findThreshold returns where to split a cell that is not uniform: the axis, and the last value of the lower part.
// Starting from the cell's lowest corner, it raises one axis after another until the box between the two points stops
// being uniform. It caches the result in p.
func (p *Prover) findThreshold(cell *Cell, search Search, evaluator *regionEvaluator) (axis int, threshold int64) {
	low, high := cell.Box.GetCorners()
	differsAt := func(value int64) bool {
		point := slices.Concat(high[:axis], space.Point{value}, low[axis+1:])
		return !p.isUniform(search, cell.Low, evaluator.evaluatePoint(point))
	}
	// A limit on a product of amounts gives the same cells in many regions. Two points confirm a cached threshold.
	for axis = range axisCount {
		cached, isCached := p.thresholdsBySplit[newSplitKey(cell, axis)]
		if isCached && cached < high[axis] && differsAt(cached+1) && !differsAt(cached) {
			return axis, cached
		}
	}
	for axis = 0; !slices.Equal(low[axis+1:], high[axis+1:]); axis++ {
		if low[axis] < high[axis] && differsAt(high[axis]) {
			break
		}
	}
	threshold = p.searchThreshold(axis, cell.Box[axis], differsAt)
	p.thresholdsBySplit[newSplitKey(cell, axis)] = threshold
	return axis, threshold
}

// searchThreshold returns the last of values for which differsAt is false, and adds it to the known thresholds of axis,
// which it tries first. differsAt must be false for values.Low and true for values.High.
func (p *Prover) searchThreshold(axis int, values space.Interval, differsAt func(value int64) bool) int64 {
	// The same few limits recur in all regions, so the known thresholds usually save a binary search.
	candidates := space.Interval{Low: values.Low + 1, High: values.High}
	known := p.thresholds[axis]
	first, _ := slices.BinarySearch(known, values.Low)
	end, _ := slices.BinarySearch(known, values.High)
	index := int(space.Interval{Low: int64(first), High: int64(end)}.FindFirst(func(i int64) bool { return differsAt(known[i] + 1) }))
	if index > first {
		candidates.Low = min(known[index-1]+2, candidates.High)
	}
	if index < end {
		if known[index] < candidates.Low || !differsAt(known[index]) {
			return known[index]
		}
		candidates.High = known[index]
	}
	threshold := candidates.FindFirst(differsAt) - 1
	if position, isKnown := slices.BinarySearch(known, threshold); !isKnown && len(known) < maxThresholds {
		p.thresholds[axis] = slices.Insert(known, position, threshold)
	}
	return threshold
}
