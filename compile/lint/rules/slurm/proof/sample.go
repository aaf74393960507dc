package proof

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// probe is a submitter, a partition and a value of --qos, with the result of the search for a job that runs.
type probe struct {
	submitter *slurmprove.Submitter
	partition *config.Partition
	qos       string
	slurmprove.Runnability
	// isRedundant is true if an earlier probe of a large site has the same kind of partition. Its jobs are not enlarged.
	isRedundant bool
}

// maxProbes is the number of combinations up to which the rules about default and pending jobs try them all.
const maxProbes = 256

// probesAnalysis has the combinations in which the rules look for default jobs that fail and jobs that stay pending.
// On a large site these are each partition and each QOS with one submitter, and the association with the lowest
// value of each limit in the partitions that allow the most.
var probesAnalysis = &lint.Analysis[[]probe]{Compute: func(p *lint.Pass) (probes []probe) {
	s := searcherAnalysis.Get(p)
	type probeKey struct {
		submitter *slurmprove.Submitter
		partition *config.Partition
		qos       string
	}
	isProbed := map[probeKey]bool{}
	addProbe := func(submitter *slurmprove.Submitter, partition *config.Partition, qos string) (runs bool) {
		if submitter.IsDefaultQOS(qos) && !s.HasSubmitRules() {
			qos = ""
		}
		result := s.searchWithQOS(submitter, partition, qos, slurmprove.Requirement{})
		if key := (probeKey{submitter: submitter, partition: partition, qos: qos}); !isProbed[key] {
			isProbed[key] = true
			probes = append(probes, probe{submitter: submitter, partition: partition, qos: qos, Runnability: result})
		}
		return doesRun(result.Job)
	}
	combinationCount := 0
	for _, submitter := range s.submitters {
		combinationCount += len(submitter.QOSNames) * len(s.usablePartitions)
	}
	submitters, partitions := s.submitters, s.usablePartitions
	if combinationCount > maxProbes {
		submitters = listExtremeSubmitters(s.submitters, func(value, extreme int64) bool { return extreme == 0 || value > 0 && value < extreme })
		partitions = listWidestPartitions(s.usablePartitions)
		hasKind := map[string]bool{}
		for _, job := range s.listRunnableJobs(p) {
			probeCount := len(probes)
			addProbe(s.findSubmitter(job), job.Partition, job.Request.QOS)
			kind := makePartitionKindKey(job.Partition) + job.Request.QOS
			if len(probes) > probeCount {
				probes[probeCount].isRedundant = hasKind[kind] && !slices.Contains(partitions, job.Partition)
			}
			hasKind[kind] = true
		}
	}
	for _, submitter := range submitters {
		for _, partition := range partitions {
			for _, qos := range submitter.QOSNames {
				runs := addProbe(submitter, partition, qos)
				if runs && combinationCount > maxProbes {
					break
				}
			}
		}
	}
	return probes
}}

// makePartitionKindKey returns a key that is equal for partitions with the same kinds of node and the same settings, apart from
// the values of their node lists, access lists, and limits on time and nodes.
func makePartitionKindKey(partition *config.Partition) string {
	keys := &setting.SlurmPartition
	ignoredValues := []string{keys.Nodes.Name, keys.AllowAccounts.Name, keys.AllowGroups.Name, keys.DenyAccounts.Name, keys.MaxTime.Name, keys.MaxNodes.Name}
	var text strings.Builder
	for _, group := range partition.Groups {
		fmt.Fprintln(&text, group.Index)
	}
	for _, s := range partition.Settings {
		text.WriteString(s.Name)
		if !slices.Contains(ignoredValues, s.Name) {
			fmt.Fprintln(&text, s.Value)
		}
	}
	return text.String()
}

// listRunnableJobs returns a job that runs for each partition in usablePartitions, and for each QOS with which one runs.
func (s *jobSearcher) listRunnableJobs(p *lint.Pass) (jobs []*slurmprove.Job) {
	for _, partition := range s.usablePartitions {
		jobs = append(jobs, s.byPartition[partition].Job)
	}
	for _, result := range qosAnalysis.Get(p) {
		if doesRun(result.Job) {
			jobs = append(jobs, result.Job)
		}
	}
	return jobs
}

// findSubmitter returns the submitter of a job that a search has found. It panics if s.submitters has none.
func (s *jobSearcher) findSubmitter(job *slurmprove.Job) *slurmprove.Submitter {
	request := job.Request
	return s.submitters[slices.IndexFunc(s.submitters, func(submitter *slurmprove.Submitter) bool {
		return submitter.User == request.User && submitter.Account == request.Account && (!s.HasSubmitRules() || submitter.Groups[0] == request.Groups[0])
	})]
}

// listExtremeSubmitters returns the distinct submitters that have the extreme value of some kind of limit. isBeyond reports
// whether value is more extreme than the extreme so far; of equal values the first is kept.
func listExtremeSubmitters(submitters []*slurmprove.Submitter, isBeyond func(value, extreme int64) bool) (extremes []*slurmprove.Submitter) {
	var limits []slurm.Limit // of extremes
	for _, submitter := range submitters {
		for _, limit := range submitter.Limits {
			index := slices.IndexFunc(limits, func(other slurm.Limit) bool { return other.Name == limit.Name && other.Resource == limit.Resource })
			if index < 0 {
				extremes = append(extremes, submitter)
				limits = append(limits, limit)
			} else if isBeyond(limit.Value, limits[index].Value) {
				extremes[index] = submitter
				limits[index] = limit
			}
		}
	}
	return removeDuplicates(extremes)
}

// listWidestPartitions returns the first of partitions, and the one with the most of each thing that a limit can
// bound, among all and among those that are open to every account. partitions must not be empty.
func listWidestPartitions(partitions []*config.Partition) []*config.Partition {
	open := slices.DeleteFunc(slices.Clone(partitions), func(p *config.Partition) bool { return p.AllowAccounts != nil || p.AllowQOS != nil })
	widest := slices.Clone(partitions[:1])
	for _, measure := range []func(*config.Partition) int64{
		func(p *config.Partition) int64 { return p.MaxTime.Value },
		func(p *config.Partition) int64 { return p.DefaultTime.Value },
		func(p *config.Partition) int64 { return p.CPUCount },
		func(p *config.Partition) int64 { return p.DefaultMemory.MiB },
		countGPUs,
	} {
		for _, candidates := range [][]*config.Partition{open, partitions} {
			if len(candidates) > 0 {
				widest = append(widest, slices.MaxFunc(candidates, func(a, b *config.Partition) int { return cmp.Compare(measure(a), measure(b)) }))
			}
		}
	}
	return removeDuplicates(widest)
}

// countGPUs returns the number of GPUs on all the nodes of partition.
func countGPUs(partition *config.Partition) (count int64) {
	for _, group := range partition.Groups {
		count += group.NodeCount * group.CountGres(slurmprove.GPU, "")
	}
	return count
}

// removeDuplicates returns the first occurrence of each item of list, in order. It takes quadratic time.
func removeDuplicates[T comparable](list []T) (unique []T) {
	for _, item := range list {
		if !slices.Contains(unique, item) {
			unique = append(unique, item)
		}
	}
	return unique
}

// findAssociationLimit returns the limit of the job's association, or of an ancestor, that blocks the job, and whether there is
// one.
func findAssociationLimit(job *slurmprove.Job) (slurm.Limit, bool) {
	for association := job.Association; association != nil && job.Reason.Range.IsValid(); association = association.Parent {
		for limit := range slurm.IterateLimits(association.Record.ListFields()) {
			if limit.Range == job.Reason.Range {
				return limit, true
			}
		}
	}
	return slurm.Limit{}, false
}

// isAssociationLimit reports whether a limit of the job's association, or of an ancestor, blocks the job.
func isAssociationLimit(job *slurmprove.Job) bool {
	_, isFound := findAssociationLimit(job)
	return isFound
}
