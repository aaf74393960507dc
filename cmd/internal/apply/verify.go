package apply

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/cmd/internal/rawstate"
	"github.com/qpolicy/qpolicy/emit/format"
	planreport "github.com/qpolicy/qpolicy/emit/plan"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// verifyCluster reads the cluster back, and fails unless it is as planned: a new plan must be empty, and the daemons' raw
// output, maui.cfg and the running Maui must match. A difference that no command can remove, a pending restart of pbs_server
// and a setting that cannot be read are no errors, but are added to the final report.
func (e *executor) verifyCluster(ctx context.Context) error {
	proposal := e.proposal
	current, err := proposal.ReadConfiguration(ctx, e.Cluster)
	if err != nil {
		return err
	}
	cluster, err := proposal.LoadCluster(current)
	if err != nil {
		return err
	}
	var mismatches []string
	remaining := plan.Compute(cluster, proposal.DesiredCluster)
	if proposal.Target == nil {
		mismatches = e.compareWithSteps(current)
	} else {
		mismatches = e.compareWithBackup(current, remaining)
	}
	for _, object := range remaining.Objects {
		if object.Kind != clusterdiff.Removed || !e.retainedObjects[rawstate.Key{Scope: object.Scope, Object: object.Name}] {
			mismatches = append(mismatches, planreport.FormatLabel(object.Scope, object.Name))
		}
	}
	if string(current.MauiText) != proposal.NewMauiText {
		mismatches = append(mismatches, current.MauiPath)
	}
	mismatches = append(mismatches, e.verifyRunningMaui(ctx, cluster)...)
	if len(mismatches) > 0 {
		return fmt.Errorf("read back, these are not as planned: %s", format.JoinTruncated(mismatches))
	}
	for _, note := range planreport.FormatNotes(remaining.ManualEdits) {
		e.addResidualDifference("Only an edit of the nodes file can change this: %s.", note)
	}
	e.reportPendingChanges(cluster)
	if proposal.Changes.NeedsRestart(plan.Server) {
		e.addException("Part of the change takes effect only when pbs_server restarts.")
	}
	if names := listUnreadableSettings(cluster, proposal.DesiredCluster); len(names) > 0 {
		e.addException("Not verified, because server_priv cannot be read: %s.", format.JoinTruncated(names))
	}
	return nil
}

// listUnreadableSettings returns the distinct names of the server and queue settings of desired that cannot be read from live.
func listUnreadableSettings(live, desired *policy.Cluster) []string {
	settings := slices.Clone(desired.Server)
	for _, queue := range desired.Queues.All() {
		settings = append(settings, queue.Settings...)
	}
	var names []string
	for _, current := range settings {
		if plan.IsUnreadable(live, current.Name) {
			names = append(names, current.Name)
		}
	}
	return policy.Deduplicate(names)
}

// compareWithSteps describes each attribute whose text in current is not what the plan's steps should have made of it.
// It omits those that cannot be read.
func (e *executor) compareWithSteps(current client.Configuration) (mismatches []string) {
	unreadable := &policy.Cluster{HidesProcct: current.ProcctUnknown, HidesNeednodes: current.NeednodesUnknown}
	for _, difference := range rawstate.CompareAfterSteps(e.proposal.Live, current, e.proposal.Changes.Steps, e.retainedObjects) {
		if difference.Actual != nil || !plan.IsUnreadable(unreadable, difference.Attribute) {
			mismatches = append(mismatches, difference.String())
		}
	}
	return mismatches
}

// compareWithBackup describes each attribute whose text in current differs from that in the backup to restore.
// Differences that a restore leaves on purpose, or cannot remove, are added to the final report instead. remaining is a
// new plan from current to the backup.
func (e *executor) compareWithBackup(current client.Configuration, remaining *plan.Changes) (mismatches []string) {
	target := e.proposal.Target
	saved := target.GetConfiguration(e.proposal.Live)
	unreadable := &policy.Cluster{
		HidesProcct:    current.ProcctUnknown || saved.ProcctUnknown,
		HidesNeednodes: current.NeednodesUnknown || saved.NeednodesUnknown,
	}
	needsManualEdit := map[string]bool{}
	for _, note := range remaining.ManualEdits {
		for _, node := range note.Objects {
			needsManualEdit[node] = true
		}
	}
	expected := rawstate.Parse(saved)
	actual := rawstate.Parse(current)
	for _, difference := range rawstate.Compare(expected, actual) {
		switch {
		case e.retainedObjects[difference.Key]: // the deletion guard has reported it
		case plan.IsUnreadable(unreadable, difference.Attribute):
		case difference.Attribute == "" && difference.Expected == nil && !e.deletesObject(difference.Key):
			e.addException("Kept: %s was created after the backup.", difference.FormatObject())
		case difference.IsNodeMark() && !e.proposal.DesiredCluster.Nodes.Get(difference.Object).Has(difference.Attribute):
			e.addException("Kept: the %s of %s was changed after the backup.", difference.Attribute, difference.FormatObject())
		case difference.Scope == schema.Node && needsManualEdit[difference.Object] && !difference.IsNodeMark():
			e.addResidualDifference("Not restored: %s.", difference)
		default:
			mismatches = append(mismatches, difference.String())
		}
	}
	if !rawstate.HasSameNodeOrder(expected, actual) {
		e.addResidualDifference("Not restored: the order of the nodes.")
	}
	e.addBackupOmissions(saved)
	return mismatches
}

// deletesObject reports whether a step of the plan deletes the queue or node of key.
func (e *executor) deletesObject(key rawstate.Key) bool {
	return slices.ContainsFunc(e.proposal.Changes.Steps, func(step plan.Step) bool {
		return step.IsDeletion() && step.Scope == key.Scope && step.Object == key.Object
	})
}

// addBackupOmissions adds to the final report what the backup does not hold, and a restore therefore cannot bring back:
// procct limits, and bytes that version 1 lost. saved is the backup's configuration.
func (e *executor) addBackupOmissions(saved client.Configuration) {
	if queues := e.proposal.Changes.ListAdded(schema.Queue); len(queues) > 0 && saved.ProcctUnknown {
		e.addResidualDifference("Not restored: any procct limits of %s, which the backup could not read.", format.JoinTruncated(queues))
	}
	if e.proposal.Target.HasLostBytes(saved) {
		e.addResidualDifference("Possibly not restored: this version 1 backup has U+FFFD in place of any byte that was not UTF-8.")
	}
}

// verifyRunningMaui compares showconfig with maui.cfg, which cluster holds. It returns a message for each parameter that an
// apply changes and whose old value Maui still runs with. It adds any other difference to the final report, unless the backup
// being restored had it too. It checks nothing if the desired cluster has no maui.cfg, or if Maui does not answer.
func (e *executor) verifyRunningMaui(ctx context.Context, cluster *policy.Cluster) (mismatches []string) {
	proposal := e.proposal
	if !proposal.DesiredCluster.LoadedComponents.Has(policy.MauiComponent) {
		return nil
	}
	showconfig, err := e.Cluster.ReadShowconfig(ctx)
	if err != nil { // restartMaui reports this if the change depends on Maui
		return nil
	}
	var savedDrift []plan.Drift
	if proposal.Target != nil {
		savedDrift = proposal.ParseDrift(cluster, client.Showconfig(proposal.Target.Showconfig))
	}
	currentDrift := proposal.ParseDrift(cluster, showconfig)
	for _, drift := range currentDrift {
		switch {
		case containsDrift(savedDrift, drift):
		case !proposal.IsRollback && proposal.ReplacesMauiConfig() && isOldValue(drift, proposal.LiveCluster):
			mismatches = append(mismatches, fmt.Sprintf("Maui still runs with the old %s", drift.Name))
		default:
			e.addException("Maui does not run with the %s of maui.cfg.", drift.Name)
		}
	}
	for _, drift := range savedDrift {
		if !containsDrift(currentDrift, drift) {
			e.addException("Not restored: Maui ran with %q, which maui.cfg does not set.", strings.Join(strings.Fields(drift.ShowconfigRange.Line().Text()), " "))
		}
	}
	return mismatches
}

// containsDrift reports whether list has the parameter of drift with the same text in showconfig.
func containsDrift(list []plan.Drift, drift plan.Drift) bool {
	return slices.ContainsFunc(list, func(other plan.Drift) bool {
		return other.Name == drift.Name && other.ShowconfigRange.Text() == drift.ShowconfigRange.Text()
	})
}

// isOldValue reports whether the parameter of drift has another value in the new maui.cfg than in previous, and Maui
// runs with that of previous.
func isOldValue(drift plan.Drift, previous *policy.Cluster) bool {
	isEqual := func(a, b *policy.Setting) bool {
		return a == b || a != nil && b != nil && policy.AreEqual(a.Value, b.Value)
	}
	previousSetting := previous.Maui.Parameters.Find(drift.Name)
	return isEqual(previousSetting, drift.Running) && !isEqual(previousSetting, drift.File)
}
