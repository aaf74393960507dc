package verify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/policy"
)

// proofStrategy says how an assertion is proved for all jobs.
type proofStrategy struct {
	findCandidate    candidateSearch
	isRepresentative bool // Torque alone decides the assertion: if the candidate satisfies it, its whole region does
	includesRejected bool // the assertion also applies to the jobs that qsub rejects
	requiredJob      requiredJob
	needsLargeJobs   bool // a job can violate it although a smaller one that runs does not
}

// candidateSearch returns a request of the region that may violate an assertion. If it returns nil,
// isExhaustive says whether there is none.
type candidateSearch func(*prove.Region) (request *policy.Request, isExhaustive bool)

// requiredJob is the kind of job that must exist for an assertion not to be vacuously true.
type requiredJob int

const (
	noJob requiredJob = iota
	acceptedJob
	runnableJob
)

// findMinRequest returns the region's smallest request, and true because the search is exhaustive. That request suffices for
// assertions about Torque, which treats all requests of a region alike.
func findMinRequest(region *prove.Region) (*policy.Request, bool) { return region.MinRequest(), true }

// findRunnableRequest returns a request of the region that can run. If it returns nil, the bool says whether there certainly
// is none.
func findRunnableRequest(region *prove.Region) (*policy.Request, bool) {
	return extractRequest(region.FindRunnableJob(0))
}

// findUnrunnableRequest returns a request of the region that can never run. If it returns nil, the bool says whether there
// certainly is none.
func findUnrunnableRequest(region *prove.Region) (*policy.Request, bool) {
	return extractRequest(region.FindUnrunnableJob(0))
}

// newNodeSearch returns a search for a request that can run on one of nodes.
func newNodeSearch(nodes *bitset.BitSet) candidateSearch {
	return func(region *prove.Region) (*policy.Request, bool) {
		return extractRequest(region.FindJobRunnableOn(0, nodes))
	}
}

// extractRequest returns the request of evaluation, or nil if that is nil, and passes isExhaustive through.
func extractRequest(evaluation *engine.JobEvaluation, isExhaustive bool) (*policy.Request, bool) {
	if evaluation == nil {
		return nil, isExhaustive
	}
	return evaluation.Request, isExhaustive
}

const (
	searchLimitMessage      = "there are too many kinds of job or submitter to check them all"
	unhealthyClusterMessage = "all_jobs does not support down or time: it is proved for a healthy cluster, at any time of the week"
	noSelectedJobMessage    = "all_jobs selects no job"
	vacuousMessageFormat    = "none of the selected jobs %s, so the expectation tests nothing"
)

// runAllJobsTest proves the assertions of result.Test, which has an all_jobs block, on Torque and Maui. It adds failures and
// limitations to result. A test with down or time gets only a limitation.
func (r *Runner) runAllJobsTest(result *Result) {
	test := result.Test
	if source := test.Down.Range.Or(test.Time.Range); source.IsValid() {
		result.addLimitation(source, unhealthyClusterMessage)
		return
	}
	regions := r.selectRegions(result)
	if len(regions) == 0 {
		result.addFailure(Failure{Range: test.All.Range, Message: noSelectedJobMessage})
		return
	}
	acceptedRegions := slices.DeleteFunc(slices.Clone(regions), func(region *prove.Region) bool { return !region.Outcomes[0].IsAccepted() })
	dependsOnMaui := getRequiredComponents(test).Has(policy.MauiComponent)
	mustAllRun := test.Expect.Runnable.IsSet && bool(test.Expect.Runnable.Value)
	for _, region := range regions {
		if evaluation := region.FindUncertainJob(0, mustAllRun); evaluation != nil {
			result.addVerdictLimitation(evaluation, dependsOnMaui, test.All.Range)
		}
	}
	for _, check := range r.listAssertions(test.Expect) {
		applicableRegions := acceptedRegions
		if check.strategy.includesRejected {
			applicableRegions = regions
		}
		failure, isExhaustive := r.findCounterexample(result, check, applicableRegions)
		if failure != nil {
			result.addFailure(*failure)
			continue
		}
		if !isExhaustive {
			result.addLimitation(check.source, searchLimitMessage)
		}
		if len(result.Limitations) == 0 {
			r.checkNotVacuous(result, check, regions, acceptedRegions)
		}
	}
}

// selectRegions returns the regions of the jobs that the test selects, and adds the limitations of their proofs to result.
// Without a queues key it covers every queue, and requests that name none. With one, it also records the proofs for
// ComputeCoverage.
func (r *Runner) selectRegions(result *Result) []*prove.Region {
	selection := result.Test.All
	filter := makeSubmitterFilter(selection)
	entries := toStrings(selection.Queues)
	if !selection.Queues.IsSet {
		entries = append(slices.Clip(r.Engine.Maui.Cluster.Queues.Names()), "")
	}
	var regions []*prove.Region
	for _, entry := range entries {
		proof := r.getProof(prove.Query{Entries: []string{entry}, Submitters: filter})
		if selection.Queues.IsSet {
			r.coveredProofs[proof] = true
		}
		if limitation := proof.Limitations[entry]; limitation != nil {
			result.addLimitation(limitation.Range.Or(selection.Range), limitation.Message)
		}
		regions = append(regions, proof.Regions...)
	}
	return regions
}

// makeSubmitterFilter returns the filter for the users and groups of an all_jobs block. A group also matches as a
// secondary group.
func makeSubmitterFilter(selection *policy.AllJobs) space.SubmitterFilter {
	return space.SubmitterFilter{
		Users:                  toStrings(selection.Users),
		Groups:                 toStrings(selection.Groups),
		ExceptUsers:            toStrings(selection.ExceptUsers),
		ExceptGroups:           toStrings(selection.ExceptGroups),
		IncludeSecondaryGroups: true,
	}
}

// getProof returns the proof for query, which it computes on first use.
func (r *Runner) getProof(query prove.Query) *prove.Proof {
	if r.prover == nil {
		r.prover = prove.New(r.Engine)
	}
	key := fmt.Sprintf("%#v", query)
	if r.proofByQuery[key] == nil {
		r.proofByQuery[key] = r.prover.PartitionRequests(query)
	}
	return r.proofByQuery[key]
}

// findCounterexample returns the failure for the first job of regions that is certain to violate check. It confirms each of the
// prover's candidates with the engine, and adds a limitation to result for a violation whose verdict is unknown. If it returns
// nil, isExhaustive says whether the search covered all jobs. A candidate that does not violate check makes isExhaustive false,
// because the search of its region stopped there, unless the strategy's isRepresentative is true.
func (r *Runner) findCounterexample(result *Result, check assertion, regions []*prove.Region) (failure *Failure, isExhaustive bool) {
	isExhaustive = true
	for _, region := range regions {
		request, isRegionExhaustive := check.strategy.findCandidate(region)
		isExhaustive = isExhaustive && isRegionExhaustive
		if request == nil {
			continue
		}
		job := newObservedJob("", r.Engine.Explain(request))
		if check.findViolation(job) == "" {
			isExhaustive = isExhaustive && check.strategy.isRepresentative
			continue
		}
		if job.evaluation.Uncertainty != nil && !check.strategy.isRepresentative {
			job = cmp.Or(r.findCertainViolation(check, region, *request), job)
		}
		if !result.addVerdictLimitation(&job.evaluation, !check.strategy.isRepresentative, result.Test.All.Range) {
			return new(newCounterexample(check, job)), true
		}
	}
	return nil, isExhaustive
}

// findCertainViolation tries request with each submitter of region, and returns the first job that violates check and whose
// verdict is known, or nil.
func (r *Runner) findCertainViolation(check assertion, region *prove.Region, request policy.Request) *observedJob {
	submitters, _ := region.SubmitterClass.ListSubmitters()
	for _, submitter := range submitters {
		request.Identity = submitter.Identity
		request.Account = submitter.Account
		request.QOS = submitter.QOS
		if job := newObservedJob("", r.Engine.Explain(new(request))); job.evaluation.Uncertainty == nil && check.findViolation(job) != "" {
			return job
		}
	}
	return nil
}

// newCounterexample returns the failure for a job that violates an assertion about all jobs.
func newCounterexample(check assertion, job *observedJob) Failure {
	subject := "accepted job"
	if check.strategy.includesRejected {
		subject = "job"
	}
	return job.makeFailure(check.source, fmt.Sprintf("expected every %s %s, but this one %s", subject, check.expectation, check.findViolation(job)))
}

// checkNotVacuous adds a failure to result if check needs an accepted or a runnable job to mean anything, and regions have
// none. It adds a limitation instead if the search for a runnable job is incomplete.
func (r *Runner) checkNotVacuous(result *Result, check assertion, regions, acceptedRegions []*prove.Region) {
	if required := check.strategy.requiredJob; required == noJob || required == acceptedJob && len(acceptedRegions) > 0 {
		return
	}
	isExhaustive := true
	for _, region := range acceptedRegions {
		request, isRegionExhaustive := findRunnableRequest(region)
		if request != nil {
			return
		}
		isExhaustive = isExhaustive && isRegionExhaustive
	}
	if !isExhaustive {
		result.addLimitation(check.source, searchLimitMessage)
		return
	}
	example := regions[0]
	missing := "is accepted"
	if len(acceptedRegions) > 0 {
		example = acceptedRegions[0]
		missing = "can run"
	}
	result.addFailure(Failure{
		Range:      check.source,
		Message:    fmt.Sprintf(vacuousMessageFormat, missing),
		Evaluation: new(r.Engine.Explain(example.MinRequest())),
	})
}
