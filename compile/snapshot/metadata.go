package snapshot

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// The lines of gathered.txt. It is a stored format, so every release must read them.
const (
	allJobsLine        = "all jobs listed"
	procctUnknownLine  = "procct limits unknown"
	partialShowqLine   = "showq listed some jobs"
	partialShowresLine = "showres listed some reservations"
	simultaneousLine   = "commands ran together"
	failureLabel       = "failed:"
)

// CollectionMetadata records the facts about a collection that the commands' output does not contain.
type CollectionMetadata struct {
	Time               int64    // Unix time
	Simultaneous       bool     // all commands ran at Time
	AllJobs            bool     // qstat succeeded, even if it listed no job
	HidesProcct        bool     // serverdb and the queue files could not be read
	MauiExcerpt        bool     // showq listed only some jobs
	ReservationExcerpt bool     // showres and diagnose -r listed only some reservations
	Failures           []string // error messages, each starting with the program name
}

// String returns the text of gathered.txt.
func (m CollectionMetadata) String() string {
	lines := []string{fmt.Sprint(source.CollectionHeading, " ", m.Time)}
	if m.AllJobs {
		lines = append(lines, allJobsLine)
	}
	if m.Simultaneous {
		lines = append(lines, simultaneousLine)
	}
	if m.HidesProcct {
		lines = append(lines, procctUnknownLine)
	}
	if m.MauiExcerpt {
		lines = append(lines, partialShowqLine)
	}
	if m.ReservationExcerpt {
		lines = append(lines, partialShowresLine)
	}
	for _, failure := range m.Failures {
		lines = append(lines, failureLabel+" "+strings.Join(strings.Fields(failure), " "))
	}
	return strings.Join(lines, "\n") + "\n"
}

// GetMetadata returns the content of gathered.txt for the bundle, including what was inferred from prompts and dates,
// which a saved copy may lack.
func (b *Bundle) GetMetadata() CollectionMetadata {
	state := b.Snapshot
	metadata := CollectionMetadata{
		Time: state.Now.Unix(), AllJobs: state.HasAllJobs, HidesProcct: b.Site.Cluster.HidesProcct,
		Simultaneous:       state.IsSimultaneous,
		MauiExcerpt:        b.hasType(source.Showq) && !state.HasAllMauiJobs,
		ReservationExcerpt: (b.hasType(source.Showres) || b.hasType(source.DiagnoseReservations)) && !state.HasAllReservations,
	}
	for _, failure := range state.CommandFailures {
		metadata.Failures = append(metadata.Failures, failure.Range.Text())
	}
	return metadata
}

// readMetadata reads gathered.txt. Its time, and its statements on which lists are complete and whether procct limits are
// hidden, override what was inferred. It also sets IsSimultaneous, and adds the commands that failed. It sets HasAllJobs and
// HidesProcct to false unless the file states them.
func (r *stateReader) readMetadata(file *diag.File) {
	r.HasAllJobs = false
	r.cluster.HidesProcct = false
	for line, words := range r.iterateRows(file) {
		switch text := line.Text(); {
		case source.HasWordPrefix(text, source.CollectionHeading):
			now, _ := strconv.ParseInt(words[len(words)-1], 10, 64)
			r.Now = policy.Timestamp(now)
		case text == allJobsLine:
			r.HasAllJobs = true
		case text == simultaneousLine:
			r.IsSimultaneous = true
		case text == partialShowqLine:
			r.HasAllMauiJobs = false
		case text == partialShowresLine:
			r.HasAllReservations = false
		case text == procctUnknownLine:
			r.cluster.HidesProcct = true
		case words[0] == failureLabel && len(words) > 1:
			failure := policy.CommandFailure{Program: strings.TrimSuffix(words[1], ":"), Range: line.From(len(failureLabel)).Trim()}
			r.CommandFailures = append(r.CommandFailures, failure)
		}
	}
}
