package selection

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
)

// Mode says which of slurmctld's two selections to reproduce.
type Mode uint8

// The modes.
const (
	AtSubmission Mode = iota // counts nodes that are out of service
	AtStart
)

// Result is the nodes that a job can use. Failure is nil if it fits on them.
type Result struct {
	Failure *reason.Reason

	job        *Job
	constraint *Constraint
	offers     []offer  // one for each group of the partition
	order      []*offer // those without a shortage, in the order of choice
	required   []*offer // those with a requiredCount
	chosen     []share
}

// share is count nodes of one offer, chosen for the job.
type share struct {
	*offer
	count int64
}

// Select chooses nodes of job.Partition that satisfy constraint, on an idle cluster. Under [a|b] it uses the first alternative
// that fits. Result.Failure says why there are none, for the last alternative. The result keeps pointers to job and constraint.
func Select(job *Job, constraint *Constraint, mode Mode) (result Result) {
	alternatives := constraint.alternatives
	if alternatives == nil {
		alternatives = []expression{nil}
	}
	for _, alternative := range alternatives {
		result = Result{job: job, constraint: constraint}
		result.collectOffers(alternative, mode)
		result.Failure = result.reserveRequiredNodes()
		if result.Failure != nil {
			continue
		}
		result.chooseNodes()
		if result.chosen != nil {
			break
		}
		result.Failure = result.explainFailure()
	}
	return result
}

// ListCandidates returns the groups whose nodes can hold a part of the job.
func (r *Result) ListCandidates() (groups []*config.NodeGroup) {
	for _, candidate := range r.offers {
		if candidate.shortage == noShortage {
			groups = append(groups, candidate.group)
		}
	}
	return groups
}

// HasSuitableNodes reports whether some node, and each of --nodelist, passes the test that precedes selection:
// it has the features, and its NodeName line has the CPUs, memory, disk and layout that each node of the job needs.
func (r *Result) HasSuitableNodes() bool {
	isSuitable := func(candidate offer) bool { return candidate.isSuitable }
	return slices.ContainsFunc(r.offers, isSuitable) && !slices.ContainsFunc(r.job.RequiredNodes, func(name string) bool {
		candidate := r.findOffer(name)
		return candidate == nil || !candidate.isSuitable
	})
}

// HasBoundGPUs reports whether gres.conf binds the GPUs of some suitable node (see HasSuitableNodes) to sockets.
func (r *Result) HasBoundGPUs() bool {
	return slices.ContainsFunc(r.offers, func(candidate offer) bool { return candidate.isSuitable && candidate.group.GPUsBySocket != nil })
}

// collectOffers sets r.offers to what each group of identical nodes of the partition can give the job. alternative is
// one operand of a constraint [a|b], or nil.
func (r *Result) collectOffers(alternative expression, mode Mode) {
	partition := r.job.Partition
	r.offers = make([]offer, len(partition.Groups))
	for index := range r.offers {
		r.offers[index] = offer{group: &partition.Groups[index], nodeCount: partition.Groups[index].NodeCount}
	}
	r.applyNodeLists()
	for index := range r.offers {
		candidate := &r.offers[index]
		switch features := candidate.group.Features; {
		case candidate.nodeCount <= 0 || mode == AtStart && candidate.group.Outage != nil:
			candidate.shortage = excluded
		case !r.constraint.expression.matches(features) || !alternative.matches(features):
			candidate.shortage = lacksFeature
		default:
			candidate.evaluate(r.job, mode == AtSubmission)
			if r.job.AssumesOutages && candidate.group.PossibleOutage != nil {
				candidate.shortage = excluded
			}
		}
	}
}

// applyNodeLists lowers the nodeCount of each offer by the nodes in --exclude, and by those outside job.AllowedNodes
// if that is set.
func (r *Result) applyNodeLists() {
	job := r.job
	if job.AllowedNodes == nil {
		for _, name := range job.ExcludedNodes {
			if candidate := r.findOffer(name); candidate != nil {
				candidate.nodeCount--
			}
		}
		return
	}
	for index := range r.offers {
		r.offers[index].nodeCount = 0
	}
	for _, name := range job.AllowedNodes {
		_, isExcluded := slices.BinarySearch(job.ExcludedNodes, name)
		if candidate := r.findOffer(name); candidate != nil && !isExcluded {
			candidate.nodeCount++
		}
	}
}

// findOffer returns the offer of the named node's group, or nil if the node is not in the partition.
func (r *Result) findOffer(nodeName string) *offer {
	if group := r.job.Partition.FindGroup(nodeName); group != nil {
		return &r.offers[group.Position]
	}
	return nil
}

// reserveRequiredNodes marks the nodes of --nodelist, and those that the counts of the constraint need. It returns why
// one is unavailable, or nil.
func (r *Result) reserveRequiredNodes() *reason.Reason {
	for _, name := range r.job.RequiredNodes {
		candidate := r.findOffer(name)
		if candidate == nil || candidate.shortage != noShortage {
			return r.explainRequiredNode(name, candidate)
		}
		r.requireNodes(candidate, 1)
	}
	for _, counted := range r.constraint.counted {
		missingCount := counted.nodeCount
		for index := range r.offers {
			if candidate := &r.offers[index]; candidate.shortage == noShortage && counted.matches(candidate.group.Features) {
				count := min(missingCount, candidate.nodeCount-candidate.requiredCount)
				r.requireNodes(candidate, count)
				missingCount -= count
			}
		}
		if missingCount > 0 {
			return r.explainFeatureCount(counted.nodeCount, counted.nodeCount-missingCount)
		}
	}
	return nil
}

// requireNodes marks count more nodes of candidate as nodes that the job must get.
func (r *Result) requireNodes(candidate *offer, count int64) {
	if candidate.requiredCount == 0 && count > 0 {
		r.required = append(r.required, candidate)
	}
	candidate.requiredCount += count
}

// demand is what the nodes chosen so far leave unmet.
type demand struct {
	nodes, cpus, gres int64
	freeNodes         int64 // that MaxNodes still allows
}

// subtract lowers the demand by what count nodes of candidate supply.
func (d *demand) subtract(candidate *offer, count int64) {
	*d = demand{nodes: d.nodes - count, cpus: d.cpus - count*candidate.cpus, gres: d.gres - count*candidate.jobGres, freeNodes: d.freeNodes - count}
}

// countNodes returns how many nodes of candidate would meet the demand for nodes, CPUs and GRES, even if it has fewer.
func (d *demand) countNodes(candidate *offer) int64 {
	return max(d.nodes, DivideUp(d.cpus, max(candidate.cpus, 1)), DivideUp(d.gres, max(candidate.jobGres, 1)), 0)
}

// getDemand returns the nodes, CPUs and GRES that the whole job needs.
func (r *Result) getDemand() demand {
	job := r.job
	total := demand{nodes: job.MinNodes, cpus: job.CPUs, freeNodes: job.MaxNodes}
	if job.TasksPerNode > 0 {
		total.nodes = max(total.nodes, DivideUp(job.Tasks, job.TasksPerNode))
	}
	for _, gres := range job.Gres {
		total.gres = max(total.gres, gres.PerJob)
	}
	return total
}

// chooseNodes sets r.order, and sets r.chosen to the nodes that slurmctld prefers, or to nil if the job does not fit. If the
// preferred nodes are too small for MaxNodes of them to suffice, it takes the largest.
func (r *Result) chooseNodes() {
	for index := range r.offers {
		if candidate := &r.offers[index]; candidate.shortage == noShortage {
			r.order = append(r.order, candidate)
		}
	}
	total := r.getDemand()
	rankFit := func(candidate *offer) int64 { // among equal weights, the smallest node that holds the whole job comes first
		switch {
		case r.job.Selection.Unit == config.Node:
			return 0
		case r.job.MaxNodes == 1:
			return int64(candidate.group.CPUs)
		case total.countNodes(candidate) == 1:
			return candidate.cpus
		}
		return math.MaxInt64
	}
	for _, compare := range []func(a, b *offer) int{
		func(a, b *offer) int {
			return cmp.Or(cmp.Compare(a.group.Weight, b.group.Weight), cmp.Compare(rankFit(a), rankFit(b)))
		},
		func(a, b *offer) int { return cmp.Compare(b.cpus, a.cpus) },
		func(a, b *offer) int { return cmp.Compare(b.jobGres, a.jobGres) },
	} {
		slices.SortStableFunc(r.order, compare)
		r.chosen = r.takeNodes(nil, nil)
		if r.chosen != nil {
			return
		}
	}
}

// takeNodes returns nodes that meet the job's demand: the required ones, then those of first, which may be nil, and
// then others in r.order. It returns nil if they do not suffice. The result overwrites buffer, which may be nil.
func (r *Result) takeNodes(first *offer, buffer []share) []share {
	shares := buffer[:0]
	unmet := r.getDemand()
	var optionalNodes int64
	if r.job.PrefersMaxNodes && unmet.gres == 0 {
		optionalNodes = max(r.job.MaxNodes-unmet.nodes, 0)
		unmet.nodes += optionalNodes
	}
	take := func(candidate *offer, count int64) {
		if count > 0 {
			shares = append(shares, share{offer: candidate, count: count})
			unmet.subtract(candidate, count)
		}
	}
	takeNeeded := func(candidate *offer) {
		count := min(unmet.countNodes(candidate), candidate.nodeCount-candidate.requiredCount, unmet.freeNodes)
		if count > 0 && count == unmet.freeNodes && (count*candidate.cpus < unmet.cpus || count*candidate.jobGres < unmet.gres) {
			count-- // the last node must complete the job
		}
		take(candidate, count)
	}
	for _, candidate := range r.required {
		take(candidate, candidate.requiredCount)
	}
	if first != nil {
		takeNeeded(first)
	}
	for _, candidate := range r.order {
		if max(unmet.nodes, unmet.cpus, unmet.gres) <= 0 {
			break
		}
		if candidate != first {
			takeNeeded(candidate)
		}
	}
	if unmet.nodes > optionalNodes || unmet.cpus > 0 || unmet.gres > 0 || unmet.freeNodes < 0 {
		return nil
	}
	return shares
}

// HasUnequalWholeMemory reports whether a job for all the memory of its nodes is given, under select/linear, a node with
// less memory than an earlier candidate. That plugin requires the first candidate's amount of the later ones. Failure
// must be nil.
func (r *Result) HasUnequalWholeMemory() bool {
	if job := r.job; job.Selection.Unit != config.Node || !job.Selection.TracksMemory || job.Memory.MiB > 0 {
		return false
	}
	maxWeight := slices.MaxFunc(r.chosen, func(a, b share) int { return cmp.Compare(a.group.Weight, b.group.Weight) }).group.Weight
	first := r.chosen[0].group
	for _, candidate := range r.order {
		if candidate.group.Weight <= maxWeight && candidate.group.Index < first.Index {
			first = candidate.group
		}
	}
	return slices.ContainsFunc(r.chosen, func(nodes share) bool { return nodes.group.UsableMemory < first.UsableMemory })
}

// Allocate returns what the job gets on the nodes that slurmctld prefers. Failure must be nil.
func (r *Result) Allocate() Allocation { return allocate(r.job, r.chosen) }

// CanOvercommit reports whether some usable node lacks the memory for the most CPUs that the job can get on it. If
// none does, no choice of nodes gives an Allocation with Overcommitted set.
func (r *Result) CanOvercommit() bool {
	return slices.ContainsFunc(r.order, func(candidate *offer) bool {
		var allocation Allocation
		allocation.addNodes(r.job, candidate, 1, max(candidate.cpus, candidate.countMinCPUs(r.job)))
		return allocation.Overcommitted != nil
	})
}

// IterateAlternatives yields the job's allocation for each other group of identical nodes that selection could start from, if
// the job then fits. The boolean is true if that group has no more Weight than the preferred one, so that an idle cluster might
// choose it. Failure must be nil.
func (r *Result) IterateAlternatives() iter.Seq2[Allocation, bool] {
	return func(yield func(Allocation, bool) bool) {
		buffer := make([]share, 0, len(r.required)+len(r.order))
		for _, candidate := range r.order {
			if candidate == r.chosen[0].offer {
				continue
			}
			if shares := r.takeNodes(candidate, buffer); shares != nil && !yield(allocate(r.job, shares), candidate.group.Weight <= r.chosen[0].group.Weight) {
				return
			}
		}
	}
}
