// Package request converts a node specification into a job's task counts and feasible nodes. It applies
// the static rules of package maui to the nodes that are up, and shares the result between similar jobs.
package request

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
	"github.com/qpolicy/qpolicy/policy"
)

// Resolver resolves requests against one timeline, and caches their node pools.
type Resolver struct {
	timeline       *timeline.Timeline
	standingNodes  nodemask.Mask // of any standing reservation; nil if none
	permanentNodes nodemask.Mask // of those with PERIOD=INFINITY; nil if none
	pools          map[poolKey]*job.NodePool
	nodeSets       map[policy.NodeSetRequest]*job.NodeSets
	optionIndexes  map[policy.JobOptions]int32 // from 1
}

// poolKey holds the per-node requirements of a request.
type poolKey struct {
	queue           *maui.Queue
	host            string
	features        string
	tasksPerNode    int32
	taskMemory      int64
	exactCores      int
	optionsIndex    int32 // see Resolver.optionIndexes; 0 for a job without options
	isLaterPart     bool
	namesHost       bool // some part does, so node sets do not apply
	isUnsatisfiable bool // by maui.Config.CheckOptions

	// These do not change the pool's nodes, but a node must offer the same capacity to all jobs of one pool.
	isExclusive, isDedicated bool
}

// NewResolver returns a resolver with an empty cache.
func NewResolver(t *timeline.Timeline) Resolver {
	return Resolver{
		timeline:       t,
		standingNodes:  t.CollectStandingNodes(func(*maui.Reservation) bool { return true }),
		permanentNodes: t.CollectStandingNodes((*maui.Reservation).IsPermanent),
		pools:          map[poolKey]*job.NodePool{},
		nodeSets:       map[policy.NodeSetRequest]*job.NodeSets{},
		optionIndexes:  map[policy.JobOptions]int32{},
	}
}

// ResolveRequest sets a job's request and MultiRequest from source. The job's Owner, TaskMemory, TaskStorage,
// NeedsScan and IsExclusive must be set. isExactNode is JOBNODEMATCHPOLICY EXACTNODE.
func (r *Resolver) ResolveRequest(j *job.Job, source *policy.Job, isExactNode bool) {
	config := r.timeline.Config
	spec := config.ResolveNodeSpec(source)
	if len(spec) < 2 {
		var chunk policy.Chunk
		if len(spec) == 1 {
			chunk = spec[0]
		}
		j.SetRequest(r.resolvePart(j, source, spec, maui.NewRequestPart(chunk, isExactNode)))
		return
	}

	split := config.SplitRequest(spec)
	j.MultiRequest = &job.MultiRequest{IsHostList: split.IsHostList}
	for _, node := range split.PreferredHosts {
		j.MultiRequest.PreferredHosts = append(j.MultiRequest.PreferredHosts, int32(node))
	}
	union := &job.NodePool{Nodes: r.timeline.NewMask(), UnreservedCapacity: make([]job.ResourceCount, len(config.Partitions))}
	total := job.Request{TasksPerNode: 1, IsPacked: true, Pool: union}
	for _, requested := range split.Parts {
		part := r.resolvePart(j, source, spec, requested)
		union.NodeSets = part.Pool.NodeSets
		j.MultiRequest.Parts = append(j.MultiRequest.Parts, part)
		total.Tasks += part.Tasks
		if !split.IsHostList {
			total.Nodes += part.Nodes
		}
		union.Nodes.AddAll(part.Pool.Nodes)
	}
	union.HasStandingReservation = r.standingNodes.Overlaps(union.Nodes)
	j.SetRequest(total)
}

// resolvePart returns the task counts and the feasible nodes of source, one part of the specification spec of
// sourceJob. It creates the node pool unless an earlier request has the same per-node requirements.
func (r *Resolver) resolvePart(j *job.Job, sourceJob *policy.Job, spec policy.NodeSpec, source maui.RequestPart) job.Request {
	part := job.Request{
		Tasks:        source.Count * source.PPN,
		TasksPerNode: int32(min(source.PPN, timeline.MaxCores+1)),
		IsPacked:     source.IsPacked,
	}
	if !part.IsPacked {
		part.Nodes = source.Count
	}
	key := poolKey{
		queue:           j.Owner.Profile.Queue,
		host:            source.Host,
		features:        strings.Join(source.Features, ":"),
		tasksPerNode:    part.TasksPerNode,
		taskMemory:      j.TaskMemory,
		exactCores:      r.timeline.Config.FindExactCores(sourceJob, spec, source),
		optionsIndex:    r.internOptions(sourceJob.Options),
		isLaterPart:     source.IsLater,
		isUnsatisfiable: r.timeline.Config.CheckOptions(sourceJob) != nil,
		namesHost:       slices.ContainsFunc(spec, func(chunk policy.Chunk) bool { return chunk.Host != "" }),
		isExclusive:     j.IsExclusive,
		isDedicated:     j.Owner.IsDedicated,
	}
	part.Pool = r.pools[key]
	if part.Pool == nil {
		part.Pool = r.newPool(j.CloneWithRequest(part), sourceJob, source, key)
		r.pools[key] = part.Pool
	}
	return part
}

// internOptions returns a number from 1 that is equal for equal options, or 0 for nil.
func (r *Resolver) internOptions(options *policy.JobOptions) int32 {
	if options == nil {
		return 0
	}
	if r.optionIndexes[*options] == 0 {
		r.optionIndexes[*options] = int32(len(r.optionIndexes) + 1)
	}
	return r.optionIndexes[*options]
}

// isEligibleNode reports whether a node has the arch and opsys that the part source of sourceJob requires and, unless
// exactCores is 0, exactly that many processors (JOBNODEMATCHPOLICY EXACTPROC).
func (r *Resolver) isEligibleNode(node int32, sourceJob *policy.Job, source maui.RequestPart, exactCores int) bool {
	config := r.timeline.Config
	if exactCores > 0 && config.Nodes[node].Cores != exactCores {
		return false
	}
	if sourceJob.Options == nil {
		return true
	}
	capacity := config.EstimateCapacity(int(node), 0)
	return capacity.MatchesPlatform(sourceJob, source)
}

// newPool returns the pool of the nodes that are up, match the part source of sourceJob, and can hold the TasksPerNode of j
// when empty. The pool has no nodes if key.isUnsatisfiable, and no node sets if key.namesHost.
func (r *Resolver) newPool(j *job.Job, sourceJob *policy.Job, source maui.RequestPart, key poolKey) *job.NodePool {
	t := r.timeline
	pool := &job.NodePool{
		Index:              len(r.pools) + 1,
		Nodes:              t.ToUpMask(t.Config.MatchNodes(j.Owner.Profile.Queue, source)),
		UnreservedCapacity: make([]job.ResourceCount, len(t.Config.Partitions)),
	}
	if !key.namesHost {
		pool.NodeSets = r.resolveNodeSets(sourceJob.GetOptions().NodeSet)
	}
	for node := range pool.Nodes.All() {
		capacity := int32(0)
		if !key.isUnsatisfiable && r.isEligibleNode(node, sourceJob, source, key.exactCores) {
			capacity = t.Nodes[node].ComputeEmptyCapacity(j)
		}
		pool.Nodes.Set(node, capacity > 0)
		if r.permanentNodes == nil || !r.permanentNodes.Contains(node) {
			pool.UnreservedCapacity[t.Config.Nodes[node].Partition].Add(job.CountSingleNode(capacity))
		}
	}
	pool.IsWholeCluster = slices.Equal(pool.Nodes, t.UpNodes)
	pool.HasStandingReservation = r.standingNodes.Overlaps(pool.Nodes)
	return pool
}

// FitsUnreservedNodes reports whether, in one of its partitions, the empty nodes outside permanent reservations can hold a job.
// For a dedicated job it counts only the ppn on each node, as Maui may. It is false for a job with a MultiRequest.
func FitsUnreservedNodes(j *job.Job) bool {
	return slices.ContainsFunc(j.Owner.Partitions, func(partition int) bool {
		capacity := j.Pool.UnreservedCapacity[partition]
		return capacity.Covers(j.ResourceCount) && (!j.Owner.IsDedicated || capacity.Nodes*int(j.TasksPerNode) >= j.Tasks)
	})
}

// ListRequirements returns single-request jobs that must each fit for j to fit: j itself or, if it has a MultiRequest, the sum
// of its parts, each part, and one task on the PreferredHosts if there are any.
func (r *Resolver) ListRequirements(j *job.Job) []*job.Job {
	if j.MultiRequest == nil {
		return []*job.Job{j}
	}
	total := j.CloneWithRequest(job.Request{Tasks: j.Tasks, TasksPerNode: 1, Pool: j.Pool})
	requirements := []*job.Job{total}
	for _, part := range j.MultiRequest.Parts {
		total.Nodes += max(part.Nodes, 1) // parts share no node
		requirements = append(requirements, j.CloneWithRequest(part))
	}
	if len(j.MultiRequest.PreferredHosts) > 0 {
		hosts := &job.NodePool{Nodes: r.timeline.NewMask()}
		for _, node := range j.MultiRequest.PreferredHosts {
			hosts.Nodes.Set(node, true)
		}
		requirements = append(requirements, j.CloneWithRequest(job.Request{Tasks: 1, TasksPerNode: 1, Pool: hosts}))
	}
	return requirements
}
