package main

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/replay"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/compile/sweep"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/emit/report/simulation"
	sweepreport "github.com/qpolicy/qpolicy/emit/report/sweep"
	"github.com/qpolicy/qpolicy/engine/metrics"
)

// varyFlags holds --vary and --rank.
type varyFlags struct {
	axes        []string
	rankingName *string
}

// addVaryFlags adds --vary and --rank.
func addVaryFlags(cmd *cobra.Command) *varyFlags {
	names := format.MapSlice(metrics.ListRankings(), func(ranking metrics.Ranking) string { return ranking.Name })
	f := &varyFlags{rankingName: addChoiceFlag(cmd, "rank", "the metric that ranks the results of --vary", names...)}
	cmd.Flags().StringArrayVar(&f.axes, "vary", nil, "simulate each value of a setting, as `KEY=A,B,C`; repeat the flag for a grid")
	return f
}

// runSweep simulates workload on the site at paths, unchanged and with each combination of the values of --vary. It
// writes their ranking, its conclusion and the --html report.
func (f *varyFlags) runSweep(cmd *cobra.Command, paths []string, workload replay.Source, htmlReport *htmlFile) error {
	if len(f.axes) == 0 {
		return errors.New("--rank needs --vary")
	}
	grid, err := sweep.ParseGrid(f.axes)
	if err != nil {
		return err
	}
	inputs, err := newSiteLoader(cmd).ReadSiteInputs(paths)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(inputs, func(input source.Input) bool { return input.Type.IsSlurm() }) {
		return compile.NewNativeSlurmError(cmd.Name())
	}
	rankings := metrics.ListRankings()
	result, err := sweep.Run(sweep.Options{
		Inputs:   inputs,
		Grid:     grid,
		Workload: workload,
		Ranking:  rankings[slices.IndexFunc(rankings, func(ranking metrics.Ranking) bool { return ranking.Name == *f.rankingName })],
		Compile: func(inputs []source.Input, overrides ...compile.Override) (*compile.Site, error) {
			return newSiteLoader(cmd).Compile(inputs, overrides...)
		},
	})
	if err != nil {
		return err
	}
	htmlErr := htmlReport.writeSweepReport(paths, result)
	outputErr := writeFormatted(cmd, formatWriters{
		"text": func(w io.Writer) error { return sweepreport.WriteText(w, result) },
		"json": func(w io.Writer) error { return sweepreport.WriteJSON(w, result) },
		"csv": func(w io.Writer) error {
			cmd.PrintErr(simulation.RenderMatch(result.LogMatch))
			printWarnings(cmd, sweepreport.ListNotes(result))
			cmd.PrintErr(sweepreport.RenderConclusion(result))
			return sweepreport.WriteCSV(w, result)
		},
	})
	return toExitError(result.IsSuccessful(), errors.Join(htmlErr, outputErr))
}
