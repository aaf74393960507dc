package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
)

// The settings from which drawSiteFiles chooses.
var (
	queueAttributes = []string{
		"resources_default.neednodes = x", "resources_default.nodes = 2", "resources_default.walltime = 03:00:00",
		"resources_max.nodect = 2", "resources_max.walltime = 30:00:00", `acl_hosts = "n1,n2"`, "max_running = 1",
	}
	mauiStatements = []string{
		"JOBNODEMATCHPOLICY EXACTNODE", "ENABLEMULTIREQJOBS TRUE", "BACKFILLPOLICY NONE", "RESERVATIONPOLICY NEVER",
		"NODEALLOCATIONPOLICY CPULOAD", "NODEALLOCATIONPOLICY FIRSTAVAILABLE", "NODEALLOCATIONPOLICY MINRESOURCE", "NODEALLOCATIONPOLICY PRIORITY",
		"NODEACCESSPOLICY SINGLEJOB", "NODEACCESSPOLICY SINGLEUSER",
		"NODESETPOLICY ONEOF\nNODESETATTRIBUTE FEATURE\nNODESETLIST x y", "NODESETPOLICY ONEOF\nNODESETATTRIBUTE FEATURE\nNODESETLIST x y\nNODESETPRIORITYTYPE BESTFIT",
		"JOBNODEMATCHPOLICY EXACTPROC", "BACKFILLPOLICY BESTFIT", "NODECFG[n3] PARTITION=east", "CLASSCFG[batch] PDEF=west",
		"NODEALLOCATIONPOLICY LASTAVAILABLE", "NODEALLOCATIONPOLICY FASTEST", "CLASSCFG[batch] JOBFLAGS=DEDICATEDNODE", "RESERVATIONPOLICY HIGHEST",
		"SYSTEMMAXJOBWALLTIME 10:00:00", "SYSTEMMAXPROCPERJOB 6", "SYSTEMMAXPROCSECONDPERJOB 100000",
		"USERCFG[DEFAULT] MAXPROC=2,5", "USERCFG[ana] MAXPS=50000", "GROUPCFG[lab] MAXPE=4", "USERCFG[ben] MAXWC=20000", "USERCFG[ben] MAXIPROC=3",
		"CLASSCFG[batch] MAX.WCLIMIT=5:00:00", "CLASSCFG[batch] DEFAULT.WCLIMIT=2:00:00", "CLASSCFG[batch] DEFAULT.FEATURES=y", "CLASSCFG[batch] MAXPROCPERUSER=4",
		"QOSCFG[wide] OMAXPROC=16\nUSERCFG[ana] QLIST=wide", "QOSCFG[free] QFLAGS=IGNALL\nUSERCFG[ben] QDEF=free",
		"NODECFG[n1] PARTITION=west", "NODECFG[n1] PARTITION=west\nNODECFG[n2] PARTITION=west\nUSERCFG[ben] PLIST=west&",
		"NODECFG[n2] MAXJOBPERUSER=1", "NODECFG[n1] MAXJOB=1",
		"SRCFG[a] PERIOD=INFINITY HOSTLIST=n1 USERLIST=ana", "SRCFG[b] PERIOD=INFINITY HOSTLIST=n2 MAXTIME=01:00:00",
		"SRCFG[c] HOSTLIST=n[12] STARTTIME=08:00:00 ENDTIME=18:00:00 DEPTH=7 USERLIST=ben",
		"SRCFG[d] HOSTLIST=n3 DAYS=MON,TUE,WED,THU,FRI STARTTIME=06:00:00 ENDTIME=20:00:00 DEPTH=10 MAXTIME=02:00:00",
		"SRCFG[e] PERIOD=INFINITY TASKCOUNT=1 RESOURCES=PROCS:1 HOSTLIST=n2 USERLIST=ben",
		"SRCFG[f] PERIOD=INFINITY TASKCOUNT=1 RESOURCES=PROCS:2 NODEFEATURES=x USERLIST=cho", "SRCFG[g] PERIOD=INFINITY HOSTLIST=n[34] USERLIST=ana-",
	}
)

// drawSiteFiles returns the files of a random site of 2 to 5 nodes, with routedQueues, up to two of queueAttributes, and one to
// eight of mauiStatements.
func drawSiteFiles(t *rapid.T) map[string]string {
	var nodes, nodeStatus, server strings.Builder
	for i := range rapid.IntRange(2, 5).Draw(t, "node count") {
		cores := rapid.SampledFrom([]int{2, 4, 4, 8}).Draw(t, "np")
		fmt.Fprintf(&nodes, "n%d np=%d %s\n", i+1, cores, rapid.SampledFrom([]string{"x", "y", "x y"}).Draw(t, "features"))
		fmt.Fprintf(&nodeStatus, "n%d\n     state = free\n     status = physmem=%dgb\n\n", i+1, rapid.SampledFrom([]int{4, 8}).Draw(t, "memory"))
	}
	server.WriteString(routedQueues)
	for _, attribute := range rapid.SliceOfNDistinct(rapid.SampledFrom(queueAttributes), 0, 2, rapid.ID).Draw(t, "queue") {
		fmt.Fprintln(&server, "set queue batch", attribute)
	}
	statements := rapid.SliceOfNDistinct(rapid.SampledFrom(mauiStatements), 1, 8, rapid.ID).Draw(t, "maui")
	return map[string]string{
		"nodes":        nodes.String(),
		"pbsnodes.txt": nodeStatus.String(),
		"server.qmgr":  server.String(),
		"maui.cfg":     "SERVERHOST head\nRMPOLLINTERVAL 00:01:00\n" + strings.Join(statements, "\n") + "\n",
	}
}

// drawRequest returns a random qsub request without -q, by a random user and group.
func drawRequest(t *rapid.T) *policy.Request {
	drawArguments := func(label string, choices ...string) []string {
		return strings.Fields(rapid.SampledFrom(choices).Draw(t, label))
	}
	arguments := drawArguments("nodes", "", "-l nodes=1", "-l nodes=3", "-l nodes=7", "-l nodes=1:ppn=2", "-l nodes=2:ppn=2", "-l nodes=3:ppn=2", "-l nodes=1:ppn=4",
		"-l nodes=2:ppn=4", "-l nodes=3:ppn=4", "-l nodes=12", "-l nodes=1:ppn=8", "-l nodes=2:x", "-l nodes=1:ppn=2:y", "-l ncpus=3", "-l nodes=n1", "-l nodes=n2:ppn=2", "-l nodes=n1:ppn=2+n2",
		"-l nodes=n1+2", "-l nodes=n2:ppn=2+1:ppn=2", "-l nodes=1+1", "-l nodes=1:x+1:y", "-l nodes=1:ppn=4+1:ppn=2", "-l nodes=1:ppn=2+2:ppn=4", "-l nodes=x:ppn=2")
	arguments = append(arguments, drawArguments("walltime", "", "-l walltime=00:30:00", "-l walltime=04:00:00", "-l walltime=15:00:00", "-l walltime=70:00:00")...)
	arguments = append(arguments, drawArguments("other", "", "", "", "-l pmem=2gb", "-l mem=6gb", "-W x=QOS:wide", "-W x=PARTITION:west", "-l cput=9:00:00",
		"-W x=NODESET:ONEOF:FEATURE:x:y", "-W x=NODESET:ONEOF:FEATURE:y")...)
	request, err := job.ParseArgs(arguments)
	if err != nil {
		t.Fatal(err)
	}
	request.User = rapid.SampledFrom([]string{"ana", "ben", "cho"}).Draw(t, "user")
	request.Groups = []string{rapid.SampledFrom([]string{"lab", "arts"}).Draw(t, "group")}
	return request
}

func TestExplain_AgreesWithOneJobSimulation(t *testing.T) {
	const requestsPerSite = 40
	rapid.Check(t, func(t *rapid.T) {
		files := drawSiteFiles(t)
		e := engine.New(sitetest.Load(t, files).Cluster)
		for range requestsPerSite {
			request := drawRequest(t)
			if disagreement := compareVerdicts(e, request); disagreement != "" {
				t.Fatalf("%s by %v: %s\n%s%s%s", request, request.Identity, disagreement, files["nodes"], files["server.qmgr"], files["maui.cfg"])
			}
		}
	})
}

// compareVerdicts describes how Explain and a simulation of request alone disagree, or returns "". It compares whether the job
// starts, the reason if not, and its nodes. It skips a "+" request whose verdict is unknown, and tries each hour of the week for one that can run.
func compareVerdicts(e *engine.Engine, request *policy.Request) string {
	evaluation := e.Explain(request)
	if evaluation.Uncertainty != nil && len(evaluation.Job.Nodes) > 1 {
		return "" // Explain gives no verdict on a request whose parts may share a node
	}
	submitted := pbsjob.Read(request, request.Queue, request.Groups[0], request.Resources)
	submitted.Runtime = policy.Minute
	simulateFrom := func(submitTime int64) *engine.SimulationResult {
		submitted.Submit = submitTime
		return e.Simulate([]policy.Job{submitted}, engine.Options{Requests: []*policy.Request{request}})
	}
	result := simulateFrom(mondayMorning)
	// A "+" request for which Maui cannot reserve nodes may exceed DEFERCOUNT before the time at which it can start.
	for delay := policy.Hour; delay < policy.Week && len(submitted.Nodes) > 1 && evaluation.IsRunnable() && result.Outcomes[0].Result == schedule.Starved; delay += policy.Hour {
		result = simulateFrom(mondayMorning + int64(delay))
	}
	outcome := result.Outcomes[0]
	switch hasRun := outcome.Result == schedule.Ran; {
	case hasRun && !evaluation.IsRunnable():
		return "the job runs, but Explain says: " + evaluation.Reason().Message
	case !hasRun && result.Reasons[0].Code != evaluation.Reason().Code:
		return fmt.Sprintf("the job never starts (%s), but Explain says: %s", result.Reasons[0].Code, evaluation.FormatOutcome())
	}
	for _, allocation := range outcome.Nodes {
		if !evaluation.Nodes.Test(uint(allocation.Node)) {
			return fmt.Sprintf("the job runs on %s, but Explain allows only %s", e.Maui.Nodes[allocation.Node].Name, e.Maui.FormatHostList(evaluation.Nodes))
		}
	}
	return ""
}

func TestExplain_RunsRequestWhoseStartDependsOnSubmitTime(t *testing.T) {
	const mauiConfig = "SERVERHOST head\nENABLEMULTIREQJOBS TRUE\nJOBNODEMATCHPOLICY EXACTNODE\n" +
		"SRCFG[d] HOSTLIST=n3 DAYS=MON,TUE,WED,THU,FRI STARTTIME=06:00:00 ENDTIME=20:00:00 DEPTH=10 MAXTIME=02:00:00\n"
	const nodeStatus = "n%d\n     state = free\n     status = physmem=%dgb\n\n"
	for name, test := range map[string]struct{ nodes, allocation, walltime string }{
		"only at the weekend": {nodes: "n1 np=2\nn2 np=4\nn3 np=4\n", allocation: "MINRESOURCE\nBACKFILLPOLICY NONE", walltime: "15:00:00"},
		"only on a weekday":   {nodes: "n1 np=4\nn2 np=8\nn3 np=4\n", allocation: "FIRSTAVAILABLE", walltime: "4:00:00"},
	} {
		e := engine.New(sitetest.Load(t, map[string]string{
			"nodes":        test.nodes,
			"pbsnodes.txt": fmt.Sprintf(strings.Repeat(nodeStatus, 3), 1, 4, 2, 4, 3, 8),
			"server.qmgr":  routedQueues,
			"maui.cfg":     mauiConfig + "NODEALLOCATIONPOLICY " + test.allocation + "\n",
		}).Cluster)
		request, err := job.ParseArgs([]string{"-l", "nodes=1:ppn=2+2:ppn=4,walltime=" + test.walltime})
		if err != nil {
			t.Fatal(err)
		}
		request.User = "ana"
		request.Groups = []string{"lab"}
		if evaluation := e.Explain(request); evaluation.Verdict() != engine.Runnable {
			t.Errorf("%s: the job is %s, expected it to run", name, evaluation.FormatVerdict())
		}
		if disagreement := compareVerdicts(e, request); disagreement != "" {
			t.Errorf("%s: %s", name, disagreement)
		}
	}
}

func TestExplain_AgreesWhenPartsShareANodeOfOnePartition(t *testing.T) {
	e := engine.New(sitetest.Load(t, map[string]string{
		"nodes":       "n1 np=4\nn2 np=4\nn3 np=8\n",
		"server.qmgr": routedQueues,
		"maui.cfg":    "SERVERHOST head\nENABLEMULTIREQJOBS TRUE\nBACKFILLPOLICY NONE\nNODECFG[n1] PARTITION=west\nNODECFG[n2] PARTITION=west\n",
	}).Cluster)
	request, err := job.ParseArgs([]string{"-l", "nodes=1:ppn=4+1:ppn=2"})
	if err != nil {
		t.Fatal(err)
	}
	request.User = "ana"
	request.Groups = []string{"lab"}
	if disagreement := compareVerdicts(e, request); disagreement != "" {
		t.Error(disagreement)
	}
	if nodes := e.Maui.FormatHostList(e.Explain(request).Nodes); nodes != "n[1-3]" {
		t.Errorf("nodes = %s, expected n[1-3]", nodes)
	}
}

// Each expected outcome was seen on Torque 4.2.10 and Maui 3.3.1.
func TestExplain_SimulatesWhereAllocationDecides(t *testing.T) {
	const cpuloadWest = "NODEALLOCATIONPOLICY CPULOAD\nNODECFG[n1] PARTITION=west\nNODECFG[n2] PARTITION=west\n"
	for name, test := range map[string]struct {
		nodes, qmgr, maui, spec string
		expectedCode            reason.Code // "" if the job runs
	}{
		"node sets keep only a partly reserved feature": {
			nodes: "n1 np=2 y\nn2 np=2 x\nn3 np=2 x\n", spec: "2:ppn=2", expectedCode: reason.Starved,
			maui: "NODESETPOLICY ONEOF\nNODESETATTRIBUTE FEATURE\nNODESETLIST x y\nSRCFG[e] PERIOD=INFINITY TASKCOUNT=1 RESOURCES=PROCS:1 HOSTLIST=n2 USERLIST=ben\n",
		},
		"a job keeps its reservation in a named partition": {nodes: "n1 np=4\nn2 np=2\n", maui: cpuloadWest, spec: "2:ppn=2", expectedCode: reason.LoadBands},
		"backfill in a named partition ignores load bands": {
			nodes: "n1 np=4\nn2 np=2\nn3 np=2\nn4 np=2\n", qmgr: "set queue batch acl_hosts = \"n1,n2\"\n", spec: "2:ppn=2",
			maui: cpuloadWest, // the pass over DEFAULT, where the queue has no host, releases the job's reservation
		},
		"load bands hold the job in the first partition": {
			nodes: "n1 np=4\nn2 np=4\nn3 np=4\nn4 np=2\n", maui: cpuloadWest, spec: "2:ppn=2", expectedCode: reason.LoadBands,
		},
		"a daily reservation removes a load band": {
			nodes: "n1 np=4\nn2 np=2\nn3 np=2\nn4 np=8\n", spec: "2:ppn=2",
			maui: "NODEALLOCATIONPOLICY CPULOAD\nSRCFG[c] HOSTLIST=n1 STARTTIME=08:00:00 ENDTIME=18:00:00 USERLIST=ben\n",
		},
	} {
		e := engine.New(sitetest.Load(t, map[string]string{"nodes": test.nodes, "server.qmgr": routedQueues + test.qmgr, "maui.cfg": "SERVERHOST head\n" + test.maui}).Cluster)
		request, err := job.ParseArgs([]string{"-l", "walltime=1:00:00,nodes=" + test.spec})
		if err != nil {
			t.Fatal(err)
		}
		request.User = "ana"
		request.Groups = []string{"lab"}
		evaluation := e.Explain(request)
		if actual := evaluation.VerdictReason().Code; actual != test.expectedCode {
			t.Errorf("%s: the job is %s (%q), expected %q", name, evaluation.FormatVerdict(), actual, test.expectedCode)
		}
	}
}
