package replay

import (
	"sync/atomic"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/policy"
)

// Batch runs the same requests on several variants of one cluster.
type Batch struct {
	input          *input
	reportProgress func(int) // may be nil
	stopMonitor    func()
	submittedCount atomic.Int64 // over all runs
}

// StartBatch loads the workload for runCount simulations, applies the scenario, and starts the progress monitor. It resolves
// the requests against baseline, so that every variant gets the same ones, and unless s.Admitted is set converts admitted jobs
// back to the requests that produced them. The caller must call Close.
func (s Source) StartBatch(baseline *policy.Cluster, runCount int) (*Batch, error) {
	jobs, err := s.loadWorkload(baseline)
	if err != nil {
		return nil, err
	}
	jobs.ResolveRequests(baseline)
	if !s.Admitted {
		jobs.RestoreRequests(baseline)
	}
	batch := &Batch{}
	if batch.input, err = s.applyScenario(jobs); err != nil {
		return nil, err
	}
	batch.input.isSharedByVariants = true
	batch.reportProgress, batch.stopMonitor = s.startMonitor(batch.CountJobs(), runCount)
	return batch, nil
}

// CountJobs returns the number of jobs in each simulation.
func (b *Batch) CountJobs() int { return len(b.input.scaled.Jobs) }

// Simulate runs the workload on one variant. It is safe for concurrent use.
func (b *Batch) Simulate(cluster *policy.Cluster) *Result {
	var options engine.Options
	if b.reportProgress != nil {
		previousCount := 0
		options.Progress = func(count int) {
			total := b.submittedCount.Add(int64(count - previousCount))
			previousCount = count
			b.reportProgress(int(total))
		}
	}
	return b.input.simulate(cluster, options)
}

// Close stops the progress monitor.
func (b *Batch) Close() { b.stopMonitor() }
