package maui

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Reservation is a standing (SRCFG) or administrative (setres) reservation: its instance times, nodes and ACL.
type Reservation struct {
	*policy.Section
	recurrence.Schedule
	Nodes        *bitset.BitSet // the nodes that it reserves entirely
	PartialCores map[int]int    // the processors that it reserves on other nodes, by node index

	IsAdministrative bool

	// HasMultiTaskNode is true if it has several tasks on some node. Once a job is booked on that node
	// Maui keeps only one of them, which only package schedule models.
	HasMultiTaskNode bool
	Shares           []ReservedShare // in the order of allocation

	// TimeBounds holds the MAXTIME and TIMELIMIT values: the overlaps at which CheckAccess may change its result.
	TimeBounds []policy.Duration

	acl             []aclEntry
	requiresGrant   bool // a job must match an entry that is not marked as required
	allowsUnmatched bool // a job need not match any entry
}

// newStandingReservation reads the ACL and schedule of an SRCFG section, and allocates its nodes.
func newStandingReservation(section *policy.Section, config *Config) *Reservation {
	r := &Reservation{Section: section}
	r.readACL()
	r.Schedule = recurrence.ReadSchedule(section.Settings, r.TimeBounds)
	r.allocateNodes(config)
	return r
}

// HostsRange returns the source range of the reservation's HOSTLIST, else of its TASKCOUNT, else of its statement.
func (r *Reservation) HostsRange() diag.Range {
	return setting.SRCfg.HostList.GetRange(r.Settings).Or(setting.SRCfg.TaskCount.GetRange(r.Settings)).Or(r.Range)
}
