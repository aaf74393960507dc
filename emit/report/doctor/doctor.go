// Package doctor renders the report of the doctor command as text and as JSON.
package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/doctor"
	"github.com/qpolicy/qpolicy/compile/doctor/rootcause"
	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
)

// RenderText returns the root causes, the waiting jobs, the nodes and a summary. If report.JobID is set, that job's details
// replace the waiting jobs and the nodes. It omits notes unless verbose is true.
func RenderText(report *doctor.Report, verbose bool) string {
	causes := redactCauses(report.Causes)
	var sections []string
	for _, cause := range causes {
		if cause.Severity > diag.Note || verbose {
			sections = append(sections, renderCause(cause))
		}
	}
	if report.JobID != "" {
		sections = append(sections, renderSelectedJob(report))
	} else {
		sections = append(sections, renderWaitingJobs(report.WaitingJobs, report.Snapshot.Now), renderNodeTable(report.Nodes))
	}
	sections = append(sections, renderSummary(report, verbose))
	return strings.Join(slices.DeleteFunc(sections, func(section string) bool { return section == "" }), "\n")
}

func listFindings(causes []rootcause.Cause) diag.Findings {
	return format.MapSlice(causes, func(cause rootcause.Cause) diag.Finding { return cause.Finding })
}

// redactCauses returns copies of causes whose evidence contains no secret.
func redactCauses(causes []rootcause.Cause) []rootcause.Cause {
	redacted := slices.Clone(causes)
	for i, finding := range secret.RedactFindings(listFindings(causes)) {
		redacted[i].Finding = finding
	}
	return redacted
}

// renderCause renders a root cause as a finding, followed by its evidence, the affected jobs, what would confirm it,
// and the commands that fix it.
func renderCause(cause rootcause.Cause) string {
	var out strings.Builder
	heading := diag.Finding{Rule: cause.Rule, Severity: cause.Severity, Message: cause.Message, Range: cause.Range, Label: cause.Label}
	out.WriteString(strings.TrimSuffix(format.RenderFindings(diag.Findings{heading}), "\n"))
	gutter := format.RenderGutter(cause.Range)
	writeFootnote := func(text string, indentedLines ...string) {
		fmt.Fprintf(&out, "%s %s %s\n", gutter, format.Margin.Sprint("="), format.SanitizeText(text))
		for _, line := range indentedLines {
			fmt.Fprintf(&out, "%s     %s\n", gutter, format.SanitizeText(line))
		}
	}
	for _, related := range cause.Related {
		if related.Range.IsValid() {
			writeFootnote(format.PrependLocation(related.Range, related.Message), renderEvidenceLine(related.Range))
		} else {
			writeFootnote(related.Message)
		}
	}
	if len(cause.Jobs) > 0 {
		writeFootnote("affects " + renderJobIDs(cause.Jobs))
	}
	if cause.RequiredEvidence != "" {
		writeFootnote("not certain; to confirm it, check: " + cause.RequiredEvidence)
	}
	for _, text := range format.ListFootnotes(diag.Finding{Witness: cause.Witness, Outcome: cause.Outcome, Help: cause.Help}) {
		writeFootnote(text)
	}
	if len(cause.RemediationCommands) > 0 {
		writeFootnote("cure:", cause.RemediationCommands...)
	}
	return out.String()
}

// renderEvidenceLine returns the source line that contains evidence, with single spaces, truncated to 110 characters and an
// ellipsis. If evidence is far into a long line, the result starts there. An XML line ends at its next closing tag.
func renderEvidenceLine(evidence diag.Range) string {
	const maxWidth = 110
	line := evidence.Line().Trim()
	ellipsis := ""
	startOffset := evidence.Start - line.Start
	if line.Len() > maxWidth && startOffset > maxWidth/4 && evidence.End-line.Start > maxWidth*3/4 && evidence.Start < line.End {
		line = line.From(startOffset)
		ellipsis = "..."
	}
	text := line.Slice(0, min(line.Len(), 8*maxWidth)).Text()
	if end := strings.Index(text[:min(len(text), maxWidth)], "</"); end > 0 {
		text = text[:end] // the rest of an XML line belongs to other attributes
	}
	return ellipsis + format.TruncateText(strings.Join(strings.Fields(text), " "), maxWidth)
}

// renderSelectedJob describes the job that --job names: why it waits, or else its state.
func renderSelectedJob(report *doctor.Report) string {
	if len(report.WaitingJobs) > 0 {
		return renderJobDetails(report.WaitingJobs[0], report.Snapshot.Now)
	}
	status := "its request is unknown: add the output of qstat -f"
	if job := report.Snapshot.Jobs.Get(report.JobID); job != nil {
		status = "not waiting: its job_state is " + string(job.State)
	} else if job := report.Snapshot.MauiJobs.Get(report.JobID); job != nil {
		status = "its state in Maui is " + string(job.State)
	}
	return format.SanitizeText(fmt.Sprintf("job %s: %s", report.JobID, status)) + "\n"
}

// renderSummary returns the closing lines of the report: the finding counts, the jobs that remain blocked or uncertain, and the inputs that
// failed, were not recognised or are missing.
func renderSummary(report *doctor.Report, verbose bool) string {
	findings := listFindings(report.Causes)
	verdict := "No fault found"
	if report.IsHealthy {
		verdict = "Healthy: no fault keeps a job waiting"
	}
	counts := strings.Replace(format.RenderSeverityCounts(findings), "No errors or warnings", verdict, 1)
	if findings.Count(diag.Note) > 0 && !verbose {
		counts += " (-v shows notes)"
	}
	lines := []string{counts}
	if count := report.CountWaitingJobs(waiting.Blocked); count > 0 && len(findings) == findings.Count(diag.Note) {
		lines = append(lines, diag.FormatCount(count, "job")+" cannot start until a hold, a reservation, a node or a setting changes")
	}
	if count := report.CountWaitingJobs(waiting.Uncertain); count > 0 && len(findings) == findings.Count(diag.Note) && len(report.MissingOutputs) == 0 {
		lines = append(lines, "Cannot tell whether "+diag.FormatCount(count, "job")+" will start")
	}
	if report.OtherFindingCount > 0 {
		lines = append(lines, fmt.Sprintf("qpolicy check has %s on the configuration", diag.FormatCount(report.OtherFindingCount, "more finding")))
	}
	for _, failure := range report.Snapshot.CommandFailures {
		lines = append(lines, "Not gathered: "+format.SanitizeText(failure.Range.Text()))
	}
	if len(report.UnknownFiles) > 0 {
		lines = append(lines, "Not read, because the file type is unknown: "+format.SanitizeText(strings.Join(report.UnknownFiles, ", ")))
	}
	if len(report.MissingOutputs) > 0 {
		lines = append(lines, "For a fuller diagnosis, add: "+strings.Join(report.MissingOutputs, "; "))
	}
	return strings.Join(lines, "\n") + "\n"
}
