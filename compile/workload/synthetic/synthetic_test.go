package synthetic

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

const serverScript = `create queue batch queue_type=Execution,enabled=True,started=True,resources_max.walltime=04:00:00
create queue long queue_type=Execution,enabled=True,started=True,resources_min.walltime=04:00:01
create queue chem queue_type=Execution,enabled=True,started=True,from_route_only=True,acl_group_enable=True,acl_groups=chem
create queue closed queue_type=Execution,enabled=False,started=True
create queue in queue_type=Route,enabled=True,started=True,route_destinations=chem
set server default_queue=batch,scheduling=True
`

// loadCluster returns a site of three 4-core nodes, with serverScript and the given maui.cfg.
func loadCluster(t testing.TB, mauiConfig string) *policy.Cluster {
	t.Helper()
	fsys := sitetest.NewFS(map[string]string{"site/server.qmgr": serverScript, "site/nodes": "n1 np=4\nn2 np=4\nn3 np=4\n", "site/maui.cfg": mauiConfig})
	site, err := compile.Load(fsys, "site")
	if err != nil {
		t.Fatal(err)
	}
	return site.Cluster
}

const limitedConfig = "JOBNODEMATCHPOLICY EXACTNODE\nUSERCFG[DEFAULT] MAXPROC=4\n"

func TestGenerate_DependsOnlyOnSeed(t *testing.T) {
	cluster := loadCluster(t, limitedConfig)
	jobs := Generate(cluster, 1, 3000).Jobs
	if !reflect.DeepEqual(jobs, Generate(cluster, 1, 3000).Jobs) || reflect.DeepEqual(jobs, Generate(cluster, 2, 3000).Jobs) {
		t.Error("expected equal jobs for one seed, and different jobs for another")
	}
}

func TestGenerate_FitsCluster(t *testing.T) {
	const coreCount = 12
	cluster := loadCluster(t, limitedConfig)
	jobs := Generate(cluster, 1, 3000).Jobs
	usedQueues := map[string]bool{}
	coreSeconds := 0.0
	for _, job := range jobs {
		usedQueues[job.Queue] = true
		coreSeconds += float64(job.Nodes.Cores()) * float64(job.Runtime)
		if job.Runtime < 1 || job.Runtime > job.Walltime || job.Queue == "chem" && job.Group != "chem" ||
			job.Queue == "batch" && job.Walltime > 4*policy.Hour || job.Queue == "long" && job.Walltime <= 4*policy.Hour {
			t.Fatalf("the cluster would reject %+v", job)
		}
	}
	if actual := slices.Sorted(maps.Keys(usedQueues)); !slices.Equal(actual, []string{"batch", "chem", "long"}) {
		t.Errorf("the jobs use the queues %v", actual)
	}
	if utilization := coreSeconds / coreCount / float64(jobs[len(jobs)-1].Submit-jobs[0].Submit); utilization < 0.7 || utilization > 0.9 {
		t.Errorf("utilization is %.2f, expected about 0.8", utilization)
	}
	for i, reason := range engine.Simulate(cluster, jobs[:300], engine.Options{Admitted: true}).Reasons {
		if reason != nil {
			t.Fatalf("job %+v: %s", jobs[i], reason.Message)
		}
	}
}

// MAXJOB=1 limits the queue's throughput to far less than its cores could run.
func TestGenerate_CalibrationBoundsWaitTimes(t *testing.T) {
	cluster := loadCluster(t, "JOBNODEMATCHPOLICY EXACTNODE\nRMPOLLINTERVAL 00:10:00\nCLASSCFG[long] MAXJOB=1\n")
	result := engine.Simulate(cluster, Generate(cluster, 1, 10_000).Jobs, engine.Options{Admitted: true})
	duration := result.Jobs[len(result.Jobs)-1].Submit - result.Jobs[0].Submit
	for i, job := range result.Jobs {
		if waitTime := result.Outcomes[i].Start - job.Submit; waitTime > duration/20 {
			t.Fatalf("job %s waits %v in a workload of %v", job.ID, policy.Duration(waitTime), policy.Duration(duration))
		}
	}
}

func BenchmarkSynthetic(b *testing.B) {
	cluster := loadCluster(b, "JOBNODEMATCHPOLICY EXACTNODE\n")
	for b.Loop() {
		Generate(cluster, 1, 20000)
	}
}

func TestGenerate_IgnoresNodesWithoutCores(t *testing.T) {
	const emptyNode = "n1\n     state = free\n     np = 0\n\n"
	for listing, expected := range map[string]int{emptyNode: 0, emptyNode + "n2\n     state = free\n     np = 4\n": 10} {
		cluster := sitetest.Load(t, map[string]string{"pbsnodes.txt": listing}).Cluster
		if actual := len(Generate(cluster, 1, 10).Jobs); actual != expected {
			t.Errorf("%q: %d jobs, expected %d", listing, actual, expected)
		}
	}
}

func TestSampleSubmitter_UserKeepsGroupInQueueWithACL(t *testing.T) {
	pool := credentialPool{users: []string{"ana", "bob"}, groups: []string{"bio", "chem"}}
	queue := &policy.Queue{}
	queue.Set(setting.Queue.ACLUserEnable.NewSetting(true, diag.Range{}))
	queue.Set(setting.Queue.ACLUsers.NewSetting(policy.List{"bob", "ana"}, diag.Range{}))
	random := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		request := pool.sampleSubmitter(random, queue)
		if expected := map[string]string{"ana": "bio", "bob": "chem"}[request.User]; request.Groups[0] != expected {
			t.Fatalf("%s has the group %s, expected %s", request.User, request.Groups[0], expected)
		}
	}
}
