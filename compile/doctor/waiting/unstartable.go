package waiting

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// The codes of the waits that end without an intervention. Any other code is Blocked or Uncertain.
var (
	// placementCodes follow from where the engine places other jobs.
	placementCodes = []reason.Code{reason.NodesBusy, reason.JobReservation, reason.UnreachedReservation, reason.HigherPriorityJobs, reason.NextIteration}
	// schedulingCodes are those of the other jobs that Maui considers.
	schedulingCodes = []reason.Code{reason.HardLimit, reason.SoftLimit, reason.IdleLimit, reason.StandingReservation}
	// torqueCodes are those of the jobs that Torque withholds from Maui.
	torqueCodes = []reason.Code{reason.StartTime, reason.Dependency, reason.ArraySlotLimit}
)

// hardLimitPhrase occurs in the lines in which checkjob and diagnose -q name a hard limit on running jobs.
const hardLimitPhrase = " violates active HARD "

// explainWait returns the explanation of a job that the engine would not start now. It starts from the engine's reason, adds
// detail for routing queues, reservations and busy nodes, and sets the WaitStatus: Uncertain if Maui's reports or an
// unsupported input put that reason in doubt, or if the forecast contradicts that the wait ends.
func (e *explainer) explainWait(forecast engine.Waiting) Job {
	job := e.jobByID[forecast.ID]
	result := Job{Waiting: forecast, WaitStatus: Blocked}
	if forecast.IsInfeasible {
		return e.explainInfeasibleJob(result, job)
	}
	var inputs []reason.Reason
	if job.IsQueued {
		inputs = e.inputs.listUnsupportedInputs(job, false)
		result.UnsupportedInput = getFirstMessage(inputs)
	}
	switch {
	case result.HasCause(reason.Unknown):
		result.WaitStatus = Uncertain
		return result
	case result.HasCause(reason.UnsupportedRequest):
		result.UnsupportedInput = result.Message
		return result.WithReason(newUnsupportedInputReason([]reason.Reason{{Message: result.Message}}, DescribeCheckjobVerdict(job.Maui)), Uncertain)
	case result.HasCause(reason.CanNeverRun) && len(inputs) > 0:
		return result.WithReason(newUnsupportedInputReason(inputs, DescribeCheckjobVerdict(job.Maui)), Uncertain)
	case result.HasCause(reason.InRoute):
		return e.routes.explainJobInRoutingQueue(result, e.maui.hasWaitedSeveralIterations(job))
	case result.HasCause(reason.AdministrativeReservation):
		return e.explainReservationWait(result, job)
	case result.HasCause(torqueCodes...):
		result.WaitStatus = Transient
		return result
	case !result.HasCause(placementCodes...) && !result.HasCause(schedulingCodes...):
		return result
	case e.maui.isUnlisted(job) && e.maui.hasWaitedSeveralIterations(job):
		result = result.withUncertainObstacle("Maui does not list the job")
		result.Help = unlistedJobHelp
		return result
	case !result.HasCause(reason.HardLimit) && !e.maui.hasOutdatedJob && FindMessage(job.Maui, hardLimitPhrase).IsValid():
		return result.withUncertainObstacle("Maui reports a limit that the model does not find: " + FindMessage(job.Maui, hardLimitPhrase).Text())
	}
	if result.HasCause(reason.NodesBusy) {
		result.Message += e.describeNonProcessorRequest(job)
	}
	if result.HasCause(reason.NodesBusy) && forecast.EstimatedStart == 0 {
		if why := e.findLoadWithoutJob(job); why != nil {
			return result.WithReason(*why, Blocked)
		}
	}
	switch {
	case len(inputs) == 0 && (forecast.IsStarved || result.HasCause(reason.UnreachedReservation) && forecast.EstimatedStart == 0):
		return result.withUncertainObstacle("the model finds no later time at which it starts")
	case len(inputs) == 0:
		result.WaitStatus = Transient
		return result
	case result.HasCause(reason.NextIteration) || result.HasCause(placementCodes...) && !e.maui.hasActiveJob:
		return result.WithReason(newUnsupportedInputReason(inputs, DescribeCheckjobVerdict(job.Maui)), Uncertain)
	}
	return result.withUncertainObstacle(inputs[0].Message)
}

// explainInfeasibleJob returns result, the engine's explanation of an infeasible job, unchanged unless an unsupported setting
// could make the job feasible. In that case it returns result as Uncertain, with that setting as its reason.
func (e *explainer) explainInfeasibleJob(result Job, job *livestate.Job) Job {
	input := e.inputs.findUnsupportedSetting(job.Job)
	if input == nil {
		return result
	}
	result.UnsupportedInput = input.Message
	why := newUnsupportedInputReason([]reason.Reason{*input, {Message: "without it, " + result.Message}}, DescribeCheckjobVerdict(job.Maui))
	return result.WithReason(why, Uncertain)
}

// withUncertainObstacle returns the job as Uncertain and without its estimated times, with obstacle appended to its message as
// a second reason why it may wait.
func (j Job) withUncertainObstacle(obstacle string) Job {
	j.Message += "; also, " + obstacle
	j.ReservedStart = 0
	j.EstimatedStart = 0
	j.WaitStatus = Uncertain
	return j
}

// explainReservationWait returns result, the engine's explanation of a job that an administrative reservation excludes, with
// help on that reservation. The result becomes Uncertain unless the reservation's ACL is known, or Maui confirms that it
// excludes the job. The result is unchanged if the snapshot does not list the reservation.
func (e *explainer) explainReservationWait(result Job, job *livestate.Job) Job {
	reservation := e.maui.reservationByName[result.Subject]
	if reservation == nil { // one of the policy's
		return result
	}
	result.Help = fmt.Sprintf("the reservation is on %s; releaseres %s removes it", formatSlotHosts(livestate.ListReservedHosts(e.cluster, reservation)), reservation.Name)
	own := e.maui.reservationByName[job.ID]
	isReservedAfterIt := own != nil && own.Start >= reservation.End
	if reservation.HasACL || isReservedAfterIt || FindMessage(job.Maui, "[ReserveTime").IsValid() {
		return result
	}
	why := newUnsupportedInputReason([]reason.Reason{newUnknownACLReason(e.cluster, reservation)}, DescribeCheckjobVerdict(job.Maui))
	return result.WithReason(why, Uncertain)
}

// describeNonProcessorRequest returns a suffix for the job's message that names one request, other than for processors,
// which can keep it off a node that is in use. It returns "" if there is none.
func (e *explainer) describeNonProcessorRequest(job *livestate.Job) string {
	switch options := job.GetOptions(); {
	case options.NodeAccess != "":
		return fmt.Sprintf("; with NACCESSPOLICY:%s it needs empty nodes", options.NodeAccess)
	case e.dedicatedNodes.Any() && mayUseAnyNode(e.cache, job.Job, e.dedicatedNodes):
		return "; jobs with NACCESSPOLICY have some of those nodes to themselves"
	case options.TaskSwap > 0:
		return fmt.Sprintf(", or too little virtual memory for its vmem of %d MB per processor", options.TaskSwap)
	case options.TaskDisk > 0:
		return fmt.Sprintf(", or too little disk for its file of %d MB per processor", options.TaskDisk)
	}
	return ""
}

// findLoadWithoutJob returns the reason for a job whose feasible nodes include some that are busy and have no job, or nil.
func (e *explainer) findLoadWithoutJob(job *livestate.Job) *reason.Reason {
	if len(e.maui.loadedNodes) == 0 {
		return nil
	}
	feasible := GetFeasibleNodes(e.cache, job.Job)
	hosts := slices.DeleteFunc(slices.Clone(e.maui.loadedNodes), func(host string) bool {
		index, _ := e.cache.FindNodeIndex(host)
		return feasible == nil || !feasible.Test(uint(index))
	})
	if len(hosts) == 0 {
		return nil
	}
	return &reason.Reason{
		Code:    reason.NodesBusy,
		Message: "nodes that the job needs are busy with load, and have no job: " + FormatHosts(hosts),
		Help:    "end the processes that cause the load, or raise MAXLOAD or $max_load",
	}
}

// formatSlotHosts returns the hosts of slots in the form of FormatHosts.
func formatSlotHosts(slots []policy.Slots) string {
	hosts := make([]string, len(slots))
	for i := range slots {
		hosts[i] = slots[i].Host
	}
	return FormatHosts(hosts)
}

// FormatHosts returns a compressed host list or, if that is long, the first host and a count.
func FormatHosts(hosts []string) string {
	const maxLength = 60
	if list := hostlist.Compress(hosts); len(list) <= maxLength || len(hosts) == 1 {
		return list
	}
	return hosts[0] + " and " + diag.FormatCount(len(hosts)-1, "other node")
}
