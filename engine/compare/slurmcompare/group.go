package slurmcompare

import (
	"fmt"
	"maps"
	"slices"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// groupKey identifies the cells that make one change.
type groupKey struct {
	kind      behavior.Kind
	partition string
	checks    [2]slurmprove.Check // by side
	detail    string              // the new partition of Rerouted, or the value of Defaulted
}

// changeGroup accumulates the requests that make up one reported change.
type changeGroup struct {
	groupKey
	target  *target
	witness []slurmprove.Evaluation

	bounds     space.Box // of the cells; an axis begins at Unset if some cell leaves it unset
	memory     map[slurm.MemoryBasis]bool
	targets    map[*target]bool
	placements map[[2]*placement]bool // for Moved

	responsible []*difference // set by mergeGroups
}

// addCell adds the requests of cell to the change that key identifies in the partition of witness, and returns that
// change. It creates the change, with witness as its example, if it is new.
func (c *comparer) addCell(key groupKey, t *target, cell *slurmprove.Cell, witness []slurmprove.Evaluation) *changeGroup {
	key.partition = findPartitionName(witness, t.Partition)
	group := c.groupsByKey[key]
	if group == nil {
		group = &changeGroup{
			groupKey:   key,
			target:     t,
			witness:    witness,
			bounds:     slices.Clone(cell.Box),
			memory:     map[slurm.MemoryBasis]bool{},
			targets:    map[*target]bool{},
			placements: map[[2]*placement]bool{},
		}
		c.groupsByKey[key] = group
		c.groups = append(c.groups, group)
	}
	group.extendBounds(cell.Box)
	group.memory[cell.Memory] = true
	group.targets[t] = true
	return group
}

// extendBounds widens g.bounds to include box.
func (g *changeGroup) extendBounds(box space.Box) {
	for axis, values := range box {
		g.bounds[axis] = space.Interval{Low: min(g.bounds[axis].Low, values.Low), High: max(g.bounds[axis].High, values.High)}
	}
}

// findPartitionName returns the partition of job on the old site if that accepts it, or else on the new one. It returns
// entry, the requested partition, if neither does.
func findPartitionName(job []slurmprove.Evaluation, entry string) string {
	for _, evaluation := range job {
		if evaluation.IsAccepted() && evaluation.Partition != nil {
			return evaluation.Partition.Name
		}
	}
	return entry
}

// concernsNodes reports whether the change is in the nodes that fit its jobs, or in the TRES that they are allocated.
func (g *changeGroup) concernsNodes() bool {
	return g.kind == behavior.Moved || g.kind == behavior.Defaulted && g.witness[newSide].Allocation.Find(g.detail) != nil
}

// isSideEffect reports whether group should not be reported: its jobs run on neither site, and only move between
// rejected and pending because of a check that another change already reports. Jobs that a raised maximum now accepts,
// and that then pend for the same resource, are still reported.
func (c *comparer) isSideEffect(group *changeGroup) bool {
	hasGroup := func(kind behavior.Kind, side int) bool {
		key := groupKey{kind: kind, partition: group.partition}
		key.checks[side] = group.checks[side]
		return c.groupsByKey[key] != nil
	}
	switch resource := group.checks[oldSide].Resource; {
	case group.kind == behavior.Refused:
		return hasGroup(behavior.Rejected, newSide) || hasGroup(behavior.Unstuck, oldSide)
	case group.kind == behavior.Stuck && group.witness[oldSide].Presumed == engine.Rejected:
		return hasGroup(behavior.Stuck, newSide) || hasGroup(behavior.Accepted, oldSide) && (resource == "" || resource != group.checks[newSide].Resource)
	}
	return false
}

// mergeGroups returns the changes to report, and sets the differences that are responsible for each. It omits side
// effects, and merges changes that differ only in their checks and have the same responsible differences.
func (c *comparer) mergeGroups() []*changeGroup {
	var merged policy.OrderedMap[changeGroup]
	for _, group := range c.groups {
		if c.isSideEffect(group) {
			continue
		}
		group.responsible = c.index.attributeChange(group)
		key := fmt.Sprintln(group.kind, group.partition, group.detail, group.witness[oldSide].Presumed, group.responsible)
		first := merged.Get(key)
		if first == nil {
			merged.Put(key, group)
			continue
		}
		first.extendBounds(group.bounds)
		maps.Copy(first.memory, group.memory)
		maps.Copy(first.targets, group.targets)
	}
	return merged.All()
}

// buildChanges converts the accumulated groups to changes, the most severe first, and marks the differences that they
// list as attributed.
func (c *comparer) buildChanges() (changes []behavior.Change) {
	for _, group := range c.mergeGroups() {
		request := group.witness[oldSide].Request
		change := behavior.Change{
			Kind:      group.kind,
			Queue:     group.partition,
			IsSlurm:   true,
			Witness:   request.String(),
			Submitter: space.GetNamedSubmitter(request.Identity),
			Before:    newOutcome(&group.witness[oldSide]),
			After:     newOutcome(&group.witness[newSide]),
		}
		for _, d := range group.responsible {
			d.isAttributed = true
			change.Edits = append(change.Edits, d.toEdit())
		}
		c.describeChange(group, &change)
		changes = append(changes, change)
	}
	behavior.SortChanges(changes)
	return changes
}

// newOutcome converts one site's verdict on a witness job to a compare.Outcome. IsRunnable is the presumed verdict, so it may
// be true together with IsUnknown.
func newOutcome(job *slurmprove.Evaluation) behavior.Outcome {
	outcome := behavior.Outcome{
		IsAccepted: job.IsAccepted(),
		IsRunnable: job.Presumed == engine.Runs,
		IsUnknown:  job.Outcome == engine.Unknown,
		Reason:     job.Reason.Message,
		Summary:    job.FormatOutcome(),
	}
	if outcome.IsAccepted && job.Partition != nil {
		outcome.Queue = job.Partition.Name
	}
	if job.Outcome == engine.Runs {
		outcome.Summary = fmt.Sprintf("runs in partition %q", outcome.Queue)
	} else {
		outcome.Summary += ": " + outcome.Reason
	}
	return outcome
}
