// Package qsubspace is the geometry of qsub requests: one axis for each resource, on which the processor count
// (procct) is not free but the product of nodes and ppn.
package qsubspace

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/policy"
)

// Axis is one dimension of the request space.
type Axis struct {
	Name string // a resource, or "ppn"; "nodes" is the node count, and "procct" is nodes times ppn
	unit unit
}

// unit is what an axis's amounts count.
type unit int

const (
	countUnit unit = iota
	secondUnit
	byteUnit
)

// The indexes of the axes that every region has. Further axes follow WalltimeAxis.
const (
	NodesAxis = iota
	PPNAxis
	CoresAxis // derived: nodes times ppn
	WalltimeAxis
)

// Megabyte is the bytes in one of the units in which Maui counts memory.
const Megabyte = 1 << policy.MiB

const (
	maxPPN   = 4096
	maxCount = 1 << 20 // of nodes, and of any other counted resource
)

// ListBaseAxes returns the axes that every region has, from NodesAxis to WalltimeAxis.
func ListBaseAxes() []Axis {
	return []Axis{
		NodesAxis:    {Name: "nodes"},
		PPNAxis:      {Name: "ppn"},
		CoresAxis:    {Name: "procct"},
		WalltimeAxis: {Name: "walltime", unit: secondUnit},
	}
}

// FindAxis returns the axis that a limit on resource bounds, and false if the limit is not a number. Both nodes and nodect give
// the axis of the node count, whatever the limit.
func FindAxis(resource string, limit policy.Value) (Axis, bool) {
	if resource == "nodes" || resource == "nodect" {
		return Axis{Name: "nodes"}, true
	}
	switch limit.(type) {
	case policy.Int:
		return Axis{Name: resource, unit: countUnit}, true
	case policy.Duration:
		return Axis{Name: resource, unit: secondUnit}, true
	case policy.Size:
		return Axis{Name: resource, unit: byteUnit}, true
	}
	return Axis{}, false
}

// ToAmount converts a resource's value to a count, seconds or bytes. A node specification gives its node count. Text that is
// not a valid one gives 0.
func ToAmount(value policy.Value) int64 {
	if amount, isNumeric := policy.GetMagnitude(value); isNumeric {
		return amount
	}
	spec, _ := policy.ParseNodeSpec(value.String())
	return int64(spec.Nodes())
}

// ToValue converts an amount to a value of the axis's resource.
func (a Axis) ToValue(amount int64) policy.Value {
	switch a.unit {
	case secondUnit:
		return policy.Duration(amount)
	case byteUnit:
		return policy.Size{Count: uint64(amount)}.Normalize()
	default:
		return policy.Int(amount)
	}
}

// FormatPolicySyntax formats an amount as a policy file writes it.
func (a Axis) FormatPolicySyntax(amount int64) string {
	switch value := a.ToValue(amount).(type) {
	case policy.Duration:
		return value.FormatPolicySyntax()
	case policy.Size:
		return value.FormatPolicySyntax()
	default:
		return value.String()
	}
}

// StepSize returns the granularity of typical requests on the axis: one, a minute or a megabyte.
func (a Axis) StepSize() int64 {
	return [...]int64{countUnit: 1, secondUnit: 60, byteUnit: Megabyte}[a.unit]
}

// IsSize reports whether the axis's amounts are bytes.
func (a Axis) IsSize() bool { return a.unit == byteUnit }

// getDomain returns all the amounts that a request may specify on the axis.
func (a Axis) getDomain() space.Interval {
	switch a.Name {
	case "ppn":
		return space.Interval{Low: 1, High: maxPPN}
	case "procct":
		return space.Interval{Low: 1, High: maxPPN * maxCount}
	}
	return space.Interval{Low: 1, High: [...]int64{countUnit: maxCount, secondUnit: int64(policy.Forever) - 1, byteUnit: 1 << policy.PiB}[a.unit]}
}

// SelectMinimum returns the lowest amount in values. For a size it prefers the lowest whole number of megabytes.
func (a Axis) SelectMinimum(values space.Interval) int64 {
	if rounded := space.DivideRoundingUp(values.Low, Megabyte) * Megabyte; a.unit == byteUnit && values.Low != space.Unset && rounded <= values.High {
		return rounded
	}
	return values.Low
}

// FindAxisIndex returns the index of the axis with the given name, or -1. "nodect" is the same axis as "nodes".
func FindAxisIndex(axes []Axis, name string) int {
	if name == "nodect" {
		return NodesAxis
	}
	return slices.IndexFunc(axes, func(axis Axis) bool { return axis.Name == name })
}
