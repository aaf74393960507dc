package workload

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// ResolveRequests adapts the jobs to base, in place, so that several versions of a site receive equal requests. A logged job
// loses the names of hosts that base lacks, and a job of an SWF trace gets a queue and a node request. A job that would get
// default_queue is left without a queue: call WithDefaultQueue for each version afterwards, not ApplySiteDefaults.
func (w *Workload) ResolveRequests(base *policy.Cluster) {
	if w.Format != SWF {
		w.replaceMissingHosts(base)
		return
	}
	usesDefaultQueue := make([]bool, len(w.Jobs))
	for i := range w.Jobs {
		usesDefaultQueue[i] = base.Queues.Get(w.Jobs[i].Queue) == nil && setting.Server.DefaultQueue.IsSet(base.Server)
	}
	w.ApplySiteDefaults(base)
	for i := range w.Jobs {
		if usesDefaultQueue[i] {
			w.Jobs[i].Queue = ""
		}
	}
}

// WithDefaultQueue returns the workload with the cluster's default_queue on each job that has no queue. It does not modify w.
// If every job has a queue, it returns w itself, and otherwise a shallow copy.
func (w *Workload) WithDefaultQueue(cluster *policy.Cluster) *Workload {
	if !slices.ContainsFunc(w.Jobs, func(job policy.Job) bool { return job.Queue == "" }) {
		return w
	}
	result := *w
	result.Jobs = slices.Clone(w.Jobs)
	for i := range result.Jobs {
		if result.Jobs[i].Queue == "" {
			result.Jobs[i].Queue = getDefaultQueue(cluster)
		}
	}
	return &result
}

// RestoreRequests converts jobs that base has admitted back to the requests that produced them, so that another site's limits,
// routing queues and defaults apply to them. It rewrites each job's queue and, for an accounting log, its walltime, and adds a
// note on that; it clears w.Admitted, and infers w.Groups. It does nothing unless w.Admitted is true and base has the server's
// configuration.
func (w *Workload) RestoreRequests(base *policy.Cluster) {
	if !w.Admitted || !base.LoadedComponents.Has(policy.ServerComponent) {
		return
	}
	w.Admitted = false
	w.Groups = map[string][]string{}
	restorer := requestRestorer{base: base, server: torque.New(base), secondaryGroups: w.Groups}
	type cacheKey struct {
		user, group, entryQueue, queue, nodes string
		taskMemory                            int64
		walltime                              policy.Duration
	}
	cache := map[cacheKey]submitOptions{}
	defaultWalltimeCount := 0
	for i := range w.Jobs {
		job := &w.Jobs[i]
		key := cacheKey{
			user: job.User, group: job.Group, entryQueue: job.Queue, queue: job.Queue,
			nodes: job.Nodes.String(), taskMemory: job.TaskMemory, walltime: job.Walltime,
		}
		if w.EntryQueues != nil {
			key.entryQueue = w.EntryQueues[i]
		}
		options, found := cache[key]
		if !found {
			options = restorer.inferSubmitOptions(*job, key.entryQueue)
			cache[key] = options
		}
		job.Queue = options.queue
		if w.Format == Accounting && options.walltime != job.Walltime {
			job.Walltime = options.walltime
			defaultWalltimeCount++
		}
	}
	if w.Format == Accounting {
		note := "the logged jobs are resubmitted, each to the first queue that it entered"
		if defaultWalltimeCount > 0 {
			note += fmt.Sprintf("; a walltime equal to the queue's default is treated as not requested (%s)", diag.FormatCount(defaultWalltimeCount, "job"))
		}
		w.Notes = append(w.Notes, note)
	}
}

// submitOptions are the qsub options that admission may have changed. A zero value means that the option is omitted.
type submitOptions struct {
	queue    string
	walltime policy.Duration
}

// requestRestorer searches for the request that produced an admitted job.
type requestRestorer struct {
	base            *policy.Cluster
	server          *torque.Server
	secondaryGroups map[string][]string // by user
}

// inferSubmitOptions returns the qsub options with which job reaches the queue that it ran in, with its logged
// walltime. It tries entryQueue first, and omits an option where the default gives that result. If no options do, it
// returns the logged queue and walltime. It may add a secondary group for the job's user.
func (r requestRestorer) inferSubmitOptions(job policy.Job, entryQueue string) submitOptions {
	logged := submitOptions{queue: job.Queue, walltime: job.Walltime}
	destination := r.base.Queues.Get(job.Queue)
	if destination == nil {
		return logged
	}
	r.inferSecondaryGroup(job, destination)
	defaultQueue := getDefaultQueue(r.base)
	candidates := []string{entryQueue, job.Queue, defaultQueue}
	for _, queue := range r.base.Queues.All() { // the source may not name the routing queue that from_route_only requires
		if queue.IsRoute() {
			candidates = append(candidates, queue.Name)
		}
	}
	for _, candidate := range candidates {
		for _, walltime := range []policy.Duration{0, job.Walltime} {
			options := submitOptions{queue: candidate, walltime: walltime}
			outcome := r.submitJob(job, options)
			if outcome.Status != torque.Queued || outcome.Queue != destination || setting.Resource.Walltime.Get(outcome.Resources) != job.Walltime {
				continue
			}
			if candidate == defaultQueue {
				options.queue = ""
			}
			return options
		}
	}
	return logged
}

// submitJob returns the outcome of submitting job to the base site with options, and with the secondary groups inferred so far.
func (r requestRestorer) submitJob(job policy.Job, options submitOptions) torque.Outcome {
	job.Queue = options.queue
	job.Walltime = options.walltime
	return r.server.Submit(engine.NewRequest(&job, r.secondaryGroups[job.User]))
}

// inferSecondaryGroup adds the first of the queue's acl_groups to the user's groups, if the queue has
// acl_group_sloppy and would otherwise reject the job. Accounting logs record no secondary groups.
func (r requestRestorer) inferSecondaryGroup(job policy.Job, queue *policy.Queue) {
	stop := r.submitJob(job, submitOptions{queue: job.Queue, walltime: job.Walltime}).StopReason()
	if stop == nil || stop.Code != reason.GroupDenied || !setting.Queue.ACLGroupSloppy.Get(queue.Settings) {
		return
	}
	if groups := ListAllowedNames(queue.Settings, setting.Queue.ACLGroupEnable, setting.Queue.ACLGroups); len(groups) > 0 {
		r.secondaryGroups[job.User] = append(r.secondaryGroups[job.User], groups[0])
	}
}

// ListAllowedNames returns the users or groups that an access list such as acl_users allows by name. It returns nil unless
// enableKey, such as acl_user_enable, is true. It omits denials and "*", and removes any "+" and "@host".
func ListAllowedNames(settings policy.Settings, enableKey setting.Key[policy.Bool], listKey setting.Key[policy.List]) []string {
	if !enableKey.Get(settings) {
		return nil
	}
	var names []string
	for _, entry := range listKey.Get(settings) {
		name, _, _ := strings.Cut(strings.TrimPrefix(entry, "+"), "@")
		if name != "" && name[0] != '-' && name != "*" {
			names = append(names, name)
		}
	}
	return names
}
