package format

import (
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

func TestEscapeFunctions_UntrustedText(t *testing.T) {
	tests := []struct {
		name            string
		escape          func(string) string
		input, expected string
	}{
		{"terminal escape", SanitizeText, "a\x1b[2J\tb\n", "a\ufffd[2J b\ufffd"},
		{"bidirectional override", SanitizeText, "a\u202eb", "a\ufffdb"},
		{"line feeds", SanitizeLines, "a\r\nb", "a\ufffd\nb"},
		{"formula", EscapeCSVCell, "=1+1", "'=1+1"},
		{"empty cell", EscapeCSVCell, "", ""},
		{"mention", RenderCodeSpan, "@all", "`@all`"},
		{"backticks", RenderCodeSpan, "``a", "``` ``a ```"},
		{"cell separators", EscapeTableCell, `a|b\|c`, `a\|b\\\|c`},
	}
	for _, test := range tests {
		if actual := test.escape(test.input); actual != test.expected {
			t.Errorf("%s: actual %q, expected %q", test.name, actual, test.expected)
		}
	}
}

func TestRenderRoundedDuration_KeepsTwoUnits(t *testing.T) {
	for duration, expected := range map[policy.Duration]string{0: "0s", 3599: "59m59s", 8099: "2h14m", 3*policy.Day + 4*policy.Hour + 3599: "3d4h"} {
		if actual := RenderRoundedDuration(duration); actual != expected {
			t.Errorf("%d seconds: actual %q, expected %q", duration, actual, expected)
		}
	}
}

func TestRenderTable_AlignsNumbersRight(t *testing.T) {
	actual := StripColors(RenderTable([][]string{{"queue", "jobs"}, {"a", "7"}}, 1))
	if expected := "queue  jobs\na         7\n"; actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestRenderExcerpt_TruncatesLongLine(t *testing.T) {
	file := diag.NewFile("maui.cfg", []byte(strings.Repeat("a", 1000)+"XY"+strings.Repeat("b", 1000)))
	actual := StripColors(RenderExcerpt(file.FullRange().Slice(1000, 1002), "label", diag.Error))
	expected := "  --> maui.cfg:1:1001\n   |\n" +
		" 1 | ..." + strings.Repeat("a", 40) + "XY" + strings.Repeat("b", 78) + "...\n" +
		"   | " + strings.Repeat(" ", 43) + "^^ label\n"
	if actual != expected {
		t.Errorf("actual:\n%sexpected:\n%s", actual, expected)
	}
}
