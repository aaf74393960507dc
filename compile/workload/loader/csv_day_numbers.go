package loader

import (
	"fmt"
	"strconv"
	"time"
)

// The spreadsheet serial numbers of 1 January 2005 and 1 January 2035.
const (
	minSerialDay = 38353
	maxSerialDay = 49310
)

// resolveDayNumbers converts the submit times to Unix time if all have the form YYYYMMDD; it then adds a note, and discards the
// waits if the file has a start column. It returns an error if all look like a spreadsheet's serial day numbers. One cell
// cannot show either, so it examines the whole column.
func (r *csvReader) resolveDayNumbers() error {
	if r.countJobs() == 0 || r.hasSubmitDate {
		return nil
	}
	isSerialDay := func(value int64) bool { return value >= minSerialDay && value <= maxSerialDay }
	isWholeMinute := func(value int64) bool { return value%60 == 0 }
	isCompactDate := func(value int64) bool {
		_, isDate := parseCompactDate(value)
		return isDate
	}
	switch {
	case r.areAllSubmitTimes(isCompactDate):
		for i := range r.countJobs() {
			job := r.getJob(i)
			job.submitTime, _ = parseCompactDate(job.submitTime)
			if r.header.cellIndexes[startColumn] >= 0 { // its difference from submit was not in seconds
				job.waitTime = unknownWait
			}
		}
		r.notes = append(r.notes, r.fileName+": every submit value has the form YYYYMMDD, and is read as a date")
	case r.areAllSubmitTimes(isSerialDay) && !r.areAllSubmitTimes(isWholeMinute):
		first := r.getJob(0).submitTime
		return fmt.Errorf("%s:%d: submit is %d, and every value in the column may be a spreadsheet's day number: write dates as YYYY-MM-DD HH:MM:SS (%d seconds is %s)",
			r.fileName, r.firstRowLine, first, first, time.Unix(first, 0).UTC().Format(time.DateTime))
	}
	return nil
}

func (r *csvReader) areAllSubmitTimes(predicate func(int64) bool) bool {
	for i := range r.countJobs() {
		if !predicate(r.getJob(i).submitTime) {
			return false
		}
	}
	return true
}

// parseCompactDate returns the Unix time of a number such as 20240304.
func parseCompactDate(value int64) (unixTime int64, isDate bool) {
	date, err := time.Parse("20060102", strconv.FormatInt(value, 10))
	return date.Unix(), err == nil && date.Year() >= 1990 && date.Year() < 2100
}
