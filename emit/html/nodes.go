package html

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/metrics/chart"
	"github.com/qpolicy/qpolicy/policy"
)

const (
	patternCount   = 6      // fill patterns in page.html; the last is shared by all remaining queues
	heatLevelCount = 5      // colours in page.css
	minJobWidth    = 0.0005 // of the chart's width, so that a short job is visible
	maxHostLength  = 9
)

// Dimensions of the node chart, in pixels.
const (
	groupHeadingHeight = 24.0
	hostLabelHeight    = 14.0
	targetChartHeight  = 480
	minRowHeight       = 4
	maxRowHeight       = 28
)

// nodeChart shows nodes against time: individual jobs if there are few, and otherwise a heat map.
type nodeChart struct {
	Height    float64
	StepCount int
	TimeTicks []tick
	HostTicks []tick // positions are in pixels
	Groups    []nodeGroupBlock

	LegendQueues []string
	Jobs         []jobRectangle
	HeatLevels   []heatLevel // nil if Jobs are shown
}

type nodeGroupBlock struct {
	Name, Detail string
	Y, Height    float64
}

// jobRectangle is a job on adjacent cores of one node. X and Width are fractions; Y and Height are pixels.
type jobRectangle struct {
	X, Width, Y, Height float64
	Pattern             int
	Label               string
}

// heatLevel holds the cells whose utilization is above the previous level's and at most MaxUtilization.
type heatLevel struct {
	MaxUtilization float64
	Path           string // SVG path data, in steps by pixels
}

// positionedRow is a row of nodes with its vertical extent.
type positionedRow struct {
	chart.NodeRow
	y, height float64
}

// listLegendQueues returns the queues in which a job ran in any of plots; each gets its own fill pattern. Beyond patternCount
// queues, the last entry is "other queues".
func listLegendQueues(plots []*chart.Data) []string {
	var names []string
	for _, plot := range plots {
		for _, queue := range plot.Summary.Queues {
			if queue.RanCount > 0 {
				names = append(names, queue.Name)
			}
		}
	}
	names = policy.Deduplicate(names)
	if len(names) > patternCount {
		return append(names[:patternCount-1], "other queues")
	}
	return names
}

// buildNodeChart returns the chart of node use over time: one rectangle for each core range of a job if plot is detailed, and otherwise a
// heat map.
func buildNodeChart(plot *chart.Data, legendQueues []string) *nodeChart {
	c := &nodeChart{StepCount: plot.Period.StepCount, TimeTicks: buildTimeTicks(plot.Period)}
	rows := c.layOutRows(plot)
	if plot.IsDetailed {
		c.LegendQueues = legendQueues
		c.addJobs(plot, rows)
	} else {
		c.addHeatMap(rows)
	}
	return c
}

// layOutRows positions the node groups below each other, sets Height, Groups and HostTicks, and returns each row of
// nodes with its vertical extent.
func (c *nodeChart) layOutRows(plot *chart.Data) []positionedRow {
	nodes := plot.Result.Config.Nodes
	rowHeight := float64(min(max(targetChartHeight*plot.NodesPerRow/max(len(nodes), 1), minRowHeight), maxRowHeight))
	var rows []positionedRow
	for _, group := range plot.NodeGroups {
		block := nodeGroupBlock{
			Name:   group.Name,
			Detail: formatCount(group.NodeCount, "node"),
			Y:      c.Height + groupHeadingHeight,
			Height: rowHeight * float64(len(group.Rows)),
		}
		if plot.NodesPerRow > 1 && group.NodeCount > plot.NodesPerRow {
			block.Detail += fmt.Sprintf(", %d per row", plot.NodesPerRow)
		}
		lastLabelY := math.Inf(-1)
		for i, row := range group.Rows {
			y := block.Y + rowHeight*float64(i)
			rows = append(rows, positionedRow{NodeRow: row, y: y, height: rowHeight})
			if y-lastLabelY >= hostLabelHeight {
				c.HostTicks = append(c.HostTicks, tick{Position: y + rowHeight/2, Label: abbreviateHost(nodes[row.NodeIndexes[0]].Name)})
				lastLabelY = y
			}
		}
		c.Groups = append(c.Groups, block)
		c.Height = block.Y + block.Height
	}
	return rows
}

// abbreviateHost removes the domain, and keeps the end of a long name, which is where hosts differ.
func abbreviateHost(name string) string {
	host, _, _ := strings.Cut(name, ".")
	if runes := []rune(host); len(runes) > maxHostLength {
		return "…" + string(runes[len(runes)-maxHostLength+1:])
	}
	return host
}

// addJobs adds to the chart a rectangle for each range of cores that a job used on a node. Each of rows must be one
// node.
func (c *nodeChart) addJobs(plot *chart.Data, rows []positionedRow) {
	const padding = 1 // pixels above and below a row's jobs
	run := plot.Result
	rowByNode := make([]positionedRow, len(run.Config.Nodes))
	for _, row := range rows {
		rowByNode[row.NodeIndexes[0]] = row
	}
	for _, cores := range plot.CoreRanges {
		job := &run.Jobs[cores.JobIndex]
		outcome := &run.Outcomes[cores.JobIndex]
		row := rowByNode[cores.NodeIndex]
		coreHeight := (row.height - 2*padding) / float64(max(run.Config.Nodes[cores.NodeIndex].Cores, 1))
		pattern := slices.Index(c.LegendQueues, job.Queue)
		if pattern < 0 {
			pattern = patternCount - 1
		}
		x := plot.Period.Normalize(outcome.Start)
		c.Jobs = append(c.Jobs, jobRectangle{
			X:       x,
			Width:   max(plot.Period.Normalize(outcome.End)-x, minJobWidth),
			Y:       row.y + padding + coreHeight*float64(cores.FirstCore),
			Height:  coreHeight * float64(cores.CoreCount),
			Pattern: pattern,
			Label: fmt.Sprintf("job %s of %s in %s: waited %s, ran %s",
				truncateText(maxNameLength, job.ID), truncateText(maxNameLength/2, cmp.Or(job.User, "no user")), truncateText(maxNameLength/2, job.Queue),
				format.RenderElapsedTime(job.Submit, outcome.Start), format.RenderElapsedTime(outcome.Start, outcome.End)),
		})
	}
}

// addHeatMap adds one path for each utilization level; idle steps are not drawn. Adjacent steps of a row at one level form one
// rectangle.
func (c *nodeChart) addHeatMap(rows []positionedRow) {
	quantize := func(utilization float64) int { return min(int(math.Ceil(utilization*heatLevelCount)), heatLevelCount) }
	var paths [heatLevelCount]strings.Builder
	for _, row := range rows {
		for start := 0; start < c.StepCount; {
			level := quantize(row.Utilization[start])
			end := start + 1
			for end < c.StepCount && quantize(row.Utilization[end]) == level {
				end++
			}
			if level > 0 {
				fmt.Fprintf(&paths[level-1], "M%d %.0fH%dv%.0fH%dz", start, row.y, end, row.height, start)
			}
			start = end
		}
	}
	for i := range paths {
		c.HeatLevels = append(c.HeatLevels, heatLevel{MaxUtilization: float64(i+1) / heatLevelCount, Path: paths[i].String()})
	}
}
