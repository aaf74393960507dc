package maui

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Compile-time limits of Maui that a policy's maui_build cannot declare.
const (
	maxGenericResources  = 3
	maxFeatureNameLength = 31
)

// table is one of Maui's fixed-size tables, and the names that need a slot in it.
type table struct {
	entries        *orderedNameSet // in the order in which they take slots
	noun           string          // what the entries are, in the plural
	overflowEffect string          // what happens to an entry without a slot
	buildKey       string          // the key of maui_build that declares the capacity, if any
	capacity       int
}

var mauiTableFull = &lint.Rule{
	Name:     "maui-table-full",
	Severity: diag.Error,
	Summary:  "A site has more queues, partitions, nodes, features, QOS, users or generic resources than Maui's compile-time limit.",
	Effect: "Maui discards the others. Jobs of a 14th queue run without its limits and node restrictions, and nodes of a third partition go into DEFAULT. " +
		"Native files cannot state that Maui was rebuilt with larger tables, so for them it is a warning.",
	Fix:        "Remove unused names, use node features instead of partitions, or rebuild Maui and declare its limits in the policy's maui_build.",
	Bad:        lint.Example{Maui: "NODECFG[node1] PARTITION=a\nNODECFG[node2] PARTITION=b\nNODECFG[node3] PARTITION=c"},
	Good:       lint.Example{Maui: "NODECFG[node1] PARTITION=a\nNODECFG[node2] PARTITION=b"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		for _, t := range listTables(p) {
			if len(t.entries.names) > t.capacity {
				reportOverflow(p, t)
			}
		}
	},
}

// listTables returns Maui's fixed-size tables, each with its capacity and the site's names in the order in which they take
// slots. The node table is included only if it overflows, and that of standing reservations only for a policy.
func listTables(p *lint.Pass) []table {
	limits := p.Cluster.BuildLimits.WithDefaults()
	classes := collectSectionNames(p, schema.ClassCfg) // the names in maui.cfg take their slots first
	for _, queue := range p.Cluster.Queues.All() {
		classes.addName(queue.Name, queue.Range)
	}
	qos := collectSectionNames(p, schema.QOSCfg)
	qos.addValues(listQOSGrants(p))
	const discarded = "is discarded"
	tables := []table{
		{
			entries: classes, noun: "queues and classes", buildKey: "queues", capacity: limits.Queues,
			overflowEffect: "gets no class, so its jobs run without its limits and node restrictions",
		},
		{
			entries: collectPartitionNames(p), noun: "named partitions", buildKey: "partitions", capacity: limits.Partitions,
			overflowEffect: "is discarded, and its nodes go into DEFAULT",
		},
		{entries: featureNames.Get(p), noun: "node features", buildKey: "features", capacity: limits.Features, overflowEffect: "never matches"},
		{entries: qos, noun: "QOS", buildKey: "qos", capacity: limits.QOS, overflowEffect: discarded},
		{entries: collectSectionNames(p, schema.UserCfg), noun: "users", buildKey: "users", capacity: limits.Users, overflowEffect: discarded},
		{entries: collectSectionNames(p, schema.GroupCfg), noun: "groups", buildKey: "users", capacity: limits.Users, overflowEffect: discarded},
		{entries: collectSectionNames(p, schema.AccountCfg), noun: "accounts", buildKey: "users", capacity: limits.Users, overflowEffect: discarded},
		{entries: collectGenericResources(p), noun: "generic resources", capacity: maxGenericResources, overflowEffect: "is written past the end of the table"},
	}
	if p.Cluster.Nodes.Len() > limits.Nodes { // the set is costly, so it is built only for an overflow
		nodes := &orderedNameSet{}
		for _, node := range p.Cluster.Nodes.All() {
			nodes.addName(node.Name, node.Range)
		}
		tables = append(tables, table{entries: nodes, noun: "nodes", buildKey: "nodes", capacity: limits.Nodes, overflowEffect: "never gets a job"})
	}
	if p.Intent != nil { // for native files, too-many-reservations reports it
		tables = append(tables, table{
			entries: collectSectionNames(p, schema.SRCfg), noun: "standing reservations", buildKey: "reservations",
			capacity: limits.StandingReservations, overflowEffect: discarded,
		})
	}
	return tables
}

// reportOverflow reports the entries of t beyond its capacity, of which there must be at least one. For native files it is only
// a warning.
func reportOverflow(p *lint.Pass, t table) {
	const maxListedCount = 20
	entryCount := len(t.entries.names)
	excess := t.entries.names[max(t.capacity, 0):]
	finding := diag.Finding{
		Range:   t.entries.sources[excess[0]],
		Message: fmt.Sprintf("the site has %d %s, above Maui's compile-time limit of %d: %q %s", entryCount, t.noun, t.capacity, excess[0], t.overflowEffect),
		Label:   "no slot is left for this",
		Help:    fmt.Sprintf("use at most %d, unless Maui was rebuilt with a larger table", t.capacity),
	}
	if p.Intent == nil {
		finding.Severity = diag.Warning
	} else if t.buildKey != "" {
		finding.Help = fmt.Sprintf("if Maui was built with a larger table, declare it in the cluster block: maui_build { %s = %d }", t.buildKey, entryCount)
	}
	for i := 1; i < min(len(excess), maxListedCount); i++ {
		if source := t.entries.sources[excess[i]]; source != t.entries.sources[excess[i-1]] {
			finding.Related = append(finding.Related, diag.Related{Range: source, Message: fmt.Sprintf("%q gets no slot either", excess[i])})
		}
	}
	p.Report(finding)
}

// collectPartitionNames returns the named partitions, in the order in which they take their slots. It omits numeric names,
// which take no slot.
func collectPartitionNames(p *lint.Pass) *orderedNameSet {
	mentions := &orderedNameSet{}
	for _, parameter := range p.Cluster.Maui.Parameters {
		if _, index, isIndexed := strings.Cut(parameter.Name, "["); isIndexed {
			mentions.addName(strings.TrimSuffix(index, "]"), parameter.Range)
		}
	}
	isNotReservation := func(section *policy.Section) bool { return section.Scope != schema.SRCfg }
	mentions.addValues(listAttributes(p, isNotReservation, setting.Credential.PList.Name, setting.Credential.PDef.Name, setting.NodeCfg.Partition.Name))
	partitions := &orderedNameSet{}
	for _, name := range p.Cluster.ListPartitions() {
		// A numeric index selects an existing slot, and takes no new one.
		if mentions.contains(name) && strings.Trim(name, "0123456789") != "" {
			partitions.addName(name, mentions.sources[name])
		}
	}
	return partitions
}

// featureNames are the node features in NODECFG statements, followed by the properties in the nodes file.
var featureNames = &lint.Analysis[*orderedNameSet]{Compute: func(p *lint.Pass) *orderedNameSet {
	isNamedNode := func(section *policy.Section) bool {
		return section.Scope == schema.NodeCfg && section.Name != policy.Default
	}
	features := collectValues(listAttributes(p, isNamedNode, setting.NodeCfg.Features.Name))
	for _, node := range p.Cluster.Nodes.All() {
		for name, source := range iterateNames(setting.Node.Properties.Find(node.Settings)) {
			features.addName(name, source.Or(node.Range))
		}
	}
	return features
}}

// collectGenericResources returns the names, without counts, in the GRES and RESOURCES attributes of NODECFG.
func collectGenericResources(p *lint.Pass) *orderedNameSet {
	resources := &orderedNameSet{}
	for _, list := range listAttributes(p, makeScopeFilter(schema.NodeCfg), setting.NodeCfg.GRES.Name, setting.NodeCfg.Resources.Name) {
		for item, source := range iterateNames(list.Setting) {
			name, _, _ := strings.Cut(item, ":")
			resources.addName(name, source)
		}
	}
	return resources
}

var featureNameCut = &lint.Rule{
	Name:       "feature-name-cut",
	Severity:   diag.Warning,
	Summary:    "A node feature is longer than 31 characters.",
	Effect:     "Maui truncates it, so it never matches, and a job that requests it stays queued.",
	Fix:        "Use a shorter name.",
	Bad:        lint.Example{Nodes: "node13 np=8 infiniband_edr_fat_tree_island_two"},
	Good:       lint.Example{Nodes: "node13 np=8 island_two"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		features := featureNames.Get(p)
		var instances []diag.Finding
		for _, name := range features.names {
			if len(name) > maxFeatureNameLength {
				instances = append(instances, diag.Finding{
					Range:   features.sources[name],
					Message: fmt.Sprintf("Maui truncates the feature %q to %d characters, so a job that requests it never starts", name, maxFeatureNameLength),
					Help:    "use a shorter name",
				})
			}
		}
		reportCountedGroup(p, instances)
	},
}
