package waiting

import (
	"fmt"

	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// routeExplainer explains the jobs that are in a routing queue.
type routeExplainer struct {
	cluster   *policy.Cluster
	jobCounts map[queueUser]int64
}

// queueUser is one user's jobs in a queue, or with an empty user all its jobs.
type queueUser struct{ queue, user string }

// newRouteExplainer counts the jobs of each queue, in all and for each user, to compare them with max_queuable and
// max_user_queuable.
func newRouteExplainer(cluster *policy.Cluster, jobs []livestate.Job) *routeExplainer {
	r := &routeExplainer{cluster: cluster, jobCounts: map[queueUser]int64{}}
	for _, job := range jobs {
		r.jobCounts[queueUser{queue: job.Queue}]++
		if job.User != "" {
			r.jobCounts[queueUser{queue: job.Queue, user: job.User}]++
		}
	}
	return r
}

// explainJobInRoutingQueue returns job with the reason why it is still in a routing queue: that queue is stopped, or a
// destination is full or disabled. Without such a reason the wait is Transient, or Uncertain if hasWaited, which means that
// pbs_server has had time to route the job. It is Uncertain too if the queue's settings are not all known.
func (r *routeExplainer) explainJobInRoutingQueue(job Job, hasWaited bool) Job {
	route := r.cluster.Queues.Get(job.Queue)
	if route == nil || route.Partial {
		job.WaitStatus = Uncertain
		return job
	}
	if !setting.Queue.Started.Get(route.Settings) {
		return job.WithReason(reason.Reason{
			Code:    reason.StoppedQueue,
			Range:   setting.Queue.Started.GetRange(route.Settings).Or(route.Range),
			Message: fmt.Sprintf("routing queue %q is not started", route.Name),
			Help:    "qstart " + route.Name,
		}, Blocked)
	}
	var disabled *policy.Queue
	for _, name := range setting.Queue.RouteDestinations.Get(route.Settings) {
		destination := r.cluster.Queues.Get(name)
		if destination == nil {
			continue
		}
		if !setting.Queue.Enabled.Get(destination.Settings) {
			disabled = destination
		} else if limit := r.findReachedLimit(destination, job.User); limit != nil && disabled == nil {
			message := fmt.Sprintf("%s: its destination %q has reached %s = %s", job.Message, name, limit.Name, limit.Value)
			return job.WithReason(reason.Reason{Code: reason.InRoute, Range: limit.Range, Message: message}, Transient)
		}
	}
	switch {
	case disabled != nil:
		return job.WithReason(reason.Reason{
			Code:    reason.InRoute,
			Range:   setting.Queue.Enabled.GetRange(disabled.Settings).Or(disabled.Range),
			Message: fmt.Sprintf("%s: its destination %q is not enabled", job.Message, disabled.Name),
			Help:    "qenable " + disabled.Name,
		}, Blocked)
	case hasWaited:
		job.Message += ", and qpolicy cannot tell why no destination accepts it"
		job.Help = "pbs_server retries after route_retry_time; tracejob JOB shows its attempts"
		job.WaitStatus = Uncertain
	default:
		job.WaitStatus = Transient
	}
	return job
}

// findReachedLimit returns the queue's max_queuable if its jobs have reached that limit, else its max_user_queuable if the jobs
// of user have, and else nil.
func (r *routeExplainer) findReachedLimit(queue *policy.Queue, user string) *policy.Setting {
	isReached := func(key setting.Key[policy.Int], user string) bool {
		count := r.jobCounts[queueUser{queue: queue.Name, user: user}]
		return key.IsSet(queue.Settings) && count > 0 && count >= int64(key.Get(queue.Settings))
	}
	switch keys := &setting.Queue; {
	case isReached(keys.MaxQueuable, ""):
		return keys.MaxQueuable.Find(queue.Settings)
	case isReached(keys.MaxUserQueuable, user):
		return keys.MaxUserQueuable.Find(queue.Settings)
	}
	return nil
}
