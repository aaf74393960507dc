package slurm

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/engine/slurm/selection"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// size is the counts that follow from a request's options, whatever its partition. 0 means unset. Its methods derive
// them, and combine them with a partition's defaults.
type size struct {
	*requestContext
	minNodes, maxNodes               int64
	tasks, tasksPerNode, cpusPerTask int64
	cpus                             int64
	gres                             []selection.Gres
	requiredNodes, excludedNodes     []string // sorted
	allowedNodes                     []string // nil allows all
}

// expandNodes returns the sorted, distinct names of a host list, or nil if it is empty or invalid.
func expandNodes(list string) []string {
	if list == "" {
		return nil
	}
	names, _ := hostlist.Expand(list) // the parser reports an invalid list
	slices.Sort(names)
	return slices.Compact(names)
}

// deriveCounts resets s to the counts of nodes, tasks, CPUs and GRES that sbatch sends for the request. It rejects GRES
// options that contradict them.
func (s *size) deriveCounts() *refusal {
	r := &s.request
	*s = size{
		requestContext: s.requestContext,
		minNodes:       r.MinNodes, maxNodes: max(r.MinNodes, r.MaxNodes), tasks: r.Tasks, tasksPerNode: r.TasksPerNode, cpusPerTask: r.CPUsPerTask,
		requiredNodes: expandNodes(r.NodeList), excludedNodes: expandNodes(r.ExcludeNodes),
	}
	s.minNodes = cmp.Or(s.minNodes, int64(len(s.requiredNodes)))
	taskEstimate := cmp.Or(s.tasks, 1)
	switch isFixed := s.maxNodes <= s.minNodes; {
	case s.tasks > 0 && s.minNodes > 0:
		s.maxNodes = min(s.maxNodes, s.tasks)
		if s.tasks < s.minNodes {
			s.minNodes, s.maxNodes = s.tasks, s.tasks
		}
	case s.tasks > 0 && s.tasksPerNode > 0:
		if s.tasks > s.tasksPerNode && s.behavior.Consult(config.DerivesCountsFromTasksPerNode) {
			s.minNodes = selection.DivideUp(s.tasks, s.tasksPerNode)
		}
	case s.tasksPerNode > 0 && isFixed:
		taskEstimate = max(s.minNodes, 1) * s.tasksPerNode
	case s.minNodes > 0 && isFixed:
		taskEstimate = s.minNodes * max(r.SocketsPerNode, 1) * max(r.CoresPerSocket, 1) * max(r.ThreadsPerCore, 1)
		if r.SocketsPerNode+r.CoresPerSocket+r.ThreadsPerCore > 0 {
			s.tasks = taskEstimate
		}
	}
	s.cpus = taskEstimate * max(s.cpusPerTask, 1)
	if r.Overcommit {
		s.cpus = max(s.minNodes, 1)
	}
	if refused := s.deriveGres(); refused != nil {
		return refused
	}
	if s.tasks == 0 && s.tasksPerNode > 0 && (s.minNodes > 0 || s.behavior.Consult(config.DerivesCountsFromTasksPerNode)) {
		s.tasks = max(s.minNodes, 1) * s.tasksPerNode
	}
	// Under a range of nodes, only a job with GRES has the CPUs of --ntasks-per-node counted at submission.
	countsTasksPerNode := len(s.gres) > 0 && r.Tasks == 0 && s.tasksPerNode > 0 && r.MaxNodes > r.MinNodes
	if !r.Overcommit && (s.tasks > s.cpus || countsTasksPerNode && s.tasks*s.cpusPerTask > s.cpus) {
		s.cpus = s.tasks * max(s.cpusPerTask, 1)
	}
	return nil
}

// countCPUsPerNode returns the least number of CPUs on each node.
func (s *size) countCPUsPerNode() int64 {
	cpuCount := max(s.request.MinCPUsPerNode, s.cpusPerTask, 1)
	if s.tasks > 1 && !s.request.Overcommit {
		return max(cpuCount, s.tasksPerNode*max(s.cpusPerTask, 1))
	}
	return cpuCount
}

// getMaxNodes returns the most nodes that the request allows, or 0 for no maximum. Without --nodes, it follows from the
// number of tasks.
func (s *size) getMaxNodes() int64 {
	if s.maxNodes > 0 || s.tasks == 0 {
		return s.maxNodes
	}
	return max(selection.DivideUp(s.tasks, max(s.tasksPerNode, 1)), s.minNodes)
}

// newJob returns the request as a job in partition, with that partition's defaults for memory and GPUs. MaxMemPerCPU
// and the limits on nodes are not yet applied.
func (s *size) newJob(partition *config.Partition) selection.Job {
	r := &s.request
	job := selection.Job{
		Request: r, Behavior: &s.behavior, Partition: partition, Selection: partition.GetSelection(&s.behavior),
		MinNodes: max(s.minNodes, 1), MaxNodes: cmp.Or(s.getMaxNodes(), slurm.Unlimited), PrefersMaxNodes: s.maxNodes > s.minNodes,
		Tasks: s.tasks, TasksPerNode: s.tasksPerNode, CPUsPerTask: max(s.cpusPerTask, 1), CPUs: s.cpus, CPUsPerNode: s.countCPUsPerNode(),
		Memory: partition.DefaultMemory, Gres: s.gres, RequiredNodes: s.requiredNodes, ExcludedNodes: s.excludedNodes, AllowedNodes: s.allowedNodes,
		AssumesOutages: s.assumesOutages,
	}
	job.WholeNodes = r.Sharing == slurm.Exclusive || partition.IsExclusive || job.Selection.Unit == config.Node
	if s.hasOwnMemory() {
		job.Memory = config.MemoryLimit{Memory: r.Memory}
	}
	if job.Memory.MiB == 0 {
		job.Memory.Basis = slurm.PerNode
	}
	if job.CountGPUs(1) == 0 || !job.Selection.HasGPUOptions {
		return job
	}
	job.CPUsPerGPU, job.MemoryPerGPU = config.Limit{Value: r.CPUsPerGPU}, partition.DefaultMemoryPerGPU
	if r.CPUsPerGPU == 0 && s.cpusPerTask == 0 {
		job.CPUsPerGPU = partition.DefaultCPUsPerGPU
	}
	if r.CPUsPerGPU == 0 && r.TasksPerGPU > 0 {
		job.CPUsPerGPU = config.Limit{Value: r.TasksPerGPU * job.CPUsPerTask}
	}
	if r.Memory.Basis == slurm.PerGPU {
		job.MemoryPerGPU = config.Limit{Value: r.Memory.MiB}
	}
	job.UsesMemoryPerGPU = job.MemoryPerGPU.Value > 0 && !s.hasOwnMemory()
	for _, gres := range s.gres {
		job.CPUsPerTask = max(job.CPUsPerTask, gres.PerTask*job.CPUsPerGPU.Value)
	}
	return job
}
