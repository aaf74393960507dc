// Package autofix applies the edits that findings suggest, in memory, and decides which of them are safe.
//
// An edit usually makes a daemon act on a line that it skipped, so it can change what happens to jobs.
// An edit is safe only if the edited site, compared with the original, has no new limit or restriction, no
// new error or warning, no stuck job, no lost access, and no change that the comparison cannot prove.
package autofix

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// Fixer computes the result of check --fix. It writes no file.
type Fixer struct {
	Linter      lint.Linter
	Files       fs.FS                 // holds the inputs; used to tell which of them can be written back
	IsGenerated func(*diag.File) bool // if set, the files that it accepts are not edited
}

// Outcome is a site after its safe edits.
type Outcome struct {
	Result        lint.Result   // the remaining findings; none of them has a Fix
	Applied       diag.Findings // the findings whose edits were applied
	Withheld      []WithheldFix // the findings whose edits are not safe
	ReadOnlyCount int           // findings with an edit in a file that cannot be written back
	Changes       []FileChange  // sorted by file name
}

// WithheldFix is a finding whose edits were not applied.
type WithheldFix struct {
	Finding diag.Finding
	Reason  string // a clause that starts with "it"
}

// FileChange is one edited file.
type FileChange struct {
	Original *diag.File
	Content  string // the new bytes, in the original encoding
}

// maxRounds stops Fix if two edits undo each other.
const maxRounds = 32

// Fix applies safe edits and checks the site again until none is left, because edits can overlap and can
// uncover other findings. Every round is compared with the original site, not with the previous round. It writes no file: Outcome.Changes
// holds the new contents.
func (f Fixer) Fix(inputs []source.Input) (Outcome, error) {
	original, err := loadRevision(inputs, nil)
	if err != nil {
		return Outcome{}, err
	}
	verifier := newVerifier(f.Linter, original)
	isWritable := f.collectWritableFiles(original)
	current := original
	var applied diag.Findings
	for range maxRounds {
		result := f.Linter.Check(current.site)
		candidates := listCandidates(result.Findings)
		totalCount := len(candidates)
		candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return !current.canApply(c, isWritable) })
		safe := verifier.selectSafe(current, candidates)
		if len(safe) == 0 {
			for i := range result.Findings {
				result.Findings[i].Fix = nil
			}
			return Outcome{
				Result:        result,
				Applied:       applied,
				Withheld:      listWithheldFixes(candidates),
				ReadOnlyCount: totalCount - len(candidates),
				Changes:       listFileChanges(original, current),
			}, nil
		}
		for _, c := range safe {
			applied = append(applied, c.finding)
		}
		if current, _, err = current.applyEdits(safe); err != nil {
			return Outcome{}, err
		}
	}
	return Outcome{}, fmt.Errorf("the fixes for %s do not converge after %d rounds, so no file was changed", applied[len(applied)-1].Rule, maxRounds)
}

// listWithheldFixes returns each rejected candidate's finding, with its hazard as the reason.
func listWithheldFixes(rejected []*candidate) []WithheldFix {
	var withheld []WithheldFix
	for _, c := range rejected {
		withheld = append(withheld, WithheldFix{Finding: c.finding, Reason: c.hazard})
	}
	return withheld
}

// collectWritableFiles returns a map, by name, that is true for the files that a person maintains and whose text encodes back
// to the same bytes. That excludes daemon output, generated files, standard input and compressed files.
func (f Fixer) collectWritableFiles(r *revision) map[string]bool {
	daemonOutputs := []source.FileType{source.ServerDB, source.QueueListing, source.NodeListing, source.NodeXML, source.Showconfig}
	isWritable := map[string]bool{}
	for name, file := range r.files {
		if slices.Contains(daemonOutputs, source.DetectType(file)) || f.IsGenerated != nil && f.IsGenerated(file) {
			continue
		}
		if info, err := fs.Stat(f.Files, name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		content, err := fs.ReadFile(f.Files, name)
		isWritable[name] = err == nil && string(content) == file.Encode(file.Text)
	}
	return isWritable
}

// listFileChanges returns the new content of each file that was edited between original and final, sorted by file name.
func listFileChanges(original, final *revision) []FileChange {
	var changes []FileChange
	for name, file := range final.editedFiles {
		changes = append(changes, FileChange{Original: original.files[name], Content: file.Encode(file.Text)})
	}
	slices.SortFunc(changes, func(a, b FileChange) int { return cmp.Compare(a.Original.Name, b.Original.Name) })
	return changes
}

// ListHazards returns, for each of findings, why its Fix is not safe to apply on its own, or "" if it is
// safe or there is none. An editor or a code scanner applies one fix at a time, and a fix can be safe only
// together with another. The findings must come from the site that inputs hold.
func ListHazards(linter lint.Linter, inputs []source.Input, findings diag.Findings) ([]string, error) {
	hazards := make([]string, len(findings))
	candidates := listCandidates(findings)
	if len(candidates) == 0 {
		return hazards, nil
	}
	original, err := loadRevision(inputs, nil)
	if err != nil {
		return nil, err
	}
	var applicable []*candidate
	for _, c := range candidates {
		if original.canApply(c, nil) {
			applicable = append(applicable, c)
		} else {
			c.hazard = "it edits a masked or reformatted copy of the file"
		}
	}
	newVerifier(linter, original).verifyIndividually(applicable)
	for _, c := range candidates {
		hazards[c.index] = c.hazard
	}
	return hazards, nil
}

// RemoveUnsafeFixes returns a copy of findings in which only the fixes that ListHazards accepts remain.
func RemoveUnsafeFixes(linter lint.Linter, inputs []source.Input, findings diag.Findings) (diag.Findings, error) {
	hazards, err := ListHazards(linter, inputs, findings)
	if err != nil {
		return nil, err
	}
	findings = slices.Clone(findings)
	for i, hazard := range hazards {
		if hazard != "" {
			findings[i].Fix = nil
		}
	}
	return findings, nil
}
