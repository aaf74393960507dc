package queue

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/slab"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// DefaultIndexThreshold is the number of listed jobs above which the index is faster.
const DefaultIndexThreshold = 128

type index struct {
	// The groups with a Root. In one with an idle limit, only the jobs that it blocks are indexed.
	groups, idleLimitedGroups []*Group

	jobCount         int
	mayProgressCount int // of the jobs for which mayProgressWithoutCapacity is true
	threshold        int
	minListedCount   int        // since jobs were last indexed
	recentlyRemoved  []*job.Job // by UnindexEligibleJob
	expanded         []*Subtree // by iterators, since tightenExpandedSubtrees
	subtrees         slab.Pool[Subtree]
	candidates       []*job.Job // used by IndexJobs

	groupByOwner map[*job.Owner]*Group // the private groups; nil for an owner whose jobs cannot be indexed
	groupByKey   map[string]*Group
	classIDs     map[classKey]int32
}

// classKey is what the jobs of one Subtree.ClassID have in common.
type classKey struct {
	timeline.EquivalenceKey
	isPreemptor bool
	accessKey   string // of a preemptor, which seeks victims also outside its pool
}

// newIndex returns an empty index, which takes jobs once more than threshold are listed.
func newIndex(threshold int) index {
	return index{
		threshold:    threshold,
		groupByOwner: map[*job.Owner]*Group{},
		groupByKey:   map[string]*Group{},
		classIDs:     map[classKey]int32{},
	}
}

// Groups returns the non-empty groups that have no idle limit.
func (q *Queue) Groups() []*Group { return q.index.groups }

// IdleLimitedGroups returns the non-empty groups whose jobs an idle limit blocks.
func (q *Queue) IdleLimitedGroups() []*Group { return q.index.idleLimitedGroups }

// ListAllGroups returns all non-empty groups.
func (q *Queue) ListAllGroups() []*Group {
	return append(slices.Clip(q.index.groups), q.index.idleLimitedGroups...)
}

// getGroupList returns the list of non-empty groups in which group belongs: that with an idle limit, or that without.
func (q *Queue) getGroupList(group *Group) *[]*Group {
	if len(q.limits.IdleLimits(group.Owner)) > 0 {
		return &q.index.idleLimitedGroups
	}
	return &q.index.groups
}

// IndexJobs moves the listed jobs that satisfy isIndexable into the index, if the list has grown enough since the last time. It
// leaves the jobs of small private groups in the list, where they are cheaper. It first moves the jobs of each private group
// that no limit has blocked for long enough to the shared group. Call it only at the end of an iteration.
func (q *Queue) IndexJobs(isIndexable func(*job.Job) bool) {
	q.shareUnblockedGroups()
	x := &q.index
	smallCount := x.threshold / 16
	minGrowth := x.threshold
	if x.jobCount > 0 {
		minGrowth = smallCount
	}
	listedCount := q.waitingCount - x.jobCount
	x.minListedCount = min(x.minListedCount, listedCount)
	if listedCount <= x.minListedCount+x.minListedCount/8+minGrowth {
		return
	}
	x.candidates = x.candidates[:0]
	for _, j := range q.listed {
		if !isIndexable(j) {
			continue
		}
		if group := q.resolveGroup(j.Owner); group != nil {
			group.candidateCount++
			x.candidates = append(x.candidates, j)
		}
	}
	for _, j := range x.candidates {
		private := x.groupByOwner[j.Owner]
		if group := q.selectGroup(private, j); group != private || private.Root != nil || private.candidateCount > smallCount {
			q.addToIndex(group, private, j)
		}
		private.candidateCount = 0
	}
	for _, j := range x.candidates {
		if j.IsIndexed {
			x.groupByOwner[j.Owner].holder.finishInsertions(q.priorities)
		}
	}
	q.listed = slices.DeleteFunc(q.listed, func(j *job.Job) bool { return j.IsIndexed })
	x.minListedCount = q.waitingCount - x.jobCount
}

// addToIndex makes a job a member of its private group, and inserts it into the tree of group. It forces the
// evaluation of the next iteration. The caller must remove the job from the list, and call group.finishInsertions.
func (q *Queue) addToIndex(group, private *Group, j *job.Job) {
	x := &q.index
	key := classKey{EquivalenceKey: q.timeline.MakeEquivalenceKey(j), isPreemptor: j.Owner.IsPreemptor}
	if key.isPreemptor {
		key.accessKey = j.Owner.AccessKey
	}
	classID, isKnown := x.classIDs[key]
	if !isKnown {
		classID = int32(len(x.classIDs) + 1)
		x.classIDs[key] = classID
	}
	private.holder = group
	private.members = append(private.members, nil)
	q.attachMember(private, len(private.members)-1, j, classID, q.timeline.Clock.Now+q.timeline.Clock.PollInterval)
	j.IsIndexed = true
	x.jobCount++
	if mayProgressWithoutCapacity(j) {
		x.mayProgressCount++
	}
	// The hard and soft queues would no longer change if the job came within a limit.
	q.timeline.Tracker.Invalidate()
}

// mayProgressWithoutCapacity reports whether a job can preempt or be deferred while it does not fit the free cores.
func mayProgressWithoutCapacity(j *job.Job) bool { return !j.IsAlwaysReservable || j.Owner.IsPreemptor }

// removeFromIndex removes the job of a leaf, and returns it with EligibleTime and CachedWait up to date.
func (q *Queue) removeFromIndex(leaf *Subtree) *job.Job {
	j := leaf.Job
	q.removeMember(q.index.groupByOwner[j.Owner], leaf)
	j.IsIndexed = false
	q.index.jobCount--
	if mayProgressWithoutCapacity(j) {
		q.index.mayProgressCount--
	}
	return j
}

// UnindexJob takes the job of a leaf entry out of the index. It lists the job again, unless it is removed, or is running on a
// cluster without preemptors.
func (q *Queue) UnindexJob(entry Entry) {
	if j := q.removeFromIndex(entry.Subtree); !q.needsNoRank(j) {
		q.insertListed(j)
	}
}

// UnindexEligibleJob moves a job that would have passed this iteration's queue filters from the index to the list. It
// refreshes the job's CachedWait, and records the job for TakeUnindexedJobs.
func (q *Queue) UnindexEligibleJob(entry Entry) {
	q.UnindexJob(entry)
	j := entry.Subtree.Job
	j.CachedWait = q.timeline.Clock.Now - j.EligibleTime
	q.index.recentlyRemoved = append(q.index.recentlyRemoved, j)
}

// TakeUnindexedJobs returns the jobs passed to UnindexEligibleJob since the last call. The result is
// valid until the next UnindexEligibleJob.
func (q *Queue) TakeUnindexedJobs() []*job.Job {
	jobs := q.index.recentlyRemoved
	q.index.recentlyRemoved = jobs[:0]
	return jobs
}

// UnindexAllJobs moves every indexed job back into the list.
func (q *Queue) UnindexAllJobs() {
	if q.index.jobCount == 0 {
		return
	}
	for _, group := range slices.Clone(q.ListAllGroups()) {
		for group.Root != nil {
			leaf := group.Root
			for leaf.Job == nil {
				leaf = leaf.children[0]
			}
			q.listed = append(q.listed, q.removeFromIndex(leaf))
		}
	}
	slices.SortFunc(q.listed, job.CompareByID)
}

// ClearAlwaysReservable clears IsAlwaysReservable on an indexed job, so that MayIndexedJobProgress is true while it
// is indexed.
func (q *Queue) ClearAlwaysReservable(j *job.Job) {
	if !mayProgressWithoutCapacity(j) {
		q.index.mayProgressCount++
	}
	j.IsAlwaysReservable = false
}

// MayIndexedJobProgress returns false if no indexed job can preempt or be deferred, and none fits capacity other than those
// that an idle limit blocks.
func (q *Queue) MayIndexedJobProgress(capacity *timeline.Capacity) bool {
	return q.index.mayProgressCount > 0 ||
		slices.ContainsFunc(q.index.groups, func(group *Group) bool { return group.GetSizeOrder().Root.mayFit(capacity) })
}

// ResetBlockedIndexedJobs applies to the index what building the hard queue does to a listed job: it
// resets EligibleTime if an idle limit blocks the job, or if the running jobs of higher priority leave it
// no room under a hard limit. It also sets each group's IterationLimits.
func (q *Queue) ResetBlockedIndexedJobs() {
	now := q.timeline.Clock.Now
	q.SeparateLimitedGroups()
	for _, group := range q.index.idleLimitedGroups {
		group.Root.resetEligibleTimes(now)
	}
	for _, group := range q.index.groups {
		owner := group.Owner
		group.IterationLimits = group.Limits.SnapshotInto(group.IterationLimits)
		group.Root.updateTopDown(q.priorities, func(s *Subtree) bool {
			if q.limits.IsWithin(&s.Max, group.IterationLimits, limits.Hard) ||
				q.limits.IsWithinHardLimitsAt(q.priorities.ComputeWorstSortKey(&s.Bounds), &s.Max, owner) {
				return true // no job is blocked
			}
			if q.limits.IsWithinHardLimitsAt(q.priorities.GetBestSortKey(&s.Bounds), &s.Min, owner) {
				return false // some jobs may be
			}
			s.resetEligibleTimes(now)
			return true
		})
	}
	q.priorities.IncrementGeneration()
}

// tightenExpandedSubtrees passes the bounds that searches have computed up the trees, so that the next
// search need not descend as far.
func (q *Queue) tightenExpandedSubtrees() {
	for _, subtree := range slices.Backward(q.index.expanded) {
		subtree.tighten(q.priorities)
	}
	q.index.expanded = q.index.expanded[:0]
}

// RefreshIndexedWaits applies to the index what the queue filters do to a listed job: it updates CachedWait if no idle limit
// blocks the job, and it was within its hard limits when the iteration began. It also tightens the priority bounds of the
// expanded subtrees. Call it at the end of an iteration, because each iteration ranks by the waits of the previous one.
func (q *Queue) RefreshIndexedWaits() {
	q.tightenExpandedSubtrees()
	for _, group := range q.index.groups {
		if len(group.Limits) == 0 {
			group.refreshWaits(q.timeline.Clock.Now)
			continue
		}
		group.Root.updateTopDown(q.priorities, func(s *Subtree) bool {
			if q.limits.IsWithin(&s.Max, group.IterationLimits, limits.Hard) {
				s.refreshWaits(q.timeline.Clock.Now)
				return true
			}
			return !q.limits.IsWithin(&s.Min, group.IterationLimits, limits.Hard)
		})
	}
}

// ExtendIndexedResets sets EligibleTime to endTime for each indexed job whose EligibleTime is now, because a limit blocks it.
// The iterations up to endTime, which the caller skips, would each reset it again.
func (q *Queue) ExtendIndexedResets(endTime int64) {
	now := q.timeline.Clock.Now
	for _, group := range q.ListAllGroups() {
		group.Root.updateTopDown(q.priorities, func(s *Subtree) bool {
			if s.Min.EligibleTime == now {
				s.resetEligibleTimes(endTime)
				return true
			}
			return s.Max.EligibleTime < now
		})
	}
}
