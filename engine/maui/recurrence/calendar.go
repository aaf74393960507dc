package recurrence

import (
	"math"
	"slices"
)

// Calendar holds the instances of a standing reservation that a running Maui has created. Maui keeps
// them in DEPTH slots, the first for the current period, and shifts the slots at midnight only if the
// first has ended. That is correct for a window within one day. For a weekly window Maui creates the
// last instance twice and the next one a week late. For a window that spans midnight it omits one
// instance in every DEPTH + 1.
type Calendar struct {
	schedule     *Schedule
	pollInterval int64
	slots        []Interval // the zero Interval is an empty slot
	inherited    []Interval // the instances of earlier periods that had not ended when the calendar began

	dayStart       int64 // the midnight that began the current day
	lastChangeTime int64
}

// NewCalendar returns the calendar of a Maui that starts at time midnight with the instances that the schedule
// specifies then. Maui's iterations are at multiples of pollInterval seconds.
func (s *Schedule) NewCalendar(midnight, pollInterval int64) *Calendar {
	c := &Calendar{
		schedule:       s,
		pollInterval:   pollInterval,
		slots:          make([]Interval, max(s.Depth, 1)),
		dayStart:       midnight,
		lastChangeTime: midnight,
	}
	c.fillEmptySlots()
	c.inherited = slices.DeleteFunc(s.ListInstances(midnight), func(instance Interval) bool { return slices.Contains(c.slots, instance) })
	return c
}

// ListInstances returns the existing instances. Some may have ended, and two may be equal.
func (c *Calendar) ListInstances() []Interval {
	return slices.DeleteFunc(slices.Concat(c.inherited, c.slots), isEmptySlot)
}

// NextChangeTime returns the time of the next iteration at which the instances may change. For a permanent reservation that is
// later than any simulated time.
func (c *Calendar) NextChangeTime() int64 {
	if c.schedule.IsPermanent() {
		return math.MaxInt64 / 2
	}
	next := c.roundUpToIteration(c.dayStart + secondsPerDay)
	if !c.schedule.refillsAtAnyIteration {
		return next
	}
	if c.lastChangeTime < c.dayStart+c.pollInterval && slices.ContainsFunc(c.slots, isEmptySlot) {
		return min(next, c.lastChangeTime+c.pollInterval)
	}
	for _, slot := range c.slots {
		if !isEmptySlot(slot) {
			next = min(next, max(c.roundUpToIteration(slot.End+1), c.lastChangeTime)+c.pollInterval)
		}
	}
	return next
}

// Advance frees the instances that have ended and creates new ones, as Maui's iterations up to and including time now would.
func (c *Calendar) Advance(now int64) {
	for next := c.NextChangeTime(); next <= now; next = c.NextChangeTime() {
		c.lastChangeTime = next
		for i, slot := range c.slots {
			if slot.End < next-c.pollInterval { // Maui frees an ended instance at the end of an iteration
				c.slots[i] = Interval{}
			}
		}
		if next < c.dayStart+secondsPerDay {
			c.fillEmptySlots()
		} else {
			c.startNewDay(next)
		}
	}
}

// startNewDay does the work of the first iteration after midnight, which is at time now: it drops the inherited
// instances that have ended and, if the first slot's has too, shifts and refills the slots.
func (c *Calendar) startNewDay(now int64) {
	c.dayStart = now - now%secondsPerDay
	c.inherited = slices.DeleteFunc(c.inherited, func(instance Interval) bool { return instance.End <= now })
	if c.slots[0].End <= now {
		c.slots = append(slices.Delete(c.slots, 0, 1), Interval{})
		c.fillEmptySlots()
	}
}

// fillEmptySlots gives each empty slot the instance of its period, counted from lastChangeTime, unless that instance
// does not exist or has ended.
func (c *Calendar) fillEmptySlots() {
	for i, slot := range c.slots {
		instance, exists := c.schedule.computeInstance(c.lastChangeTime, int64(i))
		if isEmptySlot(slot) && exists && instance.End >= c.lastChangeTime {
			c.slots[i] = instance
		}
	}
}

func (c *Calendar) roundUpToIteration(time int64) int64 {
	return time + (c.pollInterval-time%c.pollInterval)%c.pollInterval
}

func isEmptySlot(slot Interval) bool { return slot == Interval{} }
