package compare

import (
	"cmp"
	"slices"
	"sort"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/prove/placement"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// finalState is the eventual state of a job on an empty cluster.
type finalState int

const (
	stateRunning  finalState = iota // on this server, or forwarded to another
	stateQueued                     // never starts
	stateRejected                   // or deleted after submission
)

// transitionKinds is indexed by a job's old and new final state. "" means no change.
var transitionKinds = [...][3]behavior.Kind{
	stateRunning:  {stateRunning: behavior.Rerouted, stateQueued: behavior.Stuck, stateRejected: behavior.Rejected},
	stateQueued:   {stateRunning: behavior.Unstuck, stateRejected: behavior.Refused},
	stateRejected: {stateRunning: behavior.Accepted, stateQueued: behavior.Stuck},
}

// getFinalState returns the state in which Torque leaves a job, assuming that Maui never starts it. A job that is forwarded to
// another server counts as running.
func getFinalState(outcome *torque.Outcome) finalState {
	switch outcome.Status {
	case torque.Rejected, torque.Dropped:
		return stateRejected
	case torque.Forwarded:
		return stateRunning
	default:
		return stateQueued
	}
}

// reachesMaui reports whether one side's Torque passes a region's jobs to the scheduler.
func reachesMaui(region *prove.Region, side int) bool { return region.Outcomes[side].IsSchedulable() }

// findFinalQueue returns the queue that holds a region's jobs on the old cluster, or on the new one if the old one rejects or
// deletes them. If neither keeps them, it returns the region's entry.
func findFinalQueue(region *prove.Region) string {
	for i := range region.Outcomes {
		if outcome := &region.Outcomes[i]; outcome.Queue != nil && getFinalState(outcome) != stateRejected {
			return outcome.Queue.Name
		}
	}
	return region.Entry
}

// cause says why the clusters treat a set of jobs differently.
type cause struct {
	code       reason.Code
	resource   string
	isFromMaui bool
}

// Cause codes for jobs that neither cluster stops.
const (
	routeDiffers   reason.Code = "route"
	defaultDiffers reason.Code = "default"
	nodesDiffer    reason.Code = "nodes"
)

// isDescribedByConstraints reports whether a Torque cause affects all the jobs within the bounding box of its change, and not
// only some.
func (c cause) isDescribedByConstraints() bool {
	return c.code != reason.TooFewNodes && c.code != reason.NoDestination && c.code != routeDiffers
}

// dependsOnNodeList reports whether the cause is a check against the cluster's nodes.
func (c cause) dependsOnNodeList() bool {
	return c.code == reason.TooFewNodes || c.code == reason.TooFewCores || c.code == reason.UnknownFeature
}

// findAdmissionCause returns the rejection at which a region's paths through the two servers diverge, or the code routeDiffers
// if there is none. A limit is thus one cause, whether jobs are submitted to its queue directly or through a routing queue.
func findAdmissionCause(region *prove.Region) cause {
	if rejection := findDivergingRejection(&region.Outcomes[oldSide], &region.Outcomes[newSide]); rejection != nil {
		return cause{code: rejection.Code, resource: rejection.Resource}
	}
	return cause{code: routeDiffers}
}

// findDivergingRejection returns a rejection by a queue that the job enters on the other cluster, or else the
// reason that finally stops the job. It prefers the new cluster, and returns nil if neither stops the job.
func findDivergingRejection(oldOutcome, newOutcome *torque.Outcome) *reason.Reason {
	outcomes := [2]*torque.Outcome{oldOutcome, newOutcome}
	for _, side := range []int{newSide, oldSide} {
		for _, step := range outcomes[side].Steps {
			entersSameQueue := func(other torque.Step) bool {
				return other.Kind == torque.Entered && other.Queue.Name == step.Queue.Name
			}
			if step.Kind == torque.Refused && step.Queue != nil && slices.ContainsFunc(outcomes[oppositeSide(side)].Steps, entersSameQueue) {
				return step.StopReason()
			}
		}
	}
	return cmp.Or(newOutcome.StopReason(), oldOutcome.StopReason())
}

// compareAdmission records the change, if any, for a region whose jobs do not reach Maui on at least one cluster. It records
// none if both clusters forward the jobs to the same destination, or both leave them queued or reject them.
func (c *comparer) compareAdmission(region *prove.Region) {
	oldOutcome := &region.Outcomes[oldSide]
	newOutcome := &region.Outcomes[newSide]
	if oldOutcome.Status == torque.Forwarded && newOutcome.Status == torque.Forwarded && oldOutcome.StopReason().Message == newOutcome.StopReason().Message {
		return // both forward to the same destination
	}
	states := [2]finalState{getFinalState(oldOutcome), getFinalState(newOutcome)}
	for side := range c.engines {
		if !reachesMaui(region, side) {
			continue
		}
		statesIfRunnable := states
		statesIfRunnable[side] = stateRunning
		kind := transitionKinds[statesIfRunnable[oldSide]][statesIfRunnable[newSide]]
		if group := c.getOrCreateRunnableGroup(kind, region, findAdmissionCause(region), side); group != nil {
			c.addAdmissionRegion(group, region)
			return
		}
	}
	if kind := transitionKinds[states[oldSide]][states[newSide]]; kind != "" {
		c.getOrCreateGroup(kind, region, findAdmissionCause(region), region.MinRequest).addRegion(region, nil)
	}
}

// getOrCreateRunnableGroup returns the group for the region's change. To create one, it needs a job of region that runs on side
// and on all otherSides, as the witness. It returns nil if it finds none, and records a gap if that search was incomplete.
func (c *comparer) getOrCreateRunnableGroup(kind behavior.Kind, region *prove.Region, cause cause, side int, otherSides ...int) *changeGroup {
	if group := c.groups.Get(makeGroupKey(kind, region, cause)); group != nil {
		return group
	}
	witness, isExhaustive := region.FindRunnableJob(side, otherSides...)
	if witness == nil {
		if !isExhaustive {
			c.reportIncompletePlacement(region)
		}
		return nil
	}
	group := c.getOrCreateGroup(kind, region, cause, func() *policy.Request { return witness.Request })
	if kind == behavior.Accepted && cause.code == reason.AboveMax {
		group.infeasible = findInfeasibleRange(region, cause.resource)
	}
	return group
}

// addAdmissionRegion adds region to group. If a raised limit now accepts jobs that can never start, it also
// adds that part of region to a Stuck group.
func (c *comparer) addAdmissionRegion(group *changeGroup, region *prove.Region) {
	group.addRegion(region, nil)
	if group.infeasible == nil {
		return
	}
	if part := region.Restrict(group.infeasible.Axis, group.infeasible.Min, group.infeasible.Max); part != nil {
		stuckCause := group.cause
		stuckCause.isFromMaui = true
		c.getOrCreateGroup(behavior.Stuck, part, stuckCause, part.MinRequest).addRegion(part, nil)
	}
}

// findInfeasibleRange returns the upper range of a resource's values in region at which no job starts on the new cluster, or
// nil if it is empty. It is also nil if the region's requests do not specify the resource. An incomplete search counts as
// finding no job.
func findInfeasibleRange(region *prove.Region, resource string) *prove.Bound {
	axis := resource
	if resource == "nodect" {
		axis = "nodes"
	}
	for _, bound := range region.Bounds() {
		if bound.Min == 0 || bound.Name != axis {
			continue
		}
		feasibleCount := sort.Search(int(bound.Max-bound.Min)+1, func(offset int) bool {
			runnable, _ := region.Restrict(bound.Axis, bound.Min+int64(offset), bound.Max).FindRunnableJob(newSide)
			return runnable == nil
		})
		bound.Min += int64(feasibleCount)
		if bound.Min <= bound.Max {
			return &bound
		}
	}
	return nil
}

// comparePlacement records the changes of queue, defaults and feasible nodes for a region whose jobs reach Maui on both
// clusters.
func (c *comparer) comparePlacement(region *prove.Region, placementDiff *placement.Diff) {
	addIfRunnable := func(kind behavior.Kind, cause cause) {
		if group := c.getOrCreateRunnableGroup(kind, region, cause, oldSide, newSide); group != nil {
			group.addRegion(region, nil)
		}
	}
	if isRerouted(region) {
		addIfRunnable(behavior.Rerouted, findAdmissionCause(region))
	} else {
		hasNodes := setting.Resource.Nodes.IsSet(region.Outcomes[oldSide].Resources) || setting.Resource.Nodes.IsSet(region.Outcomes[newSide].Resources)
		for _, resource := range region.ListDifferingResources() {
			// Torque derives nodect and neednodes from nodes, and the features in neednodes show as a change of placement.
			isRedundant := resource == setting.Resource.Nodect.Name && hasNodes || resource == setting.Resource.Neednodes.Name && !region.UsesNeednodes()
			if !isRedundant {
				addIfRunnable(behavior.Defaulted, cause{code: defaultDiffers, resource: resource})
			}
		}
	}

	diffs, isExhaustive := placementDiff.ListDiffRegions(region)
	if !isExhaustive {
		c.reportIncompletePlacement(region)
	}
	for _, diff := range diffs {
		switch {
		case diff.Kind == placement.StartsOnFirst:
			c.addInfeasibleJobs(behavior.Stuck, diff, newSide)
		case diff.Kind == placement.StartsOnSecond:
			c.addInfeasibleJobs(behavior.Unstuck, diff, oldSide)
		case !isRerouted(region):
			c.getOrCreateGroup(behavior.Moved, region, cause{code: nodesDiffer, isFromMaui: true}, diff.Witness).addDiffRegion(diff)
		}
	}
}

// isRerouted reports whether jobs that reach Maui on both clusters do so in different queues.
func isRerouted(region *prove.Region) bool {
	return region.Outcomes[oldSide].Queue.Name != region.Outcomes[newSide].Queue.Name
}

// addInfeasibleJobs adds the jobs of diff, which Maui never starts on infeasibleSide and starts on the other side, to the group
// of kind. It skips an implausible QOS request, and records a gap instead if the witness of a new group does not confirm the
// difference.
func (c *comparer) addInfeasibleJobs(kind behavior.Kind, diff placement.DiffRegion, infeasibleSide int) {
	if c.isImplausibleQOSRequest(kind, diff, infeasibleSide) {
		return
	}
	group := c.groups.Get(makeGroupKey(kind, diff.Region, cause{isFromMaui: true}))
	if group == nil {
		evaluations := c.evaluateRequest(diff.Witness())
		infeasibility := evaluations[infeasibleSide].Infeasibility
		if infeasibility == nil || !evaluations[oppositeSide(infeasibleSide)].IsRunnable() {
			c.reportIncompletePlacement(diff.Region) // the witness does not confirm the sweep, which varies only a job's size
			return
		}
		mauiCause := cause{code: infeasibility.Code, resource: infeasibility.Resource, isFromMaui: true}
		group = c.getOrCreateGroup(kind, diff.Region, mauiCause, diff.Witness)
	}
	group.addDiffRegion(diff)
}

// isImplausibleQOSRequest reports whether the jobs are infeasible only because they request a QOS that no
// user had a reason to request: the other cluster does not define it, or it was forbidden in the queue to
// which they used to be routed.
func (c *comparer) isImplausibleQOSRequest(kind behavior.Kind, diff placement.DiffRegion, infeasibleSide int) bool {
	qos := diff.Class.Submitters[0].QOS
	if qos == "" {
		return false
	}
	isDefined := c.clusters[oppositeSide(infeasibleSide)].Maui.FindSection(schema.QOSCfg, qos) != nil
	if isDefined && (kind != behavior.Unstuck || !isRerouted(diff.Region)) {
		return false
	}
	infeasibility := c.engines[infeasibleSide].Explain(diff.Witness()).Infeasibility
	return infeasibility != nil && infeasibility.Code == reason.QOSForbidden
}
