package importer

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/sbatch"
	engineslurm "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/golden/slurmverdicts"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// importFiles loads files as a native site, and returns it with the site of the policy that import writes for it. A
// failed import fails the test.
func importFiles(t *testing.T, files map[string]string) (native, imported *compile.Site) {
	t.Helper()
	result, err := Import(sitetest.Load(t, files))
	if err != nil {
		t.Fatalf("%v\n%s", err, files)
	}
	return sitetest.Load(t, files), sitetest.LoadPolicy(t, result.Text)
}

// summarizeVerdict returns, as text, the verdict's outcome, reason code, Slurm's error and reason, account, time limit,
// allocation and partition.
func summarizeVerdict(verdict engineslurm.Verdict) string {
	summary := fmt.Sprintln(verdict.Outcome, verdict.Reason.Code, verdict.SlurmError, verdict.SlurmReason, verdict.Account, verdict.Minutes, verdict.Allocation)
	if verdict.Partition != nil {
		summary += verdict.Partition.Name
	}
	return summary
}

func TestImport_KeepsSlurmVerdicts(t *testing.T) {
	paths, _ := filepath.Glob("../../../golden/slurmverdicts/testdata/*/*.txtar")
	requestCount := 0
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files, cases := map[string]string{}, ""
		for _, file := range archive.Files {
			if strings.HasSuffix(file.Name, ".jsonl") {
				cases = string(file.Data)
			} else {
				files[file.Name] = string(file.Data)
			}
		}
		native, imported := importFiles(t, files)
		before, after := engineslurm.New(native.Slurm), engineslurm.New(imported.Slurm)
		for line := range strings.Lines(cases) {
			var recorded slurmverdicts.Case
			if err := json.Unmarshal([]byte(line), &recorded); err != nil {
				t.Fatal(err)
			}
			request, err := sbatch.ParseArgs(recorded.Sbatch, nil)
			if err != nil {
				t.Fatal(err)
			}
			request.Identity = policy.Identity{User: recorded.User, Groups: recorded.Groups}
			if expected, actual := summarizeVerdict(before.Evaluate(request)), summarizeVerdict(after.Evaluate(request)); actual != expected {
				t.Errorf("%s: %s: the policy gives %q, expected %q", path, request, actual, expected)
			}
			requestCount++
		}
	}
	if requestCount == 0 {
		t.Error("there are no recorded requests")
	}
}

func TestImport_RandomSlurmSites(t *testing.T) {
	for seed := range uint64(60) {
		importFiles(t, slurmverdicts.NewGenerator(seed, slurm.NewestRelease).GetFiles())
	}
}

// Import fails unless the built files give the same cluster, so each case only has to be imported.
func TestImport_UnusualSlurmLines(t *testing.T) {
	const base = "ClusterName=c\nSlurmctldHost=head\nNodeName=n[1-4] CPUs=4\nPartitionName=p Nodes=n[1-3]\n"
	for _, lines := range []string{
		"SlurmctldHost=spare(10.0.0.2)\nProlog=/a\nProlog=/b\nEpilog=\"/bin/run x\"",
		"NodeName=a[1-3] NodeAddr=10.0.0.[1-3] Port=7001-7003\nDownNodes=a2 State=DRAIN Reason=\"ticket \\#7\"",
		"NodeName=z,y.lan,x1 NodeHostname=h1,h2,h3\nNodeName=N1,7,b- Features=a=b,10g,x,x",
		"NodeName=DEFAULT Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=1\nNodeName=m1 State=FUTURE\nNodeName=m2 CPUs=8 Weight=0 TmpDisk=0",
		"GresTypes=gpu,mps\nNodeName=g1 Gres=gpu:1g.5gb:2\nNodeName=g2 Gres=gpu\nNodeName=g3 Gres=gpu:2,mps:200\nNodeName=g4 Gres=gpu:0",
		"NodeSet=s Nodes=n[1-2]\nPartitionName=set Nodes=s,n4\nPartitionName=none Nodes=\"\"\nPartitionName=2nd\nPartitionName=a+b Nodes=all",
		"PartitionName=a Nodes=n1 Default=YES MaxTime=1 DefaultTime=2\nPartitionName=b Nodes=n1 Default=YES MinNodes=3 MaxNodes=2 MaxTime=0",
		"PartitionName=a Nodes=n1 AllowGroups=ALL AllowAccounts=x DenyAccounts=y DefMemPerCPU=9 MaxMemPerCPU=8 DefMemPerNode=0 Priority=0 Shared=FORCE:2",
		"SuspendTime=-1\nOverTimeLimit=UNLIMITED\nPriorityDecayHalfLife=0\nMailDomain=\"\"\nSlurmctldPort=6817-6820\nPreemptExemptTime=90",
		"PowerAction=wake Location=slurmctld Program=/bin/wake",
	} {
		importFiles(t, map[string]string{"slurm.conf": base + lines + "\n"})
	}
	importFiles(t, map[string]string{
		"slurm.conf":    base + "GresTypes=gpu\nTopologyPlugin=topology/block\n",
		"gres.conf":     "AutoDetect=nvml\nNodeName=n1 AutoDetect=off Name=gpu Count=1K Flags=CountOnly\n",
		"topology.conf": "BlockName=b1 Nodes=n[1-2]\nBlockName=b2 Nodes=n[3-4]\nBlockSizes=2,4\n",
		"sacctmgr.dump": `QOS - 'normal':Description='a: \#1':UsageFactor=0.5:GrpTRES=billing=9,cpu=0,gres/gpu:a100=2:MinTRESPerJob=node=3:MaxTRESPerJob=node=2
Cluster - 'c':Fairshare=1:QOS='normal'
Parent - 'root'
User - 'root':DefaultAccount='root':AdminLevel='Administrator':Fairshare=5
Account - 'default':Fairshare=parent:QOS='+normal'
Account - 'none':Fairshare=0
Parent - 'default'
User - 'a@b':DefaultAccount='none':AdminLevel='Operator':Coordinator='none':WCKeys='x,y':DefaultWCKey='x'
User - 'default':Partition='p':QOS='-normal':DefaultQOS='gone'
Parent - 'none'
User - 'a@b':DefaultAccount='none'
`,
	})
}
