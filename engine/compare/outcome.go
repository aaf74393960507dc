package compare

import (
	"fmt"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
)

// newOutcome summarizes what one site does with a job.
func newOutcome(evaluation *engine.JobEvaluation) behavior.Outcome {
	outcome := behavior.Outcome{IsAccepted: evaluation.IsAccepted(), IsRunnable: evaluation.IsRunnable(), Reason: evaluation.Reason().Message}
	if outcome.IsAccepted && evaluation.Queue != nil {
		outcome.Queue = evaluation.Queue.Name
	}
	switch {
	case evaluation.Uncertainty != nil:
		outcome.IsUnknown = true
		outcome.Reason = evaluation.Uncertainty.Message
		outcome.Summary = evaluation.FormatVerdict() + ": " + outcome.Reason
	case outcome.IsRunnable:
		outcome.Summary = fmt.Sprintf("runs in queue %q", outcome.Queue)
	default:
		outcome.Summary = evaluation.FormatOutcome() + ": " + outcome.Reason
	}
	return outcome
}
