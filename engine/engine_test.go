package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/golden/labtest"
	"github.com/qpolicy/qpolicy/policy"
)

// explainCases holds, for lines added to the maui.cfg of testdata/site, the arguments of qsub and either
// the nodes on which the job can run or the cause that stops it. The jobs are user01's, of group01.
var explainCases = map[string][][2]string{
	"": {
		{"-q small", "b[1-2]"},
		{"-q hosts -l nodes=2:ppn=4", "a1,b1"},
		{"-q small -l nodes=5", "b[1-2]"},
		{"-q small -l nodes=3:ppn=2", "too-few-nodes"},
		{"-q small -l nodes=1:ppn=8", "nodes-too-small"},
		{"-q small -l ncpus=6", "nodes-too-small"},
		{"-q small -l nodes=1:big", "no-feature"},
		{"-q small -l nodes=a1", "host-outside-queue"},
		{"-q small -l nodes=1,host=a1", "host-outside-queue"},
		{"-q small -l nodes=big:ppn=8", "b[1-2]"},
		{"-l nodes=1:big+small", "a[1-3]"},
		{"-l nodes=a1:ppn=2+b1:ppn=2", "a1,b1"},
		{"-l nodes=1:gpus=1", "no-feature"},
		{"-l nodes=1:big+1:small", "multi-part-request"},
		{"-l nodes=1:ppn=8,pmem=4gb", "too-little-memory"},
		{"-l nodes=1:ppn=8,mem=30gb", "a[1-3]"},
		{"-q both", "no-queue-feature"},
		{"-q nowhere", "no-queue-hosts"},
		{"-W x=QOS:high", "a[1-3],b[1-2]"},
	},
	"JOBNODEMATCHPOLICY EXACTNODE\nENABLEMULTIREQJOBS TRUE": {
		{"-q small -l nodes=3", "too-few-nodes"},
		{"-q small -l nodes=1+1:big", "a[1-3],b[1-2]"},
		{"-q hosts -l nodes=1:ppn=8+1:ppn=8", "too-few-nodes"},
	},
	"USERCFG[DEFAULT] MAXPROC=4,8\nQOSCFG[wide] OMAXPROC=16\nGROUPCFG[group01] QLIST=wide\nCLASSCFG[small] MAX.WCLIMIT=2:00:00": {
		{"-l nodes=1:ppn=8", "a[1-3]"},
		{"-l nodes=2:ppn=8", "above-hard-limit"},
		{"-l nodes=2:ppn=8 -W x=QOS:wide", "a[1-3]"},
		{"-q small -l walltime=3:00:00", "above-walltime-limit"},
	},
	"SYSTEMMAXJOBWALLTIME 2:00:00\nNODECFG[DEFAULT] MAXPROC=6\nNODECFG[a1] MAXJOBPERUSER=1\nQOSCFG[high] PRIORITY=1": {
		{"-l walltime=3:00:00", "above-hard-limit"},
		{"-l nodes=1:ppn=7", "a[2-3]"},
		{"-q hosts -l nodes=1:ppn=6", "nodes-too-small"},
		{"-W x=QOS:high", "qos-forbidden"},
	},
	"NODECFG[a1] PARTITION=west\nNODECFG[a2] PARTITION=west\nCLASSCFG[small] PLIST=west&": {
		{"-l nodes=2:ppn=8", "a[1-2]"},
		{"-l nodes=3:ppn=8", "spans-partitions"},
		{"-q small", "no-partition"},
	},
	"SRCFG[r] PERIOD=INFINITY HOSTLIST=b USERLIST=user02 MAXTIME=00:30:00\nSRCFG[s] PERIOD=INFINITY HOSTLIST=a1 GROUPLIST=group01": {
		{"-q small", "reserved"},
		{"-q small -l walltime=00:20:00", "b[1-2]"},
		{"-l nodes=3:ppn=4", "a[1-3]"},
		{"-l nodes=4:ppn=4", "reserved"},
	},
	"SRCFG[r] HOSTLIST=b STARTTIME=03:00:00 ENDTIME=03:10:00 USERLIST=user02": {
		{"-q small -l walltime=24:00:00", "reserved"},
		{"-q small -l walltime=00:00:30", "b[1-2]"},
	},
	"SRCFG[r] PERIOD=INFINITY HOSTLIST=b TASKCOUNT=1 USERLIST=user02": {
		{"-q small", "reserved"},
	},
	"ENABLEMULTIREQJOBS TRUE": {
		{"-q hosts -l nodes=1:ppn=2+1:ppn=4", "a1,b1"},
		{"-l nodes=1:small:ppn=4+1:small:ppn=2", "stalled"},
	},
	"JOBNODEMATCHPOLICY EXACTNODE\nNODESETPOLICY ONEOF\nNODESETATTRIBUTE FEATURE\nNODESETLIST big small": {
		{"-l nodes=3", "a[1-3],b[1-2]"},
		{"-l nodes=4", "stalled"},
	},
	"SRCFG[r] PERIOD=INFINITY HOSTLIST=b1 TASKCOUNT=1 RESOURCES=PROCS:1 USERLIST=user02": {
		{"-q small -l nodes=2:ppn=3", "b[1-2]"},
		{"-q small -l nodes=2:ppn=4", "stalled"},
	},
	"NODECFG[b1] MAXJOBPERUSER=1": {
		{"-q small -l nodes=1:ppn=4", "b2"},
		{"-q small -l nodes=2:ppn=2", "too-few-nodes"},
		{"-l nodes=b1", "nodes-too-small"},
	},
	"NODECFG[b1] PARTITION=west\nNODECFG[b2] PARTITION=west": {
		{"-l nodes=b1+2", "stalled"},
	},
	"NODEALLOCATIONPOLICY CPULOAD": {
		{"-l nodes=b1+4", "a[1-3],b[1-2]"},
		{"-l nodes=3:ppn=2", "a[1-3],b[1-2]"},
		{"-l nodes=4:ppn=2", "load-bands"},
	},
}

// readSiteFiles returns the files of testdata/site, with mauiConfig appended to maui.cfg.
func readSiteFiles(t *testing.T, mauiConfig string) fstest.MapFS {
	files := fstest.MapFS{}
	for _, name := range []string{"server.qmgr", "nodes", "maui.cfg", "pbsnodes.txt"} {
		text, err := os.ReadFile(filepath.Join("testdata/site", name))
		if err != nil {
			t.Fatal(err)
		}
		files[name] = &fstest.MapFile{Data: text}
	}
	files["maui.cfg"].Data = fmt.Appendln(files["maui.cfg"].Data, mauiConfig)
	return files
}

// explainRequest returns the nodes on which a job of user01 with the given qsub arguments can run, or the code of the reason
// that stops it. The site is testdata/site with mauiConfig appended to maui.cfg. It disregards Uncertainty.
func explainRequest(t *testing.T, mauiConfig, qsub string) string {
	site, err := compile.Load(readSiteFiles(t, mauiConfig), ".")
	if err != nil {
		t.Fatal(err)
	}
	request, err := job.ParseArgs(strings.Fields(qsub))
	if err != nil {
		t.Fatal(err)
	}
	request.Identity = policy.Identity{User: "user01", Groups: []string{"group01"}}
	e := engine.New(site.Cluster)
	evaluation := e.Explain(request)
	if !evaluation.IsRunnable() {
		return string(evaluation.Reason().Code)
	}
	return e.Maui.FormatHostList(evaluation.Nodes)
}

func TestExplain_NodesOrCause(t *testing.T) {
	for mauiConfig, jobs := range explainCases {
		for _, test := range jobs {
			if actual := explainRequest(t, mauiConfig, test[0]); actual != test[1] {
				t.Errorf("with %q, qsub %s: %s, expected %s", mauiConfig, test[0], actual, test[1])
			}
		}
	}
}

// A reservation blocks a long job only where Maui has created an instance. The weekly and nightly results are from Maui 3.3.1.
func TestExplain_GapsBetweenReservations(t *testing.T) {
	const (
		weekdays = "DAYS=MON,TUE,WED,THU,FRI STARTTIME=08:00:00 ENDTIME=18:00:00 "
		tuesdays = "PERIOD=WEEK WSTARTTIME=2:08:00:00 WENDTIME=2:17:59:59 "
		weekends = "PERIOD=WEEK WSTARTTIME=5:18:00:00 WENDTIME=8:07:59:59 "
		nights   = "STARTTIME=20:00:00 ENDTIME=29:59:59 "
	)
	for _, test := range []struct{ times, walltime, expected string }{
		{weekdays + "DEPTH=10", "62:00:00", "b[1-2]"},
		{weekdays + "DEPTH=10", "62:00:01", "reserved"},
		{weekdays + "DEPTH=2", "200:00:00", "b[1-2]"},
		{tuesdays + "DEPTH=2", "700:00:00", "b[1-2]"},
		{tuesdays + "DEPTH=2 TASKCOUNT=2", "700:00:00", "b[1-2]"},
		{tuesdays + "DEPTH=3", "170:00:00", "reserved"},
		{weekends + "DEPTH=2", "170:00:00", "reserved"},
		{nights + "DEPTH=5", "37:00:00", "b[1-2]"},
		{nights + "DEPTH=5", "40:00:00", "reserved"},
		{nights + "DEPTH=5 TASKCOUNT=2", "100:00:00", "b[1-2]"},
	} {
		if actual := explainRequest(t, "SRCFG[r] HOSTLIST=b USERLIST=user02 "+test.times, "-q small -l walltime="+test.walltime); actual != test.expected {
			t.Errorf("%+v: %s", test, actual)
		}
	}
}

// TestExplain_AgreesWithRealDaemons submits each job of explainCases alone, and checks only whether it starts within four
// seconds.
func TestExplain_AgreesWithRealDaemons(t *testing.T) {
	labtest.RequireDaemons(t)
	for mauiConfig, jobs := range explainCases {
		t.Run(mauiConfig, func(t *testing.T) {
			t.Parallel()
			directory := t.TempDir()
			if err := os.CopyFS(directory, readSiteFiles(t, mauiConfig)); err != nil {
				t.Fatal(err)
			}
			var script, expected strings.Builder
			for _, test := range jobs {
				fmt.Fprintf(&script, "id=$(echo true | as-user user01 qsub %[1]s); sleep 4; "+
					"qdel $id 2>/dev/null; grep -qs \";S;$id;\" /var/spool/torque/server_priv/accounting/*; echo $? %[1]s\n", test[0])
				exitStatus := 0
				if strings.Trim(test[1], "abcdefghijklmnopqrstuvwxyz-") == "" {
					exitStatus = 1
				}
				fmt.Fprintln(&expected, exitStatus, test[0])
			}
			actual := labtest.Site{Directory: directory}.Run(t, "sh", "-c", script.String())
			if actual != expected.String() {
				t.Errorf("actual\n%sexpected\n%s", actual, &expected)
			}
		})
	}
}
