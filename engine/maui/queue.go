package maui

import (
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Queue holds the node restrictions that Maui reads from a Torque queue and its CLASSCFG.
type Queue struct {
	Hosts    *bitset.BitSet  // the nodes that serve the queue
	HostList *policy.Setting // the acl_hosts that selects Hosts; nil if all nodes serve the queue
	// RequiredFeatures applies to the first part of a request only, not to the parts after a "+".
	RequiredFeatures []RequiredFeature
	Nodes            *bitset.BitSet // those of Hosts that have the RequiredFeatures
}

// RequiredFeature is a node feature that a queue requires, and the setting that names it.
type RequiredFeature struct {
	Feature string
	Setting *policy.Setting
}

// ResolveQueue returns the nodes to which the named queue restricts its jobs, which it computes on first use. A queue
// that Torque does not have is restricted only by its CLASSCFG.
func (c *Config) ResolveQueue(name string) *Queue {
	if queue := c.queues[name]; queue != nil {
		return queue
	}
	attributes := c.getQueueSettings(name)
	queue := &Queue{Hosts: c.allNodes, RequiredFeatures: c.listRequiredFeatures(name)}
	// With acl_host_enable = True, acl_hosts restricts the submit hosts instead.
	if hostList := setting.Queue.ACLHosts.Find(attributes); hostList != nil && !setting.Queue.ACLHostEnable.Get(attributes) {
		queue.HostList = hostList
		queue.Hosts = c.FindNodes(strings.FieldsFunc(hostList.Value.String(), func(r rune) bool { return r == ',' || r == '+' }))
	}
	queue.Nodes = queue.Hosts.Clone()
	for _, required := range queue.RequiredFeatures {
		queue.Nodes.InPlaceIntersection(c.NodesWithFeature(required.Feature))
	}
	c.queues[name] = queue
	return queue
}

// listRequiredFeatures reads CLASSCFG DEFAULT.FEATURES and the queue's resources_default.neednodes.
// Unless neednodes is a plain number, Maui reads each of its words as a feature, even "1" and "ppn=2".
func (c *Config) listRequiredFeatures(queueName string) []RequiredFeature {
	var features []RequiredFeature
	class := c.Cluster.Maui.GetSettings(schema.ClassCfg, queueName)
	for _, feature := range setting.Credential.DefaultFeatures.Get(class) {
		features = append(features, RequiredFeature{Feature: feature, Setting: setting.Credential.DefaultFeatures.Find(class)})
	}
	neednodes := setting.ResourcesDefault.Neednodes.Find(c.getQueueSettings(queueName))
	if neednodes == nil || scan.IsDigits(neednodes.Value.String()) {
		return features
	}
	for feature := range strings.FieldsFuncSeq(neednodes.Value.String(), func(r rune) bool { return r == ':' }) {
		features = append(features, RequiredFeature{Feature: feature, Setting: neednodes})
	}
	return features
}

// FindRestrictionRange returns the source range of the queue's first required feature if the features exclude some of its
// hosts, else that of its acl_hosts, or the zero range.
func (q *Queue) FindRestrictionRange() diag.Range {
	switch {
	case q.Nodes.Count() < q.Hosts.Count():
		return q.RequiredFeatures[0].Setting.Range
	case q.HostList != nil:
		return q.HostList.Range
	}
	return diag.Range{}
}

// getQueueSettings returns the attributes of the named Torque queue, or nil if there is none.
func (c *Config) getQueueSettings(name string) policy.Settings {
	if queue := c.Cluster.Queues.Get(name); queue != nil {
		return queue.Settings
	}
	return nil
}
