package livestate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// findTorqueHold returns the phase of a job that has not started, and why it is withheld from the scheduler: a hold, its start
// time, a routing or stopped queue, or a state or request that the input lacks. It returns Idle and nil for an eligible job.
func findTorqueHold(cluster *policy.Cluster, job *policy.LiveJob, now policy.Timestamp) (schedule.Phase, *reason.Reason) {
	isInRoute := IsInRoutingQueue(cluster, job)
	isReadable := !job.ParseErrorRange.IsValid()
	switch {
	case strings.Contains(job.Holds, "u"):
		return schedule.ExternalHold, newReason(reason.Held, "the job has a user hold", "qrls -h u JOB releases it")
	case strings.Contains(job.Holds, "o"):
		return schedule.ExternalHold, newReason(reason.Held, "the job has an operator hold", "qrls -h o JOB releases it")
	case job.State == policy.JobWaiting || job.NotBefore > now:
		return schedule.ExternalHold, newReason(reason.StartTime, "the job's Execution_Time (qsub -a) is in the future", "qalter -a changes that time")
	case job.State == policy.JobHeld && !isInRoute && isReadable && (len(job.After) > 0 || job.Array != nil):
		return schedule.DependencyHold, newReason(reason.Held,
			"Torque holds the job for a dependency or for its array's slot limit", "qstat -f JOB shows what it depends on")
	case job.State == policy.JobHeld:
		return schedule.ExternalHold, newUnspecifiedHoldReason()
	case isInRoute || job.State == policy.JobInTransit:
		return schedule.ExternalHold, newReason(reason.InRoute,
			fmt.Sprintf("the job is still in routing queue %q", job.Queue), "its destinations may be full, or the queue not started")
	case job.State != policy.JobQueued:
		return schedule.ExternalHold, newMissingInputReason("the job's state is unknown", "qstat -f")
	case job.IsTableRow:
		if phase, hold := findQueueHold(cluster.Queues.Get(job.Queue)); hold != nil {
			return phase, hold
		}
		return schedule.ExternalHold, newMissingInputReason("plain qstat does not show the job's request", "qstat -f")
	case !isReadable:
		return schedule.ExternalHold, &reason.Reason{Code: reason.Unknown, Message: "the job's request cannot be parsed", Range: job.ParseErrorRange}
	}
	return findQueueHold(cluster.Queues.Get(job.Queue))
}

// findQueueHold returns ExternalHold and its reason if the queue is known not to be started, and otherwise Idle and nil. queue may be nil.
func findQueueHold(queue *policy.Queue) (schedule.Phase, *reason.Reason) {
	if queue == nil {
		return schedule.Idle, nil
	}
	isStarted, isSet := setting.Queue.Started.Lookup(queue.Settings)
	if bool(isStarted) || queue.Partial && !isSet {
		return schedule.Idle, nil
	}
	hold := newReason(reason.StoppedQueue, fmt.Sprintf("queue %q is not started", queue.Name), "qstart "+queue.Name)
	hold.Range = cmp.Or(setting.Queue.Started.GetRange(queue.Settings), queue.Range)
	return schedule.ExternalHold, hold
}

// findMauiHold returns the phase and the reason of the hold that a job's Maui state shows, or Idle and nil.
func findMauiHold(job *policy.MauiJob) (schedule.Phase, *reason.Reason) {
	switch {
	case job.State == policy.MauiJobDeferred:
		return schedule.SchedulerHold, newReason(reason.Deferred,
			"Maui has deferred the job"+formatDeferReason(job), "checkjob JOB says why; releasehold JOB lets it try again")
	case job.State.IsHeldByMaui():
		return schedule.SchedulerHold, newReason(reason.Held,
			"Maui holds the job ("+string(job.State)+")"+formatDeferReason(job), "checkjob JOB says why; releasehold -a JOB releases it")
	case job.State == policy.MauiJobHold || job.State == policy.MauiJobNotQueued:
		return schedule.ExternalHold, newUnspecifiedHoldReason()
	}
	return schedule.Idle, nil
}

// formatDeferReason returns ": " and the reason that checkjob prints for a deferral, or "".
func formatDeferReason(job *policy.MauiJob) string {
	for _, line := range job.Messages {
		if _, text, found := strings.Cut(line.Text(), "deferred.  Reason:"); found {
			return ": " + strings.Join(strings.Fields(text), " ")
		}
	}
	return ""
}

func newReason(code reason.Code, message, help string) *reason.Reason {
	return &reason.Reason{Code: code, Message: message, Help: help}
}

// newUnspecifiedHoldReason returns the reason for a Torque hold of unknown type.
func newUnspecifiedHoldReason() *reason.Reason {
	return newReason(reason.Held, "Torque holds the job", "qstat -f JOB shows its Hold_Types, which qrls -h releases")
}

// newMissingInputReason returns an unknown reason that the output of command would resolve.
func newMissingInputReason(message, command string) *reason.Reason {
	return newReason(reason.Unknown, message, "add the output of "+command)
}
