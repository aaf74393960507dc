package queue

import (
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/examples"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

var nodesNotExclusive = &lint.Rule{
	Name:     "queue-nodes-not-exclusive",
	Severity: diag.Warning,
	Summary:  "resources_default.neednodes confines some queues to their nodes, and the jobs of another queue can run there too.",
	Effect: "neednodes keeps a queue's jobs on its nodes, and keeps no other job off them, so those nodes can fill with other work. " +
		"It is a note unless every node belongs to a confined queue. A policy states this with runs_on, and is not checked.",
	Fix:        "Give every execution queue its own resources_default.neednodes or acl_hosts.",
	Bad:        lint.Example{Qmgr: examples.BigmemQueue},
	Good:       lint.Example{Qmgr: examples.BigmemQueue + "set queue batch resources_default.neednodes = ib"},
	Schedulers: lint.Maui,
	Needs:      policy.CompleteServerComponent | policy.NodesComponent,
	Run:        reportSharedNodes,
}

// reportSharedNodes reports, as one finding, the queues that required features confine to nodes on which the jobs of an unrestricted queue
// can run too. It reports nothing for a policy.
func reportSharedNodes(p *lint.Pass) {
	if p.Intent != nil {
		return
	}
	config := p.MauiConfig()
	dedicated := config.NewNodeSet()
	var confined, unconfined []*policy.Queue
	for _, queue := range probe.ListEnabledExecutionQueues(p) {
		switch resolved := config.ResolveQueue(queue.Name); {
		case resolved.HostList == nil && len(resolved.RequiredFeatures) == 0:
			unconfined = append(unconfined, queue)
		case len(resolved.RequiredFeatures) > 0 && resolved.Nodes.Any() && !resolved.Nodes.Equal(config.AllNodes()):
			confined = append(confined, queue)
			dedicated.InPlaceUnion(resolved.Nodes)
		}
	}
	if len(confined) == 0 {
		return
	}
	shared := config.NewNodeSet()
	var sharing []*policy.Queue
	for _, queue := range unconfined {
		if reached := findReachableNodes(p, queue, dedicated); reached.Any() {
			shared.InPlaceUnion(reached)
			sharing = append(sharing, queue)
		}
	}
	confined = slices.DeleteFunc(confined, func(queue *policy.Queue) bool {
		return config.ResolveQueue(queue.Name).Nodes.IntersectionCardinality(shared) == 0
	})
	if len(confined) == 0 {
		return
	}
	finding := diag.Finding{
		Range:   sharing[0].Range,
		Message: fmt.Sprintf("the nodes of %s are not exclusive: jobs of %s can run on them too", formatQueueNames(confined), formatQueueNames(sharing)),
		Label:   "has no neednodes or acl_hosts, so it can use " + config.FormatHostList(shared),
		Help:    fmt.Sprintf("to keep its jobs off them, set resources_default.neednodes or acl_hosts on queue %q", sharing[0].Name),
	}
	// Maui's reservations and partitions may separate the queues, so without maui.cfg the claim is uncertain.
	if !dedicated.Equal(config.AllNodes()) || !p.Cluster.LoadedComponents.Has(policy.MauiComponent) {
		finding.Severity = diag.Note
	}
	requirement := config.ResolveQueue(confined[0].Name).RequiredFeatures[0].Setting
	p.Report(lint.AddRelated(finding, requirement.Range, fmt.Sprintf("confines queue %q, and excludes no other queue", confined[0].Name)))
}

// findReachableNodes returns those of candidates on which some job of queue can run.
func findReachableNodes(p *lint.Pass, queue *policy.Queue, candidates *bitset.BitSet) *bitset.BitSet {
	unreached := candidates.Clone()
	for _, region := range probe.ListRegions(p, queue) {
		if unreached.Any() {
			region.RemoveReachableNodes(probe.SiteIndex, unreached)
		}
	}
	return candidates.Difference(unreached)
}

// formatQueueNames returns `queue "a"`, `queues "a" and "b"`, or `queues "a", "b" and 3 more`. queues must not be empty.
func formatQueueNames(queues []*policy.Queue) string {
	switch len(queues) {
	case 1:
		return fmt.Sprintf("queue %q", queues[0].Name)
	case 2:
		return fmt.Sprintf("queues %q and %q", queues[0].Name, queues[1].Name)
	}
	return fmt.Sprintf("queues %q, %q and %d more", queues[0].Name, queues[1].Name, len(queues)-2)
}
