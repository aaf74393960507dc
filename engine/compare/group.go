package compare

import (
	"strings"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/prove/placement"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/policy"
)

// changeGroup accumulates the regions of one Change.
type changeGroup struct {
	*boundingBox
	kind    behavior.Kind
	queue   string
	cause   cause
	witness *policy.Request
	// isCompound is true if only requests with "+" or a host name are affected. The box then describes no more than the witness.
	isCompound bool

	hosts         placement.HostChange // for Moved
	minNodeMemory int64                // the minimum bytes that the jobs need on one node, if Maui is the cause
	infeasible    *prove.Bound         // for Accepted: the values below a raised limit at which no job starts
}

// makeGroupKey returns the key of the changeGroup for region: kind, the final queue, and the new queue of a Rerouted change or
// else the Torque cause. All Maui causes share a key, because one edit can make nodes infeasible in several ways.
func makeGroupKey(kind behavior.Kind, region *prove.Region, cause cause) string {
	parts := []string{string(kind), findFinalQueue(region)}
	newOutcome := &region.Outcomes[newSide]
	switch {
	case kind == behavior.Rerouted && newOutcome.Status == torque.Forwarded:
		parts = append(parts, "elsewhere")
	case kind == behavior.Rerouted:
		parts = append(parts, newOutcome.Queue.Name)
	case !cause.isFromMaui:
		parts = append(parts, string(cause.code), cause.resource)
	}
	return strings.Join(parts, " ")
}

// getOrCreateGroup returns the group of c.groups for a change of region, and adds an empty one if there is none. It calls
// makeWitness only then. An existing group keeps its own cause and witness.
func (c *comparer) getOrCreateGroup(kind behavior.Kind, region *prove.Region, cause cause, makeWitness func() *policy.Request) *changeGroup {
	key := makeGroupKey(kind, region, cause)
	group := c.groups.Get(key)
	if group == nil {
		group = &changeGroup{boundingBox: newBoundingBox(), kind: kind, queue: findFinalQueue(region), cause: cause, witness: makeWitness()}
		c.groups.Put(key, group)
	}
	return group
}

// addDiffRegion adds jobs that Maui places differently on the two clusters.
func (g *changeGroup) addDiffRegion(diff placement.DiffRegion) {
	if g.regionCount == 0 || diff.NodeMemory < g.minNodeMemory {
		g.minNodeMemory = diff.NodeMemory
	}
	g.addRegion(diff.Region, diff.Class)
	g.hosts.Add(diff.Hosts)
}

// listChangedHosts returns the sorted hosts that stop being feasible for some job of the group, and those that
// become feasible for some job.
func (g *changeGroup) listChangedHosts() (lostHosts, gainedHosts []string) {
	return g.hosts.ListExclusiveHosts(oldSide), g.hosts.ListExclusiveHosts(newSide)
}

// buildChanges converts c.groups to changes, the most severe first. It first adds the box of each group that has a merge target
// (see findMergeTarget) to that target, and it marks the responsible differences as attributed.
func (c *comparer) buildChanges() []behavior.Change {
	var reported []*changeGroup
	for _, group := range c.groups.All() {
		if target := c.findMergeTarget(group); target != nil {
			target.addBox(group.boundingBox)
		} else {
			reported = append(reported, group)
		}
	}
	queueBoxes := c.computeQueueBoxes()
	var changes []behavior.Change
	for _, group := range reported {
		changes = append(changes, c.buildChange(group, queueBoxes[group.queue]))
	}
	behavior.SortChanges(changes)
	return changes
}

// findMergeTarget returns the group that reports group's jobs together with its own, or nil. A changed queue limit also accepts
// or rejects requests that run on neither cluster, which is not a separate change.
func (c *comparer) findMergeTarget(group *changeGroup) *changeGroup {
	var targetKind behavior.Kind
	switch {
	case group.cause.isFromMaui:
		return nil
	case group.kind == behavior.Refused:
		targetKind = behavior.Rejected
	case group.kind == behavior.Stuck && getFinalState(new(c.engines[oldSide].Torque.Submit(group.witness))) == stateRejected:
		targetKind = behavior.Accepted
	default:
		return nil
	}
	for _, other := range c.groups.All() {
		if other.kind == targetKind && other.queue == group.queue && other.cause == group.cause {
			return other
		}
	}
	return nil
}

// computeQueueBoxes returns, for each queue with a change, the box of all jobs that either cluster queues in it.
func (c *comparer) computeQueueBoxes() map[string]*boundingBox {
	boxes := map[string]*boundingBox{}
	for _, group := range c.groups.All() {
		boxes[group.queue] = newBoundingBox()
	}
	for _, region := range c.proof.Regions {
		for i := range region.Outcomes {
			outcome := &region.Outcomes[i]
			if outcome.Queue != nil && getFinalState(outcome) != stateRejected && boxes[outcome.Queue.Name] != nil {
				boxes[outcome.Queue.Name].addRegion(region, nil)
			}
		}
	}
	return boxes
}

// buildChange converts group to a Change, with its witness, message and responsible edits, and marks those differences as
// attributed. queueBox bounds all jobs of its queue.
func (c *comparer) buildChange(group *changeGroup, queueBox *boundingBox) behavior.Change {
	witness := group.witness
	change := behavior.Change{
		Kind:    group.kind,
		Queue:   group.queue,
		Witness: witness.String(),
		Old:     new(c.engines[oldSide].Explain(witness)),
		New:     new(c.engines[newSide].Explain(witness)),
	}
	change.Before = newOutcome(change.Old)
	change.After = newOutcome(change.New)
	change.Submitter = space.GetNamedSubmitter(witness.Identity)
	evaluations := evaluationPair{change.Old, change.New}
	responsible := c.attributeChange(group, evaluations)
	change.Edits = buildEdits(responsible) // the key, a stored format, is derived from all of them
	describeChange(group, queueBox, &change)
	change.Edits = buildEdits(removeOpposingDifferences(responsible, evaluations))
	return change
}
