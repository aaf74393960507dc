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

var defaultJobBlocked = &lint.Rule{
	Name:       "slurm-defaults-block-job",
	Severity:   diag.Warning,
	Summary:    "The default time limit, memory or CPUs of a Slurm job exceed a limit, or what the nodes have.",
	Effect:     "A job that leaves them out is rejected or stays pending, although a smaller one runs. Jobs with one GPU, and with all those of a node, count too.",
	Fix:        "Lower the default, or raise the limit. Memory limits are in MiB, and TRES budgets in minutes.",
	Bad:        lint.Example{Dump: "QOS - 'normal':Flags='DenyOnLimit':MaxWallDurationPerJob=30"},
	Good:       lint.Example{Dump: "QOS - 'normal':Flags='DenyOnLimit':MaxWallDurationPerJob=60"},
	Schedulers: lint.Slurm,
	NeedsSlurm: slurm.SlurmConf,
	Run:        reportBlockedDefaultJobs,
}

var plainSbatchRefused = &lint.Rule{
	Name:       "slurm-plain-sbatch-fails",
	Severity:   diag.Warning,
	Summary:    "A job that names no partition, account or QOS cannot run, although its user has other jobs that can.",
	Effect:     "Slurm does not fall back to another partition, account or QOS. If a partition excludes only some users, it is a note.",
	Fix:        "Give Default=YES to a partition that is UP, has no minimum, and admits each user's default account and QOS.",
	Bad:        lint.Example{Slurm: "PartitionName=batch Nodes=node[1-4] MaxTime=1-00:00:00"},
	Good:       lint.Example{Slurm: "PartitionName=batch Nodes=node[1-4] MaxTime=1-00:00:00 Default=YES"},
	Schedulers: lint.Slurm,
	NeedsSlurm: slurm.SlurmConf,
	Run:        reportPlainSbatchFailures,
}

// defaultJobChecker collects the jobs that only their defaults keep from running.
type defaultJobChecker struct {
	*jobSearcher
	groups findingGroups
}

// reportBlockedDefaultJobs reports the jobs that do not run only because of a default time limit, memory or CPU count.
func reportBlockedDefaultJobs(p *lint.Pass) {
	c := defaultJobChecker{jobSearcher: searcherAnalysis.Get(p)}
	for _, result := range submitterAnalysis.Get(p) {
		if result.Job != nil {
			c.checkJob(result.plainJob, "a job without options")
		}
	}
	// A QOS need not suit the defaults of every partition, so only its first partition counts.
	type submitterQOS struct {
		submitter *slurmprove.Submitter
		qos       string
	}
	isChecked := map[submitterQOS]bool{}
	for _, probe := range probesAnalysis.Get(p) {
		key := submitterQOS{submitter: probe.submitter, qos: probe.qos}
		if !doesRun(probe.Job) || probe.qos != "" && isChecked[key] {
			continue
		}
		isChecked[key] = true
		submission := c.makeSubmission(probe.submitter, probe.partition, probe.qos)
		description := fmt.Sprintf("the default job of partition %q", probe.partition.Name)
		if probe.qos != "" {
			description += fmt.Sprintf(" with QOS %q", probe.qos)
		}
		isBlocked := c.checkJob(c.EvaluateDefaultJob(submission), description)
		if !isBlocked {
			c.checkGPUJobs(submission, probe.partition)
		}
	}
	c.groups.reportAll(p)
}

// checkGPUJobs adds a finding to c.groups for the first job that its defaults block, among those of submission that request one
// GPU or all the GPUs of a node of partition.
func (c *defaultJobChecker) checkGPUJobs(submission slurmprove.Submission, partition *config.Partition) {
	for _, requirement := range listGPURequirements(partition) {
		description := fmt.Sprintf("a job with %s in partition %q", diag.FormatCount(int(requirement.GresCount), "GPU"), partition.Name)
		isBlocked := c.checkJob(c.EvaluateJob(submission, requirement), description)
		if isBlocked {
			return
		}
	}
}

// listGPURequirements returns the distinct requests for one GPU of any type, and for all the GPUs of one type on a node
// of partition.
func listGPURequirements(partition *config.Partition) (requirements []slurmprove.Requirement) {
	for _, group := range partition.Groups {
		for _, gres := range group.Gres {
			if gres.Name != slurmprove.GPU {
				continue
			}
			requirements = removeDuplicates(append(requirements,
				slurmprove.Requirement{Gres: slurmprove.GresKind{Name: gres.Name}, GresCount: 1},
				slurmprove.Requirement{Gres: slurmprove.GresKind{Name: gres.Name, Type: gres.Type}, GresCount: gres.Count}))
		}
	}
	return requirements
}

// checkJob adds a finding to c.groups if job does not run, but would with explicit amounts in place of its defaults, and
// reports whether that is so. description is the subject of the message. If the group for the job's cause is full, it returns
// true without a search. It records an unknown verdict as a limitation, and skips a job that an access list, a minimum or an
// outage blocks.
func (c *defaultJobChecker) checkJob(job *slurmprove.Job, description string) (isBlockedByDefaults bool) {
	c.recordUncertainty(job)
	if !job.IsBlocked() || job.IsDenied() || job.IsBelowMinimum() || isOutage(job) {
		return false
	}
	key := makeCauseKey(job)
	if c.groups.isFull(key) {
		return true
	}
	smaller := c.FindRunnableVariant(job).Job
	if !doesRun(smaller) {
		return false
	}
	smaller = c.Simplify(smaller)
	partition := smaller.Partition
	defaults := listReplacedDefaults(smaller.Request, partition)
	subject := locatePartition(partition)
	if slices.ContainsFunc(defaults, func(replaced diag.Related) bool { return replaced.Range.IsValid() }) && job.Reason.Range.IsValid() {
		subject = diag.Related{}
	}
	finding := newJobFinding(job, subject, description+" "+describeFailure(job))
	var names []string
	for _, replaced := range defaults {
		names = append(names, replaced.Message)
		finding = lint.AddRelated(finding, replaced.Range, "the job gets its "+replaced.Message+" from here")
	}
	if names != nil {
		finding.Help = fmt.Sprintf("lower the default %s, or raise what it exceeds; this job runs: %s", strings.Join(names, " and "), smaller.Request)
	}
	c.groups.addInstance(key, finding)
	return true
}

// listReplacedDefaults returns a location for each default of partition that request replaces with an explicit amount. Its
// Message is "time limit", "memory" or "CPU count", and its Range may be invalid.
func listReplacedDefaults(request *slurm.Request, partition *config.Partition) (defaults []diag.Related) {
	if request.Minutes != 0 {
		defaults = append(defaults, diag.Related{Range: partition.DefaultTime.Range, Message: "time limit"})
	}
	if request.Memory.Basis != slurm.NoMemory {
		source := partition.DefaultMemory.Range
		if len(request.Gres) > 0 {
			source = partition.DefaultMemoryPerGPU.Range.Or(source)
		}
		defaults = append(defaults, diag.Related{Range: source, Message: "memory"})
	}
	if request.CPUsPerGPU != 0 {
		defaults = append(defaults, diag.Related{Range: partition.DefaultCPUsPerGPU.Range, Message: "CPU count"})
	}
	return defaults
}

// hasInvalidDefaults reports whether a job without options fails in every partition, because its user has no
// association with the default account, or the association does not have its default QOS.
func hasInvalidDefaults(job *slurmprove.Job, submitter *slurmprove.Submitter) bool {
	if job.Association == nil {
		return job.Reason.Code == reason.NoAssociation && len(submitter.Associations) == 0
	}
	return job.IsDenied() && job.Reason.Resource == "qos" && !slices.Contains(job.Association.QOS.Value, job.Association.GetDefaultQOS())
}

// reportPlainSbatchFailures reports the submitters whose job without options is denied access or is below a minimum, or
// whose default account or QOS is invalid.
func reportPlainSbatchFailures(p *lint.Pass) {
	s := searcherAnalysis.Get(p)
	if len(s.config.Partitions) == 0 {
		return
	}
	partition := s.config.DefaultPartition
	subject := diag.Related{Range: s.config.Partitions[0].Range}
	if partition != nil {
		subject = diag.Related{Range: setting.SlurmPartition.Default.GetRange(partition.Settings), Message: "the default partition"}
	}
	results := submitterAnalysis.Get(p)
	runsForSome := slices.ContainsFunc(results, func(result submitterResult) bool { return !result.plainJob.IsBlocked() })
	var groups findingGroups
	addFailure := func(job *slurmprove.Job, submitter *slurmprove.Submitter) {
		if groups.isFull(makeCauseKey(job)) {
			return
		}
		finding := newJobFinding(job, subject, "a job without options "+describeFailure(job))
		finding.Severity = diag.Warning
		if runsForSome {
			finding.Message += " for " + describeSubmitter(job.Request.Identity)
			if !hasInvalidDefaults(job, submitter) {
				finding.Severity = diag.Note
			}
		}
		if user := slices.IndexFunc(p.Slurm.Database.Users, func(user *slurm.UserRecord) bool { return user.Name == job.Request.User }); user >= 0 && len(submitter.Associations) == 0 {
			record := p.Slurm.Database.Users[user]
			finding = lint.AddRelated(finding, record.DefaultAccount.Range.Or(record.Range), "the user's default account")
		}
		for _, association := range submitter.Associations {
			finding = lint.AddRelated(finding, association.Record.Range, associationNote)
		}
		groups.addInstance(makeCauseKey(job), finding)
	}
	for _, result := range results {
		job := result.plainJob
		hasOtherJobs := result.Job != nil || len(s.usablePartitions) == 0 && partition != nil && partition.State != slurm.Up
		if job.Association != nil && job.Association.DefaultQOS.Value != "" && hasInvalidDefaults(job, result.submitter) {
			continue // slurm-default-qos-not-granted reports it
		}
		if submitter := result.submitter; hasInvalidDefaults(job, submitter) || submitter.Account == "" && hasOtherJobs && (job.IsDenied() || job.IsBelowMinimum()) {
			addFailure(job, submitter)
		}
	}
	// The search takes each user to be in a group of AllowGroups. One who is not matters if another partition is open.
	isOpen := func(other *config.Partition) bool { return !slices.Equal(other.AllowGroups, partition.AllowGroups) }
	index := slices.IndexFunc(results, func(result submitterResult) bool { return doesRun(result.plainJob) })
	if partition != nil && partition.AllowGroups != nil && index >= 0 && slices.ContainsFunc(s.usablePartitions, isOpen) {
		if job := s.EvaluateDefaultJob(results[index].submitter.MakeSubmission("", "")); job.IsDenied() {
			addFailure(job, &slurmprove.Submitter{})
		}
	}
	groups.reportAll(p)
}
