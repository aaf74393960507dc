package qsub

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/lang/diag"
)

func newRange(text string) diag.Range { return (&diag.File{Text: text}).FullRange() }

// listTexts returns the Text of each of words.
func listTexts(words []Word) []string {
	var texts []string
	for _, word := range words {
		texts = append(texts, word.Text)
	}
	return texts
}

// formatPairs returns "NAME→VALUE" for each of pairs, separated by spaces.
func formatPairs(pairs []Pair) string {
	var items []string
	for _, pair := range pairs {
		items = append(items, pair.Name.Text+"→"+pair.Value.Text)
	}
	return strings.Join(items, " ")
}

func TestSplit_QuotesAndEscapes(t *testing.T) {
	for line, expected := range map[string][]string{
		"":                  nil,
		" -q\tlong ":        {"-q", "long"},
		`a"b c"'d' e\ f ''`: {"ab cd", "e f", ""},
		"-l a=1,\\\r\nb=2":  {"-l", "a=1,b=2"},
		"-q a # $HOME":      {"-q", "a", "#", "$HOME"},
	} {
		words, err := Split(newRange(line))
		if actual := listTexts(words); err != nil || !slices.Equal(actual, expected) {
			t.Errorf("Split(%q) = %q, %v; expected %q", line, actual, err, expected)
		}
	}
}

func TestSplit_UnterminatedQuote(t *testing.T) {
	if _, err := Split(newRange("-N don't")); err == nil {
		t.Error("expected an error")
	}
}

func TestJoin_RoundTripsThroughSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expected := rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("a '\"\\\n$-"))), 1, 4).Draw(t, "words")
		words, err := Split(newRange(Join(expected...)))
		if actual := listTexts(words); err != nil || !slices.Equal(actual, expected) {
			t.Errorf("actual %q, %v; expected %q", actual, err, expected)
		}
	})
}

func TestParseOptions_GroupsAndOperands(t *testing.T) {
	for line, expected := range map[string]string{
		"-hIqlong":        "-h= -I= -q=long []",
		"run.pbs -q long": "-q=long [run.pbs]",
		"-h -- -q a":      "-h= [-q a]",
		"-q":              "-q needs a value []",
		"-Y --all":        `qsub has no option "-Y" qsub has no option "--all" []`,
	} {
		words, _ := Split(newRange(line))
		options, operands := ParseOptions(words)
		var actual strings.Builder
		for _, option := range options {
			if option.Err != nil {
				fmt.Fprint(&actual, option.Err, " ")
			} else {
				fmt.Fprint(&actual, option.Flag, "=", option.Value.Text, " ")
			}
		}
		fmt.Fprint(&actual, listTexts(operands))
		if actual.String() != expected {
			t.Errorf("%q: actual %q, expected %q", line, actual.String(), expected)
		}
	}
}

func TestParseResources_Separators(t *testing.T) {
	for list, expected := range map[string]string{
		"nodes=2:ppn=8, mem= 1gb": "nodes→2:ppn=8 mem→1gb",
		`other="a,b",x=n[1,2]`:    "other→a,b x→n[1,2]",
		"nodes=1,big":             `"big" is not of the form resource=value`,
		"nodes=1,":                "the list of resources ends with a comma",
	} {
		pairs, err := ParseResources(Word{Text: list, Range: newRange(list)})
		actual := formatPairs(pairs)
		if err != nil {
			actual = err.Error()
		}
		if actual != expected {
			t.Errorf("%q: actual %q, expected %q", list, actual, expected)
		}
	}
}

func TestParseAttribute_Forms(t *testing.T) {
	for text, expected := range map[string][2]string{
		"depend = afterok:1,afterany:2": {"depend", "afterok:1,afterany:2"},
		"x=QOS:high,umask=022":          {"x", "QOS:high,umask=022"},
		"QOS:high":                      {"x", "QOS:high"},
		"depend=":                       {"x", "depend="},
	} {
		pair := ParseAttribute(Word{Text: text, Range: newRange(text)})
		if actual := [2]string{pair.Name.Text, pair.Value.Text}; actual != expected {
			t.Errorf("%s: actual %q, expected %q", text, actual, expected)
		}
	}
}

func TestParseScript_ClassifiesLines(t *testing.T) {
	const text = "#!/bin/sh\n#PBS -l a=1,\\\nb=2\n#pbs -q a\n##PBS -q b\ncd x\n#PBS -q c\ncat <<END\n#PBS -q d\nEND\n"
	script := ParseScript(&diag.File{Name: "job", Text: text})
	actual := fmt.Sprint(script.Directives, script.WrongCaseDirectives, script.FirstCommand, script.LateDirectives)
	if expected := "[job:2] [job:4] job:6 [job:7]"; actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
	if actual := script.Directives[0].Text(); actual != "#PBS -l a=1,\\\nb=2" {
		t.Errorf("the continued directive is %q", actual)
	}
}
