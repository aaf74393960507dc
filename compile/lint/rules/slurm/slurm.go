// Package slurm is the registry of the rules on Slurm's model. The rules are in its subpackages, one for each subject.
package slurm

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/accounting"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/daemon"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/gres"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/job"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/nodes"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/partition"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/proof"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/scheduling"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/syntax"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/topology"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// Rules returns the rules on Slurm's model, in the order of the manual.
func Rules() []*lint.Rule {
	return slices.Concat(
		syntax.Rules(),
		daemon.Rules(),
		nodes.Rules(),
		gres.Rules(),
		topology.Rules(),
		partition.Rules(),
		scheduling.Rules(),
		accounting.Rules(),
		proof.Rules(),
		job.Rules(),
	)
}

// ListLimitations returns the inputs because of which the rules may miss a job that never starts.
func ListLimitations(p *lint.Pass) []diag.Related {
	return slices.Concat(p.Slurm.Unsupported, proof.ListLimitations(p), job.ListLimitations(p))
}
