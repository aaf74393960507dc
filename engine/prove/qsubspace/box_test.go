package qsubspace

import (
	"reflect"
	"testing"

	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/policy"
)

// newShapeBox returns the requests for 1 to 4 nodes of 1 to 4 processors, whose total is in cores. They have no walltime.
func newShapeBox(cores space.Interval) space.Box {
	return space.Box{NodesAxis: {Low: 1, High: 4}, PPNAxis: {Low: 1, High: 4}, CoresAxis: cores, WalltimeAxis: {}}
}

func TestListShapes_BoundedProcessorCount(t *testing.T) {
	box := newShapeBox(space.Interval{Low: 4, High: 6})
	base := make(space.Point, len(box))
	all, _ := ListAllShapes(box, base)
	for name, test := range map[string]struct {
		actual   []space.Point
		expected [][2]int64 // nodes and ppn
	}{
		"all":     {actual: all, expected: [][2]int64{{4, 1}, {2, 2}, {3, 2}, {2, 3}, {1, 4}}},
		"minimal": {actual: ListMinimalShapes(box, base), expected: [][2]int64{{4, 1}, {2, 2}, {1, 4}}},
		"maximal": {actual: ListMaximalShapes(box, base), expected: [][2]int64{{4, 1}, {3, 2}, {2, 3}, {1, 4}}},
	} {
		var shapes [][2]int64
		for _, p := range test.actual {
			shapes = append(shapes, [2]int64{p[NodesAxis], p[PPNAxis]})
		}
		if !reflect.DeepEqual(shapes, test.expected) {
			t.Errorf("%s: actual %v, expected %v", name, shapes, test.expected)
		}
	}
}

func TestFindMinimum_NeedsProductOfNodesAndPPN(t *testing.T) {
	for cores, expected := range map[int64]space.Point{1: {1, 1, 1, 0}, 6: {3, 2, 6, 0}, 7: nil, 17: nil} {
		actual, exists := FindMinimum(newShapeBox(space.Interval{Low: cores, High: cores}), ListBaseAxes())
		if !reflect.DeepEqual(actual, expected) || exists != (expected != nil) {
			t.Errorf("procct=%d: actual %v (%t), expected %v", cores, actual, exists, expected)
		}
	}
}

func TestListInitialBoxes_OneForEachSubsetOfResources(t *testing.T) {
	procs, _ := FindAxis("procs", policy.Int(1))
	for _, test := range []struct {
		axes         []Axis
		requireNodes bool
		expected     []int // the resources that each box specifies
	}{
		{axes: ListBaseAxes(), expected: []int{0, 1, 1, 2}},
		{axes: ListBaseAxes(), requireNodes: true, expected: []int{1, 2}},
		{axes: append(ListBaseAxes(), procs), expected: []int{0, 1, 1, 1, 2, 2}},
	} {
		var counts []int
		for _, box := range ListInitialBoxes(test.axes, test.requireNodes, 100) {
			counts = append(counts, CountResources(box))
		}
		if !reflect.DeepEqual(counts, test.expected) {
			t.Errorf("%+v: actual %v", test, counts)
		}
	}
}
