package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/compile/doctor/internal/remediation"
	"github.com/qpolicy/qpolicy/compile/doctor/rootcause"
	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var schedulerMissingJobsRule = &rootcause.Rule{
	Name:     "scheduler-missing-jobs",
	Severity: diag.Error,
	Summary:  "Torque has jobs that Maui does not know.",
	Effect: "Those that are queued are never scheduled. Maui allocates the processors of those that run to other jobs, which pbs_server rejects with code 15044 or 15046, " +
		"and Maui then defers. The usual cause is Maui's table of 4095 jobs, which includes held jobs and array members.",
	Fix:        "Limit the execution queues with max_queuable behind a routing queue, restart Maui, and release the deferred jobs.",
	Bad:        lint.Example{Log: "01/02 16:04:04 ERROR:    job buffer is full  (ignoring job '31.head')"},
	Good:       lint.Example{Log: exampleHealthyLog},
	Requires:   []*rootcause.Rule{ghostSlotsRule, staleNodeStateRule},
	Supersedes: []string{lintJobTableOverflow},
	Run:        reportMissingJobs,
}

// reportMissingJobs reports that Maui lacks some of Torque's jobs, with a severity that depends on the evidence. If
// the job table is full, the cause supersedes check's finding about it.
func reportMissingJobs(p *rootcause.Pass) {
	var cause rootcause.Cause
	ignoredJobs := slices.DeleteFunc(slices.Clone(p.LogSummary.IgnoredJobs.Names()), func(id string) bool {
		return p.MauiJobs.Get(id) != nil || p.HasAllJobs && livestate.FindTorqueJob(p.Snapshot, id) == nil
	})
	if len(ignoredJobs) > 0 {
		cause.AddEvidence(*p.LogSummary.IgnoredJobs.Get(ignoredJobs[0]), "Maui's job table has no slot for this job")
	}
	unreserved := recordUnreservedJobs(p.State, &cause)
	unlistedJobs := recordUnlistedJobs(p.State, &cause)
	rejectedJobs := p.ListRejectedStarts()
	unlocatedMessage := findUnlocatedJobMessage(p.State)
	counts := p.CountTableJobs()
	tableSize := p.Cluster.BuildLimits.WithDefaults().Jobs

	isTableFull := counts.Total > tableSize
	hasMissingJobs := unreserved.count > 0 || len(unlistedJobs) > 0
	hasSymptom := len(rejectedJobs) > 0 && !p.HasReported(ghostSlotsRule, staleNodeStateRule) || unlocatedMessage.IsValid()
	// A running job may end at any moment, so only a queued job shows that Maui's list has lacked it for long.
	hasOldUnlistedJob := slices.ContainsFunc(unlistedJobs, func(id string) bool {
		job := p.Jobs.Get(id)
		return job.State == policy.JobQueued && p.PredatesSnapshot(job.Eligible)
	})
	switch {
	case len(ignoredJobs) > 0, hasMissingJobs && (isTableFull || hasSymptom), len(unlistedJobs) > 1 && hasOldUnlistedJob:
		// The cause is certain.
	case isTableFull && p.IsSchedulerMaui() && p.MauiJobs.Len() <= tableSize:
		cause.RequiredEvidence = `maui.log, for "job buffer is full", since Maui may have been built with a larger table`
		if counts.LargestEntry.ArraySize > 0 {
			cause.RequiredEvidence += "; and qstat -f -t, since members of the array may have ended"
		}
	case hasMissingJobs:
		cause.RequiredEvidence = "pbsnodes -a and diagnose -n again, since a job may have started or ended between the two"
		// On a large cluster a few jobs always have.
		if (unreserved.count < 2 || unreserved.count*10 < unreserved.runningCount) && !hasOldUnlistedJob {
			cause.Severity = diag.Note
		}
	case hasSymptom && !p.HasBothNodeReports():
		cause.RequiredEvidence = "pbsnodes -a and diagnose -n, for a node with more jobs than reservations"
	default:
		return
	}
	cause.AddEvidence(unlocatedMessage, "a running job that Maui does not know")
	if len(rejectedJobs) > 0 {
		cause.AddEvidence(p.FindStartRejection(rejectedJobs[0]), "pbs_server rejected slots that Maui considered free")
	}
	cause.Jobs = slices.Concat(rejectedJobs, ignoredJobs, unreserved.jobIDs, unlistedJobs)
	cause.Message = "Maui does not know all of Torque's jobs"
	cause.RemediationCommands = []string{remediation.RestartMaui}
	if len(ignoredJobs) > 0 || isTableFull {
		cause.Message = "Maui's job table is full, and it ignores the excess jobs"
		cause.RemediationCommands = remediation.ListQueueLimitCommands(p.Cluster, counts)
		p.SupersedeFindings(lintJobTableOverflow)
	}
	if isTableFull {
		cause.AddEvidence(counts.LargestEntry.Range, fmt.Sprintf("Torque's execution queues have %d jobs, including held jobs and array members", counts.Total))
	}
	if len(unreserved.hosts) > 0 {
		cause.Message += ", so it allocates busy processors of " + waiting.FormatHosts(unreserved.hosts)
	}
	cause.RemediationCommands = append(cause.RemediationCommands, remediation.ListReleaseCommands(p.Snapshot, rejectedJobs)...)
	p.ReportCause(cause)
}

// findUnlocatedJobMessage returns the first "cannot locate PBS job" line about a job that may still run and that Maui still lacks.
func findUnlocatedJobMessage(s *clusterstate.State) diag.Range {
	for i, id := range s.LogSummary.UnlocatedJobs.Names() {
		job := livestate.FindTorqueJob(s.Snapshot, id)
		mayRun := job == nil && !s.HasAllJobs || job != nil && clusterstate.IsRunning(job)
		if mayRun && s.MauiJobs.Get(id) == nil {
			return *s.LogSummary.UnlocatedJobs.All()[i]
		}
	}
	return diag.Range{}
}

// unreservedJobs describes the running jobs for which Maui has no reservation.
type unreservedJobs struct {
	hosts        []string
	jobIDs       []string // only where it is known which of a node's jobs they are
	count        int      // a lower bound, summed over the nodes
	runningCount int      // of all running jobs on the examined nodes
}

// recordUnreservedJobs returns the running jobs for which Maui has no reservation, and adds the first nodes with such jobs to
// cause as evidence. Maui's count of free processors alone proves nothing, because it also follows the load.
func recordUnreservedJobs(s *clusterstate.State, cause *rootcause.Cause) unreservedJobs {
	const maxQuotedNodeCount = 2
	var result unreservedJobs
	knownJobs := collectJobsKnownToMaui(s)
	hasRunningList := isMauiRunningListComplete(s)
	momJobs := s.IndexMOMJobs()
	for _, node := range s.Nodes {
		hasReservationCount := node.Maui != nil && node.Maui.ReservationCount >= 0
		if node.Torque == nil || node.Torque.IsOutOfService() || !hasReservationCount && !hasRunningList {
			continue
		}
		running := listConfirmedJobs(s, node, momJobs)
		result.runningCount += len(running)
		unknown := slices.DeleteFunc(slices.Clone(running), func(id string) bool { return knownJobs[id] })
		missingCount := len(unknown)
		if hasReservationCount {
			missingCount = min(missingCount, len(running)-node.Maui.ReservationCount)
			// When its reservation table is full, Maui runs jobs without a reservation but still counts their processors.
			if node.Maui.FreeCores <= max(node.Torque.Cores()-node.BusyCores, 0) {
				continue
			}
		}
		if missingCount <= 0 {
			continue
		}
		result.hosts = append(result.hosts, node.Name)
		result.count += missingCount
		if len(knownJobs) > 0 || missingCount == len(running) {
			result.jobIDs = append(result.jobIDs, unknown...)
		}
		if len(result.hosts) > maxQuotedNodeCount {
			continue
		}
		cause.AddEvidence(setting.NodeReport.Jobs.GetRange(node.Torque.State),
			fmt.Sprintf("Torque runs %s on %s, and Maui lacks at least %d", diag.FormatCount(len(running), "job"), node.Name, missingCount))
		if hasReservationCount {
			cause.AddEvidence(node.Maui.Range, fmt.Sprintf("Maui has %s and %s there",
				diag.FormatCount(node.Maui.ReservationCount, "reservation"), diag.FormatCount(node.Maui.FreeCores, "free processor")))
		}
	}
	return result
}

// listConfirmedJobs returns the jobs in a node's slots, except those that its MOM or qstat does not show as running.
func listConfirmedJobs(s *clusterstate.State, node clusterstate.Node, momJobs clusterstate.MOMJobIndex) []string {
	var ids []string
	for _, slot := range node.Jobs {
		job := livestate.FindTorqueJob(s.Snapshot, slot.Job)
		isDeniedByMOM := setting.NodeReport.MOMJobs.IsSet(node.Torque.State) && !momJobs.IsListed(slot.Job, node.Name)
		isDeniedByQstat := job == nil && s.HasAllJobs || job != nil && job.ArraySize == 0 && !clusterstate.IsRunning(job)
		if !isDeniedByMOM && !isDeniedByQstat {
			ids = append(ids, slot.Job)
		}
	}
	return ids
}

// isMauiRunningListComplete reports whether Maui's output has all its running jobs. showq prints them first, so a truncated
// showq has them too if it goes on to list a job that waits.
func isMauiRunningListComplete(s *clusterstate.State) bool {
	if s.HasAllMauiJobs || s.MauiJobs.Len() == 0 {
		return s.HasAllMauiJobs
	}
	showq := s.MauiJobs.All()[0].Range.File
	return strings.Contains(showq.Text, "output truncated") &&
		slices.ContainsFunc(s.MauiJobs.All(), func(job *policy.MauiJob) bool { return job.Range.File == showq && !livestate.IsActiveInMaui(job) })
}

// collectJobsKnownToMaui returns the set of jobs that Maui lists, or for which it has a reservation. It is empty if Maui's
// output does not cover running jobs.
func collectJobsKnownToMaui(s *clusterstate.State) map[string]bool {
	known := map[string]bool{}
	for _, reservation := range s.Reservations {
		known[reservation.Name] = known[reservation.Name] || reservation.IsJobReservation
	}
	if len(known) > 0 || isMauiRunningListComplete(s) || slices.ContainsFunc(s.MauiJobs.All(), livestate.IsActiveInMaui) {
		for _, id := range s.MauiJobs.Names() {
			known[id] = true
		}
	}
	return known
}

// recordUnlistedJobs returns the Torque jobs that Maui's complete list lacks although they are old enough to be
// in it. It adds the first one to cause as evidence.
func recordUnlistedJobs(s *clusterstate.State, cause *rootcause.Cause) []string {
	if !s.HasAllMauiJobs {
		return nil
	}
	var ids []string
	for _, job := range s.Jobs.All() {
		isVisibleToMaui := clusterstate.IsRunning(job) || job.State == policy.JobQueued && !livestate.IsInRoutingQueue(s.Cluster, job)
		if isVisibleToMaui && job.ArraySize == 0 && s.MauiJobs.Get(job.ID) == nil && s.PredatesSnapshot(policy.Timestamp(job.Submit)) {
			ids = append(ids, job.ID)
		}
	}
	if len(ids) > 0 {
		cause.AddEvidence(s.Jobs.Get(ids[0]).Range, "Torque has this job, and Maui does not list it")
	}
	return ids
}
