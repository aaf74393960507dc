package lint

import (
	"fmt"

	"github.com/qpolicy/qpolicy/lang/diag"
)

var unusedSuppression = &Rule{
	Name:       "unused-ignore",
	Severity:   diag.Warning,
	Summary:    "An ignore comment suppresses no finding.",
	Effect:     "It would suppress the next real finding of that rule on that line.",
	Fix:        "Delete the comment, or move it above the line of the finding.",
	Bad:        Example{Maui: "# qpolicy: ignore cpuload-stall -- all our jobs are serial\nNODEALLOCATIONPOLICY MINRESOURCE"},
	Good:       Example{Maui: "NODEALLOCATIONPOLICY MINRESOURCE"},
	Schedulers: AllSchedulers,
}

// suppression hides the findings of one rule on some lines of a file.
type suppression struct {
	ruleName    diag.Range // inside the comment
	lineNumbers []int
}

// allLines is the line number of an ignore-file suppression.
const allLines = 0

// statement is the location of a statement that may span several lines.
type statement struct {
	file        *diag.File
	start       int // byte offset
	lineNumbers []int
}

// addSuppressions records one suppression for each of ruleNames, or none if any name is invalid. Unless isWholeFile is true, they cover
// only the next statement after comment.
func (d *directives) addSuppressions(comment diag.Range, ruleNames []diag.Range, isWholeFile bool) error {
	for _, ruleName := range ruleNames {
		name := ruleName.Text()
		if name == invalidDirective.Name || name == unusedSuppression.Name {
			return fmt.Errorf("%s cannot be ignored: correct the comment, or set the rule's severity", name)
		}
		if err := d.linter.validateRuleName(name); err != nil {
			return err
		}
	}
	lineNumbers := []int{allLines}
	if !isWholeFile {
		// Consecutive comments share one search, which keeps a long run of them linear.
		if d.nextStatement.file != comment.File || d.nextStatement.start < comment.End {
			d.nextStatement = findStatementAfter(comment)
		}
		lineNumbers = d.nextStatement.lineNumbers
	}
	for _, ruleName := range ruleNames {
		d.suppressions = append(d.suppressions, suppression{ruleName: ruleName, lineNumbers: lineNumbers})
	}
	return nil
}

// findStatementAfter returns the first statement after comment. It has no lines if the file ends first.
func findStatementAfter(comment diag.Range) statement {
	next := statement{file: comment.File, start: len(comment.File.Text)}
	for line := range comment.File.FullRange().From(comment.End).Lines() {
		line = line.Trim()
		if line.Len() == 0 || next.lineNumbers == nil && !isStatement(line) {
			continue
		}
		lineNumber, _ := line.Position()
		next.start = min(next.start, line.Start)
		next.lineNumbers = append(next.lineNumbers, lineNumber)
		if !endsInContinuation(line) {
			break
		}
	}
	return next
}

// suppressionKey is a rule on one line of a file.
type suppressionKey struct {
	ruleName, fileName string
	lineNumber         int
}

// suppressionIndex maps to an index into a list of suppressions. Of two equal suppressions, the last wins.
type suppressionIndex map[suppressionKey]int

// findSuppression returns the index of the suppression that hides finding, if there is one.
func (index suppressionIndex) findSuppression(finding diag.Finding) (int, bool) {
	if !finding.Range.IsValid() {
		return 0, false
	}
	key := suppressionKey{ruleName: finding.Rule, fileName: finding.Range.File.Name}
	key.lineNumber, _ = finding.Range.Position()
	if i, found := index[key]; found {
		return i, true
	}
	key.lineNumber = allLines
	i, found := index[key]
	return i, found
}

// applySuppressions removes the suppressed findings from r.Findings and counts them in r.IgnoredCount. It adds a finding for
// each unused suppression whose rule ran.
func (r *Result) applySuppressions(suppressions []suppression) {
	if len(suppressions) == 0 {
		return
	}
	index := suppressionIndex{}
	for i, s := range suppressions {
		for _, lineNumber := range s.lineNumbers {
			index[suppressionKey{ruleName: s.ruleName.Text(), fileName: s.ruleName.File.Name, lineNumber: lineNumber}] = i
		}
	}
	isUsed := make([]bool, len(suppressions))
	remaining := diag.Findings{}
	for _, finding := range r.Findings {
		if i, found := index.findSuppression(finding); found {
			isUsed[i] = true
			r.IgnoredCount++
		} else {
			remaining = append(remaining, finding)
		}
	}
	for i, s := range suppressions {
		if !isUsed[i] && !r.skippedRules[s.ruleName.Text()] {
			remaining = append(remaining, diag.Finding{
				Rule:     unusedSuppression.Name,
				Severity: unusedSuppression.Severity,
				Range:    s.ruleName,
				Message:  "this comment suppresses no finding of " + s.ruleName.Text(),
				Help:     "delete it, or move it above the line of the finding",
			})
		}
	}
	r.Findings = remaining
}
