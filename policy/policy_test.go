package policy

import (
	"fmt"
	"testing"
)

func TestString_FormatsValues(t *testing.T) {
	for expected, actual := range map[string]string{
		"168:00:01":          (Week + Second).String(),
		"1d12h":              (36 * Hour).FormatPolicySyntax(),
		"1024mb":             Size{1024, MiB}.String(),
		"1GiB":               Size{1024, MiB}.Normalize().FormatPolicySyntax(),
		"2,4":                Limit{2, 4}.String(),
		"a,b&":               AllowList{List{"a", "b"}, Restricts}.String(),
		"!a,b-,60*":          ACL{{Name: "a", Deny: true}, {Name: "b", Affinity: Negative}, {Bound: 60, Required: true}}.String(),
		"-LOAD+0.5*JOBCOUNT": Formula{{-1, "LOAD"}, {0.5, "JOBCOUNT"}}.String(),
	} {
		if actual != expected {
			t.Errorf("actual %s, expected %s", actual, expected)
		}
	}
}

func TestParseNodeSpec_ParsesOrRejects(t *testing.T) {
	for text, expected := range map[string]string{
		"2:ib:ppn=8+node01:gpus=1": "2:ppn=8:ib+node01:gpus=1 3 17",
		"4#shared":                 "4:shared 4 4",
		"1:ppn=0":                  `"ppn=0" needs a positive number`,
		"1:mem=4gb":                `"mem=4gb" does not belong in a node specification`,
	} {
		spec, err := ParseNodeSpec(text)
		actual := fmt.Sprint(spec, spec.Nodes(), spec.Cores())
		if err != nil {
			actual = err.Error()
		}
		if actual != expected {
			t.Errorf("%s: %s", text, actual)
		}
	}
}
