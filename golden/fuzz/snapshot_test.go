package fuzz

import (
	"testing"

	"github.com/qpolicy/qpolicy/compile/doctor"
	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/compile/snapshot/anonymize"
	"github.com/qpolicy/qpolicy/compile/source"
)

// FuzzSnapshot reads each input as saved command output, then diagnoses and anonymizes it, as doctor does.
func FuzzSnapshot(f *testing.F) {
	addSeeds(f, []source.FileType{source.Unknown, source.NodeListing, source.NodeXML}, func(_ uint8, text string) {
		if _, err := snapshot.Read([]source.Input{{File: newFile("input", text)}}); err == nil {
			f.Add(text)
		}
	})
	f.Add("node state load pmem ncpu mem resi usrs tasks jobids/users\nnode1 free 0.00 7989 8 9000 100 1/1 1 12 ann\n")
	f.Add("Job id  Name  User  Time Use S Queue\n------ ----- ----- -------- - -----\n1.head  job   ann   00:00:01 R batch\n")
	f.Fuzz(func(t *testing.T, text string) {
		capture, err := snapshot.Read(addToValidSite(source.Unknown, text))
		if err != nil {
			return
		}
		for _, cause := range doctor.Diagnose(capture).Causes {
			assertValidFindings(t, cause.Finding)
		}
		if masked, err := anonymize.Anonymize(capture, nil); err == nil {
			masked.Files()
		}
	})
}
