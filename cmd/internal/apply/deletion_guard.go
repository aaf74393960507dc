package apply

import (
	"context"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/cmd/internal/rawstate"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// skipDeletionIfBusy reports whether a deletion must be skipped because its queue or node has jobs. If so, it adds the
// object to retainedObjects, and a message to the final report. It marks a node offline before it looks; an earlier
// step has disabled a queue.
func (e *executor) skipDeletionIfBusy(ctx context.Context, deletion plan.Step) (bool, error) {
	checkBusy := e.findQueueBusyReason
	if deletion.Scope == schema.Node {
		checkBusy = e.drainNode
	}
	reason, err := checkBusy(ctx, deletion.Object)
	if reason == "" || err != nil {
		return false, err
	}
	key := rawstate.Key{Scope: deletion.Scope, Object: deletion.Object}
	if e.retainedObjects == nil {
		e.retainedObjects = map[rawstate.Key]bool{}
	}
	e.retainedObjects[key] = true
	e.addResidualDifference("Not deleted: %s %s. Apply again when they have ended.", key.FormatObject(), reason)
	return true, nil
}

// findQueueBusyReason returns why a queue must not be deleted, or "": it has jobs, or a routing queue that is also to
// be deleted has jobs for it. An earlier step has disabled the queue.
func (e *executor) findQueueBusyReason(ctx context.Context, queue string) (reason string, err error) {
	jobCounts, err := e.Cluster.ReadQueueIntegers(ctx, "total_jobs") // it counts jobs in every state
	jobCount, isListed := jobCounts[queue]
	switch {
	case err != nil:
		return "", err
	case !isListed:
		return "", fmt.Errorf("qstat -Qf prints no total_jobs for queue %s", queue)
	case jobCount > 0:
		return "holds jobs, and is closed to new ones", nil
	}
	for _, route := range e.proposal.LiveCluster.Queues.All() { // pbs_server aborts a job that it cannot route
		isDeleted := e.proposal.DesiredCluster.Queues.Get(route.Name) == nil
		if isDeleted && jobCounts[route.Name] > 0 && slices.Contains(setting.Queue.RouteDestinations.Get(route.Settings), queue) {
			return "is closed, but routing queue " + route.Name + " has jobs for it", nil
		}
	}
	return "", nil
}

// drainNode marks a node offline, and returns why it must not be deleted, or "": pbs_server itself would delete a node that
// runs jobs. It does nothing for a new node whose state cannot be set yet, since that has never had a job.
func (e *executor) drainNode(ctx context.Context, name string) (reason string, err error) {
	if e.proposal.Changes.Version.GetBehavior().LocksNewNodeState {
		if isLocked, err := e.isStateLocked(ctx, name); isLocked || err != nil { // it has been offline since it was created
			return "", err
		}
	}
	markOffline := plan.Step{
		Verb:      qmgr.Set,
		Scope:     schema.Node,
		Object:    name,
		Attribute: setting.Node.State.Name,
		Operator:  qmgr.Assign,
		Value:     policy.Text(policy.NodeOffline),
	}
	if err := e.executeBatch(ctx, []plan.Step{markOffline}); err != nil {
		return "", err
	}
	cluster, err := e.readObject(ctx, markOffline)
	if err != nil {
		return "", err
	}
	if node := cluster.Nodes.Get(name); node != nil && node.State.Text(setting.Node.Jobs.Name) != "" {
		return "runs jobs, and is marked offline to drain", nil
	}
	return "", nil
}
