package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/heapbudget"
	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/expand"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/emit/report/tests"
	"github.com/qpolicy/qpolicy/engine/verify"
	"github.com/qpolicy/qpolicy/policy"
)

func newTestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test [SITE...]",
		Short: "Run a policy's test blocks",
		Long: `Run a policy's test blocks: evaluate or simulate the jobs that a test submits, and
prove its assertions about all jobs. A test that cannot be checked completely is
"unknown", and does not pass.`,
		Example: `  qpolicy test policy/
  qpolicy test policy/ --run GPU --coverage
  qpolicy test policy/ --format junit > tests.xml`,
	}
	addFormatFlag(cmd, "text", "json", "junit")
	pattern := cmd.Flags().String("run", "", "run only the tests whose names match this `REGEXP`")
	showCoverage := cmd.Flags().Bool("coverage", false, "list the queues, routing queues and standing reservations that no test covers")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		heapbudget.SetBudget(defaultHeapBudget)
		inputs, err := newSiteLoader(cmd).ReadSiteInputs(defaultToWorkingDirectory(args))
		if err != nil {
			return err
		}
		sites, err := compile.LoadAllVariants(inputs)
		if err != nil {
			return err
		}
		for _, site := range sites {
			if err := newSiteLoader(cmd).RejectCompileErrors(site); err != nil {
				return err
			}
		}
		newSiteLoader(cmd).PrintVersionNote(sites[0].Cluster.Version)
		selected, err := selectTests(sites, *pattern)
		if err != nil {
			return err
		}
		var report tests.Report
		for i, site := range sites {
			variantReport, err := runTests(cmd, site, selected[i], *showCoverage)
			if err != nil {
				return err
			}
			report.AddVariant(variantReport)
		}
		err = writeFormatted(cmd, formatWriters{"text": report.WriteText, "json": report.WriteJSON, "junit": report.WriteJUnit})
		return toExitError(report.CountTests(verify.Passed) == len(report.Results), err)
	}
	return cmd
}

// runTests runs the selected tests of site, which is one variant of a policy. Unless that is the base variant, it
// appends "(variant NAME)" to the Name of each test. It prints the errors in the jobs that they submit, and then fails.
func runTests(cmd *cobra.Command, site *compile.Site, selected []*policy.Test, showCoverage bool) (tests.Report, error) {
	requests, findings := compile.ReadTestRequests(osfs.FS{}, site, selected)
	if len(findings) > 0 {
		cmd.PrintErr(format.RenderFindings(findings))
		return tests.Report{}, errors.New("the tests' jobs cannot be read")
	}
	if site.Variant != expand.BaseVariant {
		for _, test := range selected {
			test.Name += " (variant " + site.Variant + ")"
		}
	}
	runner := verify.New(site.Intent, site.Cluster, site.Slurm, requests)
	report := tests.Report{Config: runner.Engine.Maui, Results: format.MapSlice(selected, runner.Run)}
	if showCoverage {
		report.Coverage = runner.ComputeCoverage()
	}
	return report, nil
}

// selectTests returns, for each of sites, the tests whose names match the regular expression pattern. It fails for native
// files, and if no site has such a test, since an empty run would pass.
func selectTests(sites []*compile.Site, pattern string) ([][]*policy.Test, error) {
	if sites[0].Intent == nil {
		return nil, errors.New("tests are part of a policy, and these are native files: qpolicy import converts them to one")
	}
	if !slices.ContainsFunc(sites, func(site *compile.Site) bool { return len(site.Intent.Tests) > 0 }) {
		return nil, errors.New(`the policy has no tests; for example: test "a plain job runs" { submit = "", expect { runnable = true } }`)
	}
	matcher, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("--run: %w", err)
	}
	selected := format.MapSlice(sites, func(site *compile.Site) []*policy.Test {
		return slices.DeleteFunc(slices.Clone(site.Intent.Tests), func(test *policy.Test) bool { return !matcher.MatchString(test.Name) })
	})
	if len(slices.Concat(selected...)) == 0 {
		return nil, fmt.Errorf("no test's name matches %q", pattern)
	}
	return selected, nil
}
