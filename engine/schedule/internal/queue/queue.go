// Package queue holds the jobs that Maui has received, and yields them in priority order.
//
// A job is either listed or indexed. Every iteration ranks all listed jobs. When many jobs wait, those
// that no scheduling pass reaches move into an index, a tree for each Group of owners, in which
// one test rules out a whole subtree. The index affects only the running time.
package queue

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/priority"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// Queue is the jobs that have arrived and not finished.
type Queue struct {
	timeline   *timeline.Timeline
	priorities *priority.Calculator
	limits     *limits.Enforcer

	listed []*job.Job // in submission order; jobs that need no rank stay until the next RankJobs
	ranked []*job.Job
	sorter rankSorter
	index  index

	waitingCount  int
	deferredCount int
}

// New returns an empty queue. It starts to index jobs when more than indexThreshold are listed.
func New(t *timeline.Timeline, priorities *priority.Calculator, enforcer *limits.Enforcer, indexThreshold int) Queue {
	return Queue{timeline: t, priorities: priorities, limits: enforcer, index: newIndex(indexThreshold)}
}

// AddJob adds a job that is Waiting or Running.
func (q *Queue) AddJob(j *job.Job) {
	q.insertListed(j)
	q.adjustStateCount(j.State, 1)
}

// insertListed inserts a job by its ID, so that a job that Torque has held keeps its position.
func (q *Queue) insertListed(j *job.Job) {
	if count := len(q.listed); count == 0 || q.listed[count-1].ID < j.ID {
		q.listed = append(q.listed, j)
		return
	}
	i, _ := slices.BinarySearchFunc(q.listed, j, job.CompareByID)
	q.listed = slices.Insert(q.listed, i, j)
}

// SetState changes a job's state, and the counts of waiting and deferred jobs. A Removed job leaves the list at the
// next RankJobs or Compact.
func (q *Queue) SetState(j *job.Job, state job.State) {
	q.adjustStateCount(j.State, -1)
	j.State = state
	q.adjustStateCount(state, 1)
}

// adjustStateCount adds delta to the count of the jobs in state, if that is Waiting or Deferred.
func (q *Queue) adjustStateCount(state job.State, delta int) {
	switch state {
	case job.Waiting:
		q.waitingCount += delta
	case job.Deferred:
		q.deferredCount += delta
	}
}

// WaitingCount returns the number of jobs in the Waiting state.
func (q *Queue) WaitingCount() int { return q.waitingCount }

// HasPendingJobs reports whether some job is Waiting or Deferred.
func (q *Queue) HasPendingJobs() bool { return q.waitingCount+q.deferredCount > 0 }

// Listed returns the jobs outside the index, in submission order and in any state. The slice is the queue's own.
func (q *Queue) Listed() []*job.Job { return q.listed }

// Ranked returns the result of the last RankJobs.
func (q *Queue) Ranked() []*job.Job { return q.ranked }

// needsNoRank reports whether a job can be dropped from the list. A running job needs a priority only
// if it may be preempted.
func (q *Queue) needsNoRank(j *job.Job) bool {
	return j.State == job.Removed || j.State == job.Running && !q.timeline.Config.HasPreemptors
}

// Compact drops the removed jobs from the list, and without preemptors the running ones.
func (q *Queue) Compact() { q.listed = slices.DeleteFunc(q.listed, q.needsNoRank) }

// RankJobs updates the priorities of the listed jobs that are not deferred, and sorts them into Ranked. It first
// drops the removed jobs from the list, and without preemptors the running ones.
func (q *Queue) RankJobs() {
	q.priorities.IncrementGeneration()
	q.sorter.reset(len(q.ranked))
	keptCount := 0
	for i, j := range q.listed {
		if q.needsNoRank(j) {
			continue
		}
		if keptCount != i {
			q.listed[keptCount] = j
		}
		if j.State != job.Deferred {
			q.priorities.UpdatePriority(j)
			q.sorter.add(job.MakeSortKey(j.Priority, int32(keptCount)), j.LastRank) // list indexes are in ID order
		}
		keptCount++
	}
	clear(q.listed[keptCount:])
	q.listed = q.listed[:keptCount]

	keys := q.sorter.sortKeys()
	listed := q.listed
	ranked := slices.Grow(q.ranked[:0], len(keys))[:len(keys)]
	for i, key := range keys {
		j := listed[key.ID()]
		j.LastRank = int32(i + 1)
		ranked[i] = j
	}
	q.ranked = ranked
}

// RefreshAllWaits sets the CachedWait of every waiting job, as if it had passed a filter at time t.
func (q *Queue) RefreshAllWaits(t int64) {
	for _, j := range q.listed {
		if j.State == job.Waiting {
			j.CachedWait = t - j.EligibleTime
		}
	}
	for _, group := range q.ListAllGroups() {
		group.refreshWaits(t)
	}
}
