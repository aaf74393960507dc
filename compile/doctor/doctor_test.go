package doctor

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// loadExample loads example.Files(), which include the base site's, as doctor does. It fails the test if a file has an unknown
// type.
func loadExample(t testing.TB, example lint.Example) *snapshot.Bundle {
	t.Helper()
	files := fstest.MapFS{}
	for name, text := range example.Files() {
		files["site/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	bundle, err := snapshot.Load(files, "site")
	if err != nil {
		t.Fatal(err)
	}
	if len(bundle.UnknownFiles) > 0 {
		t.Fatalf("%v were not read", bundle.UnknownFiles)
	}
	return bundle
}

const now = 1700003600

// formatNode returns the pbsnodes report of node number n: free, with np = 8 and one slot for each of jobs. Its status
// attribute is rectime=now followed by status.
func formatNode(n int, status string, jobs ...int) string {
	var slots []string
	for i, id := range jobs {
		slots = append(slots, fmt.Sprintf("%d/%d.head", i, id))
	}
	text := fmt.Sprintf("node%d\n     state = free\n     np = 8\n", n)
	if jobs != nil {
		text += "     jobs = " + strings.Join(slots, ",") + "\n"
	}
	return text + fmt.Sprintf("     status = rectime=%d,%s\n\n", now, status)
}

// formatMauiNode returns the diagnose -n report of node1 in state Running, with free of its 8 processors free, and the given
// load and reservation count.
func formatMauiNode(free int, load float64, reservations int) string {
	return "diagnosing node table (5120 slots)\nName State Procs Memory Disk Swap Speed Opsys Arch Par Load Res Classes Network Features\n\n" +
		fmt.Sprintf("node1 Running %d:8 15932:15932 1:1 32046:32319 1.00 linux [NONE] DEF %.2f %03d [batch_%d:8] [DEFAULT] [ib]\n", free, load, reservations, free)
}

// formatJob returns the qstat -f entry of a job in queue batch. Each of attributes is one further "NAME = VALUE" line.
func formatJob(id int, state string, attributes ...string) string {
	return fmt.Sprintf("Job Id: %d.head\n    job_state = %s\n    queue = batch\n    %s\n\n", id, state, strings.Join(attributes, "\n    "))
}

// formatQueuedJob returns the qstat -f entry of a queued job with the given nodes request.
func formatQueuedJob(id int, nodes string) string {
	return formatJob(id, "Q", "Resource_List.nodes = "+nodes)
}

func TestDiagnose_Scenarios(t *testing.T) {
	const (
		cpuload  = "NODEALLOCATIONPOLICY CPULOAD"
		short    = "01/02 15:55:25 ALERT:    inadequate tasks to allocate to job 7:0 (1 < 2)\n"
		full     = "01/02 16:04:04 ERROR:    job buffer is full  (ignoring job '31.head')\n"
		polled   = "01/02 16:04:05 INFO:     4000 PBS jobs detected on RM head\n"
		eof      = "01/02 16:06:53 ERROR:    cannot get node info: End of File\n"
		refusal  = "cannot start job - RM failure, rc: 15046, msg: 'Resource temporarily unavailable'"
		refused  = "checking job 9\n\nState: Idle  EState: Deferred\njob is deferred.  Reason:  RMFailure  (" + refusal + ")\n"
		released = "checking job 9\n\nState: Idle\nMessages:  " + refusal + "\n"
		wrapped  = "physmem=16418292kb,totmem=3838016kb"
		vmem     = "Resource_List.vmem = 12gb"
	)
	formatLoads := func(loads ...string) (text string) {
		for i, load := range loads {
			text += formatNode(i+1, "nsessions=0,loadave="+load)
		}
		return text
	}
	fourJobs := formatNode(1, "jobs=1.head 2.head 3.head 4.head,loadave=4.00", 1, 2, 3, 4)
	for name, test := range map[string]struct {
		lint.Example
		expected string // each cause as SEVERITY RULE JOBS, with "?" if it is uncertain
	}{
		"bands computed from the loads": {lint.Example{Maui: cpuload, Pbsnodes: formatLoads("0.00", "0.05", "0.30", "0.60"), Qstat: formatQueuedJob(7, "3:ib") + formatQueuedJob(8, "1:ib") + formatQueuedJob(9, "1:plain")},
			"error cpuload-stall 7,8"},
		"the second band is enough":   {lint.Example{Maui: cpuload, Pbsnodes: formatLoads("0.00", "0.30", "0.32", "0.35"), Qstat: formatQueuedJob(7, "3:ib")}, ""},
		"the third band is not tried": {lint.Example{Maui: cpuload, Pbsnodes: formatLoads("0.00", "0.20", "0.40", "0.45"), Qstat: formatQueuedJob(7, "2:ib")}, "error cpuload-stall 7"},
		"uneven load, other policy":   {lint.Example{Pbsnodes: formatLoads("0.00", "0.05", "0.30", "0.60"), Qstat: formatQueuedJob(7, "3:ib"), Log: short}, ""},
		"a stalled job since started": {lint.Example{Maui: cpuload, Log: short, Qstat: formatJob(7, "R", "exec_host = node1/0")}, ""},
		"corrected in the file only": {lint.Example{Maui: "NODEALLOCATIONPOLICY PRIORITY", Log: short, Showconfig: "# Maui version 3.3.1 (PID: 1)\nNODEALLOCATIONPOLICY[0]  CPULOAD"},
			"error cpuload-stall 7; warning maui-config-not-in-force"},

		"a full table":             {lint.Example{Log: full + polled}, "error scheduler-missing-jobs 31"},
		"a table no longer full":   {lint.Example{Log: full + polled + polled}, ""},
		"too few reservations":     {lint.Example{Pbsnodes: fourJobs, Diagnose: formatMauiNode(6, 4, 2)}, "warning? scheduler-missing-jobs"},
		"and a rejected start":     {lint.Example{Pbsnodes: fourJobs, Diagnose: formatMauiNode(6, 4, 2), Checkjob: refused}, "error scheduler-missing-jobs 9"},
		"one job ended in between": {lint.Example{Pbsnodes: fourJobs, Diagnose: formatMauiNode(5, 4, 3), Checkjob: released}, ""},
		"jobs run unreserved":      {lint.Example{Pbsnodes: fourJobs, Diagnose: formatMauiNode(4, 4, 0)}, ""},

		"a node that stays Running": {lint.Example{Pbsnodes: formatLoads("0.00"), Diagnose: formatMauiNode(0, 8, 0)}, "warning? stale-node-state"},
		"and a short tcp_timeout": {lint.Example{Qmgr: "set server tcp_timeout = 6", Pbsnodes: formatNode(1, "loadave=0.00,version=4.2.2"), Diagnose: formatMauiNode(0, 8, 0)},
			"error stale-node-state"},
		"a failed poll, hours ago":   {lint.Example{Log: eof + eof + "01/02 23:00:00 WARNING:  no workload detected"}, ""},
		"load that is still falling": {lint.Example{Pbsnodes: formatLoads("6.10"), Diagnose: formatMauiNode(1, 7, 0)}, ""},

		"slots of a job that runs elsewhere": {lint.Example{Pbsnodes: formatNode(1, "jobs=,nsessions=0", 7), Qstat: formatJob(7, "R", "exec_host = node2/0") + formatQueuedJob(9, "4:ib"), Checkjob: refused},
			"error ghost-slots 9"},
		"a job that has just started": {lint.Example{Pbsnodes: formatNode(1, "jobs=,nsessions=0", 7), Qstat: formatJob(7, "R", "exec_host = node1/0")}, ""},
		"one that qstat has not seen": {lint.Example{Pbsnodes: formatNode(1, "jobs=,nsessions=0", 7), Qstat: formatQueuedJob(5, "1") + formatQueuedJob(6, "1")}, ""},

		"wrapped memory that stops a job": {lint.Example{Pbsnodes: formatNode(1, wrapped), Qstat: formatJob(7, "Q", vmem, "Resource_List.nodes = node1") + formatQueuedJob(8, "1")}, "error impossible-memory-report 7"},
		"wrapped memory beside a healthy node": {lint.Example{Pbsnodes: formatNode(1, wrapped) + formatNode(2, "physmem=16418292kb,totmem=33198144kb"), Qstat: formatJob(7, "Q", vmem)},
			"warning impossible-memory-report"},
		"wrapped memory on an ineligible node": {lint.Example{Pbsnodes: formatNode(1, wrapped) + formatNode(2, "physmem=1000000kb,totmem=2000000kb"), Qstat: formatJob(7, "Q", vmem, "Resource_List.nodes = node2")},
			"error waiting-job-cannot-run 7; warning impossible-memory-report"},
		"wrapped memory in diagnose -n": {lint.Example{
			Diagnose: strings.NewReplacer("32046:32319", "3474:3748", "Running", "Idle").Replace(formatMauiNode(8, 0, 0)),
			Qstat:    formatJob(7, "Q", vmem, "Resource_List.nodes = node1") + formatJob(8, "Q", vmem) + formatJob(9, "Q", "Resource_List.vmem = 1gb", "Resource_List.nodes = node1"),
		}, "warning? impossible-memory-report 7"},
		"more available than there is": {lint.Example{Pbsnodes: formatNode(1, "physmem=1000000kb,totmem=2000000kb,availmem=3000000kb")}, "warning impossible-memory-report"},
		"no swap":                      {lint.Example{Pbsnodes: formatNode(1, "physmem=16418292kb,totmem=16418292kb,availmem=16000000kb")}, ""},
		"threads that are not slots":   {lint.Example{Pbsnodes: formatNode(1, "ncpus=16")}, ""},

		"class slots below np, no job affected": {lint.Example{Diagnose: formatExampleMauiNode("[batch_4:4]"), Qstat: formatQueuedJob(7, "node1:ppn=2")}, "warning stale-class-slots"},
		"class slots above a lowered np":        {lint.Example{Diagnose: formatExampleMauiNode("[batch_8:16]"), Qstat: formatQueuedJob(7, "node1:ppn=8")}, ""},
		"two jobs need different offline nodes": {lint.Example{Pbsnodes: "node1\n  state = offline\n\nnode9\n  state = offline", Qstat: formatQueuedJob(7, "4:ib") + formatQueuedJob(8, "4:bigmem")},
			"warning nodes-out-of-service 7; warning nodes-out-of-service 8"},

		"check's finding is the cause":  {lint.Example{Qmgr: "set queue batch resources_default.neednodes = bigmen", Qstat: formatQueuedJob(7, "1") + formatQueuedJob(8, "2")}, "error queue-has-no-nodes 7,8"},
		"a finding that affects no job": {lint.Example{Maui: "USERCFG[alice] MAXJOBS=1", Qstat: formatQueuedJob(7, "1")}, ""},
		"a stopped queue":               {lint.Example{Qmgr: "set queue batch started = False", Qstat: formatQueuedJob(7, "1")}, "warning queue-not-started 7"},
		"PROCS as showconfig prints it": {lint.Example{Maui: "NODEAVAILABILITYPOLICY DEDICATED:PROCS", Showconfig: "# Maui version 3.3.1 (PID: 1)\nNODEAVAILABILITYPOLICY[0] DEDICATED:[DEFAULT]"}, ""},
		"one unusual value in both":     {lint.Example{Maui: "RESDEPTH 3", Showconfig: "# Maui version 3.3.1 (PID: 1)\nBACKFILLPOLICY[0] FIRSTFIT\nSERVERHOST head\nRESDEPTH  3"}, ""},
		"a job wider than an excerpt":   {lint.Example{Whole: true, Nodes: "node1 np=8\nnode2 np=8", Qstat: formatJob(6, "R", "exec_host = node3/0") + formatQueuedJob(7, "3")}, "warning? waiting-job-cannot-run 7"},
		"a held job is not stuck":       {lint.Example{Qstat: formatJob(7, "H", "Resource_List.nodes = 99")}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			bundle := loadExample(t, test.Example)
			reversedRules := slices.Clone(allRules)
			slices.Reverse(reversedRules)
			if !reflect.DeepEqual(Diagnose(bundle).Causes, diagnoseWithRules(bundle, reversedRules).Causes) {
				t.Error("the causes depend on the order of the rules")
			}
			var actual []string
			for _, cause := range Diagnose(bundle).Causes {
				level := cause.Severity.String()
				if cause.RequiredEvidence != "" {
					level += "?"
				}
				if cause.Severity > diag.Note {
					actual = append(actual, strings.TrimSpace(level+" "+cause.Rule+" "+strings.Join(cause.Jobs, ",")))
				}
			}
			if text := strings.Join(actual, "; "); text != test.expected {
				t.Errorf("actual %q, expected %q", text, test.expected)
			}
		})
	}
}

// BenchmarkDiagnose shows that cost is linear in the cluster size: ten jobs of many shapes wait for each node.
func BenchmarkDiagnose(b *testing.B) {
	for _, nodes := range []int{50, 500, 5000} {
		var file, reports, jobs strings.Builder
		for n := range nodes {
			fmt.Fprintf(&file, "node%d np=8\n", n)
			reports.WriteString(formatNode(n, fmt.Sprintf("jobs=%d.head,loadave=1.%02d,ncpus=8,physmem=16418292kb,totmem=33198144kb", n, n%100), n))
			jobs.WriteString(formatJob(n, "R", fmt.Sprintf("exec_host = node%d/0", n)))
		}
		for id := nodes; id < 11*nodes; id++ {
			jobs.WriteString(formatJob(id, "Q", fmt.Sprintf("Resource_List.nodes = %d:ppn=%d", id%16+1, id%7+1), fmt.Sprintf("euser = user%d", id%97)))
		}
		bundle := loadExample(b, lint.Example{Whole: true, Nodes: file.String(), Pbsnodes: reports.String(), Qstat: jobs.String(), Maui: "SERVERHOST head\nNODEALLOCATIONPOLICY CPULOAD"})
		b.Run(fmt.Sprintf("%d nodes", nodes), func(b *testing.B) {
			for b.Loop() {
				Diagnose(bundle)
			}
		})
	}
}
