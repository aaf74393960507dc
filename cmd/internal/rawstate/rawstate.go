// Package rawstate compares the output of "print server" and "pbsnodes -a" byte for byte, to verify an apply. It
// deliberately shares no parser with planning: an attribute that the readers drop or truncate still shows up as a
// difference.
package rawstate

import (
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/compile/native/torque"
	planreport "github.com/qpolicy/qpolicy/emit/plan"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// State is the bytes of every attribute of the server, the queues and the nodes, except run-time fields.
type State struct {
	values    map[Key]string
	nodeNames []string // in the order of pbsnodes
}

// Key identifies an attribute. If Attribute is "", it stands for the existence of the object.
type Key struct {
	Scope             schema.Scope
	Object, Attribute string
}

// FormatObject names the key's object, as in "queue batch".
func (k Key) FormatObject() string { return planreport.FormatLabel(k.Scope, k.Object) }

// GetObjectKey returns the key for the existence of the attribute's object.
func (k Key) GetObjectKey() Key { return Key{Scope: k.Scope, Object: k.Object} }

// IsNodeMark reports whether the key is a node's offline state or its note, which admins and health checks change at
// any time.
func (k Key) IsNodeMark() bool {
	return k.Scope == schema.Node && (k.Attribute == setting.Node.State.Name || k.Attribute == setting.Node.Note.Name)
}

// LookupEntry returns the attribute's catalogue entry, or nil.
func (k Key) LookupEntry() *schema.Setting {
	name, _, _ := strings.Cut(k.Attribute, ".")
	return schema.Lookup(k.Scope, name)
}

var (
	sectionHeaderPattern = regexp.MustCompile(`(?m)^#\n# (Create queues and set their attributes\.|Create and define queue \S+|Set server attributes\.)\n#\n`)
	createQueuePattern   = regexp.MustCompile(`^create queue (\S+)$`)
	setAttributePattern  = regexp.MustCompile(`^set (?:server|queue (\S+)) (\S+) (\+?=) `)
)

// Parse returns the attributes of configuration without run-time state, except for the offline marks and
// notes of nodes.
func Parse(configuration client.Configuration) *State {
	state := &State{values: map[Key]string{}}
	state.parseServerReport(configuration.Server + configuration.StoredAttributes)
	state.parseNodeReport(configuration.Nodes)
	maps.DeleteFunc(state.values, func(key Key, _ string) bool {
		entry := key.LookupEntry()
		return entry != nil && torque.IsRuntimeState(entry) && !key.IsNodeMark()
	})
	return state
}

// parseServerReport adds the queues and attributes of "print server" output to s. It joins the "+=" lines of an
// attribute with commas, and any other continuation line with a newline.
func (s *State) parseServerReport(report string) {
	pieces := map[Key][]string{}
	var key Key
	for line := range strings.Lines(sectionHeaderPattern.ReplaceAllLiteralString(report, "")) {
		line = strings.TrimSuffix(line, "\n")
		if match := createQueuePattern.FindStringSubmatch(line); match != nil {
			s.values[Key{Scope: schema.Queue, Object: match[1]}] = ""
			continue
		}
		match := setAttributePattern.FindStringSubmatch(line)
		if match == nil {
			pieces[key] = append(pieces[key], "\n", line)
			continue
		}
		key = Key{Scope: schema.Queue, Object: match[1], Attribute: match[2]}
		if key.Object == "" {
			key.Scope = schema.Server
		}
		if value := line[len(match[0]):]; match[3] == "=" {
			pieces[key] = []string{value}
		} else {
			pieces[key] = append(pieces[key], ",", value)
		}
	}
	delete(pieces, Key{}) // text before the first attribute
	for key, list := range pieces {
		s.values[key] = strings.Join(list, "")
	}
}

// parseNodeReport adds the nodes and attributes of "pbsnodes -a" output to s. It reduces a node's state to "offline"
// or absent, since its other items change at run time.
func (s *State) parseNodeReport(report string) {
	for record := range strings.SplitSeq(strings.TrimLeft(report, "\n"), "\n\n") {
		name, fields, _ := strings.Cut(record, "\n")
		if name == "" {
			continue
		}
		s.nodeNames = append(s.nodeNames, name)
		s.values[Key{Scope: schema.Node, Object: name}] = ""
		for line := range strings.SplitSeq(fields, "\n") {
			attribute, value, isField := strings.Cut(strings.TrimLeft(line, " "), " = ")
			if attribute == setting.Node.State.Name {
				isField = policy.IsMarkedOffline(value)
				value = string(policy.NodeOffline)
			}
			if isField {
				s.values[Key{Scope: schema.Node, Object: name, Attribute: attribute}] = value
			}
		}
	}
}

// Difference is an attribute or an object that differs between two raw states.
type Difference struct {
	Key
	Expected, Actual *string // nil if absent
}

// String describes the difference, with at most 80 characters of each value, and secrets withheld. A value is withheld
// entirely if a later secret.Redact would take the text after it for a secret.
func (d Difference) String() string {
	formatValue := func(value *string) string {
		if value == nil {
			return "unset"
		}
		quoted := fmt.Sprintf("%.80q", secret.RedactValue(d.Attribute, *value))
		return secret.WithholdBefore(quoted, `, expected "value"`) // a sample of what may follow either value
	}
	switch {
	case d.Attribute != "":
		return fmt.Sprintf("%s: %s is %s, expected %s", d.FormatObject(), d.Attribute, formatValue(d.Actual), formatValue(d.Expected))
	case d.Actual == nil:
		return d.FormatObject() + " is missing"
	}
	return d.FormatObject() + " exists"
}

// Compare returns the differences, sorted by key. An object that only one state has gives one
// difference. The order of a list is ignored only if pbs_server sorts it.
func Compare(expected, actual *State) []Difference {
	keys := maps.Clone(expected.values)
	maps.Copy(keys, actual.values)
	var differences []Difference
	for key := range keys {
		objectKey := key.GetObjectKey()
		if key != objectKey && (expected.findValue(objectKey) == nil) != (actual.findValue(objectKey) == nil) {
			continue
		}
		difference := Difference{Key: key, Expected: expected.findValue(key), Actual: actual.findValue(key)}
		if difference.Expected == nil || difference.Actual == nil || !areRawValuesEqual(key, *difference.Expected, *difference.Actual) {
			differences = append(differences, difference)
		}
	}
	slices.SortFunc(differences, func(a, b Difference) int {
		return slices.Compare([]string{string(a.Scope), a.Object, a.Attribute}, []string{string(b.Scope), b.Object, b.Attribute})
	})
	return differences
}

// All yields each key with its value, in no fixed order.
func (s *State) All() iter.Seq2[Key, string] { return maps.All(s.values) }

// findValue returns the value of key, or nil.
func (s *State) findValue(key Key) *string {
	if value, exists := s.values[key]; exists {
		return &value
	}
	return nil
}

// areRawValuesEqual compares two values of an attribute. It ignores the order of a list that pbs_server sorts.
func areRawValuesEqual(key Key, a, b string) bool {
	if a == b {
		return true
	}
	entry := key.LookupEntry()
	return entry != nil && entry.Sorted &&
		slices.Equal(slices.Sorted(strings.SplitSeq(a, ",")), slices.Sorted(strings.SplitSeq(b, ",")))
}

// HasSameNodeOrder reports whether the nodes that both states have are in the same order.
func HasSameNodeOrder(a, b *State) bool {
	listCommonNodes := func(state, other *State) []string {
		return slices.DeleteFunc(slices.Clone(state.nodeNames), func(name string) bool {
			return other.findValue(Key{Scope: schema.Node, Object: name}) == nil
		})
	}
	return slices.Equal(listCommonNodes(a, b), listCommonNodes(b, a))
}
