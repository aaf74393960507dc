package policy

import (
	"strconv"
	"strings"
)

// Slots is the number of processor slots that a job or a reservation occupies on one host.
type Slots struct {
	Host  string
	Cores int
}

// ParseExecHost parses a job's exec_host attribute: "a/0+a/1+b/0", or since Torque 5 "a/0-1,4+b/0".
// It returns one entry for each host, in order of first occurrence. Each holds the host's total number of slots.
func ParseExecHost(execHost string) []Slots {
	var counter SlotCounter
	for entry := range strings.SplitSeq(execHost, "+") {
		host, indexes, _ := strings.Cut(entry, "/")
		for indexRange := range strings.SplitSeq(indexes, ",") {
			counter.Add(host, countSlots(indexRange))
		}
	}
	return counter.Slots
}

// countSlots returns the number of slots in a slot index ("3") or an inclusive range ("0-7").
// A malformed range counts as one slot.
func countSlots(indexRange string) int {
	firstText, lastText, isRange := strings.Cut(indexRange, "-")
	if !isRange {
		return 1
	}
	first, firstErr := strconv.ParseInt(firstText, 10, 32)
	last, lastErr := strconv.ParseInt(lastText, 10, 32)
	if firstErr != nil || lastErr != nil {
		return 1
	}
	return max(1, int(last-first+1))
}

// SlotCounter sums slots by host. The zero value is ready to use.
type SlotCounter struct {
	Slots []Slots // in order of first occurrence

	indexByHost map[string]int
}

// Add adds cores to the total of host. An empty host is ignored.
func (c *SlotCounter) Add(host string, cores int) {
	if host == "" {
		return
	}
	if last := len(c.Slots) - 1; last >= 0 && c.Slots[last].Host == host {
		c.Slots[last].Cores += cores
		return
	}
	if index, found := c.indexByHost[host]; found {
		c.Slots[index].Cores += cores
		return
	}
	if len(c.Slots) == 1 { // most jobs have one host, which needs no index
		c.indexByHost = map[string]int{c.Slots[0].Host: 0}
	}
	if c.indexByHost != nil {
		c.indexByHost[host] = len(c.Slots)
	}
	c.Slots = append(c.Slots, Slots{Host: host, Cores: cores})
}
