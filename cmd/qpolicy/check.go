package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/baseline"
	"github.com/qpolicy/qpolicy/cmd/internal/heapbudget"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/autofix"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/emit/report/check"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// checkFlags holds the flags of the check command.
type checkFlags struct {
	format, failOn     *string
	severities         []string
	baseline           baseline.File
	html               *htmlFile
	verbose, fix, diff bool
}

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:        "check [SITE...]",
		SuggestFor: []string{"lint", "validate"},
		Short:      "Type-check and lint a policy or native files",
		Long: `Check reports the lines that the daemons would reject, ignore or misread, and the jobs
that would never start.
Job scripts among the inputs are checked against the site.

Comments in the site's files, each on a line of its own, configure it:
  # qpolicy: ignore RULE -- REASON         for the next statement
  # qpolicy: ignore-file RULE -- REASON    for this file
  # qpolicy: severity RULE=LEVEL           for the whole site`,
		Example: `  qpolicy check policy/
  qpolicy check /var/spool/torque /var/spool/maui/maui.cfg
  qmgr -c 'print server' | qpolicy check -
  qpolicy check site/ --fix --diff
  qpolicy check site/ --baseline baseline.json --fail-on warning`,
	}
	c := &checkFlags{
		format: addFormatFlag(cmd, "text", "json", "sarif", "github", "gitlab"),
		failOn: addChoiceFlag(cmd, "fail-on", "the lowest severity that gives exit status 1", "error", "warning", "note"),
		html:   addHTMLFlag(cmd),
	}
	flags := cmd.Flags()
	flags.BoolVarP(&c.verbose, "verbose", "v", false, "show notes too")
	flags.StringSliceVar(&c.severities, "severity", nil, "set `RULE=LEVEL`, where LEVEL is error, warning, note or off")
	flags.BoolVar(&c.fix, "fix", false, "apply the suggested edits that are proved not to block or restrict jobs")
	flags.BoolVar(&c.diff, "diff", false, "with --fix: change no file; print a diff, and fail if it is not empty")
	flags.StringVar(&c.baseline.Path, "baseline", "", "hide the findings that `FILE` lists")
	flags.BoolVar(&c.baseline.Update, "update-baseline", false, "write the current findings to the baseline")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("severity", completeSeverity))
	cmd.RunE = c.runCheck
	return cmd
}

// completeSeverity completes --severity with the rule ids, and after "RULE=" with the levels.
func completeSeverity(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if rule, _, hasRule := strings.Cut(prefix, "="); hasRule {
		return []string{rule + "=error", rule + "=warning", rule + "=note", rule + "=off"}, cobra.ShellCompDirectiveNoFileComp
	}
	var completions []string
	for _, rule := range rules.All() {
		completions = append(completions, rule.Name+"=")
	}
	return completions, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// runCheck lints the site at paths, applies --fix and --baseline, and writes the findings and the --html report. It returns
// errCheckFailed if a finding reaches --fail-on. With --diff, it only prints the safe edits. It also sets the heap budget.
func (c *checkFlags) runCheck(cmd *cobra.Command, paths []string) error {
	heapbudget.SetBudget(defaultHeapBudget)
	paths = defaultToWorkingDirectory(paths)
	if err := c.validateFlags(); err != nil {
		return err
	}
	threshold, err := lint.ParseSeverity(*c.failOn)
	if err != nil {
		return err
	}
	linter := rules.NewLinter()
	if linter.Severities, err = linter.ParseSeverities(c.severities); err != nil {
		return fmt.Errorf("--severity: %w", err)
	}
	if err := c.baseline.Load(); err != nil {
		return err
	}
	inputs, err := newSiteLoader(cmd).ReadSiteInputs(paths)
	if err != nil {
		return err
	}
	if c.diff {
		return previewFixes(cmd, linter, inputs)
	}
	result, err := c.checkInputs(cmd, linter, inputs)
	if err != nil {
		return err
	}
	newSiteLoader(cmd).PrintSiteNotes(result.Site)
	if result, err = c.baseline.Apply(result, cmd.ErrOrStderr()); err != nil {
		return err
	}
	if *c.format == "sarif" && !c.fix { // SARIF offers each remaining edit as a safe fix
		if result.Findings, err = autofix.RemoveUnsafeFixes(linter, inputs, result.Findings); err != nil {
			return err
		}
	}
	htmlErr := c.html.writeCheckReport(paths, result)
	writeErr := c.writeResult(cmd.OutOrStdout(), result, c.verbose || threshold == diag.Note)
	return toExitError(!result.Fails(threshold), errors.Join(htmlErr, writeErr))
}

// validateFlags rejects combinations of --diff, --fix, --format, --html and the baseline flags that contradict each
// other.
func (c *checkFlags) validateFlags() error {
	switch {
	case c.diff && !c.fix:
		return errors.New("--diff previews --fix: give both")
	case c.diff && (c.baseline.Update || *c.format != "text" || *c.html != ""):
		return errors.New("--diff prints only a diff: it cannot be combined with --update-baseline, --format or --html")
	case c.baseline.Update && c.baseline.Path == "":
		return errors.New("--update-baseline needs --baseline FILE")
	}
	return nil
}

// checkInputs lints every selected variant of the site. With --fix it first writes the safe edits to the files, and may
// replace the File of each of inputs with the edited one.
func (c *checkFlags) checkInputs(cmd *cobra.Command, linter lint.Linter, inputs []source.Input) (lint.Result, error) {
	if c.fix {
		result, err := writeFixes(cmd, linter, inputs)
		if err != nil || len(result.Site.Variants) == 0 {
			return result, err
		}
		for i := range inputs { // Files starts with the inputs, as they are after the edits
			inputs[i].File = result.Site.Files[i]
		}
	}
	sites, err := compile.LoadAllVariants(inputs)
	if err != nil {
		return lint.Result{}, err
	}
	return linter.CheckVariants(sites), nil
}

// writeResult writes the findings to w in the format that --format selects. If verbose is false, every format but JSON
// omits the notes.
func (c *checkFlags) writeResult(w io.Writer, result lint.Result, verbose bool) error {
	switch *c.format {
	case "json":
		return check.WriteJSON(w, result)
	case "sarif":
		return check.WriteSARIF(w, result, verbose, getVersion())
	case "github":
		return check.WriteGitHub(w, result, verbose)
	case "gitlab":
		return check.WriteGitLab(w, result, verbose, toProjectPath)
	}
	return check.WriteText(w, result, verbose)
}

// toProjectPath returns name relative to the checkout of a GitLab job or, outside one, to the working directory. It returns
// name unchanged if it cannot be made relative.
func toProjectPath(name string) string {
	root, rootErr := filepath.Abs(os.Getenv("CI_PROJECT_DIR"))
	absolutePath, pathErr := filepath.Abs(name)
	relativePath, relativeErr := filepath.Rel(root, absolutePath)
	if errors.Join(rootErr, pathErr, relativeErr) != nil {
		return name
	}
	return filepath.ToSlash(relativePath)
}
