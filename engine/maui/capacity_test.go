package maui_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy"
)

// The job needs 1 GB for each processor, and the input does not give the memory of the 8-core node.
func TestEstimateCapacity_ByAssumption(t *testing.T) {
	for _, test := range []struct {
		mauiConfig  string
		assumptions maui.Assumptions
		expected    int
	}{
		{expected: 8},
		{assumptions: maui.LowMemory, expected: 4},
		{mauiConfig: "NODECFG[a1] MAXJOBPERUSER=1", expected: 0},
		{mauiConfig: "NODECFG[DEFAULT] MAXPROCPERUSER=3", expected: 8},
		{mauiConfig: "NODECFG[DEFAULT] MAXPROCPERUSER=3", assumptions: maui.StrictNodeLimits, expected: 3},
		{mauiConfig: "NODEMAXLOAD 5.5", assumptions: maui.StrictNodeLimits, expected: 6},
		{mauiConfig: "NODEMAXLOAD 5.5\nNODECFG[a1] MAXLOAD=7", assumptions: maui.StrictNodeLimits, expected: 7},
	} {
		capacity := loadFourNodes(t, test.mauiConfig, "").EstimateCapacity(0, test.assumptions)
		if actual := capacity.CountTasks(&policy.Job{TaskMemory: 1024}); actual != test.expected {
			t.Errorf("%+v: actual %d", test, actual)
		}
	}
}
