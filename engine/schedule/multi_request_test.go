package schedule_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/golden/scenariotest"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
	"github.com/qpolicy/qpolicy/policy"
)

// newSixNodeSite returns a site with ENABLEMULTIREQJOBS and six nodes: n1 and n2 of the feature big, n3 to n5 of the feature
// small, and n6. n5 has 8 cores and the others 4. The queue bigq requires big. config is the value of NODEALLOCATIONPOLICY, and
// may continue with further lines.
func newSixNodeSite(config string) *maui.Config {
	return maui.New(scheduletest.ReadCluster(map[string]string{
		"nodes":       "n1 np=4 big\nn2 np=4 big\nn3 np=4 small\nn4 np=4 small\nn5 np=8 small\nn6 np=4\n",
		"server.qmgr": "create queue bigq queue_type=Execution\nset queue bigq resources_default.neednodes=big\n",
		"maui.cfg":    "ENABLEMULTIREQJOBS TRUE\nNODEALLOCATIONPOLICY " + config + "\n",
	}))
}

// formatHosts returns the nodes and cores of an outcome as a list such as "n1:2 n3:4".
func formatHosts(site *maui.Config, o schedule.Outcome) string {
	var hosts []string
	for _, allocation := range o.Nodes {
		hosts = append(hosts, fmt.Sprintf("%s:%d", site.Nodes[allocation.Node].Name, allocation.Cores))
	}
	return strings.Join(hosts, " ")
}

// The expected values are the exec_host that live Torque 4.2.10 and Maui 3.3.1 gave each request, or ""
// if it did not start.
func TestSimulate_MultiRequestOnEmptyCluster(t *testing.T) {
	for _, c := range []struct{ queue, spec, packing, firstAvailable string }{
		{"", "1:ppn=2+1:ppn=2", "n5:2 n6:2", "n1:2 n2:2"},
		{"", "1:ppn=1+2:ppn=4", "n6:1 n5:4 n3:4", ""},
		{"", "2:ppn=4+1:ppn=2", "n6:4 n4:4 n5:2", "n1:4 n2:4 n3:2"},
		{"", "1:big+2:small:ppn=2", "n2:1 n5:2 n4:2", "n1:1 n3:2 n4:2"},
		{"", "2+3", "n6:2 n5:3", "n2:1 n4:1 n1:1 n3:1 n5:1"},
		{"", "n1:ppn=2+n4:ppn=3", "n1:2 n4:3", "n1:2 n4:3"},
		{"", "n4+n1", "n4:1 n1:1", "n4:1 n1:1"},
		{"", "n3:ppn=2+1:ppn=2", "n3:4", "n1:4"},
		{"", "1:ppn=2+n3:ppn=2", "n3:4", "n1:4"},
		{"", "n1+n1", "n1:2", "n1:2"},
		{"", "1:ppn=8+1:ppn=4", "n5:8 n6:4", "n5:8 n1:4"},
		{"", "1:ppn=4+1:ppn=8", "n6:4 n5:8", "n1:4 n5:8"},
		{"", "3:ppn=4+3:ppn=4", "n6:4 n4:4 n2:4 n5:4 n3:4 n1:4", "n1:4 n3:4 n5:4 n2:4 n4:4 n6:4"},
		{"", "n1:ppn=4+2:ppn=2", "n1:4 n6:4", "n2:4 n3:4"},
		{"bigq", "1:ppn=2+1:ppn=2", "n1:2 n6:2", "n1:2 n2:2"},
		{"bigq", "2:ppn=4+2:ppn=4", "n2:4 n1:4 n6:4 n5:4", ""},
	} {
		for config, expected := range map[string]string{
			"MINRESOURCE": c.packing, "LASTAVAILABLE": c.packing, "FIRSTAVAILABLE\nJOBNODEMATCHPOLICY EXACTNODE": c.firstAvailable,
		} {
			site := newSixNodeSite(config)
			jobs := []policy.Job{{Submit: monday, Queue: c.queue, Nodes: parseNodeSpec(c.spec), Walltime: policy.Hour}}
			if actual := formatHosts(site, simulate(site, jobs, schedule.Options{})[0]); actual != expected {
				t.Errorf("%s %s under %q: actual %q, expected %q", c.queue, c.spec, config, actual, expected)
			}
		}
	}
}

// The expected values are the hour for which the live daemons reserved each request while node n was
// busy for n hours, or 0 if they deferred it.
func TestSimulate_MultiRequestOnFullCluster(t *testing.T) {
	for spec, hour := range map[string]int64{
		"1:ppn=4+1:ppn=2": 2, "1:ppn=2+2:ppn=4": 3, "1:big:ppn=4+1:small:ppn=4": 0, "1:small:ppn=4+1:big:ppn=4": 0,
		"1:ppn=8+1:ppn=4": 5, "1:ppn=4+1:ppn=8": 0, "1:big+1": 2, "n1:ppn=2+n4:ppn=3": 4, "n4:ppn=2+1:ppn=2": 4,
	} {
		site := newSixNodeSite("MINRESOURCE")
		var jobs []policy.Job
		for i, n := range site.Nodes {
			busy := policy.Duration(i+1) * policy.Hour
			jobs = append(jobs, policy.Job{Submit: monday, Nodes: policy.NodeSpec{{Host: n.Name, Count: 1, PPN: n.Cores}}, Walltime: busy, Runtime: busy})
		}
		jobs = append(jobs, policy.Job{Submit: monday + 60, Nodes: parseNodeSpec(spec), Walltime: 10 * policy.Minute})
		trace := &schedule.Trace{JobIndex: len(jobs) - 1}
		simulate(site, jobs, schedule.Options{Trace: trace})
		if deferred := trace.Intervals[0].Code == reason.Deferred; deferred != (hour == 0) || !deferred && trace.Intervals[0].Until != monday+hour*3600 {
			t.Errorf("%s has wait intervals %v; expected hour %d", spec, trace.Intervals, hour)
		}
	}
}

// The expected values are from the live daemons with only n1 and n2 free. The order of the parts
// determines whether Maui finds an allocation.
func TestSimulate_MultiRequestOnTwoFreeNodes(t *testing.T) {
	for spec, expected := range map[string]string{"1:ppn=4+1:ppn=2": "", "1:ppn=2+1:ppn=4": "n2:2 n1:4", "1:ppn=2+1:ppn=2": "n1:2 n2:2", "1+1+1": ""} {
		site := newSixNodeSite("MINRESOURCE")
		actual := ""
		jobs := []policy.Job{
			{Submit: monday, Nodes: parseNodeSpec("n3:ppn=4+n4:ppn=4+n5:ppn=8+n6:ppn=4"), Walltime: policy.Hour, Runtime: policy.Hour},
			{Submit: monday + 60, Nodes: parseNodeSpec(spec), Walltime: policy.Hour},
		}
		if o := simulate(site, jobs, schedule.Options{})[1]; o.Start == jobs[1].Submit {
			actual = formatHosts(site, o)
		}
		if actual != expected {
			t.Errorf("%s: actual %q, expected %q", spec, actual, expected)
		}
	}
}

// drawMultiRequestScenario draws a scenario from optionGroups, and sets ENABLEMULTIREQJOBS. It then gives some jobs a "+"
// request or a named host, membership in one array with a slot limit, dependencies, or a failed exit status.
func drawMultiRequestScenario(t *rapid.T, optionGroups [][]string) (*policy.Cluster, []policy.Job) {
	cluster, jobs := scenariotest.DrawScenario(t, optionGroups)
	cluster.Maui.Parameters.Set(policy.Setting{Name: "ENABLEMULTIREQJOBS", Value: policy.Bool(true)})
	array := &policy.Array{ID: "a[]", Slots: rapid.IntRange(1, 3).Draw(t, "slots")}
	specs := []string{"1:ppn=2+1:ppn=4", "2+1:odd:ppn=2", "1:even+1:odd+1", "n1:ppn=2", "n2:ppn=4+n3", "n3:ppn=2+2"}
	for i := range jobs {
		switch job := &jobs[i]; rapid.IntRange(0, 5).Draw(t, "shape") {
		case 1:
			job.Nodes = parseNodeSpec(rapid.SampledFrom(specs).Draw(t, "spec"))
		case 2:
			job.Array = array
		case 3:
			for range rapid.IntRange(1, 2).Draw(t, "dependencies") {
				on := &jobs[max(i-rapid.IntRange(1, 4).Draw(t, "back"), 0)]
				job.After = append(job.After, policy.Dependency{TargetID: on.ID, Type: policy.DependencyType(rapid.IntRange(0, 3).Draw(t, "until"))})
			}
		case 4:
			job.Failed = true
		}
	}
	return cluster, jobs
}

func TestSimulate_MultiRequestsSatisfyInvariants(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster, jobs := drawMultiRequestScenario(t, scenariotest.ConfigOptions)
		site := maui.New(cluster)
		outcomes := simulate(site, jobs, schedule.Options{})
		for i, outcome := range outcomes {
			if outcome.Result == schedule.Ran {
				scenariotest.CheckParts(t, site, &jobs[i], outcome)
				scenariotest.CheckNodes(t, site, jobs, outcomes, outcome.Start)
				scenariotest.CheckLimits(t, site, jobs, outcomes, i)
				scenariotest.CheckReservations(t, site, &jobs[i], outcome)
				scenariotest.CheckDependencies(t, jobs, outcomes, i)
			}
		}
	})
}

func TestSimulate_TracePreservesScheduleAndHasNoGaps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster, jobs := drawMultiRequestScenario(t, append(slices.Clone(scenariotest.ConfigOptions), []string{scenariotest.PreemptionConfig}))
		i := rapid.IntRange(0, len(jobs)-1).Draw(t, "traced")
		optimized, unoptimized := &schedule.Trace{JobIndex: i}, &schedule.Trace{JobIndex: i}
		expected := simulate(maui.New(cluster), jobs, schedule.Options{})
		for _, options := range []schedule.Options{{Trace: optimized}, {Trace: unoptimized, DisableOptimizations: true}} {
			if actual := simulate(maui.New(cluster), jobs, options); !reflect.DeepEqual(actual, expected) {
				t.Fatalf("with DisableOptimizations %v:\n  actual %v\nexpected %v", options.DisableOptimizations, actual, expected)
			}
		}
		if !slices.Equal(optimized.Intervals, unoptimized.Intervals) {
			t.Fatalf("with skipping %v, without %v", optimized.Intervals, unoptimized.Intervals)
		}
		reached := jobs[i].Submit
		for _, interval := range optimized.Intervals {
			if interval.From != reached || interval.Until != 0 && interval.Until <= interval.From {
				t.Fatalf("the intervals are not consecutive: %v", optimized.Intervals)
			}
			reached = interval.Until
		}
		if expected[i].Result == schedule.Ran && reached != expected[i].Start {
			t.Fatalf("%v does not end at %d", optimized.Intervals, expected[i].Start)
		}
	})
}
