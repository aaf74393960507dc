package torque

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/hostname"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// submitterACLs pairs each ACL of users or groups with the attribute that enables it. The server's
// attributes have the same names as a queue's.
var submitterACLs = []struct {
	list   setting.Key[policy.List]
	enable setting.Key[policy.Bool]
}{
	{list: setting.Queue.ACLUsers, enable: setting.Queue.ACLUserEnable},
	{list: setting.Queue.ACLGroups, enable: setting.Queue.ACLGroupEnable},
}

var accessListOff = &lint.Rule{
	Name:       "access-list-off",
	Severity:   diag.Warning,
	Summary:    "acl_users or acl_groups is set, but acl_user_enable or acl_group_enable is not True.",
	Effect:     "The ACL is not enforced, so every user can submit jobs.",
	Fix:        "Set acl_user_enable or acl_group_enable to True, or unset the list.",
	Bad:        lint.Example{Qmgr: "set queue batch acl_users = user01"},
	Good:       lint.Example{Qmgr: "set queue batch acl_users = user01\nset queue batch acl_user_enable = True"},
	Schedulers: lint.Torque,
	Needs:      policy.ServerComponent,
	Run: func(p *lint.Pass) {
		instances := findDisabledACLs("server", p.Cluster.Server, p.Cluster.LoadedComponents.Has(policy.CompleteServerComponent))
		for _, queue := range p.Cluster.Queues.All() {
			instances = append(instances, findDisabledACLs("queue "+queue.Name, queue.Settings, !queue.Partial)...)
		}
		p.ReportGroup(instances)
	},
}

// findDisabledACLs returns a finding for each of submitterACLs that is set on the qmgr object owner and is not enabled. Unless isComplete
// is true, it skips a list whose enabling attribute is absent, since a file that was not read may set it.
func findDisabledACLs(owner string, settings policy.Settings, isComplete bool) []diag.Finding {
	var findings []diag.Finding
	for _, acl := range submitterACLs {
		list := acl.list.Find(settings)
		isEnabled, isSet := acl.enable.Lookup(settings)
		if list == nil || bool(isEnabled) || !isSet && !isComplete {
			continue
		}
		findings = append(findings, diag.Finding{
			Range:   list.GetItemRange(0),
			Message: fmt.Sprintf("%s of %s is not enforced", acl.list.Name, owner),
			Label:   acl.enable.Name + " is False",
			Help:    fmt.Sprintf("set %s %s = True", owner, acl.enable.Name),
		})
	}
	return findings
}

var accessListEmpty = &lint.Rule{
	Name:       "access-list-empty",
	Severity:   diag.Warning,
	Summary:    "A queue has acl_user_enable or acl_group_enable = True, but no acl_users or acl_groups.",
	Effect:     "An empty ACL is enforced. The finding shows what happens to an ordinary user's job.",
	Fix:        "List the users or groups that may use the queue, or set the attribute to False.",
	Bad:        lint.Example{Qmgr: "set queue batch acl_user_enable = True"},
	Good:       lint.Example{Qmgr: "set queue batch acl_user_enable = True\nset queue batch acl_users = user01"},
	Schedulers: lint.Torque,
	Needs:      policy.ServerComponent,
	Run: func(p *lint.Pass) {
		var instances []diag.Finding
		for _, queue := range p.Cluster.Queues.All() {
			for _, acl := range submitterACLs {
				if queue.Partial || !probe.IsEnabled(queue) || !bool(acl.enable.Get(queue.Settings)) || acl.list.IsSet(queue.Settings) {
					continue
				}
				witness := probe.EvaluateRequest(p, &policy.Request{User: "anybody", Groups: []string{"users"}, Queue: queue.Name})
				instances = append(instances, probe.AddWitness(diag.Finding{
					Range:   acl.enable.GetRange(queue.Settings),
					Message: fmt.Sprintf("queue %q has %s = True, but no %s", queue.Name, acl.enable.Name, acl.list.Name),
					Help:    fmt.Sprintf("set %s, or set %s = False", acl.list.Name, acl.enable.Name),
				}, witness))
			}
		}
		p.ReportGroup(instances)
	},
}

const physicsOnly = "set queue batch acl_groups = physics\nset queue batch acl_group_enable = True"

var primaryGroupOnly = &lint.Rule{
	Name:       "primary-group-only",
	Severity:   diag.Note,
	Summary:    "A queue enforces acl_groups without acl_group_sloppy.",
	Effect:     "A user who has a listed group only as a secondary group is rejected, unless the job names it with -W group_list.",
	Fix:        "Set acl_group_sloppy = True.",
	Bad:        lint.Example{Qmgr: physicsOnly},
	Good:       lint.Example{Qmgr: physicsOnly + "\nset queue batch acl_group_sloppy = True"},
	Schedulers: lint.Torque,
	Needs:      policy.CompleteServerComponent,
	Run: func(p *lint.Pass) {
		if setting.Server.ACLGroupSloppy.Get(p.Cluster.Server) {
			return
		}
		var instances []diag.Finding
		for _, queue := range p.Cluster.Queues.All() {
			groups := setting.Queue.ACLGroups.Find(queue.Settings)
			isStrict := setting.Queue.ACLGroupEnable.Get(queue.Settings) && !setting.Queue.ACLGroupSloppy.Get(queue.Settings)
			if groups != nil && bool(isStrict) && !queue.Partial {
				instances = append(instances, diag.Finding{
					Range:   groups.GetItemRange(0),
					Message: fmt.Sprintf("acl_groups of queue %q matches primary groups only, and rejects secondary members", queue.Name),
					Help:    fmt.Sprintf("set queue %s acl_group_sloppy = True", queue.Name),
				})
			}
		}
		p.ReportGroup(instances)
	},
}

// classifyACLHosts splits the acl_hosts of queue into the compute nodes and the other names, which keep their source ranges.
func classifyACLHosts(p *lint.Pass, queue *policy.Queue) (nodes []string, others []policy.Optional[string]) {
	entries := setting.Queue.ACLHosts.Get(queue.Settings)
	nodes = make([]string, 0, len(entries))
	for i, entry := range entries {
		for host := range strings.FieldsFuncSeq(entry, func(r rune) bool { return r == ',' || r == '+' }) {
			if p.Cluster.Nodes.Get(host) != nil {
				nodes = append(nodes, host)
			} else {
				others = append(others, policy.NewOptional(host, setting.Queue.ACLHosts.Find(queue.Settings).GetItemRange(i)))
			}
		}
	}
	return nodes, others
}

var queueHostUnknown = &lint.Rule{
	Name:       "queue-host-unknown",
	Severity:   diag.Warning,
	Summary:    "Some names in a queue's acl_hosts are not in the nodes file.",
	Effect:     "With acl_host_enable = False, Maui runs the queue's jobs on the nodes whose names match exactly. Wildcards and other forms of a name match nothing.",
	Fix:        "Write each host name exactly as in the nodes file. For a list of submit hosts, set acl_host_enable = True.",
	Bad:        lint.Example{Qmgr: "set queue batch acl_hosts = node1\nset queue batch acl_hosts += node02"},
	Good:       lint.Example{Qmgr: "set queue batch acl_hosts = node1\nset queue batch acl_hosts += node2"},
	Schedulers: lint.Torque,
	Needs:      policy.ServerComponent | policy.NodesComponent,
	Run: func(p *lint.Pass) {
		var instances []diag.Finding
		for _, queue := range probe.ListEnabledExecutionQueues(p) {
			if setting.Queue.ACLHostEnable.Get(queue.Settings) {
				continue
			}
			nodes, others := classifyACLHosts(p, queue)
			if len(nodes) == 0 { // queue-has-no-nodes reports it
				continue
			}
			for _, host := range others {
				instances = append(instances, diag.Finding{
					Range: host.Range,
					Message: fmt.Sprintf("acl_hosts of queue %q lists %q, which is not a node; the queue runs only on the %s that it names exactly",
						queue.Name, host.Value, diag.FormatCount(len(nodes), "node")),
					Label: "not in the nodes file",
					Help:  "write it exactly as in the nodes file, or remove it",
				})
			}
		}
		p.ReportGroup(instances)
	},
}

var hostListFiltersSubmitters = &lint.Rule{
	Name:       "host-list-filters-submitters",
	Severity:   diag.Warning,
	Summary:    "A queue's acl_hosts lists only compute nodes, and acl_host_enable = True.",
	Effect:     "The list then restricts where qsub may run. Jobs from the login host are rejected, and accepted jobs run on any node.",
	Fix:        "Set acl_host_enable = False to confine the queue's jobs to those nodes.",
	Bad:        lint.Example{Qmgr: "set queue batch acl_hosts = node1\nset queue batch acl_host_enable = True"},
	Good:       lint.Example{Qmgr: "set queue batch acl_hosts = node1\nset queue batch acl_host_enable = False"},
	Schedulers: lint.Torque,
	Needs:      policy.ServerComponent | policy.NodesComponent,
	Run: func(p *lint.Pass) {
		submitHosts := append(hostname.ListServerNames(p.Cluster), setting.Server.SubmitHosts.Get(p.Cluster.Server)...)
		isSubmitHost := func(host string) bool { return hostname.Contains(submitHosts, host) }
		var instances []diag.Finding
		for _, queue := range probe.ListEnabledExecutionQueues(p) {
			if !setting.Queue.ACLHostEnable.Get(queue.Settings) {
				continue
			}
			nodes, others := classifyACLHosts(p, queue)
			if len(nodes) == 0 || len(others) > 0 || slices.ContainsFunc(nodes, isSubmitHost) {
				continue
			}
			instances = append(instances, diag.Finding{
				Range:   setting.Queue.ACLHostEnable.GetRange(queue.Settings),
				Message: fmt.Sprintf("queue %q accepts jobs only from the compute nodes in its acl_hosts, and does not confine jobs to them", queue.Name),
				Label:   "makes acl_hosts a list of submit hosts",
				Help:    fmt.Sprintf("set queue %s acl_host_enable = False", queue.Name),
				Related: []diag.Related{{Range: setting.Queue.ACLHosts.Find(queue.Settings).GetItemRange(0), Message: "a compute node"}},
			})
		}
		p.ReportGroup(instances)
	},
}
