package clusterstate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/nodeview"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Node is a node as both daemons report it, with the jobs in its Torque slots.
type Node struct {
	nodeview.View
	Jobs      []policy.NodeJob
	BusyCores int
}

// ListReportingNodes returns the nodes in pbsnodes' output, except those that are down and so have an outdated status.
func (s *State) ListReportingNodes() []Node {
	return slices.DeleteFunc(slices.Clone(s.Nodes), func(node Node) bool {
		return node.Torque == nil || node.Torque.HasState(policy.NodeDown, policy.NodeStateUnknown)
	})
}

// HasBothNodeReports reports whether some node is in the output of both daemons.
func (s *State) HasBothNodeReports() bool {
	return slices.ContainsFunc(s.Nodes, func(node Node) bool { return node.Torque != nil && node.Maui != nil })
}

// IsNodeListPartial reports whether the known nodes appear to be an excerpt: pbsnodes of one node, or a list that lacks a node
// which another output names.
func (s *State) IsNodeListPartial() bool {
	nodes := &s.Cluster.Nodes
	if nodes.Len() == 1 && nodes.All()[0].Range.File == setting.NodeReport.State.GetRange(nodes.All()[0].State).File {
		return true
	}
	return slices.ContainsFunc(s.MauiNodes.Names(), func(host string) bool { return nodes.Get(host) == nil }) ||
		slices.ContainsFunc(s.Jobs.All(), func(job *policy.LiveJob) bool {
			return IsRunning(job) && len(job.Slots) > 0 && nodes.Get(job.Slots[0].Host) == nil
		})
}

// SelectNodes returns those of nodes that are in nodeSet, a set of indexes into Cluster.Nodes.
func (s *State) SelectNodes(nodes []*policy.Node, nodeSet *bitset.BitSet) []*policy.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(node *policy.Node) bool {
		index, found := s.Checker.FindNodeIndex(node.Name)
		return !found || !nodeSet.Test(uint(index))
	})
}

// CountTasks returns how many tasks of chunk Maui can place on a node with slotCount free processors: at most one, unless Maui
// packs such tasks. The result is then slotCount, even if that exceeds chunk.Count.
func (s *State) CountTasks(chunk policy.Chunk, slotCount int) int {
	if maui.CanPackTasks(chunk.PPN, s.Checker.ExactNode) {
		return slotCount
	}
	return min(slotCount/chunk.PPN, 1)
}

type jobOnHost struct{ jobID, host string }

// MOMJobIndex records which jobs each MOM lists in its status.
type MOMJobIndex struct {
	isListed      map[jobOnHost]bool
	firstReporter map[string]*policy.Node // by job ID
}

// IndexMOMJobs reads the job list in the status of each node that is not down.
func (s *State) IndexMOMJobs() MOMJobIndex {
	index := MOMJobIndex{isListed: map[jobOnHost]bool{}, firstReporter: map[string]*policy.Node{}}
	for _, node := range s.ListReportingNodes() {
		reportTime := GetStatusInteger(node.Torque, setting.NodeReport.ReportTime)
		list := string(setting.NodeReport.MOMJobs.Get(node.Torque.State))
		for fullID := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ' ' || r == ',' }) {
			id := policy.TrimServerName(fullID)
			index.isListed[jobOnHost{jobID: id, host: node.Name}] = true
			if first := index.firstReporter[id]; first == nil || reportTime < GetStatusInteger(first, setting.NodeReport.ReportTime) {
				index.firstReporter[id] = node.Torque
			}
		}
	}
	return index
}

// IsListed reports whether the MOM of host lists the job in its status.
func (index MOMJobIndex) IsListed(jobID, host string) bool {
	return index.isListed[jobOnHost{jobID: jobID, host: host}]
}

// GetFirstReporter returns the node with the oldest rectime among those whose MOM lists the job, or nil.
func (index MOMJobIndex) GetFirstReporter(jobID string) *policy.Node {
	return index.firstReporter[jobID]
}

// ListNodeNames returns the name of each of nodes.
func ListNodeNames(nodes []*policy.Node) []string {
	var names []string
	for _, node := range nodes {
		names = append(names, node.Name)
	}
	return names
}

// GetNote returns the node's note attribute on one line, or "". It does not redact secrets.
func GetNote(node *policy.Node) string {
	note := cmp.Or(setting.Node.Note.Get(node.State), setting.Node.Note.Get(node.Settings))
	return strings.Join(strings.Fields(string(note)), " ")
}

// DescribeNotes returns a line for each distinct note attribute of nodes, with the nodes that have it. It redacts secrets.
func DescribeNotes(nodes []*policy.Node) []string {
	var notes []string
	hostsByNote := map[string][]string{}
	for _, node := range nodes {
		if note := GetNote(node); note != "" {
			notes = append(notes, note)
			hostsByNote[note] = append(hostsByNote[note], node.Name)
		}
	}
	var lines []string
	for _, note := range policy.Deduplicate(notes) {
		lines = append(lines, fmt.Sprintf("note on %s: %q", hostlist.Compress(hostsByNote[note]), secret.Redact(note)))
	}
	return lines
}

// GetStatusInteger returns an integer item of a node's status attribute, or -1.
func GetStatusInteger(node *policy.Node, item setting.Key[policy.Text]) int64 {
	value, err := strconv.ParseInt(string(item.Get(node.State)), 10, 64)
	if err != nil {
		return -1
	}
	return value
}

// GetStatusMegabytes returns a size item of a node's status attribute, or 0.
func GetStatusMegabytes(node *policy.Node, item setting.Key[policy.Text]) int64 {
	value, _ := job.ParseReportedResource("mem", string(item.Get(node.State)))
	size, _ := value.(policy.Size)
	return size.MB()
}
