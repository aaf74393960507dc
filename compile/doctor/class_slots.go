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
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

var staleClassSlotsRule = &rootcause.Rule{
	Name:     "stale-class-slots",
	Severity: diag.Error,
	Summary:  "Maui has fewer class slots on a node than the node has processors.",
	Effect: "Maui sets a node's class slots from np when it first sees the node, and keeps them when np is raised. " +
		"The added processors stay idle, and a job with a larger ppn is deferred. It is a warning while no waiting job is affected.",
	Fix:  "Restart Maui, and release the deferred jobs.",
	Bad:  lint.Example{Diagnose: formatExampleMauiNode("[batch_4:4]"), Qstat: formatExampleJob("7", "node1:ppn=8")},
	Good: lint.Example{Diagnose: formatExampleMauiNode("[batch_8:8]"), Qstat: formatExampleJob("7", "node1:ppn=8")},
	Run:  reportStaleClassSlots,
}

// reportStaleClassSlots reports the nodes on which Maui has fewer class slots (its per-queue count of usable processors) than
// processors. The cause is only a warning if that stops no queued job. It reports nothing for Moab.
func reportStaleClassSlots(p *rootcause.Pass) {
	var cause rootcause.Cause
	var hosts []string
	for _, node := range p.MauiNodes.All() {
		index := slices.IndexFunc(node.Classes, func(class policy.ClassSlots) bool { return class.Total > 0 && class.Total < node.Cores })
		if index >= 0 {
			class := node.Classes[index]
			hosts = append(hosts, node.Name)
			cause.AddEvidence(node.Range, fmt.Sprintf("%s has %d processors, but %s for class %s", node.Name, node.Cores, diag.FormatCount(class.Total, "slot"), class.Queue))
		}
	}
	if len(hosts) == 0 || p.Cluster.Maui.Moab {
		return
	}
	isLimitedByRequest := map[string]bool{}
	for _, job := range p.QueuedJobs {
		if !job.IsFeasible || job.IsBlocked() && !livestate.IsDeferredInMaui(job.Maui) {
			continue
		}
		key := fmt.Sprintf("%s %s %p", job.Queue, job.Nodes, p.GetFeasibleNodes(job))
		if _, found := isLimitedByRequest[key]; !found {
			isLimitedByRequest[key] = isLimitedByClassSlots(p.State, job)
		}
		if isLimitedByRequest[key] {
			cause.Jobs = append(cause.Jobs, job.ID)
		}
	}
	if len(cause.Jobs) == 0 {
		cause.Severity = diag.Warning
	}
	cause.Message = fmt.Sprintf("Maui's class slots on %s predate a change of np, so it cannot use the added processors until it restarts", waiting.FormatHosts(hosts))
	cause.RemediationCommands = []string{remediation.RestartMaui}
	if release := remediation.ListReleaseCommands(p.Snapshot, cause.Jobs); release != nil {
		cause.RemediationCommands = slices.Concat(cause.RemediationCommands, []string{"sleep 5"}, release)
	}
	p.ReportCause(cause)
}

// isLimitedByClassSlots reports whether a part of the job's request fits the processors of its feasible nodes
// but not their class slots, either now or when the nodes are empty.
func isLimitedByClassSlots(s *clusterstate.State, job *clusterstate.QueuedJob) bool {
	for _, chunk := range job.Nodes {
		var tasksInCores, tasksInSlots, tasksInFreeCores, tasksInFreeSlots int
		for index := range s.GetFeasibleNodes(job).EachSet() {
			node := s.Cluster.Nodes.All()[index]
			cores := node.Cores()
			freeCores := max(cores-node.BusyCores(), 0)
			slots := policy.ClassSlots{Free: freeCores, Total: cores}
			if mauiNode := s.MauiNodes.Get(node.Name); mauiNode != nil && len(mauiNode.Classes) > 0 {
				// diagnose -n truncates its Classes column, so the first class substitutes for one that is not listed.
				classIndex := slices.IndexFunc(mauiNode.Classes, func(class policy.ClassSlots) bool { return class.Queue == job.Queue })
				if class := mauiNode.Classes[max(classIndex, 0)]; class.Total < mauiNode.Cores {
					slots = class
				}
			}
			tasksInCores += s.CountTasks(chunk, cores)
			tasksInSlots += s.CountTasks(chunk, slots.Total)
			tasksInFreeCores += s.CountTasks(chunk, freeCores)
			tasksInFreeSlots += s.CountTasks(chunk, min(slots.Free, freeCores))
		}
		if tasksInSlots < chunk.Count && chunk.Count <= tasksInCores || tasksInFreeSlots < chunk.Count && chunk.Count <= tasksInFreeCores {
			return true
		}
	}
	return false
}
