package typecheck

import (
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/internal/valuetype"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
)

// bindTestKeys returns the keys of a test block. It binds the test's own submit, user and so on to test.Jobs[0], and
// each job block appends to test.Jobs.
func bindTestKeys(test *policy.Test) []Key {
	return append(bindSubmissionKeys(test.Jobs[0]),
		newTestTimeKey(test),
		newHostsKey("down", &test.Down, "the hosts that are down"),
		newBlockKey("expect", "the expected result of every job", func() []Key {
			return append(bindExpectKeys(&test.Expect), newListKey("order", &test.Order, valuetype.NewName(naming.Block), "the order in which the jobs start"))
		}),
		Key{
			Name: "job", Doc: "one of several jobs", IsNamed: true,
			ListKeys: func() []Key { return bindJobKeys(&policy.TestJob{}) },
			clear:    func() { test.Jobs = test.Jobs[:1] },
			read: func(c *checker, item *lang.Item) {
				job := &policy.TestJob{Name: item.Name.Text, Range: item.Range}
				test.Jobs = append(test.Jobs, job)
				c.CheckName(naming.Block, *item.Name)
				c.readItems("job", bindJobKeys(job), item.Items)
			},
		},
		Key{
			Name: "all_jobs", Doc: "makes the test a statement about every possible request",
			ListKeys: func() []Key { return bindAllJobsKeys(&policy.AllJobs{}) },
			clear:    func() { test.All = nil },
			read: func(c *checker, item *lang.Item) {
				if test.All == nil {
					test.All = &policy.AllJobs{Range: item.Range}
				}
				c.readItems("all_jobs", bindAllJobsKeys(test.All), item.Items)
			},
		})
}

// bindSubmissionKeys returns the keys that a test and its job blocks share, such as submit and user, bound to the
// fields of job.
func bindSubmissionKeys(job *policy.TestJob) []Key {
	return []Key{
		newScalarKey("submit", &job.Submit, valuetype.String, "qsub's arguments"),
		newScalarKey("sbatch", &job.Sbatch, valuetype.String, "sbatch's arguments, in place of submit; the test then runs on Slurm only"),
		newScalarKey("script", &job.Script, valuetype.String, "a job script, relative to the directory of this file"),
		newScalarKey("user", &job.User, valuetype.NewName(naming.User), "who submits"),
		newScalarKey("group", &job.Group, valuetype.NewName(naming.Group), "the user's primary group"),
		newListKey("groups", &job.OtherGroups, valuetype.NewName(naming.Group), "the user's other groups"),
		newScalarKey("runtime", &job.Runtime, valuetype.PositiveDuration, "how long it runs; its walltime by default"),
	}
}

// bindJobKeys returns the keys of a test's job block, bound to the fields of job.
func bindJobKeys(job *policy.TestJob) []Key {
	return append(bindSubmissionKeys(job),
		newScalarKey("after", &job.After, valuetype.AnyDuration, "when it is submitted, from the start of the test"),
		newBlockKey("expect", "its expected result", func() []Key { return bindExpectKeys(&job.Expect) }))
}

// bindAllJobsKeys returns the keys of a test's all_jobs block, bound to the fields of filter.
func bindAllJobsKeys(filter *policy.AllJobs) []Key {
	return []Key{
		newListKey("queues", &filter.Queues, valuetype.NewReference("queue", "route"), "only jobs submitted to these"),
		newListKey("users", &filter.Users, valuetype.NewName(naming.User), "only jobs of these users"),
		newListKey("groups", &filter.Groups, valuetype.NewName(naming.Group), "only jobs of members of these groups"),
		newListKey("except_users", &filter.ExceptUsers, valuetype.NewName(naming.User), "not jobs of these users"),
		newListKey("except_groups", &filter.ExceptGroups, valuetype.NewName(naming.Group), "not jobs of members of these groups"),
	}
}

// bindExpectKeys returns the keys of an expect block, except order, bound to the fields of expectation.
func bindExpectKeys(expectation *policy.Expectation) []Key {
	return []Key{
		newScalarKey("queue", &expectation.Queue, valuetype.NewReference("queue", "route"), "its final queue"),
		newScalarKey("rejected", &expectation.Rejected, valuetype.Boolean, "whether qsub rejects it"),
		newScalarKey("runnable", &expectation.Runnable, valuetype.Boolean, "whether it can ever start"),
		newListKey("runs_on", &expectation.RunsOn, valuetype.NewReference("nodes"), "it can run, and only on these classes"),
		newListKey("never_on", &expectation.NeverOn, valuetype.NewReference("nodes"), "it cannot run on these classes"),
		newHostsKey("hosts", &expectation.Hosts, "it can run, and only on these hosts; with several jobs or a time, it is given only these"),
		newScalarKey("starts_within", &expectation.StartsWithin, valuetype.AnyDuration, "its maximum queue time"),
		newScalarKey("starts_after", &expectation.StartsAfter, valuetype.AnyDuration, "its minimum queue time"),
		newScalarKey("preempted", &expectation.Preempted, valuetype.Boolean, "whether it is requeued for another job"),
	}
}

// newTestTimeKey returns the time key of a test: a time of the week, or a date, which also sets the time of the week.
func newTestTimeKey(test *policy.Test) Key {
	key := newScalarKey("time", &test.Time, valuetype.WeekTime, `when the test begins: "fri 18:00" or "2035-03-05 08:00"`)
	weekTimeKey := key
	dateKey := newScalarKey("time", &test.Date, valuetype.DateTime, "")
	key.clear = func() {
		weekTimeKey.clear()
		dateKey.clear()
	}
	key.read = func(c *checker, item *lang.Item) {
		dateKey.clear()
		if terms := item.Value.Terms; len(terms) != 1 || terms[0].Text == "" || !scan.IsDigits(terms[0].Text[:1]) {
			weekTimeKey.read(c, item)
			return
		}
		dateKey.read(c, item)
		test.Time = policy.NewOptional(test.Date.Value.GetWeekTime(), item.Range)
	}
	key.unparse = func() []*OutputNode {
		if test.Date.IsSet {
			return dateKey.unparse()
		}
		return weekTimeKey.unparse()
	}
	return key
}
