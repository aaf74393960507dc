// Package skip decides which work cannot change the schedule: whole iterations, reservation searches, and visits to
// jobs, which it moves into the queue index. It affects only the running time.
package skip

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/allocation"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/backfill"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/eligibility"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodestats"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/parameters"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/priority"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/queue"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/reservation"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// Units are what a Skipper reads and updates.
type Units struct {
	Clock      *simtime.Clock
	Timeline   *timeline.Timeline
	Queue      *queue.Queue
	Eligible   *eligibility.Queues
	Priorities *priority.Calculator
	Limits     *limits.Enforcer
	Quota      *reservation.Quota
	Stats      *nodestats.Table
	Allocator  *allocation.Allocator
	Backfiller *backfill.Backfiller
	Settings   *parameters.Values
}

// Skipper compares each iteration with the last one that was evaluated in full.
type Skipper struct {
	// IsSuspended makes every iteration be evaluated, for an observer: even an iteration that starts no
	// job determines the reservations, and so the wait reasons.
	IsSuspended bool

	units         Units
	isUnoptimized bool
	usesIndex     bool
	// isUnsupported is true under a setting for which an iteration can differ from the last one without an event.
	isUnsupported bool

	// The queues of the last evaluated iteration, and the lowest-priority job that its priority passes
	// tried to start or reserve, or found reserved.
	lastHard, lastSoft []*job.Job
	lastVisited        *job.Job
	lastVisitedKey     job.SortKey

	iterator        queue.Iterator
	softQueueFilter queue.Predicate // bound once, because creating a method value allocates
}

// New returns the skipper of one simulation. With isUnoptimized it skips nothing. Under a setting for which an iteration can
// differ from the last one without an event, such as a fairshare cap, it uses no index and skips no iteration in which a job
// waits.
func New(units Units, isUnoptimized bool) *Skipper {
	settings := units.Settings
	k := &Skipper{units: units, isUnoptimized: isUnoptimized, iterator: queue.NewIterator(units.Queue)}
	k.isUnsupported = settings.AccrualPolicy != parameters.AccrueQueuePolicy || settings.RejectsNegativePriority ||
		settings.HasFairshareCaps || settings.Weights.RanksBySubmitTime() || units.Quota.HasThreshold() ||
		units.Backfiller.IsChunkingEnabled() || units.Timeline.HasMultiTaskReservations()
	// Any iteration can change the bypass count of any job, so counting them needs all jobs listed.
	k.usesIndex = !isUnoptimized && !k.isUnsupported && !settings.Weights.HasBypassWeight() && units.Backfiller.SupportsIndex()
	k.softQueueFilter = k.mayBeInSoftQueue
	return k
}

// DisableIndex lists every indexed job, and indexes no more for the rest of the simulation.
func (k *Skipper) DisableIndex() {
	k.usesIndex = false
	k.units.Queue.UnindexAllJobs()
}

// Disable turns off the index, and the skipping of every iteration in which a job waits, for the rest of the simulation.
func (k *Skipper) Disable() {
	k.isUnsupported = true
	k.DisableIndex()
}

// IsEnabled reports whether an iteration in which jobs wait may be skipped now.
func (k *Skipper) IsEnabled() bool {
	return !k.isUnoptimized && !k.IsSuspended && !k.isUnsupported
}

// IsBlockedUntilNextEvent returns true only if, until the next event and in any job order, iterations would only refresh the
// jobs' CachedWait. It is always false while skipping is suspended, and without optimizations.
func (k *Skipper) IsBlockedUntilNextEvent() bool {
	u := &k.units
	if k.isUnoptimized || k.IsSuspended || u.Stats.HasHiddenJobs() || u.Timeline.HasMovedInstance() {
		return false
	}
	return u.Queue.WaitingCount() == 0 || k.CanNoJobStart()
}

// CanNoJobStart returns true only if no waiting job could start even without reservations. It returns false unless
// IsEnabled, and where reserving has effects beyond the iteration: with limits, from which a reserved job is exempt;
// with persistent reservations; and if a job may be deferred.
func (k *Skipper) CanNoJobStart() bool {
	u := &k.units
	if !k.IsEnabled() || u.Limits.HasLimits() || u.Quota.IsPersistent() {
		return false
	}
	capacity := u.Timeline.FreeCapacity()
	for _, j := range slices.Backward(u.Queue.Listed()) { // a new job is the most likely to fit
		if j.State != job.Waiting {
			continue
		}
		if !j.IsAlwaysReservable || j.Owner.IsPreemptor || j.PolicyOverride.WillBeActive() || capacity.MayFit(&j.Attributes) {
			return false
		}
	}
	return !u.Queue.MayIndexedJobProgress(capacity)
}

// RepeatsLastIteration reports whether this iteration would only recreate the reservations of the last
// evaluated one: that one is still valid, and the queues are the same.
func (k *Skipper) RepeatsLastIteration() bool {
	u := &k.units
	return k.IsEnabled() && u.Clock.Now < u.Timeline.Tracker.ValidUntil() &&
		slices.Equal(u.Eligible.Hard, k.lastHard) && slices.Equal(u.Eligible.Soft, k.lastSoft) &&
		(k.lastVisited == nil || !k.iterator.HasIndexedJobBefore(k.lastVisited, u.Queue.Groups(), k.softQueueFilter))
}

// BeginEvaluation records the queues of an iteration that is evaluated in full, for RepeatsLastIteration. It clears
// LastVisited, and makes the result valid until a standing reservation next changes. Unless IsEnabled, it forces the evaluation
// of the next iteration instead.
func (k *Skipper) BeginEvaluation() {
	u := &k.units
	k.lastVisited = nil
	k.lastVisitedKey = 0
	if !k.IsEnabled() {
		u.Timeline.Tracker.Invalidate()
		return
	}
	k.lastHard = append(k.lastHard[:0], u.Eligible.Hard...)
	k.lastSoft = append(k.lastSoft[:0], u.Eligible.Soft...)
	u.Timeline.Tracker.Reset(u.Timeline.FindNextStandingChange())
}

// RecordVisit records that a job's position in the queue has affected a priority pass.
func (k *Skipper) RecordVisit(j *job.Job) {
	if key := j.SortKey(); key >= k.lastVisitedKey {
		k.lastVisited = j
		k.lastVisitedKey = key
	}
}

// LastVisited returns the lowest-priority job passed to RecordVisit since BeginEvaluation, or nil.
func (k *Skipper) LastVisited() *job.Job { return k.lastVisited }

// FinishIteration follows an iteration that has ranked the jobs. It refreshes the waits of the indexed jobs, and
// indexes those that no pass has reached. It forces the evaluation of the next iteration if a job waits for a limit
// whose usage falls with time.
func (k *Skipper) FinishIteration() {
	u := &k.units
	if u.Limits.IsTimeDependent() && k.hasTimeDependentViolation() {
		u.Timeline.Tracker.Invalidate()
	}
	u.Queue.RefreshIndexedWaits()
	if k.usesIndex {
		u.Queue.IndexJobs(k.isIndexable)
	}
}

// hasTimeDependentViolation reports whether a waiting job or the backfill probe exceeds a limit that it
// may come to satisfy without any event.
func (k *Skipper) hasTimeDependentViolation() bool {
	enforcer := k.units.Limits
	probe := job.Attributes{Tasks: 1, Walltime: 1}
	return enforcer.HasTimeDependentViolation(&probe, enforcer.ProbeLimits()) ||
		slices.ContainsFunc(k.units.Queue.Listed(), func(j *job.Job) bool {
			return j.State == job.Waiting && enforcer.HasTimeDependentViolation(&j.Attributes, enforcer.RunningLimits(j.Owner))
		}) ||
		slices.ContainsFunc(k.units.Queue.ListAllGroups(), func(group *queue.Group) bool {
			return enforcer.HasTimeDependentViolation(&group.Root.Max, group.Limits)
		})
}

// isIndexable reports whether a listed job may move into the queue index: it waits without a reservation, sorts after every job
// that the priority passes reached, and its Attributes alone determine whether a pass needs it. That excludes, among others, an
// observed job, a MultiRequest, and a job that counts against an idle limit.
func (k *Skipper) isIndexable(j *job.Job) bool {
	u := &k.units
	if j.State != job.Waiting || j.Allocations != nil || j.SortKey() <= k.lastVisitedKey || j.RequestedCores() > u.Timeline.TotalCores {
		return false
	}
	if queue.IsStillTied(j, k.lastVisitedKey.Priority()) || !j.IsIdleLimited && u.Limits.CountsAsIdleUsage(j.Owner) {
		return false
	}
	return j.MultiRequest == nil && !j.ExceedsClassSize && !j.PolicyOverride.WillBeActive() && !j.IsObserved && !k.NeedsTrialReservation(j)
}

// NeedsTrialReservation reports whether reservations are disabled and the search that Maui makes for one regardless
// can have an effect: by deferring the job, caching node scores, clearing its PolicyOverride or shrinking a standing
// reservation.
func (k *Skipper) NeedsTrialReservation(j *job.Job) bool {
	u := &k.units
	if u.Quota.IsEnabled() {
		return false
	}
	policy := u.Allocator.Policy()
	return !j.IsAlwaysReservable || policy == allocation.CPULoad || k.isUnoptimized || k.isUnsupported ||
		u.Timeline.Config.HasPreemptors && (policy == allocation.Priority || j.PolicyOverride.WillBeActive())
}

// mayBeInSoftQueue reports whether a job in subtree was within its soft limits at the start of the iteration.
func (k *Skipper) mayBeInSoftQueue(group *queue.Group, subtree *queue.Subtree) bool {
	return k.units.Limits.IsWithin(&subtree.Min, group.IterationLimits, limits.Soft)
}
