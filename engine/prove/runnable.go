package prove

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/prove/qsubspace"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// hasDividedMemory reports whether the region's jobs have a mem that Maui divides among their processors.
// More processors can then make a job easier to place, so the region's corners do not decide.
func (r *Region) hasDividedMemory(site int) bool {
	return r.proof.sites[site].Maui.TotalMemory > 0 && setting.Resource.Mem.IsSet(r.Outcomes[site].Resources) && r.box.IsSet(qsubspace.NodesAxis)
}

// listLeastDemandingPoints returns points such that the feasible nodes of any job of the region on site are a subset of those
// of one of the points. isExhaustive is false if there were too many to list.
func (r *Region) listLeastDemandingPoints(site int) (points []space.Point, isExhaustive bool) {
	minimum := r.getMinPoint()
	if r.hasDividedMemory(site) && setting.Resource.Mem.Get(r.evaluateMinRequest(site).Resources).MB() > 1 {
		return qsubspace.ListAllShapes(r.box, minimum)
	}
	return qsubspace.ListMinimalShapes(r.box, minimum), true
}

// FindRunnableJob returns a job of the region that can run on site and on all otherSites, as evaluated on site. If it returns
// nil, isExhaustive says whether the search covered all jobs. It disregards Uncertainty and Outage.
func (r *Region) FindRunnableJob(site int, otherSites ...int) (evaluation *engine.JobEvaluation, isExhaustive bool) {
	evaluateIfRunnable := func(p space.Point, submitter Submitter) *engine.JobEvaluation {
		candidate := r.evaluatePoint(site, p, submitter)
		if !candidate.IsRunnable() || slices.ContainsFunc(otherSites, func(other int) bool { return !r.evaluatePoint(other, p, submitter).IsRunnable() }) {
			return nil
		}
		return candidate
	}
	if runnable := evaluateIfRunnable(r.getMinPoint(), r.SubmitterClass.getRepresentative()); runnable != nil {
		return runnable, true
	}
	points, hasAllPoints := r.listLeastDemandingPoints(site)
	for _, other := range otherSites {
		if otherPoints, hasAll := r.listLeastDemandingPoints(other); len(otherPoints) > len(points) {
			points = otherPoints
			hasAllPoints = hasAll
		}
	}
	for p, submitter := range r.iteratePossiblyRunnable(site, points) {
		if runnable := evaluateIfRunnable(p, submitter); runnable != nil {
			return runnable, true
		}
	}
	return nil, hasAllPoints && r.SubmitterClass.IsEnumerable()
}

// FindJobRunnableOn returns a job of the region that can run on one of nodes. Where only the later parts of a "+" request reach
// them, it also tries nodes=1+1. If it returns nil, isExhaustive says whether the search covered all jobs.
func (r *Region) FindJobRunnableOn(site int, nodes *bitset.BitSet) (evaluation *engine.JobEvaluation, isExhaustive bool) {
	if !r.Outcomes[site].IsSchedulable() {
		return nil, true
	}
	siteEngine := r.proof.sites[site]
	queue := siteEngine.Maui.ResolveQueue(r.Outcomes[site].Queue.Name)
	reachesNodes := func(candidate *engine.JobEvaluation) bool {
		return candidate.Nodes != nil && candidate.Nodes.IntersectionCardinality(nodes) > 0
	}
	// The queue's required features do not apply to the later parts of a "+" request.
	laterPartsReachMore := queue.Hosts.IntersectionCardinality(nodes) > queue.Nodes.IntersectionCardinality(nodes)
	if !laterPartsReachMore && queue.Nodes.IntersectionCardinality(nodes) == 0 {
		return nil, true
	}
	points, hasAllPoints := r.listLeastDemandingPoints(site)
	submitters, hasAllSubmitters := r.SubmitterClass.ListSubmitters()
	for _, submitter := range submitters {
		for _, p := range points {
			candidate := r.evaluatePoint(site, p, submitter)
			if !reachesNodes(candidate) && laterPartsReachMore {
				candidate.Request.Resources.Set(policy.Setting{Name: "nodes", Value: policy.Text("1+1")})
				candidate = new(siteEngine.Explain(candidate.Request))
			}
			if reachesNodes(candidate) {
				return candidate, true
			}
		}
	}
	hasUncoveredParts := laterPartsReachMore && bool(setting.Maui.EnableMultiReqJobs.Get(siteEngine.Maui.Cluster.Maui.Parameters))
	return nil, hasAllPoints && hasAllSubmitters && !hasUncoveredParts
}

// RemoveReachableNodes removes from unreached the nodes on which some job of the region can run. It reports whether the search
// covered all jobs. It does not try "+" requests, whose later parts can reach nodes without the queue's required features.
func (r *Region) RemoveReachableNodes(site int, unreached *bitset.BitSet) (isExhaustive bool) {
	if !r.Outcomes[site].IsSchedulable() {
		return true
	}
	queueNodes := r.proof.sites[site].Maui.ResolveQueue(r.Outcomes[site].Queue.Name).Nodes
	if queueNodes.IntersectionCardinality(unreached) == 0 {
		return true
	}
	points, hasAllPoints := r.listLeastDemandingPoints(site)
	submitters, hasAllSubmitters := r.SubmitterClass.ListSubmitters()
	for _, submitter := range submitters {
		for _, p := range points {
			feasibleNodes := r.evaluatePoint(site, p, submitter).Nodes
			if feasibleNodes == nil {
				continue
			}
			unreached.InPlaceDifference(feasibleNodes)
			if queueNodes.IntersectionCardinality(unreached) == 0 {
				return true
			}
		}
	}
	return hasAllPoints && hasAllSubmitters
}
