package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/compile/doctor/rootcause"
	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
)

// waitReasonRules report the jobs for which package waiting has the more detailed reason.
var waitReasonRules = []*rootcause.Rule{dependencyNeverMetRule, preemptionFailsRule, jobNotStartedRule}

const exampleHeldJob = "Job Id: 7.head\n    job_state = H\n    queue = batch\n    Hold_Types = s\n"

var dependencyNeverMetRule = &rootcause.Rule{
	Name:     "dependency-never-met",
	Severity: diag.Error,
	Summary:  "A held job depends on a job that has ended without meeting the dependency, or on a cycle of dependencies.",
	Effect:   "It keeps its system hold indefinitely, and its owner is not notified. This happens when the other job is deleted before it starts.",
	Fix:      "Delete the job, or release it to run without the dependency.",
	Bad:      lint.Example{Qstat: formatExampleJob("6", "1") + "\n" + exampleHeldJob + "    depend = afterok:5.head\n"},
	Good:     lint.Example{Qstat: formatExampleJob("6", "1") + "\n" + exampleHeldJob + "    depend = afterok:6.head\n"},
	Run:      reportUnsatisfiableDependencies,
}

// reportUnsatisfiableDependencies reports, as one cause, the held jobs whose dependency can never be met.
func reportUnsatisfiableDependencies(p *rootcause.Pass) {
	var cause rootcause.Cause
	for _, job := range p.WaitingJobs {
		if !job.HasCause(reason.UnsatisfiableDependency) {
			continue
		}
		cause.Jobs = append(cause.Jobs, job.ID)
		cause.AddEvidence(p.Jobs.Get(job.ID).DependRange, fmt.Sprintf("job %s: %s", job.ID, job.Message))
		if p.Jobs.Get(job.Subject) == nil && !p.HasAllMauiJobs {
			cause.RequiredEvidence = "showq, or qstat on job " + job.Subject + ", since the list of jobs may be an excerpt"
		}
	}
	if len(cause.Jobs) == 0 {
		return
	}
	ids := qsub.Join(cause.Jobs...)
	cause.Message = fmt.Sprintf("Torque holds %s for a dependency that can never be met", diag.FormatCount(len(cause.Jobs), "job"))
	cause.RemediationCommands = []string{"# delete the jobs, or let them run without the dependency:", "# qdel " + ids, "# qrls -h s " + ids}
	p.ReportCause(cause)
}

const exampleFailedRequeue = "01/02 16:06:53 ERROR:    PBS job '3' cannot be requeued (rc: 15040  'job is not rerunnable')"

var preemptionFailsRule = &rootcause.Rule{
	Name:     "preemption-fails",
	Severity: diag.Error,
	Summary:  "Maui preempts a job that pbs_server refuses to requeue.",
	Effect:   "A job that was submitted with qsub -r n keeps running, Maui retries at each iteration, and the preemptor waits until that job ends.",
	Fix:      "Make the running job rerunnable, or delete it. To prevent it, set disallowed_types = nonrerunable on the preemptible queue.",
	Bad:      lint.Example{Log: exampleFailedRequeue},
	Good:     lint.Example{Log: exampleHealthyLog},
	Run:      reportFailedPreemptions,
}

// reportFailedPreemptions reports, as one cause, the running jobs that pbs_server refuses to requeue and the preemptors that
// wait for them. The cause is uncertain unless maui.log shows a refusal. It reports nothing if a complete job list shows no
// such preemptor.
func reportFailedPreemptions(p *rootcause.Pass) {
	var cause rootcause.Cause
	var victimIDs []string
	for i, id := range p.LogSummary.UnrequeuedJobs.Names() {
		if job := livestate.FindTorqueJob(p.Snapshot, id); job == nil && !p.HasAllJobs || job != nil && clusterstate.IsRunning(job) {
			victimIDs = append(victimIDs, id)
			cause.AddEvidence(*p.LogSummary.UnrequeuedJobs.All()[i], "pbs_server refused to requeue job "+id)
		}
	}
	isLogged := len(victimIDs) > 0
	for _, job := range p.WaitingJobs {
		if job.HasCause(reason.PreemptionFails) {
			victimIDs = append(victimIDs, job.Subject)
			cause.AddEvidence(p.Jobs.Get(job.Subject).Range, fmt.Sprintf("job %s has Rerunable = False, and job %s needs its nodes", job.Subject, job.ID))
		}
		if job.HasCause(reason.PreemptionFails) || isLogged && job.IsStartable && job.WaitStatus != waiting.Transient && isPreemptor(p.State, job.ID) {
			cause.Jobs = append(cause.Jobs, job.ID)
		}
	}
	if len(victimIDs) == 0 || len(cause.Jobs) == 0 && p.HasAllJobs {
		return
	}
	victimIDs = policy.Deduplicate(victimIDs)
	if !isLogged {
		cause.RequiredEvidence = `maui.log, for "cannot be requeued"`
	}
	cause.Message = fmt.Sprintf("preemption fails, because pbs_server cannot requeue %s", diag.FormatCount(len(victimIDs), "running job"))
	cause.RemediationCommands = []string{"# if their owners accept a restart from the beginning:", qsub.Join(append([]string{"qalter", "-r", "y"}, victimIDs...)...)}
	p.ReportCause(cause)
}

// isPreemptor reports whether the job is queued and has the flag PREEMPTOR.
func isPreemptor(s *clusterstate.State, jobID string) bool {
	job := s.QueuedJobByID[jobID]
	return job != nil && s.Checker.ResolveProfile(job.Job.Job).HasFlag("PREEMPTOR")
}

const exampleIdleJobReport = "checking job 7\n\nState: Idle\njob can run in partition DEFAULT (8 procs available.  1 procs required)"

var jobNotStartedRule = &rootcause.Rule{
	Name:     "job-not-started",
	Severity: diag.Warning,
	Summary:  "qpolicy's model would start a job, Maui has not done so in three iterations, and no other rule explains it.",
	Effect:   "Something that the model lacks stops the job: a part of its request, a setting, or a change that was made to the running Maui.",
	Fix:      "Read Maui's reason, which the finding quotes from checkjob.",
	Bad:      lint.Example{Pbsnodes: formatExampleNodes("rectime=1700003600"), Qstat: exampleBusyQueue + exampleEligibleTime, Checkjob: exampleIdleJobReport},
	Good:     lint.Example{Pbsnodes: formatExampleNodes("rectime=1700000005"), Qstat: exampleBusyQueue + exampleEligibleTime},
	Requires: []*rootcause.Rule{idleClusterRule, preemptionFailsRule},
	Run:      reportOverdueJobs,
}

var exampleBusyQueue = "Job Id: 6.head\n    job_state = R\n    queue = batch\n    exec_host = node1/0\n\n" + formatExampleJob("7", "1")

// reportOverdueJobs reports the jobs that the engine would start, that Maui has not started in several iterations, and that no
// required rule explains. It reports one cause for each distinct reason. It reports nothing on an idle cluster with a finding
// of check that stops all jobs.
func reportOverdueJobs(p *rootcause.Pass) {
	if p.IsIdle && slices.ContainsFunc(p.ListCheckFindings(), stopsAllJobs) {
		return
	}
	var causes []*rootcause.Cause
	causeByReason := map[string]*rootcause.Cause{}
	for _, job := range p.WaitingJobs {
		if !job.IsOverdue || p.IsExplained(job.ID) {
			continue
		}
		key := job.Message + job.Help
		if causeByReason[key] == nil {
			causeByReason[key] = new(newOverdueJobCause(p.State, job))
			causes = append(causes, causeByReason[key])
		}
		causeByReason[key].Jobs = append(causeByReason[key].Jobs, job.ID)
	}
	for _, cause := range causes {
		p.ReportCause(*cause)
	}
}

// newOverdueJobCause returns the cause, without Jobs, for a job that the engine would start and Maui has not. It quotes
// checkjob's verdict if there is one.
func newOverdueJobCause(s *clusterstate.State, job waiting.Job) rootcause.Cause {
	torqueJob := s.Jobs.Get(job.ID)
	mauiJob := s.MauiJobs.Get(job.ID)
	waitTime := s.Now.Sub(max(torqueJob.Eligible, policy.Timestamp(torqueJob.Submit)))
	cause := rootcause.Cause{Message: fmt.Sprintf("Maui has not started job %s in %s, although qpolicy's model finds free nodes for it", job.ID, waitTime.FormatPolicySyntax())}
	if verdict := waiting.DescribeCheckjobVerdict(mauiJob); verdict != "" {
		cause.Message += "; checkjob says: " + secret.Redact(verdict)
	} else {
		cause.Help = strings.ReplaceAll(job.Help, " JOB ", " "+qsub.Quote(job.ID)+" ")
	}
	for _, line := range waiting.ListCheckjobVerdicts(mauiJob) {
		cause.AddEvidence(line, "Maui's reason")
	}
	cause.AddEvidence(job.Range, "qpolicy does not model this")
	cause.AddEvidence(torqueJob.Range, "the job")
	return cause
}
