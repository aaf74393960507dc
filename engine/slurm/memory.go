package slurm

import (
	"cmp"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/engine/slurm/selection"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// applyMemoryMaximum enforces the partition's MaxMemPerCPU by raising the CPU counts of job and lowering its memory per CPU. It
// returns a refusal if job exceeds MaxMemPerNode. A job without an amount of memory counts as using all of the partition's
// first node.
func (e *evaluation) applyMemoryMaximum(job *selection.Job) *refusal {
	partition := job.Partition
	maximum, memory := partition.MaxMemory, cmp.Or(job.Memory.MiB, partition.FirstNodeMemory)
	isPerCPU := job.Memory.Basis == slurm.PerCPU
	switch {
	case maximum.Basis == slurm.PerCPU && isPerCPU:
		if factor := selection.DivideUp(memory, maximum.MiB); factor > 1 {
			job.CPUsPerTask *= factor
			job.HasRaisedTaskCPUs = true
			job.Memory.MiB = selection.DivideUp(memory, factor)
			if job.Tasks > 0 {
				job.CPUs = job.Tasks * job.CPUsPerTask
			} else {
				job.CPUsPerNode = job.CPUsPerTask
			}
		}
	case maximum.Basis == slurm.PerCPU:
		raiseCPUsPerNode(job, selection.DivideUp(memory, maximum.MiB))
	case maximum.Basis == slurm.PerNode:
		if isPerCPU {
			memory *= e.estimateCPUsPerNode(job)
		}
		if memory > maximum.MiB {
			refused := newRefusal(errorMemory, reason.AboveMax, maximum.Range, "the job needs %d MiB of memory on each node, above MaxMemPerNode=%d", memory, maximum.MiB)
			refused.slurmReason, refused.partition = "MaxMemPerLimit", partition
			return refused.forOption("memory")
		}
	}
	return nil
}

// mayLackRaisedCPUs reports whether slurmctld may fail to place the --ntasks-per-node of job on nodeCount nodes. When
// MaxMemPerCPU raises the CPUs of each task, slurmctld leaves the minimum for each node as it was. So a node can get too
// few CPUs: under CR_Socket, or if the job has more nodes than its tasks fill.
func mayLackRaisedCPUs(job *selection.Job, nodeCount int64) bool {
	return job.HasRaisedTaskCPUs && job.TasksPerNode > 1 && !job.WholeNodes && nodeCount > 1 &&
		(job.Selection.Unit == config.Socket || nodeCount*job.TasksPerNode > job.Tasks)
}

// estimateCPUsPerNode returns the number of CPUs by which slurmctld multiplies --mem-per-cpu to compare it with
// MaxMemPerNode. For a job that gets whole nodes, that is the CPUs of the partition's largest node.
func (e *evaluation) estimateCPUsPerNode(job *selection.Job) (cpuCount int64) {
	if e.request.Sharing == slurm.Exclusive || job.Partition.IsExclusive ||
		job.Selection.Unit == config.Node && e.isQueued && !e.behavior.Consult(config.CountsRequestedCPUsUnderLinear) {
		for _, group := range job.Partition.Groups {
			cpuCount = max(cpuCount, int64(group.CPUs))
		}
		return cpuCount
	}
	taskCount := max(job.TasksPerNode, 1)
	if e.size.maxNodes > 0 {
		taskCount = max(taskCount, selection.DivideUp(job.Tasks, e.size.maxNodes))
	}
	return max(taskCount*job.CPUsPerTask, job.CPUsPerNode)
}

// raiseCPUsPerNode raises job.CPUsPerNode to at least cpuCount, and adjusts CPUsPerTask and CPUs so that the tasks use
// those CPUs.
func raiseCPUsPerNode(job *selection.Job, cpuCount int64) {
	if job.CPUsPerNode >= cpuCount {
		return
	}
	job.CPUsPerNode, job.CPUs, job.HasRaisedCPUs = cpuCount, max(job.CPUs, cpuCount), true
	switch {
	case job.TasksPerNode > 0:
		job.CPUsPerTask = selection.DivideUp(cpuCount, job.TasksPerNode)
		job.CPUsPerNode = job.CPUsPerTask * job.TasksPerNode
	case !job.Behavior.Consult(config.SpreadsRaisedCPUsOverTasks):
	case job.Tasks > 0:
		job.CPUsPerTask = selection.DivideUp(cpuCount*job.MinNodes, job.Tasks)
		job.CPUsPerNode = job.CPUsPerTask * job.Tasks / job.MinNodes
		job.CPUs = job.CPUsPerNode
	default:
		job.CPUsPerTask = max(job.CPUsPerTask, cpuCount)
	}
}
