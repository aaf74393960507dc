package maui

import (
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/policy"
)

// ResolveAdministrativeReservation returns the reservation that setres creates for an interval of Unix
// times, which never ends if its End is at least policy.Forever. The section's attributes select the nodes
// and the jobs as those of an SRCFG do; without an ACL it admits no job. A caller that knows the nodes
// may set Nodes and PartialCores instead.
//
// The result is not added to Reservations, and has no recurrence: it is an input of package schedule.
func (c *Config) ResolveAdministrativeReservation(section *policy.Section, interval recurrence.Interval) *Reservation {
	r := &Reservation{Section: section, Schedule: recurrence.NewSingleSchedule(interval), IsAdministrative: true}
	r.readACL()
	r.allocateNodes(c)
	return r
}

// ListDatedReservations resolves the cluster's dated reservations, on a server whose clock is utcOffset
// seconds east of UTC.
func (c *Config) ListDatedReservations(utcOffset int64) []*Reservation {
	var reservations []*Reservation
	for _, dated := range c.Cluster.DatedReservations.All() {
		section := &policy.Section{Scope: policy.DatedReservationScope, Name: dated.Name, Range: dated.Range, Settings: dated.Settings}
		interval := recurrence.Interval{Start: int64(dated.From.Value) - utcOffset, End: int64(dated.Until.Value) - utcOffset}
		reservations = append(reservations, c.ResolveAdministrativeReservation(section, interval))
	}
	return reservations
}
