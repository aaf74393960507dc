package scan

import (
	"math"
	"testing"
)

type cutResult struct {
	value int64
	rest  string
	ok    bool
}

func TestCutUnsigned_Prefixes(t *testing.T) {
	for text, expected := range map[string]cutResult{
		"010gb":                {value: 10, rest: "gb", ok: true},
		"-1":                   {rest: "-1"},
		"":                     {},
		"99999999999999999999": {value: math.MaxInt64},
	} {
		var actual cutResult
		actual.value, actual.rest, actual.ok = CutUnsigned(text)
		if actual != expected {
			t.Errorf("CutUnsigned(%q) = %+v, expected %+v", text, actual, expected)
		}
	}
}

func TestCutInteger_BaseZero(t *testing.T) {
	for text, expected := range map[string]cutResult{
		"-12k":                  {value: -12, rest: "k", ok: true},
		"0109":                  {value: 8, rest: "9", ok: true},
		"0X1fg":                 {value: 31, rest: "g", ok: true},
		"+x":                    {rest: "x"},
		"-99999999999999999999": {value: math.MinInt64, ok: true},
	} {
		var actual cutResult
		actual.value, actual.rest, actual.ok = CutInteger(text, 0)
		if actual != expected {
			t.Errorf("CutInteger(%q, 0) = %+v, expected %+v", text, actual, expected)
		}
	}
}

func TestIsDigits_WholeText(t *testing.T) {
	for text, expected := range map[string]bool{"007": true, "": false, "1a1": false, "-1": false, "１": false} {
		if actual := IsDigits(text); actual != expected {
			t.Errorf("IsDigits(%q) = %v, expected %v", text, actual, expected)
		}
	}
}
