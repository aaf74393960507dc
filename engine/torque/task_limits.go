package torque

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
)

// The queue attributes for requests with -L.
const (
	taskMaximums = "req_information_max"
	taskMinimums = "req_information_min"
	taskDefaults = "req_information_default"
)

// findFirstMember returns the first setting of q that is named attribute.member, for any member that
// isSelected accepts, or nil.
func (q *queue) findFirstMember(attribute string, isSelected func(member string) bool) *policy.Setting {
	for member, entry := range q.Resources(attribute) {
		if isSelected(member) {
			return entry
		}
	}
	return nil
}

// selectAll is the isSelected argument of findFirstMember that accepts every member.
func selectAll(string) bool { return true }

// checkRequestSyntax rejects -L in a queue whose defaults are only for -l, and the reverse. Only the resources of
// policy.ResourcesExcludedByTasks conflict with -L.
func (j *job) checkRequestSyntax(q *queue) *failedCheck {
	var conflict *policy.Setting
	failure := failedCheck{code: reason.RequestSyntaxConflict, queue: q.Queue}
	switch {
	case q.taskDefault == nil && len(j.Tasks) > 0:
		conflict = q.findFirstMember("resources_default", func(resource string) bool {
			return slices.Contains(policy.ResourcesExcludedByTasks, resource)
		})
		failure.resource = "-L"
		failure.requestSource = j.Options.GetRange("-L")
	case q.taskDefault != nil && q.findFirstMember("resources_default", selectAll) == nil:
		if resource := findAnyResource(j.resources, policy.ResourcesExcludedByTasks); resource != nil {
			conflict = q.taskDefault
			failure.resource = "-l " + resource.Name
			failure.requestSource = resource.Range
		}
	}
	if conflict == nil {
		return nil
	}
	failure.source = conflict.Range
	failure.subject = conflict.Name
	return new(failure)
}

// applyTaskDefaults sets the amounts that each -L request omits from the queue's req_information_default. lprocs=1
// counts as omitted. Unlike resources_default, these values stay when the job leaves the queue.
func (j *job) applyTaskDefaults(q *queue) {
	if q.taskDefault == nil {
		return
	}
	j.tasks = slices.Clone(j.tasks)
	for i := range j.tasks {
		amounts := slices.Clone(j.tasks[i].Amounts)
		for key, entry := range q.Resources(taskDefaults) {
			if !amounts.Has(key) || key == "lprocs" && amounts.Int(key) == 1 {
				amounts.Set(policy.Setting{Name: key, Value: entry.Value, Range: entry.Range})
			}
		}
		j.tasks[i].Amounts = amounts
	}
}

// checkTaskLimits applies req_information_max and req_information_min to one task of each -L. A limit of 0 is no limit.
func (j *job) checkTaskLimits(q *queue) *failedCheck {
	for _, task := range j.tasks {
		for key, limit := range q.Resources(taskMaximums) {
			for _, amount := range listLimitedAmounts(task, key) {
				if bound := toMagnitude(limit.Value); bound != 0 && toMagnitude(amount.Value) > bound {
					return newTaskLimitFailure(reason.TaskAboveMax, q, limit, amount)
				}
			}
		}
		for key, limit := range q.Resources(taskMinimums) {
			amounts := listLimitedAmounts(task, key)
			if key == "core" && !task.UsesCores { // such a task has no cores of its own
				amounts = []policy.Setting{{Name: key, Value: policy.Int(0), Range: task.Amounts.GetRange("lprocs")}}
			}
			for _, amount := range amounts {
				if bound := toMagnitude(limit.Value); bound != 0 && toMagnitude(amount.Value) < bound {
					return newTaskLimitFailure(reason.TaskBelowMin, q, limit, amount)
				}
			}
		}
	}
	return nil
}

// listLimitedAmounts returns the amounts of task that a limit on key checks. lprocs also counts as
// cores if the task uses cores, and otherwise as threads.
func listLimitedAmounts(task policy.TaskRequest, key string) []policy.Setting {
	countsProcessors := key == "core" && task.UsesCores || key == "thread" && !task.UsesCores
	return slices.DeleteFunc(slices.Clone(task.Amounts), func(amount policy.Setting) bool {
		return amount.Name != key && (amount.Name != "lprocs" || !countsProcessors)
	})
}

// newTaskLimitFailure returns the failure of one amount of a -L task against a req_information limit of q.
func newTaskLimitFailure(code reason.Code, q *queue, limit *policy.Setting, amount policy.Setting) *failedCheck {
	failure := newLimitFailure(code, resourceSetting{Setting: limit, resource: amount.Name, owner: q.Queue}, amount)
	failure.subject = limit.Name
	return failure
}
