package doctor

import (
	"fmt"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/compile/doctor/internal/loadbands"
	"github.com/qpolicy/qpolicy/compile/doctor/rootcause"
	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var cpuloadStallRule = &rootcause.Rule{
	Name:       lintCPULoadStall,
	Severity:   diag.Error,
	Supersedes: []string{lintCPULoadStall},
	Run:        reportCPULoadStall,
}

var cpuloadRemediation = []string{
	"changeparam NODEALLOCATIONPOLICY PRIORITY",
	`changeparam 'NODECFG[DEFAULT]' "PRIORITYF='-LOAD'"`,
	"# make the same two changes in maui.cfg, or the next restart reverts them",
}

// reportCPULoadStall reports the jobs that NODEALLOCATIONPOLICY CPULOAD stalls, which it finds in Maui's messages or by
// computing the load bands, and those that wait behind their reservations. The cause supersedes check's finding cpuload-stall.
// Without a job list, it reports that finding as an uncertain cause. It reports nothing for Moab, or if another policy is known
// to be in effect.
func reportCPULoadStall(p *rootcause.Pass) {
	parameters := p.Cluster.Maui.Parameters
	allocationPolicy := setting.Maui.NodeAllocationPolicy.Find(parameters)
	isCPULoad := setting.Maui.NodeAllocationPolicy.Get(parameters) == "CPULOAD"
	isPolicyKnown := allocationPolicy != nil || p.HasShowconfig || setting.Maui.ServerHost.IsSet(parameters)
	if isPolicyKnown && !isCPULoad || p.Cluster.Maui.Moab {
		return
	}
	stall := findCPULoadStall(p.State, isCPULoad)
	cause := stall.cause
	if len(cause.Jobs) == 0 {
		reportPossibleCPULoadStall(p)
		return
	}
	p.SupersedeFindings(lintCPULoadStall)
	cause.Message = fmt.Sprintf("job %s waits although enough nodes are free: NODEALLOCATIONPOLICY CPULOAD allocates only nodes of nearly equal load", cause.Jobs[0])
	cause.RemediationCommands = cpuloadRemediation
	switch {
	case !isCPULoad:
		cause.RequiredEvidence = "showconfig, for NODEALLOCATIONPOLICY"
	case !stall.isObserved && (!stall.isPredicted || !p.IsIdle): // a limit or a reservation might also block the job
		cause.RequiredEvidence = `maui.log at LOGLEVEL 2, for "inadequate tasks to allocate"`
	}
	if isCPULoad {
		cause.Related = append(cause.Related, diag.Related{Range: allocationPolicy.Range, Message: "the allocation policy"})
	}
	// The stalled job's reservation limits backfill on its nodes to one second, so other jobs wait too.
	cause.Jobs = append(cause.Jobs, clusterstate.ListJobIDs(p.FilterQueuedJobs(func(job *clusterstate.QueuedJob) bool {
		return job.IsFeasible && !job.IsBlocked() && stall.reservedNodes.IsSuperSet(p.GetFeasibleNodes(job))
	}))...)
	p.ReportCause(cause)
}

// reportPossibleCPULoadStall replaces check's finding cpuload-stall with an uncertain cause, if no output lists the waiting
// jobs.
func reportPossibleCPULoadStall(p *rootcause.Pass) {
	if p.HasJobList() {
		return
	}
	for _, finding := range p.SupersedeFindings(lintCPULoadStall) {
		finding.Help = ""
		p.ReportCause(rootcause.Cause{Finding: finding, RemediationCommands: cpuloadRemediation, RequiredEvidence: "qstat -f, and checkjob on the highest-priority job"})
	}
}

// cpuloadStall is the evidence that CPULOAD stalls jobs.
type cpuloadStall struct {
	cause         rootcause.Cause
	isObserved    bool           // Maui's output shows it, or the node sizes make it certain
	isPredicted   bool           // the load bands imply it
	reservedNodes *bitset.BitSet // the feasible nodes of the stalled jobs
}

// findCPULoadStall collects the stalled jobs. isCPULoad is false if the allocation policy is unknown. The cause in
// the result has the jobs and the evidence, but no message.
func findCPULoadStall(s *clusterstate.State, isCPULoad bool) cpuloadStall {
	stall := cpuloadStall{reservedNodes: s.Checker.NewNodeSet()}
	cause := &stall.cause
	for i, id := range s.LogSummary.UnderallocatedJobs.Names() {
		if s.MayStillWait(id) {
			stall.isObserved = true
			cause.Jobs = append(cause.Jobs, id)
			cause.AddEvidence(*s.LogSummary.UnderallocatedJobs.All()[i], "Maui found enough feasible nodes, but allocated too few")
		}
	}
	calculator := loadbands.NewCalculator(s)
	for _, job := range s.QueuedJobs {
		bands := calculator.ComputeBands(job)
		retryMessage := clusterstate.FindRetryMessage(job.Maui)
		// A start that Torque rejects leaves the same one-second reservation.
		isRetried := retryMessage.IsValid() && !waiting.FindMessage(job.Maui, "RM failure").IsValid()
		switch {
		case job.Infeasibility != nil && job.Infeasibility.Code == reason.LoadBands:
			stall.isObserved = true
			cause.AddEvidence(job.GetRange(), fmt.Sprintf("job %s needs nodes of different sizes, which are never in one load band", job.ID))
			stall.reservedNodes.InPlaceUnion(s.Checker.ResolveQueue(job.Queue).Nodes)
		case isRetried && (isCPULoad || job.Nodes.Cores() > 1):
			stall.isObserved = stall.isObserved || !job.IsFeasible || bands.StallsJob || !s.HasComponent(policy.NodeStatusComponent)
			cause.AddEvidence(retryMessage, fmt.Sprintf("the start of job %s is postponed by one second in every iteration", job.ID))
		case isCPULoad && bands.StallsJob && !job.IsBlocked():
			stall.isPredicted = true
		case s.LogSummary.UnderallocatedJobs.Get(job.ID) == nil:
			continue
		}
		cause.Jobs = append(cause.Jobs, job.ID)
		if job.IsFeasible {
			stall.reservedNodes.InPlaceUnion(s.GetFeasibleNodes(job))
		}
		if bands.StallsJob {
			cause.AddEvidence(bands.BoundaryRange, fmt.Sprintf("job %s requests nodes=%s; its free feasible nodes are in load bands of %d and %d",
				job.ID, job.Nodes, bands.NodeCounts[0], bands.NodeCounts[1]))
		}
	}
	return stall
}
