// Package slab allocates objects in blocks and reuses them. That costs less than separate allocations, and keeps
// objects that are created together close in memory.
package slab

// blockLength is the most objects in one block. The first blocks are shorter, since many simulations have a single job.
const blockLength = 256

// Pool allocates objects of type T. The zero value is ready to use.
type Pool[T any] struct {
	block          []T // the unused rest of the last block
	free           []*T
	allocatedCount int
}

// New returns a zero object.
func (p *Pool[T]) New() *T {
	if last := len(p.free) - 1; last >= 0 {
		object := p.free[last]
		p.free = p.free[:last]
		var zero T
		*object = zero
		return object
	}
	if len(p.block) == 0 {
		p.block = make([]T, min(p.allocatedCount+1, blockLength))
		p.allocatedCount += len(p.block)
	}
	object := &p.block[0]
	p.block = p.block[1:]
	return object
}

// Release lets New return objects again. They keep their contents until then.
func (p *Pool[T]) Release(objects ...*T) { p.free = append(p.free, objects...) }
