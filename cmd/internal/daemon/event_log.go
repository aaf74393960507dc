package daemon

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// maxJobsPerLine keeps a log line below the length at which syslog truncates it.
const maxJobsPerLine = 200

// eventLog logs only what has changed since the previous iteration.
type eventLog struct {
	log              *slog.Logger
	waitKeys         map[string]waitKey // by job ID
	lastError        string
	previousWarnings map[string]bool
	currentWarnings  map[string]bool
}

// waitKey identifies a wait reason. It omits the message, whose numbers change in every iteration.
type waitKey struct {
	cause          string
	source         diag.Range
	hasReservation bool
}

// waitEvent is the content of a "waiting" line, apart from its job IDs.
type waitEvent struct {
	waitKey
	message string
}

// finishIteration logs those of the waiting jobs whose reason has changed since the previous iteration, with one line
// for each reason. It also stores this iteration's warnings, which warnOnce then suppresses in the next.
func (e *eventLog) finishIteration(jobs []engine.Waiting) {
	var events []waitEvent
	jobIDs := map[waitEvent][]string{}
	waitKeys := make(map[string]waitKey, len(jobs))
	for _, job := range jobs {
		key := waitKey{cause: job.Cause, source: job.Range, hasReservation: job.ReservedStart != 0}
		waitKeys[job.ID] = key
		if e.waitKeys[job.ID] == key {
			continue
		}
		event := waitEvent{waitKey: key, message: job.Message}
		if jobIDs[event] == nil {
			events = append(events, event)
		}
		jobIDs[event] = append(jobIDs[event], job.ID)
	}
	for _, event := range events {
		e.logWaitEvent(event, jobIDs[event])
	}
	e.waitKeys = waitKeys
	e.previousWarnings = e.currentWarnings
	e.currentWarnings = nil
}

// logWaitEvent logs "waiting" lines with the reason of event, for at most maxJobsPerLine of jobIDs each.
func (e *eventLog) logWaitEvent(event waitEvent, jobIDs []string) {
	attributes := []any{"cause", event.cause, "why", event.message}
	if event.source.IsValid() {
		attributes = append(attributes, "at", event.source.String())
	}
	if event.hasReservation {
		attributes = append(attributes, "reserved", true)
	}
	for chunk := range slices.Chunk(jobIDs, maxJobsPerLine) {
		e.log.Info("waiting", append(attributes, "jobs", strings.Join(chunk, ","))...)
	}
}

// warnOnce logs a warning unless the previous iteration had the same message and attributes. A repetition within one iteration
// is not suppressed.
func (e *eventLog) warnOnce(message string, attributes ...any) {
	key := fmt.Sprintln(message, attributes)
	if !e.previousWarnings[key] {
		e.log.Warn(message, attributes...)
	}
	if e.currentWarnings == nil {
		e.currentWarnings = map[string]bool{}
	}
	e.currentWarnings[key] = true
}

// logIterationError logs "paused" for a new error, and "resumed" for the first nil after an error.
func (e *eventLog) logIterationError(err error) {
	switch {
	case err == nil && e.lastError != "":
		e.lastError = ""
		e.log.Info("resumed")
	case err != nil && e.lastError != err.Error():
		e.lastError = err.Error()
		e.log.Error("paused", "why", e.lastError)
	}
}

// logStart logs the "started" line of a job.
func logStart(log *slog.Logger, job *policy.LiveJob, slots []policy.Slots, why string) {
	log.Info("started", "job", job.ID, "user", job.User, "queue", job.Queue, "nodes", client.FormatHostList(slots), "why", why)
}
