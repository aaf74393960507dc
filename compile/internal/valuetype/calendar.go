package valuetype

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/compile/internal/literal"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// The bounds of a date. Maui treats any time from MAX_MTIME, 2037-10-24, as infinite.
const (
	earliestDate = "2000-01-01 00:00"
	latestDate   = "2037-10-01 00:00"
)

// DateTime is a date and a time in the server's time zone, such as "2035-03-05 08:00".
var DateTime = Type[policy.DateTime]{Description: "a date and a time", Format: formatDateTime, Parse: parseDateTime}

func formatDateTime(date policy.DateTime) string { return lang.Quote(date.String()) }

// parseDateTime parses a date and a time, and reports one that is invalid or before earliestDate. Unless the policy is
// for Slurm alone, it also reports one after latestDate.
func parseDateTime(c *Context, atom lang.Atom) (policy.DateTime, bool) {
	date, ok := policy.ParseDateTime(atom.Text)
	if !c.CheckType(ok, atom, "a date and a time", `write a calendar date and a time in the server's time zone, as "2035-03-05 08:00"`) {
		return 0, false
	}
	isInRange := earliestDate <= date.String() && (date.String() <= latestDate || c.IsSlurmOnly)
	return date, c.CheckType(isInRange, atom, "a date from "+earliestDate+" to "+latestDate, "Maui treats a later date as infinite")
}

// WeekTime is a time of the week, such as "fri 18:00", as the time since Sunday 00:00.
var WeekTime = Type[policy.Duration]{Description: "a day and a time", Format: literal.FormatWeekTime, Parse: parseWeekTime}

// parseWeekTime parses a day and a time such as "fri 18:00" to the time since Sunday 00:00. It reports any other text,
// and returns false.
func parseWeekTime(c *Context, atom lang.Atom) (policy.Duration, bool) {
	dayName, clockText, _ := strings.Cut(atom.Text, " ")
	day := slices.Index(keyword.Weekdays, dayName)
	clockTime, ok := literal.ParseClockTime(clockText)
	weekTime := (policy.Duration(day)*policy.Day + clockTime) % policy.Week
	return weekTime, c.CheckType(ok && day >= 0, atom, "a day and a time", `write it as "fri 18:00"`)
}

// HoursDescription is what messages call the value that ParseHours accepts.
const HoursDescription = "a range of clock times"

// ParseHours parses a range of clock times, such as 08:00..18:00. It reports any other value, and returns false. The times must
// differ, and the start must be before 24:00; the end may precede the start.
func ParseHours(c *Context, value *lang.Value) (policy.Window, bool) {
	var window policy.Window
	var hasStart, hasEnd bool
	if !value.IsList && value.Terms[0].To != nil {
		window.From, hasStart = literal.ParseClockTime(value.Terms[0].Text)
		window.To, hasEnd = literal.ParseClockTime(value.Terms[0].To.Text)
	}
	isValid := hasStart && hasEnd && window.From != window.To && window.From < policy.Day
	return window, c.CheckType(isValid, lang.Atom{Range: value.Range}, HoursDescription, "write it as 08:00..18:00, or 20:00..06:00 to cross midnight")
}

// ParseDays parses days and ranges of days, and returns the distinct days from Sunday on. A range may wrap, as in
// fri..mon. It reports each invalid day, and returns false.
func ParseDays(c *Context, value *lang.Value) ([]policy.Weekday, bool) {
	if len(value.Terms) == 0 {
		return nil, c.CheckList(value)
	}
	var days []policy.Weekday
	isValid := true
	for _, term := range value.Terms {
		first := c.parseWeekday(term.Atom)
		last := c.parseWeekday(*cmp.Or(term.To, &term.Atom))
		isValid = isValid && first >= 0 && last >= 0
		for offset := range (last-first+7)%7 + 1 {
			days = append(days, (first+offset)%7)
		}
	}
	slices.Sort(days)
	return slices.Compact(days), isValid
}

// parseWeekday returns the day that atom names, or reports an error and returns -1.
func (c *Context) parseWeekday(atom lang.Atom) policy.Weekday {
	day := slices.Index(keyword.Weekdays, atom.Text)
	help := "write days as mon..fri or [sat, sun]"
	if day < 0 && !strings.Contains(atom.Text, "-") {
		help = cmp.Or(diag.FormatSuggestion(atom.Text, keyword.Weekdays), help)
	}
	c.CheckType(day >= 0, atom, "a day", help)
	return policy.Weekday(day)
}
