package priority

import (
	"math"
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
)

// WaitMode says how a sequence of identical iterations changes the wait by which a job is ranked.
type WaitMode int

// The modes.
const (
	WaitReset     WaitMode = iota // a limit excludes the job from the hard queue, which resets its EligibleTime
	WaitRefreshed                 // it passes the queue filters, which update its CachedWait
	WaitFrozen                    // it keeps the CachedWait from the last filter that it passed
	WaitUncached                  // it has no CachedWait, so its actual wait counts
)

// ClassifyWait returns how further identical iterations would change the wait by which a job is ranked, given its
// state at the end of the iteration at now.
func ClassifyWait(j *job.Job, now int64) WaitMode {
	switch {
	case j.State == job.Waiting && j.EligibleTime == now:
		return WaitReset
	case j.CachedWait <= 0:
		return WaitUncached
	case j.State == job.Waiting && j.CachedWait == now-j.EligibleTime:
		return WaitRefreshed
	default:
		return WaitFrozen
	}
}

// Trajectory bounds a raw priority over a sequence of identical iterations.
type Trajectory struct {
	waits        [2]int64 // in the first and last iteration
	first, last  float64  // at those waits, with the current fairshare component
	maxCurvature float64  // the greatest distance from the straight line between first and last
	maxDrift     float64  // the greatest change of the fairshare component
	minID, maxID int32
}

// ComputeTrajectory returns bounds on a job's raw priority over identical iterations from now to endTime.
func (c *Calculator) ComputeTrajectory(j *job.Job, endTime int64) Trajectory {
	terms := c.getTerms(j.Owner)
	now := c.clock.Now
	poll := c.clock.PollInterval
	evaluate := func(wait int64) float64 {
		return c.computeRawPriority(terms, wait, j.Walltime, j.ResourcePriority, j.BypassCount)
	}
	t := Trajectory{waits: [2]int64{j.CachedWait, j.CachedWait}, minID: j.ID, maxID: j.ID}
	mode := ClassifyWait(j, now)
	switch {
	case mode == WaitRefreshed:
		t.waits = [2]int64{now - poll - j.EligibleTime, endTime - poll - j.EligibleTime}
	case mode == WaitUncached:
		t.waits = [2]int64{now - j.EligibleTime, endTime - j.EligibleTime}
	case j.CachedWait <= 0: // each iteration ranks the job both before and after the reset
		t.waits = [2]int64{0, poll}
	}
	t.first = evaluate(t.waits[0])
	t.last = evaluate(t.waits[1])
	t.maxCurvature = t.last - t.first
	if mode != WaitReset && t.maxCurvature > 0 {
		// Only caps make the curve nonlinear, and they make it concave. It is therefore nowhere more than
		// twice as far from the line as at its midpoint.
		midpointDistance := evaluate((t.waits[0]+t.waits[1]+1)/2) - (t.first+t.last)/2
		t.maxCurvature = min(t.maxCurvature, max(2*midpointDistance, 0))
	}
	t.maxDrift = c.computeMaxDrift(terms, &t, endTime)
	return t
}

// ComputeGroupTrajectory returns a trajectory from a lower bound on the priorities of the jobs within b now to an upper bound
// on them at endTime. mayPassFilter says whether any of them may be within its hard limits, so that its CachedWait grows.
func (c *Calculator) ComputeGroupTrajectory(b *Bounds, mayPassFilter bool, endTime int64) Trajectory {
	if b.termsIndex == mixedTerms {
		return Trajectory{first: -job.MaxPriority, last: c.computeMixedBound(b, endTime), minID: b.Min.ID, maxID: b.Max.ID}
	}
	terms := &c.terms[b.termsIndex]
	maxWait := b.Max.CachedWait
	switch {
	case b.Min.EligibleTime == c.clock.Now:
		maxWait = max(maxWait, c.clock.PollInterval)
	case b.Min.CachedWait <= 0 || mayPassFilter:
		maxWait = max(maxWait, endTime-b.Min.EligibleTime)
	}
	t := Trajectory{
		first: c.computeLowerBound(terms, b, max(b.Min.CachedWait-c.clock.PollInterval, 0)),
		last:  c.computeUpperBound(terms, b, maxWait, endTime),
		minID: b.Min.ID,
		maxID: b.Max.ID,
	}
	t.maxDrift = c.computeMaxDrift(terms, &t, endTime)
	return t
}

// computeMaxDrift returns an upper bound on the change of the fairshare component of terms from now to endTime, which is
// job.MaxPriority if the ledger has no usage at either time. t gives the magnitude of the priority, for the rounding error.
func (c *Calculator) computeMaxDrift(terms *ownerTerms, t *Trajectory, endTime int64) float64 {
	if len(terms.records) == 0 {
		return 0
	}
	now := c.clock.Now
	if !c.ledger.HasUsage(now) || !c.ledger.HasUsage(endTime) {
		return job.MaxPriority
	}
	drift := 0.0
	for _, record := range terms.records {
		weight := c.weights.fairshare.weight * c.weights.fairshareByKind[record.Credential.Kind].weight
		drift += math.Abs(weight) * c.ledger.ComputeMaxDrift(record, now, endTime)
	}
	if drift > 0 {
		drift += estimateRoundingError(max(t.last, -t.first))
	}
	return drift
}

// ComputeFirstPriority returns the priority with which a job was ranked at the start of the current iteration, before the queue
// filters changed its wait.
func (c *Calculator) ComputeFirstPriority(j *job.Job) int64 {
	return c.weights.clampPriority(c.ComputeTrajectory(j, c.clock.Now).first)
}

// IsAlwaysAbove reports whether the lowest priority that higher can have sorts before the highest that lower can
// have.
func (c *Calculator) IsAlwaysAbove(higher, lower *Trajectory) bool {
	worstKey := job.MakeSortKey(c.weights.clampPriority(higher.first-higher.maxDrift), higher.maxID)
	bestKey := job.MakeSortKey(c.weights.clampPriority(lower.last+lower.maxDrift), lower.minID)
	return worstKey < bestKey
}

// StaysAhead returns true only if leader, which now sorts before follower, does so in every iteration
// up to endTime.
func (c *Calculator) StaysAhead(leader, follower *job.Job, endTime int64) bool {
	ahead := c.ComputeTrajectory(leader, endTime)
	behind := c.ComputeTrajectory(follower, endTime)
	if c.IsAlwaysAbove(&ahead, &behind) {
		return true
	}
	// The ranges overlap, so the difference between the priorities must be bounded instead.
	if !slices.Equal(c.getTerms(leader.Owner).records, c.getTerms(follower.Owner).records) {
		return c.keepsLead(&ahead, &behind, ahead.maxDrift+behind.maxDrift)
	}
	hasEqualSums := ahead.waits == behind.waits && c.haveEqualInputs(leader, follower) // bitwise
	return hasEqualSums || c.keepsLead(&ahead, &behind, 0)
}

// StaysAboveCeiling returns true only if the job whose priority follows the trajectory ahead sorts before every job within b,
// in every iteration up to endTime.
func (c *Calculator) StaysAboveCeiling(ahead *Trajectory, b *Bounds, endTime int64) bool {
	behind := Trajectory{minID: b.Min.ID, maxID: b.Max.ID}
	if b.termsIndex == mixedTerms {
		behind.last = c.computeMixedBound(b, endTime)
	} else {
		terms := &c.terms[b.termsIndex]
		behind.last = c.computeUniformBound(terms, b, endTime)
		behind.maxDrift = c.computeMaxDrift(terms, &behind, endTime)
	}
	behind.first = behind.last - b.ceiling.slope*float64(endTime-c.clock.Now)
	return c.keepsLead(ahead, &behind, ahead.maxDrift+behind.maxDrift)
}

// keepsLead returns true only if the job with the trajectory ahead sorts before that with the trajectory behind in every
// iteration, while their fairshare components move by at most relativeDrift against each other.
func (c *Calculator) keepsLead(ahead, behind *Trajectory, relativeDrift float64) bool {
	minLead := min(ahead.first-behind.first, ahead.last-behind.last) - ahead.maxCurvature - behind.maxCurvature - relativeDrift -
		estimateRoundingError(ahead.last+ahead.maxDrift) - estimateRoundingError(behind.first-behind.maxDrift)
	if ahead.maxID < behind.minID {
		return minLead >= 0
	}
	// The leader loses a tie, so its lead must survive truncation and clamping.
	requiredLead := 1.0
	if c.weights.minPriority < 0 && ahead.first-ahead.maxDrift < 1 {
		requiredLead = 2 // both -0.9 and 0.9 truncate to 0
	}
	return minLead >= requiredLead && ahead.first-ahead.maxDrift >= c.weights.minPriority+1 && behind.last+behind.maxDrift < job.MaxPriority
}

// haveEqualInputs reports whether two jobs agree in every input of their priority other than the wait and the fairshare usage.
func (c *Calculator) haveEqualInputs(a, b *job.Job) bool {
	return c.getTerms(a.Owner).staticTerms == c.getTerms(b.Owner).staticTerms &&
		a.ResourcePriority == b.ResourcePriority &&
		a.BypassCount == b.BypassCount &&
		(a.Walltime == b.Walltime || !c.HasExpansionWeight(a.Owner))
}
