package slurm

import (
	"iter"
	"slices"
	"sort"

	"github.com/bits-and-blooms/bitset"
)

// NodeIndex numbers the nodes of a cluster in the order of their records, and finds them by name.
type NodeIndex struct {
	records  []*NodeRecord
	starts   []uint   // the ordinal of each record's first node, then the node count
	names    []string // by ordinal
	ordinals map[string]uint
}

// NewNodeIndex indexes records. It removes a name that occurs more than once from the Names of the later record.
func NewNodeIndex(records []*NodeRecord) *NodeIndex {
	index := &NodeIndex{starts: []uint{0}, ordinals: make(map[string]uint, len(records))}
	for _, record := range records {
		index.Add(record)
	}
	return index
}

// Add appends record. It removes from record.Names, and returns, the names that are already indexed.
func (x *NodeIndex) Add(record *NodeRecord) (duplicates []string) {
	record.Names = slices.DeleteFunc(record.Names, func(name string) bool {
		if _, isIndexed := x.ordinals[name]; isIndexed {
			duplicates = append(duplicates, name)
			return true
		}
		x.ordinals[name] = x.CountNodes()
		x.names = append(x.names, name)
		return false
	})
	if len(record.Names) > 0 {
		x.records = append(x.records, record)
		x.starts = append(x.starts, x.CountNodes())
	}
	return duplicates
}

// CountNodes returns the number of nodes.
func (x *NodeIndex) CountNodes() uint { return uint(len(x.names)) }

// FindOrdinal returns the index of the named node among all nodes. If that is expectedOrdinal, it needs no map look-up.
func (x *NodeIndex) FindOrdinal(name []byte, expectedOrdinal uint) (ordinal uint, isFound bool) {
	if expectedOrdinal < x.CountNodes() && x.names[expectedOrdinal] == string(name) {
		return expectedOrdinal, true
	}
	ordinal, isFound = x.ordinals[string(name)]
	return ordinal, isFound
}

// FindNode returns the ordinal of the named node: its index among all nodes.
func (x *NodeIndex) FindNode(name string) (ordinal uint, isFound bool) {
	ordinal, isFound = x.ordinals[name]
	return ordinal, isFound
}

// CollectOrdinals returns the set of the ordinals of the nodes in subsets, which must all be indexed. It is the inverse
// of SelectOrdinals.
func (x *NodeIndex) CollectOrdinals(subsets []NodeSubset) *bitset.BitSet {
	selection := bitset.New(x.CountNodes())
	next := uint(0) // consecutive nodes need no look-up
	for _, subset := range subsets {
		for _, name := range subset.Names {
			if next >= x.CountNodes() || x.names[next] != name {
				next = x.ordinals[name]
			}
			selection.Set(next)
			next++
		}
	}
	return selection
}

// FindRecord returns the record of the named node, or nil.
func (x *NodeIndex) FindRecord(name string) *NodeRecord {
	if ordinal, isFound := x.ordinals[name]; isFound {
		return x.records[x.findRecordIndex(ordinal)]
	}
	return nil
}

// findRecordIndex returns the index in x.records of the record that has the node with the given ordinal.
func (x *NodeIndex) findRecordIndex(ordinal uint) int {
	return sort.Search(len(x.records), func(i int) bool { return x.starts[i+1] > ordinal })
}

// FindFeature returns the ordinals of the nodes that have a feature.
func (x *NodeIndex) FindFeature(feature string) *bitset.BitSet {
	selection := bitset.New(x.CountNodes())
	for i, record := range x.records {
		if slices.Contains(record.Features, feature) {
			selection.FlipRange(x.starts[i], x.starts[i+1])
		}
	}
	return selection
}

// SelectOrdinals returns the nodes with the given ordinals, in the order of their records.
func (x *NodeIndex) SelectOrdinals(selection *bitset.BitSet) []NodeSubset {
	return slices.AppendSeq(slices.Grow([]NodeSubset(nil), min(int(selection.Count()), len(x.records))), x.groupOrdinals(selection))
}

// groupOrdinals yields the selected nodes of each record that has any.
func (x *NodeIndex) groupOrdinals(selection *bitset.BitSet) iter.Seq[NodeSubset] {
	return func(yield func(NodeSubset) bool) {
		i := 0
		for ordinal, isFound := selection.NextSet(0); isFound; ordinal, isFound = selection.NextSet(x.starts[i]) {
			if ordinal >= x.starts[i+1] {
				i = x.findRecordIndex(ordinal)
			}
			member := NodeSubset{Record: x.records[i], Names: x.records[i].Names}
			if len(member.Names) > 1 && selection.OnesBetween(x.starts[i], x.starts[i+1]) < uint(len(member.Names)) {
				member.Names = nil
				for ; isFound && ordinal < x.starts[i+1]; ordinal, isFound = selection.NextSet(ordinal + 1) {
					member.Names = append(member.Names, member.Record.Names[ordinal-x.starts[i]])
				}
			}
			if !yield(member) {
				return
			}
			i++
		}
	}
}
