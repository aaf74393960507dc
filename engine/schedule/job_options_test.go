package schedule_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
	"github.com/qpolicy/qpolicy/policy"
)

// Each case submits two equal jobs of one hour, by ana and then by ben, to two nodes with 8 GB of virtual
// memory and 4 GB of disk. It expects the start, in minutes, and the first node of each.
func TestSimulate_JobOptions(t *testing.T) {
	const preemption = "QOSWEIGHT 1\nQOSCFG[hi] PRIORITY=1000 QFLAGS=PREEMPTOR\nQOSCFG[lo] QFLAGS=PREEMPTEE\nUSERCFG[ana] QDEF=lo\nUSERCFG[ben] QDEF=hi"
	const course = "SRCFG[course] PERIOD=INFINITY HOSTLIST=n1 USERLIST=ana-,ben-"
	for _, test := range []struct {
		name, config, spec string
		options            policy.JobOptions
		expected           string
	}{
		{name: "none", expected: "0 n2, 1 n2"},
		{name: "swap is consumed", options: policy.JobOptions{TaskSwap: 5 << 10}, expected: "0 n2, 1 n1"},
		{name: "swap is freed", spec: "2", options: policy.JobOptions{TaskSwap: 5 << 10}, expected: "0 n2, 60 n2"},
		{name: "too much swap", options: policy.JobOptions{TaskSwap: 9 << 10}, expected: "never, never"},
		{name: "disk is consumed", options: policy.JobOptions{TaskDisk: 3 << 10}, expected: "0 n2, 1 n1"},
		{name: "arch", options: policy.JobOptions{Arch: "arm"}, expected: "0 n1, 1 n1"},
		{name: "opsys", options: policy.JobOptions{Opsys: "aix"}, expected: "never, never"},
		{name: "software", config: "DEFERCOUNT 1", options: policy.JobOptions{Software: "matlab"}, expected: "never, never"},
		{name: "host", options: policy.JobOptions{Host: "n1"}, expected: "0 n1, 1 n1"},
		{name: "SINGLEJOB", options: policy.JobOptions{NodeAccess: policy.SingleJobAccess}, expected: "0 n2, 1 n1"},
		{name: "SINGLETASK counts whole nodes", spec: "3", options: policy.JobOptions{NodeAccess: policy.SingleTaskAccess}, expected: "never, never"},
		{name: "NODESET", options: policy.JobOptions{NodeSet: policy.NodeSetRequest{Policy: "ONEOF", Attribute: "FEATURE", Members: "red"}}, expected: "0 n1, 1 n1"},
		{name: "ADVRES", config: course, spec: "1:ppn=4", options: policy.JobOptions{RequiresReservation: true}, expected: "0 n1, 60 n1"},
		{name: "named ADVRES", config: course, options: policy.JobOptions{RequiresReservation: true, Reservation: "course.0.0"}, expected: "0 n1, 1 n1"},
		{name: "ADVRES of another name", config: course, options: policy.JobOptions{RequiresReservation: true, Reservation: "other.0"}, expected: "never, never"},
		{name: "rerunnable", config: preemption, spec: "2:ppn=4", expected: "61 n2, 1 n2"},
		{name: "not rerunnable", config: preemption, spec: "2:ppn=4", options: policy.JobOptions{NotRerunnable: true}, expected: "0 n2, 60 n2"},
	} {
		t.Run(test.name, func(t *testing.T) {
			config := "RMPOLLINTERVAL 00:01:00\nNODEALLOCATIONPOLICY MINRESOURCE\n" + test.config
			site := maui.New(scheduletest.ReadCluster(map[string]string{"nodes": "n1 np=4 red\nn2 np=4\n", "maui.cfg": config}))
			for i, arch := range []string{"arm", "x86"} {
				site.Nodes[i].NodeStatus = maui.NodeStatus{Swap: 8 << 10, Disk: 4 << 10, Arch: arch, Opsys: "linux", IsComplete: true}
			}
			var jobs []policy.Job
			for i, user := range []string{"ana", "ben"} {
				jobs = append(jobs, policy.Job{
					Submit: monday + 60*int64(i), User: user, Nodes: parseNodeSpec(cmp.Or(test.spec, "1")),
					Walltime: policy.Hour, Runtime: policy.Hour, Options: &test.options,
				})
			}
			var starts []string
			for _, outcome := range simulate(site, jobs, schedule.Options{}) {
				start := "never"
				if outcome.Result == schedule.Ran {
					start = fmt.Sprint((outcome.Start-monday)/60, " ", site.Nodes[outcome.Nodes[0].Node].Name)
				}
				starts = append(starts, start)
			}
			if actual := strings.Join(starts, ", "); actual != test.expected {
				t.Errorf("actual %q; expected %q", actual, test.expected)
			}
		})
	}
}

func TestSimulate_MaxProcPerJob(t *testing.T) {
	site := maui.New(scheduletest.ReadCluster(map[string]string{"nodes": "n1 np=8\n", "maui.cfg": "CLASSCFG[batch] MAXPROCPERJOB=4"}))
	oversized := policy.Job{Submit: monday, Queue: "batch", Nodes: parseNodeSpec("8"), Walltime: policy.Hour, Runtime: policy.Hour}
	for delaysHold, expected := range map[bool][2]schedule.JobResult{false: {schedule.Held, schedule.Held}, true: {schedule.Ran, schedule.Held}} {
		outcomes := simulate(site, []policy.Job{oversized, oversized}, schedule.Options{DelaysSizeHold: delaysHold})
		if actual := [2]schedule.JobResult{outcomes[0].Result, outcomes[1].Result}; actual != expected {
			t.Errorf("DelaysSizeHold %v: actual %q; expected %q", delaysHold, actual, expected)
		}
	}
}
