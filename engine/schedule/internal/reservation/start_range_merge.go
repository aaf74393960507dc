package reservation

import (
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// A job that fits a gap on a node to the second has a start range of a single instant. Maui's sum at such
// an instant depends on the order of the nodes, so the sweep cannot compute it. This file merges the
// start ranges one node at a time, as Maui does.

// rangeStep is a time at which a sum of start ranges changes.
type rangeStep struct {
	time           int64
	instant        job.ResourceCount // what can start at this time only; zero if no range is that short
	smallerInstant job.ResourceCount // a second count for the same instant, which Maui tries first
	ongoing        job.ResourceCount // what can start from this time until the next step
}

// mayOverwriteRange reports whether the zero-length start range at boundary might make Maui erase a later node's
// range that leads up to it. It cannot if an earlier one of nodes has capacity just before that time.
func (p *Planner) mayOverwriteRange(j *job.Job, nodes nodemask.Mask, boundary rangeBoundary) bool {
	for index := range nodes.All() {
		if index >= boundary.firstInstantNode {
			break
		}
		if node := &p.timeline.Nodes[index]; !node.HasReservations() {
			if taskCount, _ := p.scanner.ComputeCapacityAt(node, j, boundary.time-1); taskCount > 0 {
				return false
			}
		}
	}
	return true
}

// listStartTimesByMerging returns the times later than after at which Maui would try to reserve a job, ending with
// the first at which the nodes cover it, or nil. It merges the start ranges from earliest on one node at a time, as
// Maui does, which is slow but exact for ranges of a single instant.
func (p *Planner) listStartTimesByMerging(j *job.Job, partition *timeline.Partition, earliest, after int64) []int64 {
	p.totalSteps = p.totalSteps[:0]
	for node := range p.allocator.FindFeasibleNodes(j, partition.Nodes).All() {
		intervals := p.scanner.ComputeAvailability(&p.timeline.Nodes[node], j, earliest, simtime.Never)
		p.nodeSteps = appendNodeSteps(p.nodeSteps[:0], intervals, j.Walltime)
		p.mergedSteps = mergeSteps(p.mergedSteps[:0], p.totalSteps, p.nodeSteps)
		p.totalSteps, p.mergedSteps = p.mergedSteps, p.totalSteps
		p.readyNodes.Set(node, true)
	}
	p.startTimes = p.startTimes[:0]
	isFirstCandidate := true
	triesEveryCandidate := false
	for _, step := range p.totalSteps {
		hasCapacity := false
		isSufficient := false
		for _, count := range [...]job.ResourceCount{step.smallerInstant, step.instant, step.ongoing} {
			if count.Tasks == 0 {
				continue
			}
			if isFirstCandidate {
				triesEveryCandidate = count.Tasks >= j.Tasks
				isFirstCandidate = false
			}
			hasCapacity = true
			isSufficient = isSufficient || count.Covers(j.ResourceCount)
		}
		if step.time > after && hasCapacity && (isSufficient || triesEveryCandidate) {
			p.startTimes = append(p.startTimes, step.time)
			if isSufficient {
				return p.startTimes
			}
		}
	}
	return nil
}

// appendNodeSteps appends the start ranges of one node's availability intervals to steps.
func appendNodeSteps(steps []rangeStep, intervals []timeline.Interval, walltime int64) []rangeStep {
	for ; len(intervals) > 1; intervals = intervals[1:] {
		latestStart, taskCount := timeline.FindLatestStart(intervals, walltime)
		if taskCount == 0 {
			continue
		}
		if len(steps) == 0 || steps[len(steps)-1].time != intervals[0].Start {
			steps = append(steps, rangeStep{time: intervals[0].Start})
		}
		first := &steps[len(steps)-1]
		if latestStart == first.time {
			first.instant = job.CountSingleNode(taskCount)
			continue
		}
		first.ongoing = job.CountSingleNode(taskCount)
		if latestStart < simtime.Never {
			steps = append(steps, rangeStep{time: latestStart})
		}
	}
	return steps
}

// stepCursor is the state of one input of mergeSteps at the current time.
type stepCursor struct {
	rangeStep
	previous  job.ResourceCount // what could start just before
	hasStep   bool              // the input has a step at the current time
	remaining []rangeStep
}

// getNextTime returns the time of the cursor's next step, or simtime.Never.
func (c *stepCursor) getNextTime() int64 {
	if len(c.remaining) == 0 {
		return simtime.Never
	}
	return c.remaining[0].time
}

// advanceTo moves the cursor to time t, which must not be after its next step.
func (c *stepCursor) advanceTo(t int64) {
	c.previous = c.ongoing
	c.hasStep = len(c.remaining) > 0 && c.remaining[0].time == t
	if c.hasStep {
		c.rangeStep = c.remaining[0]
		c.remaining = c.remaining[1:]
	} else {
		c.rangeStep = rangeStep{ongoing: c.ongoing}
	}
}

// isRangeEnd reports whether a start range of the cursor's input ends at the current time.
func (c *stepCursor) isRangeEnd() bool { return c.hasStep && c.previous.Tasks > 0 }

// countAtInstantOf returns the capacity that c adds to a zero-length start range of other at the current time. A
// range of c that ends there counts only if none follows it and no range of other ends there too.
func (c *stepCursor) countAtInstantOf(other *stepCursor) job.ResourceCount {
	switch {
	case c.instant.Tasks > 0:
		return c.instant
	case c.ongoing.Tasks == 0 && !other.isRangeEnd():
		return c.previous
	default:
		return c.ongoing
	}
}

// removeLastRange removes the range that begins at the last step, and the step if it has no other effect.
func removeLastRange(steps []rangeStep) []rangeStep {
	last := len(steps) - 1
	steps[last].ongoing = job.ResourceCount{}
	if steps[last].instant.Tasks == 0 && (last == 0 || steps[last-1].ongoing.Tasks == 0) {
		return steps[:last]
	}
	return steps
}

// mergeSteps appends to result the sum of two lists of start ranges: nodeSteps, of one node, and totalSteps, of the earlier
// nodes. It reproduces Maui's errors at ranges of a single instant, so the sum depends on the order of the nodes.
func mergeSteps(result, totalSteps, nodeSteps []rangeStep) []rangeStep {
	total := stepCursor{remaining: totalSteps}
	node := stepCursor{remaining: nodeSteps}
	for len(total.remaining)+len(node.remaining) > 0 {
		t := min(total.getNextTime(), node.getNextTime())
		total.advanceTo(t)
		node.advanceTo(t)
		step := total.rangeStep
		step.time = t
		step.ongoing.Add(node.ongoing)
		switch {
		case total.smallerInstant.Tasks > 0:
			step.smallerInstant.Add(node.countAtInstantOf(&total))
			step.instant.Add(node.ongoing)
		case total.instant.Tasks > 0:
			step.instant.Add(node.countAtInstantOf(&total))
			if !total.isRangeEnd() && !node.hasStep && node.previous.Tasks > 0 {
				result = removeLastRange(result) // Maui overwrites the range that leads up to the instant
			}
		case node.instant.Tasks > 0:
			step.instant = node.instant
			step.instant.Add(total.countAtInstantOf(&node))
			if node.isRangeEnd() && !total.hasStep {
				step.smallerInstant = total.ongoing
			}
		}
		result = append(result, step)
	}
	return result
}
