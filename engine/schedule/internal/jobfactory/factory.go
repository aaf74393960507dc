// Package jobfactory converts a workload's jobs to the scheduler's form. It resolves each job's owner, walltime and
// request, and shares one owner among the jobs that have the same credentials and options.
package jobfactory

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/parameters"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/priority"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/request"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/reservation"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// maxTaskMemory caps a task's megabytes, so that sums over a node fit in 64 bits.
const maxTaskMemory = 1 << 40

// Units are what a Factory reads.
type Units struct {
	Timeline   *timeline.Timeline
	Requests   *request.Resolver
	Priorities *priority.Calculator
	Quota      *reservation.Quota
	Settings   *parameters.Values
}

// Factory creates the jobs and owners of one simulation.
type Factory struct {
	Recycler job.Recycler // supplies the memory of new jobs

	units         Units
	registerOwner func(*job.Owner)
	owners        map[ownerKey]*job.Owner
	lastByUser    map[string]resolvedOwner
}

// ownerKey is what the jobs of one owner have in common.
type ownerKey struct {
	profile             *maui.Profile
	reservation         string
	requiresReservation bool
	isDedicated         bool // by NACCESSPOLICY
}

// resolvedOwner is a job of the workload with its owner.
type resolvedOwner struct {
	source *policy.Job
	owner  *job.Owner
}

// New returns a factory with no owners. It passes each new owner to registerOwner before it returns a job of that owner.
func New(units Units, registerOwner func(*job.Owner)) Factory {
	return Factory{units: units, registerOwner: registerOwner, owners: map[ownerKey]*job.Owner{}, lastByUser: map[string]resolvedOwner{}}
}

// NewJob returns a Waiting job for source, and registers its owner if that is new. The caller must set its Index, ID
// and EligibleTime. isExactNode says whether JOBNODEMATCHPOLICY EXACTNODE applies to it.
func (f *Factory) NewJob(source *policy.Job, isExactNode bool) *job.Job {
	j := f.Recycler.NewJob()
	u := &f.units
	config := u.Timeline.Config
	j.Owner = f.getOwner(source)
	j.UserID = int32(j.Owner.Profile.Credentials[maui.User].Index)
	isSingleTask := (config.SingleTask || source.Options != nil) && config.IsSingleTask(source, j.Owner.Profile)
	j.IsExclusive = u.Settings.IsSingleJob || j.Owner.IsDedicated || isSingleTask
	if source.Options != nil {
		f.applyOptions(j, source.Options)
	}
	j.TaskMemory = min(max(source.TaskMemory, 0), maxTaskMemory)
	j.Walltime = int64(min(config.ResolveWalltime(source, j.Owner.Profile), policy.Forever))
	j.Runtime = min(max(int64(source.Runtime), 1), j.Walltime)
	u.Requests.ResolveRequest(j, source, isExactNode)
	if isSingleTask {
		j.ExtraCores = max(config.CountSingleTaskCores(maui.CountJobTasks(source, j.Tasks))-j.Tasks, 0)
	}
	j.ExceedsClassSize = j.Owner.MaxTasks > 0 && maui.CountJobTasks(source, j.Tasks) > j.Owner.MaxTasks
	j.SubmitTime = source.Submit
	j.ResourcePriority = u.Priorities.ComputeResourcePriority(j)
	j.IsAlwaysReservable = j.Pool.NodeSets == nil && !j.Owner.RequiresReservation && j.RequestedCores() <= u.Timeline.TotalCores &&
		request.FitsUnreservedNodes(j)
	return j
}

// applyOptions sets a job's rerunnability, swap, disk and NeedsScan from options. The first job that needs swap or disk makes
// the timeline track them.
func (f *Factory) applyOptions(j *job.Job, options *policy.JobOptions) {
	j.IsNotRerunnable = options.NotRerunnable
	j.TaskStorage = job.Storage{Swap: min(max(options.TaskSwap, 0), maxTaskMemory), Disk: min(max(options.TaskDisk, 0), maxTaskMemory)}
	j.NeedsScan = options.RequiresReservation
	if j.TaskStorage != (job.Storage{}) {
		f.units.Timeline.EnableStorage()
		j.NeedsScan = true
	}
}

// getOwner returns the owner of a job, and creates it if it is new. It tries that of the user's previous job first,
// since most jobs have the same credentials.
func (f *Factory) getOwner(source *policy.Job) *job.Owner {
	last := f.lastByUser[source.User]
	if other := last.source; other == nil || other.Options != source.Options || other.Group != source.Group || other.Account != source.Account ||
		other.Queue != source.Queue || other.QOS != source.QOS || other.Partition != source.Partition {
		last = resolvedOwner{source: source, owner: f.ResolveOwner(source)}
		f.lastByUser[source.User] = last
	}
	return last.owner
}

// ResolveOwner returns the owner of a job's credentials and options, and creates and registers it at the first call.
// A job without a queue is in default_queue.
func (f *Factory) ResolveOwner(source *policy.Job) *job.Owner {
	u := &f.units
	config := u.Timeline.Config
	if source.Queue == "" {
		withQueue := *source
		withQueue.Queue = u.Settings.DefaultQueue
		source = &withQueue
	}
	profile := config.ResolveProfile(source)
	key := ownerKey{profile: profile}
	if options := source.Options; options != nil {
		key.reservation = options.Reservation
		key.requiresReservation = options.RequiresReservation
		key.isDedicated = options.NodeAccess == policy.SingleJobAccess
	}
	if owner := f.owners[key]; owner != nil {
		return owner
	}
	longest := *source
	longest.Walltime = policy.Forever
	owner := &job.Owner{
		Index:                   len(f.owners) + 1,
		Profile:                 profile,
		Partitions:              f.listPartitionsWithHosts(profile),
		AccessibleReservedNodes: u.Timeline.CollectStandingNodes(func(r *maui.Reservation) bool { return r.MayAdmit(profile) }),
		ReservationBucket:       u.Quota.FindBucket(profile.Credentials[maui.QOS].Name),
		MaxTasks:                int(setting.Credential.MaxProcPerJob.Get(profile.Credentials[maui.Class].Settings)),
		IsPreemptor:             config.HasPreemptors && profile.HasFlag("PREEMPTOR"),
		IsPreemptee:             profile.HasFlag("PREEMPTEE"),
		IsNoBackfill:            profile.HasFlag("NOBF"),
		ReservesAlways:          key.reservation != "" || profile.HasFlag("RESERVEALWAYS"),
		RequiresReservation:     key.requiresReservation,
		RequiredReservation:     key.reservation,
		IsDedicated:             key.isDedicated || profile.HasFlag("DEDICATEDNODE") || profile.HasFlag("DEDICATED"),
		MayBeHeld:               config.FindHoldReason(&longest) != nil,
	}
	owner.PartitionKey = fmt.Sprint(owner.Partitions)
	if owner.AccessibleReservedNodes != nil {
		owner.AccessKey = maui.ComputeAccessKey(u.Timeline.Reservations, profile)
	}
	f.owners[key] = owner
	f.registerOwner(owner)
	return owner
}

// listPartitionsWithHosts returns a profile's partitions, without those in which its queue has no host, where a job cannot even
// block the priority pass. If only one partition has nodes that are up, it omits none.
func (f *Factory) listPartitionsWithHosts(profile *maui.Profile) []int {
	if profile.Queue.HostList == nil || len(f.units.Timeline.Partitions) < 2 {
		return profile.Partitions
	}
	return slices.DeleteFunc(slices.Clone(profile.Partitions), func(partition int) bool {
		return f.units.Timeline.Config.NodesInPartition(partition).IntersectionCardinality(profile.Queue.Hosts) == 0
	})
}
