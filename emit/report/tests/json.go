package tests

import (
	"io"

	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/emit/report/explain"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/engine/verify"
)

type failureJSON struct {
	format.Annotation
	Witness string              `json:"witness,omitempty"`
	User    string              `json:"witness_user,omitempty"`
	Groups  []string            `json:"witness_groups,omitempty"`
	Outcome string              `json:"outcome,omitempty"`
	Reason  string              `json:"reason,omitempty"`
	Steps   []format.Annotation `json:"steps,omitempty"`
}

type testJSON struct {
	Name   string        `json:"name"`
	Status verify.Status `json:"status"`
	format.Location
	Failures    []failureJSON       `json:"failures"`
	Limitations []format.Annotation `json:"doubts"`
	Notes       []format.Annotation `json:"notes"`
}

type coverageJSON struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	IsCovered bool   `json:"touched"`
	format.Location
}

// WriteJSON writes the totals, each test's result and the coverage.
func (r Report) WriteJSON(w io.Writer) error {
	return format.WriteJSON(w, struct {
		PassedCount  int            `json:"passed"`
		FailedCount  int            `json:"failed"`
		UnknownCount int            `json:"unknown"`
		Tests        []testJSON     `json:"tests"`
		Coverage     []coverageJSON `json:"coverage,omitempty"`
	}{
		PassedCount:  r.CountTests(verify.Passed),
		FailedCount:  r.CountTests(verify.Failed),
		UnknownCount: r.CountTests(verify.Unknown),
		Tests:        format.MapSlice(r.Results, r.newTestJSON),
		Coverage:     format.MapSlice(r.Coverage, newCoverageJSON),
	})
}

func newCoverageJSON(item verify.CoverageItem) coverageJSON {
	return coverageJSON{Kind: item.Kind, Name: item.Name, IsCovered: item.IsCovered, Location: format.NewLocation(item.Range)}
}

func (r Report) newTestJSON(result *verify.Result) testJSON {
	return testJSON{
		Name:        result.Test.Name,
		Status:      result.Status(),
		Location:    format.NewLocation(result.Test.Range),
		Failures:    format.MapSlice(result.Failures, r.withConfigOf(result).newFailureJSON),
		Limitations: format.NewAnnotations(result.Limitations),
		Notes:       format.NewAnnotations(result.Notes),
	}
}

// newFailureJSON returns the JSON form of failure, with the witness, outcome and steps of its Torque or Slurm job if it
// has one.
func (r Report) newFailureJSON(failure verify.Failure) failureJSON {
	document := failureJSON{Annotation: format.NewAnnotation(failure.Range, failure.Message)}
	if evaluation := failure.Evaluation; evaluation != nil {
		submitter := space.GetNamedSubmitter(evaluation.Request.Identity)
		document.Witness = evaluation.Request.String()
		document.User = submitter.User
		document.Groups = submitter.Groups
		document.Outcome = evaluation.FormatOutcome()
		document.Reason = evaluation.Reason().Message
		document.Steps = format.NewAnnotations(explain.ListSteps(r.Config, evaluation))
	}
	if job := failure.SlurmJob; job != nil {
		submitter := space.GetNamedSubmitter(job.Request.Identity)
		document.Witness = job.Request.String()
		document.User = submitter.User
		document.Groups = submitter.Groups
		document.Outcome = job.FormatOutcome()
		document.Reason = job.Reason.Message
		document.Steps = format.NewAnnotations(explain.ListSlurmSteps(&job.Verdict))
	}
	if failure.SimulatedJob != nil && failure.SimulatedJob.Reason != nil {
		document.Reason = failure.SimulatedJob.Reason.Message
	}
	return document
}
