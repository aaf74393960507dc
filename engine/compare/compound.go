package compare

import (
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/policy"
)

// compareCompoundRequests records the changes that only affect requests with "+" or a host name. For each queue that has no
// change with a Maui cause yet, it tries a few such variants of one region that the differences can affect. regions has the
// simplest requests first.
func (c *comparer) compareCompoundRequests(regions []*prove.Region) {
	isCovered := map[string]bool{}
	for _, group := range c.groups.All() {
		if group.cause.isFromMaui {
			isCovered[group.queue] = true
		}
	}
	for _, region := range regions {
		queue := findFinalQueue(region)
		if isCovered[queue] || !reachesMaui(region, oldSide) || !reachesMaui(region, newSide) || isRerouted(region) || c.isEqualToMaui(region) {
			continue
		}
		requests := region.ListCompoundRequests()
		isCovered[queue] = len(requests) > 0
		for _, request := range requests {
			c.compareCompoundRequest(region, request)
		}
	}
}

// compareCompoundRequest records a Stuck or Unstuck change for region if Maui starts request, which has "+" or a host name, on
// only one cluster and both put it into the region's final queue. It also records a verdict that changes to or from unknown.
func (c *comparer) compareCompoundRequest(region *prove.Region, request *policy.Request) {
	queue := findFinalQueue(region)
	evaluations := c.evaluateRequest(request)
	c.reportChangedUncertainty(evaluations)
	for side, kind := range [...]behavior.Kind{oldSide: behavior.Unstuck, newSide: behavior.Stuck} {
		blocked := evaluations[side]
		other := evaluations[oppositeSide(side)]
		if blocked.Infeasibility == nil || !other.IsRunnable() || blocked.Queue.Name != queue || other.Queue.Name != queue {
			continue
		}
		compoundCause := cause{code: blocked.Infeasibility.Code, isFromMaui: true}
		group := c.getOrCreateGroup(kind, region, compoundCause, func() *policy.Request { return request })
		group.isCompound = true
		group.addRegion(region, nil)
	}
}

// evaluateRequest returns what both clusters do with request.
func (c *comparer) evaluateRequest(request *policy.Request) evaluationPair {
	return evaluationPair{new(c.engines[oldSide].Explain(request)), new(c.engines[newSide].Explain(request))}
}
