package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/compile/doctor/rootcause"
	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/nodeview"
)

// Report is everything that the doctor command prints.
type Report struct {
	*Diagnosis
	Snapshot     *policy.Snapshot
	WaitingJobs  []waiting.Job // those that can start, then the eligible ones in priority order, then the others
	Nodes        []nodeview.View
	UnknownFiles []string // the inputs of no known type
	JobID        string   // if set, Causes and WaitingJobs are restricted to this job

	// IsHealthy means that the snapshot is complete, no cause is an error or a warning, and every wait is known to be transient.
	IsHealthy bool
}

// NewReport diagnoses a bundle, and explains each waiting job.
func NewReport(bundle *snapshot.Bundle) *Report {
	diagnosis := Diagnose(bundle)
	state := diagnosis.state
	report := &Report{
		Diagnosis:    diagnosis,
		Snapshot:     state.Snapshot,
		WaitingJobs:  applyRootCauses(state, diagnosis.Causes),
		Nodes:        nodeview.ListViews(state.Snapshot, state.Cluster),
		UnknownFiles: bundle.UnknownFiles,
	}
	report.IsHealthy = len(diagnosis.MissingOutputs) == 0 &&
		!slices.ContainsFunc(diagnosis.Causes, func(cause rootcause.Cause) bool { return cause.Severity > diag.Note }) &&
		report.CountWaitingJobs(waiting.Transient) == len(report.WaitingJobs)
	return report
}

// SelectJob restricts the report to one job. It returns an error if no input mentions the job. It modifies the
// report in either case, and clears IsHealthy.
func (r *Report) SelectJob(fullID string) error {
	id := policy.TrimServerName(fullID)
	r.JobID = id
	r.IsHealthy = false
	r.Causes = slices.DeleteFunc(r.Causes, func(cause rootcause.Cause) bool { return !slices.Contains(cause.Jobs, id) })
	r.WaitingJobs = slices.DeleteFunc(r.WaitingJobs, func(job waiting.Job) bool { return job.ID != id })
	if len(r.Causes) == 0 && r.Snapshot.Jobs.Get(id) == nil && r.Snapshot.MauiJobs.Get(id) == nil {
		return fmt.Errorf("there is no job %q in the output that was read", fullID)
	}
	return nil
}

// CountWaitingJobs returns the number of waiting jobs with the given status.
func (r *Report) CountWaitingJobs(status waiting.WaitStatus) int {
	count := 0
	for i := range r.WaitingJobs {
		if r.WaitingJobs[i].WaitStatus == status {
			count++
		}
	}
	return count
}

// applyRootCauses returns a copy of the waiting jobs in which the most severe of causes that names a job replaces the engine's
// reason: an error always, and a warning if the engine would start the job. An infeasible job, or one whose preemption fails,
// keeps its reason, and one that waits for nodes that are down gets their names as help. causes must be in descending order of
// severity.
func applyRootCauses(state *clusterstate.State, causes []rootcause.Cause) []waiting.Job {
	causeByJob := map[string]*rootcause.Cause{}
	for i, cause := range slices.Backward(causes) {
		repeatsWaitReason := cause.Rule == dependencyNeverMetRule.Name || cause.Rule == jobNotStartedRule.Name
		for _, id := range cause.Jobs {
			if cause.Severity > diag.Note && !repeatsWaitReason {
				causeByJob[id] = &causes[i]
			}
		}
	}
	downNodes := slices.DeleteFunc(slices.Clone(state.Cluster.Nodes.All()), func(node *policy.Node) bool {
		return !livestate.ClassifyNode(node, state.Snapshot).IsDown
	})
	jobs := slices.Clone(state.WaitingJobs)
	for i, job := range jobs {
		switch cause := causeByJob[job.ID]; {
		case job.IsInfeasible || job.HasCause(reason.PreemptionFails):
		case cause != nil && cause.Severity == diag.Error:
			jobs[i] = job.WithReason(reason.Reason{Code: reason.Code(cause.Rule), Message: "blocked by " + cause.Rule}, waiting.Blocked)
		case cause != nil && job.IsStartable:
			jobs[i] = job.WithReason(reason.Reason{Code: reason.Code(cause.Rule), Message: "may be blocked by " + cause.Rule}, waiting.Uncertain)
		case job.HasCause(reason.NodesDown):
			jobs[i].Help = describeUsableDownNodes(state, state.QueuedJobByID[job.ID], downNodes)
		}
	}
	return jobs
}

// describeUsableDownNodes returns a help text that names those of downNodes that job can use, with their notes. It returns ""
// if there are none, or if job is nil or not known to be feasible.
func describeUsableDownNodes(state *clusterstate.State, job *clusterstate.QueuedJob, downNodes []*policy.Node) string {
	if job == nil || !job.IsFeasible {
		return ""
	}
	usable := state.SelectNodes(downNodes, state.GetFeasibleNodes(job))
	if len(usable) == 0 {
		return ""
	}
	return strings.Join(append([]string{"out of service: " + waiting.FormatHosts(clusterstate.ListNodeNames(usable))}, clusterstate.DescribeNotes(usable)...), "; ")
}
