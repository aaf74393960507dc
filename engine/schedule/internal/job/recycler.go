package job

import "github.com/qpolicy/qpolicy/engine/schedule/internal/slab"

// Recycler supplies jobs, and reuses the memory of those that have finished.
type Recycler struct {
	finished []*Job // in the current iteration, so the queues may still list them
	pool     slab.Pool[Job]
}

// NewJob returns a zero Job.
func (r *Recycler) NewJob() *Job { return r.pool.New() }

// RecordFinish lets NewJob return j after the next call of ReleaseFinished.
func (r *Recycler) RecordFinish(j *Job) { r.finished = append(r.finished, j) }

// ReleaseFinished lets NewJob reuse the jobs that were passed to RecordFinish. Call it only when no unit will read
// those jobs again.
func (r *Recycler) ReleaseFinished() {
	r.pool.Release(r.finished...)
	r.finished = r.finished[:0]
}
