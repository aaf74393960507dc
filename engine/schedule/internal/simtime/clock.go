// Package simtime holds the simulated time that the scheduler's units share. Times are Unix seconds.
package simtime

import "math"

// Never is later than any simulated time. Adding a walltime to it does not overflow.
const Never = math.MaxInt64 / 4

// Clock is the time of the current scheduling iteration. Only package schedule advances it.
type Clock struct {
	Now          int64
	PollInterval int64  // RMPOLLINTERVAL; simulated iterations run at its multiples
	Iteration    uint64 // identifies the iteration, also across simulations that share the Clock
}

// RoundUp returns the time of the first iteration at or after t, or Never if t is at least Never.
func (c *Clock) RoundUp(t int64) int64 {
	if t >= Never {
		return Never
	}
	return t + (c.PollInterval-t%c.PollInterval)%c.PollInterval
}
