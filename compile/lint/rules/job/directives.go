package job

import (
	"fmt"

	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// directiveRules document the findings that the job script reader logs. They hold on any Torque site.
var directiveRules = []*lint.Rule{
	{
		Name:       job.RuleScriptFormat,
		Severity:   diag.Error,
		Summary:    "A job script has CRLF line endings, a byte order mark, or non-ASCII bytes at its start.",
		Effect:     "qsub rejects the script.",
		Fix:        "Save it with LF line endings and no byte order mark.",
		Bad:        lint.Example{Job: "#!/bin/sh\r\n#PBS -l nodes=1\r\n", Whole: true},
		Good:       lint.Example{Job: "#!/bin/sh\n#PBS -l nodes=1\n", Whole: true},
		Schedulers: lint.Torque,
	},
	{
		Name:       job.RuleRefused,
		Severity:   diag.Error,
		Summary:    "A #PBS directive has an option or a value that qsub or pbs_server rejects.",
		Effect:     "The job is never accepted.",
		Fix:        "Correct the option. Sizes are integers, and times are HH:MM:SS.",
		Bad:        lint.Example{Job: "#PBS -l mem=1.5gb\n"},
		Good:       lint.Example{Job: "#PBS -l mem=1536mb\n"},
		Schedulers: lint.Torque,
		Run:        reportProxyUserOptions,
	},
	{
		Name:       job.RuleUnknownResource,
		Severity:   diag.Error,
		Summary:    "A #PBS -l directive requests a resource that Torque does not define.",
		Effect:     "Every execution queue rejects the job.",
		Fix:        "Correct the name. Names are case-sensitive, and ppn belongs inside nodes.",
		Bad:        lint.Example{Job: "#PBS -l nodes=1,ppn=4\n"},
		Good:       lint.Example{Job: "#PBS -l nodes=1:ppn=4\n"},
		Schedulers: lint.Torque,
	},
	{
		Name:       job.RuleIgnored,
		Severity:   diag.Error,
		Summary:    "qsub silently ignores a #PBS directive, or part of one.",
		Effect:     "The job is accepted without that request, and gets the queue's resources_default instead.",
		Fix:        "Put directives above the first command, with ASCII hyphens and no spaces inside a list.",
		Bad:        lint.Example{Job: "cd work\n#PBS -l walltime=00:10:00\n"},
		Good:       lint.Example{Job: "#PBS -l walltime=00:10:00\ncd work\n"},
		Schedulers: lint.Torque,
	},
	{
		Name:       job.RuleOverridden,
		Severity:   diag.Warning,
		Summary:    "A job script gives an option or a resource twice, or has an output path that -k or -j overrides.",
		Effect:     "qsub keeps the last value, without a message. A second -W depend= replaces the first. A path that -j overrides is a note.",
		Fix:        "Remove one directive, or join the dependencies with a comma.",
		Bad:        lint.Example{Job: "#PBS -W depend=afterok:11\n#PBS -W depend=afterok:12\n"},
		Good:       lint.Example{Job: "#PBS -W depend=afterok:11:12\n"},
		Schedulers: lint.Torque,
	},
	{
		Name:       job.RuleMissingUnit,
		Severity:   diag.Warning,
		Summary:    "A job script requests a size or a time that is implausibly small because it has no unit.",
		Effect:     "A plain number is bytes or seconds, and 48:00 is 48 minutes. The job is killed when it exceeds the request.",
		Fix:        "Write sizes with mb or gb, and times as HH:MM:SS.",
		Bad:        lint.Example{Job: "#PBS -l mem=16\n"},
		Good:       lint.Example{Job: "#PBS -l mem=16gb\n"},
		Schedulers: lint.Torque,
	},
	{
		Name:       job.RuleDependencyOnArray,
		Severity:   diag.Error,
		Summary:    "A job depends on a whole array with a type for single jobs, such as afterok.",
		Effect:     "pbs_server accepts the job, and does not release it when the array ends.",
		Fix:        "Use afterokarray, afternotokarray, afteranyarray or afterstartarray.",
		Bad:        lint.Example{Job: "#PBS -W depend=afterok:41[]\n"},
		Good:       lint.Example{Job: "#PBS -W depend=afterokarray:41[]\n"},
		Schedulers: lint.Torque,
	},
	{
		Name:       job.RulePBSProScript,
		Severity:   diag.Warning,
		Summary:    "A job script is written for PBS Pro.",
		Effect:     "Torque accepts select= and no daemon acts on it, so the job gets the queue's resources_default.nodes.",
		Fix:        "Request nodes=N:ppn=M.",
		Bad:        lint.Example{Job: "#PBS -l select=2:ncpus=8\n"},
		Good:       lint.Example{Job: "#PBS -l nodes=2:ppn=8\n"},
		Schedulers: lint.Torque,
	},
}

// reportProxyUserOptions reports a warning for each script with -P, whose validity depends on the submitter.
func reportProxyUserOptions(p *lint.Pass) {
	for _, script := range p.Scripts {
		if user := script.Options.Find("-P"); user != nil {
			p.Report(diag.Finding{
				Severity: diag.Warning,
				Range:    user.Range,
				Message:  fmt.Sprintf("-P submits the job as the user %q, and pbs_server allows that only to its managers", user.Value),
				Help:     "name a project with -A",
			})
		}
	}
}
