package html

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/overview"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Dimensions of the flow diagram, in pixels. page.html repeats the size of a box.
const (
	boxWidth            = 190.0
	boxHeight           = 44.0
	columnGap           = 120.0
	rowGap              = 10.0
	columnHeadingHeight = 26.0
	diagramMargin       = 2.0
)

const maxBoxesPerColumn = 40

// flowDiagram is the graph from routing queues through execution queues to node groups.
type flowDiagram struct {
	Width, Height float64
	Headings      []tick // positions are in pixels
	Boxes         []*flowBox
	Arrows        []flowArrow
	Remarks       []flowRemark
	OmissionNotes []string
}

// flowBox is a queue, a route destination or a node group.
type flowBox struct {
	prove.ReachabilityResult
	Kind, Name, Detail string
	X, Y               float64
	isVisible          bool
}

// flowEdge connects two boxes. It becomes a flowArrow once they are positioned.
type flowEdge struct {
	from, to     *flowBox
	reachability prove.Reachability
	label        string
}

type flowArrow struct {
	Reachability   prove.Reachability
	Path, Label    string
	LabelX, LabelY float64
}

// flowRemark explains why a box or an edge is not reachable.
type flowRemark struct {
	prove.ReachabilityResult
	Subject string
}

type flowColumn struct {
	title string
	boxes []*flowBox
}

// buildFlowDiagram lays out the paths from routing queues through execution queues to node classes, with a remark for each part that is not
// known to be reachable. It returns nil for a site without queues.
func buildFlowDiagram(site overview.Site) *flowDiagram {
	flow := site.Flow
	if len(flow.Queues) == 0 {
		return nil
	}
	routing := flowColumn{title: "Routing queues"}
	execution := flowColumn{title: "Execution queues"}
	nodeGroups := flowColumn{title: "Node classes", boxes: format.MapSlice(flow.Classes, newNodeGroupBox)}
	boxByQueue := map[*policy.Queue]*flowBox{}
	for _, queue := range flow.Queues {
		box := newQueueBox(queue, site.Config.Cluster)
		boxByQueue[queue.Queue] = box
		if queue.IsRoute() {
			routing.boxes = append(routing.boxes, box)
		} else {
			execution.boxes = append(execution.boxes, box)
		}
	}

	diagram := &flowDiagram{}
	var edges []flowEdge
	for _, queue := range flow.Queues {
		from := boxByQueue[queue.Queue]
		for i, hop := range queue.Hops {
			to := boxByQueue[hop.Queue]
			if to == nil {
				to = &flowBox{ReachabilityResult: hop.ReachabilityResult, Kind: "destination", Name: hop.Name, Detail: "not on this server"}
				execution.boxes = append(execution.boxes, to)
			} else if hop.Reachability != prove.Reachable {
				diagram.Remarks = append(diagram.Remarks, flowRemark{ReachabilityResult: hop.ReachabilityResult, Subject: "route " + queue.Name + " to " + hop.Name})
			}
			edges = append(edges, flowEdge{from: from, to: to, reachability: hop.Reachability, label: strconv.Itoa(i + 1)})
		}
		for i, usableCount := range queue.NodeCounts {
			if usableCount == 0 {
				continue
			}
			edge := flowEdge{from: from, to: nodeGroups.boxes[i], reachability: prove.Reachable}
			if totalCount := len(flow.Classes[i].Nodes); usableCount < totalCount {
				edge.label = fmt.Sprintf("%d of %d", usableCount, totalCount)
			}
			edges = append(edges, edge)
		}
	}

	columns := slices.DeleteFunc([]flowColumn{routing, execution, nodeGroups}, func(column flowColumn) bool { return len(column.boxes) == 0 })
	diagram.truncateColumns(columns)
	reduceCrossings(columns, edges)
	diagram.positionBoxes(columns)
	for _, edge := range edges {
		if edge.from.isVisible && edge.to.isVisible {
			diagram.Arrows = append(diagram.Arrows, newFlowArrow(edge))
		}
	}
	diagram.addBoxRemarks()
	return diagram
}

// newQueueBox returns the diagram's box for a queue. Its detail says whether it is the default, its maximum walltime,
// and whether an ACL restricts it.
func newQueueBox(queue prove.QueueFlow, cluster *policy.Cluster) *flowBox {
	kind := "queue"
	if queue.IsRoute() {
		kind = "route"
	}
	var details []string
	if string(setting.Server.DefaultQueue.Get(cluster.Server)) == queue.Name {
		details = append(details, "default")
	}
	if maxWalltime, isSet := setting.ResourcesMax.Walltime.Lookup(queue.Settings); isSet {
		details = append(details, "up to "+format.RenderRoundedDuration(maxWalltime))
	}
	if setting.Queue.ACLUserEnable.Get(queue.Settings) || setting.Queue.ACLGroupEnable.Get(queue.Settings) {
		details = append(details, "restricted")
	}
	return &flowBox{ReachabilityResult: queue.ReachabilityResult, Kind: kind, Name: queue.Name, Detail: cmp.Or(strings.Join(details, " · "), kind)}
}

// newNodeGroupBox returns the diagram's box for a node class, with its node count, and its core count or the number of
// its unreachable nodes.
func newNodeGroupBox(group prove.ClassFlow) *flowBox {
	detail := formatCount(group.Cores, "core")
	if group.Reachability == prove.Reachable && group.UnreachedCount > 0 {
		detail = formatInteger(group.UnreachedCount) + " unreachable"
	}
	return &flowBox{
		ReachabilityResult: group.ReachabilityResult,
		Kind:               "nodes",
		Name:               group.Name,
		Detail:             formatCount(len(group.Nodes), "node") + " · " + detail,
	}
}

// truncateColumns limits each of columns, in place, to maxBoxesPerColumn boxes, and adds an omission note. It keeps the unreachable boxes
// first.
func (d *flowDiagram) truncateColumns(columns []flowColumn) {
	for i := range columns {
		column := &columns[i]
		if len(column.boxes) <= maxBoxesPerColumn {
			continue
		}
		slices.SortStableFunc(column.boxes, func(a, b *flowBox) int { return cmp.Compare(a.Reachability, b.Reachability) })
		note := fmt.Sprintf("%s: %d of %s shown, dead ends first.", column.title, maxBoxesPerColumn, formatInteger(len(column.boxes)))
		d.OmissionNotes = append(d.OmissionNotes, note)
		column.boxes = column.boxes[:maxBoxesPerColumn]
	}
}

// reduceCrossings sorts the boxes of each column in place, from right to left, by the mean position of each box's successors
// (the barycenter heuristic).
func reduceCrossings(columns []flowColumn, edges []flowEdge) {
	successors := map[*flowBox][]*flowBox{}
	for _, edge := range edges {
		successors[edge.from] = append(successors[edge.from], edge.to)
	}
	const noBarycenter = 2 // positions are in (0, 1], so a box without successors sorts last
	positions := map[*flowBox]float64{}
	for _, column := range slices.Backward(columns) {
		barycenters := map[*flowBox]float64{}
		for _, box := range column.boxes {
			for _, successor := range successors[box] {
				barycenters[box] += positions[successor] / float64(len(successors[box]))
			}
		}
		slices.SortStableFunc(column.boxes, func(a, b *flowBox) int {
			return cmp.Compare(cmp.Or(barycenters[a], noBarycenter), cmp.Or(barycenters[b], noBarycenter))
		})
		for row, box := range column.boxes {
			positions[box] = float64(row+1) / float64(len(column.boxes))
		}
	}
}

// positionBoxes distributes each column's boxes over the height of the longest column. It adds them to d.Boxes with the column headings,
// and sets the size of d.
func (d *flowDiagram) positionBoxes(columns []flowColumn) {
	rowCount := 0
	for _, column := range columns {
		rowCount = max(rowCount, len(column.boxes))
	}
	columnHeight := float64(rowCount) * (boxHeight + rowGap)
	d.Width = float64(len(columns))*(boxWidth+columnGap) - columnGap + 2*diagramMargin
	d.Height = columnHeadingHeight + columnHeight
	for i, column := range columns {
		x := diagramMargin + float64(i)*(boxWidth+columnGap)
		d.Headings = append(d.Headings, tick{Position: x, Label: column.title})
		for row, box := range column.boxes {
			box.X = x
			box.Y = columnHeadingHeight + (float64(row)+0.5)*columnHeight/float64(len(column.boxes)) - boxHeight/2
			box.isVisible = true
			d.Boxes = append(d.Boxes, box)
		}
	}
}

// addBoxRemarks adds a remark for each box that is not known to be reachable. It then sorts all remarks, and keeps the first
// maxCardCount, with an omission note for the others.
func (d *flowDiagram) addBoxRemarks() {
	for _, box := range d.Boxes {
		if box.Reachability != prove.Reachable {
			d.Remarks = append(d.Remarks, flowRemark{ReachabilityResult: box.ReachabilityResult, Subject: box.Kind + " " + box.Name})
		}
	}
	slices.SortStableFunc(d.Remarks, func(a, b flowRemark) int { return cmp.Compare(a.Reachability, b.Reachability) })
	var omissionNote string
	d.Remarks, omissionNote = truncateList(d.Remarks, maxCardCount, "remark")
	if omissionNote != "" {
		d.OmissionNotes = append(d.OmissionNotes, omissionNote)
	}
}

// newFlowArrow returns the SVG path, a cubic Bézier curve, and the label position of an edge whose boxes have been
// positioned.
func newFlowArrow(edge flowEdge) flowArrow {
	const controlOffset = columnGap / 2
	const arrowheadGap = 3
	startX := edge.from.X + boxWidth
	startY := edge.from.Y + boxHeight/2
	endX := edge.to.X - arrowheadGap
	endY := edge.to.Y + boxHeight/2
	endControlX := endX - controlOffset
	if edge.from.X == edge.to.X { // between routing queues: loop back to the right side of the target
		endX = startX + arrowheadGap
		endY -= boxHeight / 4
		endControlX = endX + controlOffset
	}
	startControlX := startX + controlOffset
	// The label is at t = 0.6, where the arrows from one box have separated.
	interpolate := func(p0, p1, p2, p3 float64) float64 { return 0.064*p0 + 0.288*p1 + 0.432*p2 + 0.216*p3 }
	return flowArrow{
		Reachability: edge.reachability,
		Path:         fmt.Sprintf("M%.0f %.0fC%.0f %.0f %.0f %.0f %.0f %.0f", startX, startY, startControlX, startY, endControlX, endY, endX, endY),
		Label:        edge.label,
		LabelX:       interpolate(startX, startControlX, endControlX, endX),
		LabelY:       interpolate(startY, startY, endY, endY),
	}
}
