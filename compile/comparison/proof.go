package comparison

import (
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/engine/compare"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/compare/slurmcompare"
	"github.com/qpolicy/qpolicy/policy"
)

// isTorqueSite reports whether a site is Torque's native files, or a policy that targets Torque.
func isTorqueSite(site *compile.Site) bool {
	return site.Intent.HasTarget(policy.TorqueTarget) && (site.Intent != nil || site.Slurm == nil)
}

// proveChanges compares two sites under each scheduler that both are for. The result's Unknown also has their
// unsupported statements and daemon failures, and says so if they have no scheduler in common.
func proveChanges(oldSite, newSite *compile.Site) *behavior.Result {
	proof := &behavior.Result{}
	comparesTorque := isTorqueSite(oldSite) && isTorqueSite(newSite)
	if comparesTorque {
		proof = compare.Clusters(oldSite.Cluster, newSite.Cluster)
	}
	switch {
	case oldSite.Slurm != nil && newSite.Slurm != nil:
		proof.Merge(slurmcompare.Clusters(oldSite.Slurm, newSite.Slurm))
	case !comparesTorque:
		proof.Unknown = []behavior.Edit{{Topic: behavior.OtherScheduler, Message: "the sites are not compared: one is for Torque, and the other for Slurm"}}
	}
	proof.Unknown = append(proof.Unknown, compare.ListUnsupportedStatements(oldSite.StatementLog, newSite.StatementLog)...)
	proof.Unknown = append(listDaemonFailures(oldSite, newSite), proof.Unknown...)
	return proof
}
