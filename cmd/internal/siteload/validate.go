package siteload

import (
	"errors"
	"fmt"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/emit/report/check"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// ErrInvalidSite reports that a site has error-level findings, which are printed already.
var ErrInvalidSite = errors.New("the site has errors")

// errSlurmOnly prevents deploying a Slurm-only policy to a Torque cluster.
var errSlurmOnly = errors.New(`the policy's only target is Slurm, so it is not checked for Torque and Maui: use "build --target slurm", or add torque to its targets`)

// LoadValidated reads a site for deployment to a Torque cluster, and validates it with ValidateForTorque.
func (l Loader) LoadValidated(paths []string, force bool) (*compile.Site, error) {
	site, err := l.LoadUnchecked(paths)
	if err != nil {
		return nil, err
	}
	return site, l.ValidateForTorque(site, force)
}

// ValidateForTorque fails for Slurm's native files and for a Slurm-only policy. Otherwise it calls RejectErrorFindings
// with the lint rules for Torque.
func (l Loader) ValidateForTorque(site *compile.Site, force bool) error {
	if err := site.CheckNotNativeSlurm(l.Command); err != nil {
		return err
	}
	if !site.RunsTorque() {
		return errSlurmOnly
	}
	return l.RejectErrorFindings(site, force, func() lint.Result { return rules.CheckForTorque(site) })
}

// RejectErrorFindings calls runRules and, if a finding is an error, prints the findings and returns ErrInvalidSite.
// force skips the rules if the site compiles. It also fails if the site was not read completely.
func (l Loader) RejectErrorFindings(site *compile.Site, force bool, runRules func() lint.Result) error {
	compiles := site.Findings.Count(diag.Error) == 0
	if force && compiles {
		return site.StatementLog.CheckComplete()
	}
	result := runRules()
	if result.Findings.Count(diag.Error) == 0 {
		return site.StatementLog.CheckComplete()
	}
	if err := check.WriteText(l.Stderr, result, false); err != nil {
		return err
	}
	if compiles {
		fmt.Fprintf(l.Stderr, "Nothing was done. Fix the errors, or run %s with --force.\n", l.Command)
	}
	return ErrInvalidSite
}
