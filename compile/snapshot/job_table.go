package snapshot

import (
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/outputline"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
)

// isNarrowJobRow reports whether words are a row of plain qstat: ID, name, user, time used, state and queue.
func isNarrowJobRow(words []string) bool {
	return len(words) == outputline.NarrowColumnCount && scan.StartsWithDigit(words[0]) && len(words[4]) == 1
}

// isWideJobRow reports whether words are a row of qstat -a: ID, user, queue, name, session, nodes, tasks,
// memory, walltime, state and time used.
func isWideJobRow(words []string) bool {
	return len(words) >= outputline.WideColumnCount && scan.StartsWithDigit(words[0]) && len(words[9]) == 1
}

// readJobTable adds the jobs of plain qstat or qstat -a to Jobs. Neither shows a job's whole request, so each job gets
// a ParseErrorRange.
func (r *stateReader) readJobTable(file *diag.File) {
	var previous *policy.LiveJob
	for line, words := range r.iterateRows(file) {
		job := &policy.LiveJob{ID: policy.TrimServerName(words[0]), Nodes: policy.NodeSpec{{Count: 1, PPN: 1}}, FullID: words[0], Range: line, ParseErrorRange: line, IsTableRow: true}
		switch {
		case isNarrowJobRow(words):
			job.User = words[2]
			job.State = policy.JobState(words[4])
			job.Queue = words[5]
		case isWideJobRow(words):
			applyWideJobRow(job, words)
		default:
			if previous != nil && len(words) == 1 && strings.Contains(words[0], "/") { // the exec_host line of qstat -n
				previous.Slots = concatenateSlots(previous.Slots, policy.ParseExecHost(words[0]))
			}
			continue
		}
		r.jobs.linkArray(job)
		r.Jobs.Put(job.ID, job)
		previous = job
	}
}

// applyWideJobRow sets the user, queue, state, size, walltime and any exec_host of job from the words of its row in
// qstat -a.
func applyWideJobRow(job *policy.LiveJob, words []string) {
	job.User = words[1]
	job.Queue = words[2]
	job.State = policy.JobState(words[9])
	nodeCount := max(parseCount(words[5]), 1)
	job.Nodes = policy.NodeSpec{{Count: nodeCount, PPN: max(parseCount(words[6])/nodeCount, 1)}}
	job.Walltime = parseDuration(words[8])
	if strings.Count(words[8], ":") == 1 { // hours and minutes
		job.Walltime *= policy.Minute
	}
	if len(words) > outputline.WideColumnCount && strings.Contains(words[outputline.WideColumnCount], "/") {
		job.Slots = policy.ParseExecHost(words[outputline.WideColumnCount])
	}
}

// concatenateSlots joins two lines of one exec_host. The line break may be between two slots of one host. It may
// modify first.
func concatenateSlots(first, second []policy.Slots) []policy.Slots {
	if last := len(first) - 1; last >= 0 && len(second) > 0 && first[last].Host == second[0].Host {
		first[last].Cores += second[0].Cores
		second = second[1:]
	}
	return append(first, second...)
}

// readQueueTable stores whether each queue of qstat -q or qstat -Q is started, and its count of queued jobs.
func (r *stateReader) readQueueTable(file *diag.File) {
	for line, words := range r.iterateRows(file) {
		if row, isRow := outputline.ParseQueueRow(words); isRow {
			r.Queues.Put(row.Name, &policy.LiveQueue{Name: row.Name, Range: line, IsStarted: row.IsStarted, QueuedCount: parseCount(row.QueuedCell)})
		}
	}
}
