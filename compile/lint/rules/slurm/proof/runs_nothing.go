package proof

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

var partitionRunsNothing = &lint.Rule{
	Name:       "slurm-partition-runs-nothing",
	Severity:   diag.Warning,
	Summary:    "No job of any user can run in a Slurm partition.",
	Effect:     "sbatch rejects each job, or it stays pending. A minimum that no job can meet is an error, and a partition or nodes out of service a note.",
	Fix:        "Correct the limit or the access list that the finding points at. A limit of 0 admits no job: -1 or UNLIMITED removes it.",
	Bad:        lint.Example{Slurm: "PartitionName=small Nodes=node[1-4] MaxTime=01:00:00 MaxNodes=0"},
	Good:       lint.Example{Slurm: "PartitionName=small Nodes=node[1-4] MaxTime=01:00:00 MaxNodes=1"},
	Schedulers: lint.Slurm,
	NeedsSlurm: slurm.SlurmConf,
	Run:        reportUnusablePartitions,
}

var qosRunsNothing = &lint.Rule{
	Name:       "slurm-qos-runs-nothing",
	Severity:   diag.Warning,
	Summary:    "Users may request a QOS, and no job can run with it in any partition.",
	Effect:     "sbatch rejects each job with that QOS, or it stays pending.",
	Fix:        "Correct the limit, or add the QOS to a partition's AllowQos.",
	Bad:        lint.Example{Dump: "QOS - 'wide':Flags='DenyOnLimit':MinTRESPerJob=node=8\n" + grantWideQOS},
	Good:       lint.Example{Dump: "QOS - 'wide':Flags='DenyOnLimit':MinTRESPerJob=node=2\n" + grantWideQOS},
	Schedulers: lint.Slurm,
	NeedsSlurm: slurm.SlurmConf,
	Run:        reportUnusableQOS,
}

const associationNote = "the user's association"

const grantWideQOS = "Cluster - 'site':QOS='normal,wide':DefaultQOS='normal'"

var associationRunsNothing = &lint.Rule{
	Name:       "slurm-association-runs-nothing",
	Severity:   diag.Warning,
	Summary:    "A user can run no job with one of the user's accounts, in any partition and with any QOS.",
	Effect:     "sbatch rejects each such job, or it stays pending. A limit of 0, which is how accounts are suspended, is a note.",
	Fix:        "Raise the limit, remove it with -1, or add the account or its QOS to a partition's access list.",
	Bad:        lint.Example{Dump: "User - 'bob':DefaultAccount='physics':MaxJobs=0"},
	Good:       lint.Example{Dump: "User - 'bob':DefaultAccount='physics':MaxJobs=10"},
	Schedulers: lint.Slurm,
	NeedsSlurm: slurm.SlurmConf,
	Run:        reportUnusableAssociations,
}

// isBlockedBySpecialPartition reports whether a job fails because its partition is only for root, for reservations or for
// routed jobs.
func isBlockedBySpecialPartition(job *slurmprove.Job) bool {
	return slices.Contains([]reason.Code{reason.RouteOnly, reason.UserDenied, reason.NoReservation}, job.Reason.Code)
}

// reportUnusablePartitions reports each partition in which no job can run, unless it is only for root, reservations or
// routed jobs.
func reportUnusablePartitions(p *lint.Pass) {
	s := searcherAnalysis.Get(p)
	var groups findingGroups
	for _, partition := range s.config.Partitions {
		result := s.byPartition[partition]
		if !result.IsImpossible() || slices.ContainsFunc(result.Failures, isBlockedBySpecialPartition) {
			continue
		}
		finding := s.newImpossibilityFinding(&result, locatePartition(partition), fmt.Sprintf("no job can run in partition %q", partition.Name))
		failure := selectFailure(&result)
		switch {
		case partition.State == slurm.Up && partition.NodeCount == 0 && p.Slurm.HasDerivedSettings():
			finding.Severity = diag.Error
		case partition.State == slurm.Up && partition.NodeCount == 0 && !setting.Slurm.MaxNodeCount.IsSet(p.Slurm.Parameters):
			finding.Severity = diag.Warning // with MaxNodeCount, dynamic nodes can join it
		case partition.State != slurm.Up || partition.NodeCount == 0 || slices.ContainsFunc(result.Failures, isOutage):
			finding.Severity = diag.Note
		case failure.IsBelowMinimum():
			finding.Severity = diag.Error
		default:
			finding.Severity = diag.Warning
		}
		if failure.IsDenied() {
			finding = addAllowedQOS(finding, s.config, partition)
		}
		groups.addInstance(makeCauseKey(failure), finding)
	}
	groups.reportAll(p)
}

// addAllowedQOS returns finding with the definition of each QOS in the partition's AllowQos as a related location.
func addAllowedQOS(finding diag.Finding, resolved *config.Config, partition *config.Partition) diag.Finding {
	for _, name := range partition.AllowQOS {
		if qos := resolved.FindQOS(name); qos != nil {
			finding = lint.AddRelated(finding, qos.Range, "no user who may use the partition has this QOS")
		}
	}
	return finding
}

// qosAnalysis has the search for a job with each QOS of the database, in its order. A QOS that nobody may request has
// no failure.
var qosAnalysis = &lint.Analysis[[]slurmprove.Runnability]{Compute: func(p *lint.Pass) []slurmprove.Runnability {
	s := searcherAnalysis.Get(p)
	results := make([]slurmprove.Runnability, len(p.Slurm.Database.QOS))
	for i, qos := range p.Slurm.Database.QOS {
		for _, partition := range s.usablePartitions {
			results[i].Add(s.searchQOS(qos, partition))
			if results[i].Job != nil {
				break
			}
		}
	}
	return results
}}

// searchQOS looks for a job of any submitter that runs in partition with qos.
func (s *jobSearcher) searchQOS(qos *slurm.QOSRecord, partition *config.Partition) slurmprove.Runnability {
	return s.searchPartition(partition, slurmprove.Requirement{}, func(name string) bool { return strings.EqualFold(name, qos.Name) })
}

// confirmImpossible reports whether no job runs in any partition. result is a search of the partitions in which some job runs,
// and must have proved it for those. It calls search for each other partition in which a job might run. It is false if result
// has no failed job, or if a partition that is only for root, reservations or routed jobs blocks a job.
func (s *jobSearcher) confirmImpossible(result *slurmprove.Runnability, search func(*config.Partition) slurmprove.Runnability) bool {
	if !result.IsImpossible() || len(result.Failures) == 0 {
		return false
	}
	return !slices.ContainsFunc(s.config.Partitions, func(partition *config.Partition) bool {
		if own := s.byPartition[partition]; slices.Contains(s.usablePartitions, partition) || own.IsImpossible() && !slices.ContainsFunc(own.Failures, isBlockedBySpecialPartition) {
			return false
		}
		other := search(partition)
		return !other.IsImpossible() || slices.ContainsFunc(other.Failures, isBlockedBySpecialPartition)
	})
}

// reportUnusableQOS reports each QOS that a job may request and with which no job can run. It skips the QOS of a partition, one
// whose jobs an association's limit blocks and, unless QOS are enforced, one that access lists deny.
func reportUnusableQOS(p *lint.Pass) {
	s := searcherAnalysis.Get(p)
	for i, result := range qosAnalysis.Get(p) {
		qos := p.Slurm.Database.QOS[i]
		isPartitionQOS := slices.ContainsFunc(s.config.Partitions, func(partition *config.Partition) bool { return partition.QOS == qos })
		search := func(partition *config.Partition) slurmprove.Runnability {
			return s.searchQOS(qos, partition)
		}
		if isPartitionQOS || !s.confirmImpossible(&result, search) {
			continue
		}
		// Without enforcement every user may request every QOS, so one that no partition allows is merely unused.
		if failure := selectFailure(&result); !isAssociationLimit(failure) && (s.config.Enforcement.QOS || !failure.IsDenied()) {
			p.Report(s.newImpossibilityFinding(&result, diag.Related{Range: qos.Range, Message: "the QOS"}, fmt.Sprintf("no job can run with QOS %q", qos.Name)))
		}
	}
}

// reportUnusableAssociations reports each association under which no job can run in any partition. If build derived the
// settings to emulate Torque and Maui, it skips those that access lists deny.
func reportUnusableAssociations(p *lint.Pass) {
	s := searcherAnalysis.Get(p)
	var groups findingGroups
	for _, result := range submitterAnalysis.Get(p) {
		submitter := result.submitter
		search := func(partition *config.Partition) slurmprove.Runnability {
			return s.searchSubmitter(submitter, partition)
		}
		if len(submitter.Associations) == 0 || !s.confirmImpossible(&result.Runnability, search) {
			continue
		}
		failure := selectFailure(&result.Runnability)
		if failure.IsDenied() && p.Slurm.HasDerivedSettings() {
			continue // a policy enrols every user, including those whom its queues exclude
		}
		if groups.isFull(makeCauseKey(failure)) {
			continue
		}
		record := submitter.Associations[0].Record
		message := fmt.Sprintf("%s can run no job with account %q", describeSubmitter(submitter.Identity), record.Account)
		finding := s.newImpossibilityFinding(&result.Runnability, diag.Related{Range: record.Range, Message: associationNote}, message)
		finding.Severity = diag.Warning
		if limit, isFound := findAssociationLimit(failure); isFound && limit.Value == 0 {
			finding.Severity = diag.Note
		}
		if otherCount := len(submitter.Members) - 1; otherCount > 0 {
			finding.Message += fmt.Sprintf("; the same holds for %s with equal settings", diag.FormatCount(otherCount, "other association"))
		}
		groups.addInstance(makeCauseKey(failure), finding)
	}
	groups.reportAll(p)
}
