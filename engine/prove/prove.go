// Package prove answers questions about all jobs. It partitions the space of qsub requests into regions
// that Torque treats alike, by recording the comparisons that admission makes. Within a region Maui's
// feasibility is monotonic (a larger job has no node that a smaller one lacks), so the region's corners
// decide what can run.
//
// A proof covers one or more sites. Functions take a site by its index among them.
package prove

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/prove/qsubspace"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Query selects the requests to partition.
type Query struct {
	Entries         []string // values of -q, with "" for none; nil for every queue of any site
	IncludeFeatures bool     // also cover the requests for one node feature
	FeatureNodes    []string // unless nil, IncludeFeatures covers only the features of these nodes
	Submitters      space.SubmitterFilter
}

// Proof is a partition of requests. Like an Engine, it is not safe for concurrent use.
type Proof struct {
	Regions []*Region // for each entry and submitter class, those with fewer requested resources first
	// Limitations holds, by entry, why some request may take a path that no region shows. What the
	// regions do show is still true.
	Limitations map[string]*Limitation

	sites               []*engine.Engine
	regionsByEntry      map[string][]*Region
	regionsByFinalState map[finalStateKey][]*Region // built on first use
}

// Limitation is a setting or bound that affects a result, and that the proof does not cover.
type Limitation struct {
	Range   diag.Range
	Message string
}

// maxRegions bounds the number of regions of one entry.
const maxRegions = 20_000

// Prover holds what several queries about the same sites share.
type Prover struct {
	sites          []*engine.Engine
	mauiSignatures *credentialSignatures
	groupClasses   map[string][]SubmitterClass // see classifyGroups
	userClasses    map[string][]userClass      // see classifyUsers
}

// New returns a Prover for sites.
func New(sites ...*engine.Engine) *Prover {
	return &Prover{sites: sites, mauiSignatures: computeMauiSignatures(sites), groupClasses: map[string][]SubmitterClass{}, userClasses: map[string][]userClass{}}
}

// PartitionRequests partitions the requests that query selects, so that the Torque of each of sites treats those of one
// region alike. Several queries should share a Prover instead.
func PartitionRequests(query Query, sites ...*engine.Engine) *Proof {
	return New(sites...).PartitionRequests(query)
}

// PartitionRequests partitions the requests that query selects, so that each site's Torque treats those of one region alike. An
// entry that needs more than maxRegions regions is covered only in part: see Proof.Limitations.
func (p *Prover) PartitionRequests(query Query) *Proof {
	proof := &Proof{sites: p.sites, Limitations: map[string]*Limitation{}, regionsByEntry: map[string][]*Region{}}
	entries := query.Entries
	features := []string{""}
	for _, site := range p.sites {
		if query.Entries == nil {
			entries = append(entries, site.Maui.Cluster.Queues.Names()...)
		}
		if query.IncludeFeatures {
			features = append(features, listFeatures(site, query.FeatureNodes)...)
		}
	}
	features = policy.Deduplicate(features)
	for _, entry := range policy.Deduplicate(entries) {
		queues := proof.ListReachableQueues(entry)
		builder := partitioner{Proof: proof, entry: entry, axes: proof.listAxes(queues), remainingRegions: maxRegions}
		for _, class := range p.selectSubmitterClasses(query.Submitters, queues) {
			for _, feature := range features {
				builder.addRegions(class, feature)
			}
		}
		if builder.remainingRegions < 0 {
			proof.Limitations[entry] = &Limitation{Message: fmt.Sprintf("its limits divide the requests into more than %d regions", maxRegions)}
		} else {
			proof.Limitations[entry] = findLimitation(queues)
		}
	}
	return proof
}

// listFeatures returns the features of a site that one of the named nodes has, or all of them if nodeNames is nil.
func listFeatures(site *engine.Engine, nodeNames []string) []string {
	if nodeNames == nil {
		return site.Maui.Features()
	}
	nodes := site.Maui.NewNodeSet()
	for _, name := range nodeNames {
		if index, exists := site.Maui.FindNodeIndex(name); exists {
			nodes.Set(uint(index))
		}
	}
	return slices.DeleteFunc(slices.Clone(site.Maui.Features()), func(feature string) bool {
		return site.Maui.NodesWithFeature(feature).IntersectionCardinality(nodes) == 0
	})
}

// ListReachableQueues returns the queues of every site that route_destinations connects to entry, including its own. An entry
// of "" stands for default_queue.
func (p *Proof) ListReachableQueues(entry string) []*policy.Queue {
	var queues []*policy.Queue
	for _, site := range p.sites {
		cluster := site.Maui.Cluster
		var visitQueue func(name string)
		visitQueue = func(name string) {
			queue := cluster.Queues.Get(trimHostSuffix(name))
			if queue == nil || slices.Contains(queues, queue) {
				return
			}
			queues = append(queues, queue)
			for _, destination := range setting.Queue.RouteDestinations.Get(queue.Settings) {
				visitQueue(destination)
			}
		}
		if entry == "" {
			visitQueue(string(setting.Server.DefaultQueue.Get(cluster.Server)))
		} else {
			visitQueue(entry)
		}
	}
	return queues
}

// trimHostSuffix removes "@HOST" from a queue name or ACL entry.
func trimHostSuffix(name string) string {
	name, _, _ = strings.Cut(name, "@")
	return name
}

// findLimitation returns the first reason for which a proof cannot cover all jobs of queues, or nil: a partly known queue, or a
// setting that distinguishes jobs by something other than an amount or a submitter.
func findLimitation(queues []*policy.Queue) *Limitation {
	keys := &setting.Queue
	for _, queue := range queues {
		switch {
		case queue.Partial:
			return &Limitation{Range: queue.Range, Message: "only part of this queue's settings is known"}
		case keys.DisallowedTypes.IsSet(queue.Settings):
			return &Limitation{Range: keys.DisallowedTypes.GetRange(queue.Settings), Message: "proofs do not cover disallowed_types, which distinguishes jobs by type"}
		case bool(keys.ACLHostEnable.Get(queue.Settings)):
			return &Limitation{Range: keys.ACLHostEnable.GetRange(queue.Settings), Message: "proofs do not cover acl_host_enable, which distinguishes jobs by submit host"}
		}
		for resource, limit := range iterateLimits(queue.Settings) {
			if _, isAxis := qsubspace.FindAxis(resource, limit.Value); !isAxis {
				return &Limitation{Range: limit.Range, Message: fmt.Sprintf("proofs do not cover %s = %s, which is not a number", limit.Name, limit.Value)}
			}
		}
	}
	return nil
}

// partitioner adds the regions of one entry to a Proof.
type partitioner struct {
	*Proof
	entry            string
	axes             []qsubspace.Axis
	pendingBoxes     []space.Box
	remainingRegions int // negative once maxRegions is exceeded
}

// addRegions partitions the requests of one submitter class and feature, and adds the regions to the proof until
// p.remainingRegions is negative. It submits the minimum request of each pending box: the part of the box for which every
// comparison has the same result becomes a region, and the remainder becomes pending.
func (p *partitioner) addRegions(class *SubmitterClass, feature string) {
	p.pendingBoxes = qsubspace.ListInitialBoxes(p.axes, feature != "", maxRegions)
	for len(p.pendingBoxes) > 0 && p.remainingRegions >= 0 {
		region := &Region{Entry: p.entry, SubmitterClass: class, Feature: feature, proof: p.Proof, axes: p.axes, box: p.pendingBoxes[0]}
		p.pendingBoxes = p.pendingBoxes[1:]
		minimum, exists := qsubspace.FindMinimum(region.box, p.axes)
		if !exists {
			continue
		}
		request := region.MakeRequest(minimum, class.getRepresentative())
		for _, site := range p.sites {
			region.Outcomes = append(region.Outcomes, site.Torque.SubmitAndRecord(request, p.newBoxSplitter(region.box, minimum)))
		}
		p.Regions = append(p.Regions, region)
		p.regionsByEntry[p.entry] = append(p.regionsByEntry[p.entry], region)
		p.remainingRegions--
	}
}

// newBoxSplitter returns a recorder that narrows current, in place, to the points that compare as
// sample does, and appends what it cuts off to the pending boxes.
func (p *partitioner) newBoxSplitter(current space.Box, sample space.Point) torque.ComparisonRecorder {
	return func(quantity string, requested, bound int64) {
		axis := qsubspace.FindAxisIndex(p.axes, quantity)
		if axis == qsubspace.CoresAxis && sample[qsubspace.CoresAxis] == space.Unset {
			axis = qsubspace.FindAxisIndex(p.axes, "procs")
		}
		if axis < 0 || sample[axis] == space.Unset {
			return
		}
		bound -= requested - sample[axis] // defaults may add to the requested processors
		if bound < current[axis].Low || bound >= current[axis].High {
			return
		}
		kept := space.Interval{Low: current[axis].Low, High: bound}
		remainder := space.Interval{Low: bound + 1, High: current[axis].High}
		if sample[axis] > bound {
			kept, remainder = remainder, kept
		}
		p.pendingBoxes = append(p.pendingBoxes, current.WithInterval(axis, remainder))
		current[axis] = kept
	}
}
