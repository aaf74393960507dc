package maui

import (
	"fmt"
	"iter"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// attribute is one setting of an XCFG statement, with its section. Setting is nil if it is unset.
type attribute struct {
	*policy.Setting
	section *policy.Section
}

// String returns the attribute as maui.cfg writes it, such as "USERCFG[alice] MAXJOB=4".
func (a attribute) String() string {
	return fmt.Sprintf("%s %s=%s", a.section.Label(), a.Name, a.Value)
}

// sectionFilter selects XCFG sections.
type sectionFilter func(*policy.Section) bool

// makeScopeFilter returns a filter that selects the sections of any of scopes, such as USERCFG.
func makeScopeFilter(scopes ...schema.Scope) sectionFilter {
	return func(section *policy.Section) bool { return slices.Contains(scopes, section.Scope) }
}

func isCredential(section *policy.Section) bool { return section.Scope.IsCredential() }

// listAttributes returns the attributes with one of names, in the sections that filter selects.
func listAttributes(p *lint.Pass, filter sectionFilter, names ...string) []attribute {
	var attributes []attribute
	for _, section := range p.Cluster.Maui.Sections.All() {
		if !filter(section) {
			continue
		}
		for i := range section.Settings {
			if slices.Contains(names, section.Settings[i].Name) {
				attributes = append(attributes, attribute{Setting: &section.Settings[i], section: section})
			}
		}
	}
	return attributes
}

// iterateNames yields each non-empty name in the value of s, with its range. s may be nil.
func iterateNames(s *policy.Setting) iter.Seq2[string, diag.Range] {
	return func(yield func(string, diag.Range) bool) {
		if s == nil {
			return
		}
		names := policy.ListItemNames(s.Value)
		if text, isScalar := s.Value.(policy.Text); isScalar {
			names = []string{string(text)}
		}
		for i, name := range names {
			if name != "" && !yield(name, s.GetItemRange(i)) {
				return
			}
		}
	}
}

// orderedNameSet is a set of names in order of first occurrence. The zero value is empty.
type orderedNameSet struct {
	names   []string
	sources map[string]diag.Range // of the first occurrence
}

func (set *orderedNameSet) contains(name string) bool {
	_, found := set.sources[name]
	return found
}

// addName appends name with its source, unless the set has it already.
func (set *orderedNameSet) addName(name string, source diag.Range) {
	if set.contains(name) {
		return
	}
	if set.sources == nil {
		set.sources = map[string]diag.Range{}
	}
	set.names = append(set.names, name)
	set.sources[name] = source
}

// addValues adds to set the names in the values of attributes, except DEFAULT and ALL.
func (set *orderedNameSet) addValues(attributes []attribute) {
	for _, a := range attributes {
		for name, source := range iterateNames(a.Setting) {
			if name != policy.Default && name != "ALL" {
				set.addName(name, source)
			}
		}
	}
}

// collectValues returns the names in the values of attributes, except DEFAULT and ALL.
func collectValues(attributes []attribute) *orderedNameSet {
	set := &orderedNameSet{}
	set.addValues(attributes)
	return set
}

// collectSectionNames returns the names of the sections of scope. It omits DEFAULT, except for CLASSCFG,
// where that is an ordinary name.
func collectSectionNames(p *lint.Pass, scope schema.Scope) *orderedNameSet {
	set := &orderedNameSet{}
	for _, section := range p.Cluster.Maui.ListSections(scope) {
		if section.Name != policy.Default || scope == schema.ClassCfg {
			set.addName(section.Name, section.Range)
		}
	}
	return set
}
