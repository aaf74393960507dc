package verdicts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qpolicy/qpolicy/golden/labtest"
)

const (
	requestsFile      = "requests.jsonl"
	maxUnknownPercent = 2
)

// outcome is what the daemons did with a request on the idle cluster.
type outcome string

const (
	rejected outcome = "rejected" // by qsub
	started  outcome = "started"
	reserved outcome = "reserved" // to start within a day, after a standing reservation
)

// request is one line of a recording's requestsFile.
type request struct {
	User      string   `json:"user"`
	Group     string   `json:"group"`
	Arguments []string `json:"qsub"`
	Outcome   outcome  `json:"outcome"`
}

// verdictCounts accumulates over parallel subtests.
type verdictCounts struct{ total, unknown atomic.Int64 }

// assertFewUnknown fails the test if more than maxUnknownPercent of the counted verdicts are unknown.
func (c *verdictCounts) assertFewUnknown(t *testing.T) {
	total := c.total.Load()
	unknown := c.unknown.Load()
	t.Logf("%d verdicts, %d unknown", total, unknown)
	if 100*unknown > maxUnknownPercent*total {
		t.Errorf("%d of %d verdicts are unknown, expected at most %d%%", unknown, total, maxUnknownPercent)
	}
}

// buildBinary builds qpolicy in a temporary directory, and returns its path.
func buildBinary(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "qpolicy")
	labtest.RunShell(t, `go build -o "$1" ../../cmd/qpolicy`, path)
	return path
}

func TestExplain_AgreesWithRecordings(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(cmp.Or(*recordingDirectory, "testdata"), "*.txtar"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no recordings: %v", err)
	}
	binary := buildBinary(t)
	var totals verdictCounts
	t.Cleanup(func() { totals.assertFewUnknown(t) })
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			recording, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			compareWithRecording(t, binary, recording, &totals)
		})
	}
}

// compareWithRecording runs explain on the recorded native files for each recorded request, and fails the test if a verdict
// differs from what the daemons did. For an unknown verdict it compares only acceptance. It counts the verdicts in totals.
func compareWithRecording(t *testing.T, binary string, recording *txtar.Archive, totals *verdictCounts) {
	directory := t.TempDir()
	var requestLines []byte
	for _, file := range recording.Files {
		if file.Name == requestsFile {
			requestLines = file.Data
			continue
		}
		labtest.WriteFiles(t, directory, map[string]string{file.Name: string(file.Data)})
	}
	for line := range bytes.Lines(requestLines) {
		var recorded request
		if err := json.Unmarshal(line, &recorded); err != nil {
			t.Fatal(err)
		}
		arguments := []string{"explain", directory, "--user", recorded.User, "--group", recorded.Group, "--format", "json", "--"}
		output, runError := exec.Command(binary, append(arguments, recorded.Arguments...)...).Output() // exits with 1 unless runnable
		var verdict struct {
			Accepted bool
			Runnable *bool
			Reason   string
		}
		if err := json.Unmarshal(output, &verdict); err != nil {
			t.Fatalf("%v: %v, %v", recorded, err, runError)
		}
		totals.total.Add(1)
		switch {
		case verdict.Accepted != (recorded.Outcome != rejected):
			t.Errorf("%v: accepted is %t: %s", recorded, verdict.Accepted, verdict.Reason)
		case verdict.Runnable == nil:
			totals.unknown.Add(1)
			t.Logf("%v: unknown: %s", recorded, verdict.Reason)
		case *verdict.Runnable != (recorded.Outcome == started || recorded.Outcome == reserved):
			t.Errorf("%v: runnable is %t: %s", recorded, *verdict.Runnable, verdict.Reason)
		}
	}
}
