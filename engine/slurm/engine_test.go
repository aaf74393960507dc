package slurm_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/sbatch"
	"github.com/qpolicy/qpolicy/engine/reason"
	slurmengine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// The recordings of golden/slurmverdicts cover Slurm's behaviour. These tests cover what they cannot show:
// the deciding line, unknown verdicts and cost.

const (
	baseConf = `ClusterName=site
SlurmctldHost=head
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1000
NodeName=n[1-2] CPUs=8 Sockets=2 CoresPerSocket=4 RealMemory=16000 Features=ib
PartitionName=batch Nodes=ALL Default=YES MaxTime=60
`
	accountingConf = "AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageEnforce=limits,qos\n"
	gpuConf        = "GresTypes=gpu\nNodeName=g[1-2] CPUs=8 Sockets=2 CoresPerSocket=4 RealMemory=16000 Gres=gpu:2\n"
)

// formatDump returns a dump in which user ana has the account physics. The options are appended to the lines of QOS
// normal and of that account.
func formatDump(qosOptions, accountOptions string) string {
	return fmt.Sprintf("QOS - 'normal'%s\nCluster - 'site':QOS='normal'\nParent - 'root'\nAccount - 'physics'%s\nParent - 'physics'\nUser - 'ana':DefaultAccount='physics'\n",
		qosOptions, accountOptions)
}

// loadEngine returns the engine for the texts of slurm.conf, gres.conf and the dump. An empty one is omitted. Findings about
// their lines do not fail the test.
func loadEngine(t testing.TB, conf, gres, dump string) *slurmengine.Engine {
	t.Helper()
	files := fstest.MapFS{}
	for name, text := range map[string]string{"slurm.conf": conf, "gres.conf": gres, "sacctmgr.dump": dump} {
		if text != "" {
			files[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	site, err := compile.Load(files, ".")
	if err != nil {
		t.Fatal(err)
	}
	return slurmengine.New(site.Slurm)
}

// parseRequest returns the request of user ana, without groups, with the space-separated sbatch arguments. An invalid option is
// in its Errors, and does not fail the test.
func parseRequest(t testing.TB, args string) *slurm.Request {
	t.Helper()
	request, err := sbatch.ParseArgs(strings.Fields(args), nil)
	if err != nil {
		t.Fatal(err)
	}
	request.User = "ana"
	return request
}

func TestEvaluate_NamesDecidingInput(t *testing.T) {
	const rejected, runs, pends, unknown = slurmengine.Rejected, slurmengine.Runs, slurmengine.Pends, slurmengine.Unknown
	for name, test := range map[string]struct {
		conf, gres, dump, args string
		outcome                slurmengine.Outcome
		code                   reason.Code
		source                 string // the text of Reason.Range
	}{
		"MaxTime":                           {args: "-t 61", outcome: pends, code: reason.AboveMax, source: "60"},
		"default memory":                    {conf: "PartitionName=p Nodes=ALL DefMemPerCPU=3000\n", args: "-pp -c8", outcome: rejected, code: reason.TooLittleMemory, source: "3000"},
		"array step":                        {conf: "MaxArraySize=10\n", args: "-a1-4:10", outcome: rejected, code: reason.ArrayTooLarge, source: "10"},
		"drained node":                      {conf: "DownNodes=n2 State=DRAIN\n", args: "-N2", outcome: pends, code: reason.NodesDown, source: "DRAIN"},
		"node returns to service":           {conf: "DownNodes=n2 State=DOWN\nReturnToService=2\n", args: "-N2", outcome: runs},
		"node stays down":                   {conf: "DownNodes=n2 State=DOWN\n", args: "-N2", outcome: pends, code: reason.NodesDown, source: "DOWN"},
		"gres.conf omits a node":            {conf: gpuConf, gres: "NodeName=g1 Name=gpu File=/dev/nvidia[0-1]\n", args: "-N2 --gres=gpu:1", outcome: pends, code: reason.NodesDown, source: "gpu:2"},
		"gres.conf has the other":           {conf: gpuConf, gres: "NodeName=g1 Name=gpu File=/dev/nvidia[0-1]\n", args: "--gres=gpu:2", outcome: runs},
		"inherited limit":                   {conf: accountingConf, dump: formatDump("", ":MaxTRESPerJob=cpu=2"), args: "-n3", outcome: pends, code: reason.AboveHardLimit, source: "cpu=2"},
		"QOS replaces the limit":            {conf: accountingConf, dump: formatDump(":MaxTRESPerJob=cpu=4", ":MaxTRESPerJob=cpu=2"), args: "-n3", outcome: runs},
		"memory for one task on most nodes": {conf: "NodeName=big CPUs=8 RealMemory=32000 Weight=5\n", args: "-n4 --mem-per-cpu=16000", outcome: runs},
		"repeated license":                  {conf: "Licenses=solver:2\n", args: "-Lsolver:2,solver", outcome: rejected, code: reason.NoSoftware, source: "solver:2"},
		"repeated license fits":             {conf: "Licenses=solver:2\n", args: "-Lsolver,solver", outcome: runs},
		"malformed license":                 {conf: "Licenses=solver:2\n", args: "-Lsolver:1x", outcome: rejected, code: reason.InvalidRequest},

		"submit plugin":         {conf: "JobSubmitPlugins=lua\n", args: "-pmissing", outcome: unknown, code: reason.UnsupportedSetting, source: "lua"},
		"error before plugin":   {conf: "JobSubmitPlugins=lua\n", args: "-n0", outcome: rejected, code: reason.InvalidRequest},
		"missing dump":          {conf: accountingConf, outcome: unknown, code: reason.MissingInput, source: "limits,qos"},
		"LimitFactor":           {conf: accountingConf, dump: formatDump(":LimitFactor=2", ""), outcome: unknown, code: reason.UnsupportedSetting, source: "2"},
		"topology, one node":    {conf: "TopologyPlugin=topology/tree\n", outcome: runs},
		"topology, two nodes":   {conf: "TopologyPlugin=topology/tree\n", args: "-N2", outcome: unknown, code: reason.UnsupportedSetting, source: "topology/tree"},
		"Cores beyond the node": {conf: gpuConf, gres: "Name=gpu File=/dev/nvidia[0-1] Cores=0-3,8-11\n", args: "-G1", outcome: unknown, code: reason.UnsupportedSetting, source: "0-3,8-11"},
		"two brackets":          {args: "-C [ib*1]&[ib*1]", outcome: unknown, code: reason.UnsupportedRequest},
		"option of a plugin":    {args: "--apptainer-image=x", outcome: unknown, code: reason.UnsupportedRequest},
		"release differs":       {conf: "PartitionName=p Nodes=ALL MinNodes=2\nEnforcePartLimits=ALL\n", args: "-pp", outcome: unknown, code: reason.ReleaseDependent},
		"release is stated":     {conf: "# qpolicy: slurm 22.05\nPartitionName=p Nodes=ALL MinNodes=2\nEnforcePartLimits=ALL\n", args: "-pp", outcome: runs},
		"unlimited MinNodes":    {conf: "PartitionName=p Nodes=ALL MinNodes=UNLIMITED\n# qpolicy: slurm 22.05\n", args: "-pp", outcome: pends, code: reason.TooFewNodes, source: "ALL"},
		"GRES type in upper case": {
			conf: accountingConf + "GresTypes=gpu\nNodeName=g1 CPUs=8 RealMemory=16000 Gres=gpu:A100:2\nAccountingStorageTRES=gres/gpu:A100\n",
			dump: formatDump(":MaxTRESPerJob=gres/gpu:a100=1", ""), args: "--gres=gpu:A100:2",
			outcome: pends, code: reason.AboveHardLimit, source: "gres/gpu:a100=1",
		},
		"license in upper case": {
			conf: accountingConf + "Licenses=MATLAB:10\nAccountingStorageTRES=license/matlab\n",
			dump: formatDump(":MaxTRESPerJob=license/matlab=1", ""), args: "-LMATLAB:2",
			outcome: pends, code: reason.AboveHardLimit, source: "license/matlab=1",
		},
		"AllowAccounts without a dump": {
			conf: "# qpolicy: slurm 22.05\nAccountingStorageType=accounting_storage/slurmdbd\nPartitionName=p Nodes=ALL AllowAccounts=physics\n", args: "-pp",
			outcome: unknown, code: reason.MissingInput, source: "accounting_storage/slurmdbd",
		},
		"limit depends on nodes": {
			conf: accountingConf + "NodeName=small CPUs=4 RealMemory=16000 Weight=9\n", dump: formatDump(":MaxTRESPerJob=cpu=4", ""), args: "--exclusive",
			outcome: unknown, code: reason.AllocationPolicy, source: "cpu=4",
		},
	} {
		verdict := loadEngine(t, baseConf+test.conf, test.gres, test.dump).Evaluate(parseRequest(t, test.args))
		if cause := verdict.Reason; verdict.Outcome != test.outcome || cause.Code != test.code || cause.Range.Text() != test.source {
			t.Errorf("%s: %v, %s at %q (%s); expected %v, %s at %q", name, verdict.Outcome, cause.Code, cause.Range.Text(), cause.Message, test.outcome, test.code, test.source)
		}
	}
}

// loadLargeEngine returns the engine for baseConf with nodeCount further nodes of four sizes, each on a line of its own. It
// enforces MaxTRESPerUser=cpu=5000 on QOS normal, and a time limit of 30 minutes on the account of user ana.
func loadLargeEngine(t testing.TB, nodeCount int) *slurmengine.Engine {
	t.Helper()
	var conf strings.Builder
	for index := range nodeCount {
		fmt.Fprintf(&conf, "NodeName=x%d CPUs=%d RealMemory=64000\n", index, 16+8*(index%4))
	}
	return loadEngine(t, baseConf+accountingConf+conf.String(), "", formatDump(":MaxTRESPerUser=cpu=5000", ":MaxWallDurationPerJob=30"))
}

func TestEvaluate_AllocatesIndependentlyOfNodeCount(t *testing.T) {
	request := parseRequest(t, "-N8 --ntasks-per-node=16 --mem=20G -t10")
	countAllocations := func(nodeCount int) float64 {
		engine := loadLargeEngine(t, nodeCount)
		if verdict := engine.Evaluate(request); verdict.Outcome != slurmengine.Runs || len(engine.Config.Shapes) != 5 {
			t.Fatalf("%d nodes: %v with %d shapes, expected a job that runs and 5 shapes", nodeCount, verdict.Outcome, len(engine.Config.Shapes))
		}
		return testing.AllocsPerRun(10, func() { engine.Evaluate(request) })
	}
	if small, large := countAllocations(40), countAllocations(4000); small != large {
		t.Errorf("%v allocations on 4000 nodes, expected the %v on 40", large, small)
	}
}

func BenchmarkEvaluate(b *testing.B) {
	engine, request := loadLargeEngine(b, 10_000), parseRequest(b, "-N8 --ntasks-per-node=16 --mem=20G -t10")
	for b.Loop() {
		engine.Evaluate(request)
	}
}

func BenchmarkNew(b *testing.B) {
	cluster := loadLargeEngine(b, 10_000).Config.Cluster
	for b.Loop() {
		slurmengine.New(cluster)
	}
}
