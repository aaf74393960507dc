package lower

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// lowerPartitions restricts queues to their partitions, and arranges maui.cfg so that Maui tries the partitions in the
// intended order. It reports a partition_order that names an unused partition, or cannot be achieved. It must run after
// the raw settings are merged, because those may name partitions too.
func (l *lowerer) lowerPartitions() {
	explicitOrder := l.intent.Site.PartitionOrder
	partitions := l.cluster.ListPartitions()
	if len(partitions) == 0 && !explicitOrder.IsSet {
		return
	}
	for _, queue := range l.intent.Queues.All() {
		l.deriveQueuePartitions(queue)
	}
	if !explicitOrder.IsSet {
		if !l.hasPartitionOrder(partitions) {
			l.orderPartitions(partitions, l.intent.Site.Range)
		}
		return
	}
	order := policy.ListNames(explicitOrder)
	for _, name := range order {
		if !slices.Contains(partitions, name) {
			l.ReportError(errorlist.RuleConflict, explicitOrder.Range, "list only the partitions that are in use", "nothing is in partition %q", name)
			return
		}
	}
	l.orderPartitions(order, explicitOrder.Range)
	if !l.hasPartitionOrder(order) {
		l.AddFinding(diag.Finding{
			Rule:     errorlist.RuleConflict,
			Severity: diag.Warning,
			Range:    explicitOrder.Range,
			Message:  "maui.cfg cannot name the partitions in this order, so Maui tries them as " + policy.List(l.cluster.ListPartitions()).String(),
			Help:     "put first the partitions that the default user may use",
		})
	}
}

// deriveQueuePartitions sets a queue's PLIST to the partitions of its acl_hosts, if that excludes any partition. It
// does nothing if the queue has a PLIST, if the new one would add a partition to that of SYSCFG, or if the policy is
// for Slurm alone.
func (l *lowerer) deriveQueuePartitions(queue *policy.QueueIntent) {
	maui := &l.cluster.Maui
	partitionList := setting.Credential.PList
	queueSettings := l.cluster.Queues.Get(queue.Name).Settings
	hosts, hasHosts := setting.Queue.ACLHosts.Lookup(queueSettings)
	hasPartitionList := partitionList.IsSet(maui.GetSettings(schema.ClassCfg, queue.Name)) || policy.HasRawSetting(queue.Raw.Maui, partitionList.Name)
	if !hasHosts || bool(setting.Queue.ACLHostEnable.Get(queueSettings)) || hasPartitionList || l.isSlurmOnly {
		return
	}
	partitions := l.listHostPartitions(hosts)
	if len(partitions) == 0 || len(partitions) >= len(l.listHostPartitions(l.cluster.Nodes.Names())) {
		return
	}
	// The queue's list replaces that of SYSCFG, so it must not add a partition to it.
	systemList, isRestricted := partitionList.Lookup(maui.GetSettings(schema.SysCfg, ""))
	if isRestricted && !containsAll(systemList.Names, partitions) {
		return
	}
	section := maui.GetOrCreateSection(schema.ClassCfg, queue.Name, queue.Range)
	setDerived(&section.Settings, partitionList, policy.AllowList{Names: partitions, Mode: policy.Restricts}, setting.Queue.ACLHosts.GetRange(queueSettings),
		"else Maui takes a waiting job's reservation away whenever it tries a partition without the queue's nodes")
}

// orderPartitions makes maui.cfg first mention the partitions in the given order, which is the order in which Maui tries them.
// It sorts the parameters indexed by partition and moves statements to the front. If that is not enough, it lists the
// partitions in SYSCFG, which Maui reads first, with location as the source.
func (l *lowerer) orderPartitions(order []string, location diag.Range) {
	maui := &l.cluster.Maui
	getRank := func(parameter policy.Setting) int {
		_, index, _ := strings.Cut(parameter.Name, "[")
		return slices.Index(order, strings.TrimSuffix(index, "]"))
	}
	slices.SortStableFunc(maui.Parameters, func(a, b policy.Setting) int { return getRank(a) - getRank(b) })
	reordered := policy.Maui{Parameters: maui.Parameters}
	remaining := slices.SortedStableFunc(slices.Values(maui.Sections.All()), policy.CompareLoadOrder)
	for declared := reordered.ListDeclaredPartitions(); len(declared) < len(order); declared = reordered.ListDeclaredPartitions() {
		index, attributes := findNextSection(remaining, declared, order)
		if index < 0 {
			break
		}
		section := remaining[index]
		section.Settings = attributes
		reordered.Sections.Put(section.Label(), section)
		remaining = slices.Delete(remaining, index, index+1)
	}
	for _, section := range maui.Sections.All() {
		if reordered.Sections.Get(section.Label()) == nil {
			reordered.Sections.Put(section.Label(), section)
		}
	}
	*maui = reordered
	if !l.hasPartitionOrder(order) {
		l.setSystemPartitionList(order, location)
	}
}

// findNextSection returns the index of the first section whose undeclared partitions are the next ones
// of order, or -1. It also returns the section's attributes, with PDEF and PLIST swapped if that is required.
func findNextSection(sections []*policy.Section, declared, order []string) (int, policy.Settings) {
	expected := order[len(declared):]
	declaresNext := func(section *policy.Section, attributes policy.Settings) bool {
		var isolated policy.Maui
		isolated.GetOrCreateSection(section.Scope, section.Name, section.Range).Settings = attributes
		added := slices.DeleteFunc(isolated.ListDeclaredPartitions(), func(name string) bool { return slices.Contains(declared, name) })
		return len(added) > 0 && hasPrefix(expected, added)
	}
	for i, section := range sections {
		if declaresNext(section, section.Settings) {
			return i, section.Settings
		}
		swapped := slices.Clone(section.Settings)
		defaultPartition := setting.Credential.PDef.Find(swapped)
		partitionList := setting.Credential.PList.Find(swapped)
		if defaultPartition == nil || partitionList == nil {
			continue
		}
		*defaultPartition, *partitionList = *partitionList, *defaultPartition
		if declaresNext(section, swapped) {
			return i, swapped
		}
	}
	return -1, nil
}

// hasPartitionOrder reports whether Maui's partitions start with order.
func (l *lowerer) hasPartitionOrder(order []string) bool {
	return hasPrefix(l.cluster.ListPartitions(), order)
}

func hasPrefix(list, prefix []string) bool {
	return slices.Equal(list[:min(len(list), len(prefix))], prefix)
}

// setSystemPartitionList sorts SYSCFG PLIST by order, and makes it the first attribute. If it is unset, it lists every
// partition, so that access does not change.
func (l *lowerer) setSystemPartitionList(order []string, location diag.Range) {
	key := setting.Credential.PList
	list, isSet := key.Lookup(l.cluster.Maui.GetSettings(schema.SysCfg, ""))
	if !isSet {
		list.Names = l.cluster.ListPartitions()
		if l.cluster.Nodes.Len() == 0 || slices.Contains(l.listHostPartitions(l.cluster.Nodes.Names()), policy.Default) {
			list.Names = append(list.Names, policy.Default)
		}
	}
	getRank := func(name string) int {
		if index := slices.Index(order, name); index >= 0 {
			return index
		}
		return len(order)
	}
	list.Names = slices.SortedStableFunc(slices.Values(list.Names), func(a, b string) int { return getRank(a) - getRank(b) })
	system := l.cluster.Maui.GetOrCreateSection(schema.SysCfg, "", location)
	attribute := key.NewSetting(list, key.GetRange(system.Settings).Or(location))
	attribute.Explanation = "Maui tries partitions in the order in which it learns of them"
	system.Unset(key.Name)
	system.Settings = slices.Insert(system.Settings, 0, attribute)
}

// listHostPartitions returns the distinct partitions of hosts, in order of first appearance. A host without a PARTITION has
// that of NODECFG[DEFAULT], or else DEFAULT.
func (l *lowerer) listHostPartitions(hosts []string) policy.List {
	getPartition := func(host string) string {
		return string(setting.NodeCfg.Partition.Get(l.cluster.Maui.GetSettings(schema.NodeCfg, host)))
	}
	defaultPartition := cmp.Or(getPartition(policy.Default), policy.Default)
	var partitions policy.List
	for _, host := range hosts {
		if name := cmp.Or(getPartition(host), defaultPartition); !slices.Contains(partitions, name) {
			partitions = append(partitions, name)
		}
	}
	return partitions
}
