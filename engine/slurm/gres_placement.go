package slurm

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/engine/slurm/selection"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// selectNodes returns the result of selection.Select. If the job has GRES options for which that result is only an
// estimate, it makes the verdict unknown, unless the job fits no nodes even with relaxed GRES options: it then returns that
// failure.
func (e *evaluation) selectNodes(job *selection.Job, constraint *selection.Constraint, mode selection.Mode) selection.Result {
	result := selection.Select(job, constraint, mode)
	if len(job.Gres) == 0 || !result.HasSuitableNodes() {
		return result
	}
	option, message := e.findUnsupportedPlacement(job, &result)
	if option == "" {
		return result
	}
	if result.Failure != nil {
		if relaxed := selection.Select(job.RelaxGresOptions(), constraint, mode); relaxed.Failure != nil {
			return relaxed
		}
	}
	e.noteUnsupportedOption(option, message)
	return result
}

// findUnsupportedPlacement returns the sbatch option for which result, the node selection for a job with GRES, may differ
// from slurmctld's, and a message that explains why. Both are "" if result is certain.
func (e *evaluation) findUnsupportedPlacement(job *selection.Job, result *selection.Result) (option, message string) {
	r := &e.request
	// slurmctld stores the DefCpuPerGPU of a partition that it has tried in the job, and applies it in the others too.
	hasLargerDefault := func(other *config.Partition) bool { return other.DefaultCPUsPerGPU.Value > job.CPUsPerGPU.Value }
	switch {
	case slices.ContainsFunc(job.Gres, func(gres selection.Gres) bool { return gres.PerSocket > 0 }):
		return "gpus-per-socket", "node selection for --gpus-per-socket is not modelled"
	case job.HasPartialTaskSet():
		return "ntasks", "node selection for a job with GRES whose --ntasks is below its --ntasks-per-* is not modelled"
	case job.CountGPUs(1) == 0:
		return "", ""
	case r.TasksPerGPU > 0:
		return "ntasks-per-gpu", "node selection for --ntasks-per-gpu is not modelled"
	case result.Failure != nil:
		if job.EnforcesGPUBinding() && result.HasBoundGPUs() && !hasFixedSocketCount(job) {
			return "gres-flags", "how slurmctld spreads the job's GPUs over sockets under enforce-binding is not modelled"
		}
		return "", ""
	case r.CPUsPerGPU == 0 && e.size.cpusPerTask == 0 && slices.ContainsFunc(e.partitions, hasLargerDefault):
		return "partition", "a list of partitions that differ in DefCpuPerGPU is not modelled"
	case mayLimitTasksByGPUs(job):
		return "cpus-per-gpu", "tasks that need more CPUs than their GPUs have are not modelled for whole nodes, or under a limit on the tasks of a core or socket"
	case job.EnforcesGPUBinding():
		if subject := findUnsupportedBinding(job, result); subject != "" {
			return "gres-flags", "enforce-binding is not modelled " + subject
		}
	case hasTotalGres(job) && result.Allocate().Nodes > 1 && limitsTasksOnThreadedCores(job, result):
		return "gpus", "a GPU count for several nodes is not modelled under a limit on the tasks of a core that has several threads"
	}
	return "", ""
}

// mayLimitTasksByGPUs reports whether slurmctld may reject job because its tasks need more CPUs than --cpus-per-gpu or
// DefCpuPerGPU gives its GPUs. It is true only where the engine does not model that: with a task limit for each core or socket,
// or for some jobs on several whole nodes.
func mayLimitTasksByGPUs(job *selection.Job) bool {
	gpuCPUs := job.CountGPUs(job.MinNodes) * job.CPUsPerGPU.Value
	return 0 < gpuCPUs && gpuCPUs < job.CPUs && job.TasksPerNode == 0 &&
		(job.GetTasksPerCore() > 0 || job.Request.TasksPerSocket > 0 || job.WholeNodes && hasTotalGres(job) && job.MaxNodes > 1)
}

// hasFixedSocketCount reports whether a job under enforce-binding always gets, on each node, only the sockets that its least
// number of GPUs needs. slurmctld can spread the GPUs of other jobs over more sockets, to give each GPU its CPUs. For
// whole nodes, this is known only of newer releases.
func hasFixedSocketCount(job *selection.Job) bool {
	if job.WholeNodes && (hasTotalGres(job) || !job.Behavior.Consult(config.LimitsCPUsByGPUs)) {
		return false
	}
	return job.CountGPUs(1) == 1 || !hasTotalGres(job) && job.CPUsPerGPU.Value == 0
}

// findUnsupportedBinding returns the case, such as "under CR_Socket", in which slurmctld may fail a job with enforce-binding
// for which result has nodes. It returns "" if there is none.
func findUnsupportedBinding(job *selection.Job, result *selection.Result) string {
	if limitsTasksOnThreadedCores(job, result) {
		return "under a limit on the tasks of a core that has several threads"
	}
	if hasTotalGres(job) && result.HasBoundGPUs() && result.Allocate().Nodes > job.MinNodes {
		return "for a job that needs more nodes than its minimum"
	}
	for _, group := range result.ListCandidates() {
		switch {
		case job.Selection.Unit == config.Socket && group.Sockets > 1 && !job.WholeNodes:
			return "under CR_Socket"
		// A GPU without Cores in gres.conf is bound to every socket, so the job needs a core, and its memory, on each.
		case group.GPUsBySocket == nil && job.Memory.Basis == slurm.PerCPU && job.Memory.MiB*int64(group.Sockets*group.ThreadsPerCore) > group.UsableMemory:
			return "for this much memory on nodes whose GPUs have no Cores in gres.conf"
		}
	}
	return ""
}

// hasTotalGres reports whether job has a count of a GRES for all its nodes together, as --gpus and --gpus-per-task give.
func hasTotalGres(job *selection.Job) bool {
	return slices.ContainsFunc(job.Gres, func(gres selection.Gres) bool { return gres.PerJob > 0 })
}

// limitsTasksOnThreadedCores reports whether --ntasks-per-core or CR_ONE_TASK_PER_CORE applies to job, and the job may use
// several CPUs of one core on a candidate node of result.
func limitsTasksOnThreadedCores(job *selection.Job, result *selection.Result) bool {
	return job.GetTasksPerCore() > 0 && slices.ContainsFunc(result.ListCandidates(), func(group *config.NodeGroup) bool {
		return cmp.Or(job.Request.ThreadsPerCore, group.GetCPUsPerCore()) > 1
	})
}
