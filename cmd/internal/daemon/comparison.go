package daemon

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/emit/report/decisions"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/policy"
)

// mauiComparison compares the engine's starts with Maui's. Maui may start a job before any read shows
// it queued, so each of its starts is reverted in the snapshot, and the engine gets the input that Maui had.
type mauiComparison struct {
	startTimes   map[string]policy.Timestamp // of the jobs that ran at the last read; nil before the first
	previousRows map[decisions.Diff]bool
}

// revertRecentStarts marks as queued, in state only, the jobs that have started since the last call or, at the first call,
// since firstCutoff, and removes them from the nodes of state. It returns copies of those jobs as they were, and remembers the
// running jobs for the next call.
func (c *mauiComparison) revertRecentStarts(state client.State, firstCutoff time.Time) []*policy.LiveJob {
	var mauiStarts []*policy.LiveJob
	startTimes := map[string]policy.Timestamp{}
	reverted := map[string]bool{}
	for _, job := range state.Jobs.Jobs.All() {
		if job.State != policy.JobRunning {
			continue
		}
		startTimes[job.ID] = job.Start
		isBeforeFirstRead := c.startTimes == nil && job.Start.Unix() < firstCutoff.Unix()
		if isBeforeFirstRead || c.startTimes[job.ID] == job.Start {
			continue
		}
		mauiStarts = append(mauiStarts, new(*job))
		reverted[job.ID] = true
		job.State = policy.JobQueued
		job.Start = 0
		job.Slots = nil
	}
	c.startTimes = startTimes
	for _, node := range state.Cluster.Nodes.All() {
		removeJobsFromNode(node, reverted)
	}
	return mauiStarts
}

// addMauiState adds the holds and administrative reservations of the running Maui to snapshot. If Maui cannot be
// read, it only logs a warning.
func (s *scheduler) addMauiState(ctx context.Context, snapshot *policy.Snapshot) {
	mauiState, err := s.Cluster.ReadMauiState(ctx)
	if err != nil {
		s.events.warnOnce("Maui's holds and reservations are left out", "why", err.Error())
		return
	}
	snapshot.MauiJobs = mauiState.MauiJobs
	snapshot.Reservations = mauiState.Reservations
	snapshot.HasAllReservations = mauiState.HasAllReservations
}

// removeJobsFromNode removes the jobs in jobIDs from the node's jobs attribute. If there was one, the state job-exclusive
// becomes free.
func removeJobsFromNode(node *policy.Node, jobIDs map[string]bool) {
	var remaining []string
	slotCount := 0
	for _, nodeJob := range node.ListJobs() {
		if !jobIDs[nodeJob.Job] {
			remaining = append(remaining, fmt.Sprintf("%d-%d/%s", slotCount, slotCount+nodeJob.Cores-1, nodeJob.Job))
			slotCount += nodeJob.Cores
		}
	}
	if slotCount == node.BusyCores() {
		return
	}
	nodeState := strings.ReplaceAll(node.State.Text("state"), string(policy.NodeJobExclusive), string(policy.NodeFree))
	node.State.Set(policy.Setting{Name: "jobs", Value: policy.Text(strings.Join(remaining, ","))})
	node.State.Set(policy.Setting{Name: "state", Value: policy.Text(nodeState)})
}

// updateTable stores the starts of the engine and of Maui in this iteration, and returns a table of the rows that the
// previous iteration did not have. After the first iteration, it returns "" if there are none.
func (c *mauiComparison) updateTable(decision *engine.Decision, mauiStarts []*policy.LiveJob, now time.Time) string {
	rows := compareStarts(decision, mauiStarts)
	previousRows := c.previousRows
	c.previousRows = map[decisions.Diff]bool{}
	for _, row := range rows {
		c.previousRows[row] = true
	}
	rows = slices.DeleteFunc(rows, func(row decisions.Diff) bool { return previousRows[row] })
	if len(rows) == 0 && previousRows != nil {
		return ""
	}
	return decisions.RenderTable(now, rows, len(decision.Waiting))
}

// compareStarts returns a row for each job that the engine or Maui starts, including those on which they agree. It omits a
// start by Maui of a job that decision has neither among its starts nor among its waiting jobs.
func compareStarts(decision *engine.Decision, mauiStarts []*policy.LiveJob) []decisions.Diff {
	mauiHosts := map[string]string{}
	for _, job := range mauiStarts {
		mauiHosts[job.ID] = formatSortedHosts(job.Slots)
	}
	var rows []decisions.Diff
	for _, start := range decision.Starts {
		rows = append(rows, decisions.Diff{JobID: start.ID, EngineHosts: formatSortedHosts(start.Slots), MauiHosts: mauiHosts[start.ID], Reason: start.Why})
	}
	for _, job := range decision.Waiting {
		if hosts, isStarted := mauiHosts[job.ID]; isStarted {
			rows = append(rows, decisions.Diff{JobID: job.ID, MauiHosts: hosts, Reason: job.Message})
		}
	}
	return rows
}

// formatSortedHosts formats slots as "HOST:ppn=N+...", sorted by host name so that equal allocations have equal text.
func formatSortedHosts(slots []policy.Slots) string {
	sorted := slices.SortedFunc(slices.Values(slots), func(a, b policy.Slots) int { return strings.Compare(a.Host, b.Host) })
	return client.FormatHostList(sorted)
}
