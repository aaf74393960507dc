package backfill

import (
	"cmp"
	"math"
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/allocation"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
)

// fillWindow tries to start each candidate and indexed job that fits the current window, in the order of BACKFILLPOLICY. jobs
// is the pass's whole list, against which BACKFILLDEPTH counts. Under JOBPRIOACCRUALPOLICY FULLPOLICY it first resets the
// EligibleTime of those of jobs that fit but are at a hard limit.
func (b *Backfiller) fillWindow(jobs []*job.Job) {
	if b.resetsWaits {
		b.resetBlockedJobs(jobs)
	}
	if b.mayPreempt() {
		jobs = b.candidates // all eligible jobs, and the formerly indexed ones that have started
	}
	b.search.maxSortKey = b.findDepthLimit(jobs)
	b.visitCount += len(b.candidates)
	b.windowJobs = b.windowJobs[:0]
	for _, j := range b.candidates {
		if j.State == job.Waiting && b.window.fits(&j.Attributes) && j.SortKey() <= b.search.maxSortKey {
			b.windowJobs = append(b.windowJobs, j)
		}
	}
	if b.isChunkingActive() {
		b.windowJobs = slices.DeleteFunc(b.windowJobs, func(j *job.Job) bool { return !b.units.Limits.CanStart(j, limits.Hard) })
	}
	if b.bestFitMetric != nil {
		if slices.ContainsFunc(b.windowJobs, func(j *job.Job) bool { return j.Owner.IsPreemptor }) {
			b.runBestFitWithPreemptors()
			return
		}
		slices.SortStableFunc(b.windowJobs, func(x, y *job.Job) int {
			return cmp.Compare(b.bestFitMetric(&y.Attributes), b.bestFitMetric(&x.Attributes))
		})
	}
	b.tryJobsInOrder()
}

// resetBlockedJobs resets the EligibleTime of the jobs that fit the window and that earlier starts have
// brought to a hard limit.
func (b *Backfiller) resetBlockedJobs(jobs []*job.Job) {
	for _, j := range jobs {
		if j.State == job.Waiting && b.partition.Accepts(j) && b.window.fits(&j.Attributes) && !b.units.Limits.CanStart(j, limits.Hard) {
			j.EligibleTime = b.units.Timeline.Clock.Now
		}
	}
}

// findDepthLimit returns the sort key of the last job that BACKFILLDEPTH admits to the current window, or the
// greatest key if the depth is not reached. If it is, it forces the evaluation of the next iteration.
func (b *Backfiller) findDepthLimit(jobs []*job.Job) job.SortKey {
	if b.depth <= 0 {
		return math.MaxUint64
	}
	count := 0
	b.iterator.ResetWithGroups(jobs, b.search.groups, b.search.depthFilter)
	for j := b.iterator.Next(); j != nil; j = b.iterator.Next() {
		if !b.window.fits(&j.Attributes) || !b.isEligible(j) || !b.units.Limits.CanStart(j, limits.Hard) {
			continue
		}
		count++
		if count == b.depth {
			b.units.Timeline.Tracker.Invalidate() // a job that stops fitting admits another
			return j.SortKey()
		}
	}
	return math.MaxUint64
}

// tryJobsInOrder tries once to start each of windowJobs and each indexed job that may fit the window, except those that
// BFCHUNKSIZE excludes. It updates the window after each start, records each failure, and restarts the traversal of the index
// when a start or a preemption may have changed which jobs fit.
func (b *Backfiller) tryJobsInOrder() {
	t := b.units.Timeline
	mayPreempt := b.mayPreempt()
	initialRequeueCount := b.starter.RequeueCount()
	requeueCount := initialRequeueCount
	needsFullProbe := false
	isChunking := b.isChunkingActive()
	minCores := 0
	b.resetWindowIterator(b.windowJobs, 0)
	for j := b.iterator.Next(); j != nil; j = b.iterator.Next() {
		if j.RequestedCores() < minCores {
			continue
		}
		version := t.Tracker.Version()
		result := allocation.NoCapacity
		isTried := j.RequestedCores() <= b.window.cores && b.units.Limits.CanStart(j, limits.Hard)
		if isTried {
			result = b.tryStart(j)
		}
		if isChunking && result != allocation.Allocated && j.RequestedCores() >= b.chunking.minCores {
			minCores = b.chunking.minCores
		}
		switch {
		case mayPreempt && t.Tracker.Version() != version:
			needsFullProbe = true // victims may have freed other nodes
		case result == allocation.Allocated:
			for _, allocated := range j.Allocations {
				b.window.probeNode(allocated.Node)
			}
		case result == allocation.NoCapacity && b.isFailureMonotonic(j):
			j.BackfillFailedAt = version
		}
		if result == allocation.Allocated && b.bestFitMetric != nil {
			b.window.cores -= j.RequestedCores()
		}
		if result == allocation.Allocated && len(b.search.groups) > 0 {
			b.updateWindowCapacity()
		}
		hasChanged := t.Tracker.Version() != version
		if j.IsIndexed {
			b.recordIndexedAttempt(j, isTried && result == allocation.NoCapacity && !hasChanged)
		}
		// A preemption frees cores, and any start may give a victim to a preemptor that has failed.
		if mayPreempt && hasChanged && (b.starter.RequeueCount() != requeueCount || b.search.hasPreemptors) {
			requeueCount = b.starter.RequeueCount()
			clear(b.failedWalltimes)
			b.restartSearch()
			b.resetWindowIterator(b.iterator.RemainingListed(), j.SortKey())
		}
		if t.FreeCoreCount() == 0 && !mayPreempt && !b.DisablePruning {
			return
		}
	}
	if needsFullProbe {
		b.window.probePartition(b.partition)
	}
	if requeueCount != initialRequeueCount {
		t.Tracker.IncrementVersion() // the next window may have nodes that this one lacked
		b.restartSearch()
	}
}

// isFailureMonotonic reports whether a job that finds no capacity is certain to find none on fewer nodes: it is no preemptor,
// and has no node sets.
func (b *Backfiller) isFailureMonotonic(j *job.Job) bool {
	return !j.Owner.IsPreemptor && j.Pool.NodeSets == nil
}

// tryStart tries to start a job in the current window. With EnableFailureCache it records a lack of capacity, and makes no
// attempt if an equivalent job of at most the same walltime has found none. That cache does not apply to a preemptor, or to a
// job with several parts or with node sets.
func (b *Backfiller) tryStart(j *job.Job) allocation.Result {
	t := b.units.Timeline
	if b.failedWalltimes == nil || j.MultiRequest != nil || !b.isFailureMonotonic(j) || !t.FreeCapacity().MayFit(&j.Attributes) {
		return b.starter.TryStart(j, b.partition, b.window.nodes, b.policy)
	}
	key := t.MakeEquivalenceKey(j)
	if walltime, hasFailed := b.failedWalltimes[key]; hasFailed && walltime <= j.Walltime {
		return allocation.NoCapacity
	}
	result := b.starter.TryStart(j, b.partition, b.window.nodes, b.policy)
	if result == allocation.NoCapacity {
		b.failedWalltimes[key] = j.Walltime
	}
	return result
}

// runBestFitWithPreemptors starts the jobs of a window that has a preemptor, highest BACKFILLMETRIC first. Maui seeks
// capacity for each job that beats the best so far, and again for the winner. Every search may requeue jobs, so none
// can be skipped.
func (b *Backfiller) runBestFitWithPreemptors() {
	requeueCount := b.starter.RequeueCount()
	for best := b.takeBestFit(); best != nil; best = b.takeBestFit() {
		if b.starter.TryStart(best, b.partition, b.window.nodes, b.policy) == allocation.Allocated {
			b.window.cores -= best.RequestedCores()
		}
	}
	if b.starter.RequeueCount() != requeueCount {
		clear(b.failedWalltimes)
	}
	b.window.probePartition(b.partition)
}

// takeBestFit removes from windowJobs the job with the highest BACKFILLMETRIC that finds capacity, and returns it, or nil. A
// job with several parts is tested only against its hard limits and the window's cores. It also removes the jobs that it finds
// unable to start. The search for a preemptor's capacity may requeue running jobs.
func (b *Backfiller) takeBestFit() *job.Job {
	var best *job.Job
	kept := b.windowJobs[:0]
	for _, j := range b.windowJobs {
		if j.State != job.Waiting || j.RequestedCores() > b.window.cores {
			continue
		}
		if best == nil || b.bestFitMetric(&j.Attributes) > b.bestFitMetric(&best.Attributes) {
			if !b.units.Limits.CanStart(j, limits.Hard) {
				continue
			}
			if j.MultiRequest == nil && !b.starter.AcquireCapacity(j, b.partition, b.window.nodes, b.policy) {
				continue
			}
			best = j
		}
		kept = append(kept, j)
	}
	b.windowJobs = slices.DeleteFunc(kept, func(j *job.Job) bool { return j == best })
	return best
}
