package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/backup"
	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/cmd/internal/planner"
	"github.com/qpolicy/qpolicy/cmd/internal/rawstate"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// executor executes one proposal: an apply or a rollback.
type executor struct {
	*Session
	proposal *planner.Proposal
	backup   *backup.Backup // the state before the apply, also during its rollback

	retainedObjects       map[rawstate.Key]bool // queues and nodes that were not deleted because they have jobs
	exceptions            []string              // the lines of the final report: why the result cannot be called verified
	hasResidualDifference bool                  // an exception is something that the plan could not change
}

// executePlan runs the plan's steps, updates maui.cfg and the reservations, and verifies the result. It checks ctx only
// between commands, so that the outcome of each command is known. An apply stops at the first failure, and a rollback
// continues.
func (e *executor) executePlan(ctx context.Context) error {
	var failures []error
	for steps := e.proposal.Changes.Steps; len(steps) > 0; {
		count := countBatch(steps)
		err := e.executeBatch(ctx, steps[:count])
		if err != nil && !e.proposal.IsRollback {
			return err
		}
		failures = append(failures, err)
		steps = steps[count:]
	}
	if err := checkInterrupted(ctx); err != nil {
		return err
	}
	uncancellable := context.WithoutCancel(ctx)
	mauiErr := e.updateMaui(uncancellable)
	if mauiErr == nil || e.proposal.IsRollback {
		failures = append(failures, e.updateReservations(uncancellable))
	}
	if err := errors.Join(append(failures, mauiErr)...); err != nil {
		return err
	}
	e.addLostReservationExceptions()
	return cmp.Or(e.verifyCluster(uncancellable), checkInterrupted(ctx))
}

// countBatch returns the number of leading steps that add to, or remove from, the same list, or 1 if the first step is
// of another kind. A batch is read back once, because reading a list of 5,000 hosts after each item would take
// quadratic time.
func countBatch(steps []plan.Step) int {
	first := steps[0]
	if first.Operator != qmgr.Add && first.Operator != qmgr.Remove {
		return 1
	}
	count := slices.IndexFunc(steps, func(step plan.Step) bool {
		return step.Scope != first.Scope || step.Object != first.Object || step.Attribute != first.Attribute || step.Operator != first.Operator
	})
	if count < 0 {
		return len(steps)
	}
	return count
}

// executeBatch runs steps on one object, and fails unless they take effect. It reads the object back after the last step, and
// after each step for which the client program reports an error. It skips the deletion of a queue or node that has jobs, and
// notes that for the final report. Before it sets a node's state, it calls waitUntilStateIsSettable.
func (e *executor) executeBatch(ctx context.Context, steps []plan.Step) error {
	uncancellable := context.WithoutCancel(ctx)
	if err := checkInterrupted(ctx); err != nil {
		return err
	}
	if steps[0].IsDeletion() {
		if isSkipped, err := e.skipDeletionIfBusy(uncancellable, steps[0]); isSkipped || err != nil {
			return err
		}
	}
	if steps[0].SetsNodeState() {
		if err := e.waitUntilStateIsSettable(uncancellable, steps[0]); err != nil {
			return err
		}
	}
	firstUnconfirmed := 0
	for i, step := range steps {
		if err := checkInterrupted(ctx); err != nil {
			return err
		}
		clientErr := e.runStep(uncancellable, step)
		if clientErr == nil && i < len(steps)-1 {
			continue
		}
		if err := e.confirmSteps(uncancellable, steps[firstUnconfirmed:i+1], clientErr); err != nil {
			return err
		}
		firstUnconfirmed = i + 1
	}
	return nil
}

// runStep logs and runs the qmgr or pbsnodes command of a step, and returns the error that the program reports. It does
// not check that the step took effect.
func (e *executor) runStep(ctx context.Context, step plan.Step) error {
	command, err := step.ToRequest().FormatArgument()
	switch {
	case step.SetsNodeState() && step.Operator == qmgr.Assign: // qmgr's "state = offline" would also clear "down"
		e.logProgress("marking node %s offline", step.Object)
		return e.Cluster.MarkOffline(ctx, step.Object)
	case err != nil && step.SetsNodeNote():
		e.logProgress("setting the note of node %s with pbsnodes", step.Object)
		return e.Cluster.SetNodeNote(ctx, step.Object, step.Value.String())
	case err != nil:
		return err
	}
	e.logProgress("qmgr: %s", command)
	return e.Cluster.RunQmgrCommand(ctx, command)
}

// confirmSteps reads an object back, and fails unless every step has taken effect. clientErr is what
// the client program reported for the last step.
func (e *executor) confirmSteps(ctx context.Context, steps []plan.Step, clientErr error) error {
	cluster, err := e.readObject(ctx, steps[0])
	if err != nil {
		return err
	}
	index := slices.IndexFunc(steps, func(step plan.Step) bool { return !step.IsAppliedTo(cluster) })
	if index < 0 {
		if clientErr != nil {
			e.logProgress("  it took effect, though qmgr said: %v", clientErr)
		}
		return nil
	}
	if clientErr == nil || index < len(steps)-1 {
		clientErr = errors.New("qmgr gave no reason")
	}
	command, err := planner.FormatCommand(steps[index])
	return cmp.Or(err, fmt.Errorf("%q did not take effect: %w", command, clientErr))
}

// readObject reads the step's node from the running cluster or, for any other step, the server and its queues.
func (e *executor) readObject(ctx context.Context, step plan.Step) (*policy.Cluster, error) {
	var configuration client.Configuration
	var err error
	if step.Scope == schema.Node {
		configuration.Nodes, err = e.Cluster.ReadNodes(ctx, step.Object)
	} else {
		configuration, err = e.Cluster.ReadServer(ctx)
	}
	if err != nil {
		return nil, err
	}
	configuration.Version = e.proposal.Live.Version
	return e.proposal.LoadCluster(configuration)
}

// updateMaui replaces maui.cfg and restarts Maui, if the proposal needs that or, in a rollback, if the apply may have restarted
// it. Without a restart command, it only notes in the final report that a restart is needed. It saves IsMauiModified in the
// backup first, and afterwards records the reservations that the restart lost. In a rollback, a failed restart is no error if
// the Maui process from before the apply still runs.
func (e *executor) updateMaui(ctx context.Context) error {
	proposal := e.proposal
	if !proposal.NeedsMauiRestart() && !e.backup.IsMauiModified {
		return nil
	}
	e.backup.IsMauiModified = true
	if err := e.backup.Save(); err != nil && !proposal.IsRollback { // a full disk must not stop a rollback
		return err
	}
	if proposal.ReplacesMauiConfig() {
		e.logProgress("replacing %s", proposal.Live.MauiPath)
		if err := e.ReplaceFile(proposal.Live.MauiPath, []byte(proposal.NewMauiText)); err != nil {
			return err
		}
	}
	command := cmp.Or(e.RestartCommand, e.backup.RestartCommand)
	if command == "" {
		e.addException("Part of the change takes effect only when Maui restarts.")
		return nil
	}
	reservations, _ := e.Cluster.ReadReservations(ctx) // the restart may be what brings Maui up again
	err := e.restartMaui(ctx, command)
	if err == nil {
		e.recordLostReservations(ctx, reservations)
	}
	if err != nil && proposal.IsRollback && e.backup.MauiPID != "" {
		if showconfig, _ := e.Cluster.ReadShowconfig(ctx); showconfig.GetPID() == e.backup.MauiPID {
			e.logProgress("Maui did not restart at any point, and runs as it did before")
			return nil
		}
	}
	return err
}

// restartMaui runs command, and waits up to RestartTimeout until showconfig answers with a new process id, or with 1, as in a
// container. The command's exit status alone does not show that Maui restarted. If Maui answered neither at the backup nor
// before the restart, it queries only once; no answer is then a line in the final report, and no error.
func (e *executor) restartMaui(ctx context.Context, command string) error {
	const pollCount = 200
	previous, previousErr := e.Cluster.ReadShowconfig(ctx)
	e.logProgress("restarting Maui: %s", command)
	if err := e.Cluster.RestartMaui(ctx, command); err != nil {
		return err
	}
	deadline := time.Now().Add(e.RestartTimeout)
	for {
		current, err := e.Cluster.ReadShowconfig(ctx)
		switch pid := current.GetPID(); {
		case err == nil && (pid != previous.GetPID() || pid == "1"): // in a container, Maui is always process 1
			return nil
		case previousErr != nil && e.backup.MauiPID == "":
			e.addException("Check that Maui runs: it answered neither before the restart nor just after (%v).", err)
			return nil
		case time.Now().Before(deadline):
			time.Sleep(e.RestartTimeout / pollCount)
		case err == nil:
			return fmt.Errorf("%q did not restart Maui: process %s is still running", command, pid)
		default:
			return fmt.Errorf("no answer from Maui after its restart: %w", err)
		}
	}
}

// addException adds a line to the final report, which then lists exceptions and does not call the result verified.
func (e *executor) addException(template string, args ...any) {
	e.exceptions = append(e.exceptions, fmt.Sprintf(template, args...))
}

// addResidualDifference adds a line to the final report about a difference that the plan could not remove, and sets
// hasResidualDifference, which makes a rollback fail.
func (e *executor) addResidualDifference(template string, args ...any) {
	e.hasResidualDifference = true
	e.addException(template, args...)
}

// reportResult refreshes the submit filter's copy of the configuration, and prints the final report: verifiedMessage if
// e.exceptions is empty, and otherwise exceptionsHeading followed by them.
func (e *executor) reportResult(ctx context.Context, verifiedMessage, exceptionsHeading string) {
	if err := e.RefreshFilterDigest(ctx); err != nil {
		e.addException("Run \"qpolicy build --filter\" and install its output: %v.", err)
	}
	if len(e.exceptions) == 0 {
		e.logProgress("%s", verifiedMessage)
		return
	}
	e.logProgress("%s", exceptionsHeading)
	for _, exception := range e.exceptions {
		e.logProgress("  %s", exception)
	}
}
