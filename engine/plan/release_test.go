package plan_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/policy"
)

func TestCompute_CommandsDependOnRelease(t *testing.T) {
	const (
		base      = "c q q queue_type=e; s s scheduling=t; c n n1 np=2,gpus=4,properties=ib; "
		saveNodes = "; set node n1 properties += qpolicy_save; set node n1 properties -= qpolicy_save"
	)
	for _, test := range []struct {
		release, live, desired, expected string
		manualEditCount, volatileCount   int
	}{
		{release: "4.2.10", desired: "s n n1 np=4", expected: "set node n1 np = 4"},
		{release: "6.1.3", desired: "s n n1 np=4", expected: "set node n1 np = 4" + saveNodes},
		{release: "6.1.3", desired: "s n n1 np=4,properties+=fast", expected: "set node n1 np = 4; set node n1 properties += fast"},
		{release: "4.2.10", desired: "c n n2 np=2", expected: "create node n2; set node n2 np = 2; set node n2 state -= offline"},
		{release: "6.1.3", desired: "c n n2 np=2", expected: "create node n2; set node n2 np = 2" + saveNodes},
		{release: "6.1.3", desired: "s n n1 gpus=2", expected: "set node n1 gpus = 2" + saveNodes},
		{release: "2.5.13", desired: "s n n1 gpus=2", manualEditCount: 1},
		{release: "2.5.13", desired: "s n n1 gpus=6", expected: "set node n1 gpus = 6"},
		{release: "2.5.13", desired: "s q q resources_max.procct=4", expected: "set queue q resources_max.procct = 4", volatileCount: 1},
		{release: "2.5.13", live: "s s tcp_timeout=6"},
		{release: "4.2.10", live: "s s tcp_timeout=6", expected: "set server tcp_timeout = 300"},
		{release: "6.1.3", live: "s s log_events=2047,job_stat_rate=300,keep_completed=300,down_on_error=t,timeout_for_job_delete=120"},
		{release: "6.1.3", desired: "s q q resources_default.cpuclock=ondemand", expected: "set queue q resources_default.cpuclock = OnDemand", volatileCount: 1},
	} {
		live := loadCluster(t, source.Qmgr, base+test.live)
		live.Version = policy.Version{Number: test.release, Source: policy.VersionFromServer}
		changes := plan.Compute(live, loadCluster(t, source.Qmgr, base+test.desired))
		actual := formatSteps(t, changes)
		if actual != test.expected || len(changes.ManualEdits) != test.manualEditCount || len(changes.Volatile) != test.volatileCount {
			t.Errorf("%+v: %s; manual edits %v; volatile %v", test, actual, changes.ManualEdits, changes.Volatile)
		}
	}
}
