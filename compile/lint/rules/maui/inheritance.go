package maui

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/statements"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// uninheritedNames are the attributes that a user, group, account or node does not inherit from DEFAULT.
var uninheritedNames = []string{
	setting.Credential.JobFlags.Name, setting.Credential.PList.Name, setting.Credential.PDef.Name, setting.Credential.MaxWCLimit.Name,
	setting.NodeCfg.Partition.Name, setting.NodeCfg.Features.Name, setting.NodeCfg.Speed.Name,
}

var defaultNotInherited = &lint.Rule{
	Name:     "default-not-inherited",
	Severity: diag.Warning,
	Summary:  "An attribute of a DEFAULT entry is not inherited.",
	Effect: "CLASSCFG[DEFAULT] is an ordinary class that uses a slot. Users and groups do not inherit JOBFLAGS, PLIST, PDEF or MAX.WCLIMIT, " +
		"and nodes do not inherit PARTITION, FEATURES or SPEED. The attribute has no effect on jobs.",
	Fix:        "Set it on each class, user, group or node.",
	Bad:        lint.Example{Maui: "CLASSCFG[DEFAULT] MAXJOB=10"},
	Good:       lint.Example{Maui: "CLASSCFG[batch] MAXJOB=10"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		reportDefaultClass(p)
		for _, scope := range []schema.Scope{schema.UserCfg, schema.GroupCfg, schema.AccountCfg, schema.NodeCfg} {
			isDefault := func(section *policy.Section) bool { return section.Scope == scope && section.Name == policy.Default }
			var instances []diag.Finding
			for _, a := range listAttributes(p, isDefault, uninheritedNames...) {
				isNeutralValue := slices.Contains([]string{"", "1", policy.Default}, a.Value.String())
				if !isNeutralValue && !schema.Lookup(scope, a.Name).HasNoEffect() {
					instances = append(instances, diag.Finding{
						Range:   a.Range,
						Message: fmt.Sprintf("%s is not inherited, so it has no effect", a),
						Help:    fmt.Sprintf("set it in each %s by name", scope),
					})
				}
			}
			reportCountedGroup(p, instances)
		}
	},
}

// reportDefaultClass reports CLASSCFG[DEFAULT], which no queue inherits from, unless a queue is named DEFAULT.
func reportDefaultClass(p *lint.Pass) {
	class := p.Cluster.Maui.FindSection(schema.ClassCfg, policy.Default)
	if class == nil || p.Cluster.Queues.Get(policy.Default) != nil {
		return
	}
	finding := diag.Finding{
		Range:   class.Range,
		Message: "CLASSCFG[DEFAULT] is an ordinary class: no queue inherits from it",
		Help:    "repeat its attributes in each CLASSCFG",
	}
	for _, s := range class.Settings {
		if s.Range.Line() != class.Range.Line() {
			finding.Related = append(finding.Related, diag.Related{Range: s.Range, Message: s.Name + " applies to no queue either"})
		}
	}
	p.Report(finding)
}

// qdefPrecedence lists each scope whose DEFAULT entry can set QDEF, with the scopes that Maui consults later.
var qdefPrecedence = []struct {
	scope       schema.Scope
	laterScopes []schema.Scope
}{
	{scope: schema.UserCfg, laterScopes: []schema.Scope{schema.GroupCfg, schema.AccountCfg, schema.ClassCfg}},
	{scope: schema.GroupCfg, laterScopes: []schema.Scope{schema.AccountCfg, schema.ClassCfg}},
}

const twoQOS = "QOSCFG[lo] MAXJOB=4\nQOSCFG[hi] MAXJOB=40\n"

var defaultQOSShadows = &lint.Rule{
	Name:       "default-qos-shadows",
	Severity:   diag.Warning,
	Summary:    "The QDEF of USERCFG[DEFAULT] or GROUPCFG[DEFAULT] overrides that of a group, account or class.",
	Effect:     "Maui consults the user, USERCFG[DEFAULT], the group, the account and the class, in that order. Jobs get the default QOS instead of the intended one.",
	Fix:        "Set the default QDEF on SYSCFG, which Maui consults last.",
	Bad:        lint.Example{Maui: twoQOS + "USERCFG[DEFAULT] QDEF=lo\nCLASSCFG[batch] QDEF=hi"},
	Good:       lint.Example{Maui: twoQOS + "SYSCFG QDEF=lo\nCLASSCFG[batch] QDEF=hi"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		for _, level := range qdefPrecedence {
			defaultQOS := setting.Credential.QDef.Find(p.Cluster.Maui.GetSettings(level.scope, policy.Default))
			if defaultQOS == nil || defaultQOS.Value.String() == policy.Default {
				continue
			}
			var instances []diag.Finding
			for _, qdef := range listAttributes(p, makeScopeFilter(level.laterScopes...), defaultQOS.Name) {
				allowed := setting.Credential.QList.Get(qdef.section.Settings)
				allowsDefault := allowed.Mode == policy.Adds || slices.Contains(allowed.Names, defaultQOS.Value.String())
				if qdef.Value != defaultQOS.Value && allowsDefault {
					instances = append(instances, diag.Finding{
						Range:   qdef.Range,
						Message: fmt.Sprintf("%s is overridden by %s[DEFAULT] QDEF=%s", qdef, level.scope, defaultQOS.Value),
						Help:    fmt.Sprintf("move the default to SYSCFG QDEF=%s", defaultQOS.Value),
					})
				}
			}
			reportCountedGroup(p, instances, diag.Related{Range: defaultQOS.Range, Message: "this takes precedence"})
			return
		}
	},
}

var partitionListRestrictsNothing = &lint.Rule{
	Name:       "partition-list-restricts-nothing",
	Severity:   diag.Warning,
	Summary:    "A PLIST without a trailing & is added to the system's PLIST, which contains every partition.",
	Effect:     "Its jobs still run in all partitions.",
	Fix:        "End the list with &, or empty the system's list with SYSCFG PLIST=.",
	Bad:        lint.Example{Maui: "NODECFG[node1] PARTITION=a\nUSERCFG[alice] PLIST=a"},
	Good:       lint.Example{Maui: "NODECFG[node1] PARTITION=a\nUSERCFG[alice] PLIST=a&"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		key := setting.Credential.PList
		if key.IsSet(p.Cluster.Maui.GetSettings(schema.SysCfg, "")) || statements.HasParseIssue(p, key.Name, setting.Credential.PDef.Name) {
			return
		}
		assignments := listAttributes(p, makeScopeFilter(schema.NodeCfg), setting.NodeCfg.Partition.Name)
		populated := collectValues(assignments)
		if len(assignments) < p.Cluster.Nodes.Len() {
			populated.addName(policy.Default, diag.Range{})
		}
		isNamedCredential := func(section *policy.Section) bool { return isCredential(section) && section.Name != policy.Default }
		var instances []diag.Finding
		for _, plist := range listAttributes(p, isNamedCredential, key.Name) {
			allowed := key.Get(plist.section.Settings)
			index := slices.IndexFunc(populated.names, func(name string) bool { return !slices.Contains(allowed.Names, name) })
			if allowed.Mode == policy.Adds && index >= 0 && !slices.Contains(allowed.Names, "ALL") {
				instances = append(instances, diag.Finding{
					Range:   plist.Range,
					Message: fmt.Sprintf("%s restricts nothing: its jobs still run in partition %s", plist, populated.names[index]),
					Help:    "end the list with &, and put any PDEF before it",
				})
			}
		}
		reportCountedGroup(p, instances)
	},
}

var queueLosesReservations = &lint.Rule{
	Name:       "queue-loses-reservations",
	Severity:   diag.Warning,
	Summary:    "A queue's jobs may use a partition that contains none of its acl_hosts.",
	Effect:     "Each time Maui schedules that partition, it releases a queued job's priority reservation. Small jobs are backfilled onto its nodes, and a large job can starve.",
	Fix:        "Give the class a PLIST with the partitions of its hosts, ending in &.",
	Bad:        lint.Example{Qmgr: "set queue batch acl_hosts = node1", Maui: "NODECFG[node1] PARTITION=a"},
	Good:       lint.Example{Qmgr: "set queue batch acl_hosts = node1", Maui: "NODECFG[node1] PARTITION=a\nCLASSCFG[batch] PLIST=a&"},
	Schedulers: lint.Maui,
	Needs:      policy.ServerComponent | policy.NodesComponent | policy.MauiComponent,
	Run: func(p *lint.Pass) {
		parameters := p.Cluster.Maui.Parameters
		if setting.Maui.ReservationPolicy.Get(parameters) == "NEVER" || setting.Maui.BackfillPolicy.Get(parameters) == "NONE" ||
			statements.HasParseIssue(p, setting.Credential.PList.Name) {
			return
		}
		config := p.MauiConfig()
		for _, queue := range probe.ListEnabledExecutionQueues(p) {
			profile := config.ResolveProfile(&policy.Job{User: space.UnlistedSubmitter, Group: space.UnlistedSubmitter, Queue: queue.Name})
			var withHosts, withoutHosts policy.List
			for _, index := range profile.Partitions {
				switch nodes := config.NodesInPartition(index); {
				case nodes.IntersectionCardinality(profile.Queue.Hosts) > 0:
					withHosts = append(withHosts, config.Partitions[index])
				case nodes.Any():
					withoutHosts = append(withoutHosts, config.Partitions[index])
				}
			}
			if len(withHosts) > 0 && len(withoutHosts) > 0 {
				p.Report(diag.Finding{
					Range:   setting.Queue.ACLHosts.GetRange(queue.Settings).Or(queue.Range),
					Message: fmt.Sprintf("queued jobs of queue %q lose their priority reservations at every iteration", queue.Name),
					Label:   "none of these hosts is in partition " + withoutHosts[0],
					Help:    fmt.Sprintf("exclude the other partitions with CLASSCFG[%s] PLIST=%s&", queue.Name, withHosts),
				})
			}
		}
	},
}
