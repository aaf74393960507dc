package schedule

import (
	"github.com/qpolicy/qpolicy/engine/schedule/internal/allocation"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/limits"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/queue"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// priorityPass starts and reserves the jobs of one partition in priority order.
type priorityPass struct {
	s *scheduler

	partition *timeline.Partition
	isBlocked bool // a job could neither start nor get a reservation, so no later job may simply start

	groups   []*queue.Group
	iterator queue.Iterator
	filter   queue.Predicate // bound once, because creating a method value allocates
}

// initialize binds the pass to the scheduler and its queue, once for each simulation.
func (p *priorityPass) initialize(s *scheduler) {
	p.s = s
	p.iterator = queue.NewIterator(&s.queue)
	p.filter = p.mayAffectPass
}

// scheduleJobs starts or reserves jobs, merged with the indexed jobs, in priority order, until one can do neither and
// RESERVATIONDEPTH allows no further reservation. It moves each indexed job that it reaches to the list. With isDefaultOnly, it
// takes only the jobs whose default partition this is. It returns true if the rest of the iteration can have no effect.
func (p *priorityPass) scheduleJobs(jobs []*job.Job, partition *timeline.Partition, isDefaultOnly bool) (isFutile bool) {
	s := p.s
	if isDefaultOnly || partition != p.partition {
		s.tracker.IncrementVersion() // cached failures may be for other nodes
	}
	s.quota.Reset()
	p.partition = partition
	p.isBlocked = false
	isInScope := func(owner *job.Owner) bool { return !isDefaultOnly || owner.HasDefaultPartition(partition.Index) }
	p.groups = p.groups[:0]
	s.queue.SeparateLimitedGroups()
	for _, group := range s.queue.Groups() {
		if group.Owner.CanUsePartition(partition.Index) && isInScope(group.Owner) {
			group.PassLimits = group.Limits.SnapshotInto(group.PassLimits)
			p.groups = append(p.groups, group)
		}
	}
	p.iterator.ResetWithGroups(jobs, p.groups, p.filter)
	for !isFutile && (!p.isBlocked || !s.quota.IsExhausted()) {
		j := p.iterator.Next()
		if j == nil {
			break
		}
		if j.IsIndexed {
			s.queue.UnindexEligibleJob(p.iterator.Current)
		}
		if j.State == job.Waiting && partition.Accepts(j) && isInScope(j.Owner) {
			isFutile = p.scheduleJob(j)
		}
	}
	if lastVisited := s.skipper.LastVisited(); lastVisited != nil {
		p.isBlocked = false // for the filter
		p.iterator.UnindexTiedJobs(lastVisited.Priority)
	}
	return isFutile
}

// scheduleJob starts one job or else tries to reserve it, which may defer it. A job that is already reserved for later, or in
// another partition, only counts against RESERVATIONDEPTH. It sets isBlocked if the job keeps later ones from starting, and
// returns true if the rest of the iteration can have no effect.
func (p *priorityPass) scheduleJob(j *job.Job) (isFutile bool) {
	s := p.s
	now := s.clock.Now
	s.retainer.ResolveRetained(j)
	if j.IsReserved() && (j.StartTime > now || j.Partition != p.partition.Index) {
		s.quota.CountReservation(j.Owner)
		s.skipper.RecordVisit(j)
		return false
	}
	if !p.isBlocked || p.mayReserve(j) {
		s.skipper.RecordVisit(j)
	}
	isWithinLimits := s.limits.CanStart(j, limits.Soft)
	if p.isBlocked { // a job can now start only through a reservation that begins immediately
		if !isWithinLimits {
			return false
		}
		if isReserved := p.tryReserve(j); !isReserved || j.StartTime > now {
			return false
		}
	}
	result := allocation.NoCapacity
	if isWithinLimits {
		result = starter{scheduler: s, phase: priorityPhase}.TryStart(j, p.partition, p.partition.Nodes, s.allocator.ResolvePolicy(j))
	}
	switch {
	case j.State != job.Waiting: // it has started, or Torque has rejected the start
	case result == allocation.NotSelected:
		j.NotBefore = now + 1
		p.tryReserve(j)
		if !s.quota.IsEnabled() {
			p.isBlocked = true
		}
	case p.mayReserve(j) && s.skipper.CanNoJobStart():
		return true
	default:
		if isReserved := p.tryReserve(j); !isReserved && !j.Owner.RequiresReservation {
			p.isBlocked = true
		}
	}
	return false
}

// mayAffectPass reports whether a job in subtree may fit the partition, and may have been within its soft limits when the pass
// began. Once the pass is blocked, the job must still be within them, and RESERVATIONDEPTH must allow it a reservation.
func (p *priorityPass) mayAffectPass(group *queue.Group, subtree *queue.Subtree) bool {
	s := p.s
	if p.isBlocked && (!s.quota.HasRoomFor(group.Owner) || !s.limits.IsWithin(&subtree.Min, group.Limits, limits.Soft)) {
		return false
	}
	return subtree.Min.Tasks <= p.partition.Cores && s.limits.IsWithin(&subtree.Min, group.PassLimits, limits.Soft)
}

// mayReserve reports whether a job has no reservation, and both RESERVATIONDEPTH and RESERVATIONTHRESHOLDVALUE allow it one.
func (p *priorityPass) mayReserve(j *job.Job) bool {
	return !j.IsReserved() && p.s.quota.HasRoomFor(j.Owner) && p.s.quota.PassesThreshold(j, p.s.clock.Now)
}

// tryReserve gives a job a reservation and counts it against RESERVATIONDEPTH, if mayReserve allows one. It defers the job if
// the search finds none. With reservations disabled, Maui still makes that search, so the job may be deferred then too.
func (p *priorityPass) tryReserve(j *job.Job) (isReserved bool) {
	s := p.s
	if s.skipper.NeedsTrialReservation(j) {
		j.DeferCount++ // a failure here counts twice toward DEFERCOUNT
		if isFound := s.reserveJob(j); isFound {
			j.DeferCount--
			s.timeline.RemoveReservation(j)
		}
	}
	if !p.mayReserve(j) {
		return false
	}
	if isFound := s.reserveJob(j); !isFound {
		return false
	}
	s.quota.CountReservation(j.Owner)
	if s.quota.IsPersistent() {
		s.tracker.Invalidate() // the next iteration starts with this reservation
	}
	return true
}
