package simulation

import (
	"fmt"

	"github.com/qpolicy/qpolicy/compile/replay/logmatch"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// RenderMatchVerdict returns one sentence, with no full stop, on how well a replay matches its log.
func RenderMatchVerdict(match *logmatch.Report) string {
	subject := "The replay "
	if match.IsExtraRun {
		subject = "At the log's own load, the replay "
	}
	return subject + map[logmatch.Grade]string{
		logmatch.Good:    "matches the logged waits",
		logmatch.Partial: "matches the logged waits overall, but not job by job",
		logmatch.Poor:    "does not match the logged waits",
	}[match.Grade]
}

// ListMatchFigures returns two sentences: the simulated and the logged wait statistics, and the number of jobs whose
// two waits agree.
func ListMatchFigures(match *logmatch.Report) []string {
	render := format.RenderRoundedDuration
	return []string{
		fmt.Sprintf("Simulated and logged: median %s and %s, mean %s and %s, 95th percentile %s and %s.",
			render(match.Simulated.Median), render(match.Logged.Median), render(match.Simulated.Mean), render(match.Logged.Mean),
			render(match.Simulated.P95), render(match.Logged.P95)),
		fmt.Sprintf("The two waits agree, to within %s or %d%%, for %d of %s.",
			render(match.MinTolerance), logmatch.TolerancePercent, match.AgreeingCount, diag.FormatCount(match.JobCount, "job")),
	}
}

// NoCauseMessage is shown for a mismatch with no cause.
const NoCauseMessage = "Neither the log nor the site shows a cause."

// RenderMatch returns the sanitized paragraph on how well a replay matches the logged waits, with the likely causes of
// a mismatch, or "" if match is nil.
func RenderMatch(match *logmatch.Report) string {
	if match == nil {
		return ""
	}
	lines := ListMatchFigures(match)
	for _, cause := range match.Causes {
		lines = append(lines, "Likely cause: "+format.AppendLocation(cause.Message, cause.Range))
	}
	if match.Grade != logmatch.Good && len(match.Causes) == 0 {
		lines = append(lines, NoCauseMessage)
	}
	return format.RenderParagraph(RenderMatchVerdict(match)+".", lines) + "\n"
}

type matchWaitsJSON struct {
	Median policy.Duration `json:"median"`
	Mean   policy.Duration `json:"mean"`
	P95    policy.Duration `json:"p95"`
}

type matchCauseJSON struct {
	Cause string `json:"cause"`
	format.Annotation
	JobCount int `json:"jobs,omitempty"`
}

// MatchJSON is the JSON form of logmatch.Report. Durations are in seconds.
type MatchJSON struct {
	Grade         logmatch.Grade   `json:"grade"`
	JobCount      int              `json:"jobs"`
	AgreeingCount int              `json:"agreeing_jobs"`
	Simulated     matchWaitsJSON   `json:"simulated_wait"`
	Logged        matchWaitsJSON   `json:"logged_wait"`
	Causes        []matchCauseJSON `json:"causes"`
}

// NewMatchJSON returns the JSON form of match, or nil if match is nil.
func NewMatchJSON(match *logmatch.Report) *MatchJSON {
	if match == nil {
		return nil
	}
	return &MatchJSON{
		Grade:         match.Grade,
		JobCount:      match.JobCount,
		AgreeingCount: match.AgreeingCount,
		Simulated:     matchWaitsJSON(match.Simulated),
		Logged:        matchWaitsJSON(match.Logged),
		Causes: format.MapSlice(match.Causes, func(cause logmatch.Cause) matchCauseJSON {
			return matchCauseJSON{Cause: cause.Code, Annotation: format.NewAnnotation(cause.Range, cause.Message), JobCount: cause.JobCount}
		}),
	}
}
