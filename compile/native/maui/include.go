package maui

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/mauicfg"
	"github.com/qpolicy/qpolicy/policy"
)

// The limits on #INCLUDE.
const (
	maxIncludeDepth = 32
	maxIncludes     = 1024
)

// loadStatements returns the statements of root, then those of its includes, because Maui appends each included
// file to the end. It logs each #INCLUDE, and returns the statements so far at a cycle or an exceeded limit.
func (r *reader) loadStatements(root *diag.File, include func(name string) (*diag.File, error)) []mauicfg.Statement {
	type pendingFile struct {
		mauicfg.CountedFile
		chain []string // the names of the including files, and of this one
	}
	var statements []mauicfg.Statement
	queue := []pendingFile{{CountedFile: mauicfg.CountLines(root), chain: []string{root.Name}}}
	includeCount := 0
	byteCount := len(root.Text)
	lineCount := queue[0].LineCount
	for i := 0; i < len(queue); i++ {
		file := queue[i].File
		chain := queue[i].chain
		r.statementIndex = len(statements)
		if file.ByteOrderMark == diag.UTF16LE || file.ByteOrderMark == diag.UTF16BE {
			r.recordResult(policy.Refused, file.FullRange().Line(), newIssue(RuleEncoding, "the file is UTF-16, of which Maui reads nothing").withHelp("save it as ASCII"))
		}
		syntax := queue[i].Parse()
		if i == 0 {
			statements = syntax.Statements
		} else {
			statements = append(statements, syntax.Statements...)
		}
		for _, directive := range syntax.Includes {
			r.statementIndex = len(statements)
			includeCount++
			if len(chain) > maxIncludeDepth || includeCount > maxIncludes {
				r.logExceededLimit(RuleInclude, directive.Range, "%s is not read: includes may be %d deep and %d in all", directive.Name, maxIncludeDepth, maxIncludes)
				return statements
			}
			next, err := r.openInclude(directive, chain, include)
			if next != nil {
				counted := mauicfg.CountLines(next)
				byteCount += len(next.Text)
				lineCount += counted.LineCount
				if byteCount > diag.MaxFileSize || lineCount > diag.MaxStatements {
					err = diag.NewLimitError("maui.cfg and its includes may be at most %d MiB and %d statements in all", diag.MaxFileSize>>20, diag.MaxStatements)
				}
				queue = append(queue, pendingFile{CountedFile: counted, chain: append(slices.Clip(chain), next.Name)})
			}
			if errors.Is(err, errCycle) {
				return statements
			}
			if err != nil {
				r.logExceededLimit(RuleInclude, directive.Range, "%s is not read: %v", directive.Name, err)
				return statements
			}
		}
	}
	return statements
}

var errCycle = errors.New("a file includes itself")

// openInclude logs an #INCLUDE, and returns its file, or nil if it is not read. chain has the names of the including
// files. The error is errCycle or an exceeded limit, after which no further includes are read.
func (r *reader) openInclude(directive mauicfg.Include, chain []string, include func(name string) (*diag.File, error)) (*diag.File, error) {
	if !directive.Terminated {
		end := directive.Range.File.FullRange().From(len(directive.Range.File.Text))
		r.recordResult(policy.Ignored, directive.Range, newIssue(RuleInclude, "Maui skips an #INCLUDE on a last line that has no newline").withHelp("end the line").withEdit(end, "\n"))
		return nil, nil
	}
	file, err := include(directive.Name)
	if _, isLimitError := errors.AsType[diag.LimitError](err); isLimitError {
		return nil, err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		r.recordResult(policy.Ignored, directive.Range, newIssue(RuleInclude, "%s does not exist, and Maui silently skips a missing #INCLUDE", directive.Name).
			withHelp("put the file beside this one, or remove the line").withSeverity(diag.Warning))
	case err != nil:
		r.recordResult(policy.Unsupported, directive.Range, newIssue(RuleUnmodelled, "%s is not read, though its lines override this file's: %v", directive.Name, err).withSeverity(diag.Warning))
	case slices.Contains(chain, file.Name):
		r.recordResult(policy.Refused, directive.Range, newIssue(RuleDaemonStops, "%s includes itself, so Maui reads until it runs out of memory", directive.Name).withHelp("remove the line"))
		r.entries[len(r.entries)-1].AbortsRead = true
		return nil, errCycle
	default:
		r.recordResult(policy.Applied, directive.Range, nil)
		return file, nil
	}
	return nil, nil
}
