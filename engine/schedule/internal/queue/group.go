package queue

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/priority"
)

// Group is one tree of indexed jobs whose owners have the same partitions, reservation bucket and QOS flags.
//
// A private group holds the jobs of the owners that also have the same priority terms and limits, so it
// can apply a limit to a whole subtree. Every iteration visits every group, so while their limits block
// none of their jobs, those owners keep the jobs in a shared group, to which no limit applies.
type Group struct {
	Owner  *job.Owner // any of them
	Root   *Subtree   // nil if the group has no indexed job
	Limits limits.Set // the running limits of a private group

	// Limits, with their usage at the start of the iteration and of the priority pass.
	IterationLimits, PassLimits limits.Set

	order treeOrder
	// sizeOrder holds the jobs of a group that is byPriorityTerms a second time, bySize. It is nil for any other group.
	sizeOrder *Group

	// The other fields belong to a private group.
	members        []*Subtree   // the leaves of its owners' indexed jobs, which are all in holder
	holder         *Group       // the group itself, or sharedGroup
	sharedGroup    *Group       // nil if the jobs cannot be shared
	watch          limits.Watch // active while the jobs are in sharedGroup
	unblockedCount int          // the consecutive iterations in which all of Root was within the soft limits
	candidateCount int          // used by IndexJobs
}

// GetSizeOrder returns a group with the same jobs whose tree suits a search for those that fit.
func (g *Group) GetSizeOrder() *Group { return cmp.Or(g.sizeOrder, g) }

// refreshWaits sets the CachedWait of each job in the group to its wait at time t.
func (g *Group) refreshWaits(t int64) {
	g.Root.refreshWaits(t)
	if g.sizeOrder != nil {
		g.sizeOrder.Root.refreshWaits(t)
	}
}

// finishInsertions brings the bounds of the group's trees up to date after attachMember.
func (g *Group) finishInsertions(priorities *priority.Calculator) {
	if g.Root != nil {
		g.Root.updateStaleAggregates(priorities)
		g.GetSizeOrder().Root.updateStaleAggregates(priorities)
	}
}

// sharingDelay is the number of unblocked iterations, for each job of a private group, after which visiting
// the group has cost as much as moving its jobs to the shared group and back.
const sharingDelay = 8

// resolveGroup returns an owner's private group, which it creates at the first call. It returns nil if the owner's
// jobs cannot be indexed, because their priority may decrease or a soft limit is above the hard one.
func (q *Queue) resolveGroup(owner *job.Owner) *Group {
	group, isKnown := q.index.groupByOwner[owner]
	if isKnown {
		return group
	}
	if runningLimits := q.limits.RunningLimits(owner); q.priorities.IsMonotonic(owner) && !runningLimits.HasSoftAboveHard() {
		sharedKey := fmt.Sprint(owner.ReservationBucket, owner.IsNoBackfill, owner.IsPreemptor, owner.Partitions, owner.Profile.DefaultPartition)
		privateKey := q.limits.AppendOwnerKey(fmt.Append(nil, sharedKey, " private ", q.priorities.GetTermsIndex(owner)), owner)
		group = q.getOrCreateGroup(string(privateKey), owner, byWalltimeAndSize, runningLimits)
		if len(q.limits.IdleLimits(owner)) == 0 && q.priorities.CanMixOwner(owner) {
			group.sharedGroup = q.getOrCreateSharedGroup(sharedKey, owner)
		}
	}
	q.index.groupByOwner[owner] = group
	return group
}

// getOrCreateSharedGroup returns the shared group for owner, among those with the given key. Where the wait alone ranks
// jobs, one tree serves all searches, which halves the cost of indexing.
func (q *Queue) getOrCreateSharedGroup(key string, owner *job.Owner) *Group {
	if q.priorities.IsWaitOnly(owner) {
		return q.getOrCreateGroup(key+" wait only", owner, bySize, nil)
	}
	group := q.getOrCreateGroup(key, owner, byPriorityTerms, nil)
	group.sizeOrder = q.getOrCreateGroup(key+" by size", owner, bySize, nil)
	return group
}

// getOrCreateGroup returns the group that is stored under key, and creates it from the other arguments if there is none.
func (q *Queue) getOrCreateGroup(key string, owner *job.Owner, order treeOrder, runningLimits limits.Set) *Group {
	group := q.index.groupByKey[key]
	if group == nil {
		group = &Group{Owner: owner, Limits: runningLimits, order: order, watch: limits.Watch{Owner: owner}}
		q.index.groupByKey[key] = group
	}
	return group
}

// selectGroup returns the group whose tree takes j, a new job of the owners of the group private. That is the group that holds
// their other indexed jobs. If there are none, it is the shared group if they have one and no soft limit blocks j, and
// otherwise private itself.
func (q *Queue) selectGroup(private *Group, j *job.Job) *Group {
	switch {
	case len(private.members) > 0:
		return private.holder
	case private.sharedGroup != nil && q.limits.CanStart(j, limits.Soft):
		return private.sharedGroup
	}
	return private
}

// attachMember inserts j, of equivalence class classID, into the trees of private.holder, and stores its leaf in
// private.members[index]. In a shared group the job's soft limits are watched from then on. firstTime is the time of the first
// iteration that may search the trees. The caller must call finishInsertions on the holder before any other use of it.
func (q *Queue) attachMember(private *Group, index int, j *job.Job, classID int32, firstTime int64) {
	group := private.holder
	if group.Root == nil {
		list := q.getGroupList(group)
		*list = append(*list, group)
	}
	insertLeaf := func(target *Group, memberIndex int) *Subtree {
		leaf := q.index.subtrees.New()
		leaf.Bounds = q.priorities.NewBounds(j, firstTime)
		leaf.ClassID = classID
		leaf.Pool = j.Pool
		leaf.Job = j
		leaf.key = makeTreeKey(target.order, j, classID, q.priorities)
		leaf.prefixLength = keyLength
		leaf.memberIndex = int32(memberIndex)
		target.Root = target.Root.insertLeaf(leaf, q)
		return leaf
	}
	leaf := insertLeaf(group, index)
	private.members[index] = leaf
	if group.sizeOrder != nil {
		leaf.twin = insertLeaf(group.sizeOrder, -1)
		leaf.twin.twin = leaf
	}
	if group != private {
		q.limits.ExtendWatch(&private.watch, &j.Attributes)
	}
}

// detachMember removes the job of leaf from the trees of group, and brings its EligibleTime and CachedWait up to date. A group
// that becomes empty leaves the list of non-empty groups. It does not change the members of the job's private group.
func (q *Queue) detachMember(group *Group, leaf *Subtree) {
	if leaf.twin != nil {
		group.sizeOrder.Root = group.sizeOrder.Root.removeLeaf(leaf.twin, q)
	}
	group.Root = group.Root.removeLeaf(leaf, q)
	leaf.SyncJob()
	if group.Root == nil {
		list := q.getGroupList(group)
		*list = slices.DeleteFunc(*list, func(other *Group) bool { return other == group })
	}
}

// removeMember removes the job of leaf from its trees and from private.members, where the last member takes its index. If none
// remains, it stops watching the soft limits of private.
func (q *Queue) removeMember(private *Group, leaf *Subtree) {
	if leaf.memberIndex < 0 {
		leaf = leaf.twin
	}
	q.detachMember(private.holder, leaf)
	last := len(private.members) - 1
	moved := private.members[last]
	moved.memberIndex = leaf.memberIndex
	private.members[leaf.memberIndex] = moved
	private.members = private.members[:last]
	if last == 0 {
		private.watch.Cancel()
	}
}

// moveMembers moves the indexed jobs of the owners of the group private from the trees that hold them now to those of target,
// which is private itself or its shared group. It rebuilds their priority bounds for the iterations from the time firstTime on,
// and invalidates iterators.
func (q *Queue) moveMembers(private, target *Group, firstTime int64) {
	source := private.holder
	private.holder = target
	for i, leaf := range private.members {
		q.detachMember(source, leaf)
		q.attachMember(private, i, leaf.Job, leaf.ClassID, firstTime)
	}
	target.finishInsertions(q.priorities)
}

// SeparateLimitedGroups moves the jobs of each owner for which a soft limit may now block a job from the shared group
// to its private group. Call it after usage has risen, before a priority pass or the queue filters. It invalidates
// iterators.
func (q *Queue) SeparateLimitedGroups() {
	q.limits.CancelExceededWatches(func(watch *limits.Watch) {
		private := q.index.groupByOwner[watch.Owner]
		private.IterationLimits = nil // no limit blocked its jobs when the iteration began
		private.unblockedCount = 0
		q.moveMembers(private, private, q.timeline.Clock.Now)
	})
}

// shareUnblockedGroups counts one more iteration for each private group that no soft limit blocks, and moves its jobs
// to the shared group once that count exceeds sharingDelay for each job. Call it once in each iteration.
func (q *Queue) shareUnblockedGroups() {
	for _, private := range slices.Backward(q.index.groups) { // a move changes only the later elements
		if private.sharedGroup == nil {
			continue
		}
		private.unblockedCount++
		if !q.limits.IsWithin(&private.Root.Max, private.Limits, limits.Soft) {
			private.unblockedCount = 0
		} else if private.unblockedCount > sharingDelay*len(private.members) {
			q.moveMembers(private, private.sharedGroup, q.timeline.Clock.Now)
		}
	}
}
