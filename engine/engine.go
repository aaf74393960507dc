// Package engine holds the entry points of the Torque and Maui model. Explain evaluates one request on
// an empty cluster, Simulate schedules a workload, and Decide and Forecast schedule a live snapshot.
// They combine packages torque, maui, feasibility and schedule, do no I/O, and read no clock.
package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/coverage"
	"github.com/qpolicy/qpolicy/engine/feasibility"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Engine holds a cluster's resolved configuration, for repeated queries. It is not safe for concurrent use.
type Engine struct {
	Torque      *torque.Server
	Maui        *maui.Config
	Feasibility *feasibility.Checker
	Coverage    *coverage.VerdictScope

	unavailableNodes *bitset.BitSet // those that the input reports as out of service
	simulator        *schedule.Simulator
}

// New resolves the configuration of cluster, which must not change afterwards.
func New(cluster *policy.Cluster) *Engine {
	config := maui.New(cluster)
	return &Engine{
		Torque:           torque.New(cluster),
		unavailableNodes: findUnavailableNodes(config),
		Maui:             config,
		Feasibility:      feasibility.New(config),
		simulator:        schedule.New(config),
		Coverage:         coverage.NewVerdictScope(config),
	}
}

// JobEvaluation is the Torque admission outcome and the Maui feasibility result for one qsub request,
// with all nodes up and idle.
type JobEvaluation struct {
	Request *policy.Request
	torque.Outcome

	// Job and Result are set only if the job is in an execution queue.
	Job policy.Job
	feasibility.Result

	// Uncertainty names an input that is unsupported or missing, and could change whether the job starts.
	// It is nil if there is none.
	Uncertainty *reason.Reason
	// Outage is set if the job can start, but not without nodes that the input reports as out of service.
	Outage *reason.Reason
}

// Explain submits request to an empty server, and checks whether Maui can start the job.
func (e *Engine) Explain(request *policy.Request) JobEvaluation {
	return e.EvaluateAdmittedJob(request, e.Torque.Submit(request))
}

// EvaluateAdmittedJob checks whether Maui can start the job of request on an empty cluster, given its Torque outcome,
// which may also be a rejection.
func (e *Engine) EvaluateAdmittedJob(request *policy.Request, outcome torque.Outcome) JobEvaluation {
	evaluation := JobEvaluation{Request: request, Outcome: outcome}
	if outcome.Status == torque.Queued {
		evaluation.Job = pbsjob.Read(request, outcome.Queue.Name, outcome.Group, outcome.Resources)
		evaluation.Result = e.CheckJob(&evaluation.Job)
	}
	e.qualifyVerdict(&evaluation)
	return evaluation
}

// CheckJob decides whether Maui ever starts an admitted job on an empty cluster, and on which nodes. It
// simulates the job where package feasibility cannot decide.
func (e *Engine) CheckJob(job *policy.Job) feasibility.Result {
	return e.checkJobWith(e.Feasibility, job, nil)
}

// checkJobWith decides whether Maui ever starts an admitted job without downNodes, which may be nil, and which
// checker must exclude too. It simulates the job where checker cannot decide.
func (e *Engine) checkJobWith(checker *feasibility.Checker, job *policy.Job, downNodes *bitset.BitSet) feasibility.Result {
	result := checker.CheckJob(job)
	if result.NeedsSimulation && !e.startsAlone(*job, downNodes) {
		result.Infeasibility = cmp.Or(result.FailureCause, &reason.Reason{
			Code:     reason.Starved,
			Resource: "nodes",
			Message:  fmt.Sprintf("Maui cannot allocate nodes for nodes=%s on an empty cluster, although the eligible nodes are large enough", job.Nodes),
			Help:     `request one part without "+", or check NODEALLOCATIONPOLICY, NODESETPOLICY and the RESOURCES of standing reservations`,
		})
		result.Nodes = nil
	}
	return result
}

// startsAlone reports whether a simulation of the admitted job alone ever starts it, without downNodes, which may be nil. It
// submits the job on a Sunday at 00:00, and a "+" request also whenever a standing reservation starts or ends in that week: Maui
// may be unable to reserve nodes for such a job, and then holds it after DEFERCOUNT deferrals. It ignores dated reservations.
func (e *Engine) startsAlone(job policy.Job, downNodes *bitset.BitSet) bool {
	startsIfSubmittedAt := func(submitTime int64) bool {
		return e.simulateBatch([]policy.Job{job}, submitTime, downNodes)[0].Result == schedule.Ran
	}
	return startsIfSubmittedAt(probeTime) || len(job.Nodes) > 1 && slices.ContainsFunc(e.listReservationChanges(probeTime), startsIfSubmittedAt)
}

// probeTime is when the engine submits the jobs that it simulates on an empty cluster: a Sunday at 00:00.
const probeTime = recurrence.FirstSunday + 100*int64(policy.Week)

// IsDeadlocked reports whether Maui never starts any of jobs, which are admitted, if all wait together on an empty cluster and
// none is held or too large. Jobs of equal priority rank in the given order. It ignores dated reservations.
func (e *Engine) IsDeadlocked(jobs []policy.Job) bool {
	outcomes := e.simulateBatch(slices.Clone(jobs), probeTime, nil)
	return !slices.ContainsFunc(outcomes, func(outcome schedule.Outcome) bool { return outcome.Result != schedule.Starved })
}

// simulateBatch sets the Submit of each of the admitted jobs to submitTime, and returns their outcomes on an empty cluster
// without downNodes, which may be nil. Only the results are exact, not the times.
func (e *Engine) simulateBatch(jobs []policy.Job, submitTime int64, downNodes *bitset.BitSet) []schedule.Outcome {
	for i := range jobs {
		jobs[i].Submit = submitTime
	}
	return e.simulator.Simulate(jobs, schedule.Options{CoarsensIdleTime: true, DelaysSizeHold: true, DownNodes: downNodes})
}

// listReservationChanges returns the sorted, distinct times in the week after weekStart at which a standing reservation starts or
// ends.
func (e *Engine) listReservationChanges(weekStart int64) []int64 {
	weekEnd := weekStart + int64(policy.Week)
	var times []int64
	for _, reservation := range e.Maui.Reservations {
		for day := weekStart; day < weekEnd; day += int64(policy.Day) {
			for _, instance := range reservation.ListInstances(day) {
				times = append(times, instance.Start, instance.End)
			}
		}
	}
	times = slices.DeleteFunc(times, func(time int64) bool { return time <= weekStart || time >= weekEnd })
	slices.Sort(times)
	return slices.Compact(times)
}

// IsRunnable reports whether the job starts in the model, with all nodes up. It disregards Uncertainty
// and Outage: a claim to a user needs Verdict.
func (e *JobEvaluation) IsRunnable() bool { return e.IsSchedulable() && e.Infeasibility == nil }

// FormatOutcome summarizes the evaluation in a phrase that can follow "the job is". It disregards Uncertainty and Outage.
func (e *JobEvaluation) FormatOutcome() string {
	switch {
	case e.IsRunnable():
		return "accepted, and can run"
	case e.StopCode() == reason.CrashesServer:
		return "accepted, then pbs_server crashes"
	case e.Status == torque.Rejected:
		return "rejected by qsub"
	case e.Status == torque.Dropped:
		return "accepted, then deleted"
	case e.Status == torque.Cycling:
		return "accepted, then routed for ever"
	case e.Status == torque.Forwarded:
		return "sent to another server"
	}
	return "accepted, then waits for ever"
}

// Reason returns the first reason that stops the job, or the zero Reason if it can run. It disregards Uncertainty and Outage:
// see VerdictReason.
func (e *JobEvaluation) Reason() reason.Reason {
	switch {
	case !e.IsSchedulable():
		return *e.StopReason()
	case e.Infeasibility != nil:
		cause := *e.Infeasibility
		cause.RequestRange = e.findResourceRange(cause.Resource)
		return cause
	}
	return reason.Reason{}
}

// findResourceRange returns the source range of the request or default from which Maui reads a
// Reason's resource.
func (e *JobEvaluation) findResourceRange(resource string) diag.Range {
	keys := &setting.Resource
	switch {
	case resource == "memory":
		return cmp.Or(keys.Pmem.GetRange(e.Resources), keys.Mem.GetRange(e.Resources))
	case resource == "vmem":
		return cmp.Or(keys.Pvmem.GetRange(e.Resources), keys.Vmem.GetRange(e.Resources))
	case resource == "nodes" && keys.Ncpus.Get(e.Resources) > 1:
		return keys.Ncpus.GetRange(e.Resources)
	case resource == "nodes" && pbsjob.UsesNeednodes(e.Resources):
		return keys.Neednodes.GetRange(e.Resources)
	}
	return e.Resources.GetRange(resource)
}
