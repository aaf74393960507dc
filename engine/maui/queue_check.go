package maui

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// CheckQueue returns why the named queue has no nodes, or nil if it has some.
func (c *Config) CheckQueue(name string) *reason.Reason {
	queue := c.ResolveQueue(name)
	switch {
	case queue.Nodes.Any():
		return nil
	case len(c.Nodes) == 0:
		return &reason.Reason{Code: reason.TooFewNodes, Message: "the cluster has no nodes"}
	case queue.Hosts.None():
		return c.explainEmptyHostList(queue.HostList)
	}
	remaining := queue.Hosts.Clone()
	for _, required := range queue.RequiredFeatures {
		remaining.InPlaceIntersection(c.NodesWithFeature(required.Feature))
		if remaining.None() {
			return c.explainMissingFeature(queue, required)
		}
	}
	return nil
}

// explainEmptyHostList returns the reason for an acl_hosts that names no node.
func (t *NodeTable) explainEmptyHostList(hostList *policy.Setting) *reason.Reason {
	cause := &reason.Reason{
		Code:    reason.NoQueueHosts,
		Range:   hostList.Range,
		Message: "Maui reads acl_hosts as the queue's node list, and no entry is a node name",
		Help:    "to restrict submit hosts, set acl_host_enable = True; to select nodes, use the names in the nodes file",
	}
	if hosts, _ := hostList.Value.(policy.List); len(hosts) > 0 {
		shortName := hostlist.TrimDomain(hosts[0])
		if _, isNode := t.FindNodeIndex(shortName); isNode {
			cause.Help = fmt.Sprintf("the name in the nodes file is %q", shortName)
		} else if strings.ContainsAny(hosts[0], "*[") {
			cause.Help = "Maui supports no wildcards or ranges in acl_hosts: list each node"
		}
	}
	return cause
}

// explainMissingFeature returns the reason for the required feature that excludes the queue's last nodes.
func (t *NodeTable) explainMissingFeature(queue *Queue, required RequiredFeature) *reason.Reason {
	cause := &reason.Reason{Code: reason.NoQueueFeature, Range: required.Setting.Range}
	switch nodes := t.NodesWithFeature(required.Feature); {
	case nodes.None():
		cause.Message = fmt.Sprintf("no node has the feature %q", required.Feature)
		cause.Help = t.suggestFeature(required.Feature)
	case nodes.IntersectionCardinality(queue.Hosts) == 0:
		cause.Message = fmt.Sprintf("no host in the queue's acl_hosts has the feature %q", required.Feature)
		cause.Help = t.DescribeFeature(required.Feature)
	default:
		names := make([]string, len(queue.RequiredFeatures))
		for i, other := range queue.RequiredFeatures {
			names[i] = other.Feature
		}
		cause.Message = "no node has all of the features " + strings.Join(names, ", ")
		cause.Help = `":" means "and"; for "or", give the nodes one common feature or list them in acl_hosts`
	}
	return cause
}

// suggestFeature returns the help for a word of neednodes that is no node's feature.
func (t *NodeTable) suggestFeature(word string) string {
	if _, isNode := t.FindNodeIndex(word); isNode {
		return fmt.Sprintf("%s is a host, and Maui reads neednodes as features: list hosts in acl_hosts", word)
	}
	if strings.Contains(word, "=") || scan.IsDigits(word) {
		return "Maui reads every word of neednodes as a feature: sizes belong in resources_default.nodes"
	}
	if closest := diag.FindClosestMatch(word, t.Features()); closest != "" {
		return t.DescribeFeature(closest)
	}
	if len(t.Features()) > 0 {
		return "the nodes have " + diag.TruncateList(strings.Join(t.Features(), ", "), maxListLength)
	}
	return "no node has any feature"
}
