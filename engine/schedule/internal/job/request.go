package job

import (
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
)

// ResourceCount is a number of single-core tasks and the number of nodes that they occupy.
type ResourceCount struct{ Tasks, Nodes int }

// CountSingleNode returns the resources of one node with room for taskCount tasks. A node with no room
// counts as no node.
func CountSingleNode(taskCount int32) ResourceCount {
	return ResourceCount{Tasks: int(taskCount), Nodes: int(min(taskCount, 1))}
}

// Covers reports whether c has at least the tasks and nodes of required.
func (c ResourceCount) Covers(required ResourceCount) bool {
	return c.Tasks >= required.Tasks && c.Nodes >= required.Nodes
}

// Add adds other to c.
func (c *ResourceCount) Add(other ResourceCount) {
	c.Tasks += other.Tasks
	c.Nodes += other.Nodes
}

// Subtract subtracts other from c.
func (c *ResourceCount) Subtract(other ResourceCount) {
	c.Tasks -= other.Tasks
	c.Nodes -= other.Nodes
}

// Request is one part of a node specification.
type Request struct {
	ResourceCount
	TasksPerNode int32
	IsPacked     bool
	Pool         *NodePool
}

// MultiRequest is a node specification with "+". The Job's own request is then the sum of all parts,
// packed onto the union of their pools, which is a necessary condition for the job to start.
type MultiRequest struct {
	Parts          []Request
	PreferredHosts []int32 // hosts named beside a node count: one must be free, and they are allocated first
	IsHostList     bool    // each part is one named host
}

// NodePool is the feasible nodes of a request. Jobs with the same per-node requirements share one.
type NodePool struct {
	Index                  int // numbers the shared pools from 1; 0 for a pool of one job
	Nodes                  nodemask.Mask
	IsWholeCluster         bool            // Nodes is all nodes that are up
	HasStandingReservation bool            // on some of Nodes
	NodeSets               *NodeSets       // nil if neither the job nor NODESETPOLICY has any
	UnreservedCapacity     []ResourceCount // by partition: that of the empty nodes outside permanent reservations
}

// NodeSets are sets of nodes with a common feature. Maui keeps a job within one of them if it can.
type NodeSets struct {
	Listed      []nodemask.Mask // those among which it allocates
	Filtering   []nodemask.Mask // those by which it first narrows the feasible nodes
	IsMandatory bool            // NODESETDELAY is positive; Maui does not read its length
	IsAnyOf     bool            // a job may span the Listed sets
}

// SetRequest replaces the job's request.
func (j *Job) SetRequest(request Request) {
	j.ResourceCount = request.ResourceCount
	j.TasksPerNode = request.TasksPerNode
	j.IsPacked = request.IsPacked
	j.Pool = request.Pool
}

// CloneWithRequest returns a shallow copy of the job that has only the given request, and no MultiRequest.
func (j *Job) CloneWithRequest(request Request) *Job {
	clone := *j
	clone.SetRequest(request)
	clone.MultiRequest = nil
	return &clone
}
