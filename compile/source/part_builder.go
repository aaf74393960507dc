package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/outputline"
	"github.com/qpolicy/qpolicy/lang/paste"
	"github.com/qpolicy/qpolicy/lang/scan"
)

// partBuilder concatenates sections without their quote marks. It joins the lines that a mail client has
// wrapped, and adds empty lines to preserve the line numbers.
type partBuilder struct {
	text         prefixBuilder
	newlineCount int
}

// addSection appends the lines of s at their original line numbers, without mail quoting, and joins those that a mail client
// has wrapped. A prompt line becomes empty, unless its command changes the server.
func (b *partBuilder) addSection(s section) {
	const minWrapWidth = 60
	b.text.reserveCapacity(s.text.Len() + len("\n\n$\n"))
	lineIndex := s.lineIndex
	logicalLineStart := "" // the first physical line of the current logical line, trimmed
	previousWidth := 0
	for rawLine := range s.text.Lines() {
		line := paste.TrimReplyPrefix(rawLine).Text()
		if lineIndex == s.lineIndex && s.hasPromptLine {
			line = ""
			if s.fileType == Qmgr { // the command itself changes the server
				line = "$ " + s.command
			}
		}
		trimmed := strings.TrimSpace(line)
		firstWord, _, _ := strings.Cut(trimmed, " ")
		mayContinue := trimmed != "" && logicalLineStart != "" && previousWidth+len(firstWord) >= minWrapWidth
		if mayContinue && continuesLine(s.fileType, logicalLineStart, trimmed) {
			b.text.writeString(" ")
			b.text.writeString(trimmed)
		} else {
			for ; b.newlineCount < lineIndex; b.newlineCount++ {
				b.text.writeString("\n")
			}
			b.text.writeString(line)
			logicalLineStart = trimmed
		}
		lineIndex++
		previousWidth = len(line)
	}
}

// prefixBuilder is a string builder that copies nothing while its content is a prefix of original.
type prefixBuilder struct {
	original     string
	prefixLength int
	capacity     int // to allocate when the content diverges from original
	diverged     strings.Builder
}

// reserveCapacity sets the capacity to allocate, if the content diverges from original, to the current length plus additional.
// It allocates nothing itself.
func (b *prefixBuilder) reserveCapacity(additional int) { b.capacity = len(b.String()) + additional }

func (b *prefixBuilder) writeString(text string) {
	if b.diverged.Len() == 0 && strings.HasPrefix(b.original[b.prefixLength:], text) {
		b.prefixLength += len(text)
		return
	}
	b.diverged.Grow(max(b.capacity-b.diverged.Len(), 0))
	if b.diverged.Len() == 0 {
		b.diverged.WriteString(b.original[:b.prefixLength])
	}
	b.diverged.WriteString(text)
}

func (b *prefixBuilder) String() string {
	return cmp.Or(b.diverged.String(), b.original[:b.prefixLength])
}

// continuesLine reports whether line is the wrapped rest of the line that starts with previous, in text of fileType. It can be
// true only for Slurm's files, the tables of qstat and pestat, maui.log, and Maui's reports other than showconfig.
func continuesLine(fileType FileType, previous, line string) bool {
	if fileType.IsSlurm() {
		return continuesSlurmLine(fileType, previous, line)
	}
	if fileType == JobTable {
		cellCount := len(strings.Fields(previous))
		return scan.IsDigit(previous[0]) && slices.Contains([]int{outputline.NarrowColumnCount, outputline.WideColumnCount}, cellCount+len(strings.Fields(line))) && !strings.Contains(line, "/")
	}
	if fileType < Pestat || fileType == CollectionMetadata || outputline.HasLogTime(line) || outputline.HasLogLevel(line) || outputline.IsFunctionTrace(line) {
		return false
	}
	if fileType == MauiLog {
		return true
	}
	if detectLineType(fileType, line, "") != Unknown || strings.HasPrefix(line, "-----") || strings.HasPrefix(line, "Total ") {
		return false
	}
	words := strings.Fields(line)
	switch fileType {
	case Checkjob, DiagnoseBlocked:
		return (outputline.IsWaitMessage(previous) || outputline.HasLogLevel(previous)) && !outputline.IsWaitMessage(line) && !strings.HasPrefix(line, "PE:") && !strings.HasPrefix(line, "idle procs:")
	case Checknode:
		return outputline.HasLogLevel(previous) || line[0] == '['
	case DiagnoseJobs:
		return !outputline.IsDiagnoseJobRow(words)
	case DiagnoseReservations: // only a reservation's row and its ACL are both long and read
		continuesACL := strings.HasPrefix(previous, "ACL:") && strings.Contains(words[0], "==")
		return continuesACL || outputline.IsDiagnoseReservationRow(strings.Fields(previous+" "+line))
	case Pestat:
		return len(words) < 5 || !strings.Contains(words[2], ".")
	case Showres:
		isTotal := strings.HasSuffix(line, " reserved") || strings.HasSuffix(line, " located") // as in "6 nodes reserved"
		return len(words) < 7 && !isTotal
	}
	return true
}
