package queue

import "github.com/qpolicy/qpolicy/engine/schedule/internal/job"

// Predicate reports whether a subtree may contain a job of interest. False prunes the subtree. For a
// leaf, the result decides whether its job is yielded.
type Predicate func(*Group, *Subtree) bool

// Selection says which indexed jobs an Iterator yields, and in which order.
type Selection struct {
	Filter Predicate
	IsDue  Predicate                   // optional: a subtree that passes Filter but not IsDue goes to Postponed
	Metric func(*job.Attributes) int64 // optional: sorts before the priority, highest first; non-negative and monotonic
}

// Iterator merges a sorted list of jobs with selected jobs of the index. It expands a subtree only when
// one of its jobs may be next, so its cost depends on the number of jobs taken, not on the index size.
type Iterator struct {
	// Current is the leaf of the last indexed job that Next returned.
	Current Entry
	// Postponed collects the subtrees that were not due. Reset clears it.
	Postponed []Entry

	queue     *Queue
	selection Selection
	listed    []*job.Job
	nextIndex int // in listed
	heap      Heap
	singleJob [1]*job.Job // the list of HasIndexedJobBefore
}

// NewIterator returns an exhausted iterator over q.
func NewIterator(q *Queue) Iterator { return Iterator{queue: q} }

// Reset starts a traversal of listed, which must be in the order of selection. It includes no indexed job until AddSubtree is
// called. It also tightens the priority bounds of the subtrees that earlier traversals have expanded.
func (it *Iterator) Reset(listed []*job.Job, selection Selection) {
	it.queue.tightenExpandedSubtrees()
	it.selection = selection
	it.listed = listed
	it.nextIndex = 0
	it.heap = it.heap[:0]
	it.Postponed = it.Postponed[:0]
}

// ResetWithGroups starts a traversal in priority order of listed and the jobs of groups that pass filter.
func (it *Iterator) ResetWithGroups(listed []*job.Job, groups []*Group, filter Predicate) {
	it.Reset(listed, Selection{Filter: filter})
	for _, group := range groups {
		if group.Root != nil {
			it.AddSubtree(group, group.Root)
		}
	}
}

// HasIndexedJobBefore reports whether a job of groups that passes filter sorts before the listed job j. It ends the
// current traversal.
func (it *Iterator) HasIndexedJobBefore(j *job.Job, groups []*Group, filter Predicate) bool {
	it.singleJob[0] = j
	it.ResetWithGroups(it.singleJob[:], groups, filter)
	return it.Next() != j
}

// AddSubtree adds the selected jobs of a subtree to the traversal.
func (it *Iterator) AddSubtree(group *Group, subtree *Subtree) {
	if it.selectOrPostpone(group, subtree) {
		it.heap.Push(it.makeEntry(group, subtree))
	}
}

// RemainingListed returns the listed jobs that Next has not returned.
func (it *Iterator) RemainingListed() []*job.Job { return it.listed[it.nextIndex:] }

// Next returns the next job, or nil. An indexed job has its Priority set, and stays in the index.
func (it *Iterator) Next() *job.Job {
	if len(it.heap) > 0 {
		if j := it.popIndexedJob(); j != nil {
			return j
		}
	}
	if it.nextIndex == len(it.listed) {
		return nil
	}
	it.nextIndex++
	return it.listed[it.nextIndex-1]
}

// tieMargin is the difference in priority below which the bounds of a Subtree rarely separate two jobs.
const tieMargin = 2

// IsStillTied reports whether a job has left the index because its priority was close to lastPriority, that of the
// last job that a priority pass reached, and is still close. Indexing it again would not pay.
func IsStillTied(j *job.Job, lastPriority int64) bool {
	return j.WasTied && j.Priority >= lastPriority-2*tieMargin
}

// UnindexTiedJobs ends a traversal in priority order, whose filter must admit only eligible jobs. If that had to expand many
// subtrees, it takes the next few jobs out of the index and sets their WasTied, down to tieMargin below lastPriority, the
// priority of the last job that the pass reached. Every search would otherwise descend to them again.
func (it *Iterator) UnindexTiedJobs(lastPriority int64) {
	x := &it.queue.index
	if len(x.expanded) <= x.threshold/4 {
		return
	}
	it.listed = it.listed[:it.nextIndex]
	for it.queue.waitingCount-x.jobCount < x.threshold/2+1 {
		j := it.Next()
		if j == nil || j.Priority < lastPriority-tieMargin {
			return
		}
		j.WasTied = true
		it.queue.UnindexEligibleJob(it.Current)
	}
}

// popIndexedJob returns the first selected job of the index if it sorts before the next listed job, or nil. It sets
// Current and the job's Priority.
func (it *Iterator) popIndexedJob() *job.Job {
	bound := Entry{metric: -1}
	if it.nextIndex < len(it.listed) {
		j := it.listed[it.nextIndex]
		bound = Entry{metric: it.evaluateMetric(&j.Attributes), Key: uint64(j.SortKey())}
	}
	for len(it.heap) > 0 && it.heap[0].isBefore(&bound) {
		entry := it.heap.Pop()
		if !it.selectOrPostpone(entry.Group, entry.Subtree) { // jobs may have started since it was pushed
			continue
		}
		for entry.Subtree != nil && entry.Subtree.Job == nil {
			entry = it.expandEntry(entry, &bound)
		}
		if entry.Subtree != nil {
			it.Current = entry
			entry.Subtree.Job.Priority = job.SortKey(entry.Key).Priority()
			return entry.Subtree.Job
		}
	}
	return nil
}

// expandEntry pushes the selected children of parent onto the heap. If one of them sorts before both bound and the
// rest of the heap, it returns that child instead of pushing it; otherwise it returns the zero Entry.
func (it *Iterator) expandEntry(parent Entry, bound *Entry) Entry {
	var first Entry
	it.queue.index.expanded = append(it.queue.index.expanded, parent.Subtree)
	for _, child := range parent.Subtree.Expand() {
		if !it.selectOrPostpone(parent.Group, child) {
			continue
		}
		entry := it.makeEntry(parent.Group, child)
		if first.Subtree == nil || entry.isBefore(&first) {
			first, entry = entry, first
		}
		if entry.Subtree != nil {
			it.heap.Push(entry)
		}
	}
	if first.Subtree == nil || first.isBefore(bound) && (len(it.heap) == 0 || first.isBefore(&it.heap[0])) {
		return first
	}
	it.heap.Push(first)
	return Entry{}
}

// selectOrPostpone returns true if a subtree passes Filter and IsDue. It adds one that passes only
// Filter to Postponed.
func (it *Iterator) selectOrPostpone(group *Group, subtree *Subtree) bool {
	if !it.selection.Filter(group, subtree) {
		return false
	}
	if it.selection.IsDue != nil && !it.selection.IsDue(group, subtree) {
		it.Postponed = append(it.Postponed, Entry{Group: group, Subtree: subtree})
		return false
	}
	return true
}

// makeEntry returns the heap entry of a subtree, with the best metric and sort key that any of its jobs can have.
func (it *Iterator) makeEntry(group *Group, subtree *Subtree) Entry {
	return Entry{
		metric:  it.evaluateMetric(&subtree.Max),
		Key:     uint64(it.queue.priorities.GetBestSortKey(&subtree.Bounds)),
		Group:   group,
		Subtree: subtree,
	}
}

// evaluateMetric returns the selection's Metric for attributes, or 0 if it has none.
func (it *Iterator) evaluateMetric(attributes *job.Attributes) int64 {
	if it.selection.Metric == nil {
		return 0
	}
	return it.selection.Metric(attributes)
}
