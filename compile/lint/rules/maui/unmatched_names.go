package maui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/hostname"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/statements"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var classHasNoQueue = &lint.Rule{
	Name:       "class-has-no-queue",
	Severity:   diag.Warning,
	Summary:    "A CLASSCFG names no execution queue.",
	Effect:     "Its limits and priority apply to no job, and it uses one of Maui's 13 class slots. Jobs leave a routing queue before Maui schedules them.",
	Fix:        "Write the queue name exactly as in Torque, or delete the line.",
	Bad:        lint.Example{Maui: "CLASSCFG[bacth] MAXJOB=50"},
	Good:       lint.Example{Maui: "CLASSCFG[batch] MAXJOB=50"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent | policy.ServerComponent | policy.CompleteServerComponent,
	Run: func(p *lint.Pass) {
		var missing, routing []diag.Finding
		for _, class := range p.Cluster.Maui.ListSections(schema.ClassCfg) {
			switch queue := p.Cluster.Queues.Get(class.Name); {
			case queue == nil && class.Name != policy.Default:
				missing = append(missing, diag.Finding{
					Range:   class.Range,
					Message: fmt.Sprintf("Torque has no queue %q, so %s applies to no job", class.Name, class.Label()),
					Help:    cmp.Or(diag.FormatSuggestion(class.Name, p.Cluster.Queues.Names()), "delete the line, or create the queue"),
				})
			case queue != nil && queue.IsRoute() && len(class.Settings) > 0:
				routing = append(routing, diag.Finding{
					Range:   class.Range,
					Message: fmt.Sprintf("%q is a routing queue, so %s applies to no job", class.Name, class.Label()),
					Help:    "set it on the queues in its route_destinations",
				})
			}
		}
		reportCountedGroup(p, missing)
		reportCountedGroup(p, routing)
	},
}

var nodecfgHasNoNode = &lint.Rule{
	Name:       "nodecfg-has-no-node",
	Severity:   diag.Warning,
	Summary:    "A NODECFG names no node.",
	Effect:     "The name must equal Torque's, including letter case and domain. Otherwise its limits, features and partition do not apply to the node.",
	Fix:        "Write the name exactly as in the nodes file, or delete the line.",
	Bad:        lint.Example{Maui: "NODECFG[node1.example.org] MAXJOB=4"},
	Good:       lint.Example{Maui: "NODECFG[node1] MAXJOB=4"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent | policy.NodesComponent,
	Run: func(p *lint.Pass) {
		unmatched := slices.DeleteFunc(slices.Clone(p.Cluster.Maui.ListSections(schema.NodeCfg)), func(section *policy.Section) bool {
			return p.Cluster.Nodes.Get(section.Name) != nil || strings.EqualFold(section.Name, policy.Default) || section.Name == "GLOBAL"
		})
		if len(unmatched) == 0 || p.Cluster.Nodes.Len() == 0 {
			return
		}
		nodesByShortName := map[string][]string{}
		for _, name := range p.Cluster.Nodes.Names() {
			shortName := hostname.Shorten(name)
			nodesByShortName[shortName] = append(nodesByShortName[shortName], name)
		}
		var misnamed, missing []diag.Finding
		for _, section := range unmatched {
			matches := nodesByShortName[hostname.Shorten(section.Name)]
			if len(matches) != 1 {
				missing = append(missing, diag.Finding{
					Range:   section.Range,
					Message: fmt.Sprintf("Torque has no node %q, so %s applies to no node", section.Name, section.Label()),
					Help:    "write it exactly as in the nodes file, or delete the line",
				})
				continue
			}
			finding := diag.Finding{
				Range:   section.Range,
				Message: fmt.Sprintf("Torque's name for this node is %q, so %s applies to no node", matches[0], section.Label()),
				Help:    "write " + matches[0],
			}
			if p.Cluster.Maui.FindSection(schema.NodeCfg, matches[0]) == nil {
				finding.Fix = p.MakeReplacementEdit(section.Range, section.Name, matches[0])
			}
			misnamed = append(misnamed, finding)
		}
		reportCountedGroup(p, misnamed)
		reportCountedGroup(p, missing)
	},
}

const nodeSetsByFeature = "NODESETPOLICY ONEOF\nNODESETATTRIBUTE FEATURE\n"

var nodeSetHasNoNodes = &lint.Rule{
	Name:       "node-set-has-no-nodes",
	Severity:   diag.Warning,
	Summary:    "NODESETLIST names a feature that no node has.",
	Effect:     "That node set is empty, so jobs are not confined to the intended nodes.",
	Fix:        "Write each feature exactly as in the nodes file.",
	Bad:        lint.Example{Maui: nodeSetsByFeature + "NODESETLIST ib plain bigmen"},
	Good:       lint.Example{Maui: nodeSetsByFeature + "NODESETLIST ib plain bigmem"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent | policy.NodesComponent,
	Run: func(p *lint.Pass) {
		parameters := p.Cluster.Maui.Parameters
		key := setting.Maui.NodeSetList
		if setting.Maui.NodeSetAttribute.Get(parameters) != "FEATURE" || p.Cluster.Nodes.Len() == 0 || statements.HasParseIssue(p, key.Name) {
			return
		}
		features := featureNames.Get(p)
		var instances []diag.Finding
		for name, source := range iterateNames(key.Find(parameters)) {
			if !features.contains(name) {
				instances = append(instances, diag.Finding{
					Range:   source,
					Message: fmt.Sprintf("no node has the feature %q of NODESETLIST, so its node set is empty", name),
					Help:    diag.FormatSuggestion(name, features.names),
				})
			}
		}
		reportCountedGroup(p, instances)
	},
}

var partitionHasNoNodes = &lint.Rule{
	Name:       "partition-has-no-nodes",
	Severity:   diag.Warning,
	Summary:    "maui.cfg names a partition to which no NODECFG assigns a node.",
	Effect:     "Jobs that are confined to it stay queued, and it uses one of Maui's two partition slots.",
	Fix:        "Set PARTITION in the NODECFG of its nodes, or correct the name.",
	Bad:        lint.Example{Maui: "NODECFG[node1] PARTITION=fast\nUSERCFG[alice] PDEF=fsat"},
	Good:       lint.Example{Maui: "NODECFG[node1] PARTITION=fast\nUSERCFG[alice] PDEF=fast"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		if setting.Maui.FeaturePartitionHeader.IsSet(p.Cluster.Maui.Parameters) ||
			statements.HasParseIssue(p, setting.NodeCfg.Partition.Name, setting.Credential.PList.Name, setting.Credential.PDef.Name) {
			return
		}
		populated := collectValues(listAttributes(p, makeScopeFilter(schema.NodeCfg), setting.NodeCfg.Partition.Name))
		partitions := collectPartitionNames(p)
		var instances []diag.Finding
		for _, name := range partitions.names {
			if !populated.contains(name) {
				instances = append(instances, diag.Finding{
					Range:   partitions.sources[name],
					Message: fmt.Sprintf("no node is in partition %q", name),
					Help:    cmp.Or(diag.FormatSuggestion(name, populated.names), fmt.Sprintf("set PARTITION=%s in the NODECFG of its nodes", name)),
				})
			}
		}
		reportCountedGroup(p, instances)
	},
}

const genomicsOnly = "set queue batch acl_group_enable = True\nset queue batch acl_groups = genomics"

var nameNearMiss = &lint.Rule{
	Name:       "name-near-miss",
	Severity:   diag.Warning,
	Summary:    "The name in a USERCFG or GROUPCFG differs by one typo from a name in an ACL.",
	Effect:     "Neither daemon checks that a name exists, so the real user or group silently lacks its limits, priority or access.",
	Fix:        "Use the same name everywhere.",
	Bad:        lint.Example{Qmgr: genomicsOnly, Maui: "GROUPCFG[genmoics] MAXJOB=50"},
	Good:       lint.Example{Qmgr: genomicsOnly, Maui: "GROUPCFG[genomics] MAXJOB=50"},
	Schedulers: lint.Maui | lint.SlurmPolicy,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		users := collectListedNames(p, setting.SRCfg.UserList.Name, setting.Queue.ACLUsers.Name, setting.Server.Managers.Name,
			setting.Server.Operators.Name, setting.Maui.Admin1.Name, setting.Maui.Admin2.Name, setting.Maui.Admin3.Name)
		reportNearMisses(p, "user", collectSectionNames(p, schema.UserCfg), users)
		groups := collectListedNames(p, setting.SRCfg.GroupList.Name, setting.Queue.ACLGroups.Name)
		reportNearMisses(p, "group", collectSectionNames(p, schema.GroupCfg), groups)
	},
}

// collectListedNames returns the names, without sign and host, in the settings listNames of the server,
// Maui's parameters, the queues and the standing reservations.
func collectListedNames(p *lint.Pass, listNames ...string) *orderedNameSet {
	owners := []policy.Settings{p.Cluster.Server, p.Cluster.Maui.Parameters}
	for _, queue := range p.Cluster.Queues.All() {
		owners = append(owners, queue.Settings)
	}
	for _, reservation := range p.Cluster.Maui.ListSections(schema.SRCfg) {
		owners = append(owners, reservation.Settings)
	}
	names := &orderedNameSet{}
	for _, settings := range owners {
		for _, listName := range listNames {
			for entry, source := range iterateNames(settings.Find(listName)) {
				name, _, _ := strings.Cut(strings.TrimLeft(entry, "+-"), "@")
				names.addName(name, source)
			}
		}
	}
	return names
}

// reportNearMisses reports each name in configured that is one typo away from a name in listed. A name that is in both sets is
// assumed to be correct. kind is "user" or "group", for the message.
func reportNearMisses(p *lint.Pass, kind string, configured, listed *orderedNameSet) {
	listedByTypoKey := map[string]string{}
	for _, name := range listed.names {
		if configured.contains(name) {
			continue
		}
		for _, key := range makeTypoKeys(name) {
			listedByTypoKey[key] = name
		}
	}
	for _, name := range configured.names {
		if len(listedByTypoKey) == 0 || listed.contains(name) {
			continue
		}
		for _, key := range makeTypoKeys(name) {
			if other := listedByTypoKey[key]; other != "" {
				p.Report(diag.Finding{
					Range:   configured.sources[name],
					Message: fmt.Sprintf("%s %q is configured here, but an ACL lists %q", kind, name, other),
					Help:    fmt.Sprintf("if they are the same %s, correct one of them", kind),
					Related: []diag.Related{{Range: listed.sources[other], Message: "the other name"}},
				})
				break
			}
		}
	}
}

// makeTypoKeys returns keys of which two names share one if they differ only in letter case, by two transposed letters, or by
// one inner letter. Digits and first and last letters distinguish real names. For a name of under 5 or over 64 bytes, only
// letter case is ignored.
func makeTypoKeys(name string) []string {
	const minLength, maxLength = 5, 64
	name = strings.ToLower(name)
	keys := []string{name}
	if len(name) < minLength || len(name) > maxLength {
		return keys
	}
	isLetter := func(i int) bool { return name[i] >= 'a' && name[i] <= 'z' }
	for i := 1; i < len(name); i++ {
		keys = append(keys, name[:i]+"?"+name[i:]) // a missing letter
		if i+1 == len(name) || !isLetter(i) {
			continue
		}
		keys = append(keys, name[:i]+"?"+name[i+1:]) // a wrong or extra letter
		if isLetter(i + 1) {
			sortedPair := string([]byte{'<', min(name[i], name[i+1]), max(name[i], name[i+1])})
			keys = append(keys, name[:i]+sortedPair+name[i+2:]) // transposed letters
		}
	}
	return keys
}
