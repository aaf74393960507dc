package slurmconf

import (
	"fmt"
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// listPairs returns each pair of text as "key operator value @source text of the value", and then the rest of each line.
func listPairs(text string) (items []string) {
	for line := range Lines(&diag.File{Text: text}) {
		for pair, rest, ok := CutPair(line); ok; pair, rest, ok = CutPair(line) {
			items = append(items, fmt.Sprintf("%s %s %s @%s", pair.Key.Text, pair.Operator.Text, pair.Value.Text, pair.Value.Range.Text()))
			line = rest
		}
		if !line.IsBlank() {
			items = append(items, "rest "+line.Trim().Range.Text())
		}
	}
	return items
}

func TestCutPair_KeepsSourceRanges(t *testing.T) {
	for text, expected := range map[string][]string{
		"A=1 B = 2 # C=3\r\n\n  D+=4":    {"A = 1 @1", "B = 2 @2", "D += 4 @4"},
		"A= B=1":                         {"A = B=1 @B=1"},
		"A=\nB:1":                        {"rest A=", "rest B:1"},
		`A="x y" B="" C="x"y`:            {"A = x y @x y", "B =  @", `C = "x"y @"x"y`},
		`A="x y"z`:                       {`A = "x @"x`, `rest y"z`},
		`A=x\#y\\#z`:                     {`A = x#y\ @x\#y\\`},
		"A=x\\ \r\ny \\ # comment\n B=2": {"A = xy @x\\ \r\ny", "B = 2 @2"},
		"A=1 # comment \\\nB":            {"A = 1 @1", "rest B"},
		"\\\nA=1\\":                      {"A = 1 @1"},
	} {
		if actual := listPairs(text); !slices.Equal(actual, expected) {
			t.Errorf("%q:\nexpected %q\nactual   %q", text, expected, actual)
		}
	}
}

func TestItems_SplitsOutsideBrackets(t *testing.T) {
	var actual []string
	for item := range NewSpan("n[1,2],,gpu:2(S:0,1),x,", diag.Range{}).Items() {
		actual = append(actual, item.Text)
	}
	if expected := []string{"n[1,2]", "gpu:2(S:0,1)", "x"}; !slices.Equal(actual, expected) {
		t.Errorf("expected %q, got %q", expected, actual)
	}
}

func TestParseTime_EveryForm(t *testing.T) {
	const invalid = -1
	for text, expected := range map[string]int64{
		"2": 120, "2:3": 123, "1:2:3": 3723, "1-2": 93600, "1-2:3": 93780, "1-2:3:4": 93784, "1-": 86400,
		"": invalid, "-1": invalid, "1:2:3:4": invalid, "1:2-3": invalid, "4h": invalid, "1::2": invalid,
	} {
		if actual, ok := ParseTime(text); ok != (expected != invalid) || ok && actual != expected {
			t.Errorf("%q: expected %d, got %d, %t", text, expected, actual, ok)
		}
	}
}

func TestParseCount_Suffixes(t *testing.T) {
	const invalid = -1
	for text, expected := range map[string]int64{"4": 4, "2k": 2048, "2KiB": 2048, "2MB": 2_000_000, "100G": 100 << 30, "2080ti": invalid, "2x": invalid, "k": invalid} {
		if actual, ok := ParseCount(text); ok != (expected != invalid) || ok && actual != expected {
			t.Errorf("%q: expected %d, got %d, %t", text, expected, actual, ok)
		}
	}
}
