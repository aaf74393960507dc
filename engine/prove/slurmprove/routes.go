package slurmprove

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/engine/prove/space"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// getSubmitRules returns the rules of the site's generated job_submit.lua. They are empty for native files.
func getSubmitRules(site *engine.Engine) slurm.SubmitRules {
	if generated := site.Config.Cluster.Generated; generated != nil {
		return generated.Submit
	}
	return slurm.SubmitRules{}
}

// ListEntries returns the partitions and routing queues of all sites, and last "", which stands for a request without
// --partition.
func (p *Prover) ListEntries() []string {
	var names []string
	for _, site := range slices.Backward(p.sites) {
		for _, partition := range site.Config.Partitions {
			names = append(names, partition.Name)
		}
		for _, queue := range getSubmitRules(site).Queues {
			names = append(names, queue.Name)
		}
	}
	return append(policy.Deduplicate(names), "")
}

// ListReachableNames returns the queue or partition entry (for "", the site's default), followed by every name that
// routes and Alternate lead to from it. The result may include "".
func (p *Prover) ListReachableNames(site int, entry string) []string {
	resolved := p.sites[site].Config
	rules := getSubmitRules(p.sites[site])
	switch {
	case entry != "":
	case rules.DefaultQueue != "":
		entry = rules.DefaultQueue
	case resolved.DefaultPartition != nil:
		entry = resolved.DefaultPartition.Name
	}
	names := []string{entry}
	for i := 0; i < len(names); i++ {
		if index := slices.IndexFunc(rules.Queues, func(queue *slurm.QueueRules) bool { return queue.Name == names[i] }); index >= 0 {
			names = append(names, rules.Queues[index].Destinations...)
		}
		if partition := resolved.FindPartition(names[i]); partition != nil {
			names = append(names, string(setting.SlurmPartition.Alternate.Get(partition.Settings)))
		}
		names = policy.Deduplicate(names)
	}
	return names
}

// ListReachablePartitions returns the partitions of a site that routes and Alternate can give a request with
// --partition=entry, including entry itself.
func (p *Prover) ListReachablePartitions(site int, entry string) (partitions []*config.Partition) {
	for _, name := range p.ListReachableNames(site, entry) {
		if partition := p.sites[site].Config.FindPartition(name); partition != nil {
			partitions = append(partitions, partition)
		}
	}
	return partitions
}

// HasSubmitRules reports whether some site has a generated job_submit.lua.
func (p *Prover) HasSubmitRules() bool {
	return slices.ContainsFunc(p.sites, func(site *engine.Engine) bool { return len(getSubmitRules(site).Queues) > 0 })
}

// canRoute reports whether entry, or the site's default queue for "", is a routing queue of job_submit.lua, so that a
// request's amounts choose its partition.
func (p *Prover) canRoute(site int, entry string) bool {
	rules := getSubmitRules(p.sites[site])
	entry = cmp.Or(entry, rules.DefaultQueue)
	return slices.ContainsFunc(rules.Queues, func(queue *slurm.QueueRules) bool { return queue.IsRoute && queue.Name == entry })
}

// HaveSameDefaultEntry reports whether all sites have the same default partition or default queue.
func (p *Prover) HaveSameDefaultEntry() bool {
	first := p.ListReachableNames(0, "")[0]
	for site := range p.sites {
		if p.ListReachableNames(site, "")[0] != first {
			return false
		}
	}
	return true
}

// ListAssignedQOS returns the QOS of the partitions, and the default QOS of the queues, that a request with
// --partition=entry can reach on a site. A name is "" where there is none.
func (p *Prover) ListAssignedQOS(site int, entry string) (names []string) {
	for _, partition := range p.ListReachablePartitions(site, entry) {
		names = append(names, string(setting.SlurmPartition.QOS.Get(partition.Settings)))
	}
	reachable := p.ListReachableNames(site, entry)
	for _, queue := range getSubmitRules(p.sites[site]).Queues {
		if slices.Contains(reachable, queue.Name) {
			names = append(names, queue.QOS)
		}
	}
	return names
}

// IsDeniedEverywhere reports whether every site rejects all requests of a submission, whatever their amounts, by an access list
// or the state of the partition. It is false for a routing queue. Its evaluations count against RemainingBudget.
func (p *Prover) IsDeniedEverywhere(submission Submission) bool {
	request := (&Region{Submission: submission}).makeRequest(make(space.Point, axisCount))
	for site := range p.sites {
		if evaluation := p.Evaluate(site, request); evaluation.Outcome != engine.Rejected || !evaluation.IsDenied() || p.canRoute(site, submission.Partition) {
			return false
		}
	}
	return true
}

// listSubmitMinimums returns the thresholds that make a generated job_submit.lua non-monotonic: the minimums of its
// queues, and the first minute above each time limit in a reservation's access rule.
func listSubmitMinimums(sites []*engine.Engine) (minimums []slurm.Bound) {
	for _, site := range sites {
		generated := site.Config.Cluster.Generated
		if generated == nil {
			continue
		}
		for _, queue := range generated.Submit.Queues {
			minimums = append(minimums, queue.Min...)
		}
		for _, reservation := range generated.Reservations {
			for _, condition := range listConditions(reservation) {
				if minutes, err := strconv.ParseInt(condition.Value, 10, 64); err == nil && condition.Attribute == "minutes" {
					minimums = append(minimums, slurm.Bound{Resource: condition.Attribute, Value: minutes + 1})
				}
			}
		}
	}
	return minimums
}

// listConditions returns the Allow, Require and Deny conditions of a reservation's access rule, or nil if it has none.
func listConditions(reservation *slurm.Reservation) []slurm.Condition {
	if access := reservation.Access; access != nil {
		return slices.Concat(access.Allow, access.Require, access.Deny)
	}
	return nil
}

// areRoutedAlike reports whether the requests between two corners reach the same partition on each site. Equal
// partitions at the corners do not show that: a destination with a minimum can take only the jobs between them.
func (p *Prover) areRoutedAlike(low, high []Evaluation) bool {
	for site := range low {
		if low[site].Partition != high[site].Partition && p.canRoute(site, strings.Join(low[site].Request.Partitions, "")) {
			return false
		}
	}
	return !slices.ContainsFunc(p.submitMinimums, func(minimum slurm.Bound) bool {
		return measureRequest(low[0].Request, minimum.Resource) < minimum.Value && minimum.Value <= measureRequest(high[0].Request, minimum.Resource)
	})
}

// measureRequest returns the amount that one of the prover's requests has of resource, which is a slurm.Bound.Resource.
func measureRequest(request *slurm.Request, resource string) int64 {
	nodeCount := max(request.MinNodes, 1)
	switch resource {
	case "minutes":
		return request.Minutes
	case "nodes":
		return request.MinNodes
	case "cores":
		return max(request.Tasks, nodeCount*max(request.TasksPerNode, 1))
	case "memory":
		return request.Memory.MiB * nodeCount
	default:
		return request.Memory.MiB
	}
}
