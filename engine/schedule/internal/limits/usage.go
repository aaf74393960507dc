package limits

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/policy"
)

// counterKey identifies a credential or, if user is set, one user within a class.
type counterKey struct{ credential, user *maui.Credential }

// usageCounter is the usage of one counterKey. Maui recounts usage at every iteration. Here it is
// updated as jobs start and end, and the running jobs are sorted only when a job is at a limit.
type usageCounter struct {
	running      maui.Usage
	metrics      uint // a bit for each maui.LimitMetric that some limit reads; the others are not counted
	hasIdleLimit bool
	ownerCount   int

	idle     maui.Usage
	idleJobs []*job.Job

	watchList

	runningCount     int
	prefixSums       []usagePrefixSum // of the running jobs, and of some that have ended
	sortedGeneration uint64           // the priority generation for which prefixSums is sorted and summed
}

// usagePrefixSum is a running job with the total usage of the jobs up to it in priority order.
type usagePrefixSum struct {
	job     *job.Job
	id      int32 // of job, whose memory a later job may reuse
	sortKey job.SortKey
	total   maui.Usage
}

func (e *Enforcer) getOrCreateCounter(key counterKey) *usageCounter {
	counter := e.counters[key]
	if counter == nil {
		counter = &usageCounter{}
		e.counters[key] = counter
	}
	return counter
}

// enableMetric starts counting a metric. If the counter has earlier owners, their running jobs have
// not been counted in it, and a recount is needed.
func (e *Enforcer) enableMetric(counter *usageCounter, metric maui.LimitMetric) {
	if counter.metrics == 0 {
		e.activeCounters = append(e.activeCounters, counter)
	}
	if counter.ownerCount > 1 && counter.metrics&(1<<metric) == 0 {
		e.isStale = true
	}
	if isTimeDependent(metric) {
		e.isTimeDependent = true
	}
	counter.metrics |= 1 << metric
}

// isTimeDependent reports whether a running job's usage in metric decreases at each iteration.
func isTimeDependent(metric maui.LimitMetric) bool {
	return metric == maui.CoreSeconds || metric == maui.Seconds
}

// jobSize is the input of every metric.
type jobSize struct {
	tasks, cores         int
	taskMemory, walltime int64
}

// getRequestedSize returns the size of a job that waits, or that has started in this iteration.
func getRequestedSize(a *job.Attributes) jobSize {
	return jobSize{tasks: a.Tasks, cores: a.RequestedCores(), taskMemory: a.TaskMemory, walltime: a.Walltime}
}

// getCurrentSize returns the requested size or, from the iteration after the job's start, its held
// cores and remaining walltime.
func (e *Enforcer) getCurrentSize(j *job.Job) jobSize {
	size := getRequestedSize(&j.Attributes)
	if elapsed := e.clock.Now - j.StartTime; j.State == job.Running && elapsed > 0 {
		size.cores = j.HeldCores
		size.walltime -= elapsed
	}
	return size
}

// measureUsage returns what one job of the given size adds to metric.
func (e *Enforcer) measureUsage(metric maui.LimitMetric, size jobSize) int64 {
	if metric == maui.Jobs {
		return 1
	}
	if metric == maui.Cores {
		return int64(size.cores)
	}
	return e.computeUsage(metric, size)
}

// computeUsage returns what one job of the given size adds to a metric other than Jobs and Cores. It is separate so that
// measureUsage is inlined.
func (e *Enforcer) computeUsage(metric maui.LimitMetric, size jobSize) int64 {
	cores := size.cores
	if metric == maui.ProcessorEquivalents {
		cores = size.tasks
	}
	return e.config.ComputeUsage(cores, size.taskMemory, policy.Duration(size.walltime))[metric]
}

// accumulateUsage adds sign times a job's usage to total, for each metric in the bit set metrics.
func (e *Enforcer) accumulateUsage(total *maui.Usage, metrics uint, size jobSize, sign int64) {
	for ; metrics != 0; metrics &= metrics - 1 {
		metric := maui.LimitMetric(bits.TrailingZeros(metrics))
		total[metric] += sign * e.measureUsage(metric, size)
	}
}

// UsageVersion returns a number that increases whenever a job is counted as running.
func (e *Enforcer) UsageVersion() uint64 { return e.usageVersion }

// AddUsage counts a running job against the running limits of its credentials.
func (e *Enforcer) AddUsage(j *job.Job) {
	if !e.hasLimits {
		return
	}
	e.usageVersion++
	for _, counter := range e.owners[j.Owner.Index].counters {
		if counter.metrics == 0 {
			continue
		}
		if len(counter.prefixSums) > 2*counter.runningCount {
			counter.removeEndedJobs()
		}
		e.accumulateUsage(&counter.running, counter.metrics, e.getCurrentSize(j), 1)
		e.markRaised(counter)
		counter.runningCount++
		counter.prefixSums = append(counter.prefixSums, usagePrefixSum{job: j, id: j.ID})
	}
}

// UpdateUsageToHeldCores corrects the usage of a job that started in the previous iteration, from its requested size
// to the cores that it holds and its remaining walltime.
func (e *Enforcer) UpdateUsageToHeldCores(j *job.Job) {
	if !e.hasLimits {
		return
	}
	for _, counter := range e.owners[j.Owner.Index].counters {
		e.accumulateUsage(&counter.running, counter.metrics, getRequestedSize(&j.Attributes), -1)
		e.accumulateUsage(&counter.running, counter.metrics, e.getCurrentSize(j), 1)
		e.markRaised(counter)
	}
}

// RemoveUsage stops counting a job against the running limits. Call it before the job leaves the Running state.
func (e *Enforcer) RemoveUsage(j *job.Job) {
	if !e.hasLimits {
		return
	}
	for _, counter := range e.owners[j.Owner.Index].counters {
		e.accumulateUsage(&counter.running, counter.metrics, e.getCurrentSize(j), -1)
		counter.runningCount--
	}
}

// removeEndedJobs drops the jobs that no longer run from prefixSums. It does not change the usage.
func (c *usageCounter) removeEndedJobs() {
	c.prefixSums = slices.DeleteFunc(c.prefixSums, func(p usagePrefixSum) bool { return p.job.State != job.Running || p.job.ID != p.id })
}

// MarkStale records that the running jobs have changed without a call of AddUsage or RemoveUsage.
func (e *Enforcer) MarkStale() { e.isStale = true }

// NeedsRecount reports whether RecountUsage must be called before this iteration tests a limit.
func (e *Enforcer) NeedsRecount() bool { return e.isStale || e.isTimeDependent }

// RecountUsage recomputes all running usage from runningJobs.
func (e *Enforcer) RecountUsage(runningJobs iter.Seq[*job.Job]) {
	for _, counter := range e.activeCounters {
		counter.running = maui.Usage{}
		counter.runningCount = 0
		counter.prefixSums = counter.prefixSums[:0]
	}
	for j := range runningJobs {
		e.AddUsage(j)
	}
	e.isStale = false
}

// AddIdleUsage counts a job that has entered the hard or soft queue against the idle limits.
func (e *Enforcer) AddIdleUsage(j *job.Job) {
	for _, counter := range e.owners[j.Owner.Index].counters {
		if !counter.hasIdleLimit {
			continue
		}
		if len(counter.idleJobs) == 0 {
			e.idleCounters = append(e.idleCounters, counter)
		}
		counter.idleJobs = append(counter.idleJobs, j)
		e.accumulateUsage(&counter.idle, counter.metrics, getRequestedSize(&j.Attributes), 1)
	}
}

// ClearIdleUsage undoes all calls of AddIdleUsage.
func (e *Enforcer) ClearIdleUsage() {
	for _, counter := range e.idleCounters {
		counter.idle = maui.Usage{}
		counter.idleJobs = counter.idleJobs[:0]
	}
	e.idleCounters = e.idleCounters[:0]
}

// CountsAsIdleUsage reports whether an owner's waiting jobs count against an idle limit of any owner.
func (e *Enforcer) CountsAsIdleUsage(owner *job.Owner) bool {
	return e.hasIdleLimits && slices.ContainsFunc(e.owners[owner.Index].counters, func(c *usageCounter) bool { return c.hasIdleLimit })
}

// IterateRunningJobs yields the jobs that count against each running limit of owner, and first updates their priorities. A job
// appears once for each limit.
func (e *Enforcer) IterateRunningJobs(owner *job.Owner) iter.Seq[*job.Job] {
	return func(yield func(*job.Job) bool) {
		for _, limit := range e.RunningLimits(owner) {
			sums := e.refreshPrefixSums(limit.counter)
			for i := range sums {
				if !yield(sums[i].job) {
					return
				}
			}
		}
	}
}

// IterateIdleJobs yields the jobs that count against each idle limit of owner.
func (e *Enforcer) IterateIdleJobs(owner *job.Owner) iter.Seq[*job.Job] {
	return func(yield func(*job.Job) bool) {
		for _, limit := range e.IdleLimits(owner) {
			for _, j := range limit.counter.idleJobs {
				if !yield(j) {
					return
				}
			}
		}
	}
}

// refreshPrefixSums returns a counter's running jobs in priority order, each with the usage up to it. It updates
// their priorities and sorts them at most once for each priority generation.
func (e *Enforcer) refreshPrefixSums(counter *usageCounter) []usagePrefixSum {
	if counter.sortedGeneration == e.priorities.Generation() {
		return counter.prefixSums
	}
	counter.sortedGeneration = e.priorities.Generation()
	counter.removeEndedJobs()
	sums := counter.prefixSums
	for i := range sums {
		e.priorities.UpdatePriority(sums[i].job)
		sums[i].sortKey = sums[i].job.SortKey()
	}
	slices.SortFunc(sums, func(a, b usagePrefixSum) int { return cmp.Compare(a.sortKey, b.sortKey) })
	var total maui.Usage
	for i := range sums {
		e.accumulateUsage(&total, counter.metrics, e.getCurrentSize(sums[i].job), 1)
		sums[i].total = total
	}
	return sums
}

// sumUsageBefore returns the usage in metric of a counter's running jobs that sort before sortKey. It first updates their
// priorities.
func (e *Enforcer) sumUsageBefore(sortKey job.SortKey, counter *usageCounter, metric maui.LimitMetric) int64 {
	sums := e.refreshPrefixSums(counter)
	count, _ := slices.BinarySearchFunc(sums, sortKey, func(p usagePrefixSum, key job.SortKey) int { return cmp.Compare(p.sortKey, key) })
	if count == 0 {
		return 0
	}
	return sums[count-1].total[metric]
}
