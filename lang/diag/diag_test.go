package diag

import (
	"slices"
	"testing"
)

func listTexts(ranges []Range) []string {
	var out []string
	for _, r := range ranges {
		out = append(out, r.Text())
	}
	return out
}

func TestNewFile_DecodesLineEndingsAndByteOrderMarks(t *testing.T) {
	for raw, mark := range map[string]ByteOrderMark{
		"a b\nc":                             NoByteOrderMark,
		"a b\r\nc\r\n":                       NoByteOrderMark,
		"\xef\xbb\xbfa b\nc\n":               UTF8,
		"\xff\xfea\x00 \x00b\x00\n\x00c\x00": UTF16LE,
	} {
		file := NewFile("f", []byte(raw))
		if actual := listTexts(slices.Collect(file.Lines())); !slices.Equal(actual, []string{"a b", "c"}) || file.ByteOrderMark != mark {
			t.Errorf("%q: lines %q, mark %q", raw, actual, file.ByteOrderMark)
		}
	}
}

func TestRange_KeepsPositionWhenSplit(t *testing.T) {
	file := NewFile("nodes", []byte("first\r\n\té np=8  ib \r\n"))
	fields := slices.Collect(file.Lines())[1].Trim().Fields()
	_, value, _ := fields[1].Cut("=")
	if line, column := value.Position(); line != 2 || column != 7 || value.Text() != "8" {
		t.Errorf("%q at %d:%d", value.Text(), line, column)
	}
	if actual := value.Line().Text(); actual != "\té np=8  ib " || value.String() != "nodes:2" {
		t.Errorf("line %q at %s", actual, value)
	}
}

func TestFindClosestMatch_AcceptsSmallEditDistances(t *testing.T) {
	known := []string{"walltime", "nodes", "gpunode", "ib"}
	for word, expected := range map[string]string{"waltime": "walltime", "ndoes": "nodes", "IB": "ib", "gpunodes": "gpunode", "memory": "", "xy": ""} {
		if actual := FindClosestMatch(word, known); actual != expected {
			t.Errorf("FindClosestMatch(%q) = %q, expected %q", word, actual, expected)
		}
	}
}
