package conf

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// PartitionNodes has the nodes of each partition, as sets of ordinals.
var PartitionNodes = &lint.Analysis[map[*slurm.PartitionRecord]*bitset.BitSet]{Compute: collectPartitionNodes}

// collectPartitionNodes returns the nodes of each partition, as a set of ordinals in Cluster.NodeIndex.
func collectPartitionNodes(p *lint.Pass) map[*slurm.PartitionRecord]*bitset.BitSet {
	sets := map[*slurm.PartitionRecord]*bitset.BitSet{}
	for _, partition := range p.Slurm.Partitions {
		sets[partition] = p.Slurm.NodeIndex.CollectOrdinals(partition.Members)
	}
	return sets
}

// TierPair is two partitions that share nodes and differ in PriorityTier.
type TierPair struct{ Low, High *config.Partition }

// TierPairs has one pair for each partition that shares nodes with a partition of a higher PriorityTier.
var TierPairs = &lint.Analysis[[]TierPair]{Compute: func(p *lint.Pass) (pairs []TierPair) {
	partitions := p.SlurmConfig().Partitions
	for _, low := range partitions {
		for _, high := range partitions {
			if high.PriorityTier <= low.PriorityTier {
				continue
			}
			if sets := PartitionNodes.Get(p); sets[low.PartitionRecord].IntersectionCardinality(sets[high.PartitionRecord]) > 0 {
				pairs = append(pairs, TierPair{Low: low, High: high})
				break
			}
		}
	}
	return pairs
}}

// ScheduledNodes has the nodes that are in any partition.
var ScheduledNodes = &lint.Analysis[*bitset.BitSet]{Compute: func(p *lint.Pass) *bitset.BitSet {
	union := bitset.New(p.Slurm.NodeIndex.CountNodes())
	for _, set := range PartitionNodes.Get(p) {
		union.InPlaceUnion(set)
	}
	return union
}}
