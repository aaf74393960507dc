package export

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// builder converts a cluster, and Maui's resolved view of it, to a Site.
type builder struct {
	*policy.Cluster
	config     *maui.Config
	nodeGroups []policy.NodeGroup
}

// NewSite returns the exported model of the cluster that config resolves.
func NewSite(config *maui.Config) *Site {
	b := builder{Cluster: config.Cluster, config: config, nodeGroups: config.Cluster.GroupNodes()}
	site := newEmptySite()
	site.Cluster = b.buildCluster()
	for _, queue := range b.Queues.All() {
		site.Queues = append(site.Queues, b.buildQueue(queue))
	}
	for _, group := range b.nodeGroups {
		site.NodeClasses = append(site.NodeClasses, b.buildNodeClass(group))
	}
	for _, node := range b.Nodes.All() {
		site.Nodes = append(site.Nodes, b.buildNode(node))
	}
	for _, reservation := range config.Reservations {
		site.Reservations = append(site.Reservations, b.buildReservation(reservation))
	}
	for _, reservation := range config.ListDatedReservations(0) {
		site.Reservations = append(site.Reservations, b.buildDatedReservation(reservation))
	}
	for _, kind := range []maui.CredentialKind{maui.User, maui.Group, maui.Account, maui.QOS} {
		for _, section := range b.Maui.ListSections(kind.Scope()) {
			site.Credentials = append(site.Credentials, b.buildCredential(kind, section))
		}
	}
	return site
}

// buildCluster exports the server's attributes, the common MOM configuration and all of maui.cfg. Each is marked as
// partial unless it was loaded completely.
func (b builder) buildCluster() Cluster {
	cluster := Cluster{
		Server: Settings{list: b.Server, IsPartial: !b.LoadedComponents.Has(policy.CompleteServerComponent)},
		MOM:    Settings{list: b.MOM, IsPartial: !b.LoadedComponents.Has(policy.MOMComponent)},
	}
	cluster.DefaultQueue = cluster.Server.getText(setting.Server.DefaultQueue.Name)
	cluster.Maui.Parameters = Settings{list: b.Maui.Parameters, IsPartial: !b.LoadedComponents.Has(policy.MauiComponent)}
	cluster.Maui.Sections = []Section{}
	for _, section := range b.Maui.Sections.All() {
		cluster.Maui.Sections = append(cluster.Maui.Sections, Section{
			Statement: string(section.Scope),
			Name:      section.Name,
			Settings:  Settings{list: section.Settings},
		})
	}
	return cluster
}

// buildQueue exports a queue. Its bounds and defaults fall back to the server's, and a default to resources_max. A
// routing queue has no nodes.
func (b builder) buildQueue(queue *policy.Queue) Queue {
	keys := &setting.Queue
	settings := Settings{list: queue.Settings, IsPartial: queue.Partial}
	exported := Queue{
		Name:     SourcedValue[string]{Value: queue.Name, Range: queue.Range},
		Type:     settings.getText(keys.QueueType.Name),
		Enabled:  settings.getBool(keys.Enabled.Name),
		Started:  settings.getBool(keys.Started.Name),
		Max:      b.buildBounds(queue, "resources_max", Unlimited),
		Min:      b.buildBounds(queue, "resources_min", 0),
		To:       settings.getNames(keys.RouteDestinations.Name),
		Settings: settings,
	}
	exported.Type.Value = strings.ToLower(exported.Type.Value)
	// Without a resources_default, the model reports resources_max as the default.
	exported.Default.Walltime = resolveAmount[policy.Duration](Unlimited, queue.Partial, b.listCandidates(queue, "walltime", "resources_default", "resources_max")...)
	exported.Default.Memory = resolveAmount[Bytes](Unlimited, queue.Partial, b.listCandidates(queue, "mem", "resources_default", "resources_max")...)

	exported.Allow.Users = getEnforcedACL(settings, keys.ACLUsers, keys.ACLUserEnable)
	exported.Allow.Groups = getEnforcedACL(settings, keys.ACLGroups, keys.ACLGroupEnable)
	isRestricted := bool(keys.ACLUserEnable.Get(queue.Settings) || keys.ACLGroupEnable.Get(queue.Settings))
	exported.Restricted = SourcedValue[bool]{
		Value:     isRestricted,
		Range:     exported.Allow.Groups.Range.Or(exported.Allow.Users.Range),
		IsUnknown: queue.Partial && !isRestricted,
	}

	nodes := b.config.NewNodeSet()
	if queue.IsExecution() {
		nodes = b.config.ResolveQueue(queue.Name).Nodes
	}
	exported.NodeSummary = b.summarizeNodes(nodes, keys.ACLHosts.GetRange(queue.Settings).Or(setting.ResourcesDefault.Neednodes.GetRange(queue.Settings)))
	return exported
}

// listCandidates returns the settings ATTRIBUTE.resource in order of precedence: for each of attributes,
// the queue's and then the server's. An unset one is nil.
func (b builder) listCandidates(queue *policy.Queue, resource string, attributes ...string) []*policy.Setting {
	var candidates []*policy.Setting
	for _, attribute := range attributes {
		name := attribute + "." + resource
		candidates = append(candidates, queue.Find(name), b.Server.Find(name))
	}
	return candidates
}

// buildBounds returns the resources_max or resources_min, as attribute selects, of queue or else of the server. A resource that
// neither sets has the value of the parameter unset, and is unknown if the queue is partial.
func (b builder) buildBounds(queue *policy.Queue, attribute string, unset int64) Request {
	return Request{
		Walltime: resolveAmount(policy.Duration(unset), queue.Partial, b.listCandidates(queue, "walltime", attribute)...),
		Nodes:    resolveAmount(unset, queue.Partial, b.listCandidates(queue, "nodect", attribute)...),
		Cores:    resolveAmount(unset, queue.Partial, b.listCandidates(queue, "procct", attribute)...),
		Memory:   resolveAmount(Bytes(unset), queue.Partial, b.listCandidates(queue, "mem", attribute)...),
	}
}

// getEnforcedACL returns the names in list if enable is True, and otherwise no names.
func getEnforcedACL(settings Settings, list setting.Key[policy.List], enable setting.Key[policy.Bool]) SourcedValue[[]string] {
	isEnabled := settings.getBool(enable.Name)
	if isEnabled.Value {
		return settings.getNames(list.Name)
	}
	return SourcedValue[[]string]{Range: isEnabled.Range, IsUnknown: isEnabled.IsUnknown}
}

// summarizeNodes describes nodes, which the setting at selector selects. Every field is unknown unless the cluster's nodes are
// loaded.
func (b builder) summarizeNodes(nodes *bitset.BitSet, selector diag.Range) NodeSummary {
	var classNames []string
	for _, group := range b.nodeGroups {
		if intersects(group, nodes) {
			classNames = append(classNames, group.Name)
		}
	}
	features := map[string]bool{}
	var gpuCount int64
	for index := range nodes.EachSet() {
		gpuCount += int64(setting.Node.Gpus.Get(b.Nodes.All()[index].Settings))
		for _, feature := range b.config.Nodes[index].Features {
			features[feature] = true
		}
	}
	isUnknown := !b.LoadedComponents.Has(policy.NodesComponent)
	return NodeSummary{
		NodeClasses: SourcedValue[[]string]{Value: classNames, Range: selector, IsUnknown: isUnknown},
		Features:    SourcedValue[[]string]{Value: slices.Sorted(maps.Keys(features)), Range: selector, IsUnknown: isUnknown},
		NodeCount:   SourcedValue[int64]{Value: int64(nodes.Count()), Range: selector, IsUnknown: isUnknown},
		GPUs:        SourcedValue[int64]{Value: gpuCount, Range: selector, IsUnknown: isUnknown},
	}
}

// intersects reports whether nodes contains a node of group.
func intersects(group policy.NodeGroup, nodes *bitset.BitSet) bool {
	return slices.ContainsFunc(group.Nodes, func(index int) bool { return nodes.Test(uint(index)) })
}

// buildNodeClass exports a group of nodes with the smallest cores, GPUs and memory of any of them, the features common to all,
// and the execution queues that reach at least one. The memory is unknown if that of any node is.
func (b builder) buildNodeClass(group policy.NodeGroup) NodeClass {
	first := b.Nodes.All()[group.Nodes[0]]
	class := NodeClass{
		Name:      SourcedValue[string]{Value: group.Name, Range: first.Range},
		NodeCount: SourcedValue[int64]{Value: int64(len(group.Nodes))},
		Cores:     SourcedValue[int64]{Value: Unlimited},
		GPUs:      SourcedValue[int64]{Value: Unlimited},
		Memory:    SourcedValue[Bytes]{Value: Unlimited},
		Features:  SourcedValue[[]string]{Value: slices.Clone(first.Features()), Range: setting.Node.Properties.GetRange(first.Settings)},
		Queues:    SourcedValue[[]string]{IsUnknown: !b.LoadedComponents.Has(policy.CompleteServerComponent)},
	}
	for _, index := range group.Nodes {
		node := b.Nodes.All()[index]
		updateMinimum(&class.Cores, int64(node.Cores()), setting.Node.NP.GetRange(node.Settings))
		updateMinimum(&class.GPUs, int64(setting.Node.Gpus.Get(node.Settings)), setting.Node.Gpus.GetRange(node.Settings))
		updateMinimum(&class.Memory, Bytes(node.Memory.Bytes()), node.MemoryRange)
		class.Features.Value = slices.DeleteFunc(class.Features.Value, func(feature string) bool {
			return !slices.Contains(b.config.Nodes[index].Features, feature)
		})
	}
	class.Memory.IsUnknown = class.Memory.Value == 0
	for _, queue := range b.Queues.All() {
		if queue.IsExecution() && intersects(group, b.config.ResolveQueue(queue.Name).Nodes) {
			class.Queues.Value = append(class.Queues.Value, queue.Name)
		}
	}
	return class
}

// buildNode exports a node, with its state as a keyword of the policy language where there is one. Its MOM settings are marked
// as partial if it has none.
func (b builder) buildNode(node *policy.Node) Node {
	keys := &setting.Node
	settings := Settings{list: node.Settings}
	exported := Node{
		Name:     SourcedValue[string]{Value: node.Name, Range: node.Range},
		Class:    node.Class,
		Cores:    SourcedValue[int64]{Value: int64(node.Cores()), Range: keys.NP.GetRange(node.Settings)},
		MemoryMB: node.Memory.MB(),
		Features: settings.getNames(keys.Properties.Name),
		State:    settings.getText(keys.State.Name),
		Note:     settings.getText(keys.Note.Name),
		MOM:      Settings{list: b.GetMOMSettings(node), IsPartial: len(b.GetMOMSettings(node)) == 0},
		Settings: settings,
	}
	exported.State.Value = cmp.Or(keyword.NodeStates.FromNative(exported.State.Value), exported.State.Value)
	return exported
}

// updateMinimum replaces *minimum with value and its location, if value is smaller.
func updateMinimum[T int64 | Bytes](minimum *SourcedValue[T], value T, location diag.Range) {
	if value < minimum.Value {
		*minimum = SourcedValue[T]{Value: value, Range: location}
	}
}

// buildReservation exports a reservation. Its nodes include those on which it holds only some cores.
func (b builder) buildReservation(reservation *maui.Reservation) Reservation {
	keys := &setting.SRCfg
	nodes := reservation.Nodes.Clone()
	for index := range reservation.PartialCores {
		nodes.Set(uint(index))
	}
	settings := Settings{list: reservation.Settings}
	exported := Reservation{
		Name:        SourcedValue[string]{Value: reservation.Name, Range: reservation.Range},
		Permanent:   SourcedValue[bool]{Value: reservation.IsPermanent(), Range: keys.Period.GetRange(reservation.Settings)},
		NodeSummary: b.summarizeNodes(nodes, reservation.HostsRange()),
		Settings:    settings,
	}
	exported.Allow.Users = settings.getNames(keys.UserList.Name)
	exported.Allow.Groups = settings.getNames(keys.GroupList.Name)
	exported.Allow.Accounts = settings.getNames(keys.AccountList.Name)
	exported.Allow.QOS = settings.getNames(keys.QOSList.Name)
	exported.Allow.Queues = settings.getNames(keys.ClassList.Name)
	return exported
}

// buildDatedReservation exports one occurrence of a dated reservation, with its start, end and length.
func (b builder) buildDatedReservation(reservation *maui.Reservation) Reservation {
	dated := b.DatedReservations.Get(reservation.Name)
	exported := b.buildReservation(reservation)
	exported.Permanent.Value = false
	exported.Dated = SourcedValue[bool]{Value: true, Range: dated.From.Range}
	exported.From = SourcedValue[string]{Value: dated.From.Value.String(), Range: dated.From.Range}
	exported.Until = SourcedValue[string]{Value: dated.Until.Value.String(), Range: dated.Until.Range}
	exported.Length = SourcedValue[policy.Duration]{Value: policy.Duration(dated.Until.Value - dated.From.Value), Range: dated.Until.Range}
	return exported
}

// buildCredential exports a credential's statement. MAXJOB and MAXPROC fall back to those of the DEFAULT credential of its kind.
func (b builder) buildCredential(kind maui.CredentialKind, section *policy.Section) Credential {
	keys := &setting.Credential
	own := section.Settings
	exported := Credential{
		Name:     SourcedValue[string]{Value: section.Name, Range: section.Range},
		Kind:     SourcedValue[string]{Value: strings.ToLower(kind.String()), Range: section.Range},
		Priority: resolveAmount[int64](0, false, keys.Priority.Find(own)),
		Share:    SourcedValue[float64]{Value: keys.FSTarget.Get(own).Amount, Range: keys.FSTarget.GetRange(own)},
		Settings: Settings{list: own},
	}
	defaults := b.Maui.GetSettings(kind.Scope(), policy.Default)
	exported.Limit.Jobs = resolveAmount[int64](Unlimited, false, keys.MaxJob.Find(own), keys.MaxJob.Find(defaults))
	exported.Limit.Cores = resolveAmount[int64](Unlimited, false, keys.MaxProc.Find(own), keys.MaxProc.Find(defaults))
	return exported
}
