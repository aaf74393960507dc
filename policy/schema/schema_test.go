package schema

import (
	"strings"
	"testing"
)

func TestLookup_LetterCaseAndEffect(t *testing.T) {
	for _, c := range []struct {
		scope          Scope
		name, expected string
		hasNoEffect    bool
	}{
		{Queue, "PRIORITY", "Priority", false},
		{Resource, "Walltime", "", false},
		{Parameter, "defertime", "", false},
		{Parameter, "USEMACHINESPEED", "USEMACHINESPEED", true},
		{QOSCfg, "OMAXJOB", "OMAXJOB", false},
		{UserCfg, "OMAXJOB", "OMAXJOB", true},
		{UserCfg, "MAXNODE", "MAXNODE", true},
		{SRCfg, "MAXJOB", "", false},
	} {
		switch s := Lookup(c.scope, c.name); {
		case s == nil && c.expected != "", s != nil && (s.Name != c.expected || s.HasNoEffect() != c.hasNoEffect):
			t.Errorf("Lookup(%s, %s) = %+v", c.scope, c.name, s)
		}
	}
}

func TestCatalogue_AliasTargetsExist(t *testing.T) {
	for _, name := range ListNames(Parameter) {
		alias := Lookup(Parameter, name).AliasOf
		scope, target := Parameter, alias
		if statement, attribute, ok := strings.Cut(alias, " "); ok {
			scope, target = Scope(strings.TrimSuffix(statement, "[DEFAULT]")), attribute
		}
		if alias != "" && Lookup(scope, target) == nil {
			t.Errorf("%s is an alias of the unknown %s", name, alias)
		}
	}
}

func TestLookupUnsupported_NamesAndValues(t *testing.T) {
	if f, ok := LookupUnsupported(Parameter, "FSPOLICY", "PSDEDICATED"); !ok || f.Moab || f.Instead != "DEDICATEDPS" {
		t.Errorf("PSDEDICATED: %+v, %v", f, ok)
	}
	if f, ok := LookupUnsupported(ClassCfg, "MAX.NODE"); !ok || !f.Moab {
		t.Errorf("MAX.NODE: %+v, %v", f, ok)
	}
}

func TestParseTime_Formats(t *testing.T) {
	for text, expected := range map[string]int{"90": 90, "01:30": 90, "2:00:00": 7200, "1:00:00:01": 86401} {
		if actual, ok := ParseTime(text); !ok || actual != expected {
			t.Errorf("ParseTime(%q) = %d, %t; expected %d", text, actual, ok, expected)
		}
	}
	for _, text := range []string{"", "INFINITY", "1h", "1:1:00:00:00"} {
		if actual, ok := ParseTime(text); ok {
			t.Errorf("ParseTime(%q) = %d, expected a failure", text, actual)
		}
	}
}
