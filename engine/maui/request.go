package maui

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/policy"
)

// Request is a node specification as Maui holds it.
type Request struct {
	Parts []RequestPart
	// PreferredHosts indexes the hosts that the specification names beside a node count. Maui
	// requires one of them to be available, and allocates them first.
	PreferredHosts []int
	// IsHostList is true if the specification has several parts and each names a host.
	IsHostList bool
}

// RequestPart is one of the parts that "+" joins in a node specification.
type RequestPart struct {
	policy.Chunk
	IsPacked bool // its tasks may share a node; otherwise it needs Count distinct nodes
	IsLater  bool // it follows the first counted part, so the queue's RequiredFeatures do not apply
}

// CanPackTasks reports whether Maui may put several tasks of a part on one node. It reads nodes=N
// with ppn=1 as N processors, unless exactNode (JOBNODEMATCHPOLICY EXACTNODE) is set.
func CanPackTasks(ppn int, exactNode bool) bool { return ppn == 1 && !exactNode }

// FitTasks returns how many one-processor tasks of taskMemory megabytes fit into the given free processors and free
// megabytes. A taskMemory of 0 needs no memory.
func FitTasks(freeCores int32, freeMemory, taskMemory int64) int32 {
	if taskMemory > 0 && int64(freeCores)*taskMemory > freeMemory {
		return int32(freeMemory / taskMemory)
	}
	return freeCores
}

// NewRequestPart returns the part that Maui makes of chunk. A missing count or ppn is 1. exactNode is JOBNODEMATCHPOLICY
// EXACTNODE, under which the part is never packed.
func NewRequestPart(chunk policy.Chunk, exactNode bool) RequestPart {
	chunk.Count = max(chunk.Count, 1)
	chunk.PPN = max(chunk.PPN, 1)
	return RequestPart{Chunk: chunk, IsPacked: CanPackTasks(chunk.PPN, exactNode)}
}

// SplitRequest converts a non-empty, normalized node specification to Maui's parts. If every chunk names a host, each distinct
// host is one part. A host that is named beside a node count makes no part of its own: it goes into PreferredHosts, and its
// tasks and features are added to the first counted part, which loses its ppn. The features of any named host apply to all of
// them.
func (c *Config) SplitRequest(spec policy.NodeSpec) Request {
	if len(spec) == 1 {
		return Request{Parts: []RequestPart{NewRequestPart(spec[0], c.ExactNode)}}
	}
	counted, hosts, hostFeatures := groupChunks(spec)
	request := Request{IsHostList: len(counted) == 0}
	for _, host := range hosts {
		if request.IsHostList {
			host.Features = hostFeatures
			request.Parts = append(request.Parts, NewRequestPart(host, true))
		} else if index, isNode := c.FindNodeIndex(host.Host); isNode {
			request.PreferredHosts = append(request.PreferredHosts, index)
		}
	}
	for i, chunk := range counted {
		if i == 0 && len(hosts) > 0 {
			chunk = policy.Chunk{Count: chunk.Count*chunk.PPN + hosts.Cores(), Features: slices.Concat(hostFeatures, chunk.Features)}
		}
		part := NewRequestPart(chunk, c.ExactNode && len(hosts) == 0)
		part.IsLater = i > 0
		request.Parts = append(request.Parts, part)
	}
	return request
}

// groupChunks separates the chunks that give a node count from those that name a host. It merges the
// chunks of one host, and collects the features of all named hosts.
func groupChunks(spec policy.NodeSpec) (counted, hosts policy.NodeSpec, hostFeatures []string) {
	indexByHost := map[string]int{}
	for _, chunk := range spec {
		if chunk.Host == "" {
			counted = append(counted, chunk)
			continue
		}
		hostFeatures = append(hostFeatures, chunk.Features...)
		if i, isRepeated := indexByHost[chunk.Host]; isRepeated {
			hosts[i].PPN += chunk.PPN
			continue
		}
		indexByHost[chunk.Host] = len(hosts)
		hosts = append(hosts, chunk)
	}
	return counted, hosts, hostFeatures
}

// MatchNodes returns a new set of the nodes that serve queue and have the host name and the features that part requests, and
// the queue's RequiredFeatures unless part.IsLater. It ignores a host that is not a node, and does not check the nodes' size.
func (c *Config) MatchNodes(queue *Queue, part RequestPart) *bitset.BitSet {
	queueNodes := queue.Nodes
	if part.IsLater {
		queueNodes = queue.Hosts
	}
	nodes := queueNodes.Clone()
	if index, isNode := c.FindNodeIndex(part.Host); isNode {
		nodes.ClearAll().SetTo(uint(index), queueNodes.Test(uint(index)))
	}
	for _, feature := range part.Features {
		nodes.InPlaceIntersection(c.NodesWithFeature(feature))
	}
	return nodes
}
