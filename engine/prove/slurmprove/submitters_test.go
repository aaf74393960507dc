package slurmprove_test

import (
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/golden/provetest"
)

func TestListSubmitters_AppliesFilterToNativeSite(t *testing.T) {
	files := map[string]string{"slurm.conf": "ClusterName=c\nSlurmctldHost=head\nNodeName=n1\nPartitionName=p Nodes=n1 AllowGroups=ops\n"}
	prover := slurmprove.New(0, engine.New(provetest.LoadCluster(t, files)))
	submitters := prover.ListSubmitters(space.SubmitterFilter{Users: []string{"ana"}, Groups: []string{"lab"}})
	if len(submitters) == 0 {
		t.Fatal("the filter selects no submitter")
	}
	for _, submitter := range submitters {
		for _, variant := range prover.ListGroupVariants(submitter, "p", "", prover.ListAllowedGroups("p")) {
			if variant.User != "ana" || !slices.Contains(variant.Groups, "lab") {
				t.Errorf("user %q in groups %q, expected ana in lab", variant.User, variant.Groups)
			}
		}
	}
}
