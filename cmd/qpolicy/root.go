// Command qpolicy compiles, checks and simulates Torque, Maui and Slurm cluster policy.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/siteload"
	"github.com/qpolicy/qpolicy/compile/lint/siterules"
	"github.com/qpolicy/qpolicy/emit/format"
)

// errCheckFailed ends a command with exit status 1: it found errors, a job that cannot run, or a difference.
// The command has already printed the details.
var errCheckFailed = errors.New("check failed")

func main() {
	siterules.RunSubprocess = runSiteRulesSubprocess
	err := newRootCommand().Execute()
	switch {
	case errors.Is(err, errCheckFailed), errors.Is(err, siteload.ErrInvalidSite):
		os.Exit(1)
	case err != nil:
		fmt.Fprintln(os.Stderr, "qpolicy:", format.SanitizeLines(err.Error()))
		os.Exit(2)
	}
}

func newRootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "qpolicy",
		Short: "A compiler and linter for Torque, Maui and Slurm cluster policy",
		Long: `Find out, before a change reaches the cluster, whether the jobs that a configuration
accepts will run, and on which nodes.

SITE is a .qp policy, a directory of them, or native files: qmgr scripts, the nodes
file, maui.cfg, pbsnodes output, Slurm's files, a directory of those, or Torque's spool
directory. Any subset works, and "-" is standard input. The default is the working
directory, but apply, run and filter require SITE, and import and doctor read the
live cluster.

Exit status: 0 success; 1 error findings, a job that cannot run, a failed test, or a
difference; 2 invalid usage or unreadable input.`,
		Version:       formatPlatformVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
	})
	hideSwitchValues(root)
	root.AddCommand(
		newInitCommand(),
		newCheckCommand(),
		newBuildCommand(),
		newFmtCommand(),
		newExplainCommand(),
		newSimulateCommand(),
		newTestCommand(),
		newCompareCommand(),
		newPlanCommand(),
		newImportCommand(),
		newApplyCommand(),
		newDoctorCommand(),
		newRunCommand(),
		newFilterCommand(),
		newRulesCommand(),
		newExportCommand(),
		newLSPCommand(),
		newVersionCommand(),
		newTrySiteRulesCommand(),
	)
	addVariantFlags(root)
	addVersionFlags(root)
	return root
}

// toExitError returns a command's final error: outputErr if writing its result failed, or else errCheckFailed
// unless the result passed.
func toExitError(passed bool, outputErr error) error {
	if outputErr == nil && !passed {
		return errCheckFailed
	}
	return outputErr
}
