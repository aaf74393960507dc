package gate

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// parseFile returns the entries of the acknowledgement file text, and fails the test on an error.
func parseFile(t *testing.T, text string) []Acknowledgement {
	t.Helper()
	entries, err := ParseAcknowledgements(diag.NewFile(FileName, []byte(text)))
	if err != nil {
		t.Fatal(err)
	}
	return entries
}

var failOnAny = Conditions{enabled: []Condition{Any}}

// newEvidence returns a proof with one reordering edit and two unknowns, whose keys are hashed. All have the given message, and
// newValue in their subject.
func newEvidence(message, newValue string) Evidence {
	return Evidence{Proof: &behavior.Result{
		Reorders: []behavior.Edit{{Message: message, Topic: behavior.SettingDifference, Subject: "RESDEPTH: 8 -> " + newValue}},
		Unknown: []behavior.Edit{
			{Message: message, Topic: behavior.SettingDifference, Subject: "NODEMAXLOAD: unset -> " + newValue},
			{Message: message, Topic: behavior.UnsupportedStatement, Side: "new", Subject: "LOGLEVEL {{ " + newValue + " }}"},
		},
	}}
}

func TestEvaluate_KeysDependOnValuesAndNotOnMessages(t *testing.T) {
	violations := failOnAny.Evaluate(newEvidence("first wording", "4"), nil, nil).Failing
	entries := parseFile(t, AppendAcknowledgements("", violations, "intended"))
	if verdict := failOnAny.Evaluate(newEvidence("second wording", "4"), nil, entries); len(verdict.Acknowledged) != 3 {
		t.Errorf("after rewording, expected 3 acknowledged violations: %+v", verdict)
	}
	if verdict := failOnAny.Evaluate(newEvidence("first wording", "5"), nil, entries); len(verdict.Failing) != 3 || len(verdict.Unused) != 3 {
		t.Errorf("with other values, expected 3 failing violations and 3 unused entries: %+v", verdict)
	}
	if verdict := failOnAny.Evaluate(newEvidence("first wording", "4"), entries, entries); len(verdict.Failing) != 3 || len(verdict.Recurring) != 3 {
		t.Errorf("with stale entries, expected 3 failing violations and 3 recurring entries: %+v", verdict)
	}
}

// golden/compare_version1.txtar tests the other topics, which small sites can produce.
func TestEvaluate_LegacyKeysOfProofBudgets(t *testing.T) {
	for topic, legacyMessage := range map[behavior.Topic]string{
		behavior.IncompletePlacement: `which jobs of queue "a" can start, and where: the proof does not cover them all`,
		behavior.TooManyRegions:      `the way of some jobs for queue "a": its limits cut the requests into too many kinds`,
	} {
		entries := parseFile(t, fmt.Sprintf("unknown:%.6x intended\n", sha256.Sum256([]byte(legacyMessage))))
		proof := &behavior.Result{Unknown: []behavior.Edit{{Topic: topic, Subject: "a", Message: "a"}, {Topic: topic, Subject: "b", Message: "b"}}}
		verdict := failOnAny.Evaluate(Evidence{Proof: proof}, nil, entries)
		if len(verdict.Failing) != 1 || verdict.Failing[0].Message != "b" {
			t.Errorf("%s: expected only queue b to fail: %+v", topic, verdict)
		}
	}
}

func TestParseConditions_RejectsInvalidValues(t *testing.T) {
	for value, expected := range map[string]string{
		"stuk":       `did you mean "stuck"`,
		"wait":       "needs a maximum increase",
		"wait=-5%":   "needs a maximum increase",
		"wait=NaN%":  "needs a maximum increase",
		"stuck=1":    "takes no threshold",
		"none,stuck": "cannot be combined",
	} {
		if _, err := ParseConditions(strings.Split(value, ",")); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: actual error %v, expected %q", value, err, expected)
		}
	}
}

func TestWaitThreshold_IsExceeded(t *testing.T) {
	tests := []struct {
		threshold        string
		oldWait, newWait policy.Duration
		expected         bool
	}{
		{threshold: "30m", oldWait: 0, newWait: 1800, expected: false},
		{threshold: "30m", oldWait: 0, newWait: 1801, expected: true},
		{threshold: "20%", oldWait: 10, newWait: 70, expected: false},
		{threshold: "20%", oldWait: 1000, newWait: 1200, expected: false},
		{threshold: "20%", oldWait: 1000, newWait: 1201, expected: true},
	}
	for _, test := range tests {
		threshold, _ := parseThreshold(metrics.WaitMetric{}, test.threshold)
		if actual := threshold.isExceeded(test.oldWait, test.newWait); actual != test.expected {
			t.Errorf("%+v: actual %v", test, actual)
		}
	}
}

func TestEvaluate_CauseInSeveralQueues(t *testing.T) {
	edits := []behavior.Edit{{Subject: "node n1 is removed"}}
	evidence := Evidence{Proof: &behavior.Result{Changes: []behavior.Change{
		{Kind: behavior.Stuck, Queue: "a", Key: "stuck:a", Edits: edits},
		{Kind: behavior.Stuck, Queue: "b", Key: "stuck:b", Edits: edits},
	}}}
	violations := failOnAny.Evaluate(evidence, nil, nil).Failing
	if len(violations) != 1 {
		t.Fatalf("expected one violation: %+v", violations)
	}
	for text, isPassing := range map[string]bool{
		AppendAcknowledgements("", violations, "intended"): true,
		"stuck:a intended\nstuck:b intended\n":             true,
		"stuck:a intended\n":                               false,
	} {
		if verdict := failOnAny.Evaluate(evidence, nil, parseFile(t, text)); verdict.IsPassing() != isPassing || len(verdict.Unused) > 0 {
			t.Errorf("%q: expected passing = %t and no unused entry: %+v", text, isPassing, verdict)
		}
	}
}
