package loader

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/golden/sitetest"
)

func TestLoad_AccountingSizeFromExecHost(t *testing.T) {
	cluster := sitetest.Load(t, map[string]string{"nodes": "n1 np=8\nn2 np=8 big\n"}).Cluster
	for _, test := range []struct{ fields, expected, note string }{
		{fields: "exec_host=n1/0+n1/1 Resource_List.nodes=1:ppn=2", expected: "1:ppn=2 0"},
		{fields: "exec_host=n1/0 Resource_List.ncpus=4", expected: "1:ppn=4 0"},
		{fields: "exec_host=n1/0-3 Resource_List.nodes=n1:ppn=4", expected: "n1:ppn=4 0"},
		{fields: "exec_host=n1/0-7 Resource_Request_2.0=-L tasks=1:lprocs=8:memory=8GB:allowthreads", expected: "1:ppn=8 1024", note: "uses -L"},
		{fields: "exec_host=n1/0-1+n2/0-3 Resource_Request_2.0=-L tasks=1:lprocs=2:memory=2gb -L tasks=2:lprocs=2", expected: "1:ppn=4+1:ppn=2 512", note: "uses -L"},
		{fields: "exec_host=n1/0-7+n2/0-7 Resource_List.procs=16", expected: "2:ppn=8 0", note: "size of its exec_host"},
		{fields: "exec_host=n2/0-7 Resource_List.nodes=1:big Resource_List.mem=8gb", expected: "1:ppn=8:big 1024", note: "size of its exec_host"},
		{fields: "exec_host=n1/0+n1/1 Resource_List.nodes=1:ppn=all", expected: "1:ppn=2 0", note: "cannot be read"},
		{fields: "exec_host=a/0*4+b/0*4", expected: "2:ppn=4 0", note: "size of its exec_host"},
		{fields: "exec_host=old1/0-7+old2/0-7 Resource_List.nodes=old1:ppn=8+old2:ppn=8", expected: "2:ppn=8 0", note: "which the site lacks"},
		{fields: "Resource_List.nodes=n1:ppn=4+old2:ppn=8", expected: "1:ppn=4+1:ppn=8 0", note: "which the site lacks"},
		{fields: "exec_host=n2/0 Resource_List.nodes=big:ppn=8", expected: "1 0", note: "which the site lacks"},
	} {
		loaded := must(loadText(formatEndRecord(0, "1", 0, 0, 10, 20, test.fields)))
		loaded.ApplySiteDefaults(cluster)
		actual := fmt.Sprint(loaded.Jobs[0].Nodes.String(), " ", loaded.Jobs[0].TaskMemory)
		notes := strings.Join(loaded.Notes, "\n")
		if actual != test.expected || !strings.Contains(notes, test.note) || (notes == "") != (test.note == "") {
			t.Errorf("%s: %q with notes %q, expected %q with %q", test.fields, actual, notes, test.expected, test.note)
		}
	}
}

func TestLoad_AccountingSkipsTaskRequestWithoutExecHost(t *testing.T) {
	loaded := must(loadText(formatEndRecord(0, "1", 0, 0, 10, 20, "") + formatEndRecord(0, "2", 0, 0, 10, 20, "Resource_Request_2.0=-L tasks=4")))
	assertEqual(t, loaded.Skipped, []workload.SkippedRecords{{Reason: errUnknownTaskSize.Error(), Count: 1, First: "in:2", MayHaveRun: true}})
}

func TestLoad_AccountingNamesWithSpaces(t *testing.T) {
	job := must(loadText(formatEndRecord(0, "1", 0, 0, 10, 20, "group=domain users account=my user=x jobname=a=b"))).Jobs[0]
	assertEqual(t, []string{job.User, job.Group, job.Account}, []string{"ana", "domain users", "my user=x"})
}

func TestLoad_AccountingRerunAcrossClockChange(t *testing.T) {
	for _, test := range []struct{ startHours, rerunHours, restartHours, rerun, restart int64 }{
		{startHours: 2, rerunHours: 1, restartHours: 1, rerun: 7200, restart: 7260},
		{startHours: 2, rerunHours: 1, restartHours: 1, rerun: 600, restart: 660},
		{startHours: 1, rerunHours: 2, restartHours: 2, rerun: 7200, restart: 7260},
		{startHours: 2, rerunHours: 2, restartHours: 1, rerun: 600, restart: 90000},
	} {
		loaded := must(loadText(formatRecord(test.startHours, 0, "S", "1", formatTimes(0, 0, 0)) +
			formatRecord(test.rerunHours, test.rerun, "R", "1", "") +
			formatRecord(test.restartHours, test.restart, "S", "1", formatTimes(0, 0, test.restart)) +
			formatEndRecord(test.restartHours, "1", 0, 0, test.restart, test.restart+10, "")))
		for _, job := range loaded.Jobs {
			if expected := map[string]int64{"1~1": test.rerun, "1": 10}[job.ID]; int64(job.Runtime) != expected {
				t.Errorf("%+v: job %s runs %d seconds, expected %d", test, job.ID, job.Runtime, expected)
			}
		}
	}
}
