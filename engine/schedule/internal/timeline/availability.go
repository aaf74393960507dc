package timeline

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
)

// permanentEndTime is the end of a permanent instance, which Maui puts just before its greatest time. The
// margin survives a conversion to float64.
const permanentEndTime = simtime.Never - 1<<20

// ComputeCapacityNow returns how many tasks of j a node could run from now for the job's whole walltime, and the end of the
// intervals that Maui examines to find that out, by which LASTAVAILABLE ranks the node. HasAffinity and FindAffinity then refer
// to this scan.
func (s *Scanner) ComputeCapacityNow(node *Node, j *job.Job) (taskCount int32, availableUntil int64) {
	now := s.timeline.Clock.Now
	endTime := now + j.Walltime
	scanEndTime := endTime
	if node.HasReservations() && (j.Allocations != nil || !j.IsProbe() && j.Owner.AccessibleReservedNodes != nil) {
		scanEndTime = simtime.Never // FindAffinity looks beyond the job's end
	}
	intervals := s.ComputeAvailability(node, j, now, scanEndTime)
	taskCount = intervals[0].Capacity
	i := 1
	for ; taskCount > 0 && i < len(intervals)-1; i++ {
		// Maui includes the second interval, needed or not, if its capacity is at least that of the first.
		if intervals[i].Start >= endTime && (i > 1 || intervals[i].Capacity < taskCount) {
			break
		}
		taskCount = min(taskCount, intervals[i].Capacity)
	}
	if s.risesAtEnd && i > 1 && intervals[i].Start == simtime.Never {
		return taskCount, permanentEndTime
	}
	return taskCount, intervals[i].Start
}

// ProbeNode returns how many cores of a node are free for the backfill probe now, and until when. It needs no scan
// for a node that is full, or that has no reservation and no running job.
func (s *Scanner) ProbeNode(node *Node, probe *job.Job) (taskCount int32, availableUntil int64) {
	switch {
	case len(node.events) == 0:
		return node.ComputeCapacity(&node.Used, probe), simtime.Never
	case node.FreeCores == 0 && node.events[0].time > s.timeline.Clock.Now:
		return 0, 0
	default:
		return s.ComputeCapacityNow(node, probe)
	}
}

// HasAffinity reports whether the last scan met a reservation that the job may use.
func (s *Scanner) HasAffinity() bool { return len(s.affinityEvents) > 0 }

// FindAffinity returns the affinity of the node for which ComputeCapacityNow has just returned the
// positive taskCount. Maui tests about half of the tasks that freeCores could hold, and sees no
// reservation after the time at which those stop fitting.
func (s *Scanner) FindAffinity(j *job.Job, freeCores, taskCount int32) Affinity {
	halve := func(count int32) int32 { return max((count+1)/2/j.TasksPerNode, 1) * j.TasksPerNode }
	testedCount := halve(int32(min(j.Tasks, int(freeCores))) / j.TasksPerNode * j.TasksPerNode)
	for testedCount > taskCount {
		testedCount = halve(testedCount - 1)
	}
	for _, interval := range s.intervals {
		if interval.Capacity < testedCount {
			return s.findAffinityUntil(interval.Start)
		}
	}
	return NoAffinity
}

// findAffinityUntil returns the affinity of the last affinity event at or before endTime, or NoAffinity if there is none.
func (s *Scanner) findAffinityUntil(endTime int64) Affinity {
	affinity := NoAffinity
	for _, e := range s.affinityEvents {
		if e.time <= endTime {
			affinity = e.affinity
		}
	}
	return affinity
}

// ComputeCapacityAt returns a node's capacity and affinity for a reservation of j that begins at startTime. The capacity is 0
// if the node has no room at some time in the walltime. Otherwise, like Maui's, it is that at startTime, even if it decreases
// later.
func (s *Scanner) ComputeCapacityAt(node *Node, j *job.Job, startTime int64) (int32, Affinity) {
	if !node.HasReservations() && !j.NeedsScan {
		load := s.timeline.ComputeRunningLoadAt(node, j, startTime)
		return node.ComputeCapacity(&load, j), NoAffinity
	}
	intervals := s.ComputeAvailability(node, j, startTime, simtime.Never)
	if _, taskCount := FindLatestStart(intervals, j.Walltime); taskCount == 0 {
		return 0, NoAffinity
	}
	return intervals[0].Capacity, s.findAffinityUntil(simtime.Never)
}

// FindLatestStart returns the latest time within intervals[0] at which a job of the given walltime
// could start, and the number of tasks that could, which is 0 if there is no such time. Like Maui's,
// the count is conservative: it holds for a job that starts at the very end of the interval.
func FindLatestStart(intervals []Interval, walltime int64) (latestStart int64, taskCount int32) {
	taskCount = intervals[0].Capacity
	if taskCount == 0 {
		return 0, 0
	}
	i := 1
	for ; intervals[i].Capacity > 0 && intervals[i].Start <= intervals[1].Start+walltime; i++ {
		taskCount = min(taskCount, intervals[i].Capacity)
	}
	if intervals[i].Start == simtime.Never {
		return intervals[1].Start, taskCount
	}
	latestStart = min(intervals[1].Start, intervals[i].Start-walltime)
	if latestStart < intervals[0].Start {
		return 0, 0
	}
	return latestStart, taskCount
}

// ReservationFilter selects a subset of the reservations. The zero value selects none.
type ReservationFilter struct {
	StandingCount int            // the length of the selected prefix of Timeline.Reservations
	JobIDs        map[int32]bool // the jobs whose reservations are selected
}

// ComputeCapacityWithOnly returns how many tasks of j a node could run from now if only the
// reservations that filter selects existed.
func (s *Scanner) ComputeCapacityWithOnly(node *Node, j *job.Job, filter ReservationFilter) int32 {
	events := s.modifiedNode.events[:0]
	for _, e := range node.events {
		if e.time > s.timeline.Clock.Now+j.Walltime {
			break
		}
		isSelected := e.kind == runEnd
		if e.isStanding() {
			isSelected = s.timeline.standing.instances[e.ownerID].reservationIndex < filter.StandingCount
		} else if !isSelected {
			isSelected = filter.JobIDs[e.ownerID]
		}
		if isSelected {
			events = append(events, e)
		}
	}
	s.modifiedNode = *node
	s.modifiedNode.events = events
	taskCount, _ := s.ComputeCapacityNow(&s.modifiedNode, j)
	return taskCount
}

// FitsWithout reports whether a node would have room for the ppn of j from the next second on if the victims ended now. A
// standing reservation that denies j access does not cover the cores that they had booked. If there is no room, it forces the
// evaluation of the iteration at which the obstacle ends.
func (s *Scanner) FitsWithout(node *Node, j *job.Job, victims []*job.Job) bool {
	now := s.timeline.Clock.Now
	events := s.modifiedNode.events[:0]
	events = append(events, node.events...)
	var victimEnds []event
	for i, e := range events {
		if e.kind == runEnd && slices.ContainsFunc(victims, e.belongsTo) {
			victimEnds = append(victimEnds, e)
			events[i].time = now
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.time, b.time) })
	hasStanding := slices.ContainsFunc(events, func(e event) bool { return e.isStanding() })
	s.modifiedNode = *node
	s.modifiedNode.events = events

	endTime := now + 1 + j.Walltime
	intervals := s.ComputeAvailability(&s.modifiedNode, j, now+1, simtime.Never)
	for ; intervals[0].Start < endTime; intervals = intervals[1:] {
		capacity := intervals[0].Capacity
		for _, e := range victimEnds {
			if hasStanding && e.time >= min(intervals[1].Start, endTime) {
				capacity += e.cores
			}
		}
		if capacity < j.TasksPerNode {
			s.timeline.Tracker.InvalidateAt(intervals[1].Start - 1)
			return false
		}
	}
	return true
}
