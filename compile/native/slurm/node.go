package slurm

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// addNodes adds the nodes of a NodeName line, with the current defaults applied, checks their addresses and processor counts,
// and resets invalid CoreSpecCount and MemSpecLimit values. A name that is already defined keeps its first definition. ALL or
// an invalid host list is logged and adds no node; the latter also marks the site as incomplete.
func (r *reader) addNodes(hosts slurmconf.Span, settings policy.Settings) {
	if strings.EqualFold(hosts.Text, "ALL") {
		r.Report(policy.Refused, diag.Finding{Rule: slurmlog.RuleBadValue, Range: hosts.Range, Message: "ALL is reserved, and cannot name a node", Help: "write NodeName=DEFAULT to set defaults"})
		return
	}
	r.resolveFeatureKey(&settings)
	settings = r.records.nodeDefaults.applyTo(settings)
	r.resolveAliases(schema.SlurmNode, &settings)
	names, ok := r.expandHosts(hosts.Text, hosts.Range, policy.Refused)
	if !ok {
		r.isIncomplete = true
		return
	}
	r.checkHostCounts(settings, len(names))
	record := slurm.NewNodeRecord(names, hosts.Range, settings)
	index := r.records.nodeIndex
	if duplicates := index.Add(record); duplicates != nil {
		r.reportDuplicate("node "+formatHosts(duplicates), hosts.Range, index.FindRecord(duplicates[0]).Range, "define each node once; a node may be in several partitions")
	}
	if index.CountNodes() > hostlist.MaxHosts {
		r.err = fmt.Errorf("%s: %w", hosts.Range, hostlist.ErrTooManyNodes)
	}
	if len(record.Names) > 0 {
		r.cluster.Nodes = append(r.cluster.Nodes, record)
		r.checkLayout(record)
		r.correctSpecializedResources(record)
	}
}

// resolveFeatureKey renames Feature to Features on one line. Unlike any other old name, it wins if both are set.
func (r *reader) resolveFeatureKey(settings *policy.Settings) {
	const oldName = "Feature"
	key := setting.SlurmNode.Features
	if !settings.Has(oldName) {
		return
	}
	if ignored := key.Find(*settings); ignored != nil {
		r.reportOverridden(ignored, settings.Find(oldName))
		settings.Unset(key.Name)
	}
	settings.Find(oldName).Name = key.Name
}

// checkHostCounts reports a list of addresses, host names or ports that is invalid, or has neither one item nor one for each
// node. It also reports a single Port outside 1 to 65535.
func (r *reader) checkHostCounts(settings policy.Settings, nodeCount int) {
	if port, isSet := setting.SlurmNode.Port.Lookup(settings); isSet && !strings.ContainsAny(string(port), "[,-") {
		if number, err := strconv.ParseUint(string(port), 10, 16); err != nil || number == 0 {
			r.Report(policy.Refused, diag.Finding{
				Rule: slurmlog.RuleBadValue, Range: setting.SlurmNode.Port.GetRange(settings), Message: fmt.Sprintf("Port=%.60s is not a port", port), Help: "write a number from 1 to 65535",
			})
		}
	}
	for _, key := range slurm.AddressKeys {
		list := formatAddressList(key, settings)
		if !strings.ContainsAny(list, "[,") {
			continue
		}
		if items, ok := r.expandHosts(list, key.GetRange(settings), policy.Refused); ok && len(items) > 1 && len(items) != nodeCount {
			r.Report(policy.Refused, diag.Finding{
				Rule: slurmlog.RuleBadValue, Range: key.GetRange(settings), Help: "list one for each node",
				Message: fmt.Sprintf("%s has %d items for %s", key.Name, len(items), diag.FormatCount(nodeCount, "node")),
			})
		}
	}
}

// formatAddressList returns the value of one of slurm.AddressKeys as a host list.
func formatAddressList(key setting.Key[policy.Text], settings policy.Settings) string {
	list := string(key.Get(settings))
	if key == setting.SlurmNode.Port && strings.ContainsAny(list, ",-") && list[0] != '[' {
		return "[" + list + "]"
	}
	return list
}

// checkLayout reports the counts of a node's processors that slurmctld replaces.
func (r *reader) checkLayout(record *slurm.NodeRecord) {
	keys := &setting.SlurmNode
	layout := record.Layout
	for _, key := range []setting.Key[policy.Int]{keys.Boards, keys.Sockets, keys.SocketsPerBoard, keys.CoresPerSocket, keys.ThreadsPerCore, keys.CPUs} {
		if count, isSet := key.Lookup(record.Settings); isSet && count == 0 {
			r.reportReset(key.Find(record.Settings), "is invalid, so slurmctld uses 1", "write the count that slurmd -C prints")
		}
	}
	if sockets := keys.Sockets.Find(record.Settings); sockets != nil && keys.SocketsPerBoard.IsSet(record.Settings) {
		r.reportOverridden(sockets, keys.SocketsPerBoard.Find(record.Settings))
	}
	if int(keys.Boards.Get(record.Settings)) > layout.Sockets {
		r.reportReset(keys.Boards.Find(record.Settings), fmt.Sprintf("exceeds Sockets=%d, so slurmctld uses 1", layout.Sockets), "write SocketsPerBoard in place of Sockets")
	}
	if count := keys.CPUs.Get(record.Settings); count > 0 && int(count) != layout.CPUs {
		r.reportReset(keys.CPUs.Find(record.Settings),
			fmt.Sprintf("counts neither the sockets, the cores nor the threads of Sockets=%d CoresPerSocket=%d ThreadsPerCore=%d, so slurmctld uses CPUs=%d",
				layout.Sockets, layout.CoresPerSocket, layout.ThreadsPerCore, layout.CPUs),
			"copy the values that slurmd -C prints on the node")
	}
}

// checkSocketCPUs reports, once for each source range, a node with multi-core sockets whose CPUs counts its sockets.
// select/cons_res and select/cons_tres refuse that in Slurm 22.05.
func (r *reader) checkSocketCPUs(record *slurm.NodeRecord) {
	plugin, _ := setting.Slurm.SelectType.Lookup(r.cluster.Parameters)
	location := setting.SlurmNode.CPUs.GetRange(record.Settings)
	if layout := record.Layout; layout.CPUs == layout.Sockets && layout.CoresPerSocket > 1 && strings.HasPrefix(string(plugin), "select/cons_") && !r.isReported[location] {
		r.isReported[location] = true
		r.ReportIn(slurmlog.SelectReleases("", "22.05"), policy.Refused, diag.Finding{
			Rule: slurmlog.RuleBadValue, Range: location, Help: "copy the values that slurmd -C prints on the node",
			Message: fmt.Sprintf("CPUs=%d counts the node's sockets, and in this release %s needs its cores or its threads", layout.CPUs, plugin),
		})
	}
}

// correctSpecializedResources resets in record.Settings, and reports, the resources kept for the system that slurmctld
// replaces: a CoreSpecCount beside CpuSpecList, and a CoreSpecCount or MemSpecLimit that leaves nothing for jobs.
func (r *reader) correctSpecializedResources(record *slurm.NodeRecord) {
	keys := &setting.SlurmNode
	coreCount := record.Layout.Sockets * record.Layout.CoresPerSocket
	if reserved := keys.CoreSpecCount.Find(record.Settings); reserved != nil {
		switch count := keys.CoreSpecCount.Get(record.Settings); {
		case count > 0 && keys.CpuSpecList.IsSet(record.Settings):
			r.reportOverridden(reserved, keys.CpuSpecList.Find(record.Settings))
			reserved.Value = policy.Int(0)
		case int(count) >= coreCount:
			r.reportReset(reserved, fmt.Sprintf("is not below the node's %s, so slurmctld uses 1", diag.FormatCount(coreCount, "core")), "keep fewer cores for the system")
			reserved.Value = policy.Int(1)
		}
	}
	if limit := keys.MemSpecLimit.Get(record.Settings); limit > 0 && int64(limit) >= record.RealMemory {
		reserved := keys.MemSpecLimit.Find(record.Settings)
		r.reportReset(reserved, fmt.Sprintf("is not below RealMemory=%d, so slurmctld uses 0", record.RealMemory), "write the megabytes to keep for the system, not those for jobs")
		reserved.Value = policy.Int(0)
	}
}

// reportReset logs, once for each source range, that slurmctld replaces the value of item. predicate completes the
// message after "KEY=VALUE".
func (r *reader) reportReset(item *policy.Setting, predicate, help string) {
	if !r.isReported[item.Range] {
		r.isReported[item.Range] = true
		r.Report(policy.Misread, diag.Finding{Rule: slurmlog.RuleNodeReset, Range: item.Range, Message: fmt.Sprintf("%s=%s %s", item.Name, item.Value, predicate), Help: help})
	}
}
