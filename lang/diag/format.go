package diag

import (
	"fmt"
	"strings"
)

// FormatCount formats n with the singular or plural of noun: "1 node", "3 nodes". The plural adds "s", or "es" after an "s".
func FormatCount(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if strings.HasSuffix(noun, "s") {
		noun += "e"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// TruncateList truncates a comma-separated list to the items that fit in maxLength bytes, and appends "...". A list
// that fits is returned unchanged.
func TruncateList(list string, maxLength int) string {
	if len(list) <= maxLength {
		return list
	}
	return list[:strings.LastIndexByte(list[:maxLength], ',')+1] + "..."
}
