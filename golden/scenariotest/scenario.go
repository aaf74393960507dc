// Package scenariotest draws random clusters and workloads for the property tests of the scheduler, and checks the
// invariants of a schedule.
package scenariotest

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/golden/scheduletest"
	"github.com/qpolicy/qpolicy/policy"
)

// Monday is 08:00 UTC on a Monday.
const Monday = 1709539200

// ConfigOptions are groups of maui.cfg lines. A generated maui.cfg has at most one item of each group.
var ConfigOptions = [][]string{
	{"BACKFILLPOLICY BESTFIT", "BACKFILLPOLICY NONE", "BACKFILLPOLICY GREEDY"},
	{"RESERVATIONPOLICY HIGHEST", "RESERVATIONPOLICY NEVER"},
	{"RESERVATIONDEPTH 2", "RESERVATIONDEPTH 5"},
	{"BACKFILLDEPTH 2"},
	{
		"NODEALLOCATIONPOLICY MINRESOURCE", "NODEALLOCATIONPOLICY FIRSTAVAILABLE", "NODEALLOCATIONPOLICY CPULOAD",
		"NODEALLOCATIONPOLICY FASTEST",
		"NODEALLOCATIONPOLICY PRIORITY\nNODECFG[DEFAULT] PRIORITYF='JOBCOUNT - LOAD'",
	},
	{"NODEACCESSPOLICY SINGLEJOB", "NODEACCESSPOLICY SINGLEUSER", "NODECFG[DEFAULT] MAXJOB=2"},
	{"USERCFG[ana] JOBFLAGS=DEDICATEDNODE", "USERCFG[ben] JOBFLAGS=DEDICATEDNODE"},
	{"JOBNODEMATCHPOLICY EXACTNODE"},
	{"XFACTORWEIGHT 100", "PROCWEIGHT 3\nNODEWEIGHT 5"},
	{"FSPOLICY DEDICATEDPS\nFSINTERVAL 01:00:00\nFSDECAY 0.7\nFSUSERWEIGHT 20\nUSERCFG[DEFAULT] FSTARGET=30"},
	{"USERCFG[DEFAULT] MAXJOB=2,3", "USERCFG[DEFAULT] MAXPROC=8,20", "USERCFG[DEFAULT] MAXIJOB=1,2"},
	{"NODESETPOLICY ONEOF\nNODESETATTRIBUTE FEATURE\nNODESETLIST odd even", "NODECFG[n0] PARTITION=a\nNODECFG[n1] PARTITION=a"},
	{
		"SRCFG[r] PERIOD=INFINITY HOSTLIST=n2 USERLIST=ana",
		"SRCFG[r] PERIOD=DAY STARTTIME=09:00:00 ENDTIME=11:00:00 HOSTLIST=n2,n3 USERLIST=ben- MAXTIME=00:20:00",
	},
	{"DEFERCOUNT 2", "DEFERTIME 0"},
}

// PreemptionConfig is lines of maui.cfg under which ana's jobs preempt ben's.
const PreemptionConfig = "QOSWEIGHT 1\nQOSCFG[hi] PRIORITY=1000 QFLAGS=PREEMPTOR\nQOSCFG[lo] QFLAGS=PREEMPTEE\nUSERCFG[ana] QDEF=hi\nUSERCFG[ben] QDEF=lo"

// DrawScenario draws a cluster of 4 to 7 nodes, n0 and up, with the alternating features even and odd, and 20 to 50 single-part
// jobs of ana, ben and cho that are submitted from Monday on. The maui.cfg has all of lines, then an RMPOLLINTERVAL of 2
// minutes, and at most one item of each of optionGroups. The cluster has no queues.
func DrawScenario(t *rapid.T, optionGroups [][]string, lines ...string) (*policy.Cluster, []policy.Job) {
	lines = append(slices.Clip(lines), "RMPOLLINTERVAL 00:02:00")
	for _, group := range optionGroups {
		if rapid.IntRange(0, 2).Draw(t, "set") == 1 {
			lines = append(lines, rapid.SampledFrom(group).Draw(t, "line"))
		}
	}
	config := strings.Join(lines, "\n") + "\n"
	var nodes strings.Builder
	for i, cores := range rapid.SliceOfN(rapid.SampledFrom([]int{4, 8, 16}), 4, 7).Draw(t, "cores") {
		fmt.Fprintf(&nodes, "n%d np=%d %s\n", i, cores, []string{"even", "odd"}[i%2])
	}
	cluster := scheduletest.ReadCluster(map[string]string{"maui.cfg": config, "nodes": nodes.String()})
	for _, node := range cluster.Nodes.All() {
		node.Memory = policy.Size{Count: rapid.SampledFrom([]uint64{0, 4, 16}).Draw(t, "memory"), Unit: policy.GiB}
	}
	jobs := make([]policy.Job, rapid.IntRange(20, 50).Draw(t, "jobs"))
	submit := int64(Monday)
	for i := range jobs {
		submit += rapid.Int64Range(0, 900).Draw(t, "gap")
		walltime := rapid.SampledFrom([]policy.Duration{3600, 600, 1500, 7200}).Draw(t, "walltime")
		jobs[i] = policy.Job{
			ID: fmt.Sprint(i), Submit: submit, User: rapid.SampledFrom([]string{"ana", "ben", "cho"}).Draw(t, "user"),
			Nodes: policy.NodeSpec{{
				Count: rapid.IntRange(1, 4).Draw(t, "nodes"), PPN: rapid.SampledFrom([]int{4, 1, 2, 8}).Draw(t, "ppn"),
				Features: rapid.SampledFrom([][]string{nil, nil, nil, {"odd"}}).Draw(t, "features"),
			}},
			TaskMemory: rapid.SampledFrom([]int64{0, 500, 1500}).Draw(t, "pmem"),
			Walltime:   walltime, Runtime: walltime * policy.Duration(10-rapid.IntRange(0, 9).Draw(t, "unused")) / 10,
		}
	}
	return cluster, jobs
}
