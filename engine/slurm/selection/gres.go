package selection

import (
	"cmp"

	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// offerGres sets o.jobGres, lowers o.cpus to the CPUs that the node's GRES can serve, and raises o.minCPUs to those that its
// GPUs need. It records a shortage if the node lacks the CPUs or the memory for the job's GPUs.
func (o *offer) offerGres(job *Job) {
	shape := o.group.Shape
	for index := range job.Gres {
		gres := &job.Gres[index]
		count := shape.CountGres(gres.Name, gres.Type)
		if gres.Name == "gpu" {
			count = o.limitGPUs(job, gres, count)
			o.applyGPUBinding(job, gres, count)
		}
		if gres.PerTask > 0 && !job.WholeNodes {
			o.cpus = min(o.cpus, count/gres.PerTask*job.CPUsPerTask)
			count -= count % gres.PerTask
		}
		count = min(count, cmp.Or(gres.countPerNode(job), gres.PerJob))
		if gres.PerJob > 0 {
			o.jobGres = count
		}
		switch {
		case gres.Name != "gpu" || job.WholeNodes && gres.PerJob > 0:
		case job.CPUsPerGPU.Value == 0:
			if o.cpus%job.CPUsPerTask != 0 && (!job.WholeNodes || job.Behavior.Consult(config.LimitsCPUsByGPUs)) {
				o.cpus -= o.cpus % job.CPUsPerTask
			}
		default:
			maxCPUs := roundUp(max(count*job.CPUsPerGPU.Value, job.countMinTasks()*job.CPUsPerTask), o.threads)
			if maxCPUs < min(o.cpus, max(job.CPUs, job.CPUsPerNode)) && job.Behavior.Consult(config.LimitsCPUsByGPUs) {
				o.cpus = maxCPUs
			}
			if gres.PerJob > 0 {
				o.recordShortage(lacksCPUsForGPUs, job.CPUsPerNode, o.cpus)
			}
		}
	}
}

// EnforcesGPUBinding reports whether the job may use only the CPUs that gres.conf binds to its GPUs.
func (job *Job) EnforcesGPUBinding() bool {
	flag := job.Request.GresFlag
	return flag == slurm.EnforceBinding || flag == "" && job.Selection.EnforcesGPUBinding
}

// limitGPUs returns how many of a node's count GPUs have the CPUs and the memory that the job needs for each. It records a
// shortage if that is fewer than gpus needs on a node, or than all of them for a job with whole nodes. It raises o.minCPUs
// to the whole cores of the GPUs that slurmctld expects the job to use on the node.
func (o *offer) limitGPUs(job *Job, gpus *Gres, count int64) int64 {
	shape, minCount := o.group.Shape, gpus.countMinimum(job)
	if job.WholeNodes {
		minCount = count
	}
	if cpusPerGPU := job.CPUsPerGPU.Value; cpusPerGPU > 0 {
		o.recordShortage(lacksCPUsForGPUs, minCount*cpusPerGPU, o.cpus)
		count = min(count, o.cpus/cpusPerGPU)
		if !job.WholeNodes {
			o.minCPUs = max(o.minCPUs, min(roundUp(gpus.countExpected(job, count)*cpusPerGPU, o.threads), o.cpus))
		}
	}
	if memoryPerGPU := job.MemoryPerGPU.Value; memoryPerGPU > 0 && job.Selection.TracksMemory {
		o.recordShortage(lacksMemoryForGPUs, minCount*memoryPerGPU, shape.UsableMemory)
		count = min(count, shape.UsableMemory/memoryPerGPU)
	}
	return count
}

// countExpected returns the count of the GRES for which slurmctld sets CPUs aside on a node that has availableCount. Of a
// count for the whole job, that is as many as leave one for each other node.
func (g *Gres) countExpected(job *Job, availableCount int64) int64 {
	return max(g.countMinimum(job), min(g.PerJob-(job.MinNodes-1), availableCount))
}

// applyGPUBinding does nothing unless the job has enforce-binding. On a node with gpuCount usable GPUs, it lowers o.cpus to
// the CPUs of the sockets of the job's GPUs, and records a shortage if they do not suffice. It raises o.minCPUs to one core
// on each of those sockets, and to the CPUs of countBoundTasks tasks. GPUs without Cores in gres.conf are bound to every socket.
func (o *offer) applyGPUBinding(job *Job, gpus *Gres, gpuCount int64) {
	if !job.EnforcesGPUBinding() {
		return
	}
	shape, expectedCount := o.group.Shape, gpus.countExpected(job, gpuCount)
	socketCount := int64(shape.Sockets)
	if shape.GPUsBySocket != nil {
		socketCPUs, maxGPUsPerSocket := int64(shape.CoresPerSocket)*o.threads, slurm.Unlimited
		if job.CPUsPerGPU.Value > 0 {
			maxGPUsPerSocket = max(socketCPUs/job.CPUsPerGPU.Value, 1)
		}
		socketCount = countBoundSockets(shape.GPUsBySocket, expectedCount, maxGPUsPerSocket)
		o.cpus = min(o.cpus, socketCount*socketCPUs)
		o.recordShortage(lacksBoundCPUs, max(o.minCPUs, socketCount*o.threads), o.cpus)
		o.recordShortage(lacksBoundCPUs, job.CPUsPerGPU.Value, socketCPUs)
	}
	taskCount := min(gpus.countBoundTasks(job, expectedCount), o.cpus/job.CPUsPerTask)
	o.minCPUs = max(o.minCPUs, min(max(socketCount*o.threads, roundUp(taskCount*job.CPUsPerTask, o.threads)), o.cpus))
}

// countBoundTasks returns the number of tasks for which enforce-binding allocates CPUs on each node on which the job is
// expected to use gpuCount GPUs: all that could run there, even if the job has several nodes. It returns 0 if the job has no
// task count, or has an option that sets the CPUs of a node in another way.
func (g *Gres) countBoundTasks(job *Job, gpuCount int64) int64 {
	switch {
	case job.TasksPerNode > 0 || job.Request.TasksPerSocket > 0 || job.CPUsPerGPU.Value > 0 || job.Request.Overcommit:
		return 0
	case job.MinNodes == job.MaxNodes && job.Tasks == job.MinNodes:
		return 1
	case g.PerTask > 0:
		return min(job.Tasks, gpuCount/g.PerTask)
	case g.PerJob > 0 && job.Tasks%g.PerJob == 0:
		return job.Tasks / g.PerJob * gpuCount
	}
	return job.Tasks
}

// countBoundSockets returns how many sockets with GPUs, taken in order, supply gpuCount GPUs if each supplies at most
// maxGPUsPerSocket. If they have fewer, it returns the number of all sockets with GPUs.
func countBoundSockets(gpusBySocket []int64, gpuCount, maxGPUsPerSocket int64) (socketCount int64) {
	for _, count := range gpusBySocket {
		if gpuCount > 0 && count > 0 {
			gpuCount -= min(count, maxGPUsPerSocket)
			socketCount++
		}
	}
	return socketCount
}
