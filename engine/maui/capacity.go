package maui

import (
	"math"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// NodeStatus is what Maui reads from the status that a node's MOM reports. Sizes are in megabytes, and 0 if unknown.
type NodeStatus struct {
	Swap, AvailableSwap int64 // totmem and availmem: physical memory plus swap space
	Disk, AvailableDisk int64 // size; a MOM without size[fs=...] reports none, which Maui reads as 1 MB
	Arch, Opsys         string
	IsComplete          bool // the input has the whole status, so an empty Arch means that the node has none
}

// readNodeStatus parses the status that the node's MOM reports. The result is zero if the input has none. Like Maui, it gives a
// node that reports no available disk 1 MB, both available and in total.
func readNodeStatus(node *policy.Node) NodeStatus {
	if len(node.State) == 0 {
		return NodeStatus{}
	}
	availableDisk, disk, _ := strings.Cut(string(setting.NodeReport.DiskSize.Get(node.State)), ":")
	status := NodeStatus{
		Swap:          parseKilobytes(string(setting.NodeReport.TotalMemory.Get(node.State))),
		AvailableSwap: parseKilobytes(string(setting.NodeReport.AvailableMemory.Get(node.State))),
		Disk:          parseKilobytes(disk),
		AvailableDisk: parseKilobytes(availableDisk),
		Arch:          string(setting.NodeReport.Arch.Get(node.State)),
		Opsys:         string(setting.NodeReport.Opsys.Get(node.State)),
		IsComplete:    setting.NodeReport.Opsys.IsSet(node.State), // every MOM reports it
	}
	if status.IsComplete && status.AvailableDisk == 0 {
		status.Disk = 1
		status.AvailableDisk = 1
	}
	return status
}

// parseKilobytes converts a size such as "4096kb" to megabytes, or returns 0.
func parseKilobytes(text string) int64 {
	kilobytes, _ := strconv.ParseInt(strings.TrimSuffix(text, "kb"), 10, 63)
	return max(kilobytes, 0) >> 10
}

// Assumptions is a set of unfavourable assumptions about what the input leaves open. The empty set
// gives each open quantity its most favourable plausible value.
type Assumptions uint16

// The assumptions.
const (
	ExcludeOutOfService Assumptions = 1 << iota // the nodes that are down or offline stay so
	LowMemory                                   // a node of unknown memory has minMemoryPerCore
	LowSwap                                     // a node has no swap space beyond its availmem
	LowDisk                                     // a node has no disk beyond what it reports as available
	OtherPlatform                               // an unknown arch or opsys is not the requested one
	StrictNodeLimits                            // NODECFG limits apply to a first job, even with a priority reservation
	NoUsableInstance                            // an ADVRES job fits in no instance of a recurring or partial reservation
	StrictContiguity                            // under CONTIGUOUS, affinity does not let a job span nodes
	// SharedNodes lets several parts of a "+" request use one node. Unlike the others, it favours the job.
	SharedNodes
)

// The plausible range of the sizes that the input does not give, in megabytes.
const (
	minMemoryPerCore = 512
	maxSwapSpace     = 64 << 10 // or twice the memory, if that is more
	maxDisk          = 256 << 20
	unlimited        = 1 << 40
)

// NodeCapacity is what an idle node offers to one job under some Assumptions. Sizes are in megabytes.
type NodeCapacity struct {
	Cores              int // np
	UsableCores        int
	MaxTaskCores       int   // the most processors in one task
	Memory             int64 // 0 if unknown, which does not restrict a job
	Swap, Disk         int64
	Arch, Opsys        string
	MatchesAnyPlatform bool
	IsExcluded         bool // it is out of service
}

// EstimateCapacity returns what the node at nodeIndex offers when idle. Each size that the input lacks gets its most
// favourable plausible value, unless assumptions says otherwise.
func (t *NodeTable) EstimateCapacity(nodeIndex int, assumptions Assumptions) NodeCapacity {
	node := &t.Nodes[nodeIndex]
	source := t.cluster.Nodes.All()[nodeIndex]
	capacity := NodeCapacity{
		Cores:              node.Cores,
		UsableCores:        node.UsableCores(),
		MaxTaskCores:       node.Cores,
		Memory:             node.Memory,
		Swap:               node.estimateMaxSwap(),
		Disk:               maxDisk,
		Arch:               node.Arch,
		Opsys:              node.Opsys,
		MatchesAnyPlatform: !node.IsComplete && assumptions&OtherPlatform == 0,
	}
	if node.Disk > 0 {
		capacity.Disk = node.Disk
	}
	if assumptions&ExcludeOutOfService != 0 && source.IsUnavailable() {
		capacity.UsableCores = 0
		capacity.IsExcluded = true
	}
	if assumptions&LowMemory != 0 && node.Memory == 0 {
		capacity.Memory = node.estimateMinMemory()
	}
	if assumptions&LowSwap != 0 {
		capacity.Swap = node.estimateMinSwap(source.BusyCores() == 0)
	}
	if assumptions&LowDisk != 0 {
		capacity.Disk = max(node.AvailableDisk, 1)
	}
	if assumptions&StrictNodeLimits != 0 {
		t.applyNodeLimits(node, &capacity)
	}
	return capacity
}

// estimateMinMemory returns the node's memory in megabytes or, if that is unknown, minMemoryPerCore for each processor.
func (n *Node) estimateMinMemory() int64 {
	if n.Memory > 0 {
		return n.Memory
	}
	return int64(n.Cores) * minMemoryPerCore
}

// estimateMaxSwap returns the node's totmem in megabytes or, if that is unknown, the largest plausible value.
func (n *Node) estimateMaxSwap() int64 {
	switch {
	case n.Swap > 0:
		return n.Swap
	case n.Memory > 0:
		return min(n.Memory+max(2*n.Memory, maxSwapSpace), unlimited)
	}
	return unlimited
}

// estimateMinSwap returns the least plausible availmem of the node without jobs, in megabytes: the reported value, if there is
// one and isIdle says that no job runs there. Otherwise it is the greater of that value and nine tenths of the node's totmem or
// memory.
func (n *Node) estimateMinSwap(isIdle bool) int64 {
	if isIdle && n.AvailableSwap > 0 {
		return n.AvailableSwap
	}
	return max(n.AvailableSwap, max(n.Swap, n.estimateMinMemory())/10*9)
}

// applyNodeLimits lowers capacity by the NODECFG limits that Maui checks against a node's first job. For MAXJOB and
// MAXJOBPERUSER, Maui counts each processor of a task as a job.
func (t *NodeTable) applyNodeLimits(node *Node, capacity *NodeCapacity) {
	keys := &setting.NodeCfg
	equivalents := float64(keys.MaxPEPerJob.Get(node.Settings))
	if equivalents <= 1 {
		equivalents *= float64(node.Cores)
	}
	for _, limit := range []float64{float64(keys.MaxProcPerUser.Get(node.Settings)), equivalents, math.Ceil(t.ResolveMaxLoad(node))} {
		if limit > 0 && limit < float64(capacity.UsableCores) {
			capacity.UsableCores = int(limit)
		}
	}
	capacity.MaxTaskCores = min(capacity.MaxTaskCores, int(node.JobsPerUserLimit()))
	if limit := int(keys.MaxJob.Get(node.Settings)); limit > 0 {
		capacity.MaxTaskCores = min(capacity.MaxTaskCores, limit)
	}
}

// CountConfiguredCores returns what the node adds to the processors of its partition: its np, or 0 if it is out of service.
func (n *NodeCapacity) CountConfiguredCores() int {
	if n.IsExcluded {
		return 0
	}
	return n.Cores
}

// CountTasks returns how many processors the job can use on the node, given its memory, swap and disk for each. Unknown memory
// does not restrict the job. If ncpus makes the processors one task, the result is at most MaxTaskCores.
func (n *NodeCapacity) CountTasks(job *policy.Job) int {
	taskCount := int32(n.UsableCores)
	if n.Memory > 0 {
		taskCount = FitTasks(taskCount, n.Memory, min(job.TaskMemory, n.Memory+1))
	}
	if options := job.Options; options != nil {
		taskCount = FitTasks(taskCount, n.Swap, min(options.TaskSwap, n.Swap+1))
		taskCount = FitTasks(taskCount, n.Disk, min(options.TaskDisk, n.Disk+1))
		if options.IsNcpusTask {
			return min(int(taskCount), n.MaxTaskCores)
		}
	}
	return int(taskCount)
}

// MatchesPlatform reports whether the node has the arch and opsys that a part of job requires, which is always so with
// MatchesAnyPlatform. Maui applies opsys to the first part only.
func (n *NodeCapacity) MatchesPlatform(job *policy.Job, part RequestPart) bool {
	options := job.Options
	if options == nil || n.MatchesAnyPlatform {
		return true
	}
	return (options.Arch == "" || options.Arch == n.Arch) && (options.Opsys == "" || options.Opsys == n.Opsys || part.IsLater)
}
