package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/compile/replay"
	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/compile/workload/loader"
)

// addScenarioFlags adds --load, --from and --until, which set scenario.
func addScenarioFlags(cmd *cobra.Command, scenario *replay.Scenario) {
	flags := cmd.Flags()
	flags.Func("load", "multiply the arrival rate of the jobs by this `FACTOR`, such as 1.5", func(text string) error {
		load, err := strconv.ParseFloat(text, 64)
		if isInRange := load >= replay.MinLoad && load <= replay.MaxLoad; err != nil || !isInRange {
			return fmt.Errorf("write a factor from %g to %d, such as 1.5 for 50%% more arrivals", replay.MinLoad, replay.MaxLoad)
		}
		scenario.Load = load
		return nil
	})
	addBoundFlag := func(name, usage string, setBound func(workload.Interval)) {
		flags.Func(name, usage, func(text string) error {
			period, err := loader.ParsePeriod(text)
			if err != nil {
				return err
			}
			setBound(period)
			if scenario.From != nil && scenario.Until != nil && *scenario.From >= *scenario.Until {
				return errors.New("--from must be before --until")
			}
			return nil
		})
	}
	addBoundFlag("from", "take only the jobs submitted from this `DATE` on", func(period workload.Interval) { scenario.From = &period.Start })
	addBoundFlag("until", "take only the jobs submitted until this `DATE`, to the end of a day or month", func(period workload.Interval) { scenario.Until = &period.End })
}
