package snapshot

import (
	"cmp"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/outputline"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
)

// getOrCreateMauiJob returns the job with the given ID, which may have a server name or showq's marks. It adds a new
// job to MauiJobs, with mention as its range.
func (r *stateReader) getOrCreateMauiJob(id string, mention diag.Range) *policy.MauiJob {
	id = policy.TrimServerName(strings.Trim(id, "*+!'")) // showq marks backfilled and reserved jobs
	job := r.MauiJobs.Get(id)
	if job == nil {
		job = &policy.MauiJob{ID: id, Range: mention}
		r.MauiJobs.Put(id, job)
	}
	return job
}

// readShowq adds the jobs of showq to MauiJobs. It sets HasAllMauiJobs if their number equals showq's total, and
// NoMauiProcessors if Maui counts none. It overwrites the user, state, Blocked and Nodes of a known job, and its walltime
// unless it is running.
func (r *stateReader) readShowq(file *diag.File) {
	section := ""
	listedJobs := map[string]bool{}
	for line, words := range r.iterateRows(file) {
		switch {
		case outputline.ParseShowqSection(line.Text()) != "":
			section = outputline.ParseShowqSection(line.Text())
		case outputline.IsShowqRow(words):
			job := r.getOrCreateMauiJob(words[0], line)
			job.User = words[1]
			job.State = policy.MauiJobState(words[2])
			job.Blocked = section == "BLOCKED"
			job.Nodes = policy.NodeSpec{{Count: max(parseCount(words[3]), 1), PPN: 1}}
			if job.State != policy.MauiJobRunning && job.State != policy.MauiJobStarting { // for those, showq prints the remaining time
				job.Walltime = parseDuration(words[4])
			}
			listedJobs[job.ID] = true
		case len(words) > 6 && words[1] == "Active" && strings.Join(words[4:7], " ") == "of 0 Processors":
			r.NoMauiProcessors = line
		case source.HasWordPrefix(line.Text(), "Total Jobs:") && len(words) > 2:
			r.HasAllMauiJobs = r.HasAllMauiJobs || parseCount(words[2]) == len(listedJobs) && !strings.Contains(file.Text, "truncated")
		}
	}
}

// readDiagnoseJobs adds the jobs of diagnose -j to MauiJobs. A state that is already known stays. The other fields of a known
// job are overwritten, and its Nodes becomes one task for each processor.
func (r *stateReader) readDiagnoseJobs(file *diag.File) {
	const user, group, account, memory, class, features = 8, 9, 10, 15, 18, 19
	for line, words := range r.iterateRows(file) {
		if !outputline.IsDiagnoseJobRow(words) || len(words) <= account {
			continue
		}
		job := r.getOrCreateMauiJob(words[0], line)
		job.State = cmp.Or(job.State, policy.MauiJobState(words[1]))
		job.Walltime = parseDuration(words[5])
		job.User = words[user]
		job.Group = words[group]
		job.Account = strings.Trim(words[account], "-")
		job.Nodes = policy.NodeSpec{{Count: max(parseCount(words[3]), 1), PPN: 1}}
		if len(words) > features {
			job.TaskMemory = int64(max(parseCount(strings.TrimLeft(words[memory], "<>=")), 0))
			job.Queue, _, _ = strings.Cut(strings.Trim(words[class], "[]"), ":")
			job.Nodes[0].Features = parseBracketedList(words[features])
		}
	}
}

// readDiagnoseBlocked marks each job of diagnose -q as blocked, and adds its line to the job's messages.
func (r *stateReader) readDiagnoseBlocked(file *diag.File) {
	for line, words := range r.iterateRows(file) {
		if len(words) > 2 && words[0] == "job" && strings.ContainsAny(words[1], scan.Digits) {
			job := r.getOrCreateMauiJob(words[1], line)
			job.Blocked = true
			r.addMessage(job, line)
		}
	}
}

// addMessage adds line to the messages of job, unless it is already there.
func (r *stateReader) addMessage(job *policy.MauiJob, line diag.Range) {
	if key := [2]string{job.ID, line.Text()}; !r.seenMessages[key] {
		r.seenMessages[key] = true
		job.Messages = append(job.Messages, line)
	}
}

// readCheckjob adds the jobs of checkjob to MauiJobs, or completes them, with their requests, nodes, queue times and
// the messages that say why they wait.
func (r *stateReader) readCheckjob(file *diag.File) {
	var job *policy.MauiJob
	var hosts *policy.SlotCounter // non-nil inside a list of nodes
	for line, words := range r.iterateRows(file) {
		text := line.Text()
		if text[0] != '[' {
			hosts = nil
		}
		switch {
		case source.HasWordPrefix(text, "checking job") && len(words) > 2:
			job = r.getOrCreateMauiJob(words[2], line)
		case job == nil:
		case outputline.IsWaitMessage(text):
			r.addMessage(job, line)
		case source.HasWordPrefix(text, "(Time Queued"):
			job.TimeQueued = policy.Optional[policy.Duration]{Value: parseDuration(findWordAfter(words, "Total:")), Range: line, IsSet: true}
		case text == "Allocated Nodes:" || text == "Reserved Nodes:":
			hosts = &policy.SlotCounter{}
		case hosts != nil:
			for _, item := range parseBracketedList(text) {
				host, cores, _ := strings.Cut(item, ":")
				hosts.Add(host, max(parseCount(cores), 1))
			}
			job.Slots = hosts.Slots
		default:
			applyCheckjobLine(job, words)
		}
	}
}

// applyCheckjobLine stores the job properties on one line of checkjob. "Req[0]" discards the job's earlier Nodes, and each
// "Req[N]" adds a part, which the following lines complete. The state Idle does not replace a known state other than Running.
func applyCheckjobLine(job *policy.MauiJob, words []string) {
	switch words[0] {
	case "State:":
		if state := findWordAfter(words, "State:"); findWordAfter(words, "EState:") == "Deferred" {
			job.State = policy.MauiJobDeferred
		} else if state != "Idle" || job.State == "" || job.State == policy.MauiJobRunning { // checkjob prints Idle where showq names the hold
			job.State = policy.MauiJobState(state)
		}
	case "Creds:":
		fieldByName := map[string]*string{"user": &job.User, "group": &job.Group, "account": &job.Account, "class": &job.Queue, "qos": &job.QOS}
		for _, word := range words[1:] {
			if name, value, _ := strings.Cut(word, ":"); fieldByName[name] != nil && value != policy.Default {
				*fieldByName[name] = value
			}
		}
	case "WallTime:":
		job.Walltime = parseDuration(findWordAfter(words, "of"))
	case "Req[0]":
		job.Nodes = nil
	}
	if tasks := parseCount(findWordAfter(words, "TaskCount:")); tasks >= 0 && strings.HasPrefix(words[0], "Req[") {
		job.Nodes = append(job.Nodes, policy.Chunk{Count: max(tasks, 1), PPN: 1})
	}
	if len(job.Nodes) == 0 {
		return
	}
	switch chunk := &job.Nodes[len(job.Nodes)-1]; words[0] {
	case "Opsys:":
		chunk.Features = parseBracketedList(findWordAfter(words, "Features:"))
	case "Dedicated":
		job.TaskMemory = max(parseMegabytes(findWordAfter(words, "MEM:")), 0)
		if cores := parseCount(findWordAfter(words, "PROCS:")); cores > 1 {
			chunk.PPN = cores
			job.TaskMemory /= int64(cores)
		}
	case "TasksPerNode:":
		if tasksPerNode := parseCount(findWordAfter(words, "TasksPerNode:")); tasksPerNode > 1 && chunk.Count%tasksPerNode == 0 && chunk.PPN == 1 {
			chunk.Count /= tasksPerNode
			chunk.PPN = tasksPerNode
		}
	}
}
