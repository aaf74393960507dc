// Package dependency models the holds that Torque places on a job for its depend= attribute and for
// its array's slot limit. It identifies jobs by their index in the workload.
package dependency

import (
	"cmp"

	"github.com/qpolicy/qpolicy/policy"
)

// Event is a step in a job's life on which other jobs may depend.
type Event uint8

// The events.
const (
	Started Event = iota // for the first time
	Succeeded
	Failed
	Deleted // before it ran
	eventCount
)

// Status says what happens next to a job.
type Status uint8

// The statuses.
const (
	Ready          Status = iota // Maui may schedule it
	DependencyHold               // it waits for another job
	SlotHold                     // it waits for a slot of its array
	Unsatisfiable                // Torque deletes it, because a dependency can no longer be met
)

// Tracker holds the unmet dependencies and the array slots of a workload.
type Tracker struct {
	jobs        []policy.Job
	targets     map[string]*target // by the ID of a job or array on which some job depends
	unmetCounts map[int32]int      // of each job in DependencyHold
	arrays      map[*policy.Array]*arraySlots
	releases    []release
}

// target is a job, or all members of an array, on which some job depends.
type target struct {
	jobCount    int
	eventCounts [eventCount]int
	dependents  [policy.AfterNotOK + 1][]int32 // by policy.DependencyType
}

type arraySlots struct {
	limit     int
	usedCount int
	heldJobs  []int32
}

// release is the end of a hold that ReleaseJobs has not yet reported.
type release struct {
	index     int32
	time      int64
	status    Status // Ready or Unsatisfiable
	needsSlot bool
}

// NewTracker returns the tracker of a workload. defaultSlotLimit is the server's max_slot_limit, or 0.
func NewTracker(jobs []policy.Job, defaultSlotLimit int) Tracker {
	t := Tracker{
		jobs:        jobs,
		targets:     map[string]*target{},
		unmetCounts: map[int32]int{},
		arrays:      map[*policy.Array]*arraySlots{},
	}
	for i := range jobs {
		for _, dependency := range jobs[i].After {
			if t.targets[dependency.TargetID] == nil {
				t.targets[dependency.TargetID] = &target{}
			}
		}
		if array := jobs[i].Array; array != nil && t.arrays[array] == nil {
			if limit := cmp.Or(array.Slots, defaultSlotLimit); limit > 0 {
				t.arrays[array] = &arraySlots{limit: limit}
			}
		}
	}
	for i := range jobs {
		for _, target := range t.findTargets(int32(i)) {
			if target != nil {
				target.jobCount++
			}
		}
	}
	return t
}

// findTargets returns the targets to which a job belongs: itself and its array. Either may be nil.
func (t *Tracker) findTargets(index int32) [2]*target {
	if len(t.targets) == 0 {
		return [2]*target{}
	}
	job := &t.jobs[index]
	if job.Array == nil || job.Array.ID == job.ID {
		return [2]*target{t.targets[job.ID]}
	}
	return [2]*target{t.targets[job.ID], t.targets[job.Array.ID]}
}

// evaluate reports whether a dependency on the target is met, and whether it can no longer be met. A
// target that is not in the workload has no jobs, and so meets every dependency.
func (t *target) evaluate(dependencyType policy.DependencyType) (isMet, isUnsatisfiable bool) {
	counts := &t.eventCounts
	switch dependencyType {
	case policy.AfterStart:
		return counts[Started] == t.jobCount, counts[Deleted] > 0
	case policy.AfterOK:
		return counts[Succeeded] == t.jobCount, counts[Failed]+counts[Deleted] > 0
	case policy.AfterNotOK:
		return counts[Failed] == t.jobCount, counts[Succeeded]+counts[Deleted] > 0
	default:
		return counts[Succeeded]+counts[Failed]+counts[Deleted] == t.jobCount, false
	}
}

// ApplyHolds applies the holds of a job that has entered an execution queue, and returns Ready, DependencyHold or SlotHold. A
// Ready member of an array takes a slot. If a dependency is already unsatisfiable, Torque does not delete the job, but holds it
// forever.
func (t *Tracker) ApplyHolds(index int32) Status {
	unmetCount := 0
	for _, dependency := range t.jobs[index].After {
		target := t.targets[dependency.TargetID]
		isMet, isUnsatisfiable := target.evaluate(dependency.Type)
		if isMet {
			continue
		}
		unmetCount++
		if !isUnsatisfiable {
			target.dependents[dependency.Type] = append(target.dependents[dependency.Type], index)
		}
	}
	if unmetCount > 0 {
		t.unmetCounts[index] = unmetCount
		return DependencyHold
	}
	return t.acquireSlot(index)
}

// RecordEvent records a job's event at now, and resolves the dependencies that it decides.
func (t *Tracker) RecordEvent(index int32, event Event, now int64) {
	for _, target := range t.findTargets(index) {
		if target == nil {
			continue
		}
		target.eventCounts[event]++
		for dependencyType, dependents := range target.dependents {
			isMet, isUnsatisfiable := target.evaluate(policy.DependencyType(dependencyType))
			if !isMet && !isUnsatisfiable {
				continue
			}
			target.dependents[dependencyType] = nil
			for _, dependent := range dependents {
				t.resolveDependency(dependent, isMet, now)
			}
		}
	}
}

// resolveDependency removes one dependency from a held job. If that was the last one, or can no longer be met, it
// records the end of the hold at now for ReleaseJobs.
func (t *Tracker) resolveDependency(index int32, isMet bool, now int64) {
	unmetCount, isHeld := t.unmetCounts[index]
	switch {
	case !isHeld:
	case !isMet:
		delete(t.unmetCounts, index)
		t.releases = append(t.releases, release{index: index, time: now, status: Unsatisfiable})
	case unmetCount > 1:
		t.unmetCounts[index]--
	default:
		delete(t.unmetCounts, index)
		t.releases = append(t.releases, release{index: index, time: now, status: Ready, needsSlot: true})
	}
}

// HasReleases reports whether ReleaseJobs has anything to report.
func (t *Tracker) HasReleases() bool { return len(t.releases) > 0 }

// ReleaseJobs reports each job whose hold has ended since the last call, with its new status and the time at which the hold
// ended. An array member whose dependencies are met takes a slot, or is reported as SlotHold. Holds that end during the call
// are left for the next one.
func (t *Tracker) ReleaseJobs(report func(index int32, status Status, releaseTime int64)) {
	batch := t.releases
	t.releases = nil
	for _, r := range batch {
		if r.needsSlot {
			r.status = t.acquireSlot(r.index)
		}
		report(r.index, r.status, r.time)
	}
}

// FindUnmetDependency returns a job's first dependency that is not met, or nil.
func (t *Tracker) FindUnmetDependency(index int32) *policy.Dependency {
	dependencies := t.jobs[index].After
	for i, dependency := range dependencies {
		if isMet, _ := t.targets[dependency.TargetID].evaluate(dependency.Type); !isMet {
			return &dependencies[i]
		}
	}
	return nil
}

// findSlots returns the slots of a job's array, or nil if no slot limit applies to the job.
func (t *Tracker) findSlots(index int32) *arraySlots {
	if len(t.arrays) == 0 {
		return nil
	}
	return t.arrays[t.jobs[index].Array]
}

// GetSlotLimit returns the slot limit of a job in SlotHold.
func (t *Tracker) GetSlotLimit(index int32) int { return t.findSlots(index).limit }

// acquireSlot gives an array member a slot, which it keeps while it waits for nodes, and returns Ready. If the array
// is at its slot limit, it queues the member for the next slot and returns SlotHold. Any other job is Ready.
func (t *Tracker) acquireSlot(index int32) Status {
	if slots := t.findSlots(index); slots != nil && slots.usedCount >= slots.limit {
		slots.heldJobs = append(slots.heldJobs, index)
		return SlotHold
	}
	t.OccupySlot(index)
	return Ready
}

// OccupySlot counts a job against its array's slot limit, even if that exceeds the limit.
func (t *Tracker) OccupySlot(index int32) {
	if slots := t.findSlots(index); slots != nil {
		slots.usedCount++
	}
}

// FreeSlot frees the array slot of a job that has finished at now. Unless the array is above its slot limit, it passes the slot
// to the next held member, which ReleaseJobs then reports.
func (t *Tracker) FreeSlot(index int32, now int64) {
	switch slots := t.findSlots(index); {
	case slots == nil:
	case len(slots.heldJobs) == 0 || slots.usedCount > slots.limit:
		slots.usedCount--
	default:
		t.releases = append(t.releases, release{index: slots.heldJobs[0], time: now, status: Ready})
		slots.heldJobs = slots.heldJobs[1:]
	}
}
