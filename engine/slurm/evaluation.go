package slurm

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/engine/slurm/limits"
	"github.com/qpolicy/qpolicy/engine/slurm/selection"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// requestContext is what all parts of one evaluation share: the cluster, the assumed behaviour of its release, a copy
// of the request, and the first input that makes the verdict unknown.
type requestContext struct {
	*Engine
	behavior    config.Behavior
	request     slurm.Request
	uncertainty *reason.Reason // nil while the verdict is certain
	// assumesOutages keeps the job off the nodes whose shape has a PossibleOutage.
	assumesOutages bool
}

// evaluation takes one request through submission and scheduling.
type evaluation struct {
	*requestContext
	size        size
	credentials credentials
	verdict     Verdict

	constraint, prefer selection.Constraint
	partitions         []*config.Partition
	licenses           slurm.TRES
	time               limits.Usage // only the time limit is set
	examinedCount      int          // the number of partitions before the one of listDenial; all without it
	listDenial         *refusal     // of the first partition of a list that denies access, without EnforcePartLimits
	isQueued           bool         // submission has succeeded
}

func newEvaluation(engine *Engine, request *slurm.Request, behavior config.Behavior) *evaluation {
	shared := &requestContext{Engine: engine, behavior: behavior, request: *request}
	return &evaluation{requestContext: shared, size: size{requestContext: shared}, credentials: credentials{requestContext: shared}}
}

// refusal is why a request is rejected, or why it does not start in one partition.
type refusal struct {
	reason.Reason
	slurmError, slurmReason string // see Verdict.SlurmError and Verdict.SlurmReason
	partition               *config.Partition
}

// newRefusal returns a refusal with a formatted message. slurmError is the text that sbatch prints, and source the
// deciding setting; either may be empty.
func newRefusal(slurmError string, code reason.Code, source diag.Range, format string, args ...any) *refusal {
	return &refusal{slurmError: slurmError, Code: code, Range: source, Message: fmt.Sprintf(format, args...)}
}

// forOption sets r.Resource to name, the sbatch option or the key of optionsByResource that is at fault, and returns r.
func (r *refusal) forOption(name string) *refusal {
	r.Resource = name
	return r
}

// noteUncertainty makes the final verdict Unknown because of cause, unless cause is nil. Only the first cause is kept.
func (c *requestContext) noteUncertainty(cause *reason.Reason) {
	if c.uncertainty == nil {
		c.uncertainty = cause
	}
}

// noteUnsupportedOption makes the final verdict Unknown because of the sbatch option with the given long name, unless
// an earlier cause is noted.
func (c *requestContext) noteUnsupportedOption(name, message string) {
	c.noteUncertainty(&reason.Reason{Code: reason.UnsupportedRequest, RequestRange: c.request.Options.GetRange(name), Message: message})
}

// hasOwnMemory reports whether the request has --mem or --mem-per-cpu.
func (c *requestContext) hasOwnMemory() bool {
	return c.request.Memory.Basis == slurm.PerNode || c.request.Memory.Basis == slurm.PerCPU
}

// decideVerdict takes the request through sbatch, submission and scheduling, and returns its verdict under e.behavior.
// Call it once.
func (e *evaluation) decideVerdict() Verdict {
	for _, step := range submissionSteps {
		if refused := step(e); refused != nil {
			e.recordRefusal(Rejected, refused)
			break
		}
	}
	if e.verdict.Outcome != Rejected {
		e.scheduleJob()
	}
	e.verdict.Presumed = e.verdict.Outcome
	if e.uncertainty != nil {
		e.verdict.MarkUnknown(e.uncertainty)
	}
	return e.verdict
}

// submissionSteps are the checks of sbatch and slurmctld, in the order in which they reject a request.
var submissionSteps = []func(*evaluation) *refusal{
	(*evaluation).checkOptions,
	(*evaluation).applySubmitPlugins,
	(*evaluation).parseFeatures,
	(*evaluation).checkArray,
	(*evaluation).checkNodeNames,
	(*evaluation).resolvePartitions,
	(*evaluation).resolveCredentials,
	(*evaluation).checkPartitionAccess,
	(*evaluation).applyPartitionDefaults,
	(*evaluation).checkMemoryMaximum,
	(*evaluation).resolveLicenses,
	(*evaluation).checkGresSupport,
	(*evaluation).checkSubmissionLimits,
	(*evaluation).checkNodeCounts,
	(*evaluation).checkFeasibility,
}

// optionsByResource has the options that can set each Reason.Resource that is not itself an option.
var optionsByResource = map[string][]string{
	"cpus": {"cpus-per-task", "ntasks-per-node", "ntasks", "cpus-per-gpu", "mincpus", "exclusive"}, "cpu": {"cpus-per-task", "ntasks-per-node", "ntasks", "exclusive"},
	"memory": {"mem", "mem-per-cpu", "mem-per-gpu"}, "mem": {"mem", "mem-per-cpu", "mem-per-gpu"},
	"node": {"nodes"}, "gres": {"gres", "gpus", "gpus-per-node", "gpus-per-task"}, "license": {"licenses"},
}

// recordRefusal stores in e.verdict the outcome, which is Rejected or Pends, with the reason and the partition of refused and
// the range of the option at fault. If the job has noPartitionMinNodes because the first partition of its list denies access,
// that denial replaces the reason in refused.
func (e *evaluation) recordRefusal(outcome Outcome, refused *refusal) {
	if e.listDenial != nil && e.examinedCount == 0 && e.size.minNodes == noPartitionMinNodes {
		refused.Reason = e.listDenial.Reason
		refused.Message += ", and slurmctld then gives a job whose list starts with it an impossible node count"
	}
	v := &e.verdict
	v.Outcome = outcome
	v.Reason = refused.Reason
	v.SlurmReason = refused.slurmReason
	if outcome == Rejected {
		v.SlurmError = refused.slurmError
	} else {
		v.SlurmReason = cmp.Or(refused.slurmReason, "Resources")
	}
	v.Partition = cmp.Or(refused.partition, v.Partition)
	resource, _, _ := strings.Cut(refused.Resource, "/")
	v.Reason.RequestRange = v.Reason.RequestRange.Or(e.request.Options.GetRange(resource))
	for _, name := range optionsByResource[resource] {
		v.Reason.RequestRange = v.Reason.RequestRange.Or(e.request.Options.GetRange(name))
	}
}
