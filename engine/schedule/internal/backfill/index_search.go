package backfill

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/queue"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// indexSearch is a pass's traversal of the queue index. Until it preempts, a pass only reduces capacity,
// so a subtree that cannot fit is dropped for the rest of the pass, and one traversal serves all windows.
type indexSearch struct {
	groups        []*queue.Group // those that may be backfilled in the partition
	hasPreemptors bool           // among groups
	subtrees      queue.Heap     // those that may fit, by shortest walltime
	startVersion  uint64         // the tracker version at the start of the traversal
	failures      []classFailure // by queue.Subtree.ClassID

	capacity  timeline.Capacity // of the last window in which indexed jobs were tried, or else of the cluster
	histogram timeline.Histogram

	minSortKey job.SortKey // the jobs up to this key have been tried in the current window; 0 if none
	maxSortKey job.SortKey // BACKFILLDEPTH excludes the jobs after this key from the current window

	// These are bound once, because creating a method value allocates.
	windowSelection queue.Selection
	depthFilter     queue.Predicate
}

// classFailure is the last job of an equivalence class that found no capacity.
type classFailure struct {
	version  uint64
	walltime int64
	sortKey  job.SortKey
}

// selectGroups sets the search's groups to those of the queue index whose jobs may be backfilled in the partition.
func (b *Backfiller) selectGroups() {
	b.search.groups = b.search.groups[:0]
	b.search.hasPreemptors = false
	for _, group := range b.units.Queue.Groups() {
		if !group.Owner.IsNoBackfill && group.Owner.CanUsePartition(b.partition.Index) {
			b.search.groups = append(b.search.groups, group.GetSizeOrder())
			b.search.hasPreemptors = b.search.hasPreemptors || group.Owner.IsPreemptor
		}
	}
}

// restartSearch discards the traversal of the queue index, with its postponed subtrees and recorded failures, and begins one at
// the root of each selected group.
func (b *Backfiller) restartSearch() {
	t := b.units.Timeline
	s := &b.search
	s.startVersion = t.Tracker.Version()
	s.subtrees = s.subtrees[:0]
	b.iterator.Postponed = b.iterator.Postponed[:0]
	if len(s.groups) > 0 {
		s.capacity.SetFrom(t.FreeHistogram())
	}
	for _, group := range s.groups {
		if group.Root != nil {
			b.addCandidateSubtree(group, group.Root)
		}
	}
}

// addCandidateSubtree adds a subtree of the queue index to the traversal, unless none of its jobs can fit.
func (b *Backfiller) addCandidateSubtree(group *queue.Group, subtree *queue.Subtree) {
	if b.mayFitSubtree(group, subtree) {
		b.search.subtrees.Push(queue.Entry{Key: uint64(subtree.Min.Walltime), Group: group, Subtree: subtree})
	}
}

// mayPassFilter reports whether the smallest request in subtree is no wider than the partition, and within the hard running
// limits.
func (b *Backfiller) mayPassFilter(group *queue.Group, subtree *queue.Subtree) bool {
	enforcer := b.units.Limits
	switch {
	case subtree.Min.Tasks > b.partition.Cores:
		return false
	case subtree.Job != nil: // this pass may have brought an owner of a shared group to a limit
		return enforcer.CanStart(subtree.Job, limits.Hard)
	default:
		return len(group.Limits) == 0 || enforcer.IsWithin(&subtree.Min, group.Limits, limits.Hard)
	}
}

// mayFitSubtree reports whether the smallest request in subtree is within the partition's size and the hard limits,
// fits the free cores for its walltime, and is shorter than the last equivalent job that failed. False prunes the
// subtree. For a preemptor only the size and the limits count.
func (b *Backfiller) mayFitSubtree(group *queue.Group, subtree *queue.Subtree) bool {
	s := &b.search
	if s.hasPreemptors && group.Owner.IsPreemptor {
		return b.mayPassFilter(group, subtree)
	}
	if !s.capacity.MayFit(&subtree.Min) {
		return false
	}
	if !b.profiles.getClusterProfile().mayFit(&subtree.Min, b.units.Timeline.Clock.Now) || !b.mayPassFilter(group, subtree) {
		return false
	}
	if int(subtree.ClassID) < len(s.failures) {
		if failure := &s.failures[subtree.ClassID]; failure.version >= s.startVersion && subtree.Min.Walltime >= failure.walltime {
			return false
		}
	}
	return subtree.Pool == nil || b.profiles.mayFitPool(&subtree.Min, subtree.Pool)
}

// mayCountTowardDepth reports whether a job in subtree may count against BACKFILLDEPTH in the current window.
func (b *Backfiller) mayCountTowardDepth(group *queue.Group, subtree *queue.Subtree) bool {
	return b.window.fits(&subtree.Min) && b.mayPassFilter(group, subtree)
}

// isSubtreeInWindow reports whether a job in subtree may be due in the current window: it fits, is within
// BACKFILLDEPTH, has not been tried there, and is not a preemptor that is known to fail.
func (b *Backfiller) isSubtreeInWindow(group *queue.Group, subtree *queue.Subtree) bool {
	s := &b.search
	priorities := b.units.Priorities
	return b.window.fits(&subtree.Min) && (!s.hasPreemptors || !group.Owner.IsPreemptor || !b.hasPreemptorFailed(subtree)) &&
		(b.depth <= 0 || priorities.GetBestSortKey(&subtree.Bounds) <= s.maxSortKey) &&
		(s.minSortKey == 0 || priorities.ComputeWorstSortKey(&subtree.Bounds) > s.minSortKey)
}

// hasPreemptorFailed reports whether the preemptors in subtree cannot start: since the last start or preemption, an
// equivalent one with no greater walltime and no lower priority has found neither capacity nor victims.
func (b *Backfiller) hasPreemptorFailed(subtree *queue.Subtree) bool {
	if int(subtree.ClassID) >= len(b.search.failures) {
		return false
	}
	failure := &b.search.failures[subtree.ClassID]
	return failure.version == b.units.Timeline.Tracker.Version() && subtree.Min.Walltime >= failure.walltime &&
		b.units.Priorities.GetBestSortKey(&subtree.Bounds) >= failure.sortKey
}

// findMinIndexedWalltime returns the shortest walltime of the indexed jobs that may fit, or bound if that is less. It
// expands the subtrees of the traversal as far as needed, and drops those that cannot fit.
func (b *Backfiller) findMinIndexedWalltime(bound int64) int64 {
	heap := &b.search.subtrees
	for len(*heap) > 0 && (*heap)[0].Subtree.Min.Walltime < bound {
		entry := (*heap)[0]
		switch {
		case !b.mayFitSubtree(entry.Group, entry.Subtree):
			heap.Pop()
		case entry.Subtree.Job != nil:
			return entry.Subtree.Min.Walltime
		default:
			heap.Pop()
			for _, child := range entry.Subtree.Expand() {
				b.addCandidateSubtree(entry.Group, child)
			}
		}
	}
	return bound
}

// resetWindowIterator starts a traversal of listed, and of the indexed jobs after minSortKey that may fit the window. It moves
// their subtrees from search.subtrees to the iterator.
func (b *Backfiller) resetWindowIterator(listed []*job.Job, minSortKey job.SortKey) {
	s := &b.search
	s.minSortKey = minSortKey
	b.iterator.Reset(listed, s.windowSelection)
	if len(s.subtrees) > 0 {
		b.updateWindowCapacity()
	}
	for len(s.subtrees) > 0 && s.subtrees[0].Subtree.Min.Walltime <= b.window.getDuration() {
		entry := s.subtrees.Pop()
		b.iterator.AddSubtree(entry.Group, entry.Subtree)
	}
}

// updateWindowCapacity recounts the free cores of the window's nodes, against which the traversal tests the indexed
// jobs.
func (b *Backfiller) updateWindowCapacity() {
	b.units.Timeline.CountFreeCores(&b.search.histogram, b.window.nodes)
	b.search.capacity.SetFrom(&b.search.histogram)
}

// recordIndexedAttempt follows an attempt to start j, the iterator's current job. It takes j out of the index if j no longer
// waits. If hasFailed, which means that the attempt found no capacity and changed nothing, it records the failure for the
// equivalent jobs. Otherwise, or if j has node sets, it postpones j to the next window.
func (b *Backfiller) recordIndexedAttempt(j *job.Job, hasFailed bool) {
	s := &b.search
	entry := b.iterator.Current
	switch {
	case j.State != job.Waiting:
		b.units.Queue.UnindexEligibleJob(entry)
		if b.mayPreempt() { // it may be requeued and tried again
			i, _ := slices.BinarySearchFunc(b.candidates, j, job.CompareByPriority)
			b.candidates = slices.Insert(b.candidates, i, j)
		}
	case hasFailed && j.Pool.NodeSets == nil:
		for len(s.failures) <= int(entry.Subtree.ClassID) {
			s.failures = append(s.failures, classFailure{})
		}
		s.failures[entry.Subtree.ClassID] = classFailure{version: b.units.Timeline.Tracker.Version(), walltime: j.Walltime, sortKey: j.SortKey()}
	default:
		b.iterator.Postponed = append(b.iterator.Postponed, entry)
		if j.PolicyOverride.WillBeActive() {
			b.units.Queue.ClearAlwaysReservable(j) // so that no iteration is skipped while the override lasts
		}
	}
}
