package policy

// JobState is Torque's job_state attribute. It is empty if the state is unknown.
type JobState string

// The values of job_state.
const (
	JobQueued    JobState = "Q"
	JobRunning   JobState = "R"
	JobHeld      JobState = "H"
	JobWaiting   JobState = "W" // for its Execution_Time (qsub -a)
	JobExiting   JobState = "E"
	JobCompleted JobState = "C"
	JobSuspended JobState = "S"
	JobInTransit JobState = "T"
)

// IsPending reports whether the job has not started: its state is Q, H, W or T.
func (s JobState) IsPending() bool {
	return s == JobQueued || s == JobHeld || s == JobWaiting || s == JobInTransit
}

// IsActive reports whether the job occupies node slots: its state is R, S or E.
func (s JobState) IsActive() bool {
	return s == JobRunning || s == JobSuspended || s == JobExiting
}

// MauiJobState is a job state as showq and checkjob print it. It is empty if the state is unknown.
type MauiJobState string

// The job states of Maui.
const (
	MauiJobIdle       MauiJobState = "Idle"
	MauiJobStarting   MauiJobState = "Starting"
	MauiJobRunning    MauiJobState = "Running"
	MauiJobSuspended  MauiJobState = "Suspended"
	MauiJobDeferred   MauiJobState = "Deferred"
	MauiJobHold       MauiJobState = "Hold" // held by Torque
	MauiJobBatchHold  MauiJobState = "BatchHold"
	MauiJobSystemHold MauiJobState = "SystemHold"
	MauiJobUserHold   MauiJobState = "UserHold"
	MauiJobNotQueued  MauiJobState = "NotQueued"
	MauiJobStaging    MauiJobState = "Staging"
	MauiJobStaged     MauiJobState = "Staged"
	MauiJobBlocked    MauiJobState = "Blocked"
	MauiJobCanceling  MauiJobState = "Canceling"
	MauiJobCompleted  MauiJobState = "Completed"
	MauiJobRemoved    MauiJobState = "Removed"
	MauiJobVacated    MauiJobState = "Vacated"
	MauiJobUnknown    MauiJobState = "Unknown"
)

// IsValid reports whether the value is one of Maui's job states.
func (s MauiJobState) IsValid() bool {
	switch s {
	case MauiJobIdle, MauiJobDeferred, MauiJobHold, MauiJobNotQueued, MauiJobStaging, MauiJobStaged, MauiJobBlocked, MauiJobUnknown:
		return true
	default:
		return s.IsActive() || s.IsHeldByMaui() || s.IsFinished()
	}
}

// IsActive reports whether the job occupies nodes: it is Starting, Running or Suspended.
func (s MauiJobState) IsActive() bool {
	return s == MauiJobStarting || s == MauiJobRunning || s == MauiJobSuspended
}

// IsHeldByMaui reports whether the job has a hold that releasehold removes: BatchHold, SystemHold or UserHold.
func (s MauiJobState) IsHeldByMaui() bool {
	return s == MauiJobBatchHold || s == MauiJobSystemHold || s == MauiJobUserHold
}

// IsFinished reports whether the job has ended or is being cancelled.
func (s MauiJobState) IsFinished() bool {
	return s == MauiJobCanceling || s == MauiJobCompleted || s == MauiJobRemoved || s == MauiJobVacated
}
