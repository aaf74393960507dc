// Package clusterdiff lists the objects and settings in which two clusters differ. It compares values as they are
// stored, and does not judge the effect of a difference on jobs.
package clusterdiff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// Difference is one difference between the configurations of two clusters: an object that only one
// has, a setting of an object, or the order of the objects of a scope.
type Difference struct {
	Kind     Kind
	Scope    schema.Scope
	Object   string          // "" for the server and for policy.Maui's parameters
	Old, New *policy.Setting // for Changed; nil if unset
}

// Kind is the kind of a Difference.
type Kind string

// The kinds of Difference. An Added object is followed by a Changed for each of its settings.
const (
	Added     Kind = "added"
	Removed   Kind = "removed"
	Changed   Kind = "changed"
	Reordered Kind = "reordered"
)

func (d Difference) String() string {
	object := strings.TrimSpace(string(d.Scope) + " " + d.Object)
	if d.Kind != Changed {
		return fmt.Sprintf("%s: %s", object, d.Kind)
	}
	return fmt.Sprintf("%s: %s -> %s", object, formatOptionalSetting(d.Old), formatOptionalSetting(d.New))
}

// formatOptionalSetting returns `NAME = "VALUE"`, or "unset" for nil.
func formatOptionalSetting(setting *policy.Setting) string {
	if setting == nil {
		return "unset"
	}
	return fmt.Sprintf("%s = %q", setting.Name, setting.Value)
}

// Compare returns the differences between the configurations of two clusters. It ignores source ranges, inventory, run-time
// state, Version, BuildLimits and the MOM's config. It compares the order of objects only where behaviour depends on it:
// among nodes, standing reservations and partitions.
func Compare(before, after *policy.Cluster) []Difference {
	var list differenceList
	list.compareSettings(schema.Server, "", before.Server, after.Server)
	list.compareObjects(&before.Queues, &after.Queues, func(queue *policy.Queue) policy.Section {
		return policy.Section{Scope: schema.Queue, Name: queue.Name, Settings: queue.Settings}
	})
	list.compareObjects(&before.Nodes, &after.Nodes, func(node *policy.Node) policy.Section {
		return policy.Section{Scope: schema.Node, Name: node.Name, Settings: node.Settings}
	})
	list.compareOrder(schema.Node, before.Nodes.Names(), after.Nodes.Names())
	list.compareSettings(schema.Parameter, "", before.Maui.Parameters, after.Maui.Parameters)
	list.compareObjects(&before.Maui.Sections, &after.Maui.Sections, func(section *policy.Section) policy.Section { return *section })
	list.compareObjects(&before.DatedReservations, &after.DatedReservations, convertDatedReservation)
	list.compareOrder(schema.SRCfg, listStandingReservationNames(&before.Maui), listStandingReservationNames(&after.Maui))
	list.compareOrder(schema.NodeCfg, before.ListPartitions(), after.ListPartitions())
	return list
}

// CompareMOMs returns the differences between the pbs_mom configurations of two clusters. Those in the common configuration
// have the Object "". A node is compared only if both clusters have it, and one gives it its own configuration.
func CompareMOMs(before, after *policy.Cluster) []Difference {
	var list differenceList
	list.compareSettings(schema.MOM, "", before.MOM, after.MOM)
	for _, node := range after.Nodes.All() {
		if previous := before.Nodes.Get(node.Name); previous != nil && (previous.MOM.IsSet || node.MOM.IsSet) {
			list.compareSettings(schema.MOM, node.Name, before.GetMOMSettings(previous), after.GetMOMSettings(node))
		}
	}
	return list
}

// convertDatedReservation returns the reservation as a section, with its start and end as the additional settings from and
// until.
func convertDatedReservation(r *policy.DatedReservation) policy.Section {
	times := policy.Settings{
		{Name: "from", Value: policy.Text(r.From.Value.String()), Range: r.From.Range},
		{Name: "until", Value: policy.Text(r.Until.Value.String()), Range: r.Until.Range},
	}
	return policy.Section{Scope: policy.DatedReservationScope, Name: r.Name, Range: r.Range, Settings: append(times, r.Settings...)}
}

type differenceList []Difference

// compareObjects appends the differences between two maps of objects: Added, Removed, and Changed for each setting,
// including those of an added object. toSection returns an object's scope, name and settings.
func (list *differenceList) compareObjects[T any](before, after *policy.OrderedMap[T], toSection func(*T) policy.Section) {
	for i, key := range after.Names() {
		object := toSection(after.All()[i])
		var previousSettings policy.Settings
		if previous := before.Get(key); previous != nil {
			previousSettings = toSection(previous).Settings
		} else {
			*list = append(*list, Difference{Kind: Added, Scope: object.Scope, Object: object.Name})
		}
		list.compareSettings(object.Scope, object.Name, previousSettings, object.Settings)
	}
	for i, key := range before.Names() {
		if after.Get(key) == nil {
			object := toSection(before.All()[i])
			*list = append(*list, Difference{Kind: Removed, Scope: object.Scope, Object: object.Name})
		}
	}
}

// compareSettings appends a Changed difference for each setting of one object that is added, changed or removed. It ignores the
// order of a list that pbs_server sorts.
func (list *differenceList) compareSettings(scope schema.Scope, object string, before, after policy.Settings) {
	for i := range after {
		if previous := before.Find(after[i].Name); previous == nil || !areSettingsEqual(scope, previous, &after[i]) {
			*list = append(*list, Difference{Kind: Changed, Scope: scope, Object: object, Old: previous, New: &after[i]})
		}
	}
	for i := range before {
		if !after.Has(before[i].Name) {
			*list = append(*list, Difference{Kind: Changed, Scope: scope, Object: object, Old: &before[i]})
		}
	}
}

// areSettingsEqual reports whether two settings of scope have equal values. It ignores the order of a list that pbs_server
// sorts itself.
func areSettingsEqual(scope schema.Scope, a, b *policy.Setting) bool {
	if policy.AreEqual(a.Value, b.Value) {
		return true
	}
	first, _ := a.Value.(policy.List)
	second, _ := b.Value.(policy.List)
	entry := schema.Lookup(scope, a.Name)
	return first != nil && entry != nil && entry.Sorted &&
		slices.Equal(slices.Sorted(slices.Values(first)), slices.Sorted(slices.Values(second)))
}

// compareOrder appends a Reordered difference if the names common to both lists are in a different order.
func (list *differenceList) compareOrder(scope schema.Scope, before, after []string) {
	indexByName := make(map[string]int, len(before))
	for i, name := range before {
		indexByName[name] = i
	}
	var indexes []int
	for _, name := range after {
		if index, ok := indexByName[name]; ok {
			indexes = append(indexes, index)
		}
	}
	if !slices.IsSorted(indexes) {
		*list = append(*list, Difference{Kind: Reordered, Scope: scope})
	}
}

func listStandingReservationNames(m *policy.Maui) []string {
	var names []string
	for _, section := range m.ListSections(schema.SRCfg) {
		names = append(names, section.Name)
	}
	return names
}
