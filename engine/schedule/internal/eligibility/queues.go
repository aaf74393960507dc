// Package eligibility selects the jobs that an iteration may schedule. Maui builds two queues in priority order: the
// hard queue, of the jobs that their hard limits admit, and the soft queue, of those that their soft limits admit. It
// filters them again before each phase, as jobs start. Only listed jobs are in them: see package queue.
package eligibility

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/fairshare"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/parameters"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/priority"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/queue"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// Units are what Queues reads and updates.
type Units struct {
	Clock      *simtime.Clock
	Timeline   *timeline.Timeline
	Queue      *queue.Queue
	Priorities *priority.Calculator
	Limits     *limits.Enforcer
	Fairshare  *fairshare.Ledger
	Settings   *parameters.Values

	// DeferJob is called for a job that requests more processors than the cluster has.
	DeferJob func(*job.Job)
	// RecordBlock is called when a limit excludes a job with IsObserved from the hard queue. idleLimit is nil if
	// that is a running limit.
	RecordBlock func(j *job.Job, idleLimit *limits.Limit)
}

// Queues holds the hard and the soft queue of the current iteration.
type Queues struct {
	Hard []*job.Job
	Soft []*job.Job // the same slice as Hard if there are no limits

	units         Units
	isUnoptimized bool

	softBuffer, filterBuffer, partitionBuffer []*job.Job

	iterator               queue.Iterator
	hardFilter, softFilter queue.Predicate // bound once, because creating a method value allocates
}

// New returns empty queues. With isUnoptimized, every iteration recounts the usage and every filter tests each job.
func New(units Units, isUnoptimized bool) *Queues {
	e := &Queues{units: units, isUnoptimized: isUnoptimized, iterator: queue.NewIterator(units.Queue)}
	e.hardFilter = e.mayEnterHardQueue
	e.softFilter = e.mayEnterSoftQueue
	return e
}

// Build builds the hard and the soft queue from the ranked jobs, and recounts the usage of the limits if necessary. It defers
// the jobs that are wider than the cluster and, unless JOBPRIOACCRUALPOLICY is ALWAYS, resets the EligibleTime of those that a
// hard limit blocks.
func (e *Queues) Build() {
	u := &e.units
	if u.Limits.NeedsRecount() || e.isUnoptimized {
		u.Limits.RecountUsage(u.Timeline.Running.All())
	}
	needsRanking := e.buildHardQueue()
	if !u.Limits.HasLimits() {
		e.Soft = e.Hard
		return
	}
	u.Queue.ResetBlockedIndexedJobs()
	if needsRanking {
		u.Queue.RankJobs()
	}
	e.buildSoftQueue()
}

// buildHardQueue sets Hard to the waiting jobs that their hard limits admit, and recounts the idle usage with them. It takes
// out of the index each job that an idle limit may no longer block. Of the excluded jobs, it defers those that are wider than
// the cluster, releases the reservation of those that REJECTNEGPRIOJOBS rejects, and resets the EligibleTime of those that a
// limit blocks, unless JOBPRIOACCRUALPOLICY is ALWAYS. Maui ranks the jobs again for the soft queue, and needsRanking says
// whether that can give another result.
func (e *Queues) buildHardQueue() (needsRanking bool) {
	u := &e.units
	now := u.Clock.Now
	isUnfiltered := !u.Limits.HasLimits() && !u.Settings.HasFairshareCaps
	u.Limits.ClearIdleUsage()
	e.Hard = e.Hard[:0]
	e.iterator.ResetWithGroups(u.Queue.Ranked(), u.Queue.IdleLimitedGroups(), e.hardFilter)
	for j := e.iterator.Next(); j != nil; j = e.iterator.Next() {
		if j.IsIndexed {
			u.Queue.UnindexJob(e.iterator.Current)
			needsRanking = true
		}
		switch {
		case j.State == job.Running:
		case e.IsPriorityRejected(j):
			u.Timeline.RemoveReservation(j)
			e.recordFilterFailure(j)
		case j.RequestedCores() > u.Timeline.TotalCores:
			u.DeferJob(j)
		case isUnfiltered:
			j.CachedWait = now - j.EligibleTime
			e.Hard = append(e.Hard, j)
		case e.tryAdmitJob(j, limits.Hard):
			e.Hard = append(e.Hard, j)
		default:
			if u.Settings.AccrualPolicy != parameters.AccrueAlways {
				needsRanking = needsRanking || j.CachedWait == 0 && j.EligibleTime != now // it was ranked by its actual wait, which is now 0
				j.EligibleTime = now
			}
			if j.IsObserved {
				u.RecordBlock(j, u.Limits.FindViolation(&j.Attributes, u.Limits.IdleLimits(j.Owner), limits.Hard))
			}
		}
	}
	return needsRanking
}

// buildSoftQueue sets Soft to the waiting jobs that have a reservation or that their soft running and idle limits admit, in
// priority order, and recounts the idle usage with them. It omits the jobs that are wider than the cluster or that
// REJECTNEGPRIOJOBS rejects. It takes out of the index each job that an idle limit may no longer block.
func (e *Queues) buildSoftQueue() {
	u := &e.units
	u.Limits.ClearIdleUsage()
	e.softBuffer = e.softBuffer[:0]
	e.iterator.ResetWithGroups(u.Queue.Ranked(), u.Queue.IdleLimitedGroups(), e.softFilter)
	for j := e.iterator.Next(); j != nil; j = e.iterator.Next() {
		if j.IsIndexed {
			u.Queue.UnindexJob(e.iterator.Current)
		}
		if j.State == job.Waiting && j.RequestedCores() <= u.Timeline.TotalCores && !e.IsPriorityRejected(j) && e.tryAdmitJob(j, limits.Soft) {
			e.softBuffer = append(e.softBuffer, j)
		}
	}
	e.Soft = e.softBuffer
}

// IsPriorityRejected reports whether REJECTNEGPRIOJOBS excludes a job from both queues.
func (e *Queues) IsPriorityRejected(j *job.Job) bool {
	return e.units.Settings.RejectsNegativePriority && j.Priority < 0
}

// ExceedsFairshareCap reports whether a fairshare cap excludes a job from every filtered queue.
func (e *Queues) ExceedsFairshareCap(j *job.Job) bool {
	return e.units.Settings.HasFairshareCaps && e.units.Fairshare.FindExceededCap(j, e.units.Clock.Now) != nil
}

// recordFilterFailure resets the EligibleTime of a job that a filter has excluded, under JOBPRIOACCRUALPOLICY
// FULLPOLICY only.
func (e *Queues) recordFilterFailure(j *job.Job) {
	if e.units.Settings.AccrualPolicy == parameters.AccrueFullPolicy {
		j.EligibleTime = e.units.Clock.Now
	}
}

// tryAdmitJob tests a job against its running and idle limits at level and, if it passes, counts it against the idle limits. A
// job with a reservation always passes. It sets IsIdleLimited if a hard idle limit blocks the job, and clears it if the job
// passes.
func (e *Queues) tryAdmitJob(j *job.Job, level limits.Level) (isAdmitted bool) {
	enforcer := e.units.Limits
	switch {
	case j.IsReserved():
	case enforcer.HasIdleLimits() && !enforcer.IsWithin(&j.Attributes, enforcer.IdleLimits(j.Owner), level):
		if level == limits.Hard {
			j.IsIdleLimited = true
		}
		return false
	case level == limits.Hard && !enforcer.IsWithinHardLimitsAt(j.SortKey(), &j.Attributes, j.Owner):
		return false
	case level == limits.Soft && !enforcer.CanStart(j, limits.Soft):
		return false
	}
	if enforcer.HasIdleLimits() {
		j.IsIdleLimited = false
		enforcer.AddIdleUsage(j)
	}
	return true
}

// mayEnterHardQueue reports whether a job in subtree may be within its hard running and idle limits.
func (e *Queues) mayEnterHardQueue(group *queue.Group, subtree *queue.Subtree) bool {
	u := &e.units
	return u.Limits.IsWithin(&subtree.Min, u.Limits.IdleLimits(group.Owner), limits.Hard) &&
		u.Limits.IsWithinHardLimitsAt(u.Priorities.GetBestSortKey(&subtree.Bounds), &subtree.Min, group.Owner)
}

// mayEnterSoftQueue reports whether a job in subtree may be within its soft running and idle limits.
func (e *Queues) mayEnterSoftQueue(group *queue.Group, subtree *queue.Subtree) bool {
	enforcer := e.units.Limits
	return enforcer.IsWithin(&subtree.Min, enforcer.IdleLimits(group.Owner), limits.Soft) &&
		enforcer.IsWithin(&subtree.Min, group.Limits, limits.Soft)
}

// FilterHardQueue returns the jobs of the hard queue that their running limits at level and their fairshare caps
// allow to start. It refreshes their CachedWait, and releases the reservation of a job above a limit. The result may
// include jobs that have started, and is valid until the next filter of a queue.
func (e *Queues) FilterHardQueue(level limits.Level) []*job.Job {
	return e.filterJobs(&e.filterBuffer, e.Hard, level, nil)
}

// RunLastFilter is the filter that ends Maui's iteration. Of the jobs in the hard queue, it releases the reservation
// of those above a soft limit, and refreshes the CachedWait of the others. With maySkipJobs it visits only the
// reserved jobs, where that gives the same result.
func (e *Queues) RunLastFilter(maySkipJobs bool) {
	u := &e.units
	// Under idle limits, a reserved job may be in the soft queue only, and this filter does not see it.
	if u.Timeline.Config.HasPreemptors || u.Limits.HasSoftAboveHard() || u.Limits.HasIdleLimits() || !maySkipJobs {
		e.FilterHardQueue(limits.Soft)
		return
	}
	e.partitionBuffer = append(e.partitionBuffer[:0], u.Timeline.ReservedJobs...)
	e.filterJobs(&e.filterBuffer, e.partitionBuffer, limits.Soft, nil)
}

// FilterSoftQueue returns the jobs of the soft queue that their soft running limits and their fairshare caps allow to
// start. It refreshes their CachedWait, and releases the reservation of a job above a limit. The result is valid
// until the next filter of a queue.
func (e *Queues) FilterSoftQueue() []*job.Job {
	return e.filterJobs(&e.filterBuffer, e.Soft, limits.Soft, nil)
}

// FilterForPartition returns those of jobs that are still within their running limits at level. It refreshes their
// CachedWait, and releases the reservation of a job above a limit. jobs passed a filter at usageVersion, and may be
// returned unchanged if no job has started since, so the caller must still check that each accepts partition. With
// isDefaultOnly it may omit the jobs with another default partition.
func (e *Queues) FilterForPartition(jobs []*job.Job, usageVersion uint64, level limits.Level, partition *timeline.Partition, isDefaultOnly bool) []*job.Job {
	u := &e.units
	if isDefaultOnly && u.Limits.HasLimits() && len(u.Timeline.Partitions) > 1 {
		// The filter must not release the reservations of jobs with another default partition.
		e.partitionBuffer = append(e.partitionBuffer[:0], jobs...)
		jobs = slices.DeleteFunc(e.partitionBuffer, func(j *job.Job) bool { return !j.Owner.HasDefaultPartition(partition.Index) })
	}
	if usageVersion == u.Limits.UsageVersion() && !u.Timeline.Config.HasPreemptors && !e.isUnoptimized {
		return jobs
	}
	return e.filterJobs(&e.partitionBuffer, jobs, level, partition)
}

// needsFilter reports whether the cluster has limits, preemptors or fairshare caps. Without them, filtering a queue
// that has just been built has no effect.
func (e *Queues) needsFilter() bool {
	return e.units.Limits.HasLimits() || e.units.Timeline.Config.HasPreemptors || e.units.Settings.HasFairshareCaps
}

// filterJobs returns, in buffer, the waiting jobs that are within their running limits at level and their fairshare caps, and may
// use partition, which may be nil. It refreshes their CachedWait, and releases the reservation of a job
// above a limit. Without needsFilter it returns jobs unchanged, so the caller must still check each job's
// state and partition.
func (e *Queues) filterJobs(buffer *[]*job.Job, jobs []*job.Job, level limits.Level, partition *timeline.Partition) []*job.Job {
	if !e.needsFilter() {
		return jobs
	}
	u := &e.units
	kept := (*buffer)[:0]
	for _, j := range jobs {
		switch {
		case j.State != job.Waiting || partition != nil && !partition.Accepts(j):
		case !u.Limits.CanStart(j, level):
			if level == limits.Hard {
				e.recordFilterFailure(j)
			}
			if j.IsReserved() {
				u.Timeline.RemoveReservation(j)
				u.Timeline.Tracker.Invalidate()
			}
		case e.ExceedsFairshareCap(j):
			e.recordFilterFailure(j)
		default:
			j.CachedWait = u.Clock.Now - j.EligibleTime
			kept = append(kept, j)
		}
	}
	*buffer = kept
	return kept
}

// KeepWaitingJobs returns the jobs of a filtered queue that are still waiting. The result is valid until the next
// filter of a queue.
func (e *Queues) KeepWaitingJobs(filtered []*job.Job) []*job.Job {
	e.filterBuffer = append(e.filterBuffer[:0], filtered...)
	return slices.DeleteFunc(e.filterBuffer, func(j *job.Job) bool { return j.State != job.Waiting })
}

// MergeUnindexedJobs inserts jobs that have left the index into the hard queue and into filtered, in priority order. It may
// overwrite filtered, and returns the merged list, which is valid until the next filter of a queue.
func (e *Queues) MergeUnindexedJobs(filtered, unindexed []*job.Job) []*job.Job {
	if len(unindexed) == 0 {
		return filtered
	}
	merge := func(jobs []*job.Job) []*job.Job {
		jobs = append(jobs, unindexed...)
		slices.SortFunc(jobs, job.CompareByPriority)
		return jobs
	}
	e.Hard = merge(e.Hard)
	if !e.units.Limits.HasLimits() {
		e.Soft = e.Hard
	}
	if !e.needsFilter() {
		return e.Hard
	}
	e.filterBuffer = merge(filtered)
	return e.filterBuffer
}
