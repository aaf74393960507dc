package lang

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/lang/diag"
)

func newFile(text string) *diag.File { return diag.NewFile("t.qp", []byte(text)) }

func TestParse_ReportsEveryError(t *testing.T) {
	for text, expected := range map[string][]string{
		"a {\n  b =\n  c = 4 h\n  d = 'x'\n  e = 1\n}":   {"2: b has no value", `3: unexpected "h"`, "4: unexpected '"},
		"a {\n  b = [x, y\n  c = n[1-2]\n}":              {"2: this [ is never closed", `3: unexpected "["`},
		"a {\n  b = 1\n\nc {\n  d = \"x\n}\n":            {"1: this { is never closed", "5: this string is not closed"},
		"a { b = { c = 1 } }\n}\nd = 1..":                {"1: a block takes no =", "2: this } has no matching {", `3: expected a value after ".."`},
		"a = \"\\n\"\nb c":                               {"1: this string contains an unknown escape", `2: expected = or { after "b"`},
		strings.Repeat("a {", 100_000):                   {"1: blocks nest more than 32 deep"},
		"// note\na = 1":                                 {`1: expected a key, found "//"`},
		"a extends b {}\nc extends {}\nd e extends f {}": nil,
	} {
		_, findings := Parse(newFile(text))
		var actual []string
		for _, f := range findings {
			line, _ := f.Range.Position()
			actual = append(actual, fmt.Sprintf("%d: %s", line, f.Message))
		}
		if !slices.Equal(actual, expected) {
			t.Errorf("%.60q:\nactual   %q\nexpected %q", text, actual, expected)
		}
	}
}

func TestFormat_AlignsAndKeepsComments(t *testing.T) {
	actual, findings := Format(newFile("\xef\xbb\xbf\r\n# top \r\n\r\n\r\nq  x{a=1,long=[ a,b .. c, ]#why\r\n\r\n\tm{x=1,y=2,}\r\nl=[a,b # first\n c]\n # last\n\n}"))
	expected := "# top\n\nq x {\n  a    = 1\n  long = [a, b..c] #why\n\n  m { x = 1, y = 2 }\n  l = [\n    a, b, # first\n    c,\n  ]\n  # last\n}\n"
	if actual != strings.ReplaceAll(expected, "\n", "\r\n") {
		t.Errorf("actual %v\n%s", findings, actual)
	}
}

// formatTree returns the syntax tree as text, without layout. It omits the Names of a block.
func formatTree(items []*Item) string {
	var text strings.Builder
	writeAtom := func(a *Atom) {
		text.WriteString(" ")
		if a != nil {
			text.WriteString(a.Range.Text())
		}
	}
	for _, item := range items {
		writeAtom(&item.Key)
		writeAtom(item.Name)
		writeAtom(item.Parent)
		if item.Value != nil {
			fmt.Fprint(&text, "=", item.Value.IsList)
			for _, term := range item.Value.Terms {
				writeAtom(&term.Atom)
				writeAtom(term.To)
			}
		}
		text.WriteString("{" + formatTree(item.Items) + "}")
	}
	return text.String()
}

// drawItems returns the text of up to three random assignments and blocks, in a random layout. depth is the number of
// enclosing blocks.
func drawItems(t *rapid.T, depth int) string {
	drawOne := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "") }
	drawSeparator := func() string { return drawOne(",", " , ", "\n", "\r\n\n\n", " # c\n", ",# c\n\n# c\n", "\n,") }
	drawTerm := func() string { return drawOne("a", `"x # \" y"`, "08:00 .. 18:00", "-5") }
	text := drawOne("", " ", drawSeparator())
	for range rapid.IntRange(0, 3).Draw(t, "") {
		text += drawOne("k", "longer", `"K[1]"`)
		switch form := drawOne("term", "list", "block"); {
		case form == "block" && depth < 3:
			text += drawOne("", " n", " n extends t") + "{" + drawItems(t, depth+1) + "}"
		case form == "list":
			text += "=[" + drawOne("", "\n", " # c\n") + drawOne("", drawTerm(), drawTerm()+drawSeparator()+drawTerm()+drawOne("", drawSeparator())) + "]"
		default:
			text += drawOne("=", "\t= ") + drawTerm()
		}
		text += drawSeparator()
	}
	return text
}

func TestFormat_IsIdempotentAndPreservesTree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := drawItems(t, 0)
		once, findings := Format(newFile(text))
		twice, _ := Format(newFile(once))
		before, _ := Parse(newFile(text))
		after, _ := Parse(newFile(once))
		if findings != nil || once != twice || formatTree(before) != formatTree(after) || strings.Count(text, "# c") != strings.Count(once, "# c") {
			t.Fatalf("%v\n%s\n---\n%s\n---\n%s", findings, text, once, twice)
		}
	})
}

func TestFormat_RandomTokens(t *testing.T) {
	tokens := rapid.SampledFrom([]string{"a ", "extends ", `"s"`, `"`, "{", "}", "[", "]", "=", ",", "..", "\n", "#", "é"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(tokens).Draw(t, ""), "")
		if once, findings := Format(newFile(text)); findings == nil {
			if twice, _ := Format(newFile(once)); twice != once {
				t.Fatalf("%q, then %q", once, twice)
			}
		}
	})
}

func TestFormat_ConstantsAndListsOfNames(t *testing.T) {
	const expected = "group [a, $b] extends t { share = $s }\nuser $staff { hours = $from..$to }\n"
	actual, findings := Format(&diag.File{Text: "group[ a,$b ]extends t{share=$s}\nuser   $staff{hours=$from .. $to}"})
	if actual != expected {
		t.Errorf("%q %v, expected %q", actual, findings, expected)
	}
}
