package table

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// formatTable returns the header and each row as cells joined by "|", and then each finding, separated by "; ".
func formatTable(parsed Table, findings diag.Findings) string {
	var lines []string
	for _, row := range append([][]Cell{parsed.Header}, parsed.Rows...) {
		var cells []string
		for _, cell := range row {
			cells = append(cells, cell.Text)
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	for _, finding := range findings {
		lines = append(lines, fmt.Sprintf("%s: %s", finding.Range, finding.Message))
	}
	return strings.Join(lines, "; ")
}

func TestParse_Layouts(t *testing.T) {
	for _, test := range []struct{ name, text, expected string }{
		{name: "commas and padding", text: "Host, cores\r\n n1\u200b , 4\r\n", expected: "Host|cores; n1|4"},
		{name: "semicolons", text: "host;speed\nn1;1,5\n", expected: "host|speed; n1|1,5"},
		{name: "tabs and an empty cell", text: "host\tgpus\tcores\nn1\t\t4\n", expected: "host|gpus|cores; n1||4"},
		{name: "title equal to the key column", text: "Host\n\nhost,cores\nn1,4\n", expected: "host|cores; n1|4"},
		{name: "one column", text: "host\nn1\n", expected: "host; n1"},
		{name: "omitted rows", text: "host,cores\n,\n# a\n\"# b\",1\nhost,cores\nn1\n", expected: "host|cores; n1"},
		{name: "no header", text: "n1,4\n", expected: `; in:1: the file has no header row with the column "host"`},
		{
			name: "unclosed quote", text: "host,cores\nn1,4\n\"n2,4\nn3,4\n",
			expected: `host|cores; n1|4; in:3: invalid CSV: extraneous or missing " in quoted-field`,
		},
	} {
		if actual := formatTable(Parse(diag.Decode("in", test.text), "host")); actual != test.expected {
			t.Errorf("%s: actual %q, expected %q", test.name, actual, test.expected)
		}
	}
}

func TestParse_CellRanges(t *testing.T) {
	parsed, _ := Parse(diag.Decode("in", "title\nhost,note,cores\nn1, \"a \"\"b\"\"\", 4 \n"), "host")
	var actual []string
	for _, cell := range parsed.Rows[0] {
		line, column := cell.Range.Position()
		actual = append(actual, fmt.Sprintf("%d:%d %s", line, column, cell.Range.Text()))
	}
	if expected := `3:1 n1|3:5 "a ""b"""|3:16 4`; strings.Join(actual, "|") != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestNormalizeName_CaseAndSeparators(t *testing.T) {
	if actual := NormalizeName(" Max  Per-User "); actual != "max_per_user" {
		t.Errorf("actual %q, expected max_per_user", actual)
	}
}
