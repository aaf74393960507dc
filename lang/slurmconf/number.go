package slurmconf

import (
	"math"
	"strings"

	"github.com/qpolicy/qpolicy/lang/scan"
)

// ParseCount parses a decimal count with an optional suffix, as Gres and Count take it. K, M, G, T and P, alone or followed by
// iB, are powers of 1024; followed by B, they are powers of 1000. The multiplication saturates, but ok is false if the digits
// alone overflow.
func ParseCount(text string) (count int64, ok bool) {
	count, suffix, ok := scan.CutUnsigned(text)
	if !ok || suffix == "" {
		return count, ok
	}
	suffix = strings.ToLower(suffix)
	exponent := strings.IndexByte("kmgtp", suffix[0]) + 1
	base := int64(1024)
	if suffix[1:] == "b" {
		base = 1000
	} else if suffix[1:] != "" && suffix[1:] != "ib" {
		return 0, false
	}
	for range exponent {
		count = min(count, math.MaxInt64/base) * base
	}
	return count, exponent > 0
}
