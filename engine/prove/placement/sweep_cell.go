package placement

import (
	"iter"
	"math"
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/engine/prove/qsubspace"
	"github.com/qpolicy/qpolicy/engine/prove/space"
)

// A cell is a box in the units in which Maui counts: sizes are in megabytes, and an amount for the whole job
// is for each processor if nodes gives the job's shape, so that its thresholds do not depend on the node count.
// This file converts between regions and cells.

// amountAxis is an axis of a region whose resource Maui divides among a job's processors.
type amountAxis struct {
	axis      int
	kind      pbsjob.AmountKind
	isPerCore bool // a cell has each processor's share
}

// maxAmount keeps a size in bytes within an int64, given in megabytes.
const maxAmount = 1 << 42

// getUnit returns the bytes or seconds in one unit of a cell.
func (a amountAxis) getUnit() int64 {
	if a.kind == pbsjob.Cput {
		return 1
	}
	return qsubspace.Megabyte
}

// toCell converts a range of requested amounts to a cell's units: megabytes or seconds, and each processor's share if
// isPerCore. cores is the range of the jobs' processor counts.
func (a amountAxis) toCell(values, cores space.Interval) space.Interval {
	values = space.Interval{Low: values.Low / a.getUnit(), High: values.High / a.getUnit()}
	if a.isPerCore {
		values = space.Interval{Low: values.Low / cores.High, High: values.High / cores.Low}
	}
	if a.kind == pbsjob.Cput {
		values.Low = max(values.Low, 1) // proofs do not cover less than a second for each processor
	}
	return values
}

// fromCell converts a range in a cell's units back to the requested bytes or seconds. cores is the range of the jobs' processor
// counts.
func (a amountAxis) fromCell(values, cores space.Interval) space.Interval {
	if !a.isPerCore {
		cores = space.Interval{Low: 1, High: 1}
	}
	low := min(values.Low, maxAmount/cores.Low) * cores.Low
	end := min(values.High+1, maxAmount/cores.High) * cores.High
	return space.Interval{Low: low * a.getUnit(), High: end*a.getUnit() - 1}
}

// getCoreRange returns the lowest and the highest product of a box's nodes and ppn.
func getCoreRange(b space.Box) space.Interval {
	return space.Interval{Low: b[qsubspace.NodesAxis].Low * b[qsubspace.PPNAxis].Low, High: b[qsubspace.NodesAxis].High * b[qsubspace.PPNAxis].High}
}

// iterateShapes divides the region's box into parts within which a job's demands grow with each axis: one for
// each ppn that a site can tell from the next, and one for the request that ncpus makes a single task.
func (s *diffSweep) iterateShapes() iter.Seq[space.Box] {
	return func(yield func(space.Box) bool) {
		box := s.region.Box()
		maxPPN := int64(1)
		if s.templates[0].usesNodes || s.templates[1].usesNodes {
			maxPPN = max(s.maxNodeCores, 1)
		}
		for ppn, row := range qsubspace.IterateRows(box) {
			if ppn > maxPPN { // a site that reads this or a later ppn has no node for it
				if !s.isPerCore {
					yield(box.WithInterval(qsubspace.PPNAxis, space.Interval{Low: ppn, High: box[qsubspace.PPNAxis].High}))
				}
				return
			}
			shape := box.WithInterval(qsubspace.NodesAxis, row)
			shape[qsubspace.PPNAxis] = space.Interval{Low: ppn, High: ppn}
			if ppn == 1 && row.Low == 1 && row.High > 1 && (s.templates[0].mayBeNcpusTask || s.templates[1].mayBeNcpusTask) {
				var singleTask space.Box
				singleTask, shape = shape.Split(qsubspace.NodesAxis, 1)
				if !yield(singleTask) {
					return
				}
			}
			if !yield(shape) {
				return
			}
		}
	}
}

// convertShapeToCell converts the amounts of a box from iterateShapes to the units in which Maui counts: megabytes, and each
// processor's share of an amount for the whole job.
func (s *diffSweep) convertShapeToCell(shape space.Box) space.Box {
	cell := slices.Clone(shape)
	for _, amount := range s.amountAxes {
		cell[amount.axis] = amount.toCell(shape[amount.axis], getCoreRange(shape))
	}
	return cell
}

// mergeMemoryAxes returns a cell with the same jobs as whole, in which mem is fixed and pmem covers the range of both. Maui
// reads the larger of pmem and each processor's mem, so one axis suffices. It returns whole unless s.mergesMemoryAxes is true.
func (s *diffSweep) mergeMemoryAxes(whole space.Box) space.Box {
	if !s.mergesMemoryAxes {
		return whole
	}
	mem := whole[s.memAxis]
	pmem := whole[s.pmemAxis]
	merged := whole.WithInterval(s.pmemAxis, space.Interval{Low: max(mem.Low, pmem.Low), High: max(mem.High, pmem.High)})
	merged[s.memAxis].High = mem.Low
	return merged
}

// separateMemoryAxes reverses mergeMemoryAxes for part, a piece of mergeMemoryAxes(whole): it returns the cells of whole in
// which the larger of mem and pmem lies within part. Some may be empty.
func (s *diffSweep) separateMemoryAxes(part, whole space.Box) []space.Box {
	if !s.mergesMemoryAxes {
		return []space.Box{part}
	}
	larger := part[s.pmemAxis]
	cell := slices.Clone(part)
	for _, axis := range []int{s.memAxis, s.pmemAxis} {
		cell[axis] = whole[axis].Intersect(space.Interval{High: larger.High})
	}
	if larger.Low <= max(cell[s.memAxis].Low, cell[s.pmemAxis].Low) {
		return []space.Box{cell}
	}
	byMem := cell.WithInterval(s.memAxis, cell[s.memAxis].Intersect(larger))
	byPmem := cell.WithInterval(s.pmemAxis, cell[s.pmemAxis].Intersect(larger))
	byPmem[s.memAxis].High = min(byPmem[s.memAxis].High, larger.Low-1)
	return []space.Box{byMem, byPmem}
}

// findNodeCounts returns those of the cell's node counts for which the cell's amounts per processor add up to a total that the
// region contains.
func (s *diffSweep) findNodeCounts(cell space.Box) space.Interval {
	nodeCounts := cell[qsubspace.NodesAxis]
	ppn := cell[qsubspace.PPNAxis].Low
	for _, amount := range s.amountAxes {
		if !amount.isPerCore {
			continue
		}
		shares := cell[amount.axis]
		totals := s.region.Box()[amount.axis]
		nodeCounts.Low = max(nodeCounts.Low, totals.Low/amount.getUnit()/((shares.High+1)*ppn)+1)
		if shares.Low > 0 {
			nodeCounts.High = min(nodeCounts.High, totals.High/amount.getUnit()/(shares.Low*ppn))
		}
	}
	return nodeCounts
}

// containsLowCorner reports whether some request of the region gives the job at a cell's low corner. The region's bounds
// on an amount for the whole job can exclude it.
func (s *diffSweep) containsLowCorner(cell space.Box) bool {
	cores := cell[qsubspace.NodesAxis].Low * cell[qsubspace.PPNAxis].Low
	for _, amount := range s.amountAxes {
		if !amount.isPerCore {
			continue
		}
		shares := amount.toCell(s.region.Box()[amount.axis], space.Interval{Low: cores, High: cores})
		if share := cell[amount.axis].Low; share < shares.Low || share > shares.High {
			return false
		}
	}
	return true
}

// toDiffCell converts cell, whose jobs have the given placements, from Maui's units back to requests of the region. It returns
// false if the region has no such request.
func (s *diffSweep) toDiffCell(cell space.Box, placements placementPair) (diffCell, bool) {
	if slices.ContainsFunc(cell, space.Interval.IsEmpty) {
		return diffCell{}, false
	}
	box := cell.WithInterval(qsubspace.NodesAxis, s.findNodeCounts(cell))
	if box[qsubspace.NodesAxis].IsEmpty() {
		return diffCell{}, false
	}
	for _, amount := range s.amountAxes {
		box[amount.axis] = s.region.Box()[amount.axis].Intersect(amount.fromCell(cell[amount.axis], getCoreRange(box)))
	}
	box[qsubspace.CoresAxis] = box[qsubspace.CoresAxis].Intersect(getCoreRange(box))
	result := diffCell{box: box, placements: placements, nodeMemory: math.MaxInt64}
	low, high := cell.GetCorners()
	for site := range placements {
		job := s.makeJob(site, low, high)
		result.nodeMemory = min(result.nodeMemory, job.TaskMemory*int64(job.Nodes[0].PPN)*qsubspace.Megabyte)
	}
	low[qsubspace.NodesAxis] = box[qsubspace.NodesAxis].Low
	for site, placement := range placements {
		job := s.makeJob(site, low, low)
		if placement != nil {
			result.smallest.usage = s.sites[site].Feasibility.ComputeJobUsage(s.templates[site].profile, job)
		}
		if s.cputAxis >= 0 {
			box[s.cputAxis].Low = max(box[s.cputAxis].Low, int64(job.Nodes.Cores()))
		}
	}
	var exists bool
	result.smallest.point, exists = qsubspace.FindMinimum(box, s.region.Axes())
	return result, exists
}
