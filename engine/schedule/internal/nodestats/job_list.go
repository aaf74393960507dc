package nodestats

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
)

// jobList is Maui's list of the jobs on a node. A new job takes the first vacated slot and truncates
// the list there, which hides the later jobs until the next iteration.
type jobList struct {
	slots  []*job.Job // nil where a job has ended
	hidden []*job.Job
}

// isVisible reports whether Maui sees the job in the node's list, which it does not while the job is hidden.
func (l *jobList) isVisible(j *job.Job) bool { return slices.Contains(l.slots, j) }

// remove vacates the job's slot, or drops the job from the hidden ones.
func (l *jobList) remove(j *job.Job) {
	if i := slices.Index(l.slots, j); i >= 0 {
		l.slots[i] = nil
	}
	l.hidden = slices.DeleteFunc(l.hidden, func(other *job.Job) bool { return other == j })
}

// addToJobList puts a job in the first vacated slot of a node's list, or else at its end. Like Maui it truncates the
// list after that slot, which hides the later jobs until RestoreHiddenJobs.
func (t *Table) addToJobList(node int32, j *job.Job) {
	list := &t.nodes[node].jobs
	if vacated := slices.Index(list.slots, nil); vacated >= 0 {
		for _, later := range list.slots[vacated:] {
			if later != nil {
				list.hidden = append(list.hidden, later)
				t.nodesWithHiddenJobs = append(t.nodesWithHiddenJobs, node)
			}
		}
		list.slots = list.slots[:vacated]
	}
	list.slots = append(list.slots, j)
}

// GetJobSlots returns the jobs that Maui sees on a node, with nil for each vacated slot.
func (t *Table) GetJobSlots(node int32) []*job.Job { return t.nodes[node].jobs.slots }

// CountJobs returns a node's JOBCOUNT: the jobs that Maui sees there, without the hidden ones. The table must track jobs.
func (t *Table) CountJobs(node int32) int {
	count := 0
	for _, j := range t.GetJobSlots(node) {
		if j != nil {
			count++
		}
	}
	return count
}

// HasHiddenJobs reports whether a job start has truncated some node's job list, so that Maui does not see all its
// jobs.
func (t *Table) HasHiddenJobs() bool { return len(t.nodesWithHiddenJobs) > 0 }

// RestoreHiddenJobs adds the hidden jobs to their lists again, in submission order, as Maui does at
// the start of an iteration. That can hide other jobs.
func (t *Table) RestoreHiddenJobs() {
	nodes := t.nodesWithHiddenJobs
	t.nodesWithHiddenJobs = nil
	slices.Sort(nodes)
	for _, node := range slices.Compact(nodes) {
		list := &t.nodes[node].jobs
		jobs := slices.DeleteFunc(slices.Concat(list.slots, list.hidden), func(j *job.Job) bool { return j == nil })
		slices.SortFunc(jobs, job.CompareByID)
		for _, j := range jobs {
			if i := slices.Index(list.hidden, j); i >= 0 {
				list.hidden = slices.Delete(list.hidden, i, i+1)
				t.addToJobList(node, j)
			}
		}
	}
}
