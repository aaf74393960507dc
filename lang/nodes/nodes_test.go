package nodes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// describeLine returns the node's name, "NAME=<VALUE>" for each attribute, "+NAME" for each property, and "comment<TEXT>".
// "(space)" follows an attribute with a space before its "=".
func describeLine(line Line) string {
	words := []string{line.Name.Text()}
	for _, attribute := range line.Attributes {
		words = append(words, fmt.Sprintf("%s=<%s>", attribute.Name.Text(), attribute.Value.Text()))
		if attribute.HasSpaceBeforeEquals {
			words = append(words, "(space)")
		}
	}
	for _, property := range line.Properties {
		words = append(words, "+"+property.Text())
	}
	if line.Comment.IsValid() {
		words = append(words, "comment<"+line.Comment.Text()+">")
	}
	return strings.Join(words, " ")
}

func TestParse_Lines(t *testing.T) {
	for input, expected := range map[string][]string{
		"n1 np=4 ib gpus=1 big\r\nn2":   {"n1 np=<4> gpus=<1> +ib +big", "n2"},
		"n1 np = 4 gpus= 2 ib":          {"n1 np=<4> (space) gpus=<2> +ib"},
		"n1 np=":                        {"n1 np=<>"},
		"# rack 1\n\nn1 # spare\n  # x": {"n1 comment<# spare>", " comment<# x>"},
		"```\n> n1 np=2\n```":           {"n1 np=<2>"},
	} {
		var actual []string
		for line := range Parse(diag.Decode("nodes", input)) {
			actual = append(actual, describeLine(line))
		}
		if !slices.Equal(actual, expected) {
			t.Errorf("Parse(%q) = %q, expected %q", input, actual, expected)
		}
	}
}

func TestIsContinuationOf_WrapColumn(t *testing.T) {
	longLine := "n1 np=4 " + strings.Repeat("x", 62)
	for input, expected := range map[string]bool{
		longLine + "\nbigmem":      true,
		longLine + "\nbigmem np=2": false,
		longLine + "\n\n\nbigmem":  false,
		"n1 np=4\nbigmem":          false,
	} {
		lines := slices.Collect(Parse(diag.Decode("nodes", input)))
		if actual := lines[1].IsContinuationOf(lines[0]); actual != expected {
			t.Errorf("%q: actual %v, expected %v", input, actual, expected)
		}
	}
}

func TestIsValue_Characters(t *testing.T) {
	for _, test := range []struct {
		text            string
		isWord, isValue bool
	}{
		{text: "n[1-4].a_b", isWord: true, isValue: true},
		{text: "4,4", isValue: true},
		{text: "a b"},
		{text: ""},
	} {
		if IsWord(test.text) != test.isWord || IsValue(test.text) != test.isValue {
			t.Errorf("%q: IsWord is %v and IsValue is %v", test.text, IsWord(test.text), IsValue(test.text))
		}
	}
}
