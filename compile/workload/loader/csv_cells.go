package loader

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/qpolicy/qpolicy/lang/scan"
)

// maxTimestamp bounds the numbers in a cell.
const maxTimestamp = 1 << 36

// parseInteger parses a cell as an integer from minimum to maximum. An empty or invalid cell gives max(minimum, 0), and an invalid one also
// sets rowErr.
func (r *csvReader) parseInteger(c column, minimum, maximum int64) int64 {
	cell := r.getCell(c)
	if cell == "" {
		return max(minimum, 0)
	}
	value, err := parseInt64(cell)
	isValid := err == nil
	if !isValid {
		decimal, isDecimal := parseDecimal(cell)
		value = int64(decimal)
		isValid = isDecimal && decimal == math.Trunc(decimal)
	}
	if !isValid || value < minimum || value > maximum {
		r.rejectCell(c, fmt.Sprintf("write a whole number from %d to %d, with no thousands separator", minimum, maximum))
		return max(minimum, 0)
	}
	return value
}

// parseInt64 parses a decimal integer. Atoi takes half the time of ParseInt, and int has 64 bits on every supported platform.
func parseInt64(cell string) (int64, error) {
	value, err := strconv.Atoi(cell)
	return int64(value), err
}

// parseDecimal parses a number with a decimal point or comma. It rejects a separator that may mark thousands
// ("1.500"), and an exponent which shows that a spreadsheet has dropped the last digits ("1.70954E+09").
func parseDecimal(cell string) (float64, bool) {
	cell = strings.ToUpper(strings.Replace(cell, ",", ".", 1))
	mantissa, exponentText, hasExponent := strings.Cut(cell, "E")
	integerPart, fraction, _ := strings.Cut(mantissa, ".")
	exponent, _ := strconv.Atoi(exponentText)
	mayMarkThousands := !hasExponent && len(fraction) == 3 && len(integerPart) <= 3 && integerPart != "0"
	if !scan.IsDigits(integerPart) || !scan.IsDigits(fraction) || mayMarkThousands || exponent > len(fraction) {
		return 0, false
	}
	value, err := strconv.ParseFloat(cell, 64)
	return value, err == nil && value <= maxTimestamp
}

// parseDuration parses a cell as seconds or [DD:]HH:MM:SS, and returns seconds. An empty cell gives 0, and an invalid one sets
// rowErr. MM:SS is invalid, and a fraction is rounded.
func (r *csvReader) parseDuration(c column) int32 {
	cell := r.getCell(c)
	if cell == "" {
		return 0
	}
	seconds, err := parseInt64(cell)
	if err != nil {
		seconds = -1
		colonCount := strings.Count(cell, ":")
		if decimal, ok := parseDecimal(cell); ok {
			seconds = int64(math.Round(decimal))
		} else if colonCount == 1 {
			r.rejectCell(c, "that may be hours or minutes; write HH:MM:SS")
		} else if duration, err := parseWalltime(cell); colonCount > 1 && err == nil {
			seconds = int64(duration)
		}
	}
	if seconds < 0 || seconds > maxCompactValue {
		r.rejectCell(c, fmt.Sprintf("write HH:MM:SS, or seconds from 0 to %d with no thousands separator", maxCompactValue))
	}
	return int32(seconds)
}

// parseTimestamp parses a cell, which must not be empty, as Unix time or as a date, and returns Unix time. An invalid cell sets
// rowErr, and a date in the submit column sets hasSubmitDate.
func (r *csvReader) parseTimestamp(c column) int64 {
	const minFractionalTimestamp = 1e8 // a smaller number with a fraction may be a spreadsheet's serial day number
	cell := r.getCell(c)
	seconds, err := parseInt64(cell)
	if err != nil {
		seconds = -1
		if decimal, ok := parseDecimal(cell); ok && (decimal == math.Trunc(decimal) || decimal > minFractionalTimestamp) {
			seconds = int64(decimal)
		} else if date, ok := r.parseDate(c); ok {
			seconds = date.Unix()
			r.hasSubmitDate = r.hasSubmitDate || c == submitColumn
		}
	}
	if seconds < 0 || seconds > maxTimestamp {
		r.rejectCell(c, "write Unix time in whole seconds, or a date such as 2024-03-04 08:20:15")
	}
	return seconds
}

// A date's layout is one item of each list, concatenated.
var (
	dayLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "1/2/2006", "2/1/2006", "1-2-2006", "2-1-2006",
		"2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2 January 2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "Mon, 2 Jan 2006",
	}
	clockLayouts = []string{" 15:04:05", "T15:04:05", " 15:04", "T15:04", "", " 3:04:05 PM", " 3:04 PM", ", 15:04:05", ", 3:04:05 PM"}
	zoneLayouts  = []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", " GMT"}
)

// parseDate parses a non-empty cell as a date, in UTC unless it has an offset, and returns false if no layout matches.
// An ambiguous date such as 01/02/2024 sets rowErr. It caches the layout in r.dateLayout.
func (r *csvReader) parseDate(c column) (time.Time, bool) {
	cell := r.getCell(c)
	date, err := time.Parse(r.dateLayout, cell)
	if err != nil {
		r.dateLayout = detectDateLayout(cell)
		if r.dateLayout == "" {
			return date, false
		}
		date, _ = time.Parse(r.dateLayout, cell)
	}
	if isAmbiguousDate(date, r.dateLayout) {
		r.rejectCell(c, errAmbiguousDate.Error())
	}
	return date, true
}

// detectDateLayout returns the first layout that parses cell, or "".
func detectDateLayout(cell string) string {
	canParse := func(layout string) bool {
		_, err := time.Parse(layout, cell)
		return err == nil
	}
	if canParse(time.ANSIC) { // the layout of qstat -f
		return time.ANSIC
	}
	for _, day := range dayLayouts {
		for _, clock := range clockLayouts {
			for _, zone := range zoneLayouts {
				if canParse(day + clock + zone) {
					return day + clock + zone
				}
			}
		}
	}
	return ""
}
