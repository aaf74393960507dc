package verify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	slurmengine "github.com/qpolicy/qpolicy/engine/slurm"
)

// slurmEvaluationBudget bounds the verdicts that the proof of one test computes.
const slurmEvaluationBudget = 2_000_000

// slurmProof holds the state of the proof of one test about all jobs.
type slurmProof struct {
	*slurmRun
	prover *slurmprove.Prover
	open   []assertion // those without a counterexample so far

	// The first job that the proof has met of each kind.
	anyJob, acceptedJob, runnableJob *observedJob
}

// proveAllJobs proves the assertions of a test that has an all_jobs block on Slurm, and adds failures and limitations to the
// result. A test with down or time is only recorded as undecided.
func (s *slurmRun) proveAllJobs() {
	test := s.Test
	if source := test.Down.Range.Or(test.Time.Range); source.IsValid() {
		s.addUndecided(source, unhealthyClusterMessage)
		return
	}
	p := &slurmProof{slurmRun: s, prover: slurmprove.New(slurmEvaluationBudget, s.Slurm), open: s.listAssertions(test.Expect)}
	filter := makeSubmitterFilter(test.All)
	submitters := p.prover.ListSubmitters(filter)
	entries := p.prover.ListEntries()
	if test.All.Queues.IsSet {
		entries = toStrings(test.All.Queues)
	}
	for _, entry := range entries {
		if !p.exploreEntry(s.findPartitionName(entry), submitters, filter) {
			s.addLimitation(test.All.Range, searchLimitMessage)
			return
		}
	}
	if p.anyJob == nil {
		s.addFailure(Failure{Range: test.All.Range, Message: noSelectedJobMessage})
	} else if len(s.Limitations) == 0 {
		p.checkNotVacuous()
	}
}

// exploreEntry checks the assertions in p.open on all requests by submitters to entry, a partition or a route. It adds a
// failure for each that is violated, and removes it from p.open. It returns false if the prover could not cover all requests.
func (p *slurmProof) exploreEntry(entry string, submitters []*slurmprove.Submitter, filter space.SubmitterFilter) (isExhaustive bool) {
	regions := p.prover.ListRegions(entry, slurmprove.Options{Gres: true})
	groups := p.prover.ListAllowedGroups(entry, filter.ExceptGroups...)
	search := slurmprove.Search{IsUniform: p.isUniform, Visit: p.checkCell}
	for _, submitter := range submitters {
		for _, qos := range submitter.QOSNames {
			for _, variant := range p.prover.ListGroupVariants(submitter, entry, qos, groups) {
				selected := regions
				if p.prover.IsDeniedEverywhere(variant.Submission) {
					selected = regions[:1]
				}
				for _, region := range selected {
					region.Submission = variant.Submission
					if len(p.open) > 0 && !p.prover.Explore(region, search) {
						return false
					}
				}
			}
		}
	}
	return true
}

// isUniform reports whether the smallest request of a range of sizes decides the assertions in p.open for the whole range.
// low and high are the verdicts on its smallest and largest request. If the smallest runs, the others have its partition and
// no other nodes, so they matter only to an assertion that they all run or are all accepted.
func (p *slurmProof) isUniform(low, high []slurmprove.Evaluation) bool {
	return slurmprove.IsOutcomeUniform(&low[0], &high[0]) ||
		low[0].Outcome == slurmengine.Runs && !slices.ContainsFunc(p.open, func(check assertion) bool { return check.strategy.needsLargeJobs })
}

// checkCell checks the assertions in p.open on the smallest request of cell, a range of sizes that Slurm treats alike. It
// adds a failure for each that is violated, removes it from p.open, and reports whether any remain. An unknown verdict adds
// a limitation. It also records the job for checkNotVacuous and ComputeCoverage.
func (p *slurmProof) checkCell(cell *slurmprove.Cell) bool {
	evaluation := cell.Low[0]
	job := p.observeOnSlurm("", evaluation)
	p.anyJob = cmp.Or(p.anyJob, job)
	if evaluation.Outcome == slurmengine.Unknown {
		p.addLimitation(evaluation.Reason.Range.Or(p.Test.All.Range), evaluation.Reason.Message)
		return true
	}
	if job.isAccepted() {
		p.acceptedJob = cmp.Or(p.acceptedJob, job)
	}
	if job.isRunnable() {
		p.runnableJob = cmp.Or(p.runnableJob, job)
	}
	if p.Test.All.Queues.IsSet {
		p.recordCoverage(job)
	}
	remaining := p.open[:0]
	for _, check := range p.open {
		isApplicable := check.strategy.includesRejected || job.isAccepted() && (job.isRunnable() || check.strategy.requiredJob != runnableJob)
		if isApplicable && check.findViolation(job) != "" {
			p.addFailure(newCounterexample(check, job))
		} else {
			remaining = append(remaining, check)
		}
	}
	p.open = remaining
	return len(p.open) > 0
}

// checkNotVacuous fails each assertion that holds only because none of the selected jobs is accepted, or can run.
func (p *slurmProof) checkNotVacuous() {
	for _, check := range p.open {
		switch required := check.strategy.requiredJob; {
		case required != noJob && p.acceptedJob == nil:
			p.addFailure(p.anyJob.makeFailure(check.source, fmt.Sprintf(vacuousMessageFormat, "is accepted")))
		case required == runnableJob && p.runnableJob == nil:
			p.addFailure(p.acceptedJob.makeFailure(check.source, fmt.Sprintf(vacuousMessageFormat, "can run")))
		}
	}
}
