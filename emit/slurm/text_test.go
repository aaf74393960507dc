package slurm

import "testing"

func TestFormatCells_EscapeMarkdown(t *testing.T) {
	if actual, expected := formatCodeCell("a|`b`"), "`` a\\|`b` ``"; actual != expected {
		t.Errorf("code: actual %s, expected %s", actual, expected)
	}
	if actual, expected := formatTextCell("a|<b> [c](d) `"), "a\\|\\<b> \\[c](d) \\`"; actual != expected {
		t.Errorf("prose: actual %s, expected %s", actual, expected)
	}
}
