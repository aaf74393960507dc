package skip

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/priority"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/queue"
)

// minSkippedIterations is the fewest iterations for which a fast-forward costs less than it saves.
const minSkippedIterations = 4

// FastForward moves the clock to the last iteration before nextEventTime that is certain to repeat the current one, and updates
// the jobs' wait times as the skipped iterations would. It leaves the clock unchanged if that would skip fewer than
// minSkippedIterations. Call it only if RepeatsLastIteration was true. Such an iteration still ranks every job, which is nearly
// all the work where jobs run for days and Maui polls every few seconds.
func (k *Skipper) FastForward(nextEventTime int64) {
	u := &k.units
	changeTime := min(nextEventTime, u.Timeline.Tracker.ValidUntil())
	interval := stableInterval{units: u, endTime: u.Clock.RoundUp(changeTime) - u.Clock.PollInterval}
	if interval.isTooShort() || slices.ContainsFunc(u.Queue.Ranked(), interval.isUnpredictable) {
		return
	}
	interval.preserveQueueOrder(k)
	interval.preserveLimitOrder()
	if interval.isTooShort() {
		return
	}

	for _, j := range u.Queue.Ranked() {
		switch priority.ClassifyWait(j, u.Clock.Now) {
		case priority.WaitReset:
			j.EligibleTime = interval.endTime
		case priority.WaitRefreshed:
			j.CachedWait = interval.endTime - j.EligibleTime
		case priority.WaitFrozen, priority.WaitUncached:
		}
	}
	u.Queue.ExtendIndexedResets(interval.endTime)
	u.Clock.Now = interval.endTime
	u.Queue.RefreshIndexedWaits()
}

// stableInterval is the iterations from now to endTime. Its preserve methods shorten it until some jobs
// are certain to keep their order throughout, and stop once it is too short.
type stableInterval struct {
	units   *Units
	endTime int64
}

// isTooShort reports whether the interval has fewer than minSkippedIterations.
func (v *stableInterval) isTooShort() bool {
	return v.endTime-v.units.Clock.Now < minSkippedIterations*v.units.Clock.PollInterval
}

// cancel shortens the interval to nothing, so that no iteration is skipped.
func (v *stableInterval) cancel() { v.endTime = v.units.Clock.Now }

// isUnpredictable reports whether the priority of j cannot be bounded over the interval: it may decrease as j waits, or the
// queue filters may stop or begin to refresh the wait by which j is ranked.
func (v *stableInterval) isUnpredictable(j *job.Job) bool {
	u := v.units
	if !u.Priorities.IsMonotonic(j.Owner) {
		return true
	}
	return priority.ClassifyWait(j, u.Clock.Now) == priority.WaitRefreshed &&
		(j.CachedWait <= u.Clock.PollInterval || !u.Limits.CanStart(j, limits.Hard))
}

// preserveQueueOrder shortens the interval until the jobs that the last priority passes of k reached keep their
// order. The others need only stay behind those, because backfill starts none of them in any order. With idle limits
// or persistent reservations, the order of all listed jobs matters.
func (v *stableInterval) preserveQueueOrder(k *Skipper) {
	u := v.units
	jobs := k.lastSoft
	lastVisited := k.lastVisited
	if lastVisited != nil {
		for _, group := range u.Queue.Groups() {
			v.preserveSubtreeOrder(lastVisited, group, group.Root, k.softQueueFilter)
		}
	}
	if u.Limits.HasIdleLimits() || u.Quota.IsPersistent() {
		jobs = u.Queue.Ranked()
		lastVisited = nil
	} else if lastVisited == nil {
		return
	}
	var previous *job.Job
	for _, j := range jobs {
		if v.isTooShort() {
			return
		}
		if j.State != job.Waiting {
			continue
		}
		if previous != nil {
			v.preservePairOrder(previous, j)
		}
		if previous == nil || previous != lastVisited {
			previous = j
		}
	}
}

// preserveLimitOrder shortens the interval until each job that is at a limit keeps its position among the jobs that
// count against that limit. It recounts the idle usage with all ranked waiting jobs.
func (v *stableInterval) preserveLimitOrder() {
	u := v.units
	if !u.Limits.HasLimits() || v.isTooShort() {
		return
	}
	u.Limits.ClearIdleUsage()
	for _, j := range u.Queue.Ranked() {
		if j.State != job.Waiting {
			continue
		}
		if u.Limits.HasIdleLimits() {
			u.Limits.AddIdleUsage(j)
		}
		if !v.isTooShort() && !u.Limits.CanStart(j, limits.Hard) {
			v.visitRunningJobs(j.Owner, func(running *job.Job) { v.preservePairOrder(running, j) })
		}
	}
	for _, group := range u.Queue.ListAllGroups() {
		if v.isTooShort() || !v.mayBeAtLimit(group, group.Root) {
			continue
		}
		preserveOrder := func(listed *job.Job) { v.preserveSubtreeOrder(listed, group, group.Root, v.mayBeAtLimit) }
		v.visitRunningJobs(group.Owner, preserveOrder)
		for idle := range u.Limits.IterateIdleJobs(group.Owner) {
			preserveOrder(idle)
		}
	}
}

// visitRunningJobs calls visit for each running job that counts against a running limit of owner, once for each such limit,
// after it has updated the job's Priority. If the interval is already too short, or the course of a job's priority cannot be
// predicted, it shortens the interval to nothing and stops.
func (v *stableInterval) visitRunningJobs(owner *job.Owner, visit func(*job.Job)) {
	for j := range v.units.Limits.IterateRunningJobs(owner) {
		if v.isTooShort() || v.isUnpredictable(j) {
			v.cancel()
			return
		}
		visit(j)
	}
}

// mayBeAtLimit reports whether an idle limit or a hard running limit may block a job in subtree.
func (v *stableInterval) mayBeAtLimit(group *queue.Group, subtree *queue.Subtree) bool {
	enforcer := v.units.Limits
	return len(enforcer.IdleLimits(group.Owner)) > 0 || !enforcer.IsWithin(&subtree.Max, group.IterationLimits, limits.Hard)
}

// preservePairOrder halves the interval until two jobs, given in either order, are certain to keep their current order, or the
// interval is too short.
func (v *stableInterval) preservePairOrder(leader, follower *job.Job) {
	clock := v.units.Clock
	if follower.SortKey() < leader.SortKey() {
		leader, follower = follower, leader
	}
	for !v.isTooShort() && !v.units.Priorities.StaysAhead(leader, follower, v.endTime) {
		iterationCount := (v.endTime - clock.Now) / clock.PollInterval
		v.endTime = clock.Now + iterationCount/2*clock.PollInterval
	}
}

// preserveSubtreeOrder shortens the interval until a listed job keeps its position relative to each job of subtree that passes
// filter. It updates the wait and the Priority of each indexed job that it has to compare singly.
func (v *stableInterval) preserveSubtreeOrder(listed *job.Job, group *queue.Group, subtree *queue.Subtree, filter queue.Predicate) {
	u := v.units
	if v.isTooShort() || !filter(group, subtree) {
		return
	}
	if subtree.Job != nil {
		j := subtree.SyncJob()
		j.Priority = u.Priorities.ComputeFirstPriority(j)
		if v.isUnpredictable(j) {
			v.cancel()
		}
		v.preservePairOrder(listed, j)
		return
	}
	ofListed := u.Priorities.ComputeTrajectory(listed, v.endTime)
	if u.Priorities.StaysAboveCeiling(&ofListed, &subtree.Bounds, v.endTime) {
		return
	}
	mayPassFilter := u.Limits.IsWithin(&subtree.Min, group.Limits, limits.Hard)
	ofSubtree := u.Priorities.ComputeGroupTrajectory(&subtree.Bounds, mayPassFilter, v.endTime)
	if u.Priorities.IsAlwaysAbove(&ofListed, &ofSubtree) || u.Priorities.IsAlwaysAbove(&ofSubtree, &ofListed) {
		return
	}
	for _, child := range subtree.Expand() {
		v.preserveSubtreeOrder(listed, group, child, filter)
	}
}
