package loader

import (
	"io"
	"maps"

	"github.com/qpolicy/qpolicy/compile/workload"
)

// LogFollower reads accounting logs incrementally as they grow. The zero value is ready to use.
type LogFollower struct {
	runningJobs map[string]*pendingJob
}

// Read parses the next complete lines of a log, and returns the runs that end or are interrupted in them. Unlike Load, it does
// not convert times to the server's local time. It keeps the jobs that are still running for the next call. The runs are in the
// order of their records.
func (f *LogFollower) Read(name string, lines io.Reader) (*workload.Workload, error) {
	reader := newAccountingReader()
	maps.Copy(reader.pendingJobs, f.runningJobs)
	if err := reader.readLog(name, lines); err != nil {
		return nil, err
	}
	maps.DeleteFunc(reader.pendingJobs, func(_ string, job *pendingJob) bool { return job.startRecord == nil })
	f.runningJobs = reader.pendingJobs
	return reader.buildWorkload(workload.Accounting, true), nil
}
