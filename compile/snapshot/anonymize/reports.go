package anonymize

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/scan"
)

var (
	// getReportLinePattern returns the pattern for the lines of checkjob, checknode and diagnose -q, and the table footers, that are kept.
	getReportLinePattern = compileLazily(`^(checking (job|node) |job (\d|is |can)|cannot |idle procs:|Rejection Reasons:|Holds:|State:|Creds:|WallTime:|` +
		`Req\[|Opsys:|Dedicated |Configured |TasksPerNode:|NodeAccess:|Flags:|Reservations?[ :]|Speed:|Features:|Classes:|PE:|` +
		`(Allocated|Reserved) Nodes:|\[\S+:\d+\]|(Job|User) '|\S+ +rejected : |Total Jobs:|\d+ Active Jobs? |Task Resources:|\(Time Queued |diagnosing node table|.*startdate in ')`)
	getLogLinePattern      = compileLazily(`^(\d\d/\d\d \d\d:\d\d:\d\d )?(?:(INFO|NOTE|ALERT|ERROR|WARNING):)?`)
	getProgressPattern     = compileLazily(` (resources|jobs) detected on |successfully started`)
	getErrorCodePattern    = compileLazily(`rc: \d{1,5}\b`)
	getDaemonMessageSuffix = compileLazily(`(?i)(msg[:=] ?|^\s*Messages:).*`)
)

// rewriteReportLine returns a line of a table, a Maui report or maui.log with pseudonyms for its names. Of a line that doctor
// does not read, it keeps only a log line's timestamp; it returns "" for any other, unless it is a heading. It also returns ""
// for a blank line, and replaces the text after a kept timestamp with a placeholder.
func (a *anonymizer) rewriteReportLine(fileType source.FileType, line string) string {
	trimmed := strings.TrimSpace(line)
	match := getLogLinePattern().FindStringSubmatch(trimmed)
	timestamp, level := match[1], match[2]
	words := strings.Fields(line)
	nameColumns, isRow := snapshot.ListNameColumns(fileType, words)
	switch {
	case level == "ALERT" || level == "ERROR" || level == "WARNING" || level == "INFO" && getProgressPattern().MatchString(line):
		return a.rewriteMessage(line)
	case timestamp != "": // the time of the last line determines which messages have expired
		return timestamp + "INFO: " + snapshot.Removed
	case fileType == source.MauiLog || trimmed == "":
		return ""
	case isRow:
		return a.rewriteRow(fileType, words, nameColumns)
	case fileType == source.JobTable && len(words) == 1 && strings.Contains(line, "/"):
		return a.rewriteExecHost(line)
	case strings.HasPrefix(trimmed, "Creds:"):
		return a.rewriteCredentials(words)
	case words[0] == "ACL:":
		return a.rewriteACL(words)
	case strings.Contains(line, " rejected : "):
		return a.replaceNames("host", words[0]) + " " + a.replaceText(strings.Join(words[1:], " "))
	case strings.HasPrefix(trimmed, "Messages:") || getReportLinePattern().MatchString(trimmed):
		return a.rewriteMessage(line)
	case strings.Contains(line, "output truncated"):
		return "output truncated"
	case a.isHeading(trimmed):
		return line
	}
	return ""
}

// isHeading reports whether line is a table heading or a separator of dashes, and contains only the daemons' words.
func (a *anonymizer) isHeading(line string) bool {
	isKnown := source.MatchHeading(line) != source.Unknown || strings.Contains(line, "-----")
	return isKnown && !slices.ContainsFunc(listWords(line), func(word string) bool { return !a.keywords[word] })
}

// rewriteRow anonymizes the cells of a table row in place, and returns them joined by spaces. nameColumns are the
// indexes of the cells that consist of a name.
func (a *anonymizer) rewriteRow(fileType source.FileType, cells []string, nameColumns []int) string {
	for i, cell := range cells {
		switch {
		case slices.Contains(nameColumns, i):
			cells[i] = a.replaceNames("name", cell)
		case (fileType == source.Showres && i == 2 || fileType.IsMauiReport() && i == 0) && cells[1] == "User":
			nameLength := strings.IndexByte(cell+".", '.') // Maui appends sequence numbers
			cells[i] = a.replaceNames("reservation", cell[:nameLength]) + a.replaceText(cell[nameLength:])
		case fileType == source.JobTable && strings.Contains(cell, "/"):
			cells[i] = a.rewriteExecHost(cell)
		default:
			cells[i] = a.replaceText(cell)
		}
	}
	return strings.Join(cells, "  ")
}

// rewriteCredentials returns checkjob's "Creds:  user:ana  group:bio" with pseudonyms for the names. It modifies words.
func (a *anonymizer) rewriteCredentials(words []string) string {
	for i := 1; i < len(words); i++ {
		labelLength := strings.IndexByte(words[i], ':') + 1
		words[i] = a.rewriteSettingName(words[i][:labelLength]) + a.replaceNames("name", words[i][labelLength:])
	}
	return strings.Join(words, "  ")
}

// rewriteACL returns "ACL: RES==maint= USER==ana+:==bo+" of diagnose -r with pseudonyms for the names. It modifies
// words.
func (a *anonymizer) rewriteACL(words []string) string {
	for i := 1; i < len(words); i++ {
		kindLength := max(strings.IndexAny(words[i], "=<>!%"), 0)
		words[i] = a.replaceText(words[i][:kindLength]) + a.replaceNames("name", words[i][kindLength:])
	}
	return strings.Join(words, " ")
}

// rewriteMessage rewrites a daemon's message. The text after "msg:" or "Messages:" may come from a prologue
// or an administrator, so only an error code among its numbers stays.
func (a *anonymizer) rewriteMessage(line string) string {
	suffix := getDaemonMessageSuffix().FindString(line)
	rewrittenSuffix := a.mapWordsAndAddresses(suffix, func(before, word string) string {
		if scan.StartsWithDigit(word) && !getErrorCodePattern().MatchString(before[max(len(before)-len("rc: "), 0):]+word) {
			return a.assignPseudonym("name", word)
		}
		return a.replaceTextWord(before, word)
	})
	return a.replaceText(strings.TrimSuffix(line, suffix)) + rewrittenSuffix
}
