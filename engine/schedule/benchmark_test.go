//go:build unix

package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
	"github.com/qpolicy/qpolicy/policy"
)

// workloadSpec describes a generated workload for a cluster of 16-core nodes.
type workloadSpec struct {
	name                string
	nodeCount, jobCount int
	maxJobNodes         int     // 0 for jobs of one or two cores only
	load                float64 // the submitted work as a multiple of the cluster's capacity
	config              string
	walltimes           walltimeKind
	userCount           int
}

type walltimeKind int

const (
	roundWalltimes    walltimeKind = iota // six values, from ten minutes to five hours
	distinctWalltimes                     // all different
	longWalltimes                         // six values, from two hours to three days
)

const (
	baseConfig            = "NODEALLOCATIONPOLICY MINRESOURCE\n"
	fairshareConfig       = baseConfig + "RESERVATIONDEPTH 2\nXFACTORWEIGHT 10\nFSPOLICY DEDICATEDPS\nFSDECAY 0.8\nFSUSERWEIGHT 20\nUSERCFG[DEFAULT] FSTARGET=2\n"
	limitsConfig          = fairshareConfig + "USERCFG[DEFAULT] MAXJOB=20,40 MAXPROC=1024\n"
	ownerPreemptionConfig = baseConfig + "QOSWEIGHT 1\nQOSCFG[hi] PRIORITY=100000 QFLAGS=PREEMPTOR\nQOSCFG[lo] QFLAGS=PREEMPTEE\nUSERCFG[DEFAULT] QDEF=lo\n" +
		"USERCFG[user0] QDEF=hi\nUSERCFG[user1] QDEF=hi\nUSERCFG[user2] QDEF=hi\n"
	multiRequestConfig     = baseConfig + "ENABLEMULTIREQJOBS TRUE\n" // every tenth job gets a second part
	dailyReservationConfig = limitsConfig + "RMPOLLINTERVAL 00:00:10\nSRCFG[debug] STARTTIME=08:00:00 ENDTIME=18:00:00 HOSTLIST=n000[01] MAXTIME=02:00:00\n"
)

var workloadSpecs = []workloadSpec{
	{"128-nodes", 128, 100_000, 32, 0.8, baseConfig, roundWalltimes, 50},
	{"128-nodes-limits", 128, 100_000, 32, 0.8, limitsConfig, roundWalltimes, 50},
	{"long-jobs", 20, 20_000, 4, 0.7, dailyReservationConfig, longWalltimes, 50},
	{"5000-nodes", 5000, 1_000_000, 256, 0.8, baseConfig, roundWalltimes, 50},
	{"small-jobs", 1000, 1_000_000, 0, 0.98, baseConfig, roundWalltimes, 50},
	{"backlog", 1000, 20_000, 32, 1000, baseConfig, roundWalltimes, 50},
	{"backlog-odd", 1000, 20_000, 32, 1000, baseConfig, distinctWalltimes, 50},
	{"backlog-fairshare", 1000, 20_000, 32, 1000, fairshareConfig, roundWalltimes, 50},
	{"backlog-limits", 1000, 20_000, 32, 1000, limitsConfig, roundWalltimes, 50},
	{"backlog-idle-limits", 1000, 20_000, 32, 1000, limitsConfig + "USERCFG[DEFAULT] MAXIJOB=8\n", distinctWalltimes, 50},
	// On 100 nodes even a tenth of the jobs is a backlog, so these cases isolate the effect of its length.
	{"40000-waiting", 100, 40_000, 8, 1000, baseConfig, roundWalltimes, 50},
	{"40000-waiting-fairshare", 100, 40_000, 8, 1000, fairshareConfig, distinctWalltimes, 50},
	{"40000-waiting-2000-users", 100, 40_000, 8, 1000, limitsConfig, distinctWalltimes, 2000},
	{"40000-waiting-limits", 100, 40_000, 8, 1000, limitsConfig, distinctWalltimes, 200},
	{"40000-waiting-at-limits", 100, 40_000, 8, 1000, fairshareConfig + "USERCFG[DEFAULT] MAXJOB=4,8 MAXPROC=128\n", roundWalltimes, 50},
	{"40000-waiting-preemption", 100, 40_000, 8, 1000, ownerPreemptionConfig, roundWalltimes, 50},
	{"40000-waiting-why", 100, 40_000, 8, 1000, fairshareConfig, distinctWalltimes, 50},
	{"deep-backlog", 1000, 200_000, 32, 1000, baseConfig, roundWalltimes, 50},
	{"deep-backlog-fairshare", 1000, 100_000, 32, 1000, fairshareConfig, roundWalltimes, 50},
	{"growing-backlog", 1000, 60_000, 32, 2, fairshareConfig, roundWalltimes, 50},
	{"growing-backlog-odd", 1000, 60_000, 32, 2, fairshareConfig, distinctWalltimes, 50},
	{"growing-backlog-preemption", 1000, 20_000, 32, 2, ownerPreemptionConfig, roundWalltimes, 50},
	{"growing-backlog-bypass", 1000, 20_000, 32, 2, baseConfig + "BYPASSWEIGHT 1\n", roundWalltimes, 50},
	{"growing-backlog-parts", 1000, 20_000, 32, 2, multiRequestConfig, roundWalltimes, 50},
	{"growing-backlog-why", 1000, 20_000, 32, 2, fairshareConfig, roundWalltimes, 50},
	{"growing-backlog-long", 20, 20_000, 4, 2, dailyReservationConfig, longWalltimes, 50},
}

// generateWorkload returns the cluster and the seeded random jobs that w describes, submitted from monday on. maui.cfg is a
// RMPOLLINTERVAL of 30 seconds followed by w.config. Under multiRequestConfig, every tenth job gets a second part.
func (w workloadSpec) generateWorkload() (*policy.Cluster, []policy.Job) {
	var nodes strings.Builder
	for i := range w.nodeCount {
		fmt.Fprintf(&nodes, "n%04d np=16\n", i)
	}
	random := rand.New(rand.NewPCG(1, 2))
	jobs := make([]policy.Job, w.jobCount)
	work := 0.0
	for i := range jobs {
		chunk := policy.Chunk{Count: 1, PPN: 1 << random.IntN(2)}
		if w.maxJobNodes > 0 {
			chunk.PPN = 1 << random.IntN(5)
			if random.IntN(4) == 0 {
				chunk.Count = 1 + random.IntN(1+random.IntN(w.maxJobNodes))
			}
		}
		walltime := 10 * policy.Minute << random.IntN(6)
		switch w.walltimes {
		case distinctWalltimes:
			walltime += policy.Duration(random.Int64N(int64(walltime)))
		case longWalltimes:
			walltime *= 12
		case roundWalltimes:
		}
		jobs[i] = policy.Job{
			ID: fmt.Sprint(i), User: fmt.Sprint("user", random.IntN(w.userCount)), Nodes: policy.NodeSpec{chunk},
			Walltime: walltime, Runtime: 1 + policy.Duration(random.Int64N(int64(walltime))),
		}
		if w.config == multiRequestConfig && i%10 == 0 {
			jobs[i].Nodes = append(jobs[i].Nodes, policy.Chunk{Count: 1, PPN: 2})
		}
		work += float64(jobs[i].Nodes.Cores()) * float64(jobs[i].Runtime)
	}
	gap := work / w.load / float64(16*w.nodeCount*w.jobCount)
	submit := float64(monday)
	for i := range jobs {
		submit += gap * random.ExpFloat64()
		jobs[i].Submit = int64(submit)
	}
	return scheduletest.ReadCluster(map[string]string{"maui.cfg": "RMPOLLINTERVAL 00:00:30\n" + w.config, "nodes": nodes.String()}), jobs
}

// measureCPUSeconds returns the CPU time of one simulation, which depends little on the load of the machine. With isTraced, it
// traces the first job of more than 64 cores in the second half of jobs or, if there is none, the last job of the first half.
func measureCPUSeconds(b *testing.B, cluster *policy.Cluster, jobs []policy.Job, isTraced bool) float64 {
	getCPUSeconds := func() float64 {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
	}
	var options schedule.Options
	if isTraced {
		options.Trace = &schedule.Trace{JobIndex: slices.IndexFunc(jobs[len(jobs)/2:], func(job policy.Job) bool { return job.Nodes.Cores() > 64 }) + len(jobs)/2}
	}
	runtime.GC()
	before := getCPUSeconds()
	simulate(maui.New(cluster), jobs, options)
	return getCPUSeconds() - before
}

// BenchmarkSimulate measures each workload, and its first tenth.
func BenchmarkSimulate(b *testing.B) {
	for _, w := range workloadSpecs {
		b.Run(w.name, func(b *testing.B) {
			cluster, jobs := w.generateWorkload()
			isTraced := strings.HasSuffix(w.name, "-why")
			var whole, tenth float64
			for b.Loop() {
				tenth += measureCPUSeconds(b, cluster, jobs[:len(jobs)/10], isTraced)
				whole += measureCPUSeconds(b, cluster, jobs, isTraced)
			}
			b.ReportMetric(float64(b.N*len(jobs))/whole, "jobs/cpu-s")
			b.ReportMetric(whole/tenth, "x-tenth")
		})
	}
}
