package verify

import (
	"fmt"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// assertion is one key of an expect block.
type assertion struct {
	source      diag.Range
	expectation string // completes "expected the job"
	// findViolation returns a clause that says how the job violates the assertion, or "" if it holds.
	findViolation func(*observedJob) string
	// isNegative is true if the assertion holds for every job that does not run.
	isNegative bool
	strategy   proofStrategy // for all_jobs
}

// listAssertions returns one assertion for each key that expect sets.
func (r *Runner) listAssertions(expect policy.Expectation) []assertion {
	var assertions []assertion
	if expect.Rejected.IsSet {
		assertions = append(assertions, newRejectedAssertion(expect.Rejected))
	}
	if expect.Queue.IsSet {
		assertions = append(assertions, newQueueAssertion(expect.Queue))
	}
	if expect.Runnable.IsSet {
		assertions = append(assertions, newRunnableAssertion(expect.Runnable))
	}
	getFeasibleNodes := func(job *observedJob) *bitset.BitSet { return job.feasibleNodes }
	if classes := expect.RunsOn; classes.IsSet {
		base := assertion{source: classes.Range, expectation: "to run only on " + strings.Join(toStrings(classes), ", ")}
		assertions = append(assertions, r.withForbiddenNodes(base, r.findClassNodes(classes).Complement(), getFeasibleNodes))
	}
	if classes := expect.NeverOn; classes.IsSet {
		base := assertion{source: classes.Range, expectation: "never to run on " + strings.Join(toStrings(classes), ", "), isNegative: true}
		assertions = append(assertions, r.withForbiddenNodes(base, r.findClassNodes(classes), getFeasibleNodes))
	}
	if hosts := expect.Hosts; hosts.IsSet {
		base := assertion{source: hosts.Range, expectation: "to run only on " + hostlist.Compress(hosts.Value)}
		getHostNodes := func(job *observedJob) *bitset.BitSet { return job.hostNodes }
		assertions = append(assertions, r.withForbiddenNodes(base, r.Engine.Maui.FindNodes(hosts.Value).Complement(), getHostNodes))
	}
	if expect.StartsWithin.IsSet {
		assertions = append(assertions, newStartsWithinAssertion(expect.StartsWithin))
	}
	if expect.StartsAfter.IsSet {
		assertions = append(assertions, newStartsAfterAssertion(expect.StartsAfter))
	}
	if expect.Preempted.IsSet {
		assertions = append(assertions, newPreemptedAssertion(expect.Preempted))
	}
	return assertions
}

// newRejectedAssertion asserts that a job is rejected at submission or, if rejected is false, that it is accepted.
func newRejectedAssertion(rejected policy.Optional[policy.Bool]) assertion {
	result := assertion{
		source:      rejected.Range,
		expectation: "to be accepted",
		strategy:    proofStrategy{findCandidate: findMinRequest, isRepresentative: true, includesRejected: true, needsLargeJobs: !bool(rejected.Value)},
		findViolation: func(job *observedJob) string {
			if job.isAccepted() == bool(rejected.Value) {
				return job.describeOutcome()
			}
			return ""
		},
	}
	if rejected.Value {
		result.expectation = "to be rejected"
	}
	return result
}

// newQueueAssertion asserts that a job is in queue after routing.
func newQueueAssertion(queue policy.Optional[policy.Text]) assertion {
	return assertion{
		source:      queue.Range,
		expectation: fmt.Sprintf("to end up in queue %q", queue.Value),
		strategy:    proofStrategy{findCandidate: findMinRequest, isRepresentative: true, requiredJob: acceptedJob},
		findViolation: func(job *observedJob) string {
			switch name := job.findFinalQueue(); name {
			case string(queue.Value):
				return ""
			case "":
				return job.describeOutcome()
			default:
				return fmt.Sprintf("ends up in queue %q", name)
			}
		},
	}
}

// newRunnableAssertion asserts that a job can run or, if runnable is false, that it never can.
func newRunnableAssertion(runnable policy.Optional[policy.Bool]) assertion {
	result := assertion{source: runnable.Range, findViolation: func(job *observedJob) string {
		if job.isRunnable() != bool(runnable.Value) {
			return job.describeOutcome()
		}
		return ""
	}}
	if runnable.Value {
		result.expectation = "to run"
		result.strategy = proofStrategy{findCandidate: findUnrunnableRequest, requiredJob: acceptedJob, needsLargeJobs: true}
	} else {
		result.expectation = "never to run"
		result.isNegative = true
		result.strategy = proofStrategy{findCandidate: findRunnableRequest}
	}
	return result
}

// withForbiddenNodes returns base, completed to assert that the nodes that getNodes returns for a job include none of
// forbidden. Unless base.isNegative is true, the job must also run.
func (r *Runner) withForbiddenNodes(base assertion, forbidden *bitset.BitSet, getNodes func(*observedJob) *bitset.BitSet) assertion {
	base.strategy = proofStrategy{findCandidate: newNodeSearch(forbidden)}
	if !base.isNegative {
		base.strategy.requiredJob = runnableJob
	}
	base.findViolation = func(job *observedJob) string {
		switch nodes := getNodes(job); {
		case !job.isRunnable() && base.isNegative:
			return ""
		case !job.isRunnable():
			return job.describeOutcome()
		case nodes.IntersectionCardinality(forbidden) == 0:
			return ""
		case nodes == job.feasibleNodes:
			return "can run on " + r.Engine.Maui.FormatHostList(nodes.Intersection(forbidden))
		default:
			return "runs on " + r.Engine.Maui.FormatHostList(nodes.Intersection(forbidden))
		}
	}
	return base
}

// newStartsAfterAssertion asserts that a simulated job waits at least minWait. A preempted job violates it, because its
// first start is not known.
func newStartsAfterAssertion(minWait policy.Optional[policy.Duration]) assertion {
	return assertion{
		source:      minWait.Range,
		expectation: "to start after at least " + minWait.Value.FormatPolicySyntax(),
		findViolation: func(job *observedJob) string {
			switch {
			case !job.isRunnable():
				return job.describeOutcome()
			case job.simulated.Preempted:
				return "is preempted, so its first start is not known"
			case job.getWaitTime() >= minWait.Value:
				return ""
			}
			return "starts after " + job.getWaitTime().FormatPolicySyntax()
		},
	}
}

// newStartsWithinAssertion asserts that a simulated job waits at most maxWait. For a preempted job the last start
// counts.
func newStartsWithinAssertion(maxWait policy.Optional[policy.Duration]) assertion {
	return assertion{
		source:      maxWait.Range,
		expectation: "to start within " + maxWait.Value.FormatPolicySyntax(),
		findViolation: func(job *observedJob) string {
			switch {
			case !job.isRunnable():
				return job.describeOutcome()
			case job.getWaitTime() <= maxWait.Value:
				return ""
			case job.simulated.Preempted:
				return "is preempted, and starts for the last time after " + job.getWaitTime().FormatPolicySyntax()
			}
			return "waits " + job.getWaitTime().FormatPolicySyntax()
		},
	}
}

// newPreemptedAssertion asserts that a simulated job runs, and is preempted if and only if preempted is true.
func newPreemptedAssertion(preempted policy.Optional[policy.Bool]) assertion {
	result := assertion{source: preempted.Range, expectation: "not to be preempted", findViolation: func(job *observedJob) string {
		switch {
		case !job.isRunnable():
			return job.describeOutcome()
		case job.simulated.Preempted == bool(preempted.Value):
			return ""
		case job.simulated.Preempted:
			return "is preempted"
		}
		return "runs without preemption"
	}}
	if preempted.Value {
		result.expectation = "to be preempted"
	}
	return result
}

// findClassNodes returns a new set of the nodes of the policy's named node classes.
func (r *Runner) findClassNodes(classNames policy.Names) *bitset.BitSet {
	nodes := r.Engine.Maui.NewNodeSet()
	for _, name := range toStrings(classNames) {
		if r.nodesByClass[name] == nil {
			r.nodesByClass[name] = r.Engine.Maui.FindNodes(r.intent.Classes.Get(name).Hosts.Value)
		}
		nodes.InPlaceUnion(r.nodesByClass[name])
	}
	return nodes
}
