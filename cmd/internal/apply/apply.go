// Package apply executes a proposal on a running cluster, verifies the result against the daemons' raw
// output, and rolls it back. After any failure the cluster is in the new state, in the old state, or
// has a backup that marks the apply as unfinished.
package apply

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/backup"
	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/cmd/internal/planner"
	"github.com/qpolicy/qpolicy/cmd/internal/qsub"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// Session holds the options of one run of apply.
type Session struct {
	Cluster        client.Cluster
	StateDirectory string        // holds the lock and the backups
	RestartCommand string        // restarts Maui; "" if none was given
	RestartTimeout time.Duration // how long Maui may take to answer after a restart
	AllowDelete    bool

	ReplaceFile func(path string, content []byte) error // must be atomic, and keep the owner and mode
	Progress    io.Writer
}

// ProposeApply returns the proposal that changes the live configuration to desired. It fails if an
// earlier apply is unfinished.
func (s *Session) ProposeApply(ctx context.Context, live client.Configuration, desired *compile.Site) (*planner.Proposal, error) {
	if err := s.checkLastApplyFinished(); err != nil {
		return nil, err
	}
	proposal, err := planner.ProposeLive(ctx, s.Cluster, live, desired)
	if errors.Is(err, planner.ErrNothingToCompare) { // the site has only a maui.cfg
		err = errMauiConfigNotFound
	}
	return proposal, err
}

// Execute takes the state directory's lock, and executes a proposal that Check has accepted. If an apply fails or ctx
// is cancelled, it is rolled back; a rollback ignores cancellation. The error says which state the cluster is in.
func (s *Session) Execute(ctx context.Context, proposal *planner.Proposal) error {
	lock, err := backup.AcquireLock(s.StateDirectory)
	if err != nil {
		return wrapUnchanged(err)
	}
	defer lock.Close()
	if proposal.IsRollback {
		return s.executeRollback(context.WithoutCancel(ctx), proposal)
	}
	return s.executeApply(ctx, proposal)
}

// executeApply saves a backup and makes the change. If that fails or ctx is cancelled, it rolls back. It changes
// nothing if an earlier apply is unfinished, or if the cluster has changed since the proposal was computed.
func (s *Session) executeApply(ctx context.Context, proposal *planner.Proposal) error {
	if err := s.checkLastApplyFinished(); err != nil {
		return wrapUnchanged(err)
	}
	if err := proposal.Refresh(ctx, s.Cluster); err != nil {
		return wrapUnchanged(err)
	}
	saved, err := s.saveBackup(proposal, backup.Unfinished)
	if err != nil {
		return wrapUnchanged(err)
	}
	s.logProgress("saved the live configuration in %s", saved.Path)
	run := &executor{Session: s, proposal: proposal, backup: saved}
	err = run.executePlan(ctx)
	if err == nil {
		err = saved.SaveStage(backup.Applied)
	}
	ctx = context.WithoutCancel(ctx)
	if err == nil {
		run.reportResult(ctx, "Applied and verified.", "Applied, with these exceptions:")
		return nil
	}
	s.logProgress("failed: %v", err)
	s.logProgress("putting the old state back")
	if rollbackErr := s.rollBackFailedApply(ctx, saved); rollbackErr != nil {
		return fmt.Errorf("%w\n%w", err, rollbackErr)
	}
	return fmt.Errorf("%w\nThe change was not applied, and has been rolled back", err)
}

// saveBackup writes the proposal's live state to a new file in the state directory, with the names of the queues and
// nodes that the plan adds, and of the nodes whose offline mark or note it changes. initialStage is Unfinished before
// an apply, and Replaced before a rollback.
func (s *Session) saveBackup(proposal *planner.Proposal, initialStage backup.Stage) (*backup.Backup, error) {
	saved, err := backup.New(s.StateDirectory, initialStage, proposal.Live, proposal.Showconfig)
	if err != nil {
		return nil, err
	}
	saved.Author = s.Cluster.Caller.String()
	saved.RestartCommand = s.RestartCommand
	saved.NewQueues = proposal.Changes.ListAdded(schema.Queue)
	saved.NewNodes = proposal.Changes.ListAdded(schema.Node)
	saved.SetReservations(proposal.Reservations.Live)
	for _, step := range proposal.Changes.Steps {
		if step.SetsNodeState() || step.SetsNodeNote() || step.IsDeletion() && step.Scope == schema.Node {
			saved.MarkedNodes = append(saved.MarkedNodes, step.Object)
		}
	}
	return saved, saved.Save()
}

// wrapUnchanged appends "Nothing was changed" to err.
func wrapUnchanged(err error) error { return fmt.Errorf("%w\nNothing was changed", err) }

// RefreshFilterDigest rewrites site.digest, the copy of the configuration that this host's submit filter reads, from
// the running cluster. It does nothing if the filter is not installed.
func (s *Session) RefreshFilterDigest(ctx context.Context) error {
	path, err := qsub.RefreshInstalledDigest(ctx, s.Cluster)
	if err != nil {
		return fmt.Errorf("the submit filter's digest is stale: %w", err)
	}
	if path != "" {
		s.logProgress("refreshed %s; copy it to any other submit host", path)
	}
	return nil
}

// logProgress prints one line, without secrets or control characters.
func (s *Session) logProgress(template string, args ...any) {
	line := format.SanitizeText(fmt.Sprintf(template, args...))
	_, _ = fmt.Fprintln(s.Progress, line) // a closed terminal must not stop a rollback
}

// checkInterrupted fails if ctx is cancelled.
func checkInterrupted(ctx context.Context) error {
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return nil
}
