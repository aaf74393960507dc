package consistency

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// checkHostsHaveCores reports each node class without cores, unless each of its hosts gets them from a host block or an
// inventory row. It skips classes and host blocks that already have errors.
func (c *Checker) checkHostsHaveCores() {
	exceptionByHost := map[string]*policy.HostException{}
	for _, exception := range c.Intent.Hosts {
		for _, host := range exception.Hosts.Value {
			exceptionByHost[host] = exception
		}
	}
	for _, class := range c.Intent.Classes.All() {
		if class.Cores.IsSet || c.HasErrors[class.Range] {
			continue
		}
		c.checkRequired(class.Hosts.IsSet, class.Range, "cores")
		for _, host := range class.Hosts.Value {
			if exception := exceptionByHost[host]; exception == nil {
				c.checkRequired(false, class.Range, "cores")
			} else if !exception.Cores.IsSet && !c.HasErrors[exception.Hosts.Range] {
				c.ReportError(errorlist.RuleMissingKey, exception.Hosts.Range, "", "host %s needs cores, because node class %q sets none", host, class.Name)
			}
		}
	}
}

// CheckHostsExist returns whether every host is in a node class. It reports those that are not, unless a node class has
// an error that may explain it.
func (c *Checker) CheckHostsExist(hosts policy.Optional[policy.List]) bool {
	var undefined []string
	for _, host := range hosts.Value {
		if c.ClassByHost[host] == nil {
			undefined = append(undefined, host)
		}
	}
	if len(undefined) > 0 && !c.hasNodeClassErrors() {
		c.ReportError(errorlist.RuleUndefined, hosts.Range, "", "no node class has %.200s", hostlist.Compress(undefined))
	}
	return len(undefined) == 0
}

// hasNodeClassErrors reports whether hosts or features may be missing because of an earlier error.
func (c *Checker) hasNodeClassErrors() bool {
	return slices.ContainsFunc(c.Intent.Classes.All(), func(class *policy.NodeClass) bool { return c.HasErrors[class.Range] })
}

// NodeAttributes holds the sorted, distinct features and partitions of all nodes.
type NodeAttributes struct {
	features, partitions []string
	keyPartitionCount    int // of the partitions that a partition key names
}

// CountPartitions returns the number of distinct partitions, apart from those that only raw blocks name.
func (n NodeAttributes) CountPartitions() int { return n.keyPartitionCount }

// CollectNodeAttributes returns the features and partitions that the node classes, host blocks and raw NODECFG statements
// state, in keys or in raw blocks, with each class name that is a feature.
func CollectNodeAttributes(intent *policy.Intent) NodeAttributes {
	var features, partitions, rawPartitions []string
	addRawAttributes := func(block []policy.RawSetting) {
		features = append(features, policy.ListRawItems(block, setting.NodeCfg.Features.Name)...)
		rawPartitions = append(rawPartitions, policy.ListRawItems(block, setting.NodeCfg.Partition.Name)...)
	}
	addHardware := func(hardware *policy.Hardware) {
		features = append(features, policy.ListNames(hardware.Features)...)
		features = append(features, policy.ListRawItems(hardware.Raw.Torque, setting.Node.Properties.Name)...)
		addRawAttributes(hardware.Raw.Maui)
		if hardware.Partition.IsSet {
			partitions = append(partitions, string(hardware.Partition.Value))
		}
	}
	for _, class := range intent.Classes.All() {
		addHardware(&class.Hardware)
		if class.HasClassFeature() {
			features = append(features, class.Name)
		}
	}
	for _, exception := range intent.Hosts {
		addHardware(&exception.Hardware)
	}
	for _, section := range intent.RawSections {
		if section.Scope == schema.NodeCfg && section.Name != policy.Default { // no node inherits these attributes
			addRawAttributes(section.Settings)
		}
	}
	sortDistinct := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	return NodeAttributes{
		features:          sortDistinct(features),
		partitions:        sortDistinct(slices.Concat(partitions, rawPartitions)),
		keyPartitionCount: len(sortDistinct(partitions)),
	}
}

// CheckFeaturesExist reports each feature that no node has, unless a node class has an error that may explain it.
func (c *Checker) CheckFeaturesExist(features policy.Names, nodes NodeAttributes) {
	c.checkNamesExist(features.Value, nodes.features, "no node has the feature %q")
}

// checkNamesExist reports each name that is set and not in sortedNames, unless a node class has an error that may
// explain it. format has one verb, for the name.
func (c *Checker) checkNamesExist(names []policy.Optional[policy.Text], sortedNames []string, format string) {
	for _, name := range names {
		_, exists := slices.BinarySearch(sortedNames, string(name.Value))
		if name.IsSet && !exists && !c.hasNodeClassErrors() {
			c.ReportError(errorlist.RuleUndefined, name.Range, diag.FormatSuggestion(string(name.Value), sortedNames), format, name.Value)
		}
	}
}

// checkHealthChecks reports each health_check block that sets a key but has no script.
func (c *Checker) checkHealthChecks() {
	checks := []policy.HealthCheck{c.Intent.MOM.HealthCheck}
	for _, class := range c.Intent.Classes.All() {
		checks = append(checks, class.MOM.HealthCheck)
	}
	for _, exception := range c.Intent.Hosts {
		checks = append(checks, exception.MOM.HealthCheck)
	}
	for _, check := range checks {
		if location := check.Interval.Range.Or(check.OnJobStart.Range).Or(check.OnJobEnd.Range); location.IsValid() && !check.Script.IsSet {
			c.ReportError(errorlist.RuleMissingKey, location, "health_check = none removes an inherited health check", "health_check needs script")
		}
	}
}
