package waiting

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// GetOverdueTime returns the time in which a Maui that is scheduling must have run an iteration: three
// RMPOLLINTERVALs, and at least five seconds.
func GetOverdueTime(cluster *policy.Cluster) policy.Duration {
	return max(3*setting.Maui.RMPollInterval.Get(cluster.Maui.Parameters), 5*policy.Second)
}

// FindMauiClock returns the time of Maui's clock, which stops while Maui is paused, and the line of checkjob
// that shows it. The time is 0 if the snapshot does not show it.
func FindMauiClock(snapshot *policy.Snapshot) (clock policy.Timestamp, source diag.Range) {
	for _, job := range snapshot.MauiJobs.All() {
		torqueJob := snapshot.Jobs.Get(job.ID)
		if !job.TimeQueued.IsSet || job.State.IsActive() || torqueJob == nil || torqueJob.Submit == 0 {
			continue
		}
		if time := policy.Timestamp(torqueJob.Submit + int64(job.TimeQueued.Value)); time > clock {
			clock = time
			source = job.TimeQueued.Range
		}
	}
	return clock, source
}

// mauiView is what Maui's reports show about its last iteration.
type mauiView struct {
	snapshot    *policy.Snapshot
	overdueTime policy.Duration

	reservationByName   map[string]*policy.LiveReservation
	nextReservedJob     map[string]*policy.LiveReservation // by host: the earliest reservation of an idle job
	firstIdleJobID      string                             // the first of showq's idle jobs, if BACKFILLPOLICY is NONE
	loadedNodes         []string                           // the nodes that are busy, and have load but no job
	outdatedHosts       map[string]bool                    // the hosts of the jobs that run according to only one daemon
	turnoverHosts       map[string]bool                    // the hosts on which a job has just started or ended
	hasOutdatedJob      bool                               // some job runs according to only one daemon
	hasUnlocatedChanges bool                               // the hosts of a job that runs according to only one daemon are unknown
	hasActiveJob        bool
	isScheduling        bool // Maui's clock or a job's start_time is within overdueTime of now
}

// newMauiView compares Maui's reports with Torque's, to find what has changed since Maui's last iteration.
func newMauiView(cluster *policy.Cluster, snapshot *policy.Snapshot) *mauiView {
	parameters := cluster.Maui.Parameters
	v := &mauiView{
		snapshot:          snapshot,
		overdueTime:       GetOverdueTime(cluster),
		reservationByName: map[string]*policy.LiveReservation{},
		nextReservedJob:   map[string]*policy.LiveReservation{},
		turnoverHosts:     map[string]bool{},
		outdatedHosts:     map[string]bool{},
	}
	clock, _ := FindMauiClock(snapshot)
	v.isScheduling = clock > 0 && snapshot.Now.Sub(clock) <= v.overdueTime
	v.indexReservations()
	v.recordJobChanges()
	isIdle := func(job *policy.MauiJob) bool { return job.State == policy.MauiJobIdle && !job.Blocked }
	if index := slices.IndexFunc(snapshot.MauiJobs.All(), isIdle); index >= 0 && setting.Maui.BackfillPolicy.Get(parameters) == "NONE" {
		v.firstIdleJobID = snapshot.MauiJobs.All()[index].ID
	}
	for _, node := range cluster.Nodes.All() {
		mauiNode := snapshot.MauiNodes.Get(node.Name)
		isBusy := node.HasState(policy.NodeBusy) || mauiNode != nil && mauiNode.State.IsInUse()
		if load, _ := node.Load(); isBusy && load > 0 && node.BusyCores() == 0 && !v.outdatedHosts[node.Name] {
			v.loadedNodes = append(v.loadedNodes, node.Name)
		} else if isBusy && node.BusyCores() == 0 && v.isScheduling {
			v.turnoverHosts[node.Name] = true // its last job has just ended
		}
	}
	return v
}

// indexReservations fills reservationByName and nextReservedJob.
func (v *mauiView) indexReservations() {
	for i := range v.snapshot.Reservations {
		reservation := &v.snapshot.Reservations[i]
		v.reservationByName[reservation.Name] = reservation
		// Maui moves the reservation of a job that it fails to start one second ahead, at each iteration.
		if !reservation.IsJobReservation || reservation.Running || reservation.Start <= policy.Second {
			continue
		}
		for _, slots := range reservation.Slots {
			if next := v.nextReservedJob[slots.Host]; next == nil || reservation.Start < next.Start {
				v.nextReservedJob[slots.Host] = reservation
			}
		}
	}
}

// recordJobChanges records the hosts of the jobs that have started or ended between Maui's last iteration and
// qstat. It also sets hasActiveJob and, if a job has just started, isScheduling.
func (v *mauiView) recordJobChanges() {
	addOutdatedJob := func(slots []policy.Slots) {
		v.hasOutdatedJob = true
		v.hasUnlocatedChanges = v.hasUnlocatedChanges || len(slots) == 0
		for _, hostSlots := range slots {
			v.outdatedHosts[hostSlots.Host] = true
		}
	}
	for _, job := range v.snapshot.Jobs.All() {
		v.hasActiveJob = v.hasActiveJob || job.State.IsActive()
		if job.Start > 0 && v.snapshot.Now.Sub(job.Start) <= v.overdueTime {
			v.isScheduling = true
			for _, slots := range job.Slots {
				v.turnoverHosts[slots.Host] = true
			}
		}
		if job.State == policy.JobRunning && v.snapshot.HasAllMauiJobs && !livestate.IsActiveInMaui(v.snapshot.MauiJobs.Get(job.ID)) {
			addOutdatedJob(job.Slots)
		}
	}
	for _, job := range v.snapshot.MauiJobs.All() {
		if !job.State.IsActive() {
			continue
		}
		v.hasActiveJob = true
		if torqueJob := v.snapshot.Jobs.Get(job.ID); !v.snapshot.HasAllJobs || torqueJob != nil && torqueJob.State.IsActive() {
			continue
		}
		slots := job.Slots
		if reservation := v.reservationByName[job.ID]; reservation != nil {
			slots = reservation.Slots
		}
		addOutdatedJob(slots)
	}
}

// isOutdatedFor reports whether Maui may not yet have seen the change that lets job start with the allocation start, such as
// the job's submission or release, or the end of another job.
func (v *mauiView) isOutdatedFor(job *livestate.Job, start *engine.Start) bool {
	switch {
	case job.Maui == nil && v.snapshot.HasAllMauiJobs:
		return !v.isUnlisted(job)
	case job.Maui != nil && job.Maui.State == policy.MauiJobHold: // Torque has released it since
		return true
	case job.Maui != nil && job.Maui.Blocked: // any job may count towards the limit
		return v.hasOutdatedJob
	}
	// Maui queries nodes before jobs, so it counts the processors of a job that ends in between for one more iteration.
	mayLackOnlyProcessors := job.Maui != nil &&
		(len(job.Maui.Messages) == 0 || FindMessage(job.Maui, "[CPU ", "[State ", "insufficient idle procs").IsValid())
	return v.hasUnlocatedChanges || slices.ContainsFunc(start.Slots, func(slots policy.Slots) bool {
		return v.outdatedHosts[slots.Host] || mayLackOnlyProcessors && v.turnoverHosts[slots.Host]
	})
}

// hasWaitedSeveralIterations reports whether qstat shows that the job has been eligible for longer than v.overdueTime, three of
// Maui's poll intervals.
func (v *mauiView) hasWaitedSeveralIterations(job *livestate.Job) bool {
	if job.Torque == nil {
		return false
	}
	queuedSince := max(job.Torque.Eligible, policy.Timestamp(job.Submit))
	return queuedSince > 0 && v.snapshot.Now.Sub(queuedSince) > v.overdueTime
}

// isUnlisted reports whether Maui's complete job list lacks the job. It is false if Maui is scheduling and some job runs
// according to only one daemon, because a short job may then have run between qstat and showq.
func (v *mauiView) isUnlisted(job *livestate.Job) bool {
	return v.snapshot.HasAllMauiJobs && job.Maui == nil && (!v.isScheduling || !v.hasOutdatedJob)
}

// findPrecedingJobReason returns the reason for a job that the engine would start with the allocation start, and that Maui has
// ordered behind another job. It returns nil if nothing shows that. Maui's priorities include fairshare usage and setspri,
// which the engine's lack.
func (v *mauiView) findPrecedingJobReason(job *livestate.Job, start *engine.Start) *reason.Reason {
	if job.Maui == nil || job.Maui.Blocked {
		return nil
	}
	for _, slots := range start.Slots {
		reservation := v.nextReservedJob[slots.Host]
		overlaps := reservation != nil && reservation.Name != job.ID && (job.Walltime == 0 || reservation.Start < job.Walltime)
		if overlaps && (len(job.Maui.Messages) == 0 || FindMessage(job.Maui, "[ReserveTime").IsValid()) {
			return &reason.Reason{
				Code:    reason.JobReservation,
				Subject: reservation.Name,
				Range:   reservation.Range,
				Message: fmt.Sprintf("the job's walltime overlaps the reservation that Maui has made for job %s", reservation.Name),
			}
		}
	}
	if v.firstIdleJobID == "" || v.firstIdleJobID == job.ID || !v.snapshot.HasAllMauiJobs || IsRejectedByCheckjob(job.Maui) {
		return nil
	}
	return &reason.Reason{
		Code:    reason.HigherPriorityJobs,
		Subject: v.firstIdleJobID,
		Message: fmt.Sprintf("job %s has a higher priority in showq, and BACKFILLPOLICY is NONE", v.firstIdleJobID),
	}
}

// FindMessage returns the first of Maui's messages on job that contains one of phrases, or an invalid range. job may be nil.
func FindMessage(job *policy.MauiJob, phrases ...string) diag.Range {
	if job == nil {
		return diag.Range{}
	}
	for _, line := range job.Messages {
		if slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(line.Text(), phrase) }) {
			return line.Trim()
		}
	}
	return diag.Range{}
}

// rejectionPhrases occur in the lines in which checkjob and diagnose -q state that a job cannot run now.
var rejectionPhrases = []string{"job cannot run", "cannot select job", " violates "}

// IsRejectedByCheckjob reports whether Maui states that the job, which may be nil, cannot run now.
func IsRejectedByCheckjob(job *policy.MauiJob) bool {
	return FindMessage(job, rejectionPhrases...).IsValid()
}

// ListCheckjobVerdicts returns the lines in which Maui states whether the job can run now, its rejection
// reasons, and the last failure to start it. job may be nil.
func ListCheckjobVerdicts(job *policy.MauiJob) []diag.Range {
	lines := []diag.Range{
		FindMessage(job, rejectionPhrases...).Or(FindMessage(job, "job can run")),
		FindMessage(job, "Rejection Reasons: ["),
		FindMessage(job, "Messages:"),
	}
	return slices.DeleteFunc(lines, func(line diag.Range) bool { return !line.IsValid() })
}

// DescribeCheckjobVerdict returns the text of ListCheckjobVerdicts on one line.
func DescribeCheckjobVerdict(job *policy.MauiJob) string {
	var parts []string
	for _, line := range ListCheckjobVerdicts(job) {
		parts = append(parts, strings.ReplaceAll(strings.Join(strings.Fields(line.Text()), " "), " : ", ": "))
	}
	return strings.Join(parts, "; ")
}
