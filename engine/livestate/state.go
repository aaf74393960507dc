package livestate

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/policy"
)

// Exclusions are the jobs and nodes that a caller withholds from scheduling. The zero value excludes nothing.
type Exclusions struct {
	Jobs      map[string]*reason.Reason // pending jobs that must not start, by ID
	DownNodes map[string]bool           // nodes to treat as out of service
	BusyNodes map[string]bool           // nodes that accept no job until their running jobs end
}

// State is a snapshot as the input of a scheduling iteration.
type State struct {
	Input schedule.State
	Jobs  []Job // parallel to Input.Jobs

	HasUnknownEndTime bool // the end time of some running job cannot be computed
	HasUnreportedNode bool // the snapshot lacks the state of some node
}

// Build classifies the jobs and nodes of a snapshot. It does not modify its arguments.
func Build(config *maui.Config, snapshot *policy.Snapshot, history []schedule.FinishedJob, exclusions Exclusions) *State {
	state := &State{
		Input: schedule.State{Now: snapshot.Now.Unix(), UTCOffset: snapshot.ZoneOffset, History: history},
		Jobs:  ClassifyJobs(config.Cluster, snapshot),
	}
	state.Input.AdministrativeReservations = resolveReservations(config, snapshot)
	state.addJobs(config, snapshot, exclusions)
	state.addNodes(config, snapshot, exclusions)
	return state
}

// addJobs fills s.Input.Jobs and s.Input.Statuses from s.Jobs, and sets HasUnknownEndTime. It takes every job to run for its
// whole walltime. In s.Jobs, it holds each job of exclusions that has not started, and clears its IsRequestKnown.
func (s *State) addJobs(config *maui.Config, snapshot *policy.Snapshot, exclusions Exclusions) {
	runningReservations := map[string]*policy.LiveReservation{}
	for i, reservation := range snapshot.Reservations {
		if reservation.IsJobReservation && reservation.Running {
			runningReservations[reservation.Name] = &snapshot.Reservations[i]
		}
	}
	s.Input.Jobs = make([]policy.Job, len(s.Jobs))
	s.Input.Statuses = make([]schedule.JobStatus, len(s.Jobs))
	for i := range s.Jobs {
		job := &s.Jobs[i]
		if exclusion := exclusions.Jobs[job.ID]; exclusion != nil && job.Phase < schedule.Active {
			job.Phase = schedule.ExternalHold
			job.Hold = exclusion
			job.IsRequestKnown = false // so that the exclusion is the reason reported
		}
		request := *job.Job
		request.Submit = cmp.Or(request.Submit, s.Input.Now)
		if job.Torque != nil {
			s.Input.Statuses[i] = newTorqueStatus(config, job, s.Input.Now)
			s.HasUnknownEndTime = s.HasUnknownEndTime || job.Torque.State == policy.JobRunning && job.Torque.Start == 0
		} else {
			s.Input.Statuses[i] = newMauiStatus(config, job, s.Input.Now)
		}
		if job.Torque == nil && job.Phase == schedule.Active {
			// The job counts as starting now, so its walltime is the time that remains of its reservation.
			if reservation := runningReservations[job.ID]; reservation != nil {
				request.Walltime = max(reservation.End, policy.Second)
			} else {
				s.HasUnknownEndTime = true
			}
		}
		// A forecast assumes that every job succeeds at the end of its walltime.
		request.Runtime = cmp.Or(request.Walltime, maui.DefaultWalltime)
		request.Failed = false
		s.Input.Jobs[i] = request
	}
}

// newTorqueStatus returns the scheduler's status of a job that qstat lists. An unknown time becomes now, and a suspended job counts as not
// rerunnable.
func newTorqueStatus(config *maui.Config, job *Job, now int64) schedule.JobStatus {
	status := schedule.JobStatus{
		Phase:         job.Phase,
		Since:         cmp.Or(max(job.Torque.Eligible.Unix(), job.Submit), now),
		NotRerunnable: job.Torque.NotRerunnable || job.Torque.State == policy.JobSuspended,
	}
	if job.Phase >= schedule.Active {
		status.Since = cmp.Or(job.Torque.Start.Unix(), now)
		status.Allocations = convertSlots(config, job.Torque.Slots)
	}
	return status
}

// newMauiStatus returns the scheduler's status of a job that only Maui lists. An active job counts as starting now, and an
// unknown submit time becomes now. It sets IgnoresExactNode, because Maui's output has the job's processor count, but seldom
// its node count.
func newMauiStatus(config *maui.Config, job *Job, now int64) schedule.JobStatus {
	status := schedule.JobStatus{Phase: job.Phase, Since: cmp.Or(job.Submit, now), IgnoresExactNode: true}
	if job.Phase == schedule.Active {
		status.Since = now
		status.Allocations = convertSlots(config, job.Maui.Slots)
	}
	return status
}

// convertSlots returns one allocation for each host of slots, and omits the hosts that are not in config. The result is nil only if slots
// is empty.
func convertSlots(config *maui.Config, slots []policy.Slots) []schedule.NodeAllocation {
	if len(slots) == 0 {
		return nil
	}
	allocations := make([]schedule.NodeAllocation, 0, len(slots))
	for _, hostSlots := range slots {
		if nodeIndex, found := config.FindNodeIndex(hostSlots.Host); found {
			getOrAddAllocation(&allocations, nodeIndex).Cores += int32(hostSlots.Cores)
		}
	}
	return allocations
}

// getOrAddAllocation returns the allocation on the node at nodeIndex, and first appends one of 0 cores if there is
// none.
func getOrAddAllocation(allocations *[]schedule.NodeAllocation, nodeIndex int) *schedule.NodeAllocation {
	index := slices.IndexFunc(*allocations, func(a schedule.NodeAllocation) bool { return int(a.Node) == nodeIndex })
	if index < 0 {
		index = len(*allocations)
		*allocations = append(*allocations, schedule.NodeAllocation{Node: int32(nodeIndex)})
	}
	return &(*allocations)[index]
}

// addNodes fills s.Input.Nodes and s.Input.DownNodes, and sets HasUnreportedNode. It also adds to each running job's
// allocations the cores that pbsnodes lists for it.
func (s *State) addNodes(config *maui.Config, snapshot *policy.Snapshot, exclusions Exclusions) {
	activeStatuses := map[string]*schedule.JobStatus{}
	for i := range s.Jobs {
		if s.Jobs[i].Phase >= schedule.Active {
			activeStatuses[s.Jobs[i].ID] = &s.Input.Statuses[i]
		}
	}
	recentlyEnded := findRecentlyEndedJobs(s.Input.History, s.Input.Now)
	s.Input.DownNodes = config.NewNodeSet()
	s.Input.Nodes = make([]schedule.NodeState, len(config.Nodes))
	for nodeIndex, node := range config.Cluster.Nodes.All() {
		availability := ClassifyNode(node, snapshot)
		s.HasUnreportedNode = s.HasUnreportedNode || !availability.IsReported
		s.Input.DownNodes.SetTo(uint(nodeIndex), availability.IsDown || exclusions.DownNodes[node.Name])
		nodeState := schedule.NodeState{Load: availability.Load, Busy: availability.IsBusy || exclusions.BusyNodes[node.Name]}
		for _, nodeJob := range node.ListJobs() {
			status := activeStatuses[nodeJob.Job]
			torqueJob := snapshot.Jobs.Get(nodeJob.Job)
			switch {
			case status != nil:
				allocation := getOrAddAllocation(&status.Allocations, nodeIndex)
				allocation.Cores = max(allocation.Cores, int32(nodeJob.Cores))
			case recentlyEnded[nodeJob.Job] || torqueJob != nil && torqueJob.State == policy.JobCompleted:
				nodeState.ExitingCores += int32(nodeJob.Cores)
			default:
				nodeState.UntrackedCores += int32(nodeJob.Cores)
			}
		}
		s.Input.Nodes[nodeIndex] = nodeState
	}
}

// findRecentlyEndedJobs returns the IDs of the jobs in history that ended less than five minutes before now. pbsnodes may still
// list those, because it runs shortly before qstat.
func findRecentlyEndedJobs(history []schedule.FinishedJob, now int64) map[string]bool {
	const window = 5 * policy.Minute
	ids := map[string]bool{}
	for i := range history {
		if job := &history[i]; job.Start+int64(job.Runtime+window) > now {
			ids[policy.TrimServerName(job.ID)] = true
		}
	}
	return ids
}
