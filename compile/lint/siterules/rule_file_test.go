package siterules

import (
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
)

func TestFindTopLevelNames_IncludesComputedNames(t *testing.T) {
	for text, expected := range map[string]bool{
		`queue: a: require: {}`:                         false,
		"import \"list\"\nlet x = 1\nqueue: {}":         false,
		`node: a: require: {}`:                          true,
		`"node": a: require: {}`:                        true,
		`N=node: a: require: {}`:                        true,
		`("no" + "de"): a: require: {}`:                 true,
		`"no\("de")": a: require: {}`:                   true,
		`for name in ["node"] {(name): a: require: {}}`: true,
		"_rules: node: {}\n_rules":                      true,
	} {
		if actual := findTopLevelNames([]*diag.File{{Name: "rules.cue", Text: text}})("node"); actual != expected {
			t.Errorf("%s: may declare node = %t, expected %t", text, actual, expected)
		}
	}
}
