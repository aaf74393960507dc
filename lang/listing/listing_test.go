package listing

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
)

type parseCase struct{ name, text, expected string }

// formatRecord returns record as "KIND NAME {FIELD=VALUE|FIELD=VALUE}".
func formatRecord(record Record) string {
	var fields []string
	for _, field := range record.Fields {
		fields = append(fields, field.Name+"="+field.Value)
	}
	return fmt.Sprintf("%s %s {%s}", record.Kind, record.Name.Text(), strings.Join(fields, "|"))
}

// runParseCases parses the text of each case as a file named "in". It compares the expected text with the formatRecord of each
// record, followed by any error, joined by "; ".
func runParseCases(t *testing.T, parse func(*diag.File, func(Record)) error, cases []parseCase) {
	t.Helper()
	for _, test := range cases {
		var results []string
		if err := parse(&diag.File{Name: "in", Text: test.text}, func(record Record) { results = append(results, formatRecord(record)) }); err != nil {
			results = append(results, err.Error())
		}
		if actual := strings.Join(results, "; "); actual != test.expected {
			t.Errorf("%s: actual %q, expected %q", test.name, actual, test.expected)
		}
	}
}

func TestParse_TextListings(t *testing.T) {
	runParseCases(t, func(file *diag.File, visit func(Record)) error {
		for _, record := range Parse(file) {
			visit(record)
		}
		return nil
	}, []parseCase{
		{name: "queue and server", text: "Queue: a\n  started = True\n\nServer head\n  x = 1\n", expected: "queue a {started=True}; server head {x=1}"},
		{name: "quoted, with prose", text: "Hello\n> n1\n>  state = free\n\nThanks\n", expected: "node n1 {state=free}"},
		{name: "wrapped by Torque", text: "Queue: a\n  acl_users = an\n\ta,bob\n", expected: "queue a {acl_users=ana,bob}"},
		{name: "wrapped inside a status item", text: "n1\n  state = free\n  status = a=1,physm\nem=4kb,x=1\n", expected: "node n1 {state=free|status=a=1,physmem=4kb,x=1}"},
		{name: "wrapped at a space", text: "n1\n  state = free\n  note = bad\nDIMM\n  gpus = 0\n", expected: "node n1 {state=free|note=bad DIMM|gpus=0}"},
		{name: "concatenated outputs", text: "n1\n  state = free\n  gpus = 0n2\n  state = down\n", expected: "node n1 {state=free|gpus=0}; node n2 {state=down}"},
		{name: "ellipsis before a name", text: "...n9\n\n  np = 8\n", expected: "node n9 {np=8}"},
	})
}

func TestParseXML_Documents(t *testing.T) {
	runParseCases(t, func(file *diag.File, visit func(Record)) error {
		records, err := ParseXML(file)
		for _, record := range records {
			visit(record)
		}
		return err
	}, []parseCase{
		{name: "node", text: "<Data><Node><name>n1</name><note>a & b\nc</note></Node></Data>", expected: "node n1 {note=a & b c}"},
		{
			name: "queue file", text: "<queue><name>a</name><type>1</type><attributes><resources_max><mem>1gb</mem></resources_max></attributes></queue>",
			expected: "queue a {resources_max.mem=1gb}",
		},
		{name: "not XML", text: "n1", expected: "in: not in one of Torque's XML forms"},
		{name: "deep nesting", text: "<Data>" + strings.Repeat("<a>", 40) + "</a>", expected: "in:1: elements are nested more than 32 deep"},
	})
}

func TestParseJobs_TextAndXML(t *testing.T) {
	runParseCases(t, ParseJobs, []parseCase{
		{name: "two jobs", text: "Job Id: 1\n    queue = a\n\nJob Id: 2\n    queue = b\nThanks\n", expected: "job 1 {queue=a}; job 2 {queue=b}"},
		{name: "wrapped by qstat", text: "Job Id: 1\n    comment = a\n\tb = c\n    queue = q\n", expected: "job 1 {comment=ab = c|queue=q}"},
		{name: "every field after a tab", text: "Job Id: 1\n\tqueue = q\n\teuser = u\n", expected: "job 1 {queue=q|euser=u}"},
		{name: "prompt ends the job", text: "Job Id: 1\n    queue = q\n$ ls\n    euser = u\n", expected: "job 1 {queue=q}"},
		{
			name: "XML", text: "<Data><Job><Job_Id>1</Job_Id><Job_Name>a<b&amp;</Job_Name><Resource_List><mem>1gb</mem></Resource_List></Job></Data>",
			expected: "job 1 {Job_Name=a<b&|Resource_List.mem=1gb}",
		},
		{name: "truncated XML", text: "<Data><Job><Job_Id>1</Job_Id></Job><Job><Job_Id>2", expected: "job 1 {}; in:1: the XML job list is truncated"},
	})
}
