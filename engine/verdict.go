package engine

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/coverage"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Verdict says whether a job starts on the idle cluster.
type Verdict uint8

// The verdicts.
const (
	Unknown Verdict = iota // an unsupported or missing input could change it: see JobEvaluation.Uncertainty
	Runnable
	NotRunnable
)

// Verdict returns what the input proves about the job.
func (e *JobEvaluation) Verdict() Verdict {
	switch {
	case e.Uncertainty != nil:
		return Unknown
	case e.IsRunnable() && e.Outage == nil:
		return Runnable
	}
	return NotRunnable
}

// VerdictReason returns the reason for a Verdict other than Runnable, and otherwise the zero Reason.
func (e *JobEvaluation) VerdictReason() reason.Reason {
	switch {
	case e.Uncertainty != nil:
		return *e.Uncertainty
	case e.Outage != nil:
		return *e.Outage
	}
	return e.Reason()
}

// FormatVerdict summarizes the verdict in a phrase that can follow "the job is". Unlike FormatOutcome, it accounts
// for Uncertainty and Outage.
func (e *JobEvaluation) FormatVerdict() string {
	switch {
	case e.Uncertainty != nil && e.IsAccepted():
		return "accepted, but whether it can run is unknown"
	case e.Uncertainty != nil:
		return "probably " + e.FormatOutcome()
	case e.Outage != nil:
		return "accepted, then waits for nodes that are out of service"
	}
	return e.FormatOutcome()
}

// MayBeUncertain reports whether EvaluateAdmittedJob can return an Uncertainty for a request with the given outcome. It
// does not check the job's feasibility, and so costs far less.
func (e *Engine) MayBeUncertain(request *policy.Request, outcome *torque.Outcome) bool {
	var job policy.Job
	if outcome.Status == torque.Queued {
		job = pbsjob.Read(request, outcome.Queue.Name, outcome.Group, outcome.Resources)
	}
	return e.needsQualification(request, outcome, &job)
}

// needsQualification reports whether an unsupported or missing input, or a node that is out of service, may affect the verdict
// on request, whatever its feasibility. job is what Maui reads of it, if outcome queues it. This is the only condition of both
// MayBeUncertain and qualifyVerdict, so they cannot disagree.
func (e *Engine) needsQualification(request *policy.Request, outcome *torque.Outcome, job *policy.Job) bool {
	if e.Coverage.HasUnsupportedSettings() {
		return true
	}
	return outcome.Status == torque.Queued && (e.unavailableNodes.Any() || e.Feasibility.MayBeUncertain(job) ||
		e.Coverage.FindUnsupportedInput(&coverage.EvaluatedJob{Request: request, Outcome: outcome, Job: job}) != nil)
}

// qualifyVerdict sets the evaluation's Uncertainty and Outage, if needsQualification holds. For a runnable job it also replaces
// Nodes with a set that includes those that several parts of a "+" request could share.
func (e *Engine) qualifyVerdict(evaluation *JobEvaluation) {
	if !e.needsQualification(evaluation.Request, &evaluation.Outcome, &evaluation.Job) {
		return
	}
	evaluation.Uncertainty = e.Coverage.FindUnsupportedInput(&coverage.EvaluatedJob{
		Request:       evaluation.Request,
		Outcome:       &evaluation.Outcome,
		Job:           &evaluation.Job,
		Profile:       evaluation.Profile,
		Nodes:         evaluation.Nodes,
		Infeasibility: evaluation.Infeasibility,
	})
	if evaluation.Uncertainty == nil && evaluation.Infeasibility != nil {
		evaluation.Uncertainty = e.Feasibility.FindSharingUncertainty(&evaluation.Job, evaluation.Infeasibility)
	}
	if evaluation.Uncertainty != nil || !evaluation.IsRunnable() || evaluation.Nodes == nil {
		return
	}
	checker := e.Feasibility
	evaluation.Nodes = checker.IncludeSharedNodes(&evaluation.Job, evaluation.Nodes)
	if evaluation.Nodes.IntersectionCardinality(e.unavailableNodes) > 0 {
		checker = checker.WithAssumptions(maui.ExcludeOutOfService)
		if cause := e.checkJobWith(checker, &evaluation.Job, e.unavailableNodes).Infeasibility; cause != nil {
			evaluation.Uncertainty = checker.FindSharingUncertainty(&evaluation.Job, cause)
			if evaluation.Uncertainty == nil {
				evaluation.Outage = e.explainOutage(evaluation.Nodes.Intersection(e.unavailableNodes))
			}
			return
		}
	}
	if uncertainty := checker.FindUncertainty(&evaluation.Job); uncertainty != nil {
		uncertainty.RequestRange = evaluation.findResourceRange(uncertainty.Resource)
		evaluation.Uncertainty = uncertainty
	}
}

// findUnavailableNodes returns a new set of the nodes that the input reports as out of service.
func findUnavailableNodes(config *maui.Config) *bitset.BitSet {
	nodes := config.NewNodeSet()
	for index, node := range config.Cluster.Nodes.All() {
		nodes.SetTo(uint(index), node.IsUnavailable())
	}
	return nodes
}

// explainOutage returns the reason for a job that needs some of the unavailable nodes.
func (e *Engine) explainOutage(nodes *bitset.BitSet) *reason.Reason {
	firstIndex, _ := nodes.NextSet(0)
	return &reason.Reason{
		Code:     reason.NodesDown,
		Range:    setting.NodeReport.State.GetRange(e.Maui.Cluster.Nodes.All()[firstIndex].State),
		Resource: "nodes",
		Message:  "too few of the job's eligible nodes are in service; down or offline: " + e.Maui.FormatHostList(nodes),
		Help:     "the job starts once they are back; pbsnodes -ln shows their notes",
	}
}
