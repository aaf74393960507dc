package submitrules

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/toslurm/translation/translationtest"
)

func TestLower_Bounds(t *testing.T) {
	for declarations, expected := range map[string]string{
		"queue q { max { walltime = 90s, memory = 2GiB } }":                         "minutes=2 memory=2048",
		`queue q { max { nodes = 2 }, torque { resources_max.nodes = "1:ppn=8" } }`: "nodes=1",
		"queue q { max { cores = 4 } }\ntorque { resources_max.walltime = 1h }":     "minutes=60 cores=4",
	} {
		state := translationtest.NewState(t, declarations)
		Lower(state)
		var actual []string
		for _, bound := range state.Output.Submit.Queues[0].Max {
			actual = append(actual, fmt.Sprintf("%s=%d", bound.Resource, bound.Value))
		}
		if strings.Join(actual, " ") != expected {
			t.Errorf("%s: actual %v, expected %s", declarations, actual, expected)
		}
	}
}
