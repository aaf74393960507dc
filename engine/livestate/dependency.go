package livestate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/policy"
)

// holdUnsatisfiableDependents gives each job with a dependency that can never be met the phase ExternalHold and an
// UnsatisfiableDependency reason. pbs_server removes a dependency from the depend attribute once it is met, and only
// the target's own events can meet it.
func holdUnsatisfiableDependents(jobs []Job, snapshot *policy.Snapshot) {
	if !slices.ContainsFunc(jobs, hasDependencyHold) {
		return
	}
	arrays := map[string]arrayProgress{}
	for _, job := range snapshot.Jobs.All() {
		if job.Array != nil {
			progress := arrays[job.Array.ID]
			// A folded array or a table of qstat shows no member's exit_status.
			progress.isUnfinished = progress.isUnfinished || job.State != policy.JobCompleted || job.ArraySize > 0 || job.Submit == 0
			progress.hasFailedMember = progress.hasFailedMember || job.Failed
			arrays[job.Array.ID] = progress
		}
	}
	deadlocked := findDeadlockedJobs(jobs)
	for i := range jobs {
		job := &jobs[i]
		if !hasDependencyHold(*job) {
			continue
		}
		for _, dependency := range job.After {
			obstacle := describeFinishedTarget(dependency, snapshot, arrays)
			if deadlocked[job.ID] && deadlocked[dependency.TargetID] {
				obstacle = "that job waits on a cycle of dependencies"
			}
			if obstacle != "" {
				job.Phase = schedule.ExternalHold
				job.Hold = &reason.Reason{
					Code:    reason.UnsatisfiableDependency,
					Subject: dependency.TargetID,
					Message: fmt.Sprintf("the dependency %s:%s can never be met: %s", dependency.Type, dependency.TargetID, obstacle),
					Help:    "qdel JOB deletes the job; qrls -h s JOB lets it run without the dependency",
				}
				break
			}
		}
	}
}

// arrayProgress summarises the listed members of a job array.
type arrayProgress struct {
	isUnfinished    bool // some member is not known to have ended
	hasFailedMember bool
}

// hasDependencyHold reports whether Torque holds the job and the job has dependencies. It is false for a hold by an
// array's slot limit alone.
func hasDependencyHold(job Job) bool {
	return job.Phase == schedule.DependencyHold && len(job.After) > 0
}

// describeFinishedTarget says why a dependency can never be met, because its target has ended in another way or is gone. It
// returns "" if the snapshot does not show that, or if the target is on another server. arrays has the progress of each listed
// job array, by ID.
func describeFinishedTarget(dependency policy.Dependency, snapshot *policy.Snapshot, arrays map[string]arrayProgress) string {
	target := FindTorqueJob(snapshot, dependency.TargetID)
	isOnOtherServer := strings.Contains(dependency.TargetID, ".")
	progress, isArray := arrays[dependency.TargetID]
	switch {
	case isOnOtherServer, isArray && (progress.isUnfinished || !snapshot.HasAllJobs):
		return ""
	case isArray && dependency.Type == policy.AfterNotOK && !progress.hasFailedMember:
		return "that array has ended, and no member has failed"
	case isArray && dependency.Type == policy.AfterOK && progress.hasFailedMember:
		return "that array has ended, and a member has failed"
	case isArray:
		return ""
	case target == nil && snapshot.HasAllJobs:
		return "pbs_server no longer has that job"
	case target == nil || target.State != policy.JobCompleted || target.Submit == 0: // a table of qstat has no times and no exit_status
		return ""
	case dependency.Type == policy.AfterOK && target.Failed:
		return "that job has failed"
	case dependency.Type != policy.AfterAny && target.Start == 0:
		return "that job was deleted before it started"
	case dependency.Type == policy.AfterNotOK && !target.Failed:
		return "that job has succeeded"
	}
	return ""
}

// findDeadlockedJobs returns the IDs of the held jobs from which a cycle of dependencies is reachable.
func findDeadlockedJobs(jobs []Job) map[string]bool {
	deadlocked := map[string]bool{}
	for _, job := range jobs {
		if hasDependencyHold(job) {
			deadlocked[job.ID] = true
		}
	}
	heldTargetCounts := map[string]int{}
	dependentsByTarget := map[string][]string{}
	var releasable []string
	for _, job := range jobs {
		if !deadlocked[job.ID] {
			continue
		}
		for _, dependency := range job.After {
			if deadlocked[dependency.TargetID] {
				heldTargetCounts[job.ID]++
				dependentsByTarget[dependency.TargetID] = append(dependentsByTarget[dependency.TargetID], job.ID)
			}
		}
		if heldTargetCounts[job.ID] == 0 {
			releasable = append(releasable, job.ID)
		}
	}
	for i := 0; i < len(releasable); i++ {
		delete(deadlocked, releasable[i])
		for _, dependent := range dependentsByTarget[releasable[i]] {
			heldTargetCounts[dependent]--
			if heldTargetCounts[dependent] == 0 {
				releasable = append(releasable, dependent)
			}
		}
	}
	return deadlocked
}
