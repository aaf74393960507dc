package main

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/qsub"
)

func newFilterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "filter SITE... -- QSUB-ARGS",
		Short: "As qsub's submit filter, reject a job that could never run",
		Long: `Filter copies a job script from standard input to standard output, byte for byte.
If the job could certainly never run, it prints the reason and requests that
would run, and fails. If it cannot read the site or is unsure, it lets the job in.

"qpolicy build --filter" writes the files that install it.`,
		Example: `  qpolicy filter policy/ --why -- -q gpushort -l nodes=1:ppn=14 <job.pbs`,
		// An invalid flag must not block a job, and qsub's own flags need no "--" before them.
		DisableFlagParsing: true,
	}
	var filter qsub.Filter
	flags := cmd.Flags()
	flags.StringVar(&filter.Submitter.User, "user", "", "who submits the job (default: whoever runs this)")
	flags.StringSliceVar(&filter.Submitter.Groups, "group", nil, "the user's groups, the primary one first")
	flags.BoolVar(&filter.Verbose, "why", false, "also print why a job is let in")
	flags.BoolVar(&filter.Confirm, "confirm", false, "reject a job only if the live server confirms that SITE is current")
	rejectionStatus := flags.Int("status", 1, "the exit status of a rejection")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return requireSiteArgument(cmd, args)
		}
		if args[0] == "-h" || args[0] == "--help" {
			return cmd.Help()
		}
		ownArgs, qsubArgs := splitQsubArgs(args)
		filter.UsageError = flags.Parse(ownArgs)
		filter.SitePaths = flags.Args()
		filter.Variant = getVariant(cmd)
		filter.QsubArgs = qsubArgs
		if isRejected := filter.Run(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()); isRejected {
			os.Exit(*rejectionStatus)
		}
		return nil
	}
	return cmd
}

// splitQsubArgs splits at "--", or at the first option with a single dash, which only qsub has.
func splitQsubArgs(args []string) (ownArgs, qsubArgs []string) {
	index := slices.IndexFunc(args, func(arg string) bool {
		return arg == "--" || strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--")
	})
	switch {
	case index < 0:
		return args, nil
	case args[index] == "--":
		return args[:index], args[index+1:]
	}
	return args[:index], args[index:]
}
