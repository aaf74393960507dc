package loader

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/qpolicy/qpolicy/compile/workload"
)

var errAmbiguousDate = errors.New("the day and the month could be either way round; write dates as YYYY-MM-DD")

// isAmbiguousDate reports whether date, which was parsed with layout, would be another valid date with its day and month
// exchanged, as 01/02/2024 would. Only a layout that starts with day and month, separated by "/" or "-", is ambiguous.
func isAmbiguousDate(date time.Time, layout string) bool {
	hasAmbiguousOrder := strings.ContainsAny(layout[1:2], "/-") && strings.ContainsAny(layout[2:3], "12")
	return hasAmbiguousOrder && date.Day() <= 12 && date.Day() != int(date.Month())
}

// ParsePeriod returns the year, month or day that text names, in Unix time. For a date with a time of day, or a Unix
// time, the interval is empty and starts at that time. It accepts the dates of a CSV file.
func ParsePeriod(text string) (workload.Interval, error) {
	text = strings.Join(strings.Fields(text), " ")
	newInterval := func(start time.Time, years, months, days int) (workload.Interval, error) {
		return workload.Interval{Start: start.Unix(), End: start.AddDate(years, months, days).Unix()}, nil
	}
	if date, err := time.Parse("2006", text); err == nil && date.Year() >= 1970 && date.Year() < 2100 {
		return newInterval(date, 1, 0, 0)
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil && number >= 0 && number <= maxTimestamp {
		if unixTime, isDate := parseCompactDate(number); isDate {
			return newInterval(time.Unix(unixTime, 0).UTC(), 0, 0, 1)
		}
		return workload.Interval{Start: number, End: number}, nil
	}
	for _, layout := range []string{"2006-1", "2006/1", "1/2006", "Jan 2006", "January 2006"} {
		if date, err := time.Parse(layout, text); err == nil {
			return newInterval(date, 0, 1, 0)
		}
	}
	layout := detectDateLayout(text)
	date, err := time.Parse(layout, text)
	switch {
	case layout == "" || err != nil:
		return workload.Interval{}, errors.New(`write a date such as 2024-03-14, "14 Mar 2024", "2024-03-14 08:15" or 2024-03`)
	case isAmbiguousDate(date, layout):
		return workload.Interval{}, errAmbiguousDate
	case strings.Contains(layout, ":04"):
		return newInterval(date, 0, 0, 0)
	}
	return newInterval(date, 0, 0, 1)
}
