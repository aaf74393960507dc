package slurmcompare

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/reason"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// compareRegion records the changes among the requests of t.regions[regionIndex]. If no difference concerns job sizes, it
// explores only the smallest job that runs, at each time limit, and not the larger ones. isExhaustive is false if the budget
// ran out first.
func (c *comparer) compareRegion(t *target, regionIndex int) (isExhaustive bool) {
	region := t.regions[regionIndex]
	region.Submission = t.Submission
	search := slurmprove.Search{
		IsUniform: c.isUniform,
		Visit: func(cell *slurmprove.Cell) bool {
			c.compareCell(t, cell)
			return true
		},
	}
	if !c.index.isSizeIrrelevant(t.Submission, t.submitter) {
		return c.prover.Explore(region, search)
	}
	// The smallest job that runs then shows what changes for the larger ones, at each time limit. That spares
	// tracing the limits on totals, which are the same on both sites.
	isExhaustive = true
	return c.prover.Explore(region, slurmprove.Search{
		IsUniform: func(low, high []slurmprove.Evaluation) bool {
			return representsLargerJobs(low) || c.isUniform(low, high)
		},
		Visit: func(cell *slurmprove.Cell) bool {
			if !representsLargerJobs(cell.Low) {
				return search.Visit(cell)
			}
			line := cell.Region
			line.Box = slices.Clone(line.Box)
			for axis, values := range line.Box {
				if axis != slurmprove.MinutesAxis {
					line.Box[axis].High = values.Low
				}
			}
			isExhaustive = c.prover.Explore(line, search)
			return isExhaustive
		},
	}) && isExhaustive
}

// representsLargerJobs reports whether job, one request's verdict on each site, runs on one site only, or on both with
// the same time limit. If no difference concerns job sizes, a larger request then shows no other change.
func representsLargerJobs(job []slurmprove.Evaluation) bool {
	if job[oldSide].Outcome == engine.Runs && job[newSide].Outcome == engine.Runs {
		return job[oldSide].Minutes == job[newSide].Minutes
	}
	return job[oldSide].Outcome == engine.Runs || job[newSide].Outcome == engine.Runs
}

// isUniform reports whether the requests between the corners low and high have one outcome on each site and, where
// placements are compared, fit the same nodes.
func (c *comparer) isUniform(low, high []slurmprove.Evaluation) bool {
	for side := range low {
		if !slurmprove.IsOutcomeUniform(&low[side], &high[side]) {
			return false
		}
	}
	return !c.comparesPlacement(low) ||
		slices.Equal(low[oldSide].Candidates, high[oldSide].Candidates) && slices.Equal(low[newSide].Candidates, high[newSide].Candidates)
}

// comparesPlacement reports whether job runs, or presumably does, on both sites, and some difference can change the
// nodes that fit a job.
func (c *comparer) comparesPlacement(job []slurmprove.Evaluation) bool {
	return c.impact.has(affectsPlacement) && job[oldSide].Presumed == engine.Runs && job[newSide].Presumed == engine.Runs
}

// kindsByOutcomes gives the kind of a change from the old and the new outcome.
var kindsByOutcomes = map[[2]engine.Outcome]behavior.Kind{
	{engine.Runs, engine.Rejected}:  behavior.Rejected,
	{engine.Runs, engine.Pends}:     behavior.Stuck,
	{engine.Rejected, engine.Pends}: behavior.Stuck,
	{engine.Rejected, engine.Runs}:  behavior.Accepted,
	{engine.Pends, engine.Runs}:     behavior.Unstuck,
	{engine.Pends, engine.Rejected}: behavior.Refused,
}

// compareCell adds a cell, whose requests each site treats alike, to the group of the first change that it shows: of
// outcome, partition, nodes or a default. It records a gap in the proof if a verdict on the cell is unknown.
func (c *comparer) compareCell(t *target, cell *slurmprove.Cell) {
	oldJob := &cell.Low[oldSide]
	newJob := &cell.Low[newSide]
	for side, job := range cell.Low {
		if job.Outcome == engine.Unknown && !isUncertaintyHarmless(cell, side) {
			c.markUndecided(t)
			c.reportUncertainty(side, job.Reason)
		}
	}
	if kind, differs := kindsByOutcomes[[2]engine.Outcome{oldJob.Presumed, newJob.Presumed}]; differs {
		c.addCell(groupKey{kind: kind, checks: [2]slurmprove.Check{oldJob.GetCheck(), newJob.GetCheck()}}, t, cell, cell.Low)
		return
	}
	if oldJob.Presumed != engine.Runs || oldJob.Partition == nil || newJob.Partition == nil {
		return
	}
	if oldJob.Partition.Name != newJob.Partition.Name {
		c.addCell(groupKey{kind: behavior.Rerouted, detail: newJob.Partition.Name}, t, cell, cell.Low)
		return
	}
	if c.comparesPlacement(cell.Low) {
		if pair := c.placements.findPair(cell.Low); pair[oldSide] != pair[newSide] {
			c.addCell(groupKey{kind: behavior.Moved}, t, cell, cell.Low).placements[pair] = true
			return // other nodes can also mean another allocation
		}
	}
	for _, corner := range [][]slurmprove.Evaluation{cell.Low, cell.High} {
		if name := findDifferingDefault(corner); name != "" {
			c.addCell(groupKey{kind: behavior.Defaulted, detail: name}, t, cell, corner)
			return
		}
	}
}

// reportUncertainty adds cause, the reason for an unknown verdict of the site with index side, to the result's Unknown,
// once for each source range.
func (c *comparer) reportUncertainty(side int, cause reason.Reason) {
	if cause.Range.IsValid() && slices.ContainsFunc(c.result.Unknown, func(edit behavior.Edit) bool { return edit.Range == cause.Range }) {
		return
	}
	c.addUnknown(behavior.Edit{
		Range:   cause.Range,
		Topic:   behavior.UnknownVerdict,
		Subject: cause.Message,
		Message: fmt.Sprintf("whether some affected jobs run on the %s site is unknown: %s", sideNames[side], cause.Message),
	})
}

// markUndecided records that the proof does not decide some jobs of t, by adding isPartlyCovered to the impact of each
// difference that can affect t.
func (c *comparer) markUndecided(t *target) {
	if t.isUndecided {
		return
	}
	t.isUndecided = true
	for _, differences := range c.index.listCandidates(t.Submission, t.submitter) {
		for _, d := range differences {
			d.impact |= isPartlyCovered
		}
	}
}

// isUncertaintyHarmless reports whether one site's unknown verdict on a cell hides no change. That is so if both sites
// are unknown for the same dependence on the release or on the choice of nodes, or if the old site rejects the jobs and
// the choice of nodes decides on the new one.
func isUncertaintyHarmless(cell *slurmprove.Cell, side int) bool {
	if code := cell.Low[side].Reason.Code; code != reason.AllocationPolicy && code != reason.ReleaseDependent {
		return false
	}
	isSame := func(job []slurmprove.Evaluation) bool {
		return job[oldSide].Presumed == job[newSide].Presumed && job[oldSide].Reason.Message == job[newSide].Reason.Message
	}
	return isSame(cell.Low) && isSame(cell.High) || cell.Low[oldSide].Outcome == engine.Rejected && cell.Low[newSide].Reason.Code == reason.AllocationPolicy
}

// The values that slurmctld can give a job, besides the TRES of its allocation.
const (
	timeLimitDefault = "time limit"
	accountDefault   = "account"
	qosDefault       = "QOS"
)

// findDifferingDefault returns the first value that the two sites give job differently: "time limit", "account", "QOS"
// or the name of an allocated TRES. It returns "" if there is none.
func findDifferingDefault(job []slurmprove.Evaluation) string {
	oldJob := &job[oldSide]
	newJob := &job[newSide]
	switch {
	case oldJob.Minutes != newJob.Minutes:
		return timeLimitDefault
	case oldJob.Account != newJob.Account:
		return accountDefault
	case formatDefault(oldJob, qosDefault) != formatDefault(newJob, qosDefault):
		return qosDefault
	}
	for _, count := range newJob.Allocation {
		if oldCount := oldJob.Allocation.Find(count.Name); oldCount != nil && oldCount.Count != count.Count {
			return count.Name
		}
	}
	return ""
}

// formatDefault formats the job's time limit, account, QOS or allocated TRES, as name says, or returns "none".
func formatDefault(job *slurmprove.Evaluation, name string) string {
	switch count := job.Allocation.Find(name); {
	case name == timeLimitDefault:
		return slurm.FormatMinutes(job.Minutes)
	case name == accountDefault && job.Account != "":
		return job.Account
	case name == qosDefault && job.QOS != nil:
		return job.QOS.Name
	case count == nil:
		return "none"
	default:
		return count.FormatCount()
	}
}
