package toslurm

import (
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

const noteAnyMungeHost = "Any host that has the cluster's munge key can submit."

// lowerAccess converts the host and group access lists to AllocNodes and AllowGroups. The server's host list also gets the
// controller and the compute nodes, and a partition whose own list shares no host with it becomes INACTIVE. It also logs the
// server's other access settings, and each PLIST and PDEF outside a queue.
func (l *lowering) lowerAccess() {
	server := l.Native.Server
	translation.ResolveACL(server, l.RawBlocks, "user", translation.NoKeyword) // only to log a disabled list
	hosts := l.lowerSubmitHosts(translation.ResolveACL(server, l.RawBlocks, "host", translation.NoKeyword))
	if hosts != nil { // pbs_server always allows itself and the compute nodes
		hosts = append(hosts, hostlist.TrimDomain(l.getControllerHost()))
		for _, host := range l.Native.Nodes.Names() {
			hosts = append(hosts, hostlist.TrimDomain(slurm.SanitizeName(host)))
		}
	}
	l.ClusterBlock.MarkApproximated("submit_hosts", "", noteAnyMungeHost)
	for _, name := range []string{"submit_hosts", "allow_node_submit"} {
		l.RawBlocks.MarkApproximated("torque."+name, "", noteAnyMungeHost)
	}
	for _, name := range []string{"acl_logic_or", "acl_group_sloppy"} {
		l.RawBlocks.MarkCarried("torque."+name, "AllowGroups")
	}
	if roots := setting.Server.ACLRoots.Get(server); len(roots) > 0 {
		l.RawBlocks.MarkApproximated("torque.acl_roots", "", "root, and every manager, can submit from any host that has the cluster's munge key.")
	}
	for _, queue := range l.ListExecutionQueues() {
		partition := l.Output.Partitions.Get(queue.Name)
		owner := l.GetSubject("queue", queue.Name)
		settings := l.Native.Queues.Get(queue.Name).Settings
		l.lowerAllowGroups(partition, owner, settings)
		partition.AllocNodes = l.lowerSubmitHosts(translation.ResolveACL(settings, owner, "host", translation.NoKeyword))
		if partition.AllocNodes == nil {
			partition.AllocNodes = hosts
		} else if hosts != nil {
			partition.AllocNodes = slices.DeleteFunc(partition.AllocNodes, func(host string) bool { return !slices.Contains(hosts, host) })
			if len(partition.AllocNodes) == 0 { // no host is on both lists, and an empty AllocNodes would allow all
				partition.State = slurm.Inactive
			}
		}
	}
	l.logPartitionLists()
}

// lowerAllowGroups sets a partition's AllowGroups from the queue's acl_groups, and logs the keys, if that is a plain
// list of allowed groups. Denied groups, entries with a host, and a list that acl_logic_or joins with acl_users are
// left to job_submit.lua.
func (l *lowering) lowerAllowGroups(partition *slurm.Partition, owner migrationlog.Subject, queue policy.Settings) {
	users := translation.ResolveACL(queue, owner, "user", "allow.users")
	groups := translation.ResolveACL(queue, owner, "group", "allow.groups")
	isLogicOr := bool(queue.GetOrDefault(setting.Queue.ACLLogicOr.Name, setting.Server.ACLLogicOr.Get(l.Native.Server)))
	isMisparsed := func(name string) bool { return !slurm.IsSafeName(name) || strings.EqualFold(name, "all") }
	if !groups.IsEnabled {
		owner.MarkCarried("torque.acl_logic_or", "")
		owner.MarkCarried("torque.acl_group_sloppy", "")
	}
	isAllowList := groups.IsEnabled && !groups.AllowsUnlisted && len(groups.Denied) == 0 && len(groups.Allowed) > 0
	hasPlainNames := !slices.ContainsFunc(groups.Allowed, isMisparsed) && !strings.Contains(groups.FormatValue(), "@")
	if !isAllowList || !hasPlainNames || isLogicOr && users.IsEnabled {
		return
	}
	partition.AllowGroups = groups.Allowed
	owner.MarkCarried(groups.Key, "AllowGroups")
	owner.MarkCarried("torque.acl_group_enable", "AllowGroups")
}

// lowerSubmitHosts converts acl_hosts to a value of AllocNodes, and logs its status. nil allows any host. It is also
// the result for a list with patterns, or one that allows all but some hosts, which is logged as a lost restriction.
// Any other enabled list that allows no host gives the controller's host.
func (l *lowering) lowerSubmitHosts(acl translation.ACL) []string {
	if !acl.IsEnabled {
		return nil
	}
	acl.Subject.MarkCarried("torque.acl_host_enable", "AllocNodes")
	if (acl.AllowsUnlisted || slices.Contains(acl.Allowed, "*")) && len(acl.Denied) == 0 {
		acl.Subject.MarkCarried(acl.Key, "")
		return nil
	}
	if acl.AllowsUnlisted || slices.ContainsFunc(acl.Allowed, func(host string) bool { return !slurm.IsSafeName(host) }) {
		acl.Subject.MarkLostRestriction(acl.Key, "Slurm's AllocNodes takes no patterns and no exceptions. List the hosts that may submit.")
		return nil
	}
	acl.Subject.MarkApproximated(acl.Key, "AllocNodes", "Slurm compares the short name that the submitting host gives for itself.")
	var hosts []string
	for _, host := range acl.Allowed {
		hosts = policy.AppendUnique(hosts, hostlist.TrimDomain(host))
	}
	if hosts == nil {
		return []string{hostlist.TrimDomain(l.getControllerHost())}
	}
	return hosts
}

// findReachableNodes returns the nodes of the Maui partitions that some job of the queue may use. That is every node if
// the PLIST or PDEF of a user, group, account or QOS can add partitions.
func (l *lowering) findReachableNodes(queue *policy.QueueIntent) *bitset.BitSet {
	partitionList := setting.Credential.PList.Get(l.Native.Maui.GetSettings(schema.ClassCfg, queue.Name))
	if l.hasCredentialPartitions && partitionList.Mode == policy.Adds {
		return l.Maui.AllNodes()
	}
	nodes := l.Maui.NewNodeSet()
	for _, partition := range l.Maui.ResolveProfile(&policy.Job{Queue: queue.Name}).Partitions {
		nodes.InPlaceUnion(l.Maui.NodesInPartition(partition))
	}
	return nodes
}

// hasCredentialPartitions reports whether a user, group, account or QOS has a PLIST or PDEF.
func hasCredentialPartitions(native *policy.Cluster) bool {
	return slices.ContainsFunc(native.Maui.Sections.All(), func(s *policy.Section) bool {
		return s.Scope != schema.ClassCfg && s.Scope != schema.SysCfg && (setting.Credential.PList.IsSet(s.Settings) || setting.Credential.PDef.IsSet(s.Settings))
	})
}

// logPartitionLists records in the migration log the status of each PLIST and PDEF (Maui's allowed and default
// partitions) that does not belong to a queue. A PLIST that keeps jobs off some nodes is a lost restriction, unless the
// partitions' Nodes express it.
func (l *lowering) logPartitionLists() {
	for _, s := range l.Native.Maui.Sections.All() {
		if s.Scope == schema.ClassCfg && l.Intent.Queues.Get(s.Name) != nil {
			continue
		}
		section := l.GetSection(s.Scope, s.Name)
		defaultPartition := section.Resolve("partition", "PDEF")
		original := section.Resolve("partitions", "PLIST")
		if defaultPartition.Setting != nil {
			defaultPartition.Subject.MarkLost(defaultPartition.Key, noteNoMauiPartitions)
		}
		if original.Setting == nil {
			continue
		}
		list := setting.Credential.PList.Get(s.Settings)
		narrows := false
		for i, name := range l.Maui.Partitions {
			narrows = narrows || l.Maui.NodesInPartition(i).Any() && !slices.Contains(list.Names, name) && !slices.Contains(list.Names, "ALL")
		}
		switch {
		case s.Scope == schema.SysCfg && !l.hasCredentialPartitions:
			original.Subject.MarkCarried(original.Key, "the Nodes of each partition")
		case narrows && s.Scope != schema.ClassCfg && (s.Scope == schema.SysCfg || list.Mode != policy.Adds):
			original.Subject.MarkLostRestriction(original.Key, "Slurm gives nodes to queues, not to people. Make a queue that runs on those nodes and allows them.")
		default:
			original.Subject.RecordStatus(original.Key, migrationlog.Carried, "", "It keeps no job off any node.")
		}
	}
}
