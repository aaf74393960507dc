package policy

import (
	"slices"
	"strconv"
	"strings"
)

// NodeState is one item of the state attribute that pbsnodes prints. A node can have several, as in "down,offline".
type NodeState string

// The node states of Torque.
const (
	NodeFree         NodeState = "free" // at least one slot is free
	NodeBusy         NodeState = "busy" // the load is above the MOM's $max_load
	NodeJobExclusive NodeState = "job-exclusive"
	NodeJobSharing   NodeState = "job-sharing"
	NodeReserve      NodeState = "reserve"
	NodeOffline      NodeState = "offline"
	NodeDown         NodeState = "down"
	NodeStateUnknown NodeState = "state-unknown"
	NodeUnknown      NodeState = "unknown"
)

// MauiNodeState is a node state as diagnose -n and checknode print it.
type MauiNodeState string

// The node states of Maui.
const (
	MauiNodeIdle     MauiNodeState = "Idle"
	MauiNodeRunning  MauiNodeState = "Running" // some processors are in use
	MauiNodeBusy     MauiNodeState = "Busy"    // all processors are in use
	MauiNodeDraining MauiNodeState = "Draining"
	MauiNodeDrained  MauiNodeState = "Drained"
	MauiNodeDown     MauiNodeState = "Down"
)

// IsInUse reports whether the state is Running or Busy.
func (s MauiNodeState) IsInUse() bool { return s == MauiNodeRunning || s == MauiNodeBusy }

// IsOutOfService reports whether the state is Down, Drained or Draining, in which Maui starts no job on the node.
func (s MauiNodeState) IsOutOfService() bool {
	return s == MauiNodeDown || s == MauiNodeDrained || s == MauiNodeDraining
}

// NodeJob is a job that occupies slots on a node.
type NodeJob struct {
	Job   string // the job ID without the server name
	Cores int
}

// ListJobs parses the node's jobs attribute: "0/7.head,1/7.head", or with ranges, "0-1,4/7.head". It returns one entry for each
// job, in order of first occurrence. Each holds the job's total number of slots.
func (n *Node) ListJobs() []NodeJob {
	var jobs []NodeJob
	indexByID := map[string]int{}
	slotCount := 0 // of the ranges since the last job ID
	for item := range strings.FieldsFuncSeq(n.State.Text("jobs"), func(r rune) bool { return r == ',' || r == ' ' }) {
		indexRange, id, hasID := strings.Cut(item, "/")
		slotCount += countSlots(indexRange)
		if !hasID {
			continue
		}
		id = TrimServerName(id)
		if _, found := indexByID[id]; !found {
			indexByID[id] = len(jobs)
			jobs = append(jobs, NodeJob{Job: id})
		}
		jobs[indexByID[id]].Cores += slotCount
		slotCount = 0
	}
	return jobs
}

// BusyCores returns the number of the node's slots that pbs_server has assigned to jobs.
func (n *Node) BusyCores() int {
	cores := 0
	for _, job := range n.ListJobs() {
		cores += job.Cores
	}
	return cores
}

// HasState reports whether the node's state attribute contains any of states.
func (n *Node) HasState(states ...NodeState) bool {
	for state := range strings.SplitSeq(n.State.Text("state"), ",") {
		if slices.Contains(states, NodeState(strings.TrimSpace(state))) {
			return true
		}
	}
	return false
}

// IsOutOfService reports whether the node is down, offline or in an unknown state, so that Torque starts no job on it.
func (n *Node) IsOutOfService() bool {
	return n.HasState(NodeDown, NodeOffline, NodeStateUnknown, NodeUnknown)
}

// IsUnavailable reports whether Maui starts no job on the node until its state changes: it is out of
// service or reserved in Torque, or its MOM's health check script reports an error.
func (n *Node) IsUnavailable() bool {
	return n.IsOutOfService() || n.HasState(NodeReserve) || strings.HasPrefix(n.State.Text("status.message"), "ERROR:")
}

// Load returns the loadave value of the node's status attribute, and whether the MOM reported one.
func (n *Node) Load() (float64, bool) {
	load, err := strconv.ParseFloat(n.State.Text("status.loadave"), 64)
	return load, err == nil
}

// NodeMOMListNotSent is the state of a new node in Torque 5.1 and later. pbs_server clears it together with offline.
const NodeMOMListNotSent NodeState = "MOM-list-not-sent"

// IsMarkedOffline reports whether a node's state attribute contains offline, without MOM-list-not-sent. With the latter, the
// node is new and pbs_server clears both itself.
func IsMarkedOffline(state string) bool {
	return strings.Contains(state, string(NodeOffline)) && !strings.Contains(state, string(NodeMOMListNotSent))
}
