package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/overview"
	"github.com/qpolicy/qpolicy/compile/replay"
	"github.com/qpolicy/qpolicy/compile/replay/logmatch"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/emit/report/simulation"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/engine/metrics/chart"
)

// RenderSimulation renders the HTML page of "qpolicy simulate". plot holds the charts of result. match, the comparison
// with the logged waits, may be nil.
func RenderSimulation(site overview.Site, result *replay.Result, plot *chart.Data, match *logmatch.Report) ([]byte, error) {
	summary := plot.Summary
	overall := summary.Overall
	config := result.Run.Config
	p := &page{
		Command: "simulate",
		Subject: site.Name,
		Status:  statusSuccess,
		Title:   fmt.Sprintf("%s of %s ran", formatInteger(overall.RanCount), formatCount(overall.JobCount, "job")),
		Summary: []string{fmt.Sprintf("On %s (%s), from %s to %s%s. Workload: %s.",
			formatCount(len(config.Nodes), "node"), formatCount(config.TotalCores, "core"),
			format.RenderTimestamp(summary.StartTime), format.RenderTimestamp(summary.EndTime), simulation.RenderLoadClause(result), result.Workload.Format)},
		KeyFigures: listKeyFigures(overall),
		Sides:      []*siteCharts{newSiteCharts("", site)},
	}
	if overall.RanCount < overall.JobCount {
		p.Status = statusError
		p.Title += "; " + formatInteger(overall.JobCount-overall.RanCount) + " never started"
	}
	p.addMatchCard(match)
	p.addUnstartedCards("unstarted", "Jobs that never started", statusError, summary.Unstarted, result.Run.Jobs)
	p.addCharts([]*chart.Data{plot})
	scale := newWaitScale(overall.Wait.Max)
	p.Tables = buildStatisticsTables(scale.buildRow, scale, summary.Queues, summary.NodeGroups, summary.Groups, summary.Users)
	p.setWarnings(simulation.ListWarnings(result.Limitations))
	return p.render()
}

// addMatchCard adds the section on how well a replay matches its log, unless match is nil.
func (p *page) addMatchCard(match *logmatch.Report) {
	if match == nil {
		return
	}
	matchCard := card{Status: statusWarning, Message: simulation.RenderMatchVerdict(match)}
	matchCard.Details = []cardDetail{{Label: "waits", Text: strings.Join(simulation.ListMatchFigures(match), " ")}}
	for _, cause := range match.Causes {
		matchCard.Details = append(matchCard.Details, cardDetail{Label: "likely cause", Text: format.AppendLocation(cause.Message, cause.Range)})
	}
	if match.Grade == logmatch.Good {
		matchCard.Status = statusSuccess
	} else if len(match.Causes) == 0 {
		matchCard.Details = append(matchCard.Details, cardDetail{Label: "cause", Text: simulation.NoCauseMessage})
	}
	p.CardLists = append(p.CardLists, cardList{ID: "log", Title: "Match with the log", Cards: []card{matchCard}})
}

// listKeyFigures returns the labelled values for the page header: utilization, the median, 95th percentile and maximum wait,
// and the slowdown, in that order. All but utilization are a dash if no job ran.
func listKeyFigures(statistics metrics.Statistics) []keyFigure {
	valueIfRan := func(value string) string {
		if statistics.RanCount == 0 {
			return "–"
		}
		return value
	}
	return []keyFigure{
		{Label: "utilisation", Value: format.RenderPercent(statistics.Utilization)},
		{Label: "median wait", Value: valueIfRan(format.RenderRoundedDuration(statistics.Wait.Median))},
		{Label: "95th percentile wait", Value: valueIfRan(format.RenderRoundedDuration(statistics.Wait.P95))},
		{Label: "worst wait", Value: valueIfRan(format.RenderRoundedDuration(statistics.Wait.Max))},
		{Label: "mean slowdown", Value: valueIfRan(fmt.Sprintf("%.1f", statistics.Slowdown))},
	}
}

// addCharts sets the utilization, backlog, wait and node charts of p.Sides[i] from plots[i]. All use the same scales.
func (p *page) addCharts(plots []*chart.Data) {
	maxBacklog := 0.0
	for _, plot := range plots {
		maxBacklog = max(maxBacklog, slices.Max(plot.Backlog))
	}
	histograms := buildHistograms(plots)
	legend := listLegendQueues(plots)
	for i, plot := range plots {
		utilization := newAreaChart(plot.Period, plot.Utilization, 1, func(fraction float64) string { return fmt.Sprintf("%.0f%%", 100*fraction) })
		utilization.Title = "Cores in use"
		utilization.Caption = format.RenderPercent(plot.Summary.Overall.Utilization) + " on average"

		backlog := newAreaChart(plot.Period, plot.Backlog, roundAxisMaximum(maxBacklog), func(count float64) string { return formatInteger(int(count)) })
		backlog.Title = "Queued jobs"
		backlog.Caption = fmt.Sprintf("%.1f on average", plot.MeanBacklog)

		p.Sides[i].Utilization = utilization
		p.Sides[i].Backlog = backlog
		p.Sides[i].Waits = histograms[i]
		p.Sides[i].Nodes = buildNodeChart(plot, legend)
	}
}

// areaChart shows one value for each time step.
type areaChart struct {
	Title, Caption        string
	StepCount             int
	Path                  string // SVG path data in a box of StepCount by areaHeight
	ValueTicks, TimeTicks []tick
}

// areaHeight is the height of an area chart's viewBox in page.html.
const areaHeight = 1000

// newAreaChart returns a step chart with one of values for each step of period, clipped at maxValue. formatValue formats the labels of the
// value axis.
func newAreaChart(period chart.Period, values []float64, maxValue float64, formatValue func(float64) string) *areaChart {
	var outline strings.Builder
	fmt.Fprintf(&outline, "M0 %d", areaHeight)
	for i, value := range values {
		fmt.Fprintf(&outline, "V%.0fH%d", areaHeight*(1-min(value/maxValue, 1)), i+1)
	}
	fmt.Fprintf(&outline, "V%d", areaHeight)
	return &areaChart{
		StepCount: len(values),
		Path:      outline.String(),
		ValueTicks: []tick{
			{Position: 0, Label: formatValue(maxValue)},
			{Position: 0.5, Label: formatValue(maxValue / 2)},
			{Position: 1, Label: formatValue(0)},
		},
		TimeTicks: buildTimeTicks(period),
	}
}
