package schema

import (
	"slices"
	"strconv"
	"strings"
)

// ParseTime converts the default of a setting of type Time, written "[[[DD:]HH:]MM:]SS", to seconds. It returns false
// for any other text, including INFINITY.
func ParseTime(text string) (seconds int, ok bool) {
	unitSeconds := []int{1, 60, 3600, 86400}
	fields := strings.Split(text, ":")
	if len(fields) > len(unitSeconds) {
		return 0, false
	}
	slices.Reverse(fields)
	for i, field := range fields {
		count, err := strconv.Atoi(field)
		if err != nil {
			return 0, false
		}
		seconds += count * unitSeconds[i]
	}
	return seconds, true
}
