package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// alignClusters sets c.clusters to shallow copies of the clusters in which input that only one site provides is taken from the
// other, so that it does not appear as a change. It records a missing component, and a Moab configuration, as unknown.
func (c *comparer) alignClusters(oldCluster, newCluster *policy.Cluster) {
	c.clusters[oldSide] = c.fillMissingInput(oldCluster, newCluster, sideNames[oldSide])
	c.clusters[newSide] = c.fillMissingInput(newCluster, oldCluster, sideNames[newSide])
	if oldCluster.Maui.Moab || newCluster.Maui.Moab {
		c.addUnknown(behavior.Edit{Topic: behavior.MoabConfiguration, Message: "Moab is not modelled: only the parameters that Maui also has are compared"})
	}
}

// fillMissingInput returns a copy of cluster with the components, procct limits and node memory sizes that only other has. It
// records the components and limits as unknown. sideName is "old" or "new", for the message.
func (c *comparer) fillMissingInput(cluster, other *policy.Cluster, sideName string) *policy.Cluster {
	filled := *cluster
	isMissing := func(component policy.ComponentSet) bool {
		return other.LoadedComponents.Has(component) && !cluster.LoadedComponents.Has(component)
	}
	recordMissing := func(component policy.ComponentSet, topic behavior.Topic, input string) {
		filled.LoadedComponents |= component
		c.addUnknown(behavior.Edit{Topic: topic, Side: sideName, Message: fmt.Sprintf("%s is not compared: the %s site does not have it", input, sideName)})
	}
	if isMissing(policy.ServerComponent) {
		recordMissing(policy.ServerComponent, behavior.MissingServer, "the server and queue configuration")
		filled.Server = other.Server
		filled.Queues = other.Queues
	} else if cluster.HidesProcct && !other.HidesProcct {
		c.copyProcctLimits(&filled, other)
	}
	if isMissing(policy.MauiComponent) {
		recordMissing(policy.MauiComponent, behavior.MissingMaui, "maui.cfg")
		filled.Maui = other.Maui
	}
	if isMissing(policy.NodesComponent) {
		recordMissing(policy.NodesComponent, behavior.MissingNodes, "the nodes file")
		filled.Nodes = other.Nodes
	} else {
		copyNodeMemory(&filled, other)
	}
	return &filled
}

// copyNodeMemory gives each node without a memory size the size of the same node in source. No native
// configuration file holds that size.
func copyNodeMemory(cluster, source *policy.Cluster) {
	if !slices.ContainsFunc(cluster.Nodes.All(), func(node *policy.Node) bool { return node.Memory.Count == 0 }) {
		return
	}
	nodes := policy.NewOrderedMap[policy.Node](cluster.Nodes.Len())
	for _, node := range cluster.Nodes.All() {
		if sourceNode := source.Nodes.Get(node.Name); sourceNode != nil && node.Memory.Count == 0 {
			node = new(*node)
			node.Memory = sourceNode.Memory
			node.MemoryRange = sourceNode.MemoryRange
		}
		nodes.Put(node.Name, node)
	}
	cluster.Nodes = nodes
}

// copyProcctLimits copies the procct settings of source that cluster lacks, because it was read from "print server", which
// omits them. It records each as unknown.
func (c *comparer) copyProcctLimits(cluster, source *policy.Cluster) {
	mergeSettings := func(objectPrefix string, settings, sourceSettings policy.Settings) policy.Settings {
		merged := slices.Clone(settings)
		for _, s := range sourceSettings {
			if !strings.HasSuffix(s.Name, ".procct") || merged.Has(s.Name) {
				continue
			}
			merged.Set(s)
			c.addUnknown(behavior.Edit{
				Range:   s.Range,
				Topic:   behavior.HiddenProcct,
				Subject: objectPrefix + s.Name + "=" + formatSetting(&s),
				Message: objectPrefix + s.Name + ` is not compared: the other site's "print server" output omits procct`,
			})
		}
		return merged
	}
	queues := policy.NewOrderedMap[policy.Queue](cluster.Queues.Len())
	for _, queue := range cluster.Queues.All() {
		if sourceQueue := source.Queues.Get(queue.Name); sourceQueue != nil {
			queue = new(*queue)
			queue.Settings = mergeSettings(formatObjectPrefix(schema.Queue, queue.Name), queue.Settings, sourceQueue.Settings)
		}
		queues.Put(queue.Name, queue)
	}
	cluster.Queues = queues
	cluster.Server = mergeSettings(formatObjectPrefix(schema.Server, ""), cluster.Server, source.Server)
}
