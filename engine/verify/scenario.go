package verify

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// needsSimulation reports whether a test without all_jobs depends on a schedule: it has several jobs, a time or down nodes, or
// expects a start time or preemption.
func needsSimulation(test *policy.Test) bool {
	dependsOnSchedule := func(expect policy.Expectation) bool {
		return expect.StartsWithin.IsSet || expect.StartsAfter.IsSet || expect.Preempted.IsSet
	}
	return checksAllocatedHosts(test) || test.Down.IsSet || dependsOnSchedule(test.Expect) || dependsOnSchedule(test.Jobs[0].Expect)
}

// checksAllocatedHosts reports whether test has several jobs or a time. Its hosts expectation then applies to the nodes that a
// job is allocated, and not to all on which it could run.
func checksAllocatedHosts(test *policy.Test) bool { return len(test.Jobs) > 1 || test.Time.IsSet }

// formatJobName returns `job "NAME"`, or "the job" for a test's only, unnamed job.
func formatJobName(job *policy.TestJob) string {
	if job.Name == "" {
		return "the job"
	}
	return fmt.Sprintf("job %q", job.Name)
}

// getRequestRange returns the source range of a test job's submit, sbatch or script key.
func getRequestRange(job *policy.TestJob) diag.Range {
	return job.Submit.Or(job.Sbatch).Or(job.Script).Range
}

// scenario holds the state of one run of a test that submits jobs.
type scenario struct {
	*Runner
	*Result
	observedByName map[string][]*observedJob // by job name; an array has one element for each member

	// The input of the simulation, if there is one.
	workload []policy.Job
	options  engine.Options
}

// runScenario evaluates or simulates the jobs of result.Test on Torque and Maui, adds failures to result, and records the jobs
// for ComputeCoverage. If a job's verdict is unknown, it meets a partly described queue, or it cannot be simulated, it only
// adds limitations.
func (r *Runner) runScenario(result *Result) {
	test := result.Test
	s := &scenario{Runner: r, Result: result, observedByName: map[string][]*observedJob{}}
	if evaluation, isSingleJob := r.EvaluateSingleJob(test); isSingleJob {
		s.observedByName[test.Jobs[0].Name] = []*observedJob{newObservedJob(formatJobName(test.Jobs[0]), evaluation)}
	} else {
		s.simulateJobs()
	}
	if len(s.Limitations) > 0 {
		return
	}
	dependsOnMaui := getRequiredComponents(test).Has(policy.MauiComponent)
	for _, job := range test.Jobs {
		s.addVerdictLimitation(&s.observedByName[job.Name][0].evaluation, dependsOnMaui, getRequestRange(job))
	}
	if len(s.Limitations) > 0 {
		return
	}
	sharedAssertions := r.listAssertions(test.Expect)
	for _, job := range test.Jobs {
		r.coveredJobs = append(r.coveredJobs, s.observedByName[job.Name]...)
		s.checkAssertions(job, slices.Concat(sharedAssertions, r.listAssertions(job.Expect)))
	}
	s.checkStartOrder()
}

// findPartialQueue returns a queue that affects the job and that the policy describes only in part, or nil.
func findPartialQueue(evaluation *engine.JobEvaluation) *policy.Queue {
	for _, step := range evaluation.Steps {
		if step.Queue != nil && step.Queue.Partial {
			return step.Queue
		}
	}
	if cause := evaluation.StopReason(); cause != nil && cause.Queue != nil && cause.Queue.Partial {
		return cause.Queue
	}
	return nil
}

// checkAssertions adds a failure for the first of assertions that job, or a member of its array, violates. Otherwise it adds
// a failure if job has no assertions and cannot run, and a failure or a note if they hold only because its request is
// invalid.
func (s *scenario) checkAssertions(job *policy.TestJob, assertions []assertion) {
	members := s.observedByName[job.Name]
	for _, check := range assertions {
		for _, member := range members {
			if violation := check.findViolation(member); violation != "" {
				s.addJobFailure(member, check.source, fmt.Sprintf("expected %s %s, but it %s", member.displayName, check.expectation, violation))
				return
			}
		}
	}
	first := members[0]
	switch {
	case len(assertions) == 0 && !first.isRunnable():
		s.addJobFailure(first, job.Range, fmt.Sprintf("%s %s, so it takes no part in the test; if that is intended, add an expect block", first.displayName, first.describeOutcome()))
	case !first.hasInvalidRequest():
	case slices.ContainsFunc(assertions, func(check assertion) bool { return !check.isNegative }):
		s.addNote(getRequestRange(job), fmt.Sprintf("%s is rejected only because its request is invalid: %s", first.displayName, first.getReason().Message))
	default:
		s.addJobFailure(first, assertions[0].source, fmt.Sprintf("%s is rejected because its request is invalid, so the expectation tests nothing", first.displayName))
	}
}

// checkStartOrder adds a failure unless each job of the test's order key starts strictly before the next. An array starts
// with its first member.
func (s *scenario) checkStartOrder() {
	order := s.Test.Order
	if len(order.Value) == 1 {
		s.addFailure(Failure{Range: order.Range, Message: "order needs at least two jobs"})
		return
	}
	var previous *observedJob
	for _, name := range order.Value {
		job := s.observedByName[string(name.Value)][0]
		if !job.isRunnable() {
			if !slices.ContainsFunc(s.Failures, func(failure Failure) bool { return failure.Evaluation == &job.evaluation }) {
				s.addJobFailure(job, name.Range, fmt.Sprintf("expected %s to start, but it %s", job.displayName, job.describeOutcome()))
			}
			return
		}
		if previous != nil && previous.simulated.Start >= job.simulated.Start {
			violation := "the cluster has capacity for both, and they start together"
			if delay := policy.Duration(previous.simulated.Start - job.simulated.Start); delay > 0 {
				violation = "it starts " + delay.FormatPolicySyntax() + " later"
			}
			s.addJobFailure(previous, name.Range, fmt.Sprintf("expected %s to start before %s, but %s", previous.displayName, job.displayName, violation))
			return
		}
		previous = job
	}
}

// addJobFailure adds the failure of the expectation at source, with job as evidence. For a simulated job that can run, it
// first repeats the simulation to record why the job waits.
func (s *scenario) addJobFailure(job *observedJob, source diag.Range, message string) {
	if job.simulated != nil && job.evaluation.IsRunnable() {
		options := s.options
		options.Why = s.workload[job.simulationIndex].ID
		job.simulated.Holds = s.Engine.Simulate(s.workload, options).Holds
	}
	s.addFailure(job.makeFailure(source, message))
}
