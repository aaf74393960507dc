package arrival

import "github.com/qpolicy/qpolicy/engine/reason"

// Admission is Torque's admission and routing between qsub and an execution queue. It identifies a job by
// its index in the workload, and may modify the job there until it reports it as Queued.
type Admission interface {
	// SubmitJob is called once for each job, in submission order.
	SubmitJob(index int) AdmissionStatus
	// RouteJobs reports each job that has stopped being Pending since the last call.
	RouteJobs(now int64, report func(index int, status AdmissionStatus))
	// NextRouteTime returns a time before which RouteJobs reports nothing, unless RemoveJob is called.
	NextRouteTime() int64
	// RemoveJob is called when a Queued job finishes or is deleted.
	RemoveJob(index int)
	// ExplainWait says why a job is Pending.
	ExplainWait(index int) reason.Reason
}

// AdmissionStatus is the state of a submitted job in Torque.
type AdmissionStatus uint8

// The statuses.
const (
	Queued   AdmissionStatus = iota // it is in a started execution queue
	Pending                         // it is not yet, and may never be
	Rejected                        // qsub failed
	Deleted                         // Torque accepted it and later deleted it
)
