package loader

import (
	"fmt"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// unknownWait is the compactJob.waitTime of a job whose start is not recorded.
const unknownWait = -1

// parseWait returns the recorded wait of the current row, from its wait cell or else its start cell. These cells do not affect
// the schedule, so an invalid one gives unknownWait, and no error. A start before submitTime gives unknownWait too.
func (r *csvReader) parseWait(submitTime int64) int32 {
	rowErr := r.rowErr
	wait := int64(unknownWait)
	if r.getCell(waitColumn) != "" {
		wait = int64(r.parseDuration(waitColumn))
	} else if r.getCell(startColumn) != "" {
		wait = r.parseTimestamp(startColumn) - submitTime
	}
	if rowErr != nil || r.rowErr != nil || wait < 0 || wait > maxCompactValue {
		wait = unknownWait
	}
	r.rowErr = rowErr
	return int32(wait)
}

// finishWaits adds a note if the file has a start or wait column and some job lacks a recorded wait. It returns whether
// any job has one.
func (r *csvReader) finishWaits() bool {
	if r.header.cellIndexes[startColumn] < 0 && r.header.cellIndexes[waitColumn] < 0 {
		return false
	}
	unknownCount := 0
	for i := range r.countJobs() {
		if r.getJob(i).waitTime == unknownWait {
			unknownCount++
		}
	}
	if unknownCount > 0 {
		r.notes = append(r.notes, fmt.Sprintf("%s: start or wait is empty, invalid or before submit for %s, whose real wait is therefore unknown",
			r.fileName, diag.FormatCount(unknownCount, "job")))
	}
	return unknownCount < r.countJobs()
}
