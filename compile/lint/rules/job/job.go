// Package job holds the rules about job scripts and default requests: directives that qsub rejects or
// skips, jobs that can never run, and resources that Maui ignores or misreads.
package job

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Rules returns the rules of this package, in the order of the manual.
func Rules() []*lint.Rule {
	return slices.Concat([]*lint.Rule{
		jobCannotRun, jobNeedsUnavailableNodes, resourceNotRead, ncpusMisread, nodesMisread, nodesPacked, multiPartRequestsHeld, qsubInsideJobRefused,
	}, directiveRules)
}

var jobCannotRun = &lint.Rule{
	Name:               "job-cannot-run",
	Severity:           diag.Error,
	Summary:            "A job script among the inputs is rejected, or is accepted and never starts.",
	Effect:             "The finding says which. The submitting user is unknown, so no ACL is applied.",
	Fix:                "Change the request, or the setting that blocks it.",
	Bad:                lint.Example{Job: "#PBS -l nodes=5:ppn=8:ib"},
	Good:               lint.Example{Job: "#PBS -l nodes=4:ppn=8:ib"},
	Schedulers:         lint.Torque,
	CarriesOverToSlurm: true,
	Needs:              policy.CompleteServerComponent,
	Run: func(p *lint.Pass) {
		// The statement log reports an invalid directive, and a job with -h or -a waits on purpose.
		exemptCodes := []reason.Code{reason.InvalidRequest, reason.HeldInRoute, reason.DeferredInRoute}
		for _, script := range p.Scripts {
			evaluation := probe.EvaluateRequest(p, script)
			if evaluation.IsRunnable() || evaluation.Status == torque.Forwarded || slices.Contains(exemptCodes, evaluation.StopCode()) {
				continue
			}
			finding := probe.NewBlockedJobFinding("this job is "+evaluation.FormatOutcome(), evaluation)
			finding.Witness = script.String()
			if !evaluation.IsSchedulable() {
				finding.Related = append(finding.Related, listDestinationRejections(evaluation)...)
			}
			p.Report(probe.ApplyUncertainty(finding, evaluation))
		}
	},
}

// listDestinationRejections returns a related location for each routing destination that rejects the job, at the setting that
// rejects it. It omits the rejection that finally stops the job.
func listDestinationRejections(evaluation *engine.JobEvaluation) []diag.Related {
	var rejections []diag.Related
	for _, step := range evaluation.Steps {
		if step.Kind == torque.Refused && *step.StopReason() != *evaluation.StopReason() {
			rejections = append(rejections, diag.Related{Range: step.StopReason().Range.Or(step.Range), Message: step.String()})
		}
	}
	return rejections
}
