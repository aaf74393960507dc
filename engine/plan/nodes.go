package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// compareNodes fills the nodes of c.before and c.after. qmgr can only add nodes at the end, so any other desired order is recorded as a
// manual edit.
func (c *comparison) compareNodes() {
	for _, live := range c.live.Nodes.All() {
		before := &policy.Node{Name: live.Name, Settings: getNodeConfiguration(live)}
		c.before.Nodes.Put(live.Name, before)
		if desired := c.desired.Nodes.Get(live.Name); desired != nil {
			c.compareNode(before.Settings, desired)
			before.Settings = append(before.Settings, selectManagedState(desired, live)...)
		}
	}
	for _, desired := range c.desired.Nodes.All() {
		if c.live.Nodes.Get(desired.Name) == nil {
			c.compareNode(nil, desired)
		}
	}
	if !slices.Equal(c.after.Nodes.Names(), c.desired.Nodes.Names()) {
		c.manualEdits.addGlobal("the order of the nodes, which Maui follows as it allocates")
	}
}

// compareNode adds the desired node to c.after with the settings that qmgr can give it. It records the other differences in
// c.manualEdits or c.skipped. live holds the node's current settings, and is nil for a new node. Except in ComputeExact, it
// keeps a live port that the site does not set.
func (c *comparison) compareNode(live policy.Settings, node *policy.Node) {
	desired := getNodeConfiguration(node)
	for _, current := range live {
		if !c.isExact && strings.HasSuffix(current.Name, "_port") && !desired.Has(current.Name) {
			desired = append(desired, current)
			if !isDefault(c.version, schema.Node, current) {
				c.skipped.add(schema.Node, node.Name, current.Name+" is not in the site")
			}
		}
	}
	var after policy.Settings
	for _, target := range preserveEquivalent(c.version, schema.Node, live, desired) {
		current := live.Find(target.Name)
		if manualEdit := c.findManualNodeEdit(current, target); manualEdit != "" {
			c.manualEdits.add(schema.Node, node.Name, manualEdit)
		} else {
			after = append(after, target)
		}
	}
	if properties := setting.Node.Properties.Find(desired); c.isExact && properties != nil {
		after.Set(*properties)
	}
	for _, current := range live { // qmgr cannot unset a node attribute; it can only empty a list
		if _, isList := current.Value.(policy.List); isList || after.Has(current.Name) {
			continue
		}
		after = append(after, current)
		if !desired.Has(current.Name) {
			c.manualEdits.add(schema.Node, node.Name, "remove "+current.Name)
		}
	}
	if state, isSet := setting.Node.State.Lookup(node.Settings); isSet && !isSettableState(state.String()) {
		c.skipped.add(schema.Node, node.Name, fmt.Sprintf("state = %s is not set: pbs_server keeps only offline", state))
	}
	after = append(after, selectManagedState(node, node)...)
	c.after.Nodes.Put(node.Name, &policy.Node{Name: node.Name, Settings: after})
}

// isNodesFileOnly reports whether pbs_server acts on a node attribute only when it reads the nodes file.
func isNodesFileOnly(name string) bool {
	return name == setting.Node.Ntype.Name || strings.HasPrefix(name, "num")
}

// isSettableState reports whether a plan can give a node the state: only offline and free qualify.
func isSettableState(state string) bool {
	return state == string(policy.NodeOffline) || state == string(policy.NodeFree)
}

// selectManagedState returns the settings "state = offline" and note of node, where it has them. Both are run-time state, so
// each is included only if desired, the site's declaration of that node, sets the attribute.
func selectManagedState(desired, node *policy.Node) policy.Settings {
	var managed policy.Settings
	if name := setting.Node.State.Name; desired.Has(name) && isOffline(node) {
		managed = append(managed, policy.Setting{Name: name, Value: policy.Text(policy.NodeOffline)})
	}
	if name := setting.Node.Note.Name; desired.Has(name) && getRuntimeText(node, name) != "" {
		managed = append(managed, policy.Setting{Name: name, Value: policy.Text(getRuntimeText(node, name))})
	}
	return managed
}

// isOffline reports whether an operator or the policy has marked the node offline. The mark that pbs_server clears itself on
// a new node does not count.
func isOffline(node *policy.Node) bool {
	return policy.IsMarkedOffline(getRuntimeText(node, setting.Node.State.Name))
}

// getRuntimeText returns the node's attribute name, which is state or note, or "". A policy has those in Node.Settings, and
// other inputs in Node.State.
func getRuntimeText(node *policy.Node, name string) string {
	if configured := node.Find(name); configured != nil {
		return configured.Value.String()
	}
	return node.State.Text(name)
}

// reportedNodeAttributes are configuration, but the reader of pbsnodes output stores them in Node.State.
var reportedNodeAttributes = []string{
	setting.Node.Ntype.Name, setting.Node.Mics.Name, setting.Node.MOMServicePort.Name, setting.Node.MOMManagerPort.Name,
}

// getNodeConfiguration returns a copy of a node's settings without state and note. If pbsnodes output
// defines the node, it includes the reportedNodeAttributes that differ from their defaults.
func getNodeConfiguration(node *policy.Node) policy.Settings {
	settings := slices.Clone(node.Settings)
	settings.Unset(setting.Node.State.Name)
	settings.Unset(setting.Node.Note.Name)
	for _, name := range reportedNodeAttributes {
		if !node.State.Has(name) || node.State.GetRange(name).File != node.Range.File || settings.Has(name) {
			continue
		}
		text := node.State.Text(name)
		reported := policy.Setting{Name: name, Value: policy.Text(text)}
		if number, err := strconv.Atoi(text); err == nil {
			reported.Value = policy.Int(number)
		}
		if !isDefault(policy.Version{}, schema.Node, reported) {
			settings = append(settings, reported)
		}
	}
	return settings
}
