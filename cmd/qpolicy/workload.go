package main

import (
	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/heapbudget"
	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
	"github.com/qpolicy/qpolicy/compile/replay"
)

// defaultHeapBudget keeps a simulation of a million jobs within 1 GiB.
const defaultHeapBudget = 700 << 20

// addWorkloadFlags adds --jobs, --admitted, --load, --from and --until, and returns the workload source that they set.
func addWorkloadFlags(cmd *cobra.Command) *replay.Source {
	workload := &replay.Source{FS: osfs.FS{}, StartMonitor: startSimulationMonitor}
	cmd.Flags().StringVar(&workload.Path, "jobs", "", "the workload at `PATH`: a CSV file, Torque accounting logs, or an SWF trace")
	cmd.Flags().BoolVar(&workload.Admitted, "admitted", false, "skip Torque's admission and routing: each job is already in the queue that it names")
	addScenarioFlags(cmd, &workload.Scenario)
	return workload
}

// startSimulationMonitor sets the heap budget, and starts a progress bar for runCount simulations of
// jobCount jobs. It returns the results of startProgressBar.
func startSimulationMonitor(jobCount, runCount int) (reportProgress func(int), stop func()) {
	heapbudget.SetBudget(defaultHeapBudget)
	return startProgressBar("simulating", jobCount*runCount)
}
