package diag

import (
	"cmp"
	"fmt"
	"slices"
)

// Severity ranks a finding.
type Severity int

// The severities, in ascending order.
const (
	Note    Severity = iota + 1 // worth knowing, and true of many healthy sites
	Warning                     // probably not what was meant, or harm that depends on load
	Error                       // certain harm
)

var severityNames = []string{Note: "note", Warning: "warning", Error: "error"}

func (s Severity) String() string { return severityNames[s] }

// MarshalText returns the severity's name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Finding says what will happen to jobs, where the cause is, and what to do.
type Finding struct {
	Rule      string
	Severity  Severity
	Message   string // one line
	Range     Range
	Label     string // a few words, printed under the range
	Help      string
	Witness   string    // a qsub command that reproduces the problem
	Outcome   string    // the result of submitting the witness
	Submitter Submitter // who submits the witness
	Related   []Related
	Fix       []Edit // a safe, mechanical correction
}

// Submitter is the user who runs a qsub command. An empty field means any value.
type Submitter struct {
	User   string
	Groups []string // the primary group first
}

// Related is a secondary source location of a finding.
type Related struct {
	Range   Range
	Message string
}

// Edit replaces a range with new text.
type Edit struct {
	Range Range
	Text  string
}

// Errorf returns an error-level finding.
func Errorf(rule string, source Range, format string, args ...any) Finding {
	return Finding{Rule: rule, Severity: Error, Range: source, Message: fmt.Sprintf(format, args...)}
}

// Findings is a list of findings.
type Findings []Finding

// Count returns the number of findings of one severity.
func (list Findings) Count(severity Severity) int {
	n := 0
	for _, f := range list {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// Sort orders findings by file name and offset. Those without a range come first.
func (list Findings) Sort() {
	getFileName := func(f Finding) string {
		if !f.Range.IsValid() {
			return ""
		}
		return f.Range.File.Name
	}
	slices.SortStableFunc(list, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(getFileName(a), getFileName(b)), cmp.Compare(a.Range.Start, b.Range.Start))
	})
}
