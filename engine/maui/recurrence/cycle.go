package recurrence

import (
	"iter"
	"slices"
	"sort"

	"github.com/qpolicy/qpolicy/policy"
)

// referenceWeek is the start of a week that is late enough for every earlier instance to have a positive time.
const referenceWeek = FirstSunday + 100*secondsPerWeek

// maxCycleWeeks is more weeks than any Calendar takes to repeat.
const maxCycleWeeks = 200

// cycle records a reservation's Calendar from referenceWeek until it repeats.
type cycle struct {
	Interval                        // the whole weeks that repeat
	states          []calendarState // in order of time, from referenceWeek
	candidateStarts []int64         // see ListCandidateStarts
}

// calendarState holds the instances that exist from startTime until the next state.
type calendarState struct {
	startTime int64
	instances []Interval
}

// getCycle returns the reservation's cycle, which it computes on first use.
func (s *Schedule) getCycle() *cycle {
	if s.cachedCycle == nil {
		s.cachedCycle = s.computeCycle()
	}
	return s.cachedCycle
}

// computeCycle returns the weeks after which the schedule's instances repeat. It advances a Calendar week by week, until its
// slots at the end of a week equal those at the end of an earlier one, or for at most maxCycleWeeks.
func (s *Schedule) computeCycle() *cycle {
	calendar := s.NewCalendar(referenceWeek, 1)
	c := &cycle{End: referenceWeek}
	var slotsByWeek [][]Interval
	for repeatedWeek := -1; repeatedWeek < 0 && len(slotsByWeek) < maxCycleWeeks; {
		weekStart := c.End
		c.End += secondsPerWeek
		for now := weekStart; now < c.End; now = calendar.NextChangeTime() {
			calendar.Advance(now)
			c.states = append(c.states, calendarState{startTime: now, instances: calendar.ListInstances()})
		}
		calendar.Advance(c.End)
		slots := makeSlotsRelative(calendar.slots, weekStart)
		repeatedWeek = slices.IndexFunc(slotsByWeek, func(earlier []Interval) bool { return slices.Equal(earlier, slots) })
		slotsByWeek = append(slotsByWeek, slots)
		c.Start = referenceWeek + int64(repeatedWeek+1)*secondsPerWeek
	}
	for i, state := range c.states {
		if state.startTime >= c.Start {
			c.addCandidateStarts(i, s.timeBounds)
		}
	}
	return c
}

// makeSlotsRelative returns a copy of slots with times counted from origin.
func makeSlotsRelative(slots []Interval, origin int64) []Interval {
	relative := make([]Interval, len(slots))
	for i, slot := range slots {
		if !isEmptySlot(slot) {
			relative[i] = Interval{Start: slot.Start - origin, End: slot.End - origin}
		}
	}
	return relative
}

// addCandidateStarts appends to candidateStarts the times within states[stateIndex] at which a job is least likely to
// be blocked: the state's start, the end of each instance, and each of timeBounds before that end.
func (c *cycle) addCandidateStarts(stateIndex int, timeBounds []policy.Duration) {
	state := c.states[stateIndex]
	stateEnd := c.End
	if stateIndex+1 < len(c.states) {
		stateEnd = c.states[stateIndex+1].startTime
	}
	addCandidate := func(time int64) {
		if state.startTime <= time && time < stateEnd {
			c.candidateStarts = append(c.candidateStarts, time-c.Start)
		}
	}
	addCandidate(state.startTime)
	for _, instance := range state.instances {
		addCandidate(instance.End)
		for _, bound := range timeBounds {
			addCandidate(instance.End - int64(bound))
		}
	}
}

// ListCandidateStarts returns the times at which the reservation is least likely to block a job, as offsets into its cycle:
// when the set of instances changes, when an instance ends, and when the remainder of an instance equals its MAXTIME or
// TIMELIMIT. The slice is shared and unsorted, and may repeat a time.
func (s *Schedule) ListCandidateStarts() []int64 { return s.getCycle().candidateStarts }

// IteratePlacedInstances yields the instances that exist in a running Maui at offset seconds from the start of the
// cycle in which they repeat. Their times are offsets from that same start.
func (s *Schedule) IteratePlacedInstances(offset int64) iter.Seq[Interval] {
	return func(yield func(Interval) bool) {
		c := s.getCycle()
		now := c.Start + offset%(c.End-c.Start)
		nextState := sort.Search(len(c.states), func(i int) bool { return c.states[i].startTime > now })
		for _, instance := range c.states[nextState-1].instances {
			if !yield(Interval{Start: instance.Start - now + offset, End: instance.End - now + offset}) {
				return
			}
		}
	}
}

// CycleLength returns the time after which the instances that Maui creates repeat: a whole number of weeks, and one week for a
// schedule with a SingleInstance.
func (s *Schedule) CycleLength() policy.Duration {
	if s.period == 0 {
		return policy.Week
	}
	c := s.getCycle()
	return policy.Duration(c.End - c.Start)
}

// ComputeRecurrenceStats describes a reservation that is not permanent, in its steady state: for how
// many of the windows of a cycle Maui never creates an instance, and the shortest time ahead of its
// start at which it creates any other.
func (s *Schedule) ComputeRecurrenceStats() (missedCount, windowCount int, minLeadTime policy.Duration) {
	c := s.getCycle()
	minLeadTime = policy.Forever
	for periodStart := c.Start; periodStart < c.End; periodStart += int64(s.period) {
		window, exists := s.computeInstance(periodStart, 0)
		if !exists {
			continue
		}
		windowCount++
		if leadTime, isCreated := c.findLeadTime(window); isCreated {
			minLeadTime = min(minLeadTime, leadTime)
		} else {
			missedCount++
		}
	}
	return missedCount, windowCount, minLeadTime
}

// findLeadTime returns how long before its start Maui creates the instance for window, and whether it ever does.
func (c *cycle) findLeadTime(window Interval) (leadTime policy.Duration, isCreated bool) {
	for _, state := range c.states {
		for _, instance := range state.instances {
			if state.startTime >= c.Start && (instance.Start-window.Start)%(c.End-c.Start) == 0 {
				leadTime = max(leadTime, policy.Duration(instance.Start-state.startTime))
				isCreated = true
			}
		}
	}
	return leadTime, isCreated
}
