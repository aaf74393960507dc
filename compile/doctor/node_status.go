package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/compile/doctor/internal/remediation"
	"github.com/qpolicy/qpolicy/compile/doctor/rootcause"
	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var impossibleMemoryRule = &rootcause.Rule{
	Name:     "impossible-memory-report",
	Severity: diag.Error,
	Summary:  "A node reports less memory with swap (totmem) than without (physmem), or more available memory than totmem.",
	Effect: "A 32-bit pbs_mom before Torque 2.2 wraps RAM and swap at 4096 MB. Maui uses totmem as the node's swap, " +
		"so it defers jobs that request vmem, and any preference by swap is inverted. It is a warning while no waiting job is affected.",
	Fix:  "Run a 64-bit or newer pbs_mom on the node.",
	Bad:  lint.Example{Pbsnodes: formatExampleNode("node1", "physmem=16418292kb,totmem=3838016kb")},
	Good: lint.Example{Pbsnodes: formatExampleNode("node1", "physmem=16418292kb,totmem=33198144kb")},
	Run:  reportImpossibleMemory,
}

// exceedsWithTolerance reports whether size is over 2% above limit, which is 0 if it is unknown. The tolerance is needed
// because a MOM reads its memory figures one after another, and rounds them.
func exceedsWithTolerance(size, limit int64) bool { return limit > 0 && size > limit+limit/50+1 }

// reportImpossibleMemory reports the nodes whose physmem or availmem exceeds their totmem. The cause is only a warning if no
// queued job is affected.
func reportImpossibleMemory(p *rootcause.Pass) {
	const mauiUnknownSwap = 10 // the megabytes that Maui shows for a node without totmem
	var cause rootcause.Cause
	var hosts []string
	swapByHost := map[string]int64{}
	hasTotal := false // pbsnodes shows the totmem of some affected node
	for _, node := range p.Nodes {
		var physical, total, available int64
		if node.Torque != nil {
			physical = clusterstate.GetStatusMegabytes(node.Torque, setting.NodeReport.PhysicalMemory)
			total = clusterstate.GetStatusMegabytes(node.Torque, setting.NodeReport.TotalMemory)
			available = clusterstate.GetStatusMegabytes(node.Torque, setting.NodeReport.AvailableMemory)
		}
		switch {
		case exceedsWithTolerance(physical, total):
			cause.AddNodeEvidence(node.Torque, setting.NodeReport.TotalMemory, fmt.Sprintf("%s has %d MB with swap, and %d MB without", node.Name, total, physical))
		case exceedsWithTolerance(available, total):
			cause.AddNodeEvidence(node.Torque, setting.NodeReport.AvailableMemory, fmt.Sprintf("%s has %d MB available, of %d MB in total", node.Name, available, total))
		case total == 0 && node.Maui != nil && node.Maui.Swap > mauiUnknownSwap && exceedsWithTolerance(node.Maui.Memory, node.Maui.Swap):
			cause.AddEvidence(node.Maui.Range, fmt.Sprintf("%s has %d MB with swap, and %d MB without", node.Name, node.Maui.Swap, node.Maui.Memory))
		default:
			continue
		}
		hosts = append(hosts, node.Name)
		if total > 0 {
			swapByHost[node.Name] = total
			hasTotal = true
		} else {
			swapByHost[node.Name] = node.Maui.Swap
		}
	}
	if len(hosts) == 0 {
		return
	}
	if !hasTotal {
		cause.RequiredEvidence = "pbsnodes -a, for totmem and physmem"
	}
	cause.Message = fmt.Sprintf("the memory sizes that %s reported are impossible, so Maui miscalculates which jobs fit", waiting.FormatHosts(hosts))
	cause.Jobs = clusterstate.ListJobIDs(p.ListJobsBlockedBySwap(swapByHost))
	if len(cause.Jobs) == 0 {
		cause.Severity = diag.Warning
	}
	cause.RemediationCommands = append([]string{"# install a 64-bit pbs_mom, or that of Torque 2.2 or later, on those nodes, and restart it"}, remediation.ListReleaseCommands(p.Snapshot, cause.Jobs)...)
	p.ReportCause(cause)
}

var staleMOMReportRule = &rootcause.Rule{
	Name:     "stale-mom-report",
	Severity: diag.Warning,
	Summary:  "A node is considered up, but its last status report (rectime) is much older than those of the other nodes.",
	Effect:   "Maui schedules with the node's old load and memory, and a job that is sent there may fail to start and be deferred.",
	Fix:      "Mark the node offline, and restart its pbs_mom.",
	Bad:      lint.Example{Pbsnodes: formatExampleNode("node1", "rectime=1700000000") + formatExampleNode("node2", "rectime=1700007200")},
	Good:     lint.Example{Pbsnodes: formatExampleNode("node1", "rectime=1700007190") + formatExampleNode("node2", "rectime=1700007200")},
	Run:      reportStaleMOMs,
}

// reportStaleMOMs reports the nodes in service whose rectime is so far behind the newest that pbs_server should have
// marked them down.
func reportStaleMOMs(p *rootcause.Pass) {
	nodes := p.ListReportingNodes()
	if len(nodes) == 0 {
		return
	}
	newest := slices.MaxFunc(nodes, func(a, b clusterstate.Node) int {
		return cmp.Compare(clusterstate.GetStatusInteger(a.Torque, setting.NodeReport.ReportTime), clusterstate.GetStatusInteger(b.Torque, setting.NodeReport.ReportTime))
	})
	// After this many seconds without a report, pbs_server should have marked the node down.
	timeout := int64(max(2*setting.Server.NodeCheckRate.Get(p.Cluster.Server), 3*setting.MOM.StatusUpdateTime.Get(p.Cluster.MOM), 600))
	var cause rootcause.Cause
	var staleNodes []*policy.Node
	for _, node := range nodes {
		reportTime := clusterstate.GetStatusInteger(node.Torque, setting.NodeReport.ReportTime)
		age := clusterstate.GetStatusInteger(newest.Torque, setting.NodeReport.ReportTime) - reportTime
		if reportTime <= 0 || age <= timeout || node.Torque.IsOutOfService() {
			continue
		}
		staleNodes = append(staleNodes, node.Torque)
		cause.AddNodeEvidence(node.Torque, setting.NodeReport.ReportTime, fmt.Sprintf("%s last reported %s before %s", node.Name, policy.Duration(age).FormatPolicySyntax(), newest.Name))
		for _, job := range node.Jobs {
			cause.Jobs = append(cause.Jobs, job.Job)
		}
	}
	if len(staleNodes) == 0 {
		return
	}
	cause.Message = fmt.Sprintf("Torque considers %s up, but the last status report is out of date", waiting.FormatHosts(clusterstate.ListNodeNames(staleNodes)))
	cause.RemediationCommands = append(remediation.ListNoteComments(staleNodes),
		remediation.FormatPbsnodesCommand("-o", staleNodes), "# restart pbs_mom there, with -p to keep its jobs", remediation.FormatPbsnodesCommand("-c", staleNodes))
	p.ReportCause(cause)
}

var npDiffersRule = &rootcause.Rule{
	Name:     "np-differs-from-cpus",
	Severity: diag.Warning,
	Summary:  "A node has more slots (np) than the CPUs that it reports, or one slot for many CPUs.",
	Effect: "With too many slots, its jobs share CPUs and run slowly; with one, the other CPUs stay idle. " +
		"Slightly fewer slots than CPUs is common, and is not reported.",
	Fix:  "Set np to the number of cores, and restart Maui.",
	Bad:  lint.Example{Pbsnodes: formatExampleNode("node1", "ncpus=4")},
	Good: lint.Example{Pbsnodes: formatExampleNode("node1", "ncpus=8")},
	Run: func(p *rootcause.Pass) {
		if cause, hosts := findSlotMismatch(p.State, func(slotCount, cpuCount int) bool { return slotCount > cpuCount }); len(hosts) > 0 {
			cause.Message = fmt.Sprintf("np is above ncpus on %s, so jobs there share CPUs", waiting.FormatHosts(hosts))
			p.ReportCause(cause)
		}
		if cause, hosts := findSlotMismatch(p.State, func(slotCount, cpuCount int) bool { return slotCount == 1 && cpuCount > 2 }); len(hosts) > 0 {
			cause.Severity = diag.Note // some sites allocate whole nodes this way
			cause.Message = fmt.Sprintf("np is 1 for all the CPUs on %s", waiting.FormatHosts(hosts))
			p.ReportCause(cause)
		}
	},
}

// findSlotMismatch returns the nodes whose np and ncpus satisfy isMismatch, and a cause without a message. The cause has
// commands that set np to ncpus and restart Maui, and lists the jobs of the nodes with more busy slots than CPUs. It skips
// nodes that are down or lack either value.
func findSlotMismatch(s *clusterstate.State, isMismatch func(slotCount, cpuCount int) bool) (cause rootcause.Cause, hosts []string) {
	const maxQuotedNodeCount = 3
	for _, node := range s.ListReportingNodes() {
		np := setting.Node.NP.Find(node.Torque.Settings)
		if reported := setting.Node.NP.Find(node.Torque.State); reported != nil && (np == nil || !policy.AreEqual(reported.Value, np.Value)) {
			np = reported // pbs_server has not reread the nodes file
		}
		cpuCount := int(clusterstate.GetStatusInteger(node.Torque, setting.NodeReport.CPUCount))
		if np == nil || cpuCount < 1 {
			continue
		}
		slotCount, _ := np.Value.(policy.Int)
		if !isMismatch(int(slotCount), cpuCount) {
			continue
		}
		hosts = append(hosts, node.Name)
		if len(hosts) <= maxQuotedNodeCount {
			cause.AddEvidence(np.Range, fmt.Sprintf("%s has %s", node.Name, diag.FormatCount(int(slotCount), "slot")))
			cause.AddEvidence(setting.NodeReport.CPUCount.GetRange(node.Torque.State), fmt.Sprintf("%s has %s", node.Name, diag.FormatCount(cpuCount, "CPU")))
		}
		cause.RemediationCommands = append(cause.RemediationCommands, remediation.FormatQmgrCommand("set node %s np = %d", node.Name, cpuCount))
		if node.BusyCores > cpuCount {
			for _, job := range node.Jobs {
				cause.Jobs = append(cause.Jobs, job.Job)
			}
		}
	}
	cause.RemediationCommands = append(cause.RemediationCommands, remediation.RestartMaui) // Maui sets its class slots from np only once
	return cause, hosts
}

var loadWithNoJobRule = &rootcause.Rule{
	Name:     "load-with-no-job",
	Severity: diag.Warning,
	Summary:  "A node has a load, but runs no job.",
	Effect: "Maui counts the load as busy processors, so jobs that need the whole node wait. The usual cause is orphaned processes of a job that has ended. " +
		"It is a note if no user has a session, since the load average takes a minute or two to fall after a job.",
	Fix:  "Find the processes, and kill the orphaned ones.",
	Bad:  lint.Example{Pbsnodes: formatExampleNode("node1", "loadave=7.90,nsessions=2")},
	Good: lint.Example{Pbsnodes: formatExampleNode("node1", "loadave=0.02,nsessions=0")},
	Run:  reportLoadWithNoJob,
}

// reportLoadWithNoJob reports the nodes in service that run no job and have a load of at least 1, and of at least an eighth of
// their processors. The cause is a note if the load may be left over from a job that has just ended.
func reportLoadWithNoJob(p *rootcause.Pass) {
	isInExecHost := map[string]bool{} // of any job, including one that has just completed
	for _, job := range p.Jobs.All() {
		for _, slots := range job.Slots {
			isInExecHost[slots.Host] = true
		}
	}
	cause := rootcause.Cause{Severity: diag.Note, RequiredEvidence: "the node's process list"}
	var hosts []string
	for _, node := range p.ListReportingNodes() {
		load, _ := node.Torque.Load()
		hasMauiJob := node.Maui != nil && node.Maui.State != policy.MauiNodeIdle && node.Maui.ReservationCount > 0
		hasJob := node.BusyCores > 0 || isInExecHost[node.Name] || hasMauiJob
		if load < max(1, float64(node.Torque.Cores())/8) || hasJob || node.Torque.IsOutOfService() {
			continue
		}
		label := node.Name + " has no job"
		sessionCount := clusterstate.GetStatusInteger(node.Torque, setting.NodeReport.SessionCount)
		if sessionCount > 0 {
			label += ", and " + diag.FormatCount(int(sessionCount), "session")
		}
		// A MOM that still lists a job has not reported since that job ended.
		isStatusCurrent := strings.TrimSpace(string(setting.NodeReport.MOMJobs.Get(node.Torque.State))) == ""
		if isStatusCurrent && (sessionCount != 0 || node.Torque.HasState(policy.NodeBusy)) {
			cause.Severity = diag.Warning
		}
		hosts = append(hosts, node.Name)
		cause.AddNodeEvidence(node.Torque, setting.NodeReport.Load, label)
	}
	if len(hosts) == 0 {
		return
	}
	cause.Message = fmt.Sprintf("there is load but no job on %s, and Maui counts the load as busy processors", waiting.FormatHosts(hosts))
	cause.Jobs = clusterstate.ListJobIDs(p.ListJobsRequiringNodes(hosts))
	cause.RemediationCommands = append([]string{
		remediation.FormatForEach("node", hosts, `ssh -- "$node" ps -eo pid,user,pcpu,etime,args --sort=-pcpu | head`),
		"# kill the processes that belong to no job",
	}, remediation.ListReleaseCommands(p.Snapshot, cause.Jobs)...)
	p.ReportCause(cause)
}
