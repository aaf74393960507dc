package emit

import (
	"strings"
	"testing"
)

func TestRenderUnifiedDiff_GroupsHunks(t *testing.T) {
	toLines := func(text string) string { return strings.ReplaceAll(text, " ", "\n") }
	for _, test := range []struct{ oldText, newText, expected string }{
		{"a ", "a ", ""},
		{"", "a ", "@@ -0,0 +1,1 @@\n+a\n"},
		{"a b ", "a b", "@@ -1,2 +1,2 @@\n a\n-b\n+b\n\\ No newline at end of file\n"},
		{"a b c d e f g h i ", "x b c d e f g h ", "@@ -1,4 +1,4 @@\n-a\n+x\n b\n c\n d\n@@ -6,4 +6,3 @@\n f\n g\n h\n-i\n"},
		{"a b c d e f g h ", "b c d e f g ", "@@ -1,8 +1,6 @@\n-a\n b\n c\n d\n e\n f\n g\n-h\n"},
	} {
		if actual := strings.TrimPrefix(RenderUnifiedDiff("f", toLines(test.oldText), toLines(test.newText)), "--- f\n+++ f\n"); actual != test.expected {
			t.Errorf("%q to %q:\n%s", test.oldText, test.newText, actual)
		}
	}
}

func TestFormatComment_ReplacesSpecialCharacters(t *testing.T) {
	if actual := FormatComment("é\"; delete queue q\nMAXJOB=1 \\"); actual != "# ? , delete queue q MAXJOB=1  \n" {
		t.Errorf("%q", actual)
	}
}

func TestRenderUnifiedDiff_ReplacesBareCarriageReturn(t *testing.T) {
	const expected = "--- f\n+++ f\n@@ -1,1 +1,2 @@\n a\r\n+b\ufffdc\r\n"
	if actual := RenderUnifiedDiff("f", "a\r\n", "a\r\nb\rc\r\n"); actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}
