package mom

import (
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
)

func TestParse_Lines(t *testing.T) {
	longestValue := strings.Repeat("x", MaxLineLength-len("$usecp "))
	for _, test := range []struct {
		input, name, value string
		isTruncated        bool
	}{
		{input: "# comment\n\n  $pbsserver\thead # server\r\n", name: "$pbsserver", value: "head"},
		{input: "$loglevel=3", name: "$loglevel", value: "=3"},
		{input: "size[fs=/tmp]", name: "size", value: "[fs=/tmp]"},
		{input: "```\n$nospool_dir_list\n```", name: "$nospool_dir_list"},
		{input: "$usecp " + longestValue + " # comment", name: "$usecp", value: longestValue},
		{input: "$usecp " + longestValue + "x", name: "$usecp", value: longestValue + "x", isTruncated: true},
	} {
		lines := Parse(diag.Decode("config", test.input))
		if len(lines) != 1 {
			t.Errorf("%q: %d lines, expected 1", test.input, len(lines))
			continue
		}
		if line := lines[0]; line.Name.Text() != test.name || line.Value.Text() != test.value || line.IsTruncated != test.isTruncated {
			t.Errorf("%q: name %q, value %q, truncated %v", test.input, line.Name.Text(), line.Value.Text(), line.IsTruncated)
		}
	}
}
