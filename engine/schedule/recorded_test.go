package schedule_test

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/golden/mauiscenario"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
	"github.com/qpolicy/qpolicy/policy"
)

// TestRecordedSchedules replays what Maui 3.3.1 did in simulation mode.
func TestRecordedSchedules(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar.gz")
	if len(paths) == 0 {
		t.Fatal("no recordings")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar.gz"), func(t *testing.T) {
			files := readArchive(t, path)
			cluster := scheduletest.ReadCluster(files)
			jobs := mauiscenario.ReadJobs(files["jobs.csv"])
			for _, options := range []schedule.Options{{}, {DisableOptimizations: true}, schedule.WithIndexThreshold(1, schedule.Options{})} {
				actual := mauiscenario.FormatSchedule(cluster, jobs, options)
				if actual, expected := mauiscenario.FindFirstDifference(actual, files["expected.csv"]); actual != expected {
					t.Errorf("%+v:\n  actual %s\nexpected %s", options, actual, expected)
				}
			}
		})
	}
}

// must returns value, and panics if err is not nil.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// readArchive returns the files of a gzipped txtar archive by name.
func readArchive(t *testing.T, path string) map[string]string {
	file := must(os.Open(path))
	t.Cleanup(func() { file.Close() })
	files := map[string]string{}
	for _, f := range txtar.Parse(must(io.ReadAll(must(gzip.NewReader(file))))).Files {
		files[f.Name] = string(f.Data)
	}
	return files
}

// simulate runs jobs on a new Simulator of config, and returns their outcomes in the same order.
func simulate(config *maui.Config, jobs []policy.Job, options schedule.Options) []schedule.Outcome {
	return schedule.New(config).Simulate(jobs, options)
}
