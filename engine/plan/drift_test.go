package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/policy"
)

func TestFindDrift_Parameters(t *testing.T) {
	for _, test := range []struct{ file, showconfig, expected string }{
		{showconfig: "BACKFILLPOLICY[0] FIRSTFIT\nFSPOLICY [NONE]\nLOGFILE maui.log\nRMCFG[base] TIMEOUT=00:00:09 TYPE=PBS"},
		{file: "DEFERTIME 60", showconfig: "DEFERTIME 00:01:00"},
		{file: "SYSTEMMAXJOBWALLTIME 60"}, // not printed
		{showconfig: "BACKFILLPOLICY[0] NONE", expected: "BACKFILLPOLICY"},
		{showconfig: "FSPOLICY DEDICATEDPS", expected: "FSPOLICY"},
		{file: "QUEUETIMEWEIGHT 7", showconfig: "QUEUETIMEWEIGHT[0] 1", expected: "QUEUETIMEWEIGHT"},
	} {
		configured := loadCluster(t, source.Maui, "SERVERHOST head\n"+test.file+"\n")
		running := loadCluster(t, source.Showconfig, "# Maui version 3.3.1 (PID: 7)\nSERVERHOST head\n"+test.showconfig+"\n")
		var names []string
		for _, drift := range plan.FindDrift(configured, running) {
			names = append(names, drift.Name)
		}
		if actual := strings.Join(names, " "); actual != test.expected {
			t.Errorf("%q and %q: actual %q, expected %q", test.file, test.showconfig, actual, test.expected)
		}
	}
}

func TestAddDrift_RestartOfMauiHasMiscountWarning(t *testing.T) {
	const config = "SERVERHOST head\n"
	for _, test := range []struct {
		desired, showconfig string
		hasWarning          bool
	}{
		{},
		{desired: "DEFERTIME 60", hasWarning: true},
		{showconfig: "BACKFILLPOLICY[0] NONE", hasWarning: true},
	} {
		live := loadCluster(t, source.Maui, config)
		live.Version = policy.Version{Number: "6.1.3", Source: policy.VersionFromServer}
		live.Nodes.Put("n1", &policy.Node{Name: "n1", State: policy.Settings{{Name: "jobs", Value: policy.Text("0-3/1.head")}}})
		desired := loadCluster(t, source.Maui, config+test.desired+"\n")
		running := loadCluster(t, source.Showconfig, "# Maui version 3.3.1 (PID: 7)\n"+config+test.showconfig+"\n")
		changes := plan.Compute(live, desired)
		changes.AddDrift(plan.FindDrift(live, running), desired, running)
		if strings.Contains(fmt.Sprint(changes.Restarts), "counts one core for each job") != test.hasWarning {
			t.Errorf("%+v: restarts %+v", test, changes.Restarts)
		}
	}
}
