package nodemask_test

import (
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
)

// newMask returns a mask for 130 nodes, which spans three words, with the given members.
func newMask(nodes ...int32) nodemask.Mask {
	mask := nodemask.New(130)
	for _, node := range nodes {
		mask.Set(node, true)
	}
	return mask
}

func TestMask_SetOperationsCrossWordBoundaries(t *testing.T) {
	other := newMask(63, 64, 100)
	for _, test := range []struct {
		name     string
		apply    func(nodemask.Mask)
		expected []int32
	}{
		{"Set", func(m nodemask.Mask) { m.Set(64, false) }, []int32{0, 63, 129}},
		{"Intersect", func(m nodemask.Mask) { m.Intersect(m, other) }, []int32{63, 64}},
		{"AddAll", func(m nodemask.Mask) { m.AddAll(other) }, []int32{0, 63, 64, 100, 129}},
		{"RemoveAll", func(m nodemask.Mask) { m.RemoveAll(other) }, []int32{0, 129}},
	} {
		mask := newMask(0, 63, 64, 129)
		test.apply(mask)
		if actual := slices.Collect(mask.All()); !slices.Equal(actual, test.expected) || mask.Len() != len(test.expected) {
			t.Errorf("%s: actual %v with Len %d, expected %v", test.name, actual, mask.Len(), test.expected)
		}
		if expected := slices.Contains(test.expected, 64); mask.Contains(64) != expected || mask.Overlaps(newMask(64)) != expected {
			t.Errorf("%s: Contains and Overlaps for node 64 should be %v", test.name, expected)
		}
	}
}

func TestIterateIntersection_BothDirections(t *testing.T) {
	for isDescending, expected := range map[bool][]int32{false: {1, 63, 128}, true: {128, 63, 1}} {
		nodes := nodemask.IterateIntersection(newMask(1, 2, 63, 64, 128), newMask(1, 63, 64, 128), newMask(1, 2, 63, 128), isDescending)
		if actual := slices.Collect(nodes); !slices.Equal(actual, expected) {
			t.Errorf("isDescending %v: actual %v, expected %v", isDescending, actual, expected)
		}
	}
}
