package policy

import "github.com/qpolicy/qpolicy/lang/diag"

// Test is a policy's test block. It has Jobs, or All.
type Test struct {
	Name   string
	Range  diag.Range
	Time   Optional[Duration] // when it begins, from the start of Sunday
	Date   Optional[DateTime] // when it begins, if time is a date; Time is then set too
	Down   Optional[List]     // hosts
	Jobs   []*TestJob         // a single job has no name
	Order  Names              // of the jobs' starts
	All    *AllJobs
	Expect Expectation // of every job
}

// TestJob is one submission.
type TestJob struct {
	Name           string
	Range          diag.Range
	Submit         Optional[Text] // qsub's arguments
	Sbatch         Optional[Text] // sbatch's arguments, in place of Submit
	Script         Optional[Text] // relative to the directory of the policy file
	User, Group    Optional[Text]
	OtherGroups    Names
	After, Runtime Optional[Duration]
	Expect         Expectation // in addition to the test's
}

// AllJobs selects the requests that a test proves a property of. An unset field selects everything.
type AllJobs struct {
	Range                     diag.Range
	Queues, Users, Groups     Names // Queues are those submitted to
	ExceptUsers, ExceptGroups Names
}

// Expectation is the expected result of a job. With AllJobs, every field except Rejected applies only to accepted
// jobs.
type Expectation struct {
	Queue              Optional[Text]
	Rejected, Runnable Optional[Bool]
	RunsOn, NeverOn    Names // node classes
	Hosts              Optional[List]
	StartsWithin       Optional[Duration]
	StartsAfter        Optional[Duration] // the minimum queue time
	Preempted          Optional[Bool]
}
