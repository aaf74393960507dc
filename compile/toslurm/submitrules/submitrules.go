// Package submitrules translates the settings that slurm.conf and the database cannot express, such as routing queues
// and user lists, to the rules that job_submit.lua enforces.
package submitrules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// boundResources names each resource that sbatch can request: in job_submit.lua, in the policy language and in
// Torque.
var boundResources = [...]struct{ script, key, resource string }{
	{script: "minutes", key: "walltime", resource: "walltime"},
	{script: "nodes", key: "nodes", resource: "nodect"},
	{script: "cores", key: "cores", resource: "procct"},
	{script: "memory", key: "memory", resource: "mem"},
	{script: "memory_per_core", key: "memory_per_core", resource: "pmem"},
}

// builder builds the SubmitRules, and determines whether job_submit.lua is needed.
type builder struct {
	*translation.State
	isScriptNeeded bool
}

// Lower sets state.Output.Submit and JobSubmitPlugins if some setting needs job_submit.lua. It must run after the
// partitions, the accounting and the reservations are built, because it takes the keys that those steps have not
// logged.
func Lower(state *translation.State) {
	state.AddRemark("A job that no nodes of its partition could ever hold is refused. Torque accepts it, and Maui never starts it.")
	b := builder{State: state}
	server := state.Native.Server
	cluster := state.ClusterBlock
	submit := slurm.SubmitRules{
		DefaultQueue: state.GetPartitionName(string(setting.Server.DefaultQueue.Get(server))),
		Users:        b.lowerAccessList(translation.ResolveACL(server, state.RawBlocks, "user", translation.NoKeyword), "user"),
		Managers:     newAllowList(slices.Concat(state.Output.Accounting.Admins, state.Output.Accounting.Operators)),
		DefaultSize:  getDefaultJobSize(server),
	}
	b.isScriptNeeded = submit.Users != nil || slices.ContainsFunc(state.Output.Reservations, func(r *slurm.Reservation) bool { return r.Access != nil })
	b.assignBoundsToScript(cluster, "max", state.Intent.Site.Max)
	b.assignDefaultSizeToScript(cluster)
	for _, queue := range state.Intent.Queues.All() {
		submit.Queues = append(submit.Queues, b.buildQueueRules(queue))
	}
	if route := state.Intent.Queues.Get(string(setting.Server.DefaultQueue.Get(server))); route != nil && route.IsRoute {
		cluster.MarkCarried("default_queue", translation.SubmitScript)
		state.RawBlocks.MarkCarried("torque.default_queue", translation.SubmitScript)
	}
	if b.isScriptNeeded && len(submit.Queues) > 0 {
		state.Output.Submit = submit
		state.SetParameter("JobSubmitPlugins", "lua", state.Intent.Site.Range, "")
	}
}

// buildQueueRules returns a queue's access lists, bounds, default size and default QOS, or a routing queue's
// destinations. It logs their keys, and sets b.isScriptNeeded if slurm.conf cannot express them.
func (b *builder) buildQueueRules(queue *policy.QueueIntent) *slurm.QueueRules {
	server := b.Native.Server
	settings := b.Native.Queues.Get(queue.Name).Settings
	isInheritedFlagSet := func(name string) bool { return bool(settings.GetOrDefault(name, policy.Bool(server.IsEnabled(name)))) }
	rules := &slurm.QueueRules{
		Name:      b.GetPartitionName(queue.Name),
		Range:     queue.Range,
		IsRoute:   queue.IsRoute,
		RouteOnly: bool(setting.Queue.FromRouteOnly.Get(settings)),
	}
	owner := b.GetSubject("queue", queue.Name)
	if queue.IsRoute {
		owner = b.GetSubject("route", queue.Name)
		b.addRoutingRules(rules, owner, queue, settings)
	} else {
		rules.QOS = b.Output.Partitions.Get(queue.Name).JobQOS
		rules.DefaultSize = getDefaultJobSize(slices.Concat(settings, server))
		b.assignDefaultSizeToScript(owner)
	}
	rules.Users = b.lowerAccessList(translation.ResolveACL(settings, owner, "user", "allow.users"), "user")
	rules.Groups = b.lowerAccessList(translation.ResolveACL(settings, owner, "group", "allow.groups"), "group")
	rules.ACLLogicOr = rules.Users != nil && rules.Groups != nil && isInheritedFlagSet("acl_logic_or")
	rules.PrimaryOnly = rules.Groups != nil && !isInheritedFlagSet("acl_group_sloppy")
	rules.Min = listBounds("min", settings, nil)
	rules.Max = listBounds("max", settings, server)
	b.isScriptNeeded = b.isScriptNeeded || rules.IsRoute || rules.RouteOnly || rules.QOS != "" || rules.Users != nil || rules.PrimaryOnly
	for _, key := range []string{"route_only", "torque.from_route_only", "torque.acl_logic_or", "torque.acl_group_sloppy"} {
		b.assignToScript(owner, key)
	}
	b.assignBoundsToScript(owner, "min", queue.Min)
	b.assignBoundsToScript(owner, "max", queue.Max)
	return rules
}

// addRoutingRules sets rules.Closed and rules.Destinations for a routing queue, whose declaration is owner, and logs
// its keys. It omits a destination that is not a queue of the policy, and logs acl_hosts as a lost restriction.
func (b *builder) addRoutingRules(rules *slurm.QueueRules, owner migrationlog.Subject, queue *policy.QueueIntent, settings policy.Settings) {
	isEnabled := bool(settings.GetOrDefault(setting.Queue.Enabled.Name, queue.Partial.Value))
	rules.Closed = !isEnabled || !bool(settings.GetOrDefault(setting.Queue.Started.Name, queue.Partial.Value))
	for _, key := range []string{"", "to", "state", "torque.route_destinations", "torque.queue_type", "torque.enabled", "torque.started"} {
		owner.MarkCarried(key, translation.SubmitScript)
	}
	if isEnabled && rules.Closed {
		owner.MarkApproximated("state", translation.SubmitScript, "It refuses jobs, which Torque keeps until the route is started.")
	}
	for _, name := range setting.Queue.RouteDestinations.Get(settings) {
		to := b.Intent.Queues.Get(name)
		switch {
		case to == nil:
			owner.MarkApproximated("torque.route_destinations", translation.SubmitScript, "It passes over "+name+", which is no queue of this cluster.")
			continue
		case to.MaxQueued.IsSet || to.MaxQueuedPerUser.IsSet:
			owner.MarkApproximated("to", translation.SubmitScript, "When "+name+" is full the job is refused. Torque tries the next destination, or waits.")
		case !bool(setting.Queue.Enabled.Get(b.Native.Queues.Get(name).Settings)):
			owner.MarkApproximated("to", translation.SubmitScript, "A job that only "+name+" would take is refused. Torque keeps it until that queue opens.")
		}
		if to.Max.GPUs.IsSet || to.Min.GPUs.IsSet {
			owner.MarkApproximated("to", translation.SubmitScript, "It does not count GPUs: a job outside the GPU bounds of "+name+" is refused, not passed on.")
		}
		rules.Destinations = append(rules.Destinations, b.GetPartitionName(name))
	}
	if hosts := translation.ResolveACL(settings, owner, "host", translation.NoKeyword); hosts.IsEnabled {
		owner.MarkLostRestriction(hosts.Key, noteNoSubmitHosts)
	}
	if queue.Allow.Groups.IsSet {
		owner.MarkApproximated("allow.groups", translation.SubmitScript, "The list is enforced. Torque ignores the groups of a route.")
	}
	for _, key := range []string{"max_queued", "max_queued_per_user"} {
		owner.MarkLost(key, "No job waits in a route: each is placed or refused at once.")
	}
}

// assignToScript logs that job_submit.lua implements key, and sets b.isScriptNeeded. It does nothing if the policy does
// not state key, or slurm.conf or a QOS already implements it.
func (b *builder) assignToScript(owner migrationlog.Subject, key string) {
	if owner.IsUnhandled(key) {
		b.isScriptNeeded = true
		owner.MarkCarried(key, translation.SubmitScript)
	}
}

// assignBoundsToScript calls assignToScript for each key of the block side, which is min or max. size has that block's
// values.
func (b *builder) assignBoundsToScript(owner migrationlog.Subject, side string, size policy.JobSize) {
	for _, bound := range boundResources {
		b.assignToScript(owner, side+"."+bound.key)
		b.assignToScript(owner, "torque.resources_"+side+"."+bound.resource)
	}
	if size.Walltime.Value%policy.Minute != 0 {
		owner.MarkApproximated(side+".walltime", "", "Slurm rounds it up to a whole minute.")
	}
}

// assignDefaultSizeToScript calls assignToScript for default.nodes and default.cores_per_node.
func (b *builder) assignDefaultSizeToScript(owner migrationlog.Subject) {
	b.assignToScript(owner, "default.nodes")
	b.assignToScript(owner, "default.cores_per_node")
}

const noteNoSubmitHosts = "job_submit.lua does not tell one submitting host from another."

// lowerAccessList converts a user or group list for job_submit.lua, and calls assignToScript for its keys. It returns
// nil if the list is disabled. kind is user or group. A list that names a submit host is logged as a lost restriction.
func (b *builder) lowerAccessList(acl translation.ACL, kind string) *slurm.AccessList {
	if !acl.IsEnabled {
		return nil
	}
	if acl.Setting != nil && strings.Contains(strings.ReplaceAll(acl.Value.String()+",", "@*,", ""), "@") {
		acl.Subject.MarkLostRestriction(acl.Key, noteNoSubmitHosts)
	}
	b.assignToScript(acl.Subject, acl.Key)
	b.assignToScript(acl.Subject, "torque.acl_"+kind+"_enable")
	list := newAllowList(acl.Allowed)
	for _, name := range acl.Denied {
		list.Names[name] = false
	}
	list.AllowsUnlisted = acl.AllowsUnlisted
	if acl.Setting != nil {
		list.Range = acl.Range
	}
	return list
}

// newAllowList returns an access list that allows names, and nobody else.
func newAllowList(names []string) *slurm.AccessList {
	acl := &slurm.AccessList{Names: map[string]bool{}}
	for _, name := range names {
		acl.Names[name] = true
	}
	return acl
}

// listBounds returns a queue's resources_min or resources_max values for boundResources, with those of server, which may be
// nil, as the fallback. side is min or max. A walltime is rounded up to minutes, and the stricter of nodect and the queue's
// nodes bounds the node count.
func listBounds(side string, queue, server policy.Settings) (list []slurm.Bound) {
	for _, bound := range boundResources {
		name := "resources_" + side + "." + bound.resource
		s := translation.SourceSetting{Setting: cmp.Or(queue.Find(name), server.Find(name))}
		// Both nodect and nodes limit the node count, and the stricter one applies.
		if spec := (translation.SourceSetting{Setting: queue.Find("resources_" + side + ".nodes")}); bound.key == "nodes" && spec.GetAmount() > 0 &&
			(s.Setting == nil || (spec.GetAmount() < s.GetAmount()) == (side == "max")) {
			s = spec
		}
		switch {
		case s.Setting == nil:
		case bound.key == "walltime": // sbatch too rounds up
			list = append(list, slurm.Bound{Resource: bound.script, Value: translation.RoundUpToMinutes(policy.Duration(s.GetAmount())), Range: s.Range})
		default:
			list = append(list, slurm.Bound{Resource: bound.script, Value: s.GetAmount(), Range: s.Range})
		}
	}
	return list
}

// getDefaultJobSize returns resources_default.nodes as a JobSize, which is zero unless the value has exactly one chunk.
func getDefaultJobSize(settings policy.Settings) slurm.JobSize {
	spec, err := policy.ParseNodeSpec(string(setting.ResourcesDefault.Nodes.Get(settings)))
	if err != nil || len(spec) != 1 {
		return slurm.JobSize{}
	}
	return slurm.JobSize{Nodes: spec[0].Count, CoresPerNode: spec[0].PPN}
}
