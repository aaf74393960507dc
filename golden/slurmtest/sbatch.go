package slurmtest

import (
	"regexp"
	"testing"

	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// A Job is the result of a call of sbatch.
type Job struct {
	ID        string   // "" if it was refused
	Partition string   // that it waits in
	Hosts     []string // where it would start; none if it would not
	Output    string
}

// Submit runs sbatch --test-only as user to find where a job would start, and then submits it with a begin time in one hour, so
// that it stays queued. Slurm would apply fewer checks to a held job. A refusal does not fail the test: job.ID is then "".
func (l *Lab) Submit(t testing.TB, user string, options ...string) (job Job) {
	t.Helper()
	job.Output, _ = l.RunAs(user, append([]string{"sh", "-c", `sbatch --test-only --wrap=true "$@"
		id=$(sbatch --begin=now+1hour --parsable --wrap=true "$@") && squeue -h -j "$id" -o 'queued %F in %P'`, "sh"}, options...)...)
	if match := regexp.MustCompile(`(?m)^queued (\d+) in (.*)`).FindStringSubmatch(job.Output); match != nil {
		job.ID = match[1]
		job.Partition = match[2]
	}
	if match := regexp.MustCompile(`on nodes (\S+)`).FindStringSubmatch(job.Output); match != nil {
		var err error
		job.Hosts, err = hostlist.Expand(match[1])
		requireNoError(t, err)
	}
	return job
}
