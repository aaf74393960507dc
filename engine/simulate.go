package engine

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/engine/feasibility"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Options configures a simulation. With the zero value, all nodes are up and every job is submitted through Torque.
type Options struct {
	// Admitted skips Torque's admission: each job is already in the queue that it names.
	Admitted bool
	// Requests holds each job's qsub request, which can specify more than a Job. If it is nil,
	// NewRequest derives the requests from the jobs.
	Requests []*policy.Request
	// Groups holds the secondary groups of users, by user name.
	Groups map[string][]string
	// Why is the ID of the job whose wait is traced in SimulationResult.Holds.
	Why string
	// Down holds the names of the nodes that are down.
	Down []string
	// Progress is called periodically with the number of jobs submitted so far.
	Progress func(submittedCount int)
}

// SimulationResult is the result of Simulate. Jobs, Outcomes, Reasons and Admissions are in workload order.
type SimulationResult struct {
	Config    *maui.Config
	Jobs      []policy.Job // as admitted: in their last queue, with its defaults
	Outcomes  []schedule.Outcome
	Reasons   []*reason.Reason        // why a job never ran; nil for one that ran
	Holds     []schedule.WaitInterval // of the job that Options.Why names, from its submission to its start
	Overflows []TableOverflow
	// Admissions holds Torque's outcome for each of Options.Requests, given the other jobs on the server.
	Admissions []torque.Outcome
}

// Simulate schedules jobs on an initially empty cluster, and modifies neither. If the cluster's
// ServerComponent is not loaded, the jobs are treated as admitted.
func Simulate(cluster *policy.Cluster, jobs []policy.Job, options Options) *SimulationResult {
	return New(cluster).Simulate(jobs, options)
}

// Simulate schedules jobs on the initially empty cluster, and does not modify them. If the cluster's ServerComponent is not
// loaded, the jobs are treated as admitted. The result's Jobs is jobs itself if they are treated as admitted.
func (e *Engine) Simulate(jobs []policy.Job, options Options) *SimulationResult {
	result := &SimulationResult{Config: e.Maui, Jobs: jobs, Reasons: make([]*reason.Reason, len(jobs))}
	scheduleOptions := schedule.Options{DownNodes: e.Maui.FindNodes(options.Down), AdministrativeReservations: e.Maui.ListDatedReservations(0), Progress: options.Progress}
	if !options.Admitted && e.Maui.Cluster.LoadedComponents.Has(policy.ServerComponent) {
		result.Jobs = slices.Clone(jobs)
		result.Admissions = make([]torque.Outcome, len(options.Requests))
		scheduleOptions.Admission = newAdmissionController(e.Torque, result, &options)
	}
	if options.Why != "" {
		if jobIndex := slices.IndexFunc(jobs, func(job policy.Job) bool { return job.ID == options.Why }); jobIndex >= 0 {
			scheduleOptions.Trace = &schedule.Trace{JobIndex: jobIndex}
		}
	}
	result.Outcomes = e.simulator.Simulate(result.Jobs, scheduleOptions)
	result.explainUnstartedJobs(feasibility.NewCache(e.Feasibility))
	if scheduleOptions.Trace != nil {
		result.Holds = result.completeTrace(scheduleOptions.Trace)
	}
	result.Overflows = result.findOverflows()
	return result
}

// explainUnstartedJobs sets the reason of each admitted job that never ran: the same as Explain's if
// the job is infeasible, and otherwise the scheduler's result.
func (r *SimulationResult) explainUnstartedJobs(cache *feasibility.Cache) {
	reasonByResult := map[schedule.JobResult]*reason.Reason{}
	for i := range r.Outcomes {
		jobResult := r.Outcomes[i].Result
		if jobResult == schedule.Ran || jobResult == schedule.NotAdmitted {
			continue
		}
		if reasonByResult[jobResult] == nil {
			reasonByResult[jobResult] = &reason.Reason{Code: reason.Code(jobResult.Name()), Message: "job " + jobResult.String()}
		}
		job := applySchedulerDefaults(cache.Cluster, &r.Jobs[i])
		why := cache.FindInfeasibility(job)
		if why == nil && jobResult == schedule.Starved {
			why = cache.GetResult(job).FailureCause
		}
		r.Reasons[i] = cmp.Or(why, reasonByResult[jobResult])
	}
}

// applySchedulerDefaults returns job or, if it has no queue or no node specification, a copy with the scheduler's defaults.
func applySchedulerDefaults(cluster *policy.Cluster, job *policy.Job) *policy.Job {
	if job.Queue == "" || len(job.Nodes) == 0 {
		job = new(*job)
	}
	if job.Queue == "" {
		job.Queue = string(setting.Server.DefaultQueue.Get(cluster.Server))
	}
	if len(job.Nodes) == 0 {
		job.Nodes = policy.NodeSpec{{Count: 1, PPN: 1}}
	}
	return job
}

// completeTrace returns the traced job's wait intervals. If the job never ran, they end with its
// reason; if it was infeasible from its submission, that reason is the only interval.
func (r *SimulationResult) completeTrace(trace *schedule.Trace) []schedule.WaitInterval {
	intervals := trace.Intervals
	cause := r.Reasons[trace.JobIndex]
	if cause == nil {
		return intervals
	}
	jobResult := r.Outcomes[trace.JobIndex].Result
	isInfeasible := jobResult != schedule.NotAdmitted && cause.Code != reason.Code(jobResult.Name())
	final := schedule.WaitInterval{From: r.Jobs[trace.JobIndex].Submit, Code: reason.CanNeverRun, Message: cause.Message, Range: cause.Range}
	if len(intervals) == 0 || isInfeasible {
		return []schedule.WaitInterval{final}
	}
	final.From = intervals[len(intervals)-1].Until
	if final.From == 0 { // the last interval never ends
		return intervals
	}
	return append(intervals, final)
}
