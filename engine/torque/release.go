package torque

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Release holds what one release of Torque accepts in a request.
type Release struct {
	version              policy.Version
	behavior             policy.TorqueBehavior
	missingResources     []string
	allowsLongQueueNames bool
}

// maxQueueNameLength is the longest queue name that qsub -q accepts.
const maxQueueNameLength = 15

// NewRelease returns the release-dependent behaviour and resources of the cluster's Torque version.
func NewRelease(cluster *policy.Cluster) *Release {
	version := cluster.Version
	release := &Release{version: version, behavior: version.GetBehavior(), allowsLongQueueNames: cluster.Extensions.AllowsLongQueueNames}
	resources := schema.ListSettings(schema.Resource)
	for i := range resources {
		if !version.HasSetting(&resources[i]) {
			release.missingResources = append(release.missingResources, resources[i].Name)
		}
	}
	return release
}

// ListErrors returns the errors of request that depend on the release, which are not in request.Errors.
func (r *Release) ListErrors(request *policy.Request) []policy.RequestError {
	var errors []policy.RequestError
	add := func(kind policy.RequestErrorKind, cause *policy.Setting, format string, args ...any) {
		requestError := policy.RequestError{Kind: kind, Range: cause.Range, Message: fmt.Sprintf(format, args...)}
		if !r.version.IsKnown() {
			requestError.Help = "the release is assumed; if the server runs another, give --torque-version"
		}
		errors = append(errors, requestError)
	}
	for _, flag := range r.behavior.MissingQsubOptions {
		if option := request.Options.Find(flag); option != nil {
			add(policy.RejectedByQsub, option, "qsub of Torque %s has no option %q", r.version, flag)
		}
	}
	if option := request.Options.Find("-i"); option != nil && request.Array == 0 && len(errors) == 0 {
		add(policy.RejectedByQsub, option, "qsub refuses -i without -t")
	}
	if option := request.Options.Find("-m"); option != nil && !r.behavior.HasFailureMailPoints && strings.ContainsAny(option.Value.String(), "fp") {
		add(policy.RejectedByQsub, option, "-m of Torque %s takes n, or some of the letters a, b and e", r.version)
	}
	if queue, _, _ := strings.Cut(request.Queue, "@"); len(queue) > maxQueueNameLength && !r.allowsLongQueueNames {
		message := fmt.Sprintf("-q takes a queue name of up to %d characters, not %q", maxQueueNameLength, queue)
		errors = append(errors, policy.RequestError{Kind: policy.RejectedByQsub, Range: request.Options.GetRange("-q"), Message: message})
	}
	for _, name := range r.missingResources {
		if resource := request.Resources.Find(name); resource != nil {
			add(policy.RejectedByQueue, resource, "Torque %s has no resource %q", r.version, name)
		}
	}
	if gres := request.Resources.Find("gres"); gres != nil && request.HasGPUsAsGres && !r.behavior.ConvertsGPUsToGres {
		add(policy.RejectedByQueue, gres, `Torque %s has no resource "gpus"`, r.version)
	}
	if ncpus := setting.Resource.Ncpus.Find(request.Resources); ncpus != nil && r.behavior.RejectsNcpusWithNodes {
		if other := findAnyResource(request.Resources, []string{"nodes", "size", "mppwidth"}); other != nil {
			add(policy.RejectedByQsub, ncpus, "qsub of Torque %s refuses ncpus together with %s", r.version, other.Name)
		}
	}
	if len(request.Tasks) > 0 && len(errors) == 0 {
		if other := findAnyResource(request.Resources, policy.ResourcesExcludedByTasks); other != nil {
			add(policy.RejectedByQsub, other, "qsub refuses -L together with -l %s", other.Name)
		}
	}
	return errors
}

// findAnyResource returns the first of resources that has one of the names, or nil.
func findAnyResource(resources policy.Settings, names []string) *policy.Setting {
	for i := range resources {
		if slices.Contains(names, resources[i].Name) {
			return &resources[i]
		}
	}
	return nil
}

// slotResources are the resources by which a job requests execution slots.
var slotResources = []string{"nodes", "procs", "size", "ncpus"}

// skipsDefault reports whether the job does not get q's default for resource. A job with -L gets only req_information_default
// from a queue that has both kinds. On a release with KeepsSlotRequestExclusive, a job gets no default for one of slotResources
// if it requests one, has had such a default in an earlier queue, or gets one from q in place of the server's.
func (j *job) skipsDefault(q *queue, resource string) bool {
	hasOwnDefault := func(name string) bool { return q.Has("resources_default." + name) }
	if len(j.Tasks) > 0 && q.taskDefault != nil && hasOwnDefault(resource) {
		return true
	}
	if !j.server.release.behavior.KeepsSlotRequestExclusive || !slices.Contains(slotResources, resource) {
		return false
	}
	hadSlotDefault := slices.ContainsFunc(j.steps, func(step Step) bool {
		return step.Kind == Defaulted && step.Queue != q.Queue && slices.Contains(slotResources, step.Default.Name)
	})
	return hadSlotDefault || findAnyResource(j.ownResources, slotResources) != nil ||
		!hasOwnDefault(resource) && slices.ContainsFunc(slotResources, hasOwnDefault)
}

// checkUnknownResources rejects an unknown resource, on a release that does so before it checks the queue. On the others it
// returns nil.
func (j *job) checkUnknownResources() *failedCheck {
	isUnknownResource := func(requestError policy.RequestError) bool {
		return requestError.Kind == policy.RejectedByQueue && slices.Contains(requestError.Args, "-l")
	}
	if !j.server.release.behavior.RejectsUnknownResourceEarly || !slices.ContainsFunc(j.Errors, isUnknownResource) {
		return nil
	}
	return j.findRequestError(policy.RejectedByQueue)
}

// checkProcsAfterNodeDefault returns a CrashesServer failure for a routed job that loses resources_default.nodes, and gets only
// resources_default.procs from q. It returns nil on a release where that does not crash pbs_server.
func (j *job) checkProcsAfterNodeDefault(q *queue) *failedCheck {
	keys := &setting.Resource
	if !j.server.release.behavior.CrashesOnProcsAfterNodeDefault || !keys.Procs.IsSet(q.defaults) || keys.Nodes.IsSet(q.defaults) {
		return nil
	}
	nodes := keys.Nodes.Find(j.resources)
	if nodes == nil || keys.Nodes.IsSet(j.ownResources) || keys.Procs.IsSet(j.ownResources) {
		return nil
	}
	failure := j.newCrashFailure(j.currentQueue.Queue, nodes.Range)
	failure.requested = policy.Text("queue has only resources_default.procs")
	return failure
}

// newCrashFailure returns the reason.CrashesServer failure of a job that loses the resources_default.nodes of the queue owner. source is
// the range of that setting.
func (j *job) newCrashFailure(owner *policy.Queue, source diag.Range) *failedCheck {
	return &failedCheck{
		code:      reason.CrashesServer,
		queue:     owner,
		source:    source,
		resource:  "nodes",
		subject:   j.server.release.version.String(),
		requested: policy.Text("routing queue has none"),
		help:      "set resources_default.nodes on the execution queues instead",
	}
}

// checkGhostQueue rejects every job if the queue has ghost_queue = True, which pbs_server tests only after the queue
// has accepted the job.
func (q *queue) checkGhostQueue() *failedCheck {
	if !q.isGhost {
		return nil
	}
	return q.newFailure(reason.GhostQueue, setting.Queue.GhostQueue.Name)
}

// checkIdleSlotLimit applies the server's idle_slot_limit to the -i option of an array.
func (j *job) checkIdleSlotLimit() *failedCheck {
	limit := setting.Server.IdleSlotLimit.Find(j.server.cluster.Server)
	if limit == nil || toMagnitude(limit.Value) <= 0 {
		return nil
	}
	return j.checkJobCount(reason.IdleSlotLimitTooHigh, nil, int(parseLeadingNumber(j.Options.Text("-i"))), limit)
}

// countsProcs reports whether q checks procs against the cluster's size.
func (j *job) countsProcs(q *queue) bool {
	return !j.server.release.behavior.EnforcesMaxProcs ||
		setting.ResourcesMax.Procs.IsSet(q.Settings) || setting.ResourcesMax.Procs.IsSet(j.server.cluster.Server)
}

// checkGPUMode rejects a GPU mode in spec if the release treats it as a feature, which no node has.
func (j *job) checkGPUMode(spec string) *failedCheck {
	if !j.server.release.behavior.TreatsGPUModeAsFeature {
		return nil
	}
	mode := policy.FindGPUMode(spec)
	if mode == "" || j.server.inventory.groupsByFeature[mode] != nil {
		return nil
	}
	return &failedCheck{code: reason.UnknownFeature, subject: mode, help: fmt.Sprintf("a default build of Torque %s has no GPU modes", j.server.release.version)}
}

// ListDifferingReleases returns the tested releases on which request gets another status or queue than
// on the release of cluster.
func ListDifferingReleases(cluster *policy.Cluster, request *policy.Request) []string {
	expected := New(cluster).Submit(request)
	return slices.DeleteFunc(slices.Clone(policy.TestedReleases), func(release string) bool {
		other := *cluster
		other.Version = policy.Version{Number: release}
		actual := New(&other).Submit(request)
		return actual.Status == expected.Status && actual.Queue == expected.Queue
	})
}
