package swf

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

const sampleLine = " 7\t60 5 100 8 99.6 -1 8 600 -1 1 3 4 -1 2 -1 -1 -1\r"

func TestParse_ValidRecord(t *testing.T) {
	expected := Record{7, 60, 5, 100, 8, 100, -1, 8, 600, -1, 1, 3, 4, -1, 2, -1, -1, -1}
	if actual, err := Parse(sampleLine); err != nil || actual != expected {
		t.Errorf("actual %v, %v; expected %v", actual, err, expected)
	}
}

func TestParse_InvalidRecords(t *testing.T) {
	for _, line := range []string{
		"", "1 2 3", sampleLine + " 0", strings.Replace(sampleLine, "60 ", "NaN ", 1), strings.Replace(sampleLine, "60 ", "1e99 ", 1),
	} {
		if _, err := Parse(line); !errors.Is(err, ErrSyntax) {
			t.Errorf("Parse(%q): error %v, expected ErrSyntax", line, err)
		}
	}
}

func TestCountMissingFields_PartialLines(t *testing.T) {
	for line, expected := range map[string]int{"": 18, "1 2.5 -1": 15, sampleLine: 0, sampleLine + " 0": -1, "1 two": -1} {
		if actual := CountMissingFields(line); actual != expected {
			t.Errorf("CountMissingFields(%q) = %d, expected %d", line, actual, expected)
		}
	}
}

func TestParseComment_LabelAndValue(t *testing.T) {
	for line, expected := range map[string]string{"  ; StartTime: 14:00:31 ": "StartTime|14:00:31|true", "": "||true", "1 2": "||false"} {
		label, value, ok := ParseComment(line)
		if actual := fmt.Sprintf("%s|%s|%v", label, value, ok); actual != expected {
			t.Errorf("ParseComment(%q) = %s, expected %s", line, actual, expected)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sampleLine)
	f.Fuzz(func(t *testing.T, line string) {
		expected, err := Parse(line)
		if err != nil {
			return
		}
		if actual, _ := Parse(strings.Trim(fmt.Sprint(expected), "[]")); actual != expected {
			t.Errorf("%v is parsed back as %v", expected, actual)
		}
	})
}
