package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/comparison"
	"github.com/qpolicy/qpolicy/compile/overview"
	"github.com/qpolicy/qpolicy/emit/format"
	comparisonreport "github.com/qpolicy/qpolicy/emit/report/comparison"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/compare/gate"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/engine/metrics/chart"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// RenderComparison renders the HTML page of "qpolicy compare". plots holds the old and the new run, or is empty without
// a workload.
func RenderComparison(oldSite, newSite overview.Site, result *comparison.Result, plots []*chart.Data) ([]byte, error) {
	title := comparisonreport.RenderProofSummary(result.Proof)
	p := &page{
		Command: "compare",
		Subject: oldSite.Name + " → " + newSite.Name,
		Status:  getProofStatus(result.Proof),
		Title:   strings.ToUpper(title[:1]) + title[1:],
		Sides:   []*siteCharts{newSiteCharts("Old: "+oldSite.Name, oldSite), newSiteCharts("New: "+newSite.Name, newSite)},
	}
	p.addProofCards(result.Proof)
	if result.Replay != nil {
		p.addReplaySummary(result.Replay)
		p.addReplayDetails(result.Replay, result.New.Simulation.Run.Jobs)
		p.addCharts(plots)
	}
	p.addVerdict(result.Verdict)
	p.setWarnings(append(comparisonreport.ListReplayWarnings(result), comparisonreport.ListAcknowledgementNotes(result)...))
	return p.render()
}

// RenderNewSite renders the HTML page of "qpolicy compare" for a site that has no earlier version.
func RenderNewSite(siteName, message string) ([]byte, error) {
	p := &page{Command: "compare", Subject: siteName, Status: statusNote, Title: "Nothing to compare", Summary: []string{message}}
	return p.render()
}

// getProofStatus returns success for equivalent sites, and the severity of the first change if there is one. Otherwise it returns a warning
// if some effect is unknown, or else a note.
func getProofStatus(proof *behavior.Result) status {
	switch {
	case proof.IsEquivalent():
		return statusSuccess
	case len(proof.Changes) > 0:
		return status(proof.Changes[0].Kind.Severity().String())
	case len(proof.Unknown) > 0:
		return statusWarning
	default:
		return statusNote
	}
}

// addProofCards adds a section for the changes in behaviour, and one each for the edits whose effect is unknown, that
// can reorder jobs, and that have no effect.
func (p *page) addProofCards(proof *behavior.Result) {
	p.addCardSection("changes", "Changes in behaviour", "change", proof.ListCauses(), newChangeCard)
	addEdits := func(id, title string, cardStatus status, edits []behavior.Edit) {
		p.addCardSection(id, title, "edit", edits, func(edit behavior.Edit) card {
			return card{Status: cardStatus, Message: edit.Message, Excerpt: renderExcerptLines(edit.Range, ""), IsCollapsed: true}
		})
	}
	addEdits("unknown", "Not covered by the proof", statusWarning, proof.Unknown)
	addEdits("reorders", "Can change when jobs start, or which free nodes they get", statusNote, proof.Reorders)
	addEdits("harmless", "No effect on jobs", statusSuccess, proof.Harmless)
}

// newChangeCard returns the card of a change in behaviour, with its outcomes before and after. The first edit is the excerpt if
// it has a location; the other edits are related lines.
func newChangeCard(change behavior.Cause) card {
	finding := diag.Finding{
		Rule:      change.Key,
		Severity:  change.Kind.Severity(),
		Message:   change.Message,
		Witness:   change.Witness,
		Submitter: change.Submitter,
	}
	for i, edit := range change.Edits {
		if i == 0 && edit.Range.IsValid() {
			finding.Range = edit.Range
			finding.Label = edit.Message
		} else {
			finding.Related = append(finding.Related, diag.Related{Range: edit.Range, Message: edit.Message})
		}
	}
	changeCard := newFindingCard(finding)
	changeCard.Kind = string(change.Kind)
	changeCard.Details = append(changeCard.Details,
		cardDetail{Label: "before", Text: change.Before.Summary},
		cardDetail{Label: "after", Text: change.After.Summary})
	if !change.HasUniformScope() {
		for _, member := range change.Members {
			changeCard.Details = append(changeCard.Details, cardDetail{Label: "jobs", Text: member.Message})
		}
	}
	return changeCard
}

// addVerdict adds a section with the violations, and a summary line on whether the comparison passes. It sets the page's status
// to error if the comparison fails, and to warning if all violations are acknowledged. Without violations it changes nothing.
func (p *page) addVerdict(verdict gate.Verdict) {
	if !verdict.IsPassing() {
		p.Status = statusError
		p.Summary = append(p.Summary, "The comparison fails, with "+formatCount(len(verdict.Failing), "unacknowledged violation")+".")
	} else if len(verdict.Acknowledged) > 0 {
		p.Status = statusWarning
		p.Summary = append(p.Summary, "The comparison passes, with "+formatCount(len(verdict.Acknowledged), "acknowledged violation")+".")
	}
	p.addCardSection("violations", "Violations", "violation", slices.Concat(verdict.Failing, verdict.Acknowledged), newViolationCard)
}

// newViolationCard returns the card of a change that fails the comparison, with its key, or with its reason if it is
// acknowledged.
func newViolationCard(violation gate.Violation) card {
	if violation.Reason != "" {
		details := []cardDetail{{Label: "reason", Text: violation.Reason}}
		return card{Status: statusSuccess, Kind: "acknowledged", Code: violation.Key, Message: violation.Message, Details: details}
	}
	details := []cardDetail{{Label: "key", Code: violation.Key}}
	return card{Status: statusError, Kind: "fails on " + string(violation.Condition), Message: violation.Message, Details: details, IsCollapsed: true}
}

// addReplaySummary replaces the page's summary and key figures with those of a replay, and may set its subtitle. It sets the status to
// error if some job no longer runs.
func (p *page) addReplaySummary(runs *metrics.RunComparison) {
	paragraph := fmt.Sprintf("Of %s replayed on both sites, %s start earlier and %s later.",
		formatCount(runs.Overall.Old.JobCount, "job"), formatInteger(runs.EarlierCount), formatInteger(runs.LaterCount))
	if runs.EarlierCount+runs.LaterCount > 0 {
		paragraph += fmt.Sprintf(" The mean wait decreases for %s and increases for %s.", formatCount(len(runs.Improved), "user"), formatInteger(len(runs.Regressed)))
	}
	p.Summary = []string{paragraph}
	if runs.ReroutedCount+runs.TruncatedCount > 0 {
		p.Summary = append(p.Summary, fmt.Sprintf("Ran in another queue: %s. Ended early at a shorter walltime: %s.",
			formatCount(runs.ReroutedCount, "job"), formatCount(runs.TruncatedCount, "job")))
	}

	p.KeyFigures = compareKeyFigures(runs.Overall)

	// Lost jobs take precedence over shorter waits, which rejecting jobs would cause.
	oldMeanWait := format.RenderRoundedDuration(runs.Overall.Old.MeanWait)
	newMeanWait := format.RenderRoundedDuration(runs.Overall.New.MeanWait)
	if len(runs.Lost) > 0 {
		p.Status = statusError
		p.Subtitle = formatCount(metrics.CountJobs(runs.Lost), "job") + " of the workload can no longer run"
	} else if oldMeanWait != newMeanWait {
		p.Subtitle = "The mean wait goes from " + oldMeanWait + " to " + newMeanWait
	}
}

// compareKeyFigures returns the key figures of the new run, each with the old run's value if that differs.
func compareKeyFigures(overall metrics.StatisticsPair) []keyFigure {
	listFigures := func(statistics metrics.Statistics) []keyFigure {
		return append([]keyFigure{{Label: "jobs that ran", Value: formatInteger(statistics.RanCount)}}, listKeyFigures(statistics)...)
	}
	figures := listFigures(overall.New)
	for i, oldFigure := range listFigures(overall.Old) {
		if oldFigure.Value != figures[i].Value {
			figures[i].OldValue = oldFigure.Value
		}
	}
	return figures
}

// addReplayDetails adds sections for the jobs that do not run on one site or on both, and for the changes of users' waits. It
// replaces the statistics tables. The job indexes in runs refer to jobs.
func (p *page) addReplayDetails(runs *metrics.RunComparison, jobs []policy.Job) {
	p.addUnstartedCards("lost", "Jobs that no longer run", statusError, runs.Lost, jobs)
	p.addUnstartedCards("gained", "Jobs that now run, and what stopped them", statusSuccess, runs.Gained, jobs)
	p.addUnstartedCards("unstarted", "Jobs that run on neither site", statusNote, runs.NeverStarted, jobs)
	p.addWaitDeltas(runs)
	scale := newWaitScale(max(runs.Overall.Old.Wait.Max, runs.Overall.New.Wait.Max))
	p.Tables = buildStatisticsTables(scale.buildPairRow, scale, runs.Queues, runs.NodeGroups, runs.Groups, runs.Users)
}

const maxWaitDeltaRows = 8

// waitDeltaTable lists the users whose mean wait changed most in one direction.
type waitDeltaTable struct {
	Title        string
	IsRegression bool
	Rows         []waitDeltaRow
}

type waitDeltaRow struct {
	User, JobCount, Old, New string
	Width                    float64 // relative to the largest change in either direction
}

// addWaitDeltas adds a table of the users whose mean wait falls, and one of those whose mean wait rises, each with at most maxWaitDeltaRows
// rows.
func (p *page) addWaitDeltas(runs *metrics.RunComparison) {
	var maxMagnitude policy.Duration
	for _, delta := range slices.Concat(runs.Improved, runs.Regressed) {
		maxMagnitude = max(maxMagnitude, delta.Magnitude())
	}
	addTable := func(title string, isRegression bool, deltas []metrics.WaitDelta) {
		if len(deltas) == 0 {
			return
		}
		rows := format.MapSlice(deltas[:min(len(deltas), maxWaitDeltaRows)], func(delta metrics.WaitDelta) waitDeltaRow {
			return waitDeltaRow{
				User:     delta.User,
				JobCount: formatInteger(delta.JobCount),
				Old:      format.RenderRoundedDuration(delta.Old),
				New:      format.RenderRoundedDuration(delta.New),
				Width:    float64(delta.Magnitude()) / float64(maxMagnitude),
			}
		})
		p.WaitDeltas = append(p.WaitDeltas, waitDeltaTable{Title: title + formatCount(len(deltas), "user"), IsRegression: isRegression, Rows: rows})
	}
	addTable("Shorter waits: ", false, runs.Improved)
	addTable("Longer waits: ", true, runs.Regressed)
}
