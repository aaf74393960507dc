package schedule

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
)

// State is a live cluster at one time: the input of RunLiveIteration.
type State struct {
	Now       int64
	UTCOffset int64 // seconds east of UTC, of the time zone of standing reservations

	Jobs      []policy.Job // all that have not finished
	Statuses  []JobStatus  // by index in Jobs
	Nodes     []NodeState  // by index in maui.Config.Nodes
	DownNodes *bitset.BitSet
	History   []FinishedJob // for fairshare

	// PreventsDeadlock departs from Maui: a job starts if its reservation is due, even if no priority pass of its partition reaches it.
	PreventsDeadlock bool
	// AdministrativeReservations come from maui.Config.ResolveAdministrativeReservation.
	AdministrativeReservations []*maui.Reservation
}

// JobStatus is the live state of a job.
type JobStatus struct {
	Phase         Phase
	Since         int64            // its start time if it runs; otherwise when it became eligible
	Allocations   []NodeAllocation // if it runs; nil if they are unknown
	NotRerunnable bool             // it cannot be preempted

	IgnoresExactNode bool // a count in its request may be of cores, even under EXACTNODE
}

// Phase is the part of a job's Torque and Maui state that affects scheduling.
type Phase uint8

// The phases.
const (
	Idle           Phase = iota // it may start if its dependencies and its array's slot limit allow
	DependencyHold              // Torque holds it until they do
	ExternalHold                // it waits for a release that the scheduler cannot predict
	SchedulerHold               // Maui has deferred or held it
	Active
	Exiting
)

// isRunning reports whether a job in this phase holds cores.
func (p Phase) isRunning() bool { return p == Active || p == Exiting }

// NodeState is what a node reports beyond the jobs that are known to run on it.
type NodeState struct {
	Load           float64 // the load average; negative if unknown
	Busy           bool    // Torque gives it no more jobs for now
	ExitingCores   int32   // held by jobs that have just finished
	UntrackedCores int32   // held by jobs that are not in State.Jobs
}

// FinishedJob is a job that held the cores of its Nodes from Start, for its Runtime.
type FinishedJob struct {
	policy.Job
	Start int64
}

// Decision is the result of RunLiveIteration. It identifies jobs by their index in State.Jobs.
type Decision struct {
	Victims []Victim
	Starts  []Start // in the order of the decisions
	Waits   []Wait  // by job; zero for one that runs or starts
}

// Start is a job to start now.
type Start struct {
	Job        int
	Nodes      []NodeAllocation
	Backfilled bool
}

// Victim is a running job to requeue for a preemptor.
type Victim struct {
	Job, Preemptor int

	nodes []NodeAllocation // those that the job holds
}

// Wait says why a job does not start. The Reason is zero for a job that only its Phase holds.
type Wait struct {
	reason.Reason
	QueuePosition  int   // from 1; 0 if the job is not eligible
	ReservedStart  int64 // the start of its reservation, or 0
	EstimatedStart int64 // its start if every job uses its whole walltime, or 0
	IsStarved      bool  // its nodes could hold it, but the forecast ends on an idle cluster without starting it
}
