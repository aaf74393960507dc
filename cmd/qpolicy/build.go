package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/build"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/emit/filter"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/emit/qmgr"
	"github.com/qpolicy/qpolicy/policy"
)

// buildFlags holds the flags of the build command.
type buildFlags struct {
	outputDirectory               string
	target                        string
	check, force, filter          bool
	filterDirectory, filterBinary string
}

func newBuildCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build [SITE...] -o DIR",
		Short: "Write server.qmgr, nodes and maui.cfg, or the files of Slurm",
		Long: `Build writes the native files of a site to a directory. It refuses a site with
errors, and never overwrites a file that it did not generate. It also refreshes
a site.digest that an earlier "build --filter" wrote there.`,
		Example: `  qpolicy build policy/ -o out
  qpolicy build policy/ -o out --check
  qpolicy build policy/ -o out --filter
  qpolicy build server.qmgr nodes maui.cfg -o slurm --target slurm`,
	}
	f := &buildFlags{}
	flags := cmd.Flags()
	flags.StringVarP(&f.outputDirectory, "output", "o", "", "the `directory` to write to")
	flags.BoolVar(&f.check, "check", false, "write nothing; print a diff and fail if the files are stale")
	flags.BoolVar(&f.force, "force", false, "build in spite of error-level findings")
	flags.StringVar(&f.target, "target", "", "the `scheduler` to build for: torque or slurm (default: torque, unless the policy is for Slurm only)")
	flags.BoolVar(&f.filter, "filter", false, "also write the submit filter: torque.cfg, "+filter.WrapperName+" and "+filter.DigestName)
	flags.StringVar(&f.filterDirectory, "filter-dir", "/etc/qpolicy", "where the filter's files will be on the submit hosts")
	flags.StringVar(&f.filterBinary, "filter-binary", "qpolicy", "the name or path of qpolicy on the submit hosts")
	registerFlagCompletions(cmd, "target", policy.TorqueTarget, policy.SlurmTarget)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if f.outputDirectory == "" {
			return errors.New("name the directory to write to, as in -o out")
		}
		if f.target != "" && f.target != policy.TorqueTarget && f.target != policy.SlurmTarget {
			return fmt.Errorf("--target takes torque or slurm, not %q", f.target)
		}
		site, err := newSiteLoader(cmd).LoadUnchecked(defaultToWorkingDirectory(args))
		if err != nil {
			return err
		}
		if err := site.CheckNotNativeSlurm(cmd.Name()); err != nil {
			return err
		}
		if f.target == policy.SlurmTarget || f.target == "" && !site.RunsTorque() {
			return f.buildSlurm(cmd, site)
		}
		return f.buildTorque(cmd, site)
	}
	return cmd
}

// buildTorque validates site, and passes the files of Torque, Maui, pbs_mom and the submit filter to writeOrCheck.
// Without the filter flags it only refreshes a site.digest that is already there. Except with --check, it warns of each
// statement that the files omit.
func (f *buildFlags) buildTorque(cmd *cobra.Command, site *compile.Site) error {
	if err := newSiteLoader(cmd).ValidateForTorque(site, f.force); err != nil {
		return err
	}
	if err := qmgr.CheckScript(site.Cluster); err != nil {
		return fmt.Errorf("cannot write server.qmgr: %w", err)
	}
	files := build.ListNativeFiles(site.Cluster)
	files = append(files, build.ListMOMFiles(site, f.outputDirectory)...)
	var filterFiles []build.File
	var err error
	if f.filter || cmd.Flags().Changed("filter-dir") || cmd.Flags().Changed("filter-binary") {
		filterFiles, err = build.ListFilterFiles(site, f.filterDirectory, f.filterBinary)
	} else if len(files) > 0 {
		filterFiles, err = build.ListDigestUpdate(site, f.outputDirectory)
	}
	if err != nil {
		return err
	}
	if !f.check {
		for _, statement := range site.StatementLog.ListUnsupported() {
			cmd.PrintErrln(format.SanitizeText(fmt.Sprintf("warning: not carried: %s: %s", statement.Range, statement.Message)))
		}
	}
	return f.writeOrCheck(cmd, append(files, filterFiles...))
}

// writeOrCheck updates the output directory, or with --check prints a diff and fails if there is one.
func (f *buildFlags) writeOrCheck(cmd *cobra.Command, files []build.File) error {
	changes, err := build.FindChanges(f.outputDirectory, files)
	if err != nil {
		return err
	}
	if !f.check {
		return build.WriteChanges(f.outputDirectory, changes, cmd.ErrOrStderr())
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), build.FormatDiff(changes))
	return toExitError(len(changes) == 0, err)
}
