package main

import (
	"cmp"
	"os"
	"os/user"
	"time"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/emit/format"
)

// liveFlags locate the running cluster.
type liveFlags struct {
	mauiPath, spoolDirectory string
	timeout                  time.Duration
}

// addLiveFlags adds the flags of a command that reads the running cluster.
func addLiveFlags(cmd *cobra.Command) *liveFlags {
	flags := &liveFlags{}
	cmd.Flags().StringVar(&flags.mauiPath, "maui-cfg", "", "the `path` of the live maui.cfg (default: in $MAUIHOMEDIR or a standard directory)")
	cmd.Flags().StringVar(&flags.spoolDirectory, "torque-home", "", "Torque's spool `directory` (default: $PBS_HOME or a standard directory)")
	cmd.Flags().DurationVar(&flags.timeout, "timeout", time.Minute, "the timeout for each Torque or Maui client program")
	return flags
}

// newCluster returns a client for the running cluster, as the current user. It searches the standard directories for a path
// that no flag gives. Caller.User or Caller.Host is "" if it cannot be determined.
func (f *liveFlags) newCluster() client.Cluster {
	cluster := client.Cluster{
		Run:            client.NewRunner(f.timeout),
		SpoolDirectory: cmp.Or(f.spoolDirectory, client.FindSpoolDirectory()),
		MauiPath:       cmp.Or(f.mauiPath, client.FindMauiPath()),
	}
	// A caller who cannot be identified is treated as not being a manager.
	cluster.Caller.Host, _ = os.Hostname()
	if account, err := user.Current(); err == nil {
		cluster.Caller.User = account.Username
	}
	return cluster
}

// readConfiguration reads the running cluster, and warns about the parts that it could not read.
func (f *liveFlags) readConfiguration(cmd *cobra.Command) (client.Configuration, error) {
	configuration, err := f.newCluster().ReadConfiguration(cmd.Context())
	if err != nil {
		return configuration, err
	}
	if configuration.Version.GetBehavior().LosesProcctAtRestart {
		cmd.PrintErrf("warning: procct limits are unknown: Torque %s neither shows nor saves them\n", configuration.Version)
	} else if configuration.ProcctUnknown {
		cmd.PrintErrln("warning: procct limits are unknown: only server_priv shows them, and it cannot be read (run as root, or give --torque-home)")
	}
	if configuration.NeednodesUnknown {
		cmd.PrintErrln("warning: neednodes is unknown: pbs_server shows it only to its managers (run as root or as a manager)")
	}
	if configuration.MauiPath == "" {
		cmd.PrintErrln("warning: found no maui.cfg, so Maui is left out (give --maui-cfg)")
	}
	return configuration, nil
}

// reportFailure prints err, and converts it to exit status 1: the command was used correctly, but was
// refused or did not succeed. It returns nil if err is nil.
func reportFailure(cmd *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	cmd.PrintErrln("qpolicy:", format.SanitizeLines(err.Error()))
	return errCheckFailed
}
