package timeline

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/policy"
)

// Interval is a period in which a node's capacity for a job is constant. It ends at the Start of the
// next Interval in its list. A complete list ends with a sentinel that starts at simtime.Never.
type Interval struct {
	Start    int64
	Capacity int32 // in tasks
}

// affinityEvent is the start or end of a reservation that the job may use.
type affinityEvent struct {
	time     int64
	affinity Affinity
}

// Scanner computes the availability of one node for one job. It holds the buffers for that, so each
// result is valid until the next call.
type Scanner struct {
	timeline *Timeline

	intervals         []Interval
	affinityEvents    []affinityEvent
	admittedInstances []int32 // the active standing instances that admit the job
	deniedCores       int32   // the cores of the active partial-node instances that do not
	partialCores      int32   // the cores of all active partial-node instances
	risesAtEnd        bool    // the capacity rises when a permanent instance ends
	modifiedNode      Node    // a copy of a node with some events changed
}

// NewScanner returns a scanner of t.
func NewScanner(t *Timeline) Scanner { return Scanner{timeline: t} }

// ComputeAvailability returns a node's capacity for a job from startTime on, in a buffer that the next scan reuses. Like Maui,
// it ignores some increases of a capacity that already covers the job. It may omit the intervals after minEndTime, but returns
// at least two complete ones if they exist.
func (s *Scanner) ComputeAvailability(node *Node, j *job.Job, startTime, minEndTime int64) []Interval {
	s.affinityEvents = s.affinityEvents[:0]
	s.admittedInstances = s.admittedInstances[:0]
	s.deniedCores = 0
	s.partialCores = 0
	s.risesAtEnd = false
	load := s.timeline.ComputeCurrentLoad(node, j)
	events := node.events
	current := Interval{Start: startTime}
	for ; len(events) > 0 && events[0].time <= startTime; events = events[1:] {
		s.applyEvent(&events[0], node, j, &load, startTime, current)
	}
	if s.deniedCores == 0 && !j.NeedsScan {
		current.Capacity = node.ComputeCapacity(&load, j)
	} else {
		current.Capacity = s.computeCapacity(node, &load, j, events)
	}
	unusedCores := s.countUnusedPartialCores(events)
	s.intervals = s.intervals[:0]
	s.intervals = append(s.intervals, current)
	isMergeable := node.HasReservations() && startTime == s.timeline.Clock.Now && s.hasDelayedStart(node, j)
	for ; len(events) > 0; isMergeable = false {
		eventTime := events[0].time
		isOnlyStandingStarts := true
		for ; len(events) > 0 && events[0].time == eventTime; events = events[1:] {
			e := &events[0]
			if e.kind != standingStart {
				isOnlyStandingStarts = false
			}
			if e.kind == runEnd && !node.isSingleUser { // the common case of applyEvent, inlined
				load.addEvent(e, j, -1)
				isMergeable = isMergeable || s.endsInAdmittedInstance(e)
			} else if s.applyEvent(e, node, j, &load, startTime, current) {
				isMergeable = true
			}
		}
		var capacity int32
		if s.partialCores == 0 && !j.NeedsScan { // the common case of computeCapacity, inlined
			capacity = node.ComputeCapacity(&load, j)
			unusedCores = noPartialInstance
		} else {
			capacity = s.computeCapacity(node, &load, j, events)
			// Maui splits a partial-node instance wherever its unused cores change.
			previousCores := unusedCores
			unusedCores = s.countUnusedPartialCores(events)
			isMergeable = isMergeable || unusedCores != previousCores && min(unusedCores, previousCores) != noPartialInstance
		}
		if capacity == current.Capacity {
			continue
		}
		if eventTime == simtime.Never {
			s.risesAtEnd = current.Capacity > 0
			continue
		}
		// At some events, Maui ignores an increase of a capacity that already covers the job.
		if (isMergeable || isOnlyStandingStarts) && capacity > current.Capacity && int(current.Capacity) >= j.Tasks {
			continue
		}
		current = Interval{Start: eventTime, Capacity: capacity}
		s.intervals = append(s.intervals, current)
		if len(s.intervals) > 2 && eventTime >= minEndTime {
			return s.intervals
		}
	}
	s.intervals = append(s.intervals, Interval{Start: simtime.Never})
	return s.intervals
}

// computeCapacity returns a node's capacity for j beside load, just before laterEvents, with swap and disk. Jobs that a
// partial-node reservation admits use its cores first, so only its unused cores reduce the capacity further. It is 0 for a
// dedicated job if there are such cores, and for an ADVRES job outside an instance that admits it.
func (s *Scanner) computeCapacity(node *Node, load *Load, j *job.Job, laterEvents []event) int32 {
	unusedCores := countUnusedCores(s.deniedCores, laterEvents)
	if !j.IsProbe() && (unusedCores > 0 && j.Owner.IsDedicated || j.Owner.RequiresReservation && len(s.admittedInstances) == 0) {
		return 0
	}
	totalLoad := *load
	totalLoad.Cores += unusedCores
	return node.limitByStorage(node.ComputeCapacity(&totalLoad, j), j, laterEvents)
}

// noPartialInstance is the result of countUnusedPartialCores if no partial-node instance is active.
const noPartialInstance = -1

// countUnusedPartialCores returns how many cores of the active partial-node instances no admitted job uses before
// laterEvents, or noPartialInstance if none is active.
func (s *Scanner) countUnusedPartialCores(laterEvents []event) int32 {
	if s.partialCores == 0 {
		return noPartialInstance
	}
	return subtractAdmittedJobs(s.partialCores, laterEvents)
}

// countUnusedCores returns how many of the reservedCores of partial-node instances no admitted job uses
// before laterEvents.
func countUnusedCores(reservedCores int32, laterEvents []event) int32 {
	if reservedCores == 0 {
		return 0
	}
	return subtractAdmittedJobs(reservedCores, laterEvents)
}

// subtractAdmittedJobs returns reservedCores minus the cores of the jobs that use a partial-node reservation just
// before laterEvents, and at least 0.
func subtractAdmittedJobs(reservedCores int32, laterEvents []event) int32 {
	unusedCores := reservedCores
	for i := range laterEvents {
		switch e := &laterEvents[i]; {
		case !e.usesPartialReservation:
		case e.kind == reservationStart:
			unusedCores += e.cores // cancels the end of a booking that has not started
		default:
			unusedCores -= e.cores
		}
	}
	return max(unusedCores, 0)
}

// applyEvent updates load and the scanner's state for one event of a scan for j that began at startTime; current is the
// interval that precedes the event. It returns true for an event at which Maui starts no new interval for an increase of a
// capacity that already covers the job.
func (s *Scanner) applyEvent(e *event, node *Node, j *job.Job, load *Load, startTime int64, current Interval) (isMergeable bool) {
	switch {
	case e.isStanding():
		return s.applyStandingEvent(e, j, load, startTime, current)
	case e.ownerID == j.ID:
		s.affinityEvents = append(s.affinityEvents, affinityEvent{time: e.time, affinity: PositiveAffinity})
		// Maui splits an instance at the boundaries of each job within it, and orders those splits after the job's own events.
		for _, i := range s.admittedInstances {
			s.affinityEvents = append(s.affinityEvents, affinityEvent{time: e.time, affinity: s.timeline.standing.instances[i].affinity})
		}
		return e.kind == reservationEnd
	case e.kind == reservationStart:
		load.addEvent(e, j, 1)
		return true
	}
	load.addEvent(e, j, -1)
	if node.isSingleUser && j.IsProbe() && !e.isExclusive {
		// Maui charges the backfill probe a booking's own cores, but credits the whole node for each of them.
		load.Cores = max(load.Cores+e.cores-e.cores*node.Cores, -MaxCores)
	}
	return s.endsInAdmittedInstance(e)
}

// applyStandingEvent updates load and the scanner's state for the start or end of a standing instance, which either
// admits j or withholds its cores. It returns true at the end of an instance that admits j and at the start of one
// that does not: there Maui ignores an increase of a capacity that already covers the job.
func (s *Scanner) applyStandingEvent(e *event, j *job.Job, load *Load, startTime int64, current Interval) (isMergeable bool) {
	in := &s.timeline.standing.instances[e.ownerID]
	if in.End <= startTime {
		return false
	}
	sign := int32(1)
	var isAdmitted bool
	if e.kind == standingStart {
		s.invalidateAtAccessChange(in, j, startTime)
		isAdmitted = in.checkAccess(j, estimateOverlap(in, j, startTime, current))
		if isAdmitted {
			s.admittedInstances = append(s.admittedInstances, e.ownerID)
		}
	} else {
		sign = -1
		if i := slices.Index(s.admittedInstances, e.ownerID); i >= 0 {
			isAdmitted = true
			s.admittedInstances = slices.Delete(s.admittedInstances, i, i+1)
		}
	}
	s.partialCores += sign * e.cores
	switch {
	case isAdmitted:
		s.affinityEvents = append(s.affinityEvents, affinityEvent{time: e.time, affinity: in.affinity})
	case e.cores == 0:
		load.deniedCount += sign
	default:
		s.deniedCores += sign * e.cores
	}
	return isAdmitted == (e.kind == standingEnd)
}

// estimateOverlap returns the time that Maui expects a job to spend in an instance, which it compares with MAXTIME. Maui
// assumes that the job starts with the interval current. If that has no capacity or the job would end before the instance, it
// takes the rest of the instance from startTime on, up to the walltime.
func estimateOverlap(in *instance, j *job.Job, startTime int64, current Interval) policy.Duration {
	overlap := min(in.End, current.Start+j.Walltime) - max(in.Start, current.Start)
	if current.Capacity <= 0 || overlap < 0 {
		overlap = in.End - max(in.Start, startTime)
	}
	return policy.Duration(min(overlap, j.Walltime))
}

// invalidateAtAccessChange forces the evaluation of the first iteration at which an instance's MAXTIME or TIMELIMIT
// may give another result for a job that starts now or in the next second: when the job's end reaches the instance,
// and when their overlap rises above or falls below a limit.
func (s *Scanner) invalidateAtAccessChange(in *instance, j *job.Job, startTime int64) {
	if in.End == simtime.Never || startTime > s.timeline.Clock.Now+1 {
		return
	}
	for _, bound := range in.reservation.TimeBounds {
		limit := int64(bound)
		if j.Walltime <= limit {
			continue
		}
		for _, changeTime := range [...]int64{in.Start - j.Walltime, in.Start + limit - j.Walltime + 1, in.End - limit} {
			if changeTime > startTime {
				s.timeline.Tracker.InvalidateAt(changeTime - 1)
			}
		}
	}
}

// endsInAdmittedInstance reports whether a booking ends within an instance that admits both that
// booking and the scanned job.
func (s *Scanner) endsInAdmittedInstance(end *event) bool {
	return end.endsInReservation && slices.ContainsFunc(s.admittedInstances, func(i int32) bool {
		return s.timeline.standing.instances[i].Start < end.time
	})
}

// hasDelayedStart reports whether a standing instance on the node has ended within the last poll interval, and a run or another
// job's reservation starts there now. Until it has deleted that instance, Maui treats such a start as part of the node's next
// event.
func (s *Scanner) hasDelayedStart(node *Node, j *job.Job) bool {
	t := s.timeline
	now := t.Clock.Now
	hasEndedInstance := false
	hasStartingReservation := false
	for i := 0; i < len(node.events) && node.events[i].time <= now; i++ {
		switch e := &node.events[i]; e.kind {
		case standingEnd:
			hasEndedInstance = hasEndedInstance || e.time > now-t.Clock.PollInterval
		case reservationStart:
			hasStartingReservation = hasStartingReservation || e.time == now && e.ownerID != j.ID
		}
	}
	if !hasEndedInstance || hasStartingReservation {
		return hasEndedInstance
	}
	isOnNode := func(allocation job.NodeAllocation) bool { return &t.Nodes[allocation.Node] == node }
	return slices.ContainsFunc(t.Running.runs, func(run Run) bool {
		return run.Job.StartTime == now && slices.ContainsFunc(run.Job.Allocations, isOnNode)
	})
}
