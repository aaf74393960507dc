package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/heapbudget"
	"github.com/qpolicy/qpolicy/compile/doctor"
	doctorreport "github.com/qpolicy/qpolicy/emit/report/doctor"
)

func newDoctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [SNAPSHOT...]",
		Short: "Troubleshoot stuck or deferred jobs on a running cluster",
		Long: `With no arguments, on a head node, doctor queries Torque and Maui for their state.
It changes nothing. Otherwise it reads saved or pasted output, any subset: pbsnodes,
qstat, diagnose, checkjob, checknode, showq, showres, showconfig, maui.log, pestat,
job scripts and the configuration.

It prints the root causes, with their evidence and the commands that fix them; why
each job waits; and the nodes as Torque and Maui report them.`,
		Example: `  qpolicy doctor
  qpolicy doctor --job 4711
  qpolicy doctor pbsnodes.txt checkjob.txt maui.log`,
	}
	bundleFlags := addBundleFlags(cmd)
	outputFormat := addFormatFlag(cmd, "text", "json")
	jobID := cmd.Flags().String("job", "", "report only on the job with this `ID`")
	verbose := cmd.Flags().BoolP("verbose", "v", false, "show notes too")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		heapbudget.SetBudget(defaultHeapBudget)
		bundle, err := bundleFlags.prepareBundle(cmd, args)
		if err != nil {
			return err
		}
		report := doctor.NewReport(bundle)
		if cmd.Flags().Changed("job") {
			if err := report.SelectJob(*jobID); err != nil {
				return fmt.Errorf("--job: %w", err)
			}
		}
		if *outputFormat == "json" {
			err = doctorreport.WriteJSON(cmd.OutOrStdout(), report)
		} else {
			_, err = io.WriteString(cmd.OutOrStdout(), doctorreport.RenderText(report, *verbose))
		}
		return toExitError(!report.HasErrors(), err)
	}
	return cmd
}
