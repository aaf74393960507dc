package prove

import (
	"slices"
	"strconv"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/engine/prove/qsubspace"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/policy"
)

// Region is a non-empty set of requests that take the same path through each site's Torque.
type Region struct {
	Entry          string // the value of -q
	SubmitterClass *SubmitterClass
	Feature        string           // the node feature that its requests specify, or ""
	Outcomes       []torque.Outcome // of its minimum request, by site

	proof *Proof
	axes  []qsubspace.Axis
	box   space.Box
}

// RegionsFrom returns the regions whose requests give entry as qsub's -q; "" selects those without -q.
func (p *Proof) RegionsFrom(entry string) []*Region { return p.regionsByEntry[entry] }

// RegionsQueuedIn returns the regions whose jobs a site puts into an execution queue. They are ordered
// by the number of requested resources, and then those that are submitted to queue directly come first.
func (p *Proof) RegionsQueuedIn(site int, queue *policy.Queue) []*Region {
	return p.RegionsEndingIn(site, torque.Queued, queue)
}

// RegionsEndingIn returns the regions whose jobs a site leaves with the given status and last queue. It builds an index on
// first use, and the slice must not be modified.
func (p *Proof) RegionsEndingIn(site int, status torque.AdmissionStatus, queue *policy.Queue) []*Region {
	if p.regionsByFinalState == nil {
		p.regionsByFinalState = indexByFinalState(p.Regions)
	}
	return p.regionsByFinalState[finalStateKey{site: site, status: status, queue: queue}]
}

type finalStateKey struct {
	site   int
	status torque.AdmissionStatus
	queue  *policy.Queue
}

// indexByFinalState groups regions by the admission status and last queue that each site gives them. The queued ones are in the
// order of RegionsQueuedIn.
func indexByFinalState(regions []*Region) map[finalStateKey][]*Region {
	index := map[finalStateKey][]*Region{}
	for _, region := range regions {
		for site := range region.Outcomes {
			key := finalStateKey{site: site, status: region.Outcomes[site].Status, queue: region.Outcomes[site].Queue}
			index[key] = append(index[key], region)
		}
	}
	for key, members := range index {
		if key.status == torque.Queued {
			slices.SortStableFunc(members, func(a, b *Region) int { return a.computeSortKey(key.queue) - b.computeSortKey(key.queue) })
		}
	}
	return index
}

// computeSortKey ranks a region among those that end in queue: fewer requested resources first, and for equal counts, direct
// submission before routing.
func (r *Region) computeSortKey(queue *policy.Queue) int {
	if r.Entry == queue.Name {
		return 2 * qsubspace.CountResources(r.box)
	}
	return 2*qsubspace.CountResources(r.box) + 1
}

// CountRequestedResources returns how many resources the region's requests specify.
func (r *Region) CountRequestedResources() int { return qsubspace.CountResources(r.box) }

// Axes returns the dimensions of the region's Box. The slice must not be modified.
func (r *Region) Axes() []qsubspace.Axis { return r.axes }

// Box returns the amounts that the region's requests specify. It is shared with the region.
func (r *Region) Box() space.Box { return r.box }

// getMinPoint returns the coordinates of the region's smallest request.
func (r *Region) getMinPoint() space.Point {
	minimum, _ := qsubspace.FindMinimum(r.box, r.axes)
	return minimum
}

// maximizeAmounts returns the region's smallest request with every axis but nodes, ppn and procct at its upper bound.
func (r *Region) maximizeAmounts() space.Point {
	point := r.getMinPoint()
	for axis := qsubspace.WalltimeAxis; axis < len(point); axis++ {
		point[axis] = r.box[axis].High
	}
	return point
}

// MinRequest returns the region's smallest request, by the representative of its submitter class.
func (r *Region) MinRequest() *policy.Request {
	return r.MakeMinRequest(r.SubmitterClass.getRepresentative())
}

// MakeMinRequest returns the region's smallest request, by submitter.
func (r *Region) MakeMinRequest(submitter Submitter) *policy.Request {
	return r.MakeRequest(r.getMinPoint(), submitter)
}

// MakeRequest returns the qsub request that submitter makes for the point p, with the region's entry queue and feature. The
// feature is omitted if p does not specify nodes.
func (r *Region) MakeRequest(p space.Point, submitter Submitter) *policy.Request {
	request := &policy.Request{Identity: submitter.Identity, Account: submitter.Account, QOS: submitter.QOS, Queue: r.Entry}
	resourceCount := 0
	for axis, amount := range p {
		if amount != space.Unset && axis != qsubspace.PPNAxis && axis != qsubspace.CoresAxis {
			resourceCount++
		}
	}
	request.Resources = slices.Grow(request.Resources, resourceCount)
	if p[qsubspace.NodesAxis] != space.Unset {
		spec := strconv.FormatInt(p[qsubspace.NodesAxis], 10)
		if p[qsubspace.PPNAxis] > 1 {
			spec += ":ppn=" + strconv.FormatInt(p[qsubspace.PPNAxis], 10)
		}
		if r.Feature != "" {
			spec += ":" + r.Feature
		}
		request.Resources = append(request.Resources, policy.Setting{Name: "nodes", Value: policy.Text(spec)})
	}
	for axis := qsubspace.WalltimeAxis; axis < len(p); axis++ {
		if p[axis] != space.Unset {
			request.Resources = append(request.Resources, policy.Setting{Name: r.axes[axis].Name, Value: r.axes[axis].ToValue(p[axis])})
		}
	}
	return request
}

// evaluatePoint runs the request for a point through a site's Torque and Maui.
func (r *Region) evaluatePoint(site int, p space.Point, submitter Submitter) *engine.JobEvaluation {
	return new(r.proof.sites[site].Explain(r.MakeRequest(p, submitter)))
}

// evaluateMinRequest returns what a site's Torque and Maui do with the region's smallest request.
func (r *Region) evaluateMinRequest(site int) *engine.JobEvaluation {
	return r.evaluatePoint(site, r.getMinPoint(), r.SubmitterClass.getRepresentative())
}

// Bound is the range of the amounts that a region's requests specify on an axis. Min and Max are 0 if they specify none.
type Bound struct {
	qsubspace.Axis
	Min, Max int64
}

// Bounds returns, for each axis, the lowest and highest amount that the region's requests specify.
func (r *Region) Bounds() []Bound {
	bounds := make([]Bound, len(r.axes))
	for i, axis := range r.axes {
		bounds[i] = Bound{Axis: axis, Min: r.box[i].Low, Max: r.box[i].High}
	}
	// nodes, ppn and their product constrain each other, so their bounds come from the rows.
	isFirstRow := true
	for ppn, row := range qsubspace.IterateRows(r.box) {
		rowBounds := [...]space.Interval{qsubspace.NodesAxis: row, qsubspace.PPNAxis: {Low: ppn, High: ppn}, qsubspace.CoresAxis: {Low: row.Low * ppn, High: row.High * ppn}}
		for i, values := range rowBounds {
			if isFirstRow || values.Low < bounds[i].Min {
				bounds[i].Min = values.Low
			}
			if isFirstRow || values.High > bounds[i].Max {
				bounds[i].Max = values.High
			}
		}
		isFirstRow = false
	}
	return bounds
}

// MaxValue returns the largest amount that the region's requests specify on axis, or 0 if they specify none.
func (r *Region) MaxValue(axis qsubspace.Axis) int64 {
	switch index := qsubspace.FindAxisIndex(r.axes, axis.Name); {
	case index < 0:
		return space.Unset
	case index >= qsubspace.WalltimeAxis:
		return r.box[index].High
	default:
		return r.Bounds()[index].Max
	}
}

// Restrict returns the part of the region that specifies an amount from minimum to maximum on axis, or nil if it is empty.
func (r *Region) Restrict(axis qsubspace.Axis, minimum, maximum int64) *Region {
	index := qsubspace.FindAxisIndex(r.axes, axis.Name)
	if index < 0 {
		return nil
	}
	amounts := r.box[index].Intersect(space.Interval{Low: max(minimum, 1), High: maximum})
	if amounts.IsEmpty() {
		return nil
	}
	restricted := r.WithBox(r.box.WithInterval(index, amounts))
	if _, exists := qsubspace.FindMinimum(restricted.box, r.axes); !exists {
		return nil
	}
	return restricted
}

// WithBox returns a copy of the region that has only the requests in box, which must be a part of its own.
func (r *Region) WithBox(box space.Box) *Region {
	part := *r
	part.box = box
	return &part
}

// FindGap finds an axis on which the region, which a site refuses, lies between requests of the same entry and submitters that
// the site queues. below and above are the queued amounts next to the gap.
func (r *Region) FindGap(site int) (axis qsubspace.Axis, below, above int64, found bool) {
	minimum := r.getMinPoint()
	for index, axis := range r.axes {
		if minimum[index] == space.Unset || index == qsubspace.CoresAxis {
			continue
		}
		if below, above := r.findQueuedNeighbors(site, minimum, index); below > 0 && above > 0 {
			return axis, below, above, true
		}
	}
	return qsubspace.Axis{}, 0, 0, false
}

// findQueuedNeighbors returns the nearest amounts below and above base on axis that the site queues, or 0 for none.
func (r *Region) findQueuedNeighbors(site int, base space.Point, axis int) (below, above int64) {
	for _, other := range r.proof.RegionsFrom(r.Entry) {
		if other.SubmitterClass != r.SubmitterClass || other.Feature != r.Feature || other.Outcomes[site].Status != torque.Queued {
			continue
		}
		switch values, intersects := qsubspace.IntersectLine(other.box, base, axis); {
		case !intersects:
		case values.High < base[axis]:
			below = max(below, values.High)
		case above == 0 || values.Low < above:
			above = values.Low
		}
	}
	return below, above
}

// UsesNeednodes reports whether, on some site, Maui reads the node specification of the region's jobs from neednodes.
func (r *Region) UsesNeednodes() bool {
	return slices.ContainsFunc(r.Outcomes, func(outcome torque.Outcome) bool { return pbsjob.UsesNeednodes(outcome.Resources) })
}

// ListDifferingResources returns the names of the resources whose values, after defaults, differ between the first two sites.
// It compares the region's minimum request.
func (r *Region) ListDifferingResources() []string {
	var names []string
	oldResources := r.Outcomes[0].Resources
	newResources := r.Outcomes[1].Resources
	for _, resources := range []policy.Settings{oldResources, newResources} {
		for _, resource := range resources {
			oldValue := oldResources.Find(resource.Name)
			newValue := newResources.Find(resource.Name)
			isEqual := oldValue != nil && newValue != nil && policy.AreEqual(oldValue.Value, newValue.Value)
			if !isEqual && !slices.Contains(names, resource.Name) {
				names = append(names, resource.Name)
			}
		}
	}
	return names
}
