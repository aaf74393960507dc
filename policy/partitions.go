package policy

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/policy/schema"
)

// ListPartitions lists the named partitions in the order in which Maui schedules them. That is their order of creation: first
// those in maui.cfg, at start-up, then those of NODECFG, as it loads each node. DEFAULT and ALL are omitted.
func (c *Cluster) ListPartitions() []string {
	names := partitionNames(c.Maui.ListDeclaredPartitions())
	names.add(c.Maui.GetSettings(schema.NodeCfg, Default).Text("PARTITION"))
	sections := c.Maui.ListSections(schema.NodeCfg)
	if !slices.ContainsFunc(sections, func(s *Section) bool { return names.isNew(s.Text("PARTITION")) }) {
		return names
	}
	for _, node := range c.Nodes.All() {
		names.add(c.Maui.GetSettings(schema.NodeCfg, node.Name).Text("PARTITION"))
	}
	for _, s := range sections {
		names.add(s.Text("PARTITION"))
	}
	return names
}

// ListDeclaredPartitions lists the partitions that Maui knows before it has read a node: those in the index of a
// parameter, and then those of the credentials, ordered by CompareLoadOrder.
func (m *Maui) ListDeclaredPartitions() []string {
	var names partitionNames
	for _, s := range m.Parameters {
		if name, index, ok := strings.Cut(s.Name, "["); ok {
			if entry := schema.Lookup(schema.Parameter, name); entry != nil && entry.Index == "partition" {
				names.add(strings.TrimSuffix(index, "]"))
			}
		}
	}
	sectionsWithPartitions := slices.DeleteFunc(slices.Clone(m.Sections.All()), func(s *Section) bool { return !s.Has("PLIST") && !s.Has("PDEF") })
	slices.SortStableFunc(sectionsWithPartitions, CompareLoadOrder)
	for _, section := range sectionsWithPartitions {
		for _, s := range section.Settings {
			if allowList, ok := s.Value.(AllowList); ok && s.Name == "PLIST" {
				names.add(allowList.Names...)
			} else if s.Name == "PDEF" {
				names.add(s.Value.String())
			}
		}
	}
	return names
}

// CompareLoadOrder orders two credentials' sections as Maui loads them: by credential type and by whether the name is
// DEFAULT, regardless of their order in maui.cfg. The result is negative if a is loaded first.
func CompareLoadOrder(a, b *Section) int { return a.getLoadRank() - b.getLoadRank() }

// getLoadRank returns the index of the section in Maui's load order, which depends on its credential type and on whether it
// is DEFAULT. It is -1 if the section is not a credential.
func (s *Section) getLoadRank() int {
	type step struct {
		scope     schema.Scope
		isDefault bool
	}
	return slices.Index([]step{
		{schema.SysCfg, false}, {schema.QOSCfg, true}, {schema.QOSCfg, false}, {schema.UserCfg, true}, {schema.UserCfg, false},
		{schema.GroupCfg, true}, {schema.AccountCfg, true}, {schema.ClassCfg, true},
		{schema.GroupCfg, false}, {schema.AccountCfg, false}, {schema.ClassCfg, false},
	}, step{s.Scope, s.Name == Default})
}

// partitionNames is an ordered set of partition names, without the built-in DEFAULT and ALL.
type partitionNames []string

// isNew reports whether name is not yet listed, and is none of "", DEFAULT and ALL.
func (n partitionNames) isNew(name string) bool {
	return name != "" && name != Default && name != "ALL" && !slices.Contains(n, name)
}

// add appends each of names that isNew accepts.
func (n *partitionNames) add(names ...string) {
	for _, name := range names {
		if n.isNew(name) {
			*n = append(*n, name)
		}
	}
}
