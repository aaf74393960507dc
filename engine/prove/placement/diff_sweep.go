package placement

import (
	"slices"
	"sort"

	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/prove/qsubspace"
	"github.com/qpolicy/qpolicy/engine/prove/space"
)

// diffSweep splits one region, for one placement class, into cells that have a single placement on each
// site. Feasibility is monotonic, so a cell is final once its least and most demanding corners agree.
type diffSweep struct {
	*Diff
	region    *prove.Region
	class     *Class
	templates [2]jobTemplate

	memAxis, pmemAxis, ncpusAxis int // -1 if the region's requests do not specify the resource
	cputAxis                     int // likewise, or if Maui does not read it
	amountAxes                   []amountAxis
	variableAxes                 []int // those that the requests specify and that Maui reads

	isPerCore        bool // nodes gives the job's shape on both sites
	mergesMemoryAxes bool // see mergeMemoryAxes
	// differsOnlyInNodeSizes is true if the sites have the same job and constraints, apart from resizedNodes.
	differsOnlyInNodeSizes bool
	differsOnlyInLimits    bool // see jobPair.differsOnlyInLimits
}

// thresholdsKey identifies a sorted list of the values after which a placement may change.
type thresholdsKey struct {
	axis      string
	isPerCore bool
	ppn       int64
}

// newDiffSweep prepares the search of the pair's region for jobs of class whose placements differ.
func newDiffSweep(diff *Diff, pair *jobPair, class *Class) *diffSweep {
	region := pair.region
	findRequestedAxis := func(name string) int {
		if axis := qsubspace.FindAxisIndex(region.Axes(), name); axis >= 0 && region.Box().IsSet(axis) {
			return axis
		}
		return -1
	}
	s := &diffSweep{
		Diff:      diff,
		region:    region,
		class:     class,
		memAxis:   findRequestedAxis("mem"),
		pmemAxis:  findRequestedAxis("pmem"),
		ncpusAxis: findRequestedAxis("ncpus"),
		cputAxis:  -1,
	}
	for site, job := range pair.jobs {
		s.templates[site] = newJobTemplate(diff.sites[site].Maui, region, site, job, class.Submitters[0])
	}
	s.isPerCore = s.templates[0].usesNodes && s.templates[1].usesNodes
	s.mergesMemoryAxes = s.isPerCore && s.memAxis >= 0 && s.pmemAxis >= 0
	if s.templates[0].usesCput || s.templates[1].usesCput {
		s.cputAxis = findRequestedAxis("cput")
	}
	for kind := range pbsjob.AmountKindCount {
		if axis := findRequestedAxis(kind.String()); axis >= 0 && (kind != pbsjob.Cput || axis == s.cputAxis) {
			s.amountAxes = append(s.amountAxes, amountAxis{axis: axis, kind: kind, isPerCore: s.isPerCore && kind.IsPerJob()})
			s.variableAxes = append(s.variableAxes, axis)
		}
	}
	s.variableAxes = append(s.variableAxes, findRequestedAxis("nodes"), s.ncpusAxis, findRequestedAxis("walltime"))
	s.variableAxes = slices.DeleteFunc(s.variableAxes, func(axis int) bool { return axis < 0 })
	s.differsOnlyInNodeSizes = pair.isSimple && len(pair.differing) == 0 && class.constraints[0].DiffersOnlyInNodeSizes(class.constraints[1])
	s.differsOnlyInLimits = pair.differsOnlyInLimits(class)
	return s
}

// findDiffRegions returns one DiffRegion for each kind of difference in the region.
func (s *diffSweep) findDiffRegions() []DiffRegion {
	var diffs []DiffRegion
	s.visitDiffCells(func(cell diffCell) { diffs = s.addCell(diffs, cell) })
	return diffs
}

// visitDiffCells calls visit for each part of the region whose jobs the two sites place differently. It misses some if the work
// budget is exhausted.
func (s *diffSweep) visitDiffCells(visit func(diffCell)) {
	for shape := range s.iterateShapes() {
		whole := s.convertShapeToCell(shape)
		if slices.ContainsFunc(whole, space.Interval.IsEmpty) {
			continue
		}
		s.splitCell(s.mergeMemoryAxes(whole), func(part space.Box, placements placementPair) {
			for _, cell := range s.separateMemoryAxes(part, whole) {
				if converted, exists := s.toDiffCell(cell, placements); exists {
					visit(converted)
				}
			}
		})
	}
}

// findPlacements returns the nodes on which each site can run the job at the cell coordinates p, whose amounts for the whole
// job are divided among the processors of divisorPoint.
func (s *diffSweep) findPlacements(p, divisorPoint space.Point) placementPair {
	var placements placementPair
	for site := range placements {
		placements[site] = s.findPlacement(site, &s.class.constraints[site], s.templates[site].profile, s.makeJob(site, p, divisorPoint))
	}
	return placements
}

// splitCell splits cell recursively until the jobs of each part have a single placement on each site, and calls visit for the
// parts where the two differ. It stops once the work budget is exhausted. If one site starts no job of a part, it is not split
// further, and its placements are those of its smallest job.
func (s *diffSweep) splitCell(cell space.Box, visit func(space.Box, placementPair)) {
	if s.remainingBudget < 0 {
		return
	}
	low, high := cell.GetCorners()
	if s.differsOnlyInNodeSizes && !s.dependsOnResizedNodes(low, high) {
		return
	}
	if s.differsOnlyInLimits && s.containsLowCorner(cell) {
		for _, amount := range s.amountAxes {
			if amount.kind != pbsjob.Cput { // the jobs with the least memory show every difference
				high[amount.axis] = low[amount.axis]
			}
		}
	}
	leastDemanding := s.findPlacements(low, high)
	if leastDemanding == (placementPair{}) {
		return
	}
	// If one site starts no job of the cell, the other starts some that are as small as any, so the rest need no search.
	isOneSided := leastDemanding.getKind() != StartsOnBoth && s.containsLowCorner(cell) && leastDemanding == s.findPlacements(low, low)
	if isOneSided || leastDemanding == s.findPlacements(high, low) {
		if leastDemanding[0] != leastDemanding[1] {
			visit(cell, leastDemanding)
		}
		return
	}
	lower, upper := cell.Split(s.findThreshold(low, high))
	s.splitCell(lower, visit)
	s.splitCell(upper, visit)
}

// findThreshold returns where to split the cell with the corners low and high: an axis on which a placement changes, and the
// last value before the change. It raises one axis at a time. If none changes a placement, it returns the midpoint of nodes or
// ncpus.
func (s *diffSweep) findThreshold(low, high space.Point) (axis int, threshold int64) {
	current := slices.Clone(low)
	initial := s.findPlacements(low, low)
	for _, axis := range s.variableAxes {
		hasChanged := func(value int64) bool {
			current[axis] = value
			return s.findPlacements(current, current) != initial
		}
		if low[axis] < high[axis] && hasChanged(high[axis]) {
			return axis, s.searchThreshold(axis, low[qsubspace.PPNAxis], space.Interval{Low: low[axis], High: high[axis]}, hasChanged)
		}
	}
	// The corners differ only in the processor count that divides the amounts, so bisect that.
	axis = qsubspace.NodesAxis
	if s.ncpusAxis >= 0 && low[s.ncpusAxis] < high[s.ncpusAxis] {
		axis = s.ncpusAxis
	}
	return axis, (low[axis] + high[axis]) / 2
}

// searchThreshold returns the last of values for which hasChanged is false. hasChanged must be false at values.Low and true at
// values.High. Cells share most thresholds, so it tries those known for axis and ppn first, and caches a new one.
func (s *diffSweep) searchThreshold(axis int, ppn int64, values space.Interval, hasChanged func(int64) bool) int64 {
	key := thresholdsKey{axis: s.region.Axes()[axis].Name, isPerCore: s.isPerCore, ppn: ppn}
	known, exists := s.thresholdsByKey[key]
	if !exists && (axis == s.memAxis || axis == s.pmemAxis) {
		known = s.listMemoryThresholds(ppn)
		s.thresholdsByKey[key] = known
	}
	start, _ := slices.BinarySearch(known, values.Low)
	end, _ := slices.BinarySearch(known, values.High)
	index := start
	if start < end && !hasChanged(known[start]+1) { // the next one is the most likely
		index += 1 + sort.Search(end-start-1, func(i int) bool { return hasChanged(known[start+1+i] + 1) })
		values.Low = known[index-1] + 1
	}
	if index < end {
		values.High = known[index]
		if values.High == values.Low || !hasChanged(values.High) {
			return values.High
		}
	}
	values.Low++
	threshold := values.FindFirst(hasChanged) - 1
	s.thresholdsByKey[key] = slices.Insert(known, index, threshold)
	return threshold
}

// listMemoryThresholds returns the sorted megabytes per processor above which some node no longer holds ppn processors.
func (d *Diff) listMemoryThresholds(ppn int64) []int64 {
	var thresholds []int64
	for site := range d.hostIndexesBySite {
		for _, size := range d.sites[site].Maui.NodeSizes() {
			thresholds = append(thresholds, size.Memory/max(ppn, 1))
		}
	}
	slices.Sort(thresholds)
	return slices.Compact(thresholds)
}
