// Package livestate classifies the jobs and nodes of a snapshot: which jobs run, which are eligible,
// what holds the others, and which nodes accept jobs. doctor, run and engine.Decide share it.
package livestate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Job is an unfinished job, as Torque and Maui report it.
type Job struct {
	*policy.Job                 // from Torque if it lists the job, and else from Maui
	Torque      *policy.LiveJob // nil if only Maui's output lists the job
	Maui        *policy.MauiJob // nil if only Torque's output lists the job

	Phase schedule.Phase
	Hold  *reason.Reason // why the job is not eligible; nil if it is eligible or active

	// IsQueued means that Torque has left the job to Maui, which has not started it: its state is Q,
	// in an execution queue. Maui may have deferred it, and its queue may be stopped.
	IsQueued bool
	// IsRequestKnown means that the whole request was parsed, and that no routing queue will add defaults to it.
	// It is false for an ADVRES request whose feasibility depends on live reservations.
	IsRequestKnown bool
}

// GetRange returns the position of the job in the snapshot's input.
func (j *Job) GetRange() diag.Range {
	if j.Torque != nil {
		return j.Torque.Range
	}
	return j.Maui.Range
}

// ClassifyJobs returns the unfinished jobs of a snapshot: Torque's in order, then those that only Maui lists. If the snapshot
// has Torque's complete list, the latter are limited to the members of arrays that Torque lists.
func ClassifyJobs(cluster *policy.Cluster, snapshot *policy.Snapshot) []Job {
	jobs := make([]Job, 0, max(snapshot.Jobs.Len(), snapshot.MauiJobs.Len()))
	for _, torqueJob := range snapshot.Jobs.All() {
		if !isFinished(torqueJob) {
			jobs = append(jobs, classifyTorqueJob(cluster, snapshot, torqueJob))
		}
	}
	for _, mauiJob := range snapshot.MauiJobs.All() {
		if mauiJob.State.IsFinished() || snapshot.Jobs.Get(mauiJob.ID) != nil {
			continue
		}
		// Maui lists a job for some time after it has ended, so a complete list from Torque takes precedence.
		if array := FindTorqueJob(snapshot, mauiJob.ID); array != nil || !snapshot.HasAllJobs {
			jobs = append(jobs, classifyMauiJob(cluster, snapshot, mauiJob, array))
		}
	}
	holdUnsatisfiableDependents(jobs, snapshot)
	for i := range jobs {
		holdForRequiredReservation(&jobs[i], cluster, snapshot)
	}
	return jobs
}

// isFinished reports whether a qstat entry needs no scheduling: a job that is completed, or the summary entry of an array
// ("12[]") that is not queued, held or waiting. That entry stands only for members that have not started.
func isFinished(job *policy.LiveJob) bool {
	if isArraySummary(job) {
		return job.State != policy.JobQueued && job.State != policy.JobHeld && job.State != policy.JobWaiting
	}
	return job.State == policy.JobCompleted
}

// isArraySummary reports whether a qstat entry stands for a whole array, as "12[]" does.
func isArraySummary(job *policy.LiveJob) bool { return strings.HasSuffix(job.ID, "[]") }

// classifyTorqueJob returns the phase and hold of a job that qstat lists. Maui's state counts only if Torque considers the job eligible,
// and the summary entry of an array is always held.
func classifyTorqueJob(cluster *policy.Cluster, snapshot *policy.Snapshot, torqueJob *policy.LiveJob) Job {
	job := Job{Job: &torqueJob.Job, Torque: torqueJob, Maui: snapshot.MauiJobs.Get(torqueJob.ID)}
	isInRoute := IsInRoutingQueue(cluster, torqueJob)
	job.IsRequestKnown = !torqueJob.ParseErrorRange.IsValid() && !isInRoute
	job.IsQueued = torqueJob.State == policy.JobQueued && torqueJob.Holds == "" && !isInRoute && !IsActiveInMaui(job.Maui)
	switch {
	case torqueJob.State == policy.JobExiting:
		job.Phase = schedule.Exiting
	case torqueJob.State.IsActive():
		job.Phase = schedule.Active
	default:
		job.Phase, job.Hold = findTorqueHold(cluster, torqueJob, snapshot.Now)
	}
	if isArraySummary(torqueJob) && job.Phase != schedule.ExternalHold {
		job.Phase = schedule.ExternalHold
		job.Hold = newMissingInputReason("the job is an array whose members are not listed", "qstat -f -t")
	}
	// Maui's state Hold repeats a Torque hold, which the more recent qstat shows as released.
	if job.Phase == schedule.Idle && job.Maui != nil && job.Maui.State != policy.MauiJobHold {
		job.Phase, job.Hold = findMauiHold(job.Maui)
	}
	return job
}

// classifyMauiJob returns the phase and hold of a job that Torque's output lacks, from its Maui state and whether its queue is
// started. array is the summary entry of its array, or nil. If Maui's state is Hold, a Torque hold on array gives the reason.
func classifyMauiJob(cluster *policy.Cluster, snapshot *policy.Snapshot, mauiJob *policy.MauiJob, array *policy.LiveJob) Job {
	job := Job{Job: &mauiJob.Job, Maui: mauiJob}
	job.IsQueued = array == nil && (mauiJob.State == policy.MauiJobIdle || IsDeferredInMaui(mauiJob))
	switch {
	case mauiJob.State.IsActive():
		job.Phase = schedule.Active
	case mauiJob.State == "":
		job.Phase = schedule.ExternalHold
		job.Hold = newMissingInputReason("the job's request is unknown", "qstat -f")
	default:
		job.Phase, job.Hold = findMauiHold(mauiJob)
		if job.Hold == nil {
			job.Phase, job.Hold = findQueueHold(cluster.Queues.Get(job.Queue))
		}
	}
	if array != nil && mauiJob.State == policy.MauiJobHold && array.Holds != "" {
		_, arrayHold := findTorqueHold(cluster, array, snapshot.Now)
		job.Hold = cmp.Or(arrayHold, job.Hold)
	}
	return job
}

// FindTorqueJob returns Torque's entry for a job ID, or else the summary entry of the job's array, or nil.
func FindTorqueJob(snapshot *policy.Snapshot, id string) *policy.LiveJob {
	if job := snapshot.Jobs.Get(id); job != nil {
		return job
	}
	return snapshot.Jobs.Get(policy.GetArrayID(id))
}

// IsInRoutingQueue reports whether a job has not yet reached an execution queue.
func IsInRoutingQueue(cluster *policy.Cluster, job *policy.LiveJob) bool {
	queue := cluster.Queues.Get(job.Queue)
	return job.InRoute || queue != nil && queue.IsRoute()
}

// IsActiveInMaui reports whether Maui has started a job, which may be nil.
func IsActiveInMaui(job *policy.MauiJob) bool { return job != nil && job.State.IsActive() }

// IsDeferredInMaui reports whether Maui has deferred a job or put a batch hold on it. job may be nil.
func IsDeferredInMaui(job *policy.MauiJob) bool {
	if job == nil || job.State.IsActive() {
		return false
	}
	return job.State == policy.MauiJobDeferred || job.State == policy.MauiJobBatchHold ||
		slices.ContainsFunc(job.Messages, func(line diag.Range) bool { return strings.Contains(line.Text(), "job is deferred") })
}
