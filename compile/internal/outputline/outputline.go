// Package outputline recognises single lines of the output of Torque's and Maui's commands.
package outputline

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
)

// The column counts of plain qstat and of qstat -a.
const (
	NarrowColumnCount = 6
	WideColumnCount   = 11
)

// IsDuration reports whether text looks like a Maui duration: only digits, "-" and at least one ":", as in [-][[DD:]HH:]MM:SS;
// or INFINITE; or a text that ends in INFINITY.
func IsDuration(text string) bool {
	return strings.HasSuffix(text, "INFINITY") || text == "INFINITE" || strings.Contains(text, ":") && strings.Trim(text, scan.Digits+":-") == ""
}

// ParseShowqSection returns the upper-case first word of a showq table's title, such as "ACTIVE" for "ACTIVE JOBS----". It
// returns "" for any other line.
func ParseShowqSection(line string) string {
	name, rest, _ := strings.Cut(line, " ")
	if len(rest) > 6 && strings.EqualFold(rest[:6], "JOBS--") {
		return strings.ToUpper(name)
	}
	return ""
}

// IsShowqRow reports whether words are a row of showq: JOBNAME USERNAME STATE PROC and a duration.
func IsShowqRow(words []string) bool {
	return len(words) >= 5 && policy.MauiJobState(words[2]).IsValid() && scan.IsDigits(words[3]) && IsDuration(words[4])
}

// IsDiagnoseJobRow reports whether words are a row of diagnose -j: Name State Par Proc QOS WCLimit.
func IsDiagnoseJobRow(words []string) bool {
	return len(words) >= 6 && policy.MauiJobState(words[1]).IsValid() && scan.IsDigits(words[3]) && IsDuration(words[5])
}

// IsDiagnoseNodeRow reports whether words are a row of diagnose -n: Name State Procs.
func IsDiagnoseNodeRow(words []string) bool {
	states := []string{"Idle", "Running", "Busy", "Drained", "Draining", "Down", "Flush", "Reserved", "Unknown", "None", "NONE"}
	if len(words) < 4 || !slices.Contains(states, words[1]) {
		return false
	}
	freeCores, cores, _ := strings.Cut(words[2], ":")
	return scan.IsDigits(strings.TrimPrefix(freeCores, "-")) && scan.IsDigits(cores)
}

// IsDiagnoseReservationRow reports whether words are a row of diagnose -r: ResID Type Par StartTime EndTime Duration Node Task Proc.
func IsDiagnoseReservationRow(words []string) bool {
	return len(words) == 9 && IsDuration(words[3]) && IsDuration(words[4]) && scan.IsDigits(words[6])
}

// IsWaitMessage reports whether a line of checkjob states why the job waits.
func IsWaitMessage(line string) bool {
	return slices.ContainsFunc([]string{"job ", "cannot ", "Messages:", "Holds:", "Rejection Reasons:"}, func(prefix string) bool {
		return strings.HasPrefix(line, prefix)
	})
}

// QueueRow is a row of qstat -q or qstat -Q. A cell that the table lacks, or shows as "--", is empty.
type QueueRow struct {
	Name, QueuedCell, TypeCell string
	MaxWalltime, MaxNodeCount  string
	IsEnabled, IsStarted       bool
}

// ParseQueueRow parses a row of qstat -q (Queue Memory CPU Walltime Node Run Que Lm State) or of qstat -Q (Queue
// Max Tot Ena Str Que Run Hld Wat Trn Ext T).
func ParseQueueRow(words []string) (row QueueRow, isRow bool) {
	isOneOf := func(word string, choices ...string) bool { return slices.Contains(choices, word) }
	switch {
	case len(words) == 10 && scan.IsDigits(words[5]) && scan.IsDigits(words[6]) && isOneOf(words[8], "E", "D") && isOneOf(words[9], "R", "S"):
		return QueueRow{
			Name: words[0], QueuedCell: words[6], MaxWalltime: strings.Trim(words[3], "-"), MaxNodeCount: strings.Trim(words[4], "-"),
			IsEnabled: words[8] == "E", IsStarted: words[9] == "R",
		}, true
	case len(words) >= 12 && scan.IsDigits(words[2]) && isOneOf(words[3], "yes", "no") && isOneOf(words[4], "yes", "no") && scan.IsDigits(words[5]):
		return QueueRow{Name: words[0], QueuedCell: words[5], TypeCell: words[11], IsEnabled: words[3] == "yes", IsStarted: words[4] == "yes"}, true
	}
	return QueueRow{}, false
}

const logTimeTemplate = "00/00 00:00:00 "

// HasLogTime reports whether text starts with the timestamp of maui.log.
func HasLogTime(text string) bool {
	if len(text) < len(logTimeTemplate) {
		return false
	}
	for i := range len(logTimeTemplate) {
		if text[i] != logTimeTemplate[i] && (logTimeTemplate[i] != '0' || !scan.IsDigit(text[i])) {
			return false
		}
	}
	return true
}

// HasLogLevel reports whether text starts with a level such as "ALERT:".
func HasLogLevel(text string) bool {
	level, _, found := strings.Cut(text[:min(len(text), len("WARNING:"))], ":")
	return found && (level == "INFO" || level == "NOTE" || level == "ALERT" || level == "ERROR" || level == "WARNING")
}

// IsFunctionTrace reports whether text is a function call that maui.log traces, such as "MJobRemove(51)".
func IsFunctionTrace(text string) bool {
	text = strings.TrimLeft(text, "_")
	if len(text) < 4 || text[0] != 'M' || text[1] < 'A' || text[1] > 'Z' {
		return false
	}
	name, _, found := strings.Cut(text, "(")
	return found && !strings.ContainsAny(name, " :=[")
}
