package golden

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// TestExamples_CheckBuildAndTest checks, builds and tests every example that is a policy, so that a new one cannot be forgotten.
func TestExamples_CheckBuildAndTest(t *testing.T) {
	t.Parallel()
	directories, err := filepath.Glob("../examples/*/*.qp")
	if err != nil || len(directories) == 0 {
		t.Fatal("no examples: ", err)
	}
	for i, file := range directories {
		directories[i] = filepath.Dir(file)
	}
	for _, directory := range slices.Compact(directories) {
		t.Run(filepath.Base(directory), func(t *testing.T) {
			for _, args := range [][]string{{"check", directory}, {"build", directory, "-o", t.TempDir()}, {"test", directory}} {
				if output, err := exec.Command(filepath.Join(binaryDirectory, "qpolicy"), args...).CombinedOutput(); err != nil {
					t.Errorf("qpolicy %s: %v\n%s", args[0], err, output)
				}
			}
		})
	}
}
