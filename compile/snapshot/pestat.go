package snapshot

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// The columns of pestat. Pairs of a job ID and a user follow the last one.
const (
	pestatStateColumn    = 1
	pestatLoadColumn     = 2
	pestatPhysmemColumn  = 3
	pestatCPUsColumn     = 4
	pestatTotmemColumn   = 5
	pestatResidentColumn = 6
	pestatTasksColumn    = 8
)

// maxTaskCount is more than the slots of any node.
const maxTaskCount = 1 << 14

// isPestatRow reports whether words are a node's row. pestat marks an abnormal value with "*".
func isPestatRow(words []string) bool {
	getCell := func(column int) string { return strings.Trim(words[column], "*") }
	return len(words) > pestatTasksColumn && parseDecimal(getCell(pestatLoadColumn)) >= 0 &&
		parseCount(getCell(pestatPhysmemColumn)) >= 0 && parseCount(getCell(pestatTotmemColumn)) >= 0
}

// readPestat converts each row to the pbsnodes report that it summarizes, unless pbsnodes has reported that node, and marks the
// cluster's nodes and their status as loaded. It creates nodes only if the cluster has none; otherwise it skips the rows of
// unknown nodes.
func (r *stateReader) readPestat(file *diag.File) {
	definesNodes := r.cluster.Nodes.Len() == 0
	for line := range file.Lines() {
		cells := line.FieldsAny(" \t*")
		if !isPestatRow(strings.Fields(strings.ReplaceAll(line.Text(), "*", " "))) || len(cells) <= pestatTasksColumn {
			continue
		}
		node := r.cluster.Nodes.Get(cells[0].Text())
		if node == nil && definesNodes {
			node = &policy.Node{Name: cells[0].Text(), Range: cells[0]}
			cpuCount := max(parseCount(cells[pestatCPUsColumn].Text()), 1)
			node.Set(setting.Node.NP.NewSetting(policy.Int(cpuCount), cells[pestatCPUsColumn]))
			r.cluster.Nodes.Put(node.Name, node)
		}
		if node != nil && !setting.NodeReport.State.IsSet(node.State) {
			r.cluster.LoadedComponents |= policy.NodeStatusComponent | policy.NodesComponent
			applyPestatRow(node, cells)
		}
	}
}

// applyPestatRow sets the node's state, load, memory and jobs from a pestat row, and its Memory if that is unset.
func applyPestatRow(node *policy.Node, cells []diag.Range) {
	setState := func(key setting.Key[policy.Text], value string, column int) {
		if value != "" {
			node.State.Set(key.NewSetting(policy.Text(value), cells[column]))
		}
	}
	formatKilobytes := func(megabytes int) string { return strconv.Itoa(megabytes<<10) + "kb" }
	physical := parseCount(cells[pestatPhysmemColumn].Text())
	total := parseCount(cells[pestatTotmemColumn].Text())
	setState(setting.NodeReport.State, string(expandPestatState(cells[pestatStateColumn].Text())), pestatStateColumn)
	setState(setting.NodeReport.Load, cells[pestatLoadColumn].Text(), pestatLoadColumn)
	setState(setting.NodeReport.CPUCount, cells[pestatCPUsColumn].Text(), pestatCPUsColumn)
	if total > 0 { // a node that is down has a row of zeros
		resident, _ := strconv.Atoi(cells[pestatResidentColumn].Text())
		setState(setting.NodeReport.PhysicalMemory, formatKilobytes(physical), pestatPhysmemColumn)
		setState(setting.NodeReport.TotalMemory, formatKilobytes(total), pestatTotmemColumn)
		setState(setting.NodeReport.AvailableMemory, formatKilobytes(max(total-resident, 0)), pestatResidentColumn)
	}
	taskCount := min(parseCount(cells[pestatTasksColumn].Text()), maxTaskCount)
	setState(setting.NodeReport.Jobs, formatJobsAttribute(cells[pestatTasksColumn+1:], taskCount), pestatTasksColumn)
	if node.Memory.Count == 0 {
		node.Memory = policy.Size{Count: uint64(max(physical, 0)), Unit: policy.MiB}
		node.MemoryRange = cells[pestatPhysmemColumn]
	}
}

// expandPestatState returns the state of pbsnodes that pestat abbreviates, such as offline for "offl".
func expandPestatState(abbreviation string) policy.NodeState {
	switch abbreviation {
	case "offl":
		return policy.NodeOffline
	case "excl":
		return policy.NodeJobExclusive
	case "UNKN":
		return policy.NodeStateUnknown
	}
	return policy.NodeState(abbreviation)
}

// formatJobsAttribute returns a node's jobs attribute in pbsnodes' format. pestat does not say which job each
// task belongs to, so the tasks are assigned round-robin.
func formatJobsAttribute(idsAndUsers []diag.Range, taskCount int) string {
	var ids, slots []string
	for i := 0; i+1 < len(idsAndUsers); i += 2 {
		if idsAndUsers[i+1].Text() != "NONE" {
			ids = append(ids, idsAndUsers[i].Text())
		}
	}
	for slot := 0; slot < taskCount && len(ids) > 0; slot++ {
		slots = append(slots, fmt.Sprintf("%d/%s", slot, ids[slot%len(ids)]))
	}
	return strings.Join(slots, ", ")
}
