package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/heapbudget"
	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
	"github.com/qpolicy/qpolicy/cmd/internal/siteload"
	"github.com/qpolicy/qpolicy/compile/comparison"
	"github.com/qpolicy/qpolicy/compile/replay"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/emit/html"
	comparisonreport "github.com/qpolicy/qpolicy/emit/report/comparison"
	"github.com/qpolicy/qpolicy/engine/compare/gate"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// compareFlags holds the flags of compare.
type compareFlags struct {
	workload          *replay.Source
	html              *htmlFile
	revision          string
	failOn            []string
	acknowledgeReason string
}

func newCompareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare {OLD NEW | [SITE...] --against REVISION}",
		Short: "Show how a configuration change affects jobs",
		Long: `Prove which jobs a change makes Torque or Slurm reject, accept or route to another
queue, and which jobs run on other nodes or never start. With --jobs, also replay
a workload on both sites, under Torque and Maui, and compare the wait times.

The exit status is 1 if the change violates a --fail-on condition, unless the new
site's ` + gate.FileName + ` lists that violation.`,
		Example: `  qpolicy compare old/ new/
  qpolicy compare . --against origin/main --format markdown
  qpolicy compare . --against main --jobs /var/spool/torque --fail-on lost-access,stuck,wait=30m
  qpolicy compare . --against main --acknowledge "Agreed at the users' meeting"`,
	}
	addFormatFlag(cmd, "text", "json", "markdown")
	f := &compareFlags{workload: addWorkloadFlags(cmd), html: addHTMLFlag(cmd)}
	defaultConditions := []string{string(gate.LostAccess), string(gate.Stuck), string(gate.Unknown)}
	flags := cmd.Flags()
	flags.StringVar(&f.revision, "against", "", "compare SITE with its version at this git `REVISION`")
	flags.StringSliceVar(&f.failOn, "fail-on", defaultConditions,
		"the `CONDITIONS` for exit status 1: lost-access, stuck, unknown, any, none, or a wait increase such as wait=30m or p95-wait=20%")
	flags.StringVar(&f.acknowledgeReason, "acknowledge", "", "record the violations in "+gate.FileName+" as intended, with this `REASON`")
	registerFlagCompletions(cmd, "fail-on", slices.Concat(defaultConditions, []string{string(gate.Any), string(gate.None)})...)
	cmd.RunE = f.runCompare
	return cmd
}

// compareHeapBudget keeps two large sites and their proof within 300 MB. A workload replaces it with defaultHeapBudget.
const compareHeapBudget = 190 << 20

// runCompare loads both sites, compares them, writes the result and the --html report, and returns errCheckFailed for a
// violation that is not acknowledged. With --acknowledge, it first records the violations as intended. A site that the revision
// of --against lacks passes without a comparison. It also sets the heap budget. Without --against, paths are OLD and NEW.
func (f *compareFlags) runCompare(cmd *cobra.Command, paths []string) error {
	heapbudget.SetBudget(compareHeapBudget)
	conditions, err := f.parseConditions(cmd)
	if err != nil {
		return err
	}
	var oldInput, newInput *comparison.Input
	if cmd.Flags().Changed("against") {
		paths = defaultToWorkingDirectory(paths)
		oldInput, newInput, err = newSiteLoader(cmd).LoadRevisionPair(cmd.Context(), paths, f.revision)
	} else {
		oldInput, newInput, err = newSiteLoader(cmd).LoadPathPair(paths)
	}
	if errors.Is(err, siteload.ErrNewSite) {
		return f.writeNewSite(cmd, paths, err.Error())
	}
	if err != nil {
		return err
	}
	newSiteLoader(cmd).PrintVersionNote(newInput.Site.Cluster.Version)
	if err := newSiteLoader(cmd).CheckComparedVariants(oldInput.Site, newInput.Site); err != nil {
		return err
	}
	result, err := comparison.Run(oldInput, newInput, *f.workload, conditions)
	if err != nil {
		return err
	}
	if f.acknowledgeReason != "" && !result.Verdict.IsPassing() {
		if err := acknowledgeFailures(cmd, result, f.acknowledgeReason); err != nil {
			return err
		}
	}
	htmlErr := f.html.writeComparisonReport(result)
	outputErr := writeFormatted(cmd, formatWriters{
		"text":     func(w io.Writer) error { return comparisonreport.WriteText(w, result) },
		"json":     func(w io.Writer) error { return comparisonreport.WriteJSON(w, result) },
		"markdown": func(w io.Writer) error { return comparisonreport.WriteMarkdown(w, result) },
	})
	return toExitError(result.Verdict.IsPassing(), errors.Join(htmlErr, outputErr))
}

// parseConditions parses --fail-on, and validates it and --acknowledge against the other flags.
func (f *compareFlags) parseConditions(cmd *cobra.Command) (gate.Conditions, error) {
	conditions, err := gate.ParseConditions(f.failOn)
	switch {
	case err != nil:
		return conditions, fmt.Errorf("--fail-on: %w", err)
	case conditions.NeedsWorkload() && f.workload.Path == "":
		return conditions, errors.New("--fail-on: a wait threshold needs a workload: give --jobs")
	case f.workload.Scenario != replay.Scenario{} && f.workload.Path == "":
		return conditions, errors.New("--load, --from and --until need a workload: give --jobs")
	case cmd.Flags().Changed("acknowledge") && strings.TrimSpace(f.acknowledgeReason) == "":
		return conditions, errors.New("--acknowledge needs a reason")
	}
	return conditions, nil
}

// acknowledgeFailures records the failing violations of result, with reason, in the new site's acknowledgement file,
// and updates the verdict of result.
func acknowledgeFailures(cmd *cobra.Command, result *comparison.Result, reason string) error {
	violationCount := len(result.Verdict.Failing)
	content, err := result.AcknowledgeFailures(reason)
	if err != nil {
		return err
	}
	if err := osfs.WriteFile(result.New.AcknowledgementPath, content); err != nil {
		return err
	}
	cmd.PrintErrln("added", diag.FormatCount(violationCount, "violation"), "to", format.SanitizeText(result.New.AcknowledgementPath))
	return nil
}

// writeNewSite writes the result for a site that has no earlier version.
func (f *compareFlags) writeNewSite(cmd *cobra.Command, paths []string, message string) error {
	htmlErr := f.html.writeReport(func() ([]byte, error) { return html.RenderNewSite(strings.Join(paths, " "), message) })
	return errors.Join(htmlErr, writeFormatted(cmd, formatWriters{
		"text":     func(w io.Writer) error { return comparisonreport.WriteNewSiteText(w, message) },
		"json":     func(w io.Writer) error { return comparisonreport.WriteNewSiteJSON(w, message) },
		"markdown": func(w io.Writer) error { return comparisonreport.WriteNewSiteMarkdown(w, message) },
	}))
}
