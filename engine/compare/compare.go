// Package compare proves, without a workload, how a configuration change affects every possible request.
package compare

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/prove/placement"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// Indexes into the pairs that hold one value for each cluster.
const (
	oldSide = iota
	newSide
)

var sideNames = [...]string{oldSide: behavior.OldSide, newSide: behavior.NewSide}

// oppositeSide returns newSide for oldSide, and the reverse.
func oppositeSide(side int) int { return 1 - side }

// comparer holds the state of one comparison.
type comparer struct {
	result      behavior.Result
	clusters    [2]*policy.Cluster
	differences []*difference

	// The other fields are set only if some difference needs a proof.
	engines [2]*engine.Engine
	proof   *prove.Proof
	groups  policy.OrderedMap[changeGroup]
	// editedQueues holds the queues with a changed attribute. It is nil if another kind of difference needs a proof too.
	editedQueues nameSet
}

// Clusters compares how two clusters treat every request.
func Clusters(oldCluster, newCluster *policy.Cluster) *behavior.Result {
	return &runComparer(oldCluster, newCluster).result
}

// runComparer compares two clusters, and returns the comparer with its result and its intermediate state.
func runComparer(oldCluster, newCluster *policy.Cluster) *comparer {
	c := &comparer{}
	c.alignClusters(inheritVersion(oldCluster, newCluster), inheritVersion(newCluster, oldCluster))
	c.findDifferences()
	if slices.ContainsFunc(c.differences, func(d *difference) bool { return d.needsProof }) {
		c.proveChanges()
	}
	c.reportRemainingDifferences()
	return c
}

// proveChanges partitions all requests into regions, compares the clusters on each, and records the changes and the gaps of the
// proof in c.result. Without a server configuration it only records that as unknown.
func (c *comparer) proveChanges() {
	if !c.clusters[newSide].LoadedComponents.Has(policy.ServerComponent) {
		c.addUnknown(behavior.Edit{Topic: behavior.NoServer, Message: `admission is not compared: neither site has the output of qmgr -c "print server"`})
		return
	}
	c.engines = [2]*engine.Engine{engine.New(c.clusters[oldSide]), engine.New(c.clusters[newSide])}
	entryQueues := slices.Concat(c.clusters[newSide].Queues.Names(), c.clusters[oldSide].Queues.Names(), []string{""})
	c.proof = prove.PartitionRequests(prove.Query{Entries: entryQueues, IncludeFeatures: true, FeatureNodes: c.listResizedNodes()}, c.engines[:]...)
	placementDiff := placement.NewDiff(c.engines)
	c.editedQueues = c.collectEditedQueues()

	// The first region of a group provides its witness, so the simplest requests go first.
	regions := slices.Clone(c.proof.Regions)
	slices.SortStableFunc(regions, func(a, b *prove.Region) int { return computeRequestComplexity(a) - computeRequestComplexity(b) })
	for _, region := range regions {
		switch {
		case !reachesMaui(region, oldSide) || !reachesMaui(region, newSide):
			c.compareAdmission(region)
		case !c.isEqualToMaui(region):
			c.comparePlacement(region, placementDiff)
		}
	}
	c.compareCompoundRequests(regions)
	c.result.Changes = c.buildChanges()
	c.markMultiRequestHostChanges()
	c.reportUnknownVerdicts(regions)
	c.compareUncertainties(regions)
	for _, entryQueue := range entryQueues {
		c.reportLimitation(entryQueue)
	}
}

// listResizedNodes returns the nodes whose np or memory differs, if no other difference needs a proof, and
// otherwise nil. A request for a feature that none of them has is then affected only if one without it is too.
func (c *comparer) listResizedNodes() []string {
	var nodes []string
	for _, d := range c.differences {
		if d.isNodeSize() {
			nodes = append(nodes, d.Object)
		} else if d.needsProof {
			return nil
		}
	}
	return nodes
}

// collectEditedQueues returns the queues that have a difference. It returns nil if a difference other than a changed queue
// attribute needs a proof.
func (c *comparer) collectEditedQueues() nameSet {
	queues := nameSet{}
	for _, d := range c.differences {
		if d.needsProof && (d.Scope != schema.Queue || d.Kind != clusterdiff.Changed) {
			return nil
		}
		if d.Scope == schema.Queue {
			queues[d.Object] = true
		}
	}
	return queues
}

// isEqualToMaui reports whether both clusters are certain to give Maui the same jobs for region, under the same
// configuration. Maui reads the attributes of no queue but the job's own. The jobs must reach Maui on both clusters.
func (c *comparer) isEqualToMaui(region *prove.Region) bool {
	return c.editedQueues != nil && !isRerouted(region) && !c.editedQueues[findFinalQueue(region)] && len(region.ListDifferingResources()) == 0
}

// computeRequestComplexity scores how many options a region's requests need. Lower is simpler.
func computeRequestComplexity(region *prove.Region) int {
	const (
		featureCost   = 64
		resourceCost  = 4
		submitterCost = 2
		routingCost   = 1
	)
	complexity := resourceCost * region.CountRequestedResources()
	if region.Feature != "" {
		complexity += featureCost
	}
	if region.SubmitterClass.Users[0] != space.UnlistedSubmitter || region.SubmitterClass.Groups[0] != space.UnlistedSubmitter {
		complexity += submitterCost
	}
	staysInEntryQueue := func(outcome torque.Outcome) bool {
		return outcome.Status == torque.Queued && outcome.Queue != nil && outcome.Queue.Name == region.Entry
	}
	if !slices.ContainsFunc(region.Outcomes, staysInEntryQueue) {
		complexity += routingCost
	}
	return complexity
}
