package policy

import (
	"iter"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// Setting is one native attribute or parameter that is in force.
type Setting struct {
	Name        string // the catalogue's name: "resources_max.walltime", "MAXJOB", "RESERVATIONDEPTH[1]"
	Value       Value
	Range       diag.Range   // the value in a native file, or the line of a policy that it comes from
	ItemRanges  []diag.Range // where each item of a list came from, if that is known
	Explanation string       // the reason for a derived setting, written beside it as a comment
}

// GetItemRange returns the source range of item i of a list, or else that of the whole value.
func (s *Setting) GetItemRange(i int) diag.Range {
	if i < len(s.ItemRanges) {
		return s.ItemRanges[i].Or(s.Range)
	}
	return s.Range
}

// Settings are an object's settings in the order first set. Package setting has typed keys to read them.
// One that is absent is unset: defaults are never stored.
type Settings []Setting

// Find returns the named setting, or nil if it is unset.
func (list Settings) Find(name string) *Setting {
	for i := range list {
		if list[i].Name == name {
			return &list[i]
		}
	}
	return nil
}

// Has reports whether the named setting is set.
func (list Settings) Has(name string) bool { return list.Find(name) != nil }

// GetRange returns the source range of the named setting, or the zero range if it is unset.
func (list Settings) GetRange(name string) diag.Range {
	if s := list.Find(name); s != nil {
		return s.Range
	}
	return diag.Range{}
}

// Set adds a setting, or replaces the one of the same name in place.
func (list *Settings) Set(s Setting) {
	if old := list.Find(s.Name); old != nil {
		*old = s
		return
	}
	*list = append(*list, s)
}

// Unset removes the named setting in place, so a copy of list that shares its array is modified too.
func (list *Settings) Unset(name string) {
	*list = slices.DeleteFunc(*list, func(s Setting) bool { return s.Name == name })
}

// Resources yields each setting of a resource list such as "resources_max", with its resource name: "mem" for
// resources_max.mem.
func (list Settings) Resources(attribute string) iter.Seq2[string, *Setting] {
	return func(yield func(string, *Setting) bool) {
		for i := range list {
			prefix, resource, found := strings.Cut(list[i].Name, ".")
			if !found || prefix != attribute {
				continue
			}
			if !yield(resource, &list[i]) {
				return
			}
		}
	}
}

// Get returns the named setting's value, and whether it is set to a T.
func (list Settings) Get[T Value](name string) (T, bool) {
	if s := list.Find(name); s != nil {
		v, ok := s.Value.(T)
		return v, ok
	}
	var unset T
	return unset, false
}

// GetOrDefault returns the named setting's value, or fallback if it is unset or is not a T.
func (list Settings) GetOrDefault[T Value](name string, fallback T) T {
	if v, ok := list.Get[T](name); ok {
		return v
	}
	return fallback
}

// IsEnabled reports whether the named boolean is set and true.
func (list Settings) IsEnabled(name string) bool { return bool(list.GetOrDefault(name, Bool(false))) }

// Int returns the named integer, or 0.
func (list Settings) Int(name string) int { return int(list.GetOrDefault(name, Int(0))) }

// Text returns the named text, or "".
func (list Settings) Text(name string) string { return string(list.GetOrDefault(name, Text(""))) }

// List returns the named list, or nil.
func (list Settings) List(name string) List { return list.GetOrDefault(name, List(nil)) }
