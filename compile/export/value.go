package export

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Unlimited is the value of a maximum that is not set. It violates every upper bound and no lower bound.
const Unlimited = math.MaxInt64

// Bytes is an amount of memory.
type Bytes int64

// SourcedValue is one value of the model, with the source range that sets it.
type SourcedValue[T bool | string | []string | int64 | float64 | policy.Duration | Bytes] struct {
	Value     T
	Range     diag.Range
	IsUnknown bool // the input files do not determine it
}

// ToDynamic returns the value in the form that site rules see.
func (v SourcedValue[T]) ToDynamic() DynamicValue {
	dynamic := DynamicValue{Range: v.Range, IsUnknown: v.IsUnknown}
	switch value := any(v.Value).(type) {
	case bool:
		dynamic.Bool = &value
	case string:
		dynamic.Text = &value
	case []string:
		dynamic.List = new(append([]string{}, value...))
	case int64:
		dynamic.Int = &value
	case float64:
		dynamic.Float = &value
	case policy.Duration:
		dynamic.Int = new(int64(value))
		dynamic.Unit = unitSeconds
	case Bytes:
		dynamic.Int = new(int64(value))
		dynamic.Unit = unitBytes
	}
	return dynamic
}

// MarshalJSON writes the bare value, or null if it is unknown or unlimited.
func (v SourcedValue[T]) MarshalJSON() ([]byte, error) {
	dynamic := v.ToDynamic()
	if dynamic.IsUnknown || dynamic.IsUnset() {
		return json.Marshal(nil)
	}
	return json.Marshal(dynamic.Value())
}

// The values of DynamicValue.Unit for anything but a plain count.
const (
	unitSeconds = "seconds"
	unitBytes   = "bytes"
)

// DynamicValue is a SourcedValue of any type, or a native setting. At most one of its pointers is set, and
// none for an unset setting. All fields but Range survive a JSON round trip.
type DynamicValue struct {
	Bool      *bool      `json:",omitempty"`
	Text      *string    `json:",omitempty"`
	List      *[]string  `json:",omitempty"`
	Int       *int64     `json:",omitempty"`
	Float     *float64   `json:",omitempty"`
	Unit      string     `json:",omitempty"` // of Int
	IsUnknown bool       `json:",omitempty"`
	Range     diag.Range `json:"-"`
}

// Value returns a bool, string, []string, int64 or float64, or nil for an unset setting.
func (v DynamicValue) Value() any {
	switch {
	case v.Bool != nil:
		return *v.Bool
	case v.Text != nil:
		return *v.Text
	case v.List != nil:
		return *v.List
	case v.Int != nil:
		return *v.Int
	case v.Float != nil:
		return *v.Float
	}
	return nil
}

// IsUnset reports whether v is an unlimited maximum or an unset setting.
func (v DynamicValue) IsUnset() bool { return v.Value() == nil || v.Int != nil && *v.Int == Unlimited }

// FormatAmount formats amount in the unit of v, in the policy language's syntax.
func (v DynamicValue) FormatAmount(amount int64) string {
	switch {
	case amount == Unlimited:
		return "unlimited"
	case v.Unit == unitSeconds:
		return policy.Duration(amount).FormatPolicySyntax()
	case v.Unit == unitBytes:
		return policy.Size{Count: uint64(max(amount, 0))}.Normalize().FormatPolicySyntax()
	}
	return policy.Int(amount).String()
}

// String formats the value in the policy language's syntax.
func (v DynamicValue) String() string {
	switch value := v.Value().(type) {
	case nil:
		return "not set"
	case int64:
		return v.FormatAmount(value)
	case string:
		return fmt.Sprintf("%q", value)
	case []string:
		return "[" + strings.Join(value, ", ") + "]"
	default:
		return fmt.Sprint(value)
	}
}

// resolveAmount returns the number in the first of candidates that has one, or else the parameter unset, which is
// unknown if isPartial. Candidates may be nil. Of a Maui limit it takes the hard level: 0 is skipped, and unlimited
// gives unset.
func resolveAmount[T int64 | policy.Duration | Bytes](unset T, isPartial bool, candidates ...*policy.Setting) SourcedValue[T] {
	for _, candidate := range candidates {
		if candidate == nil {
			continue
		}
		switch value := candidate.Value.(type) {
		case policy.Int:
			return SourcedValue[T]{Value: T(value), Range: candidate.Range}
		case policy.Duration:
			return SourcedValue[T]{Value: T(value), Range: candidate.Range}
		case policy.Size:
			return SourcedValue[T]{Value: T(value.Bytes()), Range: candidate.Range}
		case policy.Limit:
			if value.Hard == policy.Unlimited {
				return SourcedValue[T]{Value: unset, Range: candidate.Range}
			}
			if value.Hard > 0 { // to Maui, 0 means unset
				return SourcedValue[T]{Value: T(value.Hard), Range: candidate.Range}
			}
		}
	}
	return SourcedValue[T]{Value: unset, IsUnknown: isPartial}
}
