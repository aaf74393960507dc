package waiting

import (
	"strings"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
)

// explainStart returns the explanation of a job that the engine would start now. isPartial means that the engine's input is
// incomplete. The result has another reason, and no Start, if Maui has ordered the job behind another, or if Maui's reports or
// an unsupported input contradict the engine.
func (e *explainer) explainStart(start *engine.Start, isPartial bool) Job {
	job := e.jobByID[start.ID]
	result := Job{ID: start.ID, User: start.User, Queue: start.Queue, Cause: CanStart, Start: start, IsStartable: true}
	if livestate.IsActiveInMaui(job.Maui) {
		result.Message = "Maui has just started it"
		result.WaitStatus = Transient
		return result
	}
	inputs := e.inputs.listUnsupportedInputs(job, true)
	result.UnsupportedInput = getFirstMessage(inputs)
	if why := e.maui.findPrecedingJobReason(job, start); why != nil && len(inputs) == 0 {
		return result.WithReason(*why, Transient)
	}
	isOutdated := e.maui.isOutdatedFor(job, start)
	hasWaited := e.maui.hasWaitedSeveralIterations(job)
	wasSkipped := job.Maui != nil && job.Maui.State == policy.MauiJobIdle && !isOutdated && !isPartial
	result.IsOverdue = hasWaited && !isOutdated && !isPartial
	verdict := DescribeCheckjobVerdict(job.Maui)
	switch {
	case len(inputs) > 0:
		return result.WithReason(newUnsupportedInputReason(inputs, verdict), Uncertain)
	case isOutdated && hasWaited && !e.maui.isScheduling:
		return result.WithReason(newUnexplainedReason("but Maui has not yet seen the last change of state", "run doctor again after RMPOLLINTERVAL"), Uncertain)
	case verdict != "" && !isOutdated && (wasSkipped || result.IsOverdue || IsRejectedByCheckjob(job.Maui)):
		return result.WithReason(newUnexplainedReason("and checkjob says: "+verdict, ""), Uncertain)
	case e.maui.isUnlisted(job) && result.IsOverdue:
		return result.WithReason(newUnexplainedReason("but Maui does not list the job", unlistedJobHelp), Uncertain)
	case wasSkipped || result.IsOverdue:
		return result.WithReason(newUnexplainedReason("and Maui has not", checkjobHelp), Uncertain)
	case isPartial:
		result.Message = "this output shows no cause; add pbsnodes -a, qstat -f -t and showres -n"
	case !e.snapshot.HasAllReservations:
		result.Message = "this output shows no cause; add showres -n, for administrative reservations"
	default:
		result.Message = "no cause found: it should start in the next scheduling iteration"
		result.WaitStatus = Transient
	}
	return result
}

const (
	checkjobHelp    = "checkjob -v JOB shows why Maui rejects each node"
	unlistedJobHelp = "Maui may be paused (schedctl -r resumes it), or fail to query pbs_server (see maui.log)"
)

// newUnexplainedReason returns the reason "unknown" for a job that the engine would start and that still waits. contradiction
// is a clause that gives Maui's view of the job, such as "and Maui has not".
func newUnexplainedReason(contradiction, help string) reason.Reason {
	return reason.Reason{Code: reason.Unknown, Message: "cannot tell why it waits: qpolicy's model would start it, " + contradiction, Help: help}
}

// newUnsupportedInputReason returns the reason "unknown" for a job whose start depends on inputs, which the engine does not
// model and which must not be empty. verdict is checkjob's, or "".
func newUnsupportedInputReason(inputs []reason.Reason, verdict string) reason.Reason {
	messages := make([]string, len(inputs))
	for i, input := range inputs {
		messages[i] = input.Message
	}
	why := reason.Reason{
		Code:    reason.Unknown,
		Message: "cannot tell whether it can start: " + strings.Join(messages, "; "),
		Help:    checkjobHelp,
		Range:   inputs[0].Range,
	}
	if verdict != "" {
		why.Help = "checkjob says: " + verdict
	}
	return why
}

// getFirstMessage returns the message of the first of inputs, or "" if there is none.
func getFirstMessage(inputs []reason.Reason) string {
	if len(inputs) == 0 {
		return ""
	}
	return inputs[0].Message
}
