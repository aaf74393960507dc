// Package build holds the checks of whether a policy or native Torque files can be built for Slurm.
package build

import (
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// CheckPolicy returns the findings of lowering a policy to Slurm, or nil if Slurm is not one of its targets.
func CheckPolicy(site *compile.Site) diag.Findings {
	if site.Migration == nil || !site.Intent.HasTarget(policy.SlurmTarget) {
		return nil
	}
	return site.Migration.Findings
}

// CheckMigration returns the findings of migrating native Torque and Maui files to Slurm. A damaged file
// and a fatal line of the nodes file are errors, because they leave the running configuration uncertain.
func CheckMigration(site *compile.Site) diag.Findings {
	var findings diag.Findings
	for _, entry := range site.StatementLog {
		if entry.Rule == torque.RuleMangled || entry.Rule == torque.RuleNodesFatal {
			entry.Severity = diag.Error
			findings = append(findings, entry.Finding)
		}
	}
	findings = append(findings, site.Migration.Findings...)
	findings.Sort()
	return findings
}
