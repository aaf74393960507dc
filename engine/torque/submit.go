package torque

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// job holds the state of one request during admission and routing.
type job struct {
	*policy.Request
	server    *Server
	counts    jobCounts // of the server's other jobs
	submitter submitter
	comparer  comparer

	requestErrors []policy.RequestError // those of the release, then those of the parser

	// ownResources holds the requested resources and those derived from them. Limits apply to these.
	ownResources policy.Settings
	// resources adds the defaults of currentQueue.
	resources    policy.Settings
	tasks        []policy.TaskRequest // with the defaults of every queue so far
	currentQueue *queue
	steps        []Step

	// isProcctDefaulted is set once the job has been in a queue with resources_default.procct. Torque
	// discards that value, but from then on marks the job's procct as a default, so no limit applies to it.
	isProcctDefaulted bool
	// hasQsubReturned is set after the first routing hop, the only one for which qsub waits. From then
	// on a job that no destination accepts is deleted instead of rejected.
	hasQsubReturned bool
	// refusingQueues holds the destinations that have refused the job permanently, and are not tried again.
	refusingQueues []*queue

	// measuredSpec and measuredSize cache the last result of measureNodes.
	measuredSpec string
	measuredSize nodeSpecSize
}

// measureNodes is measureNodeSpec with a cache, because each queue that the job tries measures the same specification.
func (j *job) measureNodes(nodes policy.Value) nodeSpecSize {
	if spec := nodes.String(); spec != j.measuredSpec || spec == "" {
		j.measuredSpec = spec
		j.measuredSize = measureNodeSpec(spec)
	}
	return j.measuredSize
}

// Submit admits and routes request on an empty server. The cluster's ServerComponent must be loaded.
func (s *Server) Submit(request *policy.Request) Outcome { return s.newJob(request, nil).submit() }

// SubmitAndRecord admits and routes request on an empty server, and passes each comparison of a number in it with a limit to
// record. The limits of req_information_max and req_information_min, for -L, are not recorded.
func (s *Server) SubmitAndRecord(request *policy.Request, record ComparisonRecorder) Outcome {
	j := s.newJob(request, nil)
	j.comparer.record = record
	return j.submit()
}

// AcceptsRoutedJob reports whether q accepts request from a routing queue that has no defaults.
func (s *Server) AcceptsRoutedJob(q *policy.Queue, request *policy.Request) bool {
	j := s.newJob(request, nil)
	j.currentQueue = &queue{}
	return j.checkQueue(s.queues[q.Name]) == nil
}

// newJob returns the admission state of request, with nodect and neednodes derived from nodes. counts holds the jobs that the server
// already has, and is nil for an empty server.
func (s *Server) newJob(request *policy.Request, counts jobCounts) *job {
	j := &job{Request: request, server: s, counts: counts, ownResources: slices.Clip(request.Resources)}
	j.submitter = newSubmitter(request, s)
	j.comparer = comparer{behavior: &s.release.behavior}
	if nodes := setting.Resource.Nodes.Find(request.Resources); nodes != nil {
		j.ownResources = cloneWithCapacity(j.ownResources, derivedResourceCount)
		j.setDerivedResources(&j.ownResources, *nodes)
	}
	j.resources = j.ownResources
	j.tasks = request.Tasks
	j.requestErrors = append(s.release.ListErrors(request), request.Errors...)
	return j
}

// submit runs the checks of qsub and the server, then those of the first queue, and routes the job.
func (j *job) submit() Outcome {
	if failure := cmp.Or(j.findRequestError(policy.RejectedByQsub), j.submitter.checkServerACLs()); failure != nil {
		return j.buildOutcome(Rejected, failure)
	}
	first, lookupFailure := j.resolveFirstQueue()
	if first.isRemote {
		return j.buildOutcome(Forwarded, &failedCheck{code: reason.OtherServer, requestSource: first.source, subject: first.name})
	}
	if failure := cmp.Or(lookupFailure, j.findRequestError(policy.RejectedByServer), j.checkUnknownResources(), j.checkServerQueuableLimit()); failure != nil {
		return j.buildOutcome(Rejected, failure)
	}
	if failure := cmp.Or(j.checkQueue(first.queue), j.checkArray(), first.queue.checkGhostQueue()); failure != nil {
		return j.buildOutcome(Rejected, failure)
	}
	j.enterQueue(first)
	return j.route()
}

// retryRouting makes the next routing attempt for a job whose previous outcome was Waiting. It first passes the new
// job through the queues of that outcome, for their defaults. j.counts must not include the job itself.
func (j *job) retryRouting(previous *Outcome) Outcome {
	for _, step := range previous.Steps {
		if step.Kind == Entered {
			j.enterQueue(destination{source: step.Range, queue: j.server.queues[step.Queue.Name]})
		}
	}
	j.hasQsubReturned = true
	return j.route()
}

// buildOutcome returns the outcome with status and the job's current queue, resources and steps. failure is nil for a schedulable job.
func (j *job) buildOutcome(status AdmissionStatus, failure *failedCheck) Outcome {
	outcome := Outcome{Status: status, Resources: j.resources, Group: j.submitter.effectiveGroup, Steps: j.steps, failure: failure}
	if j.currentQueue != nil {
		outcome.Queue = j.currentQueue.Queue
	}
	return outcome
}

// findRequestError returns the failure for the request's first error of the given kind, or nil. The errors that depend on the
// release come first.
func (j *job) findRequestError(kind policy.RequestErrorKind) *failedCheck {
	for _, requestError := range j.requestErrors {
		if requestError.Kind == kind {
			return &failedCheck{code: reason.InvalidRequest, requestSource: requestError.Range, help: requestError.Help, subject: requestError.Message}
		}
	}
	return nil
}

// resolveFirstQueue returns the destination of -q, or else default_queue. It also returns a failure if there is no such local queue, which
// the caller must ignore if the destination is remote.
func (j *job) resolveFirstQueue() (destination, *failedCheck) {
	cluster := j.server.cluster
	name := j.Queue
	optionSource := j.Options.GetRange("-q")
	if strings.HasPrefix(name, "@") && !j.server.resolveDestination(name, optionSource).isRemote {
		name = ""
	}
	source := optionSource
	var defaultSource diag.Range
	if name == "" {
		name = string(setting.Server.DefaultQueue.Get(cluster.Server))
		defaultSource = setting.Server.DefaultQueue.GetRange(cluster.Server)
		source = defaultSource
	}
	first := j.server.resolveDestination(name, source)
	switch {
	case name == "":
		return first, &failedCheck{code: reason.NoDefaultQueue, requestSource: j.Range}
	case first.queue == nil:
		help := diag.FormatSuggestion(name, cluster.Queues.Names())
		return first, &failedCheck{code: reason.UnknownQueue, source: defaultSource, requestSource: optionSource, subject: name, help: help}
	}
	return first, nil
}

// enterQueue moves the job into a queue, applies its defaults and features_required, and records the steps. The job loses the
// defaults of its previous queue, but keeps the nodect and neednodes derived from a routing queue's default for nodes.
func (j *job) enterQueue(target destination) {
	q := target.queue
	j.currentQueue = q
	j.isProcctDefaulted = j.isProcctDefaulted || q.hasProcctDefault && j.server.release.behavior.ExemptsDefaultedProcct
	stepCount := 1 + len(q.defaults)
	if q.isRoute {
		stepCount += typicalRoutingStepCount
	}
	j.steps = append(slices.Grow(j.steps, stepCount), Step{Kind: Entered, Queue: q.Queue, Range: target.source})
	j.resources = slices.Clip(j.ownResources)
	if !q.isRoute || len(q.defaults) > 0 { // most routing queues add nothing
		j.resources = cloneWithCapacity(j.ownResources, len(q.defaults))
	}
	var nodesDefault *policy.Setting
	for i := range q.defaults {
		entry := &q.defaults[i]
		if j.ownResources.Has(entry.Name) || j.skipsDefault(q, entry.Name) {
			continue
		}
		j.resources = append(j.resources, *entry)
		j.steps = append(j.steps, Step{Kind: Defaulted, Queue: q.Queue, Range: entry.Range, Default: entry})
		if entry.Name == setting.Resource.Nodes.Name {
			nodesDefault = entry
		}
	}
	if nodesDefault != nil {
		j.setDerivedResources(&j.resources, *nodesDefault)
		if q.isRoute {
			j.keepDerivedResources()
		}
	}
	j.applyTaskDefaults(q)
	if required := setting.Queue.FeaturesRequired.Find(q.Settings); required != nil {
		j.addRequiredFeatures(required)
	}
}

// typicalRoutingStepCount is the capacity to reserve for the steps after a routing queue: a refusal, an entry and a default.
const typicalRoutingStepCount = 3

// derivedResourceCount is the number of resources that setDerivedResources adds.
const derivedResourceCount = 2

// setDerivedResources sets nodect and neednodes, which Torque derives from nodes.
func (j *job) setDerivedResources(resources *policy.Settings, nodes policy.Setting) {
	resources.Set(setting.Resource.Nodect.NewSetting(policy.Int(j.measureNodes(nodes.Value).nodeCount), nodes.Range))
	resources.Set(policy.Setting{Name: setting.Resource.Neednodes.Name, Value: nodes.Value, Range: nodes.Range})
}

func cloneWithCapacity(resources policy.Settings, extraCapacity int) policy.Settings {
	return append(make(policy.Settings, 0, len(resources)+extraCapacity), resources...)
}

// keepDerivedResources copies nodect and neednodes to ownResources, so that the job keeps them in later queues, unless a queue has set them
// as defaults.
func (j *job) keepDerivedResources() {
	j.ownResources = slices.Clone(j.ownResources)
	for _, name := range []string{setting.Resource.Nodect.Name, setting.Resource.Neednodes.Name} {
		if !slices.ContainsFunc(j.steps, func(step Step) bool { return step.Kind == Defaulted && step.Default.Name == name }) {
			j.ownResources.Set(*j.resources.Find(name))
		}
	}
}

// addRequiredFeatures appends a queue's features_required to the job's feature resource, and records a Defaulted step. The job keeps them
// in later queues, unless it has feature from a default.
func (j *job) addRequiredFeatures(required *policy.Setting) {
	feature := policy.Setting{Name: "feature", Value: required.Value, Range: required.Range}
	existing := j.resources.Find(feature.Name)
	if existing != nil {
		feature.Value = policy.Text(existing.Value.String() + "," + required.Value.String())
	}
	if existing == nil || j.ownResources.Has(feature.Name) {
		j.ownResources = slices.Clone(j.ownResources)
		j.ownResources.Set(feature)
	}
	j.resources = cloneWithCapacity(j.resources, 1)
	j.resources.Set(feature)
	j.steps = append(j.steps, Step{Kind: Defaulted, Queue: j.currentQueue.Queue, Range: required.Range, Default: &feature})
}
