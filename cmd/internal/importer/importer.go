// Package importer converts a native site to a policy, and verifies that the policy compiles to the
// same configuration.
package importer

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/lift"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/emit/qp"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
)

// Result is a policy, and the site that it was imported from.
type Result struct {
	qp.ImportResult
	site *compile.Site
}

// LoadNativeSite reads native files. It fails if they are a policy, were not read completely, or have nothing to import. The
// files of Slurm must include slurm.conf.
func LoadNativeSite(inputs []source.Input) (*compile.Site, error) {
	site, err := compile.LoadInputs(inputs)
	if err == nil {
		err = site.StatementLog.CheckComplete()
	}
	switch {
	case err != nil:
		return nil, err
	case site.Intent != nil:
		return nil, errors.New("this site is a policy already: import reads native files")
	case site.IsNativeSlurm():
		return site, checkSlurmIsComplete(site.Slurm)
	case site.Cluster.LoadedComponents&(policy.ServerComponent|policy.NodesComponent|policy.MauiComponent) == 0:
		return nil, errors.New("nothing to import: the site has no server, no nodes and no maui.cfg")
	}
	return site, nil
}

// Import returns the policy for a native site. It fails unless the policy compiles to the site's cluster. It modifies site: it
// removes the settings that become comments, such as those with secrets, and makes settings of the offline marks and notes in
// files that build wrote.
func Import(site *compile.Site) (*Result, error) {
	if site.IsNativeSlurm() {
		return importSlurm(site)
	}
	adoptBuiltNodeState(site.Cluster)
	removeSecretSettings(site)
	removePlaceholderParameters(site)
	result := &Result{ImportResult: qp.FormatImport(site, lift.ToIntent(site.Cluster), lintDraft), site: site}
	result.Text = site.Cluster.FormatUnknownDirective() + result.Text
	recompiled, err := compilePolicy(result.Text)
	if err != nil {
		return nil, err
	}
	if mismatches := listMismatches(site, recompiled); len(mismatches) > 0 {
		return nil, newMismatchError(mismatches)
	}
	return result, nil
}

// newMismatchError returns the error of a failed import, which lists at most the first ten of mismatches.
func newMismatchError(mismatches []string) error {
	const maxMismatchCount = 10
	mismatches = mismatches[:min(len(mismatches), maxMismatchCount)]
	return fmt.Errorf("no policy says exactly what this site does, so nothing was written:\n  %s", strings.Join(mismatches, "\n  "))
}

// removePlaceholderParameters unsets the Maui parameters whose text has a template's placeholder. The reader keeps them
// only to record that they are set. Their lines become comments, like every unsupported statement.
func removePlaceholderParameters(site *compile.Site) {
	site.Cluster.Maui.Parameters = slices.DeleteFunc(site.Cluster.Maui.Parameters, func(parameter policy.Setting) bool {
		return parameter.Range.IsValid() && maui.HasPlaceholder(parameter.Range.Text())
	})
}

// compilePolicy compiles the text of a one-file policy.
func compilePolicy(text string) (*compile.Site, error) {
	return compile.LoadInputs([]source.Input{{Type: source.Policy, File: &diag.File{Name: "policy", Text: text}}})
}

// lintDraft returns the findings of a draft policy, which determine where its ignore comments go. It returns nil if
// the draft cannot be loaded.
func lintDraft(text string) diag.Findings {
	draft, err := compilePolicy(text)
	if err != nil {
		return nil
	}
	return rules.Check(draft).Findings
}

// listErrors returns each error among the findings of a draft, with its line.
func listErrors(findings diag.Findings) (messages []string) {
	for _, finding := range findings {
		if finding.Severity == diag.Error {
			messages = append(messages, fmt.Sprintf("%s, in: %.100s", finding.Message, finding.Range.Line().Trim().Text()))
		}
	}
	return messages
}

// listMismatches returns the compile errors of recompiled or, if it has none, its differences from original.
func listMismatches(original, recompiled *compile.Site) []string {
	mismatches := listErrors(recompiled.Findings)
	if len(mismatches) > 0 {
		return mismatches
	}
	for _, difference := range clusterdiff.Compare(original.Cluster, recompiled.Cluster) {
		var location diag.Range
		if difference.Old != nil {
			location = difference.Old.Range
		}
		mismatches = append(mismatches, formatMismatch(location, difference.String()))
	}
	return mismatches
}

// formatMismatch returns "FILE:LINE: it would change " and change, without the position if location is invalid.
func formatMismatch(location diag.Range, change string) string {
	if !location.IsValid() {
		return "it would change " + change
	}
	return location.String() + ": it would change " + change
}

// WriteFile writes the policy to path. It refuses to overwrite one of the imported files.
func (r *Result) WriteFile(path string) error {
	if output, err := os.Stat(path); err == nil {
		for _, file := range r.site.Files {
			if input, err := os.Stat(file.Name); err == nil && os.SameFile(input, output) {
				return fmt.Errorf("%s is one of the site's own files, so nothing was written", path)
			}
		}
	}
	return osfs.WriteFile(path, []byte(r.Text))
}
