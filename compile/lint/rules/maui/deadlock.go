package maui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

const (
	exampleWideQueue = "create queue wide\nset queue wide queue_type = Execution\nset queue wide enabled = True\nset queue wide started = True"
	examplePartition = "NODECFG[node1] PARTITION=a\nNODECFG[node2] PARTITION=a\nNODECFG[node3] PARTITION=a\nNODECFG[node4] PARTITION=a\nCLASSCFG[wide] PLIST=a&"
)

var partitionDeadlock = &lint.Rule{
	Name:     "partition-deadlock",
	Severity: diag.Warning,
	Summary:  "A few ordinary jobs can keep each other from starting on the idle nodes of a partition.",
	Effect: "While Maui schedules one partition, a job that fits only another reserves nodes there, ahead of the higher-priority jobs that may use only " +
		"that one. Those then end that partition's priority pass before it reaches the job, and backfill skips a reserved job. Every iteration repeats this.",
	Fix:        "Set RESERVATIONPOLICY HIGHEST, under which Maui starts a reserved job first. Or use features and acl_hosts in place of partitions.",
	Bad:        lint.Example{Qmgr: exampleWideQueue, Maui: examplePartition},
	Good:       lint.Example{Qmgr: exampleWideQueue, Maui: examplePartition + "\nRESERVATIONPOLICY HIGHEST"},
	Schedulers: lint.Maui,
	Needs:      policy.ServerComponent | policy.NodesComponent | policy.MauiComponent,
	Run: func(p *lint.Pass) {
		config := p.MauiConfig()
		for partition := range config.Partitions {
			if nodeCount := int(config.NodesInPartition(partition).Count()); nodeCount > 0 && nodeCount < len(config.Nodes) {
				reportDeadlock(p, partition)
			}
		}
	},
}

// The bounds of the search for a deadlock, which is therefore no proof that there is none.
const (
	maxDeadlockNodeKinds = 4   // in each partition
	maxDeadlockJobs      = 100 // that wait ahead of the reserved job
)

// reportDeadlock reports the first set of jobs that it finds to deadlock in a simulation of partition: one more than
// RESERVATIONDEPTH of one request, ahead of a job that Maui also tries in a partition where it does not try those.
func reportDeadlock(p *lint.Pass, partition int) {
	config := p.MauiConfig()
	depthKey := setting.Maui.ReservationDepth
	depth := max(depthKey.Get(p.Cluster.Maui.Parameters), depthKey.WithIndex("0").Get(p.Cluster.Maui.Parameters))
	blockerCount := min(int(depth)+1, maxDeadlockJobs)
	for _, kind := range listNodeKinds(config, partition) {
		jobs := listConfinedJobs(p, kind)
		for _, blocker := range jobs {
			for _, holder := range jobs {
				batch := append(slices.Repeat([]policy.Job{blocker.Job}, blockerCount), holder.Job)
				if blocker.triedPartitions.IsSuperSet(holder.triedPartitions) || !p.Engine().IsDeadlocked(batch) {
					continue
				}
				p.Report(diag.Finding{
					Range:   setting.NodeCfg.Partition.GetRange(kind.first.Settings).Or(holder.Queue.Range),
					Message: "jobs can deadlock on the idle nodes of partition " + config.Partitions[partition],
					Label:   fmt.Sprintf("none starts if %d jobs of `%s` wait ahead of one of `%s`", blockerCount, blocker.Request, holder.Request),
					Help:    "set RESERVATIONPOLICY HIGHEST",
				})
				return
			}
		}
	}
}

// nodeKind is the nodes of one partition that have the same processor count and features.
type nodeKind struct {
	first *maui.Node
	count int
}

// listNodeKinds returns the first maxDeadlockNodeKinds kinds of node in partition.
func listNodeKinds(config *maui.Config, partition int) []nodeKind {
	var kinds []nodeKind
	for nodeIndex := range config.NodesInPartition(partition).EachSet() {
		node := &config.Nodes[nodeIndex]
		i := slices.IndexFunc(kinds, func(kind nodeKind) bool {
			return kind.first.Cores == node.Cores && slices.Equal(kind.first.Features, node.Features)
		})
		if i >= 0 {
			kinds[i].count++
		} else if len(kinds) < maxDeadlockNodeKinds {
			kinds = append(kinds, nodeKind{first: node, count: 1})
		}
	}
	return kinds
}

// confinedJob is a job that can run in only one partition.
type confinedJob struct {
	*engine.JobEvaluation
	triedPartitions *bitset.BitSet // those whose priority pass considers the job
}

// listConfinedJobs returns jobs for one and for all of the nodes of kind that are known to run, and only in their partition. Of
// those with equal node counts and tried partitions, it keeps that of the first queue.
func listConfinedJobs(p *lint.Pass, kind nodeKind) []confinedJob {
	config := p.MauiConfig()
	var jobs []confinedJob
	for _, nodeCount := range slices.Compact([]int{1, kind.count}) {
		spec := strings.Join(append([]string{fmt.Sprintf("%d:ppn=%d", nodeCount, kind.first.Cores)}, kind.first.Features...), ":")
		requestNodes := func(request *policy.Request) {
			request.Resources.Set(setting.Resource.Nodes.NewSetting(policy.Text(spec), diag.Range{}))
		}
		firstIndex := len(jobs)
		for _, queue := range probe.ListEnabledExecutionQueues(p) {
			for evaluation := range probe.IterateMinimalJobs(p, queue, requestNodes) {
				if !evaluation.IsRunnable() || evaluation.Uncertainty != nil || !config.NodesInPartition(kind.first.Partition).IsSuperSet(evaluation.Nodes) {
					continue
				}
				tried := findTriedPartitions(config, evaluation)
				if !slices.ContainsFunc(jobs[firstIndex:], func(job confinedJob) bool { return job.triedPartitions.Equal(tried) }) {
					jobs = append(jobs, confinedJob{JobEvaluation: evaluation, triedPartitions: tried})
				}
			}
		}
	}
	return jobs
}

// findTriedPartitions returns the partitions that a job may use, that have a host of its queue, and that have as many
// processors as it requests.
func findTriedPartitions(config *maui.Config, evaluation *engine.JobEvaluation) *bitset.BitSet {
	tried := bitset.New(uint(len(config.Partitions)))
	for _, partition := range evaluation.Profile.Partitions {
		nodes := config.NodesInPartition(partition)
		coreCount := 0
		for _, size := range config.NodeSizes() {
			coreCount += size.Cores * int(nodes.IntersectionCardinality(size.Nodes))
		}
		if nodes.IntersectionCardinality(evaluation.Profile.Queue.Hosts) > 0 && coreCount >= evaluation.Job.Nodes.Cores() {
			tried.Set(uint(partition))
		}
	}
	return tried
}
