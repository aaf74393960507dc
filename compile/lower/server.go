package lower

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// lowerServer sets the server attributes of the cluster block, and Maui's SERVERHOST, RMCFG, ADMIN1 and ADMIN2. admins defaults
// to root, and scheduling is True if the policy manages the whole server.
func (l *lowerer) lowerServer() {
	site := &l.intent.Site
	server := &l.cluster.Server
	if site.Server.IsSet {
		l.lowerServerHost(site.Server)
	}
	if l.cluster.LoadedComponents.Has(policy.CompleteServerComponent) {
		setDerived(server, setting.Server.Scheduling, true, site.Range, "")
	}
	root := policy.NewOptional[policy.Text]("root", site.Range)
	admins := site.Admins.Or(policy.NewOptional([]policy.Optional[policy.Text]{root}, site.Range))
	l.lowerRole(admins, setting.Server.Managers, setting.Maui.Admin1)
	l.lowerRole(site.Operators, setting.Server.Operators, setting.Maui.Admin2)
	setOptional(server, setting.Server.SubmitHosts, site.SubmitHosts)
	setOptional(server, setting.Server.MaxUserQueuable, site.MaxQueuedPerUser)
	setResources(server, "resources_max", site.Max)
	setDefaultResources(server, site.Default)
	setOptional(server, setting.Server.DefaultQueue, site.DefaultQueue)
}

// lowerRole gives users a role in Maui, and as user@server in Torque. Torque's list is left unset if the cluster has no server.
func (l *lowerer) lowerRole(users policy.Names, torqueKey, mauiKey setting.Key[policy.List]) {
	setNames(&l.cluster.Maui.Parameters, mauiKey, users)
	host := l.intent.Site.Server
	if !host.IsSet {
		return
	}
	users.Value = slices.Clone(users.Value)
	for i := range users.Value {
		users.Value[i].Value += "@" + host.Value
	}
	setNames(&l.cluster.Server, torqueKey, users)
}

// lowerServerHost sets SERVERHOST, and adds RMCFG[host] TYPE=PBS unless a raw statement defines the resource manager. Both use
// the host name without its domain.
func (l *lowerer) lowerServerHost(host policy.Optional[policy.Text]) {
	shortName := hostlist.TrimDomain(string(host.Value))
	explanation := ""
	if shortName != string(host.Value) {
		explanation = "Maui exits unless this is a prefix of the local name"
	}
	setDerived(&l.cluster.Maui.Parameters, setting.Maui.ServerHost, policy.Text(shortName), host.Range, explanation)
	hasRawResourceManager := slices.ContainsFunc(l.intent.RawSections, func(section *policy.RawSection) bool {
		if section.Name == shortName {
			return section.Scope == schema.RMCfg && len(section.Settings) == 0
		}
		return section.Scope == schema.RMCfg && policy.HasRawSetting(section.Settings, setting.RMCfg.Type.Name)
	})
	if !hasRawResourceManager {
		section := l.cluster.Maui.GetOrCreateSection(schema.RMCfg, shortName, host.Range)
		setDerived(&section.Settings, setting.RMCfg.Type, "PBS", host.Range, "")
	}
}

// hostDefinition is the class of a host, and its hardware after any host block.
type hostDefinition struct {
	class    *policy.NodeClass
	hardware *policy.Hardware
	location diag.Range
}

// lowerNodes adds the hosts of node_order, and then the other hosts, class by class.
func (l *lowerer) lowerNodes() {
	definitions := map[string]hostDefinition{}
	hosts := slices.Clone(l.intent.Site.NodeOrder.Value)
	for _, class := range l.intent.Classes.All() {
		hosts = append(hosts, class.Hosts.Value...)
		for _, host := range class.Hosts.Value {
			definitions[host] = hostDefinition{class: class, hardware: &class.Hardware, location: class.Hosts.Range}
		}
	}
	for _, exception := range l.intent.Hosts {
		for _, host := range exception.Hosts.Value {
			definitions[host] = hostDefinition{class: definitions[host].class, hardware: &exception.Hardware, location: exception.Hosts.Range}
		}
	}
	for _, host := range hosts {
		if l.cluster.Nodes.Get(host) == nil {
			l.lowerNode(host, definitions[host])
		}
	}
}

// collectMauiFeatures returns the FEATURES that each host's NODECFG will have once the raw statements are merged. lowerNodes must
// have run.
func (l *lowerer) collectMauiFeatures() map[string][]string {
	key := setting.NodeCfg.Features
	featuresByHost := map[string][]string{}
	for _, section := range l.cluster.Maui.Sections.All() {
		if section.Scope == schema.NodeCfg && key.IsSet(section.Settings) {
			featuresByHost[section.Name] = key.Get(section.Settings)
		}
	}
	for _, raw := range l.intent.RawSections {
		if raw.Scope == schema.NodeCfg && policy.HasRawSetting(raw.Settings, key.Name) {
			featuresByHost[raw.Name] = policy.ListRawItems(raw.Settings, key.Name)
		}
	}
	return featuresByHost
}

// listNodeFeatures returns the features that Maui sees on node: its properties, then the FEATURES of its NODECFG. The result must
// not be modified.
func (l *lowerer) listNodeFeatures(node *policy.Node) []string {
	return append(slices.Clip(node.Features()), l.mauiFeaturesByHost[node.Name]...)
}

// lowerNode adds a host to the cluster, with its attributes, memory, MOM configuration and NODECFG. The name of its class
// becomes its first feature, unless class_feature is false or it is listed already.
func (l *lowerer) lowerNode(host string, definition hostDefinition) {
	class := definition.class
	hardware := definition.hardware
	node := &policy.Node{Name: host, Range: definition.location, Class: class.Name, Memory: hardware.Memory.Value, MemoryRange: hardware.Memory.Range}
	setOptional(&node.Settings, setting.Node.NP, hardware.Cores)
	if hardware.GPUs.Value > 0 {
		setOptional(&node.Settings, setting.Node.Gpus, hardware.GPUs)
	}
	features := hardware.Features
	if class.HasClassFeature() && !slices.Contains(policy.ListNames(features), class.Name) {
		classFeature := []policy.Optional[policy.Text]{policy.NewOptional(policy.Text(class.Name), class.Range)}
		features = policy.NewOptional(slices.Concat(classFeature, features.Value), features.Range.Or(class.Range))
	}
	setNames(&node.Settings, setting.Node.Properties, features)
	setEnum(&node.Settings, setting.Node.State, hardware.State, keyword.NodeStates)
	setOptional(&node.Settings, setting.Node.Note, hardware.Note)
	l.mergeRawSettings(&node.Settings, hardware.Raw.Torque)
	node.MOM = l.lowerNodeMOM(hardware, definition.location)
	l.cluster.Nodes.Put(host, node)

	var attributes policy.Settings
	setOptional(&attributes, setting.NodeCfg.Partition, hardware.Partition)
	setOptional(&attributes, setting.NodeCfg.Priority, hardware.Priority)
	setOptional(&attributes, setting.NodeCfg.Speed, hardware.Speed)
	l.addSection(schema.NodeCfg, host, definition.location, attributes, hardware.Raw.Maui)
}
