package lower

import (
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// lowerQueue adds a queue or a route to the cluster, with its CLASSCFG. A partial execution queue gets no queue_type, and
// enabled and started only from an explicit state. The nodes must be lowered first.
func (l *lowerer) lowerQueue(intent *policy.QueueIntent) {
	queue := &policy.Queue{Name: intent.Name, Range: intent.Range, Partial: bool(intent.Partial.Value)}
	settings := &queue.Settings
	if intent.IsRoute {
		setDerived(settings, setting.Queue.QueueType, policy.Route, intent.Range, "")
		setNames(settings, setting.Queue.RouteDestinations, intent.To)
	} else if !queue.Partial {
		setDerived(settings, setting.Queue.QueueType, policy.Execution, intent.Range, "")
	}
	setResources(settings, "resources_max", intent.Max)
	setResources(settings, "resources_min", intent.Min)
	if !intent.IsRoute {
		l.deriveMaxCores(settings, intent)
		setDefaultResources(settings, intent.Default)
		l.deriveDefaultWalltime(settings, intent)
		l.lowerRunsOn(settings, intent)
	}
	setOptional(settings, setting.Queue.MaxQueuable, intent.MaxQueued)
	setOptional(settings, setting.Queue.MaxUserQueuable, intent.MaxQueuedPerUser)
	setOptional(settings, setting.Queue.FromRouteOnly, intent.RouteOnly)
	setQueueACL(settings, intent.Allow)
	if intent.State.IsSet || !queue.Partial {
		state := intent.State.Or(policy.NewOptional[policy.Text]("open", intent.Range))
		setDerived(settings, setting.Queue.Enabled, state.Value == "open" || state.Value == "paused", state.Range, "")
		setDerived(settings, setting.Queue.Started, state.Value == "open" || state.Value == "draining", state.Range, "")
	}
	l.mergeRawSettings(settings, intent.Raw.Torque)
	l.cluster.Queues.Put(intent.Name, queue)
	l.lowerClassConfig(intent)
}

// setResources sets attribute.RESOURCE for each field of size.
func setResources(settings *policy.Settings, attribute string, size policy.JobSize) {
	for _, resource := range size.ListResources() {
		resource.Name = attribute + "." + resource.Name
		settings.Set(resource)
	}
}

// setDefaultResources sets resources_default. It writes nodes and cores_per_node as a node
// specification, because a default ncpus would shrink every job that requests more cores.
func setDefaultResources(settings *policy.Settings, size policy.JobSize) {
	nodes := size.Nodes
	coresPerNode := size.CoresPerNode
	size.Nodes.IsSet = false
	size.CoresPerNode.IsSet = false
	setResources(settings, "resources_default", size)
	if nodes.IsSet || coresPerNode.IsSet {
		spec := policy.NodeSpec{{Count: int(max(nodes.Value, 1)), PPN: int(coresPerNode.Value)}}
		setDerived(settings, setting.ResourcesDefault.Nodes, policy.Text(spec.String()), nodes.Range.Or(coresPerNode.Range), "")
	}
}

// setQueueACL sets and enables acl_users and acl_groups from allow. Secondary groups count, and if both lists are set a match in either is
// enough.
func setQueueACL(settings *policy.Settings, allow policy.AccessList) {
	if allow.Users.IsSet {
		setNames(settings, setting.Queue.ACLUsers, allow.Users)
		setDerived(settings, setting.Queue.ACLUserEnable, true, allow.Users.Range, "")
	}
	if allow.Groups.IsSet {
		setNames(settings, setting.Queue.ACLGroups, allow.Groups)
		setDerived(settings, setting.Queue.ACLGroupEnable, true, allow.Groups.Range, "")
		setDerived(settings, setting.Queue.ACLGroupSloppy, true, allow.Groups.Range, "admits members whose primary group is another")
	}
	if allow.Users.IsSet && allow.Groups.IsSet {
		setDerived(settings, setting.Queue.ACLLogicOr, true, allow.Groups.Range, "a listed user or a listed group is enough")
	}
}

// deriveDefaultWalltime sets resources_default.walltime to the maximum walltime of the queue, or else of the cluster.
// It does nothing if the queue has a default, or the cluster's default is within that maximum.
func (l *lowerer) deriveDefaultWalltime(settings *policy.Settings, queue *policy.QueueIntent) {
	maximum := queue.Max.Walltime.Or(l.intent.Site.Max.Walltime)
	serverDefault := l.intent.Site.Default.Walltime
	if !queue.Default.Walltime.IsSet && maximum.IsSet && (!serverDefault.IsSet || serverDefault.Value > maximum.Value) {
		setDerived(settings, setting.ResourcesDefault.Walltime, maximum.Value, maximum.Range, "else a job that asks for no walltime escapes the maximum")
	}
}

// lowerClassConfig adds a queue's CLASSCFG. Job limits are set only there, because Torque's max_user_run would overwrite them.
func (l *lowerer) lowerClassConfig(queue *policy.QueueIntent) {
	attributes := lowerCredentialPolicy(&queue.CredentialPolicy, schema.ClassCfg)
	setLimit(&attributes, setting.Credential.MaxJobPerUser.Name, queue.PerUser.Jobs.Soft, queue.PerUser.Jobs.Hard)
	setLimit(&attributes, setting.Credential.MaxProcPerUser.Name, queue.PerUser.Cores.Soft, queue.PerUser.Cores.Hard)
	addFlag(&attributes, setting.Credential.JobFlags, "PREEMPTEE", queue.Preemptible)
	addFlag(&attributes, setting.Credential.JobFlags, "DEDICATEDNODE", queue.Exclusive)
	l.addSection(schema.ClassCfg, queue.Name, queue.Range, attributes, queue.Raw.Maui)
}
