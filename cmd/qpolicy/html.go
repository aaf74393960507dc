package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/comparison"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/overview"
	"github.com/qpolicy/qpolicy/compile/replay"
	"github.com/qpolicy/qpolicy/compile/replay/logmatch"
	"github.com/qpolicy/qpolicy/compile/sweep"
	"github.com/qpolicy/qpolicy/emit/html"
	"github.com/qpolicy/qpolicy/engine/metrics/chart"
)

// htmlFile is the value of --html: the path of the report, or "" for none.
type htmlFile string

// addHTMLFlag adds --html, and returns its value.
func addHTMLFlag(cmd *cobra.Command) *htmlFile {
	file := new(htmlFile)
	cmd.Flags().Var(file, "html", "also write a self-contained HTML report to `FILE`")
	return file
}

func (f *htmlFile) String() string { return string(*f) }
func (f *htmlFile) Type() string   { return "string" }

// Set validates the path before any work is done. It requires the extension, so that a forgotten value, as in
// "check --html site.qp more.qp", cannot overwrite a policy.
func (f *htmlFile) Set(path string) error {
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".html" && extension != ".htm" {
		return errors.New("name a file that ends in .html")
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("directory %s does not exist", filepath.Dir(path))
	}
	*f = htmlFile(path)
	return nil
}

// writeReport renders and writes the report, if --html was given. Commands call it before they print, because
// SIGPIPE ends the process when a reader such as head exits early.
func (f *htmlFile) writeReport(render func() ([]byte, error)) error {
	if *f == "" {
		return nil
	}
	content, err := render()
	if err != nil {
		return err
	}
	return osfs.WriteFile(string(*f), content)
}

// writeCheckReport writes the report of check on the site at paths, if --html was given.
func (f *htmlFile) writeCheckReport(paths []string, result lint.Result) error {
	return f.writeReport(func() ([]byte, error) {
		return html.RenderCheck(overview.New(strings.Join(paths, " "), result.Site), result)
	})
}

// writeSimulationReport writes the report of --html, if any. Only then does it call matchLog, which compares the run
// with the accounting log.
func (f *htmlFile) writeSimulationReport(paths []string, site *compile.Site, result *replay.Result, matchLog func() *logmatch.Report) error {
	return f.writeReport(func() ([]byte, error) {
		plots := chart.Compute(chart.Run{Result: result.Run, Summary: result.Summarize(), LoggedStartTimes: result.Workload.StartTimes})
		return html.RenderSimulation(overview.New(strings.Join(paths, " "), site), result, plots[0], matchLog())
	})
}

// writeSweepReport writes the report of simulate --vary, if --html was given. It has charts of the baseline and of the
// best run.
func (f *htmlFile) writeSweepReport(paths []string, result *sweep.Result) error {
	return f.writeReport(func() ([]byte, error) {
		baseline := result.BaselineRun
		runs := []chart.Run{{Result: baseline.Run, Summary: baseline.Summarize(), LoggedStartTimes: baseline.Workload.StartTimes}}
		if best := result.BestRun; best != nil {
			runs = append(runs, chart.Run{Result: best.Run, Summary: best.Summarize()})
		}
		return html.RenderSweep(strings.Join(paths, " "), result, chart.Compute(runs...))
	})
}

// writeComparisonReport writes the report of compare, if --html was given. It has charts only if a workload was
// replayed.
func (f *htmlFile) writeComparisonReport(result *comparison.Result) error {
	return f.writeReport(func() ([]byte, error) {
		var plots []*chart.Data
		if result.Replay != nil {
			plots = chart.Compute(
				chart.Run{Result: result.Old.Simulation.Run, Summary: result.Old.Summary},
				chart.Run{Result: result.New.Simulation.Run, Summary: result.New.Summary})
		}
		return html.RenderComparison(overview.New(result.Old.Name, result.Old.Site), overview.New(result.New.Name, result.New.Site), result, plots)
	})
}
