// Package job holds the rules about job scripts with #SBATCH directives.
package job

import (
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/compile/sbatch"
	"github.com/qpolicy/qpolicy/engine/reason"
	slurmengine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Rules returns the rules of this package, in the order of the manual.
func Rules() []*lint.Rule { return []*lint.Rule{jobCannotRun, directiveRefused, directiveIgnored} }

var jobCannotRun = &lint.Rule{
	Name:       "sbatch-job-cannot-run",
	Severity:   diag.Error,
	Summary:    "A job script among the inputs is rejected by Slurm, or is accepted and pends for ever.",
	Effect:     "The finding says which. It holds for every user that has an association; `AllowGroups` is not applied.",
	Fix:        "Change the request, or the setting that blocks it.",
	Bad:        lint.Example{Sbatch: "#!/bin/sh\n#SBATCH --mem=32G"},
	Good:       lint.Example{Sbatch: "#!/bin/sh\n#SBATCH --mem=29G"},
	Schedulers: lint.Slurm,
	NeedsSlurm: slurm.SlurmConf,
	Run: func(p *lint.Pass) {
		for _, script := range p.SlurmScripts {
			verdict := evaluateScript(p, script)
			if len(script.Errors) > 0 || verdict.Outcome == slurmengine.Runs || verdict.Outcome == slurmengine.Unknown {
				continue // the statement log has the errors, and ListLimitations the unknown verdicts
			}
			cause := verdict.Reason
			finding := diag.Finding{
				Range: cause.RequestRange.Or(script.Range), Message: "this job is " + verdict.FormatOutcome(),
				Label: cause.Message, Help: cause.Help, Witness: script.String(),
			}
			if cause.Code == reason.NodesDown || cause.Code == reason.QueueNotStarted {
				finding.Severity = diag.Warning // an outage is usually temporary
			}
			p.Report(lint.AddRelated(finding, cause.Range, probe.BlockingSettingNote))
		}
	},
}

var directiveRefused = &lint.Rule{
	Name:       sbatch.RuleRefused,
	Severity:   diag.Error,
	Summary:    "`sbatch` refuses a job script, or one of its `#SBATCH` directives.",
	Effect:     "The job is not submitted. An option that a SPANK plugin could add is a warning.",
	Fix:        "Correct the option or its value.",
	Bad:        lint.Example{Sbatch: "#!/bin/sh\n#SBATCH --mem=1.5G"},
	Good:       lint.Example{Sbatch: "#!/bin/sh\n#SBATCH --mem=1536M"},
	Schedulers: lint.Slurm,
}

var directiveIgnored = &lint.Rule{
	Name:       sbatch.RuleIgnored,
	Severity:   diag.Warning,
	Summary:    "`sbatch` reads an `#SBATCH` line as a comment: it follows a command, is indented, or is in lower case.",
	Effect:     "The job gets the default in place of what the line requests.",
	Fix:        "Start the line with `#SBATCH`, above the first command.",
	Bad:        lint.Example{Sbatch: "#!/bin/sh\nset -e\n#SBATCH --time=4:00:00"},
	Good:       lint.Example{Sbatch: "#!/bin/sh\n#SBATCH --time=4:00:00\nset -e"},
	Schedulers: lint.Slurm,
}

// evaluateScript returns the verdict on script for an unknown submitter, as if the job were not held. If the job fails, it
// tries each user of the database but root, since some have another default QOS or higher limits, and returns the first verdict
// that is Runs or Unknown. If no user has one, it returns the unknown submitter's verdict.
func evaluateScript(p *lint.Pass, script *slurm.Request) slurmengine.Verdict {
	request := *script
	request.Held = false
	verdict := p.SlurmEngine().Evaluate(&request)
	if verdict.Outcome == slurmengine.Runs || verdict.Outcome == slurmengine.Unknown {
		return verdict
	}
	for _, user := range p.Slurm.Database.Users {
		if user.Name == "root" {
			continue
		}
		request.User = user.Name
		if other := p.SlurmEngine().Evaluate(&request); other.Outcome == slurmengine.Runs || other.Outcome == slurmengine.Unknown {
			return other
		}
	}
	return verdict
}

// ListLimitations returns, for each job script whose verdict is unknown, the input that makes it so.
func ListLimitations(p *lint.Pass) (limitations []diag.Related) {
	for _, script := range p.SlurmScripts {
		if verdict := evaluateScript(p, script); verdict.Outcome == slurmengine.Unknown {
			cause := verdict.Reason
			limitations = append(limitations, diag.Related{Range: cause.Range.Or(cause.RequestRange).Or(script.Range), Message: cause.Message})
		}
	}
	return limitations
}
