// Package selection decides which nodes of an idle partition can hold a job, and what it is allocated on them.
// Its cost depends on the number of node shapes, not of nodes.
package selection

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Job is the size of a request in one partition, with every default applied.
type Job struct {
	Request   *slurm.Request
	Behavior  *config.Behavior
	Partition *config.Partition
	Selection config.Selection

	MinNodes, MaxNodes  int64 // MaxNodes may be slurm.Unlimited
	PrefersMaxNodes     bool  // the request has a node range
	Tasks, TasksPerNode int64 // 0 if unset
	CPUsPerTask         int64
	CPUs, CPUsPerNode   int64 // the minimum in total, and on each node
	HasRaisedCPUs       bool  // MaxMemPerCPU raised CPUsPerNode
	HasRaisedTaskCPUs   bool  // MaxMemPerCPU raised CPUsPerTask for a job with memory per CPU
	WholeNodes          bool

	Memory                   config.MemoryLimit // per CPU or per node; 0 per node is all of it. Range is that of a default.
	CPUsPerGPU, MemoryPerGPU config.Limit       // 0 if unset
	UsesMemoryPerGPU         bool               // MemoryPerGPU replaces Memory
	Gres                     []Gres

	RequiredNodes, ExcludedNodes []string // sorted
	AllowedNodes                 []string // nil allows all
	// AssumesOutages excludes the nodes whose shape has a PossibleOutage, even at submission.
	AssumesOutages bool
}

// EstimateAllocation returns the nodes, CPUs, memory and GRES that slurmctld compares with limits at submission: the
// job's minimums, without rounding to cores or nodes.
func (job *Job) EstimateAllocation() Allocation {
	allocation := Allocation{Nodes: job.MinNodes, CPUs: job.CPUs, Memory: cmp.Or(job.Memory.MiB, job.Partition.FirstNodeMemory) * job.MinNodes}
	if job.UsesMemoryPerGPU {
		allocation.Memory = job.MemoryPerGPU.Value * job.CountGPUs(job.MinNodes)
	} else if job.Memory.Basis == slurm.PerCPU {
		allocation.Memory = job.Memory.MiB * job.CPUs
	}
	allocation.addRequestedGres(job)
	return allocation
}

// HasPartialTaskSet reports whether the job has fewer tasks than its --ntasks-per-node, or else than its --ntasks-per-socket
// or --ntasks-per-core.
func (job *Job) HasPartialTaskSet() bool {
	return job.Tasks > 0 && job.Tasks < cmp.Or(job.TasksPerNode, job.Request.TasksPerSocket, job.Request.TasksPerCore)
}

// RelaxGresOptions returns a copy of the job without the options that tie its tasks and CPUs to its GRES: enforce-binding,
// the CPUs and memory for each GPU, and an --ntasks-per-* above --ntasks. A count for each socket is needed only once on
// each node. If the copy fits no nodes, slurmctld finds none for the job either.
func (job *Job) RelaxGresOptions() *Job {
	relaxed := *job
	relaxed.Request = new(*job.Request)
	relaxed.Request.GresFlag = slurm.DisableBinding
	relaxed.CPUsPerGPU, relaxed.MemoryPerGPU = config.Limit{}, config.Limit{}
	if job.HasPartialTaskSet() {
		relaxed.TasksPerNode, relaxed.CPUsPerNode = 0, job.CPUsPerTask
		relaxed.Request.TasksPerSocket, relaxed.Request.TasksPerCore = 0, 0
	}
	relaxed.Gres = slices.Clone(job.Gres)
	for index := range relaxed.Gres {
		gres := &relaxed.Gres[index]
		gres.PerNode, gres.PerSocket = max(gres.PerNode, gres.PerSocket), 0
	}
	return &relaxed
}

// Gres is what a job needs of one GRES. A count is 0 if unset.
type Gres struct {
	Name, Type                          string
	PerJob, PerNode, PerSocket, PerTask int64
}

// CountTotal returns how many of the GRES job needs in all if it runs on nodeCount nodes.
func (g *Gres) CountTotal(job *Job, nodeCount int64) int64 {
	return max(g.PerJob, g.countPerNode(job)*nodeCount)
}

// countPerNode returns the count that the per-node and per-socket options request on each node, or 0.
func (g *Gres) countPerNode(job *Job) int64 {
	return max(g.PerNode, g.PerSocket*job.Request.SocketsPerNode)
}

// CountGPUs returns the number of GPUs in the job on nodeCount nodes.
func (job *Job) CountGPUs(nodeCount int64) (gpuCount int64) {
	for index := range job.Gres {
		if gres := &job.Gres[index]; gres.Name == "gpu" {
			gpuCount += gres.CountTotal(job, nodeCount)
		}
	}
	return gpuCount
}

// DivideUp returns the quotient, rounded up.
func DivideUp(dividend, divisor int64) int64 { return (dividend + divisor - 1) / divisor }

func roundUp(value, multiple int64) int64 { return DivideUp(value, multiple) * multiple }
