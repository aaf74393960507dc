package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/planner"
	"github.com/qpolicy/qpolicy/compile"
)

func newPlanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [SITE...] [--from LIVE...]",
		Short: "Show the smallest safe change from the live state",
		Long: `Plan compares a site with the running cluster, or with the files given to --from.
It shows the settings that differ, the qmgr commands, the change to maui.cfg,
parameters changed with changeparam, and which daemon must restart. It changes
nothing.`,
		Example: `  qpolicy plan policy/
  qpolicy plan policy/ --from server.qmgr nodes maui.cfg
  qpolicy plan policy/ --exit-code >/dev/null || echo drift`,
	}
	from := &fromFlag{cmd: cmd}
	cmd.Flags().Var(from, "from", "read the live state from these `files` or directories instead of the running cluster")
	live := addLiveFlags(cmd)
	addFormatFlag(cmd, "text", "qmgr", "json", "markdown")
	useExitCode := cmd.Flags().Bool("exit-code", false, "exit with 1 if there are changes")
	force := cmd.Flags().Bool("force", false, "plan in spite of error-level findings")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		sitePaths, livePaths := from.splitArguments(args)
		site, err := newSiteLoader(cmd).LoadValidated(defaultToWorkingDirectory(sitePaths), *force)
		if err != nil {
			return err
		}
		proposal, err := proposeChanges(cmd, site, livePaths, live)
		if errors.Is(err, planner.ErrNothingToCompare) && from.siteArgumentCount == 0 && len(livePaths) > 0 && len(args) > 0 {
			return fmt.Errorf("%w (name the site before --from, which then takes all that follows it)", err)
		}
		if err != nil {
			return err
		}
		printLiveVersionNote(cmd, proposal.Changes.Version, site.Cluster.Version)
		writers := formatWriters{
			"text":     proposal.WriteText,
			"qmgr":     proposal.WriteQmgrScript,
			"json":     proposal.WriteJSON,
			"markdown": proposal.WriteMarkdown,
		}
		return toExitError(proposal.IsEmpty() || !*useExitCode, writeFormatted(cmd, writers))
	}
	return cmd
}

// proposeChanges returns the changes that lead to site from the files at livePaths or, if there are none, from the
// running cluster.
func proposeChanges(cmd *cobra.Command, site *compile.Site, livePaths []string, live *liveFlags) (*planner.Proposal, error) {
	if len(livePaths) == 0 {
		configuration, err := live.readConfiguration(cmd)
		if err != nil {
			return nil, err
		}
		return planner.ProposeLive(cmd.Context(), live.newCluster(), configuration, site)
	}
	liveInputs, err := newSiteLoader(cmd).ReadInputs(livePaths) // --variant does not apply to them
	if err != nil {
		return nil, err
	}
	liveSite, err := newSiteLoader(cmd).Compile(liveInputs)
	if err != nil {
		return nil, err
	}
	if err := liveSite.CheckNotNativeSlurm(cmd.Name()); err != nil {
		return nil, err
	}
	return planner.ProposeFromFiles(liveSite, live.mauiPath, site)
}

// fromFlag is --from. It also takes the positional arguments after it, so that "--from live/*" works.
type fromFlag struct {
	cmd               *cobra.Command
	paths             []string
	siteArgumentCount int // the number of positional arguments before the flag
}

func (f *fromFlag) String() string { return "" }
func (f *fromFlag) Type() string   { return "files" }

// Set adds path to the live files. The first call records how many positional arguments precede the flag.
func (f *fromFlag) Set(path string) error {
	if len(f.paths) == 0 {
		f.siteArgumentCount = f.cmd.Flags().NArg()
	}
	f.paths = append(f.paths, path)
	return nil
}

// splitArguments separates the site's paths from the live state's. If --from precedes every positional
// argument, they all belong to the site.
func (f *fromFlag) splitArguments(args []string) (sitePaths, livePaths []string) {
	if f.siteArgumentCount == 0 {
		return args, f.paths
	}
	return args[:f.siteArgumentCount], slices.Concat(f.paths, args[f.siteArgumentCount:])
}
