package engine_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/golden/scenariotest"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
)

// mondayMorning is 08:00 UTC on a Monday.
const mondayMorning = scenariotest.Monday

const routedQueues = `create queue batch queue_type=Execution, enabled=True, started=True
create queue feed queue_type=Route, enabled=True, started=True, route_destinations=batch
set server default_queue = feed
`

// loadCluster returns a cluster with routedQueues and a poll interval of one minute, followed by the lines of qmgr
// and mauiConfig. It panics on an error.
func loadCluster(nodes, qmgr, mauiConfig string) *policy.Cluster {
	files := fstest.MapFS{
		"nodes": {Data: []byte(nodes)}, "server.qmgr": {Data: []byte(routedQueues + qmgr + "\n")},
		"maui.cfg": {Data: []byte("RMPOLLINTERVAL 00:01:00\n" + mauiConfig + "\n")},
	}
	site, err := compile.Load(files, ".")
	if err != nil {
		panic(err)
	}
	return site.Cluster
}

// parseWorkload reads jobs of one hour, named from 1 and written "USER NODES [OPTION...]". The options are "fails", "late" (10
// minutes), "later" (2 hours), "long" (3 hours), "queue:NAME", "array:" with one character for each slot, and dependencies such
// as "afterok:1". Jobs are submitted at mondayMorning; "late" and "later" delay that, and "long" changes only the walltime. All
// array members belong to one array, "a[]". An unknown option is ignored.
func parseWorkload(lines ...string) []policy.Job {
	jobs, array := make([]policy.Job, len(lines)), &policy.Array{ID: "a[]"}
	for i, line := range lines {
		fields, job := strings.Fields(line), &jobs[i]
		*job = policy.Job{ID: fmt.Sprint(i + 1), Submit: mondayMorning, User: fields[0], Walltime: policy.Hour, Runtime: policy.Hour}
		job.Nodes, _ = policy.ParseNodeSpec(fields[1])
		for _, option := range fields[2:] {
			name, value, _ := strings.Cut(option, ":")
			switch name {
			case "fails":
				job.Failed = true
			case "late":
				job.Submit += 600
			case "later":
				job.Submit += 7200
			case "long":
				job.Walltime *= 3
			case "queue":
				job.Queue = value
			case "array":
				job.Array, array.Slots = array, len(value)
			}
			for m := range policy.AfterNotOK + 1 {
				if m.String() == name {
					job.After = append(job.After, policy.Dependency{TargetID: value, Type: m})
				}
			}
		}
	}
	return jobs
}

func TestSimulate_StartTimesAndWaitReasons(t *testing.T) {
	const one, node, both = "ana 1", "ana 1:ppn=4", "ana 2:ppn=4"
	for _, test := range []struct {
		name, qmgr, mauiConfig string
		jobs                   []string
		expected               string // each job's start in minutes, or the cause for which it never ran
		why                    string // the last job's holds, with their lengths in minutes
	}{
		{"cap on a route's destination", "set queue batch max_queuable=1", "", []string{one, one, one}, "0 60 120", "route-queue 120"},
		{"cap for each user", "set queue batch max_user_queuable=1", "", []string{one, one, "ben 1"}, "0 60 0", ""},
		{"cap met by qsub", "set queue batch max_queuable=1", "", []string{one, one + " queue:batch", one + " queue:batch later"}, "0 queue-full 120", ""},
		{"route lifetime", "set queue batch max_queuable=1\nset queue feed route_lifetime=599", "", []string{one, one}, "0 route-expired", "route-queue 10, can-never-run"},
		{"stopped queue", "set queue batch started=False", "", []string{one}, "stopped", "route-queue"},
		{"array too large", "set server max_job_array_size=1", "", []string{one + " array", one + " array"}, "array-too-large array-too-large", "can-never-run"},
		{"slot limit", "", "", []string{one + " array:xx", one + " array:xx", one + " array:xx"}, "0 0 60", "array-slot-limit 60"},
		{"server's slot limit", "set server max_slot_limit=1", "", []string{one + " array", one + " array", one + " afterok:a[]"}, "0 60 120", "dependency 120"},
		// As on a live server, a job whose dependency is lost is deleted, which releases afterany alone.
		{"after a failure", "", "", []string{one + " fails", one + " after:1", one + " afterany:1", one + " afternotok:1", one + " afterok:1"},
			"0 1 60 60 unmet-dependency", "dependency 60, can-never-run"},
		{"after a deletion", "", "", []string{one, one + " afternotok:1", one + " afterok:2", one + " afternotok:2", one + " afterany:2"},
			"0 unmet-dependency unmet-dependency unmet-dependency 60", "dependency 60"},
		{"cycle, and a job before the workload", "", "", []string{one + " afterok:old", one + " afterok:3", one + " afterok:2"}, "0 unmet-dependency unmet-dependency", "dependency"},
		{"explicit ppn=1", "", "JOBNODEMATCHPOLICY EXACTPROC", []string{one, "ana 1:ppn=1"}, "0 " + string(reason.NoExactCores), "can-never-run"},
		{"parts not enabled", "", "", []string{"ana 1+1"}, "multi-part-request", "can-never-run"},
		{"five parts", "", "ENABLEMULTIREQJOBS TRUE", []string{"ana 1+1+1+1+1"}, "too-many-parts", "can-never-run"},
		{"above MAX.WCLIMIT", "", "CLASSCFG[batch] MAX.WCLIMIT=2:00:00", []string{one, one + " long"}, "0 above-walltime-limit", "can-never-run"},
		{"too large for a limit", "", "USERCFG[DEFAULT] MAXPROC=4", []string{both}, "above-hard-limit", "can-never-run"},
		{"busy", "", "", []string{both, one}, "0 60", "nodes-busy 60"},
		{"reserved for a job", "", "", []string{node, both, one + " long"}, "0 60 120", "job-reservation 60, nodes-busy 60"},
		{"outranked", "", "BACKFILLPOLICY NONE", []string{node, both, one}, "0 60 120", "higher-priority-jobs 60, nodes-busy 60"},
		{"soft limit", "", "BACKFILLPOLICY NONE\nUSERCFG[ana] MAXJOB=1,2", []string{one, one}, "0 60", "soft-limit 60"},
		{"idle limit", "", "USERCFG[ana] MAXIJOB=1", []string{"ben 2:ppn=4", one, one}, "0 60 61", "idle-limit 61"},
		{"standing reservation", "", "SRCFG[r] PERIOD=DAY STARTTIME=08:00:00 ENDTIME=09:59:59 HOSTLIST=n2 USERLIST=ben", []string{both}, "120", "standing-reservation 120"},
		{"preempted", "", "QOSWEIGHT 1\nQOSCFG[hi] PRIORITY=1000 QFLAGS=PREEMPTOR\nQOSCFG[lo] QFLAGS=PREEMPTEE\nUSERCFG[ben] QDEF=hi\nUSERCFG[ana] QDEF=lo",
			[]string{"ben 2:ppn=4 late", both}, "10 70", "preempted 10, nodes-busy 60"},
	} {
		t.Run(test.name, func(t *testing.T) {
			result := engine.Simulate(loadCluster("n1 np=4\nn2 np=4\n", test.qmgr, test.mauiConfig), parseWorkload(test.jobs...), engine.Options{Why: fmt.Sprint(len(test.jobs))})
			var results, holds []string
			for i, outcome := range result.Outcomes {
				results = append(results, fmt.Sprint((outcome.Start-mondayMorning)/60))
				if result.Reasons[i] != nil {
					results[i] = string(result.Reasons[i].Code)
				}
			}
			for i, hold := range result.Holds {
				holds = append(holds, string(hold.Code))
				if hold.Until != 0 {
					holds[i] += fmt.Sprint(" ", (hold.Until-hold.From)/60)
				}
			}
			if actual, why := strings.Join(results, " "), strings.Join(holds, ", "); actual != test.expected || why != test.why {
				t.Errorf("actual %q, held by %q; expected %q, held by %q", actual, why, test.expected, test.why)
			}
		})
	}
}

func TestSimulate_EnforcesQueuableLimits(t *testing.T) {
	cluster := loadCluster("n1 np=16\n", `set queue batch max_queuable=3, max_user_queuable=2, resources_max.walltime=1:00:00
create queue long queue_type=Execution, enabled=True, started=True, max_queuable=1
set queue feed route_destinations += long`, "")
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.SampledFrom([]string{"ana 1", "ben 1", "ana 1 long", "ben 1 late", "cho 1 long later", "ana 1 array:x"})
		result := engine.Simulate(cluster, parseWorkload(rapid.SliceOfN(line, 1, 30).Draw(t, "jobs")...), engine.Options{})
		for i, outcome := range result.Outcomes {
			jobCounts := map[string]int{}
			for k, other := range result.Outcomes {
				if other.Start <= outcome.Start && outcome.Start < other.End {
					jobCounts[result.Jobs[k].Queue]++
					jobCounts[result.Jobs[k].Queue+" "+result.Jobs[k].User]++
				}
			}
			if job := result.Jobs[i]; outcome.Result != schedule.Ran || job.Walltime > policy.Hour && job.Queue != "long" ||
				jobCounts["batch"] > 3 || jobCounts["long"] > 1 || jobCounts["batch "+job.User] > 2 {
				t.Fatalf("job %+v: %v beside %v", job, outcome.Result, jobCounts)
			}
		}
	})
}

func TestSimulate_AdmissionCacheMatchesSeparateRequests(t *testing.T) {
	lists := rapid.SampledFrom([]string{
		"set queue batch acl_user_enable=True, acl_users=ana",
		`set queue batch acl_user_enable=True, acl_users="-ben,+"`,
		"set queue batch acl_group_enable=True, acl_groups=bio",
		"set queue batch acl_group_sloppy=True",
		`set server acl_user_enable=True, acl_users="-cho,+"`,
		"set server acl_roots=root",
		"set server managers=dee@*",
	})
	rapid.Check(t, func(t *rapid.T) {
		cluster := loadCluster("n1 np=4\n", strings.Join(rapid.SliceOfN(lists, 0, 3).Draw(t, "lists"), "\n"), "")
		line := rapid.SampledFrom([]string{"ana 1", "ben 1", "cho 1", "dee 1", "root 1", "ana 1 queue:batch", "cho 1 queue:batch", "dee 1 queue:batch"})
		jobs, groups := parseWorkload(rapid.SliceOfN(line, 5, 20).Draw(t, "jobs")...), map[string][]string{"dee": {"bio"}}
		var requests []*policy.Request
		for i := range jobs {
			jobs[i].Group = rapid.SampledFrom([]string{"", "bio", "chem", "math"}).Draw(t, "group")
			requests = append(requests, engine.NewRequest(&jobs[i], groups[jobs[i].User]))
		}
		shared, each := engine.Simulate(cluster, jobs, engine.Options{Groups: groups}), engine.Simulate(cluster, jobs, engine.Options{Requests: requests})
		if !reflect.DeepEqual(shared.Reasons, each.Reasons) {
			t.Fatalf("actual %v; each job by itself gets %v", shared.Reasons, each.Reasons)
		}
	})
}

func TestSimulate_TableOverflows(t *testing.T) {
	formatNodes := func(count, cores int) (text string) {
		for i := range count {
			text += fmt.Sprintf("n%d np=%d\n", i, cores)
		}
		return text
	}
	for _, test := range []struct {
		nodes, mauiConfig, job string
		jobs                   int
		expected               string
	}{
		{"n1 np=32\n", "", "ana 1", 24, ""},
		{"n1 np=32\n", "", "ana 1 late", 40, "bookings on a node 32/24 at 600;"},
		{"n1 np=32\n", "RESDEPTH 40", "ana 1", 40, ""},
		{formatNodes(130, 8), "", "ana 1", 4100, "jobs known at once 4100/4095 at 0;bookings in all 1040/1024 at 0;"},
		{formatNodes(1025, 4), "", "ana 1025:ppn=4", 1, "tasks in a job 4100/4096 at 0;nodes in a job 1025/1024 at 0;"},
		{formatNodes(5121, 1), "", "ana 1", 1, "nodes 5121/5120 at 0;"},
	} {
		actual := ""
		for _, o := range engine.Simulate(loadCluster(test.nodes, "", test.mauiConfig), parseWorkload(slices.Repeat([]string{test.job}, test.jobs)...), engine.Options{}).Overflows {
			actual += fmt.Sprintf("%s %d/%d at %d;", o.Table, o.Peak, o.Size, o.FirstTime-mondayMorning)
		}
		if actual != test.expected {
			t.Errorf("actual %q, expected %q", actual, test.expected)
		}
	}
}

func TestSimulate_UsesDeclaredMauiBuild(t *testing.T) {
	for build, expectedOverflowCount := range map[string]int{"": 1, ", maui_build { nodes = 8000 }": 0} {
		site := sitetest.LoadPolicy(t, "cluster c { server = head, default_queue = batch"+build+` }
nodes n { hosts = "n[1-6000]", cores = 4 }
queue batch { max { walltime = 1d } }`)
		if overflows := engine.Simulate(site.Cluster, parseWorkload("ana 1"), engine.Options{}).Overflows; len(overflows) != expectedOverflowCount {
			t.Errorf("with %q: overflows %+v, expected %d", build, overflows, expectedOverflowCount)
		}
	}
}

// Maui 3.3.1 starts a job without a walltime, and gives it SYSTEMMAXJOBWALLTIME.
func TestSimulate_DefaultWalltimeIsSystemMaximum(t *testing.T) {
	jobs := []policy.Job{{ID: "1", Submit: mondayMorning, Runtime: policy.Minute}}
	result := engine.Simulate(loadCluster("n1 np=8\n", "", "SYSTEMMAXJOBWALLTIME 10:00:00"), jobs, engine.Options{})
	if result.Reasons[0] != nil || result.Outcomes[0].Start != mondayMorning {
		t.Errorf("the job starts at %d, expected %d; reason %+v", result.Outcomes[0].Start, mondayMorning, result.Reasons[0])
	}
}
