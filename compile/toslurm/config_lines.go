package toslurm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// configLine builds a line of slurm.conf. Its setters ignore zero values.
type configLine struct {
	policy.Settings
	owner   migrationlog.Subject // the declaration that the line comes from
	source  diag.Range           // of a setting that no key states
	cluster migrationlog.Subject // the declaration whose keys owner inherits
}

// setText sets name to the comma-separated values, unless that is empty. The setting gets the range of the policy key
// that was logged as becoming it.
func (l *configLine) setText(name string, values ...string) {
	if value := strings.Join(values, ","); value != "" {
		origin := l.owner.FindOrigin(name).Or(l.cluster.FindOrigin(name)).Or(l.source)
		l.Set(policy.Setting{Name: name, Value: policy.Text(value), Range: origin})
	}
}

// setNumber is setText for a number. It does nothing unless n is positive.
func (l *configLine) setNumber(name string, n int64) {
	if n > 0 {
		l.setText(name, policy.Int(n).String())
	}
}

// setIf calls setText if isEnabled is true.
func (l *configLine) setIf(isEnabled bool, name, value string) {
	if isEnabled {
		l.setText(name, value)
	}
}

// buildConfigLines formats the node and partition settings, and merges the policy's slurm blocks into all derived
// settings. It also builds the other records, and adds the inactive partition "all" to a site without queues.
func (l *lowering) buildConfigLines() {
	for _, group := range l.Output.Nodes {
		declaration := l.declarations[group]
		line := configLine{owner: declaration.subject, cluster: declaration.subject, source: declaration.source}
		group.Range = declaration.source
		line.setNumber("CPUs", int64(group.CPUs))
		line.setNumber("RealMemory", group.RealMemory)
		line.setIf(group.GPUs > 0, "Gres", fmt.Sprintf("%s:%d", strings.TrimSuffix("gpu:"+group.GPUType, ":"), group.GPUs))
		line.setNumber("Weight", group.Weight)
		line.setText("Features", group.Features...)
		line.setIf(group.DrainReason != "", "State", "DRAIN")
		line.setText("Reason", group.DrainReason)
		group.Settings = l.mergeRawSettings(line.Settings, declaration.Raw.Slurm, declaration.subject)
	}
	l.buildRecords()
	l.setNominalDefaultPartition()
	for _, queue := range l.ListExecutionQueues() {
		l.buildPartitionLine(l.Output.Partitions.Get(queue.Name), queue)
	}
	if l.Output.Partitions.Len() == 0 && !l.IsDirect {
		partition := &slurm.Partition{Name: "all", Default: true, State: slurm.Inactive}
		for _, group := range l.Output.Nodes {
			partition.Hosts = append(partition.Hosts, group.Hosts...)
		}
		l.buildPartitionLine(partition, &policy.QueueIntent{Name: partition.Name})
		l.Output.Partitions.Put(partition.Name, partition)
		l.AddRemark("The site has no queue, and Slurm does not start without a partition. `all` has every node, and takes no jobs until you open it.")
	}
	l.Output.Parameters = l.mergeRawSettings(append(l.lowerSiteDefaults(), l.Output.Parameters...), l.Intent.Raw.Slurm, l.RawBlocks)
	l.Output.Accounting.Cluster = l.GetClusterName()
}

// buildRecords appends to l.Output.Records the whole lines of the top-level slurm blocks, such as NodeSet or those of
// gres.conf. It also derives a gres.conf line for each node group with GPUs, unless the policy has such lines or
// slurm_mapping = direct.
func (l *lowering) buildRecords() {
	hasGresConf := l.IsDirect
	for _, section := range l.Intent.SlurmRecords {
		record := &slurm.Record{Scope: section.Scope, Name: section.Name, Range: section.Range}
		record.Settings = l.mergeRawSettings(nil, section.Settings, l.GetSubjectByLabel(string(section.Scope)))
		if i := slices.IndexFunc(record.Settings, func(s policy.Setting) bool { return s.Name == "NodeName" }); i > 0 { // it must start a line of gres.conf
			record.Settings = slices.Concat(record.Settings[i:i+1], record.Settings[:i], record.Settings[i+1:])
		}
		l.Output.Records = append(l.Output.Records, record)
		hasGresConf = hasGresConf || record.Scope == schema.SlurmGres
	}
	for _, group := range l.Output.Nodes {
		if hasGresConf || group.GPUs == 0 {
			continue
		}
		line := configLine{owner: l.RawBlocks, cluster: l.RawBlocks, source: l.declarations[group].subject.FindOrigin("Gres").Or(group.Range)}
		line.setText("NodeName", slurm.FormatHostList(group.Hosts))
		line.setText("Name", "gpu")
		line.setText("Type", group.GPUType)
		line.setText("File", "/dev/nvidia0")
		line.setIf(group.GPUs > 1, "File", fmt.Sprintf("/dev/nvidia[0-%d]", group.GPUs-1))
		l.Output.Records = append(l.Output.Records, &slurm.Record{Scope: schema.SlurmGres, Range: line.source, Settings: line.Settings})
	}
}

// setNominalDefaultPartition makes the first partition the default if there is none, only so that slurmctld logs no
// error. No job uses it: job_submit.lua assigns a partition to each job that names none, or rejects the job. Without
// that script it only adds a remark.
func (l *lowering) setNominalDefaultPartition() {
	queues := l.ListExecutionQueues()
	if len(queues) == 0 || slices.ContainsFunc(queues, func(queue *policy.QueueIntent) bool {
		return l.Output.Partitions.Get(queue.Name).Default || l.GetSubject("queue", queue.Name).HasKey("slurm.Default")
	}) {
		return
	}
	if len(l.Output.Submit.Queues) == 0 {
		l.AddRemark("No queue is the default, so a job must name its partition, and slurmctld logs that as an error when it starts.")
		return
	}
	l.Output.Partitions.Get(queues[0].Name).Default = true
}

// buildPartitionLine sets partition.Range and partition.Settings: the fields of partition in slurm.conf syntax, merged
// with the queue's slurm block.
func (l *lowering) buildPartitionLine(partition *slurm.Partition, queue *policy.QueueIntent) {
	line := configLine{owner: l.GetSubject("queue", queue.Name), cluster: l.ClusterBlock, source: queue.Range.Or(l.Intent.Site.Range)}
	partition.Range = line.source
	switch {
	case !l.IsDirect || queue.GetRunsOnRange().IsValid() || len(partition.Hosts) < len(l.groupByHost) && !line.owner.HasKey("slurm.Nodes"):
		line.Set(policy.Setting{Name: "Nodes", Value: policy.Text(slurm.FormatHostList(partition.Hosts)), Range: queue.GetRunsOnRange().Or(line.source)})
	case !line.owner.HasKey("slurm.Nodes"):
		line.setText("Nodes", "ALL")
	}
	line.setIf(partition.Default, "Default", "YES")
	line.setIf(partition.State != slurm.Up, "State", string(partition.State))
	line.setIf(partition.MaxTime > 0, "MaxTime", translation.FormatDuration(partition.MaxTime))
	line.setIf(partition.DefaultTime > 0, "DefaultTime", translation.FormatDuration(partition.DefaultTime))
	line.setNumber("MinNodes", int64(partition.MinNodes))
	line.setNumber("MaxNodes", int64(partition.MaxNodes))
	hasRawDefaultMemory := line.owner.HasKey("slurm.DefMemPerNode") || line.owner.HasKey("slurm.DefMemPerCPU")
	if partition.DefMemPerNode > 0 || !hasRawDefaultMemory {
		line.setNumber("DefMemPerCPU", partition.DefMemPerCPU)
		line.setNumber("DefMemPerNode", partition.DefMemPerNode)
	} else if l.ResolveResource(queue, "default", "pmem").Setting != nil {
		line.setNumber("DefMemPerCPU", partition.DefMemPerCPU)
	}
	line.setNumber("MaxMemPerCPU", partition.MaxMemPerCPU)
	line.setIf(partition.Exclusive, "OverSubscribe", "EXCLUSIVE")
	line.setIf(partition.ExclusiveUser, "ExclusiveUser", "YES")
	line.setIf(partition.LeastLoaded, "LLN", "YES")
	line.setNumber("PriorityJobFactor", partition.PriorityJobFactor)
	line.setText("TRESBillingWeights", l.formatBillingWeights(partition))
	line.setText("AllowGroups", partition.AllowGroups...)
	line.setText("AllocNodes", partition.AllocNodes...)
	line.setText("AllowAccounts", partition.AllowAccounts...)
	line.setText("DenyAccounts", partition.DenyAccounts...)
	line.setText("AllowQos", partition.AllowQOS...)
	line.setText("DenyQos", partition.DenyQOS...)
	line.setText("QOS", partition.QOS)
	partition.Settings = l.mergeRawSettings(line.Settings, queue.Raw.Slurm, line.owner)
}

// mergeRawSettings applies raw, the slurm block of owner, to derived, which it may modify. It logs the keys of raw, and
// returns the result. "= none" removes a setting. It reports an error for replacing one outside an override block.
func (l *lowering) mergeRawSettings(derived policy.Settings, raw []policy.RawSetting, owner migrationlog.Subject) policy.Settings {
	for _, s := range raw {
		owner.MarkCarried("slurm."+s.Name, s.Name)
		i := slices.IndexFunc(derived, func(d policy.Setting) bool { return strings.EqualFold(d.Name, s.Name) })
		switch {
		case i < 0 && s.Value == nil:
		case i < 0:
			derived = append(derived, s.Setting)
		case s.Value == nil:
			l.logReplacedSetting(owner, derived[i].Name)
			derived = slices.Delete(derived, i, i+1)
		case s.Override:
			l.logReplacedSetting(owner, derived[i].Name)
			derived[i] = s.Setting
		default:
			f := diag.Errorf(translation.RuleConflict, s.Range, "the policy already sets %s", s.Name)
			f.Help = "change what it comes from, or put this line in a slurm override block"
			f.Related = []diag.Related{{Range: derived[i].Range, Message: "which comes from here"}}
			if !slices.ContainsFunc(l.Findings, func(old diag.Finding) bool { return old.Range == f.Range && old.Rule == f.Rule }) {
				l.Findings = append(l.Findings, f)
			}
		}
	}
	return derived
}

// logReplacedSetting marks as approximated each key of owner that was logged as becoming the Slurm setting name, which
// a slurm block replaces. If owner is the top-level raw blocks, that applies to the keys of every declaration.
func (l *lowering) logReplacedSetting(owner migrationlog.Subject, name string) {
	for _, entry := range l.Entries {
		if (entry.Subject == owner.Name || owner == l.RawBlocks) && slices.Contains(entry.SlurmSettings, name) && !strings.HasPrefix(entry.Key, "slurm.") {
			entry.Status = max(entry.Status, migrationlog.Approximated)
			entry.Notes = policy.AppendUnique(entry.Notes, "A slurm block replaces "+name+".")
		}
	}
}
