package timeline

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/policy"
)

// Affinity ranks how strongly reservations attract a job to a node. Lower values are allocated first.
type Affinity int8

// The affinities.
const (
	RequiredHost Affinity = iota - 1 // the job names the node
	PositiveAffinity
	NeutralAffinity
	NoAffinity // the node has no reservation that the job may use
	NegativeAffinity
	PreemptedNode // a job on the node was preempted for this one
)

// toAffinity converts the affinity of an ACL entry, which is positive unless the entry says otherwise.
func toAffinity(affinity policy.Affinity) Affinity {
	switch affinity {
	case policy.Neutral:
		return NeutralAffinity
	case policy.Negative:
		return NegativeAffinity
	default:
		return PositiveAffinity
	}
}

// standingReservations are the instances of the SRCFG reservations that Maui currently holds.
type standingReservations struct {
	allocations       [][]job.NodeAllocation // by reservation; 0 cores mean the whole node
	nodes             nodemask.Mask          // of all allocations
	calendars         []*recurrence.Calendar // by reservation; nil before the first iteration
	instances         []instance
	multiTask         []multiTaskInstance
	previousMultiTask []multiTaskInstance // before the last renewal
	hasMultiTaskNodes bool
	hasMoved          bool    // see HasMovedInstance
	permanent         []int32 // indexes into instances
	nextRenewal       int64   // when some calendar may next change
	nextChange        int64   // the cached result of FindNextStandingChange
}

// instance is one occurrence of a standing reservation.
type instance struct {
	recurrence.Interval
	reservation      *maui.Reservation
	reservationIndex int // in Timeline.Reservations

	// The last access check is cached, because each node of the reservation repeats it.
	lastRequest    maui.AccessRequest
	hasLastRequest bool
	isAdmitted     bool
	affinity       Affinity
}

// checkAccess reports whether the instance admits a job that overlaps it for the given duration, and leaves the job's affinity
// in in.affinity. It refuses a job whose ADVRES names another reservation.
func (in *instance) checkAccess(j *job.Job, overlap policy.Duration) bool {
	request := maui.AccessRequest{Overlap: overlap, Cores: j.Tasks}
	if !j.IsProbe() {
		request.Profile = j.Owner.Profile
		if j.Owner.RequiredReservation != "" && !in.reservation.MatchesName(j.Owner.RequiredReservation) {
			return false
		}
	}
	if !in.hasLastRequest || request != in.lastRequest {
		affinity, isAdmitted := in.reservation.CheckAccess(request)
		in.lastRequest = request
		in.hasLastRequest = true
		in.isAdmitted = isAdmitted
		in.affinity = toAffinity(affinity)
	}
	return in.isAdmitted
}

// listStandingAllocations returns the nodes of each reservation. An allocation of 0 cores is a whole node.
func listStandingAllocations(reservations []*maui.Reservation) [][]job.NodeAllocation {
	allocations := make([][]job.NodeAllocation, len(reservations))
	for i, reservation := range reservations {
		for node := range reservation.Nodes.EachSet() {
			allocations[i] = append(allocations[i], job.NodeAllocation{Node: int32(node)})
		}
		for node, cores := range reservation.PartialCores {
			allocations[i] = append(allocations[i], job.NodeAllocation{Node: int32(node), Cores: int32(cores)})
		}
	}
	return allocations
}

// FindNextStandingChange returns the first time after now at which an instance starts or ends, or the instances are renewed, or
// simtime.Never.
func (t *Timeline) FindNextStandingChange() int64 {
	s := &t.standing
	now := t.Clock.Now
	if s.nextChange > now {
		return s.nextChange
	}
	s.nextChange = cmp.Or(s.nextRenewal, simtime.Never)
	for i := range s.instances {
		for _, boundary := range [...]int64{s.instances[i].Start, s.instances[i].End} {
			if boundary > now {
				s.nextChange = min(s.nextChange, boundary)
			}
		}
	}
	return s.nextChange
}

// RenewStandingReservations replaces all instances, standing and administrative, at the first call and whenever some may have
// changed. The hours of standing reservations are local times, utcOffset seconds east of UTC.
func (t *Timeline) RenewStandingReservations(utcOffset int64) {
	s := &t.standing
	if len(t.Reservations) == 0 || t.Clock.Now < s.nextRenewal {
		return
	}
	localNow := t.Clock.Now + utcOffset
	if s.calendars == nil {
		midnight := localNow - localNow%int64(policy.Day)
		for _, reservation := range t.Config.Reservations {
			s.calendars = append(s.calendars, reservation.NewCalendar(midnight, t.Clock.PollInterval))
		}
	}
	t.removeInstances()
	s.nextRenewal = simtime.Never
	s.nextChange = 0
	for i, reservation := range t.Config.Reservations {
		calendar := s.calendars[i]
		calendar.Advance(localNow)
		s.nextRenewal = min(s.nextRenewal, calendar.NextChangeTime()-utcOffset)
		for _, interval := range calendar.ListInstances() {
			if reservation.IsPermanent() {
				interval.End = simtime.Never
				s.permanent = append(s.permanent, int32(len(s.instances)))
			} else {
				interval.Start -= utcOffset
				interval.End -= utcOffset
			}
			t.addInstance(instance{Interval: interval, reservation: reservation, reservationIndex: i})
		}
	}
	for i := len(t.Config.Reservations); i < len(t.Reservations); i++ {
		t.addAdministrativeInstance(i)
	}
	t.markAllStandingAccess()
}

// markAllStandingAccess recomputes, for each running and reserved job, which standing instances on its nodes admit
// it.
func (t *Timeline) markAllStandingAccess() {
	for j := range t.Running.All() {
		t.markStandingAccess(j)
	}
	for _, j := range t.ReservedJobs {
		t.markStandingAccess(j)
	}
}

// addAdministrativeInstance books the administrative reservation at reservationIndex in Reservations, unless it is empty or
// Maui has deleted it, one poll interval after its end. It schedules a renewal for that deletion, or for the start of one that
// never ends.
func (t *Timeline) addAdministrativeInstance(reservationIndex int) {
	s := &t.standing
	reservation := t.Reservations[reservationIndex]
	interval := reservation.SingleInstance
	deletionTime := interval.End + t.Clock.PollInterval
	switch {
	case reservation.IsPermanent():
		interval.End = simtime.Never
		if interval.Start <= t.Clock.Now {
			s.permanent = append(s.permanent, int32(len(s.instances)))
		} else {
			s.nextRenewal = min(s.nextRenewal, interval.Start)
		}
	case deletionTime <= t.Clock.Now || interval.End <= interval.Start:
		return
	default:
		s.nextRenewal = min(s.nextRenewal, deletionTime)
	}
	t.addInstance(instance{Interval: interval, reservation: reservation, reservationIndex: reservationIndex})
}

// removeInstances removes all standing and administrative instances from the nodes. It keeps the state of the
// multi-task ones in previousMultiTask.
func (t *Timeline) removeInstances() {
	for index := range t.ReservedNodes.All() {
		node := &t.Nodes[index]
		oldEventCount := len(node.events)
		node.events = slices.DeleteFunc(node.events, func(e event) bool { return e.isStanding() })
		t.addReservationCount(index, int32(len(node.events)-oldEventCount)/2)
	}
	t.standing.instances = t.standing.instances[:0]
	t.standing.permanent = nil
	t.standing.previousMultiTask = t.standing.multiTask
	t.standing.multiTask = nil
}

// addInstance appends an instance, and books it on the nodes of its reservation.
func (t *Timeline) addInstance(in instance) {
	id := int32(len(t.standing.instances))
	t.standing.instances = append(t.standing.instances, in)
	if in.reservation.HasMultiTaskNode {
		t.addMultiTaskInstance(id)
		return
	}
	for _, allocation := range t.standing.allocations[in.reservationIndex] {
		t.addInstanceEvents(id, allocation)
	}
}

// addInstanceEvents books the instance with the given index on one node. An allocation of 0 cores is the whole node.
func (t *Timeline) addInstanceEvents(id int32, allocation job.NodeAllocation) {
	in := &t.standing.instances[id]
	node := &t.Nodes[allocation.Node]
	*node.insertEvent(in.Start) = event{time: in.Start, cores: allocation.Cores, ownerID: id, kind: standingStart}
	*node.insertEvent(in.End) = event{time: in.End, cores: allocation.Cores, ownerID: id, kind: standingEnd}
	t.addReservationCount(allocation.Node, 1)
}

// markStandingAccess records on a job's events whether it ends within a whole-node instance that admits it, and
// whether a partial-node instance admits it. A job can overlap an instance that does not admit it, if it preempted a
// job there or started first.
func (t *Timeline) markStandingAccess(j *job.Job) {
	if len(t.standing.instances) == 0 {
		return
	}
	booking := recurrence.Interval{Start: j.StartTime, End: j.StartTime + j.Walltime}
	for _, allocation := range j.Allocations {
		node := &t.Nodes[allocation.Node]
		if !node.HasReservations() {
			continue
		}
		endsInReservation := false
		usesPartialReservation := false
		for _, e := range node.events {
			if e.kind != standingStart {
				continue
			}
			in := &t.standing.instances[e.ownerID]
			if overlap := in.Overlap(booking); overlap > 0 && in.checkAccess(j, overlap) {
				endsInReservation = endsInReservation || e.cores == 0 && booking.End <= in.End
				usesPartialReservation = usesPartialReservation || e.cores > 0
			}
		}
		for i := range node.events {
			if e := &node.events[i]; e.belongsTo(j) {
				e.endsInReservation = endsInReservation
				e.usesPartialReservation = usesPartialReservation
			}
		}
	}
}

// CollectStandingNodes returns a new mask of the nodes, whole or partial, of the standing reservations
// that satisfy isIncluded. It returns nil if no reservation does.
func (t *Timeline) CollectStandingNodes(isIncluded func(*maui.Reservation) bool) nodemask.Mask {
	var nodes nodemask.Mask
	for i, reservation := range t.Reservations {
		if !isIncluded(reservation) {
			continue
		}
		if nodes == nil {
			nodes = t.NewMask()
		}
		for _, allocation := range t.standing.allocations[i] {
			nodes.Set(allocation.Node, true)
		}
	}
	return nodes
}

// ExplainStandingConflict returns the reason for a job that Reservations[index] keeps from starting.
func (t *Timeline) ExplainStandingConflict(index int) reason.Reason {
	blocking := t.Reservations[index]
	code := reason.StandingReservation
	kind := "standing"
	if blocking.IsAdministrative {
		code = reason.AdministrativeReservation
		kind = "administrative"
	}
	return reason.Reason{
		Code:    code,
		Subject: blocking.Name,
		Range:   blocking.HostsRange(),
		Message: fmt.Sprintf("%s reservation %q denies the job access to free nodes that it needs", kind, blocking.Name),
	}
}

// HasPermanentReservations reports whether some reservation has begun and never ends, as with PERIOD=INFINITY.
func (t *Timeline) HasPermanentReservations() bool { return len(t.standing.permanent) > 0 }

// CanEverFit reports whether one of its partitions could hold a job once all running jobs have ended, on the nodes from which
// no permanent reservation of the whole node excludes it. If countsUntracked is true, the cores given to AddUntrackedCores stay
// in use.
func (t *Timeline) CanEverFit(j *job.Job, countsUntracked bool) bool {
	nodes := slices.Clone(j.Pool.Nodes)
	for _, i := range t.standing.permanent {
		if in := &t.standing.instances[i]; !in.checkAccess(j, policy.Duration(j.Walltime)) {
			nodes.RemoveAll(in.reservation.Nodes.Words())
		}
	}
	totals := make([]job.ResourceCount, len(t.Config.Partitions))
	for node := range nodes.All() {
		var load Load
		if countsUntracked {
			load = t.untrackedLoads[node]
		}
		partition := t.Config.Nodes[node].Partition
		totals[partition].Add(job.CountSingleNode(t.Nodes[node].limitByStorage(t.Nodes[node].ComputeCapacity(&load, j), j, nil)))
		if totals[partition].Covers(j.ResourceCount) && j.Owner.CanUsePartition(partition) {
			return true
		}
	}
	return false
}
