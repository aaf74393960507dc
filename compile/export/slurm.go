package export

import (
	"fmt"
	"maps"
	"slices"

	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// slurmBuilder converts a Slurm cluster to a Site.
type slurmBuilder struct {
	*slurm.Cluster
	site         *Site
	classIndexes map[*slurm.NodeRecord]int
	qosByName    map[string]*slurm.QOSRecord
}

// NewSlurmSite returns the exported model of a Slurm cluster. Each partition is a queue, and the nodes with equal
// processors, memory, GPUs and features are a node class.
func NewSlurmSite(cluster *slurm.Cluster) *Site {
	b := slurmBuilder{Cluster: cluster, site: newEmptySite(), classIndexes: map[*slurm.NodeRecord]int{}, qosByName: map[string]*slurm.QOSRecord{}}
	isPartial := cluster.IsPartial || !cluster.LoadedFiles.Has(slurm.SlurmConf)
	b.site.Maui.Sections = []Section{}
	b.site.Slurm = newSlurmSettings(cluster.Parameters, isPartial)
	b.site.Cgroup = newSlurmSettings(cluster.CgroupParameters, !cluster.LoadedFiles.Has(slurm.CgroupConf))
	b.site.DefaultQueue.IsUnknown = isPartial
	b.addNodes()
	b.addCredentials()
	for _, partition := range cluster.Partitions {
		b.site.Queues = append(b.site.Queues, b.buildQueue(partition))
		if key := setting.SlurmPartition.Default; key.Get(partition.Settings) {
			b.site.DefaultQueue = SourcedValue[string]{Value: partition.Name, Range: key.GetRange(partition.Settings)}
		}
	}
	return b.site
}

// newSlurmSettings returns a copy of list with each amount as a plain integer (seconds for a time), UNLIMITED as text, and its
// passwords withheld. isPartial means that a file which was not read may have more settings.
func newSlurmSettings(list policy.Settings, isPartial bool) Settings {
	list = slices.Clone(list)
	for i := range list {
		item := &list[i]
		switch amount, isAmount := policy.GetMagnitude(item.Value); {
		case isAmount && amount == setting.Unlimited:
			item.Value = policy.Text("UNLIMITED")
		case isAmount:
			item.Value = policy.Int(amount)
		case secret.Contains(item.Name + "=" + item.Value.String()):
			item.Value = policy.Text(secret.Placeholder)
		}
	}
	return Settings{list: list, IsPartial: isPartial}
}

// addNodes adds each node to the site, and one node class, named by its host list, for each combination of processor layout, memory, GPU
// count and features. It fills classIndexes.
func (b slurmBuilder) addNodes() {
	keys := &setting.SlurmNode
	indexByShape := map[string]int{}
	var hostsByClass [][]string
	for _, record := range b.Nodes {
		class := NodeClass{
			Name:     SourcedValue[string]{Range: record.Range},
			Cores:    SourcedValue[int64]{Value: int64(record.Layout.CPUs), Range: keys.CPUs.GetRange(record.Settings).Or(record.Range)},
			GPUs:     SourcedValue[int64]{Value: countGPUs(record), Range: keys.Gres.GetRange(record.Settings)},
			Memory:   SourcedValue[Bytes]{Value: Bytes(record.RealMemory << policy.MiB), Range: keys.RealMemory.GetRange(record.Settings)},
			Features: SourcedValue[[]string]{Value: record.Features, Range: keys.Features.GetRange(record.Settings)},
			Queues:   SourcedValue[[]string]{IsUnknown: b.IsPartial},
		}
		shape := fmt.Sprint(record.Layout, record.RealMemory, class.GPUs.Value, record.Features)
		index, isKnown := indexByShape[shape]
		if !isKnown {
			index = len(hostsByClass)
			indexByShape[shape] = index
			hostsByClass = append(hostsByClass, nil)
			b.site.NodeClasses = append(b.site.NodeClasses, class)
		}
		b.classIndexes[record] = index
		hostsByClass[index] = append(hostsByClass[index], record.Names...)

		node := Node{Cores: class.Cores, MemoryMB: record.RealMemory, Features: class.Features, Settings: newSlurmSettings(record.Settings, false)}
		node.Note = node.Settings.getText(keys.Reason.Name)
		if slices.Contains([]policy.Text{"DOWN", "DRAIN", "FAIL", "FAILING", "FUTURE"}, keys.State.Get(record.Settings)) {
			node.State = SourcedValue[string]{Value: "offline", Range: keys.State.GetRange(record.Settings)}
		}
		for _, name := range record.Names {
			node.Name = SourcedValue[string]{Value: name, Range: record.Range}
			b.site.Nodes = append(b.site.Nodes, node)
		}
	}
	for index, hosts := range hostsByClass {
		b.site.NodeClasses[index].Name.Value = hostlist.Compress(hosts)
		b.site.NodeClasses[index].NodeCount.Value = int64(len(hosts))
	}
}

func countGPUs(record *slurm.NodeRecord) (gpuCount int64) {
	for _, gres := range record.Gres {
		if gres.Name == "gpu" {
			gpuCount += gres.Count
		}
	}
	return gpuCount
}

// buildQueue exports a partition as an execution queue, and adds it to the queues of its node classes. addNodes and addCredentials must
// have run.
func (b slurmBuilder) buildQueue(partition *slurm.PartitionRecord) Queue {
	keys := &setting.SlurmPartition
	own := partition.Settings
	state := keys.State.Get(own)
	queue := Queue{
		Name:        SourcedValue[string]{Value: partition.Name, Range: partition.Range},
		Type:        SourcedValue[string]{Value: "execution", Range: partition.Range},
		Enabled:     SourcedValue[bool]{Value: state == "UP" || state == "DOWN", Range: keys.State.GetRange(own)},
		Started:     SourcedValue[bool]{Value: state == "UP" || state == "DRAIN", Range: keys.State.GetRange(own)},
		NodeSummary: b.linkMemberNodes(partition),
		Settings:    newSlurmSettings(own, false),
	}
	queue.Max.Walltime = resolveSlurmAmount[policy.Duration](keys.MaxTime.Find(own))
	queue.Max.Nodes = resolveSlurmAmount[int64](keys.MaxNodes.Find(own))
	queue.Min.Nodes = resolveAmount[int64](0, false, keys.MinNodes.Find(own))
	queue.Default.Walltime = resolveSlurmAmount[policy.Duration](keys.DefaultTime.Find(own))
	if queue.Default.Walltime.Value >= queue.Max.Walltime.Value {
		queue.Default.Walltime = queue.Max.Walltime
	}
	queue.Default.Memory = b.findDefaultMemory(own)
	b.setQOSBounds(&queue, string(keys.QOS.Get(own)))

	for _, key := range []setting.Key[policy.List]{keys.AllowQos, keys.AllowAccounts, keys.AllowGroups} {
		if names, isSet := key.Lookup(own); isSet && !slices.Equal(names, []string{"ALL"}) {
			queue.Restricted = SourcedValue[bool]{Value: true, Range: key.GetRange(own)}
			if key.Name == keys.AllowGroups.Name {
				queue.Allow.Groups = queue.Settings.getNames(key.Name)
			}
		}
	}
	return queue
}

// resolveSlurmAmount returns the value of a maximum, or Unlimited if maximum is nil or UNLIMITED.
func resolveSlurmAmount[T int64 | policy.Duration](maximum *policy.Setting) SourcedValue[T] {
	amount := resolveAmount(T(Unlimited), false, maximum)
	if amount.Value == setting.Unlimited {
		amount.Value = Unlimited
	}
	return amount
}

// findDefaultMemory returns the memory of a job with one CPU that requests none, in the partition with the given settings. It
// is Unlimited if such a job gets all the memory of its node. The defaults of slurm.conf apply if the partition sets none.
func (b slurmBuilder) findDefaultMemory(partition policy.Settings) SourcedValue[Bytes] {
	memory := resolveAmount[Bytes](0, b.IsPartial,
		setting.SlurmPartition.DefMemPerNode.Find(partition), setting.SlurmPartition.DefMemPerCPU.Find(partition),
		setting.Slurm.DefMemPerNode.Find(b.Parameters), setting.Slurm.DefMemPerCPU.Find(b.Parameters))
	if memory.Value == 0 || memory.Value == setting.Unlimited {
		memory.Value = Unlimited
	} else {
		memory.Value <<= policy.MiB
	}
	return memory
}

// setQOSBounds sets the queue's minimum and maximum cores and memory of one job, which only the partition's QOS can bound. They are unknown
// if the database lacks qosName.
func (b slurmBuilder) setQOSBounds(queue *Queue, qosName string) {
	qos := b.qosByName[qosName]
	isUnknown := qos == nil && qosName != ""
	if qos == nil {
		qos = &slurm.QOSRecord{}
	}
	queue.Max.Cores = resolveResource[int64](qos.MaxTRESPerJob, "cpu", Unlimited, isUnknown)
	queue.Max.Memory = resolveResource[Bytes](qos.MaxTRESPerJob, "mem", Unlimited, isUnknown)
	queue.Min.Cores = resolveResource[int64](qos.MinTRESPerJob, "cpu", 0, isUnknown)
	queue.Min.Memory = resolveResource[Bytes](qos.MinTRESPerJob, "mem", 0, isUnknown)
}

// resolveResource returns the count of the named TRES in limits, with mem in bytes. If limits lacks it, the result has the value unset and
// the given isUnknown.
func resolveResource[T int64 | Bytes](limits slurm.TRES, name string, unset T, isUnknown bool) SourcedValue[T] {
	limit := limits.Find(name)
	switch {
	case limit == nil:
		return SourcedValue[T]{Value: unset, IsUnknown: isUnknown}
	case name == "mem":
		return SourcedValue[T]{Value: T(policy.Size{Count: uint64(limit.Count), Unit: policy.MiB}.Bytes()), Range: limit.Range}
	}
	return SourcedValue[T]{Value: T(limit.Count), Range: limit.Range}
}

// linkMemberNodes adds partition to the queues of the node classes of its nodes, and returns the summary of those
// nodes.
func (b slurmBuilder) linkMemberNodes(partition *slurm.PartitionRecord) NodeSummary {
	hasClass := map[int]bool{}
	var gpuCount int64
	for _, member := range partition.Members {
		hasClass[b.classIndexes[member.Record]] = true
		gpuCount += countGPUs(member.Record) * int64(len(member.Names))
	}
	var classNames, features []string
	for _, index := range slices.Sorted(maps.Keys(hasClass)) {
		class := &b.site.NodeClasses[index]
		class.Queues.Value = append(class.Queues.Value, partition.Name)
		classNames = append(classNames, class.Name.Value)
		features = append(features, class.Features.Value...)
	}
	slices.Sort(features)
	selector := setting.SlurmPartition.Nodes.GetRange(partition.Settings)
	return NodeSummary{
		NodeClasses: SourcedValue[[]string]{Value: classNames, Range: selector, IsUnknown: b.IsPartial},
		Features:    SourcedValue[[]string]{Value: slices.Compact(features), Range: selector, IsUnknown: b.IsPartial},
		NodeCount:   SourcedValue[int64]{Value: int64(partition.CountNodes()), Range: selector, IsUnknown: b.IsPartial},
		GPUs:        SourcedValue[int64]{Value: gpuCount, Range: selector, IsUnknown: b.IsPartial},
	}
}

// addCredentials adds each association and each QOS, with its own limits on all its running jobs. It fills qosByName.
func (b slurmBuilder) addCredentials() {
	toAmount := func(count slurm.Count, unset int64) SourcedValue[int64] {
		return SourcedValue[int64]{Value: count.Or(policy.NewOptional(unset, count.Range)).Value, Range: count.Range}
	}
	addCredential := func(kind string, name SourcedValue[string], limits *slurm.SharedLimits, jobLimit, priority, share slurm.Count) {
		credential := Credential{
			Name:     name,
			Kind:     SourcedValue[string]{Value: kind, Range: name.Range},
			Priority: toAmount(priority, 0),
			Share:    SourcedValue[float64]{Value: float64(share.Value), Range: share.Range},
		}
		credential.Limit.Jobs = toAmount(jobLimit, Unlimited)
		credential.Limit.Cores = resolveResource[int64](limits.GrpTRES, "cpu", Unlimited, false)
		b.site.Credentials = append(b.site.Credentials, credential)
	}
	for _, association := range b.Database.Associations {
		if name := (SourcedValue[string]{Value: association.User, Range: association.Range}); name.Value != "" {
			addCredential("user", name, &association.SharedLimits, association.MaxJobs.Or(association.GrpJobs), association.Priority, association.Fairshare)
		} else {
			name.Value = association.Account
			addCredential("account", name, &association.SharedLimits, association.GrpJobs, association.Priority, association.Fairshare)
		}
	}
	for _, qos := range b.Database.QOS {
		b.qosByName[qos.Name] = qos
		addCredential("qos", SourcedValue[string]{Value: qos.Name, Range: qos.Range}, &qos.SharedLimits, qos.GrpJobs, qos.Priority, slurm.Count{})
	}
}
