package slurm

import "testing"

func TestQuoteForLua_Escapes(t *testing.T) {
	for text, expected := range map[string]string{
		`it's 100% ]] --`: `"it's 100% ]] --"`,
		`a"b\`:            `"a\034b\092"`,
		"a\n1":            `"a\0101"`,
		"é":               `"\195\169"`,
	} {
		if actual := quoteForLua(text); actual != expected {
			t.Errorf("%q is %s, expected %s", text, actual, expected)
		}
	}
}
