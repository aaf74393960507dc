// Package backfill implements BACKFILLPOLICY FIRSTFIT and BESTFIT: it decides which waiting jobs to try
// on the free cores, and in which order. A Starter makes each attempt.
//
// A window is the nodes whose free cores stay free until at least some time. Maui measures those with the probe, a job
// of one task and one second.
package backfill

import (
	"math"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/allocation"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/priority"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/queue"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Starter starts jobs on behalf of backfill. For a preemptor, both attempts may requeue running jobs.
type Starter interface {
	// TryStart starts a job on some of nodes, and returns allocation.Allocated if it did.
	TryStart(j *job.Job, partition *timeline.Partition, nodes nodemask.Mask, policy allocation.Policy) allocation.Result
	// AcquireCapacity reports whether nodes have, or by preemption now have, capacity for a single-request job.
	AcquireCapacity(j *job.Job, partition *timeline.Partition, nodes nodemask.Mask, policy allocation.Policy) bool
	// RequeueCount returns the number of preemptions so far.
	RequeueCount() int
}

// Units are the units that backfill reads.
type Units struct {
	Timeline   *timeline.Timeline
	Queue      *queue.Queue
	Priorities *priority.Calculator
	Limits     *limits.Enforcer
	Allocator  *allocation.Allocator
}

// Backfiller holds the backfill settings and the state of a pass.
type Backfiller struct {
	// DisablePruning makes a pass try every job in every window. It changes the result only if NeedsEveryWindow.
	DisablePruning bool

	units         Units
	isEnabled     bool
	depth         int                         // BACKFILLDEPTH, or 0
	bestFitMetric func(*job.Attributes) int64 // nil under FIRSTFIT
	chunking      chunking
	resetsWaits   bool // JOBPRIOACCRUALPOLICY FULLPOLICY
	visitCount    int

	// The arguments of the current pass.
	starter   Starter
	partition *timeline.Partition
	policy    allocation.Policy

	window     window
	profiles   capacityProfiles
	candidates []*job.Job // the listed jobs that may start in this pass
	windowJobs []*job.Job // those that fit the current window
	iterator   queue.Iterator
	search     indexSearch

	// failedWalltimes holds, for each class of jobs, the shortest walltime for which this pass has found
	// no capacity. It is nil unless EnableFailureCache has been called.
	failedWalltimes map[timeline.EquivalenceKey]int64
	// finalVersion is the tracker version from which a job's failure holds for the rest of the pass.
	finalVersion uint64
}

// New reads the backfill parameters. It does not read the units' state until RunPass.
func New(units Units) *Backfiller {
	parameters := units.Timeline.Config.Cluster.Maui.Parameters
	backfillPolicy := setting.Maui.BackfillPolicy.Get(parameters)
	b := &Backfiller{
		units:       units,
		isEnabled:   maui.IsBackfillEnabled(parameters),
		resetsWaits: setting.Maui.JobPrioAccrualPolicy.Get(parameters) == "FULLPOLICY",
		depth:       int(setting.Maui.BackfillDepth.Get(parameters)),
		window:      newWindow(units.Timeline),
		profiles:    newCapacityProfiles(units.Timeline),
		iterator:    queue.NewIterator(units.Queue),
	}
	if backfillPolicy == "BESTFIT" {
		b.bestFitMetric = readBestFitMetric(parameters)
	} else {
		b.chunking = readChunking(parameters)
	}
	b.search.windowSelection = queue.Selection{Filter: b.mayFitSubtree, IsDue: b.isSubtreeInWindow, Metric: b.bestFitMetric}
	b.search.depthFilter = b.mayCountTowardDepth
	return b
}

// readBestFitMetric returns the BACKFILLMETRIC by which BESTFIT ranks jobs: walltime for SECONDS, processors times walltime for
// PROCSECONDS, and otherwise processors.
func readBestFitMetric(parameters policy.Settings) func(*job.Attributes) int64 {
	switch setting.Maui.BackfillMetric.Get(parameters) {
	case "PROCSECONDS":
		return func(a *job.Attributes) int64 { return int64(a.RequestedCores()) * a.Walltime }
	case "SECONDS":
		return func(a *job.Attributes) int64 { return a.Walltime }
	default:
		return func(a *job.Attributes) int64 { return int64(a.RequestedCores()) }
	}
}

// IsEnabled reports whether backfill can start a job. Under GREEDY, Maui searches an empty list of jobs.
func (b *Backfiller) IsEnabled() bool { return b.isEnabled }

// NeedsEveryWindow reports whether DisablePruning must be set, because a job that cannot start still affects the
// pass, or because a start can free cores.
func (b *Backfiller) NeedsEveryWindow() bool {
	return b.IsChunkingEnabled() || b.resetsWaits || b.units.Timeline.HasMultiTaskReservations()
}

// SupportsIndex reports whether a pass finds indexed jobs. BESTFIT with preemptors does not, because it
// evaluates every job in turn.
func (b *Backfiller) SupportsIndex() bool { return b.bestFitMetric == nil || !b.mayPreempt() }

// mayPreempt reports whether the cluster has any PREEMPTOR flag.
func (b *Backfiller) mayPreempt() bool { return b.units.Timeline.Config.HasPreemptors }

// VisitCount returns the number of candidates examined so far, as a measure of the work done.
func (b *Backfiller) VisitCount() int { return b.visitCount }

// EnableFailureCache lets equivalent listed jobs share a failure within a pass, as indexed jobs always
// do. It pays for a long queue that is not indexed.
func (b *Backfiller) EnableFailureCache() { b.failedWalltimes = map[timeline.EquivalenceKey]int64{} }

// RunPass backfills one partition from the indexed jobs and from jobs, which must be in priority order; starter makes each
// attempt. It visits the windows from the shortest to the longest, and skips those in which no job can start. It stops once the
// default user is at a soft limit.
func (b *Backfiller) RunPass(jobs []*job.Job, partition *timeline.Partition, starter Starter) {
	t := b.units.Timeline
	t.Tracker.IncrementVersion()
	if t.FreeCoreCount() == 0 {
		return
	}
	b.starter = starter
	b.partition = partition
	b.policy = b.units.Allocator.Policy()
	if partition.Index != 0 {
		b.policy = b.policy.ForNamedPartition()
	}
	minWalltime := b.collectCandidates(jobs)
	if minWalltime == simtime.Never {
		return
	}
	b.finalVersion = math.MaxUint64
	if b.failedWalltimes != nil {
		clear(b.failedWalltimes)
		b.finalVersion = t.Tracker.Version()
	}
	b.window.probePartition(partition)
	b.window.advancePast(t.Clock.Now + max(minWalltime-1, 0))
	for b.window.cores > 0 && b.isProbeWithinSoftLimits() {
		b.fillWindow(jobs)
		if b.window.endTime == simtime.Never {
			return
		}
		b.window.advancePast(b.window.endTime)
		if b.window.cores == 0 {
			return
		}
		if minWalltime = b.pruneCandidates(); minWalltime == simtime.Never {
			return
		}
		if minWalltime > b.window.getDuration() {
			b.window.advancePast(t.Clock.Now + minWalltime - 1)
		}
	}
}

// isProbeWithinSoftLimits reports whether a job of the default user for one processor and one second could start.
// Maui backfills no job at all while that user's default QOS is at a soft limit.
func (b *Backfiller) isProbeWithinSoftLimits() bool {
	return b.units.Limits.IsWithin(&b.window.probe.Attributes, b.units.Limits.ProbeLimits(), limits.Soft)
}

// isEligible reports whether backfill considers a job: it waits without a reservation, has no NOBF flag, and may use the pass's
// partition.
func (b *Backfiller) isEligible(j *job.Job) bool {
	return j.State == job.Waiting && j.Allocations == nil && !j.Owner.IsNoBackfill && b.partition.Accepts(j)
}

// minCandidatesForPoolTest is the number of candidates that are cheaper to try than to test against their node pool.
const minCandidatesForPoolTest = 4

// collectCandidates sets candidates to those of jobs that may start in this pass, and begins the traversal of the queue index.
// It returns the shortest walltime among both, or simtime.Never if no job may start. With DisablePruning it returns 0 if there
// is any candidate.
func (b *Backfiller) collectCandidates(jobs []*job.Job) int64 {
	keepsAll := b.mayPreempt() || b.DisablePruning
	isFirstAvailable := b.units.Allocator.Policy() == allocation.FirstAvailable
	minWalltime := int64(simtime.Never)
	clusterProfile := b.profiles.getClusterProfile()
	now := b.units.Timeline.Clock.Now
	b.candidates = b.candidates[:0]
	for _, j := range jobs {
		// FIRSTAVAILABLE may give the same cores to two parts of a request, which defers even a job that cannot fit.
		mayOverlap := isFirstAvailable && j.MultiRequest != nil
		if !keepsAll && !mayOverlap && !clusterProfile.mayFit(&j.Attributes, now) || !b.isEligible(j) {
			continue
		}
		if keepsAll || len(b.candidates) < minCandidatesForPoolTest || j.MultiRequest != nil || b.profiles.mayFitPool(&j.Attributes, j.Pool) {
			b.candidates = append(b.candidates, j)
			minWalltime = min(minWalltime, j.Walltime)
		}
	}
	b.selectGroups()
	b.restartSearch()
	if b.DisablePruning && minWalltime != simtime.Never {
		return 0
	}
	return b.findMinIndexedWalltime(minWalltime)
}

// pruneCandidates drops the candidates that have started or no longer fit, and returns the postponed subtrees to the traversal
// of the index. It returns the shortest walltime of the listed and indexed jobs that are worth another attempt, or
// simtime.Never. A job that found no capacity cannot find any in a window with fewer nodes. With preemptors it drops none, and
// with DisablePruning it only returns 0.
func (b *Backfiller) pruneCandidates() int64 {
	if b.DisablePruning {
		return 0
	}
	t := b.units.Timeline
	capacity := t.FreeCapacity()
	minWalltime := int64(simtime.Never)
	kept := b.candidates[:0]
	for _, j := range b.candidates {
		hasFailedFinally := j.BackfillFailedAt >= b.finalVersion && j.MultiRequest == nil
		mayStart := j.State == job.Waiting && j.Tasks <= b.window.cores && capacity.MayFit(&j.Attributes) && !hasFailedFinally
		if !mayStart && !b.mayPreempt() {
			continue
		}
		kept = append(kept, j)
		if j.State == job.Waiting && j.BackfillFailedAt != t.Tracker.Version() {
			minWalltime = min(minWalltime, j.Walltime)
		}
	}
	b.candidates = kept
	for _, entry := range b.iterator.Postponed {
		b.addCandidateSubtree(entry.Group, entry.Subtree)
	}
	return b.findMinIndexedWalltime(minWalltime)
}
