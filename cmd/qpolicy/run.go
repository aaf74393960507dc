package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/cmd/internal/daemon"
	"github.com/qpolicy/qpolicy/cmd/internal/siteload"
	"github.com/qpolicy/qpolicy/compile"
)

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run SITE...",
		Short: "Schedule the running cluster instead of Maui, or beside it",
		Long: `Run reads jobs and nodes from Torque and runs a scheduling iteration at each
interval. By default it changes nothing, and prints the jobs that it would start
beside those that Maui has started.

With --start-jobs it starts them with qrun. It refuses while Maui or another run
is active, while Maui has reservations (setres) or holds (sethold), and for a
policy with a setting that it does not model. It never starts a job with a
resource or option that it does not model. SIGHUP reloads the site. Each decision
is logged to standard error with its reason.`,
		Example: `  qpolicy run policy/ --once
  qpolicy run policy/ --start-jobs`,
		Args: requireSiteArgument,
	}
	var options daemon.Options
	live := addLiveFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&options.StartJobs, "start-jobs", false, "start the jobs")
	flags.BoolVar(&options.Once, "once", false, "exit after one iteration")
	flags.DurationVar(&options.Interval, "interval", 0, "the time between iterations (default: the site's RMPOLLINTERVAL)")
	flags.Lookup("maui-cfg").Usage = "the `path` of the live maui.cfg, used only to find Maui's checkpoint file"
	force := flags.Bool("force", false, "start jobs in spite of error-level findings")
	verbose := flags.BoolP("verbose", "v", false, "log every iteration, with its durations")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if flags.Changed("interval") && options.Interval <= 0 {
			return errors.New("--interval must be more than 0")
		}
		if err := daemon.CheckPrograms(options.StartJobs); err != nil {
			return err
		}
		logOptions := &slog.HandlerOptions{}
		if *verbose {
			logOptions.Level = slog.LevelDebug
		}
		options.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), logOptions))
		options.Output = cmd.OutOrStdout()
		options.Cluster = live.newCluster()
		options.MauiHomes = client.ListMauiHomes(options.Cluster.MauiPath)
		options.LoadSite = func() (*compile.Site, error) { return loadSiteForRun(cmd, paths, options.StartJobs, *force) }

		reload := make(chan os.Signal, 1)
		signal.Notify(reload, syscall.SIGHUP)
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		err := daemon.Run(ctx, options, reload)
		if errors.Is(err, daemon.ErrRefused) {
			return reportFailure(cmd, err)
		}
		return err
	}
	return cmd
}

// loadSiteForRun loads the site at paths. If startJobs is set, compile errors give daemon.ErrRefused, and so do error-level
// findings unless force is set. Otherwise it runs no lint rules.
func loadSiteForRun(cmd *cobra.Command, paths []string, startJobs, force bool) (*compile.Site, error) {
	if !startJobs {
		return newSiteLoader(cmd).LoadForMaui(paths)
	}
	site, err := newSiteLoader(cmd).LoadValidated(paths, force)
	if errors.Is(err, siteload.ErrInvalidSite) {
		return nil, fmt.Errorf("%w: the site has errors", daemon.ErrRefused)
	}
	return site, err
}
