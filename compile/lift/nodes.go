package lift

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// nodeGroup is a set of nodes that differ only in their names.
type nodeGroup struct {
	policy.Hardware
	hosts    policy.List
	queueKey string     // the queues whose acl_hosts list these nodes
	rawKey   string     // Raw, in comparable form
	primary  *nodeGroup // the group that defines its class; any other group of the class becomes a host block
}

// liftNodes groups the nodes into named classes and declares those, in the order of their first hosts. It also adds a host block for each
// deviating group, and sets node_order.
func (l *lifter) liftNodes() {
	groups, groupByHost := l.groupNodes()
	assignPrimaryGroups(groups)
	classByPrimary := map[*nodeGroup]*policy.NodeClass{}
	var primaries []*nodeGroup
	for _, node := range l.cluster.Nodes.All() {
		primary := groupByHost[node.Name].primary
		class := classByPrimary[primary]
		if class == nil {
			class = &policy.NodeClass{Range: l.ensureRange(node.Range)}
			classByPrimary[primary] = class
			primaries = append(primaries, primary)
		}
		class.Hosts = policy.NewOptional(append(class.Hosts.Value, node.Name), class.Range)
		l.classByHost[node.Name] = class
	}
	namer := classNamer{classes: &l.intent.Classes, nodeCount: l.cluster.Nodes.Len(), hostCountByFeature: map[string]int{}, lastSerialByStem: map[string]int{}}
	groupsByPrimary := map[*nodeGroup][]*nodeGroup{}
	for _, group := range groups {
		groupsByPrimary[group.primary] = append(groupsByPrimary[group.primary], group)
		for _, feature := range policy.ListNames(group.Features) {
			namer.hostCountByFeature[feature] += len(group.hosts)
		}
	}
	for _, primary := range primaries {
		class := classByPrimary[primary]
		name, isFeature := namer.allocateName(primary, groupsByPrimary[primary], len(class.Hosts.Value))
		class.Name = name
		if !isFeature {
			class.ClassFeature = policy.NewOptional[policy.Bool](false, l.builder.SyntheticRange)
		}
		l.declareClass(class, groupsByPrimary[primary])
	}
	l.liftNodeOrder()
}

// declareClass adds class with the hardware of its primary group, and a host block for each other group.
func (l *lifter) declareClass(class *policy.NodeClass, groups []*nodeGroup) {
	l.intent.Classes.Put(class.Name, class)
	l.builder.Declare("nodes", class.Name)
	for _, group := range groups {
		hardware := removeClassFeature(group.Hardware, class)
		if group == group.primary {
			class.Hardware = hardware
			continue
		}
		hosts := policy.NewOptional(sortHostsIfShorter(group.hosts), l.ensureRange(l.cluster.Nodes.Get(group.hosts[0]).Range))
		l.intent.Hosts = append(l.intent.Hosts, &policy.HostException{Hosts: hosts, Hardware: hardware})
	}
}

// groupNodes partitions the nodes by their settings, memory, MOM configuration and queues, and lifts the hardware of each group.
func (l *lifter) groupNodes() (groups []*nodeGroup, groupByHost map[string]*nodeGroup) {
	queueKeyByHost := map[string]string{}
	for _, queue := range l.cluster.Queues.All() {
		for _, host := range l.listQueueHosts(queue.Settings) {
			queueKeyByHost[host] += queue.Name + " "
		}
	}
	groupByHost = map[string]*nodeGroup{}
	groupByKey := map[string]*nodeGroup{}
	for _, node := range l.cluster.Nodes.All() {
		mauiSettings := l.cluster.Maui.GetSettings(schema.NodeCfg, node.Name)
		key := fmt.Sprint(queueKeyByHost[node.Name], "\n", node.Memory.MB(), formatSortedSettings(node.Settings), formatSortedSettings(mauiSettings), formatSortedSettings(l.cluster.GetMOMSettings(node)))
		group := groupByKey[key]
		if group == nil {
			group = &nodeGroup{queueKey: queueKeyByHost[node.Name]}
			l.liftHardware(group, node)
			groupByKey[key] = group
			groups = append(groups, group)
		}
		group.hosts = append(group.hosts, node.Name)
		groupByHost[node.Name] = group
	}
	return groups, groupByHost
}

// formatSortedSettings returns settings in a form that does not depend on their order.
func formatSortedSettings(settings policy.Settings) []string {
	lines := make([]string, len(settings))
	for i, s := range settings {
		lines[i] = formatSetting(s)
	}
	slices.Sort(lines)
	return lines
}

func formatSetting(s policy.Setting) string { return s.Name + "=" + s.Value.String() + "\n" }

// liftHardware sets the hardware and the rawKey of group from node, one of its nodes. A setting without a key in the language
// becomes a raw setting, and a missing np becomes "cores = 1" with a raw "np = none". It truncates memory to whole MiB, as Maui
// does.
func (l *lifter) liftHardware(group *nodeGroup, node *policy.Node) {
	block := l.builder.BindBlock(&group.Hardware)
	group.MOM = l.getMOM(l.cluster.GetMOMSettings(node))
	if megabytes := node.Memory.MB(); megabytes > 0 {
		group.Memory = policy.NewOptional(policy.Size{Count: uint64(megabytes), Unit: policy.MiB}.Normalize(), l.ensureRange(node.MemoryRange))
	}
	// copySettings sets the key that keyNames gives for each setting, and returns the others as raw settings.
	copySettings := func(scope schema.Scope, settings policy.Settings, keyNames map[string]string) []policy.RawSetting {
		var raw []policy.RawSetting
		for i, s := range settings {
			isState := scope == schema.Node && s.Name == setting.Node.State.Name && tryCopyEnum(block, "state", &settings[i], keyword.NodeStates)
			if !isState && !block.TryCopySetting(keyNames[s.Name], &settings[i]) {
				raw = append(raw, newRawSetting(scope, s, s.Name == setting.Node.NP.Name))
				group.rawKey += formatSetting(s)
			}
		}
		return raw
	}
	torqueKeys := map[string]string{setting.Node.NP.Name: "cores", setting.Node.Gpus.Name: "gpus", setting.Node.Properties.Name: "features", setting.Node.Note.Name: "note"}
	group.Raw.Torque = copySettings(schema.Node, node.Settings, torqueKeys)
	group.Cores = group.Cores.Or(policy.NewOptional[policy.Int](1, l.builder.SyntheticRange))
	if !setting.Node.NP.IsSet(node.Settings) {
		group.Raw.Torque = append(group.Raw.Torque, newUnsetSetting(setting.Node.NP.Name))
		group.rawKey += "np\n"
	}
	mauiKeys := map[string]string{setting.NodeCfg.Partition.Name: "partition", setting.NodeCfg.Speed.Name: "speed"}
	if l.intent.Allocation.ScoresNodePriority() {
		mauiKeys[setting.NodeCfg.Priority.Name] = "priority"
	}
	group.Raw.Maui = copySettings(schema.NodeCfg, l.cluster.Maui.GetSettings(schema.NodeCfg, node.Name), mauiKeys)
}

// similarityKey is equal for groups that may share a class. An empty field is not compared.
type similarityKey struct {
	queues, partition, stem, features string
	cores, gpus                       policy.Int
}

// memoryTolerance is the relative difference up to which two memory sizes are the same hardware. The size that a
// kernel reports varies with its version and with the firmware.
const memoryTolerance = 0.02

// haveSimilarMemory reports whether the memory of two groups is within memoryTolerance, or is unknown for one.
func haveSimilarMemory(a, b *nodeGroup) bool {
	first, second := float64(a.Memory.Value.MB()), float64(b.Memory.Value.MB())
	return min(first, second) == 0 || math.Abs(first-second) <= memoryTolerance*max(first, second)
}

// assignPrimaryGroups sets the primary of each group: the group with at least as many hosts that defines its node
// class, or else itself. The two have equal cores, GPUs, queues and partition, similar memory, and equal features or,
// for a single host, an equal host name stem.
func assignPrimaryGroups(groups []*nodeGroup) {
	primariesByKey := map[similarityKey][]*nodeGroup{}
	for _, group := range slices.SortedStableFunc(slices.Values(groups), func(a, b *nodeGroup) int { return len(b.hosts) - len(a.hosts) }) {
		byFeatures := similarityKey{queues: group.queueKey, partition: string(group.Partition.Value), cores: group.Cores.Value, gpus: group.GPUs.Value}
		byStem := byFeatures
		byFeatures.features = "[" + policy.ListNames(group.Features).String() + "]"
		byStem.stem = getHostStem(group.hosts[0])
		candidates := primariesByKey[byFeatures]
		if len(group.hosts) == 1 {
			candidates = slices.Concat(candidates, primariesByKey[byStem])
		}
		index := slices.IndexFunc(candidates, func(primary *nodeGroup) bool {
			// A host block inherits the raw settings of its class.
			return haveSimilarMemory(primary, group) && (primary.rawKey == "" || primary.rawKey == group.rawKey)
		})
		if index >= 0 {
			group.primary = candidates[index]
			continue
		}
		group.primary = group
		for _, key := range []similarityKey{byFeatures, byStem} {
			if !slices.ContainsFunc(primariesByKey[key], func(primary *nodeGroup) bool { return primary.Memory.Value == group.Memory.Value }) {
				primariesByKey[key] = append(primariesByKey[key], group)
			}
		}
	}
}

// removeClassFeature returns hardware without the class name at the front of its features, where lowering adds it.
func removeClassFeature(hardware policy.Hardware, class *policy.NodeClass) policy.Hardware {
	features := hardware.Features.Value
	switch {
	case !class.HasClassFeature() || string(features[0].Value) != class.Name:
	case len(features) == 1:
		hardware.Features = policy.Names{}
	default:
		hardware.Features.Value = features[1:]
	}
	return hardware
}

// liftNodeOrder sets node_order to the shortest prefix of the hosts after which the rest are in class order, or to all hosts if
// that is barely longer to write. It sets none if all are in class order. If it lists every host, it may also sort the hosts of
// each class.
func (l *lifter) liftNodeOrder() {
	classIndex := map[*policy.NodeClass]int{}
	for i, class := range l.intent.Classes.All() {
		classIndex[class] = i
	}
	hosts := l.cluster.Nodes.Names()
	end := len(hosts) - 1
	for end > 0 && classIndex[l.classByHost[hosts[end-1]]] <= classIndex[l.classByHost[hosts[end]]] {
		end--
	}
	if end > 0 {
		const tolerance = 3 // characters; the complete list is clearer than a prefix that is barely shorter
		if len(hostlist.Compress(hosts)) <= len(hostlist.Compress(hosts[:end]))+tolerance {
			end = len(hosts)
		}
		l.intent.Site.NodeOrder = policy.NewOptional(policy.List(slices.Clone(hosts[:end])), l.builder.SyntheticRange)
	}
	if end == len(hosts) { // the order within each class then has no effect
		for _, class := range l.intent.Classes.All() {
			class.Hosts.Value = sortHostsIfShorter(class.Hosts.Value)
		}
	}
}

// sortHostsIfShorter returns hosts in numeric order, unless that makes the compressed list longer.
func sortHostsIfShorter(hosts policy.List) policy.List {
	sorted := slices.SortedFunc(slices.Values(hosts), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	if len(hostlist.Compress(sorted)) <= len(hostlist.Compress(hosts)) {
		return sorted
	}
	return hosts
}
