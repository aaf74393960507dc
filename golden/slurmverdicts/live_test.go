package slurmverdicts_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qpolicy/qpolicy/golden/slurmtest"
	"github.com/qpolicy/qpolicy/golden/slurmverdicts"
)

const requestsPerSite = 50

// TestEvaluate_MatchesLiveSlurm records one random site on real daemons for each seed of
// SLURM_VERDICTS_SEEDS=FIRST-LAST, and compares the engine with the recordings. They are kept in
// SLURM_VERDICTS_DIRECTORY, if that is set.
func TestEvaluate_MatchesLiveSlurm(t *testing.T) {
	var firstSeed, lastSeed uint64
	if _, err := fmt.Sscanf(os.Getenv("SLURM_VERDICTS_SEEDS"), "%d-%d", &firstSeed, &lastSeed); err != nil {
		t.Skip("SLURM_VERDICTS_SEEDS is not FIRST-LAST")
	}
	directory := os.Getenv("SLURM_VERDICTS_DIRECTORY")
	if directory == "" {
		directory = t.TempDir()
	}
	for seed := firstSeed; seed <= lastSeed; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { recordSite(t, seed, directory) })
	}
	replayDirectory(t, directory).requireAgreement(t)
}

// recordSite starts real daemons on the random site of seed, submits requestsPerSite random requests, and writes the
// site and the results to a txtar file in directory.
func recordSite(t *testing.T, seed uint64, directory string) {
	t.Helper()
	lab := slurmtest.Start(t)
	for user, groups := range slurmverdicts.Users {
		lab.AddUser(t, user, groups...)
	}
	release := lab.GetRelease(t)
	generator := slurmverdicts.NewGenerator(seed, release)
	files := generator.GetFiles()
	lab.LoadWithNodes(t, files, generator.ListNodeNames())

	archive := &txtar.Archive{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(files[name])})
	}
	var lines []byte
	for range requestsPerSite {
		request := generator.DrawRequest()
		if err := request.Record(lab); err != nil {
			t.Fatalf("%v: %v", request.Sbatch, err)
		}
		line, err := json.Marshal(request)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(append(lines, line...), '\n')
	}
	archive.Files = append(archive.Files, txtar.File{Name: release.String() + ".jsonl", Data: lines})
	if err := os.WriteFile(filepath.Join(directory, fmt.Sprintf("%d-%d.txtar", release, seed)), txtar.Format(archive), 0o644); err != nil {
		t.Fatal(err)
	}
}
