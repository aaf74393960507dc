// Package accounting follows the accounting logs of a running pbs_server, and keeps the jobs that ended recently.
package accounting

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/compile/workload/loader"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/policy"
)

// logNameLayout is the time layout of an accounting log's name.
const logNameLayout = "20060102"

// History holds the finished jobs that fairshare still counts. It reads each line of the accounting logs once. The zero
// value is empty.
type History struct {
	span      policy.Duration
	positions map[string]readPosition // by the log's date
	follower  loader.LogFollower
	jobs      []schedule.FinishedJob
}

// readPosition is how far one day's log has been read.
type readPosition struct {
	fileName   string
	fileSize   int64 // at the last read
	textOffset int64 // in the uncompressed text
}

// ReadFinishedJobs reads what has been logged since the last call, and returns the jobs that ended within span before now. The
// next call modifies the returned slice. A new span discards what was read before, and a span of 0 reads nothing.
func (h *History) ReadFinishedJobs(log *slog.Logger, spoolDirectory string, span policy.Duration, now time.Time) ([]schedule.FinishedJob, error) {
	if h.span != span {
		*h = History{span: span, positions: map[string]readPosition{}}
	}
	if span == 0 {
		return nil, nil
	}
	if spoolDirectory == "" {
		return nil, errors.New("found no server_priv directory: give --torque-home")
	}
	directory := filepath.Join(spoolDirectory, "server_priv", "accounting")
	entries, err := os.ReadDir(directory)
	if err != nil {
		return nil, err
	}
	cutoff := now.Unix() - int64(span)
	firstDate := time.Unix(cutoff, 0).AddDate(0, 0, -1).Format(logNameLayout) // one more day covers any time zone
	previousDate := ""
	for _, entry := range entries {
		date := strings.TrimSuffix(entry.Name(), ".gz")
		// While a log is being compressed, both files exist, and the plain one sorts first.
		if _, err := time.Parse(logNameLayout, date); err != nil || date < firstDate || date == previousDate {
			continue
		}
		previousDate = date
		if err := h.readNewRecords(log, directory, entry.Name(), date); err != nil {
			return nil, err
		}
	}
	h.jobs = slices.DeleteFunc(h.jobs, func(job schedule.FinishedJob) bool { return job.Start+int64(job.Runtime) < cutoff })
	return h.jobs, nil
}

// readNewRecords appends to h.jobs the jobs in the complete lines that one day's log has gained, and advances its
// read position. A log that has shrunk is read from its start.
func (h *History) readNewRecords(log *slog.Logger, directory, fileName, date string) error {
	info, err := os.Stat(filepath.Join(directory, fileName))
	if err != nil {
		return err
	}
	position := h.positions[date]
	if position.fileName == fileName && position.fileSize == info.Size() {
		return nil
	}
	if position.fileName == fileName && info.Size() < position.fileSize {
		position.textOffset = 0 // the file was truncated, so all of its content is new
	}
	text, err := readLogFrom(directory, fileName, position.textOffset)
	if err != nil {
		return err
	}
	text = text[:bytes.LastIndexByte(text, '\n')+1] // pbs_server may be writing the last line
	records, err := h.follower.Read(fileName, bytes.NewReader(text))
	if err != nil {
		return err
	}
	for i, job := range records.Jobs {
		h.jobs = append(h.jobs, schedule.FinishedJob{Job: job, Start: records.StartTimes[i]})
	}
	for _, skipped := range records.Skipped {
		log.Debug("accounting records not counted", "file", fileName, "count", skipped.Count, "why", skipped.Reason)
	}
	h.positions[date] = readPosition{fileName: fileName, fileSize: info.Size(), textOffset: position.textOffset + int64(len(text))}
	return nil
}

// readLogFrom returns the text of a plain or gzipped log from offset on. offset counts bytes of the uncompressed text.
func readLogFrom(directory, fileName string, offset int64) ([]byte, error) {
	if !strings.HasSuffix(fileName, ".gz") {
		file, err := os.Open(filepath.Join(directory, fileName))
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return io.ReadAll(io.NewSectionReader(file, offset, math.MaxInt64-offset))
	}
	file, err := source.Open(os.DirFS(directory), fileName)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(file)
	return text[min(offset, int64(len(text))):], err
}
