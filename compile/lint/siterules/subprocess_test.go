package siterules

import (
	"errors"
	"io"
	"testing"

	"github.com/qpolicy/qpolicy/compile/export"
	"github.com/qpolicy/qpolicy/lang/diag"
)

func TestCheck_SubprocessFails(t *testing.T) {
	t.Cleanup(func() { RunSubprocess = nil })
	file := diag.NewFile("rules.cue", []byte("queue: a: require: enabled: true\nqueue: b: require: enabled: true\n"))
	for output, expected := range map[string]string{
		"..!":  `rule "a" takes too much time or memory, so the site rules were not all checked`,
		"..!.": `rule "a" takes too much time or memory, so the site rules were not all checked`,
		"...":  `the evaluation of rule "b" crashed (signal: killed), so the site rules were not all checked`,
		"":     "the site rules were not checked: signal: killed",
	} {
		RunSubprocess = func(io.Reader) ([]byte, error) { return []byte(output), errors.New("signal: killed") }
		findings := Check([]*diag.File{file}, &export.Site{})
		if len(findings) != 1 || findings[0].Message != expected || findings[0].Severity != diag.Error {
			t.Errorf("output %q: actual %+v, expected the error %s", output, findings, expected)
		}
	}
}
