package proof

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// newJobFinding returns a finding with job as its witness. It points at the line that blocks the job, with subject as a related
// location, or at subject if no line does.
func newJobFinding(job *slurmprove.Job, subject diag.Related, message string) diag.Finding {
	finding := diag.Finding{
		Range:     job.Reason.Range.Or(subject.Range),
		Message:   message,
		Label:     job.Reason.Message,
		Help:      job.Reason.Help,
		Witness:   job.Request.String(),
		Outcome:   job.FormatOutcome(),
		Submitter: space.GetNamedSubmitter(job.Request.Identity),
	}
	if user := finding.Submitter.User; user != "" {
		finding.Outcome = fmt.Sprintf("as user %s: %s", user, finding.Outcome)
	} else if groups := finding.Submitter.Groups; groups != nil {
		finding.Outcome = fmt.Sprintf("in group %s: %s", groups[len(groups)-1], finding.Outcome)
	}
	if finding.Range.Line() != subject.Range.Line() {
		finding = lint.AddRelated(finding, subject.Range, subject.Message)
	}
	return finding
}

// locatePartition returns the line of partition as a related location.
func locatePartition(partition *config.Partition) diag.Related {
	return diag.Related{Range: partition.Range, Message: fmt.Sprintf("partition %q", partition.Name)}
}

// isOutage reports whether a job is blocked by nodes that are out of service, which may be temporary.
func isOutage(job *slurmprove.Job) bool { return job.SlurmReason == "ReqNodeNotAvail" }

// maxRelatedFailures bounds the lines that a finding lists for the other jobs that fail.
const maxRelatedFailures = 5

// newImpossibilityFinding returns a finding with message for result, a search which has proved that no job runs and which must
// have at least one failure. The witness is the job of selectFailure, simplified. subject is the partition, QOS or other object
// that the finding is about.
func (s *jobSearcher) newImpossibilityFinding(result *slurmprove.Runnability, subject diag.Related, message string) diag.Finding {
	selected := selectFailure(result)
	finding := newJobFinding(s.Simplify(selected), subject, message)
	for _, failure := range result.Failures[:min(len(result.Failures), maxRelatedFailures)] {
		// Only a minimum, or another submitter's access list, leads the search to jobs that fail differently.
		if selected.IsBelowMinimum() || failure.IsDenied() || failure.IsAccountingLimit() {
			failure = s.Simplify(failure)
			finding = lint.AddRelated(finding, failure.Reason.Range, fmt.Sprintf("blocks %s: %s", failure.Request, failure.Reason.Message))
		}
	}
	return finding
}

// selectFailure returns the failed job of result that best shows why no job runs. It prefers one that passes the access lists,
// and among those one whose failure no smaller request avoids. result must have at least one failure.
func selectFailure(result *slurmprove.Runnability) *slurmprove.Job {
	admitted := slices.DeleteFunc(slices.Clone(result.Failures), (*slurmprove.Job).IsDenied)
	for _, job := range admitted {
		if job.IsLeastDemanding {
			return job
		}
	}
	return slices.Concat(admitted, result.Failures)[0]
}

// describeSubmitter returns a noun phrase for the user, or else the group, that identity names.
func describeSubmitter(identity policy.Identity) string {
	switch submitter := space.GetNamedSubmitter(identity); {
	case submitter.User != "":
		return fmt.Sprintf("user %q", submitter.User)
	case submitter.Groups != nil:
		return fmt.Sprintf("a member of group %q", submitter.Groups[0])
	}
	return "a user in none of the listed groups"
}

// describeFailure returns "is rejected" or "stays pending" for a job that does not run.
func describeFailure(job *slurmprove.Job) string {
	if job.Outcome == engine.Rejected {
		return "is rejected"
	}
	return "stays pending"
}

// maxInstances bounds the instances of one mistake that a finding lists.
const maxInstances = 20

// findingGroups collects the instances of each mistake.
type findingGroups struct {
	byKey policy.OrderedMap[[]diag.Finding]
}

// isFull reports whether the group for key has maxInstances instances.
func (g *findingGroups) isFull(key string) bool {
	instances := g.byKey.Get(key)
	return instances != nil && len(*instances) >= maxInstances
}

// addInstance adds finding to the group for key, unless the group is full or has an instance with the same range and message.
func (g *findingGroups) addInstance(key string, finding diag.Finding) {
	if g.byKey.Get(key) == nil {
		g.byKey.Put(key, new([]diag.Finding))
	}
	instances := g.byKey.Get(key)
	isListed := slices.ContainsFunc(*instances, func(other diag.Finding) bool { return other.Range == finding.Range && other.Message == finding.Message })
	if !isListed && !g.isFull(key) {
		*instances = append(*instances, finding)
	}
}

// reportAll reports one finding for each group. The most severe instance is its subject, and the others are related.
func (g *findingGroups) reportAll(p *lint.Pass) {
	for _, instances := range g.byKey.All() {
		slices.SortStableFunc(*instances, func(a, b diag.Finding) int { return int(b.Severity) - int(a.Severity) })
		primary := (*instances)[0]
		for _, other := range (*instances)[1:] {
			location := other.Range
			if location == primary.Range && len(other.Related) > 0 {
				location = other.Related[0].Range
			}
			message := other.Message
			if message == primary.Message {
				message = other.Label
			}
			primary = lint.AddRelated(primary, location, message)
		}
		p.Report(primary)
	}
}

// makeCauseKey returns a key that is equal for the jobs that one line blocks, or one kind of limit of any association.
func makeCauseKey(job *slurmprove.Job) string {
	if limit, isFound := findAssociationLimit(job); isFound {
		return limit.Name + " " + limit.Resource
	}
	source := job.Reason.Range
	return fmt.Sprintf("%s %p %d", job.Reason.Code, source.File, source.Start)
}
