package proof

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
)

// submitterResult is the default job of a submitter, and the search for any job of it that runs.
type submitterResult struct {
	submitter *slurmprove.Submitter
	plainJob  *slurmprove.Job // sbatch without options, except --account
	slurmprove.Runnability
}

// submitterAnalysis has a result for each submitter whose default job may not run, and for some of the others.
var submitterAnalysis = &lint.Analysis[[]submitterResult]{Compute: func(p *lint.Pass) (results []submitterResult) {
	s := searcherAnalysis.Get(p)
	for _, class := range s.accessClasses {
		var lastPartition *config.Partition // where the last submitter of the class could run a job
		for _, submitter := range s.selectSubmitters(class) {
			result := submitterResult{submitter: submitter, plainJob: s.evaluatePlainJob(submitter)}
			if !result.plainJob.IsBlocked() {
				result.Job = result.plainJob
			} else if lastPartition != nil {
				result.Runnability = s.searchSubmitter(submitter, lastPartition)
			}
			for i := 0; i < len(s.usablePartitions) && result.Job == nil; i++ {
				lastPartition = s.usablePartitions[i]
				result.Add(s.searchSubmitter(submitter, lastPartition))
			}
			results = append(results, result)
		}
	}
	return results
}}

// selectSubmitters returns those submitters of class that must be searched; they all pass the same access lists. If the job
// without options runs, with the same time limit, under the lowest and the highest value of every limit, it runs under all, and
// the first submitter suffices.
func (s *jobSearcher) selectSubmitters(class []*slurmprove.Submitter) []*slurmprove.Submitter {
	extremes := removeDuplicates(slices.Concat(
		listExtremeSubmitters(class, func(value, extreme int64) bool { return value < extreme }),
		listExtremeSubmitters(class, func(value, extreme int64) bool { return value > extreme })))
	if len(class) <= len(extremes)+1 {
		return class
	}
	first := s.evaluatePlainJob(class[0])
	differs := func(submitter *slurmprove.Submitter) bool {
		job := s.evaluatePlainJob(submitter)
		return job.IsBlocked() || job.Outcome != first.Outcome || job.Minutes != first.Minutes
	}
	if first.IsBlocked() || slices.ContainsFunc(extremes, differs) {
		return class
	}
	return class[:1]
}

// evaluatePlainJob evaluates the submitter's job without options, as a member of the default partition's AllowGroups.
// It records an unknown verdict as a limitation.
func (s *jobSearcher) evaluatePlainJob(submitter *slurmprove.Submitter) *slurmprove.Job {
	submission := submitter.MakeSubmission("", "")
	if partition := s.config.DefaultPartition; partition != nil {
		submission.Identity = s.makeSubmission(submitter, partition, "").Identity
	}
	job := s.EvaluateDefaultJob(submission)
	s.recordUncertainty(job)
	return job
}

// searchSubmitter looks for a job of submitter that runs in partition, with any QOS.
func (s *jobSearcher) searchSubmitter(submitter *slurmprove.Submitter, partition *config.Partition) (result slurmprove.Runnability) {
	for _, qos := range submitter.QOSNames {
		result.Add(s.searchWithQOS(submitter, partition, qos, slurmprove.Requirement{}))
		if result.Job != nil {
			break
		}
	}
	return result
}
