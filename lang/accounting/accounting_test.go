package accounting

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const sampleLog = `20240304:03/04/2024 12:00:00;E;7.head;user=ana account="a; b=c" jobname=my job start=10 end=20 Resource_List.nodes=1:ppn=2 Exit_status=-3` +
	"\r\n\n03/04/2024 12:00:01;R;7.head;\n13/04/2024 12:00:00;Q;8.head;\n03/04/2024 12:00:02;E;9.head;end=soon"

func TestRecords_LineHandling(t *testing.T) {
	for _, test := range []struct {
		name, log string
		expected  []string
	}{
		{name: "one record", log: "03/04/2024 12:00:01;R;7.head;\n", expected: []string{"1 1709553601 R 7.head "}},
		{name: "grep prefix, CRLF and a blank line", log: "\r\n20240304:03/04/2024 12:00:01;Q;7;a=b\r\n", expected: []string{"2 1709553601 Q 7 a=b"}},
		{name: "wrapped record", log: "03/04/2024 12:00:01;E;7;a=b\nc=d\n> e=f", expected: []string{"1 1709553601 E 7 a=b c=d e=f"}},
		{
			name: "invalid date", log: "13/04/2024 12:00:00;Q;8;\n03/04/2024 12:00:01;Q;9;",
			expected: []string{"1 not an accounting record", "2 1709553601 Q 9 "},
		},
	} {
		var actual []string
		for record, err := range Records(strings.NewReader(test.log)) {
			if err != nil {
				actual = append(actual, fmt.Sprint(record.Line, " ", err))
			} else {
				actual = append(actual, fmt.Sprintf("%d %d %c %s %s", record.Line, record.Clock, record.Kind, record.ID, record.Message))
			}
		}
		if !slices.Equal(actual, test.expected) {
			t.Errorf("%s: actual %q, expected %q", test.name, actual, test.expected)
		}
	}
}

func TestParseRun_QuotedAndUnknownFields(t *testing.T) {
	firstLine, _, _ := strings.Cut(sampleLog, "\r")
	record, _ := Parse(firstLine)
	expected := Run{User: "ana", Account: "a; b=c", StartTime: 10, EndTime: 20, Failed: true, Resources: []Resource{{Name: "nodes", Value: "1:ppn=2"}}}
	if actual, err := record.ParseRun(); err != nil || !reflect.DeepEqual(actual, expected) {
		t.Errorf("actual %+v, %v; expected %+v", actual, err, expected)
	}
}

func TestParseRun_InvalidTime(t *testing.T) {
	if _, err := (Record{Message: "end=soon"}).ParseRun(); err == nil {
		t.Error("expected an error for end=soon")
	}
}

func FuzzRecords(f *testing.F) {
	f.Add(sampleLog)
	f.Fuzz(func(t *testing.T, text string) {
		for record, err := range Records(strings.NewReader(text)) {
			if (err == nil) != (record.ID != "") {
				t.Errorf("record %+v has error %v", record, err)
			}
			for name, value := range record.Fields() {
				for word := range strings.SplitSeq(value, " ") { // a space may replace the newline of a wrapped record
					if !strings.Contains(text, name+"=") || !strings.Contains(text, word) {
						t.Errorf("%q=%q is not in the log", name, value)
					}
				}
			}
		}
	})
}
