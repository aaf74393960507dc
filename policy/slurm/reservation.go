package slurm

import (
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Reservation is the Slurm form of a standing or dated reservation. One with no Users, Groups or Access admits nobody.
type Reservation struct {
	Name          string
	Range         diag.Range
	Hosts         []string
	Cores         []int // on each of Hosts; none if all are whole
	Recurrences   []Recurrence
	Users, Groups []string
	Access        *ReservationAccess // set if Users or Groups cannot express the access rule
	Overlaps      bool               // it shares hosts and hours with another
}

// IsClosed reports whether the reservation admits nobody.
func (r *Reservation) IsClosed() bool { return r.Access == nil && len(r.Users)+len(r.Groups) == 0 }

// Recurrence is one Slurm reservation. One with neither Repeat nor Until is permanent.
type Recurrence struct {
	// Name ends in a checksum of the settings, so an existing reservation of that name is up to date.
	Name          string
	Repeat        string // DAILY, WEEKDAY, WEEKEND or WEEKLY
	Days          []policy.Weekday
	Start, Length policy.Duration // Start is a time of day
	From, Until   policy.DateTime // of a dated reservation, which does not repeat
}

// ReservationAccess is the access rule that job_submit.lua applies to a reservation. A job must meet all of
// Require, none of Deny, and one of Allow if that is not empty.
type ReservationAccess struct {
	Partitions           []string // those that have a reserved host
	Allow, Require, Deny []Condition
}

// Condition is a test of one attribute of a job.
type Condition struct {
	Attribute string // user, group, account, partition, qos or minutes
	Value     string // a name; the names of a QOS and its copies, between commas; or the longest time limit
}

// ListAllowedNames returns the names in Allow if all are of the given attribute and Require and Deny are empty, and
// otherwise nil.
func (g *ReservationAccess) ListAllowedNames(attribute string) (names []string) {
	for _, c := range g.Allow {
		if c.Attribute != attribute || len(g.Require)+len(g.Deny) > 0 {
			return nil
		}
		names = append(names, c.Value)
	}
	return names
}

// AdmitsNobody reports whether both Allow and Require are empty, which closes the reservation to every job.
func (g *ReservationAccess) AdmitsNobody() bool { return len(g.Allow)+len(g.Require) == 0 }
