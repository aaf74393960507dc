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
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/setting"
)

const exampleRunningJob = "Job Id: 7.head\n    job_state = R\n    queue = batch\n    exec_host = node3/0"

var ghostSlotsRule = &rootcause.Rule{
	Name:     "ghost-slots",
	Severity: diag.Error,
	Summary:  "pbs_server keeps slots of a node assigned to a job that does not run there.",
	Effect:   "Maui sees the node as idle and allocates it. pbs_server rejects the start with code 15044 or 15046, and Maui defers the job.",
	Fix:      "Restart pbs_server, which rebuilds the slots from the jobs; then release the deferred jobs.",
	Bad:      lint.Example{Pbsnodes: formatExampleNode("node1", "jobs=,nsessions=0") + formatExampleOccupiedNode("node2", ""), Qstat: exampleRunningJob},
	Good:     lint.Example{Pbsnodes: formatExampleNode("node1", "jobs=,nsessions=0") + formatExampleOccupiedNode("node3", "7.head"), Qstat: exampleRunningJob},
	Run:      reportGhostSlots,
}

// formatExampleOccupiedNode returns the report of a node with a slot assigned to job 7, whose MOM lists momJobs.
func formatExampleOccupiedNode(host, momJobs string) string {
	return host + "\n     state = free\n     np = 8\n     jobs = 0/7.head\n     status = jobs=" + momJobs
}

// reportGhostSlots reports the nodes on which pbs_server keeps slots assigned to a job that does not run there. It reports one
// cause, which covers only the nodes with the most certain evidence.
func reportGhostSlots(p *rootcause.Pass) {
	momJobs := p.IndexMOMJobs()
	rejectedJobs := p.ListRejectedStarts()
	hasStuckJob := len(p.Site.Scripts) > 0 || len(rejectedJobs) > 0
	var cause rootcause.Cause
	var hosts []string
	for _, node := range p.ListReportingNodes() {
		for _, job := range node.Jobs {
			evidence := findGhostSlotEvidence(p.State, node.Torque, job.Job, momJobs)
			if evidence.severity == diag.Note && hasStuckJob {
				evidence.severity = diag.Warning
			}
			if evidence.severity == 0 || evidence.severity < cause.Severity {
				continue
			}
			if evidence.severity > cause.Severity {
				cause = rootcause.Cause{Severity: evidence.severity}
				hosts = nil
			}
			hosts = append(hosts, node.Name)
			cause.AddEvidence(setting.NodeReport.Jobs.GetRange(node.Torque.State), fmt.Sprintf("job %s has %s of %s", job.Job, diag.FormatCount(job.Cores, "slot"), node.Name))
			cause.AddEvidence(setting.NodeReport.MOMJobs.GetRange(node.Torque.State), "its MOM does not list that job")
			cause.AddEvidence(evidence.source, evidence.label)
		}
	}
	if len(hosts) == 0 {
		return
	}
	hosts = slices.Compact(hosts)
	cause.Message = fmt.Sprintf("pbs_server keeps slots of %s for a job that does not run there, and rejects the jobs that Maui starts there", waiting.FormatHosts(hosts))
	if cause.Severity < diag.Error {
		cause.RequiredEvidence = "qstat -f on the job, for its exec_host; and pbsnodes -a a minute later, since the job may have just started or ended"
	}
	cause.Jobs = slices.Concat(rejectedJobs, clusterstate.ListJobIDs(p.ListJobsRequiringNodes(hosts)))
	cause.RemediationCommands = append([]string{remediation.RestartServer}, remediation.ListReleaseCommands(p.Snapshot, cause.Jobs)...)
	p.ReportCause(cause)
}

// slotEvidence shows that a job does not run on a node where it has slots. The zero value means that nothing shows it.
type slotEvidence struct {
	severity diag.Severity // how certain it is
	source   diag.Range
	label    string
}

// findGhostSlotEvidence returns the evidence that the job with the given ID does not run on node, although pbs_server has
// assigned it slots there. It returns the zero value if there is none. Evidence of severity Note is only a suspicion.
func findGhostSlotEvidence(s *clusterstate.State, node *policy.Node, id string, momJobs clusterstate.MOMJobIndex) slotEvidence {
	if momJobs.IsListed(id, node.Name) {
		return slotEvidence{}
	}
	if job := livestate.FindTorqueJob(s.Snapshot, id); job != nil {
		return findListedJobSlotEvidence(s, node, job)
	}
	reporter := momJobs.GetFirstReporter(id)
	switch {
	case !appearsUnused(node):
		return slotEvidence{}
	case s.HasAllJobs && predatesJobList(s, id):
		return slotEvidence{severity: diag.Warning, source: node.Range, label: "and qstat has no such job"}
	case s.HasAllJobs:
		return slotEvidence{}
	case reporter != nil && clusterstate.GetStatusInteger(node, setting.NodeReport.ReportTime) >= clusterstate.GetStatusInteger(reporter, setting.NodeReport.ReportTime):
		return slotEvidence{severity: diag.Warning, source: setting.NodeReport.MOMJobs.GetRange(reporter.State), label: reporter.Name + " had already reported the job"}
	default:
		return slotEvidence{severity: diag.Note, source: node.Range, label: "the node"}
	}
}

// findListedJobSlotEvidence returns the evidence in qstat's entry for job that it does not run on node, although pbs_server has
// assigned it slots there. It returns the zero value if there is none.
func findListedJobSlotEvidence(s *clusterstate.State, node *policy.Node, job *policy.LiveJob) slotEvidence {
	isOnNode := func(slots policy.Slots) bool {
		return strings.EqualFold(hostlist.TrimDomain(slots.Host), hostlist.TrimDomain(node.Name))
	}
	switch {
	case job.ArraySize > 0:
		return slotEvidence{}
	case clusterstate.IsRunning(job) && len(job.Slots) > 0 && !slices.ContainsFunc(job.Slots, isOnNode):
		return slotEvidence{severity: diag.Error, source: job.SlotsRange, label: "the job runs on other nodes"}
	case job.State == policy.JobQueued && s.FindStartRejection(job.ID).IsValid():
		return slotEvidence{severity: diag.Warning, source: job.StateRange, label: "the job is queued, after a failed start"}
	case clusterstate.IsRunning(job) || job.State == policy.JobExiting || !appearsUnused(node):
		return slotEvidence{}
	case job.State == policy.JobCompleted && job.Start > 0 && s.PredatesSnapshot(job.Start.Add(job.Walltime)):
		return slotEvidence{severity: diag.Error, source: job.StateRange, label: "the job has ended"}
	default:
		return slotEvidence{severity: diag.Note, source: job.StateRange, label: "the job is not running"}
	}
}

// appearsUnused reports whether the status of the node's MOM has a job list, a load below 1, and no user session unless it
// lists a job. Some releases list a job only on its first node, so absence from the list does not show that a job is not
// running.
func appearsUnused(node *policy.Node) bool {
	load, _ := node.Load()
	hasUnexplainedSessions := clusterstate.GetStatusInteger(node, setting.NodeReport.SessionCount) > 0 && setting.NodeReport.MOMJobs.Get(node.State) == ""
	return setting.NodeReport.MOMJobs.IsSet(node.State) && load < 1 && !hasUnexplainedSessions
}

// predatesJobList reports whether the job with the given ID appears to have been submitted before qstat ran: its number is
// below that of the last listed job, or the list is empty.
func predatesJobList(s *clusterstate.State, id string) bool {
	if s.Jobs.Len() == 0 {
		return true
	}
	number, _, _ := strings.Cut(id, "[")
	lastNumber, _, _ := strings.Cut(s.Jobs.Names()[s.Jobs.Len()-1], "[")
	return policy.CompareJobIDs(number, lastNumber) < 0
}
