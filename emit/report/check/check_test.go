package check

import (
	"bytes"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// newTestResult returns two equal warnings with message, related locations and a fix, and an error without a location. Their
// file name has characters that the formats must escape. precedingText comes before the warnings' line in that file.
func newTestResult(precedingText, message string) lint.Result {
	file := diag.NewFile("old site/a,b:100%.cfg", []byte(precedingText+"é CPULOAD\n"))
	sourceRange := file.FullRange().Slice(len(precedingText+"é "), len(file.Text)-1)
	finding := diag.Finding{
		Rule: "cpuload-stall", Severity: diag.Warning, Message: message, Range: sourceRange, Help: "use PRIORITY",
		Related: []diag.Related{{Range: sourceRange, Message: "here"}, {Message: "no location"}}, Fix: []diag.Edit{{Range: sourceRange, Text: "PRIORITY"}},
	}
	return lint.Result{Findings: diag.Findings{finding, finding, {Rule: "syntax", Severity: diag.Error, Message: "no location"}}}
}

func TestWriteSARIF_MatchesSchema(t *testing.T) {
	var out bytes.Buffer
	if err := WriteSARIF(&out, newTestResult("", "queue [a](b) {0}"), true, "v1"); err != nil {
		t.Fatal(err)
	}
	log, err := sarif.FromBytes(out.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	run := log.Runs[0] // the library leaves these three empty where the schema has defaults
	run.Language, run.Tool.Driver.Language, run.NewlineSequences = "en-US", "en-US", []string{"\r\n", "\n"}
	if err := log.Validate(); err != nil {
		t.Fatal(err)
	}
	for _, expected := range []string{`"old%20site/a,b:100%25.cfg"`, `"startColumn": 3`, `"endColumn": 10`, `queue \\[a\\](b) {{0}}`, `"insertedContent"`, `"relatedLocations"`, `"help"`} {
		if !strings.Contains(out.String(), expected) {
			t.Errorf("no %s in\n%s", expected, &out)
		}
	}
}

func TestWriteGitHub_EscapesCommands(t *testing.T) {
	var out strings.Builder
	if err := WriteGitHub(&out, newTestResult("", "50%0A\n::error::"), false); err != nil {
		t.Fatal(err)
	}
	expected := "::warning file=old site/a%2Cb%3A100%25.cfg,line=1,col=3,title=cpuload-stall::50%250A\ufffd::error::%0Asee "
	if !strings.HasPrefix(out.String(), expected) {
		t.Errorf("actual %q, expected prefix %q", &out, expected)
	}
}

func TestComputeFingerprints_UniqueAndStable(t *testing.T) {
	before, after := computeFingerprints(newTestResult("", "old message").Findings), computeFingerprints(newTestResult("\n\n", "new message").Findings)
	if before[0] == before[1] || strings.Join(before, " ") != strings.Join(after, " ") {
		t.Errorf("%q became %q", before, after)
	}
}
