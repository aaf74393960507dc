package naming

import "testing"

func TestDescribeViolation_EachCondition(t *testing.T) {
	for _, test := range []struct {
		rule           Rule
		name, expected string
	}{
		{rule: Queue, name: "batch-2.x_y"},
		{rule: Queue, name: "a;b", expected: `may contain only letters, digits, "_", "." and "-"`},
		{rule: Queue, name: "", expected: `may contain only letters, digits, "_", "." and "-"`},
		{rule: Queue, name: "sixteen_letters_", expected: "is longer than 15 characters"},
		{rule: Feature, name: "10g", expected: "must start with a letter"},
		{rule: User, name: "ana-", expected: `cannot start with "-" or ".", or end in "-"`},
		{rule: Host, name: "12", expected: "would be parsed as a node count"},
		{rule: User, name: "12"},
		{rule: Group, name: "ALL", expected: "is a reserved word in Maui"},
		{rule: Block, name: "ALL"},
	} {
		if actual := test.rule.DescribeViolation(test.name); actual != test.expected {
			t.Errorf("%s %q: %q, expected %q", test.rule.Noun, test.name, actual, test.expected)
		}
	}
}
