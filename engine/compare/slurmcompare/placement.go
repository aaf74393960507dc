package slurmcompare

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/policy"
)

// placement is the sorted names of the nodes that fit a job. Equal lists share one placement, on both sites.
type placement struct{ hosts []string }

type candidatesKey struct {
	partition *config.Partition
	shapes    string // the indexes of the candidates' shapes
}

// placementCache converts candidates to placements. The zero value is empty.
type placementCache struct {
	byCandidates map[candidatesKey]*placement
	byHosts      map[string]*placement
}

// findPair returns the nodes that fit job on each site. Equal lists are the same pointer, which it stores in the cache.
func (c *placementCache) findPair(job []slurmprove.Evaluation) (pair [2]*placement) {
	if c.byHosts == nil {
		*c = placementCache{byCandidates: map[candidatesKey]*placement{}, byHosts: map[string]*placement{}}
	}
	for side := range pair {
		var shapes []byte
		for _, group := range job[side].Candidates {
			shapes = binary.AppendUvarint(shapes, uint64(group.Index))
		}
		key := candidatesKey{partition: job[side].Partition, shapes: string(shapes)}
		if c.byCandidates[key] == nil {
			hosts := job[side].ListCandidateNames()
			slices.Sort(hosts)
			text := strings.Join(hosts, ",")
			if c.byHosts[text] == nil {
				c.byHosts[text] = &placement{hosts: hosts}
			}
			c.byCandidates[key] = c.byHosts[text]
		}
		pair[side] = c.byCandidates[key]
	}
	return pair
}

// listExclusiveHosts returns the sorted hosts that, in some of pairs, are in the placement with index side and not in
// the other.
func listExclusiveHosts(pairs map[[2]*placement]bool, side int) []string {
	isExclusive := map[string]bool{}
	for pair := range pairs {
		otherHosts := policy.NewNameSet(pair[1-side].hosts)
		for _, host := range pair[side].hosts {
			if !otherHosts[host] {
				isExclusive[host] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(isExclusive))
}
