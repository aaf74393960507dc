package apply

import (
	"context"
	"fmt"
	"time"

	"github.com/qpolicy/qpolicy/emit/format"
	planreport "github.com/qpolicy/qpolicy/emit/plan"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// waitUntilStateIsSettable waits until the node of step no longer has the state MOM-list-not-sent, on a release of pbs_server
// that refuses to change the state of such a node. It fails after RestartTimeout.
func (e *executor) waitUntilStateIsSettable(ctx context.Context, step plan.Step) error {
	const pollCount = 100
	if !e.proposal.Changes.Version.GetBehavior().LocksNewNodeState {
		return nil
	}
	deadline := time.Now().Add(e.RestartTimeout)
	for {
		if isLocked, err := e.isStateLocked(ctx, step.Object); !isLocked {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("the state of node %s cannot be set: it still has %s after %s", step.Object, policy.NodeMOMListNotSent, e.RestartTimeout)
		}
		time.Sleep(e.RestartTimeout / pollCount)
	}
}

// isStateLocked queries pbsnodes, and reports whether the named node has the state MOM-list-not-sent.
func (e *executor) isStateLocked(ctx context.Context, name string) (bool, error) {
	cluster, err := e.readObject(ctx, plan.Step{Scope: schema.Node, Object: name})
	if err != nil {
		return false, err
	}
	node := cluster.Nodes.Get(name)
	return node != nil && node.HasState(policy.NodeMOMListNotSent), nil
}

// reportPendingChanges logs the new nodes that pbs_server will bring online later, and adds to the final report the
// changes that its next restart loses. cluster is the state after the plan.
func (e *executor) reportPendingChanges(cluster *policy.Cluster) {
	var lockedNodes []string
	for _, name := range e.proposal.Changes.ListAdded(schema.Node) {
		if node := cluster.Nodes.Get(name); node != nil && node.HasState(policy.NodeMOMListNotSent) {
			lockedNodes = append(lockedNodes, name)
		}
	}
	if len(lockedNodes) > 0 {
		e.logProgress("pbs_server brings %s online when it has sent the new node list to the MOMs", format.JoinTruncated(lockedNodes))
	}
	for _, note := range planreport.FormatNotes(e.proposal.Changes.Volatile) {
		e.addException("Lost when pbs_server restarts: %s.", note)
	}
}
