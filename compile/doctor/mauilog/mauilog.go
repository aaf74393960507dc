// Package mauilog extracts the current problems from maui.log.
package mauilog

import (
	"slices"
	"strings"
	"time"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// LineIndex maps a job ID or a node name to the first log line about it.
type LineIndex = policy.OrderedMap[diag.Range]

// Summary holds the problems that Maui's messages show to be current. A log is a history, so a
// message counts only until a later line shows that the problem has ended.
type Summary struct {
	FailedNodeQueries []diag.Range // since the last successful node query
	TableOverflow     diag.Range   // of a table other than the job table, in the latest iteration
	ConnectionFailure diag.Range   // a client command's error that Maui does not respond

	IgnoredJobs          LineIndex // "job buffer is full", in the latest poll
	UnlocatedJobs        LineIndex // running jobs that Maui did not know in the latest poll
	UnderallocatedJobs   LineIndex // jobs that were allocated too few of their feasible nodes
	RejectedJobs         LineIndex // jobs whose start pbs_server rejected for lack of free slots
	UnrequeuedJobs       LineIndex // preempted jobs that pbs_server refused to requeue
	UndedicatedNodes     LineIndex // nodes with utilized but no dedicated processors
	UnexpectedStateNodes LineIndex // nodes that Maui expects to be Idle, and are not
}

// logEvent is one message about a job or a node.
type logEvent struct {
	category  *LineIndex // the field of Summary that it belongs in
	subject   string
	line      diag.Range
	pollCount int // the number of job queries before it
}

// logScanner accumulates a Summary, line by line.
type logScanner struct {
	summary           Summary
	events            []logEvent
	pollCount         int
	overflowPollCount int            // pollCount at summary.TableOverflow
	eventCountAtStart map[string]int // by job ID: len(events) when the job last started
}

// Summarize returns the problems in lines, the lines of maui.log, that are still current. now is the time of the snapshot, or 0
// if that is unknown. A message also expires after two hours.
func Summarize(lines []diag.Range, now policy.Timestamp) Summary {
	scanner := &logScanner{eventCountAtStart: map[string]int{}}
	referenceTimes := listReferenceTimes(lines, now)
	hasFebruary29 := time.Date(time.Unix(now.Unix(), 0).UTC().Year(), time.December, 31, 0, 0, 0, 0, time.UTC).YearDay() == 366 // false if now is 0
	for _, line := range lines {
		text := line.Text()
		isProblem := strings.Contains(text, "ALERT:") || strings.Contains(text, "ERROR:") || strings.Contains(text, "WARNING:")
		if strings.Contains(text, "INFO:") {
			scanner.scanProgress(text)
		}
		if isProblem && !isExpired(text, referenceTimes, hasFebruary29) {
			scanner.scanProblem(line.Trim())
		}
	}
	summary := &scanner.summary
	if scanner.pollCount-scanner.overflowPollCount > 1 {
		summary.TableOverflow = diag.Range{}
	}
	for i, event := range scanner.events {
		// Maui logs the other categories only when it tries to start a job, which is not in every poll.
		repeatsInEveryPoll := event.category == &summary.IgnoredJobs || event.category == &summary.UnlocatedJobs
		hasEnded := i < scanner.eventCountAtStart[event.subject] || repeatsInEveryPoll && scanner.pollCount-event.pollCount > 1
		if event.subject != "" && !hasEnded && event.category.Get(event.subject) == nil {
			event.category.Put(event.subject, &scanner.events[i].line)
		}
	}
	return *summary
}

// scanProgress updates the scanner from an INFO line: a successful node query clears the failed ones, a job query counts as a
// poll, and a job's start ends the earlier problems of that job.
func (s *logScanner) scanProgress(text string) {
	switch {
	case strings.Contains(text, " resources detected on "):
		s.summary.FailedNodeQueries = nil
	case strings.Contains(text, " jobs detected on "):
		s.pollCount++
	case strings.Contains(text, "successfully started"):
		s.eventCountAtStart[extractJobID(text, "job ")] = len(s.events)
	}
}

// scanProblem records the problem that an ALERT, ERROR or WARNING line describes. It ignores a message that it does not know.
func (s *logScanner) scanProblem(line diag.Range) {
	summary := &s.summary
	text := line.Text()
	contains := func(phrase string) bool { return strings.Contains(text, phrase) }
	addEvent := func(category *LineIndex, subject string) {
		s.events = append(s.events, logEvent{category: category, subject: subject, line: line, pollCount: s.pollCount})
	}
	switch {
	case contains("cannot get node info"), contains("cannot connect to PBS server"):
		summary.FailedNodeQueries = append(summary.FailedNodeQueries, line)
	case contains("cannot load cluster resources"): // it follows one of those two, but an excerpt may begin here
		if len(summary.FailedNodeQueries) == 0 {
			summary.FailedNodeQueries = append(summary.FailedNodeQueries, line)
		}
	case contains("cannot send request to server"), contains("lost connection to server"):
		summary.ConnectionFailure = line
	case contains("job buffer is full"), contains("job buffer overflow"):
		addEvent(&summary.IgnoredJobs, extractJobID(text, "job '"))
	case contains("cannot locate PBS job"):
		addEvent(&summary.UnlocatedJobs, extractJobID(text, "job "))
	case contains("inadequate tasks to allocate"):
		addEvent(&summary.UnderallocatedJobs, extractJobID(text, "job "))
	case contains("cannot be started") && (contains("15044") || contains("15046")):
		addEvent(&summary.RejectedJobs, extractJobID(text, "job "))
	case contains("cannot be requeued"):
		addEvent(&summary.UnrequeuedJobs, extractJobID(text, "job "))
	case contains("reservation overflow"), contains("table overflow"), contains("node buffer is full"):
		summary.TableOverflow = line
		s.overflowPollCount = s.pollCount
	case contains("more processors utilized than dedicated") && (contains("> 0)") || !contains(")")): // a mail may have truncated the line
		addEvent(&summary.UndedicatedNodes, extractNodeName(text))
	case contains("does not match expected state") && !contains("state 'Idle' does"):
		addEvent(&summary.UnexpectedStateNodes, extractNodeName(text))
	}
}

// logTimeLayout has no year and no time zone.
const logTimeLayout = "01/02 15:04:05"

// parseLogTime parses the time stamp at the start of a log line, and reports whether there is one. The result is in year 0, as
// the log has no year.
func parseLogTime(text string) (time.Time, bool) {
	parsed, err := time.Parse(logTimeLayout, text[:min(len(text), len(logTimeLayout))])
	return parsed, err == nil
}

// listReferenceTimes returns the times against which a line's age is measured: that of the last log line,
// and the earliest local time that the snapshot can have in any time zone.
func listReferenceTimes(lines []diag.Range, now policy.Timestamp) []time.Time {
	const maxUTCOffset = 14 * time.Hour
	var times []time.Time
	for _, line := range slices.Backward(lines) {
		if last, ok := parseLogTime(line.Text()); ok {
			times = append(times, last)
			break
		}
	}
	if earliest, ok := parseLogTime(time.Unix(now.Unix(), 0).UTC().Add(-maxUTCOffset).Format(logTimeLayout)); ok && now > 0 {
		times = append(times, earliest)
	}
	return times
}

// isExpired reports whether a line is over two hours older than a reference time. At a low LOGLEVEL,
// nothing else shows that a problem has ended. Unless hasFebruary29 is true, 1 March follows 28 February directly.
func isExpired(text string, referenceTimes []time.Time, hasFebruary29 bool) bool {
	const (
		maxAge     = 2 * time.Hour
		year       = 366 * 24 * time.Hour
		february29 = 31 + 29 // its YearDay in year 0, which has 366 days
	)
	lineTime, ok := parseLogTime(text)
	return ok && slices.ContainsFunc(referenceTimes, func(reference time.Time) bool {
		age := (reference.Sub(lineTime) + year) % year
		if !hasFebruary29 && lineTime.YearDay() < february29 && reference.YearDay() > february29 {
			age -= 24 * time.Hour
		}
		return age > maxAge && age < year*9/10 // a larger age means that the line is after the reference time
	})
}

// extractJobID returns the job ID that follows prefix in text, without its server name, or "".
func extractJobID(text, prefix string) string {
	_, rest, _ := strings.Cut(text, prefix)
	rest = strings.TrimLeft(rest, "' ")
	return rest[:strings.IndexAny(rest+" ", " .:')")]
}

// extractNodeName returns NAME from "node 'NAME'", or "".
func extractNodeName(text string) string {
	_, rest, _ := strings.Cut(text, "node '")
	name, _, _ := strings.Cut(rest, "'")
	return name
}
