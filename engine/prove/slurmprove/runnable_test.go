package slurmprove_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/golden/provetest"
)

// A job with fewer tasks than MinNodes is rejected by some releases, and pends in the others.
func TestFindRunnableJob_ProvesImpossibilityForAllReleases(t *testing.T) {
	const conf = "ClusterName=c\nSlurmctldHost=head\nSelectType=select/cons_tres\nNodeName=n[1-2] CPUs=4\nPartitionName=p Nodes=ALL "
	for settings, expected := range map[string]bool{"MinNodes=2": false, "MinNodes=3": true, "MinNodes=2 MaxNodes=1": true, "MinNodes=UNLIMITED": true} {
		prover := slurmprove.New(100_000, engine.New(provetest.LoadCluster(t, map[string]string{"slurm.conf": conf + settings})))
		result := prover.FindRunnableJob(slurmprove.Submission{Partition: "p"}, slurmprove.Requirement{})
		if actual := result.IsImpossible(); actual != expected {
			t.Errorf("%s: IsImpossible is %t, expected %t", settings, actual, expected)
		}
	}
}
