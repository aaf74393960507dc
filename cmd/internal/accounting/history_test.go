package accounting

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/policy"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// formatRecord returns an accounting record of the kind S, R or E for a job that runs for one hour from start.
func formatRecord(kind string, id int, start time.Time) string {
	end := start.Add(time.Hour)
	recordTime := map[string]time.Time{"S": start, "R": end, "E": end}[kind]
	return fmt.Sprintf("%s;%s;%d.head;user=ann group=staff queue=batch qtime=%d start=%[4]d end=%d Resource_List.nodes=1:ppn=4\n",
		recordTime.Format("01/02/2006 15:04:05"), kind, id, start.Unix(), end.Unix())
}

func TestReadFinishedJobs_ReadsEachLineOnce(t *testing.T) {
	spoolDirectory := t.TempDir()
	logDirectory := filepath.Join(spoolDirectory, "server_priv", "accounting")
	requireNoError(t, os.MkdirAll(logDirectory, 0o755))
	now := time.Date(2030, time.March, 5, 12, 0, 0, 0, time.Local)
	var history History
	name := filepath.Join(logDirectory, now.Format(logNameLayout))
	start := now.Add(-2 * time.Hour)
	expectJobsAfterWrite := func(name, text, expectedIDs string) {
		t.Helper()
		requireNoError(t, os.WriteFile(name, []byte(text), 0o644))
		finished, err := history.ReadFinishedJobs(slog.New(slog.DiscardHandler), spoolDirectory, policy.Day, now)
		requireNoError(t, err)
		actual := ""
		for _, job := range finished {
			actual += job.ID + " "
			if job.Start != start.Unix() || job.Runtime != policy.Hour {
				t.Errorf("job %s ran from %d for %s", job.ID, job.Start, job.Runtime)
			}
		}
		if actual != expectedIDs {
			t.Fatalf("the history is %q, expected %q", actual, expectedIDs)
		}
	}
	text := formatRecord("E", 1, start) + formatRecord("S", 3, start) + formatRecord("E", 2, start)
	expectJobsAfterWrite(name, text[:len(text)-20], "1 ")
	// Changing the first record shows that it is not read again.
	text = formatRecord("E", 9, start) + text[len(formatRecord("E", 1, start)):] + formatRecord("R", 3, start)
	expectJobsAfterWrite(name, text, "1 2 3~1 ")

	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	fmt.Fprint(writer, text+formatRecord("E", 4, start))
	requireNoError(t, writer.Close())
	expectJobsAfterWrite(name+".gz", compressed.String()[:15], "1 2 3~1 ")
	requireNoError(t, os.Remove(name))
	expectJobsAfterWrite(name+".gz", compressed.String(), "1 2 3~1 4 ")
	now = now.Add(24 * time.Hour)
	expectJobsAfterWrite(filepath.Join(logDirectory, now.Format(logNameLayout)), "", "")
}
