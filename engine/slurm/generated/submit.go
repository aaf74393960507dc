package generated

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// jobSize is the amount of each resource of a slurm.Bound that a request specifies. An absent one passes every bound.
type jobSize map[string]int64

// measureRequest returns the amounts of request that job_submit.lua compares with a queue's minimums and maximums.
// cores is 0 for a request that states no size.
func measureRequest(request *slurm.Request) jobSize {
	nodeCount := max(request.MinNodes, 1)
	taskCount := cmp.Or(request.Tasks, nodeCount*max(request.TasksPerNode, 1))
	size := jobSize{"cores": 0} // as in Torque, no cores count as 0
	if coreCount := max(taskCount*max(request.CPUsPerTask, 1), nodeCount*request.MinCPUsPerNode); coreCount > 1 ||
		max(request.MinNodes, request.Tasks, request.TasksPerNode, request.CPUsPerTask) > 0 {
		size["cores"] = coreCount
	}
	if request.Minutes > 0 {
		size["minutes"] = request.Minutes
	}
	if request.MinNodes > 0 {
		size["nodes"] = request.MinNodes
	}
	switch memory := request.Memory; memory.Basis {
	case slurm.PerNode:
		size["memory"] = cmp.Or(memory.MiB*nodeCount, slurm.Unlimited)
	case slurm.PerCPU:
		size["memory_per_core"] = cmp.Or(memory.MiB, slurm.Unlimited)
	case slurm.NoMemory, slurm.PerGPU:
	}
	return size
}

// ApplySubmitRules modifies request as the generated job_submit.lua does: it replaces each routing queue by a
// partition, and applies the default QOS and size of the first partition. It returns why the script rejects the
// request, or nil.
func (s *Site) ApplySubmitRules(request *slurm.Request) *reason.Reason {
	rules := &s.deployment.Submit
	if len(rules.Queues) == 0 {
		return nil
	}
	if request.User != slurm.RootUser && !admitsUser(rules.Users, request) {
		return &reason.Reason{Code: reason.UserDenied, Range: rules.Users.Range, Message: fmt.Sprintf("the cluster does not allow user %q", request.User)}
	}
	names := slices.Clone(request.Partitions)
	if len(names) == 0 {
		if rules.DefaultQueue == "" {
			return &reason.Reason{Code: reason.NoDefaultQueue, Message: "the job names no partition, and the policy has no default_queue"}
		}
		names = []string{rules.DefaultQueue}
	}
	size := measureRequest(request)
	for i, name := range names {
		var rejection *reason.Reason
		if names[i], rejection = s.findDestination(name, request, size); rejection != nil {
			return rejection
		}
	}
	request.Partitions = names
	if queue := s.queues[names[0]]; queue != nil {
		request.QOS = cmp.Or(request.QOS, queue.QOS)
		if defaultSize := queue.DefaultSize; defaultSize.Nodes > 0 && size["cores"] == 0 && request.NodeList == "" {
			request.MinNodes = int64(defaultSize.Nodes)
			request.MaxNodes = request.MinNodes
			request.TasksPerNode = int64(defaultSize.CoresPerNode)
		}
	}
	return nil
}

// findDestination returns the partition that a job submitted to the queue or route name reaches, or why job_submit.lua rejects
// it. The first destination of a route that accepts the job wins, even a route that then rejects it. A job that states no size
// is routed with the cluster's default size. A name that the script does not know is returned unchanged.
func (s *Site) findDestination(name string, request *slurm.Request, size jobSize) (string, *reason.Reason) {
	queue := s.queues[name]
	if queue == nil {
		return name, nil
	}
	if rejection := s.findRejection(queue, request, size, false); rejection != nil {
		return "", rejection
	}
	if defaultSize := s.deployment.Submit.DefaultSize; defaultSize.Nodes > 0 && size["cores"] == 0 {
		size = maps.Clone(size)
		size["nodes"] = int64(defaultSize.Nodes)
		size["cores"] = int64(defaultSize.Nodes * defaultSize.CoresPerNode)
	}
	isPassed := map[string]bool{}
	for queue.IsRoute {
		isPassed[queue.Name] = true
		var messages []string
		index := slices.IndexFunc(queue.Destinations, func(candidate string) bool {
			rejection := &reason.Reason{Message: fmt.Sprintf("route %q closes a cycle", candidate)}
			if !isPassed[candidate] {
				rejection = s.findRejection(s.queues[candidate], request, size, true)
			}
			if rejection != nil {
				messages = append(messages, rejection.Message)
			}
			return rejection == nil
		})
		if index < 0 {
			message := fmt.Sprintf("no destination of route %q takes the job: %s", queue.Name, strings.Join(messages, "; "))
			return "", &reason.Reason{Code: reason.NoDestination, Range: queue.Range, Message: message}
		}
		queue = s.queues[queue.Destinations[index]]
	}
	return queue.Name, nil
}

// findRejection returns why a queue or a route rejects a job, or nil. isRouted says that a route sends the job there,
// as a route_only queue requires.
func (s *Site) findRejection(queue *slurm.QueueRules, request *slurm.Request, size jobSize, isRouted bool) *reason.Reason {
	newRejection := func(code reason.Code, location diag.Range, format string, arguments ...any) *reason.Reason {
		return &reason.Reason{Code: code, Range: location.Or(queue.Range), Message: fmt.Sprintf("queue %q ", queue.Name) + fmt.Sprintf(format, arguments...)}
	}
	partition := s.config.FindPartition(queue.Name)
	isUserAdmitted := admitsUser(queue.Users, request)
	isGroupAdmitted := admitsGroups(queue, request)
	switch {
	case queue.Closed:
		return newRejection(reason.QueueDisabled, queue.Range, "is not open")
	case partition != nil && (partition.State == slurm.Drain || partition.State == slurm.Inactive):
		return newRejection(reason.QueueDisabled, setting.SlurmPartition.State.GetRange(partition.Settings), "has State=%s", partition.State)
	case !isUserAdmitted && (!queue.ACLLogicOr || !isGroupAdmitted):
		return newRejection(reason.UserDenied, queue.Users.Range, "does not allow user %q", request.User)
	case !isGroupAdmitted && !queue.ACLLogicOr:
		return newRejection(reason.GroupDenied, queue.Groups.Range, "allows no group of user %q", request.User)
	case queue.RouteOnly && !isRouted:
		return newRejection(reason.RouteOnly, queue.Range, "takes jobs from routes only")
	}
	for _, bound := range queue.Min {
		if amount, isSpecified := size[bound.Resource]; isSpecified && amount < bound.Value {
			return newRejection(reason.BelowMin, bound.Range, "needs at least %s, and the job requests %s", formatAmount(bound, bound.Value), formatAmount(bound, amount))
		}
	}
	for _, bound := range queue.Max {
		if amount := size[bound.Resource]; amount > bound.Value {
			return newRejection(reason.AboveMax, bound.Range, "allows at most %s, and the job requests %s", formatAmount(bound, bound.Value), formatAmount(bound, amount))
		}
	}
	return nil
}

// formatAmount formats an amount of the resource of bound.
func formatAmount(bound slurm.Bound, amount int64) string {
	switch {
	case bound.Resource == "minutes":
		return "a time limit of " + slurm.FormatMinutes(amount)
	case amount == slurm.Unlimited:
		return "all memory"
	case strings.HasPrefix(bound.Resource, "memory"):
		return slurm.FormatMiB(amount) + " of " + strings.ReplaceAll(bound.Resource, "_", " ")
	}
	return diag.FormatCount(int(amount), strings.TrimSuffix(bound.Resource, "s"))
}

// isAllowed reports whether list allows name, explicitly or as an unlisted name.
func isAllowed(list *slurm.AccessList, name string) bool {
	isListedAsAllowed, isListed := list.Names[name]
	return isListedAsAllowed || !isListed && list.AllowsUnlisted
}

// admitsUser reports whether list, which may be nil, admits the submitter. An unknown submitter passes every list.
func admitsUser(list *slurm.AccessList, request *slurm.Request) bool {
	return list == nil || request.User == "" || isAllowed(list, request.User)
}

// admitsGroups reports whether the queue's group list admits the primary group or, unless PrimaryOnly is set, lists
// another of the submitter's groups as allowed. An unknown submitter passes.
func admitsGroups(queue *slurm.QueueRules, request *slurm.Request) bool {
	if queue.Groups == nil || request.User == "" || isAllowed(queue.Groups, getPrimaryGroup(request)) {
		return true
	}
	return !queue.PrimaryOnly && slices.ContainsFunc(request.Groups, func(group string) bool { return queue.Groups.Names[group] })
}
