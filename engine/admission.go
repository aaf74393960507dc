package engine

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule/arrival"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// admissionController implements arrival.Admission with a torque.Router. It converts each job of a
// workload to a request, and writes Torque's outcome back to the simulation's result.
type admissionController struct {
	server  *torque.Server
	router  *torque.Router
	result  *SimulationResult // it updates Jobs, Reasons and Admissions
	options *Options

	cache  map[admissionKey]*admission // on an empty server
	arrays map[*policy.Array]*arrayAdmission
}

// admission is Torque's outcome for a request. Equal jobs share one.
type admission struct {
	request *policy.Request
	torque.Outcome
	job        policy.Job     // as Maui reads it in the last queue
	stopReason *reason.Reason // nil if the job is schedulable
}

// arrayAdmission holds the result of submitting a job array as a whole.
type arrayAdmission struct {
	memberCount int
	isSubmitted bool
	rejection   *admission // nil if qsub accepts the array
}

// newAdmissionController returns the controller of an empty server, and counts the members of each array in
// result.Jobs.
func newAdmissionController(server *torque.Server, result *SimulationResult, options *Options) *admissionController {
	c := &admissionController{
		server:  server,
		router:  server.NewRouter(),
		result:  result,
		options: options,
		cache:   map[admissionKey]*admission{},
		arrays:  map[*policy.Array]*arrayAdmission{},
	}
	for i := range result.Jobs {
		if array := result.Jobs[i].Array; array != nil {
			if c.arrays[array] == nil {
				c.arrays[array] = &arrayAdmission{}
			}
			c.arrays[array].memberCount++
		}
	}
	return c
}

// newAdmission returns outcome with its formatted stop reason and, if the job has entered a queue, the job that Maui
// reads there.
func newAdmission(request *policy.Request, outcome torque.Outcome) *admission {
	a := &admission{request: request, Outcome: outcome, stopReason: outcome.StopReason()}
	if outcome.Queue != nil {
		a.job = pbsjob.Read(request, outcome.Queue.Name, outcome.Group, outcome.Resources)
	}
	return a
}

// NewRequest returns the qsub request that submits job, by a user with the given secondary groups, which are ignored if job has
// no Group. For a member of an array it requests an array of one job. It does not copy the job's Account, QOS, Partition or
// dependencies.
func NewRequest(job *policy.Job, secondaryGroups []string) *policy.Request {
	request := &policy.Request{User: job.User, Queue: job.Queue}
	if job.Group != "" {
		request.Groups = append([]string{job.Group}, secondaryGroups...)
	}
	if job.Array != nil {
		request.Array = 1
	}
	addResource := func(name string, value policy.Value) {
		request.Resources = append(request.Resources, policy.Setting{Name: name, Value: value})
	}
	if len(job.Nodes) > 0 {
		addResource(setting.Resource.Nodes.Name, policy.Text(job.Nodes.FormatRequest()))
	}
	if job.TaskMemory > 0 {
		addResource(setting.Resource.Pmem.Name, policy.Size{Count: uint64(job.TaskMemory), Unit: policy.MiB})
	}
	if job.Walltime > 0 {
		addResource(setting.Resource.Walltime.Name, job.Walltime)
	}
	if job.Options != nil {
		addOptions(request, job.Options)
	}
	return request
}

// addOptions adds to request the resources and qsub options that Maui reads as the given options.
func addOptions(request *policy.Request, options *policy.JobOptions) {
	keys := &setting.Resource
	addSize := func(name string, megabytes int64) {
		if megabytes > 0 {
			request.Resources.Set(policy.Setting{Name: name, Value: policy.Size{Count: uint64(megabytes), Unit: policy.MiB}})
		}
	}
	addText := func(settings *policy.Settings, name, text string) {
		if text != "" {
			settings.Set(policy.Setting{Name: name, Value: policy.Text(text)})
		}
	}
	addSize(keys.Pvmem.Name, options.TaskSwap)
	addSize(keys.File.Name, options.TaskDisk)
	addText(&request.Resources, keys.Arch.Name, options.Arch)
	addText(&request.Resources, keys.Opsys.Name, options.Opsys)
	addText(&request.Resources, keys.Software.Name, options.Software)
	addText(&request.Resources, keys.Host.Name, options.Host)
	addText(&request.Options, "-W x", options.Extensions)
	request.NotRerunnable = options.NotRerunnable
}

// makeRequest returns a new request for one job, or for one member of an array.
func (c *admissionController) makeRequest(jobIndex int) *policy.Request {
	if c.options.Requests == nil {
		job := &c.result.Jobs[jobIndex]
		return NewRequest(job, c.options.Groups[job.User])
	}
	request := *c.options.Requests[jobIndex]
	request.Array = min(request.Array, 1)
	request.Slots = 0
	return &request
}

// SubmitJob admits and routes a job at its submit time. It adds the job to the router, and updates the job and its
// reason in the result.
func (c *admissionController) SubmitJob(jobIndex int) arrival.AdmissionStatus {
	if rejection := c.submitArrayOnce(jobIndex); rejection != nil {
		return c.recordAdmission(jobIndex, rejection)
	}
	job := &c.result.Jobs[jobIndex]
	a := c.admitOnEmptyServer(jobIndex)
	if c.router.IsAffectedByLimits(job.User, &a.Outcome) {
		a = newAdmission(a.request, c.router.Submit(a.request))
	}
	c.router.AddJob(jobIndex, a.request, &a.Outcome, job.Submit)
	return c.recordAdmission(jobIndex, a)
}

// submitArrayOnce checks a job's array as a whole against the server when its first member arrives, and returns the cached
// rejection if qsub refuses it. It returns nil for an accepted array, whose members are then admitted separately, and for a job
// in no array.
func (c *admissionController) submitArrayOnce(jobIndex int) *admission {
	array := c.result.Jobs[jobIndex].Array
	if array == nil {
		return nil
	}
	state := c.arrays[array]
	if !state.isSubmitted {
		state.isSubmitted = true
		request := c.makeRequest(jobIndex)
		request.Array = state.memberCount
		request.Slots = array.Slots
		if outcome := c.router.Submit(request); !outcome.IsAccepted() {
			state.rejection = newAdmission(request, outcome)
		}
	}
	return state.rejection
}

// admissionKey holds all that NewRequest reads of a job.
type admissionKey struct {
	user, group, queue string
	nodeCount, ppn     int
	hasUnitPPN         bool
	complexNodeSpec    string // set in place of nodeCount, ppn and hasUnitPPN
	taskMemory         int64
	walltime           policy.Duration
	options            policy.JobOptions
	isArrayMember      bool
}

// makeAdmissionKey returns a cache key that is equal for jobs of one user from which NewRequest makes equal requests.
func makeAdmissionKey(job *policy.Job) admissionKey {
	key := admissionKey{user: job.User, group: job.Group, queue: job.Queue, taskMemory: job.TaskMemory, walltime: job.Walltime, isArrayMember: job.Array != nil}
	key.options = job.GetOptions()
	if spec := job.Nodes; len(spec) == 1 && spec[0].Host == "" && len(spec[0].Features)+spec[0].GPUs+spec[0].MICs == 0 {
		key.nodeCount = spec[0].Count
		key.ppn = spec[0].PPN
		key.hasUnitPPN = spec[0].HasUnitPPN
	} else {
		key.complexNodeSpec = spec.FormatRequest()
	}
	return key
}

// admitOnEmptyServer returns a job's admission regardless of other jobs, and caches it unless Options.Requests is
// set. Without max_queuable and max_user_queuable, all users and groups that no ACL lists share one cache entry,
// unless its message would name them.
func (c *admissionController) admitOnEmptyServer(jobIndex int) *admission {
	if c.options.Requests != nil {
		request := c.makeRequest(jobIndex)
		return newAdmission(request, c.server.Submit(request))
	}
	key := makeAdmissionKey(&c.result.Jobs[jobIndex])
	if !c.router.HasQueuableLimits() && !slices.ContainsFunc(c.options.Groups[key.user], c.server.IsListedInACL) {
		sharedKey := key
		sharedKey.user = c.normalizeName(key.user)
		sharedKey.group = c.normalizeName(key.group)
		if shared := c.admitWithCache(sharedKey, jobIndex); shared.IsSchedulable() {
			return shared
		}
	}
	return c.admitWithCache(key, jobIndex)
}

// unlistedName replaces each user or group that no ACL lists. No ACL entry can have this name.
const unlistedName = "@"

// normalizeName returns unlistedName for a user or group that no ACL lists, and otherwise name, which may be "".
func (c *admissionController) normalizeName(name string) string {
	if name == "" || c.server.IsListedInACL(name) {
		return name
	}
	return unlistedName
}

// maxCachedAdmissions bounds the cache's memory for a workload in which all jobs differ.
const maxCachedAdmissions = 1 << 15

// admitWithCache returns the admission that is cached under key, or else submits the job to an empty server and caches the
// result. Without queuable limits, a schedulable result has no request, Steps or Resources. The result is shared, and must not
// be modified.
func (c *admissionController) admitWithCache(key admissionKey, jobIndex int) *admission {
	if cached := c.cache[key]; cached != nil {
		return cached
	}
	request := c.makeRequest(jobIndex)
	a := newAdmission(request, c.server.Submit(request))
	if a.IsSchedulable() && !c.router.HasQueuableLimits() { // only the router reads these again
		a.request = nil
		a.Steps = nil
		a.Resources = nil
	}
	if len(c.cache) == maxCachedAdmissions {
		clear(c.cache)
	}
	c.cache[key] = a
	return a
}

// recordAdmission stores in the result a job's reason, its queue unless it is rejected and, in an execution queue, the
// resources that Maui reads after defaults. With Options.Requests it also stores the outcome. It returns the job's status.
func (c *admissionController) recordAdmission(jobIndex int, a *admission) arrival.AdmissionStatus {
	if c.options.Requests != nil {
		c.result.Admissions[jobIndex] = a.Outcome
	}
	c.result.Reasons[jobIndex] = a.stopReason
	if a.Status == torque.Rejected {
		return arrival.Rejected
	}
	job := &c.result.Jobs[jobIndex]
	if a.Queue != nil {
		job.Queue = a.Queue.Name
	}
	if a.Status == torque.Queued {
		job.Nodes = a.job.Nodes
		job.Walltime = a.job.Walltime
		job.TaskMemory = a.job.TaskMemory
		job.Options = a.job.Options
	}
	switch {
	case a.Status == torque.Dropped || a.Status == torque.Forwarded:
		return arrival.Deleted
	case !a.IsSchedulable():
		return arrival.Pending
	}
	return arrival.Queued
}

// RouteJobs expires and retries the jobs that wait in routing queues at time now. It calls report for each that is deleted or
// becomes schedulable. It updates each retried job and its reason in the result.
func (c *admissionController) RouteJobs(now int64, report func(jobIndex int, status arrival.AdmissionStatus)) {
	c.router.ExpireJobs(now, func(jobIndex int) { report(jobIndex, arrival.Deleted) })
	c.router.RetryJobs(now, func(jobIndex int, request *policy.Request, outcome *torque.Outcome) {
		if status := c.recordAdmission(jobIndex, newAdmission(request, *outcome)); status != arrival.Pending {
			report(jobIndex, status)
		}
	})
}

// NextRouteTime returns when the next route_lifetime may expire.
func (c *admissionController) NextRouteTime() int64 { return c.router.NextExpiryTime() }

// RemoveJob removes a job that has ended, or was deleted, from its execution queue.
func (c *admissionController) RemoveJob(jobIndex int) {
	job := &c.result.Jobs[jobIndex]
	c.router.RemoveJob(job.Queue, job.User)
}

// ExplainWait returns why a job for which SubmitJob returned arrival.Pending is not in a started execution queue.
func (c *admissionController) ExplainWait(jobIndex int) reason.Reason {
	cause := c.router.FindFullDestination(jobIndex)
	if cause == nil {
		cause = c.result.Reasons[jobIndex]
	}
	return reason.Reason{Code: reason.InRoute, Subject: c.result.Jobs[jobIndex].Queue, Message: cause.Message, Range: cause.Range}
}
