package loadbands

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/linttest"
	"github.com/qpolicy/qpolicy/compile/snapshot"
)

func TestComputeBands_ByLoad(t *testing.T) {
	for name, test := range map[string]struct {
		loads    []float64 // of node1 to node4, which have the feature ib
		nodes    string
		expected [2]int // the node counts of the two best bands; zero if the job is not stalled
	}{
		"equal loads":                {loads: []float64{0, 0, 0, 0}, nodes: "3:ib"},
		"both bands are too small":   {loads: []float64{0, 0.05, 0.3, 0.6}, nodes: "3:ib", expected: [2]int{2, 1}},
		"the second band fits":       {loads: []float64{0, 0.3, 0.32, 0.35}, nodes: "3:ib"},
		"only the third band fits":   {loads: []float64{0, 0.2, 0.4, 0.45}, nodes: "2:ib", expected: [2]int{1, 1}},
		"too few nodes are free":     {loads: []float64{0, 0.3, 8, 8}, nodes: "3:ib"},
		"the job needs a single one": {loads: []float64{0, 0.2, 0.4, 0.6}, nodes: "1:ib"},
	} {
		var pbsnodes strings.Builder
		for i, load := range test.loads {
			fmt.Fprintf(&pbsnodes, "node%d\n     state = free\n     np = 8\n     status = loadave=%.2f\n\n", i+1, load)
		}
		example := lint.Example{Pbsnodes: pbsnodes.String(), Qstat: "Job Id: 7.head\n    job_state = Q\n    queue = batch\n    Resource_List.nodes = " + test.nodes}
		bundle, err := snapshot.Load(linttest.NewFS(example.Files()), ".")
		if err != nil {
			t.Fatal(err)
		}
		state := clusterstate.New(bundle)
		bands := NewCalculator(state).ComputeBands(state.QueuedJobs[0])
		if bands.NodeCounts != test.expected || bands.StallsJob != (test.expected[0] > 0) {
			t.Errorf("%s: actual %v (StallsJob %v), expected %v", name, bands.NodeCounts, bands.StallsJob, test.expected)
		}
	}
}
