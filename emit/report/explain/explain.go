// Package explain writes the output of "qpolicy explain": one job's path through Torque and Maui, or through Slurm.
package explain

import (
	"fmt"
	"io"
	"strings"

	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// maxStepWidth is the maximum column at which the source locations of steps are aligned.
const maxStepWidth = 90

// RenderText renders a job's steps and its outcome, with the configuration line that stops it, if any.
func RenderText(config *maui.Config, evaluation *engine.JobEvaluation) string {
	var out strings.Builder
	request := evaluation.Request
	fmt.Fprintln(&out, format.Bold.Sprint(format.SanitizeText(request.String())))

	writeSteps(&out, ListSteps(config, evaluation), func(source diag.Range) bool {
		return source.File == request.Range.File || source.File == request.Options.GetRange("-q").File
	})
	if evaluation.Verdict() == engine.Runnable {
		fmt.Fprintf(&out, "\n%s in queue %q\n", format.Success.Sprint(evaluation.FormatOutcome()), evaluation.Queue.Name)
		return out.String()
	}
	severity := diag.Error
	if evaluation.Verdict() == engine.Unknown {
		severity = diag.Warning
	}
	writeCause(&out, severity, evaluation.FormatVerdict(), evaluation.VerdictReason())
	return out.String()
}

// writeSteps writes one line for each step, with its source location in an aligned column, unless isInRequest reports that the
// location is in the job's own arguments or script.
func writeSteps(out *strings.Builder, steps []diag.Related, isInRequest func(diag.Range) bool) {
	width := 0
	for _, step := range steps {
		if step.Range.IsValid() {
			width = max(width, min(len(step.Message), maxStepWidth))
		}
	}
	for _, step := range steps {
		location := ""
		if step.Range.IsValid() && !isInRequest(step.Range) {
			location = step.Range.String()
		}
		line := fmt.Sprintf("  %-*s  %s", width, step.Message, location)
		fmt.Fprintln(out, strings.TrimRight(format.SanitizeText(line), " "))
	}
}

// writeCause writes "OUTCOME: MESSAGE" for a job that is not known to run, with the source excerpt and the help of
// cause.
func writeCause(out *strings.Builder, severity diag.Severity, outcome string, cause reason.Reason) {
	fmt.Fprintf(out, "\n%s%s\n", format.SeverityColors[severity].Sprint(outcome), format.Bold.Sprint(": "+format.SanitizeText(cause.Message)))
	out.WriteString(format.RenderFindingBody(diag.Finding{Severity: severity, Range: cause.Range.Or(cause.RequestRange), Help: cause.Help}))
}

// WriteJSON writes a job's steps and its outcome.
func WriteJSON(w io.Writer, config *maui.Config, evaluation *engine.JobEvaluation) error {
	cause := evaluation.VerdictReason()
	document := struct {
		IsAccepted bool                   `json:"accepted"`
		Status     torque.AdmissionStatus `json:"fate"`
		Queue      string                 `json:"queue"`
		Resources  map[string]string      `json:"resources"`
		IsRunnable *bool                  `json:"runnable"` // null if unknown
		Reason     string                 `json:"reason"`
		Cause      reason.Code            `json:"cause"`
		format.Location
		Nodes []string            `json:"nodes"`
		Steps []format.Annotation `json:"steps"`
	}{
		IsAccepted: evaluation.IsAccepted(),
		Status:     evaluation.Status,
		Resources:  map[string]string{},
		Reason:     cause.Message,
		Cause:      cause.Code,
		Location:   format.NewLocation(cause.Range.Or(cause.RequestRange)),
		Nodes:      []string{},
		Steps:      format.NewAnnotations(ListSteps(config, evaluation)),
	}
	if verdict := evaluation.Verdict(); verdict != engine.Unknown {
		document.IsRunnable = new(verdict == engine.Runnable)
	}
	if evaluation.IsAccepted() && evaluation.Queue != nil {
		document.Queue = evaluation.Queue.Name
		for _, resource := range evaluation.Resources {
			document.Resources[resource.Name] = resource.Value.String()
		}
	}
	if evaluation.Nodes != nil {
		document.Nodes = config.ListNodeNames(evaluation.Nodes)
	}
	return format.WriteJSON(w, document)
}

// ListSteps describes each step of a job in Torque and Maui, with the configuration line responsible.
func ListSteps(config *maui.Config, evaluation *engine.JobEvaluation) []diag.Related {
	var steps []diag.Related
	for _, step := range evaluation.Steps {
		if step.Kind == torque.Refused {
			steps = append(steps, diag.Related{Range: step.StopReason().Range.Or(step.Range), Message: "refused: " + step.String()})
		} else {
			steps = append(steps, diag.Related{Range: step.Range, Message: step.String()})
		}
	}
	if evaluation.Profile != nil {
		steps = append(steps, diag.Related{Message: describeMauiRequest(config, evaluation)})
	}
	if nodes := evaluation.Nodes; nodes != nil {
		message := fmt.Sprintf("fits on %s: %s", diag.FormatCount(int(nodes.Count()), "node"), config.FormatHostList(nodes))
		steps = append(steps, diag.Related{Message: message})
	}
	return steps
}

// describeMauiRequest states the processors, memory, walltime and QOS that Maui schedules the job with.
func describeMauiRequest(config *maui.Config, evaluation *engine.JobEvaluation) string {
	request := &evaluation.Job
	message := fmt.Sprintf("requests %s (nodes=%s)", diag.FormatCount(request.Nodes.Cores(), "core"), request.Nodes)
	if request.TaskMemory > 0 {
		message += fmt.Sprintf(" with %d MB each", request.TaskMemory)
	}
	message += " for " + config.ResolveWalltime(request, evaluation.Profile).FormatPolicySyntax()
	if qos := evaluation.Profile.Credentials[maui.QOS].Name; qos != policy.Default {
		message += fmt.Sprintf(", under QOS %q", qos)
	}
	return message
}
