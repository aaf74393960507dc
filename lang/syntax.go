// Package lang parses and formats policy files. It knows no keys or types; package typecheck defines those. Its
// subpackages parse the native formats.
package lang

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
)

// MaxNesting is how deep blocks may nest.
const MaxNesting = 32

// Item is "key = value", or "key name? (extends parent)? { items }".
type Item struct {
	Key          Atom
	Value        *Value // nil for a block
	Name, Parent *Atom
	Names        *Value // in place of Name: the list of "key [a, b] { items }"
	Items        []*Item
	Range        diag.Range // an assignment, or a block's heading without its brace
	Body         diag.Range // a block, from brace to brace
}

// Value is what follows "=": one term, or a list of them in brackets.
type Value struct {
	Terms  []Term
	IsList bool
	Range  diag.Range
}

// Term is an atom, or a range "from..to".
type Term struct {
	Atom
	To *Atom
}

// FullRange returns the source range of the whole term, including "..to".
func (t Term) FullRange() diag.Range {
	if t.To != nil {
		return t.Range.Through(t.To.Range)
	}
	return t.Range
}

// Atom is a bare word, such as gpu, 24h or 08:00, or a string.
type Atom struct {
	Text   string // without quotes and escapes
	Quoted bool
	Range  diag.Range
}

// Is reports whether the atom is word, without quotes. A quoted word is never a keyword.
func (a Atom) Is(word string) bool { return !a.Quoted && a.Text == word }

// IsReference reports whether the atom is $NAME, a reference to a constant.
func (a Atom) IsReference() bool { return !a.Quoted && strings.HasPrefix(a.Text, "$") }

// CheckConstantName returns an error unless name is valid for a constant.
func CheckConstantName(name string) error {
	if !scan.ConsistsOf(name, scan.Alphanumerics+"_") || !scan.IsLetter(name[0]) {
		return fmt.Errorf(`the constant name %.70q must start with a letter, and contain only letters, digits and "_"`, name)
	}
	return nil
}

// Is reports whether the value is only word, without quotes or brackets.
func (v *Value) Is(word string) bool {
	return !v.IsList && len(v.Terms) == 1 && v.Terms[0].To == nil && v.Terms[0].Is(word)
}
