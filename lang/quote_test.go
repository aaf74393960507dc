package lang

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/lang/diag"
)

func TestQuote_RoundTripsAnyBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expected := string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + "\\x41 \u0085\ufffd\"\n"
		literal := Quote(expected)
		if _, findings := Parse(diag.Decode("policy", "comment = "+literal)); len(findings) > 0 {
			t.Fatalf("%s: %s", literal, findings[0].Message)
		}
		if actual, ok := unquote(literal); !ok || actual != expected {
			t.Fatalf("unquote(%s) = %q, expected %q", literal, actual, expected)
		}
	})
}

func TestUnquote_InvalidEscape(t *testing.T) {
	for _, literal := range []string{`"\n"`, `"\x4"`, `"\xzz"`, `"\101"`, `"\u0041"`} {
		if actual, ok := unquote(literal); ok {
			t.Errorf("unquote(%s) = %q, expected a failure", literal, actual)
		}
	}
}
