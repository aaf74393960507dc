package job

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
)

// Owner is what all jobs with the same credentials, queue, node access policy and ADVRES have in common.
type Owner struct {
	// Index numbers the owners of a simulation from 1. Units keep their per-owner state in slices with
	// this index. Index 0 is the zero Owner of placeholder jobs, for which that state is empty.
	Index   int
	Profile *maui.Profile

	Partitions              []int         // those of Profile in which the queue has a host
	AccessibleReservedNodes nodemask.Mask // the nodes of the standing reservations that may admit its jobs; nil if none
	MaxTasks                int           // MAXPROCPERJOB of its class, or 0
	ReservationBucket       int           // its RESERVATIONDEPTH bucket; -1 if none

	IsPreemptor    bool
	IsPreemptee    bool
	IsNoBackfill   bool // QFLAGS=NOBF
	IsDedicated    bool // by a job or QOS flag, as opposed to NODEACCESSPOLICY
	ReservesAlways bool // its jobs get a reservation in every iteration, whatever RESERVATIONDEPTH is
	MayBeHeld      bool // Maui holds some of its single-request jobs on arrival

	RequiresReservation bool   // ADVRES
	RequiredReservation string // the name after ADVRES, if any

	PartitionKey string // equal for owners with equal Partitions
	AccessKey    string // equal for owners that no standing reservation distinguishes
}

// CanUsePartition reports whether the owner's jobs may run in partition.
func (o *Owner) CanUsePartition(partition int) bool { return slices.Contains(o.Partitions, partition) }

// HasDefaultPartition reports whether partition is the owner's PDEF, or DEFAULT if it has none.
func (o *Owner) HasDefaultPartition(partition int) bool {
	return max(o.Profile.DefaultPartition, 0) == partition
}
