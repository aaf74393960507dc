package backfill

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// capacityProfile is the cores of some nodes that are free now, and those of them that each job
// reservation leaves free. It rules out most jobs that would delay a reservation without visiting a node.
type capacityProfile struct {
	version uint64 // the tracker version for which it was computed
	current timeline.Capacity
	steps   []capacityStep // in time order
}

// capacityStep is the cores that are free now and still free at startTime, when a job reservation begins.
type capacityStep struct {
	startTime int64
	capacity  timeline.Capacity
}

// mayFit returns false if the cores that stay free from now for a.Walltime cannot hold a job with attributes a that has no
// reservation.
func (p *capacityProfile) mayFit(a *job.Attributes, now int64) bool {
	capacity := &p.current
	if !capacity.MayFit(a) {
		return false
	}
	for i := 0; i < len(p.steps) && p.steps[i].startTime < now+a.Walltime; i++ {
		capacity = &p.steps[i].capacity
	}
	return capacity.MayFit(a)
}

// capacityProfiles caches the profile of the cluster and of each node pool. Where one kind of node is full
// and another idle, only the pool's profile rules a job out.
type capacityProfiles struct {
	timeline *timeline.Timeline
	cluster  capacityProfile
	byPool   []capacityProfile // by job.NodePool.Index

	freeNodes    nodemask.Mask
	reservedJobs []*job.Job
	minFreeCores []int32 // by node: the minimum over the steps so far
	histogram    timeline.Histogram
}

func newCapacityProfiles(t *timeline.Timeline) capacityProfiles {
	return capacityProfiles{timeline: t, freeNodes: t.NewMask(), minFreeCores: make([]int32, len(t.Nodes))}
}

// getClusterProfile returns the profile of all nodes, which it recomputes if the bookings have changed.
func (c *capacityProfiles) getClusterProfile() *capacityProfile {
	if c.cluster.version != c.timeline.Tracker.Version() {
		c.histogram.CopyFrom(c.timeline.FreeHistogram())
		c.computeProfile(&c.cluster, c.timeline.FreeNodes)
	}
	return &c.cluster
}

// mayFitPool returns false if the cores of pool that stay free for the walltime cannot hold a job with attributes a.
// The job must have passed the cluster's profile, and pool must have an Index.
func (c *capacityProfiles) mayFitPool(a *job.Attributes, pool *job.NodePool) bool {
	if pool.IsWholeCluster {
		return true
	}
	t := c.timeline
	for len(c.byPool) <= pool.Index {
		c.byPool = append(c.byPool, capacityProfile{})
	}
	profile := &c.byPool[pool.Index]
	if profile.version != t.Tracker.Version() {
		t.CountFreeCores(&c.histogram, c.freeNodes.Intersect(pool.Nodes, t.FreeNodes))
		c.computeProfile(profile, c.freeNodes)
	}
	return profile.mayFit(a, t.Clock.Now)
}

// computeProfile overwrites p with the profile of freeNodes, whose histogram must be in c.histogram. It modifies that
// histogram.
func (c *capacityProfiles) computeProfile(p *capacityProfile, freeNodes nodemask.Mask) {
	t := c.timeline
	p.version = t.Tracker.Version()
	p.current.SetFrom(&c.histogram)
	c.reservedJobs = append(c.reservedJobs[:0], t.ReservedJobs...)
	slices.SortFunc(c.reservedJobs, func(a, b *job.Job) int { return cmp.Compare(a.StartTime, b.StartTime) })
	for _, j := range c.reservedJobs {
		for _, allocation := range j.Allocations {
			c.minFreeCores[allocation.Node] = t.Nodes[allocation.Node].FreeCores
		}
	}
	p.steps = slices.Grow(p.steps[:0], len(c.reservedJobs))[:len(c.reservedJobs)]
	for i, j := range c.reservedJobs {
		for _, allocation := range j.Allocations {
			if oldCores := c.minFreeCores[allocation.Node]; oldCores > 0 && freeNodes.Contains(allocation.Node) {
				newCores := min(oldCores, t.Nodes[allocation.Node].ComputeFreeCoresAt(j.StartTime))
				c.minFreeCores[allocation.Node] = newCores
				c.histogram.MoveNode(oldCores, newCores)
			}
		}
		p.steps[i].startTime = j.StartTime
		p.steps[i].capacity.SetFrom(&c.histogram)
	}
}
