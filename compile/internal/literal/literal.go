// Package literal parses, formats and validates the text of the policy language's values, without source ranges.
package literal

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/mom"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var sizeUnits = []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB"}

// ParseClockTime parses 08:00 or 17:59:59, up to 24:00.
func ParseClockTime(text string) (policy.Duration, bool) {
	units := []policy.Duration{policy.Hour, policy.Minute, policy.Second}
	fields := strings.Split(text, ":")
	if len(fields) < 2 || len(fields) > len(units) {
		return 0, false
	}
	var clockTime policy.Duration
	for i, field := range fields {
		number, rest, ok := scan.CutUnsigned(field)
		if !ok || rest != "" || number > 59 || i > 0 && len(field) != 2 {
			return 0, false
		}
		clockTime += policy.Duration(number) * units[i]
	}
	return clockTime, clockTime <= policy.Day
}

// FormatClockTime returns a time of day as HH:MM:SS, or as HH:MM if the seconds are zero.
func FormatClockTime(clockTime policy.Duration) string {
	if clockTime%policy.Minute == 0 {
		return strings.TrimSuffix(clockTime.String(), ":00")
	}
	return clockTime.String()
}

// FormatWeekTime returns a time since Sunday 00:00 as a quoted day and time, such as "fri 18:00".
func FormatWeekTime(weekTime policy.Duration) string {
	return lang.Quote(keyword.Weekdays[weekTime%policy.Week/policy.Day] + " " + FormatClockTime(weekTime%policy.Day))
}

// FormatDays lists days from Monday to Sunday, with three or more consecutive days as a range. No range wraps past Sunday.
func FormatDays(days []policy.Weekday) []string {
	var terms []string
	contains := func(day int) bool { return day <= 7 && slices.Contains(days, policy.Weekday(day%7)) }
	for day := 1; day <= 7; day++ {
		if !contains(day) {
			continue
		}
		term := keyword.Weekdays[day%7]
		if contains(day+1) && contains(day+2) {
			for contains(day + 1) {
				day++
			}
			term += ".." + keyword.Weekdays[day%7]
		}
		terms = append(terms, term)
	}
	return terms
}

// ParseDecimal parses a decimal number with an optional sign. It accepts no exponent, infinity or NaN.
func ParseDecimal(text string) (policy.Float, bool) {
	number, err := strconv.ParseFloat(text, 64)
	return policy.Float(number), err == nil && scan.ConsistsOf(text, scan.Digits+".+-")
}

// ParseSize parses a whole number with a binary unit, such as 16GiB. The units are B to PiB, and the size must be below 2^63
// bytes.
func ParseSize(text string) (policy.Size, bool) {
	count, suffix, ok := scan.CutUnsigned(text)
	unitIndex := slices.Index(sizeUnits, suffix)
	size := policy.Size{Count: uint64(count), Unit: policy.Unit(unitIndex) * policy.KiB}
	return size, ok && unitIndex >= 0 && size.Bytes() < math.MaxInt64
}

// SuggestSize returns the help for text that ParseSize rejects.
func SuggestSize(text string) string {
	if count, suffix, ok := scan.CutUnsigned(text); ok && suffix != "" {
		if i := strings.Index("BKMGTP", strings.ToUpper(suffix[:1])); i >= 0 && sizeUnits[i] != suffix {
			return fmt.Sprintf("did you mean %d%s?", count, sizeUnits[i])
		}
	}
	return "write a whole number and a unit, as in 512MiB or 16GiB"
}

// DescribeType returns "a number", "a duration", "a size" or "a boolean" if an unquoted word has that syntax, and
// otherwise "".
func DescribeType(text string) string {
	_, isNumber := ParseDecimal(text)
	_, isDuration := policy.ParseDuration(text)
	_, isSize := ParseSize(text)
	switch {
	case isNumber:
		return "a number"
	case isDuration:
		return "a duration"
	case isSize:
		return "a size"
	case text == "true" || text == "false":
		return "a boolean"
	}
	return ""
}

// DescribeMOMTextProblem returns why text is invalid as the value of the pbs_mom directive settingName, as the end of a sentence about it,
// or "".
func DescribeMOMTextProblem(settingName, text string) string {
	words := strings.Fields(text)
	switch {
	case text == "" || text != strings.TrimSpace(text) || text[0] == '=':
		return `must not be empty, start with "=", or start or end with white space`
	case strings.ContainsFunc(text, func(r rune) bool { return r == '#' || unicode.IsControl(r) && r != '\t' }):
		return `cannot contain "#" or a control character: pbs_mom would end the line there`
	case len(mom.FormatLine(settingName, text)) > mom.MaxLineLength:
		return "makes its line longer than the " + policy.Int(mom.MaxLineLength).String() + " bytes that pbs_mom reads"
	case settingName == setting.MOM.Usecp.Name && (len(words) < 2 || !strings.Contains(words[0], ":")):
		return `must be "HOST:SOURCE DESTINATION", as in "*:/home /home"`
	case settingName == setting.MOM.NodeCheckScript.Name && text[0] != '/':
		return "must be an absolute path"
	}
	return ""
}
