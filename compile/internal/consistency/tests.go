package consistency

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// checkAndResolveTest reports the inconsistencies of a test, and resolves test.Jobs. Jobs[0] holds the test's own
// submit, user and so on: it is the only job of a simple test, and otherwise is removed, and supplies the defaults of
// the other jobs.
func (c *Checker) checkAndResolveTest(test *policy.Test) {
	defaults := test.Jobs[0]
	namedJobs := test.Jobs[1:]
	submitsJobs := len(namedJobs) > 0 || defaults.Submit.IsSet || defaults.Sbatch.IsSet || defaults.Script.IsSet || defaults.User.IsSet || defaults.Group.IsSet || defaults.OtherGroups.IsSet
	switch {
	case test.All == nil:
	case submitsJobs:
		c.ReportError(errorlist.RuleConflict, test.All.Range, "select users and groups inside all_jobs", "a test has all_jobs or submits jobs, not both")
	case test.Expect.StartsWithin.IsSet:
		c.ReportError(errorlist.RuleConflict, test.Expect.StartsWithin.Range, "", "starts_within cannot be proved for all jobs")
	case test.Expect.StartsAfter.IsSet:
		c.ReportError(errorlist.RuleConflict, test.Expect.StartsAfter.Range, "", "starts_after cannot be proved for all jobs")
	case test.Expect.Preempted.IsSet:
		c.ReportError(errorlist.RuleConflict, test.Expect.Preempted.Range, "", "preemption cannot be proved for all jobs")
	}
	if test.All != nil || len(namedJobs) > 0 {
		test.Jobs = namedJobs
	}
	c.checkExpectation(test.Expect)
	hasExpectation := test.Order.IsSet || !isExpectationEmpty(test.Expect)
	definitions := map[string]diag.Range{}
	for _, job := range test.Jobs {
		applyJobDefaults(job, defaults)
		c.AddUniqueName(definitions, "job "+job.Name, job.Range)
		c.checkRequired(job.Submit.IsSet || job.Sbatch.IsSet || job.Script.IsSet, job.Range, "submit or script")
		c.checkExclusive(job.Submit.Range, job.Sbatch.Range, "a job has submit or sbatch, not both")
		if job.Sbatch.IsSet && !c.Intent.HasTarget(policy.SlurmTarget) {
			c.ReportError(errorlist.RuleConflict, job.Sbatch.Range, "add slurm to the cluster's targets", "sbatch needs a policy that targets Slurm")
		}
		c.checkExpectation(job.Expect)
		hasExpectation = hasExpectation || !isExpectationEmpty(job.Expect)
	}
	for _, name := range test.Order.Value {
		if !slices.ContainsFunc(namedJobs, func(job *policy.TestJob) bool { return job.Name == string(name.Value) }) {
			c.ReportError(errorlist.RuleUndefined, name.Range, "", "this test has no job %q", name.Value)
		}
	}
	c.checkRequired(hasExpectation, test.Range, "a non-empty expect block")
	c.CheckHostsExist(test.Down)
}

// applyJobDefaults fills the unset keys of job from defaults. A job that has submit or sbatch inherits neither.
func applyJobDefaults(job, defaults *policy.TestJob) {
	if !job.Submit.IsSet && !job.Sbatch.IsSet {
		job.Submit = defaults.Submit
		job.Sbatch = defaults.Sbatch
	}
	job.Script = job.Script.Or(defaults.Script)
	job.Runtime = job.Runtime.Or(defaults.Runtime)
	job.User = job.User.Or(defaults.User)
	job.Group = job.Group.Or(defaults.Group)
	job.OtherGroups = job.OtherGroups.Or(defaults.OtherGroups)
}

// checkExpectation reports undefined hosts and contradictory keys in an expect block.
func (c *Checker) checkExpectation(expectation policy.Expectation) {
	c.CheckHostsExist(expectation.Hosts)
	if expectation.StartsAfter.Value > expectation.StartsWithin.Value {
		c.checkExclusive(expectation.StartsWithin.Range, expectation.StartsAfter.Range, "starts_after exceeds starts_within")
	}
	if bool(expectation.Rejected.Value) && requiresAcceptance(expectation) {
		c.ReportError(errorlist.RuleConflict, expectation.Rejected.Range, "", "rejected = true conflicts with every other key of expect")
	}
}

// requiresAcceptance reports whether e has a key that applies only to accepted jobs.
func requiresAcceptance(e policy.Expectation) bool {
	return e.Queue.IsSet || e.Runnable.IsSet || e.RunsOn.IsSet || e.NeverOn.IsSet || e.Hosts.IsSet || e.StartsWithin.IsSet || e.StartsAfter.IsSet || e.Preempted.IsSet
}

func isExpectationEmpty(e policy.Expectation) bool {
	return !e.Rejected.IsSet && !requiresAcceptance(e)
}
