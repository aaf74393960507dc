// Package priority computes Maui's job priorities, and bounds on them over a set of jobs or an
// interval of time.
package priority

import (
	"fmt"
	"math"
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/fairshare"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Calculator computes priorities at the time of its clock.
type Calculator struct {
	weights    Weights
	config     *maui.Config
	clock      *simtime.Clock
	ledger     *fairshare.Ledger
	generation uint64

	terms        []ownerTerms // the distinct ones; the first is for the zero Owner
	termsIndexes []int32      // into terms, by job.Owner.Index
	indexByKey   map[string]int32
}

// ownerTerms are the terms of a priority that depend only on the job's credentials.
type ownerTerms struct {
	staticTerms
	records       []*fairshare.Record // those with a non-zero weight
	fairshare     float64             // the fairshare component, cached
	maxRise       float64             // of fairshare, if the shares of records fall to 0; cached
	fairshareTime int64               // the time for which the cached values are valid
}

// staticTerms are the ownerTerms that never change.
type staticTerms struct {
	queueTime, expansion factor  // including the QOS's QTWEIGHT and XFWEIGHT
	credential           float64 // the credential component
	queueTimeTarget      float64 // the QTTARGET subcomponent
	expansionTarget      float64 // the value of XFTARGET, or 0
}

// NewCalculator returns a calculator with no owners.
func NewCalculator(config *maui.Config, weights *Weights, clock *simtime.Clock, ledger *fairshare.Ledger) Calculator {
	return Calculator{weights: *weights, config: config, clock: clock, ledger: ledger, terms: make([]ownerTerms, 1), termsIndexes: []int32{0}, indexByKey: map[string]int32{}}
}

// AddOwner registers the owner with the next Index, and tracks its weighted credentials in the ledger.
func (c *Calculator) AddOwner(owner *job.Owner) {
	w := &c.weights
	qos := owner.Profile.Credentials[maui.QOS].Settings
	terms := ownerTerms{queueTime: w.queueTime, expansion: w.expansion, fairshareTime: simtime.Never}
	terms.queueTime.weight += float64(setting.Credential.QTWeight.Get(qos))
	terms.expansion.weight += float64(setting.Credential.XFWeight.Get(qos))
	if setting.Credential.QTTarget.Get(qos) > 0 {
		// Maui compares QTTARGET with a Unix time, so the target always counts as reached.
		terms.queueTimeTarget = w.queueTimeTarget.apply(computeTargetFactor(0))
	}
	if w.expansionTarget.weight != 0 {
		terms.expansionTarget = float64(setting.Credential.XFTarget.Get(qos))
	}
	sum := 0.0
	for kind, credential := range owner.Profile.Credentials {
		if credential == nil {
			continue
		}
		sum += w.credentialByKind[kind].apply(float64(credential.Priority))
		if w.fairshareByKind[kind].weight == 0 {
			continue
		}
		if record := c.ledger.TrackCredential(owner, credential); record != nil {
			terms.records = append(terms.records, record)
		}
	}
	terms.credential = w.credential.apply(sum)
	key := fmt.Append(nil, terms.staticTerms)
	for _, record := range terms.records {
		key = fmt.Appendf(key, " %p", record)
	}
	if c.indexByKey[string(key)] == 0 {
		c.indexByKey[string(key)] = int32(len(c.terms))
		c.terms = append(c.terms, terms)
	}
	c.termsIndexes = append(c.termsIndexes, c.indexByKey[string(key)])
}

// getTerms returns the terms of a priority that depend only on an owner's credentials.
func (c *Calculator) getTerms(owner *job.Owner) *ownerTerms {
	return &c.terms[c.termsIndexes[owner.Index]]
}

// computeTargetFactor returns the inverse square of the distance to a QOS target.
func computeTargetFactor(distance float64) float64 { return math.Pow(max(distance, 0.0001), -2) }

// IncrementGeneration invalidates sort keys that other units have cached. Call it whenever the time or
// the wait of a job has changed.
func (c *Calculator) IncrementGeneration() { c.generation++ }

// Generation returns the number of calls of IncrementGeneration.
func (c *Calculator) Generation() uint64 { return c.generation }

// ComputeResourcePriority returns the RESWEIGHT component of a job's priority.
func (c *Calculator) ComputeResourcePriority(j *job.Job) float64 {
	w := &c.weights
	tasks := float64(j.Tasks)
	return w.resource.apply(w.nodes.apply(float64(j.Nodes)) +
		w.cores.apply(tasks) +
		w.memory.apply(tasks*float64(j.TaskMemory)) +
		w.coreSeconds.apply(tasks*float64(j.Walltime)) +
		w.processorEquivalents.apply(c.config.ComputeProcessorEquivalents(j.Tasks, j.TaskMemory)) +
		w.walltime.apply(float64(j.Walltime)))
}

// UpdatePriority sets the job's Priority. Like Maui, it uses CachedWait, the wait when the job last passed a queue filter. If
// that is not positive, it uses the time since EligibleTime or, under USESYSTEMQUEUETIME FALSE, since submission.
func (c *Calculator) UpdatePriority(j *job.Job) {
	wait := j.CachedWait
	if wait <= 0 {
		wait = c.clock.Now - j.EligibleTime
		if c.weights.ranksBySubmitTime {
			wait = c.clock.Now - j.SubmitTime
		}
	}
	raw := c.computeRawPriority(c.getTerms(j.Owner), wait, j.Walltime, j.ResourcePriority, j.BypassCount)
	j.Priority = c.weights.clampPriority(raw)
}

// ComputePriorityAfter returns the priority that a job would have now if it had waited for wait seconds.
func (c *Calculator) ComputePriorityAfter(j *job.Job, wait int64) int64 {
	return c.weights.clampPriority(c.computeRawPriority(c.getTerms(j.Owner), wait, j.Walltime, j.ResourcePriority, j.BypassCount))
}

// computeRawPriority returns a priority before it is clamped and truncated.
func (c *Calculator) computeRawPriority(terms *ownerTerms, wait, walltime int64, resource float64, bypassCount int32) float64 {
	w := &c.weights
	if len(terms.records) > 0 && terms.fairshareTime != c.clock.Now {
		c.updateFairshare(terms)
	}
	service := terms.queueTime.apply(float64(wait) / 60)
	target := terms.queueTimeTarget
	if terms.expansion.weight != 0 || terms.expansionTarget > 0 {
		expansion := float64(wait+walltime) / float64(max(walltime, w.minWalltime))
		service += terms.expansion.apply(expansion)
		if terms.expansionTarget > 0 {
			target += w.expansionTarget.apply(computeTargetFactor(terms.expansionTarget - expansion))
		}
	}
	if w.HasBypassWeight() {
		service += w.bypass.apply(float64(bypassCount))
	}
	return w.service.apply(service) + w.target.apply(target) + terms.credential + terms.fairshare + resource
}

// updateFairshare recomputes an owner's cached fairshare component.
func (c *Calculator) updateFairshare(terms *ownerTerms) {
	now := c.clock.Now
	terms.fairshareTime = now
	terms.fairshare = 0
	terms.maxRise = 0
	for _, record := range terms.records {
		terms.maxRise += c.weights.fairshare.weight * c.weights.fairshareByKind[record.Credential.Kind].weight * c.ledger.ComputeMaxRise(record, now)
	}
	if len(terms.records) == 0 || !c.ledger.HasUsage(now) {
		return
	}
	sum := 0.0
	for _, record := range terms.records {
		sum += c.weights.fairshareByKind[record.Credential.Kind].apply(c.ledger.ComputeDeviation(record, now))
	}
	terms.fairshare = c.weights.fairshare.apply(sum)
}

// IsMonotonic reports whether the priority of an owner's jobs never decreases as their wait grows.
// All bounds in this package require it.
func (c *Calculator) IsMonotonic(owner *job.Owner) bool {
	terms := c.getTerms(owner)
	return c.weights.service.weight >= 0 && terms.queueTime.weight >= 0 && terms.expansion.weight >= 0 && terms.expansionTarget <= 0
}

// CanMixOwner reports whether one Bounds may cover an owner's jobs together with jobs that have other credential-dependent
// priority components. That requires that none of the owner's fairshare weights is negative.
func (c *Calculator) CanMixOwner(owner *job.Owner) bool {
	return !slices.ContainsFunc(c.getTerms(owner).records, func(record *fairshare.Record) bool {
		return c.weights.fairshare.weight < 0 || c.weights.fairshareByKind[record.Credential.Kind].weight < 0
	})
}

// HasExpansionWeight reports whether the expansion factor, and so the walltime, affects how fast the
// priority of an owner's jobs grows.
func (c *Calculator) HasExpansionWeight(owner *job.Owner) bool {
	return c.getTerms(owner).expansion.weight != 0
}

// IsWaitOnly reports whether the priority of an owner's jobs is a constant plus a multiple of their wait. Bounds are then
// tight for any set of such jobs, whatever their sizes.
func (c *Calculator) IsWaitOnly(owner *job.Owner) bool {
	w := &c.weights
	hasResourceWeight := slices.ContainsFunc([]factor{w.nodes, w.cores, w.memory, w.coreSeconds, w.processorEquivalents, w.walltime},
		func(resource factor) bool { return w.resource.weight*resource.weight != 0 })
	return !hasResourceWeight && !c.HasExpansionWeight(owner) && len(c.getTerms(owner).records) == 0
}

// GetTermsIndex returns a positive number that is equal for owners whose jobs get equal priorities from equal attributes.
func (c *Calculator) GetTermsIndex(owner *job.Owner) int32 { return c.termsIndexes[owner.Index] }

// CountBypasses adds to the BypassCount of each job in queue that is not running the number of
// lower-priority jobs that backfill has started. The queue is in priority order, and
// backfillCandidates is a subsequence of it.
func CountBypasses(queue, backfillCandidates []*job.Job) {
	startedCount := int32(0)
	last := len(backfillCandidates) - 1
	for _, j := range slices.Backward(queue) {
		if last >= 0 && backfillCandidates[last] == j {
			last--
			if j.State == job.Running {
				startedCount++
			}
		}
		if j.State != job.Running {
			j.BypassCount += startedCount
		}
	}
}
