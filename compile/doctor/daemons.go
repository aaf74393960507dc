package doctor

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/compile/doctor/internal/remediation"
	"github.com/qpolicy/qpolicy/compile/doctor/rootcause"
	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

var daemonNotAnsweringRule = &rootcause.Rule{
	Name:     "daemon-not-answering",
	Severity: diag.Error,
	Summary:  "Maui or pbs_server does not respond to its client commands.",
	Effect:   "No job starts while either daemon is down or hung.",
	Fix:      "Read the end of its log, and start it again.",
	Bad:      lint.Example{Log: "ERROR:    cannot send request to server head:42559 (server may not be running)"},
	Good:     lint.Example{Log: exampleHealthyLog},
	Run:      reportUnresponsiveDaemons,
}

// reportUnresponsiveDaemons reports pbs_server or Maui if one of its clients has failed, and the snapshot has no output that
// shows the daemon responding. It ignores a client that was not found or not authorized.
func reportUnresponsiveDaemons(p *rootcause.Pass) {
	var mauiCause, serverCause rootcause.Cause
	for _, failure := range p.CommandFailures {
		message := failure.Range.Text()
		if strings.Contains(message, "not found") || strings.Contains(message, "not authorized") {
			continue // a problem of the client, not of the daemon
		}
		switch failure.Program {
		case "qstat", "qmgr", "pbsnodes":
			serverCause.AddEvidence(failure.Range, failure.Program+" failed")
		case "showq", "showconfig", "diagnose":
			mauiCause.AddEvidence(failure.Range, failure.Program+" failed")
		}
	}
	mauiCause.AddEvidence(p.LogSummary.ConnectionFailure, "a client command could not reach Maui")

	hasServerOutput := p.HasAllJobs || p.HasComponent(policy.NodeStatusComponent)
	if serverCause.Range.IsValid() && !hasServerOutput {
		serverCause.Message = "pbs_server does not respond, so no job can be submitted or started"
		serverCause.RemediationCommands = []string{"# start whichever is not running; the newest file in server_logs has the reason", "trqauthd", "pbs_server"}
		p.ReportCause(serverCause)
	}
	hasMauiOutput := p.HasShowconfig || p.HasAllMauiJobs || p.MauiJobs.Len() > 0 || p.MauiNodes.Len() > 0
	if mauiCause.Range.IsValid() && !hasMauiOutput {
		mauiCause.Message = "Maui does not respond, and no job starts without a scheduler"
		mauiCause.Jobs = clusterstate.ListJobIDs(p.FilterQueuedJobs(func(job *clusterstate.QueuedJob) bool { return job.Infeasibility == nil }))
		mauiCause.RemediationCommands = []string{"# the end of maui.log has the reason; if a maui process still exists it is hung, so kill it first", "maui"}
		p.ReportCause(mauiCause)
	}
}

var schedulerPausedRule = &rootcause.Rule{
	Name:     "scheduler-paused",
	Severity: diag.Warning,
	Summary:  "Maui answers its client commands, but its clock has stopped.",
	Effect:   "After schedctl -s, Maui neither polls pbs_server nor starts a job, and its commands show the state at that time.",
	Fix:      "Resume it with schedctl -r.",
	Bad:      makeExampleWithTimeQueued("00:10:00"),
	Good:     makeExampleWithTimeQueued("00:59:50"),
	Run:      reportPausedScheduler,
}

// makeExampleWithTimeQueued returns a held job that was submitted an hour ago, with checkjob's measure of that time.
func makeExampleWithTimeQueued(total string) lint.Example {
	return lint.Example{
		Qstat:    exampleHeldJob + "    qtime = 1700000000\n",
		Checkjob: "checking job 7\n  (Time Queued  Total: " + total + "  Eligible: 00:00:00)",
		Diagnose: "qpolicy gathered at 1700003600\ncommands ran together",
	}
}

// reportPausedScheduler reports that Maui's clock is more than waiting.GetOverdueTime behind. It needs a snapshot
// whose commands ran together.
func reportPausedScheduler(p *rootcause.Pass) {
	clock, source := waiting.FindMauiClock(p.Snapshot)
	if !p.IsSimultaneous || clock == 0 || p.Now.Sub(clock) <= waiting.GetOverdueTime(p.Cluster) {
		return
	}
	cause := rootcause.Cause{
		Message:             "Maui is paused: its last iteration was " + p.Now.Sub(clock).FormatPolicySyntax() + " ago",
		Jobs:                clusterstate.ListJobIDs(p.FilterQueuedJobs(func(job *clusterstate.QueuedJob) bool { return job.Infeasibility == nil })),
		RemediationCommands: []string{"# unless an administrator has paused it for maintenance:", "schedctl -r"},
	}
	cause.AddEvidence(source, "the job has been queued for longer, by its qtime")
	p.ReportCause(cause)
}

var schedulerSeesNoNodesRule = &rootcause.Rule{
	Name:     "scheduler-sees-no-nodes",
	Severity: diag.Error,
	Summary:  "Maui answers its client commands, but has no node.",
	Effect:   "No job starts. Maui cannot query pbs_server, or its RMCFG names another server or type of resource manager, or pbs_server has no node.",
	Fix:      "Correct RMCFG in maui.cfg or pbs_server's nodes file, and restart Maui.",
	Bad:      lint.Example{Diagnose: formatExampleShowq(0)},
	Good:     lint.Example{Diagnose: formatExampleShowq(96)},
	Run:      reportSchedulerWithoutNodes,
}

// reportSchedulerWithoutNodes reports that showq counts no processor and diagnose -n lists no node, unless all of Torque's
// nodes are unavailable, which explains that.
func reportSchedulerWithoutNodes(p *rootcause.Pass) {
	// showq does not count the processors of nodes that are down.
	hasOnlyDownNodes := p.Cluster.Nodes.Len() > 0 && !slices.ContainsFunc(p.Cluster.Nodes.All(), func(node *policy.Node) bool { return !node.IsUnavailable() })
	if !p.NoMauiProcessors.IsValid() || p.MauiNodes.Len() > 0 || hasOnlyDownNodes {
		return
	}
	cause := rootcause.Cause{
		Message: "Maui has no node, so it starts no job",
		Jobs:    clusterstate.ListJobIDs(p.FilterQueuedJobs(func(job *clusterstate.QueuedJob) bool { return job.Infeasibility == nil })),
		RemediationCommands: []string{
			"# pbsnodes -a must list the nodes, and RMCFG in maui.cfg must name this pbs_server with TYPE=PBS; maui.log has Maui's errors. Then:",
			remediation.RestartMaui,
		},
	}
	cause.AddEvidence(p.NoMauiProcessors, "Maui has no processor")
	if nodes := p.ListReportingNodes(); len(nodes) > 0 {
		cause.AddEvidence(nodes[0].Torque.Range, "Torque has "+diag.FormatCount(p.Cluster.Nodes.Len(), "node"))
	}
	p.ReportCause(cause)
}
