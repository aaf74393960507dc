package planner

import (
	"context"
	"fmt"

	"github.com/qpolicy/qpolicy/cmd/internal/backup"
	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// ProposeRollback is ProposeRestore for the backup of the last apply. It sets IsRollback.
func ProposeRollback(ctx context.Context, cluster client.Cluster, target *backup.Backup) (*Proposal, error) {
	proposal, err := ProposeRestore(ctx, cluster, target)
	if err != nil {
		return nil, err
	}
	proposal.IsRollback = true
	return proposal, nil
}

// ProposeRestore returns the proposal that restores target, but keeps the queues and nodes that others have created since. It
// plans from the current state, not from a journal, so it does not matter at which step an apply stopped. It reads maui.cfg at
// the backup's path. A Maui that does not answer is no error.
func ProposeRestore(ctx context.Context, cluster client.Cluster, target *backup.Backup) (*Proposal, error) {
	cluster.MauiPath = target.MauiPath
	live, err := cluster.ReadConfiguration(ctx)
	if err != nil {
		return nil, err
	}
	saved := target.GetConfiguration(live)
	proposal := &Proposal{Live: live, Target: target}
	if proposal.LiveCluster, err = loadLiteralCluster(live); err != nil {
		return nil, err
	}
	if proposal.DesiredCluster, err = loadLiteralCluster(saved); err != nil {
		return nil, fmt.Errorf("%s: %w", target.Path, err)
	}
	if live.MauiPath != "" {
		proposal.Showconfig, _ = cluster.ReadShowconfig(ctx) // the rollback may be what brings Maui up again
	}
	addNodeMarks(proposal.DesiredCluster, proposal.LiveCluster, target)
	keepLaterObjects(&proposal.DesiredCluster.Queues, &proposal.LiveCluster.Queues, target.NewQueues)
	keepLaterObjects(&proposal.DesiredCluster.Nodes, &proposal.LiveCluster.Nodes, target.NewNodes)
	proposal.Changes = plan.ComputeExact(proposal.LiveCluster, proposal.DesiredCluster)
	if report := target.GetReservations(); report != nil {
		proposal.addLiveReservations(ctx, cluster, report.ListOwnedCalls(), true)
	} else if live.MauiPath != "" {
		proposal.addLiveReservations(ctx, cluster, nil, false)
	}
	proposal.OldMauiText = string(live.MauiText)
	proposal.NewMauiText = string(saved.MauiText)
	return proposal, proposal.setCommands()
}

// loadLiteralCluster parses a configuration, but keeps each server and queue attribute as the text that
// the server printed, unless it is a boolean or a list. A restore then writes "8mw" back as "8mw", and
// also restores attributes that are not in the catalogue.
func loadLiteralCluster(configuration client.Configuration) (*policy.Cluster, error) {
	site, err := configuration.LoadSite()
	if err != nil {
		return nil, err
	}
	for _, command := range qmgr.ParseReport(diag.Decode("", configuration.Server+configuration.StoredAttributes)) {
		settings := &site.Cluster.Server
		if schema.Scope(command.Object) == schema.Queue {
			settings = &site.Cluster.Queues.Get(command.Names[0].Text).Settings
		}
		for _, attribute := range command.Attributes {
			entry := schema.Lookup(schema.Scope(command.Object), attribute.Name.Text)
			keepsParsedValue := entry != nil && (torque.IsRuntimeState(entry) || entry.Type == schema.Boolean || entry.Type == schema.StringList)
			if !keepsParsedValue {
				settings.Set(policy.Setting{Name: attribute.FullName(), Value: policy.Text(attribute.Value.Text)})
			}
		}
	}
	return site.Cluster, nil
}

// keepLaterObjects adds to saved each live object that is neither in the backup nor created by the
// apply, so that a restore does not delete someone else's queue or node.
func keepLaterObjects[T any](saved, live *policy.OrderedMap[T], createdByApply []string) {
	isCreatedByApply := newSet(createdByApply)
	for _, name := range live.Names() {
		if saved.Get(name) == nil && !isCreatedByApply[name] {
			saved.Put(name, live.Get(name))
		}
	}
}

// addNodeMarks gives nodes of saved their backed-up offline state and note as settings, so that the plan restores them. It does
// so for each node that the apply marked or that live lacks, and for all nodes if target is an unfinished version 1 backup.
// Other nodes keep their live state: one that was taken offline for a fault after the apply must not return to service.
func addNodeMarks(saved, live *policy.Cluster, target *backup.Backup) {
	isMarked := newSet(target.MarkedNodes)
	// A version 1 backup lists only drained nodes, although a failed apply could mark others.
	restoresAll := target.Version == 1 && target.Stage == backup.Unfinished
	for _, node := range saved.Nodes.All() {
		if !restoresAll && !isMarked[node.Name] && live.Nodes.Get(node.Name) != nil {
			continue
		}
		state := policy.NodeFree
		if policy.IsMarkedOffline(string(setting.Node.State.Get(node.State))) {
			state = policy.NodeOffline
		}
		node.Set(policy.Setting{Name: setting.Node.State.Name, Value: policy.Text(state)})
		node.Set(policy.Setting{Name: setting.Node.Note.Name, Value: setting.Node.Note.Get(node.State)})
	}
}

func newSet(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
