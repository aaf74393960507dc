// Package torque models pbs_server: it admits a qsub request, applies queue defaults and routes the
// job to an execution queue. A Server is immutable, and safe for concurrent use. A Router adds the
// state of a running server: the jobs that count towards max_queuable, and those in routing queues.
package torque

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Server is a cluster's resolved pbs_server configuration.
type Server struct {
	cluster   *policy.Cluster
	release   *Release
	hostNames []string // of the server's own host; empty if the configuration does not name it
	queues    map[string]*queue
	inventory *inventory // nil if the nodes are unknown

	userACL, hostACL, rootACL, managerACL acl
	maxUserQueuable                       *policy.Setting
	listedNames                           map[string]bool // see IsListedInACL
}

// queue holds a queue's attributes, merged with those that it inherits from the server.
type queue struct {
	*policy.Queue
	isExecution, isRoute, isEnabled, isStarted, isTransit, isGhost bool

	userACL, groupACL, hostACL acl
	acceptsUserOrGroup         bool // acl_logic_or
	checksSecondaryGroups      bool // acl_group_sloppy

	minimums, maximums           []resourceSetting
	defaults                     policy.Settings // by resource name, without procct
	hasProcctDefault             bool
	maxQueuable, maxUserQueuable *policy.Setting
	disallowedTypes              *policy.Setting
	taskDefault                  *policy.Setting // any entry of req_information_default
	destinations                 []destination
}

// resourceSetting is one entry of resources_min, resources_max or resources_default.
type resourceSetting struct {
	*policy.Setting
	resource string
	owner    *policy.Queue // nil if it is the server's
}

// destination is a queue reference in -q, default_queue or route_destinations.
type destination struct {
	name     string
	source   diag.Range
	queue    *queue // nil if this server has no such queue
	isRemote bool
}

// New resolves the server configuration of cluster, which must not change afterwards.
func New(cluster *policy.Cluster) *Server {
	keys := &setting.Server
	s := &Server{
		cluster:         cluster,
		release:         NewRelease(cluster),
		hostNames:       findServerHostNames(cluster),
		queues:          make(map[string]*queue, cluster.Queues.Len()),
		userACL:         readSwitchedACL(cluster.Server, keys.ACLUsers, keys.ACLUserEnable),
		hostACL:         readSwitchedACL(cluster.Server, keys.ACLHosts, keys.ACLHostEnable),
		rootACL:         readACL(keys.ACLRoots.Find(cluster.Server)),
		managerACL:      readACL(keys.Managers.Find(cluster.Server)),
		maxUserQueuable: keys.MaxUserQueuable.Find(cluster.Server),
		listedNames:     map[string]bool{"root": true},
	}
	if cluster.LoadedComponents.Has(policy.NodesComponent) {
		s.inventory = newInventory(cluster)
	}
	for _, source := range cluster.Queues.All() {
		s.queues[source.Name] = resolveQueue(source, cluster.Server)
	}
	s.addListedNames(s.userACL, s.rootACL, s.managerACL)
	for _, q := range s.queues {
		s.addListedNames(q.userACL, q.groupACL)
		destinations := setting.Queue.RouteDestinations.Find(q.Settings)
		for i, name := range setting.Queue.RouteDestinations.Get(q.Settings) {
			q.destinations = append(q.destinations, s.resolveDestination(name, destinations.GetItemRange(i)))
		}
	}
	return s
}

// addListedNames records the name of each entry of acls, allowed or denied, for IsListedInACL.
func (s *Server) addListedNames(acls ...acl) {
	for _, list := range acls {
		for name := range list.entriesByName {
			s.listedNames[name] = true
		}
	}
}

// IsListedInACL reports whether name is root, or a user or group in some enabled ACL. An empty server
// treats all other names alike.
func (s *Server) IsListedInACL(name string) bool { return s.listedNames[name] }

// findServerHostNames returns server_name or SERVERHOST. Without either it returns the plain host
// names of acl_hosts, to which a new pbs_server adds its own.
func findServerHostNames(cluster *policy.Cluster) []string {
	address := cmp.Or(setting.Server.ServerName.Get(cluster.Server), setting.Maui.ServerHost.Get(cluster.Maui.Parameters))
	if name, _, _ := strings.Cut(string(address), ":"); name != "" {
		return []string{name}
	}
	return slices.DeleteFunc(slices.Clone(setting.Server.ACLHosts.Get(cluster.Server)), func(host string) bool {
		return host == "" || strings.ContainsAny(host, "*[+") || host[0] == '-'
	})
}

// isServerHost reports whether host, ignoring its domain and port, is the server's own. It is true for "" and "localhost".
func (s *Server) isServerHost(host string) bool {
	trimDomainAndPort := func(name string) string { return name[:strings.IndexAny(name+".", ".:")] }
	return host == "" || host == "localhost" || slices.ContainsFunc(s.hostNames, func(name string) bool {
		return strings.EqualFold(trimDomainAndPort(name), trimDomainAndPort(host))
	})
}

// resolveDestination looks up QUEUE or QUEUE@SERVER. If the server's host name is unknown, a queue
// that exists here is assumed to be local.
func (s *Server) resolveDestination(name string, source diag.Range) destination {
	queueName, host, _ := strings.Cut(name, "@")
	q := s.queues[queueName]
	return destination{name: name, source: source, queue: q, isRemote: !s.isServerHost(host) && (len(s.hostNames) > 0 || q == nil)}
}

// resolveQueue reads the attributes of source, with the defaults, maximums and ACL options that it inherits from server. It leaves
// destinations for New to fill.
func resolveQueue(source *policy.Queue, server policy.Settings) *queue {
	keys := &setting.Queue
	attributes := source.Settings
	getInherited := func(queueKey, serverKey setting.Key[policy.Bool]) bool {
		if value, isSet := queueKey.Lookup(attributes); isSet {
			return bool(value)
		}
		return bool(serverKey.Get(server))
	}
	q := &queue{
		Queue:                 source,
		isExecution:           source.IsExecution(),
		isRoute:               source.IsRoute(),
		isEnabled:             bool(keys.Enabled.Get(attributes)),
		isStarted:             bool(keys.Started.Get(attributes)),
		isTransit:             bool(keys.IsTransit.Get(attributes)),
		isGhost:               bool(keys.GhostQueue.Get(attributes)),
		userACL:               readSwitchedACL(attributes, keys.ACLUsers, keys.ACLUserEnable),
		groupACL:              readSwitchedACL(attributes, keys.ACLGroups, keys.ACLGroupEnable),
		hostACL:               readSwitchedACL(attributes, keys.ACLHosts, keys.ACLHostEnable),
		acceptsUserOrGroup:    getInherited(keys.ACLLogicOr, setting.Server.ACLLogicOr),
		checksSecondaryGroups: getInherited(keys.ACLGroupSloppy, setting.Server.ACLGroupSloppy),
		maxQueuable:           keys.MaxQueuable.Find(attributes),
		maxUserQueuable:       keys.MaxUserQueuable.Find(attributes),
		disallowedTypes:       keys.DisallowedTypes.Find(attributes),
		minimums:              mergeResourceSettings("resources_min", source, nil),
	}
	q.taskDefault = q.findFirstMember(taskDefaults, selectAll)
	for _, maximum := range mergeResourceSettings("resources_max", source, server) {
		if maximum.owner != nil || !q.isTransit {
			q.maximums = append(q.maximums, maximum)
		}
	}
	for _, entry := range mergeResourceSettings("resources_default", source, server) {
		if entry.resource == "procct" { // Torque recomputes procct for each check, and never stores it
			q.hasProcctDefault = true
		} else {
			q.defaults = append(q.defaults, policy.Setting{Name: entry.resource, Value: entry.Value, Range: entry.Range})
		}
	}
	return q
}

// mergeResourceSettings returns the entries of a resource list attribute, sorted by resource name as
// in Torque's checks. A queue's entry replaces the server's, even if it is less restrictive.
func mergeResourceSettings(attribute string, source *policy.Queue, server policy.Settings) []resourceSetting {
	var entries []resourceSetting
	for resource, entry := range source.Resources(attribute) {
		entries = append(entries, resourceSetting{Setting: entry, resource: resource, owner: source})
	}
	for resource, entry := range server.Resources(attribute) {
		if !source.Has(entry.Name) {
			entries = append(entries, resourceSetting{Setting: entry, resource: resource})
		}
	}
	slices.SortFunc(entries, func(a, b resourceSetting) int { return cmp.Compare(a.resource, b.resource) })
	return entries
}
