package queue

// Entry is a subtree with a lower bound on the position of its jobs in some order.
type Entry struct {
	metric  int64  // compared first, highest first
	Key     uint64 // lowest first
	Group   *Group
	Subtree *Subtree
}

// isBefore reports whether e has the higher metric or, with equal metrics, the lower Key.
func (e *Entry) isBefore(other *Entry) bool {
	return e.metric > other.metric || e.metric == other.metric && e.Key < other.Key
}

// Heap is a binary heap whose first element is the first entry. It does not use container/heap, which
// allocates at each push.
type Heap []Entry

// Push adds an entry.
func (h *Heap) Push(entry Entry) {
	i := len(*h)
	*h = append(*h, entry)
	heap := *h
	for ; i > 0 && entry.isBefore(&heap[(i-1)/2]); i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i] = entry
}

// Pop removes and returns the first entry. The heap must not be empty.
func (h *Heap) Pop() Entry {
	heap := *h
	first := heap[0]
	length := len(heap) - 1
	moved := heap[length]
	i := 0
	for child := 1; child < length; child = 2*i + 1 {
		if child+1 < length && heap[child+1].isBefore(&heap[child]) {
			child++
		}
		if !heap[child].isBefore(&moved) {
			break
		}
		heap[i] = heap[child]
		i = child
	}
	heap[i] = moved
	*h = heap[:length]
	return first
}
