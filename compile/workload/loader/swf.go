package loader

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a trace must give the same times on a host without zone files

	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/swf"
	"github.com/qpolicy/qpolicy/policy"
)

// swfReader converts the lines of an SWF trace to jobs.
type swfReader struct {
	builder
	startTime  int64          // the UnixStartTime header, to which submit times are relative
	utcOffset  int64          // the TimeZone header, used if location is nil
	location   *time.Location // the TimeZoneString header
	queueNames map[int64]string

	credentialsIndexes map[[3]int64]int32 // by user, group and queue number
	nodeSpecIndexes    map[int64]int32    // by processor count

	missingWaitCount     int
	missingWalltimeCount int
}

// readSWF reads a trace in the Standard Workload Format, and rejoins the lines that a mail client wrapped. An invalid record is
// counted as skipped. It fails if text cannot be read, or if it has joined lines and an incomplete record remains, because a
// line break may have split a number.
func readSWF(fileName string, text io.Reader) (*workload.Workload, error) {
	r := &swfReader{queueNames: map[int64]string{}, credentialsIndexes: map[[3]int64]int32{}, nodeSpecIndexes: map[int64]int32{}}
	scanner := bufio.NewScanner(text)
	lineCount := 0
	physicalLines := func(yield func(string) bool) {
		for scanner.Scan() && yield(scanner.Text()) {
			lineCount++
		}
	}
	hasJoinedLines := false
	firstFragmentLine := 0 // of the first incomplete record that could not be joined to another line
	for line := range joinWrappedTraceLines(physicalLines) {
		hasJoinedLines = hasJoinedLines || line.isJoined
		if label, value, isComment := swf.ParseComment(line.text); isComment {
			r.applyHeader(label, value)
			continue
		}
		err := r.addRecord(line.text)
		if err == nil {
			continue
		}
		reason := err.Error()
		if errors.Is(err, swf.ErrSyntax) {
			if line.mayBeWrapped {
				reason += ", perhaps because a mailer wrapped it"
			}
			if swf.CountMissingFields(line.text) >= 0 {
				firstFragmentLine = cmp.Or(firstFragmentLine, line.number)
			}
		}
		r.skipRecord(reason, position{file: fileName, line: line.number})
	}
	if err := scanner.Err(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", fileName, lineCount+1, err)
	}
	if hasJoinedLines && firstFragmentLine > 0 { // after a line break inside a number, joining may have produced a wrong record
		return nil, fmt.Errorf("%s:%d: %w, and %w", fileName, firstFragmentLine, swf.ErrSyntax, newWrappingError("the trace within its numbers"))
	}
	if r.missingWalltimeCount > 0 {
		r.notes = append(r.notes, "the runtime is used as the walltime of "+diag.FormatCount(r.missingWalltimeCount, "job")+" with no requested time")
	}
	if r.missingWaitCount > 0 {
		r.notes = append(r.notes, "real waits are not shown: the trace has none for "+diag.FormatCount(r.missingWaitCount, "job"))
	}
	return r.buildWorkload(workload.SWF, r.missingWaitCount == 0), nil
}

// applyHeader stores a header comment that affects times or queue names. It ignores an invalid number. An unknown
// TimeZoneString leaves the TimeZone header in force.
func (r *swfReader) applyHeader(label, value string) {
	words := append(strings.Fields(value), "", "")
	label = strings.ToLower(label)
	if label == "timezonestring" && words[0] != "" && words[0] != "Local" {
		r.location, _ = time.LoadLocation(words[0]) // nil for an unknown zone
		return
	}
	number, err := strconv.ParseInt(words[0], 10, 36)
	if err != nil {
		return
	}
	switch label {
	case "unixstarttime":
		r.startTime = number
	case "timezone":
		r.utcOffset = number
	case "queue":
		r.queueNames[number] = words[1]
	}
}

// addRecord adds the job of one line of an SWF trace. The error, if any, is the reason for skipping it. A job without a
// requested time gets its runtime as its walltime; such jobs, and those without a wait, are counted for the notes.
func (r *swfReader) addRecord(line string) error {
	record, err := swf.Parse(line)
	if err != nil {
		return err
	}
	status := record[swf.Status]
	processorCount := cmp.Or(max(record[swf.RequestedProcessors], 0), record[swf.Processors])
	switch {
	case status > swf.Completed && status < swf.Cancelled:
		return errors.New(reasonPartOfJob)
	case status == swf.Cancelled && record[swf.Runtime] <= 0:
		return errors.New(reasonCancelledBeforeStart)
	case record[swf.Submit] < 0 || record[swf.Runtime] < 0:
		return errors.New("its submit time or runtime is unknown")
	case processorCount < 1 || processorCount > maxNodeCount:
		return errors.New("its number of processors is unknown or impossible")
	}
	walltime := record[swf.RequestedTime]
	if walltime <= 0 {
		walltime = max(record[swf.Runtime], 1)
		r.missingWalltimeCount++
	}
	if record[swf.Wait] < 0 {
		r.missingWaitCount++
	}
	r.addJob(compactJob{
		id:               strconv.FormatInt(record[swf.Number], 10),
		submitTime:       r.convertToLocalTime(record[swf.Submit]),
		waitTime:         clampCompactValue(record[swf.Wait]),
		walltime:         clampCompactValue(walltime),
		runtime:          clampCompactValue(record[swf.Runtime]),
		taskMemory:       clampCompactValue(record[swf.RequestedMemory] >> 10),
		credentialsIndex: r.internRecordCredentials(&record),
		nodeSpecIndex:    r.internNodeSpec(processorCount),
		failed:           status == swf.Failed || status == swf.Cancelled,
	})
	return nil
}

// convertToLocalTime converts a relative submit time to the site's local time. Without UnixStartTime it stays relative.
func (r *swfReader) convertToLocalTime(relativeTime int64) int64 {
	if r.startTime == 0 {
		return relativeTime
	}
	unixTime := r.startTime + relativeTime
	offset := int(r.utcOffset)
	if r.location != nil {
		_, offset = time.Unix(unixTime, 0).In(r.location).Zone()
	}
	return max(unixTime+int64(offset), 0)
}

// internRecordCredentials returns the index of the record's credentials, which it adds on first use. Numbers become names such as user7 and
// group2, and a queue takes its name from the header if that has one.
func (r *swfReader) internRecordCredentials(record *swf.Record) int32 {
	key := [3]int64{record[swf.User], record[swf.Group], record[swf.Queue]}
	if index, found := r.credentialsIndexes[key]; found {
		return index
	}
	formatName := func(prefix string, field int) string {
		if record[field] < 0 {
			return ""
		}
		return prefix + strconv.FormatInt(record[field], 10)
	}
	r.credentialsIndexes[key] = r.internCredentials(credentials{
		user:  formatName("user", swf.User),
		group: formatName("group", swf.Group),
		queue: cmp.Or(r.queueNames[record[swf.Queue]], formatName("", swf.Queue)),
	})
	return r.credentialsIndexes[key]
}

// internNodeSpec returns the index of a request for processorCount tasks of one processor, which it adds on first use.
func (r *swfReader) internNodeSpec(processorCount int64) int32 {
	index, found := r.nodeSpecIndexes[processorCount]
	if !found {
		index = r.addNodeSpec(policy.NodeSpec{{Count: int(processorCount), PPN: 1}})
		r.nodeSpecIndexes[processorCount] = index
	}
	return index
}
