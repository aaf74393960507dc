package torque

import (
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// queueChecks lists a queue's checks in Torque's order. The order affects more than the message: a job
// waits for a destination that is disabled or full, even if a later check would refuse it.
var queueChecks = []struct {
	run             func(*job, *queue) *failedCheck
	isExecutionOnly bool
}{
	{run: (*job).checkRequestSyntax},
	{run: func(j *job, _ *queue) *failedCheck { return j.submitter.checkIdentity() }, isExecutionOnly: true},
	{run: (*job).checkDeferredRequestErrors, isExecutionOnly: true},
	{run: (*job).checkDisallowedTypes, isExecutionOnly: true},
	{run: func(j *job, q *queue) *failedCheck { return j.submitter.checkGroupACL(q) }, isExecutionOnly: true},
	{run: (*job).checkEnabled},
	{run: (*job).checkQueuableLimits},
	{run: (*job).checkTaskLimits},
	{run: (*job).checkFromRouteOnly},
	{run: func(j *job, q *queue) *failedCheck { return j.submitter.checkHostACL(q) }},
	{run: func(j *job, q *queue) *failedCheck { return j.submitter.checkUserACL(q) }},
	{run: (*job).checkLostNodesDefault},
	{run: (*job).checkMinimums},
	{run: (*job).checkMaximums},
	{run: (*job).checkClusterSize, isExecutionOnly: true},
	{run: (*job).checkProcsAfterNodeDefault},
}

// checkQueue returns the first of q's checks that the job fails, or nil.
func (j *job) checkQueue(q *queue) *failedCheck {
	for _, check := range queueChecks {
		if check.isExecutionOnly && !q.isExecution {
			continue
		}
		if failure := check.run(j, q); failure != nil {
			return failure
		}
	}
	return nil
}

// newFailure returns a failure that points at one of the queue's attributes, or at the queue if that is unset.
func (q *queue) newFailure(code reason.Code, attribute string) *failedCheck {
	return &failedCheck{code: code, queue: q.Queue, source: q.Settings.GetRange(attribute).Or(q.Range)}
}

// checkDeferredRequestErrors returns the first request error that only an execution queue detects, such as an unknown resource, or nil.
func (j *job) checkDeferredRequestErrors(*queue) *failedCheck {
	return j.findRequestError(policy.RejectedByQueue)
}

// checkEnabled rejects a job unless the queue has enabled = True.
func (j *job) checkEnabled(q *queue) *failedCheck {
	if q.isEnabled {
		return nil
	}
	return q.newFailure(reason.QueueDisabled, setting.Queue.Enabled.Name)
}

// checkFromRouteOnly rejects a job that is submitted directly to a queue with from_route_only.
func (j *job) checkFromRouteOnly(q *queue) *failedCheck {
	if j.currentQueue != nil || !setting.Queue.FromRouteOnly.Get(q.Settings) {
		return nil
	}
	failure := q.newFailure(reason.RouteOnly, setting.Queue.FromRouteOnly.Name)
	failure.requestSource = j.Options.GetRange("-q")
	return failure
}

// checkDisallowedTypes rejects a job of a type that the queue's disallowed_types lists.
func (j *job) checkDisallowedTypes(q *queue) *failedCheck {
	if q.disallowedTypes == nil {
		return nil
	}
	jobTypes, _ := q.disallowedTypes.Value.(policy.List)
	for i, jobType := range jobTypes {
		if isMatch, option := j.matchJobType(jobType); isMatch {
			return &failedCheck{
				code:          reason.TypeDisallowed,
				queue:         q.Queue,
				source:        q.disallowedTypes.GetItemRange(i),
				requestSource: j.Options.GetRange(option),
				subject:       jobType,
			}
		}
	}
	return nil
}

// matchJobType reports whether the job is of a type of disallowed_types, and which qsub option decides that.
func (j *job) matchJobType(jobType string) (isMatch bool, option string) {
	switch jobType {
	case "interactive", "batch":
		return j.Interactive == (jobType == "interactive"), "-I"
	case "rerunable", "nonrerunable":
		isRerunnable := !j.NotRerunnable && !j.Interactive
		return isRerunnable == (jobType == "rerunable"), "-r"
	case "fault_tolerant", "fault_intolerant":
		return j.FaultTolerant == (jobType == "fault_tolerant"), "-f"
	}
	return jobType == "job_array" && j.Array > 0, "-t"
}

// checkLostNodesDefault returns a CrashesServer failure for a job that got resources_default.nodes in an earlier
// routing queue, and has lost it without a replacement. On some releases, pbs_server crashes when it next computes
// that job's procct; on the others the result is nil.
func (j *job) checkLostNodesDefault(*queue) *failedCheck {
	if !j.server.release.behavior.CrashesOnLostNodeDefault {
		return nil
	}
	for _, step := range j.steps {
		if step.Kind == Defaulted && step.Default.Name == "nodes" && !setting.Resource.Nodes.IsSet(j.resources) {
			return j.newCrashFailure(step.Queue, step.Range)
		}
	}
	return nil
}
