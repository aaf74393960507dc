package sbatch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
)

// parseLine returns the options and the operands of shell-quoted arguments.
func parseLine(t *testing.T, line string) ([]Option, []qsub.Word) {
	t.Helper()
	words, err := qsub.Split((&diag.File{Text: line}).FullRange())
	if err != nil {
		t.Fatal(err)
	}
	return ParseOptions(words)
}

func TestParseOptions_SeparatesOptionsValuesAndOperands(t *testing.T) {
	// An option is "name=value", a rejected one is its error, and an operand is "<text>".
	for line, expected := range map[string]string{
		"--nodes=2 --time 5":    "nodes=2|time=5",
		"-N2 -t 5":              "nodes=2|time=5",
		"-HvN2":                 "hold=|verbose=|nodes=2",
		"-Ht 5":                 "hold=|time=5",
		"--part=a":              "partition=a",
		"--mem=1 --mem-per-c=2": "mem=1|mem-per-cpu=2",
		"--comment=a=b --qos=":  "comment=a=b|qos=",
		"-J --hold":             "job-name=--hold",
		"--exclusive=user":      "exclusive=user",
		"--exclusive user":      "exclusive=|<user>",
		"-koff -k off":          "no-kill=off|no-kill=|<off>",
		"-H job.sh -N2":         "hold=|<job.sh>|<-N2>",
		"-H -- -N2":             "hold=|<-N2>",
		"- -H":                  "<->|<-H>",
		"--node=1 -H":           "--node is ambiguous: it abbreviates --nodefile,--nodelist,--nodes|hold=",
		"--hold=yes":            "--hold takes no value",
		"--time":                "--time needs a value",
		"-t":                    "--time needs a value",
		"-HZv -O":               "hold=|sbatch has no option -Z|overcommit=",
		"--image=x":             "sbatch has no option --image",
	} {
		options, operands := parseLine(t, line)
		var items []string
		for _, option := range options {
			if option.Err != nil {
				items = append(items, option.Err.Error())
			} else {
				items = append(items, option.Name+"="+option.Value.Text)
			}
		}
		for _, operand := range operands {
			items = append(items, "<"+operand.Text+">")
		}
		if actual := strings.Join(items, "|"); actual != expected {
			t.Errorf("%s:\nexpected %q\nactual   %q", line, expected, actual)
		}
	}
}

func TestParseOptions_KeepsSourceRanges(t *testing.T) {
	options, _ := parseLine(t, "--nodes=2 -t  5 -pbatch")
	var actual []string
	for _, option := range options {
		actual = append(actual, option.Range.Text(), option.Value.Range.Text())
	}
	if expected := []string{"--nodes=2", "2", "-t  5", "5", "-pbatch", "batch"}; !slices.Equal(actual, expected) {
		t.Errorf("expected %q, got %q", expected, actual)
	}
}

func TestParseOptions_SuggestsOnlyCloseMatch(t *testing.T) {
	for line, expected := range map[string]string{"--partiton=a": "partition", "--apptainer-image=x": ""} {
		options, _ := parseLine(t, line)
		if unknown, isUnknown := errors.AsType[*UnknownOptionError](options[0].Err); !isUnknown || unknown.ClosestMatch != expected {
			t.Errorf("%s: the error is %#v, expected an unknown option with the closest match %q", line, options[0].Err, expected)
		}
	}
}

func TestParseOptions_ResolvesEveryNameAndLetter(t *testing.T) {
	for _, entry := range listDefinitions() {
		spellings := []string{"--" + entry.name}
		if entry.letter != "" {
			spellings = append(spellings, "-"+entry.letter)
		}
		for _, spelling := range spellings {
			if options, _ := parseLine(t, spelling+" x"); options[0].Name != entry.name || options[0].Err != nil {
				t.Errorf("%s is parsed as --%s with error %v, expected --%s", spelling, options[0].Name, options[0].Err, entry.name)
			}
		}
	}
}

// listLineNumbers returns the line number of each valid range.
func listLineNumbers(ranges ...diag.Range) (numbers []int) {
	for _, location := range ranges {
		if location.IsValid() {
			number, _ := location.Position()
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func TestParseScript_ClassifiesLines(t *testing.T) {
	for _, test := range []struct {
		text                                              string
		directives, firstCommand, late, misspelt, foreign []int
	}{
		{text: ""},
		{text: "#!/bin/sh\n#SBATCH -N2\n\n# comment\n#SBATCH -t5\ndate\nid", directives: []int{2, 5}, firstCommand: []int{6}},
		{text: "date\n#SBATCH -N2\n #SBATCH -t5\n#PBS -q a", firstCommand: []int{1}, late: []int{2}},
		{text: "date\n#SBATCH -N2\ncat <<EOF\n#SBATCH -t5\nEOF", firstCommand: []int{1}, late: []int{2}},
		{text: " #SBATCH -N2\n#sbatch -t5\n##SBATCH -H\n# SBATCH -H", misspelt: []int{1, 2}},
		{text: "#SBATCH -N2\n#BSUB -n 2\n#PBS -q a", directives: []int{1}, foreign: []int{2}},
	} {
		script := ParseScript(&diag.File{Text: test.text})
		actual := fmt.Sprint(listLineNumbers(script.Directives...), listLineNumbers(script.FirstCommand), listLineNumbers(script.LateDirectives...),
			listLineNumbers(script.MisspeltDirectives...), listLineNumbers(script.ForeignDirective))
		if expected := fmt.Sprint(test.directives, test.firstCommand, test.late, test.misspelt, test.foreign); actual != expected {
			t.Errorf("%q: the lines are %s, expected %s", test.text, actual, expected)
		}
	}
}

func TestHasDirective_RequiresFirstColumn(t *testing.T) {
	for text, expected := range map[string]bool{"#SBATCH -H": true, "date\n#SBATCH -H": true, " #SBATCH -H": false, "##SBATCH -H": false, "": false} {
		if actual := HasDirective(text); actual != expected {
			t.Errorf("%q: expected %t, got %t", text, expected, actual)
		}
	}
}

func TestSplitDirective_QuotesEscapesAndComments(t *testing.T) {
	for text, expected := range map[string]string{
		"":                        "",
		" -N 2\t-H":               "-N|2|-H",
		` -J "a b" -C 'x"y'`:      `-J|a b|-C|x"y`,
		` --comment=a\ b\#c`:      "--comment=a b#c",
		" -t 5#comment":           "-t|5",
		" -J '#1' # it's a label": "-J|#1",
		" -o $HOME/* ''":          "-o|$HOME/*|",
		` -H\`:                    "-H",
		" -J 'a":                  "the quote ' is not closed",
	} {
		words, err := SplitDirective((&diag.File{Text: Prefix + text}).FullRange())
		var items []string
		for _, word := range words {
			items = append(items, word.Text)
		}
		if err != nil {
			items = append(items, err.Error())
		}
		if actual := strings.Join(items, "|"); actual != expected {
			t.Errorf("%q: expected %q, got %q", text, expected, actual)
		}
	}
}
