// Package hostlist expands, compresses and matches lists of host names, in two notations: bracket
// ranges such as "gpu[01-04]", and the regular expressions of Maui's HOSTLIST.
package hostlist

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
)

// MaxHosts is the maximum number of hosts in a list, and of nodes in a site.
const MaxHosts = 100_000

// Errors for input that exceeds MaxHosts.
var (
	ErrTooManyHosts = diag.NewLimitError("a host list may name at most %d hosts", MaxHosts)
	ErrTooManyNodes = diag.NewLimitError("a site may have at most %d nodes", MaxHosts)
)

const (
	maxPatternLength = 1 << 20
	maxBracketCount  = 8
	maxNameLength    = 255
	maxDigitCount    = 18 // fits in an int64
)

// segment is the literal prefix and the bracket after it: "n" and "[1-4,9]". The last segment of a
// pattern may have no ranges.
type segment struct {
	prefix string
	ranges []numberRange
}

// numberRange is an inclusive range whose numbers are zero-padded to width.
type numberRange struct {
	first, last uint64
	width       int
}

// patternRegexp finds the patterns of a list, which commas or white space outside brackets separate.
var patternRegexp = regexp.MustCompile(`(?:\[[^\]]*\]|[^,\s])+`)

// Expand returns the hosts of "gpu[01-07,09],rack[1-2]n[1-4],login", in the order written. Numbers are zero-padded to the width
// of their range's lower bound. It keeps duplicates, and fails for a malformed or empty list, or beyond MaxHosts.
func Expand(list string) ([]string, error) {
	names, hostCount, err := Iterate(list)
	if err != nil {
		return nil, err
	}
	hosts := make([]string, 0, hostCount)
	for name := range names {
		hosts = append(hosts, string(name))
	}
	return hosts, nil
}

// Iterate is Expand without an allocation for each host. A name is valid only until the next one is yielded.
func Iterate(list string) (names iter.Seq[[]byte], hostCount int, err error) {
	patterns, hostCount, err := parseList(list)
	return func(yield func([]byte) bool) {
		buffer := make([]byte, 0, maxNameLength)
		for _, segments := range patterns {
			if !yieldHosts(buffer, segments, yield) {
				return
			}
		}
	}, hostCount, err
}

// Count returns the number of hosts that Expand would return, without expanding. It is 0 for an invalid list.
func Count(list string) int {
	_, hostCount, _ := parseList(list)
	return hostCount
}

// TrimDomain returns a host name without its domain. An IP address is returned unchanged.
func TrimDomain(host string) string {
	label, _, _ := strings.Cut(host, ".")
	if label == "" || scan.IsDigits(label) {
		return host
	}
	return label
}

// parseList splits list into patterns, and counts their hosts. It returns an error if there are none, or more than MaxHosts.
func parseList(list string) (patterns [][]segment, hostCount int, err error) {
	for _, pattern := range patternRegexp.FindAllString(list, MaxHosts+1) {
		segments, count, err := parsePattern(pattern, MaxHosts-hostCount)
		if err != nil {
			return nil, 0, err
		}
		patterns = append(patterns, segments)
		hostCount += count
	}
	if hostCount == 0 {
		return nil, 0, errors.New("the host list is empty")
	}
	return patterns, hostCount, nil
}

// parsePattern parses one pattern, such as "rack[1-2]n[1-4]", and counts its hosts. It returns ErrTooManyHosts if they
// exceed maxHostCount.
func parsePattern(pattern string, maxHostCount int) (segments []segment, hostCount int, err error) {
	if len(pattern) > maxPatternLength || strings.Count(pattern, "[") > maxBracketCount {
		return nil, 0, fmt.Errorf("the host pattern %.20q... exceeds %d bracket ranges or %d MiB", pattern, maxBracketCount, maxPatternLength>>20)
	}
	hostCount = 1
	nameLength := 0
	for rest := pattern; rest != ""; {
		prefix, afterOpening, isOpened := strings.Cut(rest, "[")
		rangeList, afterClosing, isClosed := strings.Cut(afterOpening, "]")
		if isOpened != isClosed || strings.Contains(prefix, "]") {
			return nil, 0, fmt.Errorf("the brackets of %q do not match", pattern)
		}
		nameLength += len(prefix)
		if nameLength > maxNameLength {
			return nil, 0, fmt.Errorf("the host name %.20q... is longer than %d characters", pattern, maxNameLength)
		}
		next := segment{prefix: prefix}
		if isOpened {
			ranges, numberCount, err := parseRanges(rangeList)
			if err != nil {
				return nil, 0, err
			}
			next.ranges = ranges
			nameLength += ranges[0].width
			hostCount *= numberCount
		}
		if hostCount > maxHostCount {
			return nil, 0, ErrTooManyHosts
		}
		segments = append(segments, next)
		rest = afterClosing
	}
	return segments, hostCount, nil
}

// parseRanges parses the text between brackets, such as "01-07,09", and counts the numbers in it.
func parseRanges(rangeList string) (ranges []numberRange, numberCount int, err error) {
	for item := range strings.SplitSeq(rangeList, ",") {
		firstText, lastText, isRange := strings.Cut(strings.TrimSpace(item), "-")
		if !isRange {
			lastText = firstText
		}
		first, firstErr := strconv.ParseUint(firstText, 10, 60)
		last, lastErr := strconv.ParseUint(lastText, 10, 60)
		switch {
		case firstErr != nil || lastErr != nil || len(firstText) > maxDigitCount:
			return nil, 0, fmt.Errorf("%q is not a number or a range such as 01-16", item)
		case last < first:
			return nil, 0, fmt.Errorf("the range %s is in descending order", item)
		case last-first >= uint64(MaxHosts-numberCount):
			return nil, 0, ErrTooManyHosts
		}
		ranges = append(ranges, numberRange{first: first, last: last, width: len(firstText)})
		numberCount += int(last-first) + 1
	}
	return ranges, numberCount, nil
}

// yieldHosts yields each host that consists of the prefix name and an expansion of segments. It reuses the array of name,
// and returns false once yield does.
func yieldHosts(name []byte, segments []segment, yield func([]byte) bool) bool {
	if len(segments) == 0 {
		return yield(name)
	}
	name = append(name, segments[0].prefix...)
	if segments[0].ranges == nil {
		return yield(name)
	}
	var buffer [maxDigitCount + 1]byte
	for _, r := range segments[0].ranges {
		for number := r.first; number <= r.last; number++ {
			digits := strconv.AppendUint(buffer[:0], number, 10)
			padded := name
			for range r.width - len(digits) {
				padded = append(padded, '0')
			}
			if !yieldHosts(append(padded, digits...), segments[1:], yield) {
				return false
			}
		}
	}
	return true
}
