// Package feasibility decides whether Maui can start a job on an empty cluster: all nodes up, no other
// job, and at any time of the week. Soft limits apply only without backfill. It applies the rules of
// package maui, and names the setting that makes a job infeasible.
package feasibility

import (
	"fmt"
	"slices"
	"sync"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Checker checks jobs against one configuration. It is not safe for concurrent use.
type Checker struct {
	*maui.Config
	assumptions      maui.Assumptions
	variants         map[maui.Assumptions]*Checker // shared by all the Checkers of one configuration
	capacities       []capacityGroup
	total            maui.NodeCapacity // the Memory, Swap and Disk of all nodes
	hasUnknownMemory bool
	isContiguous     bool // NODEALLOCATIONPOLICY is CONTIGUOUS, and no node has a SLOT
	maxTasks         int  // MAX_MTASK
	hasNodeSets      bool
	partlyReserved   *bitset.BitSet // the nodes of which a standing reservation holds only some processors

	getNodeSignatures  func() []nodeSignature // by node index; computed on first use
	getNodeLimit       func() *policy.Setting
	candidatesByKey    map[candidatesKey]*candidateNodes
	hostsByReservation map[*maui.Reservation]string // formatted host lists
	fittingSizesByTask map[taskKey]int              // see identifyFittingSizes
	fittingSizesIDs    map[string]int
}

// Result is the outcome of CheckJob. Results share their fields, which must not be modified.
type Result struct {
	Profile       *maui.Profile
	Nodes         *bitset.BitSet // where the job can run; nil if it is infeasible or the nodes are unknown
	Infeasibility *reason.Reason // why the job can never start; nil if it can

	// NeedsSimulation is true if the nodes can hold the job, but Maui's allocation may still fail to
	// find them. Only the scheduler models that.
	NeedsSimulation bool
	FailureCause    *reason.Reason // the reason to give if that simulation fails; may be nil
}

// capacityGroup is the set of the nodes that have one capacity.
type capacityGroup struct {
	maui.NodeCapacity
	nodeIndexes []uint32
}

// New returns a Checker for config. It assumes the most favourable value for all that the input leaves open.
func New(config *maui.Config) *Checker {
	return newChecker(config, 0, map[maui.Assumptions]*Checker{})
}

// newChecker returns a Checker for config under assumptions. variants is the cache of WithAssumptions, which it shares.
func newChecker(config *maui.Config, assumptions maui.Assumptions, variants map[maui.Assumptions]*Checker) *Checker {
	c := &Checker{
		Config:             config,
		assumptions:        assumptions,
		variants:           variants,
		maxTasks:           config.Cluster.BuildLimits.WithDefaults().TasksPerJob,
		hasNodeSets:        config.ListNodeSets() != nil,
		partlyReserved:     config.NewNodeSet(),
		candidatesByKey:    map[candidatesKey]*candidateNodes{},
		hostsByReservation: map[*maui.Reservation]string{},
		fittingSizesByTask: map[taskKey]int{},
		fittingSizesIDs:    map[string]int{},
	}
	for _, reservation := range config.Reservations {
		for nodeIndex := range reservation.PartialCores {
			c.partlyReserved.Set(uint(nodeIndex))
		}
	}
	c.groupByCapacity()
	c.isContiguous = setting.Maui.NodeAllocationPolicy.Get(config.Cluster.Maui.Parameters) == "CONTIGUOUS" &&
		!slices.ContainsFunc(config.Nodes, func(node maui.Node) bool { return setting.NodeCfg.Slot.IsSet(node.Settings) })
	c.getNodeLimit = sync.OnceValue(c.findNodeLimit)
	c.getNodeSignatures = sync.OnceValue(c.computeNodeSignatures)
	return c
}

// groupByCapacity groups the nodes of equal capacity into c.capacities, in order of first occurrence, and sets c.total and
// c.hasUnknownMemory.
func (c *Checker) groupByCapacity() {
	indexByCapacity := map[maui.NodeCapacity]int{}
	for nodeIndex := range c.Nodes {
		capacity := c.EstimateCapacity(nodeIndex, c.assumptions)
		index, exists := indexByCapacity[capacity]
		if !exists {
			index = len(c.capacities)
			indexByCapacity[capacity] = index
			c.capacities = append(c.capacities, capacityGroup{NodeCapacity: capacity})
		}
		c.capacities[index].nodeIndexes = append(c.capacities[index].nodeIndexes, uint32(nodeIndex))
		c.total.Memory += capacity.Memory
		c.total.Swap += capacity.Swap
		c.total.Disk += capacity.Disk
		c.hasUnknownMemory = c.hasUnknownMemory || capacity.Memory == 0
	}
}

// jobCheck holds the state of one call of CheckJob.
type jobCheck struct {
	*Checker
	job      *policy.Job
	spec     policy.NodeSpec // normalized
	profile  *maui.Profile
	walltime policy.Duration // with Maui's default applied

	// Set by findNodes.
	request    maui.Request
	candidates *candidateNodes
	// classesByPart holds, for each part of request, the candidate classes that are large enough for it.
	classesByPart []*bitset.BitSet
	// spansLoadBands is true if whether CPULOAD can allocate the job depends on affinity, node sets or partitions.
	spansLoadBands bool
	loadBandsCause *reason.Reason // set if no load band of some partition holds the job
}

// newJobCheck returns the initial state for checking job, with Maui's defaults applied.
func (c *Checker) newJobCheck(job *policy.Job) jobCheck {
	return c.newProfileCheck(c.ResolveProfile(job), job)
}

// newProfileCheck returns the initial state for checking job, whose credentials are already resolved to profile.
func (c *Checker) newProfileCheck(profile *maui.Profile, job *policy.Job) jobCheck {
	return jobCheck{
		Checker:  c,
		job:      job,
		spec:     c.ResolveNodeSpec(job),
		profile:  profile,
		walltime: c.ResolveWalltime(job, profile),
	}
}

// CheckJob decides whether job can ever start, and on which nodes. job.Nodes must not be empty. A component of the cluster that
// is not loaded makes no job infeasible. If the result has NeedsSimulation, only a simulation shows whether the job starts.
func (c *Checker) CheckJob(job *policy.Job) Result {
	check := c.newJobCheck(job)
	result := Result{Profile: check.profile, Infeasibility: check.checkHoldsAndLimits()}
	if result.Infeasibility == nil && c.Cluster.LoadedComponents.Has(policy.NodesComponent) {
		result.Nodes, result.Infeasibility = check.findNodes()
		result.NeedsSimulation = result.Nodes != nil && check.mayAllocationFail(result.Nodes)
		result.FailureCause = check.loadBandsCause
	}
	return result
}

// checkHoldsAndLimits returns why Maui holds the job, or why it exceeds MAX_MTASK or a hard limit, or has an option that no
// node can satisfy. Otherwise it returns nil. These checks do not depend on which nodes the job's queue has.
func (c *jobCheck) checkHoldsAndLimits() *reason.Reason {
	if cause := c.FindHoldReason(c.job); cause != nil {
		return cause
	}
	if cores := c.spec.Cores(); cores > c.maxTasks {
		return &reason.Reason{
			Code:     reason.TooManyTasks,
			Resource: "nodes",
			Message:  fmt.Sprintf("job requests %d processors, above Maui's compile-time limit MAX_MTASK=%d", cores, c.maxTasks),
		}
	}
	if cause := c.CheckOptions(c.job); cause != nil {
		return cause
	}
	return c.profile.CheckHardLimits(c.computeUsage())
}

// ComputeJobUsage returns what a job with the given profile adds to each limit.
func (c *Checker) ComputeJobUsage(profile *maui.Profile, job *policy.Job) maui.Usage {
	check := c.newProfileCheck(profile, job)
	return check.computeUsage()
}

// computeUsage returns what the job adds to each limit. Its processor equivalents also count its share
// of the cluster's swap and disk.
func (c *jobCheck) computeUsage() maui.Usage {
	cores := c.spec.Cores()
	usage := c.ComputeUsage(cores, c.job.TaskMemory, c.walltime)
	usage[maui.Cores] = int64(c.countChargedCores())
	usage[maui.CoreSeconds] = usage[maui.Cores] * int64(c.walltime)
	addShare := func(taskMegabytes, totalMegabytes int64) {
		if taskMegabytes > 0 && totalMegabytes > 0 {
			equivalents := float64(taskMegabytes) / float64(totalMegabytes) * float64(cores) * float64(c.TotalCores)
			usage[maui.ProcessorEquivalents] = max(usage[maui.ProcessorEquivalents], int64(equivalents))
		}
	}
	if c.assumptions&maui.LowMemory != 0 {
		addShare(c.job.TaskMemory, c.total.Memory)
	}
	if options := c.job.Options; options != nil {
		addShare(options.TaskSwap, c.total.Swap)
		addShare(options.TaskDisk, c.total.Disk)
	}
	return usage
}

// countChargedCores returns the processors that Maui compares with limits while the job waits: those that it requests or, under
// SINGLETASK, a whole node's for each task.
func (c *jobCheck) countChargedCores() int {
	if c.IsSingleTask(c.job, c.profile) {
		return c.CountSingleTaskCores(maui.CountJobTasks(c.job, c.spec.Cores()))
	}
	return c.spec.Cores()
}

// countTasks returns how many of the job's tasks fit on an empty node of the given capacity.
func (c *jobCheck) countTasks(capacity *maui.NodeCapacity) int { return capacity.CountTasks(c.job) }
