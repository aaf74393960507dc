package doctor

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/compile/doctor/rootcause"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// The lint rules that doctor's rules refer to by name.
const (
	lintCPULoadStall      = "cpuload-stall"
	lintJobCannotRun      = "job-cannot-run"
	lintJobTableOverflow  = "job-table-overflow"
	lintMOMServer         = "mom-reports-elsewhere"
	lintPartitionDeadlock = "partition-deadlock"
	lintQueueNotStarted   = "queue-not-started"
	lintResDepth          = "resdepth-too-small"
	lintTCPTimeout        = "tcp-timeout-below-poll"
)

// The lint rules whose findings can explain stuck jobs, by effect.
var (
	lintRulesStoppingAllJobs  = []string{lintMOMServer, "scheduler-not-manager", lintTCPTimeout, "allocation-policy-starts-nothing"}
	lintRulesStoppingDaemon   = []string{"maui-line-missing", "serverhost-mismatch", "maui-daemon-stops", "nodes-file-fatal"}
	lintRulesStoppingSomeJobs = []string{
		lintQueueNotStarted, "queue-has-no-nodes", "queue-defaults-cannot-run", "queue-nodes-reserved", "queue-runs-nothing",
		"route-leads-nowhere", "route-loop", lintJobTableOverflow, "idle-limit-spans-queues", "fairshare-target-is-cap",
	}
)

// stopsAllJobs reports whether finding, a finding of the check command, is of a rule in lintRulesStoppingAllJobs.
func stopsAllJobs(finding diag.Finding) bool {
	return slices.Contains(lintRulesStoppingAllJobs, finding.Rule)
}

// reportCheckFindings reports as root causes the findings of the check command that explain stuck jobs: those about a job
// script, those that stop all jobs (on an idle cluster, or on any for tcp-timeout-below-poll), and those that stop a daemon
// which does not respond. Without a job list, those that could stop some jobs are reported as uncertain. It skips superseded
// findings.
func reportCheckFindings(p *rootcause.Pass) {
	isScript := map[*diag.File]bool{}
	for _, script := range p.Site.Scripts {
		isScript[script.Range.File] = script.Range.IsValid()
	}
	isDaemonDown := p.HasReported(daemonNotAnsweringRule)
	for index, finding := range p.IterateCheckFindings() {
		switch {
		case finding.Rule == lintJobCannotRun, isScript[finding.Range.File]:
			p.ReportCause(p.AdoptFinding(index))
		case stopsAllJobs(finding) && (p.IsIdle || finding.Rule == lintTCPTimeout):
			cause := p.AdoptFinding(index)
			cause.Jobs = clusterstate.ListJobIDs(p.FilterQueuedJobs(func(job *clusterstate.QueuedJob) bool { return !p.IsExplained(job.ID) }))
			p.ReportCause(cause)
		case isDaemonDown && slices.Contains(lintRulesStoppingDaemon, finding.Rule):
			p.ReportCause(p.AdoptFinding(index))
		case !p.HasJobList() && slices.Contains(lintRulesStoppingSomeJobs, finding.Rule):
			cause := p.AdoptFinding(index)
			cause.RequiredEvidence = "qstat -f -t, for the waiting jobs"
			p.ReportCause(cause)
		}
	}
}
