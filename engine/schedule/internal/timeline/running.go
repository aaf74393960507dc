package timeline

import (
	"cmp"
	"iter"
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
)

// RunningJobs is the list of running jobs. It is sorted by walltime end only on demand.
type RunningJobs struct {
	runs           []Run
	sortedCount    int // the length of the sorted prefix of runs
	buffer         []Run
	nextFinishTime int64
}

// Run is a running job.
type Run struct {
	WalltimeEnd int64
	finishTime  int64 // the iteration at which it actually ends
	Job         *job.Job
}

// Len returns the number of running jobs.
func (r *RunningJobs) Len() int { return len(r.runs) }

// NextFinishTime returns a time before which no job finishes, or simtime.Never.
func (r *RunningJobs) NextFinishTime() int64 { return r.nextFinishTime }

// All yields the running jobs.
func (r *RunningJobs) All() iter.Seq[*job.Job] {
	return func(yield func(*job.Job) bool) {
		for i := range r.runs {
			if !yield(r.runs[i].Job) {
				return
			}
		}
	}
}

// SortByWalltimeEnd merges the jobs that have started since the last call into the sorted prefix, and
// returns all runs in order.
func (r *RunningJobs) SortByWalltimeEnd() []Run {
	r.buffer = append(r.buffer[:0], r.runs[r.sortedCount:]...)
	slices.SortFunc(r.buffer, func(a, b Run) int { return cmp.Compare(a.WalltimeEnd, b.WalltimeEnd) })
	unmovedCount := r.sortedCount
	for i, added := range slices.Backward(r.buffer) {
		index, _ := slices.BinarySearchFunc(r.runs[:unmovedCount], added.WalltimeEnd, func(run Run, end int64) int {
			return cmp.Compare(run.WalltimeEnd, end)
		})
		copy(r.runs[index+i+1:], r.runs[index:unmovedCount])
		r.runs[index+i] = added
		unmovedCount = index
	}
	r.sortedCount = len(r.runs)
	return r.runs
}

// add appends a job that actually ends at the iteration finishTime.
func (r *RunningJobs) add(j *job.Job, finishTime int64) {
	r.runs = append(r.runs, Run{WalltimeEnd: j.StartTime + j.Walltime, finishTime: finishTime, Job: j})
	r.nextFinishTime = min(r.nextFinishTime, finishTime)
}

// remove removes j, which must be in the list. It does not update nextFinishTime, which stays a lower bound.
func (r *RunningJobs) remove(j *job.Job) {
	i := slices.IndexFunc(r.runs, func(run Run) bool { return run.Job == j })
	r.runs = slices.Delete(r.runs, i, i+1)
	if i < r.sortedCount {
		r.sortedCount--
	}
}

// removeFinished removes the jobs whose finish time is at most now, and passes each to onFinish.
func (r *RunningJobs) removeFinished(now int64, onFinish func(*job.Job)) {
	if r.nextFinishTime > now {
		return
	}
	runs := r.runs
	keptCount := 0
	sortedCount := r.sortedCount
	nextFinishTime := int64(simtime.Never)
	for i := 0; i < len(runs); i++ {
		first := i
		for ; i < len(runs) && runs[i].finishTime > now; i++ {
			nextFinishTime = min(nextFinishTime, runs[i].finishTime)
		}
		keptCount += copy(runs[keptCount:], runs[first:i])
		if i < sortedCount {
			r.sortedCount--
		}
		if i < len(runs) {
			onFinish(runs[i].Job)
		}
	}
	r.runs = runs[:keptCount]
	r.nextFinishTime = nextFinishTime
}
