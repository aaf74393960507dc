package daemon

import (
	"fmt"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/engine/coverage"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// findExcludedJobs returns, by job ID, why each queued job must not start: its queue, its request, a hold in mauiHolds
// or a failed start. The reasons have no Range: one in qstat's output would differ in every iteration, and be logged
// again.
func (s *scheduler) findExcludedJobs(cluster *policy.Cluster, state client.State, mauiHolds map[string]string, now time.Time) map[string]*reason.Reason {
	excluded := map[string]*reason.Reason{}
	for _, job := range state.Jobs.Jobs.All() {
		if job.State != policy.JobQueued {
			continue
		}
		why := findExclusionReason(job, cluster, state.Cluster)
		if holdType := mauiHolds[job.ID]; why == nil && holdType != "" {
			why = &reason.Reason{Code: reason.Held, Message: fmt.Sprintf("Maui's checkpoint file has a %s hold on the job", holdType)}
		}
		if why == nil {
			why = s.backoff.findJobBackoff(job.ID, now)
		}
		if why != nil {
			excluded[job.ID] = why
		}
	}
	return excluded
}

// findExclusionReason returns why a job must not start, or nil: its queue is unknown or stopped, or its request is unreadable
// or, unless it is in a routing queue, not modelled. cluster is the configuration to schedule by, and torque is what pbs_server
// reports.
func findExclusionReason(job *policy.LiveJob, cluster, torque *policy.Cluster) *reason.Reason {
	queue := cluster.Queues.Get(job.Queue)
	liveQueue := torque.Queues.Get(job.Queue)
	switch {
	case queue == nil:
		return &reason.Reason{Code: reason.UnknownQueue, Message: "the policy has no queue " + job.Queue}
	case liveQueue == nil || !bool(setting.Queue.Started.Get(liveQueue.Settings)):
		return &reason.Reason{Code: reason.LiveQueueStopped, Message: "queue " + job.Queue + " is not started"}
	case job.ParseErrorRange.IsValid():
		return &reason.Reason{Code: reason.UnreadableRequest, Message: describeUnsupportedRequest(job, queue)}
	case livestate.IsInRoutingQueue(cluster, job):
		return nil // the engine reports it, and its request is not final
	}
	if description := describeUnsupportedRequest(job, queue); description != "" {
		return &reason.Reason{Code: reason.UnsupportedRequest, Message: description}
	}
	return nil
}

// describeUnsupportedRequest names a part of a job that cannot be parsed or is not modelled, or returns "".
func describeUnsupportedRequest(job *policy.LiveJob, queue *policy.Queue) string {
	if job.ParseErrorRange.IsValid() {
		return fmt.Sprintf("%.60q in the job's request cannot be parsed", job.ParseErrorRange.Text())
	}
	if unsupported := coverage.FindUnsupportedRequest(job, queue); unsupported != nil {
		return fmt.Sprintf("the job requests %s=%.60s, which run does not model", unsupported.Name, unsupported.Value)
	}
	return ""
}

// findNodesOfUnsupportedJobs returns the nodes of the running jobs whose requests are not modelled. Such
// a request may dedicate more of a node than its slots, as the extensions DMEM and DDISK do. It logs a warning for
// each such job.
func (s *scheduler) findNodesOfUnsupportedJobs(cluster *policy.Cluster, snapshot *policy.Snapshot) map[string]bool {
	nodes := map[string]bool{}
	for _, job := range snapshot.Jobs.All() {
		if !job.State.IsActive() {
			continue
		}
		description := describeUnsupportedRequest(job, cluster.Queues.Get(job.Queue))
		if description == "" {
			continue
		}
		for _, slots := range job.Slots {
			nodes[slots.Host] = true
		}
		s.events.warnOnce("nodes take no other job until a running job ends", "job", job.ID, "nodes", client.FormatHostList(job.Slots), "why", description)
	}
	return nodes
}

// warnOfUnsupportedDefaults logs each resources_default that gives jobs a resource that is not modelled.
func (s *scheduler) warnOfUnsupportedDefaults(torque *policy.Cluster) {
	warn := func(owner string, settings policy.Settings) {
		for resource, value := range settings.Resources("resources_default") {
			if !coverage.IsResourceSupported(resource) {
				s.events.warnOnce("jobs that get this default will not start", "setting", fmt.Sprintf("%s %s = %s", owner, value.Name, value.Value))
			}
		}
	}
	warn("server", torque.Server)
	for _, queue := range torque.Queues.All() {
		warn("queue "+queue.Name, queue.Settings)
	}
}
