package maui

import (
	"fmt"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// parseIssue describes text that Maui ignores, or parses differently from what it appears to mean.
type parseIssue struct {
	rule        string
	severity    diag.Severity // zero means the rule's default
	message     string
	help        string
	replacement string // the corrected text, if replacing it is safe
	edits       []diag.Edit
}

func newIssue(rule, format string, args ...any) *parseIssue {
	return &parseIssue{rule: rule, message: fmt.Sprintf(format, args...)}
}

// withHelp sets the help of issue, and returns it.
func (issue *parseIssue) withHelp(help string) *parseIssue {
	issue.help = help
	return issue
}

// withSeverity sets the severity of issue, and returns it.
func (issue *parseIssue) withSeverity(severity diag.Severity) *parseIssue {
	issue.severity = severity
	return issue
}

// withEdit adds to issue a fix that replaces location with text, and returns issue.
func (issue *parseIssue) withEdit(location diag.Range, text string) *parseIssue {
	issue.edits = append(issue.edits, diag.Edit{Range: location, Text: text})
	return issue
}

// withReplacement sets the corrected text, and replaces the help with "write TEXT".
func (issue *parseIssue) withReplacement(text string) *parseIssue {
	issue.replacement = text
	return issue.withHelp("write " + text)
}
