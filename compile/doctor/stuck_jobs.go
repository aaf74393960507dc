package doctor

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/compile/doctor/internal/remediation"
	"github.com/qpolicy/qpolicy/compile/doctor/rootcause"
	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var jobCannotRunRule = &rootcause.Rule{
	Name:     "waiting-job-cannot-run",
	Severity: diag.Error,
	Summary:  "A queued job could not start even on an empty cluster with every node up.",
	Effect:   "It stays queued indefinitely, and its owner is not notified. If check has a finding on the line that stops it, doctor shows that finding instead.",
	Fix:      "Change the request with qalter, delete the job, or change the setting that stops it.",
	Bad:      lint.Example{Qstat: formatExampleJob("7", "5:ppn=8:ib")},
	Good:     lint.Example{Qstat: formatExampleJob("7", "4:ppn=8:ib")},
	Requires: faultRules,
	Run:      reportInfeasibleJobs,
}

// reportInfeasibleJobs reports one cause for each setting that stops some jobs permanently. It omits the jobs that a
// required rule explains, and also reports a stopped queue whose jobs only qstat -q counts.
func reportInfeasibleJobs(p *rootcause.Pass) {
	type causeKey struct {
		code   reason.Code
		source diag.Range
		queue  string // only for a stopped queue
	}
	var causes []*rootcause.Cause
	causeByKey := map[causeKey]*rootcause.Cause{}
	isStopReported := map[string]bool{} // by queue
	for _, job := range p.QueuedJobs {
		why := findPermanentReason(p.Cluster, job)
		if why == nil || p.IsExplained(job.ID) {
			continue
		}
		key := causeKey{code: why.Code, source: why.Range}
		if why.Code == reason.LiveQueueStopped {
			key.queue = job.Queue
			isStopReported[job.Queue] = true
		}
		if causeByKey[key] == nil {
			causeByKey[key] = new(newInfeasibleJobCause(p, job, why))
			causes = append(causes, causeByKey[key])
		}
		causeByKey[key].Jobs = append(causeByKey[key].Jobs, job.ID)
	}
	for _, cause := range causes {
		if cause.RemediationCommands == nil {
			cause.RemediationCommands = []string{"# fix the setting that stops the jobs, change their requests with qalter -l, or delete them:", "# qdel " + qsub.Join(cause.Jobs...)}
		}
		cause.RemediationCommands = append(cause.RemediationCommands, remediation.ListReleaseCommands(p.Snapshot, cause.Jobs)...)
		p.ReportCause(*cause)
	}
	for _, queue := range p.Queues.All() { // qstat -q counts jobs that no other output may list
		if !queue.IsStarted && queue.QueuedCount > 0 && !isStopReported[queue.Name] {
			p.ReportCause(rootcause.Cause{
				Severity: diag.Warning, Range: queue.Range, RemediationCommands: []string{"qstart " + qsub.Join(queue.Name)},
				Message: fmt.Sprintf("queue %q is not started, with %s waiting", queue.Name, diag.FormatCount(queue.QueuedCount, "job")),
			})
		}
	}
}

// findPermanentReason returns what stops a job until the configuration or the request changes, or nil. For Moab it detects only
// a queue that is not started.
func findPermanentReason(cluster *policy.Cluster, job *clusterstate.QueuedJob) *reason.Reason {
	queue := cluster.Queues.Get(job.Queue)
	switch {
	case queue != nil && !queue.Partial && !bool(setting.Queue.Started.Get(queue.Settings)):
		source := setting.Queue.Started.GetRange(queue.Settings).Or(setting.Queue.Enabled.GetRange(queue.Settings)).Or(queue.Range)
		return &reason.Reason{Code: reason.LiveQueueStopped, Range: source, Message: fmt.Sprintf("queue %q is not started", queue.Name)}
	case cluster.Maui.Moab:
		return nil
	default:
		return job.Infeasibility
	}
}

// newInfeasibleJobCause returns the cause, without Jobs, for a job that why stops permanently. If check has an error or a
// queue-not-started finding on the line of why, that finding becomes the cause, and no longer counts among the other findings.
func newInfeasibleJobCause(p *rootcause.Pass, job *clusterstate.QueuedJob, why *reason.Reason) rootcause.Cause {
	var cause rootcause.Cause
	requestRange := findRequestRange(job, why.Resource)
	isQueueStopped := why.Code == reason.LiveQueueStopped
	switch index := findCheckFindingOnLine(p, why.Range); {
	case index >= 0:
		cause = p.AdoptFinding(index)
		cause.AddEvidence(requestRange, fmt.Sprintf("job %s waits because of it", job.ID))
	case isQueueStopped:
		cause = rootcause.Cause{Severity: diag.Warning, Message: why.Message + ", so its jobs wait", Range: why.Range}
	default:
		cause = rootcause.Cause{Message: fmt.Sprintf("job %s can never run: %s", job.ID, why.Message), Help: why.Help}
		cause.AddEvidence(requestRange, "the request")
		cause.AddEvidence(why.Range, "the setting that stops it")
	}
	cause.AddEvidence(waiting.FindMessage(job.Maui, "job is deferred"), "Maui's reason")
	switch {
	case isQueueStopped:
		cause.Help = ""
		cause.RemediationCommands = []string{qsub.Join("qstart", job.Queue)}
	case !p.IsSchedulerMaui():
		cause.RequiredEvidence = "maui.cfg or showconfig, since this is true only under Maui"
	case p.UnsupportedInputByJobID[job.ID] != "":
		cause.RequiredEvidence = "checkjob -v on the job, since " + p.UnsupportedInputByJobID[job.ID]
	case why.Resource != "walltime" && (!p.HasComponent(policy.ServerComponent) || p.IsNodeListPartial()):
		cause.RequiredEvidence = `qmgr -c "print server", and pbsnodes -a for every node`
	}
	return cause
}

// findCheckFindingOnLine returns the index of check's error, or queue-not-started finding, on the line of source; or -1.
func findCheckFindingOnLine(p *rootcause.Pass, source diag.Range) int {
	if !source.IsValid() {
		return -1
	}
	for index, finding := range p.IterateCheckFindings() {
		if finding.Range.IsValid() && finding.Range.Line() == source.Line() && (finding.Severity == diag.Error || finding.Rule == lintQueueNotStarted) {
			return index
		}
	}
	return -1
}

// findRequestRange returns the range of the job's request for resource in qstat's output, or else the range of the job itself.
// For "memory" and "vmem" it also tries pmem, mem and pvmem.
func findRequestRange(job *clusterstate.QueuedJob, resource string) diag.Range {
	names := []string{resource}
	if resource == "memory" || resource == "vmem" {
		names = append(names, "pmem", "mem", "pvmem")
	}
	for _, name := range names {
		if job.Torque != nil && job.Torque.Resources.Has(name) {
			return job.Torque.Resources.GetRange(name).Or(job.GetRange())
		}
	}
	return job.GetRange()
}

// deferredJobRequirements are the rules that can explain why a job is deferred.
var deferredJobRequirements = append([]*rootcause.Rule{jobCannotRunRule, nodesOutOfServiceRule}, faultRules...)

var deferredJobRule = &rootcause.Rule{
	Name:     "deferred-by-past-fault",
	Severity: diag.Warning,
	Summary:  "Maui has deferred a job, or put a batch hold on it, and no rule finds a current cause.",
	Effect:   "A deferred job is retried only after DEFERTIME, one hour by default. After DEFERCOUNT deferrals it gets a batch hold, which only releasehold removes.",
	Fix:      "Release the job.",
	Bad: lint.Example{
		Qstat:    formatExampleJob("7", "1"),
		Checkjob: "checking job 7\n\nState: Idle  EState: Deferred\njob is deferred.  Reason:  NoResources  (cannot create reservation)",
	},
	Good:     lint.Example{Qstat: formatExampleJob("7", "1"), Checkjob: "checking job 7\n\nState: Idle"},
	Requires: deferredJobRequirements,
	Run:      reportDeferredJobs,
}

// reportDeferredJobs reports the jobs that Maui has deferred or held and that no required rule, infeasibility or reservation
// explains. It advises a release only for those that no unsupported input may stop.
func reportDeferredJobs(p *rootcause.Pass) {
	var releasable, constrained rootcause.Cause
	for _, wait := range p.WaitingJobs {
		job := p.QueuedJobByID[wait.ID]
		hasCurrentCause := wait.IsInfeasible || wait.HasCause(reason.AdministrativeReservation, reason.NoReservation, reason.RequiredReservation)
		if job == nil || !livestate.IsDeferredInMaui(job.Maui) || p.IsExplained(job.ID) || hasCurrentCause {
			continue
		}
		source := waiting.FindMessage(job.Maui, "job is deferred", "Holds:").Or(job.Maui.Range)
		if wait.UnsupportedInput != "" {
			constrained.Jobs = append(constrained.Jobs, job.ID)
			constrained.AddEvidence(source, fmt.Sprintf("job %s: %s", job.ID, wait.UnsupportedInput))
			continue
		}
		releasable.Jobs = append(releasable.Jobs, job.ID)
		releasable.AddEvidence(source, fmt.Sprintf("job %s is deferred or held", job.ID))
		if !job.IsFeasible || !p.HasComponent(policy.NodeStatusComponent|policy.MauiComponent) {
			releasable.RequiredEvidence = "qstat -f, pbsnodes -a and maui.cfg, which show whether the fault has ended"
		}
	}
	if len(releasable.Jobs) > 0 {
		releasable.Message = fmt.Sprintf("Maui has deferred or held %s for which no current cause was found", diag.FormatCount(len(releasable.Jobs), "job"))
		releasable.Help = "if a job is deferred again, checkjob -v shows the reason"
		releasable.RemediationCommands = append([]string{"# unless an administrator set the hold with sethold:"}, remediation.ListReleaseCommands(p.Snapshot, releasable.Jobs)...)
		if releasable.RequiredEvidence != "" && p.HasReported(deferredJobRequirements...) {
			releasable.Severity = diag.Note // that other fault is the more probable cause
		}
		p.ReportCause(releasable)
	}
	if len(constrained.Jobs) > 0 {
		constrained.Message = fmt.Sprintf("Maui has deferred or held %s, and qpolicy cannot tell whether the cause has ended", diag.FormatCount(len(constrained.Jobs), "job"))
		constrained.RequiredEvidence = "checkjob -v on the job, and checknode on a node that it should run on"
		p.ReportCause(constrained)
	}
}

const exampleEligibleTime = "    etime = 1700000000\n"

var idleClusterRule = &rootcause.Rule{
	Name:     "idle-cluster-starts-nothing",
	Severity: diag.Warning,
	Summary:  "No job is running, feasible jobs have waited for several polls, and no other rule explains it.",
	Effect:   "The scheduler is paused, hung or not running, or it cannot reach pbs_server.",
	Fix:      "Resume or restart Maui.",
	Bad:      lint.Example{Pbsnodes: formatExampleNode("node1", "rectime=1700003600"), Qstat: formatExampleJob("7", "1") + exampleEligibleTime},
	Good:     lint.Example{Pbsnodes: formatExampleNode("node1", "rectime=1700000005"), Qstat: formatExampleJob("7", "1") + exampleEligibleTime},
	Requires: []*rootcause.Rule{deferredJobRule, deadlockedJobsRule},
	Run:      reportIdleCluster,
}

// reportIdleCluster reports the feasible, unexplained jobs that have waited for several polls while no job runs. It reports
// nothing if a reservation, or a finding of check, could explain that. It needs the output of pbsnodes, and omits the jobs that
// Maui or an unsupported input may block.
func reportIdleCluster(p *rootcause.Pass) {
	hasReservations := len(p.Checker.Reservations) > 0 ||
		slices.ContainsFunc(p.Reservations, func(reservation policy.LiveReservation) bool { return !reservation.IsJobReservation })
	if !p.IsIdle || hasReservations || !p.HasComponent(policy.NodeStatusComponent) || slices.ContainsFunc(p.ListCheckFindings(), stopsAllJobs) {
		return
	}
	cause := rootcause.Cause{
		RequiredEvidence:    "checkjob on one of the jobs, and the end of maui.log",
		RemediationCommands: []string{"# if the scheduler was paused:", "schedctl -r"},
	}
	for _, wait := range p.WaitingJobs {
		job := p.QueuedJobByID[wait.ID]
		if job == nil || wait.UnsupportedInput != "" || wait.WaitStatus == waiting.Blocked || waiting.IsRejectedByCheckjob(job.Maui) {
			continue
		}
		if job.IsFeasible && !job.IsBlocked() && !p.IsExplained(job.ID) && p.PredatesSnapshot(job.Torque.Eligible) {
			cause.Jobs = append(cause.Jobs, job.ID)
			cause.AddEvidence(job.GetRange(), fmt.Sprintf("job %s has been eligible for %s", job.ID, p.Now.Sub(job.Torque.Eligible).FormatPolicySyntax()))
		}
	}
	if len(cause.Jobs) > 0 {
		cause.Message = fmt.Sprintf("no job is running, although the nodes could run %s", diag.FormatCount(len(cause.Jobs), "waiting job"))
		p.ReportCause(cause)
	}
}
