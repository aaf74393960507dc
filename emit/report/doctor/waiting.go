package doctor

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// maxMessagesPerCause is the maximum number of distinct messages that are printed for one cause.
const maxMessagesPerCause = 8

// renderWaitingJobs renders the jobs grouped by cause and message, with at most maxMessagesPerCause messages for each cause. It returns ""
// if there are no jobs.
func renderWaitingJobs(jobs []waiting.Job, now policy.Timestamp) string {
	if len(jobs) == 0 {
		return ""
	}
	var out strings.Builder
	fmt.Fprintln(&out, format.Bold.Sprint(diag.FormatCount(len(jobs), "waiting job")))
	pointers := make([]*waiting.Job, len(jobs)) // grouping would copy each job twice
	for i := range jobs {
		pointers[i] = &jobs[i]
	}
	for _, causeGroup := range groupJobs(pointers, func(job *waiting.Job) string { return job.Cause }) {
		messageGroups := groupJobs(causeGroup, func(job *waiting.Job) string { return job.Message + "\n" + job.Help })
		for _, group := range messageGroups[:min(len(messageGroups), maxMessagesPerCause)] {
			out.WriteString(renderJobGroup(group, now))
		}
		if len(messageGroups) > maxMessagesPerCause {
			rest := slices.Concat(messageGroups[maxMessagesPerCause:]...)
			fmt.Fprintf(&out, "  %s: other reasons of the type %q\n", format.SanitizeText(renderJobIDs(listIDs(rest))), rest[0].Cause)
		}
	}
	return out.String()
}

// groupJobs partitions jobs by key, in order of first occurrence.
func groupJobs(jobs []*waiting.Job, getKey func(*waiting.Job) string) [][]*waiting.Job {
	var groups [][]*waiting.Job
	indexByKey := map[string]int{}
	for i := range jobs {
		key := getKey(jobs[i])
		index, found := indexByKey[key]
		if !found {
			index = len(groups)
			indexByKey[key] = index
			groups = append(groups, nil)
		}
		groups[index] = append(groups[index], jobs[i])
	}
	return groups
}

func listIDs(jobs []*waiting.Job) []string {
	return format.MapSlice(jobs, func(job *waiting.Job) string { return job.ID })
}

// renderJobGroup renders jobs that have the same message and help.
func renderJobGroup(jobs []*waiting.Job, now policy.Timestamp) string {
	first := jobs[0]
	text := fmt.Sprintf("  %s: %s\n", format.Bold.Sprint(format.SanitizeText(renderJobIDs(listIDs(jobs)))), format.SanitizeText(renderReason(*first)))
	if timing := renderTiming(jobs, now); timing != "" {
		text += "    " + timing + "\n"
	}
	help := first.Help
	if len(jobs) == 1 {
		help = renderHelp(*first)
	}
	if help != "" {
		text += "    help: " + format.SanitizeText(help) + "\n"
	}
	return text
}

// renderReason returns why a job waits, with the location of the setting and without secrets. It starts with "can never
// run" for an infeasible job.
func renderReason(job waiting.Job) string {
	reason := format.AppendLocation(secret.Redact(job.Message), job.Range)
	if job.IsInfeasible {
		return "can never run: " + reason
	}
	return reason
}

// renderHelp returns the job's help with each JOB between spaces replaced by its ID. The brackets of an array member are quoted
// for the shell, and escaped for releasehold, which takes a regular expression.
func renderHelp(job waiting.Job) string {
	if !strings.Contains(job.Help, " JOB ") {
		return job.Help
	}
	id := " " + qsub.Quote(job.ID) + " "
	pattern := " " + qsub.Quote(regexp.QuoteMeta(job.ID)) + " "
	return strings.NewReplacer("releasehold JOB ", "releasehold"+pattern, "releasehold -a JOB ", "releasehold -a"+pattern, " JOB ", id).Replace(job.Help)
}

// renderTiming returns the queue position of the first of jobs, unless it is infeasible, and their earliest estimated start
// relative to now. It omits what is unknown, so it may return "". jobs must not be empty.
func renderTiming(jobs []*waiting.Job, now policy.Timestamp) string {
	var parts []string
	if first := jobs[0]; first.QueuePosition > 0 && !first.IsInfeasible {
		position := fmt.Sprintf("queue position %d", first.QueuePosition)
		if len(jobs) > 1 {
			position = "the first has " + position
		}
		parts = append(parts, position)
	}
	var earliestStart int64
	for _, job := range jobs {
		if job.EstimatedStart != 0 {
			earliestStart = min(cmp.Or(earliestStart, job.EstimatedStart), job.EstimatedStart)
		}
	}
	if earliestStart != 0 {
		parts = append(parts, "estimated start in "+format.RenderElapsedTime(now.Unix(), earliestStart))
	}
	return strings.Join(parts, "; ")
}

// renderJobIDs returns a short list such as "job 7" or "43 jobs (7-9, 12[1-40])". Ranges after the tenth become "...".
func renderJobIDs(ids []string) string {
	const maxRangeCount = 10
	if len(ids) == 1 {
		return "job " + ids[0]
	}
	ranges := compressJobIDs(slices.SortedFunc(slices.Values(ids), policy.CompareJobIDs))
	if len(ranges) > maxRangeCount {
		ranges = append(ranges[:maxRangeCount], "...")
	}
	return fmt.Sprintf("%s (%s)", diag.FormatCount(len(ids), "job"), strings.Join(ranges, ", "))
}

// compressJobIDs replaces each run of consecutive job numbers or array indexes in sortedIDs with a range.
func compressJobIDs(sortedIDs []string) []string {
	var ranges []string
	for len(sortedIDs) > 0 {
		id := sortedIDs[0]
		prefix := id[:strings.IndexByte(id, '[')+1]
		number := strings.TrimSuffix(id[len(prefix):], "]")
		suffix := id[len(prefix)+len(number):]
		first, err := strconv.Atoi(number)
		length := 1
		for err == nil && length < len(sortedIDs) && sortedIDs[length] == prefix+strconv.Itoa(first+length)+suffix {
			length++
		}
		if length > 1 {
			number += "-" + strconv.Itoa(first+length-1)
		}
		ranges = append(ranges, prefix+number+suffix)
		sortedIDs = sortedIDs[length:]
	}
	return ranges
}

// renderJobDetails returns everything that is known about one waiting job.
func renderJobDetails(job waiting.Job, now policy.Timestamp) string {
	var out strings.Builder
	heading := fmt.Sprintf("job %s of %s", job.ID, cmp.Or(job.User, "an unknown user"))
	if job.Queue != "" {
		heading += fmt.Sprintf(", in queue %q", job.Queue)
	}
	fmt.Fprintln(&out, format.Bold.Sprint(format.SanitizeText(heading)))
	writeRow := func(label, text string) { fmt.Fprintf(&out, "  %-15s  %s\n", label, format.SanitizeText(text)) }
	renderDelay := func(unixTime int64) string {
		return "in " + format.RenderElapsedTime(now.Unix(), max(unixTime, now.Unix()+1))
	}

	writeRow("reason", renderReason(job))
	if job.Start != nil {
		writeRow("nodes", hostlist.Compress(format.MapSlice(job.Start.Slots, func(slots policy.Slots) string { return slots.Host }))+", by "+job.Start.Why)
	}
	if job.QueuePosition > 0 {
		writeRow("queue position", strconv.Itoa(job.QueuePosition))
	}
	if job.ReservedStart != 0 {
		writeRow("reservation", "begins "+renderDelay(job.ReservedStart))
	}
	if job.EstimatedStart != 0 {
		writeRow("estimated start", renderDelay(job.EstimatedStart)+", if every job uses all its walltime")
	}
	if job.Help != "" {
		writeRow("help", renderHelp(job))
	}
	return out.String()
}
