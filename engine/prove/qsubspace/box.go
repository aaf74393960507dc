package qsubspace

import (
	"iter"
	"slices"

	"github.com/qpolicy/qpolicy/engine/prove/space"
)

// WithValue returns a copy of p that has value on axis, and whose processor count is updated to nodes times ppn.
func WithValue(p space.Point, axis int, value int64) space.Point {
	p = p.WithValue(axis, value)
	p[CoresAxis] = p[NodesAxis] * p[PPNAxis]
	return p
}

// withShape returns a copy of the point with the given node count and ppn.
func withShape(p space.Point, nodeCount, ppn int64) space.Point {
	p = WithValue(p, NodesAxis, nodeCount)
	p[PPNAxis] = ppn
	p[CoresAxis] = nodeCount * ppn
	return p
}

// ListInitialBoxes returns one box for each subset of the resources that a request may specify, the smallest subsets first. It
// separates ncpus=1 from larger values, and omits procs together with nodes. If requireNodes is set, every subset includes
// nodes. It adds no further resource once there are more than maxBoxCount boxes.
func ListInitialBoxes(axes []Axis, requireNodes bool, maxBoxCount int) []space.Box {
	withoutNodes := make(space.Box, len(axes))
	withNodes := slices.Clone(withoutNodes)
	for _, axis := range []int{NodesAxis, PPNAxis, CoresAxis} {
		withNodes[axis] = axes[axis].getDomain()
	}
	boxes := []space.Box{withoutNodes, withNodes}
	if requireNodes {
		boxes = boxes[1:]
	}
	for axis := WalltimeAxis; axis < len(axes) && len(boxes) <= maxBoxCount; axis++ {
		domain := axes[axis].getDomain()
		for _, base := range boxes {
			switch name := axes[axis].Name; {
			case name == "procs" && base.IsSet(NodesAxis): // proofs do not cover procs together with nodes
			case name == "ncpus": // above 1, Maui reads it in place of nodes
				boxes = append(boxes, base.WithInterval(axis, space.Interval{Low: 1, High: 1}), base.WithInterval(axis, space.Interval{Low: 2, High: domain.High}))
			default:
				boxes = append(boxes, base.WithInterval(axis, domain))
			}
		}
	}
	slices.SortStableFunc(boxes, func(a, b space.Box) int { return CountResources(a) - CountResources(b) })
	return boxes
}

// CountResources returns how many resources the box's requests specify. ppn is part of nodes.
func CountResources(b space.Box) int {
	count := 0
	for axis := range b {
		if b.IsSet(axis) && axis != PPNAxis && axis != CoresAxis {
			count++
		}
	}
	return count
}

// IterateRows yields each ppn of the box in ascending order, with the node counts that are in the box at that ppn. For a box
// whose requests do not specify nodes, it yields space.Unset and a zero interval once.
func IterateRows(b space.Box) iter.Seq2[int64, space.Interval] {
	return func(yield func(int64, space.Interval) bool) {
		if !b.IsSet(NodesAxis) {
			yield(space.Unset, space.Interval{})
			return
		}
		nodeCounts := b[NodesAxis]
		if nodeCounts.IsEmpty() {
			return
		}
		cores := b[CoresAxis]
		ppnValues := b[PPNAxis].Intersect(space.Interval{Low: space.DivideRoundingUp(cores.Low, nodeCounts.High), High: cores.High / nodeCounts.Low})
		for ppn := ppnValues.Low; ppn <= ppnValues.High; ppn++ {
			if row := nodeCounts.Intersect(cores.Divide(ppn)); !row.IsEmpty() && !yield(ppn, row) {
				return
			}
		}
	}
}

// FindMinimum returns the box's point with the lowest ppn, and the lowest values on the other axes. It
// returns false if the box is empty.
func FindMinimum(b space.Box, axes []Axis) (space.Point, bool) {
	minimum := make(space.Point, len(b))
	for axis, values := range b {
		if values.IsEmpty() {
			return nil, false
		}
		minimum[axis] = axes[axis].SelectMinimum(values)
	}
	for ppn, row := range IterateRows(b) {
		minimum[NodesAxis] = row.Low
		minimum[PPNAxis] = ppn
		minimum[CoresAxis] = row.Low * ppn
		return minimum, true
	}
	return nil, false
}

// ListMinimalShapes returns a copy of base for each minimal combination of nodes and ppn in b: one for which no other is at
// most as large in both.
func ListMinimalShapes(b space.Box, base space.Point) []space.Point {
	var points []space.Point
	for ppn, row := range IterateRows(b) {
		if len(points) == 0 || row.Low < points[len(points)-1][NodesAxis] {
			points = append(points, withShape(base, row.Low, ppn))
		}
		if row.Low == b[NodesAxis].Low {
			break
		}
	}
	return points
}

// ListMaximalShapes returns a copy of base for each maximal combination of nodes and ppn in b, by descending node count.
func ListMaximalShapes(b space.Box, base space.Point) []space.Point {
	type shape struct{ nodeCount, ppn int64 }
	var shapes []shape
	for ppn, row := range IterateRows(b) {
		for len(shapes) > 0 && shapes[len(shapes)-1].nodeCount <= row.High {
			shapes = shapes[:len(shapes)-1]
		}
		shapes = append(shapes, shape{nodeCount: row.High, ppn: ppn})
	}
	points := make([]space.Point, len(shapes))
	for i, maximal := range shapes {
		points[i] = withShape(base, maximal.nodeCount, maximal.ppn)
	}
	return points
}

// maxShapes bounds ListAllShapes.
const maxShapes = 1024

// ListAllShapes returns a copy of base for each combination of nodes and ppn in b. isExhaustive is false if it stopped at
// maxShapes.
func ListAllShapes(b space.Box, base space.Point) (points []space.Point, isExhaustive bool) {
	for ppn, row := range IterateRows(b) {
		for nodeCount := row.Low; nodeCount <= row.High; nodeCount++ {
			points = append(points, withShape(base, nodeCount, ppn))
			if len(points) > maxShapes {
				return points, false
			}
		}
	}
	return points, true
}

// IntersectLine returns the values on axis for which base, with that coordinate replaced, is in the
// box, and whether there are any.
func IntersectLine(b space.Box, base space.Point, axis int) (space.Interval, bool) {
	values := b[axis]
	switch axis {
	case NodesAxis:
		values = values.Intersect(b[CoresAxis].Divide(base[PPNAxis]))
	case PPNAxis:
		values = values.Intersect(b[CoresAxis].Divide(base[NodesAxis]))
	}
	return values, values.Low != space.Unset && !values.IsEmpty() && b.Contains(WithValue(base, axis, values.Low))
}
