package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/build"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// buildSlurm converts site to Slurm, validates it and passes its files to writeOrCheck. After a write it prints the warnings
// and a summary of the migration. It fails for a site without nodes, and for the flags of the submit filter.
func (f *buildFlags) buildSlurm(cmd *cobra.Command, site *compile.Site) error {
	for _, flag := range []string{"filter", "filter-dir", "filter-binary"} {
		if cmd.Flags().Changed(flag) {
			return errors.New("--" + flag + " is for Torque's qsub, and this build is for Slurm")
		}
	}
	if site.Findings.Count(diag.Error) == 0 && site.Cluster.Nodes.Len() == 0 {
		return errors.New("slurm.conf lists every node, and this site has none: add its nodes file, or the output of pbsnodes -a")
	}
	site, err := site.WithSlurmTarget()
	if err != nil {
		return err
	}
	if err := newSiteLoader(cmd).RejectErrorFindings(site, f.force, func() lint.Result { return rules.CheckForSlurm(site) }); err != nil {
		return err
	}
	migration := site.Migration
	if err := f.writeOrCheck(cmd, build.ListSlurmFiles(migration)); err != nil || f.check {
		return err
	}
	for _, finding := range rules.ListInheritedErrors(site) {
		cmd.PrintErrln(format.SanitizeText(fmt.Sprintf("warning: carried over with its fault: %s: %s [%s]", finding.Range, finding.Message, finding.Rule)))
	}
	for _, statement := range site.StatementLog {
		if statement.Rule == slurmlog.RuleNotInRelease || statement.Rule == slurmlog.RuleDefunctKey {
			cmd.PrintErrln(format.SanitizeText(fmt.Sprintf("warning: %s: %s [%s]", statement.Range, statement.Message, statement.Rule)))
		}
	}
	cmd.PrintErrln(build.SummarizeMigration(migration, f.outputDirectory))
	if !site.Cluster.LoadedComponents.Has(policy.CompleteServerComponent | policy.MauiComponent) {
		cmd.PrintErrln("This is only part of a site: what its other files restrict is not restricted here.")
	}
	return nil
}
