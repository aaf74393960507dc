package fromslurm

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// listPartitionSettings returns the settings of a partition without those that only state the default. Nodes is
// omitted too, unless it is ALL or names a node set or a feature: the members say the rest.
func listPartitionSettings(cluster *slurm.Cluster, partition *slurm.PartitionRecord) policy.Settings {
	keys := &setting.SlurmPartition
	settings := slices.Clone(partition.Settings)
	removeDefault(&settings, keys.State)
	removeDefault(&settings, keys.Default)
	removeDefault(&settings, keys.MaxTime)
	removeDefault(&settings, keys.MaxNodes)
	if nodes := keys.Nodes.Find(settings); nodes != nil && strings.EqualFold(nodes.Value.String(), allNodes) {
		nodes.Value = policy.Text(allNodes)
	}
	takeSetting(&settings, keys.Nodes, func(nodes policy.Text) bool {
		names := strings.FieldsFunc(string(nodes), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		return !slices.Contains(names, allNodes) && !strings.Contains(string(nodes), "{") &&
			!slices.ContainsFunc(cluster.NodeSets, func(set *slurm.NodeSet) bool { return slices.Contains(names, set.Name) })
	})
	return settings
}

const allNodes = "ALL"

// removeDefault removes the setting of key from settings if it has the default value.
func removeDefault[T interface {
	policy.Value
	comparable
}](settings *policy.Settings, key setting.Key[T]) {
	takeSetting(settings, key, func(value T) bool { return value == key.Default })
}

var queueStates = map[policy.Text]policy.Text{"DRAIN": "draining", "DOWN": "paused", "INACTIVE": "closed"}

// liftPartition adds a queue for partition to the intent, and makes it default_queue if only it has Default=YES.
// Settings that have no key of the language go in its slurm block.
func (l *lifter) liftPartition(partition *slurm.PartitionRecord) {
	keys := &setting.SlurmPartition
	queue := &policy.QueueIntent{Name: partition.Name, Range: partition.Range}
	l.allowName(naming.Queue, queue.Name)
	l.intent.Queues.Put(queue.Name, queue)
	settings := listPartitionSettings(l.cluster, partition)
	l.liftMembers(queue, partition, &settings)
	hasOtherDefault := slices.ContainsFunc(l.cluster.Partitions, func(other *slurm.PartitionRecord) bool {
		return other != partition && bool(keys.Default.Get(other.Settings))
	})
	if isDefault, isTaken := takeSetting(&settings, keys.Default, func(policy.Bool) bool { return !hasOtherDefault }); isTaken {
		l.intent.Site.DefaultQueue = policy.NewOptional(policy.Text(queue.Name), isDefault.Range)
	}
	queue.State, _ = takeSetting(&settings, keys.State, func(state policy.Text) bool { return queueStates[state] != "" })
	queue.State.Value = queueStates[queue.State.Value]
	if mode, isTaken := takeSetting(&settings, keys.OverSubscribe, func(mode policy.Text) bool { return mode == "EXCLUSIVE" }); isTaken {
		queue.Exclusive = policy.NewOptional[policy.Bool](true, mode.Range)
	}
	queue.Priority = takeAmount(&settings, keys.PriorityJobFactor, slurm.MaxPriorityJobFactor)
	queue.Max.Walltime = takeAmount(&settings, keys.MaxTime, policy.Forever-1)
	queue.Default.Walltime = takeAmount(&settings, keys.DefaultTime, cmp.Or(queue.Max.Walltime.Value, policy.Forever-1))
	queue.Max.Nodes = takeAmount(&settings, keys.MaxNodes, math.MaxInt32)
	queue.Min.Nodes = takeAmount(&settings, keys.MinNodes, cmp.Or(queue.Max.Nodes.Value, math.MaxInt32))
	queue.Max.MemoryPerCore = takeMemory(&settings, keys.MaxMemPerCPU, policy.Optional[policy.Size]{})
	queue.Default.MemoryPerCore = takeMemory(&settings, keys.DefMemPerCPU, queue.Max.MemoryPerCore)
	l.liftAccessLists(queue, &settings)
	queue.Raw.Slurm = toRawSettings(schema.SlurmPartition, settings)
}

// takeAmount is takeSetting for a value from 1 to maximum.
func takeAmount[T interface {
	policy.Value
	~int64
}](settings *policy.Settings, key setting.Key[T], maximum T) policy.Optional[T] {
	amount, _ := takeSetting(settings, key, func(value T) bool { return 0 < value && value <= maximum })
	return amount
}

// liftMembers sets runs_on to whole classes if it can, and otherwise to hosts. Without runs_on, Nodes is ALL. It
// removes Nodes=ALL from settings, leaves a Nodes that names a node set or a feature there, and adds Nodes = none for
// an empty partition.
func (l *lifter) liftMembers(queue *policy.QueueIntent, partition *slurm.PartitionRecord, settings *policy.Settings) {
	key := setting.SlurmPartition.Nodes
	if key.IsSet(*settings) {
		takeSetting(settings, key, func(nodes policy.Text) bool { return nodes == allNodes })
		return
	}
	var hosts policy.List
	var classNames []string
	for _, member := range partition.Members {
		hosts = append(hosts, member.Names...)
		classNames = append(classNames, l.classByRecord[member.Record].Name)
	}
	classNames = policy.Deduplicate(classNames)
	classHostCount := 0
	for _, name := range classNames {
		classHostCount += len(l.intent.Classes.Get(name).Hosts.Value)
	}
	switch location := key.GetRange(partition.Settings); {
	case len(hosts) == 0:
		settings.Set(policy.Setting{Name: key.Name, Range: location})
	case len(hosts) == classHostCount:
		queue.RunsOn = newNames(classNames, location)
	default:
		queue.RunsOnHosts = policy.NewOptional(hosts, location)
	}
}

// liftAccessLists converts the lists whose names are all valid and declared. A Deny list beside an Allow list stays
// in the slurm block, because Slurm may ignore it. It removes the converted lists from settings.
func (l *lifter) liftAccessLists(queue *policy.QueueIntent, settings *policy.Settings) {
	keys := &setting.SlurmPartition
	takeNames := func(key setting.Key[policy.List], isValid func(string) bool) (names policy.Names) {
		if list, isTaken := takeSetting(settings, key, func(list policy.List) bool { return isNameList(list, isValid) }); isTaken {
			names = newNames(list.Value, list.Range)
		}
		return names
	}
	queue.Allow.Groups = takeNames(keys.AllowGroups, func(name string) bool { return naming.Group.IsValid(name) && !strings.EqualFold(name, "all") })
	queue.Allow.Accounts = takeNames(keys.AllowAccounts, l.isAccount)
	if !queue.Allow.Accounts.IsSet {
		queue.Deny.Accounts = takeNames(keys.DenyAccounts, l.isAccount)
	}
	queue.Allow.QOS = takeNames(keys.AllowQos, l.isQOS)
	if !queue.Allow.QOS.IsSet {
		queue.Deny.QOS = takeNames(keys.DenyQos, l.isQOS)
	}
}
