package valuetype

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/compile/internal/literal"
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// parseFunc parses a value, and returns it formatted for comparison.
type parseFunc func(*Context, *lang.Value) (string, bool)

// newAtomParser returns a parseFunc for the first atom of a value.
func newAtomParser[T any](valueType Type[T]) parseFunc {
	return func(c *Context, value *lang.Value) (string, bool) {
		parsed, isValid := valueType.Parse(c, value.Terms[0].Atom)
		switch {
		case !isValid:
			return "", false
		case valueType.Format != nil:
			return valueType.Format(parsed), true
		}
		return literal.FormatAtom(parsed), true
	}
}

// newValueParser returns a parseFunc for a whole value, such as a list.
func newValueParser[T any](parse func(*Context, *lang.Value) (T, bool), format func(any) string) parseFunc {
	return func(c *Context, value *lang.Value) (string, bool) {
		parsed, isValid := parse(c, value)
		return format(parsed), isValid
	}
}

// newContext returns the context of a policy that declares only the queue batch and the QOS high.
func newContext() *Context {
	c := &Context{Declarations: map[string]*policy.OrderedMap[lang.Item]{}}
	for _, kind := range referenceKinds {
		c.Declarations[kind] = &policy.OrderedMap[lang.Item]{}
	}
	c.Declarations["queue"].Put("batch", &lang.Item{})
	c.Declarations["qos"].Put("high", &lang.Item{})
	return c
}

// parseText returns the formatted value of text or, if it is invalid, "MESSAGE; HELP" of its only error. It fails the test for
// a syntax error, or unless c then has one finding for an invalid value and none for a valid one.
func parseText(t *testing.T, c *Context, parse parseFunc, text string) string {
	t.Helper()
	items, findings := lang.Parse(diag.NewFile("site.qp", []byte("key = "+text)))
	if len(findings) > 0 {
		t.Fatalf("%s: %v", text, findings)
	}
	formatted, isValid := parse(c, items[0].Value)
	if isValid != (len(c.Findings) == 0) || len(c.Findings) > 1 {
		t.Fatalf("%s: isValid is %v, with the findings %v", text, isValid, c.Findings)
	}
	if isValid {
		return formatted
	}
	return strings.TrimSuffix(c.Findings[0].Message+"; "+c.Findings[0].Help, "; ")
}

func TestParse_EachType(t *testing.T) {
	for name, test := range map[string]struct {
		parse          parseFunc
		expectedByText map[string]string
	}{
		"integer": {parse: newAtomParser(NewInteger(1, 24)), expectedByText: map[string]string{
			"24":  "24",
			"25":  "expected a number from 1 to 24, found 25",
			"1.5": "expected a whole number, found 1.5; write a number from 1 to 24",
			`"3"`: `expected a whole number, found "3"; remove the quotes`,
		}},
		"decimal": {parse: newAtomParser(NewDecimal(0.01, 1)), expectedByText: map[string]string{
			"0.75": "0.75",
			"0":    "expected a number, found 0; write a number from 0.01 to 1",
		}},
		"percentage": {parse: newAtomParser(Percentage), expectedByText: map[string]string{
			"12.5%": "12.5%",
			"30":    "expected a percentage, found 30; write it as 30%: above 0%, and at most 100%",
		}},
		"boolean": {parse: newAtomParser(Boolean), expectedByText: map[string]string{
			"false": "false",
			"yes":   "expected true or false, found yes",
		}},
		"duration": {parse: newAtomParser(NewDuration(policy.Minute, policy.Hour)), expectedByText: map[string]string{
			"60m":      "1h",
			"2h":       "expected a duration, found 2h; write a duration from 1m to 1h",
			"30":       "expected a duration, found 30; add a unit: did you mean 30h, 30m or 30s?",
			"00:30:00": "expected a duration, found 00:30:00; did you mean 30m?",
		}},
		"size": {parse: newAtomParser(Size), expectedByText: map[string]string{
			"16GiB": "16GiB",
			"16gb":  "expected a size, found 16gb; did you mean 16GiB?",
		}},
		"limit": {parse: newAtomParser(NewLimit(keyword.LimitMetric{}, PositiveInteger)), expectedByText: map[string]string{
			"8":         "8",
			"unlimited": "unlimited",
			"0":         "Maui reads a limit of 0 as no limit; write unlimited to remove a limit; to deny access, use a queue's allow block",
		}},
		"enum": {parse: newAtomParser(NewEnum(keyword.NodeStates)), expectedByText: map[string]string{
			"online": "online",
			"down":   "expected one of offline, online, found down",
		}},
		"string": {parse: newAtomParser(String), expectedByText: map[string]string{
			`"a b"`: `"a b"`,
			"a":     "expected a string, found a; put it in double quotes",
		}},
		"name": {parse: newAtomParser(NewName(naming.Feature)), expectedByText: map[string]string{
			"ib":      "ib",
			`"10g"`:   `the feature name "10g" must start with a letter`,
			"default": `default is a reserved word; write "default" to use it as a name`,
		}},
		"reference": {parse: newAtomParser(NewReference("queue", "route")), expectedByText: map[string]string{
			"batch": "batch",
			"high":  `"high" is a QOS, not a queue; choose from batch`,
			"gpu":   `there is no queue "gpu"; choose from batch`,
		}},
		"week time": {parse: newAtomParser(WeekTime), expectedByText: map[string]string{
			`"sat 24:00"`:    `"sun 00:00"`,
			`"friday 18:00"`: `expected a day and a time, found "friday 18:00"; write it as "fri 18:00"`,
		}},
		"hours": {parse: newValueParser(ParseHours, literal.FormatAtom), expectedByText: map[string]string{
			"20:00..06:00": "20:00..06:00",
			"08:00..08:00": "expected a range of clock times, found 08:00..08:00; write it as 08:00..18:00, or 20:00..06:00 to cross midnight",
		}},
		"days": {parse: newValueParser(ParseDays, func(days any) string { return fmt.Sprintf("%d", days) }), expectedByText: map[string]string{
			"[fri..mon, sat]": "[0 1 5 6]",
			"mon-fri":         "expected a day, found mon-fri; write days as mon..fri or [sat, sun]",
		}},
		"hosts": {parse: newValueParser(ParseHosts, literal.FormatAtom), expectedByText: map[string]string{
			`["n[1-2]", n3]`: `"n[1-3]"`,
			"[n1, N1]":       `host "N1" is listed twice`,
			"[]":             "the list is empty; omit the key, or write none to clear an inherited list",
		}},
	} {
		for text, expected := range test.expectedByText {
			if actual := parseText(t, newContext(), test.parse, text); actual != expected {
				t.Errorf("%s %s: actual %s, expected %s", name, text, actual, expected)
			}
		}
	}
}

func TestParse_SlurmOnlyPolicyHasWiderBounds(t *testing.T) {
	for text, parse := range map[string]parseFunc{
		"a_very_long_queue":  newAtomParser(NewName(naming.Queue)),
		`"2040-01-01 08:00"`: newAtomParser(DateTime),
	} {
		for _, isSlurmOnly := range []bool{false, true} {
			c := newContext()
			c.IsSlurmOnly = isSlurmOnly
			if actual := parseText(t, c, parse, text); (actual == text) != isSlurmOnly {
				t.Errorf("%s with IsSlurmOnly=%v: %s", text, isSlurmOnly, actual)
			}
		}
	}
}

func TestCheckName_AcceptsIrregularName(t *testing.T) {
	c := newContext()
	parseText(t, c, newAtomParser(IrregularName), "a_very_long_queue")
	if !c.CheckName(naming.Queue, lang.Atom{Text: "a_very_long_queue"}) || c.CheckName(naming.Queue, lang.Atom{Text: "another_long_queue"}) {
		t.Errorf("expected an error for another_long_queue only: %v", c.Findings)
	}
}
