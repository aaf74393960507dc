package torque

import (
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// AdmissionStatus is the state in which admission and routing leave a job.
type AdmissionStatus string

// The statuses. Their values appear in JSON output.
const (
	Rejected  AdmissionStatus = "rejected"  // qsub fails
	Queued    AdmissionStatus = "queued"    // in an execution queue, which may not be started
	Waiting   AdmissionStatus = "waiting"   // in a routing queue, or in a queue without queue_type
	Dropped   AdmissionStatus = "dropped"   // qsub succeeds, then routing deletes the job
	Cycling   AdmissionStatus = "cycling"   // in a routing loop
	Forwarded AdmissionStatus = "forwarded" // sent to another server, which is not modelled
)

// Outcome is the result of admitting and routing one request.
type Outcome struct {
	Status AdmissionStatus
	Queue  *policy.Queue // the last that the job entered; nil if it entered none
	// Resources holds the job's resources in that queue, including defaults and the derived nodect and
	// neednodes. Each has the source range that set it.
	Resources policy.Settings
	Group     string // the effective group
	Steps     []Step

	failure *failedCheck
}

// IsAccepted reports whether qsub prints a job ID.
func (o Outcome) IsAccepted() bool { return o.Status != Rejected }

// IsSchedulable reports whether the job is in a started execution queue.
func (o Outcome) IsSchedulable() bool { return o.failure == nil }

// StopCode returns the code of StopReason without formatting a message, or "" if the job is schedulable.
func (o Outcome) StopCode() reason.Code { return o.failure.getCode() }

// StopReason returns why the job is not schedulable, or nil if it is. Each call formats the message.
// For reason.NoDestination, the Refused steps give each destination's reason.
func (o Outcome) StopReason() *reason.Reason { return o.failure.toReason() }

// Step is one event in a job's admission and routing.
type Step struct {
	Kind    StepKind
	Queue   *policy.Queue   // nil for a destination that does not exist
	Range   diag.Range      // the setting that sends the job there, or that gives the default
	Default *policy.Setting // for Defaulted; its name is the resource's

	failure *failedCheck // for Refused
}

// StopCode returns the code of StopReason without formatting a message, or "" unless the step is Refused.
func (s Step) StopCode() reason.Code { return s.failure.getCode() }

// StopReason returns why the destination refuses the job, or nil unless the step is Refused. Each call
// formats the message.
func (s Step) StopReason() *reason.Reason { return s.failure.toReason() }

// StepKind is the type of a Step.
type StepKind string

// The kinds of step.
const (
	Entered   StepKind = "entered"   // the job enters Queue
	Defaulted StepKind = "defaulted" // it gets a default there
	Refused   StepKind = "refused"   // a route destination refuses it
)
