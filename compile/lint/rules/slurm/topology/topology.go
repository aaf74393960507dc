// Package topology holds the rules about the switches of topology.conf.
package topology

import (
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

var rules = conf.DeclareRules(invalidTree, nodeMismatch, disconnectedTree)

// Rules returns the rules of this package, in the order of the manual.
func Rules() []*lint.Rule { return slices.Clone(rules) }

const (
	examplePlugin = "TopologyPlugin=topology/tree"
	exampleLeaves = "SwitchName=leaf1 Nodes=node[1-2]\nSwitchName=leaf2 Nodes=node[3-4]\n"
	exampleTree   = exampleLeaves + "SwitchName=spine Switches=leaf[1-2]"
)

// usesTreeTopology reports whether TopologyPlugin is topology/tree, and no topology.yaml replaces topology.conf.
func usesTreeTopology(cluster *slurm.Cluster) bool {
	return cluster.ReadsTopologyConf() && setting.Slurm.TopologyPlugin.Get(cluster.Parameters) == "topology/tree"
}

// getNodesRange returns the range of the switch's Nodes value, or else that of its line.
func getNodesRange(s *slurm.Switch) diag.Range {
	return setting.SlurmSwitch.Nodes.GetRange(s.Settings).Or(s.Range)
}

var invalidTree = &lint.Rule{
	Name:        "slurm-topology-invalid",
	Severity:    diag.Error,
	Summary:     "A switch is defined twice, has an undefined child, has both nodes and switches, or is its own descendant.",
	Effect:      "slurmctld exits at startup.",
	Fix:         "Define each switch once, with either Nodes or Switches.",
	Bad:         lint.Example{Slurm: examplePlugin, Topology: exampleLeaves + "SwitchName=spine Switches=leaf[1-3]"},
	Good:        lint.Example{Slurm: examplePlugin, Topology: exampleTree},
	NeedsSlurm:  slurm.TopologyConf,
	StopsDaemon: true,
	Run: func(p *lint.Pass) {
		if usesTreeTopology(p.Slurm) {
			for _, finding := range treeAnalysis.Get(p).faults {
				finding.Message = "slurmctld does not start: " + finding.Message
				conf.Report(p, finding)
			}
		}
	},
}

// tree is the switches of topology.conf with their links resolved.
type tree struct {
	byName  map[string]*slurm.Switch
	isChild map[*slurm.Switch]bool
	faults  []diag.Finding
}

var treeAnalysis = &lint.Analysis[*tree]{Compute: func(p *lint.Pass) *tree {
	t := &tree{byName: map[string]*slurm.Switch{}, isChild: map[*slurm.Switch]bool{}}
	for _, s := range p.Slurm.Switches {
		if first := t.byName[s.Name]; first != nil {
			finding := diag.Finding{Range: s.Range, Message: fmt.Sprintf("switch %q is defined twice", s.Name), Help: "merge the two lines"}
			t.faults = append(t.faults, lint.AddRelated(finding, first.Range, "the first definition"))
			continue
		}
		t.byName[s.Name] = s
		if len(s.Nodes)+len(s.Switches) == 0 && p.Slurm.Releases.Newest == slurm.OldestRelease {
			t.faults = append(t.faults, diag.Finding{
				Range:   s.Range,
				Message: fmt.Sprintf("switch %q has neither Nodes nor Switches", s.Name),
				Help:    "remove the line",
			})
		}
	}
	isFinished := map[*slurm.Switch]bool{}
	for _, s := range p.Slurm.Switches {
		t.visitSwitch(s, isFinished)
	}
	return t
}}

// visitSwitch adds the faults of s and its descendants to t.faults, and marks the descendants in t.isChild. isFinished
// has an entry for each visited switch, which is false while the switch is on the current path.
func (t *tree) visitSwitch(s *slurm.Switch, isFinished map[*slurm.Switch]bool) {
	if _, isVisited := isFinished[s]; isVisited {
		return
	}
	isFinished[s] = false
	addFault := func(help, format string, args ...any) {
		t.faults = append(t.faults, diag.Finding{
			Range:   setting.SlurmSwitch.Switches.GetRange(s.Settings).Or(s.Range),
			Message: fmt.Sprintf(format, args...),
			Help:    help,
		})
	}
	if len(s.Nodes) > 0 && len(s.Switches) > 0 {
		addFault("put the nodes under a leaf switch of their own", "switch %q has both Nodes and Switches", s.Name)
	}
	var undefined []string
	for _, name := range s.Switches {
		child := t.byName[name]
		if child == nil {
			undefined = append(undefined, name)
			continue
		}
		t.isChild[child] = true
		if isDone, isVisited := isFinished[child]; isVisited && !isDone {
			addFault("remove the link to the ancestor", "switch %q is its own descendant, through %q", name, s.Name)
		}
		t.visitSwitch(child, isFinished)
	}
	if len(undefined) > 0 {
		addFault("define each child with a SwitchName line", "switch %q has a child that is not defined: %s", s.Name, conf.FormatNodes(undefined))
	}
	isFinished[s] = true
}

var nodeMismatch = &lint.Rule{
	Name:       "slurm-topology-node-mismatch",
	Severity:   diag.Warning,
	Summary:    "A node of a partition is under no switch, or a switch lists a node that slurm.conf does not define.",
	Effect:     "With topology/tree, a node under no switch runs no job, although sinfo shows it as idle.",
	Fix:        "List every node under a leaf switch, with the spelling of slurm.conf.",
	Bad:        lint.Example{Slurm: examplePlugin, Topology: "SwitchName=leaf Nodes=node[1-3]"},
	Good:       lint.Example{Slurm: examplePlugin, Topology: "SwitchName=leaf Nodes=node[1-4]"},
	NeedsSlurm: slurm.TopologyConf,
	Run:        checkSwitchNodes,
}

// checkSwitchNodes reports the nodes of a partition that no switch has, and the nodes of a switch that slurm.conf does not
// define. It reports nothing unless the tree topology is in use and has switches.
func checkSwitchNodes(p *lint.Pass) {
	if !usesTreeTopology(p.Slurm) || len(p.Slurm.Switches) == 0 {
		return
	}
	nodes := p.Slurm.NodeIndex
	leaves := make([]*slurm.Switch, nodes.CountNodes())
	var unknown, omitted conf.Group
	for _, s := range p.Slurm.Switches {
		for _, name := range s.Nodes {
			if index, isDefined := nodes.FindNode(name); isDefined {
				leaves[index] = s
			}
		}
		if names := conf.ListUnknownNodes(p, s.Nodes); len(names) > 0 {
			unknown.Add(func() diag.Finding {
				return diag.Finding{
					Range:   getNodesRange(s),
					Message: fmt.Sprintf("switch %q lists nodes that are not defined: %s", s.Name, conf.FormatNodes(names)),
					Help:    "use the names of slurm.conf",
				}
			})
		}
	}
	scheduled := conf.ScheduledNodes.Get(p)
	var previousLeaf *slurm.Switch // of the nearest earlier node, where the omitted ones probably belong
	for _, record := range p.Slurm.Nodes {
		var names []string
		for _, name := range record.Names {
			if index, _ := nodes.FindNode(name); leaves[index] == nil && scheduled.Test(index) {
				names = append(names, name)
			} else if leaves[index] != nil && names == nil {
				previousLeaf = leaves[index]
			}
		}
		if len(names) == 0 || setting.SlurmNode.Topology.IsSet(record.Settings) {
			continue
		}
		omitted.Add(func() diag.Finding {
			finding := diag.Finding{
				Range:   record.Range,
				Message: "no switch has " + conf.FormatNodes(names) + ", so no job runs there",
				Help:    "add the nodes to a leaf switch in topology.conf",
			}
			if previousLeaf != nil {
				finding = lint.AddRelated(finding, getNodesRange(previousLeaf), "the switch of the preceding node")
			}
			return finding
		})
	}
	omitted.Report(p)
	if omitted.IsEmpty() { // the names are then those of retired nodes
		unknown.ReportAs(p, diag.Note)
	} else {
		unknown.Report(p)
	}
}

var disconnectedTree = &lint.Rule{
	Name:       "slurm-topology-disconnected",
	Severity:   diag.Warning,
	Summary:    "The nodes of a partition have no common switch.",
	Effect:     "A job never spans two separate trees, so one that needs more nodes than the largest tree has is rejected.",
	Fix:        "Add a switch above the trees, unless they are separate fabrics.",
	Bad:        lint.Example{Slurm: examplePlugin, Topology: exampleLeaves},
	Good:       lint.Example{Slurm: examplePlugin, Topology: exampleTree},
	NeedsSlurm: slurm.TopologyConf,
	Run:        checkConnectivity,
}

// collectNodes adds the ordinals of the nodes under s to set, and skips the switches in isVisited, which it extends.
// Every child switch must be defined.
func (t *tree) collectNodes(s *slurm.Switch, nodes *slurm.NodeIndex, set *bitset.BitSet, isVisited map[*slurm.Switch]bool) {
	if isVisited[s] {
		return
	}
	isVisited[s] = true
	for _, name := range s.Nodes {
		if index, isDefined := nodes.FindNode(name); isDefined {
			set.Set(index)
		}
	}
	for _, name := range s.Switches {
		t.collectNodes(t.byName[name], nodes, set, isVisited)
	}
}

// checkConnectivity reports each partition whose nodes are in separate trees, so that a job cannot have as many nodes as the
// partition allows. It reports nothing unless the tree topology is in use and has no faults, nor under TopoOptional.
func checkConnectivity(p *lint.Pass) {
	t := treeAnalysis.Get(p)
	roots := slices.DeleteFunc(slices.Clone(p.Slurm.Switches), func(s *slurm.Switch) bool { return t.isChild[s] })
	isOptional := conf.HasOption(setting.Slurm.TopologyParam.Get(p.Slurm.Parameters), "TopoOptional")
	if !usesTreeTopology(p.Slurm) || len(t.faults) > 0 || len(roots) < 2 || isOptional {
		return
	}
	connected := &bitset.BitSet{}
	sets := make([]*bitset.BitSet, len(roots))
	for index, root := range roots {
		sets[index] = &bitset.BitSet{}
		t.collectNodes(root, p.Slurm.NodeIndex, sets[index], map[*slurm.Switch]bool{})
		connected.InPlaceUnion(sets[index])
	}
	var group conf.Group
	for _, partition := range p.SlurmConfig().Partitions {
		nodes := conf.PartitionNodes.Get(p)[partition.PartitionRecord]
		var largest int64
		var spanned []*slurm.Switch
		for index, set := range sets {
			if count := int64(nodes.IntersectionCardinality(set)); count > 0 {
				largest = max(largest, count)
				spanned = append(spanned, roots[index])
			}
		}
		if total := int64(nodes.IntersectionCardinality(connected)); largest < min(total, partition.MaxNodes.Value) {
			group.Add(func() diag.Finding {
				finding := diag.Finding{
					Range: spanned[1].Range,
					Message: fmt.Sprintf("a job of partition %q can have at most %d of its %d nodes, as no switch joins %q and %q",
						partition.Name, largest, total, spanned[0].Name, spanned[1].Name),
					Help: "add a switch with both as its Switches",
				}
				return lint.AddRelated(lint.AddRelated(finding, spanned[0].Range, "the other tree"), partition.Range, "the partition")
			})
		}
	}
	group.Report(p)
}
