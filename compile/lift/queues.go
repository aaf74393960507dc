package lift

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// declareQueues declares Torque's queues. Without the server's configuration, it also declares a queue for each CLASSCFG that
// has attributes and a valid name.
func (l *lifter) declareQueues() {
	for _, queue := range l.cluster.Queues.All() {
		intent := &policy.QueueIntent{Name: queue.Name, Range: l.ensureRange(queue.Range), IsRoute: queue.IsRoute()}
		if queue.Partial {
			intent.Partial = policy.NewOptional[policy.Bool](true, l.builder.SyntheticRange)
		}
		l.declareQueue(intent)
	}
	if l.cluster.LoadedComponents.Has(policy.ServerComponent) {
		return
	}
	for _, section := range l.cluster.Maui.ListSections(schema.ClassCfg) {
		if naming.Queue.IsValid(section.Name) && len(section.Settings) > 0 {
			l.declareQueue(&policy.QueueIntent{Name: section.Name, Range: l.ensureRange(section.Range)})
		}
	}
}

// declareQueue adds queue to the intent, and makes its name a valid reference.
func (l *lifter) declareQueue(queue *policy.QueueIntent) {
	kind := "queue"
	if queue.IsRoute {
		kind = "route"
	}
	l.intent.Queues.Put(queue.Name, queue)
	l.builder.Declare(kind, queue.Name)
}

// liftQueue sets the keys of a declared queue or route from its Torque attributes and its CLASSCFG. The node classes must be
// lifted first. A route without route_destinations gets the raw setting route_destinations = none.
func (l *lifter) liftQueue(queue *policy.QueueIntent) {
	var settings policy.Settings
	if torqueQueue := l.cluster.Queues.Get(queue.Name); torqueQueue != nil {
		settings = torqueQueue.Settings
	}
	block := l.builder.BindBlock(queue)
	l.liftJobSizes(block, settings, &queue.Min, &queue.Default, &queue.Max)
	switch destinations := setting.Queue.RouteDestinations; {
	case !queue.IsRoute:
		l.liftRunsOn(block, settings)
		l.liftClassConfig(block, queue)
	case destinations.IsSet(settings):
		block.TryCopySetting("to", destinations.Find(settings))
	default:
		queue.Raw.Torque = append(queue.Raw.Torque, newUnsetSetting(destinations.Name))
	}
	liftQueueState(block, settings, bool(queue.Partial.Value))
	block.TryCopySetting("max_queued", setting.Queue.MaxQueuable.Find(settings))
	block.TryCopySetting("max_queued_per_user", setting.Queue.MaxUserQueuable.Find(settings))
	block.TryCopySetting("route_only", setting.Queue.FromRouteOnly.Find(settings))
	if setting.Queue.ACLUserEnable.Get(settings) {
		block.GetNested("allow").TryCopySetting("users", setting.Queue.ACLUsers.Find(settings))
	}
	if setting.Queue.ACLGroupEnable.Get(settings) {
		block.GetNested("allow").TryCopySetting("groups", setting.Queue.ACLGroups.Find(settings))
	}
}

// liftQueueState sets state, unless it is open, which is the default. Torque treats an unset enabled or started as false. A
// partial queue gets a state, even open, only if it has both attributes. A queue without any settings gets no state.
func liftQueueState(block typecheck.Block, settings policy.Settings, isPartial bool) {
	enabled := setting.Queue.Enabled
	started := setting.Queue.Started
	if len(settings) == 0 || isPartial && (!enabled.IsSet(settings) || !started.IsSet(settings)) {
		return
	}
	isEnabled := bool(enabled.Get(settings))
	isStarted := bool(started.Get(settings))
	switch {
	case !isEnabled && !isStarted:
		block.TrySetWord("state", enabled.GetRange(settings), "closed")
	case !isEnabled:
		block.TrySetWord("state", enabled.GetRange(settings), "draining")
	case !isStarted:
		block.TrySetWord("state", started.GetRange(settings), "paused")
	case isPartial:
		block.TrySetWord("state", enabled.GetRange(settings), "open")
	}
}

// liftJobSizes sets the keys of the max, min and default blocks inside block from the resources_max, resources_min and
// resources_default in settings. minimum, defaults and maximum are the fields that those keys are bound to. A value
// that contradicts another is left to the raw settings, for the linter to report.
func (l *lifter) liftJobSizes(block typecheck.Block, settings policy.Settings, minimum, defaults, maximum *policy.JobSize) {
	for resource, s := range settings.Resources("resources_max") {
		block.GetNested("max").TryCopySetting(keyword.Resources.FromNative(resource), s)
	}
	for resource, s := range settings.Resources("resources_min") {
		l.builder.TryUpdate(minimum, func() {
			block.GetNested("min").TryCopySetting(keyword.Resources.FromNative(resource), s)
			l.builder.CheckJobSizes(*minimum, *defaults, *maximum)
		})
	}
	for resource, s := range settings.Resources("resources_default") {
		l.builder.TryUpdate(defaults, func() {
			if resource == setting.Resource.Nodes.Name {
				liftDefaultNodeSpec(block.GetNested("default"), s)
			} else if resource != setting.Resource.Nodect.Name {
				block.GetNested("default").TryCopySetting(keyword.Resources.FromNative(resource), s)
			}
			l.builder.CheckJobSizes(*minimum, *defaults, *maximum)
		})
	}
}

// liftDefaultNodeSpec sets nodes and cores_per_node from resources_default.nodes, if it has the form N or N:ppn=M.
func liftDefaultNodeSpec(block typecheck.Block, spec *policy.Setting) {
	nodes, cores, hasCores := strings.Cut(spec.Value.String(), ":ppn=")
	isCanonical := func(number string) bool { return scan.IsDigits(number) && number[0] != '0' }
	if !isCanonical(nodes) || hasCores && !isCanonical(cores) {
		return
	}
	block.TrySetWord("nodes", spec.Range, nodes)
	if hasCores {
		block.TrySetWord("cores_per_node", spec.Range, cores)
	}
}

// listQueueHosts returns acl_hosts if Maui restricts the queue's jobs to them and all are nodes, and nil otherwise.
func (l *lifter) listQueueHosts(settings policy.Settings) policy.List {
	hosts := setting.Queue.ACLHosts.Get(settings)
	if bool(setting.Queue.ACLHostEnable.Get(settings)) || slices.ContainsFunc(hosts, func(host string) bool { return l.cluster.Nodes.Get(host) == nil }) {
		return nil
	}
	return hosts
}

// liftRunsOn sets runs_on to the node classes of the hosts in a queue's acl_hosts, if listQueueHosts returns any. groupNodes
// ensures that they cover each class entirely.
func (l *lifter) liftRunsOn(block typecheck.Block, settings policy.Settings) {
	isUsed := map[*policy.NodeClass]bool{}
	for _, host := range l.listQueueHosts(settings) {
		isUsed[l.classByHost[host]] = true
	}
	var names []string
	for _, class := range l.intent.Classes.All() {
		if isUsed[class] {
			names = append(names, class.Name)
		}
	}
	block.TrySetNames("runs_on", &policy.Setting{Range: setting.Queue.ACLHosts.GetRange(settings)}, names...)
}

// liftClassConfig sets a queue's priority, share, limits, partitions, QOS and flags from its CLASSCFG.
func (l *lifter) liftClassConfig(block typecheck.Block, queue *policy.QueueIntent) {
	attributes := l.cluster.Maui.GetSettings(schema.ClassCfg, queue.Name)
	l.liftCredentialPolicy(block, &queue.CredentialPolicy, attributes)
	liftQueueQOS(block, attributes)
	for _, metric := range keyword.BindLimitMetrics(&queue.PerUser)[:2] { // jobs and cores
		l.liftLimit(l.builder.BindBlock(&queue.PerUser), &queue.PerUser, metric, attributes.Find("MAX"+metric.Native+"PERUSER"))
	}
	liftFlags(block, setting.Credential.JobFlags.Find(attributes), keyword.Table{{Name: "preemptible", Native: "PREEMPTEE"}, {Name: "exclusive", Native: "DEDICATEDNODE"}})
}

// liftQueueQOS sets a queue's qos and qos_list from the QDEF and QLIST of its CLASSCFG, but only if QLIST ends in "&", because
// on a queue those keys exclude every other QOS.
func liftQueueQOS(block typecheck.Block, attributes policy.Settings) {
	list := setting.Credential.QList.Find(attributes)
	defaultQOS := setting.Credential.QDef.Find(attributes)
	names := listLiftableNames(list, policy.Restricts, defaultQOS)
	if len(names) == 0 {
		return
	}
	isOnlyDefault := len(names) == 1 && defaultQOS != nil
	if isOnlyDefault || block.TrySetNames("qos_list", list, names...) {
		block.TryCopySetting("qos", defaultQOS)
	}
}
