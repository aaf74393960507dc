// Package replay loads or generates a workload and simulates it, on one cluster or on several variants of one.
package replay

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/compile/workload/loader"
	"github.com/qpolicy/qpolicy/compile/workload/synthetic"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/coverage"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// ErrNoNodes reports a site that cannot be simulated because it has no nodes.
var ErrNoNodes = errors.New("the site has no nodes: add its nodes file or the output of pbsnodes")

// maxSyntheticJobCount bounds the memory of a simulation, which needs about 1 GiB for each million jobs.
const maxSyntheticJobCount = 5_000_000

// Source selects a workload and says how to run it.
type Source struct {
	FS       fs.FS
	Path     string // a workload in FS; "" for a synthetic one
	Admitted bool   // skip Torque's admission and routing
	Seed     uint64 // of a synthetic workload
	JobCount uint   // of a synthetic workload
	Scenario Scenario

	// StartMonitor, if set, is called before runCount simulations of jobCount jobs each. It returns a
	// function, or nil, that takes the total number of submitted jobs, and one to call at the end.
	StartMonitor func(jobCount, runCount int) (reportProgress func(int), stop func())
}

// Result is one simulation.
type Result struct {
	Workload    *workload.Workload
	Run         *engine.SimulationResult
	Limitations Limitations
	Trace       *Trace // nil unless a job was traced

	input   *input
	fullRun *engine.SimulationResult // Run, with the jobs that were carried into the period
}

// Limitations lists the known ways in which a simulation differs from the real cluster. It does not reference
// the jobs, so it can outlive them.
type Limitations struct {
	IsSlurmOnly bool // the policy targets Slurm, and the simulator models Maui
	IsSynthetic bool
	Seed        uint64
	Skipped     []workload.SkippedRecords
	Notes       []string       // of the workload
	Unsupported []diag.Related // settings that the simulator ignores
	Overflows   []engine.TableOverflow
}

// Trace identifies the job whose wait Result.Run.Holds records.
type Trace struct {
	JobIndex int
	Walltime policy.Duration // after Maui's defaults
}

// Summarize computes the statistics of the run, with the logged waits if the workload has them.
func (r *Result) Summarize() *metrics.Summary {
	return metrics.Summarize(r.Run, r.Workload.StartTimes)
}

// GetLoad returns the factor by which the arrival rate was scaled.
func (r *Result) GetLoad() float64 { return r.input.source.Scenario.GetLoad() }

// IsSuccessful reports whether the traced job ran or, without one, whether every job ran.
func (r *Result) IsSuccessful() bool {
	if r.Trace != nil {
		return r.Run.Reasons[r.Trace.JobIndex] == nil
	}
	return !slices.ContainsFunc(r.Run.Reasons, func(jobReason *reason.Reason) bool { return jobReason != nil })
}

// Simulate loads or generates the workload, applies the scenario, and runs it on cluster. If tracedJobID is not "", it
// records why that job waits.
func (s Source) Simulate(cluster *policy.Cluster, tracedJobID string) (*Result, error) {
	jobs, err := s.loadWorkload(cluster)
	if err != nil {
		return nil, err
	}
	jobs.ApplySiteDefaults(cluster)
	input, err := s.applyScenario(jobs)
	if err != nil {
		return nil, err
	}
	tracedIndex := -1
	if tracedJobID != "" {
		if tracedIndex, err = input.findJob(tracedJobID); err != nil {
			return nil, err
		}
	}
	reportProgress, stop := s.startMonitor(len(input.scaled.Jobs), 1)
	defer stop()
	result := input.simulate(cluster, engine.Options{Why: tracedJobID, Progress: reportProgress})
	if tracedIndex >= 0 {
		config := result.Run.Config
		job := &result.Run.Jobs[tracedIndex]
		result.Trace = &Trace{JobIndex: tracedIndex, Walltime: config.ResolveWalltime(job, config.ResolveProfile(job))}
	}
	return result, nil
}

// startMonitor calls s.StartMonitor. If that is nil, reportProgress is nil and stop does nothing.
func (s Source) startMonitor(jobCount, runCount int) (reportProgress func(int), stop func()) {
	if s.StartMonitor == nil {
		return nil, func() {}
	}
	return s.StartMonitor(jobCount, runCount)
}

// loadWorkload reads the workload at s.Path or, if that is "", generates a synthetic one for cluster. It returns ErrNoNodes if cluster has
// no node.
func (s Source) loadWorkload(cluster *policy.Cluster) (*workload.Workload, error) {
	if cluster.Nodes.Len() == 0 {
		return nil, ErrNoNodes
	}
	if s.Path != "" {
		return loader.Load(s.FS, s.Path)
	}
	if s.JobCount > maxSyntheticJobCount {
		return nil, fmt.Errorf("--count is %d, and a synthetic workload may have at most %d jobs", s.JobCount, maxSyntheticJobCount)
	}
	jobs := synthetic.Generate(cluster, s.Seed, int(s.JobCount))
	if len(jobs.Jobs) == 0 {
		return nil, errors.New("cannot generate a synthetic workload: no queue can run a job; see qpolicy check, or give --jobs")
	}
	return jobs, nil
}

// listUnsupportedSettings returns the settings that the simulator ignores.
func listUnsupportedSettings(config *maui.Config) []diag.Related {
	settings := coverage.ListUnsupported(config.Cluster, schema.Simulation)
	var related []diag.Related
	for _, unsupported := range settings {
		related = append(related, diag.Related{Range: unsupported.Range, Message: unsupported.String()})
	}
	return related
}
