package main

import (
	"bufio"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/qpolicy/qpolicy/cmd/internal/apply"
	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
	"github.com/qpolicy/qpolicy/cmd/internal/planner"
	"github.com/qpolicy/qpolicy/policy"
)

// generatedComponents are the components of a cluster that a policy defines.
const generatedComponents = policy.ServerComponent | policy.NodesComponent | policy.MauiComponent

// applyOptions are the flags of the apply command.
type applyOptions struct {
	session                           apply.Session
	live                              *liveFlags
	restorePath                       string
	skipConfirmation, force, rollback bool
}

func newApplyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply SITE... | apply --rollback | apply --restore FILE",
		Short: "Execute the plan on the running cluster",
		Long: `Apply shows the plan, asks for confirmation, saves the live configuration, makes
the change and verifies it. After a failure or an interrupt it rolls back. It
never deletes a queue or node that has jobs: it disables or drains it.

--rollback restores the last backup, also after a crash, and saves the state that
it replaces. Each further --rollback undoes one earlier apply.`,
		Example: `  qpolicy apply policy/ --restart-maui "systemctl restart maui"
  qpolicy apply --rollback`,
	}
	options := &applyOptions{live: addLiveFlags(cmd)}
	flags := cmd.Flags()
	flags.BoolVarP(&options.skipConfirmation, "yes", "y", false, "do not ask for confirmation")
	flags.BoolVar(&options.session.AllowDelete, "allow-delete", false, "delete the queues, nodes and unsupported lines of maui.cfg that the site does not have")
	flags.StringVar(&options.session.RestartCommand, "restart-maui", "", "the shell `command` that restarts Maui")
	flags.BoolVar(&options.rollback, "rollback", false, "restore the last backup")
	flags.StringVar(&options.restorePath, "restore", "", "apply the backup in this `file`, such as one that a rollback saved")
	flags.StringVar(&options.session.StateDirectory, "state-dir", "/var/lib/qpolicy", "the `directory` for the lock and the backups")
	flags.BoolVar(&options.force, "force", false, "apply in spite of error-level findings")
	cmd.MarkFlagsMutuallyExclusive("rollback", "restore")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if !options.rollback && options.restorePath == "" {
			return requireSiteArgument(cmd, args)
		}
		if len(args) > 0 {
			return errors.New("--rollback or --restore restores a backup, and takes no site")
		}
		return nil
	}
	cmd.RunE = options.runApply
	return cmd
}

// runApply prints the proposal, asks for confirmation and changes the running cluster; a signal causes a rollback. If
// there is no change, it only refreshes the submit filter's digest.
func (o *applyOptions) runApply(cmd *cobra.Command, sitePaths []string) error {
	session := &o.session
	session.Cluster = o.live.newCluster()
	session.RestartTimeout = o.live.timeout
	session.ReplaceFile = osfs.WriteFile
	session.Progress = cmd.ErrOrStderr()
	if session.Cluster.Caller.User == "" {
		return errors.New("cannot determine the current user, so nothing was changed: set $USER and $HOME")
	}
	proposal, err := o.createProposal(cmd, sitePaths)
	if err != nil {
		return err
	}
	if err := proposal.WriteText(cmd.OutOrStdout()); err != nil {
		return err
	}
	if err := session.Check(proposal); err != nil {
		return reportFailure(cmd, err)
	}
	if proposal.IsEmpty() && !proposal.IsRollback {
		return reportFailure(cmd, session.RefreshFilterDigest(cmd.Context()))
	}
	if !o.skipConfirmation {
		if err := askForConfirmation(cmd); err != nil {
			return err
		}
	}
	// SIGHUP and SIGPIPE are included so that losing the terminal causes a rollback.
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	return reportFailure(cmd, session.Execute(ctx, proposal))
}

// createProposal returns the changes for --rollback, for --restore, or else from the running cluster to the site at sitePaths,
// which it validates first. An error in loading the site or reading the cluster for it is returned as it is; any other failure
// to propose is printed, and gives errCheckFailed.
func (o *applyOptions) createProposal(cmd *cobra.Command, sitePaths []string) (*planner.Proposal, error) {
	if o.rollback {
		proposal, err := o.session.ProposeRollback(cmd.Context())
		return proposal, reportFailure(cmd, err)
	}
	if o.restorePath != "" {
		proposal, err := o.session.ProposeRestore(cmd.Context(), o.restorePath)
		return proposal, reportFailure(cmd, err)
	}
	site, err := newSiteLoader(cmd).LoadValidated(sitePaths, o.force)
	if err != nil {
		return nil, err
	}
	if site.Cluster.LoadedComponents&generatedComponents == 0 {
		return nil, errors.New("nothing to apply: the site has no server, no nodes and no maui.cfg")
	}
	live, err := o.live.readConfiguration(cmd)
	if err != nil {
		return nil, err
	}
	proposal, err := o.session.ProposeApply(cmd.Context(), live, site)
	if err == nil {
		printLiveVersionNote(cmd, proposal.Changes.Version, site.Cluster.Version)
	}
	return proposal, reportFailure(cmd, err)
}

// askForConfirmation fails unless the user answers yes on the terminal.
func askForConfirmation(cmd *cobra.Command) error {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("there is no terminal to ask on, so nothing was changed: give --yes")
	}
	cmd.PrintErr("\nGo ahead? [y/N] ")
	reply, err := bufio.NewReader(os.Stdin).ReadString('\n')
	if err == nil && slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(reply))) {
		return nil
	}
	cmd.PrintErrln("Nothing was changed.")
	return errCheckFailed
}
