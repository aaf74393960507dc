// Package errorlist collects the findings of type checking and lowering, without duplicates.
package errorlist

import "github.com/qpolicy/qpolicy/lang/diag"

// Rule IDs of the errors in a policy.
const (
	RuleUnknownKey = "unknown-key"
	RuleWrongType  = "wrong-type"
	RuleBadName    = "bad-name"
	RuleUndefined  = "undefined"
	RuleDuplicate  = "duplicate"
	RuleMissingKey = "missing-key"
	RuleConflict   = "conflict"
	RulePastLimit  = "past-limit"
)

// maxErrorCount is the number of distinct errors at which a List aborts.
const maxErrorCount = 1000

// List keeps one finding for each range and message, because a template is checked once for each
// declaration that extends it. The zero value is an empty list.
type List struct {
	Findings    diag.Findings
	ReportCount int  // the number of errors reported, including duplicates
	IsAborted   bool // a limit was exceeded, and later findings are discarded

	isReported         map[findingKey]bool
	distinctErrorCount int
}

type findingKey struct {
	location diag.Range
	message  string
}

// AddFinding appends finding, unless it is a duplicate or the list is aborted. Every error increments ReportCount, even then, and
// maxErrorCount distinct errors abort the list.
func (l *List) AddFinding(finding diag.Finding) {
	isError := finding.Severity == diag.Error
	if isError {
		l.ReportCount++
	}
	key := findingKey{location: finding.Range, message: finding.Message}
	if l.IsAborted || l.isReported[key] {
		return
	}
	if l.isReported == nil {
		l.isReported = map[findingKey]bool{}
	}
	l.isReported[key] = true
	l.Findings = append(l.Findings, finding)
	if isError {
		l.distinctErrorCount++
	}
	if l.distinctErrorCount >= maxErrorCount {
		l.Abort(finding.Range, "after %d errors the rest of the policy was not checked", maxErrorCount)
	}
}

// Abort reports an exceeded limit, unless the list is already aborted, and discards all later findings. It always increments
// ReportCount.
func (l *List) Abort(location diag.Range, format string, args ...any) {
	l.ReportCount++
	if !l.IsAborted {
		l.Findings = append(l.Findings, diag.Errorf(RulePastLimit, location, format, args...))
		l.IsAborted = true
	}
}

// ReportError adds an error. help may be empty.
func (l *List) ReportError(rule string, location diag.Range, help, format string, args ...any) {
	finding := diag.Errorf(rule, location, format, args...)
	finding.Help = help
	l.AddFinding(finding)
}

// ReportConflict adds an error that involves a second range.
func (l *List) ReportConflict(rule string, location diag.Range, other diag.Related, help, format string, args ...any) {
	finding := diag.Errorf(rule, location, format, args...)
	finding.Help = help
	finding.Related = []diag.Related{other}
	l.AddFinding(finding)
}

// AddUniqueName adds name to definitions. If it is there already, it reports a duplicate and returns false.
func (l *List) AddUniqueName(definitions map[string]diag.Range, name string, location diag.Range) bool {
	if first, exists := definitions[name]; exists {
		l.ReportConflict(RuleDuplicate, location, diag.Related{Range: first, Message: "first defined here"}, "", "%s is defined twice", name)
		return false
	}
	definitions[name] = location
	return true
}
