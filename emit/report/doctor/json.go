package doctor

import (
	"io"

	"github.com/qpolicy/qpolicy/compile/doctor"
	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/lang/diag"
)

type reportJSON struct {
	Causes            []causeJSON      `json:"findings"`
	WaitingJobs       []waitingJobJSON `json:"waiting"`
	Nodes             []nodeJSON       `json:"nodes"`
	OtherFindingCount int              `json:"other_findings"`
	MissingOutputs    []string         `json:"missing"`
	UnknownFiles      []string         `json:"unread"`
	IsHealthy         bool             `json:"healthy"`
}

type causeJSON struct {
	format.FindingJSON
	Evidence            []evidenceJSON `json:"evidence"`
	Jobs                []string       `json:"jobs"`
	RemediationCommands []string       `json:"cure"`
	RequiredEvidence    string         `json:"confirm,omitempty"`
}

type evidenceJSON struct {
	format.Annotation
	Text string `json:"text"`
}

// waitingJobJSON is one waiting job. Its times are Unix times.
type waitingJobJSON struct {
	ID         string `json:"id"`
	User       string `json:"user"`
	Queue      string `json:"queue"`
	Cause      string `json:"cause"`
	WaitStatus string `json:"wait_status"`
	format.Annotation
	Help           string `json:"help,omitempty"`
	IsInfeasible   bool   `json:"never"`
	QueuePosition  int    `json:"place,omitempty"`
	ReservedStart  int64  `json:"reserved_start,omitempty"`
	EstimatedStart int64  `json:"likely_start,omitempty"`
}

// WriteJSON writes the report as one document, including its notes.
func WriteJSON(w io.Writer, report *doctor.Report) error {
	causes := redactCauses(report.Causes)
	document := reportJSON{
		Causes:            []causeJSON{},
		WaitingJobs:       format.MapSlice(report.WaitingJobs, newWaitingJobJSON),
		Nodes:             format.MapSlice(report.Nodes, newNodeJSON),
		IsHealthy:         report.IsHealthy,
		OtherFindingCount: report.OtherFindingCount,
		MissingOutputs:    append([]string{}, report.MissingOutputs...),
		UnknownFiles:      append([]string{}, report.UnknownFiles...),
	}
	for i, finding := range format.NewFindingsJSON(listFindings(causes)) {
		document.Causes = append(document.Causes, causeJSON{
			FindingJSON:         finding,
			Evidence:            listEvidence(causes[i].Finding),
			Jobs:                append([]string{}, causes[i].Jobs...),
			RemediationCommands: append([]string{}, causes[i].RemediationCommands...),
			RequiredEvidence:    causes[i].RequiredEvidence,
		})
	}
	return format.WriteJSON(w, document)
}

// listEvidence returns the finding's own location and its related ones, each with its source line. It omits those without a valid range.
func listEvidence(finding diag.Finding) []evidenceJSON {
	evidence := []evidenceJSON{}
	for _, item := range append([]diag.Related{{Range: finding.Range, Message: finding.Label}}, finding.Related...) {
		if item.Range.IsValid() {
			evidence = append(evidence, evidenceJSON{Annotation: format.NewAnnotation(item.Range, item.Message), Text: renderEvidenceLine(item.Range)})
		}
	}
	return evidence
}

func newWaitingJobJSON(job waiting.Job) waitingJobJSON {
	return waitingJobJSON{
		ID: job.ID, User: job.User, Queue: job.Queue, Cause: job.Cause, WaitStatus: job.WaitStatus.String(),
		Annotation: format.NewAnnotation(job.Range, job.Message), Help: renderHelp(job), IsInfeasible: job.IsInfeasible,
		QueuePosition: job.QueuePosition, ReservedStart: job.ReservedStart, EstimatedStart: job.EstimatedStart,
	}
}
