package doctor

import (
	"fmt"
	"regexp"
	"slices"
	"sync"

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

const exampleSlotRangeNode = "node1\n     state = free\n     np = 8\n     jobs = 0-5/7.head\n     status = jobs=7.head,version=6.1.3"

var miscountedCoresRule = &rootcause.Rule{
	Name:     "maui-miscounts-cores",
	Severity: diag.Error,
	Summary:  "Maui counts one core on each node for a job that has more, because it restarted while the job ran on Torque 5 or later.",
	Effect:   "Maui reads a slot range in exec_host as one core. It allocates the other cores again, pbs_server rejects the start, and Maui defers the job. Limits and fairshare are too low by the same cores.",
	Fix:      "Keep the nodes offline until those jobs end. Another restart of Maui does not help.",
	Bad:      lint.Example{Pbsnodes: exampleSlotRangeNode, Checkjob: formatExampleAllocation(1)},
	Good:     lint.Example{Pbsnodes: exampleSlotRangeNode, Checkjob: formatExampleAllocation(6)},
	Run:      reportMiscountedCores,
}

// formatExampleAllocation returns the output of checkjob for job 7, which has taskCount tasks on node1.
func formatExampleAllocation(taskCount int) string {
	return fmt.Sprintf("checking job 7\n\nState: Running\nReq[0]  TaskCount: %d  Partition: DEFAULT\nAllocated Nodes:\n[node1:%[1]d]", taskCount)
}

// torqueAllocation is the slots of a running job in Torque.
type torqueAllocation struct {
	coreCount int
	hosts     []string
	source    diag.Range
}

// reportMiscountedCores reports the running jobs for which Maui counts one core on each node although Torque has assigned more,
// as happens when Maui restarts on Torque 5 or later. If no output shows such a job, it reports the nodes with that symptom
// instead. It reports nothing for a known release that prints no slot ranges.
func reportMiscountedCores(p *rootcause.Pass) {
	if version := p.Cluster.Version; version.IsKnown() && !version.GetBehavior().PrintsSlotRanges {
		return
	}
	cause := rootcause.Cause{}
	allocations := collectSlotRangeAllocations(p.State)
	isMiscounted := map[string]bool{}
	missingCoreCount := 0
	for _, id := range allocations.Names() {
		allocation := allocations.Get(id)
		mauiJob := p.MauiJobs.Get(id)
		if mauiJob == nil || !livestate.IsActiveInMaui(mauiJob) {
			continue
		}
		// Maui counts one core for each entry of exec_host, and there is one entry for each node.
		if countedCores := mauiJob.Nodes.Cores(); countedCores == len(allocation.hosts) && countedCores < allocation.coreCount {
			isMiscounted[id] = true
			missingCoreCount += allocation.coreCount - countedCores
			cause.AddEvidence(allocation.source, fmt.Sprintf("job %s has %s in Torque", id, diag.FormatCount(allocation.coreCount, "core")))
			cause.AddEvidence(mauiJob.Range, fmt.Sprintf("Maui counts %d", countedCores))
		}
	}
	if len(isMiscounted) == 0 {
		reportMiscountedNodes(p)
		return
	}
	cause.Message = fmt.Sprintf("Maui does not count %s of %s that ran when it restarted, and allocates them again",
		diag.FormatCount(missingCoreCount, "core"), diag.FormatCount(len(isMiscounted), "job"))
	cause.Jobs = p.ListRejectedStarts()
	// Maui allocates nothing on a node that Torque reports as full.
	var nodes []*policy.Node
	for _, node := range p.ListReportingNodes() {
		hasMiscountedJob := slices.ContainsFunc(node.Jobs, func(job policy.NodeJob) bool { return isMiscounted[job.Job] && job.Cores > 1 })
		if hasMiscountedJob && node.BusyCores < node.Torque.Cores() && !node.Torque.IsOutOfService() {
			nodes = append(nodes, node.Torque)
		}
	}
	if len(nodes) == 0 && len(cause.Jobs) == 0 {
		cause.Severity = diag.Warning
	}
	cause.RemediationCommands = append(remediation.ListDrainCommands(nodes), remediation.ListReleaseCommands(p.Snapshot, cause.Jobs)...)
	p.ReportCause(cause)
}

// reportMiscountedNodes reports, as an uncertain cause, the nodes on which Maui counts one core for each job although Torque
// has assigned more. It skips a node if some output shows Maui's view of one of its jobs.
func reportMiscountedNodes(p *rootcause.Pass) {
	cause := rootcause.Cause{RequiredEvidence: "showq, for the processor count of each running job"}
	var nodes []*policy.Node
	for _, node := range p.ListReportingNodes() {
		isJobListed := slices.ContainsFunc(node.Jobs, func(job policy.NodeJob) bool { return p.MauiJobs.Get(job.Job) != nil })
		if node.Maui == nil || isJobListed || !hasSlotRange(string(setting.NodeReport.Jobs.Get(node.Torque.State))) {
			continue
		}
		if countedCores := node.Maui.Cores - node.Maui.FreeCores; countedCores == len(node.Jobs) && countedCores < node.BusyCores {
			nodes = append(nodes, node.Torque)
			cause.AddEvidence(setting.NodeReport.Jobs.GetRange(node.Torque.State), fmt.Sprintf("%s in use in Torque", diag.FormatCount(node.BusyCores, "core")))
			cause.AddEvidence(node.Maui.Range, fmt.Sprintf("Maui counts %d", countedCores))
		}
	}
	if len(nodes) == 0 {
		return
	}
	cause.Message = fmt.Sprintf("Maui counts one core for each job on %s, as it does after a restart, and allocates the other cores again", waiting.FormatHosts(clusterstate.ListNodeNames(nodes)))
	cause.Jobs = p.ListRejectedStarts()
	cause.RemediationCommands = append(remediation.ListDrainCommands(nodes), remediation.ListReleaseCommands(p.Snapshot, cause.Jobs)...)
	p.ReportCause(cause)
}

// collectSlotRangeAllocations returns the running jobs, by ID, for which Torque prints a slot range.
// exec_host has all nodes of a job, so it replaces what pbsnodes shows.
func collectSlotRangeAllocations(s *clusterstate.State) policy.OrderedMap[torqueAllocation] {
	var allocations policy.OrderedMap[torqueAllocation]
	for _, node := range s.ListReportingNodes() {
		for _, job := range node.Jobs {
			if allocations.Get(job.Job) == nil {
				allocations.Put(job.Job, &torqueAllocation{})
			}
			allocation := allocations.Get(job.Job)
			allocation.coreCount += job.Cores
			allocation.hosts = append(allocation.hosts, node.Name)
			if job.Cores > 1 && hasSlotRange(string(setting.NodeReport.Jobs.Get(node.Torque.State))) {
				allocation.source = allocation.source.Or(setting.NodeReport.Jobs.GetRange(node.Torque.State))
			}
		}
	}
	for _, id := range s.Jobs.Names() {
		if job := s.Jobs.Get(id); clusterstate.IsRunning(job) && job.SlotsRange.IsValid() && hasSlotRange(job.SlotsRange.Text()) {
			allocation := &torqueAllocation{source: job.SlotsRange}
			for _, slots := range job.Slots {
				allocation.coreCount += slots.Cores
				allocation.hosts = append(allocation.hosts, slots.Host)
			}
			allocations.Put(id, allocation)
		}
	}
	var selected policy.OrderedMap[torqueAllocation]
	for _, id := range allocations.Names() {
		if allocation := allocations.Get(id); allocation.source.IsValid() {
			selected.Put(id, allocation)
		}
	}
	return selected
}

// getSlotRangePattern matches two slots of one job in exec_host ("/0-3", "/0,2") or in a node's jobs ("0-3/", "0,2/").
var getSlotRangePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/\d+[-,]\d+(\+|,|-|$)|(^|,)\d+[-,]\d+/`) })

// hasSlotRange reports whether text, an exec_host or a node's jobs attribute, gives one job several slots in a single entry, as
// in "0-3".
func hasSlotRange(text string) bool { return getSlotRangePattern().MatchString(text) }
