package slurmtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/qpolicy/qpolicy/compile/toslurm"
	"github.com/qpolicy/qpolicy/compile/typecheck"
	emitslurm "github.com/qpolicy/qpolicy/emit/slurm"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// Build writes the Slurm files of the policy text into a new temporary directory, and returns its path. It omits the files that
// the site does not need, and fails the test if the policy has an error.
func Build(t testing.TB, text string) string {
	t.Helper()
	in, found := typecheck.Check([]*diag.File{diag.Decode("site.qp", text)})
	if found.Count(diag.Error) > 0 {
		t.Fatal(found)
	}
	site := toslurm.Lower(in)
	if site.Findings.Count(diag.Error) > 0 {
		t.Fatal(site.Findings)
	}
	directory := t.TempDir()
	for _, f := range emitslurm.FormatFiles(site) {
		if f.Text != "" {
			requireNoError(t, os.WriteFile(filepath.Join(directory, f.Name), []byte(f.Text), 0o644))
		}
	}
	return directory
}
