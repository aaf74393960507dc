// Package waitreason says why a job has not started in the current iteration. It does not affect the schedule.
package waitreason

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule/arrival"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/allocation"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/eligibility"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/equivalence"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/fairshare"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/parameters"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/request"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Units are what an Explainer reads.
type Units struct {
	Clock     *simtime.Clock
	Timeline  *timeline.Timeline
	Arrivals  *arrival.Feed
	Eligible  *eligibility.Queues
	Limits    *limits.Enforcer
	Fairshare *fairshare.Ledger
	Allocator *allocation.Allocator
	Requests  *request.Resolver
	Settings  *parameters.Values
}

// Explainer derives wait reasons from the state that an iteration has left.
type Explainer struct {
	units   Units
	scanner timeline.Scanner
	cache   *equivalence.Cache // may be nil
}

// QueueStatus is a job's position in an iteration's queues.
type QueueStatus struct {
	IdleLimit     *limits.Limit // the idle limit that excluded it from the hard queue, if any
	IsInSoftQueue bool
	IsFirst       bool // no waiting job has a higher priority
}

// NewExplainer returns an explainer that shares results between equivalent jobs through cache. cache must be nil if
// the explainer serves more than one iteration.
func NewExplainer(units Units, cache *equivalence.Cache) Explainer {
	return Explainer{units: units, scanner: timeline.NewScanner(units.Timeline), cache: cache}
}

// ExplainPollDelay returns the reason for a job that only waits for Maui's next iteration.
func (x *Explainer) ExplainPollDelay() reason.Reason {
	interval := policy.Duration(x.units.Clock.PollInterval).FormatPolicySyntax()
	return reason.Reason{Code: reason.NextIteration, Message: "job waits for Maui's next iteration (RMPOLLINTERVAL " + interval + ")"}
}

// ExplainTorqueHold says why the submitted job at index in the workload has not reached Maui. If Torque no longer holds it, the
// reason is the wait for the next iteration.
func (x *Explainer) ExplainTorqueHold(index int32) reason.Reason {
	if hold := x.units.Arrivals.ExplainHold(index); hold.Code != "" {
		return hold
	}
	return x.ExplainPollDelay()
}

// ExplainDeferral returns the reason for a job that Maui has deferred, with the value of DEFERTIME.
func (x *Explainer) ExplainDeferral() reason.Reason {
	deferTime := policy.Duration(x.units.Settings.DeferTime).FormatPolicySyntax()
	return reason.Reason{
		Code:    reason.Deferred,
		Range:   setting.Maui.DeferTime.GetRange(x.units.Timeline.Config.Cluster.Maui.Parameters),
		Message: "job deferred for " + deferTime + " (DEFERTIME): Maui cannot create a reservation for it",
	}
}

// ExplainWait says why a job in the Waiting state has not started.
func (x *Explainer) ExplainWait(j *job.Job, status QueueStatus) reason.Reason {
	u := &x.units
	if u.Eligible.IsPriorityRejected(j) {
		return reason.Reason{
			Code:    reason.NegativePriority,
			Range:   setting.Maui.RejectNegPrioJobs.GetRange(u.Timeline.Config.Cluster.Maui.Parameters),
			Message: "job has a negative priority, and REJECTNEGPRIOJOBS is TRUE",
		}
	}
	if credential := u.Fairshare.FindExceededCap(j, u.Clock.Now); credential != nil {
		return reason.Reason{
			Code:    reason.HardLimit,
			Subject: setting.Credential.FSTarget.Name,
			Range:   setting.Credential.FSTarget.GetRange(credential.Settings),
			Message: fmt.Sprintf("job would exceed the fairshare cap FSTARGET=%s of %s %q", credential.FairshareTarget, credential.Kind, credential.Name),
		}
	}
	runningLimits := u.Limits.RunningLimits(j.Owner)
	if limit := u.Limits.FindViolation(&j.Attributes, runningLimits, limits.Hard); limit != nil {
		return limit.Explain(reason.HardLimit, limits.Hard)
	}
	if status.IdleLimit != nil {
		return status.IdleLimit.Explain(reason.IdleLimit, limits.Hard)
	}
	if shortage := x.cache.GetShortage(j, x.ExplainShortage); shortage.Code != "" {
		return shortage
	}
	if limit := u.Limits.FindViolation(&j.Attributes, runningLimits, limits.Soft); limit != nil {
		return limit.Explain(reason.SoftLimit, limits.Soft)
	}
	if limit := u.Limits.FindViolation(&j.Attributes, u.Limits.IdleLimits(j.Owner), limits.Soft); limit != nil && !status.IsInSoftQueue {
		return limit.Explain(reason.IdleLimit, limits.Soft)
	}
	mauiParameters := u.Timeline.Config.Cluster.Maui.Parameters
	if wasNotSelected := j.NotBefore == u.Clock.Now+1; wasNotSelected || status.IsFirst {
		key := setting.Maui.NodeAllocationPolicy
		return reason.Reason{
			Code:    reason.AllocationPolicy,
			Range:   key.GetRange(mauiParameters),
			Message: fmt.Sprintf("enough processors are free, but %s %s does not select enough nodes", key.Name, key.Get(mauiParameters)),
		}
	}
	if j.IsReserved() && j.StartTime <= u.Clock.Now && len(u.Timeline.Partitions) > 1 {
		partition := u.Timeline.Config.Partitions[j.Partition]
		return reason.Reason{
			Code:    reason.UnreachedReservation,
			Subject: partition,
			Message: "job has reserved free nodes of partition " + partition + " from now, but higher-priority jobs end the priority pass there before it starts",
		}
	}
	key := setting.Maui.BackfillPolicy
	return reason.Reason{
		Code:    reason.HigherPriorityJobs,
		Range:   key.GetRange(mauiParameters),
		Message: fmt.Sprintf("enough processors are free, but higher-priority jobs are waiting and the job is not backfilled (%s %s)", key.Name, key.Get(mauiParameters)),
	}
}

// ExplainShortage says why the nodes have no capacity for a job now, or returns the zero Reason if they
// have. It first counts only the running jobs, then adds the standing reservations one at a time, and
// then the job reservations in order of their start.
func (x *Explainer) ExplainShortage(j *job.Job) reason.Reason {
	u := &x.units
	fitsBesideRunningJobs := func() bool { return x.fitsWithOnly(j, timeline.ReservationFilter{}) }
	if !x.cache.GetFit(j, equivalence.FitQuery{Kind: equivalence.BesideRunningJobs}, fitsBesideRunningJobs) {
		return reason.Reason{Code: reason.NodesBusy, Message: "running jobs leave too few processors free on the job's feasible nodes"}
	}
	standingCount := len(u.Timeline.Reservations)
	filter := timeline.ReservationFilter{StandingCount: standingCount, JobIDs: map[int32]bool{}}
	for _, reserved := range u.Timeline.ReservedJobs {
		filter.JobIDs[reserved.ID] = true
	}
	if x.fitsWithOnly(j, filter) {
		return reason.Reason{}
	}
	blockingIndex := sort.Search(standingCount, func(i int) bool {
		return !x.fitsWithOnly(j, timeline.ReservationFilter{StandingCount: i + 1})
	})
	if blockingIndex < standingCount {
		return u.Timeline.ExplainStandingConflict(blockingIndex)
	}
	clear(filter.JobIDs)
	byStartTime := func(a, b *job.Job) int { return cmp.Compare(a.StartTime, b.StartTime) }
	var blockingID string
	for _, reserved := range slices.SortedStableFunc(slices.Values(u.Timeline.ReservedJobs), byStartTime) {
		filter.JobIDs[reserved.ID] = true
		blockingID = u.Arrivals.Jobs[reserved.Index].ID
		if !x.fitsWithOnly(j, filter) {
			break
		}
	}
	return reason.Reason{
		Code:    reason.JobReservation,
		Subject: blockingID,
		Message: "the job's walltime overlaps the reservation of job " + blockingID + " on free nodes that it needs",
	}
}

// fitsWithOnly reports whether one of the job's partitions would have capacity for it now, if only the reservations that filter
// selects existed. It ignores limits and NODEALLOCATIONPOLICY. For a job with several parts, it tests only their sum, each part
// alone, and the preferred hosts.
func (x *Explainer) fitsWithOnly(j *job.Job, filter timeline.ReservationFilter) bool {
	requirements := x.units.Requests.ListRequirements(j)
	return slices.ContainsFunc(x.units.Timeline.Partitions, func(partition timeline.Partition) bool {
		return partition.Accepts(j) && !slices.ContainsFunc(requirements, func(requirement *job.Job) bool {
			return !x.fitsPartition(requirement, &partition, filter)
		})
	})
}

// fitsPartition reports whether the nodes of partition that are not overloaded would have capacity for a single-request job
// now, if only the reservations that filter selects existed. It ignores limits and NODEALLOCATIONPOLICY.
func (x *Explainer) fitsPartition(j *job.Job, partition *timeline.Partition, filter timeline.ReservationFilter) bool {
	t := x.units.Timeline
	nodes := x.units.Allocator.FindFeasibleNodes(j, partition.Nodes)
	nodes.RemoveAll(t.OverloadedNodes)
	var total job.ResourceCount
	for node := range nodes.Intersect(nodes, t.FreeNodes).All() {
		taskCount := x.scanner.ComputeCapacityWithOnly(&t.Nodes[node], j, filter)
		total.Add(job.CountSingleNode(taskCount - taskCount%j.TasksPerNode))
		if total.Covers(j.ResourceCount) {
			return true
		}
	}
	return false
}

// CanEverFit reports whether the nodes that are up could hold a job once all known jobs have ended. Permanent reservations and
// the cores that no known job holds stay unavailable.
func (x *Explainer) CanEverFit(j *job.Job) bool {
	t := x.units.Timeline
	return x.cache.GetFit(j, x.makeFitQuery(j, equivalence.BesideUntrackedCores), func() bool {
		return !slices.ContainsFunc(x.units.Requests.ListRequirements(j), func(requirement *job.Job) bool { return !t.CanEverFit(requirement, true) })
	})
}

// makeFitQuery returns the cache query for Timeline.CanEverFit. It includes the walltime of j only if the MAXTIME of a
// permanent reservation may make the result depend on it.
func (x *Explainer) makeFitQuery(j *job.Job, kind equivalence.FitKind) equivalence.FitQuery {
	query := equivalence.FitQuery{Kind: kind}
	if j.Pool.HasStandingReservation && x.units.Timeline.HasPermanentReservations() {
		query.Walltime = j.Walltime
	}
	return query
}

// ExplainMissingNodes returns the reason for a job for which CanEverFit is false: NodesBusy if only cores that no
// known job holds are in its way, and otherwise NodesDown.
func (x *Explainer) ExplainMissingNodes(j *job.Job) reason.Reason {
	t := x.units.Timeline
	if t.HasUntrackedCores() && x.cache.GetFit(j, x.makeFitQuery(j, equivalence.OnEmptyNodes), func() bool { return t.CanEverFit(j, false) }) {
		return reason.Reason{Code: reason.NodesBusy, Message: "nodes that the job needs are busy with load, or with jobs whose end time is unknown"}
	}
	return reason.Reason{Code: reason.NodesDown, Message: "too few of the job's feasible nodes are in service"}
}
