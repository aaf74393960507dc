// Package provetest supplies the random sites and requests against which tests hold the proofs about Slurm. Its
// requests owe nothing to the prover's regions.
package provetest

import (
	"iter"
	"math/rand/v2"
	"testing"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/golden/slurmverdicts"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// DrawFiles returns the files of a small random Slurm site: for the newest release if seed is even, and otherwise the oldest.
func DrawFiles(seed uint64) map[string]string {
	return slurmverdicts.NewGenerator(seed, []slurm.Release{slurm.NewestRelease, slurm.OldestRelease}[seed%2]).GetFiles()
}

// LoadCluster reads the files of a Slurm site, by name. It fails the test if compile.Load fails, but does not check the site's
// findings.
func LoadCluster(t testing.TB, files map[string]string) *slurm.Cluster {
	t.Helper()
	site, err := compile.Load(sitetest.NewFS(files), ".")
	if err != nil {
		t.Fatal(err)
	}
	return site.Slurm
}

// IterateRequests yields count random sbatch requests that have the submitter, account, QOS and partition of submission, and
// the GRES and features of site's nodes. With usesAllOptions they also have options that the prover's regions lack, such as
// --cpus-per-task.
func IterateRequests(seed uint64, site *engine.Engine, submission slurmprove.Submission, count int, usesAllOptions bool) iter.Seq[*slurm.Request] {
	random := rand.New(rand.NewPCG(seed, 1))
	// drawAmount returns 0, for an absent option, or an amount up to maximum. Small ones are as likely as large ones.
	drawAmount := func(percent int, maximum int64) int64 {
		if random.IntN(100) >= percent {
			return 0
		}
		return 1 + random.Int64N(1+random.Int64N(1+random.Int64N(maximum)))
	}
	return func(yield func(*slurm.Request) bool) {
		for range count {
			request := &slurm.Request{Identity: submission.Identity, Account: submission.Account, QOS: submission.QOS, Minutes: drawAmount(60, 6000)}
			if submission.Partition != "" {
				request.Partitions = []string{submission.Partition}
			}
			if request.MinNodes = drawAmount(50, 10); request.MinNodes > 0 {
				request.MaxNodes = request.MinNodes
				request.TasksPerNode = drawAmount(60, 32)
			} else {
				request.Tasks = drawAmount(60, 64)
			}
			if mebibytes := drawAmount(60, 40_000); mebibytes > 0 {
				request.Memory = slurm.Memory{Basis: slurm.PerNode + slurm.MemoryBasis(random.IntN(2)), MiB: mebibytes}
			}
			shape := site.Config.Shapes[random.IntN(len(site.Config.Shapes))]
			if gresCount := drawAmount(30, 8); gresCount > 0 && len(shape.Gres) > 0 {
				gres := shape.Gres[random.IntN(len(shape.Gres))]
				request.Gres = []slurm.GresRequest{{Name: gres.Name, Type: []string{"", gres.Type}[random.IntN(2)], Count: gresCount}}
			}
			if random.IntN(8) == 0 {
				request.Sharing = slurm.Exclusive
			}
			if usesAllOptions {
				request.CPUsPerTask = drawAmount(20, 16)
				request.MaxNodes += drawAmount(10, 4) * min(request.MinNodes, 1)
				request.ThreadsPerCore = drawAmount(10, 2)
				request.Overcommit = random.IntN(20) == 0
				if len(shape.Features) > 0 && random.IntN(5) == 0 {
					request.Constraint = shape.Features[0]
				}
			}
			if !yield(request) {
				return
			}
		}
	}
}
