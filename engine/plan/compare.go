package plan

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// comparison reduces two clusters to the parts that a plan can compare and change.
type comparison struct {
	live, desired *policy.Cluster
	isExact       bool // see ComputeExact
	version       policy.Version
	behavior      policy.TorqueBehavior

	// before and after are the results: the cluster before and after the plan. They differ only
	// where a command is needed.
	before, after        policy.Cluster
	manualEdits, skipped noteList
}

// compareComponents fills c.before and c.after for each of the server, the nodes and maui.cfg that both clusters have, and records the
// others as skipped.
func (c *comparison) compareComponents() {
	for _, component := range []struct {
		flag        policy.ComponentSet
		description string
		compare     func()
	}{
		{flag: policy.ServerComponent, description: "the server and its queues", compare: c.compareServerAndQueues},
		{flag: policy.NodesComponent, description: "the nodes", compare: c.compareNodes},
		{flag: policy.MauiComponent, description: "maui.cfg", compare: c.compareMaui},
	} {
		switch {
		case !c.desired.LoadedComponents.Has(component.flag):
			c.skipped.addGlobal(component.description + ": not in the site")
		case !c.live.LoadedComponents.Has(component.flag):
			c.skipped.addGlobal(component.description + ": not in the live state")
		default:
			component.compare()
		}
	}
}

// inheritIf returns a copy of desired, plus each live setting that desired lacks and predicate selects.
func inheritIf(desired, live policy.Settings, predicate func(policy.Setting) bool) policy.Settings {
	merged := slices.Clone(desired)
	for _, current := range live {
		if !desired.Has(current.Name) && predicate(current) {
			merged = append(merged, current)
		}
	}
	return merged
}

// inheritAll returns a copy of desired, plus each live setting that desired lacks.
func inheritAll(desired, live policy.Settings) policy.Settings {
	return inheritIf(desired, live, func(policy.Setting) bool { return true })
}

// resolveTarget returns the settings that the server or a queue has after the plan. For ComputeExact that is desired itself;
// otherwise it keeps the live form of each equivalent setting.
func (c *comparison) resolveTarget(scope schema.Scope, live, desired policy.Settings) policy.Settings {
	if c.isExact {
		return desired
	}
	return preserveEquivalent(c.version, scope, live, desired)
}

func (c *comparison) compareServerAndQueues() {
	c.compareServer()
	c.compareQueues()
}

// compareServer sets the server attributes of c.before and c.after. It keeps the live attributes that a partial site omits or
// cannot read, and the server's own entry in acl_hosts. It records what it leaves out in c.skipped. It leaves both empty if the
// live state is partial and has no server attribute.
func (c *comparison) compareServer() {
	live := c.live.Server
	desired := c.desired.Server
	if !c.desired.LoadedComponents.Has(policy.CompleteServerComponent) {
		c.skipped.addGlobal("queues and server attributes that the site does not name: it is only part of a server")
		desired = inheritAll(desired, live)
	}
	if len(live) == 0 && len(desired) > 0 && !c.live.LoadedComponents.Has(policy.CompleteServerComponent) {
		c.skipped.addGlobal("the server's attributes: not in the live state")
		return
	}
	desired = c.skipUnreadable(schema.Server, "", live, desired)
	if !c.isExact {
		desired = c.keepServerHostInACL(live, desired)
	}
	c.before.Server = live
	c.after.Server = c.resolveTarget(schema.Server, live, desired)
}

// keepServerHostInACL returns a copy of the server attributes desired, whose acl_hosts keeps the live entry that pbs_server
// adds for its own host. If acl_host_enable is off, a single extra live entry may be taken for that one, and if the live list
// is then empty, the server's entry is removed instead.
func (c *comparison) keepServerHostInACL(live, desired policy.Settings) policy.Settings {
	key := setting.Server.ACLHosts
	liveHosts := key.Get(live)
	hosts := slices.Clone(key.Get(desired))
	isDisabled := !bool(setting.Server.ACLHostEnable.Get(desired))
	extraHosts := subtractItems(liveHosts, hosts)
	// If the server's name is uncertain, a single extra entry in a disabled list is assumed to be it.
	isAssumedServer := isDisabled && len(extraHosts) == 1 && (!key.IsSet(desired) || len(c.listServerNames()) == 0)
	for _, host := range extraHosts {
		if isAssumedServer || c.isServerHost(host) {
			hosts = append(hosts, host)
		}
	}
	if isDisabled && len(liveHosts) == 0 {
		hosts = slices.DeleteFunc(hosts, c.isServerHost)
	}
	desired = slices.Clone(desired)
	if len(hosts) == 0 {
		desired.Unset(key.Name)
	} else {
		desired.Set(policy.Setting{Name: key.Name, Value: hosts})
	}
	return desired
}

// listServerNames returns the distinct values of server_name and SERVERHOST in both clusters.
func (c *comparison) listServerNames() []string {
	var names []string
	for _, cluster := range []*policy.Cluster{c.live, c.desired} {
		names = append(names, string(setting.Server.ServerName.Get(cluster.Server)), string(setting.Maui.ServerHost.Get(cluster.Maui.Parameters)))
	}
	return subtractItems(names, []string{""})
}

// isServerHost reports whether host equals server_name or SERVERHOST in either cluster, ignoring case. A short name matches
// a fully qualified one.
func (c *comparison) isServerHost(host string) bool {
	host = strings.ToLower(host) + "."
	return slices.ContainsFunc(c.listServerNames(), func(name string) bool {
		name = strings.ToLower(name) + "."
		return strings.HasPrefix(name, host) || strings.HasPrefix(host, name)
	})
}

// IsUnreadable reports whether cluster may have the named server or queue setting without showing it: a procct or neednodes
// resource that qmgr does not print.
func IsUnreadable(cluster *policy.Cluster, name string) bool {
	_, resource, _ := strings.Cut(name, ".")
	return cluster.HidesProcct && resource == setting.Resource.Procct.Name ||
		cluster.HidesNeednodes && resource == setting.Resource.Neednodes.Name
}

// skipUnreadable returns desired, changed to match live in each setting that one of the two has and the other's cluster does
// not show (see IsUnreadable), so that the plan leaves it alone. It records each such setting in c.skipped.
func (c *comparison) skipUnreadable(scope schema.Scope, object string, live, desired policy.Settings) policy.Settings {
	var result policy.Settings
	for _, current := range desired {
		if !live.Has(current.Name) && IsUnreadable(c.live, current.Name) {
			c.skipped.add(scope, object, current.Name+" is unknown in the live state")
		} else {
			result = append(result, current)
		}
	}
	for _, current := range live {
		if !desired.Has(current.Name) && IsUnreadable(c.desired, current.Name) {
			c.skipped.add(scope, object, current.Name+" is unknown in the site")
			result = append(result, current)
		}
	}
	return result
}

// compareQueues fills the queues of c.before and c.after, and records what it cannot compare in c.skipped. A partial site
// deletes no queue, and a partial queue keeps its other live attributes and is never created. If a live queue is partial, only
// the attributes that it shows are compared.
func (c *comparison) compareQueues() {
	for _, queue := range c.live.Queues.All() {
		if c.desired.LoadedComponents.Has(policy.CompleteServerComponent) || c.desired.Queues.Get(queue.Name) != nil {
			c.before.Queues.Put(queue.Name, queue)
		}
	}
	for _, queue := range c.desired.Queues.All() {
		live := c.live.Queues.Get(queue.Name)
		desired := queue.Settings
		switch {
		case live != nil:
			desired = c.skipUnreadable(schema.Queue, queue.Name, live.Settings, desired)
		case queue.Partial:
			c.skipped.add(schema.Queue, queue.Name, "the site changes it, but nothing creates it")
			continue
		default:
			live = &policy.Queue{}
		}
		if queue.Partial {
			desired = inheritAll(desired, live.Settings)
		}
		if live.Partial {
			c.skipped.add(schema.Queue, queue.Name, "the live state shows only some of its attributes")
			desired = slices.DeleteFunc(desired, func(current policy.Setting) bool { return !live.Has(current.Name) })
		}
		c.after.Queues.Put(queue.Name, &policy.Queue{Name: queue.Name, Settings: c.resolveTarget(schema.Queue, live.Settings, desired)})
	}
}

// compareMaui fills the Maui configuration of c.before and c.after, and keeps the live form of each equivalent setting.
func (c *comparison) compareMaui() {
	live := &c.live.Maui
	c.before.Maui = *live
	c.after.Maui.Parameters = preserveEquivalent(c.version, schema.Parameter, live.Parameters, c.desired.Maui.Parameters)
	for _, desired := range c.desired.Maui.Sections.All() {
		section := c.after.Maui.GetOrCreateSection(desired.Scope, desired.Name, desired.Range)
		section.Settings = preserveEquivalent(c.version, desired.Scope, live.GetSettings(desired.Scope, desired.Name), desired.Settings)
	}
}
