package placement

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/policy"
)

// DiffKind says on which of two sites the jobs of a DiffRegion start.
type DiffKind int

// The kinds of difference.
const (
	StartsOnBoth DiffKind = iota // but not on the same nodes
	StartsOnFirst
	StartsOnSecond
	diffKindCount
)

// placementPair holds the nodes on which a job can run on each site, as indexes into Diff.hostNames. Equal
// sets are the same pointer, and nil means that the job never starts.
type placementPair [2]*bitset.BitSet

// getKind returns on which sites a job with these placements starts. At least one placement must be non-nil.
func (p placementPair) getKind() DiffKind {
	switch {
	case p[1] == nil:
		return StartsOnFirst
	case p[0] == nil:
		return StartsOnSecond
	}
	return StartsOnBoth
}

// DiffRegion bounds the requests of one region and class whose placements differ in one way. The lower bounds are
// tight. The upper bounds may also cover requests that start on neither site.
type DiffRegion struct {
	*prove.Region
	Class      *Class
	Kind       DiffKind
	NodeMemory int64      // the minimum that its jobs need on one node, in bytes
	Hosts      HostChange // empty unless Kind is StartsOnBoth

	witness space.Point
	// examples holds, for each of its jobs, one whose usage is no higher in any metric.
	examples []diffExample
}

// diffExample is one request of a DiffRegion.
type diffExample struct {
	point space.Point
	usage maui.Usage // on a site that starts it
}

// Witness returns a request of the DiffRegion whose placements differ: the first that the search found.
func (d DiffRegion) Witness() *policy.Request {
	return d.MakeRequest(d.witness, d.Class.Submitters[0])
}

// diffCell is a part of a region whose smallest request has the given placements. Any other has the same, or starts on neither site.
type diffCell struct {
	box        space.Box
	placements placementPair
	nodeMemory int64
	smallest   diffExample
}

// addCell extends the element of diffs that has the cell's kind of difference so that it covers cell, appending one if there is
// none, and returns diffs.
func (s *diffSweep) addCell(diffs []DiffRegion, cell diffCell) []DiffRegion {
	kind := cell.placements.getKind()
	index := slices.IndexFunc(diffs, func(diff DiffRegion) bool { return diff.Kind == kind })
	if index < 0 {
		index = len(diffs)
		diffs = append(diffs, DiffRegion{
			Region: s.region.WithBox(cell.box), Class: s.class, Kind: kind, NodeMemory: cell.nodeMemory, witness: cell.smallest.point,
		})
	}
	diff := &diffs[index]
	for axis, values := range cell.box {
		diff.Box()[axis] = space.Interval{Low: min(diff.Box()[axis].Low, values.Low), High: max(diff.Box()[axis].High, values.High)}
	}
	diff.NodeMemory = min(diff.NodeMemory, cell.nodeMemory)
	if kind == StartsOnBoth {
		diff.Hosts.addPair(cell.placements, s.hostNames)
	}
	if !slices.ContainsFunc(diff.examples, func(example diffExample) bool { return example.isAtMost(cell.smallest) }) {
		diff.examples = append(slices.DeleteFunc(diff.examples, cell.smallest.isAtMost), cell.smallest)
	}
	return diffs
}

// isAtMost reports whether e uses no more processors and no more walltime than other.
func (e diffExample) isAtMost(other diffExample) bool {
	return e.usage[maui.Cores] <= other.usage[maui.Cores] && e.usage[maui.Seconds] <= other.usage[maui.Seconds]
}

// narrowToExample returns d reduced to one of its requests that is within the limits of class, attributed to class and with
// empty Hosts. d must be a difference of class.base. It returns false if d has no such request.
func (d DiffRegion) narrowToExample(class *Class) (DiffRegion, bool) {
	index := slices.IndexFunc(d.examples, func(example diffExample) bool { return class.isWithinLimits(example.usage) })
	if index < 0 {
		return DiffRegion{}, false
	}
	d.Class = class
	d.witness = d.examples[index].point
	box := make(space.Box, len(d.witness))
	for axis, value := range d.witness {
		box[axis] = space.Interval{Low: value, High: value}
	}
	d.Region = d.WithBox(box)
	d.Hosts = HostChange{}
	return d, true
}

// HostChange holds how the feasible nodes of some jobs differ between two sites. The zero value is for no job.
type HostChange struct {
	// IsMixed is true if the jobs do not all have the same nodes on each site.
	IsMixed bool

	first     placementPair
	exclusive [2]*bitset.BitSet // by site: the hosts that some job can use only there
	hostNames []string
}

// addPair adds jobs that have the given nodes on the two sites. hostNames gives the name for each bit of the node sets.
func (h *HostChange) addPair(pair placementPair, hostNames []string) {
	if pair != h.first {
		h.Add(HostChange{first: pair, exclusive: [2]*bitset.BitSet{pair[0].Difference(pair[1]), pair[1].Difference(pair[0])}, hostNames: hostNames})
	}
}

// Add merges other into h, so that h describes the jobs of both. They must come from the same Diff.
func (h *HostChange) Add(other HostChange) {
	switch {
	case other.hostNames == nil:
	case h.hostNames == nil:
		*h = other
		h.exclusive = [2]*bitset.BitSet{other.exclusive[0].Clone(), other.exclusive[1].Clone()}
	default:
		h.IsMixed = h.IsMixed || other.IsMixed || h.first != other.first
		for site, hosts := range other.exclusive {
			h.exclusive[site].InPlaceUnion(hosts)
		}
	}
}

// ListExclusiveHosts returns the sorted hosts on which some of the jobs can run only on the given site.
func (h *HostChange) ListExclusiveHosts(site int) []string {
	if h.hostNames == nil {
		return nil
	}
	var hosts []string
	for index := range h.exclusive[site].EachSet() {
		hosts = append(hosts, h.hostNames[index])
	}
	slices.Sort(hosts)
	return hosts
}
