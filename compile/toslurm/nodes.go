package toslurm

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

const (
	ruleNodes            = "slurm-nodes"
	noteNoMauiPartitions = "Slurm's partitions are queues, and it has nothing like Maui's: a job may span them."
	// placeholderMemory is the RealMemory, in MiB, if no node's memory is known. It is large enough to reject no job.
	placeholderMemory = 4 << 20
)

// hostDeclaration is the nodes or host declaration that describes some hosts.
type hostDeclaration struct {
	*policy.Hardware
	subject migrationlog.Subject
	source  diag.Range
}

// getUsableMemory returns a node's memory, in MiB, less a margin of 3% plus 256 MiB, or of 10% if that is smaller.
// Slurm drains a node that reports less than its RealMemory, and a kernel reports 2% to 5% less than the installed
// size.
func getUsableMemory(memory int64) int64 { return memory - min(memory*3/100+256, memory/10) }

// lowerNodes groups the hosts with identical settings into l.Output.Nodes, one group for each NodeName line, and fills
// l.groupByHost and l.declarations. It reports and omits a host whose name Slurm cannot hold, and reports a site without nodes.
// Except under slurm_mapping = direct, it also lowers RealMemory by getUsableMemory, sets GresTypes if there are GPUs, moves
// localhost last and calls lowerMemory.
func (l *lowering) lowerNodes() {
	l.groupByHost = make(map[string]*slurm.NodeGroup, len(l.Maui.Nodes))
	l.declarations = map[*slurm.NodeGroup]hostDeclaration{}
	declarationByHost := l.lowerHostDeclarations()
	computeWeight := l.lowerNodeWeights()
	type groupKey struct {
		hardware *policy.Hardware
		settings string
	}
	groupsByKey := map[groupKey]*slurm.NodeGroup{}
	for i, host := range l.Native.Nodes.All() {
		node := &l.Maui.Nodes[i]
		declaration := declarationByHost[host.Name]
		if !slurm.IsSafeName(host.Name) || strings.EqualFold(host.Name, "default") || strings.EqualFold(host.Name, "all") {
			l.Findings = append(l.Findings, diag.Errorf(ruleNodes, host.Range, "Slurm cannot have a node named %q", host.Name))
			l.GetSubject("nodes", host.Class).MarkLost("hosts", "Slurm cannot hold the name of one of them.")
			continue
		}
		group := &slurm.NodeGroup{
			Class:      host.Class,
			CPUs:       max(node.Cores, 1),
			GPUs:       int(setting.Node.Gpus.Get(host.Settings)),
			RealMemory: getUsableMemory(node.Memory),
			Weight:     computeWeight(node),
		}
		if l.IsDirect {
			group.RealMemory = node.Memory
		}
		if group.GPUs > 0 {
			group.GPUType = string(declaration.GPUType.Value)
			declaration.subject.MarkCarried("gpu_type", "Gres")
		}
		for _, feature := range node.Features {
			group.Features = policy.AppendUnique(group.Features, slurm.SanitizeName(feature))
			if !slurm.IsSafeName(feature) {
				declaration.subject.MarkApproximated(declaration.subject.ResolveKey("features", "torque.properties"), "", `A feature has "_" for each character that Slurm would misread.`)
			}
		}
		group.DrainReason = lowerNodeState(host, declaration.subject)
		key := groupKey{hardware: declaration.Hardware, settings: fmt.Sprint(*group)}
		if groupsByKey[key] == nil {
			groupsByKey[key] = group
			l.declarations[group] = declaration
			l.Output.Nodes = append(l.Output.Nodes, group)
		}
		groupsByKey[key].Hosts = append(groupsByKey[key].Hosts, host.Name)
		l.groupByHost[host.Name] = groupsByKey[key]
		l.GetSubject(string(schema.NodeCfg), host.Name).MarkCarried("maui.FEATURES", "Features")
		l.GetSubject(string(schema.NodeCfg), host.Name).MarkLost("maui.PARTITION", noteNoMauiPartitions)
		if group.GPUs > 0 && !l.IsDirect && !l.RawBlocks.HasKey("slurm.GresTypes") {
			l.SetParameter("GresTypes", "gpu", setting.Node.Gpus.GetRange(host.Settings), "")
		}
	}
	if len(l.Output.Nodes) == 0 {
		f := diag.Errorf(ruleNodes, l.Intent.Site.Range, "the site has no nodes, and Slurm does not start without any")
		f.Help = "add the nodes file or the output of pbsnodes -a, or declare nodes in the policy"
		l.Findings = append(l.Findings, f)
		return
	}
	if l.IsDirect {
		return
	}
	// If localhost is the first node, slurmctld reports the second as a duplicate and exits.
	if group := l.groupByHost["localhost"]; group != nil {
		group.Hosts = append(slices.DeleteFunc(group.Hosts, func(host string) bool { return host == "localhost" }), "localhost")
		l.Output.Nodes = append(slices.DeleteFunc(l.Output.Nodes, func(other *slurm.NodeGroup) bool { return other == group }), group)
	}
	l.lowerMemory()
}

// lowerHostDeclarations logs the keys of every nodes and host declaration, and returns the declaration of each host by
// the host's name. A host declaration takes precedence over the host's class.
func (l *lowering) lowerHostDeclarations() map[string]hostDeclaration {
	declarationByHost := map[string]hostDeclaration{}
	addDeclaration := func(declaration hostDeclaration, hosts policy.List) {
		for _, host := range hosts {
			declarationByHost[host] = declaration
		}
		owner := declaration.subject
		owner.MarkCarried("", "NodeName")
		owner.MarkCarried("hosts", "NodeName")
		owner.MarkCarried(owner.ResolveKey("cores", "torque.np"), "CPUs")
		owner.MarkCarried(owner.ResolveKey("features", "torque.properties"), "Features")
		owner.MarkCarried("maui.FEATURES", "Features")
		owner.MarkCarried("class_feature", "Features")
		owner.MarkCarried("dedicated", "the Nodes of each partition")
		if l.IsDirect {
			owner.MarkCarried("gpus", "Gres")
			owner.MarkCarried("memory", "RealMemory")
		} else {
			owner.MarkApproximated(owner.ResolveKey("gpus", "torque.gpus"), "Gres", "A job gets a GPU only if it asks, with --gres=gpu:N. gres.conf takes them to be NVIDIA's.")
			owner.MarkApproximated("memory", "RealMemory", fmt.Sprintf(
				"Jobs can have %d MiB of it, since Slurm drains a node that reports less than its RealMemory.", getUsableMemory(declaration.Memory.Value.MB())))
		}
		owner.MarkLost("partition", noteNoMauiPartitions)
		for _, setting := range declaration.Raw.Slurm { // even if host declarations override every host of the class
			owner.MarkCarried("slurm."+setting.Name, setting.Name)
		}
	}
	for _, class := range l.Intent.Classes.All() {
		addDeclaration(hostDeclaration{Hardware: &class.Hardware, subject: l.GetSubject("nodes", class.Name), source: class.Range}, class.Hosts.Value)
	}
	for _, host := range l.Intent.Hosts {
		name := "host " + lang.Quote(hostlist.Compress(host.Hosts.Value))
		addDeclaration(hostDeclaration{Hardware: &host.Hardware, subject: l.GetSubjectByLabel(name), source: host.Hosts.Range}, host.Hosts.Value)
	}
	return declarationByHost
}

// lowerNodeWeights logs the priority or speed keys that become Weight, and returns the function that computes a node's
// Weight: its rank from 1, best first, or 0 unless NODEALLOCATIONPOLICY ranks nodes by a static property.
func (l *lowering) lowerNodeWeights() func(*maui.Node) int64 {
	var key string
	var rank func(*maui.Node) float64
	formula, _ := setting.NodeCfg.PriorityF.Lookup(l.Native.Maui.GetSettings(schema.NodeCfg, policy.Default))
	switch choice := l.Native.Maui.Parameters.Text(setting.Maui.NodeAllocationPolicy.Name); {
	case choice == "MINRESOURCE":
		rank = func(n *maui.Node) float64 { return float64(n.Cores)*1e9 + float64(n.Memory) }
	case choice == "FASTEST":
		key = "speed"
		rank = func(n *maui.Node) float64 {
			return -float64(n.Settings.GetOrDefault(setting.NodeCfg.Speed.Name, policy.Float(1)))
		}
	case choice == "PRIORITY" && (formula == nil || formula.String() == "PRIORITY"):
		key = "priority"
		rank = func(n *maui.Node) float64 { return -float64(setting.NodeCfg.Priority.Get(n.Settings)) }
	default:
		return func(*maui.Node) int64 { return 0 }
	}
	for _, entry := range l.Entries {
		if key != "" && entry.Key == key && (strings.HasPrefix(entry.Subject, "nodes ") || strings.HasPrefix(entry.Subject, "host ")) {
			l.GetSubjectByLabel(entry.Subject).MarkCarried(key, "Weight")
		}
	}
	ranks := make([]float64, len(l.Maui.Nodes))
	for i := range ranks {
		ranks[i] = rank(&l.Maui.Nodes[i])
	}
	slices.Sort(ranks)
	ranks = slices.Compact(ranks)
	return func(n *maui.Node) int64 {
		i, _ := slices.BinarySearch(ranks, rank(n))
		return int64(i + 1)
	}
}

// lowerMemory sets SelectType. If the memory of any node is known, it makes memory a consumable resource and sets
// DefMemPerCPU. It substitutes a RealMemory, with a warning, for each node whose memory is unknown: without one a node
// has 1 MiB, and every job that requests memory is rejected.
func (l *lowering) lowerMemory() {
	sourceRange := l.Intent.Site.Range
	perCPU := findMinMemoryPerCPU(l.Output.Nodes)
	l.SetParameter("SelectType", "select/cons_tres", sourceRange, "")
	if perCPU == 0 {
		l.SetParameter("SelectTypeParameters", "CR_CPU", sourceRange, "the site does not say how much memory its nodes have")
	} else {
		l.SetParameter("SelectTypeParameters", "CR_CPU_Memory", sourceRange, "")
		if !l.RawBlocks.HasKey("slurm.DefMemPerNode") && !l.RawBlocks.HasKey("slurm.DefMemPerCPU") {
			l.SetParameter("DefMemPerCPU", policy.Int(perCPU).String(), sourceRange, "else a job that asks for no memory takes all the memory of its nodes")
		}
		l.AddRemark("A job that asks for no memory is counted as using its cores' share of a node's. Maui counted none.")
	}
	var unknown []string
	for _, group := range l.Output.Nodes {
		if group.RealMemory > 0 || l.declarations[group].subject.HasKey("slurm.RealMemory") {
			continue
		}
		group.RealMemory = perCPU * int64(group.CPUs)
		if perCPU == 0 {
			group.RealMemory = placeholderMemory
		}
		sourceRange = l.declarations[group].source
		unknown = append(unknown, group.Hosts...)
	}
	if unknown == nil {
		return
	}
	l.SetParameter("SlurmdParameters", "config_overrides", sourceRange, "some RealMemory is a stand-in, for which no node should be drained")
	effect := "they are taken to have the least per core of any other node"
	if perCPU == 0 {
		effect = "Slurm will not count memory, and jobs can overfill a node"
	}
	l.AddRemark("The memory of some nodes is unknown, so " + effect + ". State `memory` for them.")
	l.Findings = append(l.Findings, diag.Finding{
		Rule: ruleNodes, Severity: diag.Warning, Range: sourceRange, Help: "state memory for them, or add the output of pbsnodes -a",
		Message: fmt.Sprintf("the memory of %.60s is unknown, so %s", hostlist.Compress(unknown), effect),
	})
}

// findMinMemoryPerCPU returns the smallest RealMemory per CPU among the nodes, at least 1 MiB. It skips those whose RealMemory
// is 0 or placeholderMemory, and returns 0 if none remains.
func findMinMemoryPerCPU(nodes []*slurm.NodeGroup) int64 {
	minimum := int64(math.MaxInt64)
	for _, group := range nodes {
		if group.RealMemory > 0 && group.RealMemory != placeholderMemory {
			minimum = min(minimum, max(group.RealMemory/int64(group.CPUs), 1))
		}
	}
	if minimum == math.MaxInt64 {
		return 0
	}
	return minimum
}

// lowerNodeState returns the Reason of a node that the policy takes offline, and "" for any other node. The Reason is the
// node's note, or a fixed text if that is empty or unsafe in slurm.conf. It logs the keys state and note.
func lowerNodeState(host *policy.Node, declaration migrationlog.Subject) string {
	if setting.Node.State.Get(host.Settings) != "offline" {
		declaration.MarkCarried("state", "")
		return ""
	}
	declaration.MarkApproximated("state", "State", "slurmctld keeps the state of a node that it already knows: drain such a node with scontrol.")
	note := string(setting.Node.Note.Get(host.Settings))
	isUnsafe := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"#\`, r) }
	if note == "" || strings.ContainsFunc(note, isUnsafe) {
		return "offline in the policy"
	}
	declaration.MarkCarried("note", "Reason")
	return note
}
