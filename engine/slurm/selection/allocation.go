package selection

import (
	"cmp"

	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Allocation is what a job gets on its nodes.
type Allocation struct {
	Nodes, CPUs int64
	Memory      int64 // MiB
	Gres        slurm.TRES
	// Overcommitted is a group whose nodes lack the memory for the CPUs that the job gets there, or nil.
	// The job then does not start.
	Overcommitted *config.NodeGroup
}

// allocate returns the CPUs, memory and GRES that job gets on the nodes of shares. Every node gets its minimum of CPUs,
// and the remaining CPUs fill one node after another.
func allocate(job *Job, shares []share) (allocation Allocation) {
	var minCPUs int64
	for _, nodes := range shares {
		allocation.Nodes += nodes.count
		minCPUs += nodes.count * nodes.countMinCPUs(job)
	}
	gpuCount := job.CountGPUs(allocation.Nodes)
	extraCPUs := max(job.CPUs, gpuCount*job.CPUsPerGPU.Value) - minCPUs
	for _, nodes := range shares {
		least := nodes.countMinCPUs(job)
		spareCPUs := max(nodes.cpus-least, 0)
		fullCount := nodes.count
		if spareCPUs > 0 {
			fullCount = min(max(extraCPUs, 0)/spareCPUs, nodes.count)
		}
		allocation.addNodes(job, nodes.offer, fullCount, least+spareCPUs)
		extraCPUs -= fullCount * spareCPUs
		if fullCount < nodes.count {
			allocation.addNodes(job, nodes.offer, 1, least+max(extraCPUs, 0))
			allocation.addNodes(job, nodes.offer, nodes.count-fullCount-1, least)
			extraCPUs = 0
		}
	}
	if !job.WholeNodes {
		allocation.addRequestedGres(job)
	}
	if count := allocation.Gres.Find("gres/gpu"); job.UsesMemoryPerGPU && count != nil && job.Selection.TracksMemory {
		allocation.Memory = count.Count * job.MemoryPerGPU.Value
	}
	return allocation
}

// addRequestedGres adds to a.Gres the total of each GRES that job requests on a.Nodes nodes.
func (a *Allocation) addRequestedGres(job *Job) {
	for index := range job.Gres {
		gres := &job.Gres[index]
		a.Gres = addGres(a.Gres, gres.Name, gres.Type, gres.CountTotal(job, a.Nodes))
	}
}

// countMinCPUs returns the fewest CPUs that the job takes on one node of the offer: minCPUs, rounded up to whole cores
// unless CPUs are allocated singly or the job has --overcommit.
func (o *offer) countMinCPUs(job *Job) int64 {
	if job.Request.Overcommit || job.Selection.Unit == config.CPU {
		return o.minCPUs
	}
	return min(roundUp(o.minCPUs, max(o.threads, 1)), max(o.cpus, o.minCPUs))
}

// addNodes adds to a the CPUs and memory, and for whole nodes the GRES, of count nodes of candidate on each of which
// the job's tasks use cpuCount CPUs. It rounds the CPUs up to the allocation unit, and sets Overcommitted if a node
// lacks the memory. It does not change a.Nodes.
func (a *Allocation) addNodes(job *Job, candidate *offer, count, cpuCount int64) {
	if count == 0 {
		return
	}
	shape := candidate.group.Shape
	cpusPerCore := shape.GetCPUsPerCore()
	switch coreCount := DivideUp(cpuCount, candidate.threads); {
	case job.Selection.Unit == config.Node:
		cpuCount = int64(shape.CPUs)
	case job.WholeNodes:
		cpuCount = shape.UsableCPUs
	case job.Selection.Unit == config.Socket:
		socketCount := DivideUp(coreCount, int64(shape.CoresPerSocket))
		// Tasks of one CPU go to each socket in turn.
		if job.CPUsPerTask == 1 && job.Request.TasksPerSocket == 0 && (job.TasksPerNode == 0 || !job.Behavior.Consult(config.EnforcesTasksPerNode)) {
			socketCount = coreCount
		}
		cpuCount = min(socketCount*int64(shape.CoresPerSocket)*cpusPerCore, int64(shape.CPUs))
	case job.Selection.Unit == config.Core:
		cpuCount = coreCount * cpusPerCore
	}
	a.CPUs += count * cpuCount
	if job.WholeNodes {
		for _, gres := range shape.Gres {
			a.Gres = addGres(a.Gres, gres.Name, gres.Type, count*gres.Count)
		}
	}
	if !job.Selection.TracksMemory {
		return
	}
	memory := cmp.Or(job.Memory.MiB, shape.UsableMemory)
	if job.Memory.Basis == slurm.PerCPU {
		if threads := job.Request.ThreadsPerCore; threads > 0 && threads < cpusPerCore && job.Selection.Unit != config.CPU {
			cpuCount = DivideUp(cpuCount, cpusPerCore) * threads
		}
		memory *= cpuCount
	}
	a.Memory += count * memory
	if memory > shape.UsableMemory && !job.UsesMemoryPerGPU {
		a.Overcommitted = candidate.group
	}
}

// addGres adds count to the items gres/NAME and, if gresType is set, gres/NAME:TYPE of list. It modifies list, appends a
// missing item, and returns the result.
func addGres(list slurm.TRES, name, gresType string, count int64) slurm.TRES {
	if known := list.Find("gres/" + name); known != nil {
		known.Count += count
	} else {
		list = append(list, slurm.TRESCount{Name: "gres/" + name, Count: count})
	}
	if gresType == "" {
		return list
	}
	return addGres(list, name+":"+gresType, "", count)
}
