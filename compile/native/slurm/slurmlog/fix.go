package slurmlog

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// NewReplacementFix returns the fix that replaces the text at location.
func NewReplacementFix(location diag.Range, text string) []diag.Edit {
	return []diag.Edit{{Range: location, Text: text}}
}

// IsOnlyMatch reports whether word is certainly a misspelling of closest: it has more than four letters, and is one
// keystroke from closest and from no other of candidates. GPU for CPU is no such error: MaxMemPerGPU does not mean
// MaxMemPerCPU.
func IsOnlyMatch(word, closest string, candidates []string) bool {
	word = strings.ToLower(word)
	isMatch := func(candidate string) bool { return differsByOneKeystroke(word, strings.ToLower(candidate)) }
	isOtherMatch := func(candidate string) bool { return candidate != closest && isMatch(candidate) }
	isOtherResource := strings.ReplaceAll(word, "gpu", "cpu") == strings.ToLower(closest)
	return len(word) > len("Name") && isMatch(closest) && !isOtherResource && !slices.ContainsFunc(candidates, isOtherMatch)
}

// differsByOneKeystroke reports whether one insertion, deletion, substitution or transposition turns a into b.
func differsByOneKeystroke(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
