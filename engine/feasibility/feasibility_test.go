package feasibility_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/engine/feasibility"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
)

const nodesFile = "n1 np=2 x\nn2 np=4 x\nn3 np=4\nn4 np=8 x\nn5 np=8\n"

// newChecker returns a Checker for a site that has only the given nodes file, and mauiConfig after a SERVERHOST line.
func newChecker(t sitetest.T, nodes, mauiConfig string) *feasibility.Checker {
	site := sitetest.Load(t, map[string]string{"nodes": nodes, "maui.cfg": "SERVERHOST head\n" + mauiConfig + "\n"})
	return feasibility.New(maui.New(site.Cluster))
}

// newJob returns a job of user for the queue batch, with a walltime of one day.
func newJob(t *testing.T, user, nodeSpec string) *policy.Job {
	t.Helper()
	spec, err := policy.ParseNodeSpec(nodeSpec)
	if err != nil {
		t.Fatal(err)
	}
	return &policy.Job{User: user, Queue: "batch", Nodes: spec, Walltime: policy.Day}
}

func TestCheckJob_NamesParameterAndValues(t *testing.T) {
	for _, test := range []struct{ mauiConfig, nodeSpec, expected string }{
		{"USERCFG[ana] MAXPROC=4", "1:ppn=8", "job requests 8 processors, above the hard limit USERCFG[ana] MAXPROC=4"},
		{"USERCFG[DEFAULT] MAXPROC=2,4", "1:ppn=8", "job requests 8 processors, above the hard limit USERCFG[DEFAULT] MAXPROC=2,4"},
		{"QOSCFG[low] OMAXPROC=2\nUSERCFG[ana] QDEF=low", "1:ppn=4", "job requests 4 processors, above the hard limit QOSCFG[low] OMAXPROC=2"},
		{"USERCFG[ana] MAXPS=100", "2", "job requests 172800 processor-seconds (2 processors for 24:00:00), above the hard limit USERCFG[ana] MAXPS=100"},
		{"SYSTEMMAXJOBWALLTIME 10:00:00", "1", "job requests walltime 24:00:00, above the hard limit SYSTEMMAXJOBWALLTIME 10:00:00"},
		{"CLASSCFG[batch] MAX.WCLIMIT=2:00:00", "1", "job walltime 24:00:00 exceeds CLASSCFG[batch] MAX.WCLIMIT=02:00:00, so Maui holds the job"},
		{"", "4097", "job requests 4097 processors, above Maui's compile-time limit MAX_MTASK=4096"},
		{"", "1+1", `job requests 2 parts joined by "+", and Maui holds such jobs unless ENABLEMULTIREQJOBS is TRUE`},
		{"", "1:ppn=9", "job requests 9 processors per node, and the largest eligible node has np=8"},
		{"", "3:ppn=8", "job requests 3 nodes, and the number of eligible nodes is 2"},
		{"", "15:x", "job requests 15 processors, and the eligible nodes provide 14"},
		{"", "n3:x", `no node of queue "batch" has the feature "x" and matches the rest of the request`},
		{"CLASSCFG[batch] DEFAULT.FEATURES=x", "n3+1", `n3 is not a node of queue "batch"`},
		{"NODECFG[n4] PARTITION=west", "2:ppn=8", "job requests 2 nodes, and the number of eligible nodes in the largest partition that it may use is 1"},
		{"SRCFG[r] PERIOD=INFINITY HOSTLIST=n4 USERLIST=ben", "2:ppn=8", "job needs nodes of the permanent standing reservation SRCFG[r], whose ACL does not admit it"},
		{"SRCFG[r] STARTTIME=08:00:00 ENDTIME=09:00:00 HOSTLIST=n4 USERLIST=ben", "2:ppn=8",
			"job walltime 24:00:00 fits in no gap between the instances of standing reservation SRCFG[r], whose ACL does not admit it"},
	} {
		cause := newChecker(t, nodesFile, test.mauiConfig).CheckJob(newJob(t, "ana", test.nodeSpec)).Infeasibility
		if cause == nil || cause.Message != test.expected {
			t.Errorf("%q, nodes=%s:\nactual   %+v\nexpected %s", test.mauiConfig, test.nodeSpec, cause, test.expected)
		}
	}
}

func TestCheckJob_SharesEqualNodeSets(t *testing.T) {
	checker := newChecker(t, "n1 np=4\nn2 np=4\nn3 np=8\n", "SRCFG[a] HOSTLIST=n1 PERIOD=INFINITY USERLIST=ana")
	if checker.CheckJob(newJob(t, "ben", "1:ppn=2")).Nodes != checker.CheckJob(newJob(t, "cho", "1:ppn=4")).Nodes {
		t.Error("two jobs with the same feasible nodes have separate node sets")
	}
	for _, test := range []struct{ user, nodeSpec, expected string }{
		{"ana", "1:ppn=4", "n[1-3]"},
		{"ben", "1:ppn=4", "n[2-3]"},
		{"ana", "1:ppn=8", "n3"},
	} {
		if actual := checker.FormatHostList(checker.CheckJob(newJob(t, test.user, test.nodeSpec)).Nodes); actual != test.expected {
			t.Errorf("%+v: actual %s", test, actual)
		}
	}
}

// Both nodes are free from 18:00 to 06:00, and each alone for longer.
func TestComputeKey_OmitsReservationsUpToCommonGap(t *testing.T) {
	const nodes = "n1 np=2\nn2 np=2\n"
	unreserved := newChecker(t, nodes, "")
	reserved := newChecker(t, nodes, `SRCFG[a] HOSTLIST=n1 STARTTIME=08:00:00 ENDTIME=18:00:00 DEPTH=7 USERLIST=ben
SRCFG[b] HOSTLIST=n2 STARTTIME=06:00:00 ENDTIME=10:00:00 DEPTH=7 USERLIST=ben`)
	var index feasibility.ConstraintIndex
	for walltime, expected := range map[policy.Duration]bool{12 * policy.Hour: true, 12*policy.Hour + policy.Second: false} {
		job := newJob(t, "ana", "2:ppn=2")
		job.Walltime = walltime
		isFeasible := reserved.CheckJob(job).Infeasibility == nil
		areKeysEqual := index.ComputeKey(reserved, job) == index.ComputeKey(unreserved, job)
		if isFeasible != expected || areKeysEqual != expected {
			t.Errorf("walltime %s: feasible %t, equal keys %t, expected %t for both", walltime, isFeasible, areKeysEqual, expected)
		}
	}
}

// drawChecker returns a Checker for five nodes and a random set of limits, policies and standing reservations.
func drawChecker(t *rapid.T) *feasibility.Checker {
	const daytime = "SRCFG[a] HOSTLIST=n[1-3] STARTTIME=08:00:00 ENDTIME=18:00:00 DEPTH=7 "
	statements := rapid.SampledFrom([]string{
		"JOBNODEMATCHPOLICY EXACTNODE", "NODEALLOCATIONPOLICY CPULOAD", "NODECFG[n1] PARTITION=p",
		"USERCFG[ana] MAXPROC=9", "USERCFG[DEFAULT] MAXPS=200000", "USERCFG[ben] MAX.WCLIMIT=10:00:00",
		daytime + "USERLIST=ana", daytime + "MAXTIME=02:00:00", daytime + "PROCLIMIT=4", "SRCFG[b] HOSTLIST=n4 PERIOD=INFINITY USERLIST=ben",
	})
	return newChecker(t, nodesFile, strings.Join(rapid.SliceOfDistinct(statements, rapid.ID).Draw(t, "maui.cfg"), "\n"))
}

// drawJob returns a random single-part job for the queue batch. It may have no walltime, and may be infeasible.
func drawJob(t *rapid.T) *policy.Job {
	return &policy.Job{
		User:     rapid.SampledFrom([]string{"ana", "ben", "cho"}).Draw(t, "user"),
		Queue:    "batch",
		Walltime: policy.Duration(rapid.IntRange(0, 8).Draw(t, "walltime")) * 3 * policy.Hour,
		Nodes: policy.NodeSpec{{
			Count:    rapid.IntRange(1, 6).Draw(t, "nodes"),
			PPN:      1 << rapid.IntRange(0, 3).Draw(t, "ppn"),
			Features: rapid.SampledFrom([][]string{nil, {"x"}}).Draw(t, "features"),
		}},
	}
}

func TestCache_AgreesWithCheckJob(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checker := drawChecker(t)
		cache := feasibility.NewCache(checker)
		for range 100 {
			job := drawJob(t)
			if actual, expected := cache.FindInfeasibility(job), checker.CheckJob(job).Infeasibility; !reflect.DeepEqual(actual, expected) {
				t.Fatalf("%+v: actual %+v, expected %+v", job, actual, expected)
			}
		}
	})
}

func TestImpliesFeasible_AgreesWithCheckJob(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checker := drawChecker(t)
		for range 100 {
			known := drawJob(t)
			job := *known
			job.User = drawJob(t).User
			if checker.CheckJob(known).Infeasibility != nil || !checker.NewBaseline(known).ImpliesFeasible(&job) {
				continue
			}
			if cause := checker.CheckJob(&job).Infeasibility; cause != nil {
				t.Fatalf("%+v is implied by the job of %s, but %s", job, known.User, cause.Message)
			}
		}
	})
}

func TestComputePlacementKey_EqualKeysHaveEqualNodes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checker := drawChecker(t)
		var index feasibility.ConstraintIndex
		hostsByKey := map[feasibility.PlacementKey]string{{}: ""} // the zero key means infeasible
		for range 200 {
			job := drawJob(t)
			hosts := ""
			if nodes := checker.CheckJob(job).Nodes; nodes != nil {
				hosts = checker.FormatHostList(nodes)
			}
			key := checker.ComputePlacementKey(new(index.ComputeKey(checker, job)), checker.ResolveProfile(job), job)
			if expected, exists := hostsByKey[key]; exists && hosts != expected {
				t.Fatalf("%+v runs on %q, and another job with its key on %q", job, hosts, expected)
			}
			hostsByKey[key] = hosts
		}
	})
}

// BenchmarkCache checks 40,000 jobs, nearly all different, on 5,120 nodes with 20 daily reservations.
func BenchmarkCache(b *testing.B) {
	var nodes, mauiConfig strings.Builder
	for i := range 5120 {
		fmt.Fprintf(&nodes, "n%04d np=%d\n", i, 8<<(i%3))
	}
	for i := range 20 {
		fmt.Fprintf(&mauiConfig, "SRCFG[r%d] HOSTLIST=n%03d STARTTIME=08:00:00 ENDTIME=18:00:00 DEPTH=7 USERLIST=user%d\n", i, i, i)
	}
	checker := newChecker(b, nodes.String(), mauiConfig.String())
	jobs := make([]policy.Job, 40_000)
	for i := range jobs {
		jobs[i] = policy.Job{
			User:     fmt.Sprint("user", i%499),
			Queue:    "batch",
			Nodes:    policy.NodeSpec{{Count: 1 + i%16, PPN: 1 << (i % 5)}},
			Walltime: policy.Duration(1+i%47) * policy.Hour,
		}
	}
	for b.Loop() {
		cache := feasibility.NewCache(checker)
		for i := range jobs {
			cache.FindInfeasibility(&jobs[i])
		}
	}
}
