package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Value is a setting's value as the daemon parsed it. String formats it in the daemon's syntax.
//
// The catalogue's type decides which of these a setting holds: Int, Float, Bool, Duration, Size,
// Limit, FairshareTarget, ACL, Formula; AllowList for QLIST and PLIST; List for the other lists; else Text.
type Value interface {
	fmt.Stringer
	value()
}

type (
	// Int is an integer.
	Int int64
	// Float is a floating-point number.
	Float float64
	// Bool is a boolean.
	Bool bool
	// Text is a name, an enum value or free text. Torque's node specifications are Text too,
	// because pbs_server compares them with resources_max.nodes as written.
	Text string
	// List is a list of names, flags or patterns.
	List []string
)

// Limit is one of Maui's usage limits. Zero is unset, and Unlimited overrides an inherited limit.
type Limit struct{ Soft, Hard int64 }

// Unlimited is the value -1 of a Limit, which disables it.
const Unlimited = -1

// FairshareTarget is a fairshare target.
type FairshareTarget struct {
	Amount float64
	Kind   FairshareTargetKind
}

// FairshareTargetKind is the suffix of a fairshare target.
type FairshareTargetKind string

// The kinds of fairshare target.
const (
	Target      FairshareTargetKind = ""
	Floor       FairshareTargetKind = "+"
	Ceiling     FairshareTargetKind = "-"
	RelativeCap FairshareTargetKind = "%" // blocks jobs
	AbsoluteCap FairshareTargetKind = "^" // blocks jobs
)

// AllowList is the QOS or partitions that a credential may use.
type AllowList struct {
	Names List
	Mode  AllowListMode
}

// AllowListMode is how an AllowList combines with those of a job's other credentials.
type AllowListMode string

// The modes, by their suffix.
const (
	Adds      AllowListMode = ""
	Restricts AllowListMode = "&"
	Replaces  AllowListMode = "^"
)

// ACL is one access attribute of a standing reservation.
type ACL []ACLEntry

// ListItemNames returns the name of each item of a List, an AllowList or an ACL, and nil for any other value. The result shares
// the array of a List or an AllowList.
func ListItemNames(v Value) (names []string) {
	switch v := v.(type) {
	case List:
		return v
	case AllowList:
		return v.Names
	case ACL:
		for _, access := range v {
			names = append(names, access.Name)
		}
	}
	return names
}

// ACLEntry is one entry of an ACL.
type ACLEntry struct {
	Name     string // of a credential or job attribute
	Bound    int64  // if Name is empty: the seconds of MAXTIME or TIMELIMIT, the size of PROCLIMIT or TASKLIMIT
	Deny     bool
	Required bool
	Affinity Affinity
}

// Affinity is the ACL suffix that makes a job prefer or avoid the nodes of a reservation that it may use.
type Affinity string

// The affinities.
const (
	Positive Affinity = ""
	Neutral  Affinity = "="
	Negative Affinity = "-"
)

// Formula is a node preference, PRIORITYF: a weighted sum.
type Formula []Term

// Term is one part of a Formula.
type Term struct {
	Weight   float64
	Variable string `json:"Of"` // LOAD, APROCS and so on; the filter digest fixes the JSON name
}

func (v Int) String() string             { return strconv.FormatInt(int64(v), 10) }
func (v Float) String() string           { return strconv.FormatFloat(float64(v), 'f', -1, 64) }
func (v Text) String() string            { return string(v) }
func (v List) String() string            { return strings.Join(v, ",") }
func (v FairshareTarget) String() string { return Float(v.Amount).String() + string(v.Kind) }
func (v AllowList) String() string       { return v.Names.String() + string(v.Mode) }

// String returns True or False, Torque's syntax, which Maui accepts too.
func (v Bool) String() string {
	if v {
		return "True"
	}
	return "False"
}

// String returns "soft,hard", or one number if both are equal.
func (v Limit) String() string {
	if v.Soft == v.Hard {
		return Int(v.Hard).String()
	}
	return fmt.Sprintf("%d,%d", v.Soft, v.Hard)
}

func (v ACL) String() string {
	entries := make(List, len(v))
	for i, a := range v {
		entries[i] = a.String()
	}
	return entries.String()
}

// String returns the entry in the syntax of SRCFG: "!" if it denies, the name or bound, "*" if it is required, and the
// affinity.
func (a ACLEntry) String() string {
	text := a.Name
	if text == "" {
		text = Int(a.Bound).String()
	}
	if a.Deny {
		text = "!" + text
	}
	if a.Required {
		text += "*"
	}
	return text + string(a.Affinity)
}

func (v Formula) String() string {
	var text strings.Builder
	for i, term := range v {
		if term.Weight < 0 {
			text.WriteString("-")
		} else if i > 0 {
			text.WriteString("+")
		}
		if weight := max(term.Weight, -term.Weight); weight != 1 {
			text.WriteString(Float(weight).String() + "*")
		}
		text.WriteString(term.Variable)
	}
	return text.String()
}

// GetMagnitude returns the number in v: an Int as it is, a Duration in seconds, or a Size in bytes. It returns false for any
// other type.
func GetMagnitude(v Value) (int64, bool) {
	switch v := v.(type) {
	case Int:
		return int64(v), true
	case Duration:
		return int64(v), true
	case Size:
		return v.Bytes(), true
	}
	return 0, false
}

// AreEqual reports whether two values are equal, comparing sizes in bytes. Values of different types are unequal, and the order
// of a list's items matters.
func AreEqual(a, b Value) bool {
	switch a := a.(type) {
	case Size:
		b, ok := b.(Size)
		return ok && a.Bytes() == b.Bytes()
	case List:
		return areItemsEqual(a, b)
	case ACL:
		return areItemsEqual(a, b)
	case Formula:
		return areItemsEqual(a, b)
	case AllowList:
		b, ok := b.(AllowList)
		return ok && a.Mode == b.Mode && slices.Equal(a.Names, b.Names)
	}
	return a == b
}

// areItemsEqual reports whether b has the type of a, and the same items in the same order.
func areItemsEqual[S ~[]E, E comparable](a S, b Value) bool {
	other, ok := b.(S)
	return ok && slices.Equal(a, other)
}

func (Int) value()             {}
func (Float) value()           {}
func (Bool) value()            {}
func (Text) value()            {}
func (List) value()            {}
func (Duration) value()        {}
func (Size) value()            {}
func (Limit) value()           {}
func (FairshareTarget) value() {}
func (AllowList) value()       {}
func (ACL) value()             {}
func (Formula) value()         {}

// Exceeds reports whether the magnitude of a, by GetMagnitude, is larger than that of b, even if their types differ. It is
// false unless each is an Int, a Duration or a Size.
func Exceeds(a, b Value) bool {
	x, okA := GetMagnitude(a)
	y, okB := GetMagnitude(b)
	return okA && okB && x > y
}
