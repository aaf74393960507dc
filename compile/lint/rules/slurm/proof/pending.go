package proof

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/reason"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

const limitedPartition = "PartitionName=small Nodes=node[1-4] MaxTime=01:00:00 MaxNodes=1\n"

var partitionLimitsNotEnforced = &lint.Rule{
	Name:       "slurm-partition-limit-pends",
	Severity:   diag.Warning,
	Summary:    "Without EnforcePartLimits, sbatch accepts jobs that a partition's limits or access lists exclude.",
	Effect:     "They stay pending for ever, and their owners get no message. It is a note if only jobs larger than the partition are affected.",
	Fix:        "Set EnforcePartLimits=ALL, or ANY if jobs name several partitions.",
	Bad:        lint.Example{Slurm: limitedPartition + "EnforcePartLimits=NO"},
	Good:       lint.Example{Slurm: limitedPartition + "EnforcePartLimits=ALL"},
	Schedulers: lint.Slurm,
	NeedsSlurm: slurm.SlurmConf,
	Run:        func(p *lint.Pass) { reportPendingJobs(p, enforcePartLimits) },
}

var limitWithoutDenyOnLimit = &lint.Rule{
	Name:       "slurm-limit-pends",
	Severity:   diag.Warning,
	Summary:    "Without DenyOnLimit on the job's QOS, sbatch accepts jobs that exceed a limit of a QOS or an association.",
	Effect:     "They stay pending for ever, and their owners get no message.",
	Fix:        "Add DenyOnLimit to the Flags of the QOS. It also makes the limits of associations reject jobs.",
	Bad:        lint.Example{Dump: "QOS - 'normal':MaxTRESPerJob=node=2"},
	Good:       lint.Example{Dump: "QOS - 'normal':MaxTRESPerJob=node=2:Flags='DenyOnLimit'"},
	Schedulers: lint.Slurm,
	NeedsSlurm: slurm.SlurmConf,
	Run:        func(p *lint.Pass) { reportPendingJobs(p, denyOnLimit) },
}

var acceptedJobPends = &lint.Rule{
	Name:     "slurm-accepted-job-pends",
	Severity: diag.Warning,
	Summary:  "sbatch accepts jobs that never start, and neither EnforcePartLimits nor DenyOnLimit would reject them.",
	Effect: "Slurm counts the CPUs of whole cores and exclusive nodes, and some TRES budgets, only when it schedules a job. " +
		"It is a note if only jobs with --exclusive or with several --nodes are affected.",
	Fix:        "Make the limit a multiple of the CPUs of a core, or of an exclusive node; or reject such jobs in job_submit.lua.",
	Bad:        lint.Example{Dump: "QOS - 'normal':MaxTRESPerJob=cpu=4:Flags='DenyOnLimit'"},
	Good:       lint.Example{Dump: "QOS - 'normal':MaxTRESPerJob=cpu=32:Flags='DenyOnLimit'"},
	Schedulers: lint.Slurm,
	NeedsSlurm: slurm.SlurmConf,
	Run:        func(p *lint.Pass) { reportPendingJobs(p, noRemedy) },
}

// remedy is the switch that makes sbatch reject a job that stays pending. Each value has its own rule.
type remedy int

const (
	enforcePartLimits remedy = iota
	denyOnLimit
	noRemedy
)

// pendingAnalysis has jobs that sbatch accepts and that never start, by remedy: one for each check and partition.
var pendingAnalysis = &lint.Analysis[map[remedy][]*slurmprove.Job]{Compute: func(p *lint.Pass) map[remedy][]*slurmprove.Job {
	s := searcherAnalysis.Get(p)
	jobsByRemedy := map[remedy][]*slurmprove.Job{}
	type jobKey struct {
		check  slurmprove.Check
		qos    *slurm.QOSRecord
		remedy remedy
	}
	isListed := map[jobKey]bool{}
	var strict *engine.Engine
	for _, probe := range probesAnalysis.Get(p) {
		for _, job := range s.collectPendingJobs(probe) {
			if strict == nil {
				strict = engine.New(makeStrictCluster(p.Slurm))
			}
			key := jobKey{check: job.GetCheck(), qos: job.QOS, remedy: noRemedy}
			switch enforced := (slurmprove.Evaluation{Verdict: strict.Evaluate(job.Request)}); {
			case enforced.Outcome != engine.Rejected:
			case enforced.IsAccountingLimit() != job.IsAccountingLimit():
				continue // it exceeds limits of both kinds, and smaller jobs show each
			case enforced.IsAccountingLimit():
				key.remedy = denyOnLimit
			default:
				key.remedy = enforcePartLimits
			}
			if !isListed[key] {
				isListed[key] = true
				jobsByRemedy[key.remedy] = append(jobsByRemedy[key.remedy], s.Simplify(job))
			}
		}
	}
	return jobsByRemedy
}}

// collectPendingJobs returns jobs of the probe's submitter, partition and QOS that sbatch accepts and that stay pending. It
// tries those that an access list denies, enlargements of the job that runs, and the default job of a user outside AllowGroups.
// It omits the jobs that an outage blocks, and records unknown verdicts as limitations.
func (s *jobSearcher) collectPendingJobs(probe probe) (jobs []*slurmprove.Job) {
	jobs = slices.DeleteFunc(slices.Clone(probe.Failures), func(job *slurmprove.Job) bool { return !job.IsDenied() })
	if doesRun(probe.Job) && !probe.isRedundant {
		jobs = append(jobs, s.FindPendingJobs(s.Simplify(probe.Job))...)
		if probe.partition.AllowGroups != nil {
			jobs = append(jobs, s.EvaluateDefaultJob(probe.submitter.MakeSubmission(probe.partition.Name, probe.qos)))
		}
	}
	return slices.DeleteFunc(jobs, func(job *slurmprove.Job) bool {
		s.recordUncertainty(job)
		return job.Outcome != engine.Pends || isOutage(job)
	})
}

// makeStrictCluster returns a shallow copy of cluster with EnforcePartLimits=ALL, and DenyOnLimit on every QOS. It also puts a
// record for the QOS normal first, since the dump may omit that QOS.
func makeStrictCluster(cluster *slurm.Cluster) *slurm.Cluster {
	strict := *cluster
	strict.Parameters = slices.Clone(cluster.Parameters)
	strict.Parameters.Set(setting.Slurm.EnforcePartLimits.NewSetting("ALL", diag.Range{}))
	strict.Database.QOS = nil
	for _, qos := range append([]*slurm.QOSRecord{{Name: config.NormalQOS}}, cluster.Database.QOS...) {
		copied := *qos
		copied.Flags = policy.NewOptional(append(slices.Clip(qos.Flags.Value), "DenyOnLimit"), qos.Flags.Range)
		strict.Database.QOS = append(strict.Database.QOS, &copied)
	}
	return &strict
}

// findLimitingQOS returns the partition's QOS if its limit blocks the job or the job has no QOS, and else the job's.
func findLimitingQOS(job *slurmprove.Job) *slurm.QOSRecord {
	if qos := job.Partition.QOS; qos != nil {
		for limit := range slurm.IterateLimits(qos.ListFields()) {
			if limit.Range == job.Reason.Range {
				return qos
			}
		}
	}
	return cmp.Or(job.QOS, job.Partition.QOS)
}

// reportPendingJobs reports the jobs that sbatch accepts and that never start, and that the remedy in selected would make
// sbatch reject. With noRemedy it reports those that no such setting would.
func reportPendingJobs(p *lint.Pass, selected remedy) {
	var groups findingGroups
	for _, job := range pendingAnalysis.Get(p)[selected] {
		finding := newJobFinding(job, locatePartition(job.Partition), fmt.Sprintf("partition %q accepts jobs that stay pending for ever", job.Partition.Name))
		finding.Severity = diag.Warning
		key := ""
		switch selected {
		case enforcePartLimits:
			finding.Message = "sbatch accepts jobs that their partition's limits exclude, and they stay pending for ever"
			finding.Help = "set EnforcePartLimits=ALL, so that sbatch rejects them"
			finding = lint.AddRelated(finding, setting.Slurm.EnforcePartLimits.GetRange(p.Slurm.Parameters), "the limits are not checked at submission")
			if code := job.Reason.Code; code == reason.TooFewCores || code == reason.TooFewNodes {
				finding.Severity = diag.Note
			}
		case denyOnLimit:
			qos := findLimitingQOS(job)
			key = qos.Name
			finding.Message = fmt.Sprintf("jobs under QOS %q that exceed a limit are accepted, and stay pending for ever", qos.Name)
			finding.Help = fmt.Sprintf("sacctmgr modify qos %s set Flags+=DenyOnLimit makes sbatch reject them", qos.Name)
			finding = lint.AddRelated(finding, qos.Flags.Range.Or(qos.Range), "this QOS has no DenyOnLimit")
		case noRemedy:
			key = makeCauseKey(job)
			if !job.IsAccountingLimit() || job.Request.Sharing == slurm.Exclusive || job.Request.MinNodes > 1 {
				finding.Severity = diag.Note
			}
		}
		groups.addInstance(key, finding)
	}
	groups.reportAll(p)
}
