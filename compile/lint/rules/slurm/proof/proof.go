// Package proof holds the rules about Slurm's verdict on all requests. Each witness has the engine's verdict.
package proof

import (
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Rules returns the rules of this package, in the order of the manual.
func Rules() []*lint.Rule {
	return []*lint.Rule{
		partitionRunsNothing, qosRunsNothing, associationRunsNothing,
		defaultJobBlocked, plainSbatchRefused,
		partitionLimitsNotEnforced, limitWithoutDenyOnLimit, acceptedJobPends,
		hardwareUnreachable,
	}
}

// ListLimitations returns the inputs because of which the proofs are incomplete. Call it after the rules have run,
// because their searches record the limitations.
func ListLimitations(p *lint.Pass) []diag.Related {
	if !p.Slurm.LoadedFiles.Has(slurm.SlurmConf) {
		return nil
	}
	s := searcherAnalysis.Get(p)
	if s.RemainingBudget <= 0 {
		return append(s.limitations, diag.Related{Message: "there are too many classes of sbatch request and submitter to check them all"})
	}
	return s.limitations
}
