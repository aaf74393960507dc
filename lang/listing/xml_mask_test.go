package listing

import (
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
)

func TestParseXML_PreservesArbitraryBytesInNote(t *testing.T) {
	for printed, expected := range map[string]string{
		"disque d\xe9fectueux":  "disque d\xe9fectueux",
		"\x1b[31m&lt;failed":    "\x1b[31m<failed",
		"\uffff \x01":           "\uffff \x01",
		"&amp;#1;":              "&#1;",
		"&#1;":                  "\x01",
		"load < 3 & <b>offline": "load < 3 & <b>offline",
	} {
		text := "<Data><Node><name>n1</name><note>" + printed + "</note></Node><Node><name>n2</name><np>4</np></Node></Data>"
		records, err := ParseXML(diag.Decode("pbsnodes", text))
		if err != nil || len(records) != 2 {
			t.Errorf("note %q: %d records and error %v, expected 2 records", printed, len(records), err)
		} else if actual := records[0].Fields[0].Value; actual != expected {
			t.Errorf("note is %q, expected %q", actual, expected)
		}
	}
}

// TestParseJobs_ContinuesAfterMalformedJob parses jobs whose resource names break the XML. Torque 4.2.10 prints the name
// of an unknown resource as a tag, without escaping.
func TestParseJobs_ContinuesAfterMalformedJob(t *testing.T) {
	formatJob := func(id, resource string) string {
		return "<Job><Job_Id>" + id + "</Job_Id><Resource_List><" + resource + ">1</" + resource + "></Resource_List><b>x</b></Job>"
	}
	for _, resource := range []string{"/Job", "x/", "/Resource_List", "a></a><b", "a></a><c"} {
		text := "<Data>" + formatJob("1", resource) + formatJob("2", "mem") + formatJob("3", resource) + "</Data>\n"
		var actual []string
		err := ParseJobs(diag.Decode("qstat", text), func(job Record) {
			if !job.Malformed.IsValid() {
				actual = append(actual, job.Name.Text())
			} else {
				actual = append(actual, job.Name.Text()+" malformed")
			}
		})
		if expected := []string{"1 malformed", "2", "3 malformed"}; err != nil || !slices.Equal(actual, expected) {
			t.Errorf("resource %q: jobs are %q with error %v, expected %q", resource, actual, err, expected)
		}
		truncated := text[:strings.LastIndex(text, "</Job>")]
		if err := ParseJobs(diag.Decode("qstat", truncated), func(Record) {}); err == nil {
			t.Errorf("resource %q: no error for truncated output", resource)
		}
	}
}
