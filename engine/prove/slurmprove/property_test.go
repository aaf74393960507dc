package slurmprove_test

import (
	"flag"
	"testing"

	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/golden/provetest"
)

var siteCount = flag.Int("sites", 30, "how many random sites the property tests draw")

// forEachSubmission calls check with each partition, submitter and QOS of *siteCount random sites. It puts every submitter in
// the group group01, and gives the prover a budget that does not run out.
func forEachSubmission(t *testing.T, check func(seed uint64, site *engine.Engine, prover *slurmprove.Prover, submission slurmprove.Submission)) {
	t.Helper()
	for seed := range uint64(*siteCount) {
		site := engine.New(provetest.LoadCluster(t, provetest.DrawFiles(seed)))
		prover := slurmprove.New(1<<40, site)
		for _, partition := range site.Config.Partitions {
			for _, submitter := range prover.ListSubmitters(space.SubmitterFilter{}) {
				for _, qos := range submitter.QOSNames {
					check(seed, site, prover, prover.AddGroup(submitter.MakeSubmission(partition.Name, qos), "group01"))
				}
			}
		}
	}
}

func TestFindRunnableJob_AgreesWithBruteForce(t *testing.T) {
	impossibleCount := 0
	forEachSubmission(t, func(seed uint64, site *engine.Engine, prover *slurmprove.Prover, submission slurmprove.Submission) {
		result := prover.FindRunnableJob(submission, slurmprove.Requirement{})
		if result.Job != nil && site.Evaluate(result.Job.Request).Outcome != result.Job.Outcome {
			t.Errorf("seed %d: the engine does not confirm %s", seed, result.Job.Request)
		}
		if !result.IsImpossible() {
			return
		}
		sampleCount := 10
		if !result.Failures[0].IsDenied() {
			impossibleCount++
			sampleCount = 400
		}
		for request := range provetest.IterateRequests(seed, site, submission, sampleCount, true) {
			if site.Evaluate(request).Outcome == engine.Runs {
				t.Errorf("seed %d: no job of %s is found to run, but %s does", seed, request.User, request)
				return
			}
		}
	})
	if impossibleCount < *siteCount {
		t.Errorf("only %d submissions are blocked by a limit", impossibleCount)
	}
}

func TestFindPendingJobs_AgreesWithBruteForce(t *testing.T) {
	var pendingCount, missedCount int
	forEachSubmission(t, func(seed uint64, site *engine.Engine, prover *slurmprove.Prover, submission slurmprove.Submission) {
		base := prover.FindRunnableJob(submission, slurmprove.Requirement{}).Job
		if base == nil || base.Outcome != engine.Runs {
			return
		}
		jobs := prover.FindPendingJobs(prover.Simplify(base))
		for _, job := range jobs {
			if site.Evaluate(job.Request).Outcome != engine.Pends {
				t.Errorf("seed %d: the engine does not confirm %s", seed, job.Request)
			}
		}
		if len(jobs) > 0 {
			pendingCount++
			return
		}
		for request := range provetest.IterateRequests(seed, site, submission, 200, false) {
			if verdict := site.Evaluate(request); verdict.Outcome == engine.Pends {
				t.Logf("seed %d: %s of %s stays pending: %s", seed, request, request.User, verdict.Reason.Message)
				missedCount++
				return
			}
		}
	})
	// The search does not cover every request, so this bounds what it misses.
	if pendingCount < *siteCount || missedCount*50 > pendingCount {
		t.Errorf("pending jobs are found for %d submissions, and missed for %d", pendingCount, missedCount)
	}
}
