package prove

import (
	"iter"

	"github.com/qpolicy/qpolicy/engine/prove/qsubspace"
	"github.com/qpolicy/qpolicy/policy"
)

// iterateLimits yields the resources_min and resources_max entries of a queue or server, by resource.
func iterateLimits(attributes policy.Settings) iter.Seq2[string, *policy.Setting] {
	return func(yield func(string, *policy.Setting) bool) {
		for _, attribute := range []string{"resources_min", "resources_max"} {
			for resource, limit := range attributes.Resources(attribute) {
				if !yield(resource, limit) {
					return
				}
			}
		}
	}
}

// listAxes returns the axes for requests that can reach queues: nodes, ppn, procct and walltime; mem and pmem if a site's nodes
// have known memory; then each resource that a resources_min or resources_max of a server or of queues limits.
func (p *Proof) listAxes(queues []*policy.Queue) []qsubspace.Axis {
	axes := qsubspace.ListBaseAxes()
	addAxis := func(resource string, value policy.Value) {
		if axis, isAxis := qsubspace.FindAxis(resource, value); isAxis && qsubspace.FindAxisIndex(axes, axis.Name) < 0 {
			axes = append(axes, axis)
		}
	}
	var attributeLists []policy.Settings
	for _, site := range p.sites {
		attributeLists = append(attributeLists, site.Maui.Cluster.Server)
		if site.Maui.TotalMemory > 0 {
			addAxis("mem", policy.Size{})
			addAxis("pmem", policy.Size{})
		}
	}
	for _, queue := range queues {
		attributeLists = append(attributeLists, queue.Settings)
	}
	for _, attributes := range attributeLists {
		for resource, limit := range iterateLimits(attributes) {
			addAxis(resource, limit.Value)
		}
	}
	return axes
}
