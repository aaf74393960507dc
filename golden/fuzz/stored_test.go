package fuzz

import (
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/filtercache"
	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/engine/compare/gate"
	"github.com/qpolicy/qpolicy/engine/submitfilter"
	"github.com/qpolicy/qpolicy/policy"
)

// FuzzDigest reads each input as the submit filter's stored copy of a site, checks a job against it, and writes it again.
func FuzzDigest(f *testing.F) {
	addSeeds(f, []source.FileType{source.Maui}, func(_ uint8, text string) {
		if site, err := compile.LoadInputs(addToValidSite(source.Maui, text)); err == nil {
			if stored, err := filtercache.Write(site.Cluster); err == nil {
				f.Add(stored)
			}
		}
	})
	request, err := job.ParseArgs([]string{"-l", "nodes=2:ppn=9:ib,walltime=1:00:00"})
	if err != nil {
		f.Fatal(err)
	}
	request.Identity = policy.Identity{User: "ann", Groups: []string{"staff"}}
	f.Fuzz(func(t *testing.T, text string) {
		cluster, err := filtercache.Read([]byte(text))
		if err != nil {
			return
		}
		submitfilter.CheckSubmission(cluster, request, "")
		if _, err := filtercache.Write(cluster); err != nil {
			t.Errorf("what was read cannot be written: %v", err)
		}
	})
}

// FuzzBaselineAndAcknowledgements reads each input as a baseline and as acknowledgements.
func FuzzBaselineAndAcknowledgements(f *testing.F) {
	f.Add(lint.Baseline{Findings: []lint.Identity{{File: "site.qp", Rule: "a-rule", In: "queue a {", Text: `b = "c"`}, {Rule: "other"}}}.Format())
	f.Add(gate.AppendAcknowledgements("", []gate.Violation{{Key: "lost-access:batch:ann", Message: "ann loses batch"}}, "she has left"))
	f.Fuzz(func(t *testing.T, text string) {
		inputFile := newFile("input", text)
		if b, err := lint.ReadBaseline(inputFile); err != nil {
			if !strings.HasPrefix(err.Error(), "input:") {
				t.Errorf("the error names no file: %v", err)
			}
		} else if again, err := lint.ReadBaseline(newFile("input", b.Format())); err != nil || !slices.Equal(again.Findings, b.Findings) {
			t.Errorf("%v is read back as %v, %v", b, again, err)
		}
		if before, err := gate.ParseAcknowledgements(inputFile); err == nil {
			after, err := gate.ParseAcknowledgements(newFile("input", gate.AppendAcknowledgements(inputFile.Text, []gate.Violation{{Key: "a:b", Message: text}}, "as "+text)))
			if err != nil || len(after) != len(before)+1 {
				t.Errorf("%d entries and one more are %d, %v", len(before), len(after), err)
			}
		}
	})
}
