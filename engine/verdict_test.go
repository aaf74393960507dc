package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/golden/sitetest"
)

// formatNodeStatus returns pbsnodes output for n1, in firstState, and n2, which is free. Each has np=4, opsys=linux, 8 GB of
// memory and 4 GB of swap space, of which 11 GB are available.
func formatNodeStatus(firstState string) string {
	const node = "%s\n     state = %s\n     np = 4\n     properties = %s\n     status = physmem=8388608kb,availmem=11534336kb,totmem=12582912kb,opsys=linux\n\n"
	return fmt.Sprintf(node, "n1", firstState, "x") + fmt.Sprintf(node, "n2", "free", "y")
}

func TestJobEvaluation_Verdict(t *testing.T) {
	const (
		softLimit    = "USERCFG[ana] MAXPROC=2,8\nBACKFILLPOLICY "
		nodePriority = "ENABLEMULTIREQJOBS TRUE\nNODEALLOCATIONPOLICY PRIORITY"
		loadBands    = "NODEALLOCATIONPOLICY CPULOAD\nJOBNODEMATCHPOLICY EXACTNODE\nSRCFG[e] PERIOD=INFINITY HOSTLIST=n2 USERLIST=ana "
		ownedNode    = "SRCFG[own] PERIOD=INFINITY HOSTLIST=n1 USERLIST=ana"
		route        = "create queue in queue_type = Route, route_destinations = batch, enabled = True, started = True\n" +
			"set server default_queue = in\nset queue in resources_default."
		server = "create queue batch\nset queue batch queue_type = Execution\nset queue batch enabled = True\n" +
			"set queue batch started = True\nset server default_queue = batch\n"
	)
	idle := formatNodeStatus("free")
	for _, test := range []struct {
		maui, qmgr, nodes, status, arguments string
		expected                             reason.Code // "" for a runnable job
	}{
		{status: idle, arguments: "-l vmem=10gb,opsys=linux,procs=8,gres=matlab,advres=none"},
		{status: idle, arguments: "-l vmem=13gb", expected: reason.TooLittleSwap},
		{status: idle, arguments: "-l vmem=2gw", expected: reason.TooLittleSwap},
		{status: idle, arguments: "-l vmem=11800mb", expected: reason.MissingInput},
		{status: idle, arguments: "-l nodes=1:ppn=4,pvmem=4gb", expected: reason.TooLittleSwap},
		{status: idle, arguments: "-l ncpus=4,pvmem=4gb,pmem=6gb"},
		{status: idle, arguments: "-l file=1gb", expected: reason.TooLittleDisk},
		{status: idle, arguments: "-l arch=sparc", expected: reason.NoPlatform},
		{status: idle, arguments: "-l nodes=n1:ppn=2+n2:ppn=2,mem=12gb"},
		{status: idle, qmgr: "set queue batch resources_default.opsys = aix", expected: reason.NoPlatform},
		{status: formatNodeStatus("offline"), arguments: "-l nodes=2:ppn=4", expected: reason.NodesDown},
		{status: formatNodeStatus("down"), arguments: "-l nodes=1:ppn=4"},
		{arguments: "-l mem=1gb,vmem=1gb"},
		{arguments: "-l mem=20gb", expected: reason.MissingInput},
		{arguments: "-l file=1gb", expected: reason.MissingInput},
		{arguments: "-l opsys=linux", expected: reason.MissingInput},
		{arguments: "-l software=ansys", expected: reason.NoSoftware},
		{arguments: "-l nodes=1:ppn=2,host=n1", expected: reason.TooFewNodes},
		{arguments: "-l nodes=1:y,host=n1", expected: reason.NoFeature},
		{arguments: "-l nodes=2,host=n9"},
		{arguments: "-l size=2", expected: reason.UnsupportedRequest},
		{arguments: "-W x=HOSTLIST:n1", expected: reason.UnsupportedRequest},
		{arguments: "-W x=GRES:matlab"},
		{arguments: "-u ben", expected: reason.UnsupportedRequest},
		{arguments: "-l nodes=2:ppn=2 -W x=NODESET:ONEOF:FEATURE:x:y", expected: reason.NoNodeSet},
		{arguments: "-l nodes=1:ppn=3 -W x=NACCESSPOLICY:SINGLETASK", expected: reason.TooWide},
		{arguments: "-W x=FLAGS:ADVRES", expected: reason.NoReservation},
		{maui: ownedNode, arguments: "-W x=ADVRES:own.0.0"},
		{maui: ownedNode, arguments: "-W x=ADVRES:own", expected: reason.NoReservation},
		{maui: ownedNode, arguments: "-l nodes=2:ppn=2 -W x=FLAGS:ADVRES", expected: reason.NoReservation},
		{maui: "CLASSCFG[batch] MAX.WCLIMIT=1:00:00", arguments: "-l nodes=2,cput=3:00:00", expected: reason.AboveWalltime},
		{maui: "SCHEDCFG[head] MODE=TEST", expected: reason.NotScheduling},
		{maui: "JOBNODEMATCHPOLICY EXACTPROC", arguments: "-l nodes=1"},
		{maui: "JOBNODEMATCHPOLICY EXACTPROC", arguments: "-l nodes=1:ppn=1", expected: reason.NoExactCores},
		{maui: "NODEALLOCATIONPOLICY CONTIGUOUS", arguments: "-l nodes=1:ppn=4"},
		{maui: "NODEALLOCATIONPOLICY CONTIGUOUS", arguments: "-l nodes=2:ppn=2", expected: reason.NotContiguous},
		{maui: "NODEALLOCATIONPOLICY LOCAL", expected: reason.UnsupportedSetting},
		{maui: "NODEALLOCATIONPOLICY LOCAL", arguments: "-l software=ansys", expected: reason.NoSoftware},
		{maui: "NODECFG[GLOBAL] GRES=ansys:2"},
		{maui: "NODECFG[GLOBAL] GRES=ansys:2", arguments: "-l software=ansys", expected: reason.UnsupportedSetting},
		{maui: "USERCFG[ana] JOBFLAGS=BESTEFFORT", expected: reason.UnsupportedSetting},
		{maui: "USERCFG[ben] JOBFLAGS=BESTEFFORT"},
		{maui: "NODECFG[DEFAULT] MAXPROCPERUSER=2", arguments: "-l nodes=2:ppn=2"},
		{maui: "NODECFG[DEFAULT] MAXPROCPERUSER=2", arguments: "-l nodes=1:ppn=3", expected: reason.UnsupportedSetting},
		{maui: softLimit + "NONE", arguments: "-l nodes=1:ppn=2"},
		{maui: softLimit + "NONE", arguments: "-l nodes=1:ppn=3", expected: reason.AboveHardLimit},
		{maui: softLimit + "GREEDY", arguments: "-l nodes=1:ppn=3", expected: reason.AboveHardLimit},
		{maui: softLimit + "FIRSTFIT\nNODECFG[n1] PARTITION=west\nBACKFILLPOLICY[1] NONE", arguments: "-l nodes=1:ppn=3", expected: reason.UnsupportedSetting},
		{maui: "NODEALLOCATIONPOLICY CPULOAD", nodes: "n3 np=8\nn4 np=8\n", arguments: "-l nodes=3:ppn=2", expected: reason.LoadBands},
		{maui: "NODEALLOCATIONPOLICY CPULOAD\nSRCFG[e] PERIOD=INFINITY TASKCOUNT=1 RESOURCES=PROCS:1 HOSTLIST=n2 USERLIST=ana", nodes: "n3 np=8\nn4 np=8\n", arguments: "-l nodes=3:ppn=2"},
		{maui: loadBands + "TASKCOUNT=1 RESOURCES=PROCS:1", nodes: "n3 np=4\nn4 np=8\n", arguments: "-l nodes=3", expected: reason.Starved},
		{maui: loadBands, nodes: "n3 np=4\nn4 np=8\n", arguments: "-l nodes=3", expected: reason.Starved},
		{maui: loadBands, nodes: "n3 np=4\nn4 np=8\n", arguments: "-l nodes=2"},
		{
			maui:  "NODEALLOCATIONPOLICY CPULOAD\nJOBNODEMATCHPOLICY EXACTNODE\nNODESETPOLICY ONEOF\nNODESETATTRIBUTE FEATURE\nNODESETLIST v w",
			nodes: "n3 np=8 v w\nn4 np=8 v\nn5 np=4 w\n", arguments: "-l nodes=2", expected: reason.Starved,
		},
		{maui: softLimit + "FIRSTFIT", arguments: "-l nodes=1:ppn=3"},
		{maui: "USERCFG[ana] MAXIPROC=2,8\nBACKFILLPOLICY NONE", arguments: "-l nodes=1:ppn=3", expected: reason.AboveHardLimit},
		{maui: nodePriority, arguments: "-l nodes=1:x:ppn=2+1:x:ppn=2", expected: reason.UnsupportedRequest},
		{maui: nodePriority, arguments: "-l nodes=1:x:ppn=4+1:x:ppn=4", expected: reason.TooFewNodes},
		{maui: nodePriority, arguments: "-l nodes=1:x:ppn=4+1:y:ppn=4"},
		{maui: "REJECTNEGPRIOJOBS TRUE\nCLASSWEIGHT 1", qmgr: "set queue batch Priority = 5"},
		{maui: "REJECTNEGPRIOJOBS TRUE\nCLASSWEIGHT 1", qmgr: "set queue batch Priority = -5", expected: reason.UnsupportedSetting},
		{qmgr: route + "nodes = 1:x:ppn=4"},
		{qmgr: route + "nodes = 1:z", expected: reason.NoFeature},
		{qmgr: route + "nodes = 1:z", arguments: "-l nodes=1"},
		{qmgr: route + "nodes = 1:y", arguments: "-l host=n1", expected: reason.NoFeature},
		{qmgr: route + "nodes = 1:x+1:y", expected: reason.UnsupportedRequest},
		{qmgr: route + "nodes = n1", expected: reason.UnsupportedRequest},
		{qmgr: route + "neednodes = 1:z"},
		{qmgr: "set queue batch resources_default.neednodes = 9", expected: reason.TooFewNodes},
		{qmgr: "set queue batch resources_default.neednodes = n1", expected: reason.NoQueueFeature},
		{qmgr: "set server resources_default.neednodes = z"},
		{qmgr: "set server resources_default.neednodes = 1:z", expected: reason.NoFeature},
		{qmgr: "set server resources_default.neednodes = x:z", expected: reason.UnsupportedRequest},
		{nodes: "n3 np=4 z w\n", qmgr: "set queue batch acl_hosts = n1", arguments: "-l nodes=z:w", expected: reason.NoFeature},
		{qmgr: "set server np_default = 2", expected: reason.UnsupportedAdmission},
	} {
		files := map[string]string{"nodes": "n1 np=4 x\nn2 np=4 y\n" + test.nodes, "server.qmgr": server + test.qmgr + "\n", "maui.cfg": "SERVERHOST head\n" + test.maui + "\n"}
		if test.status != "" {
			files["pbsnodes.txt"] = test.status
		}
		request, err := job.ParseArgs(strings.Fields(test.arguments))
		if err != nil {
			t.Fatal(err)
		}
		request.User = "ana"
		request.Groups = []string{"lab"}
		site := engine.New(sitetest.Load(t, files).Cluster)
		evaluation := site.Explain(request)
		if evaluation.Uncertainty != nil && !site.MayBeUncertain(request, &evaluation.Outcome) {
			t.Errorf("%s%s qsub %s: MayBeUncertain is false, but %s", test.maui, test.qmgr, test.arguments, evaluation.Uncertainty.Message)
		}

		expectedVerdict := engine.NotRunnable
		switch test.expected {
		case "":
			expectedVerdict = engine.Runnable
		case reason.MissingInput, reason.UnsupportedRequest, reason.UnsupportedSetting, reason.UnsupportedAdmission:
			expectedVerdict = engine.Unknown
		default:
		}
		if actual := evaluation.VerdictReason(); actual.Code != test.expected || evaluation.Verdict() != expectedVerdict {
			t.Errorf("%s%s qsub %s: %s (%s: %s), expected %q", test.maui, test.qmgr, test.arguments, evaluation.FormatVerdict(), actual.Code, actual.Message, test.expected)
		}
	}
}
