package hostlist

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/lang/scan"
)

// numberedName is a name split around one number. digits is empty if there is none.
type numberedName struct{ prefix, digits, suffix string }

// Compress is the inverse of Expand. It preserves the order of the hosts.
func Compress(hosts []string) string {
	patterns := compressRuns(hosts, splitAtLastNumber)
	return strings.Join(compressRuns(patterns, splitAtRackNumber), ",")
}

// compressRuns replaces each run of consecutive names that differ in one number with a pattern such as "n[1-4]". split
// selects that number in a name.
func compressRuns(names []string, split func(string) numberedName) []string {
	var patterns []string
	for i := 0; i < len(names); {
		first := split(names[i])
		numbers := []string{first.digits}
		for first.digits != "" && i+len(numbers) < len(names) {
			next := split(names[i+len(numbers)])
			if next.prefix != first.prefix || next.suffix != first.suffix || next.digits == "" {
				break
			}
			numbers = append(numbers, next.digits)
		}
		if len(numbers) == 1 {
			patterns = append(patterns, names[i])
		} else {
			patterns = append(patterns, first.prefix+"["+formatRanges(numbers)+"]"+first.suffix)
		}
		i += len(numbers)
	}
	return patterns
}

// splitAtLastNumber splits host around its last run of digits. The digits field is empty if there is no run, or it is longer than
// maxDigitCount.
func splitAtLastNumber(host string) numberedName {
	end := strings.LastIndexAny(host, scan.Digits) + 1
	prefix := strings.TrimRight(host[:end], scan.Digits)
	if end-len(prefix) > maxDigitCount {
		return numberedName{suffix: host}
	}
	return numberedName{prefix: prefix, digits: host[len(prefix):end], suffix: host[end:]}
}

// splitAtRackNumber splits a pattern at the last number before its bracket, so that r1n[1-4],r2n[1-4] compresses to r[1-2]n[1-4].
func splitAtRackNumber(pattern string) numberedName {
	prefix, rest, hasBracket := strings.Cut(pattern, "[")
	if !hasBracket {
		return numberedName{}
	}
	name := splitAtLastNumber(prefix)
	name.suffix += "[" + rest
	return name
}

// formatRanges joins numbers with commas, and writes consecutive ones as a range: "08-10,12".
func formatRanges(numbers []string) string {
	var ranges []string
	for start := 0; start < len(numbers); {
		end := start
		for end+1 < len(numbers) && numbers[end+1] == formatSuccessor(numbers[end], len(numbers[start])) {
			end++
		}
		if end == start {
			ranges = append(ranges, numbers[start])
		} else {
			ranges = append(ranges, numbers[start]+"-"+numbers[end])
		}
		start = end + 1
	}
	return strings.Join(ranges, ",")
}

// formatSuccessor returns the decimal number that follows digits, zero-padded to width.
func formatSuccessor(digits string, width int) string {
	number, _, _ := scan.CutUnsigned(digits)
	return fmt.Sprintf("%0*d", width, number+1)
}
