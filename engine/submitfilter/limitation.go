package submitfilter

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/coverage"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// FindSiteLimitation returns why the filter can reject no job on a site, or "".
func FindSiteLimitation(cluster *policy.Cluster) string {
	hasPartialQueue := slices.ContainsFunc(cluster.Queues.All(), func(queue *policy.Queue) bool { return queue.Partial })
	switch {
	case !cluster.LoadedComponents.Has(policy.ServerComponent|policy.CompleteServerComponent) || hasPartialQueue:
		return "the site lacks the complete server configuration"
	case !cluster.LoadedComponents.Has(policy.NodesComponent) || cluster.Nodes.Len() == 0:
		return "the site lacks the nodes"
	case !cluster.LoadedComponents.Has(policy.MauiComponent):
		return "the site lacks maui.cfg"
	case cluster.Maui.Moab:
		return "the scheduler is Moab, which is not modelled"
	case bool(setting.Server.AutoNodeNP.Get(cluster.Server)):
		return "under auto_node_np, each node's np comes from its MOM"
	}
	for _, unsupported := range coverage.ListUnsupported(cluster, schema.Simulation) {
		// A standing reservation's settings matter only to a job that a reservation blocks.
		if !unsupported.RestrictsOnly && unsupported.Scope != schema.SRCfg {
			return unsupported.String() + " is not modelled"
		}
	}
	return ""
}

// findRequestLimitation returns why the filter cannot judge request: it has an invalid option, its submitter is unknown, or
// it may run as another user. Otherwise it returns "".
func findRequestLimitation(request *policy.Request) string {
	switch {
	case len(request.Errors) > 0:
		return request.Errors[0].Message
	case request.User == "" || len(request.Groups) == 0:
		return "the submitter's groups are unknown"
	case request.Options.Has("-P") || request.Options.Has("-u") || request.Options.Has("-W User_List"):
		return "the job may run as another user"
	}
	return ""
}

// findOptionLimitation returns why the filter cannot judge a job with options: they need a reservation, swap or disk, of
// which the configuration may not know. Otherwise it returns "".
func findOptionLimitation(config *maui.Config, options policy.JobOptions) string {
	lacksStatus := func(node maui.Node) bool { return !node.IsComplete }
	switch {
	case options.RequiresReservation:
		return "an administrator may create the reservation that ADVRES requests"
	case (options.TaskSwap > 0 || options.TaskDisk > 0) && slices.ContainsFunc(config.Nodes, lacksStatus):
		return "the nodes' swap and disk are unknown"
	}
	return ""
}

// findMultiPartLimitation returns why the filter must not reject a multi-part request ("nodes=A+B") for a shortage of nodes. For
// any other job it returns "".
func findMultiPartLimitation(evaluation *engine.JobEvaluation) string {
	cause := evaluation.Infeasibility
	if cause != nil && len(evaluation.Job.Nodes) > 1 && (cause.Code == reason.TooFewNodes || cause.Code == reason.SpansPartitions) {
		return `Maui may put several parts of a request with "+" on one node`
	}
	return ""
}

// findRouteLimitation returns what could route the job differently at another time or from another host, or "".
func findRouteLimitation(cluster *policy.Cluster, evaluation *engine.JobEvaluation) string {
	for _, step := range evaluation.Steps[1:] { // the submitter chooses the first queue
		queue := step.Queue
		switch {
		case step.Kind == torque.Defaulted || queue == nil:
		case cluster.HidesProcct:
			return "routing depends on procct limits, which print server does not show"
		case !bool(setting.Queue.Enabled.Get(queue.Settings)):
			return fmt.Sprintf("queue %q may be enabled again", queue.Name)
		case bool(setting.Queue.ACLHostEnable.Get(queue.Settings)):
			return fmt.Sprintf("routing to queue %q depends on the submit host (acl_host_enable)", queue.Name)
		case step.Kind == torque.Entered && (setting.Queue.MaxQueuable.IsSet(queue.Settings) || setting.Queue.MaxUserQueuable.IsSet(queue.Settings)):
			return fmt.Sprintf("the job is routed elsewhere when queue %q is full", queue.Name)
		}
	}
	return ""
}

// findInfeasibilityLimitation returns why infeasibility, the engine's reason why Maui never starts a job, may not hold on
// the live cluster. It returns "" if it does hold, or is nil.
func findInfeasibilityLimitation(config *maui.Config, infeasibility *reason.Reason) string {
	switch {
	case infeasibility == nil:
	case infeasibility.Code == reason.NotScheduling:
		return "Maui starts no job at all, so it is paused or another scheduler is active"
	case infeasibility.Code == reason.Starved:
		return "whether Maui allocates its nodes depends on the load"
	case infeasibility.Code == reason.LoadBands:
		return "under NODEALLOCATIONPOLICY CPULOAD, whether the job starts depends on the load"
	case infeasibility.Code == reason.TooManyTasks:
		return "Maui may have been built with a larger MAX_MTASK"
	case infeasibility.Code == reason.Reserved:
		return findReservationLimitation(config)
	}
	return ""
}

// findReservationLimitation returns why standing reservations may not block a job as modelled: an unsupported SRCFG attribute,
// or any TASKCOUNT, because Maui then chooses the nodes. Otherwise it returns "".
func findReservationLimitation(config *maui.Config) string {
	for _, unsupported := range coverage.ListUnsupported(config.Cluster, schema.Simulation) {
		if unsupported.Scope == schema.SRCfg {
			return unsupported.String() + " is not modelled"
		}
	}
	for _, reservation := range config.Reservations {
		if setting.SRCfg.TaskCount.IsSet(reservation.Settings) {
			return fmt.Sprintf("Maui chooses the nodes of reservation %q (TASKCOUNT)", reservation.Name)
		}
	}
	return ""
}
