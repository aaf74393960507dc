package apply

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/backup"
	"github.com/qpolicy/qpolicy/cmd/internal/planner"
)

// errIncompleteRollback is returned if the rollback ran to its end, and could not remove every difference.
var errIncompleteRollback = errors.New("the cluster still differs from the backup, as listed above")

// ProposeRollback returns the proposal that restores the newest backup that has not been restored, and logs which one
// that is. It fails if there is none.
func (s *Session) ProposeRollback(ctx context.Context) (*planner.Proposal, error) {
	target, err := backup.FindLast(s.StateDirectory)
	if err != nil {
		return nil, err
	}
	if target == nil {
		return nil, fmt.Errorf("state directory %q contains no backup to restore", s.StateDirectory)
	}
	s.logProgress("%s is from before the apply by %s at %s (%s)", target.Path, target.Author, target.Time.Format(time.RFC3339), target.Stage)
	return planner.ProposeRollback(ctx, s.Cluster, target)
}

// ProposeRestore returns the proposal that restores the backup at path. It is executed as an apply,
// so it gets its own backup and can be rolled back.
func (s *Session) ProposeRestore(ctx context.Context, path string) (*planner.Proposal, error) {
	if err := s.checkLastApplyFinished(); err != nil {
		return nil, err
	}
	target, err := backup.Read(path)
	if err != nil {
		return nil, err
	}
	return planner.ProposeRestore(ctx, s.Cluster, target)
}

// executeRollback executes a proposal from ProposeRollback. It changes nothing if the proposal is stale: another
// apply has run, or the cluster has changed. Otherwise it saves the state that it replaces, marks the backup as
// unfinished, and restores it.
func (s *Session) executeRollback(ctx context.Context, proposal *planner.Proposal) error {
	target := proposal.Target
	last, err := backup.FindLast(s.StateDirectory)
	if err != nil {
		return wrapUnchanged(err)
	}
	if last == nil || last.Path != target.Path || last.Stage != target.Stage {
		return wrapUnchanged(errors.New("another apply has run since the plan was made: run this again"))
	}
	if err := proposal.Refresh(ctx, s.Cluster); err != nil {
		return wrapUnchanged(err)
	}
	if err := s.saveReplacedState(proposal); err != nil {
		return wrapUnchanged(err)
	}
	if err := target.SaveStage(backup.Unfinished); err != nil {
		return wrapUnchanged(err)
	}
	return s.restoreBackup(ctx, proposal)
}

// rollBackFailedApply restores the backup of the apply that has just failed. It first tries to save the state that
// it replaces.
func (s *Session) rollBackFailedApply(ctx context.Context, target *backup.Backup) error {
	proposal, err := planner.ProposeRollback(ctx, s.Cluster, target)
	if err != nil {
		return wrapRollbackFailure(err, target)
	}
	if err := s.saveReplacedState(proposal); err != nil { // a full disk must not leave the apply half done
		s.logProgress("cannot save the state that the rollback replaces: %v", err)
	}
	return s.restoreBackup(ctx, proposal)
}

// saveReplacedState backs up the live state before a rollback, unless the rollback changes nothing.
func (s *Session) saveReplacedState(proposal *planner.Proposal) error {
	if proposal.IsEmpty() && !proposal.Target.IsMauiModified {
		return nil
	}
	saved, err := s.saveBackup(proposal, backup.Replaced)
	if err == nil {
		s.logProgress("saved the state that the rollback replaces in %s", saved.Path)
	}
	return err
}

// restoreBackup executes a rollback's plan, marks its backup as restored, and reports the result. It returns
// errIncompleteRollback if differences remain that no command can remove.
func (s *Session) restoreBackup(ctx context.Context, proposal *planner.Proposal) error {
	run := &executor{Session: s, proposal: proposal, backup: proposal.Target}
	err := run.executePlan(ctx)
	if err == nil {
		err = proposal.Target.SaveStage(backup.Restored)
	}
	if err != nil {
		return wrapRollbackFailure(err, proposal.Target)
	}
	run.reportResult(ctx, "The old state is back, and verified.", "The backup is restored, with these exceptions:")
	if run.hasResidualDifference {
		return errIncompleteRollback
	}
	return nil
}

// wrapRollbackFailure adds to err that the cluster may be half changed, and how to restore target.
func wrapRollbackFailure(err error, target *backup.Backup) error {
	return fmt.Errorf("the rollback failed: %w\nThe cluster may be half changed. Its old state is safe in %s: fix the cause, then run \"qpolicy apply --rollback\"", err, target.Path)
}
