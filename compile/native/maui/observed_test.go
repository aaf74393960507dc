package maui

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/policy"
)

// readDataLines returns the lines of a file in testdata, without empty lines and comments.
func readDataLines(t *testing.T, name string) []string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
}

// TestReadConfig_MatchesRecordedMaui compares the reader with the recorded behaviour of Maui for each text.
func TestReadConfig_MatchesRecordedMaui(t *testing.T) {
	expected := map[string][]string{}
	for _, line := range readDataLines(t, "read.txt") {
		columns := strings.Split(line, "|")
		for name := range strings.FieldsSeq(columns[0]) {
			expected[name] = columns[1:]
		}
	}
	for _, name := range readDataLines(t, "runtime.txt") {
		expected[name] = []string{"", ""}
	}
	for _, line := range readDataLines(t, "observed.jsonl") {
		var observation struct{ Name, Cfg, Observed, Meaning string }
		if err := json.Unmarshal([]byte(line), &observation); err != nil {
			t.Fatal(err)
		}
		t.Run(observation.Name, func(t *testing.T) {
			expected, ok := expected[observation.Name]
			if !ok {
				t.Fatal("the case is in neither read.txt nor runtime.txt")
			}
			c, log := readConfigText("maui.cfg", observation.Cfg, map[string]string{"extra.cfg": "DEFERTIME 777\nDEFERCOUNT 5\n"})
			assertRules(t, log, expected[0])
			assertSettings(t, c, expected[1])
			if t.Failed() {
				t.Logf("%s\nobserved: %.300s", observation.Meaning, observation.Observed)
			}
		})
	}
}

// assertRules checks that the distinct rules in log, without the prefix "maui-", are the space-separated words of
// expected.
func assertRules(t *testing.T, log policy.StatementLog, expected string) {
	t.Helper()
	var rules []string
	for _, entry := range log {
		if entry.Rule != "" {
			rules = append(rules, strings.TrimPrefix(entry.Rule, "maui-"))
		}
	}
	slices.Sort(rules)
	rules = slices.Compact(rules)
	if !slices.Equal(rules, slices.Sorted(strings.FieldsSeq(expected))) {
		t.Errorf("the log has %v, expected [%s]", rules, expected)
	}
}

// assertSettings checks each item of expectations, separated by ";". "NAME=VALUE" or "SCOPE[index] NAME=VALUE" requires
// that value, and an item without "=" requires that the setting is unset.
func assertSettings(t *testing.T, c *policy.Cluster, expectations string) {
	t.Helper()
	for expectation := range strings.SplitSeq(expectations, ";") {
		name, expected, isSet := strings.Cut(strings.TrimSpace(expectation), "=")
		settings := c.Maui.Parameters
		if label, attribute, ok := strings.Cut(name, " "); ok {
			name = attribute
			settings = nil
			if c.Maui.Sections.Get(label) != nil {
				settings = c.Maui.Sections.Get(label).Settings
			}
		}
		switch actual := settings.Find(name); {
		case actual == nil && isSet:
			t.Errorf("unset, expected %s", expectation)
		case actual != nil && (!isSet || actual.Value.String() != expected):
			t.Errorf("%s is %s, expected %s", name, actual.Value, expectation)
		}
	}
}
