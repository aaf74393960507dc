// Package tests writes the output of "qpolicy test" as text, JSON or JUnit XML.
package tests

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/emit/report/explain"
	"github.com/qpolicy/qpolicy/emit/report/simulation"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/engine/verify"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Report holds the results of a policy's tests.
type Report struct {
	Config   *maui.Config
	Results  []*verify.Result
	Coverage []verify.CoverageItem // nil without --coverage

	configByResult map[*verify.Result]*maui.Config // of the results that AddVariant added
}

// AddVariant appends the results of other, the report of one variant of the policy, and merges its coverage. An object is
// covered if some variant covers it. r may share other.Coverage, and modify it in later calls.
func (r *Report) AddVariant(other Report) {
	if r.configByResult == nil {
		r.configByResult = map[*verify.Result]*maui.Config{}
	}
	for _, result := range other.Results {
		r.configByResult[result] = other.Config
	}
	r.Results = append(r.Results, other.Results...)
	if r.Coverage == nil {
		r.Coverage = other.Coverage
		return
	}
	for _, item := range other.Coverage {
		index := slices.IndexFunc(r.Coverage, func(known verify.CoverageItem) bool { return known.Kind == item.Kind && known.Name == item.Name })
		if index < 0 {
			r.Coverage = append(r.Coverage, item)
		} else if item.IsCovered {
			r.Coverage[index] = item
		}
	}
}

// withConfigOf returns r with the Config of the variant that result belongs to.
func (r Report) withConfigOf(result *verify.Result) Report {
	r.Config = cmp.Or(r.configByResult[result], r.Config)
	return r
}

// CountTests returns the number of tests that have status.
func (r Report) CountTests(status verify.Status) int {
	count := 0
	for _, result := range r.Results {
		if result.Status() == status {
			count++
		}
	}
	return count
}

// WriteText writes a line for each test, with the details of its failures, and then the totals.
func (r Report) WriteText(w io.Writer) error {
	labels := map[verify.Status]string{
		verify.Passed:  format.Success.Sprint("ok  "),
		verify.Failed:  format.SeverityColors[diag.Error].Sprint("FAIL"),
		verify.Unknown: format.SeverityColors[diag.Warning].Sprint("UNKNOWN"),
	}
	var out strings.Builder
	for _, result := range r.Results {
		fmt.Fprintf(&out, "%s %s\n", labels[result.Status()], format.SanitizeText(result.Test.Name))
		out.WriteString(indentLines(r.renderDetails(result)))
	}
	if !strings.HasSuffix(out.String(), "\n\n") {
		out.WriteString("\n")
	}
	fmt.Fprintf(&out, "%s: %d passed", diag.FormatCount(len(r.Results), "test"), r.CountTests(verify.Passed))
	for _, status := range []verify.Status{verify.Failed, verify.Unknown} {
		if count := r.CountTests(status); count > 0 {
			fmt.Fprintf(&out, ", %d %s", count, status)
		}
	}
	_, err := io.WriteString(w, out.String()+"\n"+r.renderCoverage())
	return err
}

// indentLines aligns each non-empty line with the test names.
func indentLines(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString("     ")
		}
		out.WriteString(line)
	}
	return out.String()
}

// renderDetails renders a test's failures, limitations and notes.
func (r Report) renderDetails(result *verify.Result) string {
	r = r.withConfigOf(result)
	var out strings.Builder
	addProblem := func(message string, sourceRange diag.Range, severity diag.Severity) {
		fmt.Fprintln(&out, format.Bold.Sprint(format.SanitizeText(message)))
		fmt.Fprintln(&out, format.RenderExcerpt(sourceRange, "", severity))
	}
	for _, failure := range result.Failures {
		addProblem(failure.Message, failure.Range, diag.Error)
		if job := failure.SlurmJob; job != nil {
			out.WriteString(renderSubmitter(job.Request.Identity) + explain.RenderSlurmText(job.Request, &job.Verdict) + "\n")
		}
		if failure.Evaluation != nil {
			out.WriteString(renderSubmitter(failure.Evaluation.Request.Identity))
			out.WriteString(explain.RenderText(r.Config, failure.Evaluation))
			out.WriteString(r.renderTimeline(failure) + "\n")
		}
	}
	for _, limitation := range result.Limitations {
		addProblem("not checked in full: "+limitation.Message, limitation.Range, diag.Warning)
	}
	for _, note := range result.Notes {
		fmt.Fprintln(&out, format.SanitizeText("note: "+format.AppendLocation(note.Message, note.Range)))
	}
	return out.String()
}

// renderSubmitter renders a line with the user and groups that submit a job, or "" if they do not matter.
func renderSubmitter(identity policy.Identity) string {
	submitter := space.GetNamedSubmitter(identity)
	var clauses []string
	if submitter.User != "" {
		clauses = append(clauses, "as user "+submitter.User)
	}
	if submitter.Groups != nil {
		clauses = append(clauses, "in group "+strings.Join(submitter.Groups, ", and also in "))
	}
	if clauses == nil {
		return ""
	}
	return format.SanitizeText(strings.Join(clauses, " ")) + ":\n"
}

// renderTimeline renders how a simulated job waited among the test's other jobs. It returns "" for a job that
// was not simulated or cannot run at all.
func (r Report) renderTimeline(failure verify.Failure) string {
	simulated := failure.SimulatedJob
	if simulated == nil || !failure.Evaluation.IsRunnable() {
		return ""
	}
	timeline := simulation.Timeline{SubmitTime: simulated.Submit, Waits: simulated.Holds, Outcome: simulated.Outcome, Reason: simulated.Reason}
	return "\nin this test:\n" + timeline.Render(r.Config, "Mon 15:04:05")
}

// renderCoverage returns the number of objects that the tests cover, and a line for each other one. It returns "" if the report has no
// coverage.
func (r Report) renderCoverage() string {
	if r.Coverage == nil {
		return ""
	}
	var uncovered []string
	for _, item := range r.Coverage {
		if !item.IsCovered {
			uncovered = append(uncovered, "  "+format.SanitizeText(format.AppendLocation(item.Kind+" "+item.Name, item.Range))+"\n")
		}
	}
	heading := fmt.Sprintf("\nThe tests cover %d of %d queues, routes and reservations.", len(r.Coverage)-len(uncovered), len(r.Coverage))
	if len(uncovered) > 0 {
		heading += " Not covered:"
	}
	return heading + "\n" + strings.Join(uncovered, "")
}
