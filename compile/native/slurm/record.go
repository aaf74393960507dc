package slurm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// recordState holds what the lines of slurm.conf have defined so far.
type recordState struct {
	nodeDefaults      defaults
	partitionDefaults defaults
	nodeIndex         *slurm.NodeIndex
	partitionRanges   map[string]diag.Range
	downNodes         []downNodesLine
	expandedHostCount int
}

// defaults is the merged DEFAULT lines of nodes or of partitions.
type defaults struct {
	settings policy.Settings
	unused   []diag.Range // the DEFAULT lines that no record has followed yet
}

// readMainPair reads a line of slurm.conf that starts with pair, a global parameter or the first key of a record such as
// NodeName, and returns the text that it did not use. An evident misspelling of a record's key is reported, and read as that
// key.
func (r *reader) readMainPair(pair slurmconf.Pair, rest slurmconf.Span) slurmconf.Span {
	scope := schema.FindSlurmRecord(pair.Key.Text)
	if scope == "" && r.findEntry(schema.SlurmConf, pair.Key.Text) == nil {
		keys := listCurrentKeys(schema.SlurmConf)
		scope = schema.FindSlurmRecord(diag.FindClosestMatch(pair.Key.Text, keys))
		if scope == "" || !slurmlog.IsOnlyMatch(pair.Key.Text, string(scope), keys) || r.findHomeScope(schema.SlurmConf, pair.Key.Text) != "" {
			r.readSetting(schema.SlurmConf, &r.cluster.Parameters, pair)
			return slurmconf.Span{} // the other keys of a misplaced line would repeat the finding
		}
		r.Report(policy.Refused, diag.Finding{
			Rule: slurmlog.RuleUnknownKey, Range: pair.Key.Range, Fix: slurmlog.NewReplacementFix(pair.Key.Range, string(scope)),
			Message: pair.Key.Text + " is not a key of slurm.conf", Help: fmt.Sprintf("did you mean %q?", scope),
		})
	}
	if scope == "" {
		r.readParameter(pair)
		return rest
	}
	r.previousScope = scope
	r.checkSwallowedPair(scope, pair)
	var settings policy.Settings
	r.readPairs(scope, &settings, rest)
	r.addRecord(scope, pair, settings)
	return slurmconf.Span{}
}

// addRecord adds a line of slurm.conf to the cluster or to the defaults, according to scope. pair is its first pair, and
// settings are the others. A DownNodes line is kept for applyDownNodes, and a FrontendName line is only logged as refused.
func (r *reader) addRecord(scope schema.Scope, pair slurmconf.Pair, settings policy.Settings) {
	isDefault := strings.EqualFold(pair.Value.Text, "DEFAULT")
	switch {
	case scope == schema.SlurmNode && isDefault:
		r.addDefaults(scope, &r.records.nodeDefaults, pair.Value, settings)
	case scope == schema.SlurmNode:
		r.addNodes(pair.Value, settings)
	case scope == schema.SlurmPartition && isDefault:
		r.addDefaults(scope, &r.records.partitionDefaults, pair.Value, settings)
	case scope == schema.SlurmPartition:
		r.addPartition(pair.Value, settings)
	case scope == schema.SlurmNodeSet:
		r.cluster.NodeSets = append(r.cluster.NodeSets, &slurm.NodeSet{Name: pair.Value.Text, Range: pair.Value.Range, Settings: settings})
	case scope == schema.SlurmDownNodes:
		r.records.downNodes = append(r.records.downNodes, downNodesLine{hosts: pair.Value, settings: settings})
	case scope == schema.SlurmPowerAction:
		r.cluster.OtherRecords = append(r.cluster.OtherRecords, &slurm.Record{Scope: scope, Name: pair.Value.Text, Range: pair.Value.Range, Settings: settings})
		r.ReportOtherRelease(string(scope), "26.05", "", policy.Refused, diag.Finding{Rule: slurmlog.RuleNotInRelease, Range: pair.Key.Range})
	case scope == schema.SlurmFrontend:
		r.Report(policy.Refused, diag.Finding{
			Rule: slurmlog.RuleNotInRelease, Range: pair.Key.Range, Help: "remove the line, and run slurmd on each node",
			Message: "FrontendName was removed in Slurm 25.05, and needed a build with --enable-front-end before",
		})
	}
}

// addDefaults merges the settings of a NodeName=DEFAULT or PartitionName=DEFAULT line into target, and marks the line, whose
// value is name, as not yet used. It reports and omits the keys that later lines do not inherit.
func (r *reader) addDefaults(scope schema.Scope, target *defaults, name slurmconf.Span, settings policy.Settings) {
	target.unused = append(target.unused, name.Range)
	for _, item := range settings {
		finding := diag.Finding{Rule: slurmlog.RuleUnusedDefaults, Range: item.Range, Help: "set it on each line"}
		switch {
		case !r.findEntry(scope, item.Name).NotInherited:
			target.settings.Set(item)
		case scope == schema.SlurmNode && item.Name != setting.SlurmNode.GresConf.Name:
			finding.Severity = diag.Error
			finding.Message = item.Name + " is not allowed with NodeName=DEFAULT"
			r.Report(policy.Refused, finding)
		default:
			finding.Message = fmt.Sprintf("%s has no effect on a DEFAULT line: later lines do not inherit it", item.Name)
			r.Report(policy.Ignored, finding)
		}
	}
}

// applyTo appends to settings, those of a record, the defaults that it does not override, and returns the result. It marks the
// defaults as used.
func (d *defaults) applyTo(settings policy.Settings) policy.Settings {
	d.unused = nil
	settings = slices.Grow(settings, len(d.settings))
	ownCount := len(settings)
	for _, item := range d.settings {
		if !settings[:ownCount].Has(item.Name) {
			settings = append(settings, item)
		}
	}
	return settings
}

// reportUnusedDefaults reports each NodeName=DEFAULT or PartitionName=DEFAULT line that no node or partition follows.
func (r *reader) reportUnusedDefaults() {
	for _, location := range r.records.nodeDefaults.unused {
		r.Report(policy.Ignored, diag.Finding{
			Rule: slurmlog.RuleUnusedDefaults, Range: location, Help: "move it above the nodes that it is for",
			Message: "NodeName=DEFAULT applies only to the NodeName lines after it, and there is none",
		})
	}
	for _, location := range r.records.partitionDefaults.unused {
		r.Report(policy.Ignored, diag.Finding{
			Rule: slurmlog.RuleUnusedDefaults, Range: location, Help: "give the partition another name, or move the line above the partitions that it is for",
			Message: fmt.Sprintf("PartitionName=%s defines no partition: it sets defaults for the PartitionName lines after it, and there is none", location.Text()),
		})
	}
}

// addPartition adds a PartitionName line, with the current defaults applied and Priority converted to
// PriorityJobFactor and PriorityTier. A second definition is reported and omitted.
func (r *reader) addPartition(name slurmconf.Span, settings policy.Settings) {
	keys := &setting.SlurmPartition
	r.checkPartitionNamedDefault()
	settings = r.records.partitionDefaults.applyTo(settings)
	r.resolveAliases(schema.SlurmPartition, &settings)
	if priority := keys.Priority.Find(settings); priority != nil {
		for _, key := range []setting.Key[policy.Int]{keys.PriorityJobFactor, keys.PriorityTier} {
			if overridden := key.Find(settings); overridden != nil {
				r.reportOverridden(overridden, priority)
			}
			settings.Set(policy.Setting{Name: key.Name, Value: priority.Value, Range: priority.Range})
		}
		settings.Unset(keys.Priority.Name)
	}
	if earlier, isDefined := r.records.partitionRanges[name.Text]; isDefined {
		r.reportDuplicate("partition "+name.Text, name.Range, earlier, "merge the two lines")
		return
	}
	r.records.partitionRanges[name.Text] = name.Range
	r.cluster.Partitions = append(r.cluster.Partitions, &slurm.PartitionRecord{Name: name.Text, Range: name.Range, Settings: settings})
}

// checkPartitionNamedDefault reports a DEFAULT line with Default=YES, which is evidently meant to define a partition.
func (r *reader) checkPartitionNamedDefault() {
	defaults := &r.records.partitionDefaults
	key := setting.SlurmPartition.Default
	for _, location := range defaults.unused {
		if bool(key.Get(defaults.settings)) && key.GetRange(defaults.settings).Line() == location.Line() {
			r.Report(policy.Misread, diag.Finding{
				Rule: slurmlog.RuleUnusedDefaults, Range: location, Help: "give the partition another name",
				Message: fmt.Sprintf("PartitionName=%s defines no partition: the PartitionName lines after it inherit its settings, Default=YES included", location.Text()),
			})
		}
	}
}

// reportDuplicate logs as refused the second definition of subject, at location. earlier is the first one.
func (r *reader) reportDuplicate(subject string, location, earlier diag.Range, help string) {
	r.Report(policy.Refused, diag.Finding{
		Rule: slurmlog.RuleDuplicate, Range: location, Message: subject + " is defined twice", Help: help,
		Related: []diag.Related{{Range: earlier, Message: "the first definition"}},
	})
}
