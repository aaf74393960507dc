package toslurm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/compile/toslurm/priority"
	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// minPositive returns the smallest positive limit, or 0. It modifies a slice that is passed as limits.
func minPositive(limits ...int64) int64 {
	limits = slices.DeleteFunc(limits, func(n int64) bool { return n <= 0 })
	if len(limits) == 0 {
		return 0
	}
	return slices.Min(limits)
}

// lowerPartitions adds to l.Output a partition for each execution queue, with its state, nodes, job size limits, memory
// settings and exclusivity, marks the default one, and logs their keys. It renames a queue whose name Slurm would misread.
func (l *lowering) lowerPartitions() {
	// PartitionName=DEFAULT, in any letter case, sets the defaults of later lines and creates no partition.
	partitionNames := translation.NameAllocator{}.AllocateNames(l.Intent.Queues.Names(), func(name string) string {
		if strings.EqualFold(name, "default") {
			return name + "_queue"
		}
		if l.IsDirect && scan.ConsistsOf(name, naming.SlurmCharacters) {
			return name
		}
		return slurm.SanitizeName(name)
	})
	for _, queue := range l.ListExecutionQueues() {
		owner := l.GetSubject("queue", queue.Name)
		isDefault := string(setting.Server.DefaultQueue.Get(l.Native.Server)) == queue.Name
		partition := &slurm.Partition{Name: partitionNames[queue.Name], Default: isDefault}
		l.Output.Partitions.Put(queue.Name, partition)
		owner.MarkCarried("", "PartitionName")
		if partition.Name != queue.Name {
			owner.MarkRenamed(queue.Range, partition.Name)
		}
		if partition.Default {
			l.ClusterBlock.MarkCarried("default_queue", "Default")
			l.RawBlocks.MarkCarried("torque.default_queue", "Default")
		}
		l.lowerPartitionState(partition, queue)
		l.lowerPartitionNodes(partition, queue)
		l.lowerJobSizeLimits(partition, queue)
		l.lowerJobMemory(partition, queue)
		if slices.Contains(setting.Credential.JobFlags.Get(l.Native.Maui.GetSettings(schema.ClassCfg, queue.Name)), "DEDICATEDNODE") {
			partition.Exclusive = true
			owner.MarkApproximated("maui.JOBFLAGS", "OverSubscribe", translation.NotePartialFlags)
		}
		owner.MarkCarried("exclusive", "OverSubscribe")
	}
	for _, key := range []string{"default.walltime", "default.memory_per_core"} {
		if l.ClusterBlock.IsUnhandled(key) {
			l.ClusterBlock.RecordStatus(key, migrationlog.Carried, "", "No queue falls back on it.")
		}
	}
}

// lowerPartitionState sets partition.State from the queue's enabled and started attributes, and logs their keys.
func (l *lowering) lowerPartitionState(partition *slurm.Partition, q *policy.QueueIntent) {
	owner := l.GetSubject("queue", q.Name)
	queue := l.Native.Queues.Get(q.Name)
	defaultState := policy.Bool(queue.Partial)
	isEnabled := bool(queue.GetOrDefault(setting.Queue.Enabled.Name, defaultState))
	isStarted := bool(queue.GetOrDefault(setting.Queue.Started.Name, defaultState))
	switch {
	case isEnabled && isStarted:
		partition.State = slurm.Up
	case isStarted:
		partition.State = slurm.Drain
	case isEnabled:
		partition.State = slurm.Down
	default:
		partition.State = slurm.Inactive
	}
	for _, key := range []string{"state", "torque.enabled", "torque.started", "torque.queue_type"} {
		owner.MarkCarried(key, "State")
	}
	owner.MarkApproximated("partial", "", "The partition has only what the policy states, whatever else the queue has on the server.")
}

// lowerPartitionNodes sets partition.Hosts to the nodes on which Maui would start the queue's jobs, which may be none, and logs
// the keys that select them.
func (l *lowering) lowerPartitionNodes(partition *slurm.Partition, queue *policy.QueueIntent) {
	owner := l.GetSubject("queue", queue.Name)
	view := l.Maui.ResolveQueue(queue.Name)
	nodes := view.Nodes.Intersection(l.findReachableNodes(queue))
	partition.Hosts = slices.DeleteFunc(l.Maui.ListNodeNames(nodes), func(host string) bool { return l.groupByHost[host] == nil })
	keys := []string{"runs_on", "runs_on.classes", "runs_on.features", "runs_on.hosts", "partitions", "maui.PLIST", "maui.DEFAULT.FEATURES", "torque.resources_default.neednodes"}
	if view.HostList != nil {
		keys = append(keys, "torque.acl_hosts")
	}
	for _, key := range keys {
		owner.MarkCarried(key, "Nodes")
		if len(partition.Hosts) == 0 {
			owner.MarkApproximated(key, "Nodes", "No node is left for the queue, so Slurm refuses the jobs that Torque accepted and never ran.")
		}
	}
	owner.MarkLost(owner.ResolveKey("partition", "maui.PDEF"), noteNoMauiPartitions)
}

// lowerJobSizeLimits sets a partition's time and node count limits and its DefaultTime, and logs their keys. DefaultTime falls
// back on the class's DEFAULT.WCLIMIT, and is lowered to MaxTime if it exceeds that.
func (l *lowering) lowerJobSizeLimits(partition *slurm.Partition, queue *policy.QueueIntent) {
	carryDuration := func(s translation.SourceSetting, slurmName string) policy.Duration {
		if s.GetAmount()%int64(policy.Minute) != 0 {
			return policy.Duration(s.CarryAmount(slurmName, "Slurm rounds it up to a whole minute."))
		}
		return policy.Duration(s.CarryAmount(slurmName, ""))
	}
	findClassSetting := func(name string) translation.SourceSetting {
		return translation.SourceSetting{Setting: l.Native.Maui.GetSettings(schema.ClassCfg, queue.Name).Find(name), Subject: l.GetSubject("queue", queue.Name), Key: "maui." + name}
	}
	partition.MaxTime = carryDuration(l.ResolveResource(queue, "max", "walltime"), "MaxTime")
	defaultWalltime := l.ResolveResource(queue, "default", "walltime")
	if l.IsDirect && defaultWalltime.IsDerived() {
		defaultWalltime.Setting = nil
	}
	if defaultWalltime.Setting != nil {
		partition.DefaultTime = carryDuration(defaultWalltime, "DefaultTime")
	} else {
		partition.DefaultTime = carryDuration(findClassSetting("DEFAULT.WCLIMIT"), "DefaultTime")
	}
	if partition.MaxTime > 0 && partition.DefaultTime > partition.MaxTime {
		partition.DefaultTime = partition.MaxTime
		defaultWalltime.CarryAmount("DefaultTime", "Where it is above a queue's maximum, the maximum is the default.")
	}
	partition.MaxNodes = int(l.ResolveResource(queue, "max", "nodect").CarryAmount("MaxNodes", ""))
	// The server's resources_max.nodes does not apply to execution queues.
	if maxNodeSpec := l.ResolveResource(queue, "max", "nodes"); maxNodeSpec.Subject != l.RawBlocks {
		partition.MaxNodes = int(minPositive(int64(partition.MaxNodes), maxNodeSpec.CarryAmount("MaxNodes", "")))
	}
	minNodeCount := l.ResolveResource(queue, "min", "nodect")
	minNodeSpec := l.ResolveResource(queue, "min", "nodes")
	partition.MinNodes = int(max(minNodeCount.GetAmount(), minNodeSpec.GetAmount()))
	note := ""
	if partition.MinNodes > 1 {
		note = "A job that asks for no number of nodes gets this many."
	}
	minNodeCount.CarryAmount("MinNodes", note)
	minNodeSpec.CarryAmount("MinNodes", note)
}

// lowerJobMemory sets a partition's MaxMemPerCPU and its default memory. If the queue has no default, DefMemPerCPU is
// the least memory per CPU among the partition's nodes, reduced to fit the queue's limits; under slurm_mapping = direct
// it stays unset.
func (l *lowering) lowerJobMemory(partition *slurm.Partition, queue *policy.QueueIntent) {
	partition.MaxMemPerCPU = l.ResolveResource(queue, "max", "pmem").CarryAmount("MaxMemPerCPU", "Slurm gives a job that asks for more the cores to match, where Torque refused it.")
	partition.DefMemPerCPU = l.ResolveResource(queue, "default", "pmem").CarryAmount("DefMemPerCPU", "")
	if partition.DefMemPerCPU > 0 {
		return
	}
	partition.DefMemPerNode = l.ResolveResource(queue, "default", "mem").CarryAmount("DefMemPerNode", "A job gets this much on each of its nodes, not in all.")
	if partition.DefMemPerNode > 0 || l.IsDirect {
		return
	}
	var cpus int64
	for _, host := range partition.Hosts {
		cpus += int64(l.groupByHost[host].CPUs)
	}
	partition.DefMemPerCPU = findMinMemoryPerCPU(l.listNodeGroups(partition))
	if partition.DefMemPerCPU == 0 {
		return
	}
	// The default memory must not push a job above a limit that it satisfies under Torque.
	partition.DefMemPerCPU = minPositive(partition.DefMemPerCPU, partition.MaxMemPerCPU)
	if maximum := l.ResolveResource(queue, "max", "mem").GetAmount(); maximum > 0 {
		partition.DefMemPerCPU = min(partition.DefMemPerCPU, max(maximum/minPositive(cpus, l.ResolveResource(queue, "max", "procct").GetAmount()), 1))
	}
}

// listNodeGroups returns the node groups that have a host in the partition.
func (l *lowering) listNodeGroups(partition *slurm.Partition) (nodes []*slurm.NodeGroup) {
	seen := map[*slurm.NodeGroup]bool{}
	for _, host := range partition.Hosts {
		if n := l.groupByHost[host]; !seen[n] {
			seen[n] = true
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// formatBillingWeights returns a TRESBillingWeights that converts memory to cores, or "" unless FSPOLICY is
// DEDICATEDPES and the partition has memory.
func (l *lowering) formatBillingWeights(partition *slurm.Partition) string {
	if !priority.UsesProcessorEquivalents(l.State) {
		return ""
	}
	var cpus, memory float64
	for _, n := range l.listNodeGroups(partition) {
		cpus += float64(n.CPUs * len(n.Hosts))
		memory += float64(n.RealMemory) * float64(len(n.Hosts))
	}
	if memory == 0 {
		return ""
	}
	return fmt.Sprintf("CPU=1.0,Mem=%.4fG", cpus/memory*1024)
}
