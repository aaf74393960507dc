// Package slurmconf parses the syntax that slurm.conf and Slurm's other configuration files share:
// lines of Key=Value pairs, host lists, times and numbers.
package slurmconf

import (
	"strconv"
	"strings"
)

// IsUnlimited reports whether text is UNLIMITED or INFINITE, in any letter case.
func IsUnlimited(text string) bool {
	return strings.EqualFold(text, "UNLIMITED") || strings.EqualFold(text, "INFINITE")
}

// ParseTime converts M, M:S, H:M:S, D-H, D-H:M or D-H:M:S to seconds. It does not accept UNLIMITED or -1.
func ParseTime(text string) (seconds int64, ok bool) {
	const minute, hour, day = 60, 3600, 86400
	days, clock, hasDays := strings.Cut(text, "-")
	if !hasDays {
		clock = text
	}
	if hasDays && clock == "" {
		clock = "0"
	}
	fields := strings.Split(clock, ":")
	units := []int64{hour, minute, 1}
	switch {
	case len(fields) > len(units):
		return 0, false
	case hasDays:
		fields = append([]string{days}, fields...)
		units = []int64{day, hour, minute, 1}
	case len(fields) < len(units):
		units = units[1:]
	}
	for i, field := range fields {
		count, err := strconv.ParseUint(field, 10, 31)
		if err != nil {
			return 0, false
		}
		seconds += int64(count) * units[i]
	}
	return seconds, true
}
