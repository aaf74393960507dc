package policy

import (
	"slices"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// Maui's upper bounds on the DEPTH of a standing reservation, and on RESDEPTH.
const (
	MaxStandingReservationDepth = 64
	MaxReservationsPerNode      = 512
)

// ListNames returns the values of names, without their ranges.
func ListNames(names Names) List {
	var list List
	for _, name := range names.Value {
		list = append(list, string(name.Value))
	}
	return list
}

// HasRawSetting reports whether a raw block contains one of the named settings, even with the value none.
func HasRawSetting(block []RawSetting, names ...string) bool {
	return slices.ContainsFunc(block, func(raw RawSetting) bool { return slices.Contains(names, raw.Name) })
}

// ListRawItems returns the items of the named list setting of block, or else its value as one item. It returns nil if block lacks
// the setting or unsets it.
func ListRawItems(block []RawSetting, name string) []string {
	for _, raw := range slices.Backward(block) {
		if raw.Name != name {
			continue
		}
		if items, isList := raw.Value.(List); isList || raw.Value == nil {
			return items
		}
		return []string{raw.Value.String()}
	}
	return nil
}

// ParseUnmanagedComponents returns the components that a value of the cluster's unmanaged key excludes. Any value other than "server",
// "unlisted" and "nodes" is taken as "maui".
func ParseUnmanagedComponents(name string) ComponentSet {
	switch name {
	case "server":
		return ServerComponent | CompleteServerComponent
	case "unlisted":
		return CompleteServerComponent
	case "nodes":
		return NodesComponent
	}
	return MauiComponent
}

// GetManagedComponents returns the components that the policy configures.
func (in *Intent) GetManagedComponents() ComponentSet {
	components := ServerComponent | CompleteServerComponent | NodesComponent | MauiComponent
	for _, name := range in.Site.Unmanaged.Value {
		components &^= ParseUnmanagedComponents(string(name.Value))
	}
	return components
}

// FindNodePriority returns the range of the first priority key of a node class or host block, or the zero range.
func (in *Intent) FindNodePriority() diag.Range {
	var location diag.Range
	for _, class := range in.Classes.All() {
		location = location.Or(class.Priority.Range)
	}
	for _, exception := range in.Hosts {
		location = location.Or(exception.Priority.Range)
	}
	return location
}

// ScoresNodePriority reports whether node_score has a priority term.
func (a *Allocation) ScoresNodePriority() bool {
	return slices.ContainsFunc(a.Score, func(term Factor[Float]) bool { return term.Name == "priority" })
}

// GetRunsOnRange returns the source range of the classes, features or hosts to which the queue is restricted: the first of
// those that is set, or the zero range.
func (q *QueueIntent) GetRunsOnRange() diag.Range {
	return q.RunsOn.Range.Or(q.RunsOnFeatures.Range).Or(q.RunsOnHosts.Range)
}

// HasClassFeature reports whether the name of the class is a feature of its hosts. It is unless class_feature is false.
func (c *NodeClass) HasClassFeature() bool {
	return !c.ClassFeature.IsSet || bool(c.ClassFeature.Value)
}

// ListResources returns the fields that are set, under Torque's resource names. CoresPerNode becomes procct, multiplied by
// Nodes, and takes precedence over Cores. GPUs is omitted.
func (s JobSize) ListResources() Settings {
	var resources Settings
	add := func(name string, isSet bool, value Value, location diag.Range) {
		if isSet {
			resources.Set(Setting{Name: name, Value: value, Range: location})
		}
	}
	add("walltime", s.Walltime.IsSet, s.Walltime.Value, s.Walltime.Range)
	add("cput", s.CPUTime.IsSet, s.CPUTime.Value, s.CPUTime.Range)
	add("nodect", s.Nodes.IsSet, s.Nodes.Value, s.Nodes.Range)
	add("procct", s.Cores.IsSet, s.Cores.Value, s.Cores.Range)
	add("procct", s.CoresPerNode.IsSet, s.CoresPerNode.Value*max(s.Nodes.Value, 1), s.CoresPerNode.Range)
	add("mem", s.Memory.IsSet, s.Memory.Value, s.Memory.Range)
	add("pmem", s.MemoryPerCore.IsSet, s.MemoryPerCore.Value, s.MemoryPerCore.Range)
	add("vmem", s.VirtualMemory.IsSet, s.VirtualMemory.Value, s.VirtualMemory.Range)
	return resources
}
