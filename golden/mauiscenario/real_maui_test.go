package mauiscenario_test

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/golden/mauiscenario"
	"github.com/qpolicy/qpolicy/golden/mauisimulator"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
)

var (
	firstSeed    = flag.Uint64("seed", 1, "the first mixed scenario to run on real Maui")
	seedCount    = flag.Uint64("scenarios", 10, "the number of mixed scenarios to run on real Maui")
	configFilter = flag.String("with", "", "run only the scenarios whose maui.cfg has this text")
	recordings   = flag.String("recordings", "", "the directory that caches Maui's schedules between runs")
)

// TestSimulate_MixedScenariosOnRealMaui compares random scenarios with Maui's simulator.
func TestSimulate_MixedScenariosOnRealMaui(t *testing.T) {
	if os.Getenv("MAUI_PREFIX") == "" {
		t.Skip("set MAUI_PREFIX to run the real scheduler")
	}
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		files := mauiscenario.Generate(seed)
		if files == nil || !strings.Contains(files["maui.cfg"], *configFilter) {
			continue
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			checkRecording(t, recordScenario(t, files), files)
		})
	}
}

// TestSimulate_KeptRecordings replays every recording in the -recordings directory. It does not need Maui.
func TestSimulate_KeptRecordings(t *testing.T) {
	if *recordings == "" {
		t.Skip("give -recordings to replay a directory")
	}
	results := must(filepath.Glob(filepath.Join(*recordings, "*", "expected.csv")))
	if len(results) == 0 {
		t.Fatal("no recordings")
	}
	for _, result := range results {
		directory := filepath.Dir(result)
		t.Run(filepath.Base(directory), func(t *testing.T) {
			files := map[string]string{}
			for _, entry := range must(os.ReadDir(directory)) {
				files[entry.Name()] = string(must(os.ReadFile(filepath.Join(directory, entry.Name()))))
			}
			checkRecording(t, directory, files)
		})
	}
}

// checkRecording compares the simulation of the scenario in files, with and without optimizations, with the recording in
// directory. It skips the test if the recording shows one of the preemption faults of Maui that docs/scheduling.md lists.
func checkRecording(t *testing.T, directory string, files map[string]string) {
	if fault, err := os.ReadFile(filepath.Join(directory, "fault")); err == nil {
		t.Skipf("%s: Maui's fault: %s", directory, fault)
	}
	expected := string(must(os.ReadFile(filepath.Join(directory, "expected.csv"))))
	if strings.Contains(files["maui.cfg"], "PREEMPTOR") && slices.ContainsFunc(strings.Split(expected, "\n"), hasRepeatedNode) {
		t.Skipf("%s: Maui's fault: a job has the same node twice", directory)
	}
	jobs := mauiscenario.ReadJobs(files["jobs.csv"])
	for _, isUnoptimized := range []bool{true, false} {
		actual := mauiscenario.FormatSchedule(scheduletest.ReadCluster(files), jobs, schedule.Options{DisableOptimizations: isUnoptimized})
		if actual, expected := mauiscenario.FindFirstDifference(actual, expected); actual != expected {
			t.Fatalf("%s, DisableOptimizations %v:\n  actual %s\nexpected %s", directory, isUnoptimized, actual, expected)
		}
	}
}

// recordScenario returns a directory with the scenario's files and Maui's schedule, expected.csv. If a scenario with preemptors
// crashes Maui or gives an invalid schedule, it writes the error to the file fault; any other error fails the test, and
// writes neither file. It runs Maui only if the directory has neither file yet. It skips the test if the scenario combines
// preemption with exclusive nodes.
func recordScenario(t *testing.T, files map[string]string) (directory string) {
	hasPreemptors := strings.Contains(files["maui.cfg"], "PREEMPTOR")
	if hasPreemptors && exclusivePattern.MatchString(files["maui.cfg"]) {
		t.Skip("the simulator loses a dedicated node whose job is requeued")
	}
	directory = filepath.Join(cmp.Or(*recordings, t.TempDir()), fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, files))))
	result, fault := filepath.Join(directory, "expected.csv"), filepath.Join(directory, "fault")
	if !fileExists(result) && !fileExists(fault) {
		must(0, os.MkdirAll(directory, 0o700))
		for name, text := range files {
			must(0, os.WriteFile(filepath.Join(directory, name), []byte(text), 0o600))
		}
		ctx, cancel := context.WithTimeout(t.Context(), recordingTimeout)
		defer cancel()
		recording, err := mauisimulator.Record(ctx, files, mauiscenario.ReadJobs(files["jobs.csv"]))
		isFault := errors.Is(err, mauisimulator.ErrCrashed)
		if err == nil {
			err = recording.Validate()
			isFault = err != nil
			if err == nil || hasPreemptors {
				must(0, os.WriteFile(result, []byte(recording.FormatCSV()), 0o600))
			}
		}
		if hasPreemptors && isFault {
			must(0, os.WriteFile(fault, []byte(err.Error()), 0o600))
		} else if err != nil {
			t.Fatalf("%s: %v", directory, err)
		}
	}
	return directory
}

var exclusivePattern = regexp.MustCompile(`SINGLEJOB|FLAGS=DEDICATED`)

const recordingTimeout = 3 * time.Minute

// hasRepeatedNode reports whether a CSV row of a schedule names some node twice.
func hasRepeatedNode(row string) bool {
	nodes := regexp.MustCompile(`node\d+`).FindAllString(row, -1)
	slices.Sort(nodes)
	return len(slices.Compact(nodes)) < len(nodes)
}

// fileExists returns false only if os.Stat reports that path does not exist. Any other error gives true.
func fileExists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, os.ErrNotExist)
}

// must returns value, and panics if err is not nil.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
