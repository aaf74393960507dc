package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/engine/prove/qsubspace"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// difference is a configuration difference with its possible impact on jobs.
type difference struct {
	clusterdiff.Difference
	impact
	sourceRange  diag.Range
	isAttributed bool // some Change lists it as responsible
}

// getSetting returns the new setting, or else the old one. It is empty for a difference of a whole object.
func (d *difference) getSetting() *policy.Setting { return cmp.Or(d.New, d.Old, &policy.Setting{}) }

// hasRange reports whether source is that of the old or the new setting.
func (d *difference) hasRange(source diag.Range) bool {
	return d.Old != nil && d.Old.Range == source || d.New != nil && d.New.Range == source
}

// isNodeSize reports whether d changes the np or the memory of a node.
func (d *difference) isNodeSize() bool {
	return d.Scope == schema.Node && (d.getSetting().Name == "np" || d.getSetting().Name == "memory")
}

// compareCapacity returns 1 if d adds or enlarges a node, -1 if it removes or shrinks one, and otherwise 0.
func (d *difference) compareCapacity() int {
	switch {
	case d.Scope == schema.Node && d.Kind == clusterdiff.Added:
		return 1
	case d.Scope == schema.Node && d.Kind == clusterdiff.Removed:
		return -1
	case d.isNodeSize() && d.Old != nil && d.New != nil:
		return cmp.Compare(qsubspace.ToAmount(d.New.Value), qsubspace.ToAmount(d.Old.Value))
	}
	return 0
}

// findDifferences sets c.differences to the settings, objects and Torque release that differ between the clusters, each with
// its possible impact on jobs. It skips equivalent values, such as a stated default or a reordered ACL.
func (c *comparer) findDifferences() {
	oldCluster := c.clusters[oldSide]
	newCluster := c.clusters[newSide]
	rejectsByPriority := bool(setting.Maui.RejectNegPrioJobs.Get(oldCluster.Maui.Parameters) || setting.Maui.RejectNegPrioJobs.Get(newCluster.Maui.Parameters))
	for _, found := range slices.Concat(
		clusterdiff.Compare(oldCluster, newCluster),
		listMemoryDifferences(oldCluster, newCluster),
		listMOMDifferences(oldCluster, newCluster),
	) {
		if plan.IsEquivalent(newCluster.Version, found) {
			continue
		}
		d := &difference{Difference: found, impact: c.computeImpact(found)}
		d.needsProof = d.needsProof || d.affectsOrder && rejectsByPriority // a priority can then make a verdict unknown
		d.sourceRange = d.getSetting().Range.Or(findDeclaration(newCluster, found)).Or(findDeclaration(oldCluster, found))
		c.differences = append(c.differences, d)
	}
	if d := c.findVersionDifference(); d != nil {
		c.differences = append(c.differences, d)
	}
}

// listMemoryDifferences returns a difference, of a setting named "memory", for each node whose memory size changes.
func listMemoryDifferences(oldCluster, newCluster *policy.Cluster) []clusterdiff.Difference {
	toSetting := func(node *policy.Node) *policy.Setting {
		return &policy.Setting{Name: "memory", Value: node.Memory, Range: node.MemoryRange}
	}
	var differences []clusterdiff.Difference
	for _, newNode := range newCluster.Nodes.All() {
		oldNode := oldCluster.Nodes.Get(newNode.Name)
		if oldNode != nil && oldNode.Memory.MB() != newNode.Memory.MB() {
			differences = append(differences, clusterdiff.Difference{
				Kind: clusterdiff.Changed, Scope: schema.Node, Object: newNode.Name, Old: toSetting(oldNode), New: toSetting(newNode),
			})
		}
	}
	return differences
}

// listMOMDifferences returns the differences of the pbs_mom configurations. It returns nil if either site is native files
// without one.
func listMOMDifferences(oldCluster, newCluster *policy.Cluster) []clusterdiff.Difference {
	isComparable := func(cluster *policy.Cluster) bool {
		return cluster.LoadedComponents.Has(policy.MOMComponent) ||
			slices.ContainsFunc(cluster.Nodes.All(), func(node *policy.Node) bool { return node.Class != "" || node.MOM.IsSet })
	}
	if !isComparable(oldCluster) || !isComparable(newCluster) {
		return nil
	}
	return clusterdiff.CompareMOMs(oldCluster, newCluster)
}

// findDeclaration returns the range at which cluster declares the object of d, or an invalid range.
func findDeclaration(cluster *policy.Cluster, d clusterdiff.Difference) diag.Range {
	if queue := cluster.Queues.Get(d.Object); queue != nil && d.Scope == schema.Queue {
		return queue.Range
	}
	if node := cluster.Nodes.Get(d.Object); node != nil && d.Scope == schema.Node {
		return node.Range
	}
	if section := cluster.Maui.FindSection(d.Scope, d.Object); section != nil {
		return section.Range
	}
	return diag.Range{}
}

// reportRemainingDifferences files the differences under the result's Unknown and, if no Change lists them, under Reorders or
// Harmless. It omits one that needed a proof and changes neither a job's outcome nor the order of jobs.
func (c *comparer) reportRemainingDifferences() {
	var reordering, unknown, harmless []*difference
	for _, d := range c.differences {
		switch {
		case d.isUnknown:
			unknown = append(unknown, d)
		case d.isAttributed:
		case d.affectsOrder:
			reordering = append(reordering, d)
		case !d.needsProof:
			harmless = append(harmless, d)
		}
	}
	c.result.Reorders = buildEdits(reordering)
	c.result.Harmless = buildEdits(harmless)
	for _, edit := range buildEdits(unknown) {
		edit.Message += " (not covered by the proof)"
		c.addUnknown(edit)
	}
}

// buildEdits converts differences to edits. Equal differences of several nodes become one edit.
func buildEdits(differences []*difference) []behavior.Edit {
	type batch struct {
		first   *difference
		objects []string
	}
	var batches policy.OrderedMap[batch]
	for _, d := range differences {
		object := d.Object
		if d.Scope == schema.Node || d.Scope == schema.NodeCfg {
			object = ""
		}
		key := encodeSignature(d, object, formatSetting)
		current := batches.Get(key)
		if current == nil {
			current = &batch{first: d}
			batches.Put(key, current)
		}
		current.objects = append(current.objects, d.Object)
	}
	var edits []behavior.Edit
	for _, current := range batches.All() {
		object := current.first.Object
		if len(current.objects) > 1 {
			object = hostlist.Compress(current.objects)
		}
		edits = append(edits, behavior.Edit{
			Range:           current.first.sourceRange,
			Message:         describeDifference(current.first, object),
			Topic:           behavior.SettingDifference,
			Subject:         encodeSignature(current.first, object, formatSetting),
			RedactedSubject: encodeSignature(current.first, object, redactSetting),
		})
	}
	return edits
}

// describeDifference returns the message for a difference of the named object.
func describeDifference(d *difference, object string) string {
	prefix := formatObjectPrefix(d.Scope, object)
	switch d.Kind {
	case clusterdiff.Changed:
		return fmt.Sprintf("%s%s: %s", prefix, d.getSetting().Name, secret.FormatChange(redactSetting(d.Old), redactSetting(d.New)))
	case clusterdiff.Reordered:
		objects := map[schema.Scope]string{schema.Node: "nodes", schema.SRCfg: "standing reservations", schema.NodeCfg: "partitions"}
		return objects[d.Scope] + " are declared in a different order"
	default:
		return prefix + "is " + string(d.Kind)
	}
}

// redactSetting formats the value of s with its secrets withheld, or returns "unset" if s is nil.
func redactSetting(s *policy.Setting) string {
	if s == nil {
		return formatSetting(s)
	}
	return secret.RedactValue(s.Name, formatSetting(s))
}
