package priority

import (
	"math"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
)

// Bounds summarizes a set of waiting jobs, so that their priorities can be bounded without visiting them.
//
// The attribute range alone gives a loose bound where priorities grow at different rates, because it
// pairs the oldest job's wait with the shortest job's walltime, and none where the owners' terms differ.
// Bounds therefore also holds a ceiling, which loosens with time until Tighten is called.
type Bounds struct {
	job.AttributeRange

	termsIndex int32 // of all its jobs' owners, or mixedTerms
	ceiling    ceiling

	bestSortKey       job.SortKey // cached
	bestKeyGeneration uint64
}

// mixedTerms is the termsIndex of jobs whose owners have different priority terms.
const mixedTerms = 0

// ceiling is a linear function of time that stays above the sum of each job's service and resource
// components. With mixedTerms it covers all components, once the rise of the fairshare component is added.
type ceiling struct {
	time  int64
	value float64 // at time
	slope float64 // per second

	totalUsage float64 // of the ledger at time
	maxRise    float64 // of the fairshare component, if each share falls to 0
}

// evaluateAt returns the ceiling's upper bound on the priority at time t.
func (c *ceiling) evaluateAt(t int64) float64 { return c.value + c.slope*float64(t-c.time) }

// NewBounds returns the attribute range and the priority bound of a single job, for the iterations from firstTime on,
// which is now or the next iteration. The bound ignores priority caps, which can only lower the priority.
func (c *Calculator) NewBounds(j *job.Job, firstTime int64) Bounds {
	w := &c.weights
	terms := c.getTerms(j.Owner)
	expansionSlope := w.service.weight * terms.expansion.weight / float64(max(j.Walltime, w.minWalltime))
	slope := w.service.weight*terms.queueTime.weight/60 + expansionSlope
	wait := firstTime - j.EligibleTime
	if j.CachedWait > 0 { // which lags by one iteration
		wait = max(j.CachedWait, wait-c.clock.PollInterval, c.clock.PollInterval)
	}
	return Bounds{
		Min:        j.Attributes,
		Max:        j.Attributes,
		termsIndex: c.GetTermsIndex(j.Owner),
		ceiling:    ceiling{time: firstTime, value: j.ResourcePriority + expansionSlope*float64(j.Walltime) + slope*float64(wait), slope: slope},
	}
}

// SetToUnion overwrites b with bounds for the jobs of both left and right.
func (c *Calculator) SetToUnion(b, left, right *Bounds) {
	b.Min.Tasks = min(left.Min.Tasks, right.Min.Tasks)
	b.Min.Nodes = min(left.Min.Nodes, right.Min.Nodes)
	b.Min.TasksPerNode = min(left.Min.TasksPerNode, right.Min.TasksPerNode)
	b.Min.ID = min(left.Min.ID, right.Min.ID)
	b.Min.Walltime = min(left.Min.Walltime, right.Min.Walltime)
	b.Min.EligibleTime = min(left.Min.EligibleTime, right.Min.EligibleTime)
	b.Min.CachedWait = min(left.Min.CachedWait, right.Min.CachedWait)
	b.Min.ResourcePriority = min(left.Min.ResourcePriority, right.Min.ResourcePriority)
	b.Min.TaskMemory = min(left.Min.TaskMemory, right.Min.TaskMemory)
	b.Min.ExtraCores = min(left.Min.ExtraCores, right.Min.ExtraCores)

	b.Max.Tasks = max(left.Max.Tasks, right.Max.Tasks)
	b.Max.Nodes = max(left.Max.Nodes, right.Max.Nodes)
	b.Max.TasksPerNode = max(left.Max.TasksPerNode, right.Max.TasksPerNode)
	b.Max.ID = max(left.Max.ID, right.Max.ID)
	b.Max.Walltime = max(left.Max.Walltime, right.Max.Walltime)
	b.Max.EligibleTime = max(left.Max.EligibleTime, right.Max.EligibleTime)
	b.Max.CachedWait = max(left.Max.CachedWait, right.Max.CachedWait)
	b.Max.ResourcePriority = max(left.Max.ResourcePriority, right.Max.ResourcePriority)
	b.Max.TaskMemory = max(left.Max.TaskMemory, right.Max.TaskMemory)
	b.Max.ExtraCores = max(left.Max.ExtraCores, right.Max.ExtraCores)

	b.termsIndex = mixedTerms
	if left.termsIndex == right.termsIndex {
		b.termsIndex = left.termsIndex
	}
	b.ceiling.slope = max(left.ceiling.slope, right.ceiling.slope)
	c.Tighten(b, left, right)
}

// Tighten recomputes the upper bound on the priorities within b, the union of left and right, from their bounds at
// the current time. It keeps a cached sort key only if both have one.
func (c *Calculator) Tighten(b, left, right *Bounds) {
	now := c.clock.Now
	b.ceiling.time = now
	b.bestKeyGeneration = 0
	if left.bestKeyGeneration == c.generation && right.bestKeyGeneration == c.generation {
		b.bestSortKey = min(left.bestSortKey, right.bestSortKey)
		b.bestKeyGeneration = c.generation
	}
	if b.termsIndex != mixedTerms {
		b.ceiling.value = max(left.ceiling.evaluateAt(now), right.ceiling.evaluateAt(now))
		return
	}
	leftValue, leftRise := c.evaluateFullCeiling(left, now)
	rightValue, rightRise := c.evaluateFullCeiling(right, now)
	b.ceiling.value = max(leftValue, rightValue)
	b.ceiling.maxRise = max(leftValue+leftRise, rightValue+rightRise) - b.ceiling.value // the chord of a convex function
	b.ceiling.totalUsage = c.ledger.ComputeTotalUsage(now)
}

// evaluateFullCeiling returns an upper bound at time t on the raw priorities of the jobs within b, including the credential and
// fairshare components, and how far the fairshare component can still rise. If all those jobs have the same such components, t
// must be now.
func (c *Calculator) evaluateFullCeiling(b *Bounds, t int64) (value, maxRise float64) {
	value = b.ceiling.evaluateAt(t)
	if b.termsIndex != mixedTerms {
		terms := &c.terms[b.termsIndex]
		return value + c.sumOwnerComponents(terms), terms.maxRise
	}
	rise := b.ceiling.maxRise * c.ledger.ComputeMaxDilution(b.ceiling.time, b.ceiling.totalUsage, t)
	return value + rise, b.ceiling.maxRise - rise
}

// sumOwnerComponents returns the sum of the priority components that depend only on the credentials: QTTARGET, credential and
// fairshare. It first updates the fairshare component cached in terms, if that is stale.
func (c *Calculator) sumOwnerComponents(terms *ownerTerms) float64 {
	if terms.fairshareTime != c.clock.Now {
		c.updateFairshare(terms)
	}
	return c.weights.target.apply(terms.queueTimeTarget) + terms.credential + terms.fairshare
}

// computeMixedBound returns a raw priority that no job within b exceeds up to time t, for a b whose jobs differ in their
// credential-dependent priority components (mixedTerms).
func (c *Calculator) computeMixedBound(b *Bounds, t int64) float64 {
	value, maxRise := c.evaluateFullCeiling(b, t)
	return value + estimateRoundingError(math.Abs(value)+math.Abs(b.Min.ResourcePriority)+maxRise)
}

// GetBestSortKey returns a key that is at most the sort key of any job within b. It is exact for a
// single job, and is cached for the current generation.
func (c *Calculator) GetBestSortKey(b *Bounds) job.SortKey {
	if b.bestKeyGeneration == c.generation {
		return b.bestSortKey
	}
	now := c.clock.Now
	var raw float64
	switch {
	case b.termsIndex == mixedTerms:
		raw = c.computeMixedBound(b, now)
	case b.Min.CachedWait <= 0:
		raw = c.computeUpperBound(&c.terms[b.termsIndex], b, max(b.Max.CachedWait, now-b.Min.EligibleTime), now)
	default:
		raw = c.computeUpperBound(&c.terms[b.termsIndex], b, b.Max.CachedWait, now)
	}
	b.bestSortKey = job.MakeSortKey(c.weights.clampPriority(raw), b.Min.ID)
	b.bestKeyGeneration = c.generation
	return b.bestSortKey
}

// ComputeWorstSortKey returns a key that is at least the sort key of any job within b. It is exact for a single job, and the
// greatest key if the jobs differ in their credential-dependent priority components.
func (c *Calculator) ComputeWorstSortKey(b *Bounds) job.SortKey {
	if b.termsIndex == mixedTerms {
		return math.MaxUint64
	}
	var minWait int64
	switch {
	case b.Min.CachedWait > 0:
		minWait = b.Min.CachedWait
	case b.Max.CachedWait <= 0:
		minWait = c.clock.Now - b.Max.EligibleTime
	}
	raw := c.computeLowerBound(&c.terms[b.termsIndex], b, minWait)
	return job.MakeSortKey(c.weights.clampPriority(raw), b.Max.ID)
}

// computeUpperBound returns a raw priority that no job within b exceeds up to time t, if none has waited longer than maxWait
// seconds and the fairshare component stays constant. terms are the credential-dependent priority components of all those jobs.
func (c *Calculator) computeUpperBound(terms *ownerTerms, b *Bounds, maxWait, t int64) float64 {
	// The expansion factor is highest at a walltime of XFMINWCLIMIT.
	walltime := min(max(c.weights.minWalltime, b.Min.Walltime), b.Max.Walltime)
	return min(c.computeRawPriority(terms, maxWait, walltime, b.Max.ResourcePriority, 0), c.computeUniformBound(terms, b, t))
}

// computeUniformBound returns a raw priority that no job within b exceeds at time t. All those jobs must have the same
// credential-dependent priority components, terms, and it takes the fairshare component as constant at its current value. The
// bound ignores priority caps.
func (c *Calculator) computeUniformBound(terms *ownerTerms, b *Bounds, t int64) float64 {
	value := b.ceiling.evaluateAt(t)
	ownerSum := c.sumOwnerComponents(terms)
	return value + ownerSum + estimateRoundingError(math.Abs(value)+math.Abs(b.Min.ResourcePriority)+math.Abs(ownerSum))
}

// computeLowerBound returns a raw priority that every job within b reaches once it has waited minWait seconds, at the current
// fairshare usage. terms are the credential-dependent priority components of all those jobs.
func (c *Calculator) computeLowerBound(terms *ownerTerms, b *Bounds, minWait int64) float64 {
	return min(
		c.computeRawPriority(terms, minWait, b.Min.Walltime, b.Min.ResourcePriority, 0),
		c.computeRawPriority(terms, minWait, b.Max.Walltime, b.Min.ResourcePriority, 0),
	)
}

// estimateRoundingError returns an upper bound on the floating-point error in a priority of about magnitude.
func estimateRoundingError(magnitude float64) float64 { return 1e-9*math.Abs(magnitude) + 1e-3 }
