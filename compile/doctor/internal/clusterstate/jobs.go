package clusterstate

import (
	"slices"
	"sync"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/feasibility"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// QueuedJob is a job that waits for Maui to start it.
type QueuedJob struct {
	livestate.Job

	Infeasibility *reason.Reason // why it cannot run on an empty cluster with every node up; nil if it can, or if that is unknown
	IsFeasible    bool           // it is known to have feasible nodes
}

// IsBlocked reports whether Maui is known to skip the job because of a hold or a limit.
func (j *QueuedJob) IsBlocked() bool {
	return j.Maui != nil && j.Maui.Blocked || livestate.IsDeferredInMaui(j.Maui)
}

// IsRunning reports whether qstat shows job in state R.
func IsRunning(job *policy.LiveJob) bool { return job.State == policy.JobRunning }

// classifyQueuedJobs returns the queued ones among jobs, each with its feasibility if its request is known. Where only a
// simulation shows whether Maui can allocate a job, it makes one for a deferred job without "+"; the forecast covers the
// others.
func (s *State) classifyQueuedJobs(jobs []livestate.Job) []*QueuedJob {
	var queued []*QueuedJob
	getEngine := sync.OnceValue(func() *engine.Engine { return engine.New(s.Cluster) })
	simulatedByResult := map[*feasibility.Result]feasibility.Result{}
	findAllocationFailure := func(job *policy.Job) *reason.Reason {
		result := s.feasibility.GetResult(job)
		if _, isSimulated := simulatedByResult[result]; result.NeedsSimulation && !isSimulated {
			simulatedByResult[result] = getEngine().CheckJob(job)
		}
		return simulatedByResult[result].Infeasibility
	}
	for _, classified := range jobs {
		if !classified.IsQueued {
			continue
		}
		job := &QueuedJob{Job: classified}
		if job.IsRequestKnown {
			job.Infeasibility = s.feasibility.FindInfeasibility(classified.Job)
			if job.Infeasibility == nil && len(job.Nodes) == 1 && livestate.IsDeferredInMaui(job.Maui) {
				job.Infeasibility = findAllocationFailure(classified.Job)
			}
			job.IsFeasible = job.Infeasibility == nil && s.HasComponent(policy.NodesComponent)
		}
		queued = append(queued, job)
	}
	return queued
}

// ListJobsRequiringNodes returns the feasible queued jobs that are infeasible without the named nodes.
func (s *State) ListJobsRequiringNodes(hosts []string) []*QueuedJob {
	excluded := policy.NewNameSet(hosts)
	reduced := *s.Cluster
	reduced.Nodes = policy.OrderedMap[policy.Node]{}
	for _, node := range s.Cluster.Nodes.All() {
		if !excluded[node.Name] {
			reduced.Nodes.Put(node.Name, node)
		}
	}
	cache := feasibility.NewCache(feasibility.New(maui.New(&reduced)))
	return s.FilterQueuedJobs(func(job *QueuedJob) bool {
		// Maui ignores a host name that it does not know, so the reduced cluster alone would accept such a job.
		namesExcludedHost := slices.ContainsFunc(job.Nodes, func(chunk policy.Chunk) bool { return excluded[chunk.Host] })
		return job.IsFeasible && (namesExcludedHost || cache.FindInfeasibility(job.Job.Job) != nil)
	})
}

// FilterQueuedJobs returns those of QueuedJobs for which matches is true, in a new slice.
func (s *State) FilterQueuedJobs(matches func(*QueuedJob) bool) []*QueuedJob {
	var jobs []*QueuedJob
	for _, job := range s.QueuedJobs {
		if matches(job) {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// ListJobIDs returns the ID of each of jobs.
func ListJobIDs(jobs []*QueuedJob) []string {
	var ids []string
	for _, job := range jobs {
		ids = append(ids, job.ID)
	}
	return ids
}

// HasJobList reports whether the snapshot has any information on which jobs wait.
func (s *State) HasJobList() bool {
	return s.HasAllJobs || s.HasAllMauiJobs || s.Jobs.Len() > 0 || s.MauiJobs.Len() > 0
}

// MayStillWait reports whether the job with the given ID, which maui.log names, may still be queued: no output shows that it
// has since started or left the queue.
func (s *State) MayStillWait(id string) bool {
	torqueJob := livestate.FindTorqueJob(s.Snapshot, id)
	mauiJob := s.MauiJobs.Get(id)
	switch {
	case livestate.IsActiveInMaui(mauiJob):
		return false
	case torqueJob != nil:
		return torqueJob.State == policy.JobQueued || torqueJob.ArraySize > 0
	default:
		return !s.HasAllJobs && (mauiJob != nil || !s.HasAllMauiJobs)
	}
}

// ListRejectedStarts returns the IDs of the waiting jobs whose start pbs_server rejected with code 15044 or 15046, because it
// considers busy the slots that Maui allocated.
func (s *State) ListRejectedStarts() []string {
	ids := ListJobIDs(s.FilterQueuedJobs(func(job *QueuedJob) bool {
		return s.LogSummary.RejectedJobs.Get(job.ID) == nil && s.FindStartRejection(job.ID).IsValid()
	}))
	for _, id := range s.LogSummary.RejectedJobs.Names() {
		if s.MayStillWait(id) && s.FindStartRejection(id).IsValid() {
			ids = append(ids, id)
		}
	}
	return ids
}

// FindStartRejection returns the message in which pbs_server rejects the start of the job with the given ID, or an invalid
// range. Maui keeps that message after the job is released, so it counts only while the job is deferred or about to be retried.
func (s *State) FindStartRejection(id string) diag.Range {
	mauiJob := s.MauiJobs.Get(id)
	if mauiJob != nil && !livestate.IsDeferredInMaui(mauiJob) && !FindRetryMessage(mauiJob).IsValid() {
		return diag.Range{}
	}
	message := waiting.FindMessage(mauiJob, "rc: 15044", "rc: 15046")
	if logLine := s.LogSummary.RejectedJobs.Get(id); logLine != nil {
		return message.Or(*logLine)
	}
	return message
}

// FindRetryMessage returns the message which shows that Maui failed to start job and will retry in one second, or an invalid
// range. job may be nil.
func FindRetryMessage(job *policy.MauiJob) diag.Range {
	return waiting.FindMessage(job, "(00:00:01 ->", "startdate in '00:00:01'")
}

// JobTableCounts counts the jobs that need a slot in Maui's job table.
type JobTableCounts struct {
	Total        int
	ByQueue      map[string]int
	LargestQueue string
	LargestEntry *policy.LiveJob // the qstat entry with the largest ArraySize
}

// CountTableJobs counts Torque's jobs that need a slot in Maui's job table: each member of an array, and none that is completed
// or in a routing queue. If Maui's job list is complete, only the array members in that list count.
func (s *State) CountTableJobs() JobTableCounts {
	mauiMemberCounts := map[string]int{}
	for _, id := range s.MauiJobs.Names() {
		mauiMemberCounts[policy.GetArrayID(id)]++
	}
	counts := JobTableCounts{ByQueue: map[string]int{}}
	for _, job := range s.Jobs.All() {
		if job.State == policy.JobCompleted || livestate.IsInRoutingQueue(s.Cluster, job) {
			continue
		}
		jobCount := max(job.ArraySize, 1)
		if job.ArraySize > 0 && s.HasAllMauiJobs { // ArraySize includes the members that have ended
			jobCount = mauiMemberCounts[job.ID]
		}
		counts.Total += jobCount
		counts.ByQueue[job.Queue] += jobCount
		if counts.ByQueue[job.Queue] > counts.ByQueue[counts.LargestQueue] {
			counts.LargestQueue = job.Queue
		}
		if counts.LargestEntry == nil || job.ArraySize > counts.LargestEntry.ArraySize {
			counts.LargestEntry = job
		}
	}
	return counts
}

// GetFeasibleNodes returns the nodes on which job may run, or nil if it is infeasible or they are unknown. Jobs with equal
// requests share the result, which must not be modified.
func (s *State) GetFeasibleNodes(job *QueuedJob) *bitset.BitSet {
	return waiting.GetFeasibleNodes(s.feasibility, job.Job.Job)
}
