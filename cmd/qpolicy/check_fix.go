package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/build"
	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/autofix"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/emit/report/check"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// computeFixes applies the safe edits in memory, and prints which edits it withholds and why.
func computeFixes(cmd *cobra.Command, linter lint.Linter, inputs []source.Input) (autofix.Outcome, error) {
	outcome, err := autofix.Fixer{Linter: linter, Files: osfs.FS{}, IsGenerated: build.IsGenerated}.Fix(inputs)
	if err == nil {
		cmd.PrintErr(check.RenderWithheldFixes(outcome))
	}
	return outcome, err
}

// writeFixes writes the safe edits to the site's files, and returns the remaining findings.
func writeFixes(cmd *cobra.Command, linter lint.Linter, inputs []source.Input) (lint.Result, error) {
	outcome, err := computeFixes(cmd, linter, inputs)
	if err != nil {
		return lint.Result{}, err
	}
	contents := map[string]string{}
	for _, change := range outcome.Changes {
		contents[change.Original.Name] = change.Content
	}
	if err := osfs.WriteFiles(contents); err != nil {
		return lint.Result{}, err
	}
	cmd.PrintErr(check.RenderAppliedFixes(outcome.Applied))
	return outcome.Result, nil
}

// previewFixes prints the safe edits as a diff, and returns errCheckFailed if there are any. It masks secret keys,
// because previews end up in CI logs.
func previewFixes(cmd *cobra.Command, linter lint.Linter, inputs []source.Input) error {
	outcome, err := computeFixes(cmd, linter, inputs)
	if err != nil {
		return err
	}
	var diffs strings.Builder
	for _, change := range outcome.Changes {
		edited := diag.Decode(change.Original.Name, change.Content)
		diffs.WriteString(emit.RenderUnifiedDiff(edited.Name, change.Original.Text, edited.Text))
	}
	_, err = io.WriteString(cmd.OutOrStdout(), diffs.String())
	return toExitError(len(outcome.Changes) == 0, err)
}
