package feasibility

import (
	"math"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy"
)

// ConstraintKey identifies all that CheckJob reads of a configuration for the single-part jobs of one
// profile and feature list, up to some walltime. Jobs of equal size and walltime with equal keys have the
// same feasible nodes, even under different configurations. The zero key means that no such job is feasible.
type ConstraintKey struct {
	// IsNonMonotonic is true if a larger job may be feasible on a node where a smaller one is not.
	IsNonMonotonic bool
	// MaxUsage holds the lowest limit on each metric of one job, or noLimit.
	MaxUsage maui.Usage

	maxWalltime policy.Duration // the lowest MAX.WCLIMIT, or 0
	usageRules  usageRules

	id                 int // of what selects the nodes of a job within the limits, apart from their sizes
	nodeSizesID        int
	dependsOnCores     bool // a reservation's ACL or partly reserved nodes make the exact ppn matter
	comparesNodes      bool // load bands or node sets make a node's feasibility depend on the sizes of others
	hasTimedConstraint bool // a reservation makes the walltime matter
}

// usageRules holds what a job's usage depends on, apart from the job.
type usageRules struct {
	coresPerTask    int             // under SINGLETASK; otherwise 0
	defaultWalltime policy.Duration // for jobs without a walltime; otherwise 0
	totalCores      int             // 0 without MAXPE
	totalMemory     int64           // 0 without MAXPE
}

// noLimit is the ConstraintKey.MaxUsage of a metric without a limit.
const noLimit = math.MaxInt64

// WithoutLimits returns a copy of the key with MaxUsage cleared, so that keys that differ only in their limits are equal.
func (k ConstraintKey) WithoutLimits() ConstraintKey {
	k.MaxUsage = maui.Usage{}
	return k
}

// MeasuresAlike reports whether Maui is certain to charge a job the same amount of metric, such as processors or
// processor-seconds, under both keys. SINGLETASK, the default walltime and, for MAXPE, the cluster's size can make the amounts
// differ.
func (k ConstraintKey) MeasuresAlike(other ConstraintKey, metric maui.LimitMetric) bool {
	hasEqualCores := k.usageRules.coresPerTask == other.usageRules.coresPerTask
	return k.usageRules == other.usageRules || metric == maui.Cores && hasEqualCores
}

// DependsOnWalltime reports whether jobs that differ only in their walltime may differ in whether or where they can run.
func (k ConstraintKey) DependsOnWalltime() bool {
	return k.id != 0 && (k.hasTimedConstraint || k.maxWalltime > 0 || k.MaxUsage[maui.Seconds] != noLimit || k.MaxUsage[maui.CoreSeconds] != noLimit)
}

// DiffersOnlyInNodeSizes reports whether a job is certain to have the same feasible nodes under both keys, provided that each
// node holds equally many of its tasks under both.
func (k ConstraintKey) DiffersOnlyInNodeSizes(other ConstraintKey) bool {
	other.nodeSizesID = k.nodeSizesID
	return k == other && !k.dependsOnCores && !k.comparesNodes
}

// DiffersOnlyInLimits reports whether a job is certain to have the same feasible nodes under both keys, provided that it is
// within their limits on processors and walltime. mayDifferInWalltime says that the job's walltime may differ between the two
// configurations, as a default can.
func (k ConstraintKey) DiffersOnlyInLimits(other ConstraintKey, mayDifferInWalltime bool) bool {
	if k.MaxUsage[maui.ProcessorEquivalents] != other.MaxUsage[maui.ProcessorEquivalents] {
		return false
	}
	if !k.hasTimedConstraint {
		other.usageRules.defaultWalltime = k.usageRules.defaultWalltime
	} else if mayDifferInWalltime {
		return false
	}
	other.MaxUsage = k.MaxUsage
	other.maxWalltime = k.maxWalltime
	return k == other && k.id != 0 && !k.IsNonMonotonic && !k.comparesNodes
}

// PlacementKey is a cache key for CheckJob. Single-part jobs with equal non-zero keys have the same
// feasible nodes.
type PlacementKey struct {
	checker      *Checker
	constraintID int
	nodeCount    int
	walltime     policy.Duration // 0 if it does not matter

	// Either ppn and taskMemory are set, or fittingSizes is.
	ppn          int
	taskMemory   int64
	fittingSizes int // see identifyFittingSizes
}

// ComputePlacementKey returns the key of a single-part job with the given ConstraintKey and profile, at far less cost than
// CheckJob. It returns the zero key if constraints is zero or the job exceeds a limit; a job with another key may be infeasible
// too.
func (c *Checker) ComputePlacementKey(constraints *ConstraintKey, profile *maui.Profile, job *policy.Job) PlacementKey {
	check := c.newProfileCheck(profile, job)
	isHeld := constraints.maxWalltime > 0 && job.Walltime > constraints.maxWalltime
	if constraints.id == 0 || isHeld || check.spec.Cores() > c.maxTasks || profile.FindExceededLimit(check.computeUsage()) != nil {
		return PlacementKey{}
	}
	chunk := &job.Nodes[0]
	key := PlacementKey{checker: c, constraintID: constraints.id, nodeCount: chunk.Count}
	if constraints.hasTimedConstraint {
		key.walltime = check.walltime
	}
	if maui.CanPackTasks(chunk.PPN, c.ExactNode) || constraints.dependsOnCores || c.hasNodeSets {
		key.ppn = chunk.PPN
		key.taskMemory = job.TaskMemory
		return key
	}
	key.fittingSizes = c.identifyFittingSizes(job)
	return key
}

// taskKey holds all that decides which node sizes hold a job's ppn.
type taskKey struct {
	ppn                int
	memory, swap, disk int64
	isNcpusTask        bool
}

// identifyFittingSizes returns a positive ID that is equal for the single-part jobs whose ppn and memory fit on the same node
// capacities. It caches the result.
func (c *Checker) identifyFittingSizes(job *policy.Job) int {
	key := taskKey{ppn: job.Nodes[0].PPN, memory: job.TaskMemory}
	if options := job.Options; options != nil {
		key.swap = options.TaskSwap
		key.disk = options.TaskDisk
		key.isNcpusTask = options.IsNcpusTask
	}
	if id := c.fittingSizesByTask[key]; id != 0 {
		return id
	}
	sizes := make([]byte, len(c.capacities)/8+1)
	for i := range c.capacities {
		if c.capacities[i].CountTasks(job) >= key.ppn {
			sizes[i/8] |= 1 << (i % 8)
		}
	}
	id := c.fittingSizesIDs[string(sizes)]
	if id == 0 {
		id = len(c.fittingSizesIDs) + 1
		c.fittingSizesIDs[string(sizes)] = id
	}
	if len(c.fittingSizesByTask) == maxCacheEntries {
		clear(c.fittingSizesByTask)
	}
	c.fittingSizesByTask[key] = id
	return id
}
