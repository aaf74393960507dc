// Package probe asks the engine and the prover what happens to requests, and attaches the answers to
// findings as witnesses. It holds the queries that several rule packages share.
package probe

import (
	"iter"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Proof partitions all requests into regions that Torque treats alike.
var Proof = &lint.Analysis[*prove.Proof]{
	Compute: func(p *lint.Pass) *prove.Proof { return prove.PartitionRequests(prove.Query{}, p.Engine()) },
}

// SiteIndex is the index of the checked site in Proof, which can compare several sites.
const SiteIndex = 0

// IsEnabled reports whether queue accepts jobs.
func IsEnabled(queue *policy.Queue) bool { return bool(setting.Queue.Enabled.Get(queue.Settings)) }

// IsStarted reports whether the jobs of queue are routed or scheduled.
func IsStarted(queue *policy.Queue) bool { return bool(setting.Queue.Started.Get(queue.Settings)) }

// ListEnabledExecutionQueues returns the execution queues that accept jobs, started or not, in a new slice.
func ListEnabledExecutionQueues(p *lint.Pass) []*policy.Queue {
	return slices.DeleteFunc(slices.Clone(p.Cluster.Queues.All()), func(queue *policy.Queue) bool {
		return !queue.IsExecution() || !IsEnabled(queue)
	})
}

// ListRegions returns the regions of requests that end in queue, which is an execution queue.
func ListRegions(p *lint.Pass, queue *policy.Queue) []*prove.Region {
	return Proof.Get(p).RegionsQueuedIn(SiteIndex, queue)
}

// EvaluateRequest returns what the daemons do with request on an empty cluster.
func EvaluateRequest(p *lint.Pass, request *policy.Request) *engine.JobEvaluation {
	return new(p.Engine().Explain(request))
}

// EvaluateRegion evaluates the smallest request of region.
func EvaluateRegion(p *lint.Pass, region *prove.Region) *engine.JobEvaluation {
	return EvaluateRequest(p, region.MinRequest())
}

// EvaluateSubmission evaluates "qsub -q queue" with no resources, for a user that the queue's ACLs admit, or else for an
// unknown user.
func EvaluateSubmission(p *lint.Pass, queue *policy.Queue) *engine.JobEvaluation {
	request := &policy.Request{Queue: queue.Name}
	for _, region := range Proof.Get(p).RegionsFrom(queue.Name) {
		if code := region.Outcomes[SiteIndex].StopCode(); code != reason.UserDenied && code != reason.GroupDenied {
			request.Identity = region.MinRequest().Identity
			break
		}
	}
	return EvaluateRequest(p, request)
}

// IterateMinimalJobs yields the evaluations of the minimal requests that end in queue, an execution queue. For each queue
// through which jobs reach it, those are the smallest request, and one for exactly its resources_min. If modify is not nil, it
// changes each request first; a request that then is rejected or ends elsewhere is skipped.
func IterateMinimalJobs(p *lint.Pass, queue *policy.Queue, modify func(*policy.Request)) iter.Seq[*engine.JobEvaluation] {
	return func(yield func(*engine.JobEvaluation) bool) {
		isEntryVisited := map[string]bool{}
		for _, region := range ListRegions(p, queue) {
			if isEntryVisited[region.Entry] {
				continue
			}
			isEntryVisited[region.Entry] = true
			requests := []*policy.Request{region.MinRequest()}
			if minimums := ListMinimumResources(queue); minimums != nil {
				request := region.MinRequest()
				request.Resources = minimums
				requests = append(requests, request)
			}
			for _, request := range requests {
				if modify != nil {
					modify(request)
				}
				evaluation := EvaluateRequest(p, request)
				if evaluation.Status == torque.Queued && evaluation.Queue == queue && !yield(evaluation) {
					return
				}
			}
		}
	}
}

// FindMinimalJob returns the evaluation of the simplest request that ends in queue, an execution queue, or nil if none does.
func FindMinimalJob(p *lint.Pass, queue *policy.Queue) *engine.JobEvaluation {
	for evaluation := range IterateMinimalJobs(p, queue, nil) {
		return evaluation
	}
	return nil
}

// ListMinimumResources returns the "qsub -l" resources that just satisfy the resources_min of queue, or nil if it has none. A
// minimum nodect or procct becomes nodes=N, and ncpus is omitted if the minimum nodect is above 1.
func ListMinimumResources(queue *policy.Queue) policy.Settings {
	var resources policy.Settings
	for name, minimum := range queue.Resources("resources_min") {
		// A job passes without ncpus, and with it Maui would put all of the job's nodes on one host.
		if name == setting.Resource.Ncpus.Name && setting.ResourcesMin.Nodect.Get(queue.Settings) > 1 {
			continue
		}
		resource := policy.Setting{Name: name, Value: minimum.Value, Range: minimum.Range}
		if name == setting.Resource.Nodect.Name || name == setting.Resource.Procct.Name {
			resource = setting.Resource.Nodes.NewSetting(policy.Text(minimum.Value.String()), minimum.Range)
		}
		resources.Set(resource)
	}
	return resources
}

// IsInfeasibleBy reports whether Maui never starts the job, for one of the reasons in codes.
func IsInfeasibleBy(evaluation *engine.JobEvaluation, codes ...reason.Code) bool {
	return evaluation.Infeasibility != nil && slices.Contains(codes, evaluation.Infeasibility.Code)
}

// SearchResult holds the jobs that a queue accepts and Maui never starts, one for each cause.
type SearchResult struct {
	Witnesses []*engine.JobEvaluation
	// IsConclusive is false if there is no witness and the search did not cover all jobs.
	IsConclusive bool
}

// InfeasibleJobs holds the SearchResult of each enabled execution queue.
var InfeasibleJobs = &lint.Analysis[map[*policy.Queue]SearchResult]{Compute: func(p *lint.Pass) map[*policy.Queue]SearchResult {
	results := map[*policy.Queue]SearchResult{}
	for _, queue := range ListEnabledExecutionQueues(p) {
		witnesses, isExhaustive := Proof.Get(p).FindInfeasibleJobs(SiteIndex, queue)
		results[queue] = SearchResult{Witnesses: witnesses, IsConclusive: isExhaustive || len(witnesses) > 0}
	}
	return results
}}
