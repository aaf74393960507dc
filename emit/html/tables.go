package html

import (
	"cmp"
	"math"

	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/policy"
)

const maxTableRows = 15

// statisticsTable holds the statistics of queues, node groups, groups or users.
type statisticsTable struct {
	Kind         string
	WaitTicks    []tick
	Rows         []statisticsRow
	OmissionNote string
}

// statisticsRow is one set of jobs, with a line for each run.
type statisticsRow struct {
	Name  string
	Lines []statisticsLine
}

type statisticsLine struct {
	Side             string // "old" or "new"; "" for a single run
	Cells            []string
	HasWaits         bool
	Median, P95, Max float64 // positions on the wait scale
}

// buildStatisticsTables returns a table each for queues, nodeGroups, groups and users, with the rows that buildRow
// gives for the first maxTableRows items. Each list must be sorted by usage, descending.
func buildStatisticsTables[T any](buildRow func(T) statisticsRow, scale waitScale, queues, nodeGroups, groups, users []T) []statisticsTable {
	buildTable := func(kind string, items []T) statisticsTable {
		table := statisticsTable{Kind: kind, WaitTicks: scale.buildTicks()}
		table.Rows = format.MapSlice(items[:min(len(items), maxTableRows)], buildRow)
		if len(items) > maxTableRows {
			table.OmissionNote = "Not shown: " + formatInteger(len(items)-maxTableRows) + " with less usage."
		}
		return table
	}
	return []statisticsTable{buildTable("queue", queues), buildTable("node class", nodeGroups), buildTable("group", groups), buildTable("user", users)}
}

// waitScale is a logarithmic axis, since waits range from seconds to weeks.
type waitScale struct{ maxWait policy.Duration }

// newWaitScale returns an axis that ends at maxWait, or at one hour if that is more.
func newWaitScale(maxWait policy.Duration) waitScale {
	return waitScale{maxWait: max(maxWait, policy.Hour)}
}

// normalize maps a wait to a position from 0 to 1, on a logarithmic scale.
func (s waitScale) normalize(wait policy.Duration) float64 {
	return math.Log1p(float64(wait)/float64(policy.Minute)) / math.Log1p(float64(s.maxWait)/float64(policy.Minute))
}

// buildTicks returns the labels of the axis: 0, and the round waits up to its maximum.
func (s waitScale) buildTicks() []tick {
	ticks := []tick{{Position: 0, Label: "0"}}
	for _, wait := range []policy.Duration{10 * policy.Minute, policy.Hour, policy.Day, 7 * policy.Day, 90 * policy.Day} {
		if wait <= s.maxWait {
			ticks = append(ticks, tick{Position: s.normalize(wait), Label: wait.FormatPolicySyntax()})
		}
	}
	return ticks
}

// buildRow returns the table row of one run's statistics.
func (s waitScale) buildRow(statistics metrics.Statistics) statisticsRow {
	return statisticsRow{Name: cmp.Or(statistics.Name, "(none)"), Lines: []statisticsLine{s.buildLine("", statistics)}}
}

// buildPairRow returns a table row with one line for the old run and one for the new.
func (s waitScale) buildPairRow(pair metrics.StatisticsPair) statisticsRow {
	return statisticsRow{Name: cmp.Or(pair.Name, "(none)"), Lines: []statisticsLine{s.buildLine("old", pair.Old), s.buildLine("new", pair.New)}}
}

// buildLine returns the table cells and the wait markers of statistics. sideName is "old" or "new" in a comparison, and otherwise "".
func (s waitScale) buildLine(sideName string, statistics metrics.Statistics) statisticsLine {
	cells := []string{formatInteger(statistics.JobCount), formatInteger(statistics.RanCount)}
	figures := listKeyFigures(statistics)
	for _, figure := range figures[:len(figures)-1] { // the table has no slowdown column
		cells = append(cells, figure.Value)
	}
	return statisticsLine{
		Side:     sideName,
		Cells:    cells,
		HasWaits: statistics.RanCount > 0,
		Median:   s.normalize(statistics.Wait.Median),
		P95:      s.normalize(statistics.Wait.P95),
		Max:      s.normalize(statistics.Wait.Max),
	}
}
