// Package space is the part of a prover that does not depend on the scheduler: boxes of requests with integer
// coordinates, their division at thresholds, and classes of equivalent names.
package space

import (
	"slices"
	"sort"
)

// Unset is the coordinate on an axis whose resource the request does not specify.
const Unset = 0

// Interval is the closed range from Low to High.
type Interval struct{ Low, High int64 }

// Intersect returns the values that are in both intervals.
func (i Interval) Intersect(other Interval) Interval {
	return Interval{Low: max(i.Low, other.Low), High: min(i.High, other.High)}
}

// IsEmpty reports whether the interval has no value.
func (i Interval) IsEmpty() bool { return i.Low > i.High }

// Divide returns the integers whose product with the positive factor is in the interval.
func (i Interval) Divide(factor int64) Interval {
	return Interval{Low: DivideRoundingUp(i.Low, factor), High: i.High / factor}
}

// FindFirst returns the lowest value that satisfies predicate, by binary search. The predicate must hold for
// High, which is not tested, and for every value above one for which it holds.
func (i Interval) FindFirst(predicate func(int64) bool) int64 {
	return i.Low + int64(sort.Search(int(i.High-i.Low), func(offset int) bool { return predicate(i.Low + int64(offset)) }))
}

// DivideRoundingUp returns the ceiling of the quotient of two positive numbers.
func DivideRoundingUp(dividend, divisor int64) int64 { return (dividend + divisor - 1) / divisor }

// Point is a request: one coordinate for each axis.
type Point []int64

// WithValue returns a copy of the point with one coordinate replaced.
func (p Point) WithValue(axis int, value int64) Point {
	p = slices.Clone(p)
	p[axis] = value
	return p
}

// Box is a set of points: one interval for each axis. On each axis, either all points are Unset or none is.
type Box []Interval

// WithInterval returns a copy of the box with one interval replaced.
func (b Box) WithInterval(axis int, values Interval) Box {
	b = slices.Clone(b)
	b[axis] = values
	return b
}

// Split returns the points whose coordinate on axis is at most threshold, and the others.
func (b Box) Split(axis int, threshold int64) (lower, upper Box) {
	return b.WithInterval(axis, Interval{Low: b[axis].Low, High: threshold}), b.WithInterval(axis, Interval{Low: threshold + 1, High: b[axis].High})
}

// GetCorners returns the low and the high end of every interval.
func (b Box) GetCorners() (low, high Point) {
	low = make(Point, len(b))
	high = make(Point, len(b))
	for axis, values := range b {
		low[axis] = values.Low
		high[axis] = values.High
	}
	return low, high
}

// Contains reports whether p is in the box.
func (b Box) Contains(p Point) bool {
	for axis, values := range b {
		if p[axis] < values.Low || p[axis] > values.High {
			return false
		}
	}
	return true
}

// IsSet reports whether the box's requests specify the resource of axis.
func (b Box) IsSet(axis int) bool { return b[axis].Low != Unset }
