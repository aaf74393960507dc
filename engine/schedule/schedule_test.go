package schedule_test

import (
	"fmt"
	"testing"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/golden/mauiscenario"
	"github.com/qpolicy/qpolicy/golden/scenariotest"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
	"github.com/qpolicy/qpolicy/policy"
)

// parseNodeSpec parses the value of a nodes resource, and panics if it is invalid.
func parseNodeSpec(spec string) policy.NodeSpec { return must(policy.ParseNodeSpec(spec)) }

func ExampleSimulator_Simulate() {
	site := maui.New(scheduletest.ReadCluster(map[string]string{"nodes": "n1 np=8\nn2 np=8\n"}))
	jobs := []policy.Job{
		{ID: "first", Nodes: parseNodeSpec("1:ppn=8"), Walltime: policy.Hour, Runtime: policy.Hour},
		{ID: "wide", Nodes: parseNodeSpec("2:ppn=8"), Walltime: policy.Hour, Runtime: policy.Hour},
		{ID: "short", Nodes: parseNodeSpec("1:ppn=4"), Walltime: 10 * policy.Minute, Runtime: 5 * policy.Minute},
	}
	for i, outcome := range simulate(site, jobs, schedule.Options{}) {
		fmt.Println(jobs[i].ID, "starts at", policy.Duration(outcome.Start), "on", site.Nodes[outcome.Nodes[0].Node].Name)
	}
	// Output:
	// first starts at 00:00:00 on n2
	// wide starts at 01:00:00 on n2
	// short starts at 00:00:00 on n1
}

func TestSimulate_JobResults(t *testing.T) {
	for _, test := range []struct {
		name, config, spec string
		down               *bitset.BitSet
		expected           schedule.JobResult
	}{
		{name: "fits", spec: "2:ppn=4", expected: schedule.Ran},
		{name: "named host", spec: "small:ppn=4", expected: schedule.Ran},
		{name: "named host too small", spec: "small:ppn=8", expected: schedule.NoFeasibleNodes},
		{name: "too wide", spec: "13", expected: schedule.TooWide},
		{name: "no such feature", spec: "1:gpu", expected: schedule.NoFeasibleNodes},
		{name: "no deferral", config: "DEFERTIME 0", spec: "1:gpu", expected: schedule.NoFeasibleNodes},
		{name: "infinite deferral", config: "DEFERTIME INFINITY", spec: "1:gpu", expected: schedule.NoFeasibleNodes},
		{name: "node down", spec: "1:ppn=8", down: bitset.New(2).Set(0), expected: schedule.TooWide},
		{name: "reserved", config: "SRCFG[r] PERIOD=INFINITY HOSTLIST=big USERLIST=ben", spec: "1:ppn=8", expected: schedule.NoFeasibleNodes},
		{name: "user limit", config: "USERCFG[ana] MAXPROC=2", spec: "4", expected: schedule.OverLimit},
		{name: "system limit", config: "SYSTEMMAXJOBWALLTIME 00:10:00", spec: "1", expected: schedule.OverLimit},
		{name: "soft limit without backfill", config: "BACKFILLPOLICY NONE\nUSERCFG[ana] MAXPROC=2,8", spec: "4", expected: schedule.Starved},
		{name: "CPULOAD on unequal nodes", config: "NODEALLOCATIONPOLICY CPULOAD", spec: "2:ppn=4", expected: schedule.Starved},
		{name: "several parts", spec: "1+1:ppn=2", expected: schedule.Held},
	} {
		t.Run(test.name, func(t *testing.T) {
			site := maui.New(scheduletest.ReadCluster(map[string]string{"nodes": "big np=8\nsmall np=4\n", "maui.cfg": test.config}))
			jobs := []policy.Job{{Submit: monday, User: "ana", Nodes: parseNodeSpec(test.spec), Walltime: policy.Hour}}
			if actual := simulate(site, jobs, schedule.Options{DownNodes: test.down})[0].Result; actual != test.expected {
				t.Errorf("actual: job %s; expected: job %s", actual, test.expected)
			}
		})
	}
}

func TestSimulate_ThrashingTerminates(t *testing.T) {
	// The victim's 3 cores never cover the preemptor's 6, and a soft limit keeps the preemptor from
	// starting before the victim restarts.
	cluster := scheduletest.ReadCluster(map[string]string{
		"nodes":    "n1 np=4\nn2 np=4\nn3 np=2\n",
		"maui.cfg": scenariotest.PreemptionConfig + "\nUSERCFG[ana] MAXPROC=1,8",
	})
	jobs := []policy.Job{
		{Submit: monday, User: "ben", Nodes: parseNodeSpec("1:ppn=3"), Walltime: policy.Hour, Runtime: policy.Hour},
		{Submit: monday + 600, User: "ana", Nodes: parseNodeSpec("2:ppn=3"), Walltime: policy.Hour, Runtime: policy.Hour},
	}
	actual := simulate(maui.New(cluster), jobs, schedule.Options{})
	if actual[0].Result != schedule.Thrashed {
		t.Errorf("actual %+v, expected the first job to be Thrashed", actual)
	}
}

func TestSimulate_UnknownMemoryIsUnlimited(t *testing.T) {
	jobs := mauiscenario.ReadJobs("id,submit,runtime,pmem_mb\n1,0,600,3000\n2,0,600,3000\n")
	for gibibytes, expected := range map[uint64]int64{0: 0, 4: 600, 8: 0} {
		cluster := scheduletest.ReadCluster(map[string]string{"nodes": "n1 np=8\n"})
		cluster.Nodes.Get("n1").Memory = policy.Size{Count: gibibytes, Unit: policy.GiB}
		if actual := simulate(maui.New(cluster), jobs, schedule.Options{})[1]; actual.Result != schedule.Ran || actual.Start != expected {
			t.Errorf("with %d GiB the second job has outcome %+v, expected a start at %d", gibibytes, actual, expected)
		}
	}
}

func TestSimulate_ProgressReachesJobCount(t *testing.T) {
	cluster, jobs := workloadSpec{nodeCount: 16, jobCount: 5000, load: 0.5, userCount: 50}.generateWorkload()
	var calls []int
	simulate(maui.New(cluster), jobs, schedule.Options{Progress: func(arrived int) { calls = append(calls, arrived) }})
	if len(calls) < 2 || calls[len(calls)-1] != len(jobs) {
		t.Errorf("progress was reported at %v", calls)
	}
}
