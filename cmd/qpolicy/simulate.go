package main

import (
	"errors"
	"io"
	"sync"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/heapbudget"
	"github.com/qpolicy/qpolicy/compile/replay"
	"github.com/qpolicy/qpolicy/compile/replay/logmatch"
	"github.com/qpolicy/qpolicy/emit/report/simulation"
)

func newSimulateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate [SITE...] [--jobs FILE]",
		Short: "Schedule a workload as Torque and Maui would",
		Long: `Simulate when and on which nodes each job of a workload runs, starting from an
empty cluster. Without --jobs, generate a synthetic workload from the queue limits.`,
		Example: `  qpolicy simulate policy/
  qpolicy simulate policy/ --jobs /var/spool/torque/server_priv/accounting
  qpolicy simulate policy/ --jobs /var/spool/torque --from 2024-03-01 --until 2024-03-31 --load 1.5
  qpolicy simulate policy/ --jobs jobs.csv --why 1042
  qpolicy simulate policy/ --jobs jobs.csv --vary allocation.reserve=1,2,4 --vary allocation.backfill=first_fit,off`,
	}
	addFormatFlag(cmd, "text", "csv", "json")
	workload := addWorkloadFlags(cmd)
	htmlReport := addHTMLFlag(cmd)
	vary := addVaryFlags(cmd)
	flags := cmd.Flags()
	flags.Uint64Var(&workload.Seed, "seed", 1, "the random `SEED` of a synthetic workload")
	flags.UintVar(&workload.JobCount, "count", 2000, "the `NUMBER` of jobs in a synthetic workload")
	tracedJobID := flags.String("why", "", "show why the job with this `ID` waited, and for how long")
	cmd.MarkFlagsMutuallyExclusive("jobs", "seed")
	cmd.MarkFlagsMutuallyExclusive("jobs", "count")
	cmd.MarkFlagsMutuallyExclusive("vary", "why")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		heapbudget.SetBudget(defaultHeapBudget)
		paths := defaultToWorkingDirectory(args)
		if flags.Changed("vary") || flags.Changed("rank") {
			return vary.runSweep(cmd, paths, *workload, htmlReport)
		}
		site, err := newSiteLoader(cmd).LoadForMaui(paths)
		if err != nil {
			return err
		}
		result, err := workload.Simulate(site.Cluster, *tracedJobID)
		if err != nil {
			return err
		}
		matchLog := sync.OnceValue(result.MatchLog)
		htmlErr := htmlReport.writeSimulationReport(paths, site, result, matchLog)
		return toExitError(result.IsSuccessful(), errors.Join(htmlErr, writeSimulation(cmd, result, matchLog)))
	}
	return cmd
}

// writeSimulation writes result in the format that --format selects. matchLog compares the run with the workload's
// accounting log. CSV and the text of --why do not call it, and send the warnings to standard error.
func writeSimulation(cmd *cobra.Command, result *replay.Result, matchLog func() *logmatch.Report) error {
	return writeFormatted(cmd, formatWriters{
		"text": func(w io.Writer) error {
			if result.Trace == nil {
				return simulation.WriteText(w, result, result.Summarize(), matchLog())
			}
			printWarnings(cmd, simulation.ListWarnings(result.Limitations))
			return simulation.WriteTrace(w, result)
		},
		"csv": func(w io.Writer) error {
			printWarnings(cmd, simulation.ListWarnings(result.Limitations))
			return simulation.WriteCSV(w, result.Run.Config.Cluster, result.Run.Jobs, result.Run.Outcomes)
		},
		"json": func(w io.Writer) error { return simulation.WriteJSON(w, result, result.Summarize(), matchLog()) },
	})
}

// printWarnings prints each of warnings as it is, on a line of standard error.
func printWarnings(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		cmd.PrintErrln(warning)
	}
}
