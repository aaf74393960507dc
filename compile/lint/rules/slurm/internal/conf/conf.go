// Package conf holds the queries on slurm.conf and the reporting that Slurm's rules share.
package conf

import (
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// DeclareRules modifies each of rules so that it applies only to Slurm and needs slurm.conf, and returns them.
func DeclareRules(rules ...*lint.Rule) []*lint.Rule {
	for _, rule := range rules {
		rule.Schedulers = lint.Slurm
		rule.NeedsSlurm |= slurm.SlurmConf
	}
	return rules
}

// HasOption reports whether list contains one of names, in any letter case.
func HasOption(list []string, names ...string) bool {
	return slices.ContainsFunc(list, func(item string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(item, name) })
	})
}

// LookupOption returns the number of the item NAME=NUMBER in list, and whether there is one.
func LookupOption(list []string, name string) (int64, bool) {
	for _, item := range list {
		if key, text, _ := strings.Cut(item, "="); strings.EqualFold(key, name) {
			value, err := strconv.ParseInt(text, 10, 64)
			return value, err == nil
		}
	}
	return 0, false
}

// GetPlugin returns the plugin that key, such as SelectType, selects. It returns "" if key is unset and its default differs
// among the site's releases.
func GetPlugin(cluster *slurm.Cluster, key setting.ReleaseKey[policy.Text]) policy.Text {
	plugin := key.Get(cluster.Parameters, cluster.Releases.Oldest)
	if plugin != key.Get(cluster.Parameters, cluster.Releases.Newest) {
		return ""
	}
	return plugin
}

// GetSelection returns how a partition allocates its nodes, and whether that holds for all of the site's releases.
func GetSelection(cluster *slurm.Cluster, partition *config.Partition) (config.Selection, bool) {
	behavior := config.NewBehavior(cluster.Releases)
	selection := partition.GetSelection(&behavior)
	return selection, len(behavior.ListAlternatives()) == 0
}

// HasSubmitPlugin reports whether JobSubmitPlugins lists a plugin, which can change or reject a request.
func HasSubmitPlugin(cluster *slurm.Cluster) bool {
	return len(setting.Slurm.JobSubmitPlugins.Get(cluster.Parameters)) > 0
}

// IsComplete reports whether the model holds all of the site's configuration, so that an absent name is undefined. It is false
// if, for example, an included file is missing or a line could not be parsed.
func IsComplete(cluster *slurm.Cluster) bool { return len(cluster.Unsupported) == 0 }

// IsInherited reports whether a setting of a native partition comes from a PartitionName=DEFAULT line.
func IsInherited(cluster *slurm.Cluster, partition *slurm.PartitionRecord, s *policy.Setting) bool {
	return cluster.Generated == nil && s != nil && (s.Range.File != partition.Range.File || s.Range.Start < partition.Range.Start)
}

// ListUnknownNodes returns those of names that no NodeName line defines. It returns nil if IsComplete is false, or if
// MaxNodeCount lets nodes register dynamically.
func ListUnknownNodes(p *lint.Pass, names []string) (unknown []string) {
	if !IsComplete(p.Slurm) || setting.Slurm.MaxNodeCount.IsSet(p.Slurm.Parameters) {
		return nil
	}
	for _, name := range names {
		if _, isDefined := p.Slurm.NodeIndex.FindNode(name); !isDefined {
			unknown = append(unknown, name)
		}
	}
	return unknown
}

// ListPartitionNames returns the name of each partition.
func ListPartitionNames(cluster *slurm.Cluster) (names []string) {
	for _, partition := range cluster.Partitions {
		names = append(names, partition.Name)
	}
	return names
}

// ListControllers returns the host names of SlurmctldHost, without their addresses.
func ListControllers(cluster *slurm.Cluster) (names []string) {
	for _, host := range setting.Slurm.SlurmctldHost.Get(cluster.Parameters) {
		name, _, _ := strings.Cut(host, "(")
		names = append(names, name)
	}
	return names
}
