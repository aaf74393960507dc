package selection

import (
	"cmp"

	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// shortage is why a node cannot hold a part of a job. A greater one is found later, so the node is closer to fitting.
type shortage uint8

const (
	noShortage shortage = iota
	excluded
	lacksFeature
	lacksDisk
	lacksLayout
	lacksGres
	lacksCPUs
	aboveMaxCPUsPerNode
	lacksCPUsForGPUs
	lacksBoundCPUs
	lacksMemoryForGPUs
	lacksMemory
)

// offer is what each node of one group of identical nodes can give a job, or the shortage that makes those nodes
// unusable.
type offer struct {
	group                    *config.NodeGroup
	nodeCount, requiredCount int64

	isSuitable        bool // see Result.HasSuitableNodes
	shortage          shortage
	needed, available int64 // of what is short
	gres              *Gres // that is short

	cpus, minCPUs int64 // the most and the least that the job uses on the node
	threads       int64 // that the job uses on each core
	jobGres       int64 // of the GRES that is counted for the whole job
}

// recordShortage records a shortage of kind if needed exceeds available, unless the offer already has one.
func (o *offer) recordShortage(kind shortage, needed, available int64) {
	if o.shortage == noShortage && needed > available {
		o.shortage = kind
		o.needed, o.available = needed, available
	}
}

// evaluate sets the CPUs and GRES that each node of the offer can give job, or records its first shortage. isSubmission
// selects slurmctld's test at submission, in which select/linear compares only the requested memory with RealMemory.
func (o *offer) evaluate(job *Job, isSubmission bool) {
	shape, request := o.group.Shape, job.Request
	o.recordShortage(lacksDisk, request.TmpDisk, shape.TmpDisk)
	o.recordShortage(lacksLayout, request.SocketsPerNode, int64(shape.Sockets))
	o.recordShortage(lacksLayout, request.CoresPerSocket, int64(shape.CoresPerSocket))
	o.recordShortage(lacksLayout, request.ThreadsPerCore, int64(shape.ThreadsPerCore))
	// Before cores are counted, --ntasks-per-core makes each seem to have room for that many tasks.
	nominalCPUs := max(int64(shape.CPUs), int64(shape.Sockets*shape.CoresPerSocket)*job.GetTasksPerCore()*job.CPUsPerTask)
	o.recordShortage(lacksCPUs, job.CPUsPerNode, nominalCPUs)
	o.isSuitable = o.shortage == noShortage && job.Memory.MiB <= shape.Records[0].RealMemory
	for index := range job.Gres {
		if gres := &job.Gres[index]; o.shortage == noShortage {
			o.gres = gres
			o.recordShortage(lacksGres, gres.countMinimum(job), shape.CountGres(gres.Name, gres.Type))
		}
	}
	switch {
	case o.shortage != noShortage:
	case job.Selection.Unit == config.Node:
		o.offerWholeNode(job, nominalCPUs, isSubmission)
	default:
		o.offerCPUs(job, isSubmission)
		o.offerMemory(job)
		o.offerGres(job)
		o.checkTasksPerNode(job)
	}
	o.recordShortage(lacksMemory, job.Memory.MiB, shape.Records[0].RealMemory)
}

// countMinimum returns the least count of the GRES that a node of the job must have.
func (g *Gres) countMinimum(job *Job) int64 {
	count := max(1, g.countPerNode(job), g.PerTask*max(job.TasksPerNode, 1))
	if job.MaxNodes == 1 {
		return max(count, g.PerJob)
	}
	return count
}

// offerWholeNode sets the CPUs that job can use on a node with cpuCount CPUs under select/linear. Unless isSubmission
// is set, it records a shortage of memory.
func (o *offer) offerWholeNode(job *Job, cpuCount int64, isSubmission bool) {
	shape := o.group.Shape
	o.cpus, o.threads = cpuCount, cmp.Or(job.Request.ThreadsPerCore, shape.GetCPUsPerCore())
	if job.TasksPerNode > 0 {
		o.cpus = min(o.cpus, job.TasksPerNode*job.CPUsPerTask)
	}
	if job.Selection.TracksMemory && !isSubmission {
		memory := job.Memory.MiB
		if job.Memory.Basis == slurm.PerCPU {
			memory *= int64(shape.CPUs)
		}
		o.recordShortage(lacksMemory, cmp.Or(memory, shape.Records[0].RealMemory), shape.UsableMemory)
	}
}

// countMinTasks returns the least number of tasks on a node of the job.
func (job *Job) countMinTasks() int64 {
	switch {
	case job.TasksPerNode > 0:
		return job.TasksPerNode
	case job.MaxNodes == 1 && !job.Request.Overcommit:
		return max(job.Tasks, 1)
	}
	return 1
}

// GetTasksPerCore returns the most tasks that a core may have, from --ntasks-per-core or CR_ONE_TASK_PER_CORE, or 0 for
// no limit.
func (job *Job) GetTasksPerCore() int64 {
	if job.Request.TasksPerCore == 0 && job.Selection.OneTaskPerCore {
		return 1
	}
	return job.Request.TasksPerCore
}

// offerCPUs sets the least and the most CPUs that the job's tasks can use on a node, or records a shortage.
// isSubmission selects slurmctld's test at submission.
func (o *offer) offerCPUs(job *Job, isSubmission bool) {
	shape, request, partition := o.group.Shape, job.Request, job.Partition
	cpusPerCore := shape.GetCPUsPerCore()
	if job.GetTasksPerCore() == 0 {
		o.recordShortage(lacksLayout, request.ThreadsPerCore, cpusPerCore)
	}
	o.recordShortage(lacksLayout, request.TasksPerSocket, cpusPerCore*int64(shape.CoresPerSocket))
	o.threads = min(cpusPerCore, cmp.Or(request.ThreadsPerCore, cpusPerCore), cmp.Or(job.GetTasksPerCore()*job.CPUsPerTask, cpusPerCore))
	if job.Selection.OneTaskPerCore && job.CPUsPerGPU.Value > 0 { // the CPUs of a GPU may be threads
		o.threads = cpusPerCore
	}

	// Specialised cores are taken from each socket in turn, so sockets have at most two sizes.
	socketCount, coreCount := max(int64(shape.Sockets), 1), shape.UsableCPUs/cpusPerCore
	var usableSockets, taskSlots int64
	for extraCore, count := range []int64{socketCount - coreCount%socketCount, coreCount % socketCount} {
		cores := min(coreCount/socketCount+int64(extraCore), partition.MaxCPUsPerSocket.Value/cpusPerCore)
		// At submission, CR_Socket takes a socket with a specialised core to be in use.
		isInUse := isSubmission && job.Selection.Unit == config.Socket && coreCount/socketCount+int64(extraCore) < int64(shape.CoresPerSocket) && shape.UsableCPUs < int64(shape.CPUs)
		if cores >= max(request.CoresPerSocket, 1) && !isInUse {
			usableSockets += count
			o.cpus += count * cores * o.threads
			taskSlots += count * min(cores*o.threads, cmp.Or(request.TasksPerSocket, slurm.Unlimited))
		}
	}
	o.recordShortage(lacksLayout, request.SocketsPerNode, usableSockets)
	if job.WholeNodes || request.Sharing == slurm.ExclusiveUser && shape.UsableCPUs > partition.MaxCPUsPerNode.Value && !job.Behavior.Consult(config.SharesNodesOfOneUser) {
		o.recordShortage(aboveMaxCPUsPerNode, shape.UsableCPUs, partition.MaxCPUsPerNode.Value)
	}
	o.minCPUs = max(job.countMinTasks()*job.CPUsPerTask, job.CPUsPerNode)
	o.recordShortage(lacksCPUs, o.minCPUs, o.cpus)
	o.recordShortage(lacksCPUs, job.TasksPerNode, taskSlots)
	cpusPerSlot := job.CPUsPerTask
	if job.GetTasksPerCore() == 1 {
		cpusPerSlot = roundUp(cpusPerSlot, o.threads)
	}
	if len(job.Gres) == 0 {
		if job.TasksPerNode > 0 && !job.WholeNodes && (o.minCPUs == job.TasksPerNode*job.CPUsPerTask || job.Behavior.Consult(config.EnforcesTasksPerNode)) {
			taskSlots = min(taskSlots, job.TasksPerNode)
		}
		o.cpus = min(taskSlots, o.cpus/cpusPerSlot) * job.CPUsPerTask
	} else if cpusPerSlot > job.CPUsPerTask && job.CPUsPerGPU.Value == 0 {
		o.cpus = o.cpus / cpusPerSlot * job.CPUsPerTask
	}
	if job.HasRaisedCPUs {
		o.cpus = max(o.cpus, job.CPUsPerNode)
	}
	o.recordShortage(lacksCPUs, o.minCPUs, o.cpus)
	o.cpus = min(o.cpus, partition.MaxCPUsPerNode.Value)
	o.recordShortage(aboveMaxCPUsPerNode, job.countMinTasks()*job.CPUsPerTask, o.cpus)
}

// checkTasksPerNode records a shortage if a node lacks the CPUs for the tasks of --ntasks-per-node, or else of
// --ntasks-per-socket or --ntasks-per-core. --overcommit disables the test.
func (o *offer) checkTasksPerNode(job *Job) {
	taskCount := cmp.Or(job.TasksPerNode, job.Request.TasksPerSocket, job.Request.TasksPerCore)
	if !job.Request.Overcommit {
		o.recordShortage(lacksCPUs, taskCount*job.CPUsPerTask, o.cpus)
	}
}

// offerMemory lowers o.cpus to the CPUs for which a node has the job's memory, and records a shortage if it lacks the memory
// for the job's minimum. It does nothing unless SelectTypeParameters makes memory a consumable resource.
func (o *offer) offerMemory(job *Job) {
	shape, memory := o.group.Shape, job.Memory
	if !job.Selection.TracksMemory || o.shortage != noShortage {
		return
	}
	if memory.Basis != slurm.PerCPU {
		o.recordShortage(lacksMemory, memory.MiB, shape.UsableMemory)
		return
	}
	if job.WholeNodes {
		o.recordShortage(lacksMemory, memory.MiB*o.cpus, shape.UsableMemory)
	}
	step, maxCPUs := int64(1), shape.UsableMemory/memory.MiB
	switch {
	case job.Selection.Unit == config.CPU:
	case job.GetTasksPerCore() == 1 && job.CPUsPerTask == 1:
		maxCPUs /= shape.GetCPUsPerCore()
	case job.Selection.Unit == config.Socket && job.GetTasksPerCore()+job.Request.ThreadsPerCore == 0:
		step = o.threads * int64(shape.CoresPerSocket)
	default:
		step = o.threads
	}
	if o.cpus > maxCPUs {
		o.cpus = max(o.cpus-roundUp(o.cpus-maxCPUs, step), 0)
	}
	o.cpus -= o.cpus % job.CPUsPerTask
	if minCPUs := job.countMinTasks() * job.CPUsPerTask; o.cpus < minCPUs {
		o.recordShortage(lacksMemory, max(roundUp(minCPUs, step)*memory.MiB, shape.UsableMemory+1), shape.UsableMemory)
	}
}
