// Package nodemask provides a bit set over node indexes whose operations inline into per-node loops
// and allocate nothing.
package nodemask

import (
	"iter"
	"math/bits"

	"github.com/bits-and-blooms/bitset"
)

// Mask is a set of node indexes. All masks in one operation must have the same length.
type Mask []uint64

// New returns an empty mask for nodeCount nodes.
func New(nodeCount int) Mask { return make(Mask, (nodeCount+63)/64) }

// FromBitSet returns a mask for nodeCount nodes that is a copy of nodes.
func FromBitSet(nodes *bitset.BitSet, nodeCount int) Mask {
	mask := New(nodeCount)
	copy(mask, nodes.Words())
	return mask
}

// Contains reports whether node is in the mask.
func (m Mask) Contains(node int32) bool { return m[node>>6]&(1<<(node&63)) != 0 }

// Set adds node if isMember is true, and removes it otherwise.
func (m Mask) Set(node int32, isMember bool) {
	m[node>>6] &^= 1 << (node & 63)
	if isMember {
		m[node>>6] |= 1 << (node & 63)
	}
}

// Intersect overwrites m with the intersection of a and b, and returns m.
func (m Mask) Intersect(a, b Mask) Mask {
	for i := range m {
		m[i] = a[i] & b[i]
	}
	return m
}

// AddAll adds the nodes of other.
func (m Mask) AddAll(other Mask) {
	for i, word := range other {
		m[i] |= word
	}
}

// RemoveAll removes the nodes of other.
func (m Mask) RemoveAll(other Mask) {
	for i, word := range other {
		m[i] &^= word
	}
}

// Overlaps reports whether the masks have a node in common. The receiver may be nil.
func (m Mask) Overlaps(other Mask) bool {
	for i, word := range m {
		if word&other[i] != 0 {
			return true
		}
	}
	return false
}

// Len returns the number of nodes in the mask.
func (m Mask) Len() int {
	count := 0
	for _, word := range m {
		count += bits.OnesCount64(word)
	}
	return count
}

// All yields the nodes in ascending order. The loop body may remove the current node.
func (m Mask) All() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for i, word := range m {
			for ; word != 0; word &= word - 1 {
				if !yield(int32(i<<6 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// IterateIntersection yields the nodes that are in all three masks, in ascending or descending order.
// It intersects one word at a time, so a loop that breaks early does not read the rest.
func IterateIntersection(a, b, c Mask, isDescending bool) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		b, c := b[:len(a)], c[:len(a)] // eliminates bounds checks
		i := 0
		step := 1
		bitFlip := 0
		if isDescending {
			i = len(a) - 1
			step = -1
			bitFlip = 63
		}
		for ; uint(i) < uint(len(a)); i += step {
			word := a[i] & b[i] & c[i]
			if isDescending && word != 0 {
				word = bits.Reverse64(word)
			}
			for ; word != 0; word &= word - 1 {
				if !yield(int32(i<<6 + (bits.TrailingZeros64(word) ^ bitFlip))) {
					return
				}
			}
		}
	}
}
