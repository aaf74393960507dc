package export

import (
	"encoding/json"

	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
)

// Settings holds an object's settings by their native names. Booleans, integers and lists keep their
// types; every other value is a string in the daemon's syntax.
type Settings struct {
	list      policy.Settings
	IsPartial bool // an absent setting may be set in a file that was not read
}

// ToDynamic returns the settings that are set, by name, in the form that site rules see. A text value is withheld if the
// setting's name marks it as a key or a password.
func (s Settings) ToDynamic() map[string]DynamicValue {
	values := make(map[string]DynamicValue, len(s.list))
	for _, item := range s.list {
		dynamic := DynamicValue{Range: item.Range}
		switch value := item.Value.(type) {
		case policy.Bool:
			dynamic.Bool = new(bool(value))
		case policy.Int:
			dynamic.Int = new(int64(value))
		case policy.List:
			dynamic.List = new(append([]string{}, value...))
		default:
			dynamic.Text = new(withholdByName(item.Name, value.String()))
		}
		values[item.Name] = dynamic
	}
	return values
}

// withholdByName returns secret.Placeholder if the setting's name, such as CSKEY, marks text as a secret, and otherwise
// text. A secret that text alone shows is left for the output to redact.
func withholdByName(name, text string) string {
	if secret.Contains(name+"="+text) && !secret.Contains(text) {
		return secret.Placeholder
	}
	return text
}

// MarshalJSON writes an object with the bare values.
func (s Settings) MarshalJSON() ([]byte, error) {
	values := make(map[string]any, len(s.list))
	for name, dynamic := range s.ToDynamic() {
		values[name] = dynamic.Value()
	}
	return json.Marshal(values)
}

// isUnknown reports whether the setting is absent, and may be set in a file that was not read.
func (s Settings) isUnknown(name string) bool { return s.IsPartial && !s.list.Has(name) }

func (s Settings) getText(name string) SourcedValue[string] {
	return SourcedValue[string]{Value: s.list.Text(name), Range: s.list.GetRange(name), IsUnknown: s.isUnknown(name)}
}

func (s Settings) getBool(name string) SourcedValue[bool] {
	return SourcedValue[bool]{Value: s.list.IsEnabled(name), Range: s.list.GetRange(name), IsUnknown: s.isUnknown(name)}
}

// getNames returns the items of a list, or the names that a reservation's ACL does not deny.
func (s Settings) getNames(name string) SourcedValue[[]string] {
	names := s.list.List(name)
	for _, entry := range s.list.GetOrDefault(name, policy.ACL(nil)) {
		if !entry.Deny {
			names = append(names, entry.Name)
		}
	}
	return SourcedValue[[]string]{Value: names, Range: s.list.GetRange(name), IsUnknown: s.isUnknown(name)}
}
