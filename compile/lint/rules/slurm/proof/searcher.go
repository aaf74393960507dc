package proof

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// evaluationBudget bounds the verdicts that the rules compute for one site.
const evaluationBudget = 500_000

// jobSearcher searches for jobs that run, within one evaluation budget for all rules. It holds the site's submitters, the
// result for each partition, and the unknown verdicts met so far.
type jobSearcher struct {
	*slurmprove.Prover
	config        *config.Config
	submitters    []*slurmprove.Submitter
	accessClasses [][]*slurmprove.Submitter // the submitters, by access class

	byPartition map[*config.Partition]slurmprove.Runnability
	// usablePartitions are those in which some job runs, the default one first.
	usablePartitions []*config.Partition
	limitations      []diag.Related
}

var searcherAnalysis = &lint.Analysis[*jobSearcher]{Compute: func(p *lint.Pass) *jobSearcher {
	site := p.SlurmEngine()
	s := &jobSearcher{
		Prover:      slurmprove.New(evaluationBudget, site),
		config:      site.Config,
		byPartition: map[*config.Partition]slurmprove.Runnability{},
	}
	s.classifySubmitters()
	for _, partition := range s.config.Partitions {
		result := s.searchPartition(partition, slurmprove.Requirement{}, nil)
		s.byPartition[partition] = result
		switch {
		case !doesRun(result.Job) || result.Job.Partition != partition:
		case partition == s.config.DefaultPartition:
			s.usablePartitions = slices.Insert(s.usablePartitions, 0, partition)
		default:
			s.usablePartitions = append(s.usablePartitions, partition)
		}
	}
	return s
}}

// doesRun reports whether job is not nil, and its verdict is Runs.
func doesRun(job *slurmprove.Job) bool { return job != nil && job.Outcome == engine.Runs }

// classifySubmitters sets s.submitters, and groups those that pass the same access lists into s.accessClasses. If associations
// are enforced it omits the user who has none, unless there is no other.
func (s *jobSearcher) classifySubmitters() {
	s.submitters = s.ListSubmitters(space.SubmitterFilter{})
	if len(s.submitters[0].Associations) == 0 && s.config.Enforcement.Associations {
		if len(s.submitters) > 1 {
			s.submitters = s.submitters[1:]
		} else {
			s.submitters[0].User = "" // the database has no user yet
		}
	}
	indexByClass := map[int]int{}
	for _, submitter := range s.submitters {
		index, exists := indexByClass[submitter.AccessClass]
		if !exists {
			index = len(s.accessClasses)
			indexByClass[submitter.AccessClass] = index
			s.accessClasses = append(s.accessClasses, nil)
		}
		s.accessClasses[index] = append(s.accessClasses[index], submitter)
	}
}

// makeSubmission returns the submitter's request for partition and qos, which is "" for the default QOS. The files do not say
// who is in which group, so the submitter is taken to be in one that AllowGroups lists.
func (s *jobSearcher) makeSubmission(submitter *slurmprove.Submitter, partition *config.Partition, qos string) slurmprove.Submission {
	submission := submitter.MakeSubmission(partition.Name, qos)
	if len(partition.AllowGroups) > 0 {
		return s.AddGroup(submission, partition.AllowGroups[0])
	}
	return submission
}

// searchWithQOS looks for a job of one submitter that runs in partition with qos and uses the required host or GRES. It
// records an unknown verdict as a limitation.
func (s *jobSearcher) searchWithQOS(submitter *slurmprove.Submitter, partition *config.Partition, qos string, required slurmprove.Requirement) slurmprove.Runnability {
	result := s.FindRunnableJob(s.makeSubmission(submitter, partition, qos), required)
	s.recordUncertainty(result.Job)
	return result
}

// searchPartition looks for a job of any submitter that runs in partition. selectQOS, unless nil, selects the
// values of --qos. The result is incomplete if the evaluation budget is exhausted first.
func (s *jobSearcher) searchPartition(partition *config.Partition, required slurmprove.Requirement, selectQOS func(string) bool) (result slurmprove.Runnability) {
	for _, class := range s.sortAccessClasses(partition) {
		for _, qos := range class[0].QOSNames {
			if selectQOS != nil && !selectQOS(qos) {
				continue
			}
			for _, submitter := range class {
				found := s.searchWithQOS(submitter, partition, qos, required)
				result.Add(found)
				if found.Job != nil || s.RemainingBudget <= 0 {
					result.IsIncomplete = result.IsIncomplete || found.Job == nil
					return result
				}
				if !slices.ContainsFunc(found.Failures, isAssociationLimit) {
					break // the other submitters of the class fail the same checks
				}
			}
		}
	}
	return result
}

// sortAccessClasses returns s.accessClasses in the order in which to search partition: those first whose account its
// AllowAccounts names. It does not modify s. The result may be s.accessClasses itself.
func (s *jobSearcher) sortAccessClasses(partition *config.Partition) [][]*slurmprove.Submitter {
	if partition.AllowAccounts == nil {
		return s.accessClasses
	}
	var named, others [][]*slurmprove.Submitter
	for _, class := range s.accessClasses {
		isAllowed := func(account string) bool { return strings.EqualFold(account, class[0].Associations[0].Record.Account) }
		if len(class[0].Associations) > 0 && slices.ContainsFunc(partition.AllowAccounts, isAllowed) {
			named = append(named, class)
		} else {
			others = append(others, class)
		}
	}
	return append(named, others...)
}

// recordUncertainty adds a limitation to s.limitations, unless it is already listed, if the verdict on job, which may be nil,
// is unknown.
func (s *jobSearcher) recordUncertainty(job *slurmprove.Job) {
	if job == nil || job.Outcome != engine.Unknown {
		return
	}
	isListed := slices.ContainsFunc(slices.Concat(s.config.Cluster.Unsupported, s.limitations), func(limitation diag.Related) bool {
		return limitation.Range == job.Reason.Range && (limitation.Range.IsValid() || limitation.Message == job.Reason.Message)
	})
	if !isListed {
		s.limitations = append(s.limitations, diag.Related{Range: job.Reason.Range, Message: job.Reason.Message})
	}
}
