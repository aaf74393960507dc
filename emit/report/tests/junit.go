package tests

import (
	"encoding/xml"
	"io"

	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/verify"
)

type junitCounts struct {
	Name         string `xml:"name,attr"`
	TestCount    int    `xml:"tests,attr"`
	FailureCount int    `xml:"failures,attr"`
	ErrorCount   int    `xml:"errors,attr"`
}

type junitSuite struct {
	junitCounts
	Cases  []junitCase `xml:"testcase"`
	Output string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Line    int           `xml:"line,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",cdata"`
}

// WriteJUnit writes the results as JUnit XML. An unknown result is an error, since CI services count a skipped
// test as a success.
func (r Report) WriteJUnit(w io.Writer) error {
	counts := junitCounts{
		Name:         "qpolicy",
		TestCount:    len(r.Results),
		FailureCount: r.CountTests(verify.Failed),
		ErrorCount:   r.CountTests(verify.Unknown),
	}
	suite := junitSuite{junitCounts: counts, Cases: format.MapSlice(r.Results, r.newJUnitCase), Output: r.renderCoverage()}
	document, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suite junitSuite `xml:"testsuite"`
	}{junitCounts: counts, Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(document)+"\n")
	return err
}

// newJUnitCase returns the testcase element of result: with a failure if it failed, an error if it is unknown, and
// otherwise its notes as output.
func (r Report) newJUnitCase(result *verify.Result) junitCase {
	location := format.NewLocation(result.Test.Range)
	testCase := junitCase{Name: format.SanitizeText(result.Test.Name), Class: location.File, File: location.File, Line: location.Line}
	details := format.StripColors(r.renderDetails(result))
	switch result.Status() {
	case verify.Failed:
		testCase.Failure = &junitProblem{Message: format.SanitizeText(result.Failures[0].Message), Text: details}
	case verify.Unknown:
		testCase.Error = &junitProblem{Message: "unknown: " + format.SanitizeText(result.Limitations[0].Message), Text: details}
	case verify.Passed:
		testCase.Output = details
	}
	return testCase
}
