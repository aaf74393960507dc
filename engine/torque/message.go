package torque

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// failedCheck holds the operands of a check that stopped a job. Proofs and simulations produce many
// and report few, so the message is formatted only in toReason.
type failedCheck struct {
	code          reason.Code
	queue         *policy.Queue // whose setting it is; nil for the server
	source        diag.Range
	requestSource diag.Range
	resource      string
	help          string

	subject          string // the name that was refused, or a complete message
	requested, limit policy.Value
}

// messageTemplates holds each code's message. toReason replaces the words in braces.
var messageTemplates = map[reason.Code]string{
	reason.InvalidRequest:   "{text}",
	reason.HostDenied:       "acl_hosts of {owner} does not allow submit host {name}",
	reason.UserDenied:       "acl_users of {owner} does not allow user {name}",
	reason.NoDefaultQueue:   "the job names no queue, and the server has no default_queue",
	reason.UnknownQueue:     "there is no queue {name}",
	reason.RootDenied:       "user {name} is root or a manager, and is not in acl_roots",
	reason.UntrustedHost:    "node {name} is not in submit_hosts, so it may submit jobs only if the server's hosts.equiv lists it",
	reason.NotInGroup:       "the user is not a member of group {name}, which group_list names",
	reason.TypeDisallowed:   "disallowed_types of {owner} includes {name}",
	reason.GroupDenied:      "acl_groups of {owner} does not allow group {name}",
	reason.QueueDisabled:    "{owner} is not enabled",
	reason.QueueFull:        "job count {requested} would exceed max_queuable = {limit} of {owner}",
	reason.UserFull:         "the user's job count {requested} would exceed max_user_queuable = {limit} of {owner}",
	reason.RouteOnly:        "{owner} has from_route_only = True, so it accepts jobs only from a routing queue",
	reason.BelowMin:         "{resource} {requested} is below resources_min.{resource} = {limit} of {owner}",
	reason.AboveMax:         "{resource} {requested} exceeds resources_max.{resource} = {limit} of {owner}",
	reason.BadNodeSpec:      "nodes={requested} is invalid: {text}",
	reason.UnknownFeature:   "no node has the name or feature {name}",
	reason.TooFewNodes:      "nodes={text} requests {requested} matching nodes, and the cluster has {limit}",
	reason.TooFewCores:      "job requests {requested} processors, and the cluster has {limit}",
	reason.NoQueueType:      "{owner} has no queue_type",
	reason.ArrayTooLarge:    "array size {requested} exceeds max_job_array_size = {limit}",
	reason.SlotLimitTooHigh: "array slot limit {requested} exceeds max_slot_limit = {limit}",
	reason.QueueNotStarted:  "{owner} is not started, so its jobs are neither routed nor scheduled",
	reason.HeldInRoute:      "{owner} does not route a held job, because route_held_jobs is not set",
	reason.DeferredInRoute:  "{owner} does not route a job before its start time (-a), because route_waiting_jobs is not set",
	reason.NoDestination:    "no queue in route_destinations of {owner} accepts the job",
	reason.DestinationsBusy: "the job waits in routing {owner} for a destination that is disabled or full",
	reason.RouteExpired:     "the job waits in routing {owner} for a destination that is disabled or full, and is deleted after route_lifetime = {limit} seconds",
	reason.RouteLoop:        "routing loop: route_destinations of {owner} sends the job back to {name}",
	reason.CrashesServer:    "pbs_server {text} crashes when it routes this job: it got resources_default.nodes in {owner}, and the next {requested}",
	reason.OtherServer:      "the job is sent to {name}, on another server",

	reason.GhostQueue:            "{owner} has ghost_queue = True, so it accepts no job",
	reason.IdleSlotLimitTooHigh:  "-i {requested} exceeds idle_slot_limit = {limit}",
	reason.RequestSyntaxConflict: "{owner} has {text}, so it rejects a job with {resource}",
	reason.TaskAboveMax:          "{resource} {requested} of a task exceeds {text} = {limit} of {owner}",
	reason.TaskBelowMin:          "{resource} {requested} of a task is below {text} = {limit} of {owner}",
}

// getCode returns the failure's reason code, or "" for a nil failure.
func (f *failedCheck) getCode() reason.Code {
	if f == nil {
		return ""
	}
	return f.code
}

// toReason formats the failure. It returns nil for a nil failure.
func (f *failedCheck) toReason() *reason.Reason {
	if f == nil {
		return nil
	}
	var message strings.Builder
	for rest := messageTemplates[f.code]; rest != ""; {
		var literal, placeholder string
		literal, rest, _ = strings.Cut(rest, "{")
		placeholder, rest, _ = strings.Cut(rest, "}")
		message.WriteString(literal)
		message.WriteString(f.formatPlaceholder(placeholder))
	}
	return &reason.Reason{
		Code:         f.code,
		Message:      message.String(),
		Help:         f.help,
		Range:        f.source,
		RequestRange: f.requestSource,
		Queue:        f.queue,
		Resource:     f.resource,
	}
}

// formatPlaceholder returns the text for a {placeholder} of messageTemplates, or "" for an unknown one.
func (f *failedCheck) formatPlaceholder(placeholder string) string {
	switch placeholder {
	case "owner":
		if f.queue == nil {
			return "the server"
		}
		return "queue " + strconv.Quote(f.queue.Name)
	case "name":
		return strconv.Quote(f.subject)
	case "text":
		return f.subject
	case "resource":
		return f.resource
	case "requested":
		return f.requested.String()
	case "limit":
		return f.limit.String()
	}
	return ""
}

// String describes the step in one line.
func (s Step) String() string {
	switch s.Kind {
	case Entered:
		return fmt.Sprintf("enters queue %q", s.Queue.Name)
	case Defaulted:
		return fmt.Sprintf("gets %s=%s by default", s.Default.Name, s.Default.Value)
	default:
		return s.StopReason().Message
	}
}
