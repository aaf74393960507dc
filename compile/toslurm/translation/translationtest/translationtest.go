// Package translationtest prepares the input of one step of the translation to Slurm, for its tests.
package translationtest

import (
	"testing"

	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// site has one class of nodes and no queue.
const site = `cluster c { server = head, targets = [slurm] }
nodes cpu { hosts = "n[1-2]", cores = 8, memory = 16GiB }
`

// NewState returns the state for a Slurm-only policy with the given declarations, added to a cluster c whose nodes n1 and n2
// have 8 cores and 16 GiB each. Its output has only an empty partition for each execution queue. It fails the test if the
// policy has an error.
func NewState(t testing.TB, declarations string) *translation.State {
	t.Helper()
	intent, findings := typecheck.Check([]*diag.File{diag.NewFile("site.qp", []byte(site+declarations))})
	if findings.Count(diag.Error) > 0 {
		t.Fatalf("%s: %v", declarations, findings)
	}
	state := translation.NewState(intent)
	for _, queue := range state.ListExecutionQueues() {
		state.Output.Partitions.Put(queue.Name, &slurm.Partition{Name: queue.Name})
	}
	return state
}
