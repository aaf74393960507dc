package snapshot

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/outputline"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
)

// iterateRows yields each non-empty line with its words. A line with a log level is added to Snapshot.Log instead.
func (r *stateReader) iterateRows(file *diag.File) iter.Seq2[diag.Range, []string] {
	return func(yield func(diag.Range, []string) bool) {
		for line := range file.Lines() {
			line = line.Trim()
			if words := strings.Fields(line.Text()); outputline.HasLogLevel(line.Text()) {
				r.Log = append(r.Log, line)
			} else if len(words) > 0 && !yield(line, words) {
				return
			}
		}
	}
}

// findWordAfter returns the word that follows label, or "".
func findWordAfter(words []string, label string) string {
	if i := slices.Index(words, label); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return ""
}

// parseBracketedList returns the items of "[a][b]", except NONE and an item that the column width has truncated.
func parseBracketedList(text string) (items policy.List) {
	for piece := range strings.SplitSeq(text, "[") {
		if item, _, closed := strings.Cut(piece, "]"); closed && item != "NONE" && item != "" {
			items = append(items, item)
		}
	}
	return items
}

// parseCount parses a non-negative integer, and returns -1 for other text.
func parseCount(text string) int {
	value, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return -1
	}
	return int(value)
}

// parseRatio parses "2:8". An invalid number gives -1, and an invalid first number does so for both. A negative
// first number gives 0.
func parseRatio(text string) (first, second int) {
	firstText, secondText, _ := strings.Cut(text, ":")
	if value, err := strconv.ParseInt(firstText, 10, 32); err == nil {
		return max(int(value), 0), parseCount(secondText) // Maui's free count is negative on an overcommitted node
	}
	return -1, -1
}

// parseDecimal parses a non-negative decimal number, and returns -1 for other text.
func parseDecimal(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !scan.IsDigit(text[0]) {
		return -1
	}
	return value
}

// parseMegabytes parses a Maui size such as "31G" or "2048M", and returns -1 for other text. A number without a suffix is in
// megabytes.
func parseMegabytes(text string) int64 {
	value := int64(parseCount(strings.TrimRight(text, "MGT")))
	if value < 0 {
		return -1
	}
	return value << (10 * max(strings.IndexByte("MGT", text[len(text)-1]), 0))
}

// parseDuration parses a Maui duration, [-][[[DD:]HH:]MM:]SS, INFINITY or INFINITE. A field that is not a number counts
// as 0.
func parseDuration(text string) policy.Duration {
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		return -parseDuration(strings.TrimLeft(rest, "-"))
	} else if text == "INFINITY" || text == "INFINITE" {
		return policy.Forever
	}
	var total policy.Duration
	fields := strings.Split(text, ":")
	slices.Reverse(fields)
	for i, unit := range []policy.Duration{policy.Second, policy.Minute, policy.Hour, policy.Day}[:min(len(fields), 4)] {
		total += unit * policy.Duration(max(parseCount(fields[i]), 0))
	}
	return total
}
