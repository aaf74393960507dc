// Package valuetype defines the types of the values in a policy: numbers, durations, sizes, names, dates and host lists.
// A type parses a value, reports its errors, and formats it. Package typecheck assigns a type to each key.
package valuetype

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/policy"
)

// Context holds the facts about a policy on which the validity of a value depends, and receives the errors.
type Context struct {
	errorlist.List
	Declarations      map[string]*policy.OrderedMap[lang.Item] // by kind, then by name; it has every kind
	IsSlurmOnly       bool                                     // the limits of Torque and Maui do not apply
	ExpandedHostCount int                                      // over all host lists so far

	isIrregularName map[string]bool // listed in odd_names
}

// Type defines how the atoms of one type are parsed and formatted.
type Type[T any] struct {
	Description     string // "a duration"
	Form            Form
	EnumValues      []string
	ReferencedKinds []string
	Parse           func(*Context, lang.Atom) (T, bool) // reports its own errors
	Format          func(T) string                      // nil means literal.FormatAtom
}

// Form is the syntax of a key's value, for sources that have no quotes or brackets, such as a CSV cell.
type Form int

// The value forms.
const (
	TextForm    Form = iota // a name or a string, which may be quoted
	LiteralForm             // a number, a quantity or a keyword, which must not be quoted
	ListForm                // a list of names
)

// CheckType reports an error unless isValid: atom does not have the type that description names, such as "a duration".
// help may be empty. It returns isValid.
func (c *Context) CheckType(isValid bool, atom lang.Atom, description, help string) bool {
	if !isValid {
		c.ReportError(errorlist.RuleWrongType, atom.Range, help, "expected %s, found %.60s", description, atom.Range.Text())
	}
	return isValid
}

// CheckList reports a value that is empty or contains a range, and returns whether it is valid.
func (c *Context) CheckList(value *lang.Value) bool {
	if len(value.Terms) == 0 {
		c.ReportError(errorlist.RuleWrongType, value.Range, "omit the key, or write none to clear an inherited list", "the list is empty")
		return false
	}
	if i := slices.IndexFunc(value.Terms, func(term lang.Term) bool { return term.To != nil }); i >= 0 {
		c.ReportError(errorlist.RuleWrongType, value.Terms[i].FullRange(), "", "this list cannot contain a range")
		return false
	}
	return true
}
