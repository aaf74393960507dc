package queue

import (
	"math/bits"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/priority"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// Subtree is a node of a crit-bit tree of waiting jobs. Its Bounds cover all jobs below it. Updates of
// EligibleTime and CachedWait apply to a whole subtree, and reach its children lazily.
type Subtree struct {
	// The fields that every search reads come first, so that they share cache lines.
	children [2]*Subtree
	Job      *job.Job // nil unless it is a leaf

	// ClassID numbers the timeline.EquivalenceKey of its jobs from 1. It is 0 if their keys differ.
	ClassID            int32
	hasPendingRefresh  bool // refreshWaits has not reached the children
	isStale            bool // the aggregates omit some leaves: see insertLeaf
	pendingRefreshTime int64
	Pool               *job.NodePool // of its jobs; nil if ClassID is 0

	priority.Bounds

	key          treeKey  // of one of its jobs
	prefixLength int32    // the number of leading bits that the keys of its jobs share
	memberIndex  int32    // of a leaf, in the members of its private Group; -1 for one in a sizeOrder
	twin         *Subtree // of a leaf: the same job's leaf in the other tree of its Group, or nil
}

type treeKey [3]uint64

const keyLength = 192

// treeOrder is the order of a tree's leaves. Bounds are tight only for the attributes that it sorts by first.
type treeOrder int

const (
	byWalltimeAndSize treeOrder = iota // a compromise for a private group, whose one tree serves all searches and limits
	byPriorityTerms                    // to find the job with the highest priority
	bySize                             // to find the jobs that fit: within a class, the shortest walltime decides
)

// makeTreeKey returns a job's key in a tree of the given order. The order's own attributes come first, then the
// owner's priority terms, the walltime if it affects the priority, and the ID.
func makeTreeKey(order treeOrder, j *job.Job, classID int32, priorities *priority.Calculator) treeKey {
	magnitude := uint64(bits.Len64(uint64(j.Walltime)))
	class := uint64(min(j.TasksPerNode, 1<<10-1))<<48 | uint64(min(j.Tasks, 1<<24-1))<<24 | uint64(classID)
	key := treeKey{1: uint64(priorities.GetTermsIndex(j.Owner)) << 32, 2: uint64(j.ID)}
	if priorities.HasExpansionWeight(j.Owner) {
		key[1] |= uint64(j.Walltime)
	}
	switch order {
	case byWalltimeAndSize:
		key[0] = magnitude<<58 | class
	case bySize:
		key[0] = class<<6 | magnitude
	case byPriorityTerms:
	}
	return key
}

// getBit returns bit i, counting from the most significant.
func (k *treeKey) getBit(i int32) uint64 { return k[i>>6] >> (63 - i&63) & 1 }

// countCommonPrefix returns the number of leading bits in which two keys are equal.
func (k *treeKey) countCommonPrefix(other *treeKey) int32 {
	i := 0
	for i < len(k)-1 && k[i] == other[i] {
		i++
	}
	return int32(64*i + bits.LeadingZeros64(k[i]^other[i]))
}

// insertLeaf returns the root of the tree with leaf added. The receiver may be nil. It reuses nodes that have left
// their trees, so no traversal may be in progress. The tree allows only further insertions until
// updateStaleAggregates, which updates an ancestor once for all of them.
func (s *Subtree) insertLeaf(leaf *Subtree, q *Queue) *Subtree {
	if s == nil {
		return leaf
	}
	if length := s.key.countCommonPrefix(&leaf.key); length < s.prefixLength {
		parent := q.index.subtrees.New()
		parent.key = s.key
		parent.prefixLength = length
		side := leaf.key.getBit(length)
		parent.children[side] = leaf
		parent.children[1-side] = s
		parent.isStale = true
		return parent
	}
	if !s.isStale {
		s.propagateUpdates()
		s.isStale = true
	}
	side := leaf.key.getBit(s.prefixLength)
	s.children[side] = s.children[side].insertLeaf(leaf, q)
	return s
}

// removeLeaf returns the root of the tree without leaf, or nil. It updates the ancestors of leaf. Unless leaf is the root, it
// releases leaf and its parent for reuse by the next insertion.
func (s *Subtree) removeLeaf(leaf *Subtree, q *Queue) *Subtree {
	if s == leaf {
		return nil
	}
	s.propagateUpdates()
	side := leaf.key.getBit(s.prefixLength)
	s.children[side] = s.children[side].removeLeaf(leaf, q)
	if s.children[side] == nil {
		q.index.subtrees.Release(s, leaf)
		return s.children[1-side]
	}
	s.updateAggregates(q.priorities)
	return s
}

// updateAggregates recomputes Bounds, ClassID and Pool from the children.
func (s *Subtree) updateAggregates(priorities *priority.Calculator) {
	left, right := s.children[0], s.children[1]
	priorities.SetToUnion(&s.Bounds, &left.Bounds, &right.Bounds)
	s.ClassID = 0
	s.Pool = nil
	if left.ClassID == right.ClassID {
		s.ClassID = left.ClassID
		s.Pool = left.Pool
	}
}

// updateStaleAggregates calls updateAggregates, bottom up, on the nodes above the leaves that insertLeaf has added.
func (s *Subtree) updateStaleAggregates(priorities *priority.Calculator) {
	if s.isStale {
		s.children[0].updateStaleAggregates(priorities)
		s.children[1].updateStaleAggregates(priorities)
		s.updateAggregates(priorities)
		s.isStale = false
	}
}

// refreshWaits sets the CachedWait of each job in the subtree to its wait at time t. The change reaches the children at the
// next propagateUpdates.
func (s *Subtree) refreshWaits(t int64) {
	s.Min.CachedWait = t - s.Max.EligibleTime
	s.Max.CachedWait = t - s.Min.EligibleTime
	s.hasPendingRefresh = true
	s.pendingRefreshTime = t
}

// resetEligibleTimes sets the EligibleTime of each job in the subtree to t. The change reaches the children at the next
// propagateUpdates.
func (s *Subtree) resetEligibleTimes(t int64) {
	s.Min.EligibleTime = t
	s.Max.EligibleTime = t
}

// propagateUpdates passes the pending changes of EligibleTime and CachedWait from an inner node to its children. A reset of
// EligibleTime needs no flag: it leaves a range of one value, and a later refresh leaves a range of one CachedWait.
func (s *Subtree) propagateUpdates() {
	for _, child := range s.children {
		if s.hasPendingRefresh {
			child.refreshWaits(s.pendingRefreshTime)
		}
		if s.Min.CachedWait == s.Max.CachedWait {
			child.Min.CachedWait = s.Min.CachedWait
			child.Max.CachedWait = s.Min.CachedWait
		}
		if s.Min.EligibleTime == s.Max.EligibleTime {
			child.resetEligibleTimes(s.Min.EligibleTime)
		}
	}
	s.hasPendingRefresh = false
}

// updateTopDown calls apply from the root down, descends wherever apply returns false, and recomputes the bounds of
// those nodes. apply must return true for a leaf.
func (s *Subtree) updateTopDown(priorities *priority.Calculator, apply func(*Subtree) (isHandled bool)) {
	if apply(s) {
		return
	}
	s.propagateUpdates()
	s.children[0].updateTopDown(priorities, apply)
	s.children[1].updateTopDown(priorities, apply)
	s.updateAggregates(priorities)
}

// Expand brings the children of an inner node up to date, and returns them.
func (s *Subtree) Expand() [2]*Subtree {
	s.propagateUpdates()
	return s.children
}

// tighten lowers the priority bounds of an inner node to those of its children, unless it has left the tree.
func (s *Subtree) tighten(priorities *priority.Calculator) {
	if left, right := s.children[0], s.children[1]; left != nil && right != nil {
		priorities.Tighten(&s.Bounds, &left.Bounds, &right.Bounds)
	}
}

// SyncJob copies EligibleTime and CachedWait from a leaf to its job, and returns the job.
func (s *Subtree) SyncJob() *job.Job {
	s.Job.EligibleTime = s.Min.EligibleTime
	s.Job.CachedWait = s.Min.CachedWait
	return s.Job
}

// mayFit returns false if capacity can hold none of the jobs.
func (s *Subtree) mayFit(capacity *timeline.Capacity) bool {
	return capacity.MayFit(&s.Min) && (s.Job != nil || s.children[0].mayFit(capacity) || s.children[1].mayFit(capacity))
}
