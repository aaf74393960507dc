package policy

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// StatementStatus is what a daemon does with a statement of a native file.
type StatementStatus string

// The statuses.
const (
	Applied     StatementStatus = "applied"
	Overridden  StatementStatus = "overridden" // applied, then replaced by a later statement
	Misread     StatementStatus = "misread"    // applied, but parsed differently from how it reads
	Ignored     StatementStatus = "ignored"
	Refused     StatementStatus = "refused"
	Unsupported StatementStatus = "unmodelled" // its effect is unknown
)

// StatementResult is the status of one statement, or of one attribute within it.
type StatementResult struct {
	Status StatementStatus
	// Finding has the source range. Unless Status is Applied with no remark, it also names the lint rule
	// that reports it, and says what happens. A zero Severity is the rule's own.
	diag.Finding
	AbortsRead bool // reading stopped here, at a size limit or an #INCLUDE cycle
}

// StatementLog records the status of each statement of a site's native files, in reading order.
type StatementLog []StatementResult

// AddApplied records a statement that the daemon applies as written.
func (l *StatementLog) AddApplied(source diag.Range) { l.Add(Applied, diag.Finding{Range: source}) }

// ExtendApplied records a statement that the daemon applies as written. To save memory, it extends the range of the last
// entry if that is an earlier applied statement of the same file, without a finding.
func (l *StatementLog) ExtendApplied(source diag.Range) {
	if count := len(*l); count > 0 {
		if last := &(*l)[count-1]; last.Status == Applied && last.Rule == "" && last.Range.File == source.File && last.Range.End <= source.Start {
			last.Range.End = source.End
			return
		}
	}
	l.AddApplied(source)
}

// Add records a statement with its status and finding.
func (l *StatementLog) Add(status StatementStatus, f diag.Finding) {
	if len(*l) == cap(*l) { // double the capacity: entries are large, and append's growth factor would copy each five times
		*l = slices.Grow(*l, len(*l))
	}
	*l = append(*l, StatementResult{Status: status, Finding: f})
}

// ListUnsupported lists the statements whose effect qpolicy does not know.
func (l StatementLog) ListUnsupported() (entries []StatementResult) {
	for i := range l {
		if l[i].Status == Unsupported {
			entries = append(entries, l[i])
		}
	}
	return entries
}

// CheckComplete returns an error if a reader stopped early, at a size limit or an #INCLUDE cycle. Only the check command may
// use such a site.
func (l StatementLog) CheckComplete() error {
	for i := range l {
		if l[i].AbortsRead {
			return fmt.Errorf("%s: %s", l[i].Range, l[i].Message)
		}
	}
	return nil
}

// ErrorCounter counts the statements of one file that its daemon refuses or ignores.
type ErrorCounter struct {
	count int
	first diag.Related
}

// Record counts a statement if its status is Refused or Ignored. It keeps the first such finding for the error of CheckLimit.
func (f *ErrorCounter) Record(status StatementStatus, finding *diag.Finding) {
	if status != Refused && status != Ignored {
		return
	}
	f.count++
	if f.first.Message == "" {
		f.first = diag.Related{Range: finding.Range, Message: finding.Message}
	}
}

// CheckLimit returns an error at the range of the next statement once diag.MaxErrorCount errors are recorded.
func (f *ErrorCounter) CheckLimit(next diag.Range) error {
	if f.count < diag.MaxErrorCount {
		return nil
	}
	err := fmt.Errorf("%s: %w", next, diag.NewLimitError("after %d errors the rest was not read", f.count))
	if f.first.Message != "" {
		err = fmt.Errorf("%w\nthe first: %s: %s", err, f.first.Range, f.first.Message)
	}
	return err
}
