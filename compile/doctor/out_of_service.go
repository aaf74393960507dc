package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/compile/doctor/internal/remediation"
	"github.com/qpolicy/qpolicy/compile/doctor/rootcause"
	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var nodesOutOfServiceRule = &rootcause.Rule{
	Name:     "nodes-out-of-service",
	Severity: diag.Warning,
	Summary:  "Waiting jobs, or job scripts among the inputs, need nodes that are down or offline.",
	Effect:   "Maui defers the jobs until the nodes return. It is an error if every node is down, and a note for nodes that no job is known to need.",
	Fix:      "Read each node's note, and return the nodes to service or change the jobs' requests.",
	Bad:      lint.Example{Pbsnodes: "node1\n     state = down\n     np = 8", Qstat: formatExampleJob("7", "4:ppn=8:ib")},
	Good:     lint.Example{Pbsnodes: "node1\n     state = free\n     np = 8", Qstat: formatExampleJob("7", "4:ppn=8:ib")},
	Requires: []*rootcause.Rule{impossibleMemoryRule},
	Run:      reportNodesOutOfService,
}

// reportNodesOutOfService reports one cause for each set of out-of-service nodes that some jobs need, so that no cause names a
// node which its jobs cannot use. It also reports the job scripts that need such nodes, and in a note the nodes that nothing
// needs. If the site has several nodes, all down and none offline, it reports nothing if check blames $pbsserver, and else one
// error instead if the input has a job list or the server's settings.
func reportNodesOutOfService(p *rootcause.Pass) {
	var nodes []*policy.Node
	for _, node := range p.Nodes {
		if node.Torque != nil && node.Torque.IsUnavailable() {
			nodes = append(nodes, node.Torque)
		}
	}
	if len(nodes) == 0 {
		return
	}
	jobs := slices.DeleteFunc(p.ListJobsRequiringNodes(clusterstate.ListNodeNames(nodes)), func(job *clusterstate.QueuedJob) bool { return p.IsExplained(job.ID) })
	isOffline := func(node *policy.Node) bool { return node.HasState(policy.NodeOffline) }
	if len(nodes) > 1 && len(nodes) == p.Cluster.Nodes.Len() && !slices.ContainsFunc(nodes, isOffline) {
		if slices.ContainsFunc(p.CheckFindings, func(finding diag.Finding) bool { return finding.Rule == lintMOMServer }) {
			return
		}
		if p.HasJobList() || p.HasComponent(policy.ServerComponent) { // otherwise the input may list only the nodes that are down
			cause := newOutOfServiceCause(p.State, nodes, clusterstate.ListJobIDs(jobs))
			cause.Severity = diag.Error
			cause.Message = "every node is down, so no job can start"
			p.ReportCause(cause)
			return
		}
	}
	isNeeded := map[*policy.Node]bool{}
	for _, group := range groupJobsByUsableNodes(p.State, jobs, nodes) {
		cause := newOutOfServiceCause(p.State, group.nodes, group.jobIDs)
		cause.Message = fmt.Sprintf("%s cannot start without nodes that are down or offline: %s", diag.FormatCount(len(group.jobIDs), "job"), waiting.FormatHosts(clusterstate.ListNodeNames(group.nodes)))
		p.ReportCause(cause)
		for _, node := range group.nodes {
			isNeeded[node] = true
		}
	}
	for _, node := range reportScriptOutages(p, nodes) {
		isNeeded[node] = true
	}
	if unneeded := slices.DeleteFunc(nodes, func(node *policy.Node) bool { return isNeeded[node] }); len(unneeded) > 0 {
		cause := rootcause.Cause{Severity: diag.Note, Message: fmt.Sprintf("%s down or offline: %s", diag.FormatCount(len(unneeded), "node"), waiting.FormatHosts(clusterstate.ListNodeNames(unneeded)))}
		addStateEvidence(&cause, unneeded)
		p.ReportCause(cause)
	}
}

// reportScriptOutages reports each job script that needs some of nodes, which are out of service. It returns the nodes
// that those scripts can use.
func reportScriptOutages(p *rootcause.Pass, nodes []*policy.Node) (needed []*policy.Node) {
	if len(p.Site.Scripts) == 0 {
		return nil
	}
	evaluator := engine.New(p.Cluster)
	for _, script := range p.Site.Scripts {
		evaluation := evaluator.Explain(script)
		if evaluation.Outage == nil {
			continue
		}
		usable := p.SelectNodes(nodes, evaluation.Nodes)
		needed = append(needed, usable...)
		cause := newOutOfServiceCause(p.State, usable, nil)
		cause.Message = "the job script cannot start without nodes that are down or offline: " + waiting.FormatHosts(clusterstate.ListNodeNames(usable))
		cause.AddEvidence(setting.Resource.Nodes.GetRange(script.Resources).Or(script.Range), "the request")
		p.ReportCause(cause)
	}
	return needed
}

// jobGroup is jobs that can use the same out-of-service nodes.
type jobGroup struct {
	nodes  []*policy.Node
	jobIDs []string
}

// groupJobsByUsableNodes groups feasible jobs by which of nodes they can use. It omits a job that can use none.
func groupJobsByUsableNodes(s *clusterstate.State, jobs []*clusterstate.QueuedJob, nodes []*policy.Node) []*jobGroup {
	var groups []*jobGroup
	groupByHosts := map[string]*jobGroup{}
	groupByNodeSet := map[*bitset.BitSet]*jobGroup{}
	for _, job := range jobs {
		feasible := s.GetFeasibleNodes(job)
		if groupByNodeSet[feasible] == nil {
			usable := s.SelectNodes(nodes, feasible)
			hosts := strings.Join(clusterstate.ListNodeNames(usable), " ")
			if groupByHosts[hosts] == nil {
				groupByHosts[hosts] = &jobGroup{nodes: usable}
				groups = append(groups, groupByHosts[hosts])
			}
			groupByNodeSet[feasible] = groupByHosts[hosts]
		}
		groupByNodeSet[feasible].jobIDs = append(groupByNodeSet[feasible].jobIDs, job.ID)
	}
	return slices.DeleteFunc(groups, func(group *jobGroup) bool { return len(group.nodes) == 0 })
}

// addStateEvidence adds each node's state, labelled with its note.
func addStateEvidence(cause *rootcause.Cause, nodes []*policy.Node) {
	for _, node := range nodes {
		cause.AddNodeEvidence(node, setting.NodeReport.State, strings.TrimSuffix(node.Name+": "+secret.Redact(clusterstate.GetNote(node)), ": "))
	}
}

// newOutOfServiceCause returns a cause, without a message, whose commands return nodes to service and release the
// deferred jobs among jobIDs.
func newOutOfServiceCause(s *clusterstate.State, nodes []*policy.Node, jobIDs []string) rootcause.Cause {
	commands := remediation.ListReturnToServiceCommands(nodes)
	cause := rootcause.Cause{Jobs: jobIDs, RemediationCommands: append(commands, remediation.ListReleaseCommands(s.Snapshot, jobIDs)...)}
	addStateEvidence(&cause, nodes)
	return cause
}
