// Package placement finds the requests that two sites' Torque both queue, and that their Maui places differently: on
// other nodes, or on only one site. A placement is the set of nodes on which a job can run on an empty cluster.
package placement

import (
	"cmp"
	"math"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/feasibility"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/policy"
)

// Diff finds the requests for which two sites have different feasible nodes.
type Diff struct {
	sites           [2]*engine.Engine
	constraintIndex feasibility.ConstraintIndex
	remainingBudget int // in units of one placement key; negative once exhausted

	hostNames         []string  // of the nodes of either site
	hostIndexesBySite [2][]uint // for each node of a site, its index in hostNames

	resizedNodes []resizedNode
	maxNodeCores int64 // the highest np of either site; math.MaxInt64 if the nodes are unknown

	classesByKey     map[placementClassKey][]*Class
	diffsBySweep     map[sweepKey][]DiffRegion
	placementByKey   map[placementKey]*bitset.BitSet
	placementByNodes map[string]*bitset.BitSet // see internPlacement
	optionsIDs       map[policy.JobOptions]int
	thresholdsByKey  map[thresholdsKey][]int64 // see searchThreshold
}

const (
	// workBudget bounds the placement keys that a Diff computes.
	workBudget = 20_000_000
	// checkJobCost is the cost of one feasibility check, in placement keys.
	checkJobCost = 50
)

// placementKey is equal for the simple jobs that have the same placement on one site.
type placementKey struct {
	feasibility.PlacementKey

	// These are set only for a job with options, which a PlacementKey does not cover.
	optionsID  int
	ppn        int
	taskMemory int64
}

// sweepKey holds all that the sweep of simple jobs reads. Regions of different entries, queues and features share many.
type sweepKey struct {
	constraints [2]feasibility.ConstraintKey
	jobs        string // see jobPair.getDescription
}

// NewDiff returns a Diff for the regions of a proof of sites.
func NewDiff(sites [2]*engine.Engine) *Diff {
	d := &Diff{
		sites:            sites,
		remainingBudget:  workBudget,
		classesByKey:     map[placementClassKey][]*Class{},
		diffsBySweep:     map[sweepKey][]DiffRegion{},
		placementByKey:   map[placementKey]*bitset.BitSet{},
		placementByNodes: map[string]*bitset.BitSet{},
		resizedNodes:     listResizedNodes(sites[0].Maui, sites[1].Maui),
		optionsIDs:       map[policy.JobOptions]int{},
		thresholdsByKey:  map[thresholdsKey][]int64{},
	}
	indexByName := map[string]uint{}
	for site := range d.hostIndexesBySite {
		if !sites[site].Maui.Cluster.LoadedComponents.Has(policy.NodesComponent) {
			d.maxNodeCores = math.MaxInt64
		}
		for _, node := range sites[site].Maui.Nodes {
			d.maxNodeCores = max(d.maxNodeCores, int64(node.Cores))
			if _, exists := indexByName[node.Name]; !exists {
				indexByName[node.Name] = uint(len(d.hostNames))
				d.hostNames = append(d.hostNames, node.Name)
			}
			d.hostIndexesBySite[site] = append(d.hostIndexesBySite[site], indexByName[node.Name])
		}
	}
	return d
}

// ListDiffRegions returns, for each placement class and kind of difference, the requests of region whose placements
// differ. Both sites must queue them. isExhaustive says whether the search covered all jobs.
//
// It omits requests whose difference a less demanding one shares. A class that differs from another only in its
// lower limits has just one request of each kind, unless it is the first class with that kind. A request for a
// feature is omitted if only limits differ.
func (d *Diff) ListDiffRegions(region *prove.Region) (diffRegions []DiffRegion, isExhaustive bool) {
	pair := d.newJobPair(region)
	isExhaustive = region.SubmitterClass.IsEnumerable()
	var isFound [diffKindCount]bool
	for _, class := range d.listPlacementClasses(pair) {
		if pair.isUnchanged(class) || region.Feature != "" && pair.differsOnlyInLimits(class) {
			continue
		}
		var diffs []DiffRegion
		if class.base != nil {
			for _, baseDiff := range d.sweepClass(pair, class.base) {
				if diff, exists := baseDiff.narrowToExample(class); exists {
					diffs = append(diffs, diff)
				}
			}
		}
		if class.base == nil || slices.ContainsFunc(diffs, func(diff DiffRegion) bool { return !isFound[diff.Kind] }) {
			diffs = d.sweepClass(pair, class)
		}
		for _, diff := range diffs {
			isFound[diff.Kind] = true
		}
		diffRegions = append(diffRegions, diffs...)
		isExhaustive = isExhaustive && d.remainingBudget >= 0 && !class.constraints[0].IsNonMonotonic && !class.constraints[1].IsNonMonotonic
	}
	return diffRegions, isExhaustive
}

// sweepClass returns the parts of the pair's region in which the sites place the jobs of class differently. For single-part
// jobs without a host name it caches the result, which equivalent regions share.
func (d *Diff) sweepClass(pair *jobPair, class *Class) []DiffRegion {
	if !pair.isSimple {
		return newDiffSweep(d, pair, class).findDiffRegions()
	}
	key := sweepKey{constraints: class.constraints, jobs: pair.getDescription()}
	diffs, isCached := d.diffsBySweep[key]
	if !isCached {
		diffs = newDiffSweep(d, pair, class).findDiffRegions()
		d.diffsBySweep[key] = diffs
	}
	diffs = slices.Clone(diffs)
	for i := range diffs {
		diffs[i].Region = pair.region.WithBox(diffs[i].Box())
		diffs[i].Class = class
	}
	return diffs
}

// internOptions returns a number that is equal for jobs with equal options, and 0 for none.
func (d *Diff) internOptions(job *policy.Job) int {
	if job.Options == nil {
		return 0
	}
	id := d.optionsIDs[*job.Options]
	if id == 0 {
		id = len(d.optionsIDs) + 1
		d.optionsIDs[*job.Options] = id
	}
	return id
}

// findPlacement returns the nodes on which site can run job, as shared indexes into d.hostNames, or nil if it never starts. It
// caches the results for single-part jobs without a host name, and deducts its cost from d.remainingBudget. The set is empty if
// the job starts and the site's nodes are unknown.
func (d *Diff) findPlacement(site int, constraints *feasibility.ConstraintKey, profile *maui.Profile, job *policy.Job) *bitset.BitSet {
	d.remainingBudget--
	siteEngine := d.sites[site]
	key := placementKey{PlacementKey: siteEngine.Feasibility.ComputePlacementKey(constraints, profile, job)}
	if isSimpleJob(job) && key.PlacementKey == (feasibility.PlacementKey{}) {
		return nil
	}
	if job.Options != nil {
		key.optionsID = d.internOptions(job)
		key.ppn = job.Nodes[0].PPN
		key.taskMemory = job.TaskMemory
	}
	if placement, isCached := d.placementByKey[key]; isCached && isSimpleJob(job) {
		return placement
	}
	d.remainingBudget -= checkJobCost
	var placement *bitset.BitSet
	if result := siteEngine.CheckJob(job); result.Infeasibility == nil {
		placement = d.internPlacement(site, cmp.Or(result.Nodes, bitset.New(0)))
	}
	if isSimpleJob(job) {
		d.placementByKey[key] = placement
	}
	return placement
}

// internPlacement converts a set of one site's nodes to a set of indexes into hostNames, and returns the same pointer for equal
// results. placementByNodes has two kinds of key: the bytes of such a set, and those of a site's node set followed by the site.
func (d *Diff) internPlacement(site int, nodes *bitset.BitSet) *bitset.BitSet {
	siteKey, _ := nodes.MarshalBinary()
	siteKey = append(siteKey, byte(site))
	if placement := d.placementByNodes[string(siteKey)]; placement != nil {
		return placement
	}
	hosts := bitset.New(uint(len(d.hostNames)))
	for nodeIndex := range nodes.EachSet() {
		hosts.Set(d.hostIndexesBySite[site][nodeIndex])
	}
	sharedKey, _ := hosts.MarshalBinary()
	placement := cmp.Or(d.placementByNodes[string(sharedKey)], hosts)
	d.placementByNodes[string(sharedKey)] = placement
	d.placementByNodes[string(siteKey)] = placement
	return placement
}
