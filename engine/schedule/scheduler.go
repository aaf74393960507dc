package schedule

import (
	"cmp"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/arrival"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/allocation"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/backfill"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/eligibility"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/equivalence"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/fairshare"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/jobfactory"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodestats"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/parameters"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/preemption"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/priority"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/queue"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/request"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/reservation"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/skip"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/validity"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/waitreason"
	"github.com/qpolicy/qpolicy/policy"
)

// scheduler is Maui's state between iterations. The units point to one another, so it must not be copied.
type scheduler struct {
	clusterState
	simulationState
}

// clusterState is the part of a scheduler whose construction takes time in proportion to the node count.
// A simulation leaves all nodes empty, so the next one reuses it.
type clusterState struct {
	config   *maui.Config
	settings parameters.Values
	upNodes  *bitset.BitSet

	administrative        []*maui.Reservation
	lastAdministrativeEnd int64 // of those that end

	clock      simtime.Clock
	tracker    validity.Tracker
	timeline   *timeline.Timeline
	requests   request.Resolver
	allocator  allocation.Allocator
	planner    reservation.Planner
	quota      reservation.Quota
	preemption preemption.Selector
	backfiller *backfill.Backfiller

	backfillStarter starter
}

// simulationState is the part of a scheduler that belongs to one workload.
type simulationState struct {
	options  Options
	outcomes []Outcome // by workload index

	fairshare  fairshare.Ledger
	priorities priority.Calculator
	limits     limits.Enforcer
	queue      queue.Queue
	nodeStats  nodestats.Table
	retainer   reservation.Retainer
	arrivals   *arrival.Feed
	factory    jobfactory.Factory
	eligible   *eligibility.Queues
	skipper    *skip.Skipper

	priorityPass priorityPass
	observer     observer

	liveStatuses          []JobStatus      // by workload index; nil in a simulation
	bypassQueue           []*job.Job       // if bypasses are counted, the filtered hard queue before any job has started
	utcOffset             int64            // of the standing reservations' hours
	allocationBlock       []NodeAllocation // backs the Allocations of started jobs
	unsizedJobs           []*job.Job       // see updateStartedJobSizes
	oversizedJobs         []*job.Job       // see holdOversizedJobs
	hasAlwaysReservedJobs bool             // some owner has ReservesAlways
	requeueCount          int
	searchWork            int   // the nodes and jobs that reservation searches have examined
	lastActivityTime      int64 // when a job last arrived, started or stopped
	lastProgressTime      int64 // when a job last arrived or finished
	nextReleaseTime       int64 // when the first deferral ends
}

// newScheduler returns a scheduler of upNodes with the given administrative reservations. Call beginSimulation next.
func newScheduler(config *maui.Config, upNodes *bitset.BitSet, administrative []*maui.Reservation) *scheduler {
	s := &scheduler{config: config, settings: parameters.ReadValues(config), upNodes: upNodes, administrative: administrative}
	for _, reservation := range administrative {
		if !reservation.IsPermanent() {
			s.lastAdministrativeEnd = max(s.lastAdministrativeEnd, reservation.SingleInstance.End)
		}
	}
	s.clock = simtime.Clock{PollInterval: int64(PollInterval(config.Cluster)), Iteration: 1}
	s.timeline = timeline.New(config, upNodes, &s.clock, &s.tracker, administrative...)
	s.requests = request.NewResolver(s.timeline)
	s.allocator = allocation.New(s.timeline, &s.nodeStats)
	s.planner = reservation.NewPlanner(s.timeline, &s.allocator)
	s.quota = reservation.ReadQuota(config.Cluster.Maui.Parameters)
	s.preemption = preemption.NewSelector(s.timeline, &s.nodeStats)
	s.backfillStarter = starter{scheduler: s, phase: backfillPhase}
	s.backfiller = backfill.New(backfill.Units{
		Timeline:   s.timeline,
		Queue:      &s.queue,
		Priorities: &s.priorities,
		Limits:     &s.limits,
		Allocator:  &s.allocator,
	})
	return s
}

// beginSimulation prepares the scheduler for a workload: it resets the timeline and the backfiller, and creates the units of
// simulationState, which must be zero.
func (s *scheduler) beginSimulation(jobs []policy.Job, options Options) {
	s.timeline.Reset()
	s.tracker.Invalidate()
	s.planner.AlwaysMergesInstants = options.DisableOptimizations
	s.backfiller.Reset()
	s.backfiller.DisablePruning = options.DisableOptimizations || s.backfiller.NeedsEveryWindow() || s.settings.HasFairshareCaps

	s.options = options
	s.outcomes = make([]Outcome, len(jobs))
	s.nextReleaseTime = simtime.Never

	s.fairshare = fairshare.NewLedger(s.config, s.settings.Fairshare)
	s.priorities = priority.NewCalculator(s.config, &s.settings.Weights, &s.clock, &s.fairshare)
	s.limits = limits.NewEnforcer(s.config, &s.clock, &s.priorities)
	s.queue = queue.New(s.timeline, &s.priorities, &s.limits, cmp.Or(options.indexThreshold, queue.DefaultIndexThreshold))
	s.nodeStats = nodestats.NewTable(s.timeline, s.config.HasPreemptors || s.allocator.ReadsJobCount())
	s.retainer = reservation.NewRetainer(s.timeline)
	s.arrivals = arrival.NewFeed(jobs, arrival.Config{
		Server:    s.config.Cluster.Server,
		Admission: options.Admission,
		Progress:  options.Progress,
		Enqueue:   s.enqueueJob,
		Discard:   func(index int32) { s.observer.recordDiscard(index) },
	})
	s.factory = jobfactory.New(jobfactory.Units{
		Timeline:   s.timeline,
		Requests:   &s.requests,
		Priorities: &s.priorities,
		Quota:      &s.quota,
		Settings:   &s.settings,
	}, s.registerOwner)
	s.eligible = eligibility.New(eligibility.Units{
		Clock:       &s.clock,
		Timeline:    s.timeline,
		Queue:       &s.queue,
		Priorities:  &s.priorities,
		Limits:      &s.limits,
		Fairshare:   &s.fairshare,
		Settings:    &s.settings,
		DeferJob:    s.deferJob,
		RecordBlock: func(j *job.Job, idleLimit *limits.Limit) { s.observer.recordBlock(j, idleLimit) },
	}, options.DisableOptimizations)
	s.skipper = skip.New(skip.Units{
		Clock:      &s.clock,
		Timeline:   s.timeline,
		Queue:      &s.queue,
		Eligible:   s.eligible,
		Priorities: &s.priorities,
		Limits:     &s.limits,
		Quota:      &s.quota,
		Stats:      &s.nodeStats,
		Allocator:  &s.allocator,
		Backfiller: s.backfiller,
		Settings:   &s.settings,
	}, options.DisableOptimizations)

	s.priorityPass.initialize(s)
	s.observer = noObserver{}
	if options.Trace != nil {
		s.observer = newTracer(s, options.Trace)
	}
}

// newExplainer returns an explainer of the current simulation's waits. cache may be nil.
func (s *scheduler) newExplainer(cache *equivalence.Cache) waitreason.Explainer {
	return waitreason.NewExplainer(waitreason.Units{
		Clock:     &s.clock,
		Timeline:  s.timeline,
		Arrivals:  s.arrivals,
		Eligible:  s.eligible,
		Limits:    &s.limits,
		Fairshare: &s.fairshare,
		Allocator: &s.allocator,
		Requests:  &s.requests,
		Settings:  &s.settings,
	}, cache)
}
