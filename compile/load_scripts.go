package compile

import (
	"github.com/qpolicy/qpolicy/compile/sbatch"
	"github.com/qpolicy/qpolicy/compile/source"
	sbatchsyntax "github.com/qpolicy/qpolicy/lang/sbatch"
)

// ReasonNeedsSlurm is why a site without Slurm skips a job script.
const ReasonNeedsSlurm = "a job script for Slurm, which needs slurm.conf or a policy that targets Slurm"

// readSlurmScripts parses the job scripts among inputs that have #SBATCH directives, and on a native Slurm site every
// job script, into site.SlurmScripts. A site without Slurm lists in site.Skipped the scripts that have no #PBS
// directive.
func (site *Site) readSlurmScripts(inputs []source.Input) {
	for _, input := range inputs {
		switch isForBoth := input.Type == source.Script && (site.IsNativeSlurm() || sbatchsyntax.HasDirective(input.File.Text)); {
		case site.Slurm != nil && (isForBoth || input.Type == source.SlurmScript):
			site.SlurmScripts = append(site.SlurmScripts, sbatch.ParseScript(input.File, &site.StatementLog))
		case input.Type == source.SlurmScript:
			site.Skipped = append(site.Skipped, input.ListSkips(ReasonNeedsSlurm)...)
		}
	}
}
