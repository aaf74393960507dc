package replay

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/replay/logmatch"
	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/policy"
)

// input holds a workload three times: whole, limited to the scenario's period, and with the period's arrivals scaled by the
// scenario's load. Those that do not differ share their jobs.
type input struct {
	source         Source
	whole          *workload.Workload
	period, scaled selection

	isSharedByVariants bool // a job that names no queue still needs each variant's default_queue
}

// applyScenario selects from jobs those of the scenario's period, and returns them both as logged and with their arrivals
// scaled by the scenario's load. It returns an error if the period has no job.
func (s Source) applyScenario(jobs *workload.Workload) (*input, error) {
	period, err := s.Scenario.selectPeriod(jobs)
	if err != nil {
		return nil, err
	}
	return &input{source: s, whole: jobs, period: period, scaled: s.Scenario.scaleArrivals(period)}, nil
}

// findJob returns the index that a job has in a Result. It returns an error if the workload lacks the job, or it is outside the period.
func (in *input) findJob(id string) (int, error) {
	hasID := func(job policy.Job) bool { return job.ID == id }
	index := slices.IndexFunc(in.scaled.Jobs, hasID) - in.scaled.carriedCount
	switch {
	case index >= 0:
		return index, nil
	case slices.ContainsFunc(in.whole.Jobs, hasID):
		return 0, fmt.Errorf("job %q was not submitted %s", id, in.source.Scenario.describePeriod())
	}
	return 0, fmt.Errorf("the workload has no job %q", id)
}

// runEngine simulates jobs on cluster. It skips Torque's admission if the jobs count as admitted, or cluster has no queue. In a
// Batch, a job without a queue gets the default_queue of cluster.
func (in *input) runEngine(cluster *policy.Cluster, jobs *workload.Workload, options engine.Options) *engine.SimulationResult {
	options.Admitted = in.source.Admitted || jobs.Admitted || cluster.Queues.Len() == 0
	options.Groups = jobs.Groups
	if in.isSharedByVariants {
		jobs = jobs.WithDefaultQueue(cluster)
	}
	return engine.Simulate(cluster, jobs.Jobs, options)
}

// simulate runs the scenario on cluster. The jobs carried over from before the period take part in the run, but are omitted from the
// result's Run and Workload.
func (in *input) simulate(cluster *policy.Cluster, options engine.Options) *Result {
	fullRun := in.runEngine(cluster, in.scaled.Workload, options)
	carriedCount := in.scaled.carriedCount
	run := new(*fullRun)
	run.Jobs = run.Jobs[carriedCount:]
	run.Outcomes = run.Outcomes[carriedCount:]
	run.Reasons = run.Reasons[carriedCount:]
	jobs := new(*in.scaled.Workload)
	jobs.Jobs = jobs.Jobs[carriedCount:]
	if jobs.StartTimes != nil {
		jobs.StartTimes = jobs.StartTimes[carriedCount:]
	}
	return &Result{
		Workload: jobs,
		Run:      run,
		Limitations: Limitations{
			IsSlurmOnly: cluster.Extensions != policy.Extensions{},
			IsSynthetic: in.source.Path == "",
			Seed:        in.source.Seed,
			Skipped:     jobs.Skipped,
			Notes:       jobs.Notes,
			Unsupported: listUnsupportedSettings(run.Config),
			Overflows:   run.Overflows,
		},
		input:   in,
		fullRun: fullRun,
	}
}

// MatchLog compares the simulated waits with the logged ones. If the arrival rate was scaled, it first runs another
// simulation at the logged rate. It returns nil if no job of the period has a logged wait.
func (r *Result) MatchLog() *logmatch.Report {
	period := r.input.period
	if period.StartTimes == nil {
		return nil
	}
	run := r.fullRun
	isExtraRun := r.GetLoad() != 1
	if isExtraRun {
		run = r.input.runEngine(run.Config.Cluster, period.Workload, engine.Options{})
	}
	return logmatch.Compare(logmatch.Input{
		Log:          r.input.whole,
		Run:          run,
		StartTimes:   period.StartTimes,
		CarriedCount: period.carriedCount,
		IsExtraRun:   isExtraRun,
		Unsupported:  r.Limitations.Unsupported,
	})
}
