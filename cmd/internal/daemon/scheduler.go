// Package daemon runs the engine as a cluster's scheduler. Each iteration reads Torque's state, calls
// engine.Decide, and either starts the selected jobs or prints them beside those that Maui started.
//
// Nothing is stored on disk. Each decision follows from the policy, Torque's state and the accounting
// logs. The state kept between iterations only avoids repeated work, log lines and failing starts.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/accounting"
	"github.com/qpolicy/qpolicy/cmd/internal/checkpoint"
	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/policy"
)

// Options configure Run.
type Options struct {
	Cluster   client.Cluster
	MauiHomes []string                      // the directories that may hold Maui's checkpoint file
	LoadSite  func() (*compile.Site, error) // called at startup and at each reload
	StartJobs bool                          // false only compares the engine's decisions with Maui's
	Interval  time.Duration                 // between iterations; 0 selects the site's RMPOLLINTERVAL
	Once      bool                          // return after one iteration
	Log       *slog.Logger
	Output    io.Writer // receives the comparison with Maui
}

// ErrRefused is wrapped by the error for a site or a cluster on which jobs must not be started.
var ErrRefused = errors.New("refusing to start jobs")

// retryDelay replaces the interval after an iteration that left resources unused.
const retryDelay = time.Second

type scheduler struct {
	Options

	site         *policy.Cluster
	hasTakenOver bool               // an iteration has found that no reservation or hold of Maui is lost
	staleSlots   map[staleSlot]bool // as of the last read
	jobCache     client.JobCache
	checkpoints  checkpoint.Cache
	history      accounting.History
	backoff      *startBackoff
	events       eventLog
	comparison   mauiComparison
}

// CheckPrograms returns an error if a program that Run needs is not on PATH.
func CheckPrograms(startJobs bool) error {
	programs := []string{"qstat", "pbsnodes"}
	if startJobs {
		programs = append(programs, "qrun", "ps")
	}
	missing := slices.DeleteFunc(programs, func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	})
	if len(missing) > 0 {
		return fmt.Errorf("not on PATH: %s. Run this on the cluster's head node, with Torque's commands on PATH", strings.Join(missing, ", "))
	}
	return nil
}

// Run loads the site, schedules in iterations until ctx is cancelled, and reloads the site at each signal on reload.
// With StartJobs, it first takes the scheduler lock, and fails if Maui's checkpoint has reservations or holds that
// would be lost. Any other failure of an iteration is logged and retried. With Once, it returns the result of one
// iteration.
func Run(ctx context.Context, options Options, reload <-chan os.Signal) error {
	s := &scheduler{Options: options, backoff: newStartBackoff(options.Log), events: eventLog{log: options.Log}}
	if err := s.loadSite(); err != nil {
		return err
	}
	if s.StartJobs {
		lock, err := s.acquireSchedulerLock(ctx)
		if err != nil {
			return err
		}
		defer lock.Close()
	}
	s.Log.Info("scheduling", "start_jobs", s.StartJobs, "interval", s.getInterval())
	for ctx.Err() == nil {
		needsRetry, err := s.runIteration(ctx)
		if ctx.Err() != nil {
			break
		}
		if s.Once || errors.Is(err, errTakeoverBlocked) {
			return err
		}
		s.events.logIterationError(err)
		delay := s.getInterval()
		if needsRetry {
			delay = min(delay, retryDelay)
		}
		s.waitForNextIteration(ctx, delay, reload)
	}
	s.Log.Info("stopped")
	return nil
}

// waitForNextIteration waits for delay, for the cancellation of ctx, or for a signal on reload. After a signal it
// reloads the site, and keeps the old one if that fails.
func (s *scheduler) waitForNextIteration(ctx context.Context, delay time.Duration, reload <-chan os.Signal) {
	select {
	case <-ctx.Done():
	case <-time.After(delay):
	case <-reload:
		if err := s.loadSite(); err != nil {
			s.Log.Error("keeping the old policy", "why", err)
		} else {
			s.Log.Info("reloaded the policy", "interval", s.getInterval())
		}
	}
}

// getInterval returns the time between iterations: Interval, or else the site's RMPOLLINTERVAL.
func (s *scheduler) getInterval() time.Duration {
	if s.Interval > 0 {
		return s.Interval
	}
	return time.Duration(schedule.PollInterval(s.site)) * time.Second
}

// runIteration reads Torque's state and decides which jobs start. With StartJobs it starts them, and otherwise prints
// them beside Maui's starts. needsRetry means that another iteration could start more jobs now.
func (s *scheduler) runIteration(ctx context.Context) (needsRetry bool, err error) {
	beginTime := time.Now()
	state, err := s.readConsistentState(ctx)
	if err != nil {
		return false, err
	}
	readTime := time.Now()
	_, zoneOffset := readTime.Zone()
	state.Jobs.Now = policy.Timestamp(readTime.Unix())
	state.Jobs.ZoneOffset = int64(zoneOffset)

	var mauiHolds map[string]string
	var mauiStarts []*policy.LiveJob
	if s.StartJobs {
		s.backoff.resolveAttempts(state.Jobs, readTime)
		mauiHolds, err = s.checkMauiCheckpoint(state.Jobs)
	} else {
		mauiStarts = s.comparison.revertRecentStarts(state, readTime.Add(-s.getInterval()))
		s.addMauiState(ctx, state.Jobs)
	}
	if err != nil {
		return false, err
	}
	finishedJobs, err := s.readFinishedJobs(readTime)
	if err != nil {
		return false, err
	}
	cluster, exclusions := s.buildClusterView(state, mauiHolds, readTime)
	decision := engine.Decide(cluster, state.Jobs, finishedJobs, exclusions)
	decideTime := time.Now()

	var result startResult
	if s.StartJobs {
		result, err = s.startJobs(ctx, state.Jobs, decision.Starts, readTime)
	} else {
		_, err = io.WriteString(s.Output, s.comparison.updateTable(decision, mauiStarts, readTime))
	}
	s.events.finishIteration(decision.Waiting)
	s.Log.Debug("iteration", "jobs", state.Jobs.Jobs.Len(), "waiting", len(decision.Waiting), "started", result.startedCount,
		"read", readTime.Sub(beginTime), "decide", decideTime.Sub(readTime), "total", time.Since(beginTime))
	return result.needsRetry, err
}

// readFinishedJobs returns the jobs that fairshare counts, from the accounting logs. If those cannot be read, it fails
// with StartJobs, and otherwise logs a warning and returns none.
func (s *scheduler) readFinishedJobs(now time.Time) ([]schedule.FinishedJob, error) {
	jobs, err := s.history.ReadFinishedJobs(s.Log, s.Cluster.SpoolDirectory, schedule.FairshareSpan(s.site), now)
	if err == nil {
		return jobs, nil
	}
	err = fmt.Errorf("fairshare needs the accounting logs: %w", err)
	if s.StartJobs {
		return nil, err
	}
	s.events.warnOnce("past usage is left out", "why", err.Error())
	return nil, nil
}
