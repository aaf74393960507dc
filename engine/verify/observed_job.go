package verify

import (
	"fmt"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/reason"
	slurmengine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// observedJob is the result of one job, against which assertions are checked.
type observedJob struct {
	displayName string
	evaluation  engine.JobEvaluation // zero for a job on Slurm

	slurmJob   *slurmprove.Evaluation // nil for a job on Torque
	slurmQueue string                 // the policy's name for the partition of an accepted job

	// feasibleNodes holds the nodes on which the job can run. hostNodes holds those that the hosts key
	// checks: the same set, or else the nodes allocated in a simulation. Both are nil if it never runs.
	feasibleNodes, hostNodes *bitset.BitSet

	simulated       *SimulatedJob // nil unless the test was simulated
	simulationIndex int
	downNodesSuffix string // such as " with n1 down"; empty if no node is down
}

// newObservedJob returns the result of a job that is alone on an empty cluster.
func newObservedJob(displayName string, evaluation engine.JobEvaluation) *observedJob {
	return &observedJob{displayName: displayName, evaluation: evaluation, feasibleNodes: evaluation.Nodes, hostNodes: evaluation.Nodes}
}

func (j *observedJob) isAccepted() bool {
	if j.slurmJob != nil {
		return j.slurmJob.IsAccepted()
	}
	return j.evaluation.IsAccepted()
}

// findFinalQueue returns the queue in which the job runs or waits, or "" if there is none. For a job on Slurm it is the
// policy's name for the partition.
func (j *observedJob) findFinalQueue() string {
	if j.slurmJob == nil && (j.evaluation.Status == torque.Queued || j.evaluation.Status == torque.Waiting) {
		return j.evaluation.Queue.Name
	}
	return j.slurmQueue
}

// getReason returns why the job does not run on an empty cluster. It disregards the result of a simulation.
func (j *observedJob) getReason() reason.Reason {
	if j.slurmJob != nil {
		return j.slurmJob.Reason
	}
	return j.evaluation.Reason()
}

// makeFailure returns the failure of the expectation at source, with the job's evaluation as evidence.
func (j *observedJob) makeFailure(source diag.Range, message string) Failure {
	if j.slurmJob != nil {
		return Failure{Range: source, Message: message, SlurmJob: j.slurmJob}
	}
	return Failure{Range: source, Message: message, Evaluation: &j.evaluation, SimulatedJob: j.simulated}
}

// isRunnable reports whether the job can run and, if the test was simulated, whether it started.
func (j *observedJob) isRunnable() bool {
	if j.slurmJob != nil {
		return j.slurmJob.Outcome == slurmengine.Runs
	}
	return j.evaluation.IsRunnable() && (j.simulated == nil || j.simulated.Reason == nil)
}

// getWaitTime returns the time from the job's submission to its last start. The job must have run in a simulation.
func (j *observedJob) getWaitTime() policy.Duration {
	return policy.Duration(j.simulated.Start - j.simulated.Submit)
}

// describeOutcome returns what happens to the job, as a clause that can follow its name, such as "never starts".
func (j *observedJob) describeOutcome() string {
	switch {
	case j.slurmJob != nil && j.isRunnable():
		return fmt.Sprintf("can run in partition %q", j.slurmJob.Partition.Name)
	case j.slurmJob != nil:
		return "is " + j.slurmJob.FormatOutcome()
	}
	if j.evaluation.IsRunnable() && !j.isRunnable() {
		return "never starts" + j.downNodesSuffix
	}
	return "is " + j.evaluation.FormatOutcome()
}

// hasInvalidRequest reports whether the job is rejected for a syntax error or an unknown queue, and not by the policy.
func (j *observedJob) hasInvalidRequest() bool {
	code := j.getReason().Code
	return code == reason.InvalidRequest || code == reason.UnknownQueue
}
