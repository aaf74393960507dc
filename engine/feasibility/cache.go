package feasibility

import (
	"strings"
	"unique"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
)

// maxCacheEntries bounds the memory of a cache, for a workload in which all jobs differ.
const maxCacheEntries = 1 << 15

// Cache checks many jobs. It memoizes CheckJob, and FindInfeasibility also uses monotonicity: a job that
// is no larger than a feasible one under the same constraints is feasible without a check.
type Cache struct {
	*Checker
	resultByJob map[jobKey]*Result

	constraintIndex      ConstraintIndex
	constraintsByProfile map[profileKey]*ConstraintKey // nil if feasibility is not monotonic
	internedConstraints  map[ConstraintKey]*ConstraintKey
	maxFeasibleSize      map[comparableJobsKey]jobSize
}

// jobKey holds all that CheckJob reads of a job.
type jobKey struct {
	profile        *maui.Profile
	nodeCount, ppn int    // 0 if nodes has them
	nodes          string // the features of a plain single part, which spares formatting it; or else the whole specification
	taskMemory     int64
	walltime       policy.Duration
	options        unique.Handle[policy.JobOptions]
	unitPPNParts   uint64 // a bit for each part with HasUnitPPN
}

// profileKey holds all that ConstraintIndex.ComputeKey reads of a job.
type profileKey struct {
	profile     *maui.Profile
	features    string
	hasWalltime bool
}

// comparableJobsKey is equal for the jobs that differ, to Maui, only in their jobSize.
type comparableJobsKey struct {
	constraints *ConstraintKey // it tells jobs without a walltime, which get the default, from the others
	ppn         int
}

// jobSize holds the quantities in which feasibility is monotonic.
type jobSize struct {
	nodeCount  int
	taskMemory int64
	walltime   policy.Duration
}

// NewCache returns an empty cache for checker.
func NewCache(checker *Checker) *Cache {
	return &Cache{
		Checker:              checker,
		resultByJob:          map[jobKey]*Result{},
		constraintsByProfile: map[profileKey]*ConstraintKey{},
		internedConstraints:  map[ConstraintKey]*ConstraintKey{},
		maxFeasibleSize:      map[comparableJobsKey]jobSize{},
	}
}

// FindInfeasibility returns why job can never start, or nil if it can, as CheckJob does. It skips the check for a job that is
// no larger than a feasible one, and updates the cache. The result must not be modified.
func (c *Cache) FindInfeasibility(job *policy.Job) *reason.Reason {
	key, isMonotonic := c.makeComparableJobsKey(job)
	if !isMonotonic {
		return c.GetResult(job).Infeasibility
	}
	known := c.maxFeasibleSize[key]
	combined := jobSize{
		nodeCount:  max(known.nodeCount, job.Nodes[0].Count),
		taskMemory: max(known.taskMemory, job.TaskMemory),
		walltime:   max(known.walltime, job.Walltime),
	}
	if combined == known {
		return nil
	}
	if infeasibility := c.GetResult(job).Infeasibility; infeasibility != nil {
		return infeasibility
	}
	enlarged := *job
	enlarged.Nodes = policy.NodeSpec{job.Nodes[0]}
	enlarged.Nodes[0].Count = combined.nodeCount
	enlarged.TaskMemory = combined.taskMemory
	enlarged.Walltime = combined.walltime
	if c.GetResult(&enlarged).Infeasibility == nil {
		c.maxFeasibleSize[key] = combined
	}
	return nil
}

// makeComparableJobsKey returns a key that is equal for the jobs that differ only in node count, memory and walltime.
// isMonotonic is false for a job that may be infeasible although a larger one is feasible.
func (c *Cache) makeComparableJobsKey(job *policy.Job) (key comparableJobsKey, isMonotonic bool) {
	if len(job.Nodes) != 1 || job.Nodes[0].Host != "" || job.Nodes[0].Count < 1 || job.Options != nil {
		return comparableJobsKey{}, false
	}
	profile := profileKey{profile: c.ResolveProfile(job), features: strings.Join(job.Nodes[0].Features, ":"), hasWalltime: job.Walltime > 0}
	constraints, isCached := c.constraintsByProfile[profile]
	if !isCached {
		constraints = c.internConstraints(*job)
		c.constraintsByProfile[profile] = constraints
	}
	return comparableJobsKey{constraints: constraints, ppn: job.Nodes[0].PPN}, constraints != nil
}

// internConstraints returns the ConstraintKey of job, as the same pointer for equal keys. If the job has a walltime, the key
// covers every walltime. It returns nil if the job is never feasible, or if feasibility is not monotonic.
func (c *Cache) internConstraints(job policy.Job) *ConstraintKey {
	if job.Walltime > 0 {
		job.Walltime = policy.Forever
	}
	constraints := c.constraintIndex.ComputeKey(c.Checker, &job)
	if constraints == (ConstraintKey{}) || constraints.IsNonMonotonic {
		return nil
	}
	if c.internedConstraints[constraints] == nil {
		c.internedConstraints[constraints] = new(constraints)
	}
	return c.internedConstraints[constraints]
}

// GetResult returns CheckJob's result for job, from the cache if an equal job was checked before. It must not be modified.
func (c *Cache) GetResult(job *policy.Job) *Result {
	key := c.makeJobKey(job)
	result := c.resultByJob[key]
	if result == nil {
		if len(c.resultByJob) == maxCacheEntries {
			clear(c.resultByJob)
		}
		result = new(c.CheckJob(job))
		c.resultByJob[key] = result
	}
	return result
}

// makeJobKey returns a key that is equal for the jobs that CheckJob cannot distinguish.
func (c *Cache) makeJobKey(job *policy.Job) jobKey {
	key := jobKey{profile: c.ResolveProfile(job), taskMemory: job.TaskMemory, walltime: job.Walltime}
	if job.Options != nil {
		key.options = unique.Make(*job.Options)
	}
	if first := &job.Nodes[0]; len(job.Nodes) == 1 && first.Host == "" && first.GPUs == 0 && first.MICs == 0 {
		key.nodeCount = first.Count
		key.ppn = first.PPN
		key.nodes = strings.Join(first.Features, ":")
	} else {
		key.nodes = job.Nodes.String()
	}
	for i, chunk := range job.Nodes {
		if chunk.HasUnitPPN {
			key.unitPPNParts |= 1 << i
		}
	}
	return key
}
