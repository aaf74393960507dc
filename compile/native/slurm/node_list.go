package slurm

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// maxExpandedHostCount bounds the names in all the host lists of a site, and the members of its partitions.
const maxExpandedHostCount = 200 * hostlist.MaxHosts

// expandHosts expands a host list. If it returns false, it has logged why with the status failure, or has set r.err
// for an exceeded limit.
func (r *reader) expandHosts(list string, location diag.Range, failure policy.StatementStatus) (names []string, ok bool) {
	if list != "" && !strings.ContainsAny(list, "[], \t") {
		return []string{list}, true
	}
	hosts, ok := r.iterateHosts(list, location, failure)
	if !ok {
		return nil, false
	}
	for name := range hosts {
		names = append(names, string(name))
	}
	return names, true
}

// iterateHosts returns an iterator over the names of a host list; each name is valid only until the next. If ok is
// false, it has logged why with the status failure, or has set r.err for an exceeded limit.
func (r *reader) iterateHosts(list string, location diag.Range, failure policy.StatementStatus) (names iter.Seq[[]byte], ok bool) {
	names, hostCount, err := hostlist.Iterate(strings.ReplaceAll(list, "-]", "]")) // to Slurm, [1-] is [1]
	if _, isLimit := errors.AsType[diag.LimitError](err); isLimit {
		r.err = fmt.Errorf("%s: %w", location, err)
		return nil, false
	}
	if err != nil {
		r.Report(failure, diag.Finding{Rule: slurmlog.RuleBadValue, Range: location, Message: err.Error(), Help: "write a host list such as node[01-16,20],login"})
		r.AddUnsupported(location, "Slurm refuses this host list")
		return nil, false
	}
	if hasTextAfterRange(list) {
		r.ReportOtherRelease("text after the last range of a host name", "23.11", "", failure, diag.Finding{Rule: slurmlog.RuleNotInRelease, Range: location})
	}
	return names, r.addToHostCount(hostCount, location)
}

// addToHostCount adds count to the number of host names expanded so far. Above maxExpandedHostCount it sets r.err. It
// returns whether r.err is nil.
func (r *reader) addToHostCount(count int, location diag.Range) bool {
	r.records.expandedHostCount += count
	if r.records.expandedHostCount > maxExpandedHostCount && r.err == nil {
		r.err = fmt.Errorf("%s: %w", location, diag.NewLimitError("the host lists of a site may name at most %d hosts in all", maxExpandedHostCount))
	}
	return r.err == nil
}

// hasTextAfterRange reports whether a name in a host list continues after its last bracket, as n[1-2]-ib does.
func hasTextAfterRange(list string) bool {
	for item := range slurmconf.NewSpan(strings.ReplaceAll(list, " ", ","), diag.Range{}).Items() {
		if strings.Contains(item.Text, "]") && !strings.HasSuffix(item.Text, "]") {
			return true
		}
	}
	return false
}

// formatHosts returns names as a compressed host list, truncated for a message.
func formatHosts(names []string) string {
	const maxLength = 80
	return diag.TruncateList(hostlist.Compress(names), maxLength)
}

// nodeSelection is the nodes that a list names.
type nodeSelection struct {
	ordinals  *bitset.BitSet
	members   []slurm.NodeSubset
	undefined []undefinedNames
}

// undefinedNames are the names in one list that are neither nodes nor node sets.
type undefinedNames struct {
	names    []string
	location diag.Range
}

// nodeResolver resolves the node lists of node sets and partitions.
type nodeResolver struct {
	*reader
	index    *slurm.NodeIndex
	nodeSets map[string]*nodeSelection
}

// resolveNodeLists applies the DownNodes lines, sets the members of the node sets and the partitions, and reports
// undefined names.
func (r *reader) resolveNodeLists() {
	r.applyDownNodes()
	resolver := nodeResolver{reader: r, index: r.records.nodeIndex, nodeSets: map[string]*nodeSelection{}}
	r.checkNodeSetNames()
	// slurmctld substitutes the sets in order, so a set may name only a later one.
	selections := make([]*nodeSelection, len(r.cluster.NodeSets))
	for i, set := range slices.Backward(r.cluster.NodeSets) {
		selections[i] = resolver.selectNodes(setting.SlurmNodeSet.Nodes.Find(set.Settings), string(setting.SlurmNodeSet.Feature.Get(set.Settings)), policy.Ignored)
		set.Members = selections[i].members
		resolver.nodeSets[set.Name] = selections[i]
	}
	selectionsByText := map[policy.Text]*nodeSelection{}
	for _, partition := range r.cluster.Partitions {
		key := setting.SlurmPartition.Nodes
		selection := selectionsByText[key.Get(partition.Settings)]
		if selection == nil {
			selection = resolver.selectNodes(key.Find(partition.Settings), "", policy.Refused)
			selectionsByText[key.Get(partition.Settings)] = selection
			r.reportUndefinedNodes("partition "+partition.Name, selection.undefined, policy.Refused)
		}
		partition.Members = selection.members
	}
	for i, set := range r.cluster.NodeSets {
		r.reportUndefinedNodes("node set "+set.Name, selections[i].undefined, policy.Ignored)
	}
}

// selectNodes resolves a Nodes setting, which may be nil, and adds the nodes that have feature, unless that is "". An invalid
// host list is logged with the status failure. The selection counts towards maxExpandedHostCount, so it can set r.err.
func (r nodeResolver) selectNodes(list *policy.Setting, feature string, failure policy.StatementStatus) *nodeSelection {
	selection := &nodeSelection{ordinals: bitset.New(r.index.CountNodes())}
	location := diag.Range{}
	if feature != "" {
		selection.ordinals = r.index.FindFeature(feature)
	}
	switch {
	case r.err != nil, list == nil, strings.Trim(list.Value.String(), ", \t") == "":
	case strings.EqualFold(list.Value.String(), "ALL"):
		selection.ordinals.SetAll()
	default:
		location = list.Range
		if names, ok := r.iterateHosts(list.Value.String(), location, failure); ok {
			r.addNames(selection, names, location)
		}
	}
	selection.members = r.index.SelectOrdinals(selection.ordinals)
	r.addToHostCount(len(r.cluster.Nodes)+int(selection.ordinals.Count()), location.Or(r.includes.main.File.FullRange()))
	return selection
}

// addNames adds to selection the nodes that names select: nodes, node sets and feature{NAME}. Any other NAME{...} goes to
// Cluster.Unsupported. The remaining names go to selection.undefined, to which a node set's own undefined names also move, so
// that they are reported once.
func (r nodeResolver) addNames(selection *nodeSelection, names iter.Seq[[]byte], location diag.Range) {
	var undefined []string
	nextOrdinal := uint(0)
	for host := range names {
		if ordinal, isNode := r.index.FindOrdinal(host, nextOrdinal); isNode {
			selection.ordinals.Set(ordinal)
			nextOrdinal = ordinal + 1
			continue
		}
		name := string(host)
		if set := r.nodeSets[name]; set != nil {
			selection.ordinals.InPlaceUnion(set.ordinals)
			selection.undefined = append(selection.undefined, set.undefined...)
			set.undefined = nil
		} else if function, argument, isFunction := strings.Cut(name, "{"); isFunction && function == "feature" && r.addToHostCount(len(r.cluster.Nodes), location) {
			r.ReportOtherRelease("feature{}", "24.11", "", policy.Refused, diag.Finding{Rule: slurmlog.RuleNotInRelease, Range: location})
			selection.ordinals.InPlaceUnion(r.index.FindFeature(strings.TrimSuffix(argument, "}")))
		} else if isFunction {
			r.AddUnsupported(location, fmt.Sprintf("the nodes of %.60s depend on the topology", name))
		} else {
			undefined = append(undefined, name)
		}
	}
	if undefined != nil {
		selection.undefined = append(selection.undefined, undefinedNames{names: undefined, location: location})
	}
}

// reportUndefinedNodes reports the names that no NodeName line defines, unless a missing file may define them.
func (r *reader) reportUndefinedNodes(subject string, lists []undefinedNames, status policy.StatementStatus) {
	if r.isIncomplete {
		return
	}
	for _, list := range lists {
		finding := diag.Finding{
			Rule: slurmlog.RuleUndefinedName, Range: list.location, Help: "define the nodes, or remove them from the list",
			Message: fmt.Sprintf("%s names %s, which no NodeName line defines", subject, formatHosts(list.names)),
		}
		if slices.ContainsFunc(list.names, func(name string) bool { return strings.EqualFold(name, "ALL") }) {
			finding.Help = "ALL cannot be combined with other names"
		}
		if status != policy.Refused {
			finding.Severity = diag.Warning
		}
		r.Report(status, finding)
	}
}

// checkNodeSetNames reports a node set that has the name of a node, or of an earlier set.
func (r *reader) checkNodeSetNames() {
	definitions := map[string]diag.Range{}
	for _, set := range r.cluster.NodeSets {
		finding := diag.Finding{Rule: slurmlog.RuleDuplicate, Range: set.Range, Help: "rename the node set"}
		if node := r.records.nodeIndex.FindRecord(set.Name); node != nil {
			finding.Message = fmt.Sprintf("node set %s has the name of a node", set.Name)
			finding.Related = []diag.Related{{Range: node.Range, Message: "the node"}}
			r.ReportIn(slurmlog.SelectReleases("24.11", ""), policy.Refused, finding)
			r.AddUnsupported(set.Range, finding.Message)
		} else if earlier, isDefined := definitions[set.Name]; isDefined {
			finding.Severity = diag.Warning
			finding.Message = fmt.Sprintf("node set %s is defined twice, and partitions get only the first definition", set.Name)
			finding.Related = []diag.Related{{Range: earlier, Message: "the first definition"}}
			r.Report(policy.Ignored, finding)
		} else {
			definitions[set.Name] = set.Range
		}
	}
}

// downNodesLine is one DownNodes line.
type downNodesLine struct {
	hosts    slurmconf.Span
	settings policy.Settings
}

// applyDownNodes moves the nodes that DownNodes lines name to records of their own, with that State and Reason, and rebuilds
// the node index. A line with State=UNKNOWN changes nothing. It reports undefined nodes.
func (r *reader) applyDownNodes() {
	linesByNode := map[string]*downNodesLine{}
	for i := range r.records.downNodes {
		line := &r.records.downNodes[i]
		names, _ := r.expandHosts(line.hosts.Text, line.hosts.Range, policy.Ignored)
		var undefined []string
		for _, name := range names {
			if r.records.nodeIndex.FindRecord(name) == nil {
				undefined = append(undefined, name)
			} else if setting.SlurmDownNodes.State.Get(line.settings) != "UNKNOWN" {
				linesByNode[name] = line
			}
		}
		if undefined != nil {
			r.reportUndefinedNodes("DownNodes", []undefinedNames{{names: undefined, location: line.hosts.Range}}, policy.Ignored)
		}
	}
	if len(linesByNode) == 0 {
		return
	}
	var records []*slurm.NodeRecord
	for _, record := range r.cluster.Nodes {
		parts := map[*downNodesLine]*slurm.NodeRecord{}
		for _, name := range record.Names {
			line := linesByNode[name]
			if parts[line] == nil {
				parts[line] = copyRecord(record, line)
				records = append(records, parts[line])
			}
			parts[line].Names = append(parts[line].Names, name)
		}
		for _, part := range parts {
			selectAddresses(part, record.Names)
		}
	}
	r.cluster.Nodes = records
	r.records.nodeIndex = slurm.NewNodeIndex(records)
}

// selectAddresses narrows the per-node lists of part, such as NodeAddr, to the items of its own nodes. part is a subset
// of a NodeName line whose nodes are names.
func selectAddresses(part *slurm.NodeRecord, names []string) {
	for _, key := range slurm.AddressKeys {
		items, _ := hostlist.Expand(formatAddressList(key, part.Settings))
		if len(items) != len(names) || len(part.Names) == len(names) {
			continue
		}
		var selected []string
		for i, name := range names {
			if len(selected) < len(part.Names) && name == part.Names[len(selected)] {
				selected = append(selected, items[i])
			}
		}
		part.Settings = slices.Clone(part.Settings)
		key.Find(part.Settings).Value = policy.Text(strings.Join(selected, ","))
	}
}

// copyRecord returns a shallow copy of record with nil Names. If line is nil, the copy shares record.Settings. Otherwise it has
// its own Settings, with State=DOWN and then the settings of line, such as State and Reason, applied.
func copyRecord(record *slurm.NodeRecord, line *downNodesLine) *slurm.NodeRecord {
	part := *record
	part.Names = nil
	if line != nil {
		part.Settings = slices.Clone(record.Settings)
		part.Settings.Set(setting.SlurmNode.State.NewSetting(setting.SlurmDownNodes.State.Default, line.hosts.Range))
		for _, item := range line.settings {
			part.Settings.Set(item)
		}
	}
	return &part
}
