// Package verify runs a policy's test blocks. It evaluates a single job with the engine, simulates a
// test that has several jobs or depends on time, and proves a test about all jobs. It does so for each of the
// policy's targets, except that only Maui is simulated.
package verify

import (
	"cmp"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/coverage"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	slurmengine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Status is the verdict of a test. Only Passed is a success.
type Status string

// The statuses.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Unknown Status = "unknown" // no expectation fails, but some could not be checked
)

// Result is the result of one test.
type Result struct {
	Test        *policy.Test
	Failures    []Failure
	Limitations []diag.Related // what could not be checked, and why
	Notes       []diag.Related // information that does not affect the status
}

// Failure is an expectation that does not hold.
type Failure struct {
	Range        diag.Range // of the expectation
	Message      string
	Evaluation   *engine.JobEvaluation  // of the job that violates it, if there is one
	SimulatedJob *SimulatedJob          // of that job, if the test was simulated
	SlurmJob     *slurmprove.Evaluation // replaces Evaluation for a failure on Slurm
}

// SimulatedJob is the result of one job in a simulation.
type SimulatedJob struct {
	Submit int64 // Unix time
	schedule.Outcome
	Holds  []schedule.WaitInterval
	Reason *reason.Reason // why it never starts; nil if it starts
}

// Status returns the test's verdict.
func (r *Result) Status() Status {
	switch {
	case len(r.Failures) > 0:
		return Failed
	case len(r.Limitations) > 0:
		return Unknown
	}
	return Passed
}

func (r *Result) addFailure(failure Failure) { r.Failures = append(r.Failures, failure) }

// addLimitation records that the test could not be checked completely, which makes its status Unknown unless it fails. A
// duplicate is ignored.
func (r *Result) addLimitation(source diag.Range, message string) {
	r.Limitations = appendUnique(r.Limitations, diag.Related{Range: source, Message: message})
}

// addVerdictLimitation adds a limitation, and returns true, if the job of evaluation meets a partly described queue, or if its
// verdict is unknown: because of a setting of pbs_server or, if dependsOnMaui is true, for any reason. source is the range to
// report if the reason has none.
func (r *Result) addVerdictLimitation(evaluation *engine.JobEvaluation, dependsOnMaui bool, source diag.Range) (isAdded bool) {
	if queue := findPartialQueue(evaluation); queue != nil {
		r.addLimitation(queue.Range, "only part of this queue's settings is known")
		return true
	}
	cause := evaluation.Uncertainty
	if cause == nil || cause.Code != reason.UnsupportedAdmission && !dependsOnMaui {
		return false
	}
	r.addLimitation(cause.Range.Or(source), cause.Message)
	return true
}

// addNote records a remark that does not affect the status. A duplicate is ignored.
func (r *Result) addNote(source diag.Range, message string) {
	r.Notes = appendUnique(r.Notes, diag.Related{Range: source, Message: message})
}

func appendUnique(list []diag.Related, item diag.Related) []diag.Related {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Requests has the request of each job of some tests. compile.ReadTestRequests builds it.
type Requests = map[*policy.TestJob]slurm.TestRequest

// Runner runs the tests of one policy. Like an Engine, it is not safe for concurrent use.
type Runner struct {
	Engine *engine.Engine
	Slurm  *slurmengine.Engine // nil unless the policy targets Slurm

	intent              *policy.Intent
	requests            Requests
	unsupportedSettings []coverage.UnsupportedSetting // by the simulator

	prover       *prove.Prover // created on first use
	proofByQuery map[string]*prove.Proof
	nodesByClass map[string]*bitset.BitSet

	// What the tests have exercised, for ComputeCoverage. A proof counts only if its test names queues.
	coveredJobs          []*observedJob
	coveredProofs        map[*prove.Proof]bool
	queuesCoveredOnSlurm map[string]bool
}

// New returns a Runner for a policy and the clusters that it lowers to. slurmCluster is nil unless it targets Slurm.
func New(intent *policy.Intent, cluster *policy.Cluster, slurmCluster *slurm.Cluster, requests Requests) *Runner {
	runner := &Runner{
		Engine:               engine.New(cluster),
		intent:               intent,
		requests:             requests,
		unsupportedSettings:  coverage.ListUnsupported(cluster, schema.Simulation),
		proofByQuery:         map[string]*prove.Proof{},
		nodesByClass:         map[string]*bitset.BitSet{},
		coveredProofs:        map[*prove.Proof]bool{},
		queuesCoveredOnSlurm: map[string]bool{},
	}
	if slurmCluster != nil {
		runner.Slurm = slurmengine.New(slurmCluster)
	}
	return runner
}

// Run runs one test on each target of the policy. A test with an sbatch request runs on Slurm only.
func (r *Runner) Run(test *policy.Test) *Result {
	result := &Result{Test: test}
	runsOnTorque := r.intent.HasTarget(policy.TorqueTarget) && !r.hasSbatchRequest(test)
	if runsOnTorque {
		r.runOnTorque(result)
	}
	if r.Slurm != nil {
		r.runOnSlurm(result, !runsOnTorque)
	}
	return result
}

func (r *Runner) hasSbatchRequest(test *policy.Test) bool {
	return slices.ContainsFunc(test.Jobs, func(job *policy.TestJob) bool { return r.requests[job].Sbatch != nil })
}

// runOnTorque runs result.Test on Torque and Maui, or adds a limitation if it needs a component that the policy does
// not describe.
func (r *Runner) runOnTorque(result *Result) {
	switch test := result.Test; {
	case !r.Engine.Maui.Cluster.LoadedComponents.Has(getRequiredComponents(test)):
		result.addLimitation(r.intent.Site.Unmanaged.Range.Or(test.Range), "the test depends on a part of the site that the policy does not describe")
	case test.All != nil:
		r.runAllJobsTest(result)
	default:
		r.runScenario(result)
	}
}

// getRequiredComponents returns the components of a cluster that must be loaded to run test.
func getRequiredComponents(test *policy.Test) policy.ComponentSet {
	dependsOnMaui := func(expectation policy.Expectation) bool {
		return expectation.Runnable.IsSet || expectation.RunsOn.IsSet || expectation.NeverOn.IsSet || expectation.Hosts.IsSet
	}
	components := policy.ServerComponent
	if dependsOnMaui(test.Expect) || test.All == nil && (needsSimulation(test) || dependsOnMaui(test.Jobs[0].Expect)) {
		components |= policy.NodesComponent | policy.MauiComponent
	}
	if test.All != nil && !test.All.Queues.IsSet {
		components |= policy.CompleteServerComponent
	}
	return components
}

// EvaluateSingleJob evaluates the only job of test on an empty Torque and Maui cluster. isSingleJob is false for a test that
// needs a simulation or a proof, or that has an sbatch request.
func (r *Runner) EvaluateSingleJob(test *policy.Test) (evaluation engine.JobEvaluation, isSingleJob bool) {
	if test.All != nil || needsSimulation(test) || r.hasSbatchRequest(test) {
		return engine.JobEvaluation{}, false
	}
	return r.Engine.Explain(r.makeRequest(test.Jobs[0])), true
}

// makeRequest returns the job's qsub request with its submitter.
func (r *Runner) makeRequest(job *policy.TestJob) *policy.Request {
	request := *r.requests[job].Qsub
	request.Identity = makeIdentity(job)
	return &request
}

// makeIdentity returns the job's submitter. An omitted user or group becomes space.UnlistedSubmitter, because an empty name
// would pass every ACL.
func makeIdentity(job *policy.TestJob) policy.Identity {
	return policy.Identity{
		User:   cmp.Or(string(job.User.Value), space.UnlistedSubmitter),
		Groups: append([]string{cmp.Or(string(job.Group.Value), space.UnlistedSubmitter)}, toStrings(job.OtherGroups)...),
	}
}

// toStrings returns the values of names. The result is nil if and only if names is unset.
func toStrings(names policy.Names) []string {
	if !names.IsSet {
		return nil
	}
	values := make([]string, len(names.Value))
	for i, name := range names.Value {
		values[i] = string(name.Value)
	}
	return values
}
