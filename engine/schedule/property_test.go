package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/bits-and-blooms/bitset"
	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/golden/mauiscenario"
	"github.com/qpolicy/qpolicy/golden/scenariotest"
	"github.com/qpolicy/qpolicy/policy"
)

const monday = scenariotest.Monday

// backfillPreemptionConfig ranks the preemptors below another QOS, so that they preempt during backfill.
const backfillPreemptionConfig = scenariotest.PreemptionConfig + "\nQOSCFG[hi] PRIORITY=200\nQOSCFG[top] PRIORITY=210\nUSERCFG[cho] QDEF=top"

func TestSimulate_SkippingPreservesSchedule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster, jobs := scenariotest.DrawScenario(t, append(slices.Clone(scenariotest.ConfigOptions), []string{scenariotest.PreemptionConfig}))
		checkOptimizations(t, cluster, jobs)
	})
}

// checkOptimizations fails the test if the schedule of jobs, at the default index threshold or at 1 or 16, or the trace of one
// drawn job, differs from that with DisableOptimizations. It checks nothing if jobs is empty.
func checkOptimizations(t *rapid.T, cluster *policy.Cluster, jobs []policy.Job) {
	if len(jobs) == 0 {
		return
	}
	expectedTrace := &schedule.Trace{JobIndex: rapid.IntRange(0, len(jobs)-1).Draw(t, "traced")}
	expectedSchedule := mauiscenario.FormatSchedule(cluster, jobs, schedule.Options{DisableOptimizations: true, Trace: expectedTrace})
	actualTrace := &schedule.Trace{JobIndex: expectedTrace.JobIndex}
	for _, options := range []schedule.Options{
		{},
		schedule.WithIndexThreshold(1, schedule.Options{}),
		schedule.WithIndexThreshold(16, schedule.Options{}),
		schedule.WithIndexThreshold(1, schedule.Options{Trace: actualTrace}),
	} {
		if actual, expected := mauiscenario.FindFirstDifference(mauiscenario.FormatSchedule(cluster, jobs, options), expectedSchedule); actual != expected {
			t.Fatalf("with %+v: %s; without optimizations: %s", options, actual, expected)
		}
	}
	if !slices.Equal(actualTrace.Intervals, expectedTrace.Intervals) {
		t.Fatalf("with optimizations: %v; without: %v", actualTrace, expectedTrace)
	}
}

// rareOptions are settings with their own code in the scheduler. Some turn off fast-forwarding and the index.
var rareOptions = []string{
	"NODEACCESSPOLICY SINGLETASK", "JOBNODEMATCHPOLICY EXACTPROC", "CLASSCFG[batch] MAXPROCPERJOB=8",
	"NODECFG[DEFAULT] MAXLOAD=3", "NODEMAXLOAD 6.5", "NODESETDELAY 01:00:00\nNODESETPOLICY ONEOF\nNODESETATTRIBUTE FEATURE",
	"JOBPRIOACCRUALPOLICY ALWAYS", "JOBPRIOACCRUALPOLICY FULLPOLICY", "USESYSTEMQUEUETIME FALSE", "BFCHUNKSIZE 4\nBFCHUNKDURATION 00:10:00",
	"REJECTNEGPRIOJOBS TRUE\nUSERWEIGHT 1\nUSERCFG[ben] PRIORITY=-20", "RESERVATIONTHRESHOLDTYPE QUEUETIME\nRESERVATIONTHRESHOLDVALUE 900",
	"FSPOLICY DEDICATEDPS\nFSINTERVAL 01:00:00\nUSERCFG[ana] FSTARGET=300000^", "USERCFG[cho] QDEF=sure\nQOSCFG[sure] QFLAGS=RESERVEALWAYS",
	"SRCFG[part] PERIOD=INFINITY TASKCOUNT=3 RESOURCES=PROCS:2 MAXTIME=00:30:00",
}

func TestSimulate_OptimizationsPreserveRareSettings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster, jobs := scenariotest.DrawScenario(t, append(slices.Clone(scenariotest.ConfigOptions), []string{scenariotest.PreemptionConfig}), rapid.SampledFrom(rareOptions).Draw(t, "setting"))
		for i := range jobs {
			jobs[i].Queue = "batch"
		}
		checkOptimizations(t, cluster, jobs)
	})
}

func TestSimulate_OptimizationsPreserveJobOptions(t *testing.T) {
	options := []*policy.JobOptions{
		nil, nil, {TaskSwap: 20 << 10}, {TaskDisk: 64 << 20}, {NotRerunnable: true}, {NodeAccess: policy.SingleJobAccess},
		{NodeAccess: policy.SingleTaskAccess}, {NodeSet: policy.NodeSetRequest{Policy: "ONEOF", Attribute: "FEATURE", Members: "odd:even"}},
	}
	rapid.Check(t, func(t *rapid.T) {
		cluster, jobs := scenariotest.DrawScenario(t, append(slices.Clone(scenariotest.ConfigOptions), []string{scenariotest.PreemptionConfig}))
		for i := range jobs {
			jobs[i].Options = rapid.SampledFrom(options).Draw(t, "options")
		}
		checkOptimizations(t, cluster, jobs)
	})
}

// indexOptions are further settings on which the bounds of the queue index depend.
var indexOptions = [][]string{
	{"BACKFILLMETRIC SECONDS", "BACKFILLMETRIC PROCSECONDS"},
	{"QUEUETIMEWEIGHT 7", "QUEUETIMEWEIGHT 0", "QUEUETIMECAP 40", "TARGETXFACTORWEIGHT 1\nQOSCFG[DEFAULT] XFTARGET=2"},
	{"XFACTORWEIGHT 30", "XFACTORWEIGHT 200\nXFMINWCLIMIT 00:30:00", "XFACTORWEIGHT 50\nXFACTORCAP 4", "PROCWEIGHT -4"},
	{"USERWEIGHT 1\nUSERCFG[cho] PRIORITY=40", "USERCFG[ana] PDEF=a", "USERCFG[ben] QDEF=own\nQOSCFG[own] QFLAGS=NOBF"},
	{"USERCFG[cho] QDEF=first\nRESERVATIONQOSLIST[1] first\nRESERVATIONDEPTH[1] 2\nRESERVATIONQOSLIST[0] DEFAULT", "USERCFG[cho] QDEF=first\nQOSCFG[first] QFLAGS=IGNALL"},
	{"GROUPCFG[DEFAULT] MAXJOB=3,5", "GROUPCFG[DEFAULT] MAXPROC=16,24", "USERCFG[ana] MAXPS=40000,90000", "USERCFG[ben] MAXWC=9000", "USERCFG[cho] MAXPE=12"},
	{"USERCFG[ben] MAXIJOB=3", "GROUPCFG[DEFAULT] MAXIJOB=4,7", "USERCFG[DEFAULT] MAXIPROC=12,24", "GROUPCFG[DEFAULT] MAXIJOB=9\nUSERCFG[cho] QDEF=first\nQOSCFG[first] QFLAGS=IGNALL"},
}

func TestSimulate_IndexPreservesSchedule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		extraConfig := rapid.SampledFrom([]string{"", "", scenariotest.PreemptionConfig, backfillPreemptionConfig}).Draw(t, "preemption")
		cluster, templates := scenariotest.DrawScenario(t, slices.Concat(scenariotest.ConfigOptions, indexOptions, timeDependentOptions[1:]), extraConfig)
		// Copies of the jobs with varied walltimes and users make a queue that exceeds the default index threshold.
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		jobs := make([]policy.Job, rapid.SampledFrom([]int{40, 80, 200}).Draw(t, "depth"))
		span := rapid.SampledFrom([]int64{200, 5000, 20000}).Draw(t, "span")
		submitLead := rapid.SampledFrom([]int64{0, 600}).Draw(t, "submit lead") // so that limits first appear when jobs are indexed
		for i := range jobs {
			job := templates[random.IntN(len(templates))]
			job.ID = fmt.Sprint(i)
			job.User = []string{"ana", "ben", "cho"}[random.IntN(3)]
			job.Submit = monday + random.Int64N(span)/20*20
			if job.User == "cho" {
				job.Submit -= submitLead
			}
			job.Walltime = job.Walltime/2 + policy.Duration(random.IntN(3)*random.IntN(500))
			job.Runtime = 1 + policy.Duration(random.Int64N(int64(job.Walltime)))
			jobs[i] = job
		}
		checkOptimizations(t, cluster, jobs)
	})
}

// generateJobs returns jobCount random jobs of twelve users in three groups, submitted less than maxGap seconds apart.
func generateJobs(t *rapid.T, jobCount int, maxGap int64) []policy.Job {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	jobs := make([]policy.Job, jobCount)
	submit := int64(monday)
	for i := range jobs {
		submit += random.Int64N(maxGap)
		user := random.IntN(12)
		walltime := policy.Duration(240 * (1 + random.IntN(8))) // multiples of the poll interval make ends coincide
		jobs[i] = policy.Job{
			ID: fmt.Sprint(i), Submit: submit, User: []string{"ana", "ben", "cho", fmt.Sprint("user", user)}[min(user, 3)], Group: fmt.Sprint("group", user%3),
			Nodes:    policy.NodeSpec{{Count: 1 + random.IntN(1+random.IntN(4)), PPN: 1 << random.IntN(3)}},
			Walltime: walltime, Runtime: 1 + policy.Duration(random.Int64N(int64(walltime))),
		}
	}
	return jobs
}

// sharedGroupOptions give users different priority terms, and limits that block them only at times.
var sharedGroupOptions = [][]string{
	{"XFACTORWEIGHT 10", "PROCWEIGHT 2", "USERWEIGHT 1\nUSERCFG[cho] PRIORITY=5"},
	{"USERCFG[DEFAULT] MAXPROC=18", "USERCFG[DEFAULT] MAXJOB=2,3", "GROUPCFG[DEFAULT] MAXPROC=20,28"},
	{"RESERVATIONDEPTH 3", "BACKFILLDEPTH 4"},
	{"RMPOLLINTERVAL 00:00:10\nXFACTORWEIGHT 100"},
}

func TestSimulate_SharedGroupsPreserveSchedule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fairshare := "FSPOLICY DEDICATEDPS\nFSINTERVAL 01:00:00\nFSDEPTH 2\nUSERCFG[DEFAULT] FSTARGET=8\nFSUSERWEIGHT " +
			rapid.SampledFrom([]string{"1", "20", "-1"}).Draw(t, "weight")
		cluster, _ := scenariotest.DrawScenario(t, sharedGroupOptions, fairshare)
		checkOptimizations(t, cluster, generateJobs(t, 120, rapid.SampledFrom([]int64{5, 60}).Draw(t, "gap")))
	})
}

func TestSimulate_IndexedPreemptorsPreserveSchedule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		config := "QOSWEIGHT 1\nQOSCFG[hi] PRIORITY=200 QFLAGS=PREEMPTOR\nQOSCFG[lo] QFLAGS=PREEMPTEE\nQOSCFG[top] PRIORITY=" +
			rapid.SampledFrom([]string{"210", "1000"}).Draw(t, "priority") + "\nGROUPCFG[group0] QDEF=hi\nGROUPCFG[group1] QDEF=lo\nGROUPCFG[group2] QDEF=top"
		cluster, _ := scenariotest.DrawScenario(t, sharedGroupOptions[:3], config)
		checkOptimizations(t, cluster, generateJobs(t, 250, 30))
	})
}

func TestSimulate_RetainedReservationPreservesSchedule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster, _ := scenariotest.DrawScenario(t, scenariotest.ConfigOptions[4:11]) // node allocation, node access, priority and limits
		checkOptimizations(t, cluster, generateJobs(t, 150, 150))
	})
}

// timeDependentOptions change the state between events: priorities cross, and standing reservations start and end.
var timeDependentOptions = [][]string{
	{"RMPOLLINTERVAL 00:00:20", "RMPOLLINTERVAL 00:00:07"},
	{
		"FSPOLICY DEDICATEDPS%\nFSINTERVAL 03:00:00\nFSUSERWEIGHT 60\nUSERCFG[DEFAULT] FSTARGET=40",
		"FSPOLICY DEDICATEDPES\nFSUSERWEIGHT 1\nUSERCFG[ana] FSTARGET=60+\nUSERCFG[ben] FSTARGET=20",
	},
	{"USERWEIGHT 1\nUSERCFG[ben] PRIORITY=-30", "ENABLENEGJOBPRIORITY TRUE\nUSERWEIGHT 1\nUSERCFG[DEFAULT] PRIORITY=-20"},
	{
		"SRCFG[s] PERIOD=DAY STARTTIME=09:30:00 ENDTIME=10:10:00 HOSTLIST=n0,n1 USERLIST=cho",
		"SRCFG[s] PERIOD=DAY STARTTIME=10:00:00 ENDTIME=13:00:00 HOSTLIST=n1,n3 MAXTIME=00:45:00",
		"SRCFG[s] PERIOD=DAY STARTTIME=08:40:00 ENDTIME=12:00:00 HOSTLIST=n0,n3 RESOURCES=PROCS:2 TASKCOUNT=2 USERLIST=ana",
		"SRCFG[s] PERIOD=WEEK WSTARTTIME=1:09:00:00 WENDTIME=1:09:50:00 HOSTLIST=n0,n3 TASKCOUNT=2 DEPTH=3 USERLIST=ana",
		"SRCFG[s] PERIOD=DAY STARTTIME=22:00:00 ENDTIME=33:30:00 HOSTLIST=n0,n3 TASKCOUNT=2 USERLIST=ana",
	},
}

func TestSimulate_FastForwardPreservesSchedule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster, jobs := scenariotest.DrawScenario(t, slices.Concat(scenariotest.ConfigOptions, indexOptions, timeDependentOptions, [][]string{{scenariotest.PreemptionConfig}}))
		// Without optimizations, a job that can never run would be evaluated for days.
		simulator := schedule.New(maui.New(cluster))
		jobs = slices.DeleteFunc(jobs, func(job policy.Job) bool {
			return simulator.Simulate([]policy.Job{job}, schedule.Options{})[0].Result != schedule.Ran
		})
		checkOptimizations(t, cluster, jobs)
	})
}

func TestSimulate_ReusedSimulatorMatchesNewOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster, jobs := scenariotest.DrawScenario(t, slices.Concat(scenariotest.ConfigOptions, indexOptions, timeDependentOptions[1:], [][]string{{scenariotest.PreemptionConfig}}))
		site := maui.New(cluster)
		reused := schedule.New(site)
		for range 4 {
			from := rapid.IntRange(0, 3).Draw(t, "from")
			subset := jobs[from:rapid.IntRange(from, len(jobs)).Draw(t, "to")]
			options := schedule.Options{DownNodes: rapid.SampledFrom([]*bitset.BitSet{nil, nil, nil, site.NewNodeSet().Set(1)}).Draw(t, "down")}
			if actual, expected := reused.Simulate(subset, options), simulate(site, subset, options); !reflect.DeepEqual(actual, expected) {
				t.Fatalf("after other simulations: %v; as the first: %v", actual, expected)
			}
		}
	})
}

func TestSimulate_SatisfiesInvariants(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cluster, jobs := scenariotest.DrawScenario(t, append(slices.Clone(scenariotest.ConfigOptions), []string{scenariotest.PreemptionConfig}))
		site := maui.New(cluster)
		outcomes := simulate(site, jobs, schedule.Options{})
		for i, outcome := range outcomes {
			if outcome.Result == schedule.Ran {
				scenariotest.CheckRequest(t, site, &jobs[i], outcome)
				scenariotest.CheckNodes(t, site, jobs, outcomes, outcome.Start)
				scenariotest.CheckLimits(t, site, jobs, outcomes, i)
				scenariotest.CheckReservations(t, site, &jobs[i], outcome)
			}
		}
	})
}
